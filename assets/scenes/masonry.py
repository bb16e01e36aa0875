"""Lays walls, arches, towers and steps stone by stone."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from random import Random
from typing import Any, NamedTuple

from mathutils import Vector

from ..kit.objects import Point
from ..kit.palette import blend, shade
from ..kit.shapes import UP, Shape, heading

COURSE = 0.5
RISER = 0.25
TREAD = 0.45
ARCH_RING = 0.5
MOSS = (0.5, 0.62, 0.33)


class Opening(NamedTuple):
    """A doorway or a window under a round arch. Its heights are whole courses."""

    along: float
    width: float
    sill: float
    spring: float

    def half_width(self, z: float) -> float:
        """How far the course that starts at `z` keeps from its middle."""
        if z < self.sill:
            return 0
        if z < self.spring:
            return self.width / 2
        # The arch's own stones hide the stepped ends of these courses.
        return math.sqrt(max((self.width / 2 + 0.02) ** 2 - (z - self.spring) ** 2, 0))


class Mason(Shape):
    def __init__(self, material: Any, rng: Random) -> None:
        super().__init__(material)
        self.rng = rng

    def weather(self, z: float) -> None:
        """Picks the next stone's tint. Those near the ground are mossier."""
        stone = blend((1, 0.95, 0.86), (0.9, 0.92, 0.95), self.rng.random())
        moss = self.rng.random() ** 2 * (1.1 - 0.3 * z if z < 3 else 0.2)
        self.tint = shade(blend(stone, MOSS, moss), self.rng.uniform(0.68, 1))

    def stone(self, at: Point, size: Point, turn: Point = (0, 0, 0)) -> None:
        self.weather(at[2])
        self.box(at, size, turn)

    def wall(
        self,
        start: Point,
        end: Point,
        skyline: Sequence[float],
        openings: Sequence[Opening] = (),
        base: float = 0,
        thickness: float = 0.9,
    ) -> None:
        """`skyline` gives its height at even steps from `start` to `end`."""
        origin, way = Vector((*start, 0)), Vector((*end, 0)) - Vector((*start, 0))
        length, way = way.length, way.normalized()
        yaw, count = math.atan2(way.y, way.x), max(1, round(length / 1.05))
        for course in range(round(base / COURSE), round(max(skyline) / COURSE)):
            z = course * COURSE
            gaps = [(each.along, each.half_width(z)) for each in openings if each.half_width(z)]
            joints = [(k + course % 2 / 2) * length / count for k in range(count)]
            joints = [at for at in joints if all(abs(at - mid) > half + 0.25 for mid, half in gaps)]
            jambs = [mid + side * half for mid, half in gaps for side in (-1, 1)]
            for left, right in pairwise(sorted({0, length, *joints, *jambs})):
                middle = (left + right) / 2
                step, share = divmod(middle / length * (len(skyline) - 1), 1)
                top = skyline[int(step)] * (1 - share) + skyline[int(step) + 1] * share
                if z + COURSE / 2 < top and all(abs(middle - mid) > half for mid, half in gaps):
                    size = right - left, thickness + self.rng.uniform(-0.04, 0.04), COURSE
                    self.stone(origin + way * middle + UP * (z + COURSE / 2), size, (0, 0, yaw))
        for each in openings:
            self.arch(
                origin + way * each.along + UP * each.spring, way, each.width / 2, thickness + 0.16
            )

    def arch(self, centre: Vector, way: Vector, radius: float, thickness: float) -> None:
        back, count = way.cross(UP) * thickness / 2, 2 * round(radius * 2.5) + 3
        spokes = [
            way * math.cos(k * math.pi / count) + UP * math.sin(k * math.pi / count)
            for k in range(count + 1)
        ]
        inner, outer = radius - 0.03, radius + ARCH_RING + 0.04
        for a, b in pairwise(spokes):
            face = [centre + at for at in (a * inner, a * outer, b * outer, b * inner)]
            self.tint = shade((1.15, 1.1, 1), self.rng.uniform(0.85, 1))
            self.solid([at - back for at in face], [at + back for at in face])

    def tower(
        self, centre: Point, radius: float, top: Callable[[float], float], doors: Sequence[float]
    ) -> None:
        """`top` gives its height by the angle, and `doors` are angles."""
        count, origin = 4 * round(radius * 1.4), Vector((*centre, 0))
        for course in range(-3, 40):
            z = course * COURSE
            # Courses beside a door are not staggered, so that its jambs are straight.
            shift = course % 2 / 2 if course > 4 else 0
            for k in range(count):
                turn, half = (k + shift) * math.tau / count, math.pi / count
                off_door = min(abs(math.remainder(turn - door, math.tau)) for door in doors)
                door = 0 <= course < 5 and off_door < 2.5 * half
                slit = (
                    course % 8 in (1, 2, 3) and 8 < course < 16 and k % (count // 4) == course // 8
                )
                if z > top(turn) or door or slit:
                    continue
                outer = radius + self.rng.uniform(-0.03, 0.03) + (0.18 if course % 8 == 6 else 0)
                corners = (
                    (-half, radius - 0.8),
                    (-half, outer),
                    (half, outer),
                    (half, radius - 0.8),
                )
                bed = [origin + heading(turn + side) * out + UP * z for side, out in corners]
                self.weather(z)
                self.solid(bed, [at + UP * COURSE for at in bed])

    def steps(self, top: Point, yaw: float, width: float, count: int) -> None:
        """They go down from the edge at `top`, toward `yaw`."""
        out, across, stones = heading(yaw), heading(yaw + math.pi / 2), round(width / 1.2)
        for step in range(count):
            middle = Vector(top) + out * TREAD * (step + 0.5) - UP * RISER * (step + 0.5)
            for k in range(stones):
                at = middle + across * width * ((k + 0.5) / stones - 0.5)
                self.stone(at, (TREAD, width / stones, RISER), (0, 0, yaw))
            under = (TREAD, width - 0.04, RISER * (count - step))
            self.box(middle - UP * (RISER + under[2]) / 2, under, (0, 0, yaw))

    def pillar(self, x: float, y: float, base: float, top: float, side: float = 0.8) -> None:
        self.stone((x, y, base + 0.2), (side + 0.3, side + 0.3, 0.4))
        courses = round((top - base - 0.7) / 0.7)
        step = (top - base - 0.7) / courses
        for k in range(courses):
            turn = (0, 0, self.rng.uniform(-0.04, 0.04))
            self.stone((x, y, base + 0.4 + step * (k + 0.5)), (side, side, step), turn)
        self.stone((x, y, top - 0.15), (side + 0.25, side + 0.25, 0.3))
