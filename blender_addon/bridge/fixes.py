"""Carries out the fixes that findings offer. Rust decides what each one is."""

import tempfile
from pathlib import Path
from typing import Any

import bpy

from .facts import Fact
from .fix_error import FixError
from .material_baking import bake_material

_COLLECTIONS = {
    "scene": "scenes",
    "world": "worlds",
    "object": "objects",
    "light": "lights",
    "material": "materials",
    "image": "images",
    "library": "libraries",
}


def apply(fix: Fact, *, reload: bool = False) -> None:
    """Changes one datablock of the open file. `reload` rereads an image's or a library's file."""
    block = find(fix["kind"], fix["name"])
    match fix["action"]:
        case "set":
            for path, value in fix["values"]:
                owner, _, name = path.rpartition(".")
                setattr(block.path_resolve(owner) if owner else block, name, value)
            if reload and fix["kind"] in ("image", "library"):
                block.reload()
        case "set_property":
            # A property keeps its type when it is assigned to.
            block.pop(fix["key"], None)
            block[fix["key"]] = fix["value"]
        case "unpack":
            _unpack(block, Path(fix["file"]), fix["path"])
        case "bake_material":
            bake_material(block, Path(fix["folder"]), fix["path"])
        case action:
            raise FixError(f"this add-on does not know the fix {action!r}")


def find(kind: str, name: str) -> Any:
    """The local datablock of that name in the open file. A library is found by its path."""
    for block in getattr(bpy.data, _COLLECTIONS[kind]):
        if name == (block.filepath if kind == "library" else block.library is None and block.name):
            return block
    raise FixError(f"this file has no {kind} named {name!r} of its own")


def _unpack(image: Any, file: Path, path: str) -> None:
    if image.packed_file is None:
        return
    data = image.packed_file.data
    if file.exists() and file.read_bytes() != data:
        raise FixError(f"{file} already holds another picture")
    file.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=file.parent) as folder:
        partial = Path(folder, file.name)
        partial.write_bytes(data)
        partial.replace(file)
    image.filepath_raw = path
    image.unpack(method="REMOVE")
