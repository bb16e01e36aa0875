"""Scatters instances with Geometry Nodes, and builds a plant to scatter."""

import bpy
import numpy as np
import scenes
from likeness import feed, geometry_node, node
from scenes import material, principled


def scatter(tile, build, into=None):
    made = scenes.add("Scatter", bpy.data.meshes.new("Scatter"), tile.at(), into)
    tree, _, result = scenes.geometry_nodes(made)
    tree.links.new(build(tree).outputs[0], result)
    return made


def on_a_grid(tree, source, span, *, ids=False):
    size = {"Size X": span, "Size Y": span, "Vertices X": 2, "Vertices Y": 2}
    points = geometry_node(tree, "MeshGrid", size)
    if ids:
        index = geometry_node(tree, "InputIndex")
        backward = node(tree, "Math", {0: 90, 1: index}, operation="SUBTRACT")
        points = geometry_node(tree, "SetID", {0: points, "ID": backward})
    return geometry_node(tree, "InstanceOnPoints", {"Points": points, "Instance": source})


def of_object(tree, square):
    return geometry_node(tree, "ObjectInfo", {0: square, "As Instance": True}).outputs["Geometry"]


def random_colours(tree, instances, name, seed):
    colours = tree.nodes.new("FunctionNodeRandomValue")
    colours.data_type = "FLOAT_VECTOR"
    inputs = {0: instances, "Name": name, "Value": feed(colours, {"Seed": seed})}
    return geometry_node(
        tree, "StoreNamedAttribute", inputs, data_type="FLOAT_VECTOR", domain="INSTANCE"
    )


def bush():
    """Lopsided, of 700 triangles. It is red at its foot, and bluer the farther east it stands."""
    rng, made = np.random.default_rng(1), material(specular_ior_level=0)
    texels = np.full((4, 4, 4), (90, 220, 60, 255))
    texels[:2, :, :3], texels[1, 1, 3] = (230, 60, 40), 0
    # Filtered, so few texels would not make a cut-out, and only cut-outs become impostors.
    settings = {"extension": "EXTEND", "interpolation": "Closest"}
    image = node(made, "TexImage", image=scenes.picture("bush.png", texels), **settings)
    east = node(made, "SeparateXYZ", {0: node(made, "NewGeometry").outputs["Position"]})
    share = node(made, "MapRange", {0: east, 1: -9, 2: 9, 4: 0.6})
    colour = node(made, "Mix", {0: share, 6: image, 7: (0.1, 0.2, 0.9, 1)}, data_type="RGBA")
    feed(principled(made), {"Base Color": colour, "Alpha": image.outputs["Alpha"]})
    bent = node(made, "NormalMap", {"Color": (0.5, 0.4, 1, 1)})
    feed(principled(made), {"Normal": bent, "Emission Color": image, "Emission Strength": 0.1})
    outward = rng.normal(size=(700, 1, 3))
    outward /= np.linalg.norm(outward, axis=2, keepdims=True)
    offsets = np.cross(outward, rng.normal(size=(700, 3, 3))) * 0.2
    points = (outward + offsets).reshape(-1, 3)
    mesh = bpy.data.meshes.new("Bush")
    mesh.from_pydata(points * (1, 0.7, 1.2) + (0.4, 0, 1.2), [], np.arange(2100).reshape(-1, 3))
    uvs = np.column_stack([np.full(2100, 0.9), 0.5 - points[:, 2] / 2])
    mesh.uv_layers.new().uv.foreach_set("vector", uvs.ravel())
    mesh.materials.append(made)
    return mesh
