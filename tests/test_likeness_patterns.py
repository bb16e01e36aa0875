"""Procedural textures beside EEVEE's picture. `test_patterns.py` checks their exact values."""

from likeness import Sheet, cases, feed, node, show
from pattern_modes import COLOURS, GROUPS, Mode, bricks, side_by_side, snapped
from scenes import material, principled
from shader_nodes import mapped_uv

# One sample, at the pixel's centre, for textures that the game does not antialias.
sharp = Sheet(samples=1, pixels=64)
smooth = Sheet(samples=32, pixels=64)
fine = Sheet(samples=128, pixels=64)
# EEVEE's own filter leaves a moiré of stripes that are about a pixel apart.
moire = Sheet(samples=32, pixels=96, averaged=4)


def slanted_uv(made, scale=3):
    """Runs through all three axes, on both sides of zero."""
    place = {"Location": (-0.3 * scale, -0.6 * scale, -0.4), "Rotation": (0.4, 0.3, 0.2)}
    return mapped_uv(made, Scale=(scale,) * 3, **place)


def bands(tile, modes, vector_of=slanted_uv):
    """A band across the tile for each mode. Switched off, it is a new node of that kind."""
    made = material()
    vector = vector_of(made)
    w = node(made, "SeparateXYZ", {0: vector})
    if tile.on:
        along = node(made, "SeparateXYZ", {0: mapped_uv(made, Scale=(1, len(modes), 1))})
        outputs = [mode.add_to(made, vector, w) for mode in modes]
        shown = side_by_side(made, along.outputs["Y"], outputs)
    else:
        shown = node(made, f"Tex{modes[0].kind}", {"Vector": vector})
    tile.square(show(made, shown))


def one_of_each(kind, *picks):
    """A mode from each of the groups of 1 to 4 dimensions."""
    return [GROUPS[f"{kind}_{count}D"][pick] for count, pick in enumerate(picks, 1)]


@sharp.add
def noise(tile):
    bands(tile, one_of_each("noise", 2, 3, 0, 5))


@sharp.add
def voronoi(tile):
    bands(tile, one_of_each("voronoi", 1, 7, -2, 4))


@sharp.add
def voronoi_past_its_limits(tile):
    """Geometry Nodes gives other values for these."""
    octaves = {"Scale": 0.5, "Detail": 40, "Roughness": 2, "Lacunarity": 1.2}
    bands(tile, [Mode("Voronoi", "Color", {"normalize": True}, octaves)])


@sharp.add
def gradient(tile):
    bands(tile, GROUPS["gradient"], lambda made: slanted_uv(made, 1))


@sharp.add
def magic(tile):
    bands(tile, GROUPS["magic"][1:])


@sharp.add
def white_noise(tile):
    bands(tile, GROUPS["white_noise"], lambda made: snapped(made, slanted_uv(made), 0.25))


@sharp.add
def gabor(tile):
    bands(tile, GROUPS["gabor"][:3:2] + GROUPS["gabor"][3:5])


@sharp.add
def textures_that_drive_each_other(tile):
    made = material()
    uv = mapped_uv(made)
    u, v, _ = node(made, "SeparateXYZ", {0: mapped_uv(made, Scale=(4, 1, 1))}).outputs
    clouds = node(made, "TexNoise", {"Vector": uv, "Detail": tile.either(u, 0), "Roughness": v})
    cells = node(made, "TexVoronoi", {"Vector": clouds.outputs["Color"], "Randomness": v})
    tile.square(show(made, cells))


@smooth.add
def wave(tile):
    bands(tile, GROUPS["wave"][1:])


@smooth.add
def brick(tile):
    bands(tile, bricks(offset_frequency=3))


@smooth.add
def checker(tile):
    bands(tile, GROUPS["checker"])


def receding(made):
    """A floor in perspective, whose far end has several cells in a pixel."""
    uv = mapped_uv(made, Location=(-0.5, 0.04, 0))
    u, v, _ = node(made, "SeparateXYZ", {0: uv}).outputs
    floor = node(
        made, "VectorMath", {0: node(made, "CombineXYZ", {0: u, 1: 1}), 1: v}, operation="DIVIDE"
    )
    return node(made, "Mapping", {"Vector": floor, "Rotation": (0, 0, 0.2)})


