"""The first map's ruined fort, and the beacon on the headland."""

import math
from itertools import product
from random import Random

import bpy
from mathutils import Vector

from ..kit import materials, objects, palette
from ..kit.objects import Point
from ..kit.shapes import UP, Shape, heading
from .island import HEADLAND, RUINS
from .masonry import RISER, Mason, Opening

# The fort's floor is this far above the hilltop, and its hall as far again above that.
PODIUM = 1.0
FLOOR = Vector(RUINS) + UP * PODIUM
# Its doorstep stands clear of the ground.
BEACON = Vector(HEADLAND) + UP * 0.1
TOWER = (-12.0, 10.0)
SOUTH, WEST = -math.pi / 2, math.pi


def outer_walls(mason: Mason) -> None:
    gate, door = Opening(12, 3.6, 0, 3), Opening(9.55, 2, 0, 2)
    windows = [Opening(at, 1.2, 1.5, 2.5) for at in (4.5, 19.5)]
    skyline = (4, 5, 4.6, 4.2, 5.5, 7, 7, 6.6, 4.5, 4.4, 4.6, 2.5, 1.5)
    mason.wall((-12, -10), (12, -10), skyline, [gate, *windows], -1.5)
    mason.wall((-12, -9.55), (-12, 6.6), (4, 2, 1, 2.5, 4.5, 4.5, 4, 6), [door], -1.5)
    mason.wall((12, -9.55), (12, 9.55), (1.5, 1, 1, 3.5, 4.5, 4, 2.5, 5, 6.5), [door], -1.5)
    lights = [Opening(at, 1.8, 3, top) for at, top in ((5.2, 5.5), (9.6, 7), (14, 5.5))]
    mason.wall(
        (-8.6, 10), (12.45, 10), (7, 7.5, 8.5, 10.5, 11.5, 9.5, 8, 5, 4.5, 6.5), lights, -1.5
    )
    for x in (-3.4, 3.4):
        mason.pillar(x, -10.75, -1.2, 6.4 - x * 0.15, 1.1)
    mason.pillar(-12, -10, -1.2, 5.4, 1.4)
    mason.steps((0, -10.45, 0), SOUTH, 5.2, 4)
    mason.steps((-12.45, 0, 0), WEST, 2.6, 4)
    mason.steps((12.45, 0, 0), 0, 2.6, 4)


def keep(mason: Mason) -> None:
    """A broken tower, with a stair that winds up to a lookout."""
    mason.tower(
        TOWER,
        3.9,
        lambda turn: 12.3 + 3.2 * math.cos(turn - 2.3) + 0.5 * math.sin(5 * turn),
        [-0.94],
    )
    centre, steps, sweep = Vector((*TOWER, 0)), 36, 0.27
    for k in range(steps):
        turn, half = k * sweep - 0.2, sweep * 0.56
        corners = ((-half, 0.5), (-half, 3.2), (half, 3.2), (half, 0.5))
        bed = [centre + heading(turn + side) * out + UP * k * RISER for side, out in corners]
        mason.weather(k * RISER)
        mason.solid(bed, [at + UP * RISER for at in bed])
    for k in range(11):
        turn, half = (steps + k) * sweep - 0.2 + sweep * 0.06, sweep / 2
        corners = ((-half, 0.5), (-half, 3.2), (half, 3.2), (half, 0.5))
        bed = [
            centre + heading(turn + side) * out + UP * (steps - 1) * RISER for side, out in corners
        ]
        mason.solid(bed, [at + UP * RISER for at in bed])
    mason.pillar(*TOWER, 0, steps * RISER + 0.9, 1)


def courtyard(mason: Mason) -> None:
    mason.wall((-6.5, 3.5), (11.5, 3.5), (PODIUM, PODIUM), thickness=0.7)
    mason.wall((-6.15, 3.85), (-6.15, 9.5), (PODIUM, PODIUM), thickness=0.7)
    mason.steps((1, 3.15, PODIUM), SOUTH, 3, 4)
    for x in (-5.2, -1.1, 3.1, 7.2):
        mason.pillar(x, 4.5, PODIUM, 4.2)
    for x, span in ((-3.15, 4.1), (1, 4.2)):
        mason.arch(Vector((x, 4.5, 4.2)), heading(0), span / 2 - 0.53, 0.75)
    mason.pillar(10.4, 4.5, PODIUM, 2.6)
    mason.stone((1, 8.2, PODIUM + 0.35), (1.8, 0.9, 0.7))
    mason.stone((1, 8.2, PODIUM + 0.8), (2.3, 1.2, 0.2))

    # Cover: low walls to crouch behind, and one to stand behind.
    mason.wall((-8.5, -4), (-3.5, -4), (1, 1.5, 1, 0.5), thickness=0.7)
    mason.wall((4, -5.5), (8.5, -5.5), (1, 2.5, 2.5, 1.5), thickness=0.7)
    mason.wall((8.15, -5.15), (8.15, -2.5), (1.5, 1, 0.5), thickness=0.7)
    mason.pillar(-4.5, 0, 0, 1.9)
    for k in range(4):
        mason.stone(
            (4.2 + k * 0.85, 0.2 + k * 0.25, 0.38), (0.7, 0.8, 0.8), (0, 0, 0.3 + k % 2 * 0.25)
        )
    rng = mason.rng
    for x, y, z in (
        (10, -7.6, 0),
        (-10, -6, 0),
        (9.5, 8, PODIUM),
        (14, -9, -1),
        (-14.5, -6, -1),
        (9, -13, -1),
    ):
        for k in range(5):
            at = Vector((x, y, z + 0.17)) + heading(k * 2.4) * 0.65 * math.sqrt(k)
            mason.stone(
                at, (0.9, 0.6, 0.48), (rng.gauss(0, 0.2), rng.gauss(0, 0.2), rng.uniform(0, 3))
            )


