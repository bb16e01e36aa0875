"""Gives a material's faces a UV layout with no overlaps, for baking."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from typing import Any

import bpy
import bmesh
import numpy as np
from mathutils.bvhtree import BVHTree
from numpy.typing import NDArray

from .fix_error import FixError
from .rendering import temporary

_OVERLAP_SAMPLES = 2000
_MAX_UV_MAPS = 8


def users(material: Any) -> list[Any]:
    """One object for each mesh that has faces of the material."""
    by_mesh: dict[Any, Any] = {}
    for each in bpy.data.objects:
        if each.users and any(slot.material == material for slot in each.material_slots):
            if each.type != "MESH":
                raise FixError(
                    f"{each.name} uses {material.name} and is not a mesh. "
                    "Choose Object > Convert > Mesh"
                )
            if _faces(material, each):
                by_mesh.setdefault(each.data, each)
    if not by_mesh:
        raise FixError(
            f"no mesh has faces of {material.name} before its modifiers. "
            "Apply the modifier that sets the material"
        )
    return list(by_mesh.values())


def area(material: Any, objects: list[Any]) -> float:
    """The approximate area of the material's faces, in square metres."""
    return float(
        sum(
            sum(face.area for face in _faces(material, each)) * each.matrix_world.median_scale**2
            for each in objects
        )
    )


def render_uv(mesh: Any) -> Any:
    return next((layer for layer in mesh.uv_layers if layer.active_render), None)


def lay_out(material: Any, objects: list[Any], gap: float, undo: ExitStack) -> str:
    """Adds a UV map and returns its name, or "" if the render UV map will do. `undo` removes it."""
    if _has_room(material, objects):
        return ""
    for each in objects:
        if not each.data.is_editable or len(each.data.uv_layers) >= _MAX_UV_MAPS:
            raise FixError(
                f"{each.name} cannot be given another UV map. "
                "Unwrap it so that no faces overlap, with UV > Smart UV Project"
            )
    unwrapped = _unwrap(material, objects, gap)
    taken = {attribute.name for each in objects for attribute in each.data.attributes}
    names = (f"Baked {number}" if number > 1 else "Baked" for number in count(1))
    name = next(each for each in names if each not in taken)
    for each in objects:
        mesh = each.data
        corners = [corner for face in _faces(material, each) for corner in face.loop_indices]
        uvs = np.zeros((len(mesh.loops), 2), np.float32)
        uvs[corners] = unwrapped[: len(corners)]
        unwrapped = unwrapped[len(corners) :]
        mesh.uv_layers.new(name=name, do_init=False).uv.foreach_set("vector", uvs.ravel())
        undo.callback(lambda layers: layers.remove(layers[name]), mesh.uv_layers)
    return name


@contextmanager
def working_in(scene: Any, objects: list[Any]) -> Iterator[None]:
    """Points operators at these objects of a scene that no window shows."""
    layer = scene.view_layers[0]
    layer.update()
    layer.objects.active = objects[0]
    for each in objects:
        each.select_set(True, view_layer=layer)
    with bpy.context.temp_override(
        scene=scene,
        view_layer=layer,
        object=objects[0],
        active_object=objects[0],
        selected_objects=objects,
        selected_editable_objects=objects,
    ):
        yield


def _faces(material: Any, owner: Any) -> list[Any]:
    slots = {at for at, slot in enumerate(owner.material_slots) if slot.material == material}
    return [face for face in owner.data.polygons if face.material_index in slots]


def _uvs(layer: Any) -> NDArray[np.float32]:
    uvs = np.empty(len(layer.uv) * 2, np.float32)
    layer.uv.foreach_get("vector", uvs)
    return uvs.reshape(-1, 2)


def _has_room(material: Any, objects: list[Any]) -> bool:
    """Whether the render UVs lie within 0 to 1, and no two faces overlap in them."""
    parts = []
    for each in objects:
        if (layer := render_uv(each.data)) is None:
            return False
        faces = {face.index for face in _faces(material, each)}
        corners = [one.loops[:] for one in each.data.loop_triangles if one.polygon_index in faces]
        parts.append(_uvs(layer)[corners])
    triangles = np.concatenate(parts)
    flat = np.abs(np.linalg.det(triangles[:, 1:] - triangles[:, :1])) < 1e-12
    if triangles.min() < -1e-4 or triangles.max() > 1 + 1e-4 or flat.mean() > 0.02:
        return False
    points = np.pad(triangles[~flat], ((0, 0), (0, 0), (0, 1)))
    corners = np.arange(len(points) * 3).reshape(-1, 3).tolist()
    tree = BVHTree.FromPolygons(points.reshape(-1, 3).tolist(), corners)
    centres = points.mean(axis=1)[:: len(points) // _OVERLAP_SAMPLES + 1]
    return all(len(tree.find_nearest_range(centre, 1e-6)) <= 1 for centre in centres.tolist())


def _unwrap(material: Any, objects: list[Any], gap: float) -> NDArray[np.float32]:
    """UVs for the corners of all the material's faces, in their order, packed together."""
    points: list[Any] = []
    faces: list[list[int]] = []
    for each in objects:
        faces += [[len(points) + at for at in face.vertices] for face in _faces(material, each)]
        scale = each.matrix_world.to_scale()
        points += [vertex.co * scale for vertex in each.data.vertices]
    with ExitStack() as undo:
        scene = undo.enter_context(temporary(bpy.data.scenes, "Hulken unwrap"))
        mesh = undo.enter_context(temporary(bpy.data.meshes, "Hulken unwrap"))
        mesh.from_pydata(points, [], faces)
        joined = undo.enter_context(temporary(bpy.data.objects, "Hulken unwrap", mesh))
        scene.collection.objects.link(joined)
        with working_in(scene, [joined]), bpy.context.temp_override(edit_object=joined):
            bpy.ops.object.mode_set(mode="EDIT")
            try:
                for face in bmesh.from_edit_mesh(mesh).faces:
                    face.select = True
                bpy.ops.uv.smart_project(margin_method="FRACTION", island_margin=gap / 2)
            finally:
                bpy.ops.object.mode_set(mode="OBJECT")
        return _uvs(mesh.uv_layers[0])
