"""Draws the baked level's navigation in the viewport, and its key in the panel."""

from functools import cache
from typing import Any

import bpy
import gpu
import hulken_bake
import numpy as np
from bpy.app.handlers import persistent
from gpu_extras.batch import batch_for_shader
from numpy.typing import NDArray

from . import preferences, state, tasks

# The linear colours of `schemas/src/navigation/drawing.rs`.
GROUND = {
    "Reached": (0.1, 0.6, 0.2),
    "Crouch": (0.75, 0.7, 0.05),
    "Water": (0.05, 0.35, 0.85),
    "Door, lift": (0.5, 0.2, 0.8),
    "Trap": (0.9, 0.04, 0.04),
    "Unreached": (0.22, 0.22, 0.24),
}
LINKS = {
    "Jump": (1.0, 1.0, 1.0),
    "Drop": (1.0, 0.45, 0.05),
    "Ladder": (1.0, 0.9, 0.1),
    "Pad, teleport": (0.1, 0.9, 1.0),
}
_GROUND_ALPHA = 0.55
_LINK_ALPHA = 0.9


@cache
def vertices() -> list[NDArray[np.float32]]:
    """Of the triangles and of the lines, if it is baked. A row is a place and a linear colour."""
    try:
        drawing = hulken_bake.Bake(state.source())._navigation_drawing()
    except tasks.EXPECTED:
        # It was never baked, or else the next bake says what is wrong.
        return []
    return [np.frombuffer(each, np.float32).reshape(-1, 6) for each in drawing or ()]


def _srgb(linear: Any) -> Any:
    return 1.055 * np.asarray(linear, np.float32) ** (1 / 2.4) - 0.055


@cache
def _batches() -> list[tuple[Any, Any]]:
    """Each with its shader."""
    looks = (("FLAT_COLOR", "TRIS", _GROUND_ALPHA), ("POLYLINE_FLAT_COLOR", "LINES", _LINK_ALPHA))
    batches = []
    for rows, (name, primitive, alpha) in zip(vertices(), looks, strict=False):
        if len(rows):
            shader = gpu.shader.from_builtin(name)
            colours = np.full((len(rows), 4), alpha, np.float32)
            colours[:, :3] = _srgb(rows[:, 3:])
            content = {"pos": np.ascontiguousarray(rows[:, :3]), "color": colours}
            batches.append((shader, batch_for_shader(shader, primitive, content)))
    return batches


def is_shown() -> bool:
    return bool(getattr(preferences.get(), "show_navigation", False))


def _draw() -> None:
    context = bpy.context
    if not is_shown():
        # So that it is loaded again as it is switched on.
        _forget()
    elif context.space_data.overlay.show_overlays:
        lines = gpu.shader.from_builtin("POLYLINE_FLAT_COLOR")
        lines.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
        lines.uniform_float("lineWidth", 1.2 * context.preferences.system.pixel_size)
        gpu.state.depth_test_set("LESS_EQUAL")
        gpu.state.depth_mask_set(False)
        gpu.state.blend_set("ALPHA")
        for shader, batch in _batches():
            batch.draw(shader)
        gpu.state.blend_set("NONE")
        gpu.state.depth_test_set("NONE")


def draw_key(layout: Any) -> None:
    if not vertices():
        layout.label(text="Bake to see it", icon="INFO")
        return
    split = layout.split()
    for title, colours in (("Ground", GROUND), ("Lines", LINKS)):
        column = split.column(align=True)
        column.scale_y = 0.85
        heading = column.row()
        heading.active = False
        heading.label(text=title)
        for name, colour in colours.items():
            row = column.row(align=True)
            row.template_node_socket(color=(*_srgb(colour), 1))
            row.label(text=name)


def reload() -> None:
    """Has the next redraw load what the baked folder holds."""
    _forget()
    if is_shown():
        state.redraw_views()


@persistent  # type: ignore[untyped-decorator]
def _forget(*_: Any) -> None:
    vertices.cache_clear()
    _batches.cache_clear()


_handle: Any = None


def register() -> None:
    global _handle
    _handle = bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_VIEW")
    bpy.app.handlers.load_post.append(_forget)


def unregister() -> None:
    bpy.types.SpaceView3D.draw_handler_remove(_handle, "WINDOW")
    bpy.app.handlers.load_post.remove(_forget)
    _forget()
