"""Reads `ScriptSource` in `bake/src/facts/supplement.rs`: each controller's script."""

from collections.abc import Callable
from typing import Any

import bpy

from .facts import Fact, Numbering, named_path, text


def read_scripts(objects: Numbering, library_of: Callable[[Any], int | None]) -> dict[int, Fact]:
    scripts: dict[int, Fact] = {}
    for number, source in enumerate(objects):
        named = source.get("hulken_script")
        if isinstance(named, str) and named:
            scripts[number] = {"path": named_path(named), "library": library_of(source.library)}
        elif not isinstance(named, bpy.types.Text):
            continue
        elif named.is_in_memory or named.is_dirty:
            scripts[number] = {"name": text(named.name), "text": text(named.as_string())}
        else:
            # The .blend keeps only the path of a text block that was opened from a file.
            scripts[number] = {"path": text(named.filepath), "library": library_of(named.library)}
    return scripts
