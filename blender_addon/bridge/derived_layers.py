"""The layers that EEVEE derives from a mesh: Generated coordinates and MikkTSpace tangents."""

from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from .facts import Fact, Send, text
from .geometry import bulk, corner_vertices, face_sizes, mesh_of, positions_of
from .material_reads import Reads

# `bake/src/facts/geometry.rs` asks for the layers by these names.
_GENERATED = ".hulken_generated"
_TANGENTS = ".hulken_tangents:"


def derived_layers(evaluated: Any, reads: Reads, known: list[Fact], send: Send) -> list[Fact]:
    """The layers that `reads` needs of an object's mesh, and that are not yet among `known`."""
    names = {layer["name"] for layer in known}
    needs_generated = reads.generated and _GENERATED not in names
    uv_maps = [each for each in sorted(reads.tangents) if _TANGENTS + text(each) not in names]
    if not needs_generated and not uv_maps:
        return []
    layers: list[Fact] = []
    with mesh_of(evaluated) as mesh:
        if not len(mesh.polygons):
            return []
        if needs_generated:
            values = send(_generated(mesh).ravel())
            layers.append({"name": _GENERATED, "width": 3, "on_vertices": True, "values": values})
        for uv_map in uv_maps:
            if uv_map and uv_map not in mesh.uv_layers:
                continue
            name = _TANGENTS + text(uv_map)
            values = send(_tangents(mesh, _uvs(evaluated, mesh, uv_map)).ravel())
            layers.append({"name": name, "width": 4, "on_vertices": False, "values": values})
    return layers


def _generated(mesh: Any) -> NDArray[Any]:
    """Each vertex's place in the texture space, before modifiers and shape keys moved it."""
    places = bulk(mesh.vertices, "undeformed_co", 3, np.float32).reshape(-1, 3)
    # EEVEE heeds a Texture Mesh only where modifiers or shape keys have kept the earlier places.
    is_kept = not np.array_equal(places, positions_of(mesh))
    space = mesh.texture_mesh if mesh.texture_mesh and is_kept else mesh
    centre = np.array(space.texspace_location, np.float32)
    half = np.array(space.texspace_size, np.float32)
    with np.errstate(all="ignore"):
        return np.asarray((places - centre) / (2 * half) + 0.5, np.float32)


def _uvs(evaluated: Any, mesh: Any, name: str) -> NDArray[Any]:
    """An empty name is the render UV map's."""
    rendered = next((each for each in mesh.uv_layers if each.active_render), None)
    layer = mesh.uv_layers.get(name) or rendered
    if layer is None:
        return _sphere_uvs(mesh)
    uvs = bulk(layer.uv, "vector", 2, np.float32).reshape(-1, 2)
    # The last bit of a UV may decide how MikkTSpace splits a quad, so it is kept. But a Bevel's
    # differs between evaluations, and is rounded away as the bake does it.
    if any(each.type == "BEVEL" for each in evaluated.modifiers):
        shift = np.copysign(np.float32(64), uvs)
        return np.asarray((uvs + shift) - shift)
    return uvs


def _sphere_uvs(mesh: Any) -> NDArray[Any]:
    """What EEVEE takes tangents from on a mesh with no UV map. No face straddles the seam."""
    x, y, z = (np.nan_to_num(_generated(mesh))[corner_vertices(mesh)] - 0.5).T
    around = np.arctan2(-x, y) / (2 * np.pi)
    sizes = face_sizes(mesh)
    around -= np.round(around - np.repeat(around[np.cumsum(sizes) - sizes], sizes))
    return np.stack([around, np.arctan2(z, np.hypot(x, y)) / np.pi], axis=-1)


def _tangents(mesh: Any, uvs: NDArray[Any]) -> NDArray[Any]:
    """For each corner, the tangent and the bitangent's sign. Blender computes them only for
    triangles and quads, so it is given a copy in which each n-gon is its triangles."""
    corners, sizes = _without_ngons(mesh)
    vertices = corner_vertices(mesh)
    normals = bulk(mesh.corner_normals, "vector", 3, np.float32).reshape(-1, 3)
    tangents = np.zeros((len(vertices), 4), np.float32)
    with bpy.data.temp_data() as scratch:
        copy = scratch.meshes.new("Tangents")
        copy.vertices.add(len(mesh.vertices))
        copy.loops.add(len(corners))
        copy.polygons.add(len(sizes))
        copy.attributes["position"].data.foreach_set("vector", positions_of(mesh).ravel())
        copy.attributes[".corner_vert"].data.foreach_set("value", vertices[corners])
        copy.polygons.foreach_set("loop_start", (np.cumsum(sizes) - sizes).astype(np.uint32))
        custom = copy.attributes.new("custom_normal", "FLOAT_VECTOR", "CORNER")
        custom.data.foreach_set("vector", normals[corners].ravel())
        copy.uv_layers.new(do_init=False).uv.foreach_set("vector", uvs[corners].ravel())
        copy.calc_tangents()
        tangents[corners, :3] = bulk(copy.loops, "tangent", 3, np.float32).reshape(-1, 3)
        tangents[corners, 3] = bulk(copy.loops, "bitangent_sign", 1, np.float32)
    return tangents


def _without_ngons(mesh: Any) -> tuple[NDArray[Any], NDArray[Any]]:
    """The corners of the quads and then of every other face's triangles, and each one's size."""
    sizes = face_sizes(mesh)
    is_quad = sizes == 4
    quads = np.flatnonzero(np.repeat(is_quad, sizes))
    faces = bulk(mesh.loop_triangle_polygons, "value", 1, np.int32)
    triangles = bulk(mesh.loop_triangles, "loops", 3, np.uint32).reshape(-1, 3)[~is_quad[faces]]
    corners = np.concatenate([quads, triangles.ravel()])
    return corners, np.repeat([4, 3], [len(quads) // 4, len(triangles)])
