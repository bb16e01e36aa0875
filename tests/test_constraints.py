"""Rigid body constraints as people build them, from a scene in Blender to the real tick.

What is expected comes from arithmetic. Most tests also run on Blender's own simulation of the same
file, which shows that the arithmetic, and each direction in it, is Blender's.
"""
# The fixtures are imported.
# ruff: noqa: F811

import itertools
import math

import numpy as np
import pytest
import scenes
from pytest import approx
from rigid_bodies import (  # noqa: F401
    FPS,
    GRAVITY,
    HEIGHT,
    LOWER,
    SUBSTEPS,
    UPPER,
    X,
    Y,
    Z,
    as_prefab,
    assign,
    ball,
    body,
    collections,
    constrain,
    cup,
    floor,
    in_blender,
    in_the_game,
    limit,
    locked,
    play,
    post,
    ram,
    table,
    two_instances,
    weight,
)


def test_a_fixed_constraint_holds_a_weight_out_and_a_disabled_one_does_not(play):
    for name, at in (("Held", HEIGHT * Z), ("Dropped", HEIGHT * Z + 4 * X)):
        constrain("FIXED", post(at), weight(name, at + Y), at, enabled=name == "Held")
    [after] = play(2)
    assert after["Held"] == approx([0, 1, HEIGHT], abs=0.03)
    assert after["Dropped"][2] == approx(0.2, abs=0.03)


@pytest.mark.parametrize("kind", ["POINT", "HINGE"])
def test_a_pendulum_swings_at_its_period(play, kind):
    at, length, angle = HEIGHT * Z, 2, 0.2
    out, down = length * math.sin(angle), length * math.cos(angle)
    constrain(kind, post(at), weight("Bob", at + out * Y - down * Z), at, "z", X)
    period = 2 * math.pi * math.sqrt((length + 0.4**2 / 6 / length) / GRAVITY)
    lowest, across, back = play(period / 4, period / 2, period)
    assert lowest["Bob"] == approx(at - length * Z, abs=0.03)
    assert across["Bob"] == approx(at - out * Y - down * Z, abs=0.03)
    assert back["Bob"] == approx(at + out * Y - down * Z, abs=0.03)


FREEDOMS = [f"{way}_{axis}" for way in ("lin", "ang") for axis in "xyz"]
LIMITED = [
    ("HINGE", "ang_z"),
    ("SLIDER", "lin_x"),
    ("PISTON", "lin_x"),
    ("PISTON", "ang_x"),
    *itertools.product(("GENERIC", "GENERIC_SPRING"), FREEDOMS),
]


@pytest.mark.parametrize(("kind", "freedom"), LIMITED)
def test_a_weight_falls_to_either_limit_as_first_or_as_second(play, kind, freedom):
    way, axis = freedom.split("_")
    settings = limit(freedom) | (locked(but=freedom) if "GENERIC" in kind else {})
    # Limits bound Second's motion relative to First. All angles but a Piston's go clockwise.
    sense = -1 if way == "ang" and kind != "PISTON" else 1
    wanted = {}
    for column, (side, is_second) in enumerate(itertools.product((1, -1), (True, False))):
        name, at = f"Weight {column}", HEIGHT * Z + 4 * column * X
        ends = np.array([LOWER, UPPER]) * sense * (1 if is_second else -1)
        reached = ends.min() if side == 1 else ends.max()
        if way == "lin":
            along, start, end = side * Z, at, at + side * reached * Z
        else:
            along, start = X, at + side * Y
            end = at + side * (math.cos(reached) * Y + math.sin(reached) * Z)
        pair = [post(at), weight(name, start, damping=0.9)]
        constrain(kind, *(pair if is_second else pair[::-1]), at, axis, along, **settings)
        wanted[name] = end
    [after] = play(2)
    for name, end in wanted.items():
        assert after[name] == approx(end, abs=0.03), name


@pytest.mark.parametrize(("lower", "upper", "height"), [(0.3, 0.3, HEIGHT + 0.3), (0.3, 0.1, 0.2)])
def test_equal_limits_hold_a_slider_there_and_crossed_ones_free_it(play, lower, upper, height):
    at = HEIGHT * Z
    settings = limit("lin_x", lower, upper)
    constrain("SLIDER", post(at), weight("Weight", at), at, along=Z, **settings)
    [after] = play(2)
    assert after["Weight"] == approx(height * Z, abs=0.03)


