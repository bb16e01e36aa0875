"""Builds a tile's mesh, with its attributes, and places it."""

import bpy
import bmesh
import numpy as np
import scenes

from .build_nodes import apply
from .estimate import blend_corners

SOLIDS = ("cube", "sphere", "cone", "monkey")
# The property that holds each type's value, and how many parts that has.
STORAGE = {
    "FLOAT_VECTOR": ("vector", 3),
    "FLOAT2": ("vector", 2),
    "FLOAT4": ("vector", 4),
    "FLOAT_COLOR": ("color", 4),
    "BYTE_COLOR": ("color", 4),
    "INT16_2D": ("value", 2),
    "INT32_2D": ("value", 2),
    "QUATERNION": ("value", 4),
}
# Where instances stand. No two are level along any axis, so their faces never share a plane.
POINTS = np.array([(-0.9, -0.5, 0.13), (0.8, 0.45, -0.31)])


def shape(described, name):
    """From -1 to 1, about."""
    kind, mesh = described["kind"], bpy.data.meshes.new(name)
    if kind in SOLIDS:
        _solid(mesh, kind, described.get("cuts", 12))
    elif kind == "cards":
        _cards(mesh)
    else:
        _grid(mesh, described, described.get("cuts", 12 if kind == "dome" else 2))
    if kind == "dome":
        # It is shaded as a ball would be, and has no outline to antialias.
        mesh.shade_smooth()
        normals = _positions(mesh) * 0.68
        normals[:, 2] = np.sqrt(1 - (normals**2).sum(axis=1))
        mesh.normals_split_custom_set_from_vertices(normals)
    elif "shading" in described:
        mesh.shade_smooth()
        if described["shading"] == "by angle":
            mesh.set_sharp_from_angle(angle=0.7)
    else:
        mesh.shade_flat()
    if described.get("is_flipped"):
        mesh.flip_normals()
    return mesh


def pose(target, described):
    """Gives the object that transform, and its mesh the opposite, so that it stays in place."""
    if described:
        set_transform(target, described)
        target.data.transform(target.matrix_basis.inverted())


def set_traits(target, traits):
    """Its settings and custom properties, for Object Info and the Attribute node."""
    apply(target, traits.get("settings", {}))
    for name, value in traits.get("properties", {}).items():
        target[name] = value


