"""Ladders, jump pads and patrols from Blender, and navigation as a product of the bake."""

import itertools
import json
import math
import shutil

import bpy
import frozen
import numpy as np
import programs
import pytest
import scenes
from commands import bake, complaint, published
from faults.routes import curve, ladder, pickup, walls
from faults.table import project
from logic_levels import feet, play  # noqa: F401
from mathutils import Matrix
from PIL import Image
from pytest import approx
from wiring import node, role, step

# ruff: noqa: F811


def cliff():
    """4 m high, from y = 3 on. Without a way up, its pickup is a finding."""
    scenes.box("Cliff", (0, 13, 2), (10, 20, 4))
    pickup((0, 9, 4.5))


def rungs(into=None):
    parts = [scenes.box("Rail", (x, 0, 2.4), (0.06, 0.06, 4.8), into=into) for x in (-0.35, 0.35)]
    return parts + [
        scenes.box("Rung", (0, 0, 0.3 * at), (0.7, 0.04, 0.04), into=into) for at in range(1, 14)
    ]


def a_mesh():
    ladder((0, 2.95, 2))


def a_prefabs_instance():
    collection = scenes.prefab()
    rungs(collection)
    role(scenes.instance(collection, (0, 2.95, 0)), ladder=True)


def an_empty_with_children():
    parent = node("Ladder", (0, 2.95, 0), ladder=True)
    for part in rungs():
        part.parent = parent


def pieces_on_each_other():
    for z in (0.5, 1.5, 2.5, 3.5):
        ladder((0, 2.95, z), height=0.95)


def an_empty_alone():
    node("Vines", (0, 2.8, 2), ladder=True).scale = (0.5, 0.2, 2)


def a_leaning_mesh_with_its_rotation_applied():
    made = ladder((0, 2.2, 2.05), height=4.4)
    made.data.transform(Matrix.Rotation(-0.35, 4, "X"))


def a_thick_slab():
    role(scenes.box("Slab", (0, 2.7, 2), (1, 0.6, 4)), ladder=True)


def the_cliff_itself():
    role(bpy.data.objects["Cliff"], ladder=True)


@pytest.mark.parametrize(
    "build",
    [
        a_mesh,
        a_prefabs_instance,
        an_empty_with_children,
        pieces_on_each_other,
        an_empty_alone,
        a_leaning_mesh_with_its_rotation_applied,
        a_thick_slab,
        the_cliff_itself,
    ],
)
def test_a_ladder_is_climbed_up_and_down_and_is_a_route(play, build):
    cliff()
    build()
    up, down = play(step(3, {"forward": 1}), step(4, {"forward": -1}))
    assert feet(up)[2] == approx(4, abs=0.01)
    assert feet(down)[2] == approx(0, abs=0.01)
    assert down["players"][0]["health"] == 100


def test_a_push_with_no_target_throws_a_player_of_60_kg(play, tmp_path):
    zone = node("Zone", (0, 5, 1), sensor="entered")
    node("Pad", actuator="push", input=zone, amount=600).rotation_euler.x = math.radians(60)
    start, top, end = play(step(1 / 60, {"at": (0, 5, 0)}), step(0.55, {}), step(0.8, {}))
    # At 10 m/s and 16 m/s², it rises 8.66² / 32 m, and goes 5 m/s for 1.08 s.
    assert feet(top)[2] == approx(2.34, abs=0.02)
    assert feet(end)[1] - feet(start)[1] == approx(5.41 + 0.28, abs=0.15)
    assert json.loads((tmp_path / "baked/manifest.json").read_text())["version"] == 2


def test_a_guard_keeps_to_a_curve_where_its_object_puts_it(play):
    bpy.ops.curve.primitive_bezier_circle_add(radius=2, location=(60, 60, 0.5))
    circle = bpy.context.object
    circle.scale = (3, 3, 3)
    node("Guard", (66, 60, 0), character="guard", target=circle)
    places = (
        np.array([each["characters"][0]["feet"][:2] for each in play(*[step(1, {})] * 22)]) - 60
    )
    assert np.linalg.norm(places, axis=1) == approx(6, abs=0.3)
    # At 1.77 m/s, once round takes 21 s.
    assert abs(np.unwrap(np.arctan2(*places.T))[[0, -1]] @ [1, -1]) == approx(2 * math.pi, abs=0.4)


