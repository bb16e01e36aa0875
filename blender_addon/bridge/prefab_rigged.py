"""Builds the objects, rigs and actions of a model that keeps its motion.

Blender's importer builds them from the plain copy that `bake import` wrote. Each node and material
of that copy has its index in the custom property `gltf_index`.
"""

from typing import Any

import bpy
import numpy as np

from .facts import Fact
from .prefab_objects import set_links, set_properties

_INDEX = "gltf_index"
# The frame of each action's first key, on which a new scene starts.
FIRST_FRAME = 1


def build_rigged(facts: Fact, collection: Any, materials: list[Any]) -> list[str]:
    """Fills the collection. Returns warnings."""
    bpy.ops.import_scene.gltf(
        filepath=facts["gltf"],
        disable_bone_shape=True,
        import_scene_as_collection=False,
        import_select_created_objects=False,
        # Where the stored pose is the bind pose, it is also upright and at the model's scale.
        guess_original_bind_pose=not facts["is_in_bind_pose"],
    )
    for made in bpy.data.objects:
        for other in made.users_collection:
            other.objects.unlink(made)
        collection.objects.link(made)
    _rejoin_morphed_meshes()
    _replace_materials(materials)
    _set_bone_properties(facts["bones"])
    for action in bpy.data.actions:
        # The bake samples a character on whole frames, and its loops must close on one.
        _place_keys(action, whole_frames=bool(facts["character"]))
    for holder in animated():
        for strip in strips(holder):
            strip.action_frame_start, strip.action_frame_end = strip.action.frame_range
    return _set_object_properties(facts["objects"])


def loop_active_actions() -> None:
    playing = {holder.animation_data.action for holder in animated()} - {None}
    for action in playing:
        for curve in _curves(action):
            curve.modifiers.new("CYCLES")
    if playing:
        end = max(action.frame_range[1] for action in playing)
        # The last key shows the same moment of the loop as the first.
        bpy.context.scene.frame_end = max(FIRST_FRAME, round(end) - 1)


def animated() -> list[Any]:
    """The objects and sets of shape keys that have actions."""
    return [each for each in (*bpy.data.objects, *bpy.data.shape_keys) if each.animation_data]


def strips(holder: Any) -> list[Any]:
    """The importer gives each of a holder's actions a strip in a muted track."""
    tracks = holder.animation_data.nla_tracks if holder.animation_data else []
    return [strip for track in tracks for strip in track.strips]


def _curves(action: Any) -> list[Any]:
    bags = (bag for layer in action.layers for strip in layer.strips for bag in strip.channelbags)
    return [curve for bag in bags for curve in bag.fcurves]


def _rejoin_morphed_meshes() -> None:
    """The importer makes an Empty and a mesh object of a skinned node whose weights are keyed."""
    by_node = {each[_INDEX]: each for each in bpy.data.objects if _INDEX in each}
    for model in [each for each in bpy.data.objects if each.type == "MESH"]:
        node = model.data.pop(_INDEX, None)
        empty = by_node.get(node)
        if empty and empty.type == "EMPTY" and not (empty.children or empty.animation_data):
            name = empty.name
            bpy.data.objects.remove(by_node.pop(node))
            model.name = name
            model[_INDEX] = node


def _replace_materials(materials: list[Any]) -> None:
    for empty in [each for each in bpy.data.materials if _INDEX in each]:
        empty.user_remap(materials[empty[_INDEX]])
        bpy.data.materials.remove(empty)


def _set_bone_properties(by_node: dict[str, Fact]) -> None:
    for rig in (each for each in bpy.data.objects if each.type == "ARMATURE"):
        for posed in rig.pose.bones:
            indices = [holder.pop(_INDEX, None) for holder in (posed, posed.bone)]
            for index in set(indices):
                for key, value in by_node.get(str(index), {}).items():
                    posed.bone[key] = value


def _set_object_properties(objects: list[Fact]) -> list[str]:
    by_node = {each.pop(_INDEX): each for each in bpy.data.objects if _INDEX in each}
    warnings = []
    for facts in objects:
        if all(node in by_node for node in (facts["node"], *facts["links"].values())):
            set_properties(by_node[facts["node"]], facts)
            set_links(facts, by_node)
        elif facts["properties"] or facts["links"]:
            warnings.append(
                f'the properties of "{facts["name"]}" are left out: '
                "it, or what it links to, is a bone"
            )
    return warnings


def _place_keys(action: Any, *, whole_frames: bool) -> None:
    """Moves the first keys from frame 0 to the first frame, and perhaps the last to a whole one."""
    length = action.curve_frame_range[1]
    stretch = max(round(length), 1) / length if whole_frames and length > 0 else 1
    for curve in _curves(action):
        numbers = np.empty((len(curve.keyframe_points), 2), np.float32)
        curve.keyframe_points.foreach_get("co", numbers.ravel())
        numbers[:, 0] = FIRST_FRAME + numbers[:, 0].astype(float) * stretch
        curve.keyframe_points.foreach_set("co", numbers.ravel())
        curve.update()
