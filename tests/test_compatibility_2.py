"""All that version 2 could store, every later version opens, draws and plays as it did then.

`freezing/version_2` built the project, and says what each level is for. Expected values are its
numbers, or are in the project's `record/` and `pictures/`.
"""

import copy
import json
import math
import shutil
import signal
import tomllib
import wave

import frozen
import numpy as np
import programs
import pytest
import running
from commands import bake
from freezing import census, inventory, layout
from likeness import Error
from PIL import Image
from pytest import approx
from running import Running, until
from wiring import rehearse, step

FROZEN = frozen.FOLDER / "2"
LAYOUT, INVENTORY, INSPECTED = (
    json.loads((FROZEN / f"record/{name}.json").read_text())
    for name in ("layout", "inventory", "inspect")
)
VIEWS = json.loads((FROZEN / "pictures/views.json").read_text())
LEVELS = list(INSPECTED["scenes"])
# What `bake inspect` says that a later bake of the same level may change.
OF_ONE_BAKE = ("hash", "bytes", "meshes", "instances", "materials", "textures")


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    return frozen.thaw("2", tmp_path_factory.mktemp("stored") / "project") / "baked"


@pytest.fixture(scope="module")
def baked_again(tmp_path_factory):
    """Over the stored folder, as after an upgrade."""
    project = frozen.thaw("2", tmp_path_factory.mktemp("again") / "project")
    statuses = {name: each["status"] for name, each in bake(project, "--force").items()}
    assert statuses == dict.fromkeys(LEVELS, "baked")
    return project / "baked"


