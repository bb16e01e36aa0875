"""Whole matches, played by the real programs over UDP on loopback."""

import json
import shutil
import signal

import bpy
import programs
import pytest
import running
import scenes
from faults.game import flags, game_file
from running import Running, bots
from wiring import node, role

pytestmark = pytest.mark.real_time


def yard(name, folder):
    """Capture the flag round a wall, which one capture wins."""
    scenes.new_level()
    scenes.save(folder / f"{name}.blend")
    scenes.square(side=30)
    scenes.box("Wall", (0, 0, 1.5), (0.3, 8, 3))
    flags((-3, 0, 0), (3, 0, 0))
    role(bpy.data.objects["Spawn"], team="red").location.x = -4
    node("Blue", (12, 12, 0), spawn=True, team="blue")
    role(bpy.context.scene, score_limit=1, warm_up=0.5)
    scenes.save()


def test_fighting_bots_win_a_match_that_is_listed_and_follow_to_the_next_map(tmp_path):
    for name in ("first", "second"):
        yard(name, tmp_path)
        assert programs.bake_open_scene()["findings"] == []
    baked, stats, first = tmp_path / "baked", tmp_path / "stats.json", ("--map", "first")
    with (
        running.server(baked, *first, "--stats", stats) as server,
        bots(baked, server.address, *first, "--fight", "--count", 3) as crowd,
    ):
        winner = server.expect(r"The match is over\. (red|blue) won")[1]
        server.expect("The next map is second")
        server.expect("The match is over")
        assert crowd.finish(signal.SIGINT) == server.finish(signal.SIGINT) == 0
    matches = json.loads(stats.read_text())["matches"]
    assert [each["map"] for each in matches] == ["first", "second"]
    scores = {"red": 0, "blue": 0} | {winner: 1}
    assert matches[0] == {
        "map": "first",
        "mode": "capture_the_flag",
        "winner": winner,
        "scores": scores,
    }


def test_a_running_game_takes_up_a_new_game_file(level, tmp_path):
    scenes.square(side=200)
    scenes.rigid_body(scenes.box(at=(0, 90, 0.5)))
    game_file("[player]\nwalk_speed = 0.5\nsprint_speed = 0.5\ncrouch_speed = 0.5")
    programs.bake_open_scene()
    baked, stats = tmp_path / "baked", tmp_path / "bots.json"
    with (
        running.server(baked) as server,
        bots(baked, server.address, "--seconds", 4, "--stats", stats) as crowd,
    ):
        crowd.expect("joined")
        game_file("[player]\nwalk_speed = 12")
        programs.bake_open_scene()
        assert crowd.finish() == 0
    assert json.loads(stats.read_text())["bots"][0]["metres_walked"] > 10


def test_the_example_is_short_and_a_bot_wins_it_on_its_server(tmp_path):
    example = programs.ROOT / "examples/coins"
    sources = [each for each in example.rglob("*") if each.suffix in (".rs", ".py", ".toml")]
    assert sum(len(each.read_text().splitlines()) for each in sources) <= 200
    project = shutil.copytree(example, tmp_path / "coins", ignore=shutil.ignore_patterns("baked"))
    assert programs.run("bake", project).stderr.count("warning") == 0
    baked, stats = ("--baked", project / "baked"), tmp_path / "stats.json"
    home = running.home(project / "baked")
    local = ("--bind", "127.0.0.1", "--port", 0)
    with Running("coins", "server", *baked, *local, "--stats", stats, env=home) as server:
        address = server.expect(r"Serving .* on (\S+)")[1]
        with bots(project / "baked", address) as stranger:
            stranger.expect("another game")
        with Running("coins", "bots", *baked, "--join", address, "--fight", env=home):
            server.expect("The match is over")
            assert server.finish(signal.SIGINT) == 0
    [match] = json.loads(stats.read_text())["matches"]
    assert match["mode"] == "team_custom" and match["scores"][match["winner"]] >= 10
