"""The add-on's part in a game of one's own: the Match panel, pickups, scripts and components."""

# A test names the fixtures that it imports.
# ruff: noqa: F811

import os

import bpy
import numpy as np
import programs
import pytest
import scenes
from enabled_addon import addon, check, codes, stored  # noqa: F401
from faults.game import COIN, game_file
from pytest import approx
from wiring import role


def extent(ends):
    return np.array([np.min(ends, axis=0), np.max(ends, axis=0)])


@pytest.mark.parametrize(
    ("entries", "mode"),
    [
        ([("team_spawn", {"team": "blue"})], "team_deathmatch"),
        ([("flags", {})], "capture_the_flag"),
        ([("flags", {}), ("team_spawn", {})], "capture_the_flag"),
        ([("control_point", {})], "control_points"),
        ([("weapon", {"weapon": "launcher"}), ("ammo", {})], None),
    ],
)
def test_each_add_entry_sets_its_mode_and_bakes_with_no_finding(entries, mode):
    bpy.context.scene.cursor.location = (0, 3, 0)
    for name, options in entries:
        assert getattr(bpy.ops.hulken, f"add_{name}")(**options) == {"FINISHED"}
    assert bpy.context.scene.get("hulken_mode") == mode
    assert (bpy.ops.hulken.bake(), codes()) == ({"FINISHED"}, [])


def test_only_a_flag_that_is_lacking_is_added():
    role(scenes.add("Mine", at=(5, 0, 0)), flag="blue")
    bpy.ops.hulken.add_flags()
    assert [each["hulken_flag"] for each in bpy.context.selected_objects] == ["red"]
    with pytest.raises(RuntimeError, match="both flags"):
        bpy.ops.hulken.add_flags()


def test_the_match_panel_writes_the_scenes_properties_and_shows_the_modes_limit(addon):
    scene = bpy.context.scene
    assert [key.label for key in addon.match_panel.shown_keys(scene)] == ["Mode"]
    scene.hulken_mode_field = "capture_the_flag"
    assert (scene.hulken_score_limit_field, scene.hulken_time_limit_field) == (3, 600)
    scene.hulken_score_limit_field, scene.hulken_friendly_fire_field = 5, True
    assert {key: scene[key] for key in scene.keys() if key.startswith("hulken")} == {  # noqa: SIM118
        "hulken_mode": "capture_the_flag",
        "hulken_score_limit": 5,
        "hulken_friendly_fire": True,
    }
    scene.hulken_mode_field = "none"
    assert "hulken_mode" not in scene


def test_a_pickup_gives_one_thing_and_a_team_outlasts_a_new_kind():
    box = scenes.box()
    box.hulken_role_field, box.hulken_gift_field = "pickup", 40
    box.hulken_gives_field = "weapon"
    assert stored(box) == {"hulken_pickup": True, "hulken_weapon": "shotgun"}
    assert box.hulken_rounds_field == 8
    box.hulken_gives_field = "rounds"
    assert stored(box) == {"hulken_pickup": True, "hulken_ammo": 10}
    box.hulken_role_field, box.hulken_team_field = "sensor", "red"
    box.hulken_sensor_field = "used"
    assert stored(box) == {"hulken_sensor": "used", "hulken_team": "red"}
    box.hulken_sensor_field = "timer"
    assert stored(box) == {"hulken_sensor": "timer"}


def test_a_script_is_a_text_block_or_a_file_and_the_bake_takes_what_the_editor_shows(level):
    bpy.ops.hulken.add_controller(kind="script")
    controller = bpy.context.object
    assert controller.hulken_script_field == controller["hulken_script"].name == "Script.rhai"
    level.with_name("mine.rhai").write_text("fn tick() {}")
    bpy.ops.hulken.browse_script(filepath=str(level.with_name("mine.rhai")))
    assert (controller["hulken_script"], check()) == ("//mine.rhai", [])
    bpy.ops.hulken.edit_script()
    controller["hulken_script"].write("oops(")
    assert check() == ["script-error"]


def test_the_game_file_is_made_opened_and_saved_by_a_bake_unless_it_changed_elsewhere(level):
    file = level.with_name("game.toml")
    bpy.ops.hulken.edit_game_file()
    text = bpy.data.texts["game.toml"]
    assert (text.as_string().strip(), check()) == (file.read_text().strip(), [])
    text.from_string('title = "Mine"')
    bpy.ops.hulken.bake()
    assert programs.inspect(level.with_name("baked"))["game"]["title"] == "Mine"

    text.from_string('title = "Ours"')
    file.write_text('title = "Theirs"')
    os.utime(file, (0, file.stat().st_mtime + 10))
    with pytest.raises(RuntimeError, match="outside Blender"):
        bpy.ops.hulken.bake()
    assert file.read_text() == 'title = "Theirs"'


def test_components_are_added_chosen_and_removed():
    game_file(f'{COIN}\nfields.metal = {{ choices = ["gold", "tin"] }}\n[components.coins]')
    box = bpy.context.view_layer.objects.active = scenes.box(at=(3, 0, 1))
    for name in ("coin", "coins"):
        bpy.ops.hulken.add_component(component=name)
    bpy.ops.hulken.set_component_field(component="coin", field="metal", choice="tin")
    assert (box["hulken.coin.value"], box["hulken.coin.metal"], check()) == (1, "tin", [])
    limits = box.id_properties_ui("hulken.coin.value").as_dict()
    assert (limits["min"], limits["max"]) == (1, 10)
    bpy.ops.hulken.remove_component(component="coin")
    assert stored(box) == {"hulken.coins": True}


def test_the_overlay_shows_teams_and_where_flags_and_points_are_touched(addon):
    base = scenes.prefab()
    role(scenes.add("Start", into=base), spawn=True)
    role(scenes.add("Alarm", at=(0, 5, 1), into=base), sensor="occupied")
    role(scenes.instance(base, (10, 0, 0)), team="blue")
    role(scenes.add("Flag", at=(-4, 0, 0)), flag="red")
    role(scenes.box("Hill", (0, 8, 0.1), (4, 2, 0.2)), control_point=True)
    bpy.context.view_layer.update()
    objects = bpy.context.scene.objects
    marks = addon.match_marks.lines(objects)
    assert extent(marks["blue"]) == approx(np.array([[9, 4, 0], [11, 6, 2]]))
    assert extent(marks["red"]) == approx(np.array([[-4.6, -0.6, 0], [-3.2, 0.6, 2]]), abs=1e-5)
    assert extent(marks["point"]) == approx(np.array([[-2.3, 6.7, -0.3], [2.3, 9.3, 2]]), abs=1e-5)
    assert extent(addon.overlay.lines(objects)["blue"])[:, 0] == approx([9.65, 10.35], abs=1e-4)
