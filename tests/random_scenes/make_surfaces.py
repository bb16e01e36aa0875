"""Makes what a material's output is fed with."""

from .description import node
from .make_nodes import Tree, fitted
from .make_sources import any_image, attribute_node, image_node, plain_image, uv_map

# For each input, its ordinary range and its extremes.
PRINCIPLED = {
    "Metallic": ((0, 1), (0, 1, 1, 1, -0.5, 2)),
    "Roughness": ((0.15, 1), (0, 0.05, 1, 1, -0.3, 2)),
    "IOR": ((1.1, 2.5), (1, 0.7, 0, 1.01, 4, 100)),
    "Specular IOR Level": ((0, 1), (0, 1, -1, 3)),
    "Emission Strength": ((0, 0.5), (0, -0.2, 1)),
}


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


def colour(dice):
    """A constant, or a small tree."""
    if dice.wiring.chance(0.4):
        return fitted(Tree(dice).link(dice.wiring.randint(0, 1)))
    return dice.value.plain_colour() if dice.value.chance(0.8) else dice.value.colour()


def normal_map(dice):
    wiring, value = dice.wiring, dice.value
    image = {"seed": value.randrange(1000), "file": "Pillow/PNG/RGB", "is_normals": True}
    bent = node("TexImage", image=image)
    if wiring.chance(0.25):
        bent = [*value.several(2, 0.2, 0.8), value.between(0.7, 1), 1]
    strength = value.pick(1, 1, 0, -1, 3, *value.several(3, 0, 2))
    return node(
        "NormalMap",
        {"Color": bent, "Strength": strength},
        settings=wiring.some(0.3, convention="DIRECTX"),
        attribute=uv_map(value) if wiring.chance(0.25) else None,
    )


def principled(dice):
    wiring, value = dice.wiring, dice.value
    inputs = {"Base Color": colour(dice), "Emission Color": value.plain_colour()}
    for name, (ordinary, extremes) in PRINCIPLED.items():
        if wiring.chance(0.12):
            inputs[name] = fitted(Tree(dice).link(0), *ordinary)
        elif value.chance(0.6):
            inputs[name] = value.choice(extremes) if value.chance(0.3) else value.between(*ordinary)
    if wiring.chance(0.25):
        inputs["Normal"] = normal_map(dice)
    return node("BsdfPrincipled", inputs, settings=wiring.some(0.4, distribution="GGX"))


def diffuse(dice):
    inputs = {"Color": colour(dice), "Roughness": dice.value.pick(0, 0, 0.5, 1)}
    if dice.wiring.chance(0.3):
        inputs["Normal"] = normal_map(dice)
    return node("BsdfDiffuse", inputs)


def emission(dice):
    strength = dice.value.pick(1, 0, -0.2, *dice.value.several(4, 0.1, 1))
    return node("Emission", {"Color": colour(dice), "Strength": strength})


def lit(dice):
    wiring = dice.wiring
    first = wiring.pick(principled, principled, principled, diffuse)(dice)
    kind = wiring.pick(None, None, None, "MixShader", "MixShader", "AddShader", "Group")
    if kind is None:
        return first
    if kind == "Group":
        socket, body = {"type": "Shader"}, node("GroupInput", output="A")
        return node("Group", {"A": first}, sockets={"A": socket}, result=socket, body=body)
    makers = [emission] if kind == "AddShader" else [emission, diffuse, principled, None]
    make = wiring.choice(makers)
    shaders = [first, make(dice) if make else None]
    if make in (principled, diffuse):
        _make_alike(first, shaders[1])
    wiring.shuffle(shaders)
    names = ("Shader", "Shader_001")
    inputs = {name: each for name, each in zip(names, shaders, strict=True) if each}
    if kind == "MixShader":
        inputs["Fac"] = share(dice)
    return node(kind, inputs, muted=wiring.chance(0.05))


def _make_alike(first, second):
    """A mix of shaders that differ in these is a standing difference."""
    is_glossy = first["node"] == second["node"] == "BsdfPrincipled"
    for name in ("Roughness", "IOR", "Metallic", "Normal"):
        second["inputs"].pop(name, None)
        if name in first["inputs"] and (is_glossy or name == "Normal"):
            second["inputs"][name] = first["inputs"][name]
    if is_glossy:
        second.pop("settings", None)
        second |= {"settings": first["settings"]} if "settings" in first else {}
    else:
        first["inputs"].pop("Metallic", None)


def share(dice):
    if dice.wiring.chance(0.5):
        return dice.value.number()
    return fitted(Tree(dice).link(dice.wiring.randint(0, 1)), -0.2, 1.2)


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
    grey = value.pick(1, 1, 1, 0.5, 0, 1.5)
    shaders = [node("BsdfTransparent", {"Color": grey}), node("Emission", {"Color": shown})]
    wiring.shuffle(shaders)
    return node("MixShader", {"Fac": alpha, "Shader": shaders[0], "Shader_001": shaders[1]})


def telling(dice):
    """Shows a mesh's normals, UVs or colours, and hides nothing behind a highlight."""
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
        node("BsdfDiffuse", {"Color": value.plain_colour(), "Normal": normal_map(dice)}),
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
