"""Picks a character's action for each use, and samples its poses."""

import math
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from . import animation, recording
from .facts import Fact, Send, text
from .rendering import temporary
from .skeletons import local_poses
from .transforms import Matrices, packed


def read_actions(rig: Any, wishes: Fact, send: Send) -> Fact:
    """`actions` and `unknown_actions` of a `Skeleton`."""
    candidates = _candidates(rig)
    chosen = {}
    unknown = []
    for wish in wishes["actions"]:
        named = rig.get(wish["key"])
        if named is None:
            action = guess_action(wish["names"], candidates)
        else:
            action = _named(rig, named, candidates)
            if action is None and named != "":
                unknown.append(wish["use"])
        if action:
            chosen[wish["use"]] = action
    facts = {}
    if chosen and rig.data.bones:
        known = {*candidates, *chosen.values()}
        keyed = {name for it in known for name in _keyed_bones(rig, it, _slot(rig, it))}
        with _stand_in(rig) as (scene, copy):
            for action in dict.fromkeys(chosen.values()):
                # No action leaves its pose behind. A bone that none keys keeps the designer's.
                for name in keyed:
                    copy.pose.bones[name].matrix_basis = Matrix()
                poses = _sample(scene, copy, action, _slot(rig, action), wishes["most_frames"])
                facts[action] = {"name": text(action.name), "poses": send(packed(poses).ravel())}
    actions = {use: facts[action] for use, action in chosen.items() if action in facts}
    return {"actions": actions, "unknown_actions": unknown}


def _assigned(rig: Any) -> list[Any]:
    """What holds an action and a slot for it: its animation data, and its strips."""
    holders = (rig.animation_data, *animation.strips(rig))
    return [each for each in holders if each and each.action]


def _candidates(rig: Any) -> list[Any]:
    own = [each.action for each in _assigned(rig)]
    # An override is local, and its actions are still its library's.
    libraries = {rig.library, rig.override_library and rig.override_library.reference.library}
    libraries -= {None} if rig.library else set()
    others = (each for each in bpy.data.actions if each.library in libraries and each not in own)
    return own + [each for each in others if _slot(rig, each)]


def _slot(rig: Any, action: Any) -> Any:
    """The slot that the rig already uses, or else the one that keys most of its bones."""
    for holder in _assigned(rig):
        if holder.action == action and holder.action_slot:
            return holder.action_slot

    def keyed_bones(slot: Any) -> int:
        return len(_keyed_bones(rig, action, slot))

    slots = (each for each in action.slots if each.target_id_type in ("OBJECT", "UNSPECIFIED"))
    best = max(slots, key=lambda it: (keyed_bones(it), it.name_display == rig.name), default=None)
    return best if best and keyed_bones(best) else None


def _keyed_bones(rig: Any, action: Any, slot: Any) -> list[str]:
    paths = {curve.data_path.rpartition(".")[0] for curve in animation.slot_curves(action, slot)}
    names = rig.data.bones.keys()
    return [it for it in names if f'pose.bones["{bpy.utils.escape_identifier(it)}"]' in paths]


def guess_action(patterns: list[str], candidates: list[Any]) -> Any:
    for pattern in patterns:
        if matches := [each for each in candidates if re.search(pattern, each.name.lower())]:
            return min(matches, key=lambda each: (len(each.name), each.name))
    return None


def _named(rig: Any, named: Any, candidates: list[Any]) -> Any:
    if isinstance(named, bpy.types.Action):
        return named
    others = sorted(bpy.data.actions, key=lambda each: each.library != rig.library)
    return next((each for each in (*candidates, *others) if each.name == named), None)


@contextmanager
def _stand_in(rig: Any) -> Iterator[tuple[Any, Any]]:
    """A copy of the rig, alone in a scene: no mesh is skinned, and the user's pose is untouched."""
    with ExitStack() as undo:
        scene = undo.enter_context(temporary(bpy.data.scenes, "Hulken"))
        copy = rig.copy()
        if rig.data.pose_position == "REST":
            copy.data = rig.data.copy()
            copy.data.pose_position = "POSE"
            undo.callback(bpy.data.armatures.remove, copy.data)
        undo.callback(bpy.data.objects.remove, copy)
        copy.hide_viewport = False
        scene.collection.objects.link(copy)
        played = copy.animation_data or copy.animation_data_create()
        played.use_tweak_mode = False
        played.use_nla = False
        played.action_influence = 1
        played.action_blend_type = "REPLACE"
        # This builds the pose of a rig that has never been evaluated.
        scene.frame_set(0)
        yield scene, copy


def _sample(scene: Any, rig: Any, action: Any, slot: Any, most_frames: int) -> Matrices:
    rig.animation_data.action = action
    rig.animation_data.action_slot = slot
    start, end = animation.action_range(action, animation.slot_curves(action, slot))
    # An importer's last key may lie a rounding error past a whole frame.
    frames = range(math.floor(start + 1e-3), math.ceil(end - 1e-3) + 1)[:most_frames]
    poses = []
    for frame in frames:
        scene.frame_set(frame)
        evaluated = rig.evaluated_get(scene.view_layers[0].depsgraph)
        poses.append(recording.pose(evaluated))
    return local_poses(evaluated, np.array(poses))
