"""Fields that edit the `hulken_*` custom properties.

The bake reads custom properties, so that a file needs no add-on. Each field here stores nothing:
it reads and writes the custom property, and gives it a label, a tooltip and a default.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import bpy
from bpy.props import BoolProperty, FloatProperty, FloatVectorProperty

_RAYS = ("camera", "diffuse", "glossy", "transmission", "volume_scatter", "shadow")


@dataclass(frozen=True)
class Key:
    name: str
    owner: str
    label: str
    tooltip: str
    # Its type is the property's.
    default: bool | float | tuple[float, float, float]
    # Whether the bake works a value out when there is none.
    automatic: bool = False

    @property
    def field(self) -> str:
        return f"{self.name}_field"

    @property
    def switch(self) -> str:
        """The field that says whether an automatic value is overridden."""
        return f"{self.name}_is_set"

    def read(self, block: Any) -> Any:
        """The default stands in for a value of the wrong type, which a rule reports."""
        value = block.get(self.name, self.default)
        if not isinstance(self.default, tuple):
            return type(self.default)(value) if isinstance(value, int | float) else self.default
        parts = list(value)[:3] if hasattr(value, "to_list") else []
        return parts if len(parts) == 3 else self.default

    def write(self, block: Any, value: Any) -> None:
        # A property keeps its type when it is assigned to.
        self.remove(block)
        options: dict[str, Any] = {} if isinstance(self.default, bool) else {"min": 0.0}
        if isinstance(self.default, tuple):
            value = list(value)
            options = options | {"subtype": "COLOR", "soft_max": 1.0}
        block[self.name] = value
        block.id_properties_ui(self.name).update(
            description=self.tooltip, default=self.default, **options
        )

    def remove(self, block: Any) -> None:
        block.pop(self.name, None)


SPAWN = Key(
    "hulken_spawn",
    "Object",
    "Spawn",
    "Players start at this Empty's origin, facing along its +Y axis",
    False,
)
DUMMY = Key(
    "hulken_dummy",
    "Object",
    "Dummy",
    "A target dummy hangs by its head from this Empty's origin, facing along its +Y axis",
    False,
)
COLLISION = Key(
    "hulken_collision",
    "Object",
    "Collision Proxy",
    "This mesh collides and is not drawn. Switching it on also hides it from Blender's render",
    False,
)
WATER = Key(
    "hulken_water",
    "Object",
    "Water",
    "Players swim in this box, whose top is the surface. Its material must be Blended",
    False,
)
UNDERWATER_COLOUR = Key(
    "hulken_underwater_color",
    "Object",
    "Underwater Color",
    "The colour of the fog that is seen inside this water",
    (0.02, 0.1, 0.15),
)
UNDERWATER_FOG = Key(
    "hulken_underwater_fog_density",
    "Object",
    "Underwater Fog",
    "How dense the fog inside this water is, per metre",
    0.15,
)
COLLIDE = Key(
    "hulken_collide",
    "Material",
    "Collide",
    "Faces with this material stop players, bodies and shots. Switch it off for leaves and grass",
    True,
)
SKY_AMBIENT = Key(
    "hulken_sky_ambient",
    "World",
    "Sky Ambient",
    "The light that falls on faces which look up, in place of the World's own",
    (0.35, 0.42, 0.55),
    automatic=True,
)
GROUND_AMBIENT = Key(
    "hulken_ground_ambient",
    "World",
    "Ground Ambient",
    "The light that falls on faces which look down, in place of the World's own",
    (0.16, 0.16, 0.12),
    automatic=True,
)
FOG = Key(
    "hulken_fog_density",
    "World",
    "Fog Density",
    "How dense the fog is, per metre. It has the colour of the sky at the horizon",
    0.0,
)
KEYS = (
    *(SPAWN, DUMMY, COLLISION, WATER, UNDERWATER_COLOUR, UNDERWATER_FOG),
    *(COLLIDE, SKY_AMBIENT, GROUND_AMBIENT, FOG),
)


def assign(block: Any, key: Key, value: Any) -> None:
    """Sets a property, with whatever else the rules then want."""
    if isinstance(value, bool) and value == key.default:
        key.remove(block)
    else:
        key.write(block, value)
    if key is WATER and value:
        for each in (UNDERWATER_COLOUR, UNDERWATER_FOG):
            each.write(block, each.read(block))
    if key is COLLISION:
        for ray in _RAYS:
            setattr(block, f"visible_{ray}", not value)
        block.display_type = "WIRE" if value else "TEXTURED"
    block.update_tag()


def _fields(key: Key) -> Iterator[tuple[str, Any]]:
    def field(make: Callable[..., Any], **options: Any) -> Any:
        access = {
            "get": lambda block: key.read(block),
            "set": lambda block, value: assign(block, key, value),
        }
        # With no options it cannot be animated, which the game would not play.
        return make(name=key.label, description=key.tooltip, options=set(), **access | options)

    def override(block: Any, on: bool) -> None:
        if on:
            key.write(block, key.read(block))
        else:
            key.remove(block)

    match key.default:
        case bool():
            yield key.field, field(BoolProperty, default=key.default)
        case float():
            limits = {"min": 0, "soft_max": 1, "precision": 4, "step": 0.1}
            yield key.field, field(FloatProperty, default=key.default, **limits)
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