def _solid(mesh, kind, cuts):
    made = bmesh.new()
    made.loops.layers.uv.new("UVMap")
    match kind:
        case "cube":
            bmesh.ops.create_cube(made, size=1.4, calc_uvs=True)
        case "sphere":
            sizes = {"u_segments": cuts, "v_segments": cuts * 2 // 3, "radius": 1}
            bmesh.ops.create_uvsphere(made, **sizes, calc_uvs=True)
        case "cone":
            sizes = {"segments": cuts, "radius1": 1, "radius2": 0.4, "depth": 1.5}
            bmesh.ops.create_cone(made, **sizes, cap_ends=True, calc_uvs=True)
        case "monkey":
            bmesh.ops.create_monkey(made, calc_uvs=True)
    made.to_mesh(mesh)
    made.free()


def _grid(mesh, described, cuts):
    steps = np.linspace(-1, 1, cuts + 1)
    x, y = (each.ravel() for each in np.meshgrid(steps, steps))
    uvs = np.column_stack([x, y]) / 2 + 0.5
    uvs += described.get("uv_waves", 0) * np.column_stack([np.sin(5 * y), np.sin(4 * x)])
    z = described.get("hills", 0) * np.sin(4 * x) * np.cos(3 * y)
    z += described.get("height", 0) * (1 - x * x) * (1 - y * y)
    if "bend" in described:
        radius, angle = 0.65 + 0.3 * x, described["bend"] * y
        x, y = radius * np.cos(angle), radius * np.sin(angle)
    starts = [row * (cuts + 1) + column for row in range(cuts) for column in range(cuts)]
    faces = [(at, at + 1, at + cuts + 2, at + cuts + 1) for at in starts]
    _fill(mesh, np.column_stack([x, y, z]), faces, uvs)


def _cards(mesh):
    """Three layers, listed neither from the front nor from the back, each with its UVs turned."""
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    positions = [(*(2 * corner - 1), z) for z in (0, 0.04, -0.04) for corner in corners]
    uvs = np.vstack([np.roll(corners, turn, axis=0) for turn in range(3)])
    _fill(mesh, positions, np.arange(12).reshape(3, 4).tolist(), uvs)


def _fill(mesh, positions, faces, uvs):
    mesh.from_pydata(positions, [], faces)
    mesh.uv_layers.new().uv.foreach_set("vector", uvs[np.ravel(faces)].astype(np.float32).ravel())


def _positions(mesh):
    return np.array([vertex.co for vertex in mesh.vertices])


def _places(mesh, domain):
    positions = _positions(mesh)
    match domain:
        case "POINT":
            return positions
        case "EDGE":
            return positions[[tuple(edge.vertices) for edge in mesh.edges]].mean(axis=1)
        case "FACE":
            return np.array([face.center for face in mesh.polygons])
    # Drawn in toward its face, so that the corners at one vertex differ.
    middles = [face.center for face in mesh.polygons for _ in face.vertices]
    return 0.8 * positions[[loop.vertex_index for loop in mesh.loops]] + 0.2 * np.array(middles)


def add_attribute(target, name, described):
    mesh, kind = target.data, described["type"]
    if kind == "MISSING":
        return
    shares = (_places(mesh, described["domain"])[:, :2] / 2 + 0.5).clip(0, 1)
    if "waves" in described:
        shares = 0.5 - 0.5 * np.cos(np.pi * described["waves"] * shares)
    values = blend_corners(described["values"], *shares.T)
    if kind == "VERTEX_GROUP":
        group = target.vertex_groups.new(name=name)
        # The first vertex is left out of it.
        for at, weight in enumerate(values[1:, 0], 1):
            group.add([at], weight, "REPLACE")
        return
    holder, parts = STORAGE.get(kind, ("value", 1))
    if "INT" in kind or kind == "BOOLEAN":
        values = values.round().astype(bool if kind == "BOOLEAN" else int)
    layer = mesh.attributes.new(name, kind, described["domain"])
    layer.data.foreach_set(holder, values[:, :parts].ravel().tolist())
    if described.get("is_default"):
        mesh.color_attributes.default_color_name = name


def add_modifier(target, described):
    apply(target.modifiers.new(described["type"], described["type"]), described.get("settings", {}))


def set_transform(target, described):
    target.location = described.get("location", (0, 0, 0))
    target.rotation_euler = described.get("rotation", (0, 0, 0))
    target.scale = described.get("scale", (1, 1, 1))


def place(inner, described, name):
    """Returns the object that places `inner` and its children."""
    kind = described["kind"]
    if kind == "parent":
        outer = inner.parent = scenes.add(name)
    elif kind == "collection":
        prefab = _moved_to_prefab(inner, name)
        prefab.instance_offset = (0.2, -0.1, 0.3)
        outer = scenes.instance(prefab)
        outer.name = name
    elif kind == "nodes":
        outer = scenes.add(name, _points(name, with_faces=False))
        _scatter(outer, _moved_to_prefab(inner, name))
    else:
        outer = inner.parent = scenes.add(name, _points(name, with_faces=kind == "faces"))
        outer.instance_type = "FACES" if kind == "faces" else "VERTS"
        outer.show_instancer_for_render = False
    set_transform(outer, described)
    set_traits(outer, described.get("traits", {}))
    return outer


def _moved_to_prefab(root, name):
    prefab = scenes.prefab(name)
    family = [root]
    for each in family:
        family.extend(each.children)
        bpy.context.scene.collection.objects.unlink(each)
        prefab.objects.link(each)
    return prefab


def _points(name, with_faces):
    mesh = bpy.data.meshes.new(name)
    if with_faces:
        triangle = np.array([(0.2, 0, 0), (-0.1, 0.2, 0.05), (-0.1, -0.2, 0.1)])
        corners = np.vstack([POINTS[0] + triangle, POINTS[1] + triangle[:, ::-1]])
        mesh.from_pydata(corners, [], [(0, 1, 2), (3, 4, 5)])
    else:
        mesh.from_pydata(POINTS, [], [])
    return mesh


def _scatter(target, prefab):
    tree, points, result = scenes.geometry_nodes(target)
    source = tree.nodes.new("GeometryNodeCollectionInfo")
    source.inputs["Collection"].default_value = prefab
    scatter = tree.nodes.new("GeometryNodeInstanceOnPoints")
    tree.links.new(points, scatter.inputs["Points"])
    tree.links.new(source.outputs[0], scatter.inputs["Instance"])
    position = tree.nodes.new("GeometryNodeInputPosition")
    tree.links.new(position.outputs[0], scatter.inputs["Rotation"])
    tree.links.new(scatter.outputs[0], result)
