"""Ladders, jump pads, patrols, navigation and playtests, as the add-on offers and shows them."""

# A test names the fixtures that it imports.
# ruff: noqa: F811

import json
import threading
from pathlib import Path

import bpy
import numpy as np
import programs
import pytest
import scenes
from enabled_addon import addon, check, codes, link_prefab, preferences, selected, shown  # noqa: F401
from mathutils import Vector
from stand_ins import fake_program
from wiring import node, rehearse, role, step

YELLOW = (1.0, 0.9, 0.1)


def curve(kind, *splines, is_cyclic=False):
    data = bpy.data.curves.new("Route", "CURVE")
    data.dimensions = "3D"
    for places in splines:
        spline = data.splines.new(kind)
        points = spline.bezier_points if kind == "BEZIER" else spline.points
        points.add(len(places) - 1)
        for point, place in zip(points, places, strict=True):
            if kind == "BEZIER":
                point.co = place
                point.handle_left_type = point.handle_right_type = "AUTO"
            else:
                point.co = (*place, 1)
        spline.use_cyclic_u = is_cyclic
    return scenes.add("Route", data, at=(2, 2, 0))


def paths():
    """What the extractor reports of them, and the findings' codes."""
    found = []
    outcome = programs.bake_open_scene(
        lambda facts: found.extend(facts["supplement"]["paths"].values()), check=True
    )
    return found, [each["code"] for each in outcome["findings"]]


SQUARE = [(0, 0, 0), (4, 0, 0), (4, 4, 0), (0, 4, 0)]


@pytest.mark.parametrize("kind", ["POLY", "BEZIER", "NURBS"])
@pytest.mark.parametrize("is_cyclic", [False, True])
def test_a_patrol_is_the_line_that_blender_draws_whatever_its_bevel_and_fill(kind, is_cyclic):
    route = curve(kind, SQUARE, is_cyclic=is_cyclic)
    route.data.splines[0].resolution_u = 5
    route.data.splines[0].order_u = 3
    route.data.splines[0].use_endpoint_u = True
    line = np.array([vertex.co for vertex in route.to_mesh().vertices])
    route.data.dimensions, route.data.fill_mode = "2D", "BOTH"
    route.data.bevel_depth = route.data.extrude = 0.01
    node("Guard", (2, 2, 0), character="guard", target=route)
    before = sorted(map(repr, bpy.data.user_map()))
    [[spline]], _ = paths()
    assert len(line) == 4 if kind == "POLY" else len(line) >= 10
    assert np.array(spline["points"]) == pytest.approx(line, abs=1e-5)
    assert spline["is_cyclic"] == is_cyclic
    assert spline["points"][0] != spline["points"][-1]
    assert sorted(map(repr, bpy.data.user_map())) == before


def test_only_a_curve_that_is_patrolled_is_read_and_it_needs_one_spline():
    route = curve("POLY", SQUARE[:2], SQUARE[2:])
    assert paths() == ([], [])
    node("Guard", (2, 2, 0), character="guard", target=route)
    assert check() == ["logic-link"]
    assert "has 2 splines and needs one" in shown().findings[0].name


@pytest.mark.parametrize("kind", ["POLY", "BEZIER", "NURBS"])
@pytest.mark.parametrize("places", [SQUARE[:1], [SQUARE[0], (np.nan, 0, 0)]], ids=["dot", "nan"])
def test_a_patrol_with_no_length_is_reported(kind, places):
    node("Guard", (2, 2, 0), character="guard", target=curve(kind, places))
    found, reported = paths()
    json.dumps(found, allow_nan=False)
    assert reported == ["logic-link"]


def drawing():
    """The rows of the baked navigation's triangles and lines: a place, and a colour."""
    import hulken_bake

    arrays = hulken_bake.Bake(bpy.data.filepath)._navigation_drawing()
    return [np.frombuffer(part, np.float32).reshape(-1, 6) for part in arrays]


