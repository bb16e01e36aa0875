"""Text over several lines, which Blender's labels cannot do."""

from collections.abc import Iterator
from typing import Any

import bpy
import blf

# In pixels, before the interface's scale.
_MARGIN = 16
_ICON = 22


def paragraph(layout: Any, text: str, width: float, icon: str = "NONE") -> None:
    """`width` is the layout's, in pixels."""
    preferences = bpy.context.preferences
    scale = preferences.system.ui_scale or 1
    blf.size(0, preferences.ui_styles[0].widget.points * scale)
    width -= scale * (_MARGIN + (0 if icon == "NONE" else _ICON))
    column = layout.column(align=True)
    column.scale_y = 0.8
    for line in _lines(text, width):
        column.label(text=line, icon=icon, translate=False)
        icon = "NONE" if icon == "NONE" else "BLANK1"


def _lines(text: str, width: float) -> Iterator[str]:
    line = ""
    for word in text.split():
        if line and blf.dimensions(0, f"{line} {word}")[0] > width:
            yield line
            line = word
        else:
            line = f"{line} {word}".lstrip()
    yield line
