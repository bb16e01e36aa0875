"""The parts that level logic is made of, and the custom properties that each kind uses."""

import dataclasses
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import bpy

from .bridge.playing import played_range
from .bridge.relations import ancestors, instanced_collection
from .properties import ROUNDS, SPAWN, TEAM, WATER, WEAPON
from .property_table import ROWS, Row, default_of, menu_items

TARGET = "hulken_target"
STATES = "hulken_states"
SCRIPT = "hulken_script"
# The types of object that the bake turns into triangles.
DRAWN = ("MESH", "CURVE", "SURFACE", "FONT", "META")
_PERCEIVED = (*DRAWN, "LIGHT", "SPEAKER")


@dataclass(frozen=True)
class Setting:
    """What a property means to one kind. Several kinds share a property, each in its own way."""

    name: str
    key: str
    label: str
    tooltip: str
    # The value's declaration: its type, unit, range and default.
    value: Row = dataclasses.field(compare=False)

    @property
    def default(self) -> int | float | str | None:
        """The default, in the field's type. A link's is None."""
        default: int | float | str | None = default_of(self.value)
        return default

    @property
    def field(self) -> str:
        return f"hulken_{self.name}_field"

    @property
    def items(self) -> list[tuple[str, str, str]]:
        return menu_items(self.value)

    def read(self, block: Any) -> Any:
        """The default stands in for a value of the wrong type, which a rule reports."""
        if self.default is None:
            return link(block, self.key)
        value = block.get(self.key)
        if self.items:
            return next((word for word, _, _ in self.items if word == value), self.default)
        if isinstance(self.default, str):
            return value if isinstance(value, str) else ""
        usable = isinstance(value, int | float) and abs(value) < 2**31
        return type(self.default)(value) if usable else self.default

    def write(self, block: Any, value: Any) -> None:
        # A property keeps its type when it is assigned to, and an empty link would dangle.
        block.pop(self.key, None)
        if value is not None:
            block[self.key] = float(value) if isinstance(value, int) else value
            options = {"id_type": "OBJECT"} if self.default is None else {}
            block.id_properties_ui(self.key).update(description=self.tooltip, **options)
        block.update_tag()


@dataclass(frozen=True)
class Kind:
    # The value of its role's property.
    value: str | bool
    label: str
    tooltip: str
    settings: tuple[Setting, ...] = ()
    # The keys that it reads besides its settings'.
    also_reads: tuple[str, ...] = ()


@dataclass(frozen=True)
class Role:
    name: str
    tooltip: str
    icon: str
    # The types of object that can have it.
    types: tuple[str, ...]
    kinds: tuple[Kind, ...]

    @property
    def key(self) -> str:
        return f"hulken_{self.name}"

    @property
    def field(self) -> str:
        return f"{self.key}_field"

    @property
    def items(self) -> list[tuple[str, str, str]]:
        """Its kinds, for a menu."""
        return [(str(kind.value), kind.label, kind.tooltip) for kind in self.kinds]

    def kind(self, value: Any) -> Kind | None:
        return next((kind for kind in self.kinds if kind.value == value), None)


INPUTS = tuple(key for key in ROWS if key.startswith("hulken_input"))
SIGNALS = tuple(
    Setting(key.removeprefix("hulken_"), key, row["label"], row["help"], row["value"])
    for key, row in ROWS.items()
    if key in INPUTS
)
_ROLE_ROWS = [row for row in ROWS.values() if row["role"]]
# By name, so that kinds which share a setting share one object.
_SETTINGS = {
    each["name"]: Setting(each["name"], each["key"], each["label"], each["help"], each["value"])
    for row in _ROLE_ROWS
    for kind in row["role"]["kinds"]
    for each in kind["settings"]
}


def _role(row: Row) -> Role:
    kinds = []
    for kind in row["role"]["kinds"]:
        value = kind["word"] if row["value"]["type"] == "choice" else True
        inputs = SIGNALS if kind["takes_inputs"] else ()
        settings = (_SETTINGS[each["name"]] for each in kind["settings"])
        others = tuple(kind["also_reads"])
        kinds.append(Kind(value, kind["label"], kind["help"], (*inputs, *settings), others))
    name = row["key"].removeprefix("hulken_")
    return Role(name, row["help"], row["role"]["icon"], tuple(row["place"]["of"]), tuple(kinds))


