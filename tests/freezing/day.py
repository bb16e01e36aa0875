"""Outdoors: suns, a sky, fog and AgX, over meshes, instances, water, bodies and logic."""

import bpy
import bmesh
import numpy as np
import scenes
from faults.table import proxy, water
from frozen import SHAPES
from likeness import feed, node, sun
from mathutils import Matrix
from wiring import node as marker
from wiring import role

from . import plain

VIEWS = {
    "whole": "--size=192x120 --eye=0,-26,7 --look-at=0,0,2",
    "low": "--size=192x120 --eye=0,-26,7 --look-at=0,0,2 --quality=low",
    "instances": "--size=192x120 --eye=10,-19,5 --look-at=10,-11,0.5 --fov=50",
    "bodies": "--size=192x64 --eye=7,-6,3 --look-at=7,0,0.6 --fov=30",
    "door": "--size=128x80 --eye=1.8,-11.2,1 --look-at=-10,0,0 --fov=30",
    "dummy": "--size=96x128 --eye=-5,3,1.2 --look-at=-5,5,1.1 --fov=55",
    "underwater": "--size=128x80 --eye=-15,-17,1 --look-at=-15,-10,0.5",
}


def _paint(name, *colour, **inputs):
    return scenes.material(name, base_color=(*colour, 1), **inputs)


def _smooth(name, shape, material):
    mesh = bpy.data.meshes.new(name)
    shape.to_mesh(mesh)
    mesh.shade_smooth()
    mesh.materials.append(material)
    # Its collision would be most of the world file.
    material["hulken_collide"] = False
    return mesh


def _light():
    scene = bpy.context.scene
    scene.view_settings.view_transform = "AgX"
    # A sky is stored at one size whatever it is made of, and broad patches take git little room.
    rows = [[(60, 110, 220)] * 8, [(150, 190, 240)] * 8, [(90, 80, 60)] * 8, [(40, 40, 30)] * 8]
    rows[1][2] = (255, 170, 90)
    image = scenes.picture("sky.png", rows)
    sky = node(scene.world, "TexEnvironment", image=image, interpolation="Closest")
    feed(scene.world.node_tree.nodes["Background"], {"Color": sky})
    role(scene.world, fog_density=0.006)
    sun(50, 60, energy=4, color=(1, 0.9, 0.8))
    sun(65, -70, energy=1, color=(0.3, 0.5, 1), use_shadow=False, angle=0.05)


def _hills():
    """More triangles than one chunk holds."""
    shape = bmesh.new()
    bmesh.ops.create_grid(shape, x_segments=65, y_segments=65, size=32.5)
    for corner in shape.verts:
        x, y, _ = corner.co
        corner.co.z = round(3 * np.sin(x / 6) * np.cos(y / 9) + y / 5, 2)
    scenes.add("Hills", _smooth("Hills", shape, _paint("Hills", 0.3, 0.2, 0.1)), (0, 63, 6))


def _balls():
    """One mesh with every level of detail, from near to far."""
    shape = bmesh.new()
    bmesh.ops.create_uvsphere(shape, u_segments=56, v_segments=28, radius=1.5)
    mesh = _smooth("Ball", shape, _paint("Ball", 0.9, 0.7, 0.3, metallic=1, roughness=0.15))
    for at in (-5, -19, 4.5), (-8, -4, 6), (6, 25, 12):
        scenes.add("Ball", mesh, at)


def _instances():
    """A lopsided prefab as it is, mirrored, sheared, and casting no shadow."""
    step, red = scenes.prefab("Step"), _paint("Step", 0.7, 0.05, 0.03)
    red.use_backface_culling = True
    scenes.box("Tread", (0, 0, 0.25), (2, 2, 0.5), red, into=step)
    scenes.box("Post", (0.7, 0, 1.5), (0.6, 2, 2), red, into=step)
    scenes.instance(step, (5.5, -11, 0))
    scenes.instance(step, (8.5, -11, 0)).scale.x = -1
    sheared = scenes.instance(step)
    sheared.parent = scenes.add("Shear", at=(11.5, -11, 0))
    sheared.matrix_parent_inverse = Matrix.Shear("XY", 4, (0, 0.6))
    scenes.box("Shadowless", (14.5, -11, 1), (1, 2, 2), red).visible_shadow = False


def _carried():
    for at, shape in enumerate(SHAPES):
        paint = _paint(shape, 0.1, 0.2 * at, 0.8 - 0.2 * at)
        body = scenes.rigid_body(
            scenes.box(shape, (3 + 2 * at, 0, 0.6), material=paint), shape=shape
        )
        body.mass, body.friction, body.restitution = 2 + at, 0.1 * (at + 3), 0.1 * at
    plain.logic()
    objects = bpy.data.objects
    objects["Door"].data.transform(Matrix.Diagonal((4, 1, 1.8, 1)))
    objects["Door"].data.materials.append(_paint("Door", 0.9, 0.4, 0))
    objects["Flask"].data.materials.append(_paint("Flask", 0, 0.8, 0.8))
    objects["move"].rotation_euler.z = 0.5
    marker("handle", sensor="used").parent = objects["Door"]
    marker("Dummy", (-5, 5, 2), dummy=True)
    # The usual tables have every other pose and action.
    marker("Sentry", (-25, -25, 0), character="guard", states="wait 5 crouch none wait")
    marker("Hunter", (28, -28, 0), character="guard", target=marker("Beat", (28, -25, 0)))


def build():
    _light()
    scenes.square(side=60, material=_paint("Ground", 0.1, 0.3, 0.08, roughness=0.9))
    _hills()
    _balls()
    _instances()
    _carried()
    water(at=(-15, -14, 0.5), size=(6, 8, 3))
    scenes.box("Rock", (-15.5, -14, 0.5), material=_paint("Rock", 0.9, 0.9, 0.9))
    proxy(scenes.box("Ledge", (20, 10, 1), (2, 2, 2)))
