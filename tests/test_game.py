"""A project's own game, from Blender and `game.toml` to what is played and drawn."""

import json

import bpy
import numpy as np
import programs
import pytest
import scenes
from commands import NO_BLENDER, bake, published, status
from faults.game import COIN, flags, game_file, script, weapon_model
from faults.routes import pickup
from pytest import approx
from wiring import node, rehearse, role, step


@pytest.fixture
def baked(level):
    scenes.square(side=60)
    return level.with_name("baked")


def play(baked, *steps):
    assert programs.bake_open_scene()["findings"] == []
    return rehearse(baked, *steps)


def test_a_file_that_sets_nothing_or_only_the_defaults_changes_no_byte(baked):
    programs.bake_open_scene()
    plain = published(baked)
    for text in ("", "[player]\nwalk_speed = 4.5\nhealth = 100\n[weapons.rifle]\nrate = 5"):
        game_file(text)
        programs.bake_open_scene(force=True)
        assert published(baked) == plain


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_player_goes_by_the_file_however_it_was_saved(baked, encoding):
    text = 'title = "Höhle"\r\n[player]\r\nwalk_speed = 2\r\n'
    baked.with_name("game.toml").write_bytes(text.encode(encoding))
    first, second = play(baked, step(1, {"forward": 1}), step(2, {"forward": 1}))
    assert second["players"][0]["feet"][1] - first["players"][0]["feet"][1] == approx(4, abs=0.01)
    assert programs.inspect(baked)["game"]["title"] == "Höhle"


def test_a_change_to_the_file_or_a_script_makes_a_level_stale(level, baked):
    rules = level.with_name("rules.rhai")
    rules.write_text("fn tick() {}")
    node("Rules", controller="script", script="//rules.rhai")
    scenes.save()
    assert status(level) == "baked"
    for change in (lambda: game_file("title = 'Mine'"), lambda: rules.write_text("fn tick() {1}")):
        assert status(level, env=NO_BLENDER) == "fresh"
        change()
        assert status(level) == "baked"


def test_navigation_follows_the_files_jump(baked):
    scenes.box("Ledge", (6, 0, 1), (4, 4, 2))
    pickup((6, 0, 2.7))
    for height, codes in ((1.1, ["unreachable"]), (2.5, []), (1.1, ["unreachable"])):
        game_file(f"[player]\njump_height = {height}")
        assert [each["code"] for each in programs.bake_open_scene()["findings"]] == codes


def test_a_weapon_of_ones_own_is_picked_up_and_fired(baked):
    game_file("[weapons.nailgun]\ndamage = 7\nrate = 10\nspeed = 60\nammo = 30")
    role(pickup((0, 2, 0.7)), weapon="nailgun", ammo=3)
    target = {"at": (0, 12, 0)}
    walk, fire = step(1, {"forward": 1}, target), step(1, {"buttons": ["fire"], "pitch": -3}, {})
    armed, fired = play(baked, walk, step(0.25, fire["players"][0], {}), step(0.5, {}, {}))[::2]
    assert armed["players"][0]["weapon"] == ["nailgun", 3]
    assert (fired["players"][1]["health"], fired["players"][0]["weapon"][0]) == (79, "rifle")


def test_a_life_starts_with_the_first_listed_weapon_in_hand(baked):
    game_file('[player]\nweapons = ["launcher", "rifle"]')
    assert play(baked, step(0.1, {}))[0]["players"][0]["weapon"] == ["launcher", 5]


def test_a_prefab_holds_a_base_for_whichever_team_its_instance_has(baked):
    base = scenes.prefab()
    node("Start", (0, 2, 0), into=base, spawn=True)
    node("Alarm", into=base, sensor="occupied")
    bpy.data.objects.remove(bpy.data.objects["Spawn"])
    for team, x in (("red", -10), ("blue", 10)):
        role(scenes.instance(base, (x, 0, 0)), team=team).name = team
    bpy.context.scene["hulken_mode"] = "team_deathmatch"
    [both] = play(baked, step(0.1, {"at": (10, 0, 0)}, {"at": (-10, 0, 0)}))
    assert not any(both["signals"].values())
    [home] = rehearse(baked, step(0.1, {"at": (-10, 0, 0)}))
    assert home["signals"] == {"red/Alarm": True, "blue/Alarm": False}
    teams = programs.inspect(baked)["game"]["match"]["spawn_teams"]
    assert teams == {"red/Start": "red", "blue/Start": "blue"}


