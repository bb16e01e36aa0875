"""The Logic panel for the active object, in the sidebar and in the Object tab."""

from typing import Any

import bpy

from . import logic, pickups, scripts
from .logic_fields import ROLE_FIELD
from .panels import ObjectPanel, Sidebar, text_width
from .properties import TEAM
from .wrapping import paragraph

# What an empty link means, where it is no fault.
_WHEN_EMPTY = {logic.BODY: "Jump pad", logic.PATROL: "Object or curve"}


def shown_settings(block: Any) -> list[logic.Setting]:
    """The settings of the object's kind, with one free input after the last that is set."""
    kind = logic.kind_of(block)
    used = max((at + 1 for at, key in enumerate(logic.INPUTS) if key in block), default=0)
    spare = logic.SIGNALS[used + 1 :]
    target = logic.PLAYED.read(block)
    if kind and logic.PLAYED in kind.settings and target and target.type == "SPEAKER":
        # A sound has no way back to wait for.
        spare += (logic.STAY,)
    if pickups.gift_of(block) != "health" and logic.GIFT.key not in block:
        spare += (logic.GIFT,)
    return [each for each in (kind.settings if kind else ()) if each not in spare]


def _is_broken(block: Any, setting: logic.Setting) -> bool:
    if setting.default is not None:
        return False
    if other := setting.read(block):
        # A deleted object stays alive while a link refers to it, but is in no collection.
        return not (other.users_collection and logic.suitable(setting, [other]))
    if setting is logic.SIGNALS[0] and not any(key in block for key in logic.INPUTS):
        return not logic.reads(block, logic.SCRIPT)
    return setting.key in block or setting in (logic.MOVER, logic.PLAYED)


class _Logic:
    bl_label = "Logic"
    layout: Any

    @classmethod
    def poll(cls, context: Any) -> bool:
        block = context.object
        return bool(block and (block.type in ("EMPTY", "MESH") or logic.role_of(block)))

    def draw(self, context: Any) -> None:
        layout = self.layout
        block = context.object
        layout.use_property_split = True
        layout.use_property_decorate = False
        layout.prop(block, ROLE_FIELD)
        role = logic.role_of(block)
        kind = logic.kind_of(block)
        if role and len(role.kinds) > 1:
            layout.prop(block, role.field)
        if role is logic.PICKUP:
            pickups.draw_gift(layout, block)
        if logic.reads(block, logic.SCRIPT):
            scripts.draw_field(layout, block)
        for setting in shown_settings(block):
            row = layout.row()
            row.alert = _is_broken(block, setting)
            icon = "NONE" if setting.default else "OBJECT_DATA"
            row.prop(block, setting.field, icon=icon, placeholder=_WHEN_EMPTY.get(setting, ""))
        if logic.reads(block, TEAM.name) or (not kind and TEAM.is_shown_on(block)):
            layout.prop(block, TEAM.field)
        if not kind:
            return
        notes = layout.column()
        notes.active = False
        paragraph(notes, f"{kind.tooltip}.", text_width(context))
        if logic.LINES in kind.settings:
            for line in getattr(block, logic.LINES.field).split("|"):
                if line.strip():
                    paragraph(layout, line.strip(), text_width(context), "DOT")


class SidebarPanel(_Logic, Sidebar, bpy.types.Panel):
    bl_idname = "HULKEN_PT_logic"


class PropertiesPanel(_Logic, bpy.types.Panel):
    bl_idname = "HULKEN_PT_object_logic"
    bl_space_type = "PROPERTIES"
    bl_region_type = "WINDOW"
    bl_parent_id = ObjectPanel.bl_idname


CLASSES = (SidebarPanel, PropertiesPanel)
