"""No light gets into a sealed room, and what moves is lit by the place where it is."""

import bpy
import numpy as np
import programs
import pytest
import rooms
import scenes
from likeness import sun
from rooms import WALL, glowing, matte, room, sky, slab

# Of 255: the mean of a picture, and what all but a thousandth of its values are within.
MOST_MEAN = 0.1
MOST_VALUE = 2
SIZE = (240, 150)
DARK = ((-4, -2, 0), (0, 2, 2.6))
BRIGHT = ((WALL, -2, 0), (4, 2, 2.6))


def shoot(level, eye, look_at, *arguments):
    view = {"eye": eye, "look_at": look_at, "size": SIZE}
    return programs.screenshot(level.with_name("baked"), *arguments, **view)


def bake(engine="CYCLES"):
    bpy.context.scene.render.engine = engine
    assert programs.bake_open_scene()["status"] == "baked"


def of_boxes():
    """One floor and one ceiling run through both rooms."""
    room(DARK[0], BRIGHT[1])
    slab((0, -2, 0), (WALL, 2, 2.6))


def of_a_kit():
    """Instances of tiles 1 m wide, whose walls overlap each other and the floor."""
    tile, panel = scenes.prefab("Tile"), scenes.prefab("Panel")
    scenes.box("Tile", (0, 0, -WALL / 2), (1, 1, WALL), matte(), tile)
    scenes.box("Panel", (0, 0, 1.3), (1, WALL, 2.6), matte(), panel)
    for x in np.arange(-3.5, 4):
        for y in np.arange(-1.5, 2):
            for z in (0, 2.6 + WALL):
                scenes.instance(tile, (x, y, z))
        for y in (-2, 2):
            scenes.instance(panel, (x, y, 0))
    for x in (-4, 0, 4):
        for y in np.arange(-1.5, 2):
            scenes.instance(panel, (x, y, 0)).rotation_euler.z = np.pi / 2


def of_planes():
    """No wall has any thickness, and the outer ones face outward."""
    slab(DARK[0], BRIGHT[1])
    scenes.square("Partition", (0, 0, 1.3), 4, matte()).rotation_euler.y = np.pi / 2


def round_tower():
    """Its wall is many small faces."""
    scenes.square(material=matte())
    for radius in (1.8, 1.8 + WALL):
        bpy.ops.mesh.primitive_uv_sphere_add(segments=96, ring_count=48, radius=radius)
        bpy.context.object.location = (-2, 0, 0.7)


def of_stones():
    """The wall between the rooms is two leaves of uneven stones, with no mortar."""
    room(DARK[0], BRIGHT[1])
    chance = np.random.default_rng(1)
    stone = matte()
    for leaf, shift in ((-WALL / 2, 0), (WALL / 2, 0.1)):
        for y in np.arange(-2.2, 2.1, 0.3) + shift:
            for z in np.arange(-0.05, 2.7, 0.2) + shift / 2:
                made = scenes.box("Stone", (leaf, y, z), (0.08, 0.32, 0.22), stone)
                made.rotation_euler = chance.normal(0, 0.02, 3)


@pytest.mark.parametrize(
    ("build", "turn", "tilt"),
    [
        (of_boxes, 0, 0),
        (of_boxes, 45, 0),
        (of_boxes, 13, 21),
        (of_a_kit, 0, 0),
        (of_a_kit, 31, 0),
        (of_planes, 0, 0),
        (of_planes, 58, 7),
        (round_tower, 0, 0),
        (of_stones, 20, 0),
    ],
)
def test_a_sealed_room_beside_a_bright_one_is_black(level, build, turn, tilt):
    build()
    slab((0.3, -1.5, 0.1), (0.4, 1.5, 0.3), glowing((1, 1, 1), 50))
    slab((-1.3, -1, 0), (-0.8, -0.5, 0.8), scenes.material(metallic=1, roughness=0.1))
    sky(2, 2, 2)
    if build is not of_planes:
        scenes.light("POINT", 500, (2, 0, 1.5))
        sun(40, 70, energy=10)
    turned = rooms.turn_all(turn, tilt)
    eye = turned((-2.5, 0.3, 1.4))
    bake()
    for look_at in ((0, -1.5, 0.5), (-4, 2, 2)):
        picture = shoot(level, eye, turned(look_at))
        assert picture.mean() <= MOST_MEAN
        assert np.quantile(picture, 0.999) <= MOST_VALUE
    assert shoot(level, turned((3, 0, 1.4)), turned((0, 0, 0))).mean() > 150
    bake("BLENDER_EEVEE")
    assert shoot(level, eye, turned((0, -1.5, 0.5))).mean() > 150


def middle_of(picture):
    return picture[70:80, 115:125].mean(axis=(0, 1))


def test_a_body_takes_the_light_of_its_place_and_does_not_pop(level):
    """A plank that is a body lies along a hall, from a red end to a blue one."""
    ends = {"-x": glowing((1, 0, 0), 2), "+x": glowing((0, 0, 1), 2)}
    room((-6, -2, 0), (6, 2, 3), materials=ends)
    plank = slab((-5, -0.3, 1), (5, 0.3, 1.1))
    view = ((0, 0, 2.9), (0, 0, 0), "--fov=116")
    bake()
    as_scenery = shoot(level, *view)[73:77, 5:-5].mean(axis=0)
    scenes.rigid_body(plank)
    bake()
    as_body = shoot(level, *view)[73:77, 5:-5].mean(axis=0)
    assert as_body[0, 0] > 2 * as_body[0, 2]
    assert as_body[-1, 2] > 2 * as_body[-1, 0]
    assert np.abs(as_body - as_scenery).mean() < 6
    assert np.abs(np.diff(as_body, axis=0)).max() <= 3


def test_a_shut_door_leaves_no_black_hole(level):
    """What it hides while it is shut is lit as if it were open."""
    room(DARK[0], BRIGHT[1], materials={"+x": glowing((1, 1, 1), 2)})
    rooms.wall((0, -2, 0), (WALL, 2, 2.6), hole=((0, -0.6, 0), (0, 0.6, 2)))
    views = (((-2, 0, 1.5), (-4, 0, 1)), ((-0.3, 0, 1), (-0.05, 0, 0)))
    bake()
    with_no_door = [middle_of(shoot(level, *view)) for view in views]
    door = slab((0.02, -0.6, 0), (0.08, 0.6, 2), name="Door")
    sensor = scenes.add("Near", at=(0, 0, 1))
    sensor["hulken_sensor"] = "occupied"
    actuator = scenes.add("Open", at=(0.05, 1.2, 1))
    actuator["hulken_actuator"] = "move"
    actuator["hulken_input"], actuator["hulken_target"] = sensor, door
    bake()
    for view, expected in zip(views, with_no_door, strict=True):
        assert expected.min() > 50
        assert middle_of(shoot(level, *view)) == pytest.approx(expected, abs=2)
    assert middle_of(shoot(level, (2, 0, 1), (0, 0, 1))).min() > 150