@pytest.fixture(params=["stored", "baked_again"])
def baked(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def project(tmp_path):
    """A copy for one test to change."""
    return frozen.thaw("2", tmp_path / "project")


@pytest.fixture
def with_no_products(project):
    shutil.rmtree(project / "baked/hulken-products")
    return project / "baked"


def test_it_holds_all_that_version_2_could_store(stored):
    assert set(INVENTORY) - inventory.stored(stored.parent, LAYOUT) == set()
    assert {f"root {each}" for each in LAYOUT["roots"]} <= set(INVENTORY)


def test_the_census_misses_what_is_taken_away(with_no_products):
    missed = census.possible(LAYOUT) - census.used(LAYOUT, with_no_products)
    assert {"root hbl", "root hbn", "Move::Ladder", "Polygon.flags has TRAP"} <= missed


def test_its_properties_and_their_words_are_still_declared():
    properties = {each for each in INVENTORY if each.startswith("property ")}
    assert properties - inventory.declared_properties() == set()


def test_its_archived_types_are_unchanged():
    assert layout.changes(LAYOUT, layout.of_the_source()) == []


@pytest.mark.parametrize(
    ("part", "name", "edit", "reported"),
    [
        ("enums", "Mode", lambda it: it | {"Race": {}}, None),
        ("enums", "Mode", lambda it: {"Race": {}} | it, "Mode has lost or moved a variant"),
        ("enums", "Mode", lambda it: it | {"Race": {"laps": "u32"}}, "Mode has another size"),
        ("structs", "Script", lambda it: {"node": "u16", "text": "String"}, None),
        ("structs", "Script", lambda it: it | {"node": "u32"}, "Script.node was u16, and is u32"),
        ("structs", "Script", lambda it: it | {"line": "u8"}, "Script has gained"),
        ("structs", "Influence", lambda it: dict(reversed(it.items())), "Influence has gained"),
    ],
)
def test_a_type_may_change_only_in_ways_that_keep_its_bytes(part, name, edit, reported):
    now = copy.deepcopy(LAYOUT)
    now[part][name] = edit(now[part][name])
    changes = layout.changes(LAYOUT, now)
    assert [each.startswith(reported or "") for each in changes] == ([True] if reported else [])


def test_its_baked_folder_verifies(stored):
    # Three for each level, the model, and one light.
    assert f"{3 * len(LEVELS) + 2} archives" in programs.run("bake", "verify", stored).stderr


def differences(then, now, ignored=(), path=""):
    """Fields may be added. Those whose names end as any of `ignored` may change too."""
    if isinstance(then, dict) and isinstance(now, dict):
        pairs = [
            (key, then[key], now.get(key, "gone")) for key in then if not key.endswith(ignored)
        ]
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        pairs = zip(range(len(then)), then, now, strict=True)
    else:
        is_same = now == (approx(then, abs=1e-3) if isinstance(then, float) else then)
        return [] if is_same else [f"{path} was {then}, and is {now}"]
    return [each for key, *both in pairs for each in differences(*both, ignored, f"{path}.{key}")]


def inspected(baked):
    return json.loads(programs.run("bake", "inspect", baked, "--json").stdout)


def test_its_baked_folder_holds_what_it_did(stored):
    assert differences(INSPECTED, inspected(stored)) == []


def test_a_new_bake_holds_the_same(baked_again):
    assert differences(INSPECTED, inspected(baked_again), OF_ONE_BAKE) == []


@pytest.fixture(scope="module")
def error_of():
    """Drawing is slow, so archives that a new bake repeats to the bit are drawn only once."""
    errors = {}

    def error_of(baked, view, out):
        held = inspected(baked)
        level = held["scenes"][view.partition("-")[0]]
        hashes = [level[f"{each}_hash"] for each in ("render", "world", "light")]
        key = (view, held["dummy"]["hash"], *hashes)
        if key not in errors:
            programs.run("hulken", "--baked", baked, "--screenshot", out, *VIEWS[view].split())
            pictures = map(Image.open, (out, FROZEN / f"pictures/{view}.png"))
            errors[key] = Error.between(*(np.asarray(it.convert("RGB"), int) for it in pictures))
        return errors[key]

    return error_of


@pytest.mark.parametrize("view", VIEWS)
def test_its_archives_draw_as_they_did(stored, view, error_of, tmp_path):
    error = error_of(stored, view, tmp_path / "now.png")
    # GPUs differ a little along edges.
    assert error.mean <= 1, f"{error}: see {tmp_path}"
    assert error.far_off <= 0.005, f"{error}: see {tmp_path}"


@pytest.mark.parametrize("view", VIEWS)
def test_a_new_bake_looks_as_the_old_one_did(baked_again, view, error_of, tmp_path):
    error = error_of(baked_again, view, tmp_path / "now.png")
    assert error.is_alike, f"{error}: see {tmp_path}"


def test_the_rooms_picture_needs_its_stored_light(with_no_products, error_of, tmp_path):
    assert error_of(with_no_products, "room-inside", tmp_path / "now.png").mean > 10


def test_a_guard_needs_the_stored_routes_to_get_round_a_fence(stored, with_no_products):
    def furthest(baked):
        names = [each["name"] for each in INSPECTED["scenes"]["machines"]["characters"]]
        steps = rehearse(baked, *[step(0.5)] * 10, name="machines")
        return max(each["characters"][names.index("Messenger")]["feet"][1] for each in steps)

    fence = -10
    assert furthest(with_no_products) < fence < furthest(stored)


def test_its_guards_keep_to_their_curves(baked):
    names = [each["name"] for each in INSPECTED["scenes"]["machines"]["characters"]]
    steps = rehearse(baked, *[step(0.1)] * 50, name="machines")
    for name, y, is_loop in ("Round", -12, True), ("To and fro", -6, False):
        places = [each["characters"][names.index(name)]["feet"] for each in steps]
        assert min(math.dist(feet, (-16, y + 4, 0)) for feet in places) < 1
        # A loop goes home along the diagonal.
        assert (min(math.dist(feet, (-18, y + 2, 0)) for feet in places) < 1) == is_loop


def test_a_player_moves_as_game_toml_says(baked):
    def after(*steps):
        return [each["players"][0] for each in rehearse(baked, *steps, name="course")]

    for buttons, speed in ([], 5), (["sprint"], 8), (["crouch"], 2):
        going = {"forward": 1, "buttons": buttons}
        start, end = after(step(0.5, going | {"at": (0, 30, 0)}), step(1, going))
        assert end["feet"][1] - start["feet"][1] == approx(speed, abs=0.01)
    assert (end["health"], end["weapon"]) == (120, ["plasma", 24])
    # At 15 m/s², a jump of 1.2 m is at its top after 0.4 s.
    _, top = after(step(0.1, {"at": (0, 30, 0)}), step(0.4, {"buttons": ["jump"]}))
    assert top["feet"][2] == approx(1.2, abs=0.06)
    (fallen,) = after(step(2, {"at": (0, 30, 7)}))
    assert fallen["health"] == approx(120 - 10 * (7 - 4), abs=2)


def test_its_weapon_fires_as_game_toml_says(baked):
    target = {"at": (0, 34, 0)}
    steps = step(0.5, {"at": (0, 30, 0)}, target), step(0.3, {"pitch": -8, "buttons": ["fire"]}, {})
    shooter, hit = rehearse(baked, *steps, name="course")[-1]["players"]
    assert shooter["weapon"] == ["plasma", 23]
    assert hit["health"] == 120 - 2 * 30


def test_its_ladder_and_jump_pad_lift_a_player(baked):
    climbing = step(0.5, {"at": (-18, 16, 0), "forward": 1}), step(1, {"forward": 1})
    thrown = step(0.1, {"at": (0, 30, 0)}), step(0.8, {"at": (14, 10, 0)})
    low, high, _, top = (
        each["players"][0]["feet"][2] for each in rehearse(baked, *climbing, *thrown, name="course")
    )
    assert high - low == approx(2, abs=0.01)
    # 720 N s give 60 kg a speed of 12 m/s, which 15 m/s² end after 0.8 s.
    assert top == approx(12**2 / 30, abs=0.15)


def test_its_keyed_deck_carries_a_player_and_a_sensor(baked):
    # It rises 1 m a second, and its top starts at 0.2 m.
    (after,) = rehearse(baked, step(1.5, {"at": (-3.5, 10, 0.2)}), name="machines")
    assert after["players"][0]["feet"][2] == approx(1.7, abs=0.03)
    assert after["signals"]["Aboard"]


def test_its_actions_are_played_each_in_its_way(baked):
    names = [each["name"] for each in INSPECTED["scenes"]["machines"]["movers"]]
    on, off = step(0.5, {"at": (12, 0, 0)}), step(3, {"at": (8, 0, 0)})
    standing = step(1, *({"at": (15, y, 3.2)} for y in (-2, 0, 2)))
    tops = rehearse(baked, on, off, standing, name="machines")[-1]["players"]
    assert sorted(names) == ["back_and_forth", "once", "while_on"]
    # Once has stayed at its end, the next has come back, and the last has stopped half way.
    assert [each["feet"][2] for each in tops] == approx([3, 1, 2], abs=0.05)


def test_its_constraints_hold_and_break(baked):
    names = [each["name"] for each in INSPECTED["scenes"]["machines"]["bodies"]]
    (after,) = rehearse(baked, step(4), name="machines")
    at = {name: each["position"] for name, each in zip(names, after["bodies"], strict=False)}
    assert math.dist(at["Pendulum"], (-6, -10, 3)) == approx(1, abs=0.01)
    assert at["Slider"] == approx([-3, -10, 2], abs=0.01)
    assert at["Spring"] == approx([-1, -10, 3 - 9.81 / 20], abs=0.02)
    # Its motor turns it 2 radians a second, at 0.5 m from its hinge.
    assert at["Wheel"] == approx([1 + 0.5 * math.cos(8), -10, 3 + 0.5 * math.sin(8)], abs=0.05)
    assert at["Broken"][2] == approx(0.2, abs=0.02)
    assert at["Asleep"] == approx([5, -10, 3], abs=1e-4)
    assert at["Through"][2] == approx(0.15, abs=0.02)
    assert at["Compound"][2] == approx(0.5, abs=0.03)


def test_its_scripts_count_score_and_speak(baked):
    visit = step(0.2, {"at": (-12, 0, 0)}), step(0.2, {"at": (-8, 0, 0)})
    first, _, second, _ = rehearse(baked, *visit, *visit, name="machines")
    assert (first["said"], second["said"]) == ([], ["Two in a row"])
    # The player's team has the sum of 16 ones for each visit.
    assert sorted(second["scores"]) == [0, 32]
    steps = rehearse(baked, step(0.25, {}), *[step(0.5, {})] * 2, name="machines")
    assert [each["signals"]["Pulse"] for each in steps] == [False, True, False]


def test_its_point_scores_and_its_door_knows_its_team(baked):
    # One player takes a point in 4 s, and it then gives 1 a second.
    (held,) = rehearse(baked, step(5.5, {"at": (-1.4, -1.4, 0)}), name="room")
    assert sorted(held["scores"]) == [0, 1]
    there, away = {"at": (8, -18.6, 0)}, {"at": (0, 30, 0)}
    red, blue = rehearse(baked, step(0.1, there, away), step(0.1, away, there), name="course")
    assert (red["signals"]["Blue only"], blue["signals"]["Blue only"]) == (False, True)


def heard(baked, name, out, seconds):
    """Gives the level of a tone in each ear at a time, as a share of its file's."""
    where = ("--eye=0,-40,2", "--look-at=0,0,2", f"--seconds={seconds}")
    programs.run("hulken", "--baked", baked, "--map", name, "--record-sound", out, *where)
    with wave.open(str(out)) as file:
        rate = file.getframerate()
        samples = np.frombuffer(file.readframes(file.getnframes()), "<i2").reshape(-1, 2) / 32768

    def level(hertz, start):
        times = np.arange(round(start * rate), round((start + 0.1) * rate))
        return abs(np.exp(2j * np.pi * hertz * times / rate) @ samples[times]) / len(times) / 0.05

    return level


@pytest.mark.parametrize(
    ("name", "gain"),
    [
        ("lamps", 1),
        ("room", 2 / (2 + 1.5 * (4 - 2))),
        ("patterns", 1 - 1.5 * (4 - 2) / (10 - 2)),
        ("surfaces", (4 / 2) ** -1.5),
    ],
)
def test_its_speakers_fade_by_each_distance_model(baked, name, gain, tmp_path):
    level = heard(baked, name, tmp_path / "heard.wav", 0.5)
    assert level(400, 0.3) == approx([gain * math.sqrt(0.5)] * 2, rel=0.03)


def test_its_speakers_start_by_a_strip_and_by_logic(baked, tmp_path):
    level = heard(baked, "machines", tmp_path / "heard.wav", 1.3)
    # Each tone lasts 0.2 s. At 0.5 s comes frame 13, and the logic's signal goes on for good.
    for hertz, sounds in (800, [0, 1, 0, 0]), (1200, [0, 1, 0, 0]), (1600, [0, 1, 1, 1]):
        levels = [level(hertz, start)[0] / math.sqrt(0.5) for start in (0.3, 0.57, 0.85, 1.15)]
        assert levels == approx(sounds, abs=0.05)
    assert [*level(2000, 0.3), *level(2000, 0.85)] == approx([1, 0.5, 0.5, 0.25], rel=0.05)


@pytest.mark.real_time
@pytest.mark.parametrize("name", LEVELS)
def test_a_server_and_bots_play_each_level_from_its_stored_files(stored, name, tmp_path):
    """The bots start with nothing, so they have the world and its routes from the server."""
    stats = tmp_path / "bots.json"
    with running.server(stored, "--map", name, "--bots", 1) as server:
        playing = ("--seconds", 1, "--stats", stats)
        with running.bots(tmp_path / "baked", server.address, *playing) as bots:
            assert bots.finish() == 0, bots.said
        assert server.finish(signal.SIGTERM) == 0
    assert json.loads(stats.read_text())["bots"][0]["metres_walked"] > 0.5
    assert not any("straight lines" in line for line in server.said + bots.said)
    routes = json.loads((stored / "hulken-products/index.json").read_text())[name]["hbn"]["hash"]
    fetched = {file.read_bytes() for file in tmp_path.rglob("*.hbn")}
    assert fetched == {(stored / f"hulken-products/{routes}.hbn").read_bytes()}


def home_of(project):
    """The variables that lead a program to the frozen user's files."""
    return running.home(project / "baked") | {"XDG_CONFIG_HOME": str(project / "user")}


def test_its_server_file_key_and_bans_serve_a_client_that_knows_them(project):
    home, known = home_of(project), project / "user/hulken/servers.toml"
    (met,) = tomllib.loads(known.read_text())["server"]
    config = ("--config", project / "server.toml")
    with Running("hulken-server", *config, env=home) as server:
        serving = json.loads(server.expect(r'.*"serving".*')[0])
        assert (serving["map"], serving["key"]) == ("surfaces", met["key"])
        server.expect(r"metrics are at http://127\.0\.0\.1:")
        port = ("--port", serving["address"].partition(":")[2])

        def command(line):
            return programs.run("hulken-server", *config, *port, "--command", line, env=home).stdout

        assert command("list").startswith("0 of 3 seats have people, and 2 have bots")
        assert command("bans").split() == (FROZEN / "bans.txt").read_text().split()

        def visit(entry, password, words):
            known.write_text(entry.replace(met["address"], serving["address"]))
            joining = ("--baked", project / "baked", "--join", serving["address"])
            with Running("hulken-bots", *joining, "--password", password, env=home) as bots:
                assert words in bots.expect("joined|error: .*")[0]

        entry = known.read_text()
        visit(entry, "open sesame", "joined")
        visit(entry, "open barley", "password")
        visit(entry.replace(met["key"], met["key"][::-1]), "open sesame", "key has changed")
        command("stop")
        assert server.finish() == 0
    events = [json.loads(line)["event"] for line in server.said]
    assert "error" not in events
    assert json.loads((project / "stats.json").read_text())["ticks"] > 0


def test_a_server_with_no_file_takes_its_users_own_key_and_bans(project):
    home, key = home_of(project), project / "user/hulken/server.key"
    with running.server(project / "baked", "--map", "yard", env=home) as server:
        with running.bots(project / "baked", server.address) as bots:
            bots.expect("your address is banned")
        stop = ("--port", server.address.partition(":")[2], "--key", key, "--command", "stop")
        programs.run("hulken-server", *stop, env=home)
        assert server.finish() == 0
    assert key.read_text() == (FROZEN / "user/hulken/server.key").read_text()


class TitledGame(running.Game):
    def find_window(self, _):
        super().find_window("^Frozen Zwei: ")


@pytest.mark.real_time
def test_its_settings_hold_in_a_window_that_has_its_title_and_weapon(project):
    (project / "config/hulken").mkdir(parents=True)
    shutil.copy(project / "user/hulken/settings.toml", project / "config/hulken")
    with running.display() as env, TitledGame(env, project / "baked", "--map", "yard") as game:
        until(lambda: (np.abs(game.picture() - (0, 255, 0)).max(axis=2) < 60).sum() > 100)
        # Forward is on I, and a player's middle keeps 0.35 m from the wall.
        assert game.walk_until_stopped("i")[1] == approx(3 - 0.35, abs=0.02)
        assert game.finish(signal.SIGTERM) == 0
    said = "".join(game.said)
    assert "Zoë joined" in said and "at medium quality" in said
    assert "settings" not in said
