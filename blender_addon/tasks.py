"""Work that goes on while Blender stays usable, and the operator that waits for it."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import Future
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


class Threaded[T](Task):
    """Work for a bake's job, on a thread of its own."""

    def __init__(self, job: hulken_bake.Bake, work: Callable[[], T]) -> None:
        self.job = job
        self._result: Future[T] = Future()
        self._thread = threading.Thread(target=self._keep, args=(work,), name="hulken")
        self._thread.start()

    def _keep(self, work: Callable[[], T]) -> None:
        try:
            self._result.set_result(work())
        except Exception as error:
            self._result.set_exception(error)

    def wait(self, seconds: float | None) -> bool:
        self._thread.join(seconds)
        return not self._thread.is_alive()

    def progress(self) -> tuple[str, float]:
        return self.job.progress()

    def cancel(self) -> None:
        self.job.cancel()

    def result(self) -> T:
        """Waits for the work, and returns what it returned or raises what it raised."""
        return self._result.result()


# One at a time, since they all report in the same place.
running: Task | None = None


def stop() -> None:
    """Cancels the running task, and waits for it to end."""
    global running
    if running:
        running.cancel()
        running.wait(None)
        running = None


def last_words(log: bytes) -> str:
    """A program's last error, or else its last line."""
    lines = [line.strip() for line in log.decode(errors="replace").splitlines() if line.strip()]
    errors = [at for at, line in enumerate(lines) if line.lower().startswith("error")]
    return " ".join(lines[errors[-1] :][:3] if errors else lines[-1:])


class Watching:
    """A modal operator that shows a task's progress, until it ends or Escape cancels it."""

    _timer: Any = None

    def is_current(self) -> bool:
        """Whether no newer task has taken its place."""
        raise NotImplementedError

    def abandon(self) -> None:
        raise NotImplementedError

    def conclude(self, context: Any) -> set[str]:
        raise NotImplementedError

    def watch(self, context: Any, task: Task) -> set[str]:
        self._watched = task
        self._shown = ("", 0.0)
        manager = context.window_manager
        self._timer = manager.event_timer_add(_POLL_SECONDS, window=context.window)
        manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[str]:
        if not self.is_current():
            self.cancel(context)
            return {"CANCELLED", "PASS_THROUGH"}
        if event.type == "ESC" and event.value == "PRESS":
            self._watched.cancel()
            return {"RUNNING_MODAL"}
        if event.type != "TIMER":
            return {"PASS_THROUGH"}
        if self._watched.wait(0):
            context.window_manager.event_timer_remove(self._timer)
            return self.conclude(context)
        stage, share = self._watched.progress()
        # A redraw takes time from the task.
        if (now := (stage, round(share, 2))) != self._shown:
            self._shown = now
            state.redraw()
        return {"PASS_THROUGH"}

    def cancel(self, context: Any) -> None:
        """Blender also calls this as it closes the window or opens another file."""
        if self._timer is None:
            return
        context.window_manager.event_timer_remove(self._timer)
        if self.is_current():
            self.abandon()


class Waiting[T: Task](Watching):
    """An operator that runs a task: modally from a button, and to its end from a script."""

    # Blender's Operator has these.
    options: Any
    report: Any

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
            return self.conclude(context)
        return self.watch(context, self._task)

    def invoke(self, context: Any, event: Any) -> set[str]:
        return self.execute(context)

    def is_current(self) -> bool:
        return running is self._task

    def abandon(self) -> None:
        stop()

    def tell(self, result: str, *, failed: bool = False) -> set[str]:
        state.get().say(result, failed=failed)
        self.report({"WARNING" if failed else "INFO"}, result)
        return {"CANCELLED" if failed else "FINISHED"}

    def conclude(self, context: Any) -> set[str]:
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
