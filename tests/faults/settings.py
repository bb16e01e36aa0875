"""The settings of the scene, its compositor and what is in it."""

from functools import partial

import bpy
import programs
import scenes

from .table import crate, fault, project, scene, textured


@fault("unit-scale")
def unit_scale(bad):
    """One unit is one metre, whatever lengths are shown in."""
    scene().unit_settings.system = "IMPERIAL"
    scene().unit_settings.scale_length = 0.01 if bad else 1


@fault("view-transform", drafts=False)
def view_transform(bad):
    """The view transform is Standard, where a project asks for that."""
    project('[rules]\nview-transform = "warning"')
    scene().view_settings.view_transform = "AgX" if bad else "Standard"
    scene().view_settings.exposure = 0.5


@fault("working-space")
def working_space(bad):
    """The working space is Linear Rec.709."""
    space = "ACEScg" if bad else "Linear Rec.709"
    bpy.ops.wm.set_working_color_space(working_space=space, convert_colors=False)


@fault("view-layers")
def two_view_layers(bad):
    """One view layer renders."""
    scene().view_layers.new("Second").use = bad


@fault("compositor")
def compositor(bad):
    """The compositor leaves the render as it is."""
    tree = scene().compositing_node_group = bpy.data.node_groups.new("Grade", "CompositorNodeTree")
    tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
    kinds = ("CompositorNodeRLayers", "CompositorNodeInvert", "NodeGroupOutput")
    render, invert, output = map(tree.nodes.new, kinds)
    tree.links.new(render.outputs[0], invert.inputs["Color"])
    tree.links.new((invert if bad else render).outputs[0], output.inputs[0])


def glare(kind="Bloom", source="Image", result="Image"):
    tree = scene().compositing_node_group = bpy.data.node_groups.new("Glare", "CompositorNodeTree")
    tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
    kinds = ("CompositorNodeRLayers", "CompositorNodeGlare", "NodeGroupOutput")
    render, made, output = map(tree.nodes.new, kinds)
    made.inputs["Type"].default_value = kind
    tree.links.new(render.outputs[source], made.inputs["Image"])
    tree.links.new(made.outputs[result], output.inputs[0])
    return made


@fault("compositor")
def streaks(bad):
    """A Glare node is set to Bloom."""
    glare("Streaks" if bad else "Bloom")


@fault("compositor")
def bloom_of_a_pass(bad):
    """A bloom is of the render's Image."""
    glare(source="Alpha" if bad else "Image")


@fault("compositor")
def bloom_alone(bad):
    """A bloom is added to the picture."""
    glare(result="Glare" if bad else "Image")


@fault("compositor")
def bloom_by_a_mask(bad):
    """A bloom's inputs are plain values."""
    made = glare()
    alpha = made.id_data.nodes["Render Layers"].outputs["Alpha"]
    made.id_data.links.new(alpha, made.inputs["Strength"]).is_muted = not bad


@fault("not-eevee", drafts=False)
def workbench(bad):
    """A scene is judged as EEVEE or Cycles renders it."""
    scene().render.engine = "BLENDER_WORKBENCH" if bad else "CYCLES"
    scene().cycles.samples = 7


@fault("not-eevee")
def sequencer_strip(bad):
    """No strip replaces the render."""
    strips = scene().sequence_editor_create().strips
    strips.new_effect("Title", "COLOR", channel=1, frame_start=1, length=10).mute = not bad


@fault("setting-not-drawn")
def scene_setting(bad):
    """A setting of the scene that is not drawn stays as on a new one. Output size is no fault."""
    scene().eevee.clamp_surface_direct = 2 if bad else 0
    scene().render.resolution_x, scene().eevee.taa_render_samples = 640, 3


@fault("setting-not-drawn")
def view_layer_setting(bad):
    """So does a view layer's."""
    bpy.context.view_layer.material_override = scenes.material("Clay") if bad else None
    bpy.context.view_layer.use_pass_z = True


@fault("setting-not-drawn")
def collection_setting(bad):
    """So does a collection's."""
    mask = scenes.prefab("Mask")
    scene().collection.children.link(mask)
    crate(into=mask)
    layer = bpy.context.view_layer.layer_collection.children["Mask"]
    layer.holdout, layer.exclude = True, not bad


@fault("setting-not-drawn")
def object_setting(bad):
    """So does an object's, if the object is rendered."""
    made = crate()
    made.is_holdout, made.hide_render = True, not bad


@fault("setting-not-drawn")
def object_unseen_by_the_camera(bad):
    """An object that the camera does not see is a proxy."""
    made = crate()
    made.visible_camera, made.visible_shadow = not bad, bad


@fault("setting-not-drawn")
def image_setting(bad):
    """So does an image's."""
    _, node = textured()
    node.image.colorspace_settings.name = "ACEScg" if bad else "Non-Color"


@fault("setting-not-drawn")
def light_linking_on_an_instancer(bad):
    """So does the setting of an Empty that places only lamps."""
    lamps, lit = scenes.prefab("Lamps"), scenes.prefab("Lit")
    scenes.add("Lamp", bpy.data.lights.new("Lamp", "POINT"), (0, 0, 3), lamps)
    lit.objects.link(crate())
    scenes.instance(lamps).light_linking.receiver_collection = lit if bad else None


@fault("setting-not-drawn")
def holdout_in_a_background_scene(bad):
    """So does a collection's in a background scene."""
    scene().background_set = background = bpy.data.scenes.new("Background")
    mask = scenes.prefab("Mask")
    background.collection.children.link(mask)
    crate(into=mask)
    background.view_layers[0].update()
    background.view_layers[0].layer_collection.children["Mask"].holdout = bad


@fault("blender-newer", drafts=False)
def blender_is_newer(bad):
    """The Blender is one that the rules know."""
    version = (5, 4 if bad else 3, 9)
    return partial(
        programs.bake_open_scene, lambda facts: facts["supplement"].update(blender=version)
    )
