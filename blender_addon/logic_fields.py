"""Fields that edit level logic. Like those in `properties`, they store nothing of their own."""

from collections.abc import Iterator
from typing import Any

import bpy
from bpy.props import EnumProperty, FloatProperty, IntProperty, StringProperty

from . import logic
from .logic import Role, Setting
from .property_table import number_options

ROLE_FIELD = "hulken_role_field"

_ROLES = (None, *logic.ROLES)
_ROLE_ITEMS = [("none", "None", "It takes no part in the level's logic", "BLANK1", 0)] + [
    (role.name, role.name.title(), role.tooltip, role.icon, _ROLES.index(role))
    for role in logic.ROLES
]


def _role_items(block: Any, context: Any) -> list[Any]:
    """The roles that suit the object's type, and the one that is set, so it can be cleared."""
    return [
        item
        for role, item in zip(_ROLES, _ROLE_ITEMS, strict=True)
        if not role or block.type in role.types or role is logic.role_of(block)
    ]


def _set_role(block: Any, index: int) -> None:
    if _ROLES[index] is not logic.role_of(block):
        logic.become(block, _ROLES[index])


def _kind_field(role: Role) -> Any:
    def get(block: Any) -> int:
        kind = role.kind(block.get(role.key))
        return role.kinds.index(kind) if kind else -1

    def put(block: Any, index: int) -> None:
        logic.become(block, role, role.kinds[index].value)

    look = {"name": "Kind", "description": role.tooltip, "items": role.items}
    return EnumProperty(**look, get=get, set=put, options=set())


def choices(block: Any, setting: Setting) -> dict[str, Any]:
    """The objects that a link can point at, by the names that its picker shows."""
    # A prefab's collection need not be in a scene.
    homes = [*block.users_scene, *block.users_collection]
    near = {each for home in homes for each in home.objects} - {block}
    return {each.name_full: each for each in logic.suitable(setting, near)}


def _link_access(setting: Setting) -> dict[str, Any]:
    """A pointer field cannot have a setter, so the picker goes by name and stores the object."""

    def put(block: Any, name: str) -> None:
        if not name:
            setting.write(block, None)
        elif chosen := choices(block, setting).get(name):
            setting.write(block, chosen)

    return {
        "get": lambda block: getattr(setting.read(block), "name_full", ""),
        "set": put,
        "search": lambda block, context, text: list(choices(block, setting)),
        "search_options": {"SORT"},
    }


def _setting_field(setting: Setting) -> Any:
    def put(block: Any, value: Any) -> None:
        if most := setting.value.get("most_bytes"):
            value = value.encode()[:most].decode(errors="ignore")
        setting.write(block, value)

    look = {"name": setting.label, "description": setting.tooltip, "options": set()}
    number = {"get": lambda block: setting.read(block), "set": put}
    match setting.default:
        case None:
            return StringProperty(**look, **_link_access(setting))
        case str() if setting.items:
            words = [word for word, _, _ in setting.items]
            return EnumProperty(
                **look,
                items=setting.items,
                get=lambda block: words.index(setting.read(block)),
                set=lambda block, index: setting.write(block, words[index]),
            )
        case str():
            # A text field has one line.
            return StringProperty(
                **look, get=lambda block: setting.read(block).replace("\n", " | "), set=put
            )
        case int():
            return IntProperty(**look, **number, **number_options(setting.value))
        case _:
            return FloatProperty(**look, **number, **number_options(setting.value))


def _fields() -> Iterator[tuple[str, Any]]:
    role = EnumProperty(
        name="Role",
        description="The part that this object plays in the level's logic",
        items=_role_items,
        get=lambda block: _ROLES.index(logic.role_of(block)),
        set=_set_role,
        options=set(),
    )
    yield ROLE_FIELD, role
    yield from ((each.field, _kind_field(each)) for each in logic.ROLES if len(each.kinds) > 1)
    yield from ((each.field, _setting_field(each)) for each in logic.SETTINGS)


def register() -> None:
    for name, field in _fields():
        setattr(bpy.types.Object, name, field)


def unregister() -> None:
    for name, _ in _fields():
        delattr(bpy.types.Object, name)
