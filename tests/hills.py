"""What the likeness tests of inputs share: a curved mesh in an awkward pose, and ways to show a
value as a colour."""

import bpy
import numpy as np
import scenes
from likeness import node, show
from mathutils import Euler, Matrix, Vector

TURNED = Matrix.LocRotScale((0.2, -0.3, 0.1), Euler((0.7, -0.5, 0.9)), (1, 1, 1))
STRETCHED = TURNED @ Matrix.Diagonal((1.6, 0.7, 1.1, 1))
MIRRORED = TURNED @ Matrix.Diagonal((0.8, -1.5, 1.1, 1))


def hill(tile, material, pose=MIRRORED, *, cells=6, height=0.9, behind=False):
    """Covers the tile with no outline to antialias, whatever its object's `pose`. Its UVs are the
    tile's. With `behind`, it is its back that is seen."""
    steps = np.linspace(-1, 1, cells + 1)
    places = [(x, y, height * (1 - x * x) * (1 - y * y)) for y in steps for x in steps]
    firsts = [(cells + 1) * y + x for y in range(cells) for x in range(cells)]
    way = -1 if pose.is_negative != behind else 1
    faces = [(at, at + 1, at + cells + 2, at + cells + 1)[::way] for at in firsts]
    mesh = bpy.data.meshes.new("Hill")
    mesh.from_pydata([pose.inverted() @ Vector(place) for place in places], [], faces)
    mesh.shade_smooth()
    uvs = np.array([places[loop.vertex_index][:2] for loop in mesh.loops]) / 2 + 0.5
    mesh.uv_layers.new(name="UVMap").uv.foreach_set("vector", uvs.ravel())
    mesh.materials.append(material)
    made = scenes.add("Hill", mesh)
    made.matrix_world = Matrix.Translation(tile.at()) @ pose
    return made


def filled_curve(tile, material):
    """Covers the tile, with its origin in a corner."""
    curve = bpy.data.curves.new("Curve", "CURVE")
    curve.dimensions, curve.fill_mode = "2D", "BOTH"
    spline = curve.splines.new("POLY")
    spline.points.add(3)
    spline.points.foreach_set("co", [0, 0, 0, 1, 2, 0, 0, 1, 2, 2, 0, 1, 0, 2, 0, 1])
    spline.use_cyclic_u = True
    curve.materials.append(material)
    return scenes.add("Curve", curve, tile.at(-1, -1))


def output(made, kind, name, inputs=None, **settings):
    return node(made, kind, inputs, **settings).outputs[name]


def coordinates(made, name, **settings):
    return output(made, "TexCoord", name, **settings)


def scaled(made, value, gain=0.5, offset=0.5):
    """By default, from -1 to 1 into what a picture can show."""
    inputs = {
        "Vector": value,
        "Scale": np.resize(gain, 3).tolist(),
        "Location": np.resize(offset, 3).tolist(),
    }
    return node(made, "Mapping", inputs)


def in_bands(made, values):
    """Shows the values side by side, along U. One shader with many is quicker than many shaders."""
    along = node(made, "SeparateXYZ", {0: output(made, "TexCoord", "UV")})
    shown, *others = values
    for at, value in enumerate(others, 1):
        is_past = node(made, "Math", {0: along, 1: at / len(values)}, operation="GREATER_THAN")
        shown = node(made, "Mix", {0: is_past, 6: shown, 7: value}, data_type="RGBA")
    return show(made, shown)


def shared(name, build):
    """The material of that name, which `build` is given the first time."""
    return bpy.data.materials.get(name) or build(scenes.material(name))