def test_a_guard_goes_back_and_forth_along_an_open_curve(play):
    corners = [(60, 60, 0), (66, 60, 0), (66, 66, 0)]
    node("Guard", corners[0], character="guard", target=curve(corners))
    places = [each["characters"][0]["feet"] for each in play(*[step(0.25, {})] * 56)]
    # It turns 0.4 m before a corner.
    assert all(min(abs(y - 60), abs(x - 66)) < 0.4 for x, y, _ in places)
    passed = [at for feet in places for at in range(3) if math.dist(feet, corners[at]) < 0.8]
    assert [at for at, _ in itertools.groupby(passed)] == [0, 1, 2, 1, 0]


@pytest.fixture
def flawed(level):
    """A saved level with a pickup that is walled in."""
    scenes.square(side=60)
    walls((10, 0))
    pickup((10, 0, 0.5))
    return scenes.save()


def navigation_of(level):
    return sorted(level.with_name("baked").glob("hulken-products/*.hbn"))


def test_a_finding_has_its_place_and_is_told_again_by_a_fresh_bake(flawed):
    first, again = bake(flawed)["level"], bake(flawed)["level"]
    [finding] = first["findings"]
    assert (finding["code"], finding["level"], finding["datablock"]) == (
        "unreachable",
        "warning",
        "Health",
    )
    assert json.loads(finding["found"]) == [10, 0, 0.5]
    # The walls' faces are 2.1 m from it, and a player's middle keeps 0.35 m from those.
    nearest = json.loads(finding["wanted"].removeprefix("a route from "))
    assert math.dist(nearest, (10, 0, 0)) == approx(2.5, abs=0.13)
    assert (again["status"], again["findings"], "navigation" in again) == (
        "fresh",
        [finding],
        False,
    )
    assert bake(flawed, "--check")["level"]["findings"] == [finding]
    assert bake(flawed, "--check", "--force")["level"]["findings"] == [finding]


def test_a_project_may_raise_a_flaw_to_an_error_or_switch_it_off(flawed):
    bake(flawed)
    before = published(flawed.with_name("baked"))
    bpy.data.objects["Health"].location.z = 0.6
    scenes.save()
    project('[rules]\nunreachable = "error"')
    assert [
        each["level"]
        for each in bake(flawed, status=1)["level"]["findings"]
        if each["code"] == "unreachable"
    ] == ["error"]
    assert published(flawed.with_name("baked")) == before
    drafted = bake(flawed, "--draft")["level"]["findings"]
    assert [each["level"] for each in drafted if each["code"] == "unreachable"] == ["warning"]
    project('[rules]\nunreachable = "off"')
    assert "unreachable" not in [each["code"] for each in bake(flawed)["level"]["findings"]]


def test_an_edit_rebuilds_only_its_tiles_and_gives_a_cold_bakes_file(flawed):
    post = scenes.box("Post", (-12, -12, 1), (1, 1, 2))
    scenes.save()
    assert bake(flawed)["level"]["navigation"]["tiles"] == 64
    post.location.x += 1
    scenes.save()
    assert bake(flawed)["level"]["navigation"]["new_tiles"] == 1
    warm = navigation_of(flawed)
    assert bake(flawed, "--force")["level"]["navigation"]["new_tiles"] > 20
    assert navigation_of(flawed) == warm
    scenes.light()
    scenes.save()
    assert "navigation" not in bake(flawed)["level"]


def test_a_new_bottom_of_the_world_gives_a_cold_bakes_file_too(level):
    scenes.square()
    low = scenes.box("Low", (60, 60, -5), (1, 1, 1))
    scenes.save()
    bake(level)
    low.location.z = -30
    scenes.save()
    bake(level)
    warm = navigation_of(level)
    bake(level, "--force")
    assert navigation_of(level) == warm


def test_a_damaged_or_missing_navigation_is_built_again(flawed):
    bake(flawed)
    [file] = navigation_of(flawed)
    whole = file.read_bytes()
    for spoil in (lambda: file.write_bytes(whole[:100]), file.unlink):
        spoil()
        assert len(bake(flawed)["level"]["findings"]) == 1
        assert file.read_bytes() == whole


def test_the_game_shows_reached_ground_green_and_the_rest_grey(flawed):
    bake(flawed)

    def colour_at(x):
        view = {"eye": (x, 1, 3), "look_at": (x, 1, 0), "size": (16, 16)}
        return np.median(
            programs.screenshot(
                flawed.with_name("baked"), "--view", "navigation", "--fov=10", **view
            ),
            axis=(0, 1),
        )

    red, green, blue = colour_at(5)
    assert green > 1.4 * max(red, blue)
    assert np.ptp(colour_at(9)) < 12


