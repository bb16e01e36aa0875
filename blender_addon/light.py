"""Bounced light: its switch, and tracing it after the level has been published."""

import json
from typing import Any

import bpy
import hulken_bake

from . import state
from .follow_up import Step


class Tracing(Step):
    def __init__(self, *, rough_first: bool) -> None:
        scene = bpy.context.scene
        self.product = "bounced light" if _forced_by(scene) or scene.eevee.use_raytracing else ""
        self._rough_first = rough_first
        self._seconds: float | None = None

    def work(self, job: hulken_bake.Bake) -> None:
        if self._rough_first:
            job._trace_light(rough=True)
        lit = json.loads(job._trace_light(rough=False))
        self._seconds = lit and lit["seconds"]

    def show(self) -> None:
        if self._seconds is not None:
            shown = state.get()
            shown.say(f"{shown.result}. Lit in {self._seconds:.1f} s", failed=shown.failed)


def draw_switch(layout: Any, scene: Any) -> None:
    """The switch is Raytracing, so that Blender's own picture has bounced light too."""
    if reason := _forced_by(scene):
        row = layout.row()
        row.active = False
        row.label(text=f"Bounced Light, by {reason}", icon="CHECKBOX_HLT")
    else:
        layout.prop(scene.eevee, "use_raytracing", text="Bounced Light")


def _forced_by(scene: Any) -> str | None:
    if scene.render.engine == "CYCLES":
        return "Cycles"
    volumes = [each for each in bpy.data.lightprobes if each.type == "VOLUME"]
    if volumes and any(each.data in volumes and not each.hide_render for each in scene.objects):
        return "a probe"
    return None
