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
    column = _column(layout)
    for line, line_icon in _rows(text, width, icon):
        column.label(text=line, icon=line_icon, translate=False)


def buttons(layout: Any, operator: str, text: str, width: float, icon: str) -> list[Any]:
    """A paragraph that can be clicked. Returns the operator's properties for each line."""
    column = _column(layout)
    made = []
    for line, line_icon in _rows(text, width, icon):
        row = column.row()
        row.alignment = "LEFT"
        made.append(
            row.operator(operator, text=line, icon=line_icon, translate=False, emboss=False)
        )
    return made


def _column(layout: Any) -> Any:
    column = layout.column(align=True)
    column.scale_y = 0.8
    return column


def _rows(text: str, width: float, icon: str) -> Iterator[tuple[str, str]]:
    """Each line, with its icon."""
    preferences = bpy.context.preferences
    scale = preferences.system.ui_scale or 1
    blf.size(0, preferences.ui_styles[0].widget.points * scale)
    width -= scale * (_MARGIN + (0 if icon == "NONE" else _ICON))
    for line in _lines(text, width):
        yield line, icon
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
