"""What the panel shows. It lives on the window manager, outside the file and its undo history."""

# Blender takes a property as an annotation.
# mypy: disable-error-code="valid-type"

import json
import sys
from pathlib import Path
from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.props import BoolProperty, CollectionProperty, IntProperty, PointerProperty, StringProperty

from .bridge.facts import Fact


class UserError(Exception):
    """Something that cannot be done, with what to do about it."""


class Finding(bpy.types.PropertyGroup):
    """Its `name` is the message, which the list's search looks in."""

    level: StringProperty()
    brief: StringProperty(description="Short enough for a row of the sidebar")
    fixable: BoolProperty()
    whole: StringProperty(description="The finding as JSON")

    def read(self) -> Fact:
        whole: Fact = json.loads(self.whole)
        return whole


class State(bpy.types.PropertyGroup):
    draft: BoolProperty(
        name="Draft",
        description="Get the level into the game as it is, with a warning for each thing that the "
        "bake had to change",
    )
    findings: CollectionProperty(type=Finding)
    active: IntProperty(name="Finding")
    result: StringProperty(description="What the last action came to")
    failed: BoolProperty()
    is_light_unfinished: BoolProperty(description="Whether tracing the light was cut short")

    def say(self, result: str, *, failed: bool = False) -> None:
        self.result = result
        self.failed = failed
        redraw()

    def list_findings(self, findings: list[Fact]) -> None:
        self.findings.clear()
        for finding in sorted(findings, key=lambda each: each["level"] != "error"):
            item = self.findings.add()
            item.name = finding["message"]
            item.whole = json.dumps(finding)
            item.level = finding["level"]
            item.brief = f"{finding['datablock']}: {finding['code']}"
            item.fixable = bool(own_fixes(finding))
        self.active = 0


def get() -> Any:
    return bpy.context.window_manager.hulken


def own_fixes(finding: Fact) -> list[Fact]:
    """The fixes to this file's own data. Linked data can only be changed in its own file."""
    return [fix for fix in finding["fixes"] if fix["library"] is None]


def blender() -> str:
    """The program that starts another Blender like this one: Python, if `bpy` is a module."""
    return str(bpy.app.binary_path or sys.executable)


def source() -> Path:
    """The open file. One that was never saved bakes into Blender's temporary folder."""
    if bpy.data.filepath:
        return Path(bpy.data.filepath)
    return scratch() / "untitled.blend"


def scratch() -> Path:
    """A folder that Blender removes as it quits."""
    folder = Path(bpy.app.tempdir, "hulken")
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def redraw() -> None:
    """Redraws only the sidebars, since a large scene is slow to draw."""
    for area in _views():
        for region in area.regions:
            if region.type == "UI":
                region.tag_redraw()


def redraw_views() -> None:
    for area in _views():
        area.tag_redraw()


def _views() -> list[Any]:
    windows = bpy.context.window_manager.windows
    return [area for each in windows for area in each.screen.areas if area.type == "VIEW_3D"]


@persistent  # type: ignore[untyped-decorator]
def _forget(*_: Any) -> None:
    get().list_findings([])
    get().is_light_unfinished = False
    get().say("")


def register() -> None:
    bpy.types.WindowManager.hulken = PointerProperty(type=State)
    bpy.app.handlers.load_post.append(_forget)


def unregister() -> None:
    bpy.app.handlers.load_post.remove(_forget)
    del bpy.types.WindowManager.hulken


CLASSES = (Finding, State)