@pytest.mark.parametrize("is_second", [True, False], ids=["second", "first"])
def test_a_motor_turns_second_clockwise_about_its_x_at_its_velocity(play, is_second):
    at = HEIGHT * Z
    pair = [post(at), weight("Arm", at + X)][:: 1 if is_second else -1]
    constrain("HINGE", *pair, at, "z", Z)
    motor = {"motor_ang_target_velocity": 0.5, "motor_ang_max_impulse": 100}
    constrain("MOTOR", *pair, at, "x", Z, use_motor_ang=True, **motor)
    [after] = play(2)
    angle = -1 if is_second else 1
    assert after["Arm"] == approx([math.cos(angle), math.sin(angle), HEIGHT], abs=0.03)


@pytest.mark.parametrize(("force", "distance"), [(1000, 1.5 * 2), (1, 1 / 2 * 2**2 / 2)])
def test_a_motor_drives_second_along_minus_x_with_max_impulse_as_its_force(play, force, distance):
    at = HEIGHT * Z
    pair = post(at), weight("Cart", at, mass=2)
    constrain("SLIDER", *pair, at, along=Y)
    motor = {"motor_lin_target_velocity": 1.5, "motor_lin_max_impulse": force}
    constrain("MOTOR", *pair, at, along=Y, use_motor_lin=True, **motor)
    [after] = play(2)
    assert after["Cart"] == approx(at - distance * Y, abs=0.04)


def test_a_motor_alone_holds_nothing(play):
    at = HEIGHT * Z
    constrain("MOTOR", post(at), weight("Weight", at), at, use_motor_ang=True)
    [after] = play(0.5)
    assert after["Weight"] == approx(at - GRAVITY * 0.5**2 / 2 * Z, abs=0.05)


@pytest.mark.parametrize(
    ("kind", "damping", "drag"), [("SPRING2", 0, 0), ("SPRING2", 3, 3), ("SPRING1", 0.5, 0)]
)
def test_a_weight_bobs_on_a_spring_by_its_stiffness_and_damping(play, kind, damping, drag):
    """Blender's older kind of spring is not damped by its Damping."""
    at, mass, stiffness = HEIGHT * Z, 2, 40
    spring = {"spring_type": kind, "spring_stiffness_z": stiffness, "spring_damping_z": damping}
    pair = post(at), weight("Weight", at, mass=mass)
    constrain("GENERIC_SPRING", *pair, at + Z, use_spring_z=True, **spring)
    times = np.array([0.25, 0.75, 1.5])
    decay = drag / mass / 2
    rate = math.sqrt(stiffness / mass - decay**2)
    left = np.exp(-decay * times) * (np.cos(rate * times) + decay / rate * np.sin(rate * times))
    heights = [each["Weight"][2] for each in play(*times)]
    assert heights == approx(HEIGHT - mass * GRAVITY / stiffness * (1 - left), abs=0.05)


def test_an_arm_sags_until_its_angular_spring_bears_it(play):
    at, angle = HEIGHT * Z, 0.4
    stiffness = GRAVITY * math.cos(angle) / angle
    spring = {"spring_stiffness_ang_x": stiffness, "spring_damping_ang_x": 6, **locked(but="ang_x")}
    arm = body("Arm", at + Y, (1, 2, 1))
    constrain("GENERIC_SPRING", post(at), arm, at, use_spring_ang_x=True, **spring)
    [after] = play(3)
    assert after["Arm"] == approx(at + math.cos(angle) * Y - math.sin(angle) * Z, abs=0.03)


@pytest.mark.parametrize(("kind", "arm"), [("FIXED", 0), ("POINT", 0), ("HINGE", 0), ("FIXED", 2)])
def test_a_constraint_breaks_under_a_heavy_load_and_not_a_light_one(play, kind, arm):
    """The threshold is an impulse in one of Blender's substeps, of a force or of a torque."""
    threshold = 0.5
    most = threshold * FPS * SUBSTEPS / GRAVITY / max(arm, 1)
    for name, share, at in (("Light", 0.7, HEIGHT * Z), ("Heavy", 1.4, HEIGHT * Z + 4 * X)):
        load = body(name, at + arm * Y, mass=share * most)
        constrain(kind, post(at), load, at, use_breaking=True, breaking_threshold=threshold)
    [after] = play(2)
    assert after["Light"][2] == approx(HEIGHT, abs=0.05)
    assert after["Heavy"][2] < 1


