"""The first map on the real server: its props after 10 s, and what a moved wall costs a client."""

import json
import shutil
import signal

import bpy
import programs
import pytest
import running
import scenes
from mathutils import Matrix, Quaternion, Vector
from networks import Relay

SOURCE = programs.ROOT / "assets/scenes/first_map.blend"


@pytest.fixture(scope="module")
def baked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first_map") / "baked"
    programs.run("bake", SOURCE, "--out", folder)
    return folder


@pytest.fixture(scope="module")
def props(baked):
    """Each prop's name, whether it sleeps, how far it moved, and its height over the ground."""
    with running.server(baked, "--ticks", 600, "--stats", baked / "stats.json") as server:
        assert server.finish() == 0
    ends = json.loads((baked / "stats.json").read_text())["bodies"]

    bpy.ops.wm.open_mainfile(filepath=str(SOURCE))
    (terrain,) = (
        each for each in bpy.data.objects if each.rigid_body and each.rigid_body.type == "PASSIVE"
    )

    def height(point):
        above = terrain.matrix_world.inverted() @ point + Vector((0, 0, 10))
        return point.z - (terrain.matrix_world @ terrain.ray_cast(above, (0, 0, -1))[1]).z

    measured = []
    for body, end in zip(programs.inspect(baked, "first_map")["bodies"], ends[:20], strict=True):
        prop, (x, y, z, w) = bpy.data.objects[body["name"]], end["rotation"]
        pose = Matrix.LocRotScale(end["position"], Quaternion((w, x, y, z)), prop.scale)
        lowest = min(height(pose @ vertex.co) for vertex in prop.data.vertices)
        measured.append(
            (prop.name, end["asleep"], (pose.translation - prop.location).length, lowest)
        )
    return measured


def test_every_prop_sleeps_above_the_terrain(props):
    assert [name for name, asleep, _, lowest in props if not asleep or lowest < -0.01] == []


def test_the_stacks_stay_within_5_cm(props):
    moves = [moved for name, _, moved, _ in props if name.startswith(("Tower", "Pyramid"))]
    assert len(moves) == 9
    assert max(moves) < 0.05


def test_each_crate_on_the_ground_is_drawn_within_1_cm_of_it(props):
    heights = [lowest for name, *_, lowest in props if "crate" in name and lowest < 0.5]
    assert len(heights) == 5
    assert max(map(abs, heights)) < 0.01


def test_a_bot_follows_a_moved_wall_for_under_2_percent_of_the_archives_bytes(baked, tmp_path):
    def sizes(folder, pattern="*.hb[wn]"):
        return {file.name: file.stat().st_size for file in folder.rglob(pattern)}

    def cost_of_moving(target):
        old, before = sizes(friend), len(relay.streamed)
        target.location.x += 1
        programs.bake_open_scene(out=served)
        running.until(lambda: sizes(friend) == sizes(served))
        assert not old.keys() & sizes(served).keys()
        print(f"{target.name}: {len(relay.streamed) - before} bytes")
        return len(relay.streamed) - before

    served = shutil.copytree(baked, tmp_path / "baked")
    friend = tmp_path / "friend"
    bpy.ops.wm.open_mainfile(filepath=str(SOURCE))
    # The map's own walls are all one mesh, the fort.
    spawn = next(each for each in bpy.data.objects if each.get("hulken_spawn"))
    wall = scenes.box("Wall", spawn.location + Vector((4, 4, 1)), (6, 0.3, 3))
    programs.bake_open_scene(out=served)
    with (
        running.server(served) as server,
        Relay(server.address, stream=lambda number, so_far, data: data) as relay,
        running.bots(friend / "baked", relay.address) as crowd,
    ):
        crowd.expect("joined")
        assert cost_of_moving(wall) < 0.02 * sum(sizes(friend).values())
        everything = sum(sizes(served, "*.hb?").values())
        assert cost_of_moving(bpy.data.objects["Fort"]) < 0.02 * everything
        assert crowd.finish(signal.SIGINT) == 0
