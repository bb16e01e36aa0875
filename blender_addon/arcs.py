"""The arc along which each jump pad throws a player, as far as the first thing in its way."""

import math
import time
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

import bpy
from hulken_bake import PLAYER_HEIGHT, PLAYER_RADIUS, _pad_arc
from mathutils import Matrix, Vector

from . import game_file, instances, links, logic, rays, state

COLOUR = (0.95, 0.45, 1.0, 1)
# How many of an arc's steps one ray spans. In a large scene each ray is slow.
_STRIDE = 3
# How far from a surface a ray starts, in metres.
_CLEARANCE = 0.02
# Arcs that take longer than this many seconds do not follow an edit while it goes on.
_QUICK = 0.02
# For how many seconds nothing must change, for an edit to be over.
_PAUSE = 0.25


class Arcs:
    """The lines of one view layer's arcs, which are found again only after it has changed."""

    def __init__(self) -> None:
        self._ends: list[Vector] = []
        self._seconds = 0.0
        # When the scene last changed, or None if the lines are up to date.
        self._changed: float | None = 0.0

    def outdate(self) -> None:
        self._changed = time.perf_counter()

    def ends(self, empties: list[Any], depsgraph: Any) -> list[Vector]:
        if self._changed is None:
            return self._ends
        started = time.perf_counter()
        if self._seconds < _QUICK or started - self._changed > _PAUSE:
            self._ends = lines(empties, depsgraph)
            self._seconds = time.perf_counter() - started
            self._changed = None
        elif not bpy.app.timers.is_registered(state.redraw_views):
            bpy.app.timers.register(state.redraw_views, first_interval=_PAUSE)
        return self._ends


def lines(objects: Iterable[Any], depsgraph: Any) -> list[Vector]:
    """The ends of the lines to draw: each arc, and then a mark where it meets the scene."""
    ends = []
    for push, pose, _ in instances.placed(objects, logic.is_jump_pad):
        forward = (pose @ push.matrix_world).col[1].xyz.normalized()
        start = _feet(push, pose, depsgraph)
        offsets = _pad_arc(forward * logic.IMPULSE.read(push), game_file.current()["gravity"])
        points = [start + Vector(offset) for offset in offsets]
        if all(map(math.isfinite, points[-1])):
            ends += [
                end for strip in _strips(points, depsgraph) for it in pairwise(strip) for end in it
            ]
    return ends


def _feet(push: Any, pose: Matrix, depsgraph: Any) -> Vector:
    """On the floor under the middle of its sensor, or else at the actuator."""
    inputs = filter(None, (each.read(push) for each in logic.SIGNALS))
    sensor = next((it for it in inputs if it.get(logic.SENSOR.key) not in (None, "timer")), None)
    if not sensor:
        return pose @ push.matrix_world.translation
    middle = pose @ links.middle(sensor)
    bottom = min((pose @ corner).z for corner in links.own_corners(sensor))
    below = Vector((middle.x, middle.y, bottom - PLAYER_HEIGHT))
    # A sensor that is a mesh is itself the floor, so the ray starts on its top.
    above = middle.z - bottom if sensor.type == "MESH" else 0
    floor = rays.cast(middle + Vector((0, 0, above + _CLEARANCE)), below, depsgraph)
    return floor[0] if floor else middle


def _strips(points: list[Vector], depsgraph: Any) -> Iterator[list[Vector]]:
    lift = Vector((0, 0, _CLEARANCE))
    for at in range(0, len(points) - _STRIDE, _STRIDE):
        start = points[at] + lift
        if hit := rays.cast(start, points[at + _STRIDE] + lift, depsgraph):
            place, normal = hit
            reach = (place - start).length
            before = [it for it in points[at : at + _STRIDE] if (it - points[at]).length < reach]
            yield [*points[:at], *before, place]
            yield from _mark(place, normal if normal.dot(start - place) > 0 else -normal)
            return
    yield points


def _mark(place: Vector, normal: Vector) -> Iterator[list[Vector]]:
    """A crossed circle of a player's width, which lies on the surface."""
    centre = place + normal * _CLEARANCE
    across = normal.orthogonal().normalized() * PLAYER_RADIUS
    along = normal.cross(across)
    yield [centre + across * x + along * y for x, y in links.CIRCLE]
    yield from ([centre - out, centre + out] for out in (across, along))
