"""Says whether a tile is a fair test: one that Blender defines, and with no standing difference.

Shrinking asks too, or it would slide from a true fault to a false one.
"""

import json

import numpy as np

from .description import LIT_SHADERS, SHADER_MIXERS, SHADERS, is_node, nodes
from .estimate import Estimate
from .estimate_converters import UndefinedError

# What rounding alone may move a value by, out of 255: on average, and at more than a few points.
MOST_MEAN_DRIFT, MOST_DRIFT = 1, 8
# A smaller spread is not magnified any further.
LEAST_SPAN = 0.25
# The most light that the view transform's table holds under the highest exposure that is made.
BRIGHTEST = 350
# Times the share of light that the roughest surface scatters again, this is under 1.
BRIGHTEST_GLOSSY = 1.4
# Squared by a thick object, this keeps the World's light under EEVEE's clamp for Indirect Light.
BRIGHTEST_TRANSMITTED = 4


def settle(stage, tile):
    """A copy whose fitted nodes have their constants, or None if it is not fair."""
    tile = json.loads(json.dumps(tile))
    try:
        for node in reversed(nodes(tile)):
            if "fit" in node:
                _fit(node)
        is_steady = all(_is_steady(each) for each in _values_shaded(tile["surface"]))
        is_steady &= not any(is_unfair(each) for each in nodes(tile) for is_unfair in UNFAIR_NODES)
    except UndefinedError:
        return None
    return tile if is_steady and not _has_standing_difference(stage, tile) else None


def is_informative(tile):
    """Whether a colour that is wired straight to the output is mostly neither black nor white."""
    if _is_shader(tile["surface"]):
        return True
    values = Estimate().values(tile["surface"], "Color")
    return ((values > 0.01) & (values < 1)).mean() > 0.25


def _fit(node):
    values = Estimate().values(node["inputs"]["Vector"], "Vector")
    least, most = np.percentile(values, (4, 96), axis=0)
    least, most = np.minimum(least, 0), np.maximum(most, 0)
    low, high = node["fit"]
    gain = (high - low) / np.maximum(most - least, LEAST_SPAN)
    for name, parts in (("Vector_001", gain), ("Vector_002", low - least * gain)):
        node["inputs"][name] = [float(f"{part:.2g}") for part in parts]


def _is_shader(fed):
    if not is_node(fed):
        return False
    if fed["node"] == "Group":
        return fed["result"]["type"] == "Shader"
    return fed["node"] in SHADERS + SHADER_MIXERS


def _values_shaded(fed):
    """The trees that feed its shaders."""
    if _is_shader(fed):
        for each in fed.get("inputs", {}).values():
            yield from _values_shaded(each)
    elif is_node(fed):
        yield fed


def _is_steady(tree):
    """A comparison of near equals is not, nor is an image whose eight bits are much magnified."""
    exact, noisy = (Estimate(noisy).values(tree, "Color") for noisy in (False, True))
    drift = np.abs(_displayed(exact) - _displayed(noisy))
    return drift.mean() < MOST_MEAN_DRIFT and (drift > MOST_DRIFT).mean() < 0.01


def _divides_rounded_bytes(read):
    """Mesa filters a clipped image with more bits than others, and a faint alpha magnifies that."""
    is_premultiplied = read.get("image", {}).get("alpha_mode") == "PREMUL"
    settings = read.get("settings", {})
    is_filtered = settings.get("extension") == "CLIP" and settings.get("interpolation") != "Closest"
    return is_premultiplied and is_filtered and read.get("output") == "Alpha"


def _has_voronoi_frequency_of_zero(texture):
    """EEVEE divides by it. In 1D it also hashes the sign of a zero times W."""
    inputs = texture.get("inputs", {})
    is_line = texture.get("mode", {}).get("voronoi_dimensions") == "1D"
    is_zero = inputs.get("Lacunarity") == 0 or (is_line and inputs.get("Scale") == 0)
    return texture["node"] == "TexVoronoi" and is_zero


def _picks_mips_by_a_matrix(read):
    """On Mesa, EEVEE's derivatives of what involves the object's matrix are wrong along edges."""
    settings = read.get("settings", {})
    by_matrix = settings.get("projection") == "BOX" or any(
        each.get("output") == "Object" for each in nodes(read)
    )
    return settings.get("interpolation") == "Linear" and by_matrix


def _bounces_without_end(shader):
    """A multiscatter Glossy BSDF of such a colour turns from very bright to black at some angle."""
    is_multiscatter = shader.get("settings", {}).get("distribution") != "GGX"
    is_glossy = shader["node"] == "BsdfAnisotropic" and is_multiscatter
    return is_glossy and _range_of(shader.get("inputs", {}), "Color")[1] > BRIGHTEST_GLOSSY


