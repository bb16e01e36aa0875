"""The repository's own assets: they bake strictly, and the first map holds what it promises."""

import json
import math
from collections import Counter

import bpy
import numpy as np
import pytest
from programs import ROOT, run
from wiring import rehearse, step

ASSETS = ROOT / "assets"
TREES = {"oak", "birch", "pine", "palm"}


@pytest.fixture(scope="module")
def bake(tmp_path_factory):
    """The folder, and what the bake said."""
    out = tmp_path_factory.mktemp("assets") / "baked"
    return out, json.loads(run("bake", ROOT, "--out", out, "--json").stdout)


@pytest.fixture(scope="module")
def baked(bake):
    return json.loads(run("bake", "inspect", bake[0], "--json").stdout)


@pytest.fixture(scope="module")
def first_map(baked):
    return baked["scenes"]["first_map"]


@pytest.fixture
def objects():
    bpy.ops.wm.open_mainfile(filepath=str(ASSETS / "scenes" / "first_map.blend"))
    return bpy.context.scene.objects


def ground(objects, x, y):
    hit, at, *_ = objects["Terrain"].ray_cast((x, y, 100), (0, 0, -1))
    assert hit
    return at.z


def test_a_strict_bake_has_no_finding(bake):
    reports = bake[1]["scenes"] | bake[1]["models"]
    findings = {name: report["findings"] for name, report in reports.items()}
    assert findings == {"first_map": [], "foundry": [], "test_scene": [], "skeleton": []}


def test_each_scene_and_the_skeleton_are_baked(baked):
    assert sorted(baked["scenes"]) == ["first_map", "foundry", "test_scene"]
    assert not any(scene["draft"] for scene in baked["scenes"].values())
    assert baked["dummy"]["triangles"] > 1000


def test_the_assets_are_small_and_each_has_a_note():
    files = [file for file in ASSETS.rglob("*") if file.suffix in (".blend", ".png")]
    assert sum(file.stat().st_size for file in files) < 20e6
    for file in files:
        assert "Licence" in file.with_name(f"{file.name}.md").read_text("utf-8"), file


def test_the_first_map_has_its_markers_and_water(first_map):
    assert len(first_map["spawns"]) >= 8
    assert first_map["spawns"][0]["name"] == "Spawn 1"
    assert len(first_map["dummies"]) == 2
    assert sorted(water["name"] for water in first_map["water"]) == ["Lake", "Ocean"]


def test_the_props_have_their_shapes_and_masses(first_map):
    kinds = Counter((body["shape"], body["mass"]) for body in first_map["bodies"])
    assert kinds == {("box", 20): 10, ("convex_hull", 60): 5, ("sphere", 30): 5}


def test_the_props_stand_in_a_level_clearing_before_the_first_spawn(first_map, objects):
    spawn = first_map["spawns"][0]
    x, y, level = spawn["position"]
    x, y = x - 13.5 * math.sin(spawn["yaw"]), y + 13.5 * math.cos(spawn["yaw"])
    for i, j in np.ndindex(15, 15):
        assert ground(objects, x + i - 7.01, y + j - 7.02) == pytest.approx(level, abs=1e-4)

    heights = Counter()
    for body in first_map["bodies"]:
        assert math.dist(body["position"][:2], (x, y)) < 7.5
        prop = objects[body["name"]]
        assert prop.data.library.filepath.replace("\\", "/").startswith("//../prefabs/")
        lowest = min((prop.matrix_world @ vertex.co).z for vertex in prop.data.vertices)
        heights[prop.data.name, round(lowest - level, 3)] += 1
    assert heights == {
        **{("crate", 0): 4, ("crate", 0.8): 3, ("crate", 1.6): 2, ("crate", 2.6): 1},
        **{("barrel", 0): 4, ("barrel", 2.02): 1, ("cannon_ball", 0): 4, ("cannon_ball", 1.8): 1},
    }


def test_the_forest_is_linked_passable_trees_with_trunk_proxies(objects):
    trees = Counter(
        each.instance_collection
        for each in objects
        if each.instance_collection and each.instance_collection.name in TREES
    )
    assert trees.total() == 900
    assert len(trees) == len(TREES)
    for tree in trees:
        drawn = [part for part in tree.objects if not part.get("hulken_collision")]
        assert tree.library
        assert len(drawn) == len(tree.objects) - 1
        assert not any(each["hulken_collide"] for part in drawn for each in part.data.materials)
        assert sum(len(part.data.loop_triangles) for part in drawn) <= 1500


