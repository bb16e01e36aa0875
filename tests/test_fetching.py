"""A client gets the level from its server: the real programs, over UDP and TCP on loopback."""

import json
import random
import shutil
import signal
import socket
import threading

import bpy
import programs
import pytest
import running
import scenes
from networks import Relay
from running import bots, until


def passing(number, so_far, data):
    return data


def bake_hills(level, seed):
    """A world of some hundred kilobytes, no part of which is like another seed's."""
    dice = random.Random(seed)
    if old := bpy.data.objects.get("Hills"):
        bpy.data.objects.remove(old)
    corners = [(x + 30, y, dice.random()) for y in range(70) for x in range(70)]
    cells = [70 * y + x for y in range(69) for x in range(69)]
    mesh = bpy.data.meshes.new("Hills")
    mesh.from_pydata(corners, [], [(at, at + 1, at + 71, at + 70) for at in cells])
    scenes.add("Hills", mesh)
    assert programs.bake_open_scene()["status"] == "baked"
    return level.parent / "baked"


@pytest.fixture
def baked(level):
    scenes.yard_with_a_crate()
    return bake_hills(level, 1)


@pytest.fixture
def empty(tmp_path):
    """A friend's baked folder, which is not there. Their cache lies beside it."""
    return tmp_path / "friend" / "baked"


def cached(empty, pattern="*.hb?"):
    return {file.name: file.read_bytes() for file in (empty.parent / "cache").rglob(pattern)}


def needed_by_bots(baked):
    return {file.name: file.read_bytes() for file in baked.rglob("*.hb[wn]")}


def play(empty, address, *arguments, status=0):
    """What a bot says, and its statistics."""
    stats = empty.parent.parent / "bots.json"
    with bots(empty, address, "--seconds", 1.5, "--stats", stats, *arguments) as crowd:
        assert crowd.finish() == status, crowd.said
        crowd.expect("joined" if status == 0 else "error")
    return "".join(crowd.said), json.loads(stats.read_text())


def test_a_bot_with_an_empty_folder_fetches_what_it_needs_once_and_walks(baked, empty):
    with running.server(baked, "--password", "open sesame") as server:
        with Relay(server.address, stream=passing) as relay:
            _, stats = play(empty, relay.address, "--password", "open sesame")
            assert stats["bots"][0]["metres_walked"] > 1
            assert cached(empty) == needed_by_bots(baked)
            assert 0.9 * len(relay.streamed) < stats["bytes_fetched"] < len(relay.streamed)
            assert play(empty, relay.address, "--password=open sesame")[1]["bytes_fetched"] == 0
        carried = b"".join([*relay.up, *relay.down, relay.streamed])
        [world] = baked.glob("*.hbw")
        world_hash = bytes.fromhex(world.stem[-64:])
        for secret in (b"Bot 1", b"sesame", b"level", b"HULKEN", world_hash):
            assert secret not in carried
        assert max(map(len, relay.up + relay.down)) <= 1200
        assert not empty.exists()


def test_without_the_password_or_a_session_nothing_can_be_fetched(baked, empty):
    with running.server(baked, "--password", "open sesame") as server:
        assert "Give --password" in play(empty, server.address, status=1)[0]
        assert "password is wrong" in play(empty, server.address, "--password=x", status=1)[0]
        assert cached(empty) == {}
        for session in range(4):
            with socket.create_connection(server.address.split(":")) as caller:
                caller.sendall(session.to_bytes(4, "little") + bytes(48))
                assert caller.recv(1) == b""


def test_a_download_that_is_cut_and_altered_again_and_again_ends_whole(baked, empty):
    def spoil(number, so_far, data):
        if so_far < 60_000:
            return data
        return None if number % 2 else data[::-1]

    with running.server(baked) as server:
        whole = play(empty, server.address)[1]["bytes_fetched"]
        shutil.rmtree(empty.parent)
        with Relay(server.address, stream=spoil) as relay:
            fetched = play(empty, relay.address)[1]["bytes_fetched"]
    assert cached(empty) == needed_by_bots(baked)
    # Each try loses only the piece that it was in.
    assert 120_000 < whole < fetched < 2 * whole


