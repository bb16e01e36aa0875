"""What the extractor's modules share: the shape of a fact, and numbering of what facts refer to.

`bake/src/facts/` defines every field.
"""

import math
from collections.abc import Buffer, Callable, Iterator
from pathlib import PureWindowsPath
from typing import Any

import bpy

type Fact = dict[str, Any]
# Hands over one flat buffer, and returns the number by which facts refer to it.
type Send = Callable[[Buffer], int]
# Hands over a fact ahead of the report. `bake/src/facts/early.rs` says which.
type Early = Callable[[Fact], None]


class Numbering:
    """Numbers datablocks in the order in which they are first seen. Names are not identities."""

    def __init__(self, *, originals: bool = True) -> None:
        """With `originals`, an evaluated copy gets the same number as its original."""
        self._originals = originals
        self._numbers: dict[int, int] = {}
        self._blocks: list[Any] = []

    def of(self, block: Any) -> int | None:
        if block is None:
            return None
        if self._originals:
            block = block.original
        number = self._numbers.setdefault(block.as_pointer(), len(self._blocks))
        if number == len(self._blocks):
            self._blocks.append(block)
        return number

    def __contains__(self, block: Any) -> bool:
        return block.original.as_pointer() in self._numbers

    def __iter__(self) -> Iterator[Any]:
        """Also yields the datablocks that are numbered during the iteration."""
        return iter(self._blocks)


def plain(value: Any) -> Any:
    """Converts a setting or a custom property to a value that JSON can hold."""
    if value is None or isinstance(value, bool | int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else {"not_finite": str(value)}
    if isinstance(value, str):
        return text(value)
    if isinstance(value, bpy.types.ID):
        return {"datablock": text(value.name)}
    if isinstance(value, set):
        return sorted(value)
    if isinstance(value, bytes) or hasattr(value, "keys") or not hasattr(value, "__len__"):
        return {"other": type(value).__name__}
    return [plain(part) for part in value]


def text(value: str) -> str:
    """Bytes that are not UTF-8, which old files hold in names, become question marks."""
    return value if value.isascii() else value.encode(errors="replace").decode()


def named_path(path: str) -> str:
    """A path from a custom property, as Blender stores one: with // first, unless it is rooted."""
    # This reads either system's separators and roots.
    is_rooted = path.startswith("/") or PureWindowsPath(path).is_absolute()
    return text(path if is_rooted else f"//{path}")
