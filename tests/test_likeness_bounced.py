"""Bounced light, against Cycles' picture of each room. A room is a function that builds itself, and
returns an eye and what that looks at."""

import io

import bpy
import numpy as np
import programs
import pytest
import rooms
import scenes
from likeness import Error, feed, node, show, sun
from PIL import Image
from rooms import glowing, matte, room, sky, slab

from blender_addon.bridge import photograph

SIZE = (120, 75)
MOST_MEAN_ERROR = 5
MOST_FAR_OFF = 0.04
HALL = ((-3, -3, 0), (3, 3, 3))
ACROSS = ((-2.5, -2.6, 1.6), (1, 2, 1))
WINDOW = {"+y": ((-2, 0, 0.8), (1, 0, 2.4))}
ROOMS = []


def case(build):
    ROOMS.append(build)
    return build


@case
def sun_through_a_window():
    room(*HALL, materials={"+x": matte(0.7, 0.1, 0.05)}, holes=WINDOW)
    slab((0.5, 0, 0), (1.5, 1, 1.2))
    sky(0.3, 0.5, 0.9)
    sun(50, 170, energy=8)
    return ACROSS


@case
def corridor_lit_round_a_corner():
    room((-1, -8, 0), (1, 2, 2.5), holes={"+x": ((0, 0, 0), (0, 2, 2.5))})
    room((1.1, 0, 0), (7, 2, 2.5), without=["-x"])
    scenes.light("POINT", 600, (5.5, 1, 1.8))
    return (0, -7, 1.6), (0.2, 2, 1.2)


@case
def room_lit_by_a_strip_alone():
    room(*HALL)
    slab((-2.5, 2.85, 0.4), (2.5, 2.9, 0.5), glowing((0.2, 0.6, 1), 20))
    slab((0.5, 0, 0), (1.5, 1, 1.2))
    return ACROSS


@case
def room_lit_by_a_sign():
    room(*HALL)
    sign = scenes.add("Sign", bpy.data.curves.new("Sign", "FONT"), (-1, 2.9, 1.8))
    sign.data.body, sign.data.extrude, sign.rotation_euler.x = "EXIT", 0.02, np.pi / 2
    sign.data.materials.append(glowing((1, 0.3, 0.1), 30))
    return (0, 2.5, 1.6), (-1, -3, 1.2)


@case
def turned_room_under_a_glowing_ceiling():
    room(*HALL, matte(0.5, 0.5, 0.5), materials={"+z": glowing((1, 0.9, 0.7), 0.7)})
    slab((-0.5, -0.5, 0.7), (1.5, 1, 0.75))
    turned = rooms.turn_all(33)
    return tuple(map(turned, ACROSS))


@case
def room_that_is_one_cube():
    """Its faces point outward."""
    slab(*HALL)
    scenes.light("SPOT", 500, (1, 1, 2.8))
    return ACROSS


@case
def floor_whose_colours_are_a_pattern_and_an_image():
    checker, painted = matte(), matte()
    colours = {"Color1": (0.9, 0.1, 0.1, 1), "Color2": (0.8, 0.5, 0.1, 1), "Scale": 4.3}
    feed(scenes.principled(checker), {"Base Color": node(checker, "TexChecker", colours)})
    scenes.texture(painted, scenes.picture("paint.png", np.full((256, 256, 3), (20, 90, 240))))
    room(*HALL, materials={"-z": checker})
    scenes.square("Rug", (1.5, 1.5, 0.01), 2.5, painted)
    for place in ((-1.5, 1.5, 2.5), (1.5, 1.5, 2.5)):
        scenes.light("SPOT", 300, place)
    return (0, -2.8, 1.2), (0, 3, 2.6)


@case
def one_bounce():
    bpy.context.scene.cycles.diffuse_bounces = 1
    room(*HALL, matte(0.9, 0.9, 0.9))
    scenes.light("SPOT", 500, (1, 1, 2.8))
    return ACROSS


def behind_a_window(pane):
    room(*HALL, holes=WINDOW)
    sky(3, 3, 3)
    return slab((-2.1, 3.2, 0.7), (1.1, 3.22, 2.5), pane, "Pane")


@case
def sky_through_tinted_glass():
    behind_a_window(
        scenes.material(base_color=(1, 0.6, 0.2, 1), transmission_weight=1, roughness=0)
    )
    return (-2, 2.5, 1.6), (1, -3, 1)


