"""What the panel shows. It lives on the window manager, outside the file and its undo history."""

# Blender takes a property as an annotation.
# mypy: disable-error-code="valid-type"

import json
import sys
from pathlib import Path
from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from .bridge.facts import Fact

# The game has 64 seats, and one is the player's.
_MOST_BOTS = 63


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
    bots: IntProperty(
        name="Bots",
        description="How many bots Play and Host add to the game",
        min=0,
        max=_MOST_BOTS,
        soft_max=15,
    )
    skill: EnumProperty(
        name="Skill",
        description="How well the bots react and aim",
        items=[(word, word.title(), "") for word in ("easy", "normal", "hard")],
        default="normal",
    )
    password: StringProperty(
        name="Password",
        description="What friends must know to join the game that Host starts. It is not saved",
        subtype="PASSWORD",
    )
    invitation: StringProperty(description="Where friends find the game that is hosted")
    shipped: StringProperty(description="The folder of the last archive that was shipped")
    findings: CollectionProperty(type=Finding)
    listing: IntProperty(description="How many times the findings have been replaced")
    active: IntProperty(name="Finding")
    result: StringProperty(description="What the last action came to")
    failed: BoolProperty()
    unfinished: StringProperty(description="What the level lacks, since it was cut short")
    playtest: StringProperty(description="The last playtest's report, as JSON")

    def say(self, result: str, *, failed: bool = False) -> None:
        self.result = result
        self.failed = failed
        redraw()

    def list_findings(self, findings: list[Fact]) -> None:
        self.findings.clear()
        self.listing += 1
        self.active = 0
        self.add_findings(findings)

    def add_findings(self, findings: list[Fact]) -> None:
        for finding in sorted(findings, key=lambda each: each["level"] != "error"):
            item = self.findings.add()
            item.name = finding["message"]
            item.whole = json.dumps(finding)
            item.level = finding["level"]
            item.brief = f"{finding['datablock']}: {finding['code']}"
            item.fixable = bool(own_fixes(finding))


def get() -> Any:
    return bpy.context.window_manager.hulken


def own_fixes(finding: Fact) -> list[Fact]:
    """The fixes to this file's own data. Linked data can only be changed in its own file."""
    return [fix for fix in finding["fixes"] if fix["library"] is None]


def report_of(finding: Fact) -> tuple[str, str]:
    """The level and the text with which an operator reports it."""
    return "WARNING", f"{finding['code']}: {finding['message']}"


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


def counted_findings(findings: list[Fact]) -> list[str]:
    """How many errors and how many warnings, where there are any."""
    levels = [finding["level"] for finding in findings]
    return [counted(levels.count(each), each) for each in sorted(set(levels))]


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
    get().unfinished = get().playtest = get().shipped = ""
    get().say("")


def register() -> None:
    bpy.types.WindowManager.hulken = PointerProperty(type=State)
    bpy.app.handlers.load_post.append(_forget)


def unregister() -> None:
    bpy.app.handlers.load_post.remove(_forget)
    del bpy.types.WindowManager.hulken


CLASSES = (Finding, State)
