"""Makes the scene of a seed. Seeds take the themes in turn."""

from . import (
    fairness,
    make_inputs,
    make_meshes,
    make_normals,
    make_patterns,
    make_shaders,
    make_stages,
    make_surfaces,
    make_worlds,
)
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


def patterns(value):
    if value.chance(0.25):
        stage = {"antialiased": True, "noisy": True}
        return stage, lambda dice: {"surface": make_patterns.finely_shown(dice)}
    return {}, lambda dice: {"surface": make_patterns.shown(dice)}


def surroundings(_):
    def tile(dice):
        return {
            "surface": make_inputs.shown(dice),
            "shape": make_meshes.hill(dice.value),
            "traits": make_meshes.traits(dice.value),
            "material": {"pass_index": dice.value.randrange(4)},
        }

    return {"distance": 2}, tile


def bumps(value):
    def tile(dice):
        return make_normals.bumpy(dice) | {"shape": make_meshes.hill(dice.value)}

    # Displacement moves an outline. With no World, every steep bump would have a hard, black edge,
    # which only EEVEE antialiases.
    world = make_worlds.plain(value, 0.6)
    return {"suns": [_plain_sun(value)], "world": world, "antialiased": True}, tile


def alpha(value):
    def tile(dice):
        material = dice.wiring.some(0.4, surface_render_method="BLENDED")
        layered = dice.value.chance(0.4)
        return {
            "surface": make_surfaces.see_through(dice),
            "material": material | dice.value.some(0.2, use_backface_culling=True),
            "shape": {"kind": "cards"} if layered else None,
        }

    # EEVEE's dither through several layers averages out only as its samples move.
    return {"world": make_worlds.plain(value, 1), "noisy": True, "antialiased": True}, tile


def shading(value):
    def tile(dice):
        turned = {"kind": "parent", "scale": dice.value.pick([-1, 1, 1], [1, 1, -1], [-1, -1, 1])}
        return {
            "surface": make_shaders.lit(dice),
            "material": dice.value.some(0.4, thickness_mode="SLAB"),
            "thickness": make_shaders.thickness(dice),
            "shape": {"kind": "dome"},
            "placements": [turned] if dice.value.chance(0.2) else None,
        }

    stage = {"suns": make_stages.suns(value), "noisy": True}
    world = value.pick(make_worlds.plain(value, 0.4), make_worlds.graded(value, 0.5))
    return stage | value.some(0.8, world=world), tile


def _glossy(value):
    inputs = {
        "Base Color": value.plain_colour(),
        "Roughness": value.between(0.2, 1),
        "Metallic": value.pick(0, 0, 1),
    }
    return node("BsdfPrincipled", inputs)


def _transmitting(value):
    colour = {"Color": value.plain_colour()}
    rough = {"Roughness": value.between(0.4, 1), "IOR": value.between(1.2, 2.4)}
    return value.pick(node("BsdfTranslucent", colour), node("BsdfGlass", colour | rough))


def lamps(_):
    def tile(dice):
        value = dice.value
        made = {
            "surface": _glossy(value),
            "shape": {"kind": value.pick("square", "dome")},
            "lamps": [make_stages.lamp(value, reach=True) for _ in range(value.pick(1, 1, 2))],
        }
        if value.chance(0.25):
            made["surface"] = _transmitting(value)
            made["material"] = value.some(0.5, thickness_mode="SLAB")
            made |= value.some(0.5, thickness=node("Value", value=0))
            made["lamps"][0] = make_stages.from_behind(made["lamps"][0])
        return made

    return {}, tile


def shadows(value):
    by_sun = value.chance(0.35)

    def tile(dice):
        value = dice.value
        height = 2 if by_sun else 0.7
        return {
            "surface": node("BsdfDiffuse", {"Color": value.plain_colour()}),
            "blockers": [make_meshes.blocker(value, height) for _ in range(value.pick(1, 1, 2))],
            "lamps": None if by_sun else [make_stages.shadowing_lamp(value)],
        }

    stage = {"shadows": True, "antialiased": True, "distance": 2}
    if by_sun:
        suns = {"suns": [make_stages.shadowing_sun(value)]}
        stage |= value.pick(suns, suns, make_worlds.shadowing_sky(value))
    return stage, tile


def _plain_sun(value):
    return {"type": "SUN", "energy": 2.5, "rotation": [0.6, 0, value.between(-3, 3)]}


def meshes(value):
    def tile(dice):
        made = {
            "surface": make_surfaces.telling(dice),
            "material": dice.value.some(0.3, use_backface_culling=True),
            "traits": make_meshes.traits(dice.value),
        }
        if dice.value.chance(0.3):
            return made | {"shape": make_meshes.dense(dice.value)}
        return made | {
            "shape": make_meshes.solid(dice.value),
            "modifiers": make_meshes.modifiers(dice.value),
            "placements": make_meshes.placements(dice.value),
        }

    return {"suns": [_plain_sun(value)], "antialiased": True}, tile


def _ball(value, surface, lamp_count):
    """A stage and a maker of tiles, for one ball that is seen from near by."""
    lamps = [make_stages.lamp(value, reach=False) for _ in range(lamp_count)]
    for lamp in lamps:
        lamp["location"][2] += 1
    shape = {"kind": "sphere", "cuts": 32, "shading": "smooth"}
    stage = {"camera": make_stages.camera(value), "antialiased": True}
    return stage, lambda _: {"surface": surface, "shape": shape, "lamps": lamps}


def outdoors(value):
    colour, roughness = value.plain_colour(), value.pick(0, *value.several(3, 0.1, 1))
    surface = value.pick(
        node("BsdfDiffuse", {"Color": colour}),
        node("BsdfPrincipled", {"Base Color": colour, "Roughness": roughness}),
        node("BsdfPrincipled", {"Base Color": colour, "Metallic": 1, "Roughness": roughness}),
        node("BsdfGlass", {"Color": colour, "Roughness": roughness}),
    )
    stage, tile = _ball(value, surface, value.pick(0, 0, 1))
    return stage | {"world": make_worlds.world(value), "settings": make_worlds.limits(value)}, tile


def fog(value):
    stage, tile = _ball(
        value, node("BsdfDiffuse", {"Color": value.plain_colour()}), value.pick(1, 2)
    )
    stage |= make_worlds.fog(value) | {"world": make_worlds.plain(value, 0.5)}
    return stage | value.some(0.5, suns=[_plain_sun(value)]) | value.some(0.3, shadows=True), tile


def bloom(value):
    def tile(dice):
        inputs = {"Color": dice.value.plain_colour(), "Strength": dice.value.between(2, 15)}
        small = {"kind": "parent", **make_meshes.transform(dice.value), "scale": [0.3] * 3}
        return {
            "surface": node("Emission", inputs),
            "placements": [small],
            "shape": {"kind": "cube"},
        }

    stage = {"camera": make_stages.camera(value), "antialiased": True}
    return stage | {"bloom": make_stages.bloom(value), "world": make_worlds.plain(value, 0.1)}, tile


# Each with how many wirings a scene has, and how many tiles of each.
THEMES = (
    (nodes, 24, 12),
    (images, 10, 20),
    (shading, 8, 12),
    (attributes, 7, 24),
    (alpha, 6, 8),
    (lamps, 1, 100),
    (meshes, 6, 6),
    (outdoors, 1, 1),
    (patterns, 12, 8),
    (surroundings, 12, 5),
    (bumps, 6, 4),
    (shadows, 1, 9),
    (fog, 1, 1),
    (bloom, 1, 1),
    (nodes, 24, 12),
    (outdoors, 1, 1),
)
