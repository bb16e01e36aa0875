"""Builds a small level with one of each thing that the game has."""

import math

from ..kit import files, materials, objects
from ..kit.shapes import Shape
from ..prefabs import props


def room() -> None:
    """24 m square, with the floor at Z = 0 and a pool in the corner at +X, -Y."""
    floor = Shape(materials.textured("paving"))
    floor.box((-3, 0, -1.5), (18, 24, 3), metres=5)
    floor.box((9, 3, -1.5), (6, 18, 3), metres=5)
    floor.box((9, -9, -2.75), (6, 6, 0.5), metres=5)
    floor.add("Floor")
    objects.water("Pool", (5.9, -12.1, -2.6), (12.1, -5.9, -0.3), (0.02, 0.18, 0.24), 0.6)

    walls = Shape(materials.plain("plaster", (0.55, 0.5, 0.42)))
    for side in (-12.25, 12.25):
        walls.box((side, 0, 0), (0.5, 24, 6))
        walls.box((0, side, 0), (25, 0.5, 6))
    walls.add("Walls")

    wood = materials.textured("planks")
    steps = Shape(wood)
    for k in range(1, 6):
        steps.box((-9, 3.75 + k * 0.5, k * 0.15), (3, 0.5, k * 0.3), metres=1.5)
    steps.box((-7, 8, 0.75), (7, 3, 1.5), metres=1.5)
    steps.add("Steps")

    ramp = Shape(wood)
    corners = [(-6.5, 1.5, 0), (-3.5, 1.5, 0), (-3.5, 6.5, 1.5), (-6.5, 6.5, 1.5)]
    ramp.solid([(x, y, -0.1) for x, y, _ in corners], corners, 1.5)
    ramp.add("Ramp")


def make() -> None:
    files.new_file()
    room()
    banner = Shape(materials.cut_out("banner", foliage=False))
    banner.sheet([[(x, 11.9, z) for x in (-0.5, 0.5)] for z in (0.8, 2.8)])
    banner.add("Banner")
    objects.instance("birch", (9, 9, 0))
    objects.instance("birch", (-9, -9, 0), yaw=2, scale=0.8)
    props.add_body("crate", "Crate", (3, 4, props.CRATE_SIDE / 2))
    props.add_body("barrel", "Barrel", (5, 4, props.BARREL_HEIGHT / 2))
    props.add_body("cannon_ball", "Cannon ball", (4, 2, 2))
    objects.marker("Dummy", "hulken_dummy", (2, 8, 2), math.pi)
    objects.marker("Spawn 1", "hulken_spawn", (0, -4, 0))
    objects.marker("Spawn 2", "hulken_spawn", (-4, -4, 0))
    objects.sun((-0.4, -0.5, 0.75), (1, 0.95, 0.85), 3)
    objects.world((0.3, 0.42, 0.6), (0.2, 0.18, 0.15), 0.002)
    files.save("test_scene", __file__, "A small level with one of each thing that the game has.")