def coloured(rows, colour):
    return rows[np.isclose(rows[:, 3:], colour).all(axis=1), :3]


@pytest.mark.parametrize("marked", ["instance", "parent"])
def test_two_ladders_in_one_prefab_are_each_climbed(marked):
    rails, tower = scenes.prefab("Rails"), scenes.prefab("Tower")
    ladder = scenes.box("Ladder", (0, 0, 2), (0.7, 0.1, 4), into=rails)
    if marked == "parent":
        ladder.parent = node("Foot", into=rails, ladder=True)
    scenes.box("Wall", (0, 1.05, 2), (8, 2, 4), into=tower)
    scenes.box("Prize", (0, 1, 4.5), (0.3,) * 3, into=tower)["hulken_pickup"] = True
    for x in (-3, 3):
        inner = scenes.instance(rails, (x, 0, 0), into=tower)
        if marked == "instance":
            inner["hulken_ladder"] = True
    scenes.instance(tower, (0, 4, 0))
    assert programs.bake_open_scene()["findings"] == []
    assert set(coloured(drawing()[1], YELLOW)[:, 0].round()) == {-3, 3}


def ledge(height=3):
    """Its face is at y = 4, and a pickup lies on it."""
    scenes.box("Ledge", (0, 7, height / 2), (6, 6, height))
    scenes.box("Prize", (0, 8, height + 0.5), (0.3,) * 3)["hulken_pickup"] = True


def add(entry, at, **options):
    bpy.context.scene.cursor.location = at
    getattr(bpy.ops.hulken, f"add_{entry}")(**options)
    bpy.context.view_layer.update()
    return bpy.context.object


def feet_after(level, *steps):
    return [each["players"][0]["feet"] for each in rehearse(level.parent / "baked", *steps)]


def test_a_new_ladder_leads_up_to_a_ledge_of_its_height(level):
    ledge(4)
    assert check() == ["unreachable"]
    assert add("ladder", (1, 4, 0), height=4).dimensions[:] == pytest.approx((0.7, 0.08, 4.9))
    assert check() == []
    bpy.ops.hulken.bake()
    [feet] = feet_after(level, step(2.4, {"at": (1, 3, 0), "forward": 1}))
    assert feet[1] > 4.5 and feet[2] == pytest.approx(4, abs=0.05)


def test_a_new_jump_pad_throws_a_player_onto_a_ledge_and_has_no_broken_link(addon, level):
    ledge()
    push = add("jump_pad", (0, 1.5, 0))
    assert not any(
        addon.logic_panel._is_broken(push, it) for it in addon.logic.kind_of(push).settings
    )
    assert check() == []
    bpy.ops.hulken.bake()
    [feet] = feet_after(level, step(2, {"at": (0, 1.5, 0.1)}))
    assert feet[2] == pytest.approx(3, abs=0.05)


def test_the_fields_take_a_curve_as_a_patrol_and_as_a_ladder(addon):
    route = curve("POLY", SQUARE)
    guard = add("guard", (2, 2, 0))
    guard.hulken_patrol_field = "Route"
    assert guard["hulken_target"] == route
    offered = [route, scenes.instance(scenes.prefab()), scenes.box(), scenes.light()]
    assert [addon.properties.LADDER.is_shown_on(it) for it in offered] == [True, True, True, False]


def arc(addon):
    """Where it starts, where it meets the scene, and its greatest height."""
    ends = addon.arcs.lines(bpy.context.scene.objects, bpy.context.evaluated_depsgraph_get())
    # The mark is a circle of 24 lines, and a cross.
    flight = np.array(ends[: -2 * 26])
    return flight[0], flight[-1], flight[:, 2].max()


