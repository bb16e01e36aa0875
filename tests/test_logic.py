"""Level logic and characters, from a scene built in Blender through the bake to the real tick."""

# The fixture is imported.
# ruff: noqa: F811

import math

import programs
import pytest
import scenes
from keyframes import key
from logic_levels import (
    ABOARD,
    AWAY,
    RADIUS,
    TICK,
    A,
    B,
    at,
    feet,
    guide,
    health,
    latch,
    move,
    play,  # noqa: F401
    signal,
    tally,
    visits,
    volume,
)
from pytest import approx
from wiring import node, role, step


def test_occupied_is_on_while_a_player_is_inside(play):
    volume()
    assert signal(play(*visits(AWAY, A, A, AWAY)), "Plate") == [False, True, True, False]


@pytest.mark.parametrize(
    ("kind", "pulses"), [("entered", [0, 1, 1, 1, 2]), ("left", [0, 0, 0, 1, 1])]
)
def test_entered_and_left_pulse_at_the_edge(play, kind, pulses):
    tally(volume(kind))
    after = play(*visits(AWAY, A, A, AWAY, A))
    assert health(after) == [100 - count for count in pulses]
    assert not any(signal(after, "Plate"))


def test_a_volume_is_scaled_and_turned_with_its_empty(play):
    plate = volume()
    plate.scale.x, plate.rotation_euler.z = 5, math.pi / 2
    assert signal(play(*visits((10, 4, 0), (14, 0, 0))), "Plate") == [True, False]


def test_used_needs_the_button_the_look_and_the_reach(play):
    role(scenes.box("Switch", (10, 0, 1.5)), sensor="used")
    near, far, use = (10, -2.5, 0), (10, -3.5, 0), ["use"]
    after = play(
        step(0.2, at(near, yaw=0)),
        step(0.2, at(near, yaw=90, buttons=use)),
        step(0.2, at(far, yaw=0, buttons=use)),
        step(0.2, at(near, yaw=0, buttons=use)),
        step(0.2, at(near, yaw=0)),
    )
    assert signal(after, "Switch") == [False, False, False, True, False]


def test_shot_needs_a_hit(play):
    latch(role(scenes.box("Target", (10, 0, 1.5)), sensor="shot"))
    shots = (step(0.5, at((10, -15, 0), yaw=yaw, buttons=["fire"])) for yaw in (20, 0))
    assert signal(play(*shots), "Seen") == [False, True]


def test_a_wall_shields_a_switch_from_shots_and_use(play):
    shot = role(scenes.box("Target", (10, 0, 1.5)), sensor="shot")
    used = role(scenes.box("Switch", (20, 0, 1.5)), sensor="used")
    role(latch(shot), input_2=used)
    scenes.box("Wall", (15, -1, 1.5), (20, 0.2, 3))
    tries = (step(0.5, at((x, -2, 0), yaw=0, buttons=["fire", "use"])) for x in (10, 20))
    assert signal(play(*tries), "Seen") == [False, False]


def test_touched_is_on_for_a_body_and_not_for_a_player(play):
    volume("touched")
    volume("touched", B, "Other")
    # It falls 4.9 m to the top of the volume, which takes 1 s.
    scenes.rigid_body(scenes.box("Crate", (10, 0, 2 + 4.9 + 0.5)))
    after = play(step(0.9, at(B)), step(0.2, {}), step(3, {}))
    assert signal(after, "Plate") == [False, True, True]
    assert not any(signal(after, "Other"))


def test_a_timer_pulses_at_its_period(play):
    timer = node("Timer", sensor="timer", seconds=0.5)
    latch(timer, 4)
    assert signal(play(step(1.9, {}), step(0.2, {})), "Seen") == [False, True]


