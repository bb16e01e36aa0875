"""Fields that edit the `hulken_*` custom properties.

The bake reads custom properties, so that a file needs no add-on. Each field here stores nothing:
it reads and writes the custom property, with the label, tooltip and default of the bake's table.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    StringProperty,
)

from . import game_file
from .bridge.ray_visibility import set_ray_visibility
from .bridge.relations import instanced_collection
from .property_table import ROWS, Row, default_of, menu_items, number_options

_ACTION_PREFIX = "hulken_action_"


@dataclass(frozen=True)
class Key:
    name: str
    # The class in `bpy.types` that has it.
    owner: str
    label: str
    tooltip: str
    # The default, whose type is the property's.
    default: bool | int | float | str | tuple[float, float, float]
    # All that it may be, if it is a word.
    words: tuple[str, ...]
    # Whether the bake works a value out when there is none.
    automatic: bool
    # The types of object that are offered the property.
    types: tuple[str, ...]
    # Flag properties. If there are any, this one is offered only where one of them is set.
    beside: tuple[str, ...]

    @classmethod
    def of(cls, row: Row) -> "Key":
        place = row["place"]["on"]
        return cls(
            name=row["key"],
            owner="Object" if place == "beside" else place.title(),
            label=row["label"],
            tooltip=row["help"],
            default=default_of(row["value"]),
            words=tuple(word for word, _, _ in menu_items(row["value"])),
            automatic=row["value"].get("automatic", row["key"].startswith(_ACTION_PREFIX)),
            types=tuple(row["place"]["of"]) if place == "object" else (),
            beside=tuple(row["place"]["of"]) if place == "beside" else (),
        )

    def is_shown_on(self, block: Any) -> bool:
        """A property that is set is shown even on the wrong type, so that it can be cleared."""
        if self.owner != block.bl_rna.identifier:
            return False
        if self is TEAM and (self.name in block or instanced_collection(block)):
            return True
        if self.beside:
            return any(_is_on(block, name) for name in self.beside)
        return not self.types or block.type in self.types or self.name in block

    @property
    def field(self) -> str:
        return f"{self.name}_field"

    @property
    def switch(self) -> str:
        """The field that says whether an automatic value is overridden."""
        return f"{self.name}_is_set"

    def read(self, block: Any) -> Any:
        """The default stands in for a value of the wrong type, which a rule reports."""
        if self is SCORE_LIMIT and self.name not in block:
            return game_file.current()["score_limits"].get(MODE.read(block), self.default)
        value = block.get(self.name, self.default)
        if self.words:
            return next((word for word in self.words if word == value), self.default)
        if isinstance(self.default, str):
            if isinstance(value, bpy.types.Sound):
                return value.filepath
            return value if isinstance(value, str) else self.default
        if not isinstance(self.default, tuple):
            usable = isinstance(value, int | float) and abs(value) < 2**31
            return type(self.default)(value) if usable else self.default
        parts = list(value)[:3] if hasattr(value, "to_list") else []
        return parts if len(parts) == 3 else self.default

    def write(self, block: Any, value: Any) -> None:
        # A property keeps its type when it is assigned to.
        self.remove(block)
        options: dict[str, Any] = {} if isinstance(self.default, bool | str) else {"min": 0}
        if isinstance(self.default, tuple):
            value = list(value)
            options = options | {"subtype": "COLOR", "soft_max": 1.0}
        block[self.name] = value
        block.id_properties_ui(self.name).update(
            description=self.tooltip, default=self.default, **options
        )

    def remove(self, block: Any) -> None:
        block.pop(self.name, None)


# Roles and their settings are left to the Logic panel.
KEYS = tuple(
    Key.of(row)
    for row in ROWS.values()
    if (row["value"]["type"] in ("flag", "number", "colour", "sound") and not row["role"])
    or row["key"].startswith(_ACTION_PREFIX)
    or row["key"] in ("hulken_team", "hulken_flag", "hulken_weapon")
    or row["place"]["on"] == "scene"
)
_BY_NAME = {key.name: key for key in KEYS}
SPAWN = _BY_NAME["hulken_spawn"]
DUMMY = _BY_NAME["hulken_dummy"]
COLLISION = _BY_NAME["hulken_collision"]
WATER = _BY_NAME["hulken_water"]
COLLIDE = _BY_NAME["hulken_collide"]
LADDER = _BY_NAME["hulken_ladder"]
FOOTSTEPS = _BY_NAME["hulken_footsteps"]
TEAM = _BY_NAME["hulken_team"]
FLAG = _BY_NAME["hulken_flag"]
CONTROL_POINT = _BY_NAME["hulken_control_point"]
WEAPON = _BY_NAME["hulken_weapon"]
ROUNDS = _BY_NAME["hulken_ammo"]
MODE = _BY_NAME["hulken_mode"]
SCORE_LIMIT = _BY_NAME["hulken_score_limit"]
FRIENDLY_FIRE = _BY_NAME["hulken_friendly_fire"]
ACTIONS = tuple(key for key in KEYS if key.name.startswith(_ACTION_PREFIX))


def _is_on(block: Any, name: str) -> bool:
    """Of a flag, or of a role."""
    return bool(_BY_NAME[name].read(block) if name in _BY_NAME else block.get(name))


def assign(block: Any, key: Key, value: Any) -> None:
    """Sets a property, and makes the other changes that the rules then require."""
    if key is FOOTSTEPS and bpy.data.filepath:
        value = relative(value, Path(bpy.data.filepath).parent)
    # An empty action means none, which is not the same as one that is found by its name.
    if isinstance(value, bool | str) and value == key.default and not key.automatic:
        key.remove(block)
    else:
        key.write(block, value)
    for each in KEYS:
        if value and key is WATER and key.name in each.beside:
            each.write(block, each.read(block))
    if key is COLLISION:
        set_ray_visibility(block, visible=not value)
        block.display_type = "WIRE" if value else "TEXTURED"
    block.update_tag()


def relative(path: str, folder: Path) -> str:
    """The path as Blender writes one that starts at `folder`, where there is such a path."""
    if Path(path).is_absolute():
        with suppress(ValueError):  # It is on another drive.
            return str(bpy.path.relpath(path, start=str(folder)))
    return path


def _action_names(block: Any, context: Any, text: str) -> list[str]:
    return list(dict.fromkeys(each.name for each in bpy.data.actions))


def _weapon_names(block: Any, context: Any, text: str) -> list[str]:
    return list(game_file.weapons())


def _fields(key: Key) -> Iterator[tuple[str, Any]]:
    def field(make: Callable[..., Any], **options: Any) -> Any:
        access = {
            "get": lambda block: key.read(block),
            "set": lambda block, value: assign(block, key, value),
        }
        # Empty `options` make it not animatable, since the game would not play the animation.
        look = {"name": key.label, "description": key.tooltip, "options": set()}
        return make(**look | access | options)

    def override(block: Any, on: bool) -> None:
        if on:
            key.write(block, key.read(block))
        else:
            key.remove(block)

    match key.default:
        case bool():
            yield key.field, field(BoolProperty, default=key.default)
        case int():
            yield key.field, field(IntProperty, **number_options(ROWS[key.name]["value"]))
        case float():
            yield key.field, field(FloatProperty, **number_options(ROWS[key.name]["value"]))
        case str() if key is FOOTSTEPS:
            path = {"subtype": "FILE_PATH", "options": {"PATH_SUPPORTS_BLEND_RELATIVE"}}
            yield key.field, field(StringProperty, **path)
        case str() if key.words:
            menu = field(
                EnumProperty,
                items=menu_items(ROWS[key.name]["value"]),
                get=lambda block: key.words.index(key.read(block)),
                set=lambda block, index: assign(block, key, key.words[index]),
            )
            yield key.field, menu
        case str() if key is WEAPON:
            yield key.field, field(StringProperty, search=_weapon_names, search_options=set())
        case str() if key in ACTIONS:
            yield key.field, field(StringProperty, search=_action_names, search_options={"SORT"})
        case str():
            yield key.field, field(StringProperty)
        case _:
            colour = {"subtype": "COLOR", "min": 0, "soft_max": 1}
            yield key.field, field(FloatVectorProperty, default=key.default, **colour)
    if key.automatic:
        yield key.switch, field(BoolProperty, get=lambda block: key.name in block, set=override)


def register() -> None:
    for key in KEYS:
        for name, field in _fields(key):
            setattr(getattr(bpy.types, key.owner), name, field)


def unregister() -> None:
    for key in KEYS:
        for name, _ in _fields(key):
            delattr(getattr(bpy.types, key.owner), name)
