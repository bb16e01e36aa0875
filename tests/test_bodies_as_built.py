"""Rigid bodies as people build them, from a scene in Blender to the real tick.

What is expected comes from arithmetic. Most tests also run on Blender's own simulation of the same
file, which shows that the arithmetic, and each direction in it, is Blender's.
"""
# The fixtures are imported.
# ruff: noqa: F811

import math

import bpy
import numpy as np
import programs
import pytest
import running
import scenes
from faults.table import project
from keyframes import key
from likeness import node, show
from mathutils import Matrix
from pytest import approx
from rigid_bodies import (  # noqa: F401
    FPS,
    GRAVITY,
    HEIGHT,
    X,
    Z,
    as_prefab,
    ball,
    body,
    collections,
    constrain,
    cup,
    floor,
    in_the_game,
    play,
    ram,
    table,
    two_instances,
)
from wiring import rehearse, step


@pytest.mark.parametrize("linked", [False, True], ids=["local", "linked"])
def test_each_instance_of_a_prefab_has_its_own_body(floor, tmp_path, linked):
    prefab = as_prefab(body(at=(1, 0, 3)))
    if linked:
        prefab = scenes.link(scenes.write_library(tmp_path / "kit.blend", prefab))
    two_instances(prefab)
    body("Shelf", (19, 0, 0.5), (2, 2, 1), "PASSIVE")
    [after] = in_the_game(2)
    assert set(after) == {"First/Crate", "Second/Crate"}
    assert after["First/Crate"] == approx([11, 0, 0.5], abs=0.03)
    assert after["Second/Crate"] == approx([19, 0, 1.5], abs=0.03)


def test_a_body_with_a_bevel_falls_and_rests(play):
    body(shape="CONVEX_HULL").modifiers.new("Bevel", "BEVEL")
    [after] = play(2)
    assert after["Crate"] == approx([0, 0, 0.5], abs=0.03)


def test_a_body_with_a_parent_falls_from_where_it_is_shown(play):
    parent = scenes.add("Parent", at=(3, 0, 1.3))
    parent.rotation_euler.z, parent.scale = math.pi / 2, (2, 2, 2)
    body(at=(1, 0, 0)).parent = parent
    [after] = play(2)
    assert after["Crate"] == approx([3, 2, 1], abs=0.03)


def test_a_bodys_child_is_not_left_behind_in_the_air(play):
    scenes.box("Sign", (2, 0, 0), (1, 1, 0.2)).parent = body(at=(0, 0, 3))
    ball((2, 0, 4))
    [after] = play(2)
    assert after["Crate"][2] == approx(0.5, abs=0.03)
    assert after["Ball"][2] < 1


@pytest.mark.real_time
def test_a_bodys_child_is_drawn_along_with_it(floor):
    """Both start above what the player at the spawn can see."""
    red = scenes.material()
    show(red, node(red, "Emission", {"Color": (1, 0, 0, 1)}))
    scenes.box("Sign", (0, 0, 1.5), (4, 0.2, 2), red).parent = body(at=(0, -25, 9))
    in_the_game(0)

    def shows_the_sign(picture):
        return (np.abs(picture - (255, 0, 0)).max(axis=2) < 30).mean() > 0.05

    baked = scenes.save().parent / "baked"
    assert not shows_the_sign(programs.screenshot(baked))
    with running.display() as env, running.Game(env, baked) as game:
        running.until(lambda: shows_the_sign(game.picture()))


def test_a_compound_table_stands_on_its_legs_over_a_ball(play):
    table()
    ball((0, 0, 0.15), "Under")
    ball((0.5, 0, 2.5), "Over")
    [after] = play(2)
    assert after["Table"] == approx([0, 0, 1.1], abs=0.03)
    assert after["Under"] == approx([0, 0, 0.15], abs=0.03)
    assert after["Over"][2] == approx(1.2 + 0.15, abs=0.03)


def test_a_body_is_weighted_at_its_origin(play):
    """With its weight in its middle, it would fall over from 14 degrees."""
    made = body("Post", (0, 0, 0.15), (0.5, 0.5, 2), shape="MESH", angular_damping=0.9)
    made.data.transform(Matrix.Translation(0.9 * Z))
    made.location.z, made.rotation_euler.x = 0.25, math.radians(25)
    [after] = play(4)
    assert after["Post"][2] == approx(0.1, abs=0.05)