def test_and_or_and_not_follow_their_truth_tables(play):
    first, second = volume(), volume(place=B, name="Other")
    for kind in ("and", "or", "not"):
        node(kind, controller=kind, input=first, input_2=second)
    pairs = ((AWAY, AWAY), (A, AWAY), (AWAY, B), (A, B))
    after = play(*(step(0.2, at(one), at(other)) for one, other in pairs))
    assert signal(after, "and") == [False, False, False, True]
    assert signal(after, "or") == [False, True, True, True]
    assert signal(after, "not") == [True, False, False, False]


def test_a_chain_of_controllers_settles_in_one_tick_whatever_their_names(play):
    source = volume()
    for name in "CADB":
        source = node(name, controller="or", input=source)
    after = play(step(0.2, at(AWAY)), step(TICK, at(A)), step(TICK, {}))
    assert signal(after, "B") == signal(after, "Plate")
    assert signal(after, "B")[-1]


def test_once_passes_only_the_first_time(play):
    tally(node("Once", controller="once", input=volume("entered")))
    assert health(play(*visits(AWAY, A, AWAY, A))) == [100, 99, 99, 99]


def test_delay_passes_the_signal_on_later(play):
    node("Later", controller="delay", input=volume(), seconds=2)
    # The plate is on from 0 to 0.5 s. These end at 0.5, 1.9, 2.1 and 2.6 s.
    after = play(step(0.5, at(A)), step(1.4, at(AWAY)), step(0.2, {}), step(0.5, {}))
    assert signal(after, "Later") == [False, False, True, False]


def test_a_loop_through_a_delay_blinks(play):
    lamp = node("Lamp", controller="not")
    role(lamp, input=node("Later", controller="delay", input=lamp, seconds=1))
    after = play(step(0.5, {}), *[step(1, {})] * 3)
    assert signal(after, "Lamp") == [True, False, True, False]


def test_count_stays_on_after_its_pulses(play):
    latch(volume(), 3)
    after = play(*visits(A, AWAY, A, AWAY, A, AWAY))
    assert signal(after, "Seen") == [False] * 4 + [True] * 2


def test_a_mover_goes_waits_and_comes_back(play):
    move(scenes.box("Door", (0, 10, 1)), (4, 10, 1), volume(), seconds=2, wait=1)
    after = play(
        step(1, at(AWAY)),
        *visits(A, A, A, seconds=1),
        step(0.9, at(AWAY)),
        step(1.1, {}),
        step(1.1, {}),
    )
    assert [each["movers"][0][0] for each in after] == approx([0, 2, 4, 4, 4, 2, 0], abs=0.16)
    assert after[-1]["movers"] == [approx([0, 10, 1])]


def test_one_pulse_opens_a_door_all_the_way(play):
    move(scenes.box("Door", (0, 10, 1)), (4, 10, 1), volume("entered"))
    after = play(step(0.2, at(AWAY)), step(1.2, at(A)), step(4, {}))
    assert [each["movers"][0][0] for each in after] == approx([0, 4, 0])


@pytest.mark.parametrize("swings", [False, True])
def test_a_door_blocks_the_way_until_it_opens(play, swings):
    door = scenes.box("Door", (-2, 5, 1.5), (4, 0.2, 3))
    for vertex in door.data.vertices:
        vertex.co.x += 2
    opener = move(door, door.location if swings else (-2, 5, 4.5), volume())
    opener.rotation_euler.z = swings * math.pi / 2
    walk = {"forward": 1, "yaw": 0}
    shut, _, through = play(step(2, walk, at(AWAY)), step(1.2, {}, at(A)), step(1, walk, {}))
    assert feet(shut)[1] == approx(5 - 0.1 - RADIUS, abs=0.05)
    assert feet(through)[1] > 8


def test_a_lift_carries_its_rider_there_and_back_unhurt(play):
    lift = scenes.box("Lift", (0, 10, 0.5), (3, 3, 1))
    move(lift, (6, 10, 8.5), volume(), seconds=2, wait=0.5)
    after = play(
        step(0.5, at((0.5, 10, 1.05)), at(AWAY)),
        step(1, {}, at(A)),
        step(1.5, {}, {}),
        step(1.5, {}, at(AWAY)),
        step(1.5, {}, {}),
    )
    assert [each["movers"][0][2] for each in after] == approx([0.5, 4.5, 8.5, 4.5, 0.5], abs=0.35)
    for each in after:
        x, y, z = each["movers"][0]
        assert feet(each) == approx([x + 0.5, y, z + 0.5], abs=0.05)
    assert health(after) == [100] * 5


