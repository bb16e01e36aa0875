"""What a server's owner has: its file, key, console, log, metrics and Agones' lifecycle."""

import json
import os
import pty
import re
import signal
import socket
import subprocess
import threading
import urllib.request
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import programs
import pytest
import running
import scenes
from networks import two_computers
from running import Running, bots, until

HOSTILE = '"}\x1b[2J ##[error] \\'


@pytest.fixture
def baked(level):
    """The maps `level` and `other`."""
    scenes.yard_with_a_crate()
    programs.bake_open_scene()
    scenes.box("Wall", (0, 6, 1))
    scenes.save(level.with_name("other.blend"))
    programs.bake_open_scene()
    return level.parent / "baked"


def serve(baked, *arguments, **options):
    return running.server(baked, "--map", "level", *arguments, **options)


def command(baked, server, line, status=0, under=()):
    port = server.address.rpartition(":")[2]
    given = [*under, programs.FOLDER / "hulken-server", "--port", port, "--command", line]
    env = programs.ENVIRONMENT | running.home(baked)
    done = subprocess.run(given, env=env, capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done.stderr if status else done.stdout


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def test_a_file_sets_what_flags_do_and_its_maps_are_played_in_turn(baked, tmp_path):
    text = """\ufeffbaked = 'baked'\r\nmaps = ["other", "level"]\r\nminutes_per_map = 0.02
        bind = "127.0.0.1"\nport = 1\nmax_players = 1\nkey = "keys/own" """
    file = tmp_path / "server.toml"
    file.write_text(text)
    with Running("hulken-server", "--config", file, "--port", 0, env=running.home(baked)) as server:
        address = server.expect(r"Serving other on (\S+)")[1]
        with bots(tmp_path / "friend/baked", address, "--count", 2) as crowd:
            crowd.expect("the game is full, with 1 of 1")
            for name in ("level", "other"):
                server.expect(f"The next map is {name}")
            until(lambda: len(list((tmp_path / "friend").rglob("*.hbw"))) == 2)
    assert (tmp_path / "keys/own").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("max-players = 4", "Did you mean `max_players`?"),
        ("max_players = 400", "`max_players`: invalid value '400'"),
        ("[server]\nport = 0", "Remove the line [server]"),
        ("password = 1.50", "`password`: it must be in quotes"),
        ("skill = 'best'", "possible values: easy, normal, hard"),
        ("maps = ['level', 'othre']", 'Did you mean "other"?'),
        ("map = 'level'\nmode = 'capture_the_flag'", "needs one flag of each team"),
        ("map = 'level'\nkey = 'server.toml'", "is not a key"),
        ("map = 'level'\nbans = 'server.toml'", "line 1"),
        ("\npassword = hunter2", "line 2"),
        ("maps = 'level, other'", "must be a list"),
    ],
)
def test_a_slip_in_the_file_is_named(baked, tmp_path, text, words):
    file = tmp_path / "server.toml"
    file.write_text(text)
    given = ("--config", file, "--baked", baked, "--bind", "127.0.0.1", "--port", 0, "--ticks", 1)
    said = programs.run("hulken-server", *given, env=running.home(baked), status=2).stderr
    assert words in said and "hunter2" not in said


def test_a_client_remembers_the_key_and_sends_no_password_to_another(baked, tmp_path):
    def visit(key, *arguments, status=0):
        with (
            Running("hulken-server", *serving, "--key", tmp_path / key) as server,
            bots(baked, server.expect(r"on (\S+)")[1], "--seconds", 0.5, *arguments) as crowd,
        ):
            assert crowd.finish() == status
            crowd.expect("error" if status else "joined")
            return "".join(crowd.said), server.expect(r"key is (\w+)")[1]

    serving = ("--baked", baked, "--map", "level", "--bind", "127.0.0.1", "--port", free_port())
    assert visit("first") == visit("first")
    said, key = visit("second")
    assert "key has changed" in said and key in said
    assert "No password was sent" in visit("second", "--password", "pw", status=1)[0]
    visit("second", "--trust-new-key")
    assert "key" not in visit("second", "--password", "pw")[0]


