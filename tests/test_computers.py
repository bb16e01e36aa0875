"""The game on other people's computers: their GPUs, displays, disks and desktops."""

import json
import os
import shutil
import signal
import subprocess
from contextlib import contextmanager

import bpy
import numpy as np
import programs
import pytest
import running
import scenes
from networks import Relay
from running import Game, Running, until

pytestmark = pytest.mark.real_time

GREEN = (0, 255, 0)
INTEGRATED, DISCRETE, SOFTWARE = 1, 2, 4


@pytest.fixture(scope="module")
def screen():
    with running.display() as env:
        yield env


@pytest.fixture(scope="module")
def driver(tmp_path_factory):
    """The variables that put `faulty_system.c` in the place of the GPU's driver."""
    folder = tmp_path_factory.mktemp("driver")
    library, listing = folder / "faulty.so", folder / "faulty.json"
    source = programs.ROOT / "tests" / "faulty_system.c"
    subprocess.run(
        ["cc", "-shared", "-fPIC", "-Wall", "-Werror", source, "-o", library], check=True
    )
    described = {"library_path": str(library), "api_version": "1.3.0"}
    listing.write_text(json.dumps({"file_format_version": "1.0.0", "ICD": described}))
    return {"VK_DRIVER_FILES": str(listing), "LD_PRELOAD": str(library)}


@pytest.fixture
def computer(screen, driver, tmp_path):
    def with_faults(**faults):
        named = {f"FAULTY_{key.upper()}": str(value) for key, value in faults.items()}
        return screen | driver | {"FAULTY_FOLDER": str(tmp_path)} | named

    return with_faults


@pytest.fixture
def baked(level):
    """Ground, and a glowing green wall 3 m in front of the spawn, with a large texture."""
    scenes.square()
    material = scenes.material(base_color=(0, 0, 0, 1), emission_strength=1)
    image = bpy.data.images.new("Green", 1024, 1024)
    image.generated_color = (0, 1, 0, 1)
    tree = material.node_tree
    texture = tree.nodes.new("ShaderNodeTexImage")
    texture.image = image
    tree.links.new(texture.outputs["Color"], tree.nodes["Principled BSDF"].inputs["Emission Color"])
    wall = scenes.box("Wall", at=(0, 3.5, 5), size=(20, 1, 10), material=material)
    wall.data.uv_layers.new()
    assert programs.bake_open_scene()["status"] == "baked"
    return level.parent / "baked"


def is_green(picture, x=0.6, y=0.4):
    return np.abs(picture[int(len(picture) * y), int(picture.shape[1] * x)] - GREEN).max() < 12


def shows_menu(game):
    return not is_green(game.picture(), 0.04, 0.3)


def walk_to_the_wall(game):
    game.do("keydown", "w")
    try:
        until(lambda: game.view()[0][1] > 2.5)
    finally:
        game.do("keyup", "w")


class Gate:
    """Holds up the display or the disk of `faulty_system.c`."""

    def __init__(self, path):
        self._path, self._waiting = path, path.with_name(f"{path.name}-waits")
        path.touch()

    def wait(self):
        until(self._waiting.exists)

    def open(self, *, once=False):
        with self._path.open("w") as held:
            self._waiting.unlink()
            self._path.unlink()
            if once:
                self._path.touch()
            held.write("go")


@pytest.mark.parametrize(
    ("kind", "said"),
    [
        (DISCRETE, "at high quality with llvmpipe"),
        (INTEGRATED, "at medium quality with llvmpipe"),
        (SOFTWARE, "at low quality with the software GPU llvmpipe"),
    ],
)
def test_the_quality_suits_the_gpu(computer, baked, kind, said):
    with Game(computer(type=kind), baked) as game:
        until(lambda: is_green(game.picture()))
        assert any(said in line for line in game.said), game.said


def test_quality_vsync_and_the_frame_cap_are_settings_that_are_saved_in_the_background(
    computer, baked, tmp_path
):
    settings = baked.parent / "config/hulken/settings.toml"
    with Game(computer(), baked) as game:
        disk = Gate(tmp_path / "disk")
        game.do("key", "Escape", "Up", "Up", "Return")
        game.do("key", *["Down"] * 5, "Left", "Down", "Return", "Down", "Right", "Escape", "Escape")
        disk.wait()
        game.expect("at high quality")
        walk_to_the_wall(game)
        until(lambda: is_green(game.picture()))
        assert not settings.exists()
        disk.open()
        assert game.finish(signal.SIGINT) == 0
    lines = {'quality = "high"', "vsync = false", "frame_cap = 30"}
    assert lines <= set(settings.read_text().splitlines())
    for flags, quality in (((), "high"), (("--quality", "medium"), "medium")):
        with Game(computer(), baked, *flags) as game:
            assert any(f"at {quality} quality" in line for line in game.said)


