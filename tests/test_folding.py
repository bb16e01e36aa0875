"""The bake folds constants, and the game's shader works out the rest. Both must give the same."""

import math
import random

import numpy as np
import programs
import pytest
import scenes
from likeness import node

SIDE = 12
NUMBERS = (0, 1, -1, 2, -2, 3, 0.5, -0.5, 0.01, 0.05, 0.3, 0.8, 7.5)
MATH = "ADD SUBTRACT MULTIPLY DIVIDE POWER POWER SQRT MINIMUM MAXIMUM MULTIPLY_ADD ABSOLUTE"
BLENDS = "MIX ADD SUBTRACT MULTIPLY DARKEN LIGHTEN SCREEN DIFFERENCE OVERLAY"
LEAVES = 3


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


def tile(at, seed, colours, folded):
    """The leaves that are not `folded` come from the mesh, where the bake cannot see them."""
    made = scenes.material()
    square = scenes.square(at=(*at, 0), side=1, material=made)
    leaves = []
    for number, colour in enumerate(colours):
        if folded[number]:
            # Blender folds nothing that a Color node feeds, so both mean EEVEE's arithmetic.
            black = node(made, "RGB")
            black.outputs[0].default_value = (0, 0, 0, 1)
            # A vector may be negative, and an attribute becomes a number as a vector does.
            leaves.append(node(made, "VectorMath", {0: black, 1: colour[:3]}))
        else:
            leaves.append(node(made, "Attribute", attribute_name=f"leaf {number}"))
            layer = square.data.attributes.new(f"leaf {number}", "FLOAT_COLOR", "POINT")
            layer.data.foreach_set("color", colour * 4)
    result = wiring(made, random.Random(seed), leaves, 2)
    # x / (1 + |x|) brings every value into sight.
    size = node(made, "VectorMath", {0: result}, operation="ABSOLUTE")
    size = node(made, "VectorMath", {0: size, 1: (1, 1, 1)})
    squeezed = node(made, "VectorMath", {0: result, 1: size}, operation="DIVIDE")
    half = {0: squeezed, 1: (0.5,) * 3, 2: (0.5,) * 3}
    colour = node(made, "VectorMath", half, operation="MULTIPLY_ADD")
    made.node_tree.links.new(colour.outputs[0], scenes.principled(made).inputs["Base Color"])


@pytest.mark.parametrize("seed", [1, 2])
def test_a_tree_gives_the_same_with_all_some_or_none_of_it_folded(level, seed):
    chance = random.Random(seed)
    for column in range(2 * SIDE):
        some = [chance.random() < 0.5 for _ in range(LEAVES)]
        for row in range(SIDE):
            colours = [(*chance.choices(NUMBERS, k=3), 1) for _ in range(LEAVES)]
            for at, folded in enumerate(([True] * LEAVES, some, [False] * LEAVES)):
                tile((column, 3 * row + at), 1000 * seed + column, colours, folded)
    outcome = programs.bake_open_scene()
    assert outcome["status"] == "baked", outcome["findings"]
    middle, height = (SIDE - 0.5, 1.5 * SIDE - 0.5), 100
    fov = 2 * math.degrees(math.atan(1.5 * SIDE / height))
    view = {"eye": (*middle, height), "look_at": (*middle, 0), "size": (8 * SIDE, 12 * SIDE)}
    picture = programs.screenshot(level.parent / "baked", "--view=albedo", f"--fov={fov}", **view)
    none, some, every = (picture[2 + 4 * at :: 12, 2::4] for at in range(3))
    assert len(np.unique(every.reshape(-1, 3), axis=0)) > 100
    for other in (some, none):
        assert np.argwhere(np.abs(other - every).max(axis=-1) > 2).tolist() == []
