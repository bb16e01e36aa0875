"""Has Blender compute what the view transform does."""

import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from .rendering import temporary

_VIEW_SETTINGS = (
    "view_transform",
    "look",
    "exposure",
    "gamma",
    "use_curve_mapping",
    "use_white_balance",
    "white_balance_temperature",
    "white_balance_tint",
)


def is_standard_view(scene: Any) -> bool:
    view = scene.view_settings
    found = [getattr(view, name) for name in _VIEW_SETTINGS[:6]]
    return found == ["Standard", "None", 0, 1, False, False]


def view_table(scene: Any, steps: list[float]) -> bytes:
    """A 16-bit TIFF of what the display shows for each colour of the lattice `steps` cubed."""
    side = len(steps)
    blue, green, red = np.meshgrid(steps, steps, steps, indexing="ij")
    pixels = np.stack([red, green, blue, np.ones_like(red)], -1).astype(np.float32)
    with ExitStack() as undo:
        path = Path(undo.enter_context(tempfile.TemporaryDirectory()), "view.tif")
        image = undo.enter_context(
            temporary(bpy.data.images, "Hulken view", side * side, side, float_buffer=True)
        )
        image.pixels.foreach_set(pixels.ravel())
        # A scene of our own, so that the user's output settings are not touched.
        output = undo.enter_context(temporary(bpy.data.scenes, "Hulken view"))
        _copy_view(scene.view_settings, output.view_settings)
        output.render.dither_intensity = 0
        settings = output.render.image_settings
        settings.file_format = "TIFF"
        settings.color_mode = "RGB"
        settings.color_depth = "16"
        settings.tiff_codec = "NONE"
        image.save_render(str(path), scene=output)
        return path.read_bytes()


def _copy_view(source: Any, target: Any) -> None:
    for name in _VIEW_SETTINGS:
        try:
            setattr(target, name, getattr(source, name))
        except TypeError:  # One for a display other than sRGB, which a rule reports.
            continue
    if source.use_curve_mapping:
        for name in ("black_level", "white_level", "extend", "tone", "use_clip"):
            setattr(target.curve_mapping, name, getattr(source.curve_mapping, name))
        for given, curve in zip(
            source.curve_mapping.curves, target.curve_mapping.curves, strict=True
        ):
            for point in given.points[2:]:
                curve.points.new(*point.location)
            for point, copy in zip(given.points, curve.points, strict=True):
                copy.location = point.location
                copy.handle_type = point.handle_type
        target.curve_mapping.update()