def test_a_cone_stands_on_its_base_and_lies_on_its_slope(play):
    radius, height = 0.5, 2
    size = (2 * radius, 2 * radius, height)
    body("Standing", (0, 0, 1.2), size, shape="CONE")
    body("Lying", (5, 0, 0.7), size, shape="CONE").rotation_euler.x = math.pi / 2
    [after] = play(2)
    # Blender's cone is larger by its margin of 0.04 m.
    assert after["Standing"][2] == approx(height / 2, abs=0.05)
    assert after["Lying"][2] == approx(radius * height / 2 / math.hypot(radius, height), abs=0.05)


def test_a_ball_rests_inside_a_cup_whose_shape_is_mesh(play):
    cup("Cup", (0, 0, 0.8), shape="MESH", mass=10)
    ball((0, 0, 2))
    [after] = play(2)
    assert after["Cup"] == approx([0, 0, 0.5], abs=0.05)
    assert after["Ball"][2] == approx(0.2 + 0.15, abs=0.1)


@pytest.mark.parametrize(
    ("shape", "middle", "corner"),
    [("MESH", 0.2, 0), ("CONVEX_HULL", 1, 0), ("BOX", 1, 1), ("SPHERE", 0.5 + math.sqrt(2), 0)],
)
def test_a_passive_body_collides_as_its_shape(play, shape, middle, corner):
    """The cup's mesh is turned by 45 degrees, so it leaves the corners of its box empty."""
    cup("Cup", (0, 0, 0.5), math.pi / 4, kind="PASSIVE", shape=shape)
    body("Middle", (0, 0, 2.1), (0.2, 0.2, 0.2))
    body("Corner", (1.25, 1.25, 2.1), (0.2, 0.2, 0.2))
    [after] = play(1)
    assert after["Middle"][2] - 0.1 == approx(middle, abs=0.05)
    assert after["Corner"][2] - 0.1 == approx(corner, abs=0.05)


@pytest.mark.parametrize("friction", [0, 0.04, 0.9])
def test_a_crate_slides_by_the_mean_of_its_friction_and_a_passive_slopes(floor, friction):
    """Here and in the next test the game differs from Blender, which multiplies the two."""
    angle = math.radians(20)
    middle, up = HEIGHT * Z, math.sin(angle) * X + math.cos(angle) * Z
    body("Slope", middle, (10, 4, 1), "PASSIVE", friction=friction).rotation_euler.y = angle
    body(at=middle + up, friction=1, linear_damping=0).rotation_euler.y = angle
    [after] = in_the_game(1)
    acceleration = GRAVITY * max(math.sin(angle) - math.sqrt(friction) * math.cos(angle), 0)
    assert np.linalg.norm(after["Crate"] - middle - up) == approx(acceleration / 2, abs=0.06)


@pytest.mark.parametrize("bounciness", [0, 0.8])
def test_a_dead_ball_rebounds_by_a_passive_bodys_bounciness(floor, bounciness):
    body("Pad", (0, 0, 0.5), (2, 2, 1), "PASSIVE", restitution=bounciness)
    ball((0, 0, 1.15 + 2), linear_damping=0)
    fall = math.sqrt(2 * 2 / GRAVITY)
    [highest] = in_the_game(1.8 * fall)
    assert highest["Ball"][2] - 1.15 == approx(2 * bounciness**2, abs=0.2)


def test_an_active_body_that_is_not_dynamic_holds_a_crate_in_the_air(play):
    body("Shelf", (0, 0, 3), enabled=False)
    body(at=(0, 0, 4.5))
    [after] = play(2)
    assert after["Crate"] == approx([0, 0, 4], abs=0.03)


@pytest.mark.parametrize("kind", ["ACTIVE", "PASSIVE"])
def test_an_animated_body_pushes_a_crate(play, kind):
    ram(kind)
    body(at=(0, 0, 0.5))
    untouched, pushed = play(0.5, 2)
    assert untouched["Crate"] == approx([0, 0, 0.5], abs=0.03)
    assert pushed["Crate"] == approx([2, 0, 0.5], abs=0.1)


