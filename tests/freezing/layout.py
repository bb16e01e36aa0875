"""The types of the sections and the slow products, as `schemas/src` declares them.

A layout is plain data, so that a release can keep its own as JSON:

| key | holds |
|---|---|
| `roots` | By a section's tag or a product's extension, its type |
| `structs` | By name, the type of each field |
| `enums` | By name, the fields of each variant |
| `flags` | By a field whose bits have meanings, the mask and the value of each |

Types are written as in Rust, with no aliases. Two that share a name each have their module too.
"""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import programs

SOURCE = programs.ROOT / "schemas/src"
NUMBERS = {"bool": "?", "u8": "B", "u16": "H", "u32": "I", "i16": "h", "i32": "i", "f32": "f"}
# Postcard is a vector of bytes, which hold its item in that encoding.
CONTAINERS = ("Vec", "Flat", "Option", "Box", "Postcard")
PRODUCTS = {"hbl": "Light", "hbn": "Navigation"}
# Only Live has it, and only in memory.
NEVER_STORED = ("base",)
# What the declarations do not say of a field's bytes.
ENCODED = {("StoredWays", "links"): "Postcard<Vec<Link>>"}

_DECLARATION = re.compile(
    r"#\[derive\([^)]*(?:rkyv::Archive|Pod)[^)]*\)\]\s*(struct|enum) (\w+)"
    r"(?:\(([^\n]*)\);| \{(.*?)^\})",
    re.M | re.S,
)


def split(text):
    """At the commas that are in no brackets."""
    parts, depth = [""], 0
    for letter in text:
        depth += (letter in "<([{") - (letter in ">)]}")
        if letter == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += letter
    return [part.strip() for part in parts if part.strip()]


def parse(written):
    """A type's form, and its parts: `("array", [item, count])`, `("tuple", items)`,
    `(container, [item])`, or `(name, [])`."""
    if written.startswith("["):
        item, _, count = written[1:-1].rpartition("; ")
        return "array", [item, int(count)]
    if written.startswith("("):
        return "tuple", split(written[1:-1])
    if written.endswith(">"):
        container, _, item = written[:-1].partition("<")
        return container, [item]
    return written, []


@dataclass(frozen=True)
class _Declared:
    file: Path
    kind: str
    name: str
    body: str

    @property
    def module(self):
        return self.file.relative_to(SOURCE).with_suffix("").parts[0]


class _Source:
    def __init__(self):
        self.texts = {file: _code_of(file) for file in sorted(SOURCE.rglob("*.rs"))}
        self.declared = [
            _Declared(file, kind, name, unnamed or named)
            for file, text in self.texts.items()
            for kind, name, unnamed, named in _DECLARATION.findall(text)
        ]
        self.whole = "".join(self.texts.values())
        self.aliases = dict(re.findall(r"^type (\w+) = (.*);", self.whole, re.M))
        self.counts = Counter(each.name for each in self.declared)
        self.layout = {"roots": {}, "structs": {}, "enums": {}}

    def resolve(self, written, file):
        """Adds each type that it names to the layout."""
        return re.sub(r"(?:\w+::)*([A-Z]\w*)", lambda found: self._add(found[1], file), written)

    def _add(self, name, file):
        if name in (*CONTAINERS, "String"):
            return name
        if name in self.aliases:
            return self.resolve(self.aliases[name], file)
        declared = self._find(name, file)
        key = name if self.counts[name] == 1 else f"{declared.module}::{name}"
        known = self.layout[f"{declared.kind}s"]
        if key not in known:
            known[key] = {}
            read = self._variants if declared.kind == "enum" else self._fields
            known[key] = read(declared, declared.body)
        return key

    def _find(self, name, file):
        found = [each for each in self.declared if each.name == name]
        for is_meant in (
            lambda each: each.file == file,
            lambda each: re.search(rf"use crate::{each.module}::[^;]*\b{name}\b", self.texts[file]),
            lambda each: each.file.parent == file.parent,
            lambda each: True,
        ):
            if len(meant := list(filter(is_meant, found))) == 1:
                return meant[0]
        raise LookupError(f"{file} names {name}, of which there are {len(found)}")

    def _fields(self, declared, body):
        fields = {}
        for at, field in enumerate(split(body)):
            name, _, written = field.rpartition(": ")
            written = ENCODED.get((declared.name, name), written)
            fields[name or str(at)] = self.resolve(written, declared.file)
        return fields

    def _variants(self, declared, body):
        found = [re.match(r"(\w+)\s*(?:[({](.*)[)}])?", each, re.S) for each in split(body)]
        return {each[1]: self._fields(declared, each[2] or "") for each in found}


def _code_of(file):
    """Without its tests, comments, visibilities, and attributes but `derive`."""
    text = file.read_text().partition("#[cfg(test)]\nmod tests")[0]
    text = re.sub(r"^ *(//|#\[(?!derive)).*\n", "", text, flags=re.M)
    return re.sub(r"\bpub(\(\w+\))? ", "", text)


