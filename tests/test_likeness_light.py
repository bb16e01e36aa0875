"""Suns, lamps and their shadows, beside EEVEE's picture of them."""

import math

import bpy
import numpy as np
import scenes
from colours import PALE
from lamplight import ground, lamp, lamplit_ground, roof
from likeness import Sheet, cases, feed, node, sun
from scattering import bush
from scenes import material, principled

lamps = Sheet(ground)


@lamps.add
def point_light(tile):
    lamp(tile, energy=tile.either(12, 9), color=(1, 0.7, 0.4))


@lamps.add
def custom_distance(tile):
    lamp(tile, cutoff_distance=tile.either(0.9, 1.2))


@lamps.add
def reach_by_the_threshold(tile):
    lamp(tile, energy=1, at=(0, 0, 0.3), use_custom_distance=not tile.on, cutoff_distance=0.7)


@lamps.add
def soft_radius(tile):
    lamp(tile, shadow_soft_size=tile.either(0.5, 0))


@lamps.add
def hard_radius(tile):
    lamp(tile, shadow_soft_size=0.5, use_soft_falloff=not tile.on)


@lamps.add
def ball_that_reaches_the_ground(tile):
    lamp(tile, energy=30, shadow_soft_size=0.9, use_soft_falloff=not tile.on)


@lamps.add
def large_ball_over_the_horizon(tile):
    tile.dome(material(base_color=PALE)).location.z = 0.01
    lamp(tile, at=(0.3, 0, 0.45), shadow_soft_size=tile.either(0.4, 0), use_soft_falloff=False)


@lamps.add
def lamp_of_an_instancer_that_diffuse_rays_miss(tile):
    """Only the lamp's own ray visibility counts."""
    prefab = scenes.prefab()
    made = lamp(tile)
    bpy.context.scene.collection.objects.unlink(made)
    prefab.objects.link(made)
    scenes.instance(prefab).visible_diffuse = False
    made.visible_diffuse = tile.on


@lamps.add
def not_normalised(tile):
    lamp(tile, energy=24, shadow_soft_size=0.2, normalize=not tile.on)


@lamps.add
def not_normalised_with_no_radius(tile):
    lamp(tile, energy=3, normalize=not tile.on)


@lamps.add
def exposure_and_temperature(tile):
    lamp(tile, energy=6, exposure=1, use_temperature=tile.on, temperature=3000)


@lamps.add
def spot_light(tile):
    spot = lamp(tile, tile.either("SPOT", "POINT"))
    if tile.on:
        spot.data.spot_size, spot.data.spot_blend = math.radians(90), 0.15


@lamps.add
def spot_blend(tile):
    lamp(tile, "SPOT", spot_size=math.radians(120), spot_blend=tile.either(0.9, 0.15))


@lamps.add
def tilted_spot_with_a_radius(tile):
    settings = {"spot_size": math.radians(80), "spot_blend": 0.4, "shadow_soft_size": 0.1}
    lamp(tile, "SPOT", **settings).rotation_euler = (tile.either(0.5, 0), 0, 1)


@lamps.add
def highlight_of_a_lamp(tile):
    metal = material(base_color=(0.9, 0.6, 0.2, 1), metallic=1, roughness=0.4)
    tile.square(metal, z=0.01)
    lamp(tile, energy=3, shadow_soft_size=0.1, specular_factor=tile.either(1, 0))


@lamps.add
def diffuse_factor(tile):
    lamp(tile, diffuse_factor=tile.either(0.4, 1))


