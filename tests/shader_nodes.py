"""Builds the nodes, groups and small materials that many pictures are made of."""

import bpy
import numpy as np
import scenes
from colours import PALETTE, WHITE
from likeness import feed, node, show
from scenes import material


def image(made, texels=PALETTE, data=False, inputs=None, **settings):
    picture = scenes.picture(f"{len(bpy.data.images)}.png", texels)
    if data:
        picture.colorspace_settings.name = "Non-Color"
    return node(made, "TexImage", inputs, image=picture, **settings)


def mapped_uv(made, kind="POINT", **inputs):
    uv = node(made, "TexCoord").outputs["UV"]
    return node(made, "Mapping", {"Vector": uv, **inputs}, vector_type=kind)


def paint(target, name, colours, kind="FLOAT_COLOR", domain="POINT"):
    layer = target.data.color_attributes.new(name, kind, domain)
    layer.data.foreach_set("color", np.ravel(colours))
    return layer


def mix(made, factor, a, b, mode="MIX"):
    inputs = {0: factor, 6: a, 7: b}
    return node(made, "Mix", inputs, data_type="RGBA", blend_type=mode)


def glowing(colour):
    made = material()
    return show(made, node(made, "Emission", {"Color": colour}))


def clear(made, alpha, shader, method):
    made.surface_render_method = method
    inputs = {0: alpha, 1: node(made, "BsdfTransparent"), 2: shader}
    return show(made, node(made, "MixShader", inputs))


def along_x(made):
    return node(made, "SeparateXYZ", {0: mapped_uv(made)})


def group(kind, hidden=False):
    """A group with one input of that kind. Returns it, that input inside, and its Group Output."""
    tree = bpy.data.node_groups.new("Group", "ShaderNodeTree")
    tree.interface.new_socket("In", socket_type=f"NodeSocket{kind}").hide_value = hidden
    tree.interface.new_socket("Out", in_out="OUTPUT", socket_type="NodeSocketColor")
    return tree, node(tree, "NodeGroupInput").outputs[0], node(tree, "NodeGroupOutput")


def value(made, number):
    constant = node(made, "Value")
    constant.outputs[0].default_value = number
    return constant


def displace(made, offset, method):
    made.displacement_method = method
    feed(made.node_tree.get_output_node("EEVEE"), {"Displacement": offset})
    return made


def matt(colour=WHITE):
    return material(base_color=colour, specular_ior_level=0)