def test_the_lake_is_held_by_a_low_bank(first_map, objects):
    lake = next(water for water in first_map["water"] if water["name"] == "Lake")
    (west, south, bottom), (east, north, surface) = lake["bounds"]
    rim = [(x, y) for x in np.linspace(west, east, 50) for y in (south, north)]
    rim += [(x, y) for x in (west, east) for y in np.linspace(south, north, 50)]
    assert min(ground(objects, x, y) for x, y in rim) > surface
    middle = (south + north) / 2
    bed = [ground(objects, x, middle) for x in np.linspace(west, east, 100)]
    assert bottom < min(bed) < surface - 2
    assert bed[-12] < surface + 1


def test_the_headland_ends_in_a_cliff_above_dry_land(objects):
    heights = np.array([ground(objects, 66.1, y) for y in range(52, 10, -1)])
    assert max(heights[:-4] - heights[4:]) > 10
    assert heights.min() > 0


def on_the_first_map(bake, *steps):
    """The one player after each step, and all that was said."""
    after = rehearse(bake[0], *steps, name="first_map")
    return [each["players"][0] for each in after], [line for each in after for line in each["said"]]


@pytest.mark.parametrize(("lever", "yaw"), [((18.3, -16, 10.6), 0), ((18.9, -12, 11.05), 180)])
def test_the_forts_gate_opens_by_either_lever(bake, lever, yaw):
    walk_in = step(2.5, {"at": (16.3, -18, 10.1), "yaw": 0, "forward": 1})
    pull = step(0.3, {"at": lever, "yaw": yaw, "pitch": -15, "buttons": ["use"]})
    (shut, *_, through), _ = on_the_first_map(bake, walk_in, pull, step(1.5, {}), walk_in)
    assert shut["feet"][1:] == pytest.approx([-13.6 - 0.06 - 0.35, 11], abs=0.1)
    assert through["feet"][1] > -10


def test_the_lift_carries_a_player_to_the_beacons_gallery_and_down_again(bake):
    (aboard, _, up, off, *_, down), _ = on_the_first_map(
        bake,
        step(0.72, {"at": (63, 47.35, 21.05), "yaw": -90, "forward": 1}),
        step(0.3, {"yaw": 0, "pitch": -15, "buttons": ["use"]}),
        step(5.2, {}),
        step(0.5, {"yaw": 0, "forward": 1}),
        step(20, {}),
        step(0.3, {"at": (66, 49.1, 33.15), "yaw": -90, "pitch": -15, "buttons": ["use"]}),
        step(5.2, {}),
        step(0.4, {"yaw": 180, "forward": 1}),
        step(20, {}),
    )
    assert aboard["feet"] == pytest.approx([66, 47.35, 21.2], abs=0.4)
    assert up["feet"][2] == pytest.approx(33.1, abs=0.05)
    assert off["feet"][1] > 52 - 3.5 + 0.35
    assert off["feet"][2] == pytest.approx(33.1, abs=0.05)
    assert (down["feet"][2], down["health"]) == (pytest.approx(21.2, abs=0.05), 100)


def test_the_flask_is_on_the_way_to_the_altar(bake):
    walk = step(2.5, {"at": (17, -4, 11.05), "yaw": 0, "forward": 1, "health": 30})
    [player], _ = on_the_first_map(bake, walk)
    assert player["health"] == 30 + 50


def test_the_guide_hears_a_player_at_the_first_spawn(bake, first_map):
    ask = step(5, {"at": first_map["spawns"][0]["position"], "say": "How do I open the gate?"})
    assert on_the_first_map(bake, ask)[1] == [
        "The fort is up the path. Use the lever beside its gate."
    ]


def test_the_guard_patrols_out_of_sight_of_every_spawn(bake, first_map):
    guard = [each["name"] for each in first_map["characters"]].index("Guard")
    after = rehearse(bake[0], *[step(1, {})] * 15, name="first_map")
    path = [each["characters"][guard]["feet"] for each in after]
    assert max(math.dist(path[0], at) for at in path) > 5
    assert (
        min(math.dist(spawn["position"], at) for spawn in first_map["spawns"] for at in path) > 25
    )


def test_the_foundry_is_lit_by_bounces_and_fair_to_both_teams(bake, baked):
    foundry = baked["scenes"]["foundry"]
    assert foundry["game"]["match"]["mode"] == "capture_the_flag"
    assert bake[1]["scenes"]["foundry"]["light"]["rays"] > 0
    playtest = ("playtest", bake[0], "--map", "foundry", "--seconds", 60, "--bots", 4, "--json")
    report = json.loads(run("bake", *playtest).stdout)["scenes"]["foundry"]
    assert (report["stuck"], report["fell"], report["fairness"]["reasons"]) == ([], [], [])
    assert all(each["red"] and each["blue"] for each in report["fairness"]["runs"])