def of_the_source():
    source = _Source()
    roots = source.layout["roots"]
    for file, text in source.texts.items():
        for name, tag in re.findall(r'impl Section for (\w+) \{[^}]*?TAG[^=]*= \*b"(\w+)"', text):
            if tag not in NEVER_STORED:
                roots[tag] = source.resolve(name, file)
        for extension, name in PRODUCTS.items():
            if f"impl Kind for {name} " in text:
                roots[extension] = source.resolve(name, file)
    layout = {part: dict(sorted(each.items())) for part, each in source.layout.items()}
    return layout | {"flags": _flags(source)}


def _flags(source):
    polygon = re.search(r"^impl Polygon \{(.*?)^\}", source.whole, re.M | re.S)[1]
    bits = re.findall(r"const (\w+): u16 = (\d+);", polygon)
    light = source.texts[SOURCE / "light.rs"]
    shift = int(re.search(r"const INDEX_BITS: u32 = (\d+);", light)[1])
    targets = re.findall(r"Target::(\w+)\(_\) => (\d+),", light)
    return {
        "Polygon.flags": {name: [int(bit), int(bit)] for name, bit in bits},
        "light::Link.0": {name: [2**32 - 2**shift, int(at) << shift] for name, at in targets},
    }


def measure(layout, written):
    """A type's size and alignment in an archive."""
    form, parts = parse(written)
    if form in NUMBERS:
        size = 1 if form == "bool" else int(form[1:]) // 8
        return size, size
    if form == "Box":
        return 4, 4
    if form == "array":
        size, alignment = measure(layout, parts[0])
        return size * parts[1], alignment
    if form == "tuple" or form in layout["structs"]:
        return place(layout, parts or layout["structs"][form].values())[1:]
    if form == "Option" or form in layout["enums"]:
        variants = [parts] if parts else [each.values() for each in layout["enums"][form].values()]
        placed = [place(layout, ["u8", *fields]) for fields in variants]
        alignment = max(each[2] for each in placed)
        return _rounded_up(max(each[1] for each in placed), alignment), alignment
    assert form in (*CONTAINERS, "String"), f"there is no type {written}"
    return 8, 4


def place(layout, fields):
    """The offsets of fields that lie as in C, and the size and alignment of the whole."""
    offsets, end, widest = [], 0, 1
    for written in fields:
        size, alignment = measure(layout, written)
        offsets.append(_rounded_up(end, alignment))
        end, widest = offsets[-1] + size, max(widest, alignment)
    return offsets, _rounded_up(end, widest), widest


def _rounded_up(number, unit):
    return -(-number // unit) * unit


def changes(released, now):
    """Why `now` would misread what `released` wrote. It may rename anything, and add roots, flags,
    and variants that come last and are no larger."""

    def of_types(where, old, new):
        (form, parts), (new_form, new_parts) = parse(old), parse(new)
        if form in released["structs"] and new_form in now["structs"]:
            yield from of_fields(form, released["structs"][form], now["structs"][new_form])
        elif form in released["enums"] and new_form in now["enums"]:
            yield from of_enums(form, new_form)
        elif (form, len(parts)) != (new_form, len(new_parts)):
            yield f"{where} was {old}, and is {new}"
        elif form == "array" and parts[1] != new_parts[1]:
            yield f"{where} had {parts[1]} items, and has {new_parts[1]}"
        else:
            for each in zip(parts[:1] if form == "array" else parts, new_parts, strict=False):
                yield from of_types(where, *each)

    def of_enums(name, new_name):
        old, new = released["enums"][name], now["enums"][new_name]
        if len(new) < len(old) or _have_moved(old, new):
            yield f"{name} has lost or moved a variant"
        elif measure(released, name) != measure(now, new_name):
            yield f"{name} has another size"
        else:
            for (variant, fields), new_fields in zip(old.items(), new.values(), strict=False):
                yield from of_fields(f"{name}::{variant}", fields, new_fields)

    def of_fields(name, old, new):
        if len(new) != len(old) or _have_moved(old, new):
            yield f"{name} has gained, lost or moved a field"
            return
        for (field, written), new_written in zip(old.items(), new.values(), strict=True):
            yield from of_types(f"{name}.{field}", written, new_written)

    found = set()
    for root, name in released["roots"].items():
        is_kept = root in now["roots"]
        found |= set(of_types(root, name, now["roots"][root])) if is_kept else {f"{root} is gone"}
    for field, bits in released["flags"].items():
        if any(now["flags"][field].get(name, flag) != flag for name, flag in bits.items()):
            found.add(f"{field} has moved a bit")
    return sorted(found)


def _have_moved(old, new):
    return any(name in new and list(new).index(name) != at for at, name in enumerate(old))
