"""Makes what a material's output is fed with."""

from . import make_inputs, make_normals
from .description import node
from .make_nodes import Tree, fitted
from .make_shaders import share
from .make_sources import any_image, attribute_node, image_node, plain_image


def calculated(dice):
    """Shows what a tree of nodes gives, with no light."""
    tree = Tree(dice).link(dice.wiring.pick(1, 1, 2, 2, 3))
    shown = fitted(tree) if dice.wiring.chance(0.85) else tree
    if dice.wiring.chance(0.15):
        return node("Emission", {"Color": shown, "Strength": dice.value.pick(1, 0.5, 2)})
    return shown


def attribute_shown(dice):
    return fitted(attribute_node(dice))


def image_shown(dice):
    read = image_node(dice, any_image(dice.value))
    colour, alpha = read | {"output": "Color"}, read | {"output": "Alpha"}
    # Whether Alpha is linked changes what Color gives.
    inputs = {"Factor_Float": 0.3, "A_Color": colour, "B_Color": alpha}
    both = node("Mix", inputs, mode={"data_type": "RGBA", "blend_type": "MIX"})
    return fitted(dice.wiring.pick(colour, colour, both, both, alpha))


def see_through(dice):
    """Has an alpha, from any source."""
    wiring, value = dice.wiring, dice.value
    image = plain_image(value) | value.some(0.5, is_mask=True)
    read = image_node(dice, image)
    compared = {"Value": fitted(Tree(dice).link(0)), "Value_001": value.between(0.3, 0.6)}
    operation = wiring.pick("LESS_THAN", "GREATER_THAN")
    alpha = wiring.pick(
        read | {"output": "Alpha"},
        read | {"output": "Color"},
        node("Math", compared, mode={"operation": operation}),
        share(dice),
        share(dice),
    )
    shown = wiring.pick(read | {"output": "Color"}, node("TexCoord", output="UV"))
    if wiring.chance(0.3):
        return node("BsdfPrincipled", {"Base Color": shown, "Alpha": alpha})
    tint = value.pick(1, 1, 1, 0.5, 0, 1.5, value.plain_colour(), value.plain_colour())
    shaders = [node("BsdfTransparent", {"Color": tint}), node("Emission", {"Color": shown})]
    wiring.shuffle(shaders)
    pair = {"Shader": shaders[0], "Shader_001": shaders[1]}
    return wiring.pick(*[node("MixShader", {"Fac": alpha, **pair})] * 4, node("AddShader", pair))


def telling(dice):
    """Shows a mesh's normals, coordinates, colours or object, with no highlight."""
    wiring, value = dice.wiring, dice.value
    paint = {
        "type": value.pick("FLOAT_COLOR", "BYTE_COLOR"),
        "domain": value.pick("POINT", "CORNER"),
        "values": [value.plain_colour() for _ in range(4)],
        **value.some(0.6, waves=value.between(1, 4)),
    }
    image = node("TexImage", image={"seed": value.randrange(1000), "file": "Pillow/PNG/RGB"})
    return wiring.pick(
        image,
        node("VertexColor", attribute=paint),
        fitted(node("NewGeometry", output="Normal")),
        node("BsdfDiffuse", {"Color": image}),
        node(
            "BsdfDiffuse", {"Color": value.plain_colour(), "Normal": make_normals.normal_map(dice)}
        ),
        *[fitted(make_inputs.of_object(dice))] * 2,
        fitted(node("TexCoord", output=wiring.pick("Generated", "Object", "Normal"))),
    )


def other_outputs(dice):
    """More Material Outputs, of which Blender may prefer one to the first."""
    wiring = dice.wiring
    return [
        {
            "target": wiring.pick("ALL", "EEVEE", "CYCLES"),
            "surface": node("RGB", value=dice.value.plain_colour()),
            **wiring.some(0.5, is_active=True),
            **wiring.some(0.15, muted=True),
        }
        for _ in range(wiring.randint(1, 2) if wiring.chance(0.1) else 0)
    ]
