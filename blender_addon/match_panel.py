"""The Match panel, in the sidebar and in the Scene tab."""

from typing import Any

import bpy

from . import game_file
from .panels import Sidebar
from .properties import FRIENDLY_FIRE, KEYS, MODE, Key

_WITHOUT_ALLIES = ("deathmatch", "custom")


def shown_keys(scene: Any) -> list[Key]:
    """Those that the mode reads, and any other that is set, so that it can be seen."""
    mode = MODE.read(scene)

    def is_read(key: Key) -> bool:
        return mode != MODE.default and not (key is FRIENDLY_FIRE and mode in _WITHOUT_ALLIES)

    keys = (key for key in KEYS if key.is_shown_on(scene))
    return [key for key in keys if key is MODE or is_read(key) or key.name in scene]


class _Match:
    layout: Any

    def draw(self, context: Any) -> None:
        layout = self.layout
        layout.use_property_split = True
        layout.use_property_decorate = False
        for key in shown_keys(context.scene):
            layout.prop(context.scene, key.field)
        layout.operator(game_file.Edit.bl_idname, icon="TEXT")


class SidebarPanel(_Match, Sidebar, bpy.types.Panel):
    bl_idname = "HULKEN_PT_match"
    bl_label = "Match"


class PropertiesPanel(_Match, bpy.types.Panel):
    bl_idname = "HULKEN_PT_scene"
    bl_label = "Hulken"
    bl_space_type = "PROPERTIES"
    bl_region_type = "WINDOW"
    bl_context = "scene"


CLASSES = (SidebarPanel, PropertiesPanel)
