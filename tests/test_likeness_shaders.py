"""Each shader node and each layer of the Principled BSDF, beside EEVEE's picture."""

import math

import bpy
import numpy as np
import programs
import pytest
import scenes
from colours import BLACK, BLUE, GOLD, GREY, RED, WHITE
from likeness import Error, Sheet, cases, feed, node, show, sun
from PIL import Image
from scenes import material, principled
from shader_nodes import along_x, glowing

GREEN, PALE = (0.2, 0.8, 0.3, 1), (0.5, 0.8, 0.9, 1)


def sky_by_height():
    world = bpy.context.scene.world
    height = node(world, "SeparateXYZ", {0: node(world, "TexCoord")}).outputs["Z"]
    ramp = node(world, "ValToRGB", {0: node(world, "MapRange", {0: height, 1: -1, 2: 1})})
    below, above = ramp.color_ramp.elements
    below.color, above.color = (0.5, 0.3, 0.1, 1), (0.05, 0.1, 0.2, 1)
    feed(world.node_tree.nodes["Background"], {"Color": ramp})


def lit_from_both_sides():
    sky_by_height()
    sun(35, 30, energy=2)
    sun(140, 100, energy=0.6, color=(0.6, 0.8, 1))


lit = Sheet(lit_from_both_sides, samples=1)
# EEVEE draws one of two like lobes by chance, and dithers, so these are noisy.
mixed = Sheet(lit_from_both_sides, samples=32, averaged=4)
clear = Sheet(samples=1)


def shaded(kind, inputs=None, **settings):
    made = material()
    return show(made, node(made, kind, inputs, **settings))


def thick(made, mode):
    """`mode` is the Thickness setting, or None for a Thickness of zero."""
    if mode:
        made.thickness_mode = mode
    else:
        with_thickness(made, 0)
    return made


def with_thickness(made, thickness):
    """`thickness` is a number or a node."""
    linked = node(made, "Math", {0: thickness, 1: 0})
    feed(made.node_tree.get_output_node("EEVEE"), {"Thickness": linked})
    return made


@lit.add
def coat(tile):
    inputs = {"coat_roughness": 0.3, "coat_ior": 2, "coat_weight": tile.either(1, 0)}
    tile.dome(material(base_color=RED, roughness=0.8, **inputs))


@lit.add
def coat_tints_what_is_under_it(tile):
    inputs = {"coat_weight": 0.8, "coat_roughness": 0.2, "coat_tint": tile.either(GREEN, WHITE)}
    tile.dome(material(emission_strength=0.2, **inputs))


@lit.add
def sheen(tile):
    inputs = {"sheen_weight": tile.either(1, 0), "sheen_roughness": 0.7, "sheen_tint": PALE}
    tile.dome(material(base_color=(0.2, 0.01, 0.02, 1), **inputs))


@lit.add
def specular_tint(tile):
    tile.dome(material(base_color=BLACK, ior=2.5, specular_tint=tile.either(RED, WHITE)))


@lit.add
def edge_tint_of_a_metal(tile):
    made = material()
    rising = node(made, "MapRange", {0: along_x(made), 3: 0.1, 4: 0.7})
    inputs = {"Base Color": GREY, "Edge Tint": tile.either((1, 0, 0, 1), WHITE), "Roughness": 0.2}
    normal = node(made, "CombineXYZ", {0: 1, 2: rising})
    tile.square(show(made, node(made, "BsdfMetallic", inputs | {"Normal": normal})))


@lit.add
def physical_conductor(tile):
    inputs = {"IOR": (0.27, 0.68, 1.32), "Extinction": (3.61, 2.62, 2.29)}
    made = shaded("BsdfMetallic", fresnel_type=tile.either("PHYSICAL_CONDUCTOR", "F82"))
    if tile.on:
        feed(made.node_tree.nodes["Metallic BSDF"], inputs)
    tile.dome(made)


@lit.add
def ior_under_one(tile):
    tile.dome(material(base_color=(0.02, 0.02, 0.1, 1), ior=tile.either(0.7, 1.43)))


