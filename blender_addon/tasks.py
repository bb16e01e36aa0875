"""Work that goes on while Blender stays usable, and the operator that waits for it."""

from abc import ABC, abstractmethod
from typing import Any

import bpy
import hulken_bake

from . import state
from .bridge.rendering import NoCyclesError
from .state import UserError

_POLL_SECONDS = 0.02
# Errors that are shown to the user. Any other is a bug, and Blender shows its traceback.
EXPECTED = (UserError, hulken_bake.BakeError, NoCyclesError, OSError)


class Task(ABC):
    """Background work, which starts as soon as it is constructed."""

    @abstractmethod
    def wait(self, seconds: float | None) -> bool:
        """Waits for up to `seconds`, and returns whether the task has ended."""

    @abstractmethod
    def progress(self) -> tuple[str, float]:
        """The current stage's name, and the fraction of it that is done."""

    @abstractmethod
    def cancel(self) -> None:
        """Asks it to end soon."""


# One at a time, since they all report in the same place.
running: Task | None = None


def stop() -> None:
    """Cancels the running task, and waits for it to end."""
    global running
    if running:
        running.cancel()
        running.wait(None)
        running = None


class Waiting[T: Task]:
    """An operator that runs a task: modally from a button, and to its end from a script."""

    # Blender's Operator has these.
    options: Any
    report: Any
    _timer: Any = None

    def start(self, context: Any) -> T:
        raise NotImplementedError

    def finish(self, context: Any, task: T) -> set[str]:
        raise NotImplementedError

    def is_modal(self) -> bool:
        return bool(self.options.is_invoke and not bpy.app.background)

    def execute(self, context: Any) -> set[str]:
        global running
        stop()
        try:
            self._task = self.start(context)
        except EXPECTED as error:
            return self._fail(error)
        running = self._task
        if not self.is_modal():
            self._task.wait(None)
            return self._finish(context)
        self._shown = ("", 0.0)
        manager = context.window_manager
        self._timer = manager.event_timer_add(_POLL_SECONDS, window=context.window)
        manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def invoke(self, context: Any, event: Any) -> set[str]:
        return self.execute(context)

    def modal(self, context: Any, event: Any) -> set[str]:
        if running is not self._task:
            # A newer task has taken its place.
            self.cancel(context)
            return {"CANCELLED", "PASS_THROUGH"}
        if event.type == "ESC" and event.value == "PRESS":
            self._task.cancel()
            return {"RUNNING_MODAL"}
        if event.type != "TIMER":
            return {"PASS_THROUGH"}
        if self._task.wait(0):
            context.window_manager.event_timer_remove(self._timer)
            return self._finish(context)
        if (now := self._task.progress()) != self._shown:
            self._shown = now
            state.redraw()
        return {"PASS_THROUGH"}

    def cancel(self, context: Any) -> None:
        """Blender also calls this as it closes the window or opens another file."""
        if self._timer is None:
            return
        context.window_manager.event_timer_remove(self._timer)
        if running is self._task:
            stop()

    def tell(self, result: str, *, failed: bool = False) -> set[str]:
        state.get().say(result, failed=failed)
        self.report({"WARNING" if failed else "INFO"}, result)
        return {"CANCELLED" if failed else "FINISHED"}

    def _finish(self, context: Any) -> set[str]:
        global running
        running = None
        try:
            return self.finish(context, self._task)
        except hulken_bake.CancelledError:
            return self.tell("Cancelled", failed=True)
        except EXPECTED as error:
            return self._fail(error)

    def _fail(self, error: Exception) -> set[str]:
        state.get().say(str(error), failed=True)
        # A script gets this as a RuntimeError.
        self.report({"ERROR"}, str(error))
        return {"CANCELLED"}


def unregister() -> None:
    stop()
