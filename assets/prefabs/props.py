"""Models the rigid bodies' meshes, each with its origin at the centre of its bounds."""

import math
from itertools import pairwise, product

from ..kit import files, materials, objects, palette
from ..kit.objects import Point
from ..kit.shapes import Shape, placed

CRATE_SIDE = 0.8
BARREL_HEIGHT = 0.96
BARREL_SIDES = 16
BARREL_RADIUS = 0.37
# From the axis to the stave that a barrel lies on.
BARREL_LYING = BARREL_RADIUS * math.cos(math.pi / BARREL_SIDES)
BALL_RADIUS = 0.2
# The shape and the mass in kilograms.
BODIES = {"crate": ("BOX", 20), "barrel": ("CONVEX_HULL", 60), "cannon_ball": ("SPHERE", 30)}


def add_body(prefab: str, name: str, at: Point, turn: Point = (0, 0, 0)) -> None:
    """Adds a prop to the open scene as an Active body, with its mesh linked."""
    body = objects.add(name, files.link(prefab, "meshes"), at)
    body.rotation_euler = turn
    objects.make_body(body, *BODIES[prefab])


def crate() -> Shape:
    """A braced crate."""
    shape, batten = Shape(materials.textured("planks")), 0.1
    edge, inner = (CRATE_SIDE - batten) / 2, CRATE_SIDE - 2 * batten
    shape.tint = (0.8, 0.74, 0.66)
    shape.box((0, 0, 0), (CRATE_SIDE - 0.07,) * 3, metres=0.9)
    shape.tint = (1.35, 1.3, 1.15)
    for turn in ((0, 0, 0), (math.pi / 2, 0, 0), (0, math.pi / 2, 0)):
        shape.frame = placed((0, 0, 0), turn)
        for x, y in product((-edge, edge), repeat=2):
            shape.box((x, y, 0), (batten, batten, inner), metres=1.5)
        for side in (-1, 1):
            brace = (batten, inner * 1.42, 0.04)
            shape.box((0, 0, side * (edge + 0.02)), brace, (0, 0, side * math.pi / 4), 1.5)
    shape.frame, shape.tint = placed((0, 0, 0)), palette.WHITE
    shape.material = materials.plain("iron", palette.linear(palette.IRON), 0.55)
    for corner in product((-edge, edge), repeat=3):
        shape.box(corner, (batten,) * 3)
    return shape


def barrel() -> Shape:
    """A hooped barrel. Its belly is straight, so that it lies still."""
    wood = materials.textured("planks")
    iron = materials.plain("iron", palette.linear(palette.IRON), 0.55)
    shape, top = Shape(wood), BARREL_HEIGHT / 2
    half = [(BARREL_RADIUS, 0.14), (0.363, 0.21), (0.327, 0.37), (0.31, 0.43), (0.294, top)]
    half += [(0.265, top), (0.265, top - 0.04)]
    profile = [(radius, -z) for radius, z in reversed(half)] + half
    for k, band in enumerate(pairwise(profile)):
        shape.material = iron if abs(k - 6) in (1, 3) else wood
        shape.lathe(band, BARREL_SIDES, 3, caps=False)
    shape.lathe([profile[0], profile[-1]], BARREL_SIDES)
    return shape


def cannon_ball() -> Shape:
    """An iron ball."""
    shape = Shape(materials.plain("iron", palette.linear(palette.IRON), 0.38, 0.4))
    angles = [math.pi * min(max(k, 0.02), 11.98) / 12 for k in range(13)]
    profile = [(BALL_RADIUS * math.sin(at), -BALL_RADIUS * math.cos(at)) for at in angles]
    shape.lathe(profile, 18)
    return shape


def make() -> None:
    for model in (crate, barrel, cannon_ball):
        files.new_prefab(model.__name__)
        model().add(model.__name__)
        files.save(model.__name__, __file__, model.__doc__ or "")