@lit.add
def glossy(tile):
    tile.dome(shaded(tile.either("BsdfAnisotropic", "BsdfDiffuse"), {"Color": GOLD}))


@lit.add
def rough_glossy_that_scatters_once(tile):
    distribution = tile.either("BECKMANN", "MULTI_GGX")
    tile.dome(shaded("BsdfAnisotropic", {"Color": GOLD, "Roughness": 1}, distribution=distribution))


@lit.add
def specular_bsdf(tile):
    inputs = {"Base Color": BLUE, "Specular": tile.either(GOLD, BLACK), "Roughness": 0.5}
    tile.dome(shaded("EeveeSpecular", inputs))


@lit.add
def sheen_and_toon_shaders_are_diffuse(tile):
    made = material()
    toon = node(made, "BsdfToon", {"Color": RED}, component="GLOSSY")
    sheen = node(made, "BsdfSheen", {"Color": RED}, distribution="ASHIKHMIN")
    mixed = node(made, "MixShader", {1: toon, 2: sheen})
    tile.dome(show(made, mixed) if tile.on else glowing(RED))


@lit.add
def subsurface_of_the_principled_bsdf(tile):
    """Switched off, the weight goes to the transmission."""
    weight = {tile.either("subsurface_weight", "transmission_weight"): 1}
    tile.dome(material(base_color=GOLD, subsurface_scale=0.05, **weight))


@lit.add
def subsurface(tile):
    tile.dome(shaded(tile.either("SubsurfaceScattering", "BsdfTranslucent"), {"Color": GOLD}))


@lit.add
def translucent_sphere(tile):
    tile.dome(thick(shaded("BsdfTranslucent", {"Color": GREEN}), tile.either("SPHERE", "SLAB")))


@lit.add
def translucent_sheet(tile):
    tile.dome(thick(shaded("BsdfTranslucent", {"Color": GREEN}), tile.either(None, "SLAB")))


@lit.add
def thickness_that_is_zero_in_places(tile):
    made = shaded("BsdfTranslucent", {"Color": GREEN})
    rising = node(made, "MapRange", {0: along_x(made), 3: tile.either(-1, 0.1)})
    tile.dome(with_thickness(made, rising))


@lit.add
def subsurface_of_a_thin_wall(tile):
    inputs = {"subsurface_weight": 0.8, "subsurface_anisotropy": 0.4, "thin_wall": tile.on}
    tile.dome(material(base_color=GREEN, **inputs))


@lit.add
def glass(tile):
    tile.dome(shaded("BsdfGlass", {"Color": PALE, "IOR": tile.either(2, 1.05)}))


@lit.add
def rough_glass_slab(tile):
    made = shaded("BsdfGlass", {"Color": PALE, "Roughness": 0.7})
    tile.dome(thick(made, tile.either("SLAB", "SPHERE")))


@lit.add
def refraction_at_one_interface(tile):
    made = shaded("BsdfRefraction", {"Color": PALE, "Roughness": 0.6})
    tile.dome(thick(made, tile.either(None, "SPHERE")))


@lit.add
def transmission(tile):
    tile.dome(material(base_color=GREEN, roughness=0.5, transmission_weight=tile.either(1, 0)))


@lit.add
def transmission_of_a_thin_wall(tile):
    tile.dome(material(base_color=PALE, roughness=0.6, transmission_weight=1, thin_wall=tile.on))


@lit.add
def blended_glass(tile):
    tile.square(glowing(BLUE), z=-0.02)
    made = material(base_color=GOLD, roughness=0, alpha=0.6, transmission_weight=tile.either(1, 0))
    made.surface_render_method = "BLENDED"
    tile.dome(made)


def mix_of(first, second, factor=0.5):
    made = material()
    shaders = {1: node(made, *first), 2: node(made, *second)}
    return show(made, node(made, "MixShader", {0: factor, **shaders}))


