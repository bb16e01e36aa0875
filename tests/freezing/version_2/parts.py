"""What several of the levels are built with."""

import bpy
import numpy as np
import scenes
from likeness import SIDE, node, show
from wiring import role

# Where the recordings are made. Each level's hum is 4 m ahead of it.
EAR = np.array((0, -40, 2))


def paint(*colour, **inputs):
    """Plain paints share one shader, so they cost little to load."""
    return scenes.material("Paint", base_color=(*colour, 1), **inputs)


def match(mode, **properties):
    role(bpy.context.scene, mode=mode, **properties)


def speaker(name, sound, at, **settings):
    made = scenes.add(name, bpy.data.speakers.new(name), at)
    made.data.sound = bpy.data.sounds.load(bpy.path.abspath(f"//../sounds/{sound}"))
    made.data.sound.filepath = f"//../sounds/{sound}"
    for setting, value in settings.items():
        setattr(made.data, setting, value)
    return made


def hum(distance_model):
    """A tone of 400 Hz. A scene has only one distance model, so each level has another."""
    bpy.context.scene.audio_distance_model = distance_model
    falloff = {"distance_reference": 2, "distance_max": 10, "attenuation": 1.5}
    role(speaker("Hum", "400.wav", EAR + np.array((0, 4, 0)), **falloff), loop=True)


def tiles(builders, columns, shape):
    """A grid about the origin. Each builder gets a material and its object, and gives a shader."""
    rows = -(-len(builders) // columns)
    for at, build in enumerate(builders):
        row, column = divmod(at, columns)
        place = (SIDE * (column - (columns - 1) / 2), SIDE * ((rows - 1) / 2 - row), 0)
        material = scenes.material(f"Tile {at}")
        material.node_tree.nodes.remove(scenes.principled(material))
        show(material, build(material, shape(place, material)))


def from_above(columns, rows, pixels):
    """The view of such a grid, with so many pixels to a tile's side."""
    fov = np.degrees(2 * np.arctan(rows * SIDE / 2 / 40))
    return f"--size={columns * pixels}x{rows * pixels} --eye=0,0,40 --look-at=0,0,0 --fov={fov:.2f}"


def math(material, operation, *inputs):
    return node(material, "Math", dict(enumerate(inputs)), operation=operation)


def vector_math(material, operation, *inputs):
    return node(material, "VectorMath", dict(enumerate(inputs)), operation=operation)


def channels(material, *numbers):
    return node(material, "CombineXYZ", dict(enumerate(numbers)))
