"""Slow work that follows a level once it has been published, and never holds up the next bake."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator
from typing import Any

import bpy
import hulken_bake

from . import state, tasks

# A level that needs nothing more says so within this many seconds.
_INSTANT = 0.01


class Step(ABC):
    # What the level lacks if this is cut short, if anything.
    product = ""

    @abstractmethod
    def work(self, job: hulken_bake.Bake) -> None:
        """Runs on another thread, so it must leave Blender alone."""

    @abstractmethod
    def show(self) -> None:
        """Puts what `work` came to in the panel."""

    def reports(self) -> Iterator[tuple[str, str]]:
        """The level and the text of each thing to report where there is no panel."""
        return iter(())


class FollowUp(tasks.Threaded[None]):
    """Takes its steps in order. It is not `tasks.running`, so a bake can start at any time."""

    def __init__(self, job: hulken_bake.Bake, steps: list[Step]) -> None:
        self._unshown = deque(steps)
        self._done: set[Step] = set()

        def work() -> None:
            for step in steps:
                step.work(job)
                self._done.add(step)

        state.get().unfinished = ""
        super().__init__(job, work)

    def show_done(self) -> None:
        while self._unshown and self._unshown[0] in self._done:
            self._unshown.popleft().show()

    def note_unfinished(self) -> None:
        left = (step.product for step in self._unshown if step not in self._done)
        state.get().unfinished = " and ".join(filter(None, left))

    def finish(self) -> None:
        """Waits for it, and raises whatever stopped it."""
        self.wait(None)
        self.show_done()
        self.note_unfinished()
        self.result()


running: FollowUp | None = None


def stop() -> None:
    """Does not wait, since what is cancelled is never published."""
    global running
    if running:
        running.cancel()
        running.note_unfinished()
        running = None


def start(job: hulken_bake.Bake, steps: list[Step]) -> None:
    """Takes the steps while Blender stays usable."""
    global running
    stop()
    running = FollowUp(job, steps)
    bpy.ops.hulken.await_follow_up("INVOKE_DEFAULT")


class Await(tasks.Watching, bpy.types.Operator):
    """Show how far the work that follows a bake has come"""

    bl_idname = "hulken.await_follow_up"
    bl_label = "Await Follow-Up"
    bl_options = {"INTERNAL"}

    def invoke(self, context: Any, event: Any) -> set[str]:
        if not running:
            return {"CANCELLED"}
        self._task = running
        return self.conclude(context) if running.wait(_INSTANT) else self.watch(context, running)

    def modal(self, context: Any, event: Any) -> set[str]:
        if self.is_current():
            self._task.show_done()
        return super().modal(context, event)

    def is_current(self) -> bool:
        return running is self._task

    def abandon(self) -> None:
        stop()

    def conclude(self, context: Any) -> set[str]:
        stop()
        try:
            self._task.finish()
        except hulken_bake.CancelledError:
            pass
        except tasks.EXPECTED as error:
            state.get().say(str(error), failed=True)
        state.redraw()
        return {"FINISHED"}


def unregister() -> None:
    if last := running:
        stop()
        last.wait(None)


CLASSES = (Await,)
