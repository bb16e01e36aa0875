"""A server stays up, whatever happens to its files, its log, its terminal and its addresses."""

import json
import os
import random
import re
import shutil
import signal
import subprocess

import bpy
import programs
import pytest
import running
import scenes
from networks import Relay, network_of, own_network
from running import bots, until

pytestmark = pytest.mark.real_time


@pytest.fixture
def baked(level):
    scenes.yard_with_a_crate()
    programs.bake_open_scene()
    return level.parent / "baked"


def assert_serves(baked, address, under=()):
    stats = baked.parent / "bots.json"
    with bots(baked, address, "--seconds", 1.5, "--stats", stats, under=under) as crowd:
        assert crowd.finish() == 0, crowd.said
    assert json.loads(stats.read_text())["bots"][0]["metres_walked"] > 0.5


def bake_another(baked):
    """A copy of the folder, and then a bake into it with the crate elsewhere."""
    old = shutil.copytree(baked, baked.with_name("old"))
    bpy.data.objects["Box"].location.x = 3
    programs.bake_open_scene()
    return old


def test_no_change_to_its_files_harms_a_server_or_its_bots(baked):
    good = shutil.copytree(baked, baked.with_name("good"))
    (world,) = baked.glob("*.hbw")
    size = world.stat().st_size
    dice = random.Random(1)
    with running.server(baked) as server, bots(baked, server.address) as crowd:
        crowd.expect("joined")
        for content in (b"", dice.randbytes(size), b"\xff" * size):
            for file in (world, baked / "manifest.json"):
                with file.open("wb") as written:
                    written.write(content)
            assert_serves(good, server.address)
            shutil.copytree(good, baked, dirs_exist_ok=True)
        shutil.rmtree(baked)
        assert_serves(good, server.address)
        assert (crowd.finish(signal.SIGINT), server.finish(signal.SIGINT)) == (0, 0)


def test_a_server_plays_on_while_a_new_level_is_slow_to_load(baked):
    old = bake_another(baked)
    served = shutil.copytree(old, baked.with_name("served"))
    with running.server(served) as server:
        world = shutil.copy(next(baked.glob("*.hbw")), served)
        with running.leased(world) as is_being_opened:
            shutil.copy(baked / "manifest.json", served)
            until(is_being_opened)
            assert_serves(old, server.address)
        until(lambda: has_the_level(baked, server.address))


def has_the_level(baked, address):
    """Through a relay that lets no download by."""
    with Relay(address) as router, bots(baked, router.address, "--seconds", 0.5) as crowd:
        return crowd.finish() == 0


def test_a_full_log_pipe_stops_neither_the_tick_nor_the_exit(baked):
    read, write = os.pipe()
    command = [programs.FOLDER / "hulken-server", "--baked", baked, "--bind", "127.0.0.1"]
    server = subprocess.Popen(
        [*command, "--port", "0"], stderr=write, env=programs.ENVIRONMENT | running.home(baked)
    )
    try:
        address = re.search(r"on (\S+)", os.read(read, 1000).decode())[1]
        # Through a description of its own, so that the server's stays blocking.
        filler = os.open(f"/proc/self/fd/{write}", os.O_WRONLY | os.O_NONBLOCK)
        with pytest.raises(BlockingIOError):
            while True:
                os.write(filler, b"x")
        assert_serves(baked, address)
        server.terminate()
        assert server.wait(running.PATIENCE) == 0
    finally:
        server.kill()


def test_a_hangup_stops_a_server_except_under_nohup(baked):
    with running.server(baked) as server:
        assert server.finish(signal.SIGHUP) == 0
    with running.server(baked, under=["env", f"--chdir={baked}", "nohup"]) as server:
        server.process.send_signal(signal.SIGHUP)
        assert_serves(baked, server.address)
        assert server.finish(signal.SIGTERM) == 0


@pytest.mark.parametrize("bind", ["0.0.0.0", "::"])
def test_a_server_answers_from_the_address_that_was_called(baked, bind):
    network = own_network("ip address add 10.1.1.1/32 dev lo")
    with running.server(baked, bind=bind, under=network) as server:
        port = server.address.rpartition(":")[2]
        # The system would answer from the caller's own address, which this makes another one.
        route = ["ip", "route", "replace", "local", "10.1.1.1", "dev", "lo", "src", "127.0.0.1"]
        subprocess.run([*network_of(server.process), *route, "table", "local"], check=True)
        for address in ("127.0.0.2", "10.1.1.1"):
            assert_serves(baked, f"{address}:{port}", under=network_of(server.process))


def test_a_bot_whose_port_changes_is_told_and_comes_back_as_the_same_player(baked):
    with (
        running.server(baked) as server,
        Relay(server.address) as router,
        bots(baked, router.address) as crowd,
    ):
        crowd.expect("joined")
        router.change_port()
        crowd.expect("dropped our connection")
        crowd.expect("Back in the game")
        assert crowd.finish(signal.SIGINT) == 0
        server.expect("Bot 1 left")
        assert sum("joined" in line for line in server.said) == 1


def test_a_bot_whose_own_address_changes_comes_back(baked):
    def move_to(address):
        script = f"""ip address add {address}/32 dev lo
            ip route replace local 10.1.1.1 dev lo src {address} table local"""
        subprocess.run([*network_of(server.process), "sh", "-ec", script], check=True)

    network = own_network("ip address add 10.1.1.1/32 dev lo")
    with running.server(baked, bind="10.1.1.1", under=network) as server:
        move_to("10.2.2.2")
        with bots(baked, server.address, under=network_of(server.process)) as crowd:
            server.expect("joined from 10.2.2.2")
            crowd.expect("joined")
            move_to("10.3.3.3")
            leave = ["ip", "address", "delete", "10.2.2.2/32", "dev", "lo"]
            subprocess.run([*network_of(server.process), *leave], check=True)
            crowd.expect("Back in the game")
