"""Every mode of every node that only calculates, beside EEVEE's picture of it.

A tile is a grid of cells with random inputs. EEVEE is slow to compile a material, so one material
calculates many modes, and a tile's UVs pick one of them. Switched off, a tile shows another mode.
"""

import bpy
import numpy as np
import scenes
from colours import BLUE, GOLD, RED
from converter_modes import all_modes, curves, ramp, random_values, squeezed
from likeness import Sheet, cases, feed, node, show
from shader_nodes import along_x, group, image, mapped_uv, mix, value

CELLS = 12
MODES_IN_A_MATERIAL = 16
# Of 255. A corner case is in few cells, so none of them may be further off than this.
MOST_ERROR = 4

sheet = Sheet(pixels=2 * CELLS, samples=1)
gradients = Sheet(pixels=64, samples=1)
constants = Sheet(pixels=8, samples=1)


def cell_values(kind, number):
    """The values of one input, in rows from the top."""
    chance = np.random.default_rng([number, *kind.encode()])
    return random_values(chance, kind, CELLS**2).reshape(CELLS, CELLS, 3)


def exact_input(made, kind, number):
    """An image's bytes are rounded, so that both renderers start from the very same numbers."""
    texture = image(made, cell_values(kind, number) * 64 + 132, True, interpolation="Closest")
    scaled = node(made, "VectorMath", {0: texture, 1: (32,) * 3}, operation="MULTIPLY")
    whole = node(made, "VectorMath", {0: scaled}, operation="FLOOR")
    eighths = {0: whole, 1: (1 / 8,) * 3, 2: (-2,) * 3}
    return node(made, "VectorMath", eighths, operation="MULTIPLY_ADD")


def calculating(modes):
    """A material that shows the mode whose index is the whole part of U."""
    made = scenes.material(modes[0].name)
    inputs = {}

    def supply(kind, number):
        source = (kind, number // 3 if kind == "VALUE" else number)
        if source not in inputs:
            inputs[source] = exact_input(made, *source)
        if kind == "VALUE":
            return node(made, "SeparateXYZ", {0: inputs[source]}).outputs[number % 3]
        return inputs[source]

    u = node(made, "SeparateXYZ", {0: node(made, "TexCoord").outputs["UV"]})
    shown = modes[0].build(made, supply)
    for at, mode in enumerate(modes[1:], 1):
        is_reached = node(made, "Math", {0: u, 1: at}, operation="GREATER_THAN")
        choice = {0: is_reached, 4: shown, 5: mode.build(made, supply)}
        shown = node(made, "Mix", choice, data_type="VECTOR")
    return show(made, squeezed(made, shown))


def add_tile(modes, at):
    def feature(tile):
        square = tile.square(bpy.data.materials.get(modes[0].name) or calculating(modes))
        for corner in square.data.uv_layers[0].uv:
            corner.vector.x += tile.either(at, (at + len(modes) // 2) % len(modes))

    feature.__name__ = modes[at].name
    sheet.add(feature)


def add_tiles():
    modes = all_modes()
    for share in np.array_split(modes, len(modes) // MODES_IN_A_MATERIAL):
        for at in range(len(share)):
            add_tile(share, at)


add_tiles()


def across(made, first, last):
    return node(made, "MapRange", {0: along_x(made), 3: first, 4: last})


@gradients.add
def spectrum(tile):
    made = scenes.material()
    wavelength = across(made, 370, tile.either(790, 750))
    tile.square(show(made, node(made, "Wavelength", {0: wavelength})))


@gradients.add
def glowing_embers(tile):
    made = scenes.material()
    colour = node(made, "Blackbody", {0: across(made, 700, tile.either(4000, 5000))})
    tile.square(show(made, node(made, "Emission", {0: colour, 1: 0.3})))


@gradients.add
def narrow_band_of_a_spline(tile):
    made = scenes.material()
    stops = {0.2: RED, 0.5: BLUE, 0.505: GOLD, 0.52: RED}
    band = ramp("band", stops, interpolation=tile.either("CARDINAL", "B_SPLINE"))
    tile.square(show(made, band.build(made, lambda *_: across(made, -0.1, 0.15))))


@gradients.add
def curve_in_a_group(tile):
    tree, inside, output = group("Color")
    bent = curves("bent", "RGBCurve", tile.either([0, 3], [1]))
    feed(output, {0: bent.build(tree, lambda kind, _: inside if kind == "RGBA" else (1, 1, 1))})
    made = scenes.material()
    tile.square(show(made, node(made, "Group", {0: mapped_uv(made)}, node_tree=tree)))


@gradients.add
def constant_factor_of_zero_still_burns(tile):
    made = scenes.material()
    bright = node(made, "CombineXYZ", {0: across(made, 0, 3), 1: 2})
    burnt = mix(made, 0, bright, BLUE, tile.either("BURN", "MIX"))
    tile.square(show(made, node(made, "Emission", {0: burnt, 1: 0.3})))


def borrowed(tree, kind, **settings):
    """A node of a kind that shader trees share with other trees."""
    made = getattr(tree, "node_tree", tree).nodes.new(kind)
    for name, setting in settings.items():
        setattr(made, name, setting)
    return made


def menu_switch(tree, choice):
    switch = borrowed(tree, "GeometryNodeMenuSwitch")
    switch.enum_items.new("Third")
    return feed(switch, {"A": RED, "B": BLUE, "Third": GOLD, "Menu": choice})


@constants.add
def menu_that_is_set_on_its_switch(tile):
    made = scenes.material()
    tile.square(show(made, menu_switch(made, tile.either("Third", "A"))))


@constants.add
def menu_that_is_set_on_a_group(tile):
    tree, inside, output = group("Menu")
    feed(output, {0: menu_switch(tree, node(tree, "NodeReroute", {0: inside}))})
    made = scenes.material()
    tile.square(show(made, node(made, "Group", {0: tile.either("B", "A")}, node_tree=tree)))


@constants.add
def menu_node_and_the_flag_of_its_item(tile):
    made = scenes.material()
    menu = borrowed(made, "FunctionNodeInputMenu")
    switch = menu_switch(made, menu)
    menu.value = tile.either("B", "Third")
    tile.square(show(made, switch.outputs["B"]))


@constants.add
def boolean_integer_and_vector(tile):
    made = scenes.material()
    flag = borrowed(made, "FunctionNodeInputBool", boolean=tile.on)
    whole = borrowed(made, "FunctionNodeInputInt", integer=3)
    vector = borrowed(made, "FunctionNodeInputVector", vector=(0.1, 0.2, 0.05))
    scaled = node(made, "VectorMath", {0: vector, 1: whole}, operation="MULTIPLY")
    shown = node(made, "VectorMath", {0: scaled, 1: flag}, operation="MULTIPLY")
    tile.square(show(made, shown))


@constants.add
def implicit_conversion(tile):
    made = scenes.material()
    conversion = node(made, "NodeImplicitConversion", data_type=tile.either("INT", "FLOAT"))
    feed(conversion, {0: value(made, 1.9)})
    tile.square(show(made, node(made, "Math", {0: conversion, 1: 0.3}, operation="MULTIPLY")))


@cases(sheet, gradients, constants)
def test_converters(sheet, feature, tmp_path):
    sheet.check(feature, tmp_path)
    _, game, truth = sheet.tile_of(feature)
    assert np.abs(game - truth).max() <= MOST_ERROR
