"""Rigid bodies and constraints as people build them, from a scene in Blender to the real tick.

What is expected comes from arithmetic. Most tests also run on Blender's own simulation of the same
file, which shows that the arithmetic, and each direction in it, is Blender's.
"""

import itertools
import math

import bpy
import bmesh
import numpy as np
import programs
import pytest
import running
import scenes
from faults.table import project
from keyframes import key
from likeness import node, show
from mathutils import Matrix, Vector
from pytest import approx
from wiring import rehearse, step

GRAVITY = 9.81
FPS = 24
SUBSTEPS = 10
# Of a constraint above the floor, in metres.
HEIGHT = 5
LOWER, UPPER = -0.2, 0.6
X, Y, Z = np.eye(3)


def in_the_game(*seconds):
    """Where each body of the open level is at each time, by name."""
    baked = scenes.save().parent / "baked"
    outcome = programs.bake_open_scene()
    assert (outcome["status"], outcome["findings"]) == ("baked", [])
    names = [each["name"] for each in programs.inspect(baked)["bodies"]]
    after = rehearse(baked, *map(step, np.diff([0, *seconds]).tolist()))
    return [
        {name: np.array(each["position"]) for name, each in zip(names, at["bodies"], strict=True)}
        for at in after
    ]


def in_blender(*seconds):
    scene = bpy.context.scene
    frames = [round(time * FPS) for time in seconds]
    after = []
    for frame in range(max(frames) + 1):
        scene.frame_set(scene.frame_start + frame)
        if frame in frames:
            after.append({o.name: np.array(o.matrix_world.translation) for o in scene.objects})
    return after


@pytest.fixture
def floor(level):
    bpy.data.objects["Spawn"].location.y = -30
    return body("Floor", (0, 0, -0.5), (100, 100, 1), "PASSIVE")


@pytest.fixture(params=[in_the_game, in_blender], ids=["game", "blender"])
def play(request, floor):
    return request.param


def assign(target, settings):
    for name, value in settings.items():
        setattr(target, name, value)


def body(name="Crate", at=(0, 0, 2), size=(1, 1, 1), kind="ACTIVE", shape="BOX", **settings):
    made = scenes.box(name, at, size)
    assign(scenes.rigid_body(made, kind, shape), settings)
    return made


def ball(at, name="Ball", **settings):
    """Its radius is 0.15 m."""
    return body(name, at, (0.3, 0.3, 0.3), shape="SPHERE", **settings)


def weight(name, at, damping=0, **settings):
    return body(name, at, (0.4,) * 3, linear_damping=damping, angular_damping=damping, **settings)


def post(at):
    """A Passive body for a constraint at that place to hold on to, out of the way above it."""
    return body("Post", at + 3 * Z, (0.2, 0.2, 0.2), "PASSIVE")


def constrain(kind, first, second, at, axis="x", along=X, **settings):
    """A constraint that is turned so that its `axis` points `along` a direction."""
    made = scenes.add("Constraint", at=at)
    own = Vector(np.eye(3)["xyz".index(axis)])
    made.rotation_euler = own.rotation_difference(Vector(along)).to_euler()
    bpy.context.view_layer.objects.active = made
    bpy.ops.rigidbody.constraint_add(type=kind)
    assign(made.rigid_body_constraint, {"object1": first, "object2": second, **settings})
    return made


def limit(freedom, lower=LOWER, upper=UPPER):
    """`freedom` is as in Blender's names, such as `ang_z`."""
    name = f"limit_{freedom}"
    return {f"use_{name}": True, f"{name}_lower": lower, f"{name}_upper": upper}


def locked(but):
    """The settings of a Generic constraint that leaves one freedom."""
    settings = {}
    for way, axis in itertools.product(("lin", "ang"), "xyz"):
        if f"{way}_{axis}" != but:
            settings |= limit(f"{way}_{axis}", 0, 0)
    return settings


def cup(name, at, turn=0, **settings):
    """It is 2 m wide and 1 m high, and its walls and its bottom are 0.2 m thick."""
    made = body(name, at, (2, 2, 1), **settings)
    shape = bmesh.new()
    shape.from_mesh(made.data)
    top = max(shape.faces, key=lambda face: face.calc_center_median().z)
    bmesh.ops.inset_individual(shape, faces=[top], thickness=0.2, use_even_offset=True)
    bmesh.ops.inset_individual(shape, faces=[top], depth=-0.8)
    shape.transform(Matrix.Rotation(turn, 4, "Z"))
    shape.to_mesh(made.data)
    return made


def table(at=(0, 0, 2)):
    """Its top is 0.2 m thick about its origin, and its legs end 1.1 m below that."""
    parent = body("Table", at, (0.1, 0.1, 0.1), shape="COMPOUND", mass=10)
    body("Top", (0, 0, 0), (2, 2, 0.2)).parent = parent
    for x, y in itertools.product((-0.9, 0.9), repeat=2):
        body("Leg", (x, y, -0.6), (0.2, 0.2, 1)).parent = parent
    return parent


def as_prefab(*objects):
    prefab = scenes.prefab()
    for each in objects:
        bpy.context.scene.collection.objects.unlink(each)
        prefab.objects.link(each)
    return prefab


def two_instances(prefab):
    """First is at X = 10. Second is at X = 20, and turned by half a turn."""
    scenes.instance(prefab, (10, 0, 0)).name = "First"
    second = scenes.instance(prefab, (20, 0, 0))
    second.name, second.rotation_euler.z = "Second", math.pi


def ram(kind="PASSIVE"):
    """Goes from X = -2 to X = 1 in 2 s."""
    made = body("Ram", (-2, 0, 0.6), (1, 3, 1), kind, kinematic=True)
    key(made, "location", {1: -2, 1 + 2 * FPS: 1}, index=0)


def collections(*numbers):
    return [number in numbers for number in range(20)]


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
