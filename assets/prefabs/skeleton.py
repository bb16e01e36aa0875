"""Models the skeleton that dummies and players are drawn as, on the template of
`schemas/src/dummy.rs`. It faces +Y, and every vertex follows one bone.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import bpy
from mathutils import Vector

from ..kit import files, materials, objects, palette
from ..kit.objects import Point
from ..kit.palette import WHITE, shade
from ..kit.shapes import Shape

HEIGHT = 1.81
HOLLOW = (0.025, 0.02, 0.02)
SASH = (0.5, 0.055, 0.05)


class Bone(NamedTuple):
    part: str
    parent: str | None
    head: Point
    tail: Point
    model: Callable[[Shape], None]


def long_bone(shape: Shape, start: Point, end: Point, radius: float) -> None:
    """A shaft that swells and darkens toward its ends."""
    shares, swell = (0, 0.04, 0.11, 0.25, 0.75, 0.89, 0.96, 1), (0.9, 1.7, 1.55, 1)
    path = [Vector(start).lerp(Vector(end), share) for share in shares]
    first = len(shape.points)
    shape.tube(path, [radius * each for each in (*swell, *reversed(swell))], 7)
    middle, half = path[0].lerp(path[-1], 0.5), (path[0] - path[-1]).length / 2
    shape.retint(lambda at, tint: shade(tint, 1 - 0.3 * ((at - middle).length / half) ** 3), first)


def spine(shape: Shape, low: float, high: float, radius: float) -> None:
    count = round((high - low) / 0.036)
    step = (high - low) / count
    for k in range(count):
        z = low + step * k
        y = -0.035 - 0.045 * math.exp(-(((z - 1.37) / 0.13) ** 2))
        path = [(0, y, z + step * share) for share in (0, 0.25, 0.75, 1)]
        shape.tube(path, [radius * share for share in (0.6, 1, 1, 0.6)], 6)
        shape.tube([(0, y, z + step / 2), (0, y - radius * 1.8, z)], [0.012, 0.005], 4)


def pelvis(shape: Shape) -> None:
    spine(shape, 0.95, 1.06, 0.032)
    for side in (-1, 1):
        shape.ball((side * 0.078, -0.022, 1.0), (0.068, 0.036, 0.066))
        ring = [(0.11, -0.01, 0.97), (0.09, 0.03, 0.92), (0.045, 0.05, 0.885), (0, 0.06, 0.91)]
        shape.tube([(side * x, y, z) for x, y, z in ring], [0.03, 0.026, 0.018, 0.018])
    # A red sash makes a player easy to tell from the scenery.
    shape.tint = SASH
    turns = [k * math.tau / 12 for k in range(13)]
    belt = [
        (0.14 * math.cos(at), 0.066 * math.sin(at) - 0.005, 1.0 + 0.02 * math.cos(at))
        for at in turns
    ]
    shape.tube(belt, 0.022, 5)
    shape.ball((-0.1, 0.06, 0.98), (0.032, 0.028, 0.03), 6, 4)
    for x, length in ((-0.125, 0.17), (-0.075, 0.12)):
        tail = [(-0.1, 0.07, 0.98), (x, 0.085, 0.98 - length * 0.7), (x, 0.08, 0.98 - length)]
        shape.tube(tail, [0.012, 0.025, 0.003], 4)


def chest(shape: Shape) -> None:
    spine(shape, 1.26, 1.53, 0.026)
    shape.tube([(0, 0.07, 1.475), (0, 0.102, 1.39), (0, 0.106, 1.29)], [0.022, 0.02, 0.01])
    for side in (-1, 1):
        for k, width in enumerate((0.085, 0.122, 0.143, 0.152, 0.148, 0.132)):
            top, depth = 1.485 - k * 0.039, min(0.092, 0.07 + k * 0.01)
            # The lowest ribs stop short of the breastbone.
            sweep = math.pi * (1 - 0.11 * max(k - 3, 0))
            turns = [sweep * step / 8 for step in range(9)]
            rib = [
                (
                    side * width * math.sin(at),
                    0.012 - depth * math.cos(at),
                    top - 0.035 * math.sin(at * 0.62),
                )
                for at in turns
            ]
            shape.tube(rib, 0.0115, 5)
        long_bone(shape, (side * 0.01, 0.07, 1.478), (side * 0.195, 0, 1.49), 0.011)
        shape.ball((side * 0.115, -0.07, 1.435), (0.058, 0.016, 0.062), 6, 4)


def head(shape: Shape) -> None:
    spine(shape, 1.53, 1.63, 0.022)
    shape.ball((0, 0, HEIGHT - 0.096), (0.094, 0.11, 0.097), 14, 9)
    shape.ball((0, 0.055, 1.648), (0.056, 0.054, 0.042), 10, 5)
    jaw = [(0.07, -0.005, 1.66), (0.064, 0.01, 1.595), (0.042, 0.07, 1.574), (0.016, 0.095, 1.57)]
    shape.tube([*jaw, *((-x, y, z) for x, y, z in reversed(jaw))], 0.015)
    for k in range(-3, 5):
        turn = (k - 0.5) * 0.29
        for z in (1.613, 1.591):
            at = (0.048 * math.sin(turn), 0.052 + 0.048 * math.cos(turn), z)
            shape.box(at, (0.0115, 0.009, 0.018), (0, 0, -turn))
    for side in (-1, 1):
        shape.ball((side * 0.06, 0.062, 1.658), (0.025, 0.032, 0.018), 6, 4)
        brow = [
            (0.004, 0.104, 1.716),
            (0.04, 0.099, 1.73),
            (0.073, 0.066, 1.722),
            (0.077, 0.056, 1.67),
        ]
        shape.tube([(side * x, y, z) for x, y, z in brow], 0.011, 5)
    shape.tint = HOLLOW
    for side in (-1, 1):
        shape.ball((side * 0.039, 0.083, 1.696), (0.029, 0.023, 0.027), 10, 5)
    shape.tube([(0, 0.101, 1.642), (0, 0.101, 1.678)], [0.015, 0.004], 5)
    shape.ball((0, 0.05, 1.603), (0.043, 0.043, 0.018), 8, 3)


def upper_arm(side: int, shape: Shape) -> None:
    shape.ball((side * 0.2, 0, 1.46), (0.038,) * 3)
    long_bone(shape, (side * 0.2, 0, 1.46), (side * 0.23, 0, 1.165), 0.018)


def forearm(side: int, shape: Shape) -> None:
    shape.ball((side * 0.23, 0, 1.16), (0.028,) * 3, 6, 4)
    for y in (-0.015, 0.015):
        long_bone(shape, (side * 0.23, y, 1.15), (side * 0.243, y, 0.91), 0.0105)
    shape.ball((side * 0.245, 0, 0.885), (0.016, 0.035, 0.034), 6, 4)
    for y, length in ((-0.03, 0.12), (-0.01, 0.14), (0.01, 0.15), (0.03, 0.135)):
        joints = [
            (0.246, y * 0.7, 0),
            (0.256, y, 0.45),
            (0.248, y * 1.1, 0.78),
            (0.228, y * 1.1, 1),
        ]
        finger = [(side * x, along, 0.88 - down * length) for x, along, down in joints]
        shape.tube(finger, [0.007, 0.0095, 0.008, 0.005], 4)
    thumb = [(side * 0.243, 0.02, 0.89), (side * 0.234, 0.055, 0.85), (side * 0.222, 0.06, 0.81)]
    shape.tube(thumb, [0.01, 0.01, 0.006], 4)


def thigh(side: int, shape: Shape) -> None:
    shape.ball((side * 0.108, 0, 0.92), (0.04,) * 3)
    long_bone(shape, (side * 0.112, 0, 0.92), (side * 0.1, 0, 0.515), 0.023)


def shin(side: int, shape: Shape) -> None:
    x = side * 0.1
    shape.ball((x, 0.014, 0.51), (0.032, 0.036, 0.032))
    long_bone(shape, (x, 0, 0.5), (x, 0, 0.06), 0.02)
    long_bone(shape, (x + side * 0.033, -0.01, 0.48), (x + side * 0.028, -0.008, 0.07), 0.009)
    shape.ball((x, -0.01, 0.036), (0.036, 0.056, 0.036))
    for k in range(-2, 3):
        toe = x + side * k * 0.019
        path = [
            (x + side * k * 0.009, 0.01, 0.052),
            (toe, 0.11, 0.014),
            (toe, 0.165 - k * 0.009, 0.009),
        ]
        shape.tube(path, [0.012, 0.012, 0.008], 4)


def bones() -> list[Bone]:
    made = [
        Bone("pelvis", None, (0, 0, 0.95), (0, 0, 1.06), pelvis),
        Bone(
            "abdomen",
            "pelvis",
            (0, 0, 1.06),
            (0, 0, 1.26),
            partial(spine, low=1.06, high=1.26, radius=0.031),
        ),
        Bone("chest", "abdomen", (0, 0, 1.26), (0, 0, 1.53), chest),
        Bone("head", "chest", (0, 0, 1.53), (0, 0, 1.8), head),
    ]
    for side, name in ((-1, "left"), (1, "right")):
        shoulder, elbow, hand = (
            (side * 0.2, 0, 1.46),
            (side * 0.23, 0, 1.16),
            (side * 0.25, 0, 0.77),
        )
        hip, knee, ankle = ((side * 0.1, 0, z) for z in (0.93, 0.51, 0.06))
        made += [
            Bone(f"upper_arm_{name}", "chest", shoulder, elbow, partial(upper_arm, side)),
            Bone(f"forearm_{name}", f"upper_arm_{name}", elbow, hand, partial(forearm, side)),
            Bone(f"thigh_{name}", "pelvis", hip, knee, partial(thigh, side)),
            Bone(f"shin_{name}", f"thigh_{name}", knee, ankle, partial(shin, side)),
        ]
    return made


def make() -> None:
    files.new_prefab("skeleton")
    rig = objects.add("Rig", bpy.data.armatures.new("Rig"))
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    shape, groups = Shape(materials.plain("bone", palette.linear(palette.BONE), 0.65)), {}
    for bone in bones():
        edited = rig.data.edit_bones.new(bone.part)
        edited.head, edited.tail, edited["hulken_part"] = bone.head, bone.tail, bone.part
        edited.parent = rig.data.edit_bones[bone.parent] if bone.parent else None
        first, shape.tint = len(shape.points), WHITE
        bone.model(shape)
        groups[bone.part] = range(first, len(shape.points))
    bpy.ops.object.mode_set(mode="OBJECT")
    skin = shape.add("Skeleton")
    skin.parent = skin.modifiers.new("Armature", "ARMATURE").object = rig
    for part, vertices in groups.items():
        skin.vertex_groups.new(name=part).add(list(vertices), 1, "REPLACE")
    files.save("skeleton", __file__, "A rigged skeleton 1.81 m tall, for dummies and players.")