def test_an_arc_ends_where_the_player_lands_and_passes_through_what_does_not_collide(addon, level):
    ledge()
    add("jump_pad", (0, 1.5, 0))
    leaves = scenes.material("Leaves")
    leaves["hulken_collide"] = False
    scenes.square("Leaves", (0, 2, 1), side=2, material=leaves)
    scenes.box("Gift", (0, 2.5, 3), (0.6,) * 3)["hulken_pickup"] = True
    start, end, highest = arc(addon)
    assert start == pytest.approx([0, 1.5, 0.08], abs=1e-3)
    assert highest == pytest.approx(0.08 + (700 / 60 * np.cos(np.pi / 12)) ** 2 / 32, abs=0.02)
    bpy.ops.hulken.bake()
    flight = feet_after(level, step(1 / 60, {"at": (0, 1.5, 0.1)}), *[step(1 / 60, {})] * 90)
    landing = next(feet for feet in flight[45:] if feet[2] < 3.02)
    assert end == pytest.approx(landing, abs=0.2)
    leaves["hulken_collide"] = True
    leaves.update_tag()
    assert arc(addon)[1][2] == pytest.approx(1)


def test_an_arc_and_an_emptys_ladder_are_drawn_in_an_instance(addon):
    prefab = scenes.prefab()
    node("Push", (0, 0, 1), prefab, actuator="push", amount=300)
    node("Rungs", (0, 1, 2), prefab, ladder=True).scale = (0.4, 0.1, 2)
    with_mesh = node("Foot", into=prefab, ladder=True)
    scenes.box(at=(0, -3, 0), into=prefab).parent = with_mesh
    scenes.instance(prefab, (5, 0, 0)).rotation_euler.z = np.pi / 2
    start, end, _ = arc(addon)
    assert start == pytest.approx([5, 0, 1], abs=1e-4)
    assert end == pytest.approx([5 - 5 * (2 / 16) ** 0.5, 0, 0], abs=0.06)
    box = np.array(addon.links.lines(bpy.context.scene.objects)["ladder"])
    assert len(box) == 24
    assert [*box.min(axis=0), *box.max(axis=0)] == pytest.approx(
        [3.9, -0.4, 0, 4.1, 0.4, 4], abs=1e-4
    )


def pit():
    """Walls that are too high to climb, round a floor that a player can drop onto."""
    bpy.data.objects["Ground"].scale = (0.1, 0.1, 1)
    bpy.data.objects["Ground"].location = (4, 0, -4)
    for at, size in (((-2, 0), (10, 2)), ((6, 0), (2, 2)), ((0, 3), (14, 4)), ((0, -3), (14, 4))):
        scenes.box("Wall", (*at, -2), (*size, 4))


def view(addon):
    return addon.viewport.viewport(bpy.context).region_3d


def test_a_bake_finds_routes_and_counts_and_reports_their_findings(addon, level, capfd):
    assert addon.navigation.vertices() == []
    ledge()
    assert (bpy.ops.hulken.bake(), codes()) == ({"FINISHED"}, ["unreachable"])
    assert shown().result.endswith(" triangles, 1 warning")
    assert "unreachable: " in capfd.readouterr().out
    assert len(coloured(addon.navigation.vertices()[0], addon.navigation.GROUND["Unreached"]))
    add("ladder", (1, 4, 0))
    add("jump_pad", (-2, 1.5, 0))
    assert (bpy.ops.hulken.bake(), codes()) == ({"FINISHED"}, [])
    triangles, lines = addon.navigation.vertices()
    assert coloured(triangles, addon.navigation.GROUND["Reached"])[:, 2].max() > 3
    for name in ("Drop", "Ladder", "Pad, teleport"):
        assert len(coloured(lines, addon.navigation.LINKS[name])), name
    scenes.save(level.with_name("other.blend"))
    scenes.reopen()
    assert addon.navigation.vertices() == []


def test_routes_follow_the_published_level_and_a_check_meanwhile_lists_them_once(addon):
    ledge()
    baking = addon.baking.Baking(draft=False)
    outcome = baking.outcome()
    assert (outcome["status"], codes()) == ("baked", [])
    routing = addon.routes.Routing(lambda later: baking.summary(outcome, later))
    following = addon.follow_up.FollowUp(baking.job, [routing])
    assert check() == ["unreachable"]
    following.finish()
    assert codes() == ["unreachable"]


