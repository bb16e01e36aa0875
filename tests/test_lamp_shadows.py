"""No lamp shines through a wall, and no surface shadows itself."""

import bpy
import numpy as np
import programs
import pytest
import scenes
from colours import srgb
from likeness import sun
from open_level import AS_HARDWARE, bake
from shader_nodes import matt

QUALITIES = ["high", "medium", "low"]
# The lamps of a street, in turn.
LAMPS = [
    ("POINT", {"shadow_soft_size": 0}),
    ("POINT", {"shadow_soft_size": 0.4}),
    ("SPOT", {"shadow_soft_size": 0.2, "spot_size": 3}),
    ("AREA", {"size": 1}),
    ("AREA", {"shape": "ELLIPSE", "size": 1, "size_y": 0.3}),
]


def from_afar(baked, quality, width, size):
    """The square of that width around the origin, from so high that walls hide next to nothing."""
    height = 20 * width
    fov = np.degrees(2 * np.arctan(width / 2 / height))
    view = {"eye": (0, 0, height), "look_at": (0, 0, 0), "size": (size, size)}
    return programs.screenshot(baked, f"--fov={fov}", f"--quality={quality}", **view)


@pytest.mark.parametrize("rows", [6, 17], ids=["dozens", "hundreds"])
def test_each_of_many_lamps_lights_its_own_yard_and_not_the_streets(level, rows):
    """Each yard is 2 m square, in a plot of 4 m, with walls that are 0.1 m thick."""
    white = matt()
    scenes.square(side=200, material=white)
    bpy.data.objects["Spawn"].location.z = 5
    centres = (np.arange(rows) - (rows - 1) / 2) * 4
    walls = scenes.prefab()
    for side in (-1, 1):
        scenes.box(at=(side, 0, 0.6), size=(0.1, 2.1, 1.2), material=white, into=walls)
        scenes.box(at=(0, side, 0.6), size=(2.1, 0.1, 1.2), material=white, into=walls)
    for at, (x, y) in enumerate((x, y) for x in centres for y in centres):
        kind, settings = LAMPS[at % len(LAMPS)]
        scenes.instance(walls, (x, y, 0))
        reach = {"use_custom_distance": True, "cutoff_distance": 3}
        scenes.light(kind, 30, (x + 0.3, y, 0.7), **reach, **settings)
    baked = bake()
    from_middle = np.abs((np.arange(16 * rows) + 0.5) / 4 % 4 - 2)
    from_middle = np.maximum(from_middle, from_middle[:, None])
    for quality in QUALITIES:
        picture = from_afar(baked, quality, 4 * rows, 16 * rows)
        assert picture[from_middle < 0.8].min() > 40, quality
        assert picture[from_middle > 1.1].max() == 0, quality


@pytest.mark.parametrize("quality", ["high", "low"])
def test_large_lamps_cast_no_shadow_in_an_empty_room(level, quality):
    scenes.box(at=(0, 0, 1.5), size=(6, 5, 3), material=matt()).rotation_euler.z = 0.4
    lamps = [
        scenes.light("AREA", 60, (1, 0, 2.95), size=2),
        scenes.light("POINT", 60, (0, 2, 0.6), shadow_soft_size=0.5),
        scenes.light("POINT", 30, (-1, 1, 2.7)),
    ]
    view = {"eye": (0, -2, 1.5), "look_at": (0, 2, 1.5), "size": (96, 96)}
    pictures = []
    for shadows in (True, False):
        for lamp in lamps:
            lamp.data.use_shadow = shadows
        pictures.append(programs.screenshot(bake(), "--fov=100", f"--quality={quality}", **view))
    assert np.median(pictures[1]) > 100
    # Within a texel of a crease, a wall may shade its neighbour.
    assert (np.abs(pictures[0] - pictures[1]) > 2).mean() < 0.005


@pytest.mark.parametrize(("quality", "most_lit"), [("high", 0), ("low", 0.001)])
def test_large_lamps_beside_a_wall_leave_the_next_room_black(level, quality, most_lit):
    """With the coarser shadow maps, a few pixels leak along the wall's foot."""
    white = matt()
    scenes.box(at=(0, 0, 1.5), size=(12, 6, 3), material=white)
    scenes.box(at=(1, 0, 1.5), size=(0.1, 6.2, 3.2), material=white)
    scenes.light("AREA", 200, (1.65, 2, 2.9), size=1)
    scenes.light("AREA", 400, (2.2, 0, 2.9), size=2)
    scenes.light("AREA", 400, (3, 1, 1.5), size=2.5).rotation_euler.y = 1.2
    scenes.light("POINT", 400, (2, -1.5, 1), shadow_soft_size=0.8)
    baked = bake()
    view = {"look_at": (1, 0, 1.4), "size": (128, 96)}
    lit, dark = (
        programs.screenshot(baked, "--fov=80", f"--quality={quality}", eye=(x, 0, 1.6), **view)
        for x in (5.5, -4)
    )
    assert np.median(lit) > 100
    assert (dark > 0).mean() <= most_lit


def penumbra_error(height, radius, *arguments, env=None):
    """Puts the edge of a roof straight over X = 0. Returns how far the light on the ground is from
    that of a disc whose penumbra has that radius."""
    scenes.square(side=12, material=matt())
    roof = scenes.square(at=(-3, 0, height), side=6, material=matt())
    roof.rotation_euler.x = np.pi
    roof.data.materials[0].use_backface_culling = True
    view = {"eye": (0, 0, 3), "look_at": (0, 0, 0), "size": (48, 48), "env": env}
    fov = np.degrees(2 * np.arctan(1.5 * radius / 3))
    picture = programs.screenshot(bake(), f"--fov={fov}", *arguments, **view)
    light = np.interp(picture[..., 0], srgb(np.linspace(0, 1, 999)), np.linspace(0, 1, 999))
    # The part of a disc that lies beyond a chord.
    chord = ((np.arange(48) + 0.5) / 16 - 1.5).clip(-1, 1)
    seen = 0.5 + (chord * np.sqrt(1 - chord**2) + np.arcsin(chord)) / np.pi
    return np.abs(light.mean(axis=0) - seen).max()


@pytest.mark.parametrize("quality", ["high", "low"])
@pytest.mark.parametrize("kind", ["SUN", "POINT"])
def test_a_penumbra_is_centred_on_the_edge_and_as_wide_as_the_light_makes_it(level, kind, quality):
    if kind == "SUN":
        sun(angle=2 * np.arctan(0.2))
    else:
        # Far enough to light the ground evenly.
        scenes.light(kind, 4 * np.pi**2 * (12**2 + 2**2), (0, 0, 12), shadow_soft_size=2)
    assert penumbra_error(2, 0.4, f"--quality={quality}") < 0.06


def test_the_default_sun_blurs_the_shadow_of_a_high_roof(level):
    radius = 20 * np.tan(sun().data.angle / 2)
    assert penumbra_error(20, radius, env=AS_HARDWARE) < 0.06
