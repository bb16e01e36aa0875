"""Playtest: has bots play the level, and lists what they met with."""

# Blender takes a property as an annotation.
# mypy: disable-error-code="valid-type"

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy
import hulken_bake
from bpy.props import IntProperty

from . import places, state, wrapping
from .baking import BakingOperator
from .bridge.facts import Fact
from .follow_up import Step
from .panels import LevelPanel, Sidebar, text_width
from .state import UserError

_BOTS = 8
_SECONDS = 300
# Always the same, so that two reports differ only as the level does.
_SEED = 1


class Playtesting(Step):
    def __init__(self) -> None:
        self._report: Fact = {}
        state.get().playtest = ""

    def work(self, job: hulken_bake.Bake) -> None:
        self._report = json.loads(job._playtest(bots=_BOTS, seconds=_SECONDS, seed=_SEED))
        self._report["folder"] = str(job._playtest_folder)

    def show(self) -> None:
        state.get().playtest = json.dumps(self._report)
        state.redraw()

    def reports(self) -> Iterator[tuple[str, str]]:
        yield "INFO", self._report["summary"]
        for remark in self._report["remarks"]:
            yield "WARNING" if remark["is_fault"] else "INFO", remark["text"]


def last_report() -> Fact:
    report: Fact = json.loads(state.get().playtest or '{"remarks": []}')
    return report


class Playtest(BakingOperator, bpy.types.Operator):
    """Bake, and have bots play the level at high speed, to list where they got stuck or fell"""

    bl_idname = "hulken.playtest"
    bl_label = "Playtest"

    def own_steps(self) -> list[Step]:
        return [Playtesting()]


class ShowRemark(bpy.types.Operator):
    """Frame this place"""

    bl_idname = "hulken.show_remark"
    bl_label = "Show Remark"
    bl_options = {"INTERNAL"}

    index: IntProperty(name="Remark", min=0, options={"HIDDEN", "SKIP_SAVE"})

    def execute(self, context: Any) -> set[str]:
        remarks = last_report()["remarks"]
        try:
            if self.index >= len(remarks) or not remarks[self.index]["place"]:
                raise UserError("There is no such remark about a place. Press Playtest")
            places.frame(context, remarks[self.index]["place"])
        except UserError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}


class PlaytestPanel(Sidebar, bpy.types.Panel):
    bl_idname = "HULKEN_PT_playtest"
    bl_label = "Playtest"
    bl_parent_id = LevelPanel.bl_idname

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(state.get().playtest)

    def draw(self, context: Any) -> None:
        layout = self.layout
        report = last_report()
        wrapping.paragraph(layout, report["summary"], text_width(context))
        box = layout.box() if report["remarks"] else None
        for index, remark in enumerate(report["remarks"]):
            _draw_remark(box, index, remark, text_width(context, inset=10))
        folder = Path(report["folder"])
        buttons = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        for floor, picture in enumerate(report["pictures"], 1):
            button = buttons.operator("wm.path_open", text=f"Floor {floor}", icon="IMAGE_DATA")
            button.filepath = str(folder / picture)
        buttons.operator("wm.path_open", text="Folder", icon="FILE_FOLDER").filepath = str(folder)


def _draw_remark(layout: Any, index: int, remark: Fact, width: float) -> None:
    icon = "ERROR" if remark["is_fault"] else "VIEWZOOM" if remark["place"] else "DOT"
    if not remark["place"]:
        wrapping.paragraph(layout, remark["text"], width, icon)
        return
    for button in wrapping.buttons(layout, ShowRemark.bl_idname, remark["text"], width, icon):
        button.index = index


CLASSES = (Playtest, ShowRemark, PlaytestPanel)