@lit.add
def leaf(tile):
    through = ("BsdfTranslucent", {"Color": GREEN})
    tile.dome(mix_of(("BsdfDiffuse", {"Color": GREEN}), through, tile.either(0.6, 0)))


@lit.add
def mix_of_diffuse_and_glossy(tile):
    """Switched off, it mixes the inputs."""
    made = mix_of(("BsdfDiffuse", {"Color": RED}), ("BsdfAnisotropic", {"Color": PALE}))
    tile.dome(tile.either(made, material(base_color=(0.65, 0.45, 0.47, 1), metallic=0.5)))


@lit.add
def sum_of_diffuse_and_glossy(tile):
    made = material()
    diffuse = node(made, "BsdfDiffuse", {"Color": BLUE})
    shiny = node(made, "BsdfAnisotropic", {"Color": tile.either(GOLD, BLACK)})
    tile.dome(show(made, node(made, "AddShader", {0: diffuse, 1: shiny})))


@mixed.add
def mix_of_a_smooth_and_a_rough_metal(tile):
    """Switched off, both have their mean roughness."""
    smooth, rough = (
        ("BsdfAnisotropic", {"Color": GOLD, "Roughness": tile.either(roughness, 0.6)})
        for roughness in (0.3, 0.9)
    )
    tile.dome(mix_of(smooth, rough))


@mixed.add
def half_transmission(tile):
    tile.dome(material(base_color=PALE, roughness=0.1, transmission_weight=tile.either(0.5, 1)))


def over_white(tile, made, method="BLENDED"):
    tile.square(glowing((0.6, 0.6, 0.6, 1)), z=-0.02)
    made.surface_render_method = method
    tile.square(made)


@clear.add
def tinted_transparency(tile):
    over_white(tile, shaded("BsdfTransparent", {"Color": tile.either(GOLD, GREY)}))


@clear.add
def tinted_transparency_mixed_with_emission(tile):
    made = material()
    shaders = {
        1: node(made, "BsdfTransparent", {"Color": tile.either(GREEN, WHITE)}),
        2: node(made, "Emission", {"Color": RED}),
    }
    over_white(tile, show(made, node(made, "MixShader", {0: along_x(made), **shaders})))


@clear.add
def added_to_transparency(tile):
    made = material(base_color=BLACK, emission_color=BLUE, emission_strength=0.4)
    through = node(made, "BsdfTransparent", {"Color": tile.either(WHITE, BLACK)})
    over_white(tile, show(made, node(made, "AddShader", {0: principled(made), 1: through})))


@mixed.add
def dithered_transparency_is_grey(tile):
    scenes.square(at=tile.at(z=-0.02), side=2, material=glowing(GREY))
    made = shaded("BsdfTransparent", {"Color": GOLD})
    made.surface_render_method = tile.either("DITHERED", "BLENDED")
    tile.square(made)


@lit.add
def transmission_factor_of_a_lamp(tile):
    settings = {"use_custom_distance": True, "cutoff_distance": 1}
    scenes.light("POINT", 2, tile.at(z=-0.3), transmission_factor=tile.either(0.2, 1), **settings)
    tile.square(thick(shaded("BsdfRefraction", {"Roughness": 1, "IOR": 3}), None))


def lit_from_behind():
    sun(170, 30, energy=3, angle=0)


backlit = Sheet(lit_from_behind, samples=4, pixels=96, shadows=True)


@backlit.add
def shadows_begin_beyond_the_thickness(tile):
    """The sheet's least dimension is 1.8 m, so only the further square shadows it."""
    tile.square(shaded("BsdfTranslucent", {"Color": GOLD}), side=1.8)
    scenes.square(at=tile.at(0.4, 0.4, -0.5), side=0.6)
    scenes.square(at=tile.at(-0.2, -0.6, tile.either(-2.5, -1)), side=0.6)


@backlit.add
def translucent_block(tile):
    made = with_thickness(shaded("BsdfTranslucent", {"Color": GOLD}), tile.either(0.3, 0.05))
    scenes.box(at=tile.at(), size=(0.9, 0.9, 0.2), material=made).scale = (2, 2, 2)