def floors() -> Shape:
    shape = Shape(materials.textured("paving"))
    shape.box((0, 0, -0.755), (24, 20, 1.5), metres=6)
    shape.box((2.8, 6.7, PODIUM / 2 - 0.02), (17.6, 6, PODIUM), metres=6)
    shape.tube([(*TOWER, -1), (*TOWER, 0.01)], 3.4, 20, metres=6)
    return shape


def banners() -> Shape:
    shape = Shape(materials.cut_out("banner", foliage=False))
    for x, y, top in ((-3.4, -11.42, 5.6), (3.4, -11.42, 5.2), (-1.2, 9.42, 6.6), (3.2, 9.42, 6.6)):
        shape.sheet(
            [
                [
                    (x + u * 0.25, y - 0.03 * (1 + math.sin(u * 2 + v)), top - v * 0.6)
                    for u in range(-2, 3)
                ]
                for v in range(4, -1, -1)
            ]
        )
    return shape


def braziers(places: list[tuple[Point, float]]) -> None:
    """Each place is a point on the floor and a size."""
    iron = materials.plain("brazier", palette.linear(palette.IRON), 0.6)
    fire, shape, rng = materials.glowing("fire", palette.WHITE, 1.6), Shape(), Random(2)
    for place, size in places:
        bowl = Vector(place) + UP * size
        shape.material, shape.tint = iron, palette.WHITE
        shape.tube(
            [bowl - UP * 0.22 * size, bowl - UP * 0.12 * size, bowl],
            [0.1 * size, 0.32 * size, 0.4 * size],
            10,
        )
        for k in range(3):
            foot = Vector(place) + heading(k * math.tau / 3) * 0.35 * size
            shape.tube([foot, bowl - UP * 0.15 * size], 0.03 * size, 5)
        shape.material = fire
        for k in range(7):
            root, tall = (
                bowl + heading(k * 2.4) * 0.09 * math.sqrt(k) * size,
                (0.7 - 0.06 * k) * size,
            )
            path = [
                root + (heading(rng.uniform(0, 7)) * 0.09 + UP) * tall * at
                for at in (0, 0.25, 0.6, 1)
            ]
            first = len(shape.points)
            shape.tube(path, [size * radius for radius in (0.08, 0.12, 0.06, 0.004)], 5)
            for at in range(first, len(shape.points)):
                rise = (shape.points[at].z - root.z) / tall
                shape.tints[at] = palette.blend((1, 0.55, 0.08), (0.9, 0.1, 0.01), rise * 1.3)
        light = objects.add(
            "Firelight", bpy.data.lights.new("Firelight", "POINT"), bowl + UP * 0.85 * size
        )
        light.data.color, light.data.energy = (1, 0.5, 0.18), 70 * size**2
        light.data.use_shadow = False
    shape.add("Braziers")


def beacon(mason: Mason) -> None:
    mason.tower((0, 0), 2.9, lambda _: 11.2, [WEST])
    mason.tint = (0.8, 0.78, 0.72)
    mason.tube([(0, 0, 11.2), (0, 0, 11.8), (0, 0, 12)], [2.8, 3.5, 3.5], 16)
    for k in range(6):
        at = heading(k * math.tau / 6) * 2.5
        mason.pillar(at.x, at.y, 12, 15.2, 0.45)
    mason.material, mason.tint = materials.textured("planks"), (0.95, 0.3, 0.25)
    mason.tube([(0, 0, 15.2), (0, 0, 16.3), (0, 0, 18.6)], [3.7, 1.9, 0.05], 12)


def add_ruins() -> None:
    block = materials.textured("block")
    fort, tower = Mason(block, Random(1)), Mason(block, Random(2))
    for part in (outer_walls, keep, courtyard):
        part(fort)
    for name, shape in (("Fort", fort), ("Fort floors", floors()), ("Banners", banners())):
        shape.add(name).location = FLOOR
    beacon(tower)
    tower.add("Beacon").location = BEACON
    fires = [FLOOR + Vector((1 + side * 2.2, 8, PODIUM)) for side in (-1, 1)]
    fires += [Vector(RUINS) + Vector((side * 3.3, -13, 0)) for side in (-1, 1)]
    braziers([*((at, 1.0) for at in fires), (BEACON + UP * 12, 1.7)])
    for x, y, scale in ((-10.3, -8.3, 0.9), (10.4, 2, 0.7), (-7.6, 4.2, 0.6)):
        objects.instance("bush", FLOOR + Vector((x, y, 0)), x, scale)
    rng = Random(3)
    for x, y in product(range(-11, 12, 2), (-9.1, 2.7, -11)):
        if abs(x) > 4 and rng.random() < 0.6:
            at = FLOOR + Vector((x + rng.uniform(-0.6, 0.6), y, -PODIUM if y < -10 else 0))
            objects.instance(rng.choice(("fern", "grass", "flowers")), at, x, rng.uniform(0.6, 1))
