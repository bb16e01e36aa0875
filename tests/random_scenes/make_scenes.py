"""Makes the scene of a seed. Seeds take the themes in turn."""

from . import fairness, make_meshes, make_stages, make_surfaces
from .description import node, present, text
from .dice import Dice, Stream

# How often a wiring is thrown for each tile that is wanted of it.
THROWS = 4


def scene(seed, share=1):
    """`share` is how many of the theme's usual wirings it has."""
    theme, wirings, variants = THEMES[seed % len(THEMES)]
    value = Stream(seed)
    stage, make_tile = theme(value)
    if value.chance(0.6 if "camera" in stage else 0.15):
        stage["view"] = make_stages.view(value)
    stage, tiles = present(stage), {}
    for wiring in range(max(round(wirings * share), 1)):
        wanted = len(tiles) + variants
        for throw in range(variants * THROWS):
            dice = Dice(f"{seed} {wiring}", f"{seed} {wiring} {throw}")
            tile = fairness.settle(stage, present(make_tile(dice)))
            if tile and fairness.is_informative(tile):
                tiles[text(tile)] = tile
            if len(tiles) == wanted:
                break
    return {"stage": stage, "tiles": list(tiles.values())}


def theme_of(seed):
    return THEMES[seed % len(THEMES)][0].__name__


def nodes(_):
    def tile(dice):
        surface = make_surfaces.calculated(dice)
        return {"surface": surface, "outputs": make_surfaces.other_outputs(dice)}

    return {}, tile


def attributes(_):
    return {}, lambda dice: {"surface": make_surfaces.attribute_shown(dice)}


def images(_):
    return {}, lambda dice: {"surface": make_surfaces.image_shown(dice)}


def alpha(value):
    def tile(dice):
        material = dice.wiring.some(0.4, surface_render_method="BLENDED")
        # The order of Blended layers is a standing difference.
        layered = not material and dice.value.chance(0.4)
        return {
            "surface": make_surfaces.see_through(dice),
            "material": material | dice.value.some(0.2, use_backface_culling=True),
            "shape": {"kind": "cards"} if layered else None,
        }

    # EEVEE's dither through several layers averages out only as its samples move.
    return {"world": make_stages.plain_world(value, 1), "noisy": True, "antialiased": True}, tile


def shading(value):
    def tile(dice):
        turned = {"kind": "parent", "scale": dice.value.pick([-1, 1, 1], [1, 1, -1], [-1, -1, 1])}
        return {
            "surface": make_surfaces.lit(dice),
            "shape": {"kind": "dome"},
            "placements": [turned] if dice.value.chance(0.2) else None,
        }

    stage = {"suns": make_stages.suns(value), "noisy": True}
    return stage | value.some(0.5, world=make_stages.plain_world(value, 0.4)), tile


def _glossy(value):
    inputs = {
        "Base Color": value.plain_colour(),
        "Roughness": value.between(0.2, 1),
        "Metallic": value.pick(0, 0, 1),
    }
    return node("BsdfPrincipled", inputs)


def lamps(_):
    def tile(dice):
        value = dice.value
        return {
            "surface": _glossy(value),
            "shape": {"kind": value.pick("square", "dome")},
            "lamps": [make_stages.lamp(value, reach=True) for _ in range(value.pick(1, 1, 2))],
        }

    return {}, tile


def meshes(value):
    def tile(dice):
        made = {
            "surface": make_surfaces.telling(dice),
            "material": dice.value.some(0.3, use_backface_culling=True),
        }
        if dice.value.chance(0.3):
            return made | {"shape": make_meshes.dense(dice.value)}
        return made | {
            "shape": make_meshes.solid(dice.value),
            "modifiers": make_meshes.modifiers(dice.value),
            "placements": make_meshes.placements(dice.value),
        }

    sun = {"type": "SUN", "energy": 2.5, "rotation": [0.6, 0, value.between(-3, 3)]}
    return {"suns": [sun], "antialiased": True}, tile


def outdoors(value):
    """One ball, seen from near by under a World."""
    lights_things = value.chance(0.7)
    stage = {
        "world": make_stages.world(value, lights_things),
        "camera": make_stages.camera(value),
        "antialiased": True,
    }
    if lights_things:
        surface = node("BsdfDiffuse", {"Color": value.plain_colour()})
        lamps = [make_stages.lamp(value, reach=False)] if value.chance(0.4) else []
    else:
        inputs = {"Base Color": value.plain_colour(), "Metallic": 1, "Roughness": 0}
        surface, lamps = node("BsdfPrincipled", inputs), []
    for lamp in lamps:
        lamp["location"][2] += 1
    shape = {"kind": "sphere", "cuts": 32, "shading": "smooth"}
    return stage, lambda _: {"surface": surface, "shape": shape, "lamps": lamps}


# Each with how many wirings a scene has, and how many tiles of each.
THEMES = (
    (nodes, 24, 12),
    (images, 10, 20),
    (shading, 6, 16),
    (attributes, 7, 24),
    (alpha, 6, 8),
    (lamps, 1, 100),
    (meshes, 6, 6),
    (outdoors, 1, 1),
    (nodes, 24, 12),
    (outdoors, 1, 1),
)
