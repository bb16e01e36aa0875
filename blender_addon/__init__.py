"""The Blender extension. Its parts load as it is enabled, so that `bridge` can be used alone."""

import sys
from importlib import import_module
from typing import Any

import bpy

# Each has `CLASSES`, or `register` and `unregister`, or all three.
_PARTS = (
    "preferences",
    "state",
    "tasks",
    "follow_up",
    "session",
    "live",
    "baking",
    "findings",
    "playing",
    "commands",
    "game_file",
    "shipping",
    "properties",
    "logic_fields",
    "scripts",
    "adding",
    "logic_adding",
    "pickups",
    "match_adding",
    "navigation",
    "overlay",
    "panels",
    "playtest",
    "match_panel",
    "logic_panel",
    "components",
    "components_panel",
)

if "register" in locals():
    # Reload Scripts runs only this file again.
    for _name in [each for each in sys.modules if each.startswith(f"{__name__}.")]:
        del sys.modules[_name]
        globals().pop(_name.removeprefix(f"{__name__}."), None)


def _parts() -> list[Any]:
    return [import_module(f".{name}", __name__) for name in _PARTS]


def register() -> None:
    for part in _parts():
        for each in getattr(part, "CLASSES", ()):
            bpy.utils.register_class(each)
        if hasattr(part, "register"):
            part.register()


def unregister() -> None:
    for part in reversed(_parts()):
        if hasattr(part, "unregister"):
            part.unregister()
        for each in reversed(getattr(part, "CLASSES", ())):
            bpy.utils.unregister_class(each)
