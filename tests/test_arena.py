"""A team arena that was built with no thought of what bakes, where a checkout has it beside it."""

import json
import math

import programs
import pytest
from programs import made_by
from pytest import approx
from wiring import rehearse, step

if programs.SHARED.exists():

    @pytest.fixture(scope="module")
    def baked(tmp_path_factory):
        folder = made_by("arena.py", tmp_path_factory.mktemp("arena"))
        done = programs.run("bake", folder / "arena.blend", "--json")
        findings = json.loads(done.stdout)["scenes"]["arena"]["findings"]
        assert {each["code"] for each in findings} <= {"image-packed"}
        return folder / "baked"

    def play(baked, *steps):
        return rehearse(baked, *steps, name="arena")

    def last_feet(baked, *steps):
        return play(baked, *steps)[-1]["players"][0]["feet"]

    def test_the_door_opens_for_a_player(baked):
        walk = step(2, {"at": (-4, -6, 0), "yaw": 90, "forward": 1})
        assert last_feet(baked, walk)[0] < -11

    def test_the_gate_swings_on_its_hinge(baked):
        push = step(0.8, {"at": (6.4, -6, 0), "yaw": 180, "forward": 1})
        before, after = play(baked, step(1, {}), push)
        assert after["players"][0]["feet"][1] < -8.5
        places = [each["position"] for each in before["bodies"]]
        x, y, _ = after["bodies"][places.index(approx([6, -7.8, 1.1], abs=0.01))]["position"]
        assert y < -8.4 and math.hypot(x - 5.05, y + 7.8) == approx(0.95, abs=0.02)

    def test_the_ladder_and_the_pad_lead_to_the_gallery(baked):
        climb = step(2.2, {"at": (7, 3, 0), "yaw": 0, "pitch": 30, "forward": 1})
        assert last_feet(baked, climb, step(1, {}))[2] == approx(4, abs=0.05)
        assert last_feet(baked, step(3, {"at": (4, 1.5, 0.2)}))[2] == approx(4, abs=0.05)

    def test_the_pickups_give_what_they_hold(baked):
        places = [(-6, -2, -4), (0, 11, 4), (0, 6, 0)]
        after = play(baked, step(0.1, {"health": 20}), *(step(0.2, {"at": at}) for at in places))
        held = [(each["players"][0]["health"], each["players"][0]["weapon"]) for each in after[1:]]
        assert held == [(70, ["rifle", None]), (70, ["shotgun", 8]), (70, ["shotgun", 20])]

    def test_the_guard_walks_round_its_corners_and_attacks(baked):
        after = play(baked, *[step(1, {"at": (-22, 0, 0)})] * 9, step(18, {"at": (2, -6, 0)}))
        assert min(each["characters"][0]["feet"][0] for each in after) < 5
        assert "attack" in after[-1]["states"]

    def test_the_fan_turns(baked):
        view = {"eye": (0, -2, 4), "look_at": (0, -1.99, 7), "size": (48, 48)}
        first, turned, again = (
            programs.screenshot(baked, "--view", "albedo", "--time", time, **view)
            for time in (0, 0.25, 0.5)
        )
        assert abs(first - turned).mean() > 5 * abs(first - again).mean()

    def test_bots_get_everywhere(baked):
        done = programs.run("bake", "playtest", baked, "--json", "--seconds", 120)
        report = json.loads(done.stdout)["scenes"]["arena"]
        assert (report["stuck"], report["fell"]) == ([], [])
        assert [each["height"] for each in report["floors"]] == [-4, 0, 4]
        assert len(report["times"]) >= 36 and all(each["seconds"] for each in report["times"])
        assert all(each["red"] and each["blue"] for each in report["fairness"]["runs"])
