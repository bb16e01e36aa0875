"""Skies and view transforms, beside EEVEE's picture of them."""

import bpy
import numpy as np
import scenes
from likeness import Sheet, cases, feed, node, show, sun
from PIL import Image
from scenes import material

LEVEL = ((0, 0, 1), (1, 2, 1.5), 100)
FROM_ABOVE = ((0, 0, 6), (0, 0, 0), 18)
sheets = []


def alone(view=None, stage=None):
    """A sheet for one feature, since it changes the whole picture."""
    sheets.append(Sheet(stage, view, pixels=64, samples=1))
    return sheets[-1].add


def out_of_sight():
    """A scene with nothing in it is refused."""
    scenes.square(at=(0, 0, -9), side=1)


def background(colour, strength=1):
    world = bpy.context.scene.world
    feed(world.node_tree.nodes["Background"], {"Color": colour, "Strength": strength})


@alone(FROM_ABOVE)
def sky_of_one_colour_and_its_light(tile):
    background((0.3, 0.5, 0.9, 1), tile.either(0.8, 1))
    ball = tile.dome(material(base_color=(0.8, 0.5, 0.3, 1)))
    ball.location.x = 0.6


@alone(FROM_ABOVE)
def light_from_a_sky_image(tile):
    world = bpy.context.scene.world
    bands = np.array(
        [[(60, 110, 220)], [(250, 200, 150)], [(200, 150, 90)], [(40, 70, 30)]], np.uint8
    )
    texels = Image.fromarray(tile.either(bands, bands[::-1])).resize((128, 64))
    background(node(world, "TexEnvironment", image=scenes.picture("sky.png", texels)))
    tile.dome(material(specular_ior_level=0))


@alone(FROM_ABOVE)
def sun_as_wide_as_a_quarter_of_the_sky(tile):
    sun(75, 30, angle=tile.either(np.pi / 2, 0.01))
    tile.dome(material(base_color=(0.8, 0.5, 0.3, 1), roughness=0.4))


@alone(FROM_ABOVE)
def world_by_the_kind_of_ray(tile):
    tree = bpy.data.node_groups.new("Rays", "ShaderNodeTree")
    tree.interface.new_socket("Colour", in_out="OUTPUT", socket_type="NodeSocketColor")
    rays = node(tree, "LightPath").outputs
    kinds = tile.either(("Camera", "Diffuse", "Glossy"), ("Camera", "Diffuse", "Diffuse"))
    colour = node(
        tree, "CombineColor", {at: rays[f"Is {kind} Ray"] for at, kind in enumerate(kinds)}
    )
    node(tree, "NodeGroupOutput", {0: colour})
    background(node(bpy.context.scene.world, "Group", node_tree=tree), 0.6)
    tile.dome(material(specular_ior_level=0)).location = (1.2, 0, 0)
    tile.dome(material(metallic=1, roughness=0)).location = (-1.2, 0, 0)


def sky_image(turn):
    world = bpy.context.scene.world
    patches = np.random.default_rng(1).integers(20, 255, (4, 8, 3), np.uint8)
    texels = Image.fromarray(patches).resize((256, 128))
    inputs = {"Vector": node(world, "TexCoord"), "Rotation": (0, 0, turn)}
    turned = {"Vector": node(world, "Mapping", inputs)}
    background(node(world, "TexEnvironment", turned, image=scenes.picture("sky.png", texels)))


@alone(LEVEL, out_of_sight)
def turned_sky_image(tile):
    sky_image(tile.either(1, 0))


@alone(LEVEL, out_of_sight)
def sky_image_of_a_few_texels(tile):
    """Switched off, it is enlarged beforehand, in the bytes that it is stored as."""
    texels = Image.fromarray(255 * np.random.default_rng(1).integers(0, 2, (8, 16, 3), np.uint8))
    texels = tile.either(texels, texels.resize((256, 128), Image.BILINEAR))
    image = scenes.picture("sky.png", texels)
    background(node(bpy.context.scene.world, "TexEnvironment", image=image))


@alone(((0, 0, 2), (0, 8, 2), 6), out_of_sight)
def sky_image_of_2048_texels(tile):
    """Switched off, it has half as many."""
    texels = np.random.default_rng(1).integers(0, 256, (1024, 2048, 1), np.uint8).repeat(3, axis=2)
    image = scenes.picture("sky.png", tile.either(texels, texels[::2, ::2]))
    background(node(bpy.context.scene.world, "TexEnvironment", image=image))


@alone(FROM_ABOVE)
def sky_in_a_mirror(tile):
    sky_image(1)
    tile.dome(material(base_color=(0.9, 0.8, 0.7, 1), metallic=1, roughness=tile.either(0, 0.5)))


@alone(LEVEL, out_of_sight)
def sky_texture(tile):
    sky = node(bpy.context.scene.world, "TexSky", sun_elevation=0.3, sun_rotation=tile.either(1, 3))
    background(sky, 0.04)


def chart(tile, darkest=-7):
    """Every hue across, and 12 stops up: as a rule from near black to far past white."""
    steps = np.linspace(0, 2 * np.pi, 8, endpoint=False)
    hues = [np.clip(np.cos(steps + turn) * 200 + 150, 0, 255) for turn in (0, 2.1, 4.2)]
    made = material()
    colour = node(made, "TexImage", image=scenes.picture("hues.png", np.dstack(hues)))
    along = node(made, "SeparateXYZ", {0: node(made, "TexCoord").outputs["UV"]}).outputs["Y"]
    stops = node(made, "Math", {0: along, 1: 12, 2: darkest}, operation="MULTIPLY_ADD")
    strength = node(made, "Math", {0: 2, 1: stops}, operation="POWER")
    tile.square(show(made, node(made, "Emission", {"Color": colour, "Strength": strength})))
    return bpy.context.scene.view_settings


@alone()
def standard(tile):
    chart(tile).view_transform = tile.either("Standard", "AgX")


@alone()
def agx(tile):
    chart(tile).view_transform = tile.either("AgX", "Standard")


@alone()
def filmic(tile):
    chart(tile).view_transform = tile.either("Filmic", "Standard")


@alone()
def khronos_pbr_neutral(tile):
    chart(tile).view_transform = tile.either("Khronos PBR Neutral", "Standard")


@alone()
def look(tile):
    view = chart(tile)
    view.view_transform, view.look = "AgX", tile.either("AgX - Punchy", "None")


@alone()
def exposure(tile):
    view = chart(tile)
    view.view_transform, view.exposure = "Filmic", tile.either(-1.5, 0)


@alone()
def daylight_in_physical_units(tile):
    view = chart(tile, darkest=2)
    view.view_transform, view.exposure = "AgX", tile.either(-9, 0)


@alone()
def moonlight_under_a_long_exposure(tile):
    view = chart(tile, darkest=-14)
    view.view_transform, view.exposure = "AgX", tile.either(7, 0)


@alone()
def neon_whitens(tile):
    chart(tile, darkest=-2).view_transform = tile.either("Filmic", "Standard")


@alone()
def gamma_curves_and_white_balance(tile):
    view = chart(tile)
    view.gamma, view.use_curve_mapping, view.use_white_balance = 1.2, tile.on, tile.on
    view.white_balance_temperature = 4500
    if tile.on:
        view.curve_mapping.curves[3].points.new(0.3, 0.5)
        view.curve_mapping.update()


@cases(*sheets)
def test_view(sheet, feature, tmp_path):
    sheet.check(feature, tmp_path)
