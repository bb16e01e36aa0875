"""Every 5.2 release and the newest Blender bake as the pinned one does."""

import shutil
from functools import partial

import frozen
import programs
import pytest
import scenes
from commands import bake

# The newest 5.2, and the newest of all. Each is installed when it is first needed.
OTHERS = (programs.ROOT / "tests/blenders.txt").read_text().split()
SETTING = {"path": "eevee.use_novelty", "label": "Novelty", "default": True, "menu": {}}


@pytest.fixture(scope="module", params=OTHERS)
def other(request, tmp_path_factory):
    """Its version, and the environment that chooses it."""
    folder = tmp_path_factory.mktemp("pin")
    (folder / "blender.pin").write_text(request.param)
    python = programs.run("bake", "install", cwd=folder, timeout=1800).stdout.strip()
    return request.param, {"HULKEN_BLENDER": python}


def test_a_new_project_bakes_clean(other, tmp_path):
    version, env = other
    programs.run("bake", "new", tmp_path, env=env)
    assert version.startswith((tmp_path / "blender.pin").read_text().strip() + ".")
    (tmp_path / "bake.toml").write_text('[rules]\nhouse = "error"\nadvice = "error"')
    assert bake(tmp_path, env=env)["first_map"]["findings"] == []
    assert programs.inspect(tmp_path / "baked", "first_map")["triangles"] == 12 * 12


def test_an_older_file_gives_the_same_level(other, tmp_path):
    project = shutil.copytree(frozen.FOLDER / "1", tmp_path / "project")
    worlds = []
    for env in ({}, other[1]):
        outcome = bake(project, env=env)["level"]
        assert (outcome["status"], outcome["findings"]) == ("baked", [])
        worlds.append(programs.inspect(project / "baked")["world_hash"])
    assert worlds[0] == worlds[1]


def in_the_future(facts, saved_by, **setting):
    facts["supplement"] |= {"blender": (5, 9, 0), "saved_by": saved_by}
    facts["settings"][facts["scene"]["settings"]].append(SETTING | setting)


@pytest.mark.parametrize(
    ("saved_by", "setting", "status"),
    [
        ((5, 9, 0), {"value": True}, "baked"),
        ((5, 9, 0), {"value": False}, "baked"),
        ((5, 2, 0), {"value": "LEGACY", "default": "NEW"}, "baked"),
        ((5, 9, 0), {"value": True, "default": False}, "refused"),
        ((5, 2, 0), {"path": "render.use_freestyle", "value": True, "default": False}, "refused"),
    ],
)
def test_a_setting_of_a_newer_blender_stops_only_one_who_changed_it(
    level, saved_by, setting, status
):
    scenes.square()
    level.with_name("bake.toml").write_text('[rules]\nadvice = "error"')
    outcome = programs.bake_open_scene(partial(in_the_future, saved_by=saved_by, **setting))
    assert outcome["status"] == status
    [newer] = [each for each in outcome["findings"] if each["code"] == "blender-newer"]
    is_named = "Novelty" in (newer["instead"] or "")
    assert is_named == (status == "baked" and setting["value"] is not True)
