"""A mirrored door moves as its mirror image, in the game and in the overlay."""

import itertools
import math
import random

import bpy
import programs
import pytest
import scenes
from mathutils import Euler, Matrix, Quaternion, Vector
from wiring import node

from blender_addon import links

SIGNS = list(itertools.product((1, -1), repeat=3))[:-1]


def door(name, place, rest, end):
    """A door at `place`, and an actuator a metre along X. Each is given its rotation."""
    made = scenes.box(name, at=place)
    made.rotation_euler = rest.to_euler()
    timer = node(f"{name} timer", sensor="timer")
    at = Vector(place) + Vector((1, 0, 0))
    actuator = node(f"{name} move", at, actuator="move", input=timer, target=made)
    actuator.rotation_euler = end.to_euler()
    return made, actuator


def assert_turns(level, wanted):
    """`wanted` has each door, its actuator and its turn."""
    scenes.square(side=200)
    bpy.context.view_layer.update()
    assert programs.bake_open_scene()["status"] == "baked"
    movers = {each["name"]: each for each in programs.inspect(level.parent / "baked")["movers"]}
    for made, actuator, turn in wanted:
        rest, end = (Quaternion((w, x, y, z)) for x, y, z, w in movers[made.name]["rotations"])
        assert abs((end @ rest.inverted()).dot(turn)) == pytest.approx(1, abs=1e-5), made.name
        # The overlay's first line starts at the corner with the lowest coordinates.
        corner = made.matrix_world.to_3x3() @ Vector(made.bound_box[0])
        drawn = links.lines([actuator])["pose"][0] - actuator.matrix_world.translation
        assert drawn[:] == pytest.approx((turn @ corner)[:], abs=1e-4), made.name


def turned(dice, most=math.pi):
    axis = Euler([dice.uniform(-3, 3) for _ in range(3)]).to_quaternion() @ Vector((1, 0, 0))
    return Quaternion(axis, dice.uniform(0, most))


def test_a_door_or_an_actuator_with_a_negative_scale_turns_as_their_rotations_say(level):
    dice = random.Random(1)
    wanted = []
    for number, (signs, which) in enumerate(itertools.product(SIGNS, (0, 1))):
        # With two negative parts, a turn of over 90° cannot be told from a smaller one.
        for turn in (Quaternion(), turned(dice, 1.5 if math.prod(signs) > 0 else 3)):
            rest = turned(dice)
            pair = door(f"Door {len(wanted)} {signs}", (3 * number, 9, 5), rest, turn @ rest)
            pair[which].scale = Vector(pair[which].scale) * Vector(signs)
            wanted.append((*pair, turn))
    assert_turns(level, wanted)


def test_a_door_that_is_mirrored_with_its_actuator_turns_the_mirrored_way(level):
    dice = random.Random(2)
    wanted = []
    for axis, way in itertools.product(range(3), ("parent", "matrix", "operator")):
        rest, turn = turned(dice), turned(dice, 3)
        pair = door(f"Door {axis} {way}", (9, 9, 5), rest, turn @ rest)
        mirror = Matrix.Diagonal([-1 if each == axis else 1 for each in range(3)])
        bpy.context.view_layer.update()
        if way == "parent":
            pair[0].parent = pair[1].parent = scenes.add("Mirror")
            pair[0].parent.matrix_world = mirror.to_4x4()
        elif way == "matrix":
            for each in pair:
                each.matrix_world = mirror.to_4x4() @ each.matrix_world
        else:
            for each in bpy.context.scene.objects:
                each.select_set(each in pair)
            bpy.ops.transform.mirror(constraint_axis=[each == axis for each in range(3)])
        wanted.append((*pair, (mirror @ turn.to_matrix() @ mirror).to_quaternion()))
    assert_turns(level, wanted)


def test_a_sliding_door_whose_mirror_is_not_in_its_own_scale_does_not_turn(level):
    wanted = []
    for axis, way in itertools.product(range(3), ("parent", "matrix")):
        made, actuator = door(f"Door {axis} {way}", (9, 9, 5), Quaternion(), Quaternion())
        mirror = Matrix.Diagonal([-1 if each == axis else 1 for each in range(4)])
        bpy.context.view_layer.update()
        if way == "parent":
            made.parent = scenes.add("Mirror")
            made.parent.matrix_world = mirror
        else:
            made.matrix_world = made.matrix_world @ mirror
        wanted.append((made, actuator, Quaternion()))
    assert_turns(level, wanted)


def test_an_actuator_that_is_its_doors_child_shares_the_mirror(level):
    wanted = []
    for signs in SIGNS:
        made, actuator = door(f"Door {signs}", (9, 9, 5), Quaternion(), Quaternion())
        made.scale = signs
        actuator.parent = made
        wanted.append((made, actuator, Quaternion()))
    assert_turns(level, wanted)


def test_however_a_door_is_mirrored_its_turn_is_right_or_is_reported(level):
    dice = random.Random(3)
    wanted = []
    ways = ("own", "actuator's", "parent's", "shared with a child")
    for signs, way, angle in itertools.product([*SIGNS, (-1, -1, -1)], ways, (1, 90, 120, 180)):
        rest = turned(dice)
        turn = Quaternion(rest @ Vector((0, 0, 1)), math.radians(angle + 0.2))
        made, actuator = door(f"Door {len(wanted)}", (9, 9, 5), rest, turn @ rest)
        if way == "parent's":
            made.parent = scenes.add("Mirror")
            made.parent.scale, made.parent.rotation_euler = signs, rest.to_euler()
            made.rotation_euler = (0, 0, 0)
            if math.prod(signs) > 0:
                # That parent is not mirrored: it holds the door half turned.
                turn @= rest @ (rest @ Matrix.Diagonal(signs).to_quaternion()).inverted()
        else:
            (actuator if way == "actuator's" else made).scale = signs
        if way == "shared with a child":
            actuator.parent = made
            actuator.rotation_euler = (0, 0, math.radians(angle + 0.2) * signs[0] * signs[1])
        wanted.append((made.name, turn, (signs, way, angle)))
    scenes.square(side=200)
    findings = programs.bake_open_scene()["findings"]
    movers = {each["name"]: each for each in programs.inspect(level.parent / "baked")["movers"]}
    silent = []
    for name, turn, case in wanted:
        rest, end = (Quaternion((w, x, y, z)) for x, y, z, w in movers[name]["rotations"])
        is_right = abs((end @ rest.inverted()).dot(turn)) > 1 - 1e-5
        if not is_right and not any(f'"{name}"' in each["message"] for each in findings):
            silent.append(case)
    assert silent == []
