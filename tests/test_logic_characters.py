"""Guards and guides, from a scene in Blender to the real tick."""

# The fixture is imported.
# ruff: noqa: F811

import pytest
import scenes
from logic_levels import (
    AWAY,
    TICK,
    at,
    guard,
    guide,
    health,
    play,  # noqa: F401
    visits,
)
from pytest import approx
from wiring import node, step


def character(moment):
    return moment["characters"][0]


def test_a_guard_patrols_between_its_ends(play):
    guard(target=node("End", (6, 40, 0)))
    after = play(*[step(0.5, {})] * 40)
    assert {name for each in after for name in each["states"]} == {"patrol"}
    xs = [character(each)["feet"][0] for each in after]
    turn = next(k for k, x in enumerate(xs) if x > 5)
    assert min(xs[turn:]) < 1
    assert all(-0.5 < x < 6.5 for x in xs)
    assert all(character(each)["feet"][1:] == approx([40, 0], abs=0.5) for each in after)


def test_a_guard_goes_round_a_wall_across_its_patrol(play):
    guard(target=node("End", (9, 40, 0)))
    scenes.box("Wall", (4.1, 40, 2), (0.2, 10, 4))
    places = [character(each)["feet"] for each in play(*[step(0.25, {})] * 100)]
    far = max(range(len(places)), key=lambda at: places[at][0])
    assert places[far][:2] == approx([9, 40], abs=0.7)
    assert max(abs(y - 40) for _, y, _ in places) > 5
    assert min(x for x, _, _ in places[far:]) < 1


@pytest.mark.parametrize(
    ("place", "wall", "seen"),
    [
        ((0, 64, 0), False, True),
        ((0, 66, 0), False, False),
        ((0, 30, 0), False, False),
        ((0, 50, 0), True, False),
    ],
    ids=["near", "far", "behind", "hidden"],
)
def test_a_guard_sees_what_is_near_in_front_and_in_the_open(play, place, wall, seen):
    guard()
    if wall:
        scenes.box("Wall", (0, 45, 2), (10, 0.2, 4))
    [after] = play(step(1, at(place)))
    assert ("alert" in after["states"]) == seen


def test_a_guard_chases_and_attacks(play):
    guard()
    after = play(step(0.5, at((0, 64, 0))), *[step(0.5, {})] * 20)
    assert {"alert", "chase", "attack"} <= {name for each in after for name in each["states"]}
    assert max(character(each)["feet"][1] for each in after) > 42
    assert min(health(after)) < 100


def test_a_guard_forgets_one_whom_it_has_killed(play):
    guard()
    after = play(step(0.5, at((0, 46, 0))), *[step(0.5, {})] * 60)
    died = health(after).index(0)
    # The spawn is 40 m away, and the player is back there in 3 s.
    assert min(character(each)["feet"][1] for each in after[died:]) > 38


def test_a_guard_falls_as_a_ragdoll_at_the_fifth_shot_and_returns(play):
    guard()
    shot = [step(TICK, {"yaw": 180, "pitch": -8, "buttons": ["fire"]}), step(0.25, {})]
    after = play(step(0.1, at((0, 43, 0), yaw=180)), *shot * 5, step(9, at(AWAY)), step(4, {}))
    *hit, lying, back = after[2:11:2] + after[11:]
    assert [character(each)["health"] for each in hit] == [80, 60, 40, 20, 0]
    assert [body["gone"] for body in hit[3]["bodies"]] == [True] * 12
    assert character(lying)["state"] == "fall"
    assert [body["gone"] for body in lying["bodies"]] == [False] * 12
    assert all(0 < body["position"][2] < 0.6 for body in lying["bodies"])
    assert "return" in back["states"]
    assert (character(back)["state"], character(back)["health"]) == ("patrol", 100)
    assert character(back)["feet"] == approx([0, 40, 0], abs=0.5)
    assert [body["gone"] for body in back["bodies"]] == [True] * 12


def test_a_guide_answers_by_keyword_and_otherwise_asks(play):
    guide()
    answers = {
        "Where is the GATE?": "Use the switch.",
        "lift": "Stand on it.",
        "I need a key.": "There is none.",
        "I am lost": "You are lost?",
    }
    after = play(*(step(5, at((0, 7, 0), say=said)) for said in answers))
    assert [each["said"] for each in after] == [[answer] for answer in answers.values()]
    assert set(after[0]["states"]) == {"idle", "think", "answer"}
    assert character(after[-1])["state"] == "idle"


def test_a_guide_hears_only_who_is_near(play):
    guide()
    far, near = play(*(step(5, at((0, 10 - away, 0), say="door")) for away in (6.5, 5.5)))
    assert (far["said"], far["states"]) == ([], ["idle"])
    assert near["said"] == ["Use the switch."]


def test_a_designers_table_is_stepped_by_its_durations(play):
    guard(states="up 1 stand none down | down 2 crouch none up")
    after = play(*(step(seconds, {}) for seconds in (0.9, 0.2, 1.8, 0.2)))
    assert [character(each)["state"] for each in after] == ["up", "down", "down", "up"]


def test_an_action_that_succeeds_chooses_the_other_state(play):
    guard(states="watch 0.1 stand patrol watch hide\nhide 1 crouch none hide")
    after = play(*visits(AWAY, (0, 45, 0), seconds=1))
    assert [character(each)["state"] for each in after] == ["watch", "hide"]