def test_one_that_is_cancelled_is_resumed_by_the_next_run(baked, empty):
    is_held = threading.Event()

    def hold(number, so_far, data):
        if number == 0 and so_far > 50_000:
            is_held.set()
            return b""
        return data

    with running.server(baked) as server, Relay(server.address, stream=hold) as relay:
        with bots(empty, relay.address) as crowd:
            crowd.expect(r"Fetching level: .* of ")
            assert is_held.is_set() and crowd.finish(signal.SIGINT) == 0
        assert len(cached(empty, "*.part")) == 1
        rest = play(empty, relay.address)[1]["bytes_fetched"]
        assert cached(empty, "*.hb*") == needed_by_bots(baked)
        shutil.rmtree(empty.parent)
        assert rest < play(empty, server.address)[1]["bytes_fetched"] - 25_000


def test_a_level_that_is_replaced_half_way_gives_way_to_the_new_one(baked, empty):
    def hold(number, so_far, data):
        return b"" if number == 0 and so_far > 50_000 else data

    with (
        running.server(baked) as server,
        Relay(server.address, stream=hold) as relay,
        bots(empty, relay.address) as crowd,
    ):
        until(lambda: cached(empty, "*.part"))
        bake_hills(baked, 2)
        crowd.expect("joined")
        until(lambda: needed_by_bots(baked) == cached(empty, "*.hb*"))
        assert crowd.finish(signal.SIGINT) == 0


def test_what_stands_in_a_downloads_way_is_named(baked, empty):
    with running.server(baked) as server:
        with Relay(server.address) as relay:
            assert "TCP port" in play(empty, relay.address, status=1)[0]
        said, stats = play(empty, server.address, "--cache-megabytes", 0, status=1)
        assert "--cache-megabytes" in said and not stats["bots"][0]["joined"]
        [world] = baked.glob("*.hbw")
        world.write_bytes(b"a secret" * 1000)
        assert "server's own copy is damaged" in play(empty, server.address, status=1)[0]


def test_damaged_routes_on_the_server_and_a_frozen_neighbour_keep_nobody_out(baked, empty):
    def hold_the_first(number, so_far, data):
        return b"" if number == 0 and so_far > 20_000 else data

    [routes] = baked.rglob("*.hbn")
    routes.write_bytes(routes.read_bytes()[::-1])
    with (
        running.server(baked) as server,
        Relay(server.address, stream=hold_the_first) as relay,
        bots(empty, relay.address) as frozen,
    ):
        until(lambda: cached(empty, "*.part"))
        frozen.process.send_signal(signal.SIGSTOP)
        with bots(empty, relay.address) as crowd:
            crowd.expect("joined")
            crowd.expect(r"Playing without.*\.hbn file: the server's own copy is damaged")


def test_a_download_outlasts_its_servers_restart(baked, empty):
    with running.server(baked, "--download-megabytes-per-second", 0.05) as first:
        again = ("--baked", baked, "--bind", "127.0.0.1", "--port", first.address.split(":")[1])
        with bots(empty, first.address) as crowd:
            crowd.expect("Fetching")
            first.finish(signal.SIGKILL)
            for _ in range(3):
                crowd.expect("Fetching")
            with running.Running("hulken-server", *again, env=running.home(baked)):
                crowd.expect("joined")
    assert cached(empty) == needed_by_bots(baked)


def test_a_damaged_copy_here_is_fetched_again_and_the_cache_keeps_its_limit(baked, empty):
    with running.server(baked) as server:
        play(empty, server.address)
        [world] = (empty.parent / "cache").rglob("*.hbw")
        world.write_bytes(b"\xff" + world.read_bytes()[1:])
        levels = world.parent.parent
        for name in ("older", "newer"):
            (levels / name).mkdir()
            (levels / name / f"{name}.hbs").write_bytes(bytes(2_000_000))
        fetched = play(empty, server.address, "--cache-megabytes", 4)[1]["bytes_fetched"]
    assert 0 < fetched < 30_000
    assert cached(empty) == needed_by_bots(baked) | {"newer.hbs": bytes(2_000_000)}