@backlit.add
def subsurface_lets_light_through_what_is_thin(tile):
    inputs = {"subsurface_weight": 1, "subsurface_radius": (1, 0.5, 0.2), "subsurface_scale": 0.05}
    made = material(base_color=GREY, **inputs)
    principled(made).subsurface_method = "RANDOM_WALK"
    tile.square(with_thickness(made, tile.either(0.02, 1)))


@backlit.add
def frosted_pane(tile):
    made = shaded("BsdfGlass", {"Color": tile.either((0.2, 0.3, 0.3, 1), BLACK), "Roughness": 0.7})
    scenes.box(at=tile.at(), size=(2, 2, 0.02), material=thick(made, "SLAB"))


@cases(lit, mixed, clear, backlit)
def test_shader(sheet, feature, tmp_path):
    sheet.check(feature, tmp_path)


def cycles_picture(path, height, fov, side):
    """From straight above the origin."""
    scene = bpy.context.scene
    scene.camera = scenes.add("Eye", bpy.data.cameras.new("Eye"), (0, 0, height))
    scene.camera.data.angle = math.radians(fov)
    scene.render.resolution_x = scene.render.resolution_y = side
    scene.render.filepath, scene.render.dither_intensity = str(path), 0
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.filter_width = 256, False, 1
    bpy.ops.render.render(write_still=True)
    return np.asarray(Image.open(path).convert("RGB")).astype(int)


@pytest.mark.parametrize("roughness", [0, 0.4])
def test_a_window_in_a_scene_for_cycles_shows_what_is_behind_it(level, roughness):
    wall = material()
    stripes = node(wall, "TexWave", {"Vector": node(wall, "NewGeometry"), "Scale": 0.2})
    colour = node(wall, "Mix", {0: stripes, 6: BLUE, 7: GOLD}, data_type="RGBA")
    scenes.square(at=(0, 0, -1), side=30, material=show(wall, colour))
    pane = shaded("BsdfGlass", {"Color": (0.8, 0.95, 0.9, 1), "Roughness": roughness})
    scenes.box(size=(10, 10, 0.01), material=pane)
    pictures = []
    for engine in ("BLENDER_EEVEE", "CYCLES"):
        bpy.context.scene.render.engine = engine
        assert programs.bake_open_scene()["status"] == "baked"
        view = {"eye": (0, 0, 3), "look_at": (0, 0, 0), "size": (48, 48)}
        pictures.append(programs.screenshot(level.with_name("baked"), "--fov=60", **view))
    truth = cycles_picture(level.with_name("cycles.png"), 3, 60, 48)
    without, with_it = (Error.between(picture, truth) for picture in pictures)
    Image.fromarray(np.hstack([*pictures, truth]).astype(np.uint8)).save(level.with_name("all.png"))
    print(f"window of roughness {roughness}: {with_it}; switched off: {without}")
    assert with_it.is_alike
    assert not without.is_alike


def test_clear_things_in_fog_add_no_fog_of_their_own(level):
    """An added black and glass with an IOR of 1 are both invisible."""
    scene = bpy.context.scene
    scene.render.engine = "CYCLES"
    scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = GREY
    scene.world["hulken_fog_density"] = 0.1
    scenes.square(at=(0, 0, -2), side=40, material=glowing(RED))
    view = {"eye": (0, 0, 8), "look_at": (0, 0, 0), "size": (48, 48)}

    def picture():
        assert programs.bake_open_scene()["status"] == "baked"
        return programs.screenshot(level.with_name("baked"), "--fov=50", **view)

    without = picture()
    added = material()
    through = node(added, "BsdfTransparent")
    show(added, node(added, "AddShader", {0: through, 1: node(added, "Emission", {0: BLACK})}))
    added.surface_render_method = "BLENDED"
    scenes.square(at=(-2, 0, 0), side=3, material=added)
    scenes.square(at=(2, 0, 0), side=3, material=shaded("BsdfGlass", {"IOR": 1}))
    assert np.abs(picture() - without).max() <= 2
