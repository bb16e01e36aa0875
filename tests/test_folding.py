"""The bake folds constants, and the game's shader works out the rest. Both must give the same,
except where Blender's own folding differs from its shaders."""

import math
import random

import bpy
import numpy as np
import programs
import pytest
import scenes
from converter_modes import all_modes, random_values, squeezed
from likeness import feed, node

SIDE = 12
NUMBERS = (0, 1, -1, 2, -2, 3, 0.5, -0.5, 0.01, 0.05, 0.3, 0.8, 7.5)
MATH = "ADD SUBTRACT MULTIPLY DIVIDE POWER POWER SQRT MINIMUM MAXIMUM MULTIPLY_ADD ABSOLUTE"
BLENDS = "MIX ADD SUBTRACT MULTIPLY DARKEN LIGHTEN SCREEN DIFFERENCE OVERLAY"
LEAVES = 3
# Between them, these modes call every function that a program has.
FUNCTIONS = (
    "vector_floor vector_sine vector_cosine math_arctan2 positive_logarithm separate_hsv_h "
    "separate_hsv_s combine_hsv rgb_curves"
)
FOLDED_KINDS = (
    "Math VectorMath Mix Clamp MapRange ValToRGB RGBCurve VectorCurve FloatCurve Blackbody "
    "VectorRotate"
)
# Of each mode.
SAMPLES = 12


def wiring(made, chance, leaves, depth):
    """A random tree over `leaves`. The same `chance` gives the same tree."""
    if depth == 0:
        return chance.choice(leaves)
    a, b, c = (wiring(made, chance, leaves, chance.randrange(depth)) for _ in range(3))
    match chance.randrange(9):
        case 0 | 1 | 2:
            return node(made, "Math", {0: a, 1: b, 2: c}, operation=chance.choice(MATH.split()))
        case 3:
            # Of leaves, since rounding may tip a comparison of results.
            inputs = {0: chance.choice(leaves), 1: chance.choice(leaves)}
            return node(made, "Math", inputs, operation="LESS_THAN")
        case 4:
            settings = {"blend_type": chance.choice(BLENDS.split()), "clamp_factor": False}
            return node(made, "Mix", {0: a, 6: b, 7: c}, data_type="RGBA", **settings)
        case 5:
            return node(made, "Gamma", {0: a, 1: b})
        case 6:
            return node(made, "ValToRGB", {0: a}).outputs[chance.randrange(2)]
        case 7:
            return node(made, "Clamp", {0: a, 1: b, 2: c})
        case _:
            return node(made, "CombineXYZ", {0: a, 1: b, 2: c})


def unfolded_by_blender(made, triple):
    """Blender folds nothing that a Color node feeds, so this constant gets EEVEE's arithmetic."""
    black = node(made, "RGB")
    black.outputs[0].default_value = (0, 0, 0, 1)
    # A vector may be negative, and an attribute becomes a number as a vector does.
    return node(made, "VectorMath", {0: black, 1: triple})


def tile(at, seed, colours, folded):
    """The leaves that are not `folded` come from the mesh, where the bake cannot see them."""
    made = scenes.material()
    square = scenes.square(at=(*at, 0), side=1, material=made)
    leaves = []
    for number, colour in enumerate(colours):
        if folded[number]:
            leaves.append(unfolded_by_blender(made, colour[:3]))
        else:
            leaves.append(node(made, "Attribute", attribute_name=f"leaf {number}"))
            layer = square.data.attributes.new(f"leaf {number}", "FLOAT_COLOR", "POINT")
            layer.data.foreach_set("color", colour * 4)
    result = wiring(made, random.Random(seed), leaves, 2)
    feed(scenes.principled(made), {"Base Color": squeezed(made, result)})


def albedos(level, columns, rows):
    """The game's colour for each square of a grid that starts at the origin, top row first."""
    outcome = programs.bake_open_scene()
    assert outcome["status"] == "baked", outcome["findings"]
    middle, height = (columns / 2 - 0.5, rows / 2 - 0.5), 100
    fov = 2 * math.degrees(math.atan(rows / 2 / height))
    view = {"eye": (*middle, height), "look_at": (*middle, 0), "size": (4 * columns, 4 * rows)}
    picture = programs.screenshot(level.parent / "baked", "--view=albedo", f"--fov={fov}", **view)
    return picture[2::4, 2::4]


