"""Keeps the open scene as the bake last read it, so that the next bake reads only what changed."""

import json
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import bpy
import hulken_bake
from bpy.app.handlers import persistent

from . import state
from .bridge.extract import extract_in_memory
from .changes.tracker import DoubtError, Tracker

# It bakes, on any thread, and returns the outcome as JSON.
type Work = Callable[[], str]


class Session:
    def __init__(self) -> None:
        self.source = state.source()
        self.baker = hulken_bake._Session(state.blender())
        # `None` while the scene must be read whole.
        self.tracker: Tracker | None = None

    def prepare(self, job: hulken_bake.Bake, *, may_edit: bool) -> Work:
        """Reads what has changed, or else everything."""
        bpy.context.view_layer.update()
        # With no change at all, one that Blender keeps quiet about is why Bake was pressed.
        if may_edit and self.apply(Tracker.compare_all):
            return partial(self._bake_edits, job)
        self.forget()
        return read_whole(self.baker, job)

    def forget(self) -> None:
        self.tracker = None
        self.baker.forget()

    def track(self, job: hulken_bake.Bake) -> None:
        """Call it after `prepare`. It may run beside the bake."""
        if self.tracker is None:
            bpy.context.view_layer.update()
            tracker = new_tracker(job)
            for _ in tracker.record():
                pass
            tracker.record_meshes()
            self.tracker = tracker

    def apply(self, compare: Callable[[Tracker], None]) -> bool:
        """Edits the facts by what `compare` finds, and returns whether that was anything."""
        if self.tracker is None:
            return False
        try:
            compare(self.tracker)
            edit = self.tracker.take_edit()
            if edit and (why := self.baker.edit(json.dumps(edit))):
                raise DoubtError(why)
        # The latter is for a datablock that has been removed since it was noticed.
        except (DoubtError, ReferenceError) as doubt:
            if bpy.app.debug_python:
                print(f"hulken reads the scene again: {doubt}")
            self.tracker = None
            return False
        return edit is not None

    def _bake_edits(self, job: hulken_bake.Bake) -> str:
        outcome = self.baker.bake_edits(job)
        return self.baker.settle(job) or outcome


def new_tracker(job: hulken_bake.Bake) -> Tracker:
    return Tracker(json.loads(job.wishes())["inert"])


def read_whole(baker: hulken_bake._Session, job: hulken_bake.Bake) -> Work:
    facts, buffers = extract_in_memory(json.loads(job.wishes()))
    return partial(baker.bake, job, facts, buffers)


_current: Session | None = None
# When Blender last said that anything had changed, by `time.monotonic`.
noticed_at = 0.0


def current() -> Session:
    global _current
    if _current is None or _current.source != state.source():
        _current = Session()
    return _current


@persistent  # type: ignore[untyped-decorator]
def _notice(scene: Any, depsgraph: Any) -> None:
    global noticed_at
    if _current is None or not depsgraph.updates:
        return
    noticed_at = time.monotonic()
    if _current.tracker:
        _current.tracker.notice(depsgraph)


@persistent  # type: ignore[untyped-decorator]
def _doubt(*_: Any) -> None:
    """After an undo no datablock is the one that it was, and another frame may change anything."""
    global noticed_at
    noticed_at = time.monotonic()
    if _current:
        _current.tracker = None


@persistent  # type: ignore[untyped-decorator]
def _forget(*_: Any) -> None:
    global _current
    _current = None


def _handlers() -> list[tuple[Any, Any]]:
    handlers = bpy.app.handlers
    doubting = (handlers.undo_pre, handlers.redo_pre, handlers.frame_change_post)
    return [
        (handlers.depsgraph_update_post, _notice),
        (handlers.load_pre, _forget),
        *((each, _doubt) for each in doubting),
    ]


def register() -> None:
    for handlers, handler in _handlers():
        handlers.append(handler)


def unregister() -> None:
    _forget()
    for handlers, handler in _handlers():
        handlers.remove(handler)
