"""Ship: writes the finished game as one archive, by the `bake` command."""

from pathlib import Path
from typing import Any

import bpy
import hulken_bake

from . import game_file, preferences, state, tasks
from .commands import Command


class Ship(tasks.Waiting[Command], bpy.types.Operator):
    """Save, bake every level of the project, and write one archive that runs with nothing else"""

    bl_idname = "hulken.ship"
    bl_label = "Ship"

    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set("Save the file first, since the levels are baked from their files")
        return bool(bpy.data.filepath)

    def invoke(self, context: Any, event: Any) -> set[str]:
        if not bpy.data.is_dirty:
            return self.execute(context)
        asked: set[str] = context.window_manager.invoke_confirm(
            self,
            event,
            title="The game is made from the saved files",
            confirm_text="Save and Ship",
        )
        return asked

    def start(self, context: Any) -> Command:
        project = hulken_bake.Bake(state.source()).project
        game = preferences.find_program("hulken", project)
        # Always, since `is_dirty` misses what a script has changed.
        bpy.ops.wm.save_mainfile()
        game_file.save_edits()
        levels = project if (project / "bake.toml").is_file() else state.source()
        return Command("Shipping", "ship", levels, "--hulken", game)

    def finish(self, context: Any, task: Command) -> set[str]:
        archive = Path(task.output().rpartition("\n")[2]).absolute()
        state.get().shipped = str(archive.parent)
        return self.tell(f"Shipped {archive.name}, into {archive.parent}")


CLASSES = (Ship,)
