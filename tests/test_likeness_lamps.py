"""Area lights, shaped spots and soft shadows, beside EEVEE's picture of them."""

import math

import bpy
import scenes
from colours import PALE
from lamplight import ground, lamplit_ground, roof
from lamplight import lamp as filtered_lamp
from likeness import Sheet, cases, sun
from scenes import material


def lamp(tile, *arguments, **settings):
    """EEVEE's filter would blur its shadows by a pixel more than its size does."""
    return filtered_lamp(tile, *arguments, shadow_filter_radius=0, **settings)


def area(tile, energy=4, at=(0, 0, 0.4), **settings):
    return lamp(tile, "AREA", energy, at, **{"cutoff_distance": 1.1, **settings})


def metal(roughness):
    return material(base_color=(0.9, 0.6, 0.2, 1), metallic=1, roughness=roughness)


def sheared(tile, made):
    """Turns a light under a parent that is stretched."""
    made.parent = scenes.add("Parent", at=tile.at())
    made.parent.scale.x = tile.either(2, 1)
    made.location.xy = (0, 0)
    made.rotation_euler.z = math.radians(45)


shapes = Sheet(ground, pixels=64)


@shapes.add
def square_area(tile):
    area(tile, size=tile.either(1, 0.1), size_y=0.2, color=(1, 0.7, 0.4))


@shapes.add
def rectangle(tile):
    made = area(tile, shape=tile.either("RECTANGLE", "SQUARE"), size=1.4, size_y=0.2)
    made.rotation_euler.z = 0.5


@shapes.add
def disk(tile):
    area(tile, at=(0, 0, 0.12), shape=tile.either("DISK", "SQUARE"), size=1.1)


@shapes.add
def ellipse(tile):
    area(tile, 2, (0, 0, 0.15), shape=tile.either("ELLIPSE", "DISK"), size=1.4, size_y=0.5)


@shapes.add
def scaled_and_mirrored_area(tile):
    area(tile, size=0.3).scale = tile.either((-1, 5, 3), (1, 1, 1))


@shapes.add
def sheared_area(tile):
    sheared(tile, area(tile, 2, (0, 0, 0.2), size=0.6))


@shapes.add
def area_that_is_not_normalised(tile):
    area(tile, 6, shape="DISK", size=0.5, normalize=not tile.on).scale.x = 2


@shapes.add
def area_too_small_to_shine(tile):
    area(tile, size=tile.either(0.006, 0.007))


@shapes.add
def tiny_area(tile):
    area(tile, size=tile.either(0.007, 0.006))


@shapes.add
def reach_of_an_area(tile):
    settings = {"use_custom_distance": not tile.on, "cutoff_distance": 0.7, "normalize": False}
    area(tile, 1, size=1.5, **settings)


@shapes.add
def reach_of_a_point_that_is_not_normalised(tile):
    settings = {"use_custom_distance": not tile.on, "cutoff_distance": 0.7, "normalize": False}
    lamp(tile, energy=1, at=(0, 0, 0.3), **settings)


@shapes.add
def upright_area_through_the_ground(tile):
    made = area(tile, 10, (0, -0.31, 0.1), size=0.9)
    made.rotation_euler.x = tile.either(1.3, 0)


@shapes.add
def spread_changes_nothing(tile):
    if tile.on:
        area(tile, spread=0.5)
    else:
        lamp(tile, "SPOT", spot_size=0.5)


@shapes.add
def highlight_of_a_rectangle(tile):
    tile.square(metal(0.25), z=0.01)
    area(tile, 0.6, shape="RECTANGLE", size=1, size_y=tile.either(0.4, 1)).rotation_euler.z = 1


@shapes.add
def ellipse_in_a_mirror(tile):
    tile.square(metal(0.1), z=0.01)
    area(tile, 1.5, shape=tile.either("ELLIPSE", "RECTANGLE"), size=1.3, size_y=0.8)


@shapes.add
def highlight_of_an_area_on_a_ball(tile):
    tile.dome(material(base_color=(0.1, 0.2, 0.5, 1), roughness=0.35)).location.z = 0.01
    made = area(tile, 12, (0.2, 0, 0.5), size=0.7, specular_factor=tile.either(1, 0))
    made.rotation_euler.y = 0.5


