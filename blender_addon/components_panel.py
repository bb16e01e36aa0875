"""The Components panel for the active object, in the sidebar and in the Object tab."""

from typing import Any

import bpy

from .bridge.facts import Fact
from .components import Add, Remove, SetField, declared, key_of
from .panels import Sidebar


def _draw_field(layout: Any, block: Any, component: str, field: Fact) -> None:
    key = key_of(component, field["name"])
    row = layout.split(factor=0.4)
    row.alignment = "RIGHT"
    row.label(text=field["name"].replace("_", " ").title(), translate=False)
    if key in block and not field["choices"]:
        row.prop(block, f'["{key}"]', text="")
        return
    value = block.get(key, field["default"])
    buttons = row.column(align=True)
    for choice in field["choices"] or [""]:
        look = {"text": choice or f"{value} (default)", "depress": choice == value}
        button = buttons.operator(SetField.bl_idname, translate=False, **look)
        button.component, button.field, button.choice = component, field["name"], choice


class _Components:
    bl_label = "Components"
    layout: Any

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(context.object and declared())

    def draw(self, context: Any) -> None:
        block = context.object
        for name, component in declared().items():
            label = {"text": name.replace("_", " ").title(), "translate": False}
            if not block.get(key_of(name)):
                self.layout.operator(Add.bl_idname, icon="ADD", **label).component = name
                continue
            box = self.layout.box()
            header = box.row()
            header.label(**label)
            header.operator(Remove.bl_idname, text="", icon="X", emboss=False).component = name
            for field in component["fields"]:
                _draw_field(box, block, name, field)


class SidebarPanel(_Components, Sidebar, bpy.types.Panel):
    bl_idname = "HULKEN_PT_components"


class PropertiesPanel(_Components, bpy.types.Panel):
    bl_idname = "HULKEN_PT_object_components"
    bl_label = "Hulken Components"
    bl_space_type = "PROPERTIES"
    bl_region_type = "WINDOW"
    bl_context = "object"


CLASSES = (SidebarPanel, PropertiesPanel)
