"""The dummy's model."""

import bpy
import scenes
from mathutils import Vector

from .table import fault, project

# Each part's parent, and the X and Z of its joint and of a second point in its capsule.
TRUNK = {
    "pelvis": (None, (0, 0.98), (0, 1.02)),
    "abdomen": ("pelvis", (0, 1.06), (0, 1.2)),
    "chest": ("abdomen", (0, 1.26), (0, 1.4)),
    "head": ("chest", (0, 1.53), (0, 1.76)),
}
LIMBS = {
    "upper_arm": ("chest", (0.2, 1.46), (0.227, 1.19)),
    "forearm": ("upper_arm", (0.23, 1.16), (0.25, 0.77)),
    "thigh": ("pelvis", (0.1, 0.93), (0.1, 0.56)),
    "shin": ("thigh", (0.1, 0.51), (0.1, 0.06)),
}
PARTS = TRUNK | {
    f"{name}_{side}": (
        parent if parent in TRUNK else f"{parent}_{side}",
        *((x * sign, z) for x, z in points),
    )
    for side, sign in (("left", -1), ("right", 1))
    for name, (parent, *points) in LIMBS.items()
}


def model(**changed):
    """Makes the open file a model that is cut into the template's parts."""
    project('dummy = "level.blend"')
    bpy.data.batch_remove(list(bpy.data.objects))
    rig, skin = figure(**changed)
    for bone in rig.data.bones:
        bone["hulken_part"] = bone.name
    return rig, skin


def figure(**changed):
    """A rig and its skin, with one bone and one triangle a part, 1.81 m tall."""
    rig = bpy.context.view_layer.objects.active = scenes.add("Rig", bpy.data.armatures.new("Rig"))
    bpy.ops.object.mode_set(mode="EDIT")
    for name, (parent, *points) in (PARTS | changed).items():
        bone = rig.data.edit_bones.new(name)
        bone.head, bone.tail = ((x, 0, z) for x, z in points)
        bone.parent = rig.data.edit_bones.get(parent or "")
    bpy.ops.object.mode_set(mode="OBJECT")
    corners = [
        Vector((x, 0, z)) + Vector(offset)
        for _, _, (x, z) in PARTS.values()
        for offset in ((0, 0, 0.05), (0.03, 0, 0), (0, 0.03, 0))
    ]
    triangles = [range(3 * at, 3 * at + 3) for at in range(len(PARTS))]
    skin = scenes.add("Skin", bpy.data.meshes.new("Skin"))
    skin.data.from_pydata(corners, [], triangles)
    for name, triangle in zip(PARTS, triangles, strict=True):
        skin.vertex_groups.new(name=name).add(triangle, 1, "REPLACE")
    skin.modifiers.new("Armature", "ARMATURE").object = rig
    return rig, skin


def second_skin(skin):
    copy = skin.copy()
    copy.name = "Armour"
    bpy.context.scene.collection.objects.link(copy)
    return copy


@fault("setting-not-drawn")
def model_with_an_exposure(bad):
    """A model has no colour management of its own."""
    model()
    bpy.context.scene.view_settings.exposure = 2 if bad else 0


@fault("model-rig", drafts=False)
def two_rigs(bad):
    """A model has one rig."""
    model()
    scenes.add("Second", bpy.data.armatures.new("Second") if bad else None)


@fault("model-rig", drafts=False)
def mesh_not_skinned(bad):
    """Its rig, and nothing else, skins each mesh."""
    armour = second_skin(model()[1])
    if bad:
        armour.modifiers.clear()


@fault("model-rig", drafts=False)
def mesh_not_rendered(bad):
    """Each of its meshes is rendered."""
    armour = second_skin(model()[1])
    armour.hide_render, armour.hide_viewport = bad, not bad


@fault("model-rig", drafts=False)
def mesh_instanced(bad):
    """None is rendered as an instance."""
    armour, prefab = second_skin(model()[1]), scenes.prefab()
    prefab.objects.link(armour)
    scenes.instance(prefab).hide_render = not bad


@fault("setting-not-drawn")
def model_scene_setting(bad):
    """A model's scene is set as a level's must be."""
    model()
    bpy.context.scene.render.use_freestyle = bad


@fault("setting-not-drawn")
def model_view_layer_setting(bad):
    """So is its view layer."""
    model()
    bpy.context.view_layer.use_solid = not bad


@fault("setting-not-drawn")
def model_object_setting(bad):
    """So are its objects."""
    model()[1].is_holdout = bad


@fault("view-transform", drafts=False)
def model_view_transform(bad):
    """Its view transform is Standard, where a project asks for that."""
    model()
    project('dummy = "level.blend"\n[rules]\nview-transform = "warning"')
    bpy.context.scene.view_settings.view_transform = "Filmic" if bad else "Standard"


@fault("working-space")
def model_working_space(bad):
    """Its working space is Linear Rec.709."""
    model()
    space = "Linear Rec.2020" if bad else "Linear Rec.709"
    bpy.ops.wm.set_working_color_space(working_space=space, convert_colors=False)


@fault("input-not-drawn")
def model_material(bad):
    """Its materials are judged as a level's are."""
    model()[1].data.materials.append(scenes.material("Soap", thin_film_thickness=400 * bad))


@fault("model-weights", drafts=False)
def vertex_without_weight(bad):
    """A bone with a part weighs each vertex."""
    armour = second_skin(model()[1])
    armour.data = armour.data.copy()
    armour.vertex_groups["chest"].add([6], 0 if bad else 0.1, "REPLACE")


@fault("not-finite", drafts=False)
def model_vertex_not_finite(bad):
    """A model's vertices are finite, as a level's are."""
    armour = second_skin(model()[1])
    armour.data = armour.data.copy()
    if bad:
        armour.data.vertices[6].co.x = float("nan")


@fault("model-weights", drafts=False)
def unknown_part(bad):
    """A bone's part is one of the template's."""
    rig, _ = model(hat=("head", (0, 1.7), (0, 1.75)))
    rig.data.bones["hat"]["hulken_part"] = "haed" if bad else "head"


@fault("model-fit", drafts=False)
def bone_outside_its_capsule(bad):
    """Each bone lies within its part's capsule."""
    model(abdomen=("pelvis", (0, 1.06), (0.2 if bad else 0.1, 1.2)))


@fault("model-fit", drafts=False)
def bone_off_its_joint(bad):
    """A bone whose parent is of another part starts at the joint of the two."""
    model(head=("chest", (0, 1.58 if bad else 1.535), (0, 1.76)))


@fault("model-fit", drafts=False)
def joint_without_a_bone(bad):
    """Each joint has such a bone."""
    model(head=(None if bad else "chest", *PARTS["head"][1:]))


@fault("model-fit", drafts=False)
def part_without_a_triangle(bad):
    """Each part carries a triangle. It goes to the part that weighs most on it."""
    groups = model()[1].vertex_groups
    groups["abdomen"].add(range(3), 0.5, "REPLACE")
    groups["pelvis"].add(range(3), 0.4 if bad else 0.6, "REPLACE")


@fault("model-fit", drafts=False)
def model_too_tall(bad):
    """The model's highest point is the top of the template's head."""
    model()[1].data.vertices[9].co.z = 1.85 if bad else 1.815


@fault("model-fit", drafts=False)
def triangle_far_from_its_part(bad):
    """Each part draws within 0.25 m of its capsule."""
    model()[1].data.vertices[0].co.y = 0.5 if bad else 0.3
