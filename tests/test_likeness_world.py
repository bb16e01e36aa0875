"""The World's light, its volume and the bloom, beside EEVEE's picture of them."""

import math
from pathlib import Path

import bpy
import numpy as np
import programs
import scenes
from colours import PALE
from likeness import Sheet, cases, feed, node, show, sun
from pytest import approx
from scenes import material

FROM_ABOVE = ((0, 0, 6), (0, 0, 0), 18)
ALONG_THE_GROUND = ((0, -6, 0.8), (0, 0, 1), 50)
sheets = []


def sheet(*arguments, **options):
    sheets.append(Sheet(*arguments, **{"pixels": 64, "samples": 1, **options}))
    return sheets[-1]


def directions(width):
    """Those of an equirectangular image's texels, bottom row first."""
    azimuth = (0.5 - (np.arange(width) + 0.5) / width) * 2 * np.pi
    elevation = ((np.arange(width // 2)[:, None] + 0.5) / width * 2 - 0.5) * np.pi
    parts = np.cos(azimuth) * np.cos(elevation), np.sin(azimuth) * np.cos(elevation)
    return np.dstack([*parts, np.sin(elevation) + 0 * azimuth])


def disc(toward, degrees, colour):
    """Texels that are black, but within that many degrees of a direction."""
    cosines = directions(512) @ toward / np.linalg.norm(toward)
    return (cosines > math.cos(math.radians(degrees)))[..., None] * np.array(colour, float)


def hdri(texels):
    """Saves them beside the open file, and has the World show them. Returns its Background."""
    height, width, _ = texels.shape
    exponents = np.frexp(texels.max(axis=2, keepdims=True))[1]
    rgbe = np.dstack([np.ldexp(texels, 8 - exponents), exponents + 128]).astype(np.uint8)
    header = f"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {height} +X {width}\n"
    Path(bpy.path.abspath("//sky.hdr")).write_bytes(header.encode() + rgbe[::-1].tobytes())
    scene = bpy.context.scene
    # A coarser probe would add a blur of its own.
    scene.eevee.gi_cubemap_resolution = scene.world.probe_resolution = "512"
    texture = node(scene.world, "TexEnvironment", image=bpy.data.images.load("//sky.hdr"))
    return feed(scene.world.node_tree.nodes["Background"], {"Color": texture})


def windows():
    warm, cold = disc((1, 0.3, 0.6), 22, (8, 4, 1)), disc((-0.2, 1, 0.4), 14, (1, 4, 8))
    return warm + cold + disc((-0.3, -0.3, 1), 8, (2, 9, 2)) + 0.03


def metal(roughness):
    return material(base_color=(0.9, 0.9, 0.9, 1), metallic=1, roughness=roughness)


def matt():
    return material(base_color=PALE, specular_ior_level=0)


studio = sheet()


@studio.add
def light_from_every_direction(tile):
    """Switched off, the whole sheet has the two ambient colours."""
    hdri(windows())
    if not tile.on:
        bpy.context.scene.world["hulken_ground_ambient"] = (0.1, 0.1, 0.1)
    tile.dome(matt())


for roughness in (0.18, 0.3, 0.45, 0.62, 0.8):

    def blurred(tile, roughness=roughness):
        tile.dome(metal(roughness))

    blurred.__name__ = f"reflection_at_roughness_{roughness}"
    studio.add(blurred)


noon = sheet(height=12, samples=4, shadows=True)


@noon.add
def shadow_of_the_worlds_sun(tile):
    """The sun lies between two bright spots, and nearer to the brighter."""
    hdri(disc((1, 0, 1), 3, (300, 250, 150)) + disc((0, 1, 1), 2, (40, 80, 200)) + 0.1)
    bpy.context.scene.world.use_sun_shadow = tile.on
    tile.square(matt())
    black = material(base_color=(0, 0, 0, 1), specular_ior_level=0)
    scenes.square(at=tile.at(0.3, 0.1, 0.9), side=0.75, material=black)


@noon.add
def highlight_of_the_worlds_sun(tile):
    tile.dome(metal(tile.either(0.35, 0.6)))


by_ray = sheet()


@by_ray.add
def wide_sun_for_diffuse_rays(tile):
    """Reflections see the World mirrored, so they have a sun of their own."""
    world = bpy.context.scene.world
    background = hdri(disc((1, 0, 0.5), 12, (20, 14, 6)) + 0.05)
    is_glossy = node(world, "LightPath").outputs["Is Glossy Ray"]
    scale = node(world, "CombineXYZ", {0: -2, 1: 0, 2: 0})
    scale = node(
        world, "VectorMath", {0: scale, 1: is_glossy, 2: (1, 1, 1)}, operation="MULTIPLY_ADD"
    )
    way = node(world, "VectorMath", {0: node(world, "TexCoord"), 1: scale}, operation="MULTIPLY")
    feed(background.inputs["Color"].links[0].from_node, {"Vector": way})
    world.sun_threshold, world.sun_angle = tile.either(1, 0), 0.8
    tile.dome(matt())


@by_ray.add
def wide_sun_for_glossy_rays(tile):
    tile.dome(metal(0.4))


clamped = sheet()


@clamped.add
def clamp_of_diffuse_light(tile):
    hdri(windows() * 4 + 0.2)
    scene = bpy.context.scene
    scene.world.sun_threshold, scene.eevee.clamp_surface_indirect = 0, tile.either(0.7, 0)
    tile.dome(matt())


@clamped.add
def clamp_of_reflections(tile):
    tile.dome(metal(0.3))


def test_a_sun_of_one_texel_keeps_its_energy(level):
    """Samples at the middles of the sky's texels would miss some of these, and swell others."""
    width, texels = 2500, np.zeros((1250, 2500, 3), "f")
    for channel in range(3):
        texels[937, 600 + channel, channel] = 2**15
    feed(hdri(texels), {"Strength": 16})
    scenes.square(material=material(base_color=(1, 1, 1, 1), specular_ior_level=0))
    assert programs.bake_open_scene()["status"] == "baked"
    picture = programs.screenshot(level.parent / "baked", eye=(0, 0, 6), look_at=(0, 0, 0))
    # Each texel is 45° up, which foreshortens both it and the ground.
    light = 2**15 * 16 * (2 * np.pi / width) ** 2 / 2 / np.pi
    assert picture[32, 32] == approx([255 * (1.055 * light ** (1 / 2.4) - 0.055)] * 3, abs=3)


def volume(shader):
    feed(bpy.context.scene.world.node_tree.get_output_node("EEVEE"), {"Volume": shader})


def daylit_yard():
    scene = bpy.context.scene
    # With so fine a grid, EEVEE needs few samples to smooth a volume.
    scene.eevee.volumetric_tile_size, scene.eevee.volumetric_samples = "1", 128
    feed(scene.world.node_tree.nodes["Background"], {"Color": (0.2, 0.3, 0.5, 1)})
    scenes.square(side=60, material=matt())
    sun(40, 60, energy=1, use_shadow=False)


def custom_range(start, end):
    eevee = bpy.context.scene.eevee
    eevee.use_volume_custom_range, eevee.volumetric_start, eevee.volumetric_end = True, start, end


@sheet(daylit_yard, ALONG_THE_GROUND, samples=4).add
def every_volume_shader(tile):
    tree = bpy.data.node_groups.new("Mist", "ShaderNodeTree")
    tree.interface.new_socket("Volume", in_out="OUTPUT", socket_type="NodeSocketShader")
    tree.interface.new_socket("Volume", in_out="INPUT", socket_type="NodeSocketShader")
    density = node(tree, "Math", {0: 0.5, 1: 0.4}, operation="MULTIPLY")
    smoke = {"Color": (0.1, 0.2, 0.6, 1), "Absorption Color": (0.1, 0.6, 0.3, 1)}
    smoke |= {"Density": density, "Emission Strength": 0.06, "Emission Color": (1, 0.3, 0.1, 1)}
    smoke = node(tree, "VolumePrincipled", smoke)
    mixed = node(tree, "MixShader", {0: 0.3, 1: node(tree, "NodeGroupInput"), 2: smoke})
    node(tree, "NodeGroupOutput", {0: node(tree, "NodeReroute", {0: mixed})})
    world = bpy.context.scene.world
    parts = [
        node(world, "VolumeScatter", {"Color": (1, 0.1, 0.1, 1), "Density": 0.06}),
        node(world, "VolumeAbsorption", {"Color": (1, 0.2, 1, 1), "Density": 0.15}),
        node(world, "Emission", {"Color": (0, 1, 0, 1), "Strength": 0.03}),
    ]
    blue = {"Absorption": 0.05, "Scatter": 0.04, "Emission": 0.08}
    blue = {f"{name} Coefficients": (0, 0, amount) for name, amount in blue.items()}
    total = node(world, "VolumeCoefficients", blue)
    for part in parts:
        total = node(world, "AddShader", {0: total, 1: part})
    volume(node(world, "Group", {0: total}, node_tree=tree))
    custom_range(tile.either(2, 0.1), tile.either(14, 40))
    white = material()
    scenes.box(at=(1, 1, 1), size=(2, 1, 2), material=show(white, node(white, "Emission")))


@sheet(daylit_yard, ALONG_THE_GROUND, samples=4).add
def emission_alone_leaves_the_sky_and_the_sun(tile):
    world = bpy.context.scene.world
    volume(node(world, "Emission", {"Color": (1, 0.3, 0, 1), "Strength": tile.either(0.01, 0)}))
    custom_range(0.1, 30)


def mist(density, anisotropy):
    inputs = {"Color": (0.8, 0.9, 1, 1), "Density": density, "Anisotropy": anisotropy}
    volume(node(bpy.context.scene.world, "VolumeScatter", inputs))


@sheet(daylit_yard, ALONG_THE_GROUND, samples=4).add
def glow_around_lamps(tile):
    """The mist hides the sky and the sun."""
    mist(0.08, 0.4)
    share = {"volume_factor": tile.either(1, 0)}
    scenes.light("POINT", 60, (-2, 1, 2.5), color=(1, 0.4, 0.1), shadow_soft_size=0.3, **share)
    scenes.light("SPOT", 500, (0.5, 2, 3.5), spot_size=0.9, spot_blend=0.4, **share)
    scenes.light("AREA", 30, (2, 0, 1.8), color=(0.1, 0.4, 1), size=1.5, **share)


@sheet(daylit_yard, ALONG_THE_GROUND, samples=4, shadows=True).add
def shadows_in_the_glow(tile):
    mist(0.15, -0.2)
    custom_range(0.1, 20)
    bpy.context.scene.eevee.use_volumetric_shadows = True
    scenes.light("POINT", 400, (0, 0, 3), shadow_soft_size=0, use_shadow=tile.on)
    scenes.square(at=(0, 0, 2.3), side=1, material=matt())


def neon_signs():
    """Small, so that the picture is mostly their bloom. Their edges lie between pixels."""
    for at, colour in (
        ((-0.5, 0.5), (9, 2, 1)),
        ((0.25, -0.375), (1, 3, 20)),
        ((0.5, 0.5), (1, 1.2, 1)),
    ):
        made = material()
        show(made, node(made, "Emission", {"Color": (*colour, 1)}))
        scenes.square(at=(*at, 0), side=0.25, material=made)


def bloom(**inputs):
    scene = bpy.context.scene
    tree = scene.compositing_node_group = bpy.data.node_groups.new("Bloom", "CompositorNodeTree")
    tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
    render, glare = map(tree.nodes.new, ("CompositorNodeRLayers", "CompositorNodeGlare"))
    feed(glare, {"Image": node(tree, "NodeReroute", {0: render}), "Type": "Bloom", **inputs})
    node(tree, "NodeGroupOutput", {0: glare})
    scene.render.compositor_device = "CPU"
    return glare


@sheet(neon_signs, samples=8).add
def bloom_as_it_comes(tile):
    bloom().mute = not tile.on


@sheet(neon_signs, samples=8).add
def clamped_bloom_of_a_soft_threshold(tile):
    bloom(Quality="High", Size=1, Threshold=1.5, Smoothness=1, Clamp=tile.on, Maximum=3, Strength=3)


@sheet(neon_signs, samples=8).add
def small_tinted_bloom(tile):
    tint = {"Tint": (1, 0.6, 0.2, 1), "Saturation": 0.4} if tile.on else {}
    bloom(Quality="Low", Size=0.3, Strength=0.5, **tint)


@cases(*sheets)
def test_world(sheet, feature, tmp_path):
    sheet.check(feature, tmp_path)
