"""The game from its icon: real windows and keys, on two computers with a cable between them."""

import signal
import threading

import bpy
import numpy as np
import programs
import pytest
import running
import scenes
from networks import Relay, two_computers
from running import Menus, until

pytestmark = pytest.mark.real_time

RADIUS = 0.35
# In pixels. A game in the list is taller than any other row.
GAME_ROW = 60


def sees_green(game):
    picture = game.picture()
    return np.abs(picture[len(picture) // 3, picture.shape[1] // 2] - (0, 255, 0)).max() < 12


def shows_red_text(game):
    return (np.abs(game.picture() - (255, 128, 112)).max(axis=2) < 30).sum() > 20


def shrink(game):
    """A software GPU is slow to fill the window of the menus."""
    game.do("windowsize", "--sync", game.window, 320, 200)


def enter(game, text):
    """Types into the field that has the focus, once that takes text."""
    before = game.picture()

    def has_taken():
        game.do("key", "ctrl+a", "type", text)
        return (np.abs(game.picture() - before).max(axis=2) > 100).sum() > 100

    until(has_taken)
    game.do("key", "ctrl+a", "type", text)


def test_one_hosts_and_a_friend_with_nothing_finds_it_joins_and_sees_a_wall_move(level, tmp_path):
    scenes.square()
    green = scenes.material(emission_color=(0, 1, 0, 1), emission_strength=1)
    scenes.box("Wall", at=(0, 3.5, 5), size=(20, 1, 10), material=green)
    programs.bake_open_scene()
    with (
        running.display() as first,
        running.display() as second,
        two_computers() as (home, away),
        Menus(first, tmp_path, under=home) as host,
        Menus(second, tmp_path / "friend", under=away) as friend,
    ):
        host.press("Down", "Return", *["Down"] * 5)
        enter(host, "open sesame")
        host.do("key", "Return")
        host.expect("Friends can join at 10.7.0.1:27960")
        shrink(host)

        friend.do("key", "Down", "Down", "Return")
        until(lambda: (friend.focus() or (0, 0))[1] > GAME_ROW)
        friend.do("key", "Return")
        host.expect("Refused 10.7.0.2.*no password")
        until(lambda: (friend.focus() or (0, GAME_ROW))[1] < GAME_ROW)
        friend.expect("needs a password")
        enter(friend, "open sesame")
        friend.do("key", "Return")
        friend.expect("Fetched level")
        shrink(friend)
        host.expect("Player 2 joined from 10.7.0.2")
        until(lambda: sees_green(friend))
        assert friend.walk_until_stopped()[1] == pytest.approx(3 - RADIUS, abs=0.02)

        bpy.data.objects["Wall"].location.y += 2
        programs.bake_open_scene()
        friend.expect("Loaded level again")
        assert friend.walk_until_stopped()[1] == pytest.approx(5 - RADIUS, abs=0.02)

        # The host leaves by its menu, and the friend is told in theirs.
        host.do("key", "Escape", "Up", "Up", "Return")
        friend.expect("Back in the menu: the server has stopped")
        friend.do("windowsize", "--sync", friend.window, 1280, 800)
        until(lambda: shows_red_text(friend))
        host.do("windowsize", "--sync", host.window, 1280, 800)
        until(host.focus)
        host.do("key", "Up", "Return")
        assert (host.finish(), friend.finish(signal.SIGTERM)) == (0, 0)
    assert "10.7.0.1:27960" in (tmp_path / "friend/config/hulken/servers.toml").read_text()


def test_a_key_that_is_bound_in_the_menu_walks_in_the_game_and_is_kept(level, tmp_path):
    scenes.square()
    scenes.box("Wall", at=(0, 3.5, 5), size=(20, 1, 10))
    programs.bake_open_scene()
    with running.display() as env, Menus(env, tmp_path, "--menu", "--size", "1000x720") as game:
        settings, keys, forward = ["Up", "Up", "Return"], "Return", "Return"
        game.do("key", *settings, keys, forward, "i", "Escape", "Escape", "Down", "Down", "Return")
        game.expect("joined")
        shrink(game)
        assert game.walk_until_stopped("i")[1] == pytest.approx(3 - RADIUS, abs=0.02)
        assert game.finish(signal.SIGTERM) == 0
    assert 'forward = ["I"]' in (tmp_path / "config/hulken/settings.toml").read_text()


def test_while_the_next_map_is_fetched_the_last_one_is_not_shown(level, tmp_path):
    scenes.square()
    green = scenes.material(emission_color=(0, 1, 0, 1), emission_strength=1)
    wall = scenes.box("Wall", at=(0, 3.5, 5), size=(20, 1, 10), material=green)
    programs.bake_open_scene()
    wall.location.y += 1
    scenes.save(level.with_name("next.blend"))
    programs.bake_open_scene()
    baked, gate = level.parent / "baked", threading.Event()

    def held(number, so_far, data):
        gate.wait(running.PATIENCE)
        return data

    gate.set()
    with (
        running.display() as env,
        running.server(baked, "--map", "level") as server,
        Relay(server.address, stream=held) as relay,
        running.Game(env, tmp_path / "friend/baked", "--join", relay.address) as game,
    ):
        until(lambda: sees_green(game))
        gate.clear()
        port = server.address.split(":")[1]
        order = ("--bind", "127.0.0.1", "--port", port, "--command", "map next")
        programs.run("hulken-server", *order, env=running.home(baked))
        until(lambda: game.picture()[:50].max() == 0)
        gate.set()
        until(lambda: sees_green(game))