def test_a_flag_of_ones_own_does_not_collide_and_is_captured(baked):
    _, blue = flags(red=(0, -4, 0))
    bpy.data.objects.remove(blue)
    role(scenes.box("Banner", (0, 4, 1), (2, 0.2, 2)), flag="blue")
    out, back = play(baked, step(2, {"forward": 1}), step(3, {"yaw": 180, "forward": 1}))
    assert out["players"][0]["feet"][1] > 8
    assert (out["scores"], back["scores"]) == ([0, 0], [1, 0])


def test_a_text_block_drives_the_objects_that_it_names(baked):
    plate = node("Plate", (0, 0, 1), sensor="occupied")
    source = """
        let ticks = 0;
        fn tick() {
            if input("Plate") { ticks += 1; }
            output("Greet", ticks == 30);
            output("Scold", ticks == 90);
        }"""
    rules = script(source, input=plate)
    for name in ("Greet", "Scold"):
        node(name, actuator="message", input=rules, text=name)
    said = [each["said"] for each in play(baked, step(0.4, {}), step(0.4, {}), step(1, {}))]
    assert said == [[], ["Greet"], ["Scold"]]


def test_components_are_carried_with_their_defaults(baked):
    game_file(COIN)
    for name, x in (("Gold", 3), ("Copper", 5)):
        scenes.box(name, (x, 0, 1))["hulken.coin"] = True
    bpy.data.objects["Gold"]["hulken.coin.value"] = 7
    assert programs.bake_open_scene()["findings"] == []
    assert programs.inspect(baked)["game"]["entities"] == [
        {"name": "Copper", "component": "coin", "position": [5, 0, 1], "fields": {"value": 1}},
        {"name": "Gold", "component": "coin", "position": [3, 0, 1], "fields": {"value": 7}},
    ]


def test_a_weapons_model_is_no_scene_and_a_change_to_it_is_baked(level, baked):
    level.with_name("bake.toml").write_text('scenes = "."')
    game_file('[weapons.rifle]\nmodel = "gun.blend"')
    scenes.save()
    manifests = []
    for length in (0.5, 0.9):
        weapon_model(length=length)
        assert list(bake(level.parent)) == ["level"]
        manifests.append((baked / "manifest.json").read_text())
    assert manifests[0] != manifests[1]
    assert status(level, env=NO_BLENDER) == "fresh"


@pytest.mark.parametrize(("blue_spawn", "is_fair"), [(20, True), (-5, False)])
def test_a_playtest_says_whether_the_sides_are_fair(level, baked, blue_spawn, is_fair):
    flags((-15, 0, 0), (15, 0, 0))
    role(bpy.data.objects["Spawn"], team="red").location.x = -20
    node("Blue", (blue_spawn, 0, 0.5), spawn=True, team="blue")
    scenes.save()
    done = programs.run("bake", "playtest", level, "--seconds", 30, "--bots", 2, "--json")
    fairness = json.loads(done.stdout)["scenes"]["level"]["fairness"]
    assert fairness["fair"] == is_fair
    # They sprint at 7.5 m/s.
    to_the_flag = fairness["runs"][0]
    assert [to_the_flag["red"], to_the_flag["blue"]] == approx(
        [4.7, (blue_spawn + 15) / 7.5], abs=0.4
    )


def test_the_arena_template_is_a_project_that_passes_its_check(tmp_path):
    programs.run("bake", "new", tmp_path / "mine", "--template", "arena")
    [(name, outcome)] = bake(tmp_path / "mine", "--check").items()
    assert (name, outcome["findings"]) == ("arena", [])
    assert (tmp_path / "mine/game.toml").exists()


def test_a_screenshot_shows_a_flag_where_blender_has_it(baked):
    green = scenes.material(base_color=(0, 1, 0, 1))
    bpy.data.objects.remove(flags()[0])
    role(scenes.box("Banner", (-5, 0, 1), material=green), flag="red")
    programs.bake_open_scene()
    picture = programs.screenshot(baked, "--view", "albedo", eye=(-5, -3, 1), look_at=(-5, 0, 1))
    assert np.array_equal(picture[32, 32], (0, 255, 0))
