"""A node tree's own rules, attributes and arithmetic at its edges, beside EEVEE's picture."""

import bpy
import numpy as np
import scenes
from colours import BLUE, GOLD, RED
from likeness import Sheet, cases, feed, node, show
from scenes import material
from shader_nodes import along_x, glowing, group, image, paint, value

sheet = Sheet(samples=1)


def through(made, kind, given, hidden=False):
    tree, inside, output = group(kind, hidden)
    feed(output, {0: inside})
    return node(made, "Group", {0: given}, node_tree=tree)


@sheet.add
def alpha_of_a_ramp(tile):
    made = material()
    tile.square(show(made, node(made, "ValToRGB", {0: along_x(made)}).outputs[int(tile.on)]))


@sheet.add
def small_power_of_zero(tile):
    made = material()
    half = node(made, "Math", {0: along_x(made), 1: 0.5}, operation="GREATER_THAN")
    base = node(made, "Math", {0: half, 1: tile.either(0, 1e-30)}, operation="MAXIMUM")
    tile.square(show(made, node(made, "Math", {0: base, 1: 0.01}, operation="POWER")))


@sheet.add
def small_gamma_of_black(tile):
    made = material()
    colour = node(made, "CombineColor", {0: along_x(made), 1: tile.either(0, 1e-20)})
    tile.square(show(made, node(made, "Gamma", {0: colour, 1: 0.05})))


@sheet.add
def floor_is_clamped(tile):
    made = material()
    steps = node(made, "MapRange", {0: along_x(made), 3: -2, 4: 4})
    whole = node(made, "Math", {0: steps}, operation="FLOOR", use_clamp=tile.on)
    inputs = {0: whole, 1: 0.15, 2: 0.4}
    tile.square(show(made, node(made, "Math", inputs, operation="MULTIPLY_ADD")))


@sheet.add
def empty_range(tile):
    made = material()
    inputs = {0: along_x(made), 1: 0.5, 2: 0.5, 3: 0.6, 4: 0.2}
    tile.square(show(made, node(made, "MapRange", inputs, clamp=tile.on)))


@sheet.add
def hidden_value_of_a_group(tile):
    made = material()
    tile.square(show(made, through(made, "Color", tile.either(GOLD, BLUE), hidden=True)))


@sheet.add
def hidden_vector_stays_the_uv_map(tile):
    tree, inside, output = group("Vector", hidden=tile.on)
    feed(output, {0: image(tree, inputs={"Vector": inside})})
    made = material()
    tile.square(show(made, node(made, "Group", node_tree=tree)))


@sheet.add
def constant_into_an_integer(tile):
    made = material()
    whole = through(made, tile.either("Int", "Float"), value(made, 1.9))
    tile.square(show(made, node(made, "Math", {0: whole, 1: 0.3}, operation="MULTIPLY")))


@sheet.add
def constant_into_a_flag(tile):
    made = material()
    tile.square(show(made, through(made, tile.either("Bool", "Float"), value(made, 0.2))))


@sheet.add
def image_passes_a_number_socket_whole(tile):
    made = material()
    colour = tile.either(image(made), node(made, "RGBToBW", {0: image(made)}))
    tile.square(show(made, through(made, "Float", colour)))


@sheet.add
def unlinked_output_of_a_group(tile):
    tree, _, output = group("Float")
    feed(output, {0: tile.either(RED, BLUE)})
    made = material()
    tile.square(show(made, node(made, "Group", node_tree=tree)))


def output_in_a_group(made, target):
    tree, *_ = group("Float")
    node(tree, "OutputMaterial", {0: node(tree, "Emission", {"Color": BLUE})}, target=target)
    node(made, "Group", node_tree=tree)
    return made


@sheet.add
def output_only_in_a_group(tile):
    made = output_in_a_group(glowing(RED), "ALL")
    if tile.on:
        made.node_tree.nodes.remove(made.node_tree.nodes["Material Output"])
    tile.square(made)


@sheet.add
def output_for_eevee_in_a_group(tile):
    tile.square(output_in_a_group(glowing(RED), tile.either("EEVEE", "CYCLES")))


def attribute(tile, name="Paint"):
    made = material()
    return tile.square(show(made, node(made, "Attribute", attribute_name=tile.either(name, "No"))))


@sheet.add
def vertex_group(tile):
    square = attribute(tile)
    square.vertex_groups.new(name="Other").add([0], 1, "REPLACE")
    square.vertex_groups.new(name="Paint").add([1, 2], 0.8, "REPLACE")


@sheet.add
def attribute_on_edges(tile):
    layer = attribute(tile).data.attributes.new("Paint", "FLOAT", "EDGE")
    layer.data.foreach_set("value", [1, 0, 0.3, 0])


@sheet.add
def small_integers_on_faces(tile):
    attribute(tile).data.attributes.new("Paint", "INT8", "FACE").data[0].value = 1


@sheet.add
def quaternions(tile):
    layer = attribute(tile).data.attributes.new("Paint", "QUATERNION", "POINT")
    layer.data.foreach_set("value", np.ravel([RED, BLUE, GOLD, RED]))


@sheet.add
def colour_attribute_as_a_number(tile):
    made = material()
    colour = node(made, "VertexColor", layer_name="Paint")
    colour = tile.either(colour, node(made, "RGBToBW", {0: colour}))
    paint(
        tile.square(show(made, node(made, "Math", {0: colour, 1: 0}))), "Paint", [(0, 1, 0, 1)] * 4
    )


@sheet.add
def attribute_with_no_name_is_the_uv_map(tile):
    attribute(tile, "")


@sheet.add
def position_as_an_attribute(tile):
    attribute(tile, "position")


@sheet.add
def driven_where_no_viewport_shows_it(tile):
    knob = scenes.add("Knob")
    knob["level"] = 0.0
    made = glowing(RED)
    square = tile.square(made)
    colour = made.node_tree.nodes["Emission"].inputs["Color"]
    driver = colour.driver_add("default_value", 1).driver
    driver.type, target = "SUM", driver.variables.new().targets[0]
    target.id, target.data_path = knob, '["level"]'
    heavy = scenes.prefab("Heavy")
    bpy.context.scene.collection.children.link(heavy)
    bpy.context.scene.collection.objects.unlink(square)
    heavy.objects.link(square)
    heavy.hide_viewport = True
    bpy.context.view_layer.update()
    knob["level"] = tile.either(0.8, 0.0)
    knob.update_tag()


@cases(sheet)
def test_nodes(sheet, feature, tmp_path):
    sheet.check(feature, tmp_path)
