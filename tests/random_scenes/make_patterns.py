"""Makes the procedural textures."""

from .description import is_node, node
from .make_nodes import Tree, fitted, squeezed, vector_math

DIMENSIONS = ("1D", "2D", "3D", "4D")
# For each input, its ordinary range and its extremes.
OCTAVES = {
    "Detail": ((0, 3), (0, 1, 2, -1)),
    "Roughness": ((0.2, 0.8), (0, 1, -0.5, 1.3)),
    "Lacunarity": ((1.2, 2.4), (0, 1, 0.5, -2)),
}
SCALE = {"Scale": ((0.7, 3), (0, 1, -2, 0.01))}
W = {"W": ((-2, 2), (0, 1, 40))}
UV = node("TexCoord", output="UV")


def thrown(dice, ranges, linked=0.1):
    """A value for each input: ordinary, extreme, or from a source that is fitted to its range."""
    wiring, value = dice.wiring, dice.value
    inputs = {}
    for name, (ordinary, extremes) in ranges.items():
        if wiring.chance(linked):
            inputs[name] = fitted(Tree(dice).link(0), *ordinary)
        else:
            inputs[name] = value.choice(extremes) if value.chance(0.2) else value.between(*ordinary)
    return inputs


def _place(dice):
    """A Vector input, or none, which means Generated coordinates."""
    wiring, value = dice.wiring, dice.value
    moved = {
        "Vector": wiring.pick(UV, node("TexCoord", output="Generated")),
        "Location": value.several(3, *value.pick((-1, 1), (-1, 1), (-30, 30))),
        "Rotation": value.several(3, -3, 3),
        "Scale": value.several(3, 0.6, 1.6),
    }
    mapped = node("Mapping", moved, mode={"vector_type": "POINT"})
    warped = node("TexNoise", {"Vector": mapped, "Scale": 1, "Detail": 0}, "Color")
    return wiring.pick(*[{"Vector": mapped}] * 5, {"Vector": warped}, {"Vector": UV}, {})


def _in_dimensions(dice, dimensions):
    if dimensions == "1D":
        return {"W": vector_math("DOT_PRODUCT", UV, dice.value.several(3, -2, 2))}
    return _place(dice) | (thrown(dice, W) if dimensions == "4D" else {})


def noise(dice):
    wiring = dice.wiring
    kinds = ("FBM", "MULTIFRACTAL", "HETERO_TERRAIN", "HYBRID_MULTIFRACTAL", "RIDGED_MULTIFRACTAL")
    kind, dimensions = wiring.pick("FBM", *kinds), wiring.choice(DIMENSIONS)
    ranges = SCALE | OCTAVES | {"Distortion": ((0, 1), (0, 0, -1))}
    if kind in kinds[2:]:
        ranges["Offset"] = ((0, 1), (0, -0.5, 2))
    if kind in kinds[3:]:
        ranges["Gain"] = ((0.5, 2), (0, 1, 5))
    mode = {"noise_dimensions": dimensions, "noise_type": kind, "normalize": wiring.chance(0.5)}
    inputs = _in_dimensions(dice, dimensions) | thrown(dice, ranges)
    return node("TexNoise", inputs, wiring.pick("Fac", "Color"), mode=mode)


def voronoi(dice):
    wiring = dice.wiring
    dimensions = wiring.choice(DIMENSIONS)
    feature = wiring.pick("F1", "F2", "SMOOTH_F1", "DISTANCE_TO_EDGE", "N_SPHERE_RADIUS")
    mode = {"voronoi_dimensions": dimensions, "feature": feature, "normalize": wiring.chance(0.4)}
    ranges = SCALE | {"Randomness": ((0.2, 1), (1, 0.1, 2))}
    outputs = ["Radius"]
    if feature != "N_SPHERE_RADIUS":
        ranges |= OCTAVES | {"Detail": ((0, 1.5), (0, 0, 1, -1))}
        outputs = ["Distance"]
    if feature in ("F1", "F2", "SMOOTH_F1"):
        places = {"1D": ["W"], "4D": ["Position", "W"]}.get(dimensions, ["Position"])
        outputs += ["Distance", "Color", *places]
        if dimensions != "1D":
            mode["distance"] = wiring.pick("EUCLIDEAN", "MANHATTAN", "CHEBYCHEV", "MINKOWSKI")
    if feature == "SMOOTH_F1":
        ranges["Smoothness"] = ((0.1, 1), (0, 1, 3, -1))
    if mode.get("distance") == "MINKOWSKI":
        ranges["Exponent"] = ((0.5, 3), (1, 2, 8))
    inputs = _in_dimensions(dice, dimensions) | thrown(dice, ranges)
    return node("TexVoronoi", inputs, wiring.choice(outputs), mode=mode)


