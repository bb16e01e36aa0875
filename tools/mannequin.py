"""A skinned humanoid with actions, for the benchmarks and the tests. It has the 52 bones that
deform a Mixamo figure, under their names, stands in a T-pose and faces +Y."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Vector

type Point = tuple[float, float, float]
# A name, a parent, a head, a tail and a radius.
type Bone = tuple[str, str | None, Point, Point, float]

# How many frames each action's cycle has.
CYCLE = 24
SHOULDER_HEIGHT = 1.43
_SIDES = 8
_FINGERS = ("Thumb", "Index", "Middle", "Ring", "Pinky")


def _bones() -> Iterator[Bone]:
    trunk = ("Hips", "Spine", "Spine1", "Spine2", "Neck", "Head")
    heights = (0.9, 1.05, 1.2, 1.35, 1.5, 1.58, 1.81)
    for at, radius in enumerate((0.15, 0.14, 0.15, 0.16, 0.05, 0.1)):
        parent = trunk[at - 1] if at else None
        yield trunk[at], parent, (0, 0, heights[at]), (0, 0, heights[at + 1]), radius
    for side, x in (("Left", -1), ("Right", 1)):
        parent = "Spine2"
        reaches = (0.05, 0.2, 0.48, 0.74, 0.82)
        for at, name in enumerate(("Shoulder", "Arm", "ForeArm", "Hand")):
            head, tail = ((x * reach, 0.0, SHOULDER_HEIGHT) for reach in reaches[at : at + 2])
            yield side + name, parent, head, tail, 0.05
            parent = side + name
        for row, finger in enumerate(_FINGERS):
            parent, y = f"{side}Hand", 0.04 - 0.02 * row
            for at in range(3):
                head, tail = ((x * (0.82 + 0.03 * it), y, SHOULDER_HEIGHT) for it in (at, at + 1))
                yield f"{side}Hand{finger}{at + 1}", parent, head, tail, 0.008
                parent = f"{side}Hand{finger}{at + 1}"
        parent = "Hips"
        joints = [(x * 0.12, y, z) for y, z in ((0, 0.9), (0, 0.5), (0, 0.05), (0.1, 0.05))]
        joints.append((x * 0.12, 0.18, 0.05))
        for at, name in enumerate(("UpLeg", "Leg", "Foot", "ToeBase")):
            yield side + name, parent, joints[at], joints[at + 1], 0.07 if at < 2 else 0.05
            parent = side + name


def add(material: Any) -> Any:
    """Adds it to the scene, in its Idle action. Returns its armature."""
    rig = bpy.data.objects.new("Mannequin", bpy.data.armatures.new("Mannequin"))
    bpy.context.scene.collection.objects.link(rig)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for name, parent, head, tail, _ in _bones():
        bone = rig.data.edit_bones.new(name)
        bone.head, bone.tail = head, tail
        bone.parent = parent and rig.data.edit_bones[parent]
    bpy.ops.object.mode_set(mode="OBJECT")
    _skin(rig, material)
    _action(rig, "Run", lambda phase: _striding(phase, 0.9))
    _action(rig, "Walk", lambda phase: _striding(phase, 0.5))
    _action(rig, "Idle", _nodding)
    return rig


def _skin(rig: Any, material: Any) -> None:
    """A closed tube for each bone. Its first ring goes half with that bone's parent."""
    points: list[Vector] = []
    faces: list[list[int]] = []
    weights = []
    for name, parent, head, tail, radius in _bones():
        first = len(points)
        turn = (Vector(tail) - Vector(head)).to_track_quat("Z", "Y")
        angles = np.linspace(0, math.tau, _SIDES, endpoint=False)
        ring = [turn @ Vector((math.cos(it), math.sin(it), 0)) * radius for it in angles]
        points += [Vector(end) + each for end in (head, tail) for each in ring]
        near = list(range(first, first + _SIDES))
        far = [at + _SIDES for at in near]
        faces += [[near[at - 1], near[at], far[at], far[at - 1]] for at in range(_SIDES)]
        faces += [near[::-1], far]
        weights += [(name, far, 1.0), (name, near, 0.5), (parent or name, near, 0.5)]
    mesh = bpy.data.meshes.new("Skin")
    mesh.from_pydata(points, [], faces)
    mesh.materials.append(material)
    skin = bpy.data.objects.new("Skin", mesh)
    bpy.context.scene.collection.objects.link(skin)
    skin.parent = rig
    skin.modifiers.new("Armature", "ARMATURE").object = rig
    for name, vertices, weight in weights:
        group = skin.vertex_groups.get(name) or skin.vertex_groups.new(name=name)
        group.add(vertices, weight, "ADD")


def _nodding(phase: float) -> dict[str, Matrix]:
    """It keeps its arms out."""
    return {"Neck": Matrix.Rotation(0.5 * math.sin(phase), 3, "Y")}


def _striding(phase: float, swing: float) -> dict[str, Matrix]:
    """Every bone moves a little, as in an action that was captured."""
    turns = {bone[0]: Matrix.Rotation(0.02 * math.sin(phase), 3, "Z") for bone in _bones()}
    for side, x in (("Left", -1), ("Right", 1)):
        forward = Matrix.Rotation(x * swing * math.sin(phase), 3, "X")
        turns[f"{side}UpLeg"] = forward
        turns[f"{side}Arm"] = forward.inverted() @ Matrix.Rotation(x * 1.3, 3, "Y")
    return turns


def _action(rig: Any, name: str, turns: Callable[[float], dict[str, Matrix]]) -> None:
    """`turns` gives some bones' rotations about the armature's axes, at a phase of the cycle."""
    animation = rig.animation_data_create()
    animation.action = bpy.data.actions.new(name)
    for frame in range(CYCLE + 1):
        turned = turns(math.tau * frame / CYCLE)
        for bone in rig.pose.bones:
            rest = bone.bone.matrix_local.to_3x3()
            turn = turned.get(bone.name, Matrix.Identity(3))
            bone.rotation_quaternion = (rest.inverted() @ turn @ rest).to_quaternion()
            bone.keyframe_insert("rotation_quaternion", frame=1 + frame)
    track = animation.nla_tracks.new()
    track.strips.new(name, 1, animation.action)
    track.mute = True
