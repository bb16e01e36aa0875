"""Live: keeps the running game as the viewport is, with no save and no button.

An edit goes to the game as a delta. Any other change has a second Blender read a copy of the file,
so that this one never waits for that. When all is quiet, the level is written whole and gets its
routes and its light.
"""

# Blender takes a property as an annotation.
# mypy: disable-error-code="valid-type"

import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import bpy
import hulken_bake
from bpy.app.handlers import persistent
from bpy.props import BoolProperty

from . import follow_up, light, routes, session, state, tasks
from .bridge.extract import extract_in_memory
from .bridge.facts import Fact
from .bridge.rendering import changed
from .changes import tracker
from .state import counted

# All are in seconds.
_TICK = 0.005
# How long Blender must be left alone before the scene is read, and before it is written whole.
_READ_AFTER = 0.2
_SETTLE_AFTER = 0.7
# How long a tick may go on recording datablocks.
_SLICE = 0.008
# The pause between two batches of the sweep, and between two looks at the scene's files.
_SWEEP_PAUSE = 0.02
_FILES_PAUSE = 1.0


class _Recording(NamedTuple):
    tracker: tracker.Tracker
    steps: Iterator[None]
    # That of the last notice before it began.
    noticed_at: float


class Live:
    def __init__(self) -> None:
        self.session = session.current()
        self._draft = bool(state.get().draft)
        self.session.baker.go_live(self._job())
        self._task: tasks.Threaded[str | None] | None = None
        self._conclude: Callable[[Any], None] = self._show
        self._recording: _Recording | None = None
        self._sweep = tracker.batches()
        self._swept_at = self._files_seen_at = self._worked_at = time.monotonic()
        self._outcome: Fact | None = None
        self._is_settled = True
        self._is_behind = False
        self._follow_up: follow_up.FollowUp | None = None
        # A game that runs is told of Live by the first bake.
        self.session.tracker = None

    def is_idle(self) -> bool:
        """Whether the game has all that has been noticed."""
        return not (self._task or self.session.tracker is None or self._is_behind)

    def tick(self) -> None:
        if self._task and not self._task.wait(0):
            if self._conclude == self._follow and session.noticed_at > self._worked_at:
                # The user is at work again, and must not wait for this.
                self._task.cancel()
            return
        self._take_result()
        self._show_follow_up()
        if tasks.running or bpy.app.is_job_running("RENDER"):
            return
        bpy.context.view_layer.update()
        if self._draft != state.get().draft:
            self.session.tracker = None
        self._is_behind |= self.session.apply(self._compare)
        if self.session.tracker is None:
            self._read()
        elif self._is_behind:
            self._start(self.session.baker.bake_edits, self._show)
        elif not self._is_settled and self._quiet_for() > _SETTLE_AFTER:
            self.settle()

    def settle(self) -> None:
        self._start(self.session.baker.settle, self._follow)

    def make_way(self) -> None:
        """Waits for its work to end, since a button is about to use the session."""
        if self._task:
            self._task.wait(None)
            self._take_result()
        self._recording = None

    def end(self) -> None:
        """What the game shows stays."""
        with suppress(*tasks.EXPECTED):
            self.make_way()
        with suppress(*tasks.EXPECTED):
            self.session.baker.settle(self._job())
        self.session.baker.end_live()
        if self._follow_up and follow_up.running is self._follow_up:
            follow_up.stop()
        elif not self._is_settled:
            state.get().unfinished = "navigation and any bounced light"

    def _job(self) -> hulken_bake.Bake:
        return hulken_bake.Bake(self.session.source, draft=self._draft, blender=state.blender())

    def _quiet_for(self) -> float:
        return time.monotonic() - max(session.noticed_at, self._worked_at)

    def _compare(self, known: tracker.Tracker) -> None:
        known.compare_noticed()
        now = time.monotonic()
        if self._quiet_for() < _READ_AFTER:
            return
        if now - self._files_seen_at > _FILES_PAUSE:
            self._files_seen_at = now
            if self.session.baker.is_stale():
                raise tracker.DoubtError("a file has changed")
        if now - self._swept_at > _SWEEP_PAUSE:
            self._swept_at = now
            if batch := next(self._sweep, None):
                known.compare(batch)
            else:
                self._sweep = tracker.batches()

    def _read(self) -> None:
        """Records the datablocks over several ticks, and then has a copy of the file baked."""
        is_moving = time.monotonic() - session.noticed_at < _READ_AFTER
        if not bpy.app.background and (is_moving or _is_in_a_tool()):
            return
        if self._recording is None or self._recording.noticed_at != session.noticed_at:
            new = session.new_tracker(self._job())
            self._recording = _Recording(new, new.record(), session.noticed_at)
        new, steps, _ = self._recording
        until = time.monotonic() + _SLICE
        for _ in steps:
            if time.monotonic() > until:
                return
        self._recording = None
        self.session.forget()
        try:
            work = self._whole_bake()
            # Saving gives notices of its own in Edit Mode.
            bpy.context.view_layer.update()
        finally:
            # If it fails, the next change tries again.
            self.session.tracker = new
        self._start(work, self._show)

    def _whole_bake(self) -> Callable[[hulken_bake.Bake], str]:
        source = self.session.source
        # A copy would look for its simulations under its own name.
        if source.with_name(f"blendcache_{source.stem}").exists():
            facts, buffers = extract_in_memory(json.loads(self._job().wishes()))
            return lambda job: self.session.baker.bake(job, facts, buffers)
        return partial(self._bake_copy, _save_copy(source), bool(bpy.data.filepath))

    def _bake_copy(self, copy: Path, is_saved: bool, job: hulken_bake.Bake) -> str:
        try:
            return self.session.baker.bake_copy(job, copy, is_saved)
        finally:
            copy.unlink(missing_ok=True)

    def _start(
        self, work: Callable[[hulken_bake.Bake], str | None], conclude: Callable[[Any], None]
    ) -> None:
        self._draft = bool(state.get().draft)
        self._is_behind = False
        self._is_settled = True
        follow_up.stop()
        state.get().unfinished = ""
        job = self._job()
        self._task = tasks.Threaded(job, partial(work, job))
        self._conclude = conclude
        self._worked_at = time.monotonic()

    def _take_result(self) -> None:
        task, self._task = self._task, None
        if task:
            self._worked_at = time.monotonic()
            try:
                self._conclude(task.result())
            except hulken_bake.CancelledError:
                self._is_settled = False
            except hulken_bake.BakeError:
                # Nothing is built on a bake that failed: the next change reads the scene again.
                self.session.baker.forget()
                raise

    def _show(self, result: str) -> None:
        outcome = json.loads(result)
        shown = state.get()
        if [each.read() for each in shown.findings] != outcome["findings"]:
            shown.list_findings(outcome["findings"])
        self._outcome = outcome
        self._is_settled = False
        if shown.result != (summary := self._summary([])):
            shown.say(summary, failed=outcome["status"] == "refused")

    def _summary(self, later: list[Fact]) -> str:
        assert self._outcome
        counts = state.counted_findings([*self._outcome["findings"], *later])
        if self._outcome["status"] == "refused":
            return f"The game keeps its last level: {', '.join(counts)}"
        return f"Live: {', '.join([counted(self._outcome['triangles'], 'triangle'), *counts])}"

    def _follow(self, result: str | None) -> None:
        if result:
            self._show(result)
        self._is_settled = True
        is_refused = not self._outcome or self._outcome["status"] == "refused"
        steps = [
            routes.Routing(None if is_refused else self._summary),
            light.Tracing(rough_first=True),
        ]
        self._follow_up = follow_up.running = follow_up.FollowUp(self._job(), steps)

    def _show_follow_up(self) -> None:
        task = self._follow_up
        if task is None or follow_up.running is not task:
            return
        task.show_done()
        if task.wait(0):
            follow_up.running = None
            state.redraw()
            with suppress(hulken_bake.CancelledError):
                task.finish()