def test_a_spawn_may_stand_on_an_animated_deck_which_carries_its_player(level):
    key(scenes.box("Deck", (0, 0, 0), (4, 4, 0.9)), "location", {1: 0, 1 + 4 * FPS: 4}, index=0)
    in_the_game(0)
    assert programs.inspect(level.parent / "baked")["collision_triangles"] == 12
    [after] = rehearse(level.parent / "baked", step(3, {}))
    # It falls for the first tenth of a second.
    assert after["players"][0]["feet"] == approx([2.9, 0, 0.45], abs=0.05)


@pytest.mark.parametrize("kind", ["ACTIVE", "PASSIVE"])
def test_bodies_collide_only_if_they_share_a_collection(play, floor, kind):
    floor.rigid_body.collision_collections = collections(0, 1, 2)
    body("Shelf", (0, 0, 0.5), (6, 2, 1), kind, collision_collections=collections(1))
    body("Shares", (-1.5, 0, 2), collision_collections=collections(1, 2))
    body("Apart", (1.5, 0, 2), collision_collections=collections(0, 2))
    [after] = play(2)
    assert after["Shares"][2] == approx(1.5, abs=0.03)
    assert after["Apart"][2] == approx(0.5, abs=0.03)


def test_a_body_that_starts_deactivated_hangs_in_the_air_until_it_is_hit(play):
    body(at=(0, 0, 3), use_deactivation=True, use_start_deactivated=True)
    # It falls for 1 s before it hits.
    ball((0, 0, 3.65 + GRAVITY / 2))
    hanging, fallen = play(0.75, 3)
    assert hanging["Crate"] == approx([0, 0, 3], abs=0.001)
    assert fallen["Crate"][2] == approx(0.5, abs=0.03)


def test_start_deactivated_does_nothing_without_deactivation(play):
    body(use_start_deactivated=True)
    [after] = play(2)
    assert after["Crate"][2] == approx(0.5, abs=0.03)


AGAINST_THE_HOUSE_RULES = {
    "prefab": lambda: scenes.instance(as_prefab(body())),
    "modifier": lambda: body().modifiers.new("Bevel", "BEVEL"),
    "parent": lambda: setattr(body(), "parent", scenes.add("Parent")),
    "child": lambda: setattr(scenes.box("Sign", (2, 0, 0)), "parent", body()),
    "compound": table,
    "cone": lambda: body(shape="CONE"),
    "mesh": lambda: cup("Cup", (0, 0, 1), shape="MESH"),
    "passive_shape": lambda: body(kind="PASSIVE"),
    "passive_friction": lambda: body(kind="PASSIVE", shape="MESH", friction=0.1),
    "passive_bounciness": lambda: body(kind="PASSIVE", shape="MESH", restitution=0.5),
    "not_dynamic": lambda: body(enabled=False),
    "animated": lambda: ram("ACTIVE"),
    "collections": lambda: body(collision_collections=collections(1)),
    "deactivated": lambda: body(use_deactivation=True, use_start_deactivated=True),
    "no_collection": lambda: setattr(bpy.context.scene.rigidbody_world, "collection", None),
    "constraint": lambda: constrain("HINGE", body(), body("Other", (2, 0, 2)), (1, 0, 2)),
}


@pytest.mark.parametrize("case", AGAINST_THE_HOUSE_RULES)
def test_only_a_project_that_asks_for_the_house_rules_refuses_it(level, case):
    def judged():
        outcome = programs.bake_open_scene(check=True)
        return outcome["status"], [each["code"] for each in outcome["findings"]]

    bpy.data.objects["Spawn"].location.y = -8
    scenes.square()
    body("Plain", (8, 0, 0.5))
    project('[rules]\nhouse = "error"')
    assert judged() == ("baked", [])
    AGAINST_THE_HOUSE_RULES[case]()
    assert judged()[0] == "refused"
    (level.parent / "bake.toml").unlink()
    assert judged() == ("baked", [])
