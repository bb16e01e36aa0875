"""The real server and bots, as processes, over UDP on loopback."""

import json
import shutil
import signal

import bpy
import programs
import pytest
import running
import scenes
from running import bots

pytestmark = pytest.mark.real_time


@pytest.fixture
def baked(level):
    scenes.yard_with_a_crate()
    programs.bake_open_scene()
    return level.parent / "baked"


def test_bots_walk_on_a_server_that_has_only_the_manifest_and_the_world(baked, tmp_path):
    next(baked.glob("*.hbs")).unlink()
    served, played = tmp_path / "server.json", tmp_path / "bots.json"
    with running.server(baked, "--stats", served) as server:
        poor = ("--lag", 60, "--loss", 2, "--jitter", 5)
        with bots(
            baked, server.address, "--count", 3, "--seconds", 4, "--stats", played, *poor
        ) as crowd:
            assert crowd.finish() == 0
        for _ in range(3):
            server.expect(r"Bot \d left")
        assert server.finish(signal.SIGINT) == 0
    stats = json.loads(served.read_text())
    cost = stats["tick_cpu_ms"]
    assert stats["players_peak"] == 3
    assert 0 < cost["median"] <= cost["p99"] <= cost["worst"]
    crowd = json.loads(played.read_text())["bots"]
    assert [bot["joined"] and bot["metres_walked"] > 1 for bot in crowd] == [True] * 3
    assert all(bot["predicts"] and 500 < bot["bytes_down_per_s"] < 35_000 for bot in crowd)
    assert {type(bot[key]) for bot in crowd for key in ("corrections", "starved")} == {int}


def test_bots_join_by_name_leave_on_ctrl_c_and_hear_a_server_stop(baked):
    with running.server(baked) as server:
        address = server.address.replace("127.0.0.1", "localhost")
        with bots(baked, address) as first, bots(baked, address) as second:
            first.expect("joined")
            second.expect("joined")
            assert first.finish(signal.SIGINT) == 0
            server.expect("left")
            assert server.finish(signal.SIGTERM) == 0
            second.expect("server has stopped")
            assert second.finish() == 0


def test_a_server_stops_after_its_ticks(baked, tmp_path):
    with running.server(baked, "--ticks", 30, "--stats", tmp_path / "stats.json") as server:
        assert server.finish() == 0
    assert json.loads((tmp_path / "stats.json").read_text())["ticks"] == 30


def test_a_port_in_use_and_a_full_game_say_so(baked):
    with running.server(baked, "--max-players", 1) as server:
        taken = ("--baked", baked, "--bind", "127.0.0.1", "--port", server.address.split(":")[1])
        assert "is in use" in programs.run("hulken-server", *taken, status=2).stderr
        with bots(baked, server.address, "--count", 2) as crowd:
            crowd.expect("the game is full")
            assert crowd.finish(signal.SIGINT) == 1


def test_after_a_new_bake_those_who_have_it_follow_and_the_rest_fetch_it(baked, tmp_path):
    old = shutil.copytree(baked, tmp_path / "friend" / "baked")
    with (
        running.server(baked) as server,
        bots(baked, server.address) as beside,
        bots(old, server.address) as behind,
    ):
        beside.expect("joined")
        behind.expect("joined")
        bpy.data.objects["Box"].location.x = 3
        programs.bake_open_scene()
        (world,) = baked.glob("*.hbw")
        behind.expect("Fetched level")
        assert [file.name for file in (old.parent / "cache").rglob("*.hbw")] == [world.name]
        assert beside.finish(signal.SIGINT) == behind.finish(signal.SIGINT) == 0
    assert not (tmp_path / "cache").exists()


def test_a_servers_own_bots_give_way_and_fighting_bots_find_their_way_indoors(level, tmp_path):
    # The two spawns' rooms are joined by one doorway, far to the side.
    scenes.square(side=24)
    scenes.box("Wall", (-1, 3, 2), (22, 0.2, 4))
    scenes.add("Spawn 2", at=(0, 6, 0))["hulken_spawn"] = True
    programs.bake_open_scene()
    baked, served, played = level.parent / "baked", tmp_path / "server.json", tmp_path / "bots.json"
    with running.server(baked, "--bots", 2, "--max-players", 2, "--stats", served) as server:
        with bots(baked, server.address, "--fight", "--seconds", 5, "--stats", played) as crowd:
            assert crowd.finish() == 0
        assert server.finish(signal.SIGINT) == 0
    assert json.loads(served.read_text())["players_peak"] == 2
    assert json.loads(played.read_text())["bots"][0]["metres_walked"] > 10
