"""Bake, Check and Bake on Save."""

# Blender takes a property as an annotation.
# mypy: disable-error-code="valid-type"

import json
import time
from collections.abc import Iterable
from functools import partial
from typing import Any

import bpy
import hulken_bake
from bpy.app.handlers import persistent
from bpy.props import BoolProperty

from . import follow_up, game_file, light, live, preferences, routes, session, sharing, state, tasks
from .bridge.facts import Fact
from .state import UserError, counted

_RETRY_SECONDS = 0.05


class Baking(tasks.Threaded[str]):
    """Reads the scene on Blender's main thread, as its API requires, and bakes on another."""

    def __init__(self, *, draft: bool, check: bool = False, force: bool = False) -> None:
        if bpy.app.is_job_running("RENDER"):
            raise UserError("Blender is rendering. Bake once it has finished")
        self._started = time.perf_counter()
        self._seconds = 0.0
        self._draft = draft
        self.is_check = check
        game_file.save_edits()
        if not check:
            follow_up.stop()
        job = hulken_bake.Bake(
            state.source(), draft=draft, check=check, force=force, blender=state.blender()
        )
        if check:
            work = session.read_whole(hulken_bake._Session(state.blender()), job)
            super().__init__(job, partial(self._run, work))
            return
        if live.running:
            live.running.make_way()
        kept = session.current()
        super().__init__(job, partial(self._run, kept.prepare(job, may_edit=not force)))
        kept.track(job)

    def _run(self, work: session.Work) -> str:
        outcome = work()
        self._seconds = time.perf_counter() - self._started
        return outcome

    def outcome(self) -> Fact:
        """Waits for the bake, and lists its findings in the panel."""
        outcome: Fact = json.loads(self.result())
        state.get().list_findings(outcome["findings"])
        return outcome

    def summary(self, outcome: Fact, later: Iterable[Fact] = ()) -> str:
        """`later` are the findings that have followed the level."""
        counts = state.counted_findings([*outcome["findings"], *later])
        if outcome["status"] == "refused":
            return f"{self.job.name} is refused: {', '.join(counts)}"
        verb = "Checked" if self.is_check else "Baked"
        what = f"a draft of {self.job.name}" if self._draft else self.job.name
        counts.insert(0, counted(outcome["triangles"], "triangle"))
        return f"{verb} {what} in {self._seconds:.2f} s: {', '.join(counts)}"


class BakingOperator(tasks.Waiting[Baking]):
    properties: Any

    draft: BoolProperty(
        name="Draft", description="Overrides the panel's Draft", options={"HIDDEN", "SKIP_SAVE"}
    )

    def is_draft(self) -> bool:
        return bool(self.draft if self.properties.is_property_set("draft") else state.get().draft)

    def start(self, context: Any) -> Baking:
        return Baking(draft=self.is_draft())

    def finish(self, context: Any, task: Baking) -> set[str]:
        outcome = task.outcome()
        self._report_in_background(map(state.report_of, outcome["findings"]))
        result = task.summary(outcome)
        is_refused = outcome["status"] == "refused"
        if task.is_check or (is_refused and not self.is_modal()):
            return self.tell(result, failed=is_refused)
        steps = [
            routes.Routing(None if is_refused else partial(task.summary, outcome)),
            *(() if is_refused else self.own_steps()),
            light.Tracing(rough_first=self.is_modal()),
            sharing.Uploading(),
        ]
        if not self.is_modal():
            state.get().say(result)
            follow_up.FollowUp(task.job, steps).finish()
            self._report_in_background(each for step in steps for each in step.reports())
            return self.tell(state.get().result + self.follow(task.job))
        try:
            return self.tell(
                result + ("" if is_refused else self.follow(task.job)), failed=is_refused
            )
        finally:
            # After a refusal too, since this bake may have cut the last level's steps short.
            follow_up.start(task.job, steps)

    def _report_in_background(self, reports: Iterable[tuple[str, str]]) -> None:
        """There is no panel to list them in."""
        for level, text in reports if bpy.app.background else ():
            self.report({level}, text)

    def own_steps(self) -> list[follow_up.Step]:
        """A hook for what follows a successful bake's navigation, before its light."""
        return []

    def follow(self, job: hulken_bake.Bake) -> str:
        """A hook that runs after a successful bake. Returns text to add to the result."""
        return ""


class Bake(BakingOperator, bpy.types.Operator):
    """Bake the scene, as it is now, into the level that the game plays"""

    bl_idname = "hulken.bake"
    bl_label = "Bake"

    force: BoolProperty(name="Force", description="Read no cache", options={"HIDDEN", "SKIP_SAVE"})

    def start(self, context: Any) -> Baking:
        return Baking(draft=self.is_draft(), force=self.force)


class Check(BakingOperator, bpy.types.Operator):
    """List what a bake would find, and leave the baked level as it is"""

    bl_idname = "hulken.check"
    bl_label = "Check"

    def start(self, context: Any) -> Baking:
        return Baking(draft=self.is_draft(), check=True)


class Cancel(bpy.types.Operator):
    """Stop, and leave the baked level as it is. Escape does the same"""

    bl_idname = "hulken.cancel"
    bl_label = "Cancel"
    bl_options = {"INTERNAL"}

    def execute(self, context: Any) -> set[str]:
        if task := tasks.running or follow_up.running:
            task.cancel()
        return {"FINISHED"}


@persistent  # type: ignore[untyped-decorator]
def _after_save(path: str, *_: Any) -> None:
    # Save Copy comes here too, with another path.
    if path == bpy.data.filepath and getattr(preferences.get(), "bake_on_save", False):
        if bpy.app.background:
            bpy.ops.hulken.bake()
        elif not bpy.app.timers.is_registered(_press_bake):
            bpy.app.timers.register(_press_bake)


def _press_bake() -> float | None:
    if tasks.running:
        return _RETRY_SECONDS
    with bpy.context.temp_override(window=bpy.context.window_manager.windows[0]):
        try:
            bpy.ops.hulken.bake("INVOKE_DEFAULT")
        except RuntimeError as error:
            state.get().say(str(error).removeprefix("Error: ").strip(), failed=True)
    return None


def register() -> None:
    bpy.app.handlers.save_post.append(_after_save)


def unregister() -> None:
    bpy.app.handlers.save_post.remove(_after_save)
    if bpy.app.timers.is_registered(_press_bake):
        bpy.app.timers.unregister(_press_bake)


CLASSES = (Bake, Check, Cancel)
