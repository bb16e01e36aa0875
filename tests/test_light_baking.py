"""When a scene gets bounced light, and how that is baked, stored and loaded."""

import json
import shutil

import bpy
import numpy as np
import programs
import pytest
import scenes
from rooms import glowing, matte, room, sky, slab

VIEW = {"eye": (-5, -1.5, 1.6), "look_at": (0, 1, 1), "size": (96, 60)}


@pytest.fixture
def baked(level):
    """The baked folder of an open level: two rooms with a door between them, and a block in one."""
    room((-6, -2, 0), (0, 2, 3), holes={"+x": ((0, -0.5, 0), (0, 0.5, 2))})
    room((0.1, -2, 0), (6, 2, 3), without=["-x"])
    slab((-5, 1.8, 2), (-3, 1.9, 2.1), glowing((1, 0.8, 0.5), 30))
    slab((4, 1, 0), (4.5, 1.5, 0.5), name="Block")
    slab((-3, 0, 0), (-2.95, 1, 2), scenes.material(alpha=0.5), "Veil")
    scenes.light("POINT", 50, (3, 0, 2))
    sky(1, 1, 1)
    bpy.data.objects["Spawn"].location = (-2, -1, 0)
    bpy.context.scene.eevee.use_raytracing = True
    return level.with_name("baked")


def bake(*arguments, **options):
    done = programs.run("bake", scenes.save(), "--json", *arguments, **options)
    return json.loads(done.stdout)["scenes"]["level"]


def light_file(baked):
    (found,) = baked.glob("hulken-products/*.hbl")
    return found


def add_probe(kind, at=(0, 0, 1)):
    return scenes.add("Probe", bpy.data.lightprobes.new("Probe", kind), at)


@pytest.mark.parametrize("switch", ["cycles", "raytracing", "volume", "hidden volume", "none"])
def test_three_things_switch_it_on_and_none_is_a_finding(baked, switch):
    scene = bpy.context.scene
    scene.eevee.use_raytracing = switch == "raytracing"
    if switch == "cycles":
        scene.render.engine = "CYCLES"
    if "volume" in switch:
        add_probe("VOLUME").hide_render = switch == "hidden volume"
    is_on = switch in ("cycles", "raytracing", "volume")
    codes = [each["code"] for each in programs.bake_open_scene()["findings"]]
    assert codes == ([] if is_on else ["bounce-off"])
    assert (programs.inspect(baked)["light_hash"] is not None) == is_on


def test_switching_it_off_removes_its_file(baked):
    programs.bake_open_scene()
    light = light_file(baked)
    bpy.context.scene.eevee.use_raytracing = False
    programs.bake_open_scene()
    assert not light.exists()


def test_the_bytes_are_the_same_on_any_number_of_threads(baked):
    hashes = set()
    for threads in ("1", "2", "7"):
        bake("--force", env={"RAYON_NUM_THREADS": threads})
        hashes.add(programs.inspect(baked)["light_hash"])
    assert len(hashes) == 1


def move_the_block():
    bpy.data.objects["Block"].location.x += 0.3


def dim_the_lamp():
    bpy.data.lights["Point"].energy = 45


def paint_the_block():
    bpy.data.objects["Block"].active_material = matte(0.9, 0.1, 0.1)


def test_a_small_edit_retraces_little_and_gives_the_bytes_of_a_cold_bake(baked, tmp_path):
    first = bake()["light"]
    assert first["new_rays"] == first["rays"]
    seen = {programs.inspect(baked)["light_hash"]}
    for edit in (move_the_block, dim_the_lamp, paint_the_block):
        edit()
        again = bake()["light"]
        assert again["new_rays"] < again["rays"] / 5, edit
        bake("--force", "--out", tmp_path / "cold")
        warm, cold = (programs.inspect(each)["light_hash"] for each in (baked, tmp_path / "cold"))
        assert warm == cold
        assert warm not in seen
        seen.add(warm)
    bpy.data.objects["Spawn"].location.y = 0
    assert "light" not in bake()


def test_a_server_needs_no_light_and_the_game_says_when_it_has_none(baked):
    bake()
    world = programs.inspect(baked)["world_hash"]
    shutil.rmtree(baked / "hulken-products")
    assert programs.inspect(baked)["world_hash"] == world
    programs.run("hulken-server", "--baked", baked, "--bind=127.0.0.1", "--port=0", "--ticks=2")
    done = programs.run("hulken", "--baked", baked, "--screenshot", baked / "a.png", "--size=8x8")
    assert "level has no bounced light yet" in done.stderr