def test_a_new_bake_cancels_what_follows_the_last(addon):
    import hulken_bake

    baking = addon.baking.Baking(draft=False)
    baking.outcome()
    is_released = threading.Event()

    class Held(addon.routes.Routing):
        def work(self, job):
            is_released.wait(20)
            super().work(job)

    following = addon.follow_up.running = addon.follow_up.FollowUp(baking.job, [Held(None)])
    assert addon.baking.Baking(draft=False).outcome()["status"] != "refused"
    assert (addon.follow_up.running, shown().unfinished) == (None, "navigation")
    is_released.set()
    with pytest.raises(hulken_bake.CancelledError):
        following.finish()
    bpy.ops.hulken.bake()
    assert shown().unfinished == ""


@pytest.mark.parametrize("name", ["Prize", "Up/Down", "Instance"])
def test_a_click_on_what_is_unreachable_selects_it_and_frames_its_place(addon, level, name):
    def build(into, at=(0, 0, 6)):
        return role(scenes.box("Prize", at, (0.3,) * 3, into=into), pickup=True)

    if name == "Instance":
        link_prefab(level, build)
    else:
        build(None, (4, 0, 6)).name = name
    assert check() == ["unreachable"]
    bpy.ops.hulken.show_finding()
    assert selected() == [name]
    assert view(addon).view_location[:] == pytest.approx((4, 0, 6), abs=0.2)


def test_a_click_on_a_trap_frames_it_and_marks_it_until_the_view_moves(addon):
    pit()
    assert check() == ["trap"]
    assert bpy.ops.hulken.show_finding() == {"FINISHED"}
    assert view(addon).view_location[:] == pytest.approx((4, 0, -4), abs=0.7)
    eye = view(addon).view_rotation @ Vector((0, 0, view(addon).view_distance))
    depsgraph = bpy.context.evaluated_depsgraph_get()
    assert eye.length > 4
    assert not bpy.context.scene.ray_cast(depsgraph, (4, 0, -3.9), eye)[0]
    assert selected() == [] and addon.places.mark(view(addon))
    view(addon).view_location.x += 1
    assert not addon.places.mark(view(addon))


def test_a_playtest_lists_its_remarks_and_pictures(addon):
    pit()
    role(scenes.box("Bait", (4, 0, -3.5), (0.3,) * 3), pickup=True)
    bpy.data.objects["Spawn"]["hulken_spwan"] = True
    assert (bpy.ops.hulken.playtest(), shown().playtest) == ({"CANCELLED"}, "")
    shown().draft = True
    assert bpy.ops.hulken.playtest() == {"FINISHED"}
    assert "trap" in codes()
    report = addon.playtest.last_report()
    assert report["summary"].startswith("8 bots for 300 s")
    assert report["pictures"]
    assert all(Path(report["folder"], name).is_file() for name in report["pictures"])
    index, place = next((at, it["place"]) for at, it in enumerate(report["remarks"]) if it["place"])
    bpy.ops.hulken.show_remark(index=index)
    assert view(addon).view_location[:] == pytest.approx(place, abs=1e-4)
    scenes.new_level()
    with pytest.raises(RuntimeError, match="Press Playtest"):
        bpy.ops.hulken.show_remark(index=index)


def test_play_starts_the_game_again_with_other_bots(level):
    runs = fake_program(level.with_name("game"), "time.sleep(60)")
    preferences().hulken_path = str(level.with_name("game"))
    bpy.ops.hulken.play()
    [alone] = runs(1)
    shown().bots, shown().skill = 3, "hard"
    bpy.ops.hulken.play()
    assert runs(2)[1] == [*alone, "--bots", "3", "--skill", "hard"]
    bpy.ops.hulken.play()
    assert shown().result.endswith("The running game is loading it")
