"""Reads sections and slow products by a layout alone, and lists what they use of it.

It shares no code with the programs. What can be used is a root, a variant, either value of a flag
or an option, and a list that has items.
"""

import functools
import struct

from . import layout as layouts
from .layout import NUMBERS, parse

HEADER_BYTES = 32
ENTRY = struct.Struct("<4sIII")
# It holds a whole archive.
NESTED = "WeaponModel.file"


def possible(layout):
    """All that archives could use."""
    found = {f"root {root}" for root in layout["roots"]}
    owners = dict(layout["structs"])
    for name, variants in layout["enums"].items():
        found |= {f"{name}::{variant}" for variant in variants}
        owners |= {f"{name}::{variant}": fields for variant, fields in variants.items()}
    for owner, fields in owners.items():
        for field, written in fields.items():
            found |= {f"{owner}.{field} {state}" for state in _states(written)}
    for field, bits in layout["flags"].items():
        found |= {f"{field} has {name}" for name in bits}
    return found


def _states(written):
    form, parts = parse(written)
    if form == "bool":
        return {"is true", "is false"}
    if form == "Option":
        return {"is Some", "is None"} | _states(parts[0])
    if form == "String":
        return {"has items"}
    inner = parts[:1] if form == "array" else parts
    own = {"has items"} if form in ("Vec", "Flat") else set()
    return own.union(*map(_states, inner))


def used(layout, baked):
    """All that the archives in a folder use."""
    census = _Census(layout)
    for file in baked.rglob("*.hb?"):
        census.read_archive(file.read_bytes())
    return census.found


class _Census:
    def __init__(self, layout):
        self.layout = layout
        self.found = set()
        self.size = functools.cache(lambda written: layouts.measure(layout, written)[0])
        self.offsets = functools.cache(lambda fields: layouts.place(layout, fields)[0])
        self.is_bulk = functools.cache(self._is_bulk)

    def read_archive(self, data):
        ends = {data[8:11].decode(): len(data)}
        for at in range(struct.unpack_from("<I", data, 24)[0]):
            tag, _, start, length = ENTRY.unpack_from(data, HEADER_BYTES + at * ENTRY.size)
            ends[tag.decode()] = start + length
        for root, end in ends.items():
            if name := self.layout["roots"].get(root):
                self.found.add(f"root {root}")
                self._rkyv(data, end - self.size(name), name, root)

    def _is_bulk(self, written):
        """Whether it is only numbers, which need not be read."""
        form, parts = parse(written)
        if form in self.layout["structs"]:
            fields = self.layout["structs"][form]
            has_flags = any(f"{form}.{field}" in self.layout["flags"] for field in fields)
            return not has_flags and all(map(self.is_bulk, fields.values()))
        return self.is_bulk(parts[0]) if form == "array" else form in NUMBERS and form != "bool"

    def _note_number(self, where, number):
        if isinstance(number, bool):
            self.found.add(f"{where} is {'true' if number else 'false'}")
        for name, (mask, value) in self.layout["flags"].get(where, {}).items():
            if number & mask == value:
                self.found.add(f"{where} has {name}")

    def _note_count(self, where, count):
        if count:
            self.found.add(f"{where} has items")

    def _note_option(self, where, tag):
        self.found.add(f"{where} is {('None', 'Some')[tag]}")

    def _note_variant(self, name, tag):
        """Returns its fields, by where they are."""
        variant, fields = list(self.layout["enums"][name].items())[tag]
        self.found.add(f"{name}::{variant}")
        return _placed(f"{name}::{variant}", fields)

    def _parts_of(self, written, where):
        """Those of an array, a tuple or a struct, by where they are."""
        form, parts = parse(written)
        if form == "array":
            return [(where, parts[0])] * parts[1]
        if form == "tuple":
            return [(where, each) for each in parts]
        return _placed(form, self.layout["structs"][form])

    def _rkyv(self, data, at, written, where):
        form, parts = parse(written)
        if form in NUMBERS:
            self._note_number(where, struct.unpack_from(f"<{NUMBERS[form]}", data, at)[0])
        elif form == "String":
            # A short one lies in place, and ends with this byte.
            self._note_count(where, data[at] != 0xFF)
        elif form == "Box":
            self._rkyv(data, at + struct.unpack_from("<i", data, at)[0], parts[0], where)
        elif form in ("Vec", "Flat", "Postcard"):
            self._rkyv_list(data, at, written, where)
        elif form == "Option":
            self._note_option(where, data[at])
            self._rkyv_fields(data, at, [(None, "u8")] + [(where, parts[0])] * data[at])
        elif form in self.layout["enums"]:
            self._rkyv_fields(data, at, [(None, "u8"), *self._note_variant(form, data[at])])
        elif not self.is_bulk(written):
            self._rkyv_fields(data, at, self._parts_of(written, where))

    def _rkyv_fields(self, data, at, fields):
        offsets = self.offsets(tuple(written for _, written in fields))
        for offset, (where, written) in zip(offsets, fields, strict=True):
            self._rkyv(data, at + offset, written, where)

    def _rkyv_list(self, data, at, written, where):
        form, (item,) = parse(written)
        offset, count = struct.unpack_from("<iI", data, at)
        start = at + offset
        if form == "Postcard":
            rest = iter(data[start : start + count])
            self._postcard(rest, item, where)
            assert next(rest, None) is None, f"{where} has bytes to spare"
            return
        size = self.size(item)
        # A Flat counts its words.
        end = start + count * (4 if form == "Flat" else size)
        assert HEADER_BYTES <= start <= end <= at and (end - start) % size == 0, where
        self._note_count(where, count)
        if where == NESTED:
            self.read_archive(data[start:end])
        elif not self.is_bulk(item):
            for each in range(start, end, size):
                self._rkyv(data, each, item, where)

    def _postcard(self, rest, written, where):
        form, parts = parse(written)
        fields = []
        if form == "bool":
            self._note_number(where, bool(next(rest)))
        elif form in ("u8", "f32"):
            for _ in range(self.size(form)):
                next(rest)
        elif form in NUMBERS:
            _varint(rest)
        elif form == "Vec":
            fields = [(where, parts[0])] * _varint(rest)
            self._note_count(where, len(fields))
        elif form == "Option":
            fields = [(where, parts[0])] * next(rest)
            self._note_option(where, len(fields))
        elif form in self.layout["enums"]:
            fields = self._note_variant(form, _varint(rest))
        else:
            fields = self._parts_of(written, where)
        for inner, item in fields:
            self._postcard(rest, item, inner)


def _placed(owner, fields):
    return [(f"{owner}.{field}", written) for field, written in fields.items()]


def _varint(rest):
    byte = next(rest)
    return byte if byte < 128 else byte - 128 + (_varint(rest) << 7)