def slab(into=None):
    """Its top is 0.5 m above its origin."""
    return scenes.box("Slab", size=(3, 3, 1), into=into)


def slab_under_an_empty():
    hinge = node("Hinge")
    slab().parent = hinge
    return hinge


def slab_in_a_prefab():
    prefab = scenes.prefab()
    slab(prefab)
    return scenes.instance(prefab)


@pytest.mark.parametrize("is_an_empty", [False, True])
@pytest.mark.parametrize("build", [slab, slab_under_an_empty, slab_in_a_prefab])
def test_a_mover_takes_its_children_along(play, build, is_an_empty):
    place = (0, 10, 0.5)
    lift = node("Lift", place) if is_an_empty else scenes.box("Lift", place, (0.2, 0.2, 0.2))
    build().parent = lift
    move(lift, (6, 10, 4.5), volume(), seconds=2)
    _, risen, dropped = play(
        step(0.5, at((1, 10, 1.05)), at(AWAY)), step(2.5, {}, at(A)), step(1, at((1, 10, 1.05)), {})
    )
    assert feet(risen) == approx([7, 10, 5], abs=0.05)
    assert feet(dropped) == approx([1, 10, 0], abs=0.05)


@pytest.mark.parametrize("kind", ["PASSIVE", "ACTIVE"])
def test_a_mover_may_be_an_animated_body(play, kind):
    lift = scenes.box("Lift", (0, 10, 0.5), (3, 3, 1))
    scenes.rigid_body(lift, kind).kinematic = True
    move(lift, (6, 10, 4.5), volume(), seconds=2)
    _, risen = play(step(0.5, at((1, 10, 1.05)), at(AWAY)), step(2.5, {}, at(A)))
    assert feet(risen) == approx([7, 10, 5], abs=0.05)


def ferry():
    """Its action takes it 4 m along X in 2 s. A rider stands at `ABOARD`."""
    made = scenes.box("Ferry", (0, 10, 0.5), (3, 3, 1))
    key(made, "location", {1: 0, 49: 4}, index=0)
    return made


def rides(play, *places):
    """How far a rider has gone along X, as another player spends a second in each place."""
    waits = (step(1, {}, at(place)) for place in places)
    _, *after = play(step(1, at(ABOARD), at(AWAY)), *waits)
    return [feet(each)[0] for each in after]


@pytest.mark.parametrize(
    ("playback", "wanted"),
    [("once", [0, 2, 4, 4, 4, 4]), ("back_and_forth", [0, 2, 4, 4, 2, 0])],
)
def test_one_pulse_plays_an_action_to_its_end(play, playback, wanted):
    source = volume("entered")
    node("Play", actuator="play", input=source, target=ferry(), play=playback, wait=1)
    assert rides(play, AWAY, A, *[AWAY] * 4) == approx(wanted, abs=0.16)


def test_an_action_plays_round_and_round_while_its_input_is_on(play):
    made = ferry()
    key(made, "location", {97: 0}, index=0)
    node("Play", actuator="play", input=volume(), target=made, play="while_on")
    assert rides(play, AWAY, A, AWAY, *[A] * 4) == approx([0, 2, 2, 4, 2, 0, 2], abs=0.16)


@pytest.mark.parametrize("as_child", [False, True])
def test_a_sensor_on_a_mover_goes_with_it(play, as_child):
    panel = scenes.box("Panel" if as_child else "Switch", (0, 10, 1.5))
    switch = role(node("Switch") if as_child else panel, sensor="used")
    switch.parent = panel if as_child else None
    move(panel, (6, 10, 1.5), volume())
    uses = (step(0.2, at((x, 8, 0), yaw=0, buttons=["use"]), {}) for x in (0, 6))
    assert signal(play(step(1.5, {}, at(A)), *uses), "Switch") == [False, False, True]