@shapes.add
def squeezed_spot(tile):
    made = lamp(tile, "SPOT", spot_size=math.radians(70), spot_blend=0.4)
    made.scale, made.rotation_euler.z = tile.either((2.4, 0.8, 1.2), (1, 1, 1)), 0.6


@shapes.add
def sheared_spot(tile):
    sheared(tile, lamp(tile, "SPOT", spot_size=math.radians(60), spot_blend=0.4))


@shapes.add
def square_spot_is_round(tile):
    lamp(tile, "SPOT", use_square=True, spot_size=math.radians(tile.either(90, 110)))


def finely_traced_ground():
    """EEVEE's rays pass through thin blockers with its default steps, or over a vast ground."""
    lamplit_ground()
    bpy.context.scene.eevee.shadow_step_count = 16
    bpy.context.scene.eevee.shadow_ray_count = 4


def shade(tile, at, size):
    """A roof that is culled from above, so that all of its shadow shows."""
    made = roof(tile, at, size)
    made.rotation_euler.x = math.pi
    made.data.materials[0].use_backface_culling = True


def block(tile, at, size):
    scenes.box(at=tile.at(*at), size=size, material=material(base_color=PALE))


soft_lamps = Sheet(finely_traced_ground, pixels=64, samples=12, shadows=True)


@soft_lamps.add
def penumbra_of_a_point_light(tile):
    lamp(tile, energy=20, shadow_soft_size=tile.either(0.2, 0))
    shade(tile, (0.1, 0, 0.3), 0.4)


@soft_lamps.add
def penumbra_of_a_spot_light(tile):
    settings = {"spot_size": math.radians(130), "shadow_soft_size": tile.either(0.12, 0)}
    lamp(tile, "SPOT", 20, **settings)
    shade(tile, (-0.1, 0.1, 0.35), 0.3)


@soft_lamps.add
def penumbra_of_a_rectangle(tile):
    area(tile, 6, (0, 0, 0.6), shape="RECTANGLE", size=tile.either(0.6, 0.1), size_y=0.1)
    shade(tile, (0, 0.05, 0.25), 0.5)


@soft_lamps.add
def penumbra_of_a_disk(tile):
    area(tile, 6, (0, 0, 0.6), shape="DISK", size=tile.either(0.5, 0.02))
    shade(tile, (0.1, 0, 0.25), 0.5)


@soft_lamps.add
def shadow_that_is_sharp_at_the_foot_of_a_post(tile):
    lamp(tile, energy=40, at=(-0.3, 0, 0.4), shadow_soft_size=tile.either(0.15, 0))
    block(tile, (0.1, 0, 0.25), (0.1, 0.25, 0.5))


@soft_lamps.add
def large_lamp_beside_a_wall(tile):
    """Its light neither gets through, nor dims in the corner."""
    area(tile, 8, (-0.2, 0, 0.5), size=0.7, use_shadow=tile.on)
    block(tile, (0.25, 0, 0.4), (0.06, 1.9, 0.8))


room = Sheet(view=((1, -3.5, 1.7), (0, 2, 0.9), 45), pixels=128, samples=12, shadows=True)


@room.add
def panel_of_three_metres_in_a_room(tile):
    """Some faces see only a part of it, and not its middle."""
    finely_traced_ground()
    for at, size in (
        ((0, 3.1, 1.5), (8, 0.2, 3)),
        ((-3.1, 0, 1.5), (0.2, 8, 3)),
        ((0, 1, 0.75), (1.6, 0.9, 0.05)),
        ((-1.5, 1.5, 0.4), (0.8, 0.8, 0.8)),
        ((1.2, -0.3, 0.9), (0.4, 0.3, 1.8)),
    ):
        block(tile, at, size)
    scenes.light("AREA", 120, (0, 0, 2.9), size=3, use_shadow=tile.on)


soft_sun = Sheet(finely_traced_ground, height=12, pixels=96, samples=12, shadows=True)


@soft_sun.add
def penumbra_of_a_sun(tile):
    sun(35, 90, angle=math.radians(tile.either(20, 0)), shadow_filter_radius=0)
    shade(tile, (0.3, 0.4, 1), 0.7)
    block(tile, (0.5, -0.55, 0.7), (0.2, 0.3, 1.4))


@cases(shapes, soft_lamps, room, soft_sun)
def test_lamps(sheet, feature, tmp_path):
    sheet.check(feature, tmp_path)
