"""All that a released version could store still draws and plays as it did then.

`schemas/tests/frozen.rs` checks that the project leaves nothing out.
"""

import json
import shutil

import frozen
import numpy as np
import programs
import pytest
from commands import bake
from likeness import Error
from PIL import Image
from wiring import rehearse, step

PROJECT = frozen.FOLDER / "1-full"
VIEWS = json.loads((PROJECT / "pictures/views.json").read_text())


@pytest.fixture(scope="module")
def stored():
    return PROJECT / "baked"


@pytest.fixture(scope="module")
def baked_again(tmp_path_factory):
    project = tmp_path_factory.mktemp("again") / "project"
    shutil.copytree(PROJECT, project, ignore=shutil.ignore_patterns("baked"))
    assert {scene["status"] for scene in bake(project).values()} == {"baked"}
    return project / "baked"


def error_of(baked, view, out):
    programs.run("hulken", "--baked", baked, "--screenshot", out, *VIEWS[view].split())
    pictures = (out, PROJECT / f"pictures/{view}.png")
    return Error.between(*(np.asarray(Image.open(each).convert("RGB"), int) for each in pictures))


def test_its_baked_folder_verifies(stored):
    assert "7 archives" in programs.run("bake", "verify", stored).stderr


@pytest.mark.parametrize("view", VIEWS)
def test_its_archives_draw_as_they_did(stored, view, tmp_path):
    error = error_of(stored, view, tmp_path / "now.png")
    # GPUs differ a little along edges.
    assert error.mean <= 1, f"{error}: see {tmp_path}"
    assert error.far_off <= 0.005, f"{error}: see {tmp_path}"


@pytest.mark.parametrize("view", VIEWS)
def test_a_new_bake_looks_as_the_old_one_did(baked_again, view, tmp_path):
    error = error_of(baked_again, view, tmp_path / "now.png")
    assert error.is_alike, f"{error}: see {tmp_path}"


@pytest.fixture(params=["stored", "baked_again"])
def play(request):
    baked = request.getfixturevalue(request.param)
    return lambda *steps: rehearse(baked, *steps, name="day")


def test_its_sensors_set_off_its_actuators(play):
    entered, occupied = play(*(step(1, {"at": (x, 20, 0)}) for x in (-20, -14)))
    assert entered["players"][0]["health"] == 100 - 7
    assert entered["signals"]["not"]
    assert not occupied["signals"]["not"]
    assert entered["movers"] == [[-10, 0, 1]]
    assert occupied["movers"] == [pytest.approx([-10, 0, 3], abs=1e-4)]
    assert "Hello" in entered["said"] + occupied["said"]


def test_its_pickup_heals(play):
    (after,) = play(step(0.5, {"at": (0, -10.4, 0), "health": 50}))
    assert after["players"][0]["health"] > 50
    assert after["pickups"] == [False]


def test_its_characters_answer_and_attack(play):
    (asked,) = play(step(3, {"at": (-3, -1, 0), "say": "Where is the door?"}))
    assert "Stand on the plate." in asked["said"]
    (hunted,) = play(step(4, {"at": (28, -18, 0)}))
    assert {"alert", "chase", "attack", "wait"} <= set(hunted["states"])


def test_its_mirrored_and_sheared_instances_and_its_proxy_are_solid(play):
    tops = [(6.2, -11, 2.5), (7.8, -11, 2.5), (12.2, -9.2, 2.5), (20, 10, 2)]
    (landed,) = play(step(1, *({"at": (x, y, z + 0.5)} for x, y, z in tops)))
    feet = [player["feet"] for player in landed["players"]]
    assert feet == [pytest.approx(top, abs=0.05) for top in tops]


def test_its_bodies_rest_on_the_ground(play):
    (after,) = play(step(3))
    heights = [body["position"][2] for body in after["bodies"][: len(frozen.SHAPES)]]
    assert heights == pytest.approx([0.5] * len(frozen.SHAPES), abs=0.03)