def test_a_platform_carries_its_rider_past_the_edge_of_all_else(play):
    move(scenes.box("Ferry", (95, 0, 0.25), (4, 4, 0.5)), (120, 0, 0.25), volume(), seconds=3)
    _, across = play(step(0.5, at((95, 0, 0.55)), at(AWAY)), step(4, {}, at(A)))
    assert feet(across) == approx([120, 0, 0.5], abs=0.1)


def test_a_teleport_puts_a_player_on_a_mover_that_is_in_the_way(play):
    scenes.box("Tower", (50, 50, 5), (1, 1, 10))
    move(scenes.box("Slab", (0, 10, 0.5), (4, 4, 1)), (0, 20, 0.5), volume(), wait=10)
    node("Exit", (0, 20, 0), actuator="teleport", input=volume(place=B, name="Other"))
    _, arrived = play(step(1.5, at(A)), step(0.5, at(B)))
    assert feet(arrived) == approx([0, 20, 1], abs=0.05)


def test_a_mover_pushes_a_player_and_stops_short_of_a_wall(play):
    scenes.box("Wall", (0, 15.05, 1.5), (8, 0.1, 3))
    move(scenes.box("Ram", (0, 9.5, 1.5), (4, 1, 3)), (0, 16, 1.5), volume(), seconds=2)
    *_, pinned, freed = play(
        step(0.2, at((0, 12, 0)), at(AWAY)), step(4, {}, at(A)), step(2, at(AWAY), {})
    )
    assert feet(pinned) == approx([0, 15 - RADIUS, 0], abs=0.1)
    assert pinned["movers"][0][1] == approx(15 - 2 * RADIUS - 0.5, abs=0.15)
    assert health([pinned]) == [100]
    assert freed["movers"][0][1] == approx(16)


@pytest.mark.parametrize("rises", [False, True])
def test_a_mover_crushes_nobody_through_a_floor_or_a_ceiling(play, rises):
    scenes.box("Ceiling", (0, 10, 6.05), (8, 8, 0.1))
    start, end, floor = (0.25, 8, 0.5) if rises else (5, 0.25, 0)
    move(scenes.box("Slab", (0, 10, start), (4, 4, 0.5)), (0, 10, end), volume(), seconds=2)
    _, pinned = play(step(0.3, at((0, 10, floor + 0.05)), at(AWAY)), step(4, {}, at(A)))
    assert feet(pinned) == approx([0, 10, 6 - 1.8 if rises else 0], abs=0.15)
    assert pinned["movers"][0][2] == approx(6 - 1.8 - 0.25 if rises else 1.8 + 0.25, abs=0.15)
    assert health([pinned]) == [100]


@pytest.mark.parametrize(("kind", "wanted"), [("hurt", [35, 20, 5, 5]), ("heal", [65, 80, 95, 95])])
def test_hurt_and_heal_act_at_once_and_each_second_on_who_is_there(play, kind, wanted):
    node("Well", actuator=kind, input=volume(), amount=15)
    start = step(0.5, at(A, health=50), at(AWAY, health=50))
    after = play(start, step(1, {}, {}), step(1, {}, {}), step(2, at(B), {}))
    assert health(after) == wanted
    assert health(after, 1) == [50] * 4


def test_healing_stops_at_full_health(play):
    node("Well", actuator="heal", input=volume(), amount=200)
    assert health(play(step(0.5, at(A, health=90)))) == [100]


def test_a_teleport_moves_and_turns_only_who_set_it_off(play):
    node("Exit", (-20, 30, 0), actuator="teleport", input=volume()).rotation_euler.z = math.pi / 2
    [after] = play(step(0.5, at(A), at(B)))
    assert feet(after) == approx([-20, 30, 0], abs=0.05)
    assert after["players"][0]["yaw"] == approx(90, abs=0.1)
    assert feet(after, 1) == approx(B, abs=0.05)


