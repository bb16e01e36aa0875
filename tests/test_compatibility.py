"""What version 1 stored, every later one opens. Nothing in `frozen/` is ever changed."""

import json
import shutil
from collections import Counter

import bpy
import frozen
import hulken_bake
import programs
import pytest
import scenes
from commands import bake
from faults.bodies import hinge
from faults.characters import guard
from faults.motion import slide
from faults.table import crate
from wiring import rehearse, step


def assert_plays_as_it_was_built(baked):
    held = programs.inspect(baked)
    # The ground, and a bush, a pond, five bodies, a door and a flask that are all boxes.
    assert held["triangles"] == 2 + 9 * 12
    assert {body["shape"].upper() for body in held["bodies"]} == set(frozen.SHAPES)
    kinds = ("spawns", "dummies", "water", "movers", "pickups", "characters")
    assert [len(held[kind]) for kind in kinds] == [1, 1, 1, 1, 1, 2]
    entered, occupied = rehearse(baked, *(step(1, {"at": (x, 20, 0)}) for x in (-20, -14)))
    assert entered["players"][0]["health"] == 100 - 7
    assert (entered["movers"], occupied["movers"]) == ([[-10, 0, 1]], [[-10, 0, 3]])
    above = {"eye": (0, 10, 10), "look_at": (0, 10, 0)}
    picture = programs.screenshot(baked, "--view", "albedo", **above)
    assert picture[32, 32].tolist() == [255, 0, 0]
    assert abs(picture[4, 4] - (40, 160, 80)).max() <= 2


def manifest_version(baked):
    return json.loads((baked / "manifest.json").read_text())["version"]


@pytest.fixture
def project(tmp_path):
    return frozen.thaw("1", tmp_path / "project")


def test_its_baked_folder_opens(project):
    assert "3 archives" in programs.run("bake", "verify", project / "baked").stderr
    assert_plays_as_it_was_built(project / "baked")


def test_its_project_bakes(project):
    assert bake(project)["level"]["findings"] == []
    assert_plays_as_it_was_built(project / "baked")


def test_a_project_of_version_1_bakes_to_that_version(project):
    shutil.rmtree(project / "baked")
    bake(project)
    assert manifest_version(project / "baked") == 1


def sliding_crate():
    slide(crate())


@pytest.mark.parametrize("build", [hinge, guard, sliding_crate])
def test_what_version_1_would_play_wrongly_has_version_2(level, build):
    scenes.square()
    build()
    assert programs.bake_open_scene()["findings"] == []
    assert manifest_version(level.with_name("baked")) == 2


def test_its_archived_types_are_unchanged():
    """New types are allowed, and so is moving one to another file."""
    released = (frozen.FOLDER / "1/layout.txt").read_text().splitlines()
    assert Counter(released) - Counter(frozen.layout().splitlines()) == Counter()


def test_the_layout_has_the_types_in_subfolders():
    assert "struct WideViewTable { gain: f32, entries: Vec<u32>, }" in frozen.layout()


def test_each_property_of_version_1_is_frozen_and_still_declared():
    bpy.ops.wm.open_mainfile(filepath=str(frozen.FOLDER / "1/levels/level.blend"))
    blocks = [*bpy.data.objects, *bpy.data.materials, *bpy.data.worlds]
    stored = {key for block in blocks for key in block.keys() if key.startswith("hulken_")}  # noqa: SIM118
    assert len(stored) == 25
    assert stored <= {row["key"] for row in json.loads(hulken_bake._properties())}
