"""The packaged add-on, installed from its zip into a Blender that has nothing else of ours."""

import shutil
import subprocess
import sys

import bpy
import programs
import running
import scenes

from tools import release_files

_SESSION = """
import importlib, sys
import bpy, addon_utils

addon, level = sys.argv[1:]
name = "bl_ext.user_default.hulken"

def hooks():
    lists = [each for each in bpy.app.handlers if isinstance(each, list)]
    return sum(map(len, lists)), dir(bpy.types.Object), dir(bpy.ops.hulken)

def fail(error):
    raise error

bpy.ops.wm.open_mainfile(filepath=level)
install = bpy.ops.extensions.package_install_files
install(filepath=addon, repo="user_default", enable_on_install=True)
assert "extensions" in sys.modules["hulken_bake"].__file__
enabled = hooks()
addon_utils.disable(name, default_set=True, handle_error=fail)
assert not dir(bpy.ops.hulken) and not hasattr(bpy.context.window_manager, "hulken")
panels = sys.modules[name].panels
importlib.reload(sys.modules[name])
addon_utils.enable(name, default_set=True, handle_error=fail)
assert sys.modules[name].panels is not panels
assert hooks() == enabled
assert bpy.ops.hulken.play() == {"FINISHED"}
[game] = sys.modules[name].playing.games.values()
assert "extensions" in str(game.process.args[0])
game.process.wait(60)
assert "there is no display" in game.end()
"""


def test_the_installed_addon_bakes_what_the_command_does_and_starts_its_own_game(level, tmp_path):
    wood = scenes.material("Wood")
    scenes.texture(wood, scenes.picture("wood.png", [[(200, 100, 50)] * 8] * 8))
    scenes.square(material=wood)
    scenes.rigid_body(scenes.box(at=(3, 0, 1)))
    scenes.light()
    bpy.context.scene.frame_set(9)
    scenes.save()
    module = programs.FOLDER / "hulken_bake.abi3.so"
    wheel = release_files.write_wheel(module, tmp_path, compress=False)
    addon = release_files.write_addon(wheel, tmp_path, programs.FOLDER, compress=False)
    assert addon.match("hulken-addon*.zip")
    nothing_else = {
        "BLENDER_USER_RESOURCES": str(tmp_path / "blender"),
        "DISPLAY": "",
        "WAYLAND_DISPLAY": "none",
    }
    done = subprocess.run(
        [sys.executable, "-c", _SESSION, addon, level],
        env=programs.ENVIRONMENT | running.home(tmp_path / "baked") | nothing_else,
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stdout + done.stderr
    programs.run("bake", level, "--out", tmp_path / "by_command")
    ours, theirs = (
        {each.name: each.read_bytes() for each in (tmp_path / folder).glob("*.hb?")}
        for folder in ("baked", "by_command")
    )
    assert len(ours) == 2 and ours == theirs
    shutil.rmtree(tmp_path / "blender")
    addon.unlink()


def test_the_packed_programs_start_a_project_and_play_it_anywhere(level, tmp_path, monkeypatch):
    scenes.square()
    programs.bake_open_scene()
    # Compressing programs of this size is slow, and shows nothing.
    monkeypatch.setattr(release_files, "ARCHIVE", "tar")
    packed = release_files.write_programs(programs.FOLDER, tmp_path / "baked", tmp_path)
    shutil.unpack_archive(packed, tmp_path, filter="data")
    folder = packed.with_suffix("")
    suffixes = sorted(file.suffix for file in (folder / "baked").rglob("*") if file.is_file())
    assert suffixes == [".hbn", ".hbs", ".hbw", ".json", ".json"]
    for program in release_files.PROGRAMS:
        assert "--version" in (folder / f"completions/{program}.bash").read_text()
    programs.run(folder / "bake", "new", "game", cwd=tmp_path)
    programs.run(folder / "bake", cwd=tmp_path / "game")
    (tmp_path / "elsewhere").mkdir()
    for place in (tmp_path / "elsewhere", tmp_path / "game"):
        programs.run(folder / "hulken", "--screenshot", "view.png", "--size", "32x32", cwd=place)
        assert (place / "view.png").is_file()
    shutil.rmtree(folder)
    packed.unlink()
