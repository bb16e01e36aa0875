"""Builds a prefab from a model that `bake import` has read.

Each mesh's folder `arrays` holds three files of rows:
    vertices    float32: position 3, normal 3 (zero if flat), colour 4, and four glTF UVs
    triangles   int32: three vertices and a material
    weights     float32: for each vertex of a rigged model, each bone's share
"""

from pathlib import Path
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from .facts import Fact, Send
from .prefab_character import RefusedError, make_character
from .prefab_material import COLOURS, Images, build_material, uv_name
from .prefab_objects import build_objects
from .prefab_rigged import FIRST_FRAME, build_rigged, loop_active_actions

_VERTEX_FLOATS = 18


def handle(request: Fact, _send: Send) -> Fact:
    """Answers as `Answer` in `bake/src/import/prefab.rs` reads it."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = bpy.context.scene
    name = request["name"]
    scene.view_settings.view_transform = "Standard"
    collection = bpy.data.collections.new(name)
    scene.collection.children.link(collection)
    images = Images(Path(request["path"]).parent)
    materials = [build_material(each, images) for each in request["materials"]]

    def build_mesh(name: str, facts: Fact) -> Any:
        coloured = any(request["materials"][at]["coloured"] for at in facts["materials"])
        mesh = _read_mesh(name, facts, coloured=coloured)
        for at in facts["materials"]:
            mesh.materials.append(materials[at])
        return mesh

    if joined := request["mesh"]:
        model = bpy.data.objects.new(name, build_mesh(name, joined))
        collection.objects.link(model)
        if bones := request["bones"]:
            weights = np.fromfile(Path(joined["arrays"]) / "weights", np.float32)
            rig = _rig(f"{name} rig", bones, collection)
            _skin(model, rig, bones, weights.reshape(-1, len(bones)))
    build_objects(request["objects"], collection, build_mesh)
    actions: list[Fact] = []
    warnings = []
    if rigged := request["rigged"]:
        warnings += build_rigged(rigged, collection, materials)
        if rigged["character"]:
            try:
                actions, more = make_character(rigged["character"])
            except RefusedError as error:
                return {"refused": str(error)}
            warnings += more
        else:
            loop_active_actions()
        scene.frame_set(FIRST_FRAME)
    bpy.context.preferences.filepaths.save_version = 0
    bpy.ops.wm.save_as_mainfile(filepath=request["path"], compress=True, relative_remap=False)
    triangles = sum(len(each.data.polygons) for each in collection.objects if each.type == "MESH")
    return {"built": {"triangles": triangles, "warnings": warnings, "actions": actions}}


def _read_mesh(name: str, facts: Fact, *, coloured: bool) -> Any:
    arrays = Path(facts["arrays"])
    vertices = np.fromfile(arrays / "vertices", np.float32).reshape(-1, _VERTEX_FLOATS)
    triangles = np.fromfile(arrays / "triangles", np.int32).reshape(-1, 4)
    mesh = _mesh(name, vertices, triangles)
    corners = triangles[:, :3].ravel()
    for number in range(facts["uv_sets"]):
        uvs = vertices[corners, 10 + 2 * number : 12 + 2 * number] * (1, -1) + (0, 1)
        layer = mesh.uv_layers.new(name=uv_name(number))
        layer.uv.foreach_set("vector", uvs.astype(np.float32).ravel())
    if coloured:
        colours = mesh.color_attributes.new(COLOURS, "FLOAT_COLOR", "POINT")
        colours.data.foreach_set("color", vertices[:, 6:10].ravel())
        mesh.color_attributes.default_color_name = COLOURS
        mesh.color_attributes.active_color_name = COLOURS
    return mesh


def _mesh(name: str, vertices: NDArray[Any], triangles: NDArray[Any]) -> Any:
    mesh = bpy.data.meshes.new(name)
    count = len(triangles)
    mesh.vertices.add(len(vertices))
    mesh.vertices.foreach_set("co", vertices[:, :3].ravel())
    mesh.loops.add(3 * count)
    mesh.loops.foreach_set("vertex_index", triangles[:, :3].ravel())
    mesh.polygons.add(count)
    mesh.polygons.foreach_set("loop_start", np.arange(0, 3 * count, 3, dtype=np.int32))
    mesh.polygons.foreach_set("material_index", triangles[:, 3].ravel())
    normals = vertices[:, 3:6]
    smooth = np.asarray(normals.any(axis=1))[triangles[:, 0]]
    mesh.polygons.foreach_set("use_smooth", smooth)
    mesh.update(calc_edges=True)
    if smooth.any():
        mesh.normals_split_custom_set_from_vertices(normals)
    return mesh


def _rig(name: str, bones: list[Fact], collection: Any) -> Any:
    armature = bpy.data.armatures.new(name)
    rig = bpy.data.objects.new(name, armature)
    collection.objects.link(rig)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for bone in bones:
        made = armature.edit_bones.new(bone["part"])
        made.head = bone["head"]
        made.tail = bone["tail"]
        if bone["parent"] is not None:
            made.parent = armature.edit_bones[bones[bone["parent"]]["part"]]
        made["hulken_part"] = bone["part"]
        if bone["source"]:
            made["gltf_bone"] = bone["source"]
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig


def _skin(model: Any, rig: Any, bones: list[Fact], weights: NDArray[Any]) -> None:
    model.parent = rig
    model.modifiers.new("Armature", "ARMATURE").object = rig
    for bone, shares in zip(bones, weights.T, strict=True):
        group = model.vertex_groups.new(name=bone["part"])
        for vertex in np.flatnonzero(shares):
            group.add([int(vertex)], float(shares[vertex]), "REPLACE")