@smooth.add
def brick_from_afar(tile):
    inputs = {**COLOURS, "Mortar": (0.9, 0.9, 0.7, 1), "Scale": 1, "Bias": 0.2}
    bands(tile, [Mode("Brick", "Color", {}, inputs)], receding)


@smooth.add
def checker_from_afar(tile):
    bands(tile, [Mode("Checker", "Color", {}, {**COLOURS, "Scale": 3})], receding)


@smooth.add
def wave_from_afar(tile):
    profiles = [{"wave_profile": each, "wave_type": "RINGS"} for each in ("SAW", "SIN", "TRI")]
    modes = [Mode("Wave", "Factor", each, {"Scale": 1}) for each in profiles]
    bands(tile, modes, receding)


def ramped(tile, kind, inputs, stops, output=0, **settings):
    """A texture that recedes until it is finer than a pixel, through a steep ramp. Switched off,
    the material is a cut-out with no holes, and the game averages none of those."""
    made = material()
    texture = node(made, kind, {"Vector": receding(made), **inputs}, **settings).outputs[output]
    ramp = node(made, "MapRange", {0: texture, 1: stops[0], 2: stops[1], 3: 0.1, 4: 0.5})
    glow = {"Base Color": (0, 0, 0, 1), "Emission Color": ramp, "Emission Strength": 1}
    feed(principled(made), glow)
    if not tile.on:
        solid = node(made, "Math", {0: mapped_uv(made), 1: 9}, operation="LESS_THAN")
        feed(principled(made), {"Alpha": solid})
    tile.square(made)


@fine.add
def noise_from_afar(tile):
    ramped(tile, "TexNoise", {"Scale": 6, "Detail": 8, "Roughness": 0.6}, (0.45, 0.65))


@fine.add
def ridged_noise_from_afar(tile):
    inputs = {"Scale": 6, "Detail": 4, "Offset": 1}
    ramped(tile, "TexNoise", inputs, (0.3, 1.5), noise_type="RIDGED_MULTIFRACTAL")


@fine.add
def voronoi_from_afar(tile):
    ramped(tile, "TexVoronoi", {"Scale": 6}, (0.3, 0.9))


@fine.add
def magic_from_afar(tile):
    ramped(tile, "TexMagic", {"Scale": 40}, (0.2, 0.8), output=1)


@fine.add
def gabor_from_afar(tile):
    ramped(tile, "TexGabor", {"Scale": 4}, (0.3, 0.8))


@fine.add
def white_noise_in_every_pixel(tile):
    ramped(tile, "TexWhiteNoise", {}, (0.4, 0.9))


@moire.add
def squares_from_afar(tile):
    ramped(tile, "TexChecker", {"Scale": 12}, (0.5, 1), output=1)


@moire.add
def mortar_from_afar(tile):
    ramped(tile, "TexBrick", {"Scale": 4, "Mortar Size": 0.04}, (0.5, 1), output=1)


@moire.add
def stripes_from_afar(tile):
    ramped(tile, "TexWave", {"Scale": 4}, (0.5, 0.9), bands_direction="Y")


@smooth.add
def noise_that_jumps_between_tiles(tile):
    """The seams lie between pixels, and are not blurred, though the coordinates jump there."""
    made = material()
    uv = mapped_uv(made, Scale=(64 / 9, 64 / 9, 1))
    place = node(made, "VectorMath", {0: uv}, operation=tile.either("FLOOR", "ABSOLUTE"))
    jumped = node(
        made, "VectorMath", {0: place, 1: (37.3, 11.7, 0), 2: uv}, operation="MULTIPLY_ADD"
    )
    tile.square(show(made, node(made, "TexNoise", {"Vector": jumped, "Scale": 0.6, "Detail": 0})))


@cases(sharp, smooth, fine, moire)
def test_patterns(sheet, feature, tmp_path):
    sheet.check(feature, tmp_path)