def test_a_level_that_does_not_fit_is_loaded_smaller(computer, baked):
    with Game(computer(type=DISCRETE, texels=1024 * 1024 - 1), baked) as game:
        until(lambda: is_green(game.picture()))
        short = [line for line in game.said if "short of memory" in line]
        assert len(short) == 2 and "low quality" in short[0] and "1/2 size" in short[1]


def test_a_frame_that_does_not_fit_is_drawn_at_a_lower_quality(computer, baked):
    with Game(computer(type=DISCRETE, texels=1024 * 1024), baked) as game:
        until(lambda: is_green(game.picture()))
        game.do("windowsize", "--sync", game.window, 700, 400)
        game.expect("short of memory. Trying low quality")
        until(lambda: game.picture().shape[1] == 700 and is_green(game.picture()))


@pytest.mark.parametrize("fault", [{"texels": 100}, {"bytes": 100}])
def test_with_no_memory_at_all_the_game_and_a_screenshot_say_so(computer, baked, fault):
    env = computer(**fault) | running.home(baked)
    for more in (("--bind", "127.0.0.1", "--port", 0), ("--screenshot", baked.parent / "out.png")):
        done = programs.run("hulken", "--baked", baked, *more, status=2, env=env)
        assert "error: the GPU failed: it has too little free memory" in done.stderr


@pytest.mark.parametrize("kind", [DISCRETE, SOFTWARE])
def test_a_lost_gpu_ends_the_game_with_a_message(computer, baked, tmp_path, kind):
    with Game(computer(type=kind), baked) as game:
        until(lambda: is_green(game.picture()))
        (tmp_path / "lost").touch()
        game.expect("error: the GPU failed: it was lost")
        assert game.finish() == 2


@pytest.mark.parametrize("submits", range(4))
def test_a_gpu_that_is_lost_during_a_screenshot_is_a_message(computer, baked, submits):
    shot = ("--baked", baked, "--screenshot", baked.parent / "out.png")
    done = programs.run("hulken", *shot, status=2, env=computer(submits=submits))
    assert "error: the GPU failed: it was lost" in done.stderr


def test_a_frame_shows_the_input_that_came_while_it_waited_for_the_display(
    computer, baked, tmp_path
):
    with Game(computer(type=DISCRETE), baked) as game:
        until(lambda: is_green(game.picture()) and not shows_menu(game))
        display = Gate(tmp_path / "display")
        display.wait()
        game.do("key", "Escape", "getactivewindow")
        display.open(once=True)
        display.wait()
        until(lambda: shows_menu(game))


def test_the_network_goes_on_while_the_windows_thread_is_held(computer, baked, tmp_path):
    with (
        running.server(baked) as server,
        Relay(server.address) as router,
        Game(computer(type=DISCRETE), baked, "--join", router.address) as game,
    ):
        server.expect("joined")
        display = Gate(tmp_path / "display")
        display.wait()
        so_far = len(router.up)
        until(lambda: len(router.up) > so_far + 300)
        display.open()
        walk_to_the_wall(game)


def test_the_game_plays_on_while_new_art_is_slow_to_load(screen, baked):
    played = shutil.copytree(baked, baked.with_name("played"))
    scenes.light("POINT")
    programs.bake_open_scene()
    with Game(screen, played) as game:
        art = shutil.copy(next(baked.glob("*.hbs")), played)
        with running.leased(art) as is_being_opened:
            shutil.copy(baked / "manifest.json", played)
            until(is_being_opened)
            walk_to_the_wall(game)
            assert is_being_opened()
            assert not any("Loaded level again" in line for line in game.said)
        until(lambda: any("Loaded level again" in line for line in game.said))


