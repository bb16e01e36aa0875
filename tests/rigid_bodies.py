"""Builds rigid bodies and constraints, and plays them in the game or in Blender."""

import itertools
import math

import bpy
import bmesh
import numpy as np
import programs
import pytest
import scenes
from keyframes import key
from mathutils import Matrix, Vector
from wiring import rehearse, step

GRAVITY = 9.81
FPS = 24
SUBSTEPS = 10
# Of a constraint above the floor, in metres.
HEIGHT = 5
LOWER, UPPER = -0.2, 0.6
X, Y, Z = np.eye(3)


def in_the_game(*seconds):
    """Where each body of the open level is at each time, by name."""
    baked = scenes.save().parent / "baked"
    outcome = programs.bake_open_scene()
    assert (outcome["status"], outcome["findings"]) == ("baked", [])
    names = [each["name"] for each in programs.inspect(baked)["bodies"]]
    after = rehearse(baked, *map(step, np.diff([0, *seconds]).tolist()))
    return [
        {name: np.array(each["position"]) for name, each in zip(names, at["bodies"], strict=True)}
        for at in after
    ]


def in_blender(*seconds):
    scene = bpy.context.scene
    frames = [round(time * FPS) for time in seconds]
    after = []
    for frame in range(max(frames) + 1):
        scene.frame_set(scene.frame_start + frame)
        if frame in frames:
            after.append({o.name: np.array(o.matrix_world.translation) for o in scene.objects})
    return after


def assign(target, settings):
    for name, value in settings.items():
        setattr(target, name, value)


def body(name="Crate", at=(0, 0, 2), size=(1, 1, 1), kind="ACTIVE", shape="BOX", **settings):
    made = scenes.box(name, at, size)
    assign(scenes.rigid_body(made, kind, shape), settings)
    return made


def ball(at, name="Ball", **settings):
    """Its radius is 0.15 m."""
    return body(name, at, (0.3, 0.3, 0.3), shape="SPHERE", **settings)


def weight(name, at, damping=0, **settings):
    return body(name, at, (0.4,) * 3, linear_damping=damping, angular_damping=damping, **settings)


def post(at):
    """A Passive body for a constraint at that place to hold on to, out of the way above it."""
    return body("Post", at + 3 * Z, (0.2, 0.2, 0.2), "PASSIVE")


def constrain(kind, first, second, at, axis="x", along=X, **settings):
    """A constraint that is turned so that its `axis` points `along` a direction."""
    made = scenes.add("Constraint", at=at)
    own = Vector(np.eye(3)["xyz".index(axis)])
    made.rotation_euler = own.rotation_difference(Vector(along)).to_euler()
    bpy.context.view_layer.objects.active = made
    bpy.ops.rigidbody.constraint_add(type=kind)
    assign(made.rigid_body_constraint, {"object1": first, "object2": second, **settings})
    return made


def limit(freedom, lower=LOWER, upper=UPPER):
    """`freedom` is as in Blender's names, such as `ang_z`."""
    name = f"limit_{freedom}"
    return {f"use_{name}": True, f"{name}_lower": lower, f"{name}_upper": upper}


def locked(but):
    """The settings of a Generic constraint that leaves one freedom."""
    settings = {}
    for way, axis in itertools.product(("lin", "ang"), "xyz"):
        if f"{way}_{axis}" != but:
            settings |= limit(f"{way}_{axis}", 0, 0)
    return settings


def cup(name, at, turn=0, **settings):
    """It is 2 m wide and 1 m high, and its walls and its bottom are 0.2 m thick."""
    made = body(name, at, (2, 2, 1), **settings)
    shape = bmesh.new()
    shape.from_mesh(made.data)
    top = max(shape.faces, key=lambda face: face.calc_center_median().z)
    bmesh.ops.inset_individual(shape, faces=[top], thickness=0.2, use_even_offset=True)
    bmesh.ops.inset_individual(shape, faces=[top], depth=-0.8)
    shape.transform(Matrix.Rotation(turn, 4, "Z"))
    shape.to_mesh(made.data)
    return made


def table(at=(0, 0, 2)):
    """Its top is 0.2 m thick about its origin, and its legs end 1.1 m below that."""
    parent = body("Table", at, (0.1, 0.1, 0.1), shape="COMPOUND", mass=10)
    body("Top", (0, 0, 0), (2, 2, 0.2)).parent = parent
    for x, y in itertools.product((-0.9, 0.9), repeat=2):
        body("Leg", (x, y, -0.6), (0.2, 0.2, 1)).parent = parent
    return parent


def as_prefab(*objects):
    prefab = scenes.prefab()
    for each in objects:
        bpy.context.scene.collection.objects.unlink(each)
        prefab.objects.link(each)
    return prefab


def two_instances(prefab):
    """First is at X = 10. Second is at X = 20, and turned by half a turn."""
    scenes.instance(prefab, (10, 0, 0)).name = "First"
    second = scenes.instance(prefab, (20, 0, 0))
    second.name, second.rotation_euler.z = "Second", math.pi


def ram(kind="PASSIVE"):
    """Goes from X = -2 to X = 1 in 2 s."""
    made = body("Ram", (-2, 0, 0.6), (1, 3, 1), kind, kinematic=True)
    key(made, "location", {1: -2, 1 + 2 * FPS: 1}, index=0)


def collections(*numbers):
    return [number in numbers for number in range(20)]


@pytest.fixture
def floor(level):
    bpy.data.objects["Spawn"].location.y = -30
    return body("Floor", (0, 0, -0.5), (100, 100, 1), "PASSIVE")


@pytest.fixture(params=[in_the_game, in_blender], ids=["game", "blender"])
def play(request, floor):
    return request.param
