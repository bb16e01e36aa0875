"""Reads an armature's bones, and their poses within their parents."""

from typing import Any

import numpy as np

from . import recording
from .causes import Causes
from .characters import part_of
from .facts import Fact, text
from .recording import Recording
from .series import Series
from .transforms import Matrices, listed, relative

# What is left of rounding in a pose that is taken back out of its parent's.
_NOISE = 1e-5


def bone_numbers(rig: Any) -> dict[str, int]:
    """Numbers the bones so that each comes after its parent."""
    numbers: dict[str, int] = {}
    for bone in rig.data.bones:
        for each in (*reversed(bone.parent_recursive), bone):
            numbers.setdefault(each.name, len(numbers))
    return numbers


def local_poses(evaluated: Any, poses: Matrices) -> Matrices:
    """Turns recorded poses into each bone's within its parent, by frame and by bone's number."""
    bones = evaluated.pose.bones
    columns = []
    for name in bone_numbers(evaluated):
        own = poses[:, bones.find(name)]
        parent = bones[name].parent
        columns.append(relative(poses[:, bones.find(parent.name)], own) if parent else own)
    return np.stack(columns, axis=1) if columns else poses


def read_skeleton(rig: Any, recorded: Recording, causes: Causes, series: Series) -> Fact:
    evaluated = rig.evaluated_get(recorded.depsgraph)
    in_armature = recorded.rows(recording.pose, rig)
    poses = local_poses(evaluated, in_armature)
    noise = _NOISE * max(1, np.abs(np.nan_to_num(in_armature)).max(initial=0) / 10)
    numbers = bone_numbers(rig)
    bones = []
    for name, number in numbers.items():
        bone = rig.data.bones[name]
        part = part_of(rig, name)
        reasons = [causes.of_bone(rig, name)] * 5 if len(poses) > 1 else []
        bones.append(
            {
                "name": text(name),
                "parent": numbers[bone.parent.name] if bone.parent else None,
                "rest": listed(np.array(bone.matrix_local)),
                "length": float(np.nan_to_num(bone.length, posinf=0)),
                "pose": series.of_transform(poses[:, number], reasons, noise),
                "part": text(part) if isinstance(part, str) else None,
            }
        )
    return {"bones": bones, "actions": {}, "unknown_actions": []}