def playtest(*arguments, **options):
    return json.loads(programs.run("bake", "playtest", *arguments, "--json", **options).stdout)[
        "scenes"
    ]


def test_a_playtest_reports_what_the_level_is_and_the_same_for_one_seed(level):
    scenes.square(side=40)
    cliff()
    a_mesh()
    walls((-12, -12))
    pickup((-12, -12, 0.5), "Sealed")
    pickup((15, 0, 0.5), "Near")
    node("Spawn 2", (0, -10, 0), spawn=True)
    node("Spawn 3", (-8, 12, 0), spawn=True)
    node("Kill", actuator="hurt", input=node("Under the level", (0, 0, -4), sensor="occupied"))
    scenes.save()
    report = playtest(level, "--seconds", 60)["level"]
    folder = level.with_name("baked") / "playtest/level"
    files = {file.name: file.read_bytes() for file in folder.iterdir()}
    assert json.loads(files["report.json"]) == report
    assert (report["stuck"], report["fell"]) == ([], [])
    assert "Sealed" in report["never_picked_up"]
    assert [each["spawns"] for each in report["spawns_in_sight"]] == [["Spawn", "Spawn 2"]]
    times = {each["goal"]: each["seconds"] for each in report["times"] if each["spawn"] == "Spawn"}
    # A sprint of 14 m, as a pickup is taken from 1 m away. And 4 m of ladder at 3 m/s, with 8 m of
    # ground.
    assert times == {
        "Near": approx(14 / 7.5, abs=0.3),
        "Health": approx(3.2, abs=0.8),
        "Sealed": None,
    }
    assert len(report["deaths"]) > 5

    picture = np.asarray(Image.open(folder / report["floors"][0]["picture"]))[80:].astype(int)
    red, green, blue = np.moveaxis(picture, 2, 0)
    assert ((red > 200) & (green > 140) & (blue < 90)).sum() > 500, "traffic"
    assert ((red > 230) & (green < 80)).sum() > 50, "deaths"

    assert playtest(level, "--seconds", 60)["level"] == report
    assert {file.name: file.read_bytes() for file in folder.iterdir()} == files
    assert playtest(level, "--seconds", 60, "--seed", 2)["level"]["deaths"] != report["deaths"]


def test_a_playtest_has_a_picture_for_each_floor_and_finds_what_nobody_saw(level):
    scenes.square(side=16)
    scenes.box("Loft", (0, 5.5, 3.9), (16, 5, 0.2))
    a_mesh()
    scenes.save()
    report = playtest(level, "--seconds", 1, "--bots", 1)["level"]
    assert [each["height"] for each in report["floors"]] == [0, 4]
    assert any(each["position"][2] == approx(4, abs=0.01) for each in report["never_visited"])


def test_a_playtest_has_a_picture_of_even_the_smallest_floor_and_any_name(level):
    scenes.square(side=2)
    pickup((0.5, 0.5, 0.5), name="Two\nlines\t\u200b")
    scenes.save()
    [floor] = playtest(level, "--seconds", 1, "--bots", 1)["level"]["floors"]
    assert floor["height"] == 0


def test_a_playtest_says_where_bots_were_stuck_or_fell_out_of_the_world(level):
    scenes.square()
    walls((0, 0), side=1.2)
    node("Spawn 2", (0, 14, 0), spawn=True)
    scenes.square(at=(0, 30, 0), side=2)
    scenes.save()
    report = playtest(level, "--seconds", 9, "--bots", 2)["level"]
    assert report["stuck"][0]["position"][:2] == approx([0, 0], abs=0.2)
    assert report["fell"][0]["position"] == approx([0, 14, 0], abs=0.05)


def test_a_playtest_plays_a_version_1_folder_and_refuses_what_it_cannot(level, tmp_path):
    old = shutil.copytree(frozen.FOLDER / "1/baked", tmp_path / "old")
    assert playtest(old, "--seconds", 5, "--out", tmp_path / "out")["level"]["visited_share"] > 0
    assert not (old / "hulken-products").exists()
    assert "no such scene" in complaint("playtest", level, "--map", "other")
    del bpy.data.objects["Spawn"]["hulken_spawn"]
    scenes.save()
    assert playtest(level, status=1) == {}