def test_a_hinge_that_is_held_at_its_limit_breaks_by_its_torque(play):
    threshold, arm = 0.5, 2
    most = threshold * FPS * SUBSTEPS / GRAVITY / arm
    for name, share, at in (("Light", 0.7, HEIGHT * Z), ("Heavy", 1.4, HEIGHT * Z + 4 * X)):
        load = body(name, at + arm * Y, mass=share * most)
        settings = {"use_breaking": True, "breaking_threshold": threshold, **limit("ang_z", -1, 0)}
        constrain("HINGE", post(at), load, at, "z", X, **settings)
    [after] = play(2)
    assert after["Light"][2] == approx(HEIGHT, abs=0.05)
    assert after["Heavy"][2] < 1


def test_a_constraint_breaks_under_a_hard_blow_and_not_a_soft_one(play):
    """A ball of 1 kg that falls 2 m, and stops dead, gives an impulse of 6.3 N s."""
    impulse = math.sqrt(2 * GRAVITY * 2)
    for name, share, at in (("Strong", 1.5, HEIGHT * Z), ("Weak", 0.6, HEIGHT * Z + 4 * X)):
        settings = {"use_breaking": True, "breaking_threshold": share * impulse}
        constrain("FIXED", post(at + 2 * Y), body(name, at), at, **settings)
        ball(at + (0.5 + 0.15 + 2) * Z, linear_damping=0)
    [after] = play(3)
    assert after["Strong"][2] == approx(HEIGHT, abs=0.05)
    assert after["Weak"][2] < 1


@pytest.mark.parametrize("kind", ["PASSIVE", "ACTIVE"])
@pytest.mark.parametrize(("disabled", "height"), [(True, 0.2), (False, 1.2)])
def test_disable_collisions_lets_a_body_through_its_partner_alone(play, kind, disabled, height):
    shelf = body("Shelf", (0, 0, 0.5), (4, 2, 1), kind)
    constrain("GENERIC", shelf, weight("Partner", 2 * Z - X), Z, disable_collisions=disabled)
    weight("Other", 2 * Z + X)
    [after] = play(2)
    assert after["Partner"][2] == approx(height, abs=0.03)
    assert after["Other"][2] == approx(1.2, abs=0.03)


def test_each_instance_of_a_prefab_has_its_own_hinge(floor):
    at = HEIGHT * Z
    pair = post(at), weight("Flap", at + Y, damping=0.9)
    two_instances(as_prefab(*pair, constrain("HINGE", *pair, at, "z", X, **limit("ang_z"))))
    [after] = in_the_game(2)
    out, height = math.cos(UPPER), HEIGHT - math.sin(UPPER)
    assert after["First/Flap"] == approx([10, out, height], abs=0.03)
    assert after["Second/Flap"] == approx([20, -out, height], abs=0.03)


@pytest.mark.parametrize("scale", [(-1, 1, 1), (1, -1, 1), (2, 2, 2)], ids=str)
def test_an_instances_constraints_are_mirrored_and_scaled_with_it(floor, scale):
    at, beside = HEIGHT * Z, HEIGHT * Z + 2 * X
    hinged = post(at), weight("Flap", at + Y, damping=0.9)
    sliding = post(beside), weight("Weight", beside)
    hinge = constrain("HINGE", *hinged, at, "z", X, **limit("ang_z"))
    slider = constrain("SLIDER", *sliding, beside, along=Z, **limit("lin_x"))
    scenes.instance(as_prefab(*hinged, *sliding, hinge, slider)).scale = scale
    after = {name.split("/")[1]: place for name, place in in_the_game(3)[0].items()}
    flap = at + math.cos(UPPER) * Y - math.sin(UPPER) * Z
    assert after["Flap"] == approx(flap * scale, abs=0.03)
    assert after["Weight"] == approx((beside + LOWER * Z) * scale, abs=0.03)


def test_a_mirrored_constraint_has_all_of_its_axes_reversed(play):
    at = HEIGHT * Z
    pair = post(at), weight("Weight", at)
    constrain("SLIDER", *pair, at, along=Z, **limit("lin_x")).scale.y = -1
    [after] = play(2)
    assert after["Weight"] == approx(at - UPPER * Z, abs=0.03)