@case
def sky_through_a_cut_out():
    lattice = matte(0.2, 0.2, 0.2)
    place = node(lattice, "NewGeometry").outputs["Position"]
    bars = node(lattice, "TexWave", {"Vector": place, "Scale": 1.0})
    alpha = node(lattice, "Math", {0: bars.outputs[1], 1: 0.5}, operation="LESS_THAN")
    feed(scenes.principled(lattice), {"Alpha": alpha})
    behind_a_window(lattice)
    return (-2, 2.5, 1.6), (1, -3, 1)


@case
def sun_on_a_translucent_roof():
    paper = scenes.material()
    show(paper, node(paper, "BsdfTranslucent", {"Color": (0.8, 0.6, 0.3, 1)}))
    room(*HALL, without=["+z"])
    scenes.square("Roof", (0, 0, 3), 6.2, paper)
    sun(20, energy=2)
    return (-2.5, -2.6, 2), (0, 0, 0)


@case
def contacts_under_an_even_sky():
    scenes.square(material=matte(0.5, 0.5, 0.5))
    slab((-1, 0, 0), (1, 0.3, 1.5), matte(0.5, 0.5, 0.5))
    slab((-0.8, -1.2, 0.4), (0.8, -0.3, 0.45), matte(0.5, 0.5, 0.5))
    sky(1, 1, 1)
    return (1, -2.2, 0.9), (0, 0, 0.2)


@case
def hall_of_many_instances():
    """They have too many triangles to be copied."""
    room(*HALL)
    bpy.ops.mesh.primitive_monkey_add(size=0.5, location=(0, 0, 0.3))
    first = bpy.context.object
    first.data.materials.append(matte(0.1, 0.7, 0.1))
    for at in range(120):
        made = scenes.add("Head", first.data, (at % 12 / 2.2 - 2.5, at // 12 / 1.9 - 2.4, 0.3))
        made.scale.x = -1 if at % 2 else 1
    scenes.light("AREA", 60, (0, 0, 2.5), size=0.3)
    return (0, -2.8, 1.5), (0, 3, 2.2)


@case
def lamp_past_its_range():
    room((-1.5, -10, 0), (1.5, 10, 3))
    scenes.light("POINT", 300, (0, -8, 2), use_custom_distance=True, cutoff_distance=3)
    return (0, -4, 1.6), (0, 10, 1.2)


def coloured_room(**options):
    walls = {"+x": matte(0.8, 0.1, 0.1), "-x": matte(0.1, 0.7, 0.1), "-y": matte(0.1, 0.2, 0.8)}
    room(*HALL, materials=walls | options)
    sky(1, 0, 1)
    scenes.light("POINT", 150, (0, 0, 2))


@case
def mirror_on_a_wall():
    coloured_room(**{"+y": scenes.material(metallic=1, roughness=0.05)})
    return (-1.5, 0.5, 1.6), (0.5, 3, 1.4)


@case
def brushed_floor_of_a_turned_room():
    coloured_room(**{"-z": scenes.material(metallic=1, roughness=0.3)})
    turned = rooms.turn_all(20)
    return turned((0, 2.5, 1.6)), turned((0, -3, 0.3))


@pytest.mark.parametrize("build", ROOMS, ids=lambda build: build.__name__)
def test_a_room_looks_as_cycles_renders_it(level, build):
    eye, look_at = build()
    bpy.data.objects["Spawn"].location = (eye[0], eye[1], 0.05)
    pictures = []
    for engine in ("BLENDER_EEVEE", "CYCLES"):
        bpy.context.scene.render.engine = engine
        assert programs.bake_open_scene()["status"] == "baked"
        view = {"eye": eye, "look_at": look_at, "size": SIZE}
        pictures.append(programs.screenshot(level.with_name("baked"), "--fov=70", **view))
    png = photograph.render(eye, look_at, 70, SIZE, samples=24, engine="cycles")
    pictures.append(np.asarray(Image.open(io.BytesIO(png)).convert("RGB")).astype(int))
    shown = level.with_name("off-on-cycles.png")
    Image.fromarray(np.hstack(pictures).astype(np.uint8)).save(shown)

    without, with_it = (Error.between(each, pictures[2]) for each in pictures[:2])
    print(f"{build.__name__}: {with_it}; switched off: {without}")
    assert with_it.mean <= MOST_MEAN_ERROR, f"the game is {with_it}: see {shown}"
    assert with_it.far_off <= MOST_FAR_OFF, f"the game is {with_it}: see {shown}"
    assert without.mean > 2 * MOST_MEAN_ERROR, f"it passes with its feature off too: see {shown}"
