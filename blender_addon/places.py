"""Frames a place in the 3D View, and marks it for as long as the view stays on it."""

import math
from collections.abc import Sequence
from typing import Any

from mathutils import Euler, Vector

from . import rays
from .viewport import viewport

COLOUR = (1.0, 0.25, 0.2, 1)
# From how far a place is seen, at most and at least, in metres.
_DISTANCE = 6.0
_NEAREST = 1.5
# From the middle of its mark to a corner, in metres.
_ARM = 0.4
# The angles from straight down at which a hidden place is looked for, in degrees.
_PITCHES = (65, 35, 0)
# One for a place under a ceiling. It is tried only if the others leave less than `_ROOM` metres.
_LEVEL = 88
_ROOM = 2.5

_framed: Vector | None = None


def frame(context: Any, place: Sequence[float]) -> None:
    global _framed
    _framed = Vector(place)
    view = viewport(context).region_3d
    if view.view_perspective == "CAMERA":
        view.view_perspective = "PERSP"
    view.view_location = _framed
    view.view_rotation, view.view_distance = _clearest(
        _framed, view.view_rotation.copy(), context.evaluated_depsgraph_get()
    )


def _clearest(place: Vector, now: Any, depsgraph: Any) -> tuple[Any, float]:
    """A rotation and a distance with no wall in the way. It turns no further than it must."""
    yaw = now.to_euler().z
    turns = [yaw + eighths * math.tau / 8 for eighths in (0, 1, -1, 2, -2, 3, -3, 4)]
    above = [now, *(_rotation(pitch, turn) for turn in turns for pitch in _PITCHES)]
    best = _farthest(place, above, depsgraph)
    if best[1] < _ROOM:
        best = _farthest(place, [best[0], *(_rotation(_LEVEL, turn) for turn in turns)], depsgraph)
    return best


def _rotation(pitch: float, yaw: float) -> Any:
    return Euler((math.radians(pitch), 0, yaw)).to_quaternion()


def _farthest(place: Vector, rotations: list[Any], depsgraph: Any) -> tuple[Any, float]:
    """The first of them from which the place is seen from as far as from any, and how far."""
    best = rotations[0], _NEAREST
    for rotation in rotations:
        back = rotation @ Vector((0, 0, 1))
        # From below, a floor would hide a place that is on it.
        if back.z < 0:
            continue
        # The place may be inside its object.
        start = place + back * _ARM
        hit = rays.cast(start, place + back * _DISTANCE, depsgraph)
        if not hit:
            return rotation, _DISTANCE
        best = max(best, (rotation, (hit[0] - start).length), key=lambda each: each[1])
    return best


def mark(view: Any) -> list[Vector]:
    """The ends of the lines of an octahedron round the place, unless the view has left it."""
    if _framed is None or (view.view_location - _framed).length > _ARM:
        return []
    axes = [Vector(axis) * _ARM for axis in ((1, 0, 0), (0, 1, 0), (0, 0, 1))]
    edges = [(axes[at - 1] * a, axes[at] * b) for at in range(3) for a in (-1, 1) for b in (-1, 1)]
    return [_framed + end for edge in edges for end in edge]
