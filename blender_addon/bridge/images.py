"""Reads images. Each file has an entry, so each UDIM tile and each sequence frame has its own."""

import re
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from .facts import Fact, Send, text


@dataclass
class _Entry:
    image: Any
    path: str
    packed: Any
    # A UDIM as a whole has no file.
    has_tiles: bool = False
    # Whether a material reads it. Blender itself reads the images of the World and of modifiers.
    drawn: bool = False


class Images:
    """Numbers images, and then reads them."""

    def __init__(self, scratch: Any, send: Send, wishes: Fact) -> None:
        self._scratch = scratch
        self._send = send
        self._wishes = wishes
        self._entries: list[_Entry] = []
        self._numbers: dict[tuple[int, str, bool], int] = {}
        # By a UDIM's entry: each tile's number and entry.
        self.tiles: dict[int, list[tuple[int, int]]] = {}
        self.decoded: dict[int, Fact] = {}

    def of(self, image: Any, user: Any = None, *, drawn: bool = False) -> int | None:
        """`user` says which frame of a sequence is shown."""
        if image is None:
            return None
        image = image.original
        path = image.filepath_raw
        if image.source == "SEQUENCE" and user:
            frame = bpy.path.basename(image.filepath_from_user(image_user=user))
            path = path.removesuffix(re.split(r"[/\\]", path)[-1]) + frame
        has_tiles = image.source == "TILED"
        number = self._number(_Entry(image, path, image.packed_file, has_tiles, drawn))
        if has_tiles:
            self.tiles[number] = [
                (tile.number, self._number(_tile(image, tile.number, drawn)))
                for tile in image.tiles
            ]
        return number

    def _number(self, entry: _Entry) -> int:
        key = (entry.image.as_pointer(), entry.path, entry.has_tiles)
        number = self._numbers.setdefault(key, len(self._entries))
        if number == len(self._entries):
            self._entries.append(entry)
        self._entries[number].drawn |= entry.drawn
        return number

    def read(self, describe: Callable[[Any], Fact]) -> list[Fact]:
        """`describe` gives the facts that are common to every datablock."""
        return [
            describe(entry.image) | self._read(number, entry)
            for number, entry in enumerate(self._entries)
        ]

    def _read(self, number: int, entry: _Entry) -> Fact:
        image = entry.image
        fact = {"path": text(entry.path), "unsaved": image.is_dirty}
        fact["is_data"] = image.colorspace_settings.is_data
        if entry.has_tiles:
            return fact
        if entry.packed:
            fact["packed"] = self._send(entry.packed.data)
        elif image.source == "GENERATED":
            fact["generated"] = {"size": list(image.size), "pixels": self._send(_pixels(image))}
            if image.is_float:
                self.decoded[number] = self._decoded(image)
            return fact
        if entry.drawn and image.source != "MOVIE" and (decoded := self._decode(entry)):
            self.decoded[number] = decoded
        return fact

    def _decode(self, entry: _Entry) -> Fact | None:
        """Has Blender decode a file, unless Rust decodes its format identically and faster."""
        file = Path(bpy.path.abspath(entry.path, library=entry.image.library).replace("\\", "/"))
        try:
            start = entry.packed.data[:8] if entry.packed else _start(file)
        except OSError:  # A rule says why.
            return None
        signatures = tuple(map(bytes.fromhex, self._wishes["plain_formats"]))
        if start.startswith(signatures) and entry.image.alpha_mode != "PREMUL":
            return None
        with tempfile.TemporaryDirectory() as folder:
            if entry.packed:
                file = Path(folder, "packed").with_suffix(file.suffix)
                file.write_bytes(entry.packed.data)
            return self._load(file, entry.image)

    def _load(self, file: Path, image: Any) -> Fact:
        """Loads the file into a new image, since the user's may hold stale pixels."""
        try:
            copy = self._scratch.images.load(str(file))
        except RuntimeError:
            return {}
        try:
            copy.colorspace_settings.name = image.colorspace_settings.name
            copy.alpha_mode = image.alpha_mode
            return self._decoded(copy)
        finally:
            copy.buffers_free()

    def _decoded(self, image: Any) -> Fact:
        fact = {"size": list(image.size), "is_float": image.is_float, "format": image.file_format}
        fact["grey"] = image.depth == (32 if image.is_float else 8)
        if not 0 < min(image.size) <= max(image.size) <= self._wishes["most_texture_side"]:
            return fact
        pixels = _pixels(image)
        if image.is_float:
            # Half floats, as EEVEE stores them.
            most = float(np.finfo(np.float16).max)
            stored = np.nan_to_num(pixels).clip(-most, most).astype(np.float16).view(np.uint16)
            return fact | {"pixels": self._send(stored)}
        return fact | {"pixels": self._send((pixels * 255).round().astype(np.uint8))}


def _tile(image: Any, number: int, drawn: bool) -> _Entry:
    row, column = divmod(number - 1001, 10)
    path = image.filepath_raw.replace("<UDIM>", str(number))
    path = path.replace("<UVTILE>", f"u{column + 1}_v{row + 1}")
    packed = (each.packed_file for each in image.packed_files if each.tile_number == number)
    return _Entry(image, path, next(packed, None), drawn=drawn)


def _start(file: Path) -> bytes:
    if not file.is_file():
        raise FileNotFoundError(file)
    with file.open("rb") as opened:
        return opened.read(8)


def _pixels(image: Any) -> Any:
    """RGBA, bottom row first."""
    pixels = np.empty(len(image.pixels), np.float32)
    image.pixels.foreach_get(pixels)
    if image.channels == 4:
        return pixels
    widened = np.ones((len(pixels) // image.channels, 4), np.float32)
    widened[:, :3] = pixels.reshape(-1, image.channels)
    return widened.ravel()
