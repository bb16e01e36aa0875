"""The player's model and a weapon's."""

import bpy
import bmesh
import scenes
from faults.model import PARTS
from faults.model import figure as bare_figure
from keyframes import key
from mathutils import Matrix
from wiring import role

from .parts import paint

# In metres.
THICKNESS = 0.12
# For each use of an action: a bone, and how far that swings, in radians.
ACTIONS = {
    "stand": ("upper_arm_left", 1.5),
    "walk": ("thigh_left", 0.8),
    "run": ("thigh_right", 1.4),
    "crouch": ("abdomen", 1.2),
    "sneak": ("shin_left", 1),
    "jump": ("shin_right", 1),
    "swim": ("chest", 0.6),
    "fire": ("forearm_right", 1),
}


def figure(material):
    """A rig with a box on each bone. Only its properties tell its parts and its actions."""
    rig, skin = bare_figure()
    skin.parent = rig
    shape = bmesh.new()
    weights = shape.verts.layers.deform.new()
    for group, (_, (x0, z0), (x1, z1)) in enumerate(PARTS.values()):
        middle = Matrix.Translation(((x0 + x1) / 2, 0, (z0 + z1) / 2))
        size = Matrix.Diagonal((THICKNESS, THICKNESS, abs(z1 - z0) + 0.1, 1))
        for corner in bmesh.ops.create_cube(shape, size=1, matrix=middle @ size)["verts"]:
            corner[weights][group] = 1
    shape.to_mesh(skin.data)
    skin.data.materials.append(material)
    for at, bone in enumerate(list(rig.data.bones)):
        role(bone, part=bone.name).name = f"Bone {at}"
    for at, (use, (part, swing)) in enumerate(ACTIONS.items()):
        bone = rig.pose.bones[f"Bone {list(PARTS).index(part)}"]
        bone.rotation_mode = "XYZ"
        key(bone, "rotation_euler", {1: swing / 2, 7: swing, 13: swing / 2}, index=2)
        action, rig.animation_data.action = rig.animation_data.action, None
        action.name = rig[f"hulken_action_{use}"] = f"Take {at}"
        track = rig.animation_data.nla_tracks.new()
        track.strips.new(action.name, 1, action)
        track.mute = True
        bone.rotation_euler.z = 0
    return rig


def player():
    bpy.data.batch_remove(list(bpy.data.objects))
    figure(paint(0.8, 0.05, 0.5))


def weapon():
    bpy.data.batch_remove(list(bpy.data.objects))
    green = paint(0, 0.2, 0, emission_color=(0, 1, 0, 1), emission_strength=1)
    scenes.box("Barrel", (0, 0.4, 0), (0.1, 0.8, 0.1), green)