_ROLES = {row["key"]: _role(row) for row in _ROLE_ROWS}
ROLES = tuple(_ROLES.values())
SETTINGS = (*SIGNALS, *_SETTINGS.values())
# The roles' keys, and the keys of every property that is read beside a role.
KEYS = tuple(key for key, row in ROWS.items() if _ROLES.keys() & {key, *row["place"].get("of", ())})

# The roles and settings that the add-on treats specially.
SENSOR = _ROLES["hulken_sensor"]
CONTROLLER = _ROLES["hulken_controller"]
ACTUATOR = _ROLES["hulken_actuator"]
PICKUP = _ROLES["hulken_pickup"]
CHARACTER = _ROLES["hulken_character"]
MOVER = _SETTINGS["mover"]
TRAVEL = _SETTINGS["travel"]
STAY = _SETTINGS["wait"]
BODY = _SETTINGS["body"]
IMPULSE = _SETTINGS["impulse"]
PLAYED = _SETTINGS["played"]
PATROL = _SETTINGS["patrol"]
LINES = _SETTINGS["lines"]
GIFT = _SETTINGS["gift"]


def role_of(block: Any) -> Role | None:
    return next((role for role in ROLES if block.get(role.key)), None)


def kind_of(block: Any) -> Kind | None:
    role = role_of(block)
    return role.kind(block[role.key]) if role else None


def reads(block: Any, key: str) -> bool:
    """Whether its kind reads a key that is not among its settings."""
    kind = kind_of(block)
    return bool(kind and key in kind.also_reads)


def is_jump_pad(block: Any) -> bool:
    """Whether it is a push with no body."""
    kind = kind_of(block)
    return bool(kind and BODY in kind.settings and BODY.key not in block)


def link(block: Any, key: str) -> Any:
    value = block.get(key)
    return value if isinstance(value, bpy.types.Object) else None


def suitable(setting: Setting, objects: Iterable[Any]) -> list[Any]:
    """The objects among `objects` that the link `setting` may point at."""
    if setting is MOVER:
        carriers = _carriers()
        seen = (each for each in objects if each.type in _PERCEIVED or each in carriers)
        return [each for each in seen if _can_carry(each) and role_of(each) is not PICKUP]
    if setting is PLAYED:
        return [
            each
            for each in objects
            if each.type == "SPEAKER" or (played_range(each) and _can_carry(each))
        ]
    if setting is BODY:
        return [each for each in objects if _is_simulated(each) and not _is_compound_part(each)]
    return [each for each in objects if setting is PATROL or role_of(each) in (SENSOR, CONTROLLER)]


def _carriers() -> set[Any]:
    """The objects that have something under them that is drawn, shines or sounds."""

    def counts(block: Any) -> bool:
        return block.type in _PERCEIVED or bool(instanced_collection(block))

    found: set[Any] = set()
    # `Object.children` scans every object, so go up from the children instead.
    for each in filter(counts, bpy.data.objects):
        found.update(ancestors(each))
        if (prefab := instanced_collection(each)) and any(map(counts, prefab.all_objects)):
            found.add(each)
    return found


def _is_simulated(block: Any) -> bool:
    body = block.rigid_body
    return bool(body and body.type == "ACTIVE" and body.enabled and not body.kinematic)


def _is_compound_part(block: Any) -> bool:
    body = block.parent and block.parent.rigid_body
    return bool(body and body.collision_shape == "COMPOUND")


def _can_carry(block: Any) -> bool:
    return not _is_simulated(block) and not WATER.read(block)


def become(block: Any, role: Role | None, value: Any = None) -> None:
    """Gives an object a role, and drops the properties that would now mean something else."""
    before = kind_of(block)
    after = role and (role.kind(value) or role.kinds[0])
    settings = after.settings if after else ()
    kept = {each.key for each in settings if not before or each in before.settings}
    if role is CHARACTER and before in (None, after):
        kept.add(STATES)
    kept |= {TEAM.name, WEAPON.name, ROUNDS.name, SCRIPT} & set(after.also_reads if after else ())
    if SPAWN.read(block) or instanced_collection(block):
        kept.add(TEAM.name)
    for key in set(KEYS) - kept:
        block.pop(key, None)
    if role and after:
        block[role.key] = after.value
        block.id_properties_ui(role.key).update(description=role.tooltip)
    for each in settings:
        # The bake has a default for each number and word, but none for a text.
        if each.value["type"] == "text" and each.key not in block:
            each.write(block, each.default)
    if role is SENSOR and block.type == "EMPTY":
        # Blender then draws exactly the volume that the game uses.
        block.empty_display_type = "CUBE"
        block.empty_display_size = 1
    block.update_tag()