def _is_in_a_tool() -> bool:
    """Blender's own modal operators may leave the file in no state to be saved."""
    windows = bpy.context.window_manager.windows
    return any(not hasattr(it, "modal") for each in windows for it in each.modal_operators)


def _save_copy(source: Path) -> Path:
    """Beside the file, so that its relative paths lead to the same places."""
    copy = source.with_name(f".hulken-live-{os.getpid()}.blend")
    preferences = bpy.context.preferences
    were_dirty = preferences.is_dirty
    try:
        with changed(preferences.filepaths, file_preview_type="NONE", save_version=0):
            bpy.ops.wm.save_as_mainfile(
                filepath=str(copy), copy=True, compress=False, relative_remap=False
            )
    except RuntimeError as error:
        raise state.UserError(f"Live cannot write a copy of the file: {error}") from error
    finally:
        preferences.is_dirty = were_dirty
    return copy


running: Live | None = None


def tick() -> float | None:
    """A timer. Blender runs none with no window, so there a script calls it."""
    global running
    try:
        if running and running.session is not session.current():
            # The file has been saved under another name.
            stop()
            running = Live()
        if running:
            running.tick()
    except tasks.EXPECTED as error:
        state.get().say(str(error), failed=True)
    return _TICK if running else None


def stop() -> None:
    global running
    last, running = running, None
    if last:
        last.end()


class Switch(bpy.types.Operator):
    """Have the running game follow the viewport, with no save and no button"""

    bl_idname = "hulken.live"
    bl_label = "Live"

    on: BoolProperty(name="On", default=True, options={"HIDDEN", "SKIP_SAVE"})

    def execute(self, context: Any) -> set[str]:
        global running
        try:
            if not self.on:
                stop()
                state.get().say("")
            elif not running:
                tasks.stop()
                running = Live()
                state.get().say("Live: reading the scene")
        except tasks.EXPECTED as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        if running and not bpy.app.timers.is_registered(tick):
            bpy.app.timers.register(tick)
        return {"FINISHED"}


@persistent  # type: ignore[untyped-decorator]
def _stop(*_: Any) -> None:
    with suppress(*tasks.EXPECTED):
        stop()


def register() -> None:
    bpy.app.handlers.load_pre.append(_stop)


def unregister() -> None:
    _stop()
    bpy.app.handlers.load_pre.remove(_stop)
    if bpy.app.timers.is_registered(tick):
        bpy.app.timers.unregister(tick)


CLASSES = (Switch,)
