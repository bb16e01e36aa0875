"""What a pickup gives: its fields in the Logic panel, and an entry of Add > Hulken for each."""

# Blender takes a property as an annotation.
# mypy: disable-error-code="valid-type"

from functools import cache
from typing import Any

import bpy
from bpy.props import EnumProperty, IntProperty

from . import game_file, logic
from .adding import Adding, Menu, boxes_mesh, new_material, place
from .properties import ROUNDS, WEAPON, assign

FIELD = "hulken_gives_field"
_ROUNDS_FIELD = "hulken_rounds_field"

_GIFTS = [
    ("health", "Health", ""),
    ("weapon", "Weapon", "A weapon, or more rounds for it"),
    ("rounds", "Rounds", "For the weapon in hand, or else for the first that has room"),
]
_FIRST_WEAPON = "shotgun"
# How high a new one floats, in metres.
_HEIGHT = 0.7
# Boxes, each with its middle and its size.
_GUN = (
    ((0.22, 0, 0.05), (0.56, 0.06, 0.06)),
    ((-0.12, 0, 0.03), (0.34, 0.09, 0.13)),
    ((-0.2, 0, -0.1), (0.08, 0.06, 0.17)),
    ((-0.39, 0, 0.0), (0.22, 0.07, 0.15)),
)
_AMMUNITION = (
    ((0, 0, -0.06), (0.42, 0.22, 0.18)),
    *(((x, 0, 0.1), (0.07, 0.07, 0.16)) for x in (-0.13, 0, 0.13)),
)


def gift_of(block: Any) -> str:
    if WEAPON.name in block:
        return "weapon"
    return "rounds" if ROUNDS.name in block else "health"


def _set_gift(block: Any, index: int) -> None:
    gift = _GIFTS[index][0]
    if gift == gift_of(block):
        return
    for key in (logic.GIFT.key, WEAPON.name, ROUNDS.name):
        block.pop(key, None)
    if gift == "weapon":
        assign(block, WEAPON, _FIRST_WEAPON)
    elif gift == "rounds":
        assign(block, ROUNDS, ROUNDS.default)


def _rounds(block: Any) -> int:
    """Its own, or else those that its weapon comes with."""
    if ROUNDS.name in block:
        return int(ROUNDS.read(block))
    return game_file.weapons().get(WEAPON.read(block), 0)


def draw_gift(layout: Any, block: Any) -> None:
    layout.prop(block, FIELD)
    if gift_of(block) == "weapon":
        layout.prop(block, WEAPON.field)
    if gift_of(block) != "health":
        layout.prop(block, _ROUNDS_FIELD)


def _add(context: Any, mesh: Any, colour: tuple[float, ...]) -> Any:
    mesh.materials.append(new_material(mesh.name, colour, roughness=0.4))
    pickup = place(context, mesh.name, mesh)
    pickup.location.z += _HEIGHT
    logic.become(pickup, logic.PICKUP)
    return pickup


class AddHealth(Adding, bpy.types.Operator):
    """Add a cross that gives health to the player who reaches it"""

    bl_idname = "hulken.add_pickup"
    bl_label = "Health Pickup"

    def execute(self, context: Any) -> set[str]:
        arm = 0.25
        half = 0.08
        corner = [(arm, -half), (arm, half), (half, half)]
        outline = []
        for _ in range(4):
            outline += corner
            corner = [(-z, x) for x, z in corner]
        count = len(outline)
        ring = range(count)
        faces = [(at, at + count, (at + 1) % count + count, (at + 1) % count) for at in ring]
        caps = [tuple(ring), tuple(at + count for at in reversed(ring))]
        mesh = bpy.data.meshes.new("Health")
        mesh.from_pydata([(x, y, z) for y in (-half, half) for x, z in outline], [], faces + caps)
        _add(context, mesh, (0.05, 0.7, 0.15))
        return {"FINISHED"}


@cache
def _items(names: tuple[str, ...]) -> list[tuple[str, str, str]]:
    """Blender does not keep the texts of a menu that a function makes, so they are kept here."""
    return [(name, name.title(), "") for name in names]


def _weapon_items(operator: Any, context: Any) -> list[tuple[str, str, str]]:
    # Players start with the rifle, unless the project says otherwise.
    return _items(tuple(sorted(game_file.weapons(), key=lambda name: name == "rifle")))


class AddWeapon(Adding, bpy.types.Operator):
    """Add a weapon for players to pick up"""

    bl_idname = "hulken.add_weapon"
    bl_label = "Weapon Pickup"

    weapon: EnumProperty(name="Weapon", items=_weapon_items)

    def execute(self, context: Any) -> set[str]:
        pickup = _add(context, boxes_mesh(self.weapon.title(), _GUN), (0.9, 0.45, 0.03))
        assign(pickup, WEAPON, self.weapon)
        return {"FINISHED"}


class AddRounds(Adding, bpy.types.Operator):
    """Add a box of rounds, for whichever weapon needs them"""

    bl_idname = "hulken.add_ammo"
    bl_label = "Ammunition Pickup"

    def execute(self, context: Any) -> set[str]:
        pickup = _add(context, boxes_mesh("Ammunition", _AMMUNITION), (0.8, 0.65, 0.1))
        assign(pickup, ROUNDS, ROUNDS.default)
        return {"FINISHED"}


def _in_menu(menu: Any, context: Any) -> None:
    layout = menu.layout
    layout.separator()
    layout.operator(AddHealth.bl_idname, icon=logic.PICKUP.icon)
    layout.operator_menu_enum(AddWeapon.bl_idname, "weapon", icon="PIVOT_CURSOR")
    layout.operator(AddRounds.bl_idname, icon="PACKAGE")


def register() -> None:
    gives = EnumProperty(
        name="Gives",
        items=_GIFTS,
        get=lambda block: [word for word, _, _ in _GIFTS].index(gift_of(block)),
        set=_set_gift,
        options=set(),
    )
    rounds = IntProperty(
        name=ROUNDS.label,
        description=ROUNDS.tooltip,
        min=0,
        soft_max=100,
        get=lambda block: _rounds(block),
        set=lambda block, count: assign(block, ROUNDS, count),
        options=set(),
    )
    setattr(bpy.types.Object, FIELD, gives)
    setattr(bpy.types.Object, _ROUNDS_FIELD, rounds)
    Menu.append(_in_menu)


def unregister() -> None:
    Menu.remove(_in_menu)
    delattr(bpy.types.Object, _ROUNDS_FIELD)
    delattr(bpy.types.Object, FIELD)


CLASSES = (AddHealth, AddWeapon, AddRounds)
