"""Builds rooms, for the tests of bounced light."""

import math

import bpy
import numpy as np
import scenes
from likeness import feed
from mathutils import Matrix

WALL = 0.1
SIDES = {"-x": (0, 0), "+x": (0, 1), "-y": (1, 0), "+y": (1, 1), "-z": (2, 0), "+z": (2, 1)}


def matte(*colour):
    colour = colour or (0.7, 0.7, 0.7)
    return scenes.material("Matte", base_color=(*colour, 1), roughness=1, specular_ior_level=0)


def glowing(colour, strength):
    return scenes.material("Glow", emission_color=(*colour, 1), emission_strength=strength)


def sky(*colour):
    feed(bpy.context.scene.world.node_tree.nodes["Background"], {"Color": (*colour, 1)})


def slab(low, high, material=None, name="Wall"):
    low, high = np.array(low, float), np.array(high, float)
    return scenes.box(name, (low + high) / 2, high - low, material or matte())


def wall(low, high, material=None, hole=None):
    """A slab. A `hole` is the two corners of a box that is cut right through its thinnest side."""
    if hole is None:
        return [slab(low, high, material)]
    low, high, made = list(low), list(high), []
    for axis in sorted(range(3), key=lambda axis: high[axis] - low[axis])[1:]:
        for outer, inner, edge in ((low, high, hole[0][axis]), (high, low, hole[1][axis])):
            if edge != outer[axis]:
                far = [edge if each == axis else inner[each] for each in range(3)]
                made.append(slab(np.minimum(outer, far), np.maximum(outer, far), material))
            outer[axis] = edge
    return made


def room(low, high, material=None, materials=None, holes=None, without=()):
    """Six walls around that open space. The others are by side, such as "+x"."""
    material, made = material or matte(), []
    for side, (axis, is_high) in SIDES.items():
        # No two overlap, since Cycles draws faces that lie in one plane black.
        grown = np.array([WALL if each <= axis else 0 for each in range(3)])
        corners = [np.array(low) - grown, np.array(high) + grown]
        corners[1 - is_high][axis] = (low, high)[is_high][axis]
        if side not in without:
            own = (materials or {}).get(side, material)
            made += wall(*corners, own, (holes or {}).get(side))
    return made


def turn_all(degrees, tilt=0):
    """Turns the whole scene about the origin. Returns what does the same to a point."""
    turn = Matrix.Rotation(math.radians(degrees), 4, "Z")
    turn @= Matrix.Rotation(math.radians(tilt), 4, "X")
    bpy.context.view_layer.update()
    for each in bpy.context.scene.objects:
        each.matrix_world = turn @ each.matrix_world
    return lambda point: tuple(np.array(turn)[:3, :3] @ point)
