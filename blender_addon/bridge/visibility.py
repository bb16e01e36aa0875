"""Brings into the render the objects that are keyed to show only on other frames."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import bpy
from numpy.typing import NDArray

from . import animation, recording
from .recording import Recording
from .rendering import changed
from .survey import Survey

_PATH = "hide_render"


def keyed_visibility(survey: Survey, recorded: Recording) -> dict[Any, NDArray[Any]]:
    """For each object that is keyed or driven to hide: 1 on each frame on which it shows."""
    keyed = (block for block, _, path in survey.settings if path == _PATH)
    readings = ((recording.setting, each, _PATH) for each in keyed if each.id_type == "OBJECT")
    return {each[1]: 1 - recorded.rows(*each) for each in readings if each in recorded}


@contextmanager
def shown_if_ever(visibility: dict[Any, NDArray[Any]]) -> Iterator[None]:
    with ExitStack() as undo:
        if visibility:
            undo.enter_context(_unkeyed_edits_kept(list(visibility)))
        curves = [curve for source in visibility for curve in animation.all_curves(source)]
        for source, shown in visibility.items():
            undo.enter_context(changed(source, hide_render=not shown.any()))
        for curve in curves:
            if curve.data_path == _PATH:
                undo.enter_context(changed(curve, mute=True))
        yield


@contextmanager
def _unkeyed_edits_kept(sources: list[Any]) -> Iterator[None]:
    """Muting a curve makes the viewport play its whole action again, over any unkeyed edit."""
    before = [(each, _value(*each)) for source in sources for each in _keyed_settings(source)]
    try:
        yield
    finally:
        bpy.context.view_layer.update()
        for (holder, name), value in before:
            if _value(holder, name) != value:
                setattr(holder, name, value)


def _keyed_settings(source: Any) -> Iterator[tuple[Any, str]]:
    """The struct and the name of each."""
    for path in {curve.data_path for curve in animation.active_curves(source)}:
        before, _, name = path.rpartition(".")
        with suppress(ValueError):  # The path leads nowhere.
            holder = source.path_resolve(before) if before else source
            if name in holder.bl_rna.properties:
                yield holder, name


def _value(holder: Any, name: str) -> Any:
    value = getattr(holder, name)
    return value[:] if hasattr(value, "__getitem__") else value
