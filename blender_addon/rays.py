"""Casts rays at what would stop a player, among what the viewport shows."""

from typing import Any

from mathutils import Vector

from . import components, logic
from .bridge.relations import ancestors
from .properties import COLLIDE, COLLISION, FLAG, WATER

# The most surfaces that do not collide which one ray passes through.
_MOST_PASSED = 16
# How far beyond such a surface it goes on from, in metres.
_PAST = 0.002


def cast(start: Vector, end: Vector, depsgraph: Any) -> tuple[Vector, Vector] | None:
    """The place and the normal of the first surface on the way that would stop a player."""
    way = (end - start).normalized()
    for _ in range(_MOST_PASSED):
        left = (end - start).dot(way)
        if not left > 0:
            break
        is_hit, place, normal, face, struck, _ = depsgraph.scene.ray_cast(
            depsgraph, start, way, distance=left
        )
        if not is_hit:
            break
        if _collides(struck, face, depsgraph):
            return place, normal
        start = place + way * _PAST
    return None


def _collides(struck: Any, face: int, depsgraph: Any) -> bool:
    family = (struck, *ancestors(struck))
    if any(map(_is_carried, family)) or struck.hide_render or WATER.read(struck):
        return False
    evaluated = struck.evaluated_get(depsgraph)
    faces = getattr(evaluated.data, "polygons", ())
    slot = faces[face].material_index if 0 <= face < len(faces) else 0
    slots = evaluated.material_slots
    material = slots[slot].material if slot < len(slots) else None
    return not material or bool(COLLISION.read(struck) or COLLIDE.read(material))


def _is_carried(block: Any) -> bool:
    has_role = logic.role_of(block) in (logic.PICKUP, logic.CHARACTER)
    return has_role or FLAG.read(block) != FLAG.default or components.is_dynamic(block)
