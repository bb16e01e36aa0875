"""The add-on's operators and their properties, as Blender registers them."""

from collections.abc import Iterator
from typing import Any

import bpy
import addon_utils

PACKAGE = "blender_addon"
# Only the panels call these. Version 1 recorded its own internal operators, so those stay offered.
NOT_OFFERED = {
    "add_component",
    "await_follow_up",
    "browse_script",
    "edit_script",
    "new_script",
    "remove_component",
    "set_component_field",
    "show_remark",
}


def _raise(error: Exception) -> None:
    raise error


def read() -> set[str]:
    addon_utils.enable(PACKAGE, default_set=True, handle_error=_raise)
    try:
        return set(statements())
    finally:
        addon_utils.disable(PACKAGE, default_set=True, handle_error=_raise)


def statements() -> Iterator[str]:
    """Of the operators that are registered now."""
    for name in sorted(set(dir(bpy.ops.hulken)) - NOT_OFFERED):
        yield f"hulken.{name} exists"
        for each in getattr(bpy.ops.hulken, name).get_rna_type().properties:
            if each.identifier != "rna_type":
                yield from _property(f"hulken.{name}({each.identifier})", each)


def _property(name: str, rna: Any) -> Iterator[str]:
    if length := getattr(rna, "array_length", 0):
        yield f"{name} is {length} of {rna.type}"
        yield f"{name} is {[round(part, 6) for part in rna.default_array]} by default"
        return
    yield f"{name} is {rna.type}"
    if hasattr(rna, "default"):
        default = round(rna.default, 6) if rna.type == "FLOAT" else rna.default
        yield f"{name} is {default!r} by default"
    for item in getattr(rna, "enum_items", ()):
        yield f"{name} may be {item.identifier}"
