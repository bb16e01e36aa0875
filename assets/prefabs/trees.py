"""Models the trees: passable bark, cut-out leaves, and a proxy for the trunk."""

import math
from collections.abc import Sequence
from random import Random

from mathutils import Vector

from ..kit import files, materials, objects
from ..kit.palette import WHITE, blend, shade
from ..kit.shapes import UP, Shape, heading

GOLDEN_ANGLE = 2.39996
# Trunks go on below the origin, so that they meet sloping ground.
ROOT = -0.8


def above_horizon(way: Vector) -> Vector:
    way = way.normalized()
    return Vector((way.x, way.y, max(way.z, 0) + 0.45))


def trunk(texture: str, path: Sequence[Vector], radii: Sequence[float]) -> Shape:
    proxy = Shape()
    proxy.tube(path[::2], [min(radius, radii[2] * 1.1) for radius in radii[::2]], 5)
    objects.make_proxy(proxy.add("Trunk proxy"))
    wood = Shape(materials.textured(texture, collide=False))
    wood.tube(path, radii, 8)
    return wood


def upright(
    rng: Random, height: float, radius: float, sway: float
) -> tuple[list[Vector], list[float]]:
    heights = [ROOT, 0.15, 0.9, *(height * share for share in (0.3, 0.5, 0.75, 1))]
    path = [heading(rng.uniform(0, math.tau)) * sway * min(z, 4) + UP * z for z in heights]
    return path, [radius * share for share in (1.9, 1.3, 1, 0.88, 0.7, 0.42, 0.08)]


def clump(leaves: Shape, rng: Random, centre: Vector, radius: float, cards: int) -> None:
    """Cards that lie loosely on a ball."""
    for k in range(cards):
        out = heading(k * GOLDEN_ANGLE + rng.random(), math.asin(1 - 1.7 * (k + 0.5) / cards))
        facing = out + heading(rng.uniform(0, math.tau), rng.uniform(-1, 1)) * 0.7
        across = facing.orthogonal().normalized() * radius * 0.72
        along = facing.normalized().cross(across)
        middle = centre + out * radius * rng.uniform(0.45, 0.8)
        leaves.tint = shade(WHITE, rng.uniform(0.85, 1.1) * (0.92 + 0.25 * out.z))
        leaves.sheet([[middle + across * u + along * v for u in (-1, 1)] for v in (-1, 1)])


def arch(
    leaves: Shape,
    root: Vector,
    yaw: float,
    pitch: float,
    size: tuple[float, float],
    droop: float,
    steps: int,
) -> None:
    """A frond or a bough of `size`, length by width, folded down along its spine."""
    side, rows = heading(yaw + math.pi / 2) * size[1] / 2, []
    fold = UP * size[1] * 0.22
    for k in range(steps + 1):
        rows.append([root + side - fold, root, root - side - fold])
        root = root + heading(yaw, pitch - droop * k / (steps - 1)) * size[0] / steps
    leaves.sheet(rows)


def broadleaf(
    rng: Random, bark: str, leaf: str, height: float, spread: float, girth: float
) -> None:
    path, radii = upright(rng, height * 0.85, girth, 0.05)
    wood, leaves = trunk(bark, path, radii), Shape(materials.cut_out(leaf))
    boughs = 11
    for k in range(boughs):
        share = k / (boughs - 1)
        reach = spread * math.sqrt(1 - share**2) * rng.uniform(0.8, 1.1)
        tip = heading(k * GOLDEN_ANGLE) * reach + UP * height * (0.52 + 0.4 * share)
        fork = path[3].lerp(path[4], share * 1.4)
        elbow = fork.lerp(tip, 0.55) - UP * reach * 0.12
        wood.tube([fork, elbow, tip], [girth * 0.42, girth * 0.27, 0.03], 4)
        clump(leaves, rng, tip, (0.95 + 0.33 * spread) * rng.uniform(0.8, 1.15), 17)
    wood.add("Trunk")
    leaves.add("Leaves", lambda at: above_horizon(at - UP * height * 0.55))


def oak(rng: Random) -> None:
    """A broad tree, 10 m tall."""
    broadleaf(rng, "bark", "oak_leaves", 9, 3.2, 0.38)


def birch(rng: Random) -> None:
    """A slender golden tree, 10 m tall."""
    broadleaf(rng, "birch_bark", "birch_leaves", 9.5, 1.6, 0.17)


def pine(rng: Random) -> None:
    """A conifer, 13 m tall."""
    trunk("bark", *upright(rng, 12.5, 0.27, 0.01)).add("Trunk")
    leaves, boughs = Shape(materials.cut_out("pine_bough")), 84
    for k in range(boughs):
        share = k / (boughs - 1)
        length = (3.1 - 2.3 * share) * rng.uniform(0.85, 1.1)
        leaves.tint = shade(WHITE, rng.uniform(0.85, 1.15) + 0.2 * share)
        root, pitch = UP * (4.3 + 8.4 * share), rng.uniform(-0.8, -0.5)
        arch(leaves, root, k * GOLDEN_ANGLE, pitch, (length, length * 0.8), -0.45, 2)
    for way in (heading(0) * 0.45, heading(math.pi / 2) * 0.45):
        leaves.sheet([[UP * z - way, UP * z + way] for z in (12, 13.6)])
    leaves.retint(lambda at, tint: blend(shade(tint, 0.6), tint, at.xy.length / (3 - at.z / 5)))
    leaves.add("Needles", lambda at: above_horizon(Vector((at.x, at.y, 0.3))))


def palm(rng: Random) -> None:
    """A palm, 8 m tall, that leans toward +X."""
    path = [Vector((2.3 * (k / 8) ** 1.8, 0, ROOT + k)) for k in range(9)]
    wood = trunk("palm_bark", path, [0.34, 0.25, *(0.2 - 0.009 * k for k in range(7))])
    wood.tint = (0.4, 0.4, 0.2)
    for k in range(4):
        wood.ball(path[-1] + heading(k * 1.6, -0.8) * 0.36, (0.16, 0.16, 0.19), 6, 3)
    wood.add("Trunk")
    leaves = Shape(materials.cut_out("frond"))
    for k in range(20):
        leaves.tint = blend((1.3, 1.05, 0.6), (1.1, 1.15, 1), k / 7)
        size = rng.uniform(3.3, 4.1), 1.5
        arch(leaves, path[-1], k * GOLDEN_ANGLE, -0.15 + k * 0.072, size, 1.3, 5)
    leaves.add("Fronds", lambda at: above_horizon(at - path[-3]))


def make() -> None:
    for model in (oak, birch, pine, palm):
        files.new_prefab(model.__name__)
        model(Random(model.__name__))
        files.save(model.__name__, __file__, model.__doc__ or "")
