"""Makes what bends a normal: normal maps, Bump and displacement."""

from .description import node
from .make_nodes import fitted, vector_math
from .make_sources import uv_map

SPACES = ("TANGENT",) * 6 + ("OBJECT", "WORLD", "BLENDER_OBJECT", "BLENDER_WORLD")
NORMAL = node("NewGeometry", output="Normal")


def normal_map(dice, spaces=("TANGENT",)):
    wiring, value = dice.wiring, dice.value
    image = {"seed": value.randrange(1000), "file": "Pillow/PNG/RGB", "is_normals": True}
    bent = node("TexImage", image=image)
    if wiring.chance(0.25):
        bent = [*value.several(2, 0.2, 0.8), value.between(0.7, 1), 1]
    strength = value.pick(1, 1, 0, -1, 3, *value.several(3, 0, 2))
    return node(
        "NormalMap",
        {"Color": bent, "Strength": strength},
        settings={"space": wiring.choice(spaces)} | wiring.some(0.3, convention="DIRECTX"),
        attribute=uv_map(value) if wiring.chance(0.25) else None,
    )


def _height(dice):
    """It is smooth. On Mesa, EEVEE's derivatives of Object coordinates are wrong along edges."""
    wiring, value = dice.wiring, dice.value
    place = node("TexCoord", output=wiring.pick("UV", "Generated"))
    scaled = {"Vector": place, "Scale": value.between(1, 3)}
    # In sRGB, since Mesa filters other bytes to eight bits, which leaves EEVEE's bump as noise.
    image = {"seed": value.randrange(1000), "file": "Pillow/PNG/RGB"}
    filtered = {"interpolation": wiring.pick("Linear", "Cubic")}
    return wiring.pick(
        *[node("TexNoise", scaled | {"Detail": value.between(0, 2)})] * 2,
        node("TexVoronoi", scaled, mode={"feature": wiring.pick("F1", "SMOOTH_F1")}),
        node("TexWave", scaled | {"Scale": value.between(0.2, 0.6)}),
        node("TexBrick", scaled | {"Scale": 0.8, "Mortar Size": 0.1, "Mortar Smooth": 1}, "Fac"),
        node("TexImage", {"Vector": place}, image=image, settings=filtered),
        vector_math("DOT_PRODUCT", place, place),
    )


def bump(dice):
    wiring, value = dice.wiring, dice.value
    inputs = {
        "Height": _height(dice),
        "Strength": value.pick(1, 1, 0, -1, 2, *value.several(3, 0.2, 1)),
        "Distance": value.pick(0, -0.2, 3, *value.several(5, 0.05, 0.5)),
        **value.some(0.3, **{"Filter Width": value.between(0.05, 1.5)}),
    }
    if wiring.chance(0.35):
        inputs["Normal"] = wiring.pick(bump, normal_map)(dice)
    return node("Bump", inputs, settings=wiring.some(0.3, invert=True))


def _displacement(dice):
    wiring, value = dice.wiring, dice.value
    amounts = {"Midlevel": value.between(0, 1), "Scale": value.between(-0.2, 0.3)}
    if wiring.chance(0.7):
        mode = {"space": wiring.pick("OBJECT", "WORLD")}
        return node("Displacement", amounts | {"Height": _height(dice)}, mode=mode)
    offset = node("TexNoise", {"Scale": value.between(1, 2), "Detail": 0}, "Color")
    mode = {"space": wiring.pick("TANGENT", "OBJECT", "WORLD")}
    return node("VectorDisplacement", amounts | {"Vector": offset}, mode=mode)


def bumpy(dice):
    """The parts of a tile. Most show the normal as a colour, which hides less than light would."""
    wiring = dice.wiring
    normal = wiring.pick(bump(dice), bump(dice), normal_map(dice, SPACES), NORMAL)
    lit = node("BsdfDiffuse", {"Color": dice.value.plain_colour(), "Normal": normal})
    tile = {"surface": wiring.pick(fitted(normal), fitted(normal), lit)}
    if normal is NORMAL or wiring.chance(0.15):
        tile["displacement"] = _displacement(dice)
        tile["material"] = {"displacement_method": wiring.pick("BUMP", "BOTH", "DISPLACEMENT")}
    return tile
