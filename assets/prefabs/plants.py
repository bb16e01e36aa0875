"""Models the undergrowth, all of it passable."""

import math
from random import Random

from mathutils import Vector

from ..kit import files, materials
from ..kit.palette import WHITE, shade
from ..kit.shapes import UP, Shape, heading
from .trees import GOLDEN_ANGLE, above_horizon, arch, clump


def tufts(rng: Random, texture: str, count: int, spread: float, height: float) -> None:
    cards = Shape(materials.cut_out(texture, glow=0))
    for k in range(count):
        root = heading(k * GOLDEN_ANGLE) * spread * math.sqrt(k / count) - UP * 0.04
        yaw = rng.uniform(0, math.tau)
        across = heading(yaw) * 0.36
        top = root + heading(yaw + math.pi / 2, 1.25) * height * rng.uniform(0.7, 1.2)
        cards.sheet([[root - across, root + across], [top - across, top + across]])
    # Lit as the ground is, so that the two merge.
    cards.add("Tufts", lambda _: UP).visible_shadow = False


def grass(rng: Random) -> None:
    """A patch of long grass."""
    tufts(rng, "blades", 9, 0.95, 0.46)


def flowers(rng: Random) -> None:
    """A patch of meadow flowers."""
    tufts(rng, "blossoms", 4, 0.6, 0.56)


def reeds(rng: Random) -> None:
    """A clump of reeds."""
    tufts(rng, "blades", 5, 0.22, 1.2)


def fern(rng: Random) -> None:
    """A fern."""
    leaves = Shape(materials.cut_out("frond"))
    for k in range(9):
        leaves.tint = shade(WHITE, rng.uniform(0.75, 1.1))
        size = rng.uniform(0.9, 1.3), 0.42
        arch(leaves, Vector(), k * GOLDEN_ANGLE, 0.75 + k * 0.07, size, 1.3, 3)
    leaves.add("Fronds", lambda at: above_horizon(at + UP))


def bush(rng: Random) -> None:
    """A bush that hides a crouching player."""
    leaves = Shape(materials.cut_out("oak_leaves"))
    for k in range(3):
        clump(leaves, rng, heading(k * 2.1) * 0.5 + UP * (0.35 + 0.14 * k), 0.85, 13)
    leaves.add("Leaves", above_horizon)


def make() -> None:
    for model in (grass, flowers, reeds, fern, bush):
        files.new_prefab(model.__name__)
        model(Random(model.__name__))
        files.save(model.__name__, __file__, model.__doc__ or "")