def test_commands_list_kick_say_and_change_the_map_and_only_for_who_has_the_key(baked, tmp_path):
    with serve(baked, "--bots", 1) as server, bots(baked, server.address, "--count", 2) as crowd:
        for _ in range(2):
            server.expect("joined")
        listed = command(baked, server, "list").splitlines()
        assert listed[0] == "2 of 8 seats have people, and 1 have bots, on level"
        assert sorted(line[-5:] for line in listed[1:]) == ["Bot 1", "Bot 2"]
        assert "nobody is" in command(baked, server, "kick Bot", status=1)
        assert command(baked, server, 'kick "bot 2" for camping') == "Kicked Bot 2\n"
        crowd.expect("Bot 2: .*you were kicked: for camping")
        assert "The maps are: level, other" in command(baked, server, "map ../x", status=1)
        command(baked, server, "map other")
        server.expect("The next map is other")
        assert command(baked, server, "maps") == "level\nother  (playing)\n"

        stranger = tmp_path / "stranger" / "baked"
        (stranger.parent / "config/hulken").mkdir(parents=True)
        (stranger.parent / "config/hulken/server.key").write_text("5" * 64)
        assert "with this key" in command(stranger, server, "stop", status=2)
        command(baked, server, "stop")
        crowd.expect("Bot 1: the server has stopped")
        assert server.finish() == 0


def test_a_ban_outlasts_the_server_until_it_is_lifted(baked):
    def refusal():
        with bots(baked, address, "--seconds", 2, under=away) as crowd:
            crowd.finish()
            return crowd.expect("joined|error: .*")[0]

    file = baked.parent / "config/hulken/bans.txt"
    file.parent.mkdir(parents=True)
    file.write_text("# The owner's note\n")
    with two_computers() as (home, away):
        for is_first in (True, False):
            with serve(baked, bind="0.0.0.0", under=home) as server:
                address = server.address.replace("0.0.0.0", "10.7.0.1")
                if is_first:
                    with bots(baked, address, under=away) as crowd:
                        server.expect("joined")
                        assert command(baked, server, "ban 1", under=home) == "Banned 10.7.0.2\n"
                        crowd.expect("you were banned")
                    continue
                assert "your address is banned" in refusal()
                assert command(baked, server, "bans", under=home) == "10.7.0.2  # Bot 1\n"
                command(baked, server, "unban 10.7.0.2", under=home)
                assert refusal() == "joined"
    assert file.read_text() == "# The owner's note\n"


def test_a_terminal_takes_the_same_commands(baked):
    keys, terminal = pty.openpty()
    given = ["--baked", baked, "--map", "level", "--bind", "127.0.0.1", "--port", "0"]
    env = programs.ENVIRONMENT | running.home(baked)
    os.write(keys, b"\nmaps\nfly\nstop\n")
    done = subprocess.run(
        [programs.FOLDER / "hulken-server", *given],
        stdin=terminal,
        capture_output=True,
        text=True,
        env=env,
        timeout=running.PATIENCE,
    )
    assert done.stdout.startswith('level  (playing)\nother\nerror: there is no command "fly"')


def test_each_line_of_a_json_log_is_an_object_in_which_text_stays_text(baked):
    with serve(baked, "--log", "json") as server, bots(baked, server.address) as crowd:
        server.expect("joined")
        command(baked, server, f"say {HOSTILE}")
        assert server.finish(signal.SIGTERM) == 0
        crowd.expect("server has stopped")
        server.expect("stopped")
    assert not any("\x1b" in line or "##[" in line for line in server.said)
    events = {each["event"]: each for each in map(json.loads, server.said)}
    assert events.keys() >= {"serving", "joined", "command", "announced", "stopped"}
    assert events["joined"]["player"] == "Bot 1"
    assert events["announced"]["text"] == HOSTILE.replace("\x1b", "")
    assert re.fullmatch(r"20\d\d-\d\d-\d\dT[\d:.]+Z", events["joined"]["time"])


