"""Builds the keyed shapes, materials and rigs that films show."""

import bpy
import numpy as np
import scenes
from films import FIRST, LAST
from keyframes import key
from likeness import node, show, sun

# The frame on which most motions end. They start on the scene's first.
END = 25
# A frame that no picture shows, to save a file on.
BETWEEN = 19
PERIOD = LAST - FIRST + 1
# Close enough for their outlines to matter little, and far enough apart to be told.
GREY, ORANGE, BLUE = (0.12, 0.12, 0.12, 1), (0.55, 0.25, 0.04, 1), (0.03, 0.2, 0.55, 1)
# An outline that no turn or mirror maps onto itself.
FLAG = [(-0.45, -0.55), (0.55, -0.55), (0.55, -0.1), (0, -0.1), (0, 0.55), (-0.45, 0.55)]


def unlit(colour=ORANGE):
    """A new material, and its Emission node."""
    made = scenes.material()
    emission = node(made, "Emission", {"Color": colour})
    return show(made, emission), emission


def paint():
    """The one unlit material that most features share, since EEVEE is slow to compile each."""
    if "Paint" not in bpy.data.materials:
        unlit()[0].name = "Paint"
    return bpy.data.materials["Paint"]


def matt(colour=(0.7, 0.7, 0.7, 1)):
    made = scenes.material()
    return show(made, node(made, "BsdfDiffuse", {"Color": colour}))


def backdrop():
    scenes.square(at=(0, 0, -1.5), side=60, material=unlit(GREY)[0])
    sun(40, 60, energy=2)


def sweep(target, path, start, end, **options):
    return key(target, path, {FIRST: start, END: end}, **options)


def shape(corners, faces, at=(0, 0, 0), material=None, into=None):
    mesh = bpy.data.meshes.new("Shape")
    mesh.from_pydata(corners, [], faces, shade_flat=True)
    mesh.materials.append(material or paint())
    return scenes.add("Shape", mesh, at, into)


def flag(at=(0, 0, 0), scale=1, into=None):
    corners = [(x * scale, y * scale, 0) for x, y in FLAG]
    return shape(corners, [range(len(FLAG))], at, into=into)


def turning(made, angle=2):
    sweep(made, "rotation_euler", 0, angle, index=2)
    return made


def morph(made):
    made.shape_key_add(name="Basis")
    wide, leaning = (made.shape_key_add(name=name, from_mix=False) for name in ("Wide", "Leaning"))
    for point in wide.data:
        point.co.x *= 1.4
    for point in leaning.data:
        point.co.y += 0.6 * point.co.x
    sweep(wide, "value", 1, 0)
    sweep(leaning, "value", 0, 1)
    return made


def armature(at, *bones, chained=True):
    """Each bone is a head and a tail, and is named by its number."""
    made = scenes.add("Rig", bpy.data.armatures.new("Rig"), at)
    bpy.context.view_layer.objects.active = made
    bpy.ops.object.mode_set(mode="EDIT")
    previous = None
    for number, ends in enumerate(bones):
        bone = made.data.edit_bones.new(str(number))
        bone.head, bone.tail = ends
        bone.parent = previous if chained else None
        previous = bone
    bpy.ops.object.mode_set(mode="OBJECT")
    for bone in made.pose.bones:
        bone.rotation_mode = "XYZ"
    return made


def tube(material=None, sides=8, rings=9):
    """Along Y, from -0.7 to 0.7, with open ends."""
    angles = np.arange(sides) * 2 * np.pi / sides
    ring = 0.35 * np.column_stack([np.sin(angles), np.cos(angles)])
    corners = [(x, y, z) for y in np.linspace(-0.7, 0.7, rings) for x, z in ring]
    pairs = [(at, at - at % sides + (at + 1) % sides) for at in range(sides * (rings - 1))]
    return shape(corners, [(a, b, b + sides, a + sides) for a, b in pairs], material=material)


def bind(skin, rig, weights):
    """`weights` gives each bone's for a vertex at that Y."""
    skin.parent = rig
    skin.modifiers.new("Armature", "ARMATURE").object = rig
    groups = [skin.vertex_groups.new(name=bone.name) for bone in rig.data.bones]
    for vertex in skin.data.vertices:
        for group, weight in zip(groups, weights(vertex.co.y), strict=True):
            group.add([vertex.index], weight, "REPLACE")


def arm(at, material=None, **options):
    """A tube on two bones. Returns it, and the pose of the second."""
    rig = armature(at, ((0, -0.7, 0), (0, 0, 0)), ((0, 0, 0), (0, 0.7, 0)))
    skin = tube(material, **options)
    bind(skin, rig, lambda y: np.clip([0.5 - y, 0.5 + y], 0, 1))
    return skin, rig.pose.bones[1]