def test_a_push_gives_a_body_its_impulse(play):
    ball = scenes.box("Crate", (0, 10, 50))
    body = scenes.rigid_body(ball)
    body.mass, body.linear_damping = 10, 0
    kick = node("Kick", actuator="push", input=volume("entered"), target=ball, amount=30)
    kick.rotation_euler.z = -math.pi / 2
    after = play(step(0.2, at(AWAY)), step(0.2, at(A)), step(1, {}))
    before, pushed, later = (each["bodies"][0]["position"] for each in after)
    assert before[:2] == approx([0, 10])
    assert (later[0] - pushed[0], later[1]) == approx((30 / 10, 10), abs=0.1)


def test_a_message_is_shown_once_each_time(play):
    node("Sign", actuator="message", input=volume(), text="Défense d'entrer")
    after = play(*visits(AWAY, A, A, AWAY, A))
    sign = ["Défense d'entrer"]
    assert [each["said"] for each in after] == [[], sign, [], [], sign]


def test_a_message_that_nobody_set_off_is_still_shown(play):
    node("Bell", actuator="message", input=node("Timer", sensor="timer"), text="Dong")
    assert play(step(2.5, {}))[0]["said"] == ["Dong"] * 2


def test_each_instance_of_a_prefab_has_its_own_logic(play, tmp_path):
    prefab = scenes.prefab()
    door = scenes.box("Door", (0, 4, 1), into=prefab)
    plate = volume(place=(0, 0), into=prefab)
    node("Move", (2, 4, 1), prefab, actuator="move", input=plate, target=door)
    prefab = scenes.link(scenes.write_library(tmp_path / "door.blend", prefab))
    scenes.instance(prefab, A).name = "First"
    turned = scenes.instance(prefab, B)
    turned.name, turned.rotation_euler.z = "Second", math.pi
    first, second = play(step(1.5, at(A)), step(5, at(B)))
    assert signal([first, second], "First/Plate") == [True, False]
    assert signal([first, second], "Second/Plate") == [False, True]
    assert sorted(first["movers"]) == [approx([12, 4, 1]), approx([20, -4, 1])]
    assert sorted(second["movers"]) == [approx([10, 4, 1]), approx([18, -4, 1])]


def flask(**more):
    role(scenes.box("Flask", (10, 0, 0.9), (0.4, 0.4, 0.4)), pickup=True, **more)


def test_two_players_in_one_tick_share_no_pickup_and_it_comes_back(play):
    flask(amount=30, seconds=2)
    after = play(
        step(0.1, at((9.5, 0, 0), health=40), at((10.5, 0, 0), health=40)),
        step(1.8, at(AWAY), at(B)),
        step(0.2, {}, {}),
    )
    assert sorted(each["health"] for each in after[-1]["players"]) == [40, 70]
    assert [each["pickups"] for each in after] == [[False], [False], [True]]


def test_a_player_at_full_health_walks_through_a_pickup_and_leaves_it(play):
    flask()
    walked, hurt = play(step(1.5, at((10, -3, 0), forward=1, yaw=0)), step(0.1, at(A, health=90)))
    assert feet(walked)[1] > 3
    assert (walked["pickups"], hurt["pickups"]) == ([True], [False])
    assert health([hurt]) == [100]


def test_inspect_lists_the_logic(play, tmp_path):
    move(scenes.box("Door", (0, 20, 1)), (4, 20, 1), latch(volume()))
    flask()
    guide()
    play(step(TICK, {}))
    scene = programs.inspect(tmp_path / "baked")
    kinds = ("triggers", "movers", "pickups", "characters")
    names = [sorted(each["name"] for each in scene[kind]) for kind in kinds]
    assert names == [["Move", "Plate", "Seen"], ["Door"], ["Flask"], ["Guide"]]