def test_metrics_count_ticks_players_and_bytes_on_loopback(baked, tmp_path):
    def read():
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as page:
            lines = [line.split() for line in page.read().decode().splitlines() if line[0] != "#"]
        return {name.removeprefix("hulken_"): float(value) for name, value in lines}

    with serve(baked, "--metrics", 0) as server:
        url = server.expect(r"http://127\.0\.0\.1:\d+/metrics")[0]
        stats = tmp_path / "bots.json"
        with bots(
            tmp_path / "friend/baked", server.address, "--count", 2, "--stats", stats
        ) as crowd:
            until(lambda: read()["players"] == 2)
            assert crowd.finish(signal.SIGINT) == 0
        with socket.socket(type=socket.SOCK_DGRAM) as stranger:
            stranger.bind(("127.0.0.1", 0))
            stranger.sendto(b"E" * 100, ("127.0.0.1", int(server.address.split(":")[1])))
        until(lambda: read()["players"] == 0 and read()["dropped_datagrams_total"] == 1)
        found = read()
    assert found["joins_total"] == 2
    assert found["ticks_total"] >= found["tick_seconds_count"] - 1 > 0
    assert found["sent_bytes_total"] > 0 and found["received_bytes_total"] > 2 * 1200
    assert 0 < found["download_bytes_total"] <= json.loads(stats.read_text())["bytes_fetched"]


@contextmanager
def agones_stand_in(port, state):
    """Agones' SDK server, as its published REST interface has it. It gives the list of POSTs."""
    calls = []

    class Sdk(BaseHTTPRequestHandler):
        def answer(self, status, body):
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body.encode())

        def do_POST(self):
            is_empty = json.loads(self.rfile.read(int(self.headers["Content-Length"]))) == {}
            is_known = self.path in ("/ready", "/health", "/allocate", "/shutdown")
            calls.append(self.path if is_empty and is_known else "unknown")
            self.answer(200 if is_known else 404, "{}")

        def do_GET(self):
            found = json.dumps({"object_meta": {"name": "local"}, "status": {"state": state}})
            self.answer(200 if self.path == "/gameserver" else 404, found)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", port), Sdk) as sdk:
        threading.Thread(target=sdk.serve_forever, args=[0.05]).start()
        try:
            yield calls
        finally:
            sdk.shutdown()


def steps(calls):
    return [each for each in calls if each != "/health"]


def test_under_agones_it_gets_ready_is_allocated_by_a_player_and_ends_when_empty(baked):
    port = free_port()
    env = {"AGONES_SDK_HTTP_PORT": str(port)}
    with serve(baked, "--empty-seconds", 1, env=env) as server:
        server.expect("Agones did not take /ready")
        with agones_stand_in(port, "Ready") as calls:
            until(lambda: calls.count("/health") == 2)
            assert steps(calls) == ["/ready"]
            with bots(baked, server.address, "--seconds", 2) as crowd:
                assert crowd.finish() == 0
                assert steps(calls) == ["/ready", "/allocate"]
            assert server.finish() == 0
    assert steps(calls) == ["/ready", "/allocate", "/shutdown"]


@pytest.mark.parametrize("state", ["Allocated", "Ready"])
def test_it_also_ends_for_a_match_that_nobody_came_to_and_on_sigterm(baked, state):
    port = free_port()
    env = {"AGONES_SDK_HTTP_PORT": str(port)}
    with (
        agones_stand_in(port, state) as calls,
        serve(baked, "--empty-seconds", 0, env=env) as server,
    ):
        server.expect("Agones took /ready")
        assert server.finish(signal.SIGTERM if state == "Ready" else None) == 0
    assert steps(calls) == ["/ready", "/shutdown"]


def test_the_containers_own_file_is_one_that_the_server_takes(baked):
    file = programs.ROOT / "deploy/server.toml"
    with serve(baked, "--config", file, "--metrics", 0, "--ticks", 1) as server:
        assert server.finish() == 0
    assert json.loads(server.said[0])["event"] == "serving"
