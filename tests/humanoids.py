"""Writes a rigged humanoid as glTF, with the bone names of several rigs."""

import itertools

import bpy
import numpy as np
from gltf import Model

# Six bones from the hips to the head, then four of an arm and three of a leg.
NAMES = {
    "mixamo": "mixamorig:Hips mixamorig:Spine mixamorig:Spine1 mixamorig:Spine2 mixamorig:Neck "
    "mixamorig:Head mixamorig:{S}Shoulder mixamorig:{S}Arm mixamorig:{S}ForeArm mixamorig:{S}Hand "
    "mixamorig:{S}UpLeg mixamorig:{S}Leg mixamorig:{S}Foot",
    "rigify": "DEF-spine DEF-spine.001 DEF-spine.002 DEF-spine.003 DEF-spine.004 DEF-spine.006 "
    "DEF-shoulder.{C} DEF-upper_arm.{C} DEF-forearm.{C} DEF-hand.{C} "
    "DEF-thigh.{C} DEF-shin.{C} DEF-foot.{C}",
    "unreal": "pelvis spine_01 spine_02 spine_03 neck_01 head "
    "clavicle_{c} upperarm_{c} lowerarm_{c} hand_{c} thigh_{c} calf_{c} foot_{c}",
    "kaykit": "hips spine chest collar neck head "
    "strap.{c} upperarm.{c} lowerarm.{c} wrist.{c} upperleg.{c} lowerleg.{c} foot.{c}",
    "khronos": "torso_joint_1 torso_joint_2 torso_joint_3 torso_joint_4 neck_joint_1 neck_joint_2 "
    "collar_{C} arm_joint_{C}_1 arm_joint_{C}_2 arm_joint_{C}_3 "
    "leg_joint_{C}_1 leg_joint_{C}_2 leg_joint_{C}_3",
}


def humanoid(names=NAMES["unreal"], hips=0.9, head=0.08, also=()):
    """1.81 m of boxes in a T-pose, given in centimetres. It faces +Z, so its left is +X."""
    model, points, holders, joints = Model(), [], [], []

    def bone(name, parent, at, half=0.03, box=None):
        origin = (0, 0, 0) if parent is None else joints[parent]
        node = model.node(parent, name=name, translation=list(100 * np.subtract(at, origin)))
        joints.append(at)
        signs = itertools.product((-1, 1), repeat=3)
        points.extend(100 * np.add(box or at, np.multiply(each, half)) for each in signs)
        holders.extend([(node, 0, 0, 0)] * 8)
        return node

    trunk = [None]
    for name, y in zip(names.split(), [hips + 0.05, *np.linspace(hips, 1.5, 5)[1:]], strict=False):
        trunk.append(bone(name, trunk[-1], (0, y, 0)))
    bone(names.split()[5], trunk[-1], (0, 1.6, 0), (head, 0.1, 0.08), box=(0, 1.71, 0))
    for x, side in ((1, "Left"), (-1, "Right")):
        own = names.format(S=side, C=side[0], c=side[0].lower()).split()
        arm, leg = trunk[4], trunk[1]
        for name, reach in zip(own[6:10], (0.05, 0.18, 0.43, 0.7), strict=True):
            arm = bone(name, arm, (x * reach, 1.43, 0))
        for name, y in zip(own[10:12], (hips, hips / 2), strict=True):
            leg = bone(name, leg, (x * 0.1, y, 0))
        bone(own[12], leg, (x * 0.1, 0.06, 0), (0.04, 0.03, 0.1), box=(x * 0.1, 0.03, 0.07))

    faces = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    box = [face[at] for face in faces for at in (0, 1, 2, 0, 2, 3)]
    mesh = model.mesh(
        points,
        [*(8 * number + at for number in range(len(joints)) for at in box), *also],
        JOINTS_0=model.accessor(holders, "uint8"),
        WEIGHTS_0=[(1, 0, 0, 0)] * len(points),
    )
    unbind = np.array([np.eye(4)] * len(joints))
    unbind[:, 3, :3] = np.multiply(joints, -100)
    bones = list(range(len(joints)))
    skin = model.add("skins", joints=bones, inverseBindMatrices=model.accessor(unbind))
    model.node(mesh=mesh, skin=skin)
    return model


def points_of(part):
    model = next(each for each in bpy.data.objects if each.type == "MESH")
    group = model.vertex_groups[part].index
    return np.array([each.co for each in model.data.vertices if each.groups[0].group == group])