@lamps.add
def hundreds_of_lamps(tile):
    steps = np.linspace(-0.85, 0.85, 15)
    for at, (x, y) in enumerate((x, y) for x in steps for y in steps):
        if tile.on or at < 100:
            colour = np.roll((1, 0.4, 0.1), at // 2)
            lamp(tile, energy=0.3, at=(x, y, 0.12), color=colour, cutoff_distance=0.2)


suns = Sheet(pixels=64)


@suns.add
def several_suns(tile):
    tile.dome(material(base_color=PALE))
    sun(50, 0, energy=2, color=(1, 0.5, 0.2))
    sun(60, 120, energy=1, color=(0.2, 0.5, 1), angle=math.radians(20))
    if tile.on:
        sun(70, 240, energy=1, color=(0.2, 1, 0.3), normalize=False, angle=1)


sunset = Sheet(view=((0, 0, 2), (0, 8, 0), 25), pixels=64)


@sunset.add
def highlight_at_a_low_angle(tile):
    made = material(base_color=(0.1, 0.1, 0.1, 1), roughness=tile.either(0.4, 0.55))
    scenes.square(side=600, material=made)
    sun(72, 180, energy=0.6)


def sunlit_ground():
    ground()
    sun(45, 90, angle=0, shadow_filter_radius=0)


sun_shadows = Sheet(sunlit_ground, height=12, pixels=96, samples=4, shadows=True)


@sun_shadows.add
def sun_shadow(tile):
    roof(tile, (0.42, 0, 0.9), 0.75).visible_shadow = tile.on


@sun_shadows.add
def shadow_of_a_cut_out(tile):
    (made,) = roof(tile, (0.42, 0, 0.9), 0.75).data.materials
    leaf = scenes.picture("leaf.png", [[(0, 0, 0, 255), (0, 0, 0, 0)]])
    alpha = node(made, "TexImage", image=leaf, interpolation="Closest").outputs["Alpha"]
    feed(principled(made), {"Alpha": alpha})
    made.use_transparent_shadow = tile.on


lamp_shadows = Sheet(lamplit_ground, pixels=64, samples=4, shadows=True)


@lamp_shadows.add
def shadow_of_a_point_light(tile):
    lamp(tile, use_shadow=tile.on)
    roof(tile, (0.2, 0, 0.35), 0.25)


@lamp_shadows.add
def shadow_of_a_spot_light(tile):
    lamp(tile, "SPOT", use_shadow=tile.on, spot_size=math.radians(130))
    roof(tile, (-0.1, 0.15, 0.35), 0.25)


cascades = Sheet(sunlit_ground, ((0, 0, 6), (0, 16, 0), 50), pixels=128, samples=4, shadows=True)


@cascades.add
def shadows_near_and_far(tile):
    for distance in (6, 14, 36, 110):
        roof(tile, (distance * 0.25, distance, distance * 0.3), distance * 0.4)
    bpy.data.lights["Sun"].use_shadow = tile.on


def plain():
    scenes.square(side=6000, material=material(base_color=PALE))
    sun(60, 80, angle=0)


distance = Sheet(plain, ((0, 0, 150), (0, 900, 0), 14), pixels=128, samples=4, shadows=True)


@distance.add
def shadows_kilometres_away(tile):
    for ahead in (600, 1000, 2200):
        size = (ahead / 30, ahead / 5, ahead / 15)
        scenes.box(at=(ahead / 12, ahead, ahead / 30), size=size, material=material())
    bpy.data.lights["Sun"].use_shadow = tile.on


avenues = Sheet(view=((0, -10, 12), (0, 32, 0), 9), pixels=128, samples=4, shadows=True)


@avenues.add
def shadows_of_a_hundred_lamps(tile):
    """The pixels are as small as at 1080p."""
    made = material(base_color=PALE)
    scenes.square(side=200, material=made)
    for x, y in 5 * (np.indices((10, 10)).reshape(2, -1).T - (5, 0)):
        settings = {"use_custom_distance": True, "cutoff_distance": 5, "use_shadow": tile.on}
        scenes.light("POINT", 100, (x, y, 2.5), **settings)
        scenes.box(at=(x + 1, y + 1, 0.75), size=(0.8, 0.8, 1.5), material=made)


def meadow():
    scenes.square(side=600, material=material(base_color=(0.15, 0.2, 0.08, 1)))
    bpy.context.scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = PALE
    sun(40, 60, energy=2)


thicket = Sheet(meadow, ((0, -60, 40), (0, 0, 0), 18), pixels=128, samples=8, shadows=True)


@thicket.add
def plants_from_afar(tile):
    """Enough of them, and far enough, to be impostors."""
    mesh = bush()
    for at in range(16):
        plant = scenes.add("Bush", mesh, (at % 4 * 5 - 7.5, at // 4 * 7 - 10, 0))
        plant.rotation_euler = (0.2, 0, at + tile.either(0, 2))
        plant.scale = (1 - at % 2 * 2, 1, 1 + at % 3 * 0.2)


@cases(lamps, suns, sunset, sun_shadows, lamp_shadows, cascades, distance, avenues, thicket)
def test_light(sheet, feature, tmp_path):
    sheet.check(feature, tmp_path)
