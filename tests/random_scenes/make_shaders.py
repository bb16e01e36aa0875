"""Makes the shader nodes that light falls on, and their mixes and sums."""

from .description import node
from .make_nodes import Tree, fitted
from .make_normals import normal_map

# For each input, its ordinary range and its extremes.
WEIGHT = ((0, 1), (0, 1, 1, 1, -0.5, 2))
ROUGHNESS = ((0.15, 1), (0, 0.05, 1, 1, -0.3, 2))
IOR = ((1.1, 2.5), (1, 0.7, 0, 1.01, 4, 100))
PRINCIPLED = {
    "Metallic": WEIGHT,
    "Roughness": ROUGHNESS,
    "IOR": IOR,
    "Specular IOR Level": ((0, 1), (0, 1, -1, 3)),
    "Emission Strength": ((0, 0.5), (0, -0.2, 1)),
}
# Each with a Scale that spreads light less than a pixel, but by more than EEVEE rounds it.
SUBSURFACE_METHODS = (*[("RANDOM_WALK", 0.005)] * 2, ("BURLEY", 0.05), ("RANDOM_WALK_SKIN", 0.05))
# The Principled BSDF's other layers, each with its colours.
LAYERS = (
    ({"Coat Weight": WEIGHT, "Coat Roughness": ROUGHNESS, "Coat IOR": IOR}, ["Coat Tint"]),
    ({"Sheen Weight": WEIGHT, "Sheen Roughness": ROUGHNESS}, ["Sheen Tint"]),
    ({"Transmission Weight": WEIGHT}, []),
    ({"Subsurface Weight": WEIGHT, "Subsurface Anisotropy": ((0, 1), (0, 1))}, []),
    ({}, ["Specular Tint"]),
)


def colour(dice):
    """A constant, or a small tree."""
    if dice.wiring.chance(0.3):
        return fitted(Tree(dice).link(dice.wiring.randint(0, 1)))
    return dice.value.plain_colour() if dice.value.chance(0.8) else dice.value.colour()


def share(dice):
    if dice.wiring.chance(0.5):
        return dice.value.number()
    return fitted(Tree(dice).link(dice.wiring.randint(0, 1)), -0.2, 1.2)


def _numbers(dice, ranges, given=1):
    """`given` is the chance that an input which is not linked leaves its default."""
    wiring, value = dice.wiring, dice.value
    inputs = {}
    for name, (ordinary, extremes) in ranges.items():
        if wiring.chance(0.1):
            inputs[name] = fitted(Tree(dice).link(0), *ordinary)
        elif value.chance(given):
            inputs[name] = value.choice(extremes) if value.chance(0.3) else value.between(*ordinary)
    return inputs


def _normal(dice, name="Normal"):
    return {name: normal_map(dice)} if dice.wiring.chance(0.2) else {}


def _distribution(dice):
    return {"distribution": dice.wiring.pick("GGX", "MULTI_GGX")}


def principled(dice):
    wiring, value = dice.wiring, dice.value
    inputs = {"Base Color": colour(dice), "Emission Color": value.plain_colour()}
    inputs |= _numbers(dice, PRINCIPLED, given=0.6) | _normal(dice)
    for ranges, colours in wiring.sample(LAYERS, wiring.pick(0, 1, 1, 2, 3)):
        inputs |= _numbers(dice, ranges) | {name: value.plain_colour() for name in colours}
    if "Coat Weight" in inputs:
        inputs |= _normal(dice, "Coat Normal")
    inputs |= wiring.some(0.25, **{"Thin Wall": 1})
    settings = _distribution(dice)
    if "Subsurface Weight" in inputs:
        settings["subsurface_method"], inputs["Subsurface Scale"] = value.choice(SUBSURFACE_METHODS)
    return node("BsdfPrincipled", inputs, settings=settings)


def matt(dice):
    kinds = ("BsdfDiffuse", "BsdfTranslucent") * 2 + ("BsdfSheen", "SubsurfaceScattering")
    kind, inputs = dice.wiring.choice(kinds), {"Color": colour(dice)} | _normal(dice)
    if kind == "BsdfDiffuse":
        inputs["Roughness"] = dice.value.pick(0, 0, 0.5, 1)
    if kind == "SubsurfaceScattering":
        method, inputs["Scale"] = dice.value.choice(SUBSURFACE_METHODS)
        return node(kind, inputs, settings={"falloff": method})
    return node(kind, inputs)


def glossy(dice):
    inputs = {"Color": colour(dice)} | _numbers(dice, {"Roughness": ROUGHNESS}) | _normal(dice)
    return node("BsdfAnisotropic", inputs, settings=_distribution(dice))


def metallic(dice):
    value = dice.value
    kind, inputs = dice.wiring.pick(
        ("F82", {"Base Color": colour(dice), "Edge Tint": value.plain_colour()}),
        (
            "PHYSICAL_CONDUCTOR",
            {"IOR": value.several(3, 0.1, 3), "Extinction": value.several(3, 1, 5)},
        ),
    )
    inputs |= _numbers(dice, {"Roughness": ROUGHNESS}) | _normal(dice)
    return node("BsdfMetallic", inputs, mode={"fresnel_type": kind}, settings=_distribution(dice))


def glass(dice):
    inputs = {"Color": colour(dice)} | _numbers(dice, {"Roughness": ROUGHNESS, "IOR": IOR})
    inputs |= _normal(dice)
    return dice.wiring.pick(
        node("BsdfGlass", inputs, settings=_distribution(dice)), node("BsdfRefraction", inputs)
    )


def emission(dice):
    strength = dice.value.pick(1, 0, -0.2, *dice.value.several(4, 0.1, 1))
    return node("Emission", {"Color": colour(dice), "Strength": strength})


def thickness(dice):
    """The object's own, none, a thin one, or one that is none in places."""
    place = node("SeparateXYZ", {"Vector": node("TexCoord", output="UV")}, "X")
    slope = {"Value": place, "Value_001": 0.3, "Value_002": -0.15}
    varying = node("Math", slope, mode={"operation": "MULTIPLY_ADD"})
    thin = node("Value", value=dice.value.between(0.005, 0.1))
    return dice.wiring.pick(*[None] * 6, *[node("Value", value=0)] * 2, thin, varying)


LIT = (*[principled] * 6, *[matt, glass] * 2, glossy, metallic)


def lit(dice):
    wiring = dice.wiring
    first = wiring.choice(LIT)(dice)
    kind = wiring.pick(*[None] * 5, *["MixShader"] * 3, "AddShader", "Group")
    if kind is None:
        return first
    if kind == "Group":
        socket, body = {"type": "Shader"}, node("GroupInput", output="A")
        return node("Group", {"A": first}, sockets={"A": socket}, result=socket, body=body)
    make = wiring.pick(*LIT, emission, emission, None)
    shaders = [first, make(dice) if make else None]
    wiring.shuffle(shaders)
    names = ("Shader", "Shader_001")
    inputs = {name: each for name, each in zip(names, shaders, strict=True) if each}
    if kind == "MixShader":
        inputs["Fac"] = share(dice)
    return node(kind, inputs, muted=wiring.chance(0.05))