def _transmits_overbright(shader):
    transmits = shader["node"] in ("BsdfGlass", "BsdfRefraction", "BsdfTranslucent")
    return transmits and _range_of(shader.get("inputs", {}), "Color")[1] > BRIGHTEST_TRANSMITTED


def _is_mirror_turned_away(shader):
    """Under an exaggerated normal map. EEVEE's wide highlights there break up, and then vanish."""
    inputs = shader.get("inputs", {})
    maps = [each.get("inputs", {}) for each in nodes(inputs) if each["node"] == "NormalMap"]
    is_turned = any(_range_of(each, "Strength")[1] > 2 for each in maps)
    return is_turned and "Roughness" in inputs and _range_of(inputs, "Roughness")[0] < 0.04


def _loses_tinted_transmission(shader):
    """EEVEE loses part of it with any Subsurface, and at a Roughness of 0 but not of 0.002."""
    inputs = shader.get("inputs", {})
    if not {"Transmission Weight", "Specular Tint"} <= set(inputs):
        return False
    is_smooth = "Roughness" in inputs and _range_of(inputs, "Roughness")[0] <= 0
    return is_smooth or "Subsurface Weight" in inputs


def _refracts_to_black(shader):
    """Past the critical angle, what EEVEE works out for these is not a number."""
    inputs = {"Roughness": 0, "IOR": 1.45} | shader.get("inputs", {})
    is_smooth = shader["node"] == "BsdfRefraction" and _range_of(inputs, "Roughness")[0] < 0.005
    is_thin = {"Thin Wall", "Transmission Weight"} <= set(inputs)
    return (is_smooth or is_thin) and _range_of(inputs, "IOR")[0] < 1


UNFAIR_NODES = (
    _refracts_to_black,
    _loses_tinted_transmission,
    _transmits_overbright,
    _is_mirror_turned_away,
    _bounces_without_end,
    _divides_rounded_bytes,
    _has_voronoi_frequency_of_zero,
    _picks_mips_by_a_matrix,
)


def _displayed(values):
    values = values.clip(0, 4)
    return 255 * np.where(values < 0.0031308, 12.92 * values, 1.055 * values ** (1 / 2.4) - 0.055)


def _has_standing_difference(stage, tile):
    # A colour is darkened by an alpha that nothing reads, which differs at that alpha's edges.
    masks = [each for each in nodes(tile) if each.get("image", {}).get("is_mask")]
    outputs = {each.get("output") for each in masks if each["image"]["file"].endswith("RGBA")}
    if outputs == {"Color"}:
        return True
    rules = (_is_past_the_view_table, _dithers_under_exposure, _picks_lobes_unevenly)
    return any(rule(stage, tile) for rule in rules)


def _is_past_the_view_table(stage, tile):
    """Each channel is clipped there, which only the plain Standard view hides."""
    if not stage.get("view"):
        return False
    # The estimate only guesses which input a muted node passes on.
    if any(each.get("muted") for each in nodes(tile)):
        return True
    inputs = (each.get("inputs", {}) for each in nodes(tile) if each["node"] in SHADERS)
    fed = [tile["surface"], *(each for held in inputs for each in held.values())]
    shown = (each for each in fed if not _is_shader(each))
    return any(Estimate().values(each, "Color").max() > BRIGHTEST for each in shown)


def _dithers_under_exposure(stage, tile):
    """EEVEE then weights its samples by their brightness."""
    is_blended = tile.get("material", {}).get("surface_render_method") == "BLENDED"
    has_alpha = any(
        each["node"] == "BsdfTransparent" or "Alpha" in each.get("inputs", {})
        for each in nodes(tile)
    )
    return has_alpha and not is_blended and bool(stage.get("view", {}).get("exposure"))


def _lit_inputs(tile):
    return [each.get("inputs", {}) for each in nodes(tile) if each["node"] in LIT_SHADERS]


def _range_of(inputs, *names):
    """The least and the most of those of the inputs that are there, or zeros."""
    fed = [inputs[name] for name in names if name in inputs]
    # The estimate takes a curve as straight, but past its ends it may go anywhere.
    if any(each["node"].endswith("Curve") for each in nodes(fed)):
        return -np.inf, np.inf
    values = [Estimate().values(each, "Color") for each in fed]
    return (np.min(values), np.max(values)) if values else (0, 0)


def _picks_lobes_unevenly(stage, tile):
    """EEVEE draws one of a surface's like lobes by chance. Its average is then biased by whatever
    clips or weights a single sample."""
    lit = _lit_inputs(tile)
    layers = ("Coat Weight", "Transmission Weight", "Subsurface Weight", "Thin Wall")
    if len(lit) < 2 and not any(name in inputs for inputs in lit for name in layers):
        return False
    return bool(stage.get("view", {}).get("exposure")) or any(
        _range_of(inputs, "Base Color", "Color")[1] > 1
        or _range_of(inputs, "Emission Strength")[0] < 0
        for inputs in lit
    )