def test_damaged_light_is_named_and_the_next_bake_mends_it(baked):
    bake()
    light = light_file(baked)
    whole = light.read_bytes()
    light.write_bytes(whole[:-1] + bytes([whole[-1] ^ 1]))
    shot = ("--baked", baked, "--screenshot", baked / "a.png")
    for command in (("bake", "verify", baked), ("hulken", *shot)):
        assert f"{light.name}: it is damaged" in programs.run(*command, status=1).stderr
    done = programs.run("bake", bpy.data.filepath)
    assert "Fresh level" in done.stderr
    assert "Lit level" in done.stderr
    assert light.read_bytes() == whole


def test_low_quality_has_the_same_light(baked):
    programs.bake_open_scene()
    high, low = (programs.screenshot(baked, "--quality", it, **VIEW) for it in ("high", "low"))
    assert high.mean() > 50
    assert np.median(np.abs(high - low)) <= 1


def test_a_ball_reflects_what_the_scenes_own_probe_sees(level):
    """A screen is red toward the ball, and green toward the rest of the hall."""
    room((-8, -8, 0), (8, 8, 4), materials={"+z": glowing((1, 1, 1), 0.5)})
    slab((4, 3, 0), (8, 3.1, 4), glowing((1, 0, 0), 1))
    slab((4, 2.8, 0), (8, 2.9, 4), matte(0, 0.8, 0))
    bpy.ops.mesh.primitive_uv_sphere_add(radius=0.4, location=(6, 6, 1.5))
    bpy.context.object.data.shade_smooth()
    bpy.context.object.data.materials.append(scenes.material(metallic=1, roughness=0))
    bpy.context.scene.render.engine = "CYCLES"
    add_probe("SPHERE", (6, 6, 1.5))
    assert programs.bake_open_scene()["findings"] == []
    ball = programs.screenshot(level.with_name("baked"), eye=(6, 4, 1.5), look_at=(6, 6, 1.5))
    red, green, _ = ball[31:33, 31:33].mean(axis=(0, 1))
    assert red > 200
    assert red > green + 50


def test_a_level_with_nothing_that_stands_still_is_lit_by_its_world(level):
    scenes.rigid_body(slab((-1, -1, 0), (1, 1, 1), matte(1, 1, 1)))
    sky(0.2, 0.2, 0.2)
    bpy.context.scene.render.engine = "CYCLES"
    assert programs.bake_open_scene(draft=True)["status"] == "baked"
    top = programs.screenshot(level.with_name("baked"), eye=(0, 0, 2), look_at=(0, 0, 0))
    # A fifth of white is 124 in sRGB.
    assert top[32, 32] == pytest.approx([124] * 3, abs=1)


def test_a_faintly_glowing_forest_does_not_crowd_out_a_lamp_shade(baked):
    programs.bake_open_scene()
    alone = programs.screenshot(baked, **VIEW)
    bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=5, radius=0.1, location=(0, 30, 0))
    crown = bpy.context.object.data
    crown.materials.append(glowing((0, 1, 0), 0.05))
    for at in range(400):
        scenes.add("Tree", crown, (at % 20 / 4, 30 + at // 20 / 4, 0))
    programs.bake_open_scene()
    assert np.abs(programs.screenshot(baked, **VIEW) - alone).mean() < 2


def far_from_the_origin():
    for each in bpy.context.scene.objects:
        each.location.x += 900_000


def on_a_vast_plane():
    scenes.square(at=(0, 0, -1), side=1_000_000)


def with_a_lamp_that_darkens():
    scenes.light("POINT", -500, (-3, 0, 2))


def with_a_blinding_glow():
    slab((1, 0, 1), (1.001, 0.001, 1.001), glowing((1, 1, 1), 1e9))


def with_a_colour_over_white():
    slab((1, -2, 0), (5, 2, 0.1), matte(50, 50, 50))


def with_a_box_squashed_flat():
    slab((1, 0, 1), (2, 1, 2), glowing((1, 1, 1), 5)).scale.z = 0


@pytest.mark.parametrize(
    "edit",
    [
        far_from_the_origin,
        on_a_vast_plane,
        with_a_lamp_that_darkens,
        with_a_blinding_glow,
        with_a_colour_over_white,
        with_a_box_squashed_flat,
    ],
)
def test_an_extreme_level_gets_light_that_opens(baked, edit):
    edit()
    assert programs.bake_open_scene(draft=True)["status"] == "baked"
    assert programs.inspect(baked)["light_hash"]
