"""Shows a text block in Blender's Text Editor."""

from pathlib import Path
from typing import Any

import bpy


def block_of(file: Path) -> Any:
    """The text block that has this file open, or None."""
    texts = (each for each in bpy.data.texts if each.filepath and not each.library)
    return next((each for each in texts if Path(bpy.path.abspath(each.filepath)) == file), None)


def show_file(context: Any, file: Path) -> None:
    show(context, block_of(file) or bpy.data.texts.load(str(file)))


def show(context: Any, text: Any) -> None:
    """Uses an editor that is open, or else opens one in a new window."""
    if bpy.app.background:
        return
    windows = context.window_manager.windows
    areas = [area for each in windows for area in each.screen.areas if area.type == "TEXT_EDITOR"]
    if not areas:
        bpy.ops.wm.window_new()
        areas = windows[-1].screen.areas
        areas[0].type = "TEXT_EDITOR"
    areas[0].spaces.active.text = text
    areas[0].spaces.active.top = 0
