"""The project's `game.toml`: what the panels show of it, and editing it in Blender."""

import json
import time
from functools import lru_cache
from pathlib import Path
from typing import Any

import bpy
import hulken_bake

from . import state, text_editor
from .bridge.facts import Fact
from .state import UserError

NAME = "game.toml"


def path() -> Path:
    return _path(state.source(), int(time.monotonic()))


@lru_cache(maxsize=1)
def _path(source: Path, second: int) -> Path:
    """A panel asks each time that it is drawn, so the project is looked for once a second."""
    try:
        return hulken_bake.Bake(source).project / NAME
    except hulken_bake.BakeError:
        # Bake says what is wrong with the project.
        return source.parent / NAME


def current() -> Fact:
    """What `hulken_bake._game` gives for the file as it is now."""
    file = path()
    return _read(file, file.stat().st_mtime_ns if file.is_file() else None)


@lru_cache(maxsize=1)
def _read(file: Path, changed: int | None) -> Fact:
    game: Fact = json.loads(hulken_bake._game(file.parent))
    return game


def weapons() -> dict[str, int]:
    """The rounds that each comes with, by its name."""
    return dict(current()["weapons"])


def save_edits() -> None:
    """The bake reads the file, and is to see what the Text Editor shows."""
    text = text_editor.block_of(path())
    if not text or not text.is_dirty:
        return
    if text.is_modified:
        raise UserError(
            f"{NAME} has changed in the Text Editor and outside Blender. Save or reload it there"
        )
    with bpy.context.temp_override(edit_text=text):
        bpy.ops.text.save()


class Edit(bpy.types.Operator):
    """Open the project's game.toml, with its title, player and weapons. Bake saves your changes"""

    bl_idname = "hulken.edit_game_file"
    bl_label = "Edit game.toml"

    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set("Save the file first, so that the project has a folder")
        return bool(bpy.data.filepath)

    def execute(self, context: Any) -> set[str]:
        try:
            if not path().exists():
                path().write_text(current()["example"], encoding="utf-8")
            text_editor.show_file(context, path())
        except (OSError, RuntimeError) as error:
            self.report({"ERROR"}, f"Cannot open {NAME}: {error}")
            return {"CANCELLED"}
        return {"FINISHED"}


CLASSES = (Edit,)