def test_from_an_icon_an_error_is_a_message_box_and_a_log(screen, tmp_path):
    no_gpu = dict.fromkeys(("VK_DRIVER_FILES", "VK_ICD_FILENAMES"), "none")
    env = os.environ | screen | running.home(tmp_path / "baked") | no_gpu
    nowhere = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    game = subprocess.Popen([programs.FOLDER / "hulken"], cwd=tmp_path, env=env, **nowhere)
    try:
        ask = ["xdotool", "getactivewindow", "getwindowname"]
        until(lambda: b"cannot go on" in subprocess.run(ask, env=env, capture_output=True).stdout)
        subprocess.run(["xdotool", "key", "Return"], env=env, check=True)
        assert game.wait(running.PATIENCE) == 2
    finally:
        game.kill()
    assert "error: found no GPU" in (tmp_path / "state/hulken/hulken.log").read_text()
    # A script that reads the error gets no box to wait for.
    assert "no GPU" in programs.run("hulken", status=2, env=env, cwd=tmp_path).stderr


def test_the_log_has_the_games_wgpus_and_sdls_messages(screen, baked):
    # Each library is given something to say.
    with Game(screen | {"SDL_LOGGING": "*=debug", "WGPU_DEBUG_PRINTF": "1"}, baked) as game:
        assert game.finish(signal.SIGINT) == 0
    log = (baked.parent / "state/hulken/hulken.log").read_text()
    assert all(part in log for part in ("Hosting level", " wgpu", "\nSDL: ")), log


@contextmanager
def wayland(folder):
    """A compositor with no screen, and the variables that lead to it."""
    (folder / "sway.conf").write_text(
        "xwayland disable\ndefault_border none\noutput * mode 320x200"
    )
    env = {"XDG_RUNTIME_DIR": str(folder), "WLR_BACKENDS": "headless", "WLR_RENDERER": "pixman"}
    # sway refuses to run as root.
    command = ["unshare", "--map-user=1000", "--map-group=1000", "sway", "-c", folder / "sway.conf"]
    compositor = subprocess.Popen(command, env=os.environ | env, stderr=subprocess.DEVNULL)
    try:
        until((folder / "wayland-1").exists)
        yield env | {"WAYLAND_DISPLAY": "wayland-1", "SDL_VIDEO_DRIVER": "wayland"}
    finally:
        compositor.terminate()
        compositor.wait()


def test_the_game_is_drawn_and_played_under_wayland(baked, tmp_path_factory):
    def picture():
        portable = subprocess.check_output(["grim", "-t", "ppm", "-"], env=os.environ | env)
        return np.frombuffer(portable[-320 * 200 * 3 :], np.uint8).reshape(200, 320, 3).astype(int)

    def has_walked():
        # The keyboard lasts as long as wtype, so the game first gets a moment to take it.
        keys = ["wtype", "-s", "300", "-P", "w", "-s", "500", "-k", "F2", "-s", "300"]
        subprocess.run(keys, env=os.environ | env, check=True)
        return any(line.startswith("--eye=0.000,2.6") for line in game.said)

    hosting = ("--baked", baked, "--bind", "127.0.0.1", "--port", 0)
    with (
        wayland(tmp_path_factory.mktemp("run")) as env,
        Running("hulken", *hosting, env=env | running.home(baked)) as game,
    ):
        game.expect("joined")
        until(lambda: is_green(picture()))
        until(has_walked)
        assert game.finish(signal.SIGINT) == 0


def test_sdl_can_load_wayland_decorations_pipewire_and_udev():
    program = (programs.FOLDER / "hulken").read_bytes()
    for library in (b"libdecor-0.so", b"libpipewire-0.3.so", b"libudev.so"):
        assert library in program


def test_with_no_apt_the_set_up_lists_the_libraries_that_are_missing(tmp_path):
    for name in ("bash", "dirname", "uname", "cargo", "c++", "cmake", "pkg-config", "python3"):
        (tmp_path / name).symlink_to(shutil.which(name))
    (tmp_path / "x11.pc").write_text("Name: x11\nDescription: x11\nVersion: 1\n")
    env = os.environ | {"PATH": str(tmp_path), "PKG_CONFIG_LIBDIR": str(tmp_path)}
    done = subprocess.run([programs.ROOT / "tools/play"], env=env, capture_output=True, text=True)
    listed = done.stderr.splitlines()[0].split()
    assert done.returncode == 2
    assert {"libdecor-0", "libpipewire-0.3", "libudev"} <= set(listed) and "x11" not in listed
