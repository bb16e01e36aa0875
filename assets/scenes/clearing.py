"""The first map's training ground: the props, and two dummies under a frame."""

import math

from mathutils import Vector

from ..kit import materials, objects
from ..kit.shapes import Shape, placed
from ..prefabs.props import BALL_RADIUS, BARREL_HEIGHT, BARREL_LYING, CRATE_SIDE, add_body
from .island import CLEARING

CENTRE = Vector(CLEARING)
FRAME = CENTRE + Vector((0.9, 1.5, 0))
BEAM_HEIGHT = 3.1
HEAD_HEIGHT = 2.0


def add_props() -> None:
    def prop(
        prefab: str, name: str, x: float, y: float, z: float, turn: objects.Point = (0, 0, 0)
    ) -> None:
        add_body(prefab, name, CENTRE + Vector((x, y, z)), turn)

    for level in range(3):
        z = CRATE_SIDE * (level + 0.5)
        prop("crate", f"Tower crate {level + 1}", -5.4, -1.6, z, (0, 0, 0.4))
        for k in range(3 - level):
            x = -4.6 + (k + level / 2) * (CRATE_SIDE + 0.06)
            prop("crate", f"Pyramid crate {level + 1}.{k + 1}", x, 0.4, z)
    prop("crate", "Falling crate", -3.6, -5.4, 3, (0, 0, -0.3))

    for k, (x, y) in enumerate(((4.4, 0.2), (5.2, 0.6)), 1):
        prop("barrel", f"Upright barrel {k}", x, y, BARREL_HEIGHT / 2)
    for k, (x, y, yaw) in enumerate(((3.6, -1.6, 0.9), (5.3, -1.4, -0.4)), 1):
        prop("barrel", f"Lying barrel {k}", x, y, BARREL_LYING, (math.pi / 2, 0, yaw))
    prop("barrel", "Falling barrel", 4.2, -5.4, 2.5)

    for k, (x, y) in enumerate(((1.5, -2.9), (2.05, -2.6), (1.65, -2.2), (-1.4, -2.8)), 1):
        prop("cannon_ball", f"Cannon ball {k}", x, y, BALL_RADIUS)
    prop("cannon_ball", "Falling cannon ball", -2, -6, 2)


def add_dummies() -> None:
    frame = Shape(materials.textured("planks"))
    frame.frame, frame.tint = placed(FRAME), (0.75, 0.72, 0.7)
    frame.beam((-2.7, 0, BEAM_HEIGHT), (2.7, 0, BEAM_HEIGHT), 0.24, 0.22)
    for side in (-1, 1):
        x = side * 2.2
        frame.beam((x, 0, -0.3), (x, 0, BEAM_HEIGHT + 0.35), 0.26, 0.26)
        frame.beam((x, 0, BEAM_HEIGHT - 0.8), (x - side * 0.8, 0, BEAM_HEIGHT), 0.12, 0.12)
        for y in (-0.9, 0.9):
            frame.beam((x, y, -0.1), (x, 0, 1.2), 0.14, 0.14)
    # The ropes are passable, or the heads would strike them.
    frame.material, frame.tint = materials.textured("palm_bark", collide=False), (1.3, 1.3, 1.2)
    for k, x in enumerate((-0.85, 0.85), 1):
        frame.tube([(x, 0, HEAD_HEIGHT - 0.02), (x, 0, BEAM_HEIGHT)], 0.017, 5, 0.3)
        frame.box((x, 0, BEAM_HEIGHT), (0.09, 0.27, 0.27), metres=0.3)
        objects.marker(f"Dummy {k}", "hulken_dummy", FRAME + Vector((x, 0, HEAD_HEIGHT)), math.pi)
    frame.add("Dummy frame")
