"""Props as a designer builds them in Blender, with each collision shape, through the real tick."""

import json
import random

import bpy
import numpy as np
import programs
import pytest
import running
import scenes
from wiring import node, rehearse, step

SHAPES = ["BOX", "CONVEX_HULL", "CYLINDER"]


@pytest.fixture
def play(level):
    """Bakes the open level on a floor, and gives its bodies' places after each wait."""

    def run(*seconds):
        scenes.square(side=200)
        assert programs.bake_open_scene()["status"] == "baked"
        after = rehearse(level.parent / "baked", *map(step, seconds))
        assert not any(body["gone"] for body in after[-1]["bodies"])
        return [np.array([body["position"] for body in each["bodies"]]) for each in after]

    return run


def prop(at, side, shape, mass=1.0):
    made = scenes.box("Prop", at, (side,) * 3)
    scenes.rigid_body(made, shape=shape).mass = mass
    return made


def always():
    return node("Always", controller="not", input=node("Never", (0, -50, 0), sensor="entered"))


@pytest.mark.parametrize("shape", SHAPES)
def test_stacks_that_are_set_down_stand_under_a_heavy_crate_too(play, shape):
    for column, (side, load) in enumerate([(0.05, 1), (0.05, 100), (0.25, 1), (0.25, 100), (1, 1)]):
        # From too high to start asleep.
        for row in range(11):
            prop((4 * column, 9, 0.03 + (row + 0.5) * side), side, shape, load if row == 10 else 1)
    before, after = play(0, 6)
    assert after == pytest.approx(before - (0, 0, 0.03), abs=0.015)


@pytest.mark.parametrize("shape", SHAPES)
def test_stacks_stand_on_a_lift_that_rises_and_slides(play, shape):
    lift = scenes.box("Lift", (0, 9, 0.1), (6, 2, 0.2))
    node("Move", (1, 9, 3.1), actuator="move", input=always(), target=lift, seconds=10)
    for column, side in enumerate((0.1, 0.25, 0.6)):
        for row in range(4):
            prop((2 * column - 2, 9, 0.2 + (row + 0.5) * side), side, shape)
    before, after = play(0, 12)
    assert after == pytest.approx(np.add(before, (1, 0, 3)), abs=0.03)


@pytest.mark.parametrize("shape", [*SHAPES, "SPHERE"])
def test_a_hatch_presses_no_prop_into_the_floor(play, shape):
    for column, seconds in enumerate((0.1, 0.5, 3)):
        prop((6 * column, 9, 0.3), 0.6, shape)
        hatch = scenes.box("Hatch", (6 * column, 9, 2), (3, 3, 0.2))
        wiring = {"input": always(), "target": hatch, "seconds": seconds}
        node("Shut", (6 * column, 9, 0.1), actuator="move", **wiring)
    (after,) = play(5)
    assert after[:, 2] == pytest.approx(0.3, abs=0.01)


def test_no_small_ball_is_pushed_through_a_wall_of_one_plane(play):
    dice = random.Random(1)
    scenes.square("Wall", (0, 12, 0), side=200).rotation_euler.x = np.pi / 2
    timer = node("Timer", sensor="timer", seconds=1)
    for column in range(20):
        ball = prop((column, dice.uniform(5, 11.9), 0.04), 0.08, "SPHERE", dice.uniform(0.05, 1))
        node("Kick", actuator="push", input=timer, target=ball, amount=45)
    bpy.context.view_layer.update()
    (after,) = play(3.5)
    assert after[:, 1] == pytest.approx(12 - 0.04, abs=0.01)


def test_props_that_are_snapped_to_a_floor_of_tiles_start_asleep(level, tmp_path):
    dice = random.Random(2)
    for tile in range(25):
        corner = np.array([tile % 5, tile // 5, 0]) * 4.0
        scenes.box("Tile", corner - (0, 0, 0.1), (4, 4, 0.2))
        # In its middle, on a seam and on a corner.
        for place in [(0.5, 0.5, 0), (2, 0, 0), (2, 2, 0)][: 1 if max(corner) == 16 else 3]:
            side, shape = dice.choice([0.1, 0.25, 0.6, 1]), dice.choice(SHAPES)
            for row in range(dice.randint(1, 4)):
                prop(corner + place + (0, 0, (row + 0.5) * side), side, shape)
    bpy.data.objects["Spawn"].location = (-1, -1, 0.5)
    assert programs.bake_open_scene()["status"] == "baked"
    stats = tmp_path / "stats.json"
    with running.server(level.parent / "baked", "--ticks", 1, "--stats", stats) as server:
        assert server.finish() == 0
    bodies = json.loads(stats.read_text())["bodies"]
    assert len(bodies) > 100
    assert [body["position"] for body in bodies if not body["asleep"]] == []
