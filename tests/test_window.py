"""The game in a real window, with real keys and a real mouse."""

import shutil
import signal

import bpy
import numpy as np
import programs
import pytest
import running
import scenes
from faults.game import game_file, weapon_model, with_blender
from networks import Relay
from running import Game, until
from wiring import node, role

pytestmark = pytest.mark.real_time

RADIUS, EYE = 0.35, 1.65


@pytest.fixture(scope="module")
def screen():
    with running.display() as env:
        yield env


@pytest.fixture
def baked(level):
    """Ground, and a glowing green wall whose face is 3 m in front of the spawn."""
    scenes.square()
    green = scenes.material(emission_color=(0, 1, 0, 1), emission_strength=1)
    scenes.box("Wall", at=(0, 3.5, 5), size=(20, 1, 10), material=green)
    return bake(level)


def bake(level):
    assert programs.bake_open_scene()["status"] == "baked"
    return level.parent / "baked"


def sees(game, colour):
    picture = game.picture()
    return np.abs(picture[len(picture) // 4, picture.shape[1] // 2] - colour).max() < 12


def test_a_player_walks_and_stops_at_a_wall(screen, baked):
    with Game(screen, baked) as game:
        until(lambda: sees(game, (0, 255, 0)))
        assert game.walk_until_stopped() == pytest.approx((0, 3 - RADIUS, EYE), abs=0.02)
        game.do("keydown", "Control_L")
        until(lambda: game.view()[0][2] < 1)
        game.do("keyup", "Control_L", "keydown", "space")
        until(lambda: game.view()[0][2] > EYE + 0.3)
        game.do("keyup", "space")
        assert game.finish(signal.SIGINT) == 0


def test_the_mouse_looks_only_between_a_click_and_escape(screen, baked):
    def nudged():
        before = game.view()[1]
        for _ in range(5):
            game.do("mousemove_relative", 20, 0)
            after = game.view()[1]
        return after[0] - before[0]

    with Game(screen, baked) as game:
        until(lambda: sees(game, (0, 255, 0)))
        game.do("mousemove", "--window", game.window, 160, 100)
        assert nudged() == 0
        game.do("click", 1)
        until(lambda: nudged() > 0.02)
        playing = game.picture()
        game.do("key", "Escape")
        # The last turn shows in the view only with a later frame, as the menu does.
        until(lambda: not np.array_equal(game.picture(), playing))
        game.view()
        assert nudged() == 0


def test_it_survives_resizing_and_minimising(screen, baked):
    with Game(screen, baked) as game:
        for width, height in ((500, 130), (1, 1), (240, 400)):
            game.do("windowsize", "--sync", game.window, width, height)
            game.view()
        game.do("windowminimize", "--sync", game.window)
        game.do("windowactivate", "--sync", game.window)
        until(lambda: game.picture().shape == (400, 240, 3) and sees(game, (0, 255, 0)))
        assert game.walk_until_stopped()[1] == pytest.approx(3 - RADIUS, abs=0.02)


def test_a_wall_that_is_moved_and_baked_stops_the_running_game_in_its_new_place(screen, baked):
    with Game(screen, baked) as game:
        before = game.walk_until_stopped()
        bpy.data.objects["Wall"].location.y += 2
        bake(baked)
        game.expect("Loaded level again. New textures and meshes: 0")
        assert game.view()[0] == pytest.approx(before, abs=0.01)
        assert game.walk_until_stopped()[1] == pytest.approx(5 - RADIUS, abs=0.02)
        assert len(list(baked.glob("*.hb?"))) == 2


def test_bounced_light_reaches_a_running_game_after_its_level(screen, baked):
    """Only the wall's glow lights the ground, and only once it has bounced."""

    def ground():
        picture = game.picture()
        return picture[-2, picture.shape[1] // 2]

    with Game(screen, baked) as game:
        until(lambda: sees(game, (0, 255, 0)))
        # It comes into view once the player has landed.
        until(lambda: ground()[1] < 40)
        bpy.context.scene.eevee.use_raytracing = True
        bake(baked)
        until(lambda: 100 < ground()[1] < 250)
        game.expect("Loaded level again")


def test_a_refused_bake_leaves_the_old_level_and_says_that_it_is_out_of_date(screen, baked):
    with Game(screen, baked) as game:
        bpy.data.objects.remove(bpy.data.objects["Spawn"])
        assert programs.bake_open_scene()["status"] == "refused"
        game.expect("level is out of date.*no spawn marker")
        assert game.walk_until_stopped()[1] == pytest.approx(3 - RADIUS, abs=0.02)
    with Game(screen, baked) as game:
        until(lambda: any("out of date" in line for line in game.said))


def test_it_starts_where_it_is_told_and_sees_the_waters_colour_from_inside(screen, baked):
    water = scenes.box("Water", at=(5, -5, 5), size=(8, 8, 12), material=scenes.material(alpha=0.5))
    water.data.materials[0].surface_render_method = "BLENDED"
    water["hulken_water"], water["hulken_underwater_fog_density"] = True, 5.0
    water["hulken_underwater_color"] = (0.0, 0.0, 1.0)
    with Game(screen, bake(baked), "--start-at=5,-5,4", "--look-at=9,-5,4") as game:
        until(lambda: sees(game, (0, 0, 255)))
        eye, way = game.view()
        assert [*eye[:2], *way] == pytest.approx([5, -5, 1, 0, 0], abs=0.01)


def test_the_menu_keeps_its_settings_and_quits(screen, baked):
    with Game(screen, baked) as game:
        game.do("key", "Escape", "Down", "Down", "Right", "Right", "Up", "Up", "Up", "Return")
        assert game.finish() == 0
    assert "field_of_view = 80.0" in (baked.parent / "config/hulken/settings.toml").read_text()


def test_a_window_joins_a_server_chats_and_is_told_when_it_stops(screen, baked):
    with (
        running.server(baked) as server,
        Game(screen, baked, "--join", server.address, "--name", "Ada") as game,
    ):
        server.expect("Ada joined")
        until(lambda: sees(game, (0, 255, 0)))
        game.walk_until_stopped()
        game.do("key", "t")
        game.view()
        game.do("type", "hello there")
        game.do("key", "Return")
        server.expect("<Ada> hello there")
        assert server.finish(signal.SIGTERM) == 0
        game.expect("server has stopped")
        assert game.finish() == 0


def test_a_window_fetches_the_servers_new_art_and_plays_on_if_it_cannot(screen, baked):
    old = shutil.copytree(baked, baked.with_name("old"))
    with running.server(baked) as server:
        with Game(screen, old, "--join", server.address) as game:
            until(lambda: sees(game, (0, 255, 0)))
            glow = scenes.principled(bpy.data.materials["Material"]).inputs["Emission Color"]
            glow.default_value = (1, 0, 0, 1)
            bake(baked)
            until(lambda: sees(game, (255, 0, 0)))
        shutil.rmtree(baked.parent / "cache")
        with Relay(server.address) as router, Game(screen, old, "--join", router.address) as game:
            game.expect("Playing without some of the server's level: .*TCP port")
            assert game.walk_until_stopped()[1] == pytest.approx(3 - RADIUS, abs=0.02)
            assert sees(game, (0, 255, 0))


def test_no_display_no_gpu_and_a_damaged_archive_are_each_told(baked):
    def error(*arguments, status, **env):
        hosting = ("--baked", baked, "--bind", "127.0.0.1", "--port", 0)
        env |= running.home(baked)
        return programs.run("hulken", *hosting, *arguments, status=status, env=env).stderr

    shot = ("--screenshot", baked.parent / "out.png")
    assert "no display" in error(status=2, DISPLAY="", WAYLAND_DISPLAY="none")
    assert "no GPU" in error(*shot, status=2, VK_ICD_FILENAMES="none", VK_DRIVER_FILES="none")
    assert "no map named" in error(*shot, "--map", "other", status=2)
    (render,) = baked.glob("*.hbs")
    render.write_bytes(render.read_bytes()[:-1])
    assert f"{render.name}: it is damaged" in error(*shot, status=1)


def test_a_weapons_model_is_in_both_hands_and_an_enemy_has_its_teams_colour(screen, level):
    scenes.square()
    weapon_model()
    game_file('[weapons.rifle]\nmodel = "gun.blend"')
    role(bpy.context.scene, mode="team_deathmatch", warm_up=0)
    role(bpy.data.objects["Spawn"], team="red")
    node("Blue", (-1, 3, 0), spawn=True, team="blue").rotation_euler.z = np.pi / 2
    assert with_blender()["findings"] == []
    baked = level.parent / "baked"

    def shown(game):
        """Green at the right and at the left, and blue at the left. The HUD is above and below."""
        red, green, blue = game.picture()[60:180].transpose(2, 0, 1)
        is_green, is_blue = green > red + blue + 100, blue > red + 40
        return [
            each.sum() > 10 for each in (is_green[:, 170:], is_green[:, :150], is_blue[:, :150])
        ]

    with running.server(baked) as server, Game(screen, baked, "--join", server.address) as game:
        until(lambda: shown(game) == [True, False, False])
        with Game(screen, baked, "--join", server.address) as enemy:
            enemy.do("windowmove", enemy.window, 900, 550)
            until(lambda: shown(game) == [True, True, True])
