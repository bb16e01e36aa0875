"""Models a wrecked ship, upright, with its bow toward +X and its keel at the origin."""

import math
from itertools import pairwise
from random import Random

from mathutils import Vector

from ..kit import files, materials
from ..kit.palette import WHITE, blend, shade
from ..kit.shapes import UP, Shape

LENGTH = 22
STATIONS = 22
STRAKES = 12
DECK_STRAKE = 10
WEATHERED = (0.66, 0.78, 0.95)


def hull_point(station: float, strake: float, side: float) -> Vector:
    """Stations count from the stern and strakes from the keel. `side` is the sign of Y."""
    along, up = station / STATIONS, strake / STRAKES
    fullness = 1 - (abs(along - 0.42) / 0.58) ** 2.6 * (1 if along > 0.42 else 0.85)
    width = 0.06 + 3.2 * fullness * math.sin(min(up * 1.9, 2.1)) ** 0.75
    sheer = 4.3 + 6 * (along - 0.47) ** 2
    rake = 2.6 * up * max(along - 0.6, 0) / 0.4
    return Vector(((along - 0.5) * LENGTH + rake, side * width, sheer * up**1.35))


def is_breached(station: int, strake: int, side: int, rng: Random) -> bool:
    """The hole on the +Y side is large enough to walk through."""
    across, up = (3.2, 8.5) if side > 0 else (2.4, 3.2)
    return math.hypot((station - 12) / across, (strake - 6.5) / up) < rng.uniform(0.75, 1.15)


def board(shape: Shape, corners: list[Vector], thickness: float = 0.09) -> None:
    normal = (corners[2] - corners[0]).cross(corners[3] - corners[1]).normalized() * thickness / 2
    shape.solid([at - normal for at in corners], [at + normal for at in corners], 2.4)


def hull(shape: Shape, rng: Random) -> None:
    for strake in range(STRAKES + 3):
        # The top strakes are the stern castle's.
        stations = STATIONS if strake < STRAKES else 5
        paint = (0.6, 0.26, 0.3) if strake in (10, 13) else shade(WEATHERED, rng.uniform(0.6, 1.15))
        for side in (-1, 1):
            for station in range(stations):
                if not is_breached(station, strake, side, rng):
                    shape.tint = shade(paint, rng.uniform(0.9, 1.1))
                    spots = ((0, 0), (1, 0), (1, 0.96), (0, 0.96))
                    board(shape, [hull_point(station + u, strake + v, side) for u, v in spots])
        stern = ((-1, 0), (1, 0), (1, 0.96), (-1, 0.96))
        board(shape, [hull_point(0, strake + v, side) for side, v in stern])


def timbers(shape: Shape, rng: Random) -> None:
    shape.tint = shade(WEATHERED, 0.55)
    for station in range(0, STATIONS, 2):
        for side in (-1, 1):
            top = 15 if station < 5 else 12
            top = {10: 6, 12: 2}.get(station, top) if side > 0 else top
            rib = [
                hull_point(station, k, side * 0.96)
                for k in (0, 1, 2, 4, 6, 8, 10, 12, 15)
                if k <= top
            ]
            rib[-1] += UP * rng.uniform(0.1, 0.5)
            for start, end in pairwise(rib):
                shape.beam(start, end, 0.22, 0.22)
        right, left = (hull_point(station, DECK_STRAKE - 0.4, side) for side in (-1, 1))
        shape.beam(right, right.lerp(left, 0.4 if station in (10, 12) else 1), 0.2, 0.2)
    keel = [Vector((-LENGTH / 2, 0, 0)), *(hull_point(STATIONS, k, 0) for k in range(0, 14, 2))]
    for start, end in pairwise(keel):
        shape.beam(start, end, 0.3, 0.4)


def decks(shape: Shape, rng: Random) -> None:
    for strake, stations in ((DECK_STRAKE, range(STATIONS)), (14, range(5))):
        for lane in range(-6, 6):
            tint = shade(WEATHERED, rng.uniform(1, 1.5))
            for station in stations:
                if math.hypot(station - 12, (lane - 4) * 0.6) > rng.uniform(2.5, 4):
                    shape.tint = tint
                    spots = ((0, 0), (1, 0), (1, 0.95), (0, 0.95))
                    board(
                        shape, [hull_point(station + u, strake, (lane + v) / 6) for u, v in spots]
                    )


def rigging(shape: Shape) -> None:
    foot, top, bow = Vector((-2, 0, 0.2)), Vector((-2.8, 0, 16.5)), hull_point(STATIONS, 12, 0)
    sprit, yard = bow + Vector((4.5, 0, 2)), foot.lerp(top, 0.8) + Vector((0.3, 0, 0))
    arm = Vector((3.4, 3.4, 0.7))
    shape.tint = WEATHERED
    shape.tube([foot, top], [0.32, 0.13], 8)
    shape.tube([foot.lerp(top, 0.86), foot.lerp(top, 0.91)], [0.55, 0.75], 10)
    shape.tube([yard - arm, yard, yard + arm], [0.08, 0.15, 0.08])
    shape.tube([bow - Vector((2, 0, 0.9)), sprit], [0.22, 0.09])
    shape.tube([(6.5, 0, 0.5), (6.7, 0, 7.2), (6.8, 0.15, 8)], [0.27, 0.22, 0.02], 7)

    shape.material, shape.tint = materials.textured("bark", collide=False), shade(WHITE, 0.7)
    anchors = [hull_point(station, 12, side) for station in (6, 7, 8) for side in (-1, 1)]
    for anchor in (*anchors, sprit, hull_point(0, 15, 0)):
        head = foot.lerp(top, 0.86)
        sag = (anchor - head).xy.length * 0.07
        rope = [head.lerp(anchor, k / 6) - UP * sag * math.sin(k * math.pi / 6) for k in range(7)]
        shape.tube(rope, 0.03, 4)

    shape.material, shape.tint = materials.cut_out("sail", foliage=False), WHITE
    wind = Vector((0.9, -0.9, 0))
    shape.sheet(
        [
            [
                yard + arm * (u / 4.3) - UP * v + wind * math.sin(v / 2.6) * (1.3 - (u / 5) ** 2)
                for u in range(-4, 5)
            ]
            for v in range(6, -1, -1)
        ]
    )


def make() -> None:
    files.new_prefab("shipwreck")
    shape, rng = Shape(materials.textured("planks")), Random(4)
    for part in (hull, timbers, decks):
        part(shape, rng)
    # Weed grows where the tide reaches.
    shape.retint(lambda at, tint: blend((0.2, 0.36, 0.3), tint, (at.z - 0.7) / 1.2))
    rigging(shape)
    shape.add("Shipwreck")
    files.save("shipwreck", __file__, "A wrecked ship 25 m long, with a breach in its side.")
