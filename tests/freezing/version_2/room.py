"""A room with bounced light, a reflection probe, glass, and a point to control."""

import math

import bpy
import bmesh
import scenes
from likeness import feed
from wiring import node

from .parts import hum, match, paint

VIEWS = {"inside": "--size=160x100 --eye=0,-1.7,1.5 --look-at=0,1,1.2 --fov=75"}


def _crumpled_screen(material):
    """It has more faces in a cell of the light than that has planes."""
    shape = bmesh.new()
    bmesh.ops.create_grid(shape, x_segments=20, y_segments=20, size=0.4)
    for point in shape.verts:
        point.co.z = 0.04 * math.sin(70 * point.co.x) * math.cos(50 * point.co.y)
    mesh = bpy.data.meshes.new("Screen")
    shape.to_mesh(mesh)
    mesh.materials.append(material)
    scenes.add("Screen", mesh, (1.4, 1.2, 2))


def build():
    match("control_points", score_limit=2, warm_up=0)
    hum("INVERSE")
    scene = bpy.context.scene
    scene.eevee.use_raytracing = True
    feed(scene.world.node_tree.nodes["Background"], {"Color": (0.2, 0.4, 0.9, 1)})
    white = paint(0.8, 0.8, 0.8, roughness=1)
    scenes.box("Floor", (0, 0, -0.1), (4.4, 4.4, 0.2), white)
    # It leaves a strip open to the sky.
    scenes.box("Ceiling", (0, -0.4, 2.7), (4.4, 3.6, 0.2), white)
    for way, colour in (-1, (0.8, 0.1, 0.1)), (1, (0.1, 0.8, 0.1)):
        scenes.box("Side", (2.1 * way, 0, 1.3), (0.2, 4.4, 2.6), paint(*colour, roughness=1))
        scenes.box("End", (0, 2.1 * way, 1.3), (4, 0.2, 2.6), white)
    scenes.box("Mirror", (0.2, 1.9, 1.3), (1.6, 0.1, 1.2), paint(1, 1, 1, metallic=1, roughness=0))
    glass = paint(1, 0.5, 0.2, transmission_weight=1, roughness=0)
    scenes.box("Pane", (-0.7, 1.2, 0.8), (0.8, 0.05, 1.6), glass).rotation_euler.z = -0.5
    # It lights little but the floor, so the rest is lit by what bounces.
    scenes.light("SPOT", 150, (0, 0, 2.4), spot_size=1.2)
    scenes.add("Probe", bpy.data.lightprobes.new("Probe", "SPHERE"), (0, 1, 1.3))
    _crumpled_screen(white)
    # Out of sight, since how the game marks it is free to change.
    node("Corner", (-1.4, -1.4, 1), control_point=True).scale = (0.6, 0.6, 1)
