"""Finds the objects in the view layer that show what a finding is about."""

from pathlib import Path
from typing import Any

import bpy

from .bridge.facts import Fact, text

_COLLECTIONS = {
    "collection": ("collections",),
    "object": ("objects",),
    "object_data": ("meshes", "curves", "metaballs", "lights", "armatures", "cameras"),
    "light": ("lights",),
    "material": ("materials",),
    "image": ("images",),
}


def objects_of(subjects: list[Fact], view_layer: Any) -> list[Any]:
    """For each subject: the object itself, a material's or image's users, or its instancers."""
    blocks = [block for subject in subjects for block in _blocks(subject)]
    present = set(view_layer.objects)
    users = bpy.data.user_map()
    # Follow a block to its users only if it is not an object in the view layer.
    found = []
    seen = set(blocks)
    for block in blocks:
        if block in present:
            found.append(block)
        elif not isinstance(block, bpy.types.Scene):
            further = sorted(users.get(block, set()) - seen, key=lambda each: each.name_full)
            seen.update(further)
            blocks.extend(further)
    return found


def object_named(name: str, view_layer: Any) -> list[Any]:
    """The object that a baked level names, if any. For "Instancer/Object" it is the instancer."""
    # Such a name does not say which library its object is from.
    present = {text(each.name): each for each in view_layer.objects}
    # Either part may have a slash of its own.
    while name and name not in present:
        name = name.rpartition("/")[0]
    return [present[name]] if name else []


def _blocks(subject: Fact) -> list[Any]:
    if subject["kind"] == "library":
        libraries = [each for each in bpy.data.libraries if text(each.filepath) == subject["name"]]
        return [block for library in libraries for block in library.users_id]
    named = [
        block
        for collection in _COLLECTIONS.get(subject["kind"], ())
        for block in getattr(bpy.data, collection)
        if text(block.name) == subject["name"] and _is_from(block.library, subject["library"])
    ]
    if subject["kind"] == "collection":
        return [member for collection in named for member in collection.all_objects]
    return named


def _is_from(library: Any, path: str | None) -> bool:
    if library is None or path is None:
        return library is None and path is None
    return Path(bpy.path.abspath(library.filepath)).resolve() == Path(path).resolve()
