"""The parts that level logic is made of, and the custom properties that each kind uses."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import bpy

INPUTS = ("hulken_input", "hulken_input_2", "hulken_input_3", "hulken_input_4")
TARGET = "hulken_target"
SECONDS = "hulken_seconds"
WAIT = "hulken_wait"
AMOUNT = "hulken_amount"
TEXT = "hulken_text"
STATES = "hulken_states"
MESSAGE_BYTES = 160


@dataclass(frozen=True)
class Setting:
    """What a property means to one kind. Several kinds share a property, each in its own way."""

    name: str
    key: str
    label: str
    tooltip: str
    # Its type is the field's. A link has none.
    default: int | float | str | None = None

    @property
    def field(self) -> str:
        return f"hulken_{self.name}_field"

    def read(self, block: Any) -> Any:
        """The default stands in for a value of the wrong type, which a rule reports."""
        if self.default is None:
            return link(block, self.key)
        value = block.get(self.key)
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


SIGNALS = tuple(
    Setting(key.removeprefix("hulken_"), key, label, "A sensor or controller that this listens to")
    for key, label in zip(INPUTS, ("Input", "Input 2", "Input 3", "Input 4"), strict=True)
)
PERIOD = Setting("period", SECONDS, "Every", "Seconds from one pulse to the next", 1.0)
DELAY = Setting("delay", SECONDS, "Delay", "Seconds until the signal is passed on", 1.0)
PULSES = Setting("pulses", AMOUNT, "Pulses", "How many pulses turn it on", 2)
MOVER = Setting("mover", TARGET, "Mover", "The mesh that moves. It has no rigid body or children")
TRAVEL = Setting("travel", SECONDS, "Travel", "Seconds from one pose to the other", 1.0)
STAY = Setting("wait", WAIT, "Wait", "Seconds after the input goes off until it comes back", 2.0)
HEALTH = Setting("health", AMOUNT, "Health", "At once, and each second while the input is on", 20.0)
BODY = Setting("body", TARGET, "Body", "The Active rigid body that is pushed")
IMPULSE = Setting("impulse", AMOUNT, "Impulse", "Newton seconds along this Empty's +Y axis", 100.0)
MESSAGE = Setting("message", TEXT, "Text", f"Up to {MESSAGE_BYTES} bytes", "The way is open.")
GIFT = Setting("gift", AMOUNT, "Health", "What the player who takes it gains", 25.0)
RETURN = Setting("return", SECONDS, "Back After", "Seconds until it can be taken again", 20.0)
PATROL = Setting("patrol", TARGET, "Patrol To", "It walks to this object and back, if one is set")
LINES = Setting(
    "lines",
    TEXT,
    "Lines",
    "Keywords, a colon and the answer, with | between lines",
    "hello, hi: Welcome. Ask me about the door. | door, gate: Use the switch beside it.",
)


@dataclass(frozen=True)
class Kind:
    # The value of its role's property.
    value: str | bool
    label: str
    tooltip: str
    settings: tuple[Setting, ...] = ()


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


SENSOR = Role(
    "sensor",
    "Gives a signal when something happens in its box",
    "VIEWZOOM",
    ("EMPTY", "MESH"),
    (
        Kind("entered", "Entered", "Pulses when a player comes into its box"),
        Kind("left", "Left", "Pulses when a player leaves its box"),
        Kind("occupied", "Occupied", "On while a player is in its box"),
        Kind("used", "Used", "A player presses E, looking at it from within 2.5 m"),
        Kind("shot", "Shot", "A shot hits its box"),
        Kind("touched", "Touched", "A rigid body touches its box"),
        Kind("timer", "Timer", "Pulses at a steady rate", (PERIOD,)),
    ),
)
CONTROLLER = Role(
    "controller",
    "Combines, delays or counts signals",
    "NODETREE",
    ("EMPTY",),
    (
        Kind("and", "And", "On while every input is on", SIGNALS),
        Kind("or", "Or", "On while any input is on", SIGNALS),
        Kind("not", "Not", "On while no input is on", SIGNALS),
        Kind("once", "Once", "Passes a signal on only the first time", SIGNALS),
        Kind("delay", "Delay", "Passes a signal on later", (*SIGNALS, DELAY)),
        Kind("count", "Count", "Turns on for good after some pulses", (*SIGNALS, PULSES)),
    ),
)
ACTUATOR = Role(
    "actuator",
    "Does something when an input is on",
    "PLAY",
    ("EMPTY",),
    (
        Kind(
            "move",
            "Move",
            "Moves a mesh to this Empty's place and rotation, and back",
            (*SIGNALS, MOVER, TRAVEL, STAY),
        ),
        Kind("hurt", "Hurt", "Hurts the players who set the signal off", (*SIGNALS, HEALTH)),
        Kind("heal", "Heal", "Heals the players who set the signal off", (*SIGNALS, HEALTH)),
        Kind("teleport", "Teleport", "Brings those players here, facing along +Y", SIGNALS),
        Kind("push", "Push", "Pushes a rigid body along +Y", (*SIGNALS, BODY, IMPULSE)),
        Kind(
            "message",
            "Message",
            "Shows a text to the players who set the signal off, or to all if none did",
            (*SIGNALS, MESSAGE),
        ),
    ),
)
PICKUP = Role(
    "pickup",
    "Gives health to a player who reaches it. It bobs and does not collide",
    "HEART",
    ("MESH",),
    (Kind(True, "Health", "Gives health to a player who reaches it", (GIFT, RETURN)),),
)
CHARACTER = Role(
    "character",
    "Stands at this Empty's origin, facing along its +Y axis",
    "OUTLINER_OB_ARMATURE",
    ("EMPTY",),
    (
        Kind("guard", "Guard", "Patrols, and attacks the players it sees", (PATROL,)),
        Kind("guide", "Guide", "Answers what a player nearby says", (LINES,)),
    ),
)
ROLES = (SENSOR, CONTROLLER, ACTUATOR, PICKUP, CHARACTER)
SETTINGS = tuple(
    dict.fromkeys(each for role in ROLES for kind in role.kinds for each in kind.settings)
)
KEYS = (*(role.key for role in ROLES), *INPUTS, TARGET, SECONDS, WAIT, AMOUNT, TEXT, STATES)


def role_of(block: Any) -> Role | None:
    return next((role for role in ROLES if block.get(role.key)), None)


def kind_of(block: Any) -> Kind | None:
    role = role_of(block)
    return role.kind(block[role.key]) if role else None


def link(block: Any, key: str) -> Any:
    value = block.get(key)
    return value if isinstance(value, bpy.types.Object) else None


def suitable(setting: Setting, objects: Iterable[Any]) -> list[Any]:
    """Those that a link may point at."""
    if setting is MOVER:
        # Asking one object for its children looks through them all.
        parents = {each.parent for each in bpy.data.objects}
        meshes = (each for each in objects if each.type == "MESH" and each not in parents)
        return [each for each in meshes if role_of(each) in (None, SENSOR) and not each.rigid_body]
    if setting is BODY:
        return [each for each in objects if each.rigid_body and each.rigid_body.type == "ACTIVE"]
    return [each for each in objects if setting is PATROL or role_of(each) in (SENSOR, CONTROLLER)]


def become(block: Any, role: Role | None, value: Any = None) -> None:
    """Gives an object a role, and drops the properties that would now mean something else."""
    before = kind_of(block)
    after = role and (role.kind(value) or role.kinds[0])
    settings = after.settings if after else ()
    kept = {each.key for each in settings if not before or each in before.settings}
    if role is CHARACTER and before in (None, after):
        kept.add(STATES)
    for key in set(KEYS) - kept:
        block.pop(key, None)
    if role and after:
        block[role.key] = after.value
        block.id_properties_ui(role.key).update(description=role.tooltip)
    for each in settings:
        # The bake has a default for each number, but none for a text.
        if isinstance(each.default, str) and each.key not in block:
            each.write(block, each.default)
    if role is SENSOR and block.type == "EMPTY":
        # Blender then draws just the volume that the game uses.
        block.empty_display_type = "CUBE"
        block.empty_display_size = 1
    block.update_tag()