@pytest.mark.parametrize("seed", [1, 2])
def test_a_tree_gives_the_same_with_all_some_or_none_of_it_folded(level, seed):
    chance = random.Random(seed)
    for column in range(2 * SIDE):
        some = [chance.random() < 0.5 for _ in range(LEAVES)]
        for row in range(SIDE):
            colours = [(*chance.choices(NUMBERS, k=3), 1) for _ in range(LEAVES)]
            for at, folded in enumerate(([True] * LEAVES, some, [False] * LEAVES)):
                tile((column, 3 * row + at), 1000 * seed + column, colours, folded)
    picture = albedos(level, 2 * SIDE, 3 * SIDE)
    none, some, every = (picture[at::3] for at in range(3))
    assert len(np.unique(every.reshape(-1, 3), axis=0)) > 100
    for other in (some, none):
        assert np.argwhere(np.abs(other - every).max(axis=-1) > 2).tolist() == []


def constant_tile(at, mode, constant, draw):
    """One mode of a node, fed by `constant`. `draw` gives a triple for a type of socket."""
    made = scenes.material()
    scenes.square(at=(*at, 0), side=1, material=made)

    def supply(kind, number):
        given = constant(made, draw(kind, number))
        return node(made, "SeparateXYZ", {0: given}) if kind == "VALUE" else given

    feed(scenes.principled(made), {"Base Color": squeezed(made, mode.build(made, supply))})
    return made


def drawing(row):
    """The same inputs for the same row."""
    return lambda kind, number: random_values(
        np.random.default_rng([row, number, *kind.encode()]), kind, 1
    )[0]


def test_each_function_gives_the_same_folded_and_in_the_shader(level):
    modes = [mode for mode in all_modes() if mode.name in FUNCTIONS.split()]
    assert len(modes) == len(FUNCTIONS.split())

    def unknown_to_the_bake(made, triple):
        # The mesh has no such attribute, so it reads as zero.
        missing = node(made, "Attribute", attribute_name="Missing")
        return node(made, "VectorMath", {0: missing, 1: triple})

    for column, mode in enumerate(modes):
        for row in range(SAMPLES):
            for at, constant in enumerate((unfolded_by_blender, unknown_to_the_bake)):
                constant_tile((column, 2 * row + at), mode, constant, drawing(row))
    picture = albedos(level, len(modes), 2 * SAMPLES)
    shaded, folded = picture[::2], picture[1::2]
    assert all(len(np.unique(column)) > 2 for column in folded.swapaxes(0, 1))
    wrong = np.argwhere(np.abs(shaded - folded).max(axis=-1) > 1)
    assert [(modes[column].name, row) for row, column in wrong] == []


def folded_by_blender(made):
    """The Base Color in sRGB, or None unless Blender folds it to a moderate constant."""
    inlined = bpy.types.InlineShaderNodes.from_material(made)
    shader = next(each for each in inlined.node_tree.nodes if each.type == "BSDF_PRINCIPLED")
    socket = shader.inputs["Base Color"]
    linear = np.array(socket.default_value[:3])
    if socket.is_linked or not np.all(np.abs(linear - 0.5) < 0.499):
        return None
    return 255 * np.where(linear > 0.0031308, 1.055 * linear ** (1 / 2.4) - 0.055, 12.92 * linear)


def test_constant_inputs_give_what_blender_folds_them_to(level):
    def plain(made, triple):
        return node(made, "CombineXYZ", dict(enumerate(triple)))

    modes = [mode for mode in all_modes() if mode.kind in FOLDED_KINDS.split()]
    expected = {}
    for column, mode in enumerate(modes):
        for row in range(SAMPLES):
            made = constant_tile((column, row), mode, plain, drawing(row))
            if (colour := folded_by_blender(made)) is not None:
                expected[row, column] = colour
    assert len(expected) > 0.95 * len(modes) * SAMPLES
    picture = albedos(level, len(modes), SAMPLES)[::-1]
    wrong = [at for at, colour in expected.items() if np.abs(picture[at] - colour).max() > 2]
    assert [(modes[column].name, row) for row, column in wrong] == []
