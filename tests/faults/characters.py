"""Characters that have a rig of their own, and a project's model that is one."""

import math

import bpy
import scenes
from wiring import node

from .model import figure
from .table import fault, project

USES = ("stand", "walk", "run", "crouch", "sneak", "jump", "swim", "fire")


def add_action(rig, name):
    """A nod, kept in an NLA track."""
    for frame in (1, 10):
        rig.pose.bones["head"].rotation_quaternion.x = 0.01 * frame
        rig.pose.bones["head"].keyframe_insert("rotation_quaternion", frame=frame)
    action, rig.animation_data.action = rig.animation_data.action, None
    action.name = name
    rig.animation_data.nla_tracks.new().strips.new(name, 1, action)


def guard(actions=("Idle", "Walk")):
    """The rig of a guard."""
    rig, skin = figure()
    skin.parent, rig.parent = rig, node("Guard", (5, 5, 0), character="guard")
    for name in actions:
        add_action(rig, name)
    return rig


def model(lacking=()):
    """Makes the open file a model that is a character, which asks for no action of its own."""
    project('dummy = "level.blend"')
    bpy.data.batch_remove(list(bpy.data.objects))
    rig, _ = figure()
    for use in USES:
        if use not in lacking:
            rig[f"hulken_action_{use}"] = ""
    return rig


def remove_bones(rig, *starts):
    """Those whose names start with any of `starts`."""
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for bone in [each for each in rig.data.edit_bones if each.name.startswith(starts)]:
        rig.data.edit_bones.remove(bone)
    bpy.ops.object.mode_set(mode="OBJECT")


@fault("character-bones")
def character_without_arms(bad):
    """A character's rig is a humanoid, by its bones' names or else by their shape."""
    rig = guard()
    if bad:
        remove_bones(rig, "upper_arm", "forearm")
    else:
        for at, bone in enumerate(list(rig.data.bones)):
            bone.name = f"Bone {at}"


@fault("character-bones")
def character_backward(bad):
    """It faces along its Empty's +Y."""
    rig = guard()
    (rig if bad else rig.parent).rotation_euler.z = math.pi


@fault("character-bones")
def character_with_an_unknown_part(bad):
    """A bone's part is one of the template's."""
    guard().data.bones["head"]["hulken_part"] = "haed" if bad else "head"


@fault("character-bones")
def character_with_two_rigs(bad):
    """A character has one armature."""
    home = guard().parent
    scenes.add("Second", bpy.data.armatures.new("Second")).parent = home if bad else None


@fault("character-bones", drafts=False)
def character_without_bones(bad):
    """That armature has bones."""
    rig = guard()
    if bad:
        remove_bones(rig, "")


@fault("character-actions")
def character_without_actions(bad):
    """A character has an action to stand and one to walk. A run stands in for a walk."""
    guard(actions=() if bad else ("Idle", "Run"))


@fault("character-actions")
def character_without_a_walk(bad):
    """An empty text asks for the game's own animation."""
    rig = guard(actions=("Idle",))
    if not bad:
        rig["hulken_action_walk"] = ""


@fault("character-actions")
def action_that_is_not_there(bad):
    """An action that is named exists."""
    rig = guard(actions=("Idle", "Walk", "Shuffle"))
    rig["hulken_action_walk"] = "Shufle" if bad else "Shuffle"


@fault("character-actions")
def model_without_actions(bad):
    """A model that is a character has an action for all that a player does."""
    rig = model(lacking=("jump", "swim"))
    for name in () if bad else ("Jump", "Swim"):
        add_action(rig, name)


@fault("model-rig")
def model_without_arms(bad):
    """It is a humanoid."""
    rig = model()
    if bad:
        remove_bones(rig, "upper_arm", "forearm")


@fault("model-rig")
def model_with_an_unknown_part(bad):
    """Its bones' parts are the template's."""
    model().data.bones["head"]["hulken_part"] = "haed" if bad else "head"


@fault("model-rig", drafts=False)
def model_without_bones(bad):
    """It has bones."""
    rig = model()
    if bad:
        remove_bones(rig, "")


@fault("limit", drafts=False)
def too_many_bones(bad):
    """A character has at most 4,094 bones."""
    rig = bpy.context.view_layer.objects.active = guard(actions=())
    rig["hulken_action_stand"] = rig["hulken_action_walk"] = ""
    bpy.ops.object.mode_set(mode="EDIT")
    bones = rig.data.edit_bones
    head = bones["head"]
    for at in range(len(bones), 4095 if bad else 20):
        hair = bones.new(f"Hair {at}")
        hair.head, hair.tail, hair.parent = (0, 0, 1.7), (0, 0, 1.8), head
    bpy.ops.object.mode_set(mode="OBJECT")
