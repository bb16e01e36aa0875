"""Other people's levels, and scenes that exporters get wrong, where a checkout has them by it."""

import json

import numpy as np
import programs
import pytest
from likeness import Error
from PIL import Image
from programs import made_by
from pytest import approx

LEVELS = programs.SHARED / "levels"
# The files that are built around motion, bodies or sound. Each has its findings about those, by
# code and datablock, and its number of bodies.
CENSUS = {
    "armory_constraints": ([("simulation", "Cloth")], 1),
    "armory_playground": ([], 4),
    "armory_sound": ([], 0),
    "ghost_enemy": ([], 0),
}
ABOUT_OTHER_THINGS = {"no-spawn", "image-packed", "image-format"}


def bake(files, out, *flags, status):
    done = programs.run("bake", *files, "--out", out, "--json", *flags, status=status)
    return json.loads(done.stdout)["scenes"]


def assert_measures(level, wanted):
    low, high = np.array(level["bounds"])
    found = {"triangles": level["triangles"], "spawns": len(level["spawns"])}
    found |= {"centre": (low + high) / 2, "size": high - low}
    for key in found.keys() & wanted.keys():
        assert found[key] == approx(wanted[key], abs=2e-3), key


if programs.SHARED.exists():
    EXPECTED = json.loads((LEVELS / "expected.json").read_text())

    @pytest.fixture(scope="module")
    def drafts(tmp_path_factory):
        out = tmp_path_factory.mktemp("drafts")
        return out, bake([LEVELS / path for path in EXPECTED], out, "--draft", status=0)

    @pytest.mark.parametrize("path", EXPECTED)
    def test_a_level_drafts_to_what_blender_renders(drafts, path):
        (out, outcomes), name = drafts, (LEVELS / path).stem
        level = programs.inspect(out, name)
        assert_measures(level, EXPECTED[path] | {"spawns": 1})
        assert level["draft"]
        assert 1 <= len(outcomes[name]["findings"]) <= 6

    @pytest.mark.parametrize("folder", CENSUS)
    def test_a_file_has_no_finding_about_motion_bodies_or_sound(folder, tmp_path):
        [path] = (programs.SHARED / "census" / folder).glob("*.blend")
        findings = bake([path], tmp_path, "--draft", status=0)[path.stem]["findings"]
        found = [
            (each["code"], datablock["name"])
            for each in findings
            if each["code"] not in ABOUT_OTHER_THINGS
            for datablock in each["datablocks"]
        ]
        assert (found, len(programs.inspect(tmp_path, path.stem)["bodies"])) == CENSUS[folder]

    def test_the_pitfalls_give_their_results(tmp_path):
        cases = json.loads((made_by("pitfalls.py", tmp_path) / "expected.json").read_text())
        out = tmp_path / "baked"
        outcomes = bake([tmp_path / name / f"{name}.blend" for name in cases], out, status=1)
        assert len(outcomes) == 14
        for name, wanted in cases.items():
            errors = [
                each["message"] for each in outcomes[name]["findings"] if each["level"] == "error"
            ]
            if "refused" in wanted:
                assert any(wanted["refused"] in message for message in errors), name
                continue
            assert errors == [], name
            assert_measures(programs.inspect(out, name), wanted)
            if "albedo" in wanted:
                look = {"eye": (0.5, 0.5, 3), "look_at": (0.5, 0.5, 0), "size": (16, 16)}
                picture = programs.screenshot(out, "--map", name, "--view", "albedo", **look)
                assert picture[8, 8] == approx(wanted["albedo"], abs=3), name

    def test_the_misreads_are_drawn_or_refused(tmp_path):
        cases = json.loads((made_by("misreads.py", tmp_path) / "expected.json").read_text())
        out = tmp_path / "baked"
        outcomes = bake([tmp_path / name / f"{name}.blend" for name in cases], out, status=1)
        assert len(outcomes) == 15
        for name, wanted in cases.items():
            if outcomes[name]["status"] == "refused":
                said = " ".join(each["message"] for each in outcomes[name]["findings"])
                assert wanted["must_be"] != "drawn", said
                assert wanted.get("refused", "") in said
                continue
            assert wanted["must_be"] != "refused", name
            view = {"eye": wanted["eye"], "look_at": wanted["look_at"], "size": (128, 96)}
            game = programs.screenshot(out, "--map", name, "--fov=70", **view)
            truth = np.asarray(Image.open(tmp_path / name / "eevee.png").convert("RGB"))
            assert Error.between(game, truth.astype(int)).is_alike, name

    def test_the_yardstick_breaks_no_rule(tmp_path):
        level = made_by("yardstick.py", tmp_path) / "yardstick.blend"
        assert bake([level], tmp_path / "baked", status=0)["yardstick"]["findings"] == []
