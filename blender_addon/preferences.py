"""The add-on's preferences, and finding the programs that they can name."""

# Blender takes a property as an annotation.
# mypy: disable-error-code="valid-type"

import os
import shutil
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, StringProperty

from .state import UserError, redraw_views

# The packaged add-on has the programs here. One that runs from a checkout does not.
_BUNDLED = Path(__file__).with_name("programs")
_WHERE = "Edit > Preferences > Add-ons > Hulken"


def _redraw(preferences: Any, context: Any) -> None:
    redraw_views()


class Preferences(bpy.types.AddonPreferences):
    bl_idname = __package__

    hulken_path: StringProperty(
        name="Game",
        description="The hulken program or its folder, or a game of your own that is built on it. "
        "When this is empty, it is the one that came with the add-on",
        subtype="FILE_PATH",
    )
    bake_path: StringProperty(
        name="Bake Command",
        description="The bake program, which Import, Compare and Ship run. When this is empty, it "
        "is the one beside the game, or else the one that came with the add-on",
        subtype="FILE_PATH",
    )
    bake_on_save: BoolProperty(
        name="Bake on Save",
        description="Bake whenever the file is saved, so a running game follows",
    )
    show_markers: BoolProperty(
        name="Show Figures and Links",
        description="Draw a figure at each spawn, dummy and character, the links of logic, the "
        "arcs of jump pads, teams, flags and control points",
        default=True,
        update=_redraw,
    )
    show_navigation: BoolProperty(
        name="Show Navigation",
        description="Draw where players can get to in the level as it was last baked, and how",
        update=_redraw,
    )

    def draw(self, context: Any) -> None:
        self.layout.use_property_split = True
        for name in ("hulken_path", "bake_path", "bake_on_save", "show_markers", "show_navigation"):
            self.layout.prop(self, name)


def get() -> Any:
    """The preferences, or None while Blender runs the add-on without listing it in them."""
    addon = bpy.context.preferences.addons.get(__package__)
    return addon and addon.preferences


def find_program(name: str, project: Path) -> Path:
    """Finds the executable for `name`, which is `hulken` or `bake`."""
    file = f"{name}.exe" if os.name == "nt" else name
    if chosen := _chosen(name):
        program = chosen / file if chosen.is_dir() else chosen
        if not _runs(program):
            raise UserError(f"{program} is not a program. Set the path of {name} in {_WHERE}")
        return program
    if other := _chosen("bake" if name == "hulken" else "hulken"):
        beside = (other if other.is_dir() else other.parent) / file
        if _runs(beside):
            return beside
    if (bundled := _BUNDLED / file).is_file():
        _allow_to_run(_BUNDLED)
        return bundled
    if found := shutil.which(name):
        return Path(found)
    built = [project / "target" / profile / file for profile in ("release", "debug")]
    if built := list(filter(_runs, built)):
        return max(built, key=lambda each: each.stat().st_mtime)
    raise UserError(f"Cannot find the {name} program. Set its path in {_WHERE}")


def _chosen(name: str) -> Path | None:
    path = getattr(get(), f"{name}_path", "")
    return Path(bpy.path.abspath(path)).expanduser() if path else None


def _allow_to_run(folder: Path) -> None:
    """Blender unpacks an add-on without its files' permissions."""
    for program in folder.iterdir():
        if program.suffix != ".txt" and not _runs(program):
            program.chmod(0o755)


def _runs(program: Path) -> bool:
    return program.is_file() and os.access(program, os.X_OK)


CLASSES = (Preferences,)
