"""Reads a datablock's settings by reflection over RNA, each beside a new datablock's value."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from operator import attrgetter
from typing import Any

import bpy

from .facts import Fact, plain


@dataclass
class _Plan:
    """How to read every struct of one type."""

    paths: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    defaults: list[Any] = field(default_factory=list)
    # Where a value must be converted before it can be compared or hashed.
    converted: list[tuple[int, Callable[[Any], Any]]] = field(default_factory=list)
    # For each enum: its identifiers' labels in Blender's interface.
    menus: dict[int, dict[str, str]] = field(default_factory=dict)
    seen: dict[Hashable, int] = field(default_factory=dict)
    read: Callable[[Any], tuple[Any, ...]] = lambda _: ()


class Settings:
    """Collects lists of settings. Datablocks that are set alike share one list."""

    def __init__(self, inert: dict[str, list[str]]) -> None:
        """`inert` has, for each owner, patterns of the settings that Rust does not want."""
        self.lists: list[list[Fact]] = []
        self._inert = inert
        self._plans: dict[tuple[str, type], _Plan] = {}

    def of(self, owner: str, struct: Any, make_new: Callable[[], Any] = lambda: None) -> int:
        """The index of `struct`'s list. If `make_new` gives None, RNA's defaults are used."""
        plan = self._plans.get((owner, type(struct)))
        if plan is None:
            plan = self._plans[owner, type(struct)] = self._plan(owner, struct, make_new())
        values = list(plan.read(struct))
        for at, convert in plan.converted:
            values[at] = convert(values[at])
        number = plan.seen.setdefault(tuple(values), len(self.lists))
        if number == len(self.lists):
            self.lists.append([_setting(plan, at, value) for at, value in enumerate(values)])
        return number

    def _plan(self, owner: str, struct: Any, new: Any) -> _Plan:
        plan = _Plan()
        for at, (path, rna) in enumerate(walk(struct, self._inert.get(owner, []))):
            convert = _converter(rna)
            default = _rna_default(rna) if new is None else attrgetter(path)(new)
            plan.paths.append(path)
            plan.labels.append(rna.name)
            plan.defaults.append(plain(convert(default) if convert else default))
            if convert:
                plan.converted.append((at, convert))
            if rna.type == "ENUM":
                plan.menus[at] = {item.identifier: item.name for item in rna.enum_items}
        if plan.paths:
            # With a single path, attrgetter would not give a tuple.
            read = attrgetter(*plan.paths, "__class__")
            plan.read = lambda struct: read(struct)[:-1]
        return plan


def walk(struct: Any, inert: list[str], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """The path and the RNA of each setting of `struct`, and of the structs that it always has."""
    bookkeeping = bpy.types.ID.bl_rna.properties if isinstance(struct, bpy.types.ID) else ()
    patterns = [each for each in inert if "*" in each]
    for rna in struct.bl_rna.properties:
        name = rna.identifier
        path = prefix + rna.identifier
        # Properties that add-ons register, Cycles' among them, mean nothing to EEVEE.
        if name == "rna_type" or name in bookkeeping or rna.is_runtime:
            continue
        if path in inert or any(fnmatchcase(path, pattern) for pattern in patterns):
            continue
        if rna.type == "POINTER" and rna.is_readonly:
            inner = getattr(struct, name)
            if inner is not None and not isinstance(inner, bpy.types.ID):
                yield from walk(inner, inert, f"{path}.")
        elif rna.type == "COLLECTION" or not rna.is_readonly:
            yield path, rna


def _converter(rna: Any) -> Callable[[Any], Any] | None:
    if rna.type == "COLLECTION":
        return len
    if getattr(rna, "is_enum_flag", False):
        return lambda flags: tuple(sorted(flags))
    return _frozen if getattr(rna, "is_array", False) else None


def _frozen(value: Any) -> Any:
    return tuple(_frozen(part) for part in value) if hasattr(value, "__len__") else value


def _rna_default(rna: Any) -> Any:
    if rna.type == "COLLECTION":
        return ()
    if getattr(rna, "is_array", False):
        return rna.default_array
    return (
        rna.default_flag if getattr(rna, "is_enum_flag", False) else getattr(rna, "default", None)
    )


def _setting(plan: _Plan, at: int, value: Any) -> Fact:
    default = plan.defaults[at]
    fact = {"path": plan.paths[at], "label": plan.labels[at], "value": plain(value)}
    return fact | {"default": default, "menu": plan.menus.get(at, {})}
