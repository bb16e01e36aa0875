"""The components that a project declares in `game.toml`, and the operators that edit them."""

# Blender takes a property as an annotation.
# mypy: disable-error-code="valid-type"

from typing import Any

import bpy
from bpy.props import StringProperty

from . import game_file
from .bridge.facts import Fact

_PREFIX = "hulken."


def declared() -> dict[str, Fact]:
    return {each["name"]: each for each in game_file.current()["components"]}


def key_of(component: str, field: str = "") -> str:
    return f"{_PREFIX}{component}.{field}" if field else f"{_PREFIX}{component}"


def is_dynamic(block: Any) -> bool:
    """Whether the game's own code places it."""
    return any(each["is_dynamic"] and block.get(key_of(name)) for name, each in declared().items())


def _write(block: Any, component: str, field: Fact, value: Any) -> None:
    key = key_of(component, field["name"])
    # A property keeps its type when it is assigned to.
    block.pop(key, None)
    block[key] = value
    limits = {"min": field["least"], "max": field["most"]}
    options = {name: type(value)(limit) for name, limit in limits.items() if limit is not None}
    block.id_properties_ui(key).update(
        description=field["help"], default=field["default"], **options
    )
    block.update_tag()


class _OfComponent:
    bl_options = {"UNDO", "INTERNAL"}

    component: StringProperty(name="Component")

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(context.object and context.object.is_editable)


class Add(_OfComponent, bpy.types.Operator):
    bl_idname = "hulken.add_component"
    bl_label = "Add Component"

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        own: str = declared().get(properties.component, {}).get("help", "")
        return own or "Give the object this component"

    def execute(self, context: Any) -> set[str]:
        block = context.object
        if not (component := declared().get(self.component)):
            self.report({"ERROR"}, f"{game_file.NAME} declares no component {self.component}")
            return {"CANCELLED"}
        block[key_of(self.component)] = True
        for field in component["fields"]:
            if key_of(self.component, field["name"]) not in block:
                _write(block, self.component, field, field["default"])
        block.update_tag()
        return {"FINISHED"}


class Remove(_OfComponent, bpy.types.Operator):
    """Take this component and its fields from the object"""

    bl_idname = "hulken.remove_component"
    bl_label = "Remove Component"

    def execute(self, context: Any) -> set[str]:
        block = context.object
        own = key_of(self.component)
        for key in list(block.keys()):
            if key == own or key.startswith(f"{own}."):
                del block[key]
        block.update_tag()
        return {"FINISHED"}


class SetField(_OfComponent, bpy.types.Operator):
    """Give the field this value"""

    bl_idname = "hulken.set_component_field"
    bl_label = "Set Field"

    field: StringProperty(name="Field")
    choice: StringProperty(name="Choice", description="If it is empty, the field gets its default")

    def execute(self, context: Any) -> set[str]:
        fields = declared().get(self.component, {}).get("fields", ())
        if not (field := next((each for each in fields if each["name"] == self.field), None)):
            self.report({"ERROR"}, f"{game_file.NAME} declares no field {self.field}")
            return {"CANCELLED"}
        is_choice = self.choice in field["choices"]
        _write(
            context.object, self.component, field, self.choice if is_choice else field["default"]
        )
        return {"FINISHED"}


CLASSES = (Add, Remove, SetField)