def white_noise(dice):
    """It hashes its inputs' bits, so they are whole numbers."""
    dimensions = dice.wiring.choice(DIMENSIONS)
    cells = vector_math("FLOOR", vector_math("MULTIPLY_ADD", UV, 5, dice.value.several(3, -6, 3)))
    if dimensions == "1D":
        inputs = {"W": vector_math("DOT_PRODUCT", cells, [1, 8, 0])}
    else:
        inputs = {"Vector": cells} | (thrown(dice, W, linked=0) if dimensions == "4D" else {})
    output = dice.wiring.pick("Value", "Color")
    return node("TexWhiteNoise", inputs, output, mode={"noise_dimensions": dimensions})


def gabor(dice):
    kind = dice.wiring.pick("2D", "3D")
    ranges = SCALE | {"Frequency": ((0.5, 2), (0, 3, -1)), "Anisotropy": ((0, 1), (0, 1, 2, -1))}
    inputs = _place(dice) | thrown(dice, ranges)
    inputs[f"Orientation {kind}"] = dice.value.several(3, -3, 3)
    output = dice.wiring.pick("Value", "Phase", "Intensity")
    return node("TexGabor", inputs, output, mode={"gabor_type": kind})


def wave(dice):
    ranges = {
        "Scale": ((0.2, 0.7), (0, -0.5)),
        "Distortion": ((0, 5), (0, 0, -3)),
        "Detail": ((0, 3), (0, 1)),
        "Detail Scale": ((0.5, 3), (0, -1)),
        "Detail Roughness": ((0.2, 0.8), (0, 1)),
        "Phase Offset": ((-3, 3), (0, 50)),
    }
    mode = {
        "wave_type": dice.wiring.pick("BANDS", "RINGS"),
        "bands_direction": dice.wiring.pick("X", "Y", "Z", "DIAGONAL"),
        "rings_direction": dice.wiring.pick("X", "Y", "Z", "SPHERICAL"),
        "wave_profile": dice.wiring.pick("SIN", "SAW", "TRI"),
    }
    output = dice.wiring.pick("Fac", "Color")
    return node("TexWave", _place(dice) | thrown(dice, ranges), output, mode=mode)


def _colours(dice, *names):
    return {name: dice.value.plain_colour() for name in names}


def brick(dice):
    value = dice.value
    ranges = {
        "Scale": ((0.6, 1.5), (1, -1)),
        "Mortar Size": ((0.01, 0.1), (0, 0.125, 0.5, -0.1)),
        "Mortar Smooth": ((0, 1), (0, 1, 3, -1)),
        "Bias": ((-0.6, 0.6), (0, 1, -1, 3)),
        "Brick Width": ((0.4, 1), (0.5, 10)),
        "Row Height": ((0.25, 0.6), (0.25, 10)),
    }
    settings = value.some(
        0.5,
        offset=value.between(0, 1),
        offset_frequency=value.randint(1, 4),
        squash=value.between(0.5, 2),
        squash_frequency=value.randint(1, 4),
    )
    inputs = _place(dice) | thrown(dice, ranges) | _colours(dice, "Color1", "Color2", "Mortar")
    return node("TexBrick", inputs, dice.wiring.pick("Color", "Color", "Fac"), settings=settings)


def checker(dice):
    inputs = _place(dice) | thrown(dice, SCALE) | _colours(dice, "Color1", "Color2")
    return node("TexChecker", inputs, dice.wiring.pick("Color", "Fac"))


def gradient(dice):
    kinds = ("LINEAR", "QUADRATIC", "EASING", "DIAGONAL", "SPHERICAL", "QUADRATIC_SPHERE", "RADIAL")
    mode = {"gradient_type": dice.wiring.choice(kinds)}
    return node("TexGradient", _place(dice), dice.wiring.pick("Color", "Fac"), mode=mode)


def magic(dice):
    ranges = {"Scale": ((0.5, 2), (0, -1)), "Distortion": ((0.5, 1.6), (0, 1, -1))}
    inputs, output = _place(dice) | thrown(dice, ranges), dice.wiring.pick("Color", "Fac")
    return node("TexMagic", inputs, output, mode={"turbulence_depth": dice.wiring.randint(0, 10)})


# Each is listed about as often as it has ways to go wrong.
PATTERNS = (*[noise, voronoi] * 4, *[wave, brick] * 2, white_noise, gabor, checker, gradient, magic)


def shown(dice):
    """Its cells span many pixels, so one sample of each will do."""
    return squeezed(dice.wiring.choice(PATTERNS)(dice))


def finely_shown(dice):
    """Its cells are about a pixel, or smaller."""
    texture = dice.wiring.choice(PATTERNS)(dice)
    inputs = texture.get("inputs", {})
    if "Scale" in inputs and not is_node(inputs["Scale"]):
        inputs["Scale"] *= dice.value.pick(10, 30, 100)
    return squeezed(texture)
