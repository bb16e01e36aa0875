"""The first map's props, left to the real server for 10 s and then measured in Blender."""

import json

import bpy
import programs
import pytest
import running
from mathutils import Matrix, Quaternion, Vector


@pytest.fixture(scope="module")
def props(tmp_path_factory):
    """Each prop's name, whether it sleeps, how far it moved, and its height over the ground."""
    baked = tmp_path_factory.mktemp("first_map") / "baked"
    source = programs.ROOT / "assets/scenes/first_map.blend"
    programs.run("bake", source, "--out", baked)
    with running.server(baked, "--ticks", 600, "--stats", baked / "stats.json") as server:
        assert server.finish() == 0
    ends = json.loads((baked / "stats.json").read_text())["bodies"]

    bpy.ops.wm.open_mainfile(filepath=str(source))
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
