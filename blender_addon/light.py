"""Bounced light: its switch, and tracing it after the level has been published."""

import json
import threading
from concurrent.futures import Future
from typing import Any

import bpy
import hulken_bake

from . import state, tasks

# A level that needs no light says so within this many seconds.
_INSTANT = 0.01


class Tracing(tasks.Task):
    """It is not `tasks.running`, since it must not hold up the next bake."""

    def __init__(self, job: hulken_bake.Bake, *, rough_first: bool) -> None:
        self._job = job
        self._seconds: Future[float | None] = Future()
        self._thread = threading.Thread(target=self._run, args=(rough_first,), name="hulken light")
        self._thread.start()

    def _run(self, rough_first: bool) -> None:
        try:
            if rough_first:
                self._job._trace_light(rough=True)
            lit = json.loads(self._job._trace_light(rough=False))
            self._seconds.set_result(lit and lit["seconds"])
        except Exception as error:
            self._seconds.set_exception(error)

    def wait(self, seconds: float | None) -> bool:
        self._thread.join(seconds)
        return not self._thread.is_alive()

    def progress(self) -> tuple[str, float]:
        return self._job.progress()

    def cancel(self) -> None:
        self._job.cancel()

    def summary(self) -> str:
        """Waits for it, and returns what to add to the bake's result."""
        seconds = self._seconds.result()
        state.get().is_light_unfinished = False
        return "" if seconds is None else f". Lit in {seconds:.1f} s"


tracing: Tracing | None = None


def stop() -> None:
    """Does not wait, since a light that is cancelled is never published."""
    global tracing
    if tracing:
        tracing.cancel()
        tracing = None
        state.get().is_light_unfinished = True


def follow(job: hulken_bake.Bake) -> None:
    """Traces a rough light and then the final one, while Blender stays usable."""
    global tracing
    stop()
    tracing = Tracing(job, rough_first=True)
    bpy.ops.hulken.await_light("INVOKE_DEFAULT")


class AwaitLight(tasks.Watching, bpy.types.Operator):
    """Show how far the bounced light has been traced"""

    bl_idname = "hulken.await_light"
    bl_label = "Await Light"
    bl_options = {"INTERNAL"}

    def invoke(self, context: Any, event: Any) -> set[str]:
        if not tracing:
            return {"CANCELLED"}
        self._task = tracing
        return self.conclude(context) if tracing.wait(_INSTANT) else self.watch(context, tracing)

    def is_current(self) -> bool:
        return tracing is self._task

    def abandon(self) -> None:
        stop()

    def conclude(self, context: Any) -> set[str]:
        stop()
        shown = state.get()
        try:
            shown.say(shown.result + self._task.summary(), failed=shown.failed)
        except hulken_bake.CancelledError:
            state.redraw()
        except tasks.EXPECTED as error:
            shown.say(str(error), failed=True)
        return {"FINISHED"}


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


def unregister() -> None:
    if last := tracing:
        stop()
        last.wait(None)


CLASSES = (AwaitLight,)
