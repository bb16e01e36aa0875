"""Reads one evaluated mesh into flat buffers."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .facts import Fact, Send, text

# The attribute types that a material can read: each one's RNA field, width and NumPy type.
LAYOUTS: dict[str, tuple[str, int, type]] = {
    "BOOLEAN": ("value", 1, np.bool_),
    "INT": ("value", 1, np.int32),
    "INT8": ("value", 1, np.int8),
    "INT32_2D": ("value", 2, np.int32),
    "QUATERNION": ("value", 4, np.float32),
    "FLOAT4": ("vector", 4, np.float32),
    "FLOAT": ("value", 1, np.float32),
    "FLOAT2": ("vector", 2, np.float32),
    "FLOAT_VECTOR": ("vector", 3, np.float32),
    "FLOAT_COLOR": ("color", 4, np.float32),
    "BYTE_COLOR": ("color", 4, np.float32),
}
_STRUCTURE = {"position", "material_index", "sharp_face", "custom_normal"}


@contextmanager
def mesh_of(evaluated: Any) -> Iterator[Any]:
    # An object in Edit Mode has an empty `.data`.
    try:
        yield evaluated.to_mesh()
    finally:
        evaluated.to_mesh_clear()


def attribute_names(blocks: Iterable[Any]) -> set[str]:
    """Every name by which a node of these materials and trees asks a mesh for something."""
    trees = (getattr(each, "node_tree", each) for each in blocks)
    nodes = (node for tree in trees if tree for node in tree.nodes)
    fields = {"ATTRIBUTE": "attribute_name", "VERTEX_COLOR": "layer_name", "UVMAP": "uv_map"}
    return {getattr(node, fields[node.type]) for node in nodes if node.type in fields}


def read_geometry(owner: Any, mesh: Any, send: Send, named: set[str], *, weighted: bool) -> Fact:
    """Internal and edge layers are read only if in `named`, the names that shader nodes ask for."""
    attributes = mesh.attributes

    def stored(name: str, field: str, width: int, kind: type) -> NDArray[Any]:
        found = attributes.get(name)
        return bulk(found.data if found else (), field, width, kind)

    slots = stored("material_index", "value", 1, np.int32)
    if slots.any():
        slots = slots[bulk(mesh.loop_triangle_polygons, "value", 1, np.int32)]
    else:
        slots = slots[:0]
    smooth = mesh.normals_domain == "POINT"
    normals = mesh.vertex_normals if smooth else mesh.corner_normals
    render_uv = next((layer.name for layer in mesh.uv_layers if layer.active_render), None)
    layers = [_layer(mesh, each, send) for each in attributes if _is_layer(each, named)]
    layers += _group_layers(
        mesh, [each for each in owner.vertex_groups if each.name in named], send
    )
    return {
        "positions": send(stored("position", "vector", 3, np.float32)),
        "corners": send(stored(".corner_vert", "value", 1, np.int32)),
        "triangles": send(bulk(mesh.loop_triangles, "loops", 3, np.uint32)),
        "slots": send(slots),
        "normals": send(bulk(normals, "vector", 3, np.float32)),
        "normals_on_vertices": smooth,
        "layers": layers,
        "render_uv": render_uv and text(render_uv),
        "render_colour": text(mesh.color_attributes.default_color_name),
        "weights": send(vertex_weights(mesh)) if weighted else None,
    }


def positions_of(mesh: Any) -> NDArray[Any]:
    found = mesh.attributes.get("position") if mesh else None
    return bulk(found.data if found else (), "vector", 3, np.float32).reshape(-1, 3)


def corner_vertices(mesh: Any) -> NDArray[Any]:
    return bulk(mesh.attributes[".corner_vert"].data, "value", 1, np.int32)


def face_sizes(mesh: Any) -> NDArray[Any]:
    """How many corners each face has."""
    return bulk(mesh.polygons, "loop_total", 1, np.uint32).astype(int)


def is_all_sharp(mesh: Any) -> bool:
    """Whether its edges alone make it flat."""
    edges, faces = map(mesh.attributes.get, ("sharp_edge", "sharp_face"))
    if not edges or not bulk(edges.data, "value", 1, np.bool_).all():
        return False
    return not (faces and bulk(faces.data, "value", 1, np.bool_).all())


def vertex_weights(mesh: Any) -> NDArray[Any]:
    """Rows of vertex, group and weight. Blender has no bulk read of these, so this is slow."""
    rows = [(at.index, each.group, each.weight) for at in mesh.vertices for each in at.groups]
    return np.array(rows, np.float32).ravel()


def _group_layers(mesh: Any, groups: list[Any], send: Send) -> Iterator[Fact]:
    if not groups:
        return
    vertices, indices, weights = vertex_weights(mesh).reshape(-1, 3).T
    for group in groups:
        values = np.zeros(len(mesh.vertices), np.float32)
        members = indices == group.index
        values[vertices[members].astype(int)] = weights[members]
        yield {"name": text(group.name), "width": 1, "on_vertices": True, "values": send(values)}


def _is_layer(attribute: Any, named: set[str]) -> bool:
    unusual = attribute.is_internal or attribute.name in _STRUCTURE or attribute.domain == "EDGE"
    return attribute.data_type in LAYOUTS and (attribute.name in named or not unusual)


def _layer(mesh: Any, attribute: Any, send: Send) -> Fact:
    field, width, kind = LAYOUTS[attribute.data_type]
    values = bulk(attribute.data, field, width, kind).astype(np.float32, copy=False)
    if attribute.domain == "FACE":
        values = np.repeat(values.reshape(-1, width), face_sizes(mesh), axis=0).ravel()
    elif attribute.domain == "EDGE":
        # EEVEE gives each corner the value of the edge that leaves it.
        edges = bulk(mesh.loops, "edge_index", 1, np.uint32)
        values = values.reshape(-1, width)[edges].ravel()
    on_vertices = attribute.domain == "POINT"
    return {
        "name": text(attribute.name),
        "width": width,
        "on_vertices": on_vertices,
        "values": send(values),
    }


def bulk(items: Any, field: str, width: int, kind: type) -> NDArray[Any]:
    """A bulk read. It is fast only if `kind` is exactly Blender's own type, signedness included."""
    array: NDArray[Any] = np.empty(len(items) * width, kind)
    if array.size:
        items.foreach_get(field, array)
    return array
