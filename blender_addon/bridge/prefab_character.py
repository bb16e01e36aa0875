"""Makes a character of an imported model: stands it at the origin, and chooses its actions."""

import math
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix
from numpy.typing import NDArray

from .character_actions import guess_action
from .facts import Fact
from .prefab_rigged import animated, strips

# glTF's front is Blender's -Y, and a character's is +Y.
_HALF_TURN = Matrix.Rotation(math.pi, 4, "Z")


class RefusedError(Exception):
    """The model cannot be a character."""


def make_character(facts: Fact) -> tuple[list[Fact], list[str]]:
    """Returns the actions that it chose, and warnings."""
    rig = _only_armature()
    placed = rig.matrix_world.copy()
    rig.parent = None
    rig.matrix_world = placed
    warnings = _remove_all_but_the_body(rig)
    _stand(rig, facts["height"])
    chosen = _choose_actions(rig, facts["actions"])
    _play(rig, bpy.data.actions.get(chosen.get("stand", "")))
    return [{"purpose": use, "action": name} for use, name in chosen.items()], warnings


def _only_armature() -> Any:
    rigs = [each for each in bpy.data.objects if each.type == "ARMATURE"]
    if len(rigs) != 1:
        names = ", ".join(f'"{each.name}"' for each in rigs)
        found = f"{len(rigs)}: {names}" if rigs else "none"
        raise RefusedError(f"a character needs exactly one armature, and it has {found}")
    return rigs[0]


def _remove_all_but_the_body(rig: Any) -> list[str]:
    body = {rig}
    for child in rig.children:
        if child.parent_type == "BONE" or any(each.type == "ARMATURE" for each in child.modifiers):
            body |= {child, *child.children_recursive}
    warnings = []
    for each in list(bpy.data.objects):
        mesh = each.data if each.type == "MESH" else None
        if each not in body:
            if mesh or any(key.startswith("hulken_") for key in each.keys()):  # noqa: SIM118
                warnings.append(f'"{each.name}" is left out: no bone moves it')
        elif each.get("hulken_collision") == 1:
            warnings.append(f'"{each.name}" is left out: it is a collision proxy')
        else:
            continue
        bpy.data.objects.remove(each)
        if mesh and not mesh.users:
            bpy.data.meshes.remove(mesh)
    return warnings


def _stand(rig: Any, height: float) -> None:
    points = _points_at_rest(rig)
    if not len(points) or np.ptp(points[:, 2]) == 0:
        raise RefusedError("its bones move no mesh that has any height")
    soles = points[:, 2].min()
    scale = height / np.ptp(points[:, 2])
    x, y = _middle(rig)
    turned = Matrix.Scale(scale, 4) @ _HALF_TURN @ Matrix.Translation((-x, -y, -soles))
    rig.matrix_world = turned @ rig.matrix_world


def _middle(rig: Any) -> tuple[float, float]:
    """The X and Y of the bone from which the body branches, which is the hips in the usual rigs."""
    weighted = {group.name for each in rig.children for group in _used_groups(each)}
    weighted |= {each.parent_bone for each in rig.children}

    def carries(bone: Any) -> bool:
        return any(each.name in weighted for each in (bone, *bone.children_recursive))

    bones = [each for each in rig.data.bones if not each.parent and carries(each)]
    while len(bones) == 1 and bones[0].name not in weighted:
        bones = [each for each in bones[0].children if carries(each)]
    heads = [rig.matrix_world @ each.head_local for each in bones] or [rig.matrix_world.translation]
    x, y, _ = np.mean(heads, axis=0)
    return x, y


def _used_groups(model: Any) -> list[Any]:
    if model.type != "MESH":
        return []
    used = {each.group for vertex in model.data.vertices for each in vertex.groups if each.weight}
    return [model.vertex_groups[at] for at in used]


def _points_at_rest(rig: Any) -> NDArray[Any]:
    """Every vertex in the world's space, with the rig in its rest position."""
    rig.data.pose_position = "REST"
    graph = bpy.context.evaluated_depsgraph_get()
    found = [np.empty((0, 3))]
    for model in (each.evaluated_get(graph) for each in bpy.data.objects if each.type == "MESH"):
        points = np.empty((len(model.data.vertices), 3), np.float32)
        model.data.vertices.foreach_get("co", points.ravel())
        matrix = np.array(model.matrix_world)
        found.append(points @ matrix[:3, :3].T + matrix[:3, 3])
    rig.data.pose_position = "POSE"
    return np.concatenate(found)


def _choose_actions(rig: Any, wishes: list[Fact]) -> dict[str, str]:
    """Writes the action for each use onto the rig, unless the model states one itself."""
    actions = [strip.action for strip in strips(rig)]
    chosen = {}
    for wish in wishes:
        key = wish["key"]
        if key not in rig and (action := guess_action(wish["names"], actions)):
            rig[key] = action.name
        if any(action.name == rig.get(key) for action in actions):
            chosen[wish["use"]] = rig[key]
    # A rig with parts and no such property would be taken for a fitted dummy.
    if not chosen and any("hulken_part" in bone for bone in rig.data.bones):
        rig["hulken_action_stand"] = rig.get("hulken_action_stand", "")
    return chosen


def _play(rig: Any, action: Any) -> None:
    """Makes `action` the only one that is active. With None, the rig is left at rest."""
    for holder in animated():
        slots = [strip.action_slot for strip in strips(holder) if strip.action == action]
        holder.animation_data.action = action if slots else None
        if slots:
            holder.animation_data.action_slot = slots[0]
    if action is None:
        for bone in rig.pose.bones:
            bone.matrix_basis.identity()
    else:
        bpy.context.scene.frame_end = round(action.frame_range[1])
