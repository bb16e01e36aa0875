"""Nothing of the user's is lost, and their text stays text."""

import contextlib
import json
import os
import shutil
import subprocess

import programs
import pytest
import scenes
from commands import NO_BLENDER, bake, complaint, published, status
from faults.table import crate, textured


@pytest.fixture
def good(level):
    scenes.square()
    return scenes.save()


@pytest.mark.parametrize(
    "text",
    [
        '{"name": "My site"}',
        '{"version": 1, "scenes": {}, "icons": []}',
        '{"version": 1, "scenes": {"intro": {"file": "intro.glb"}}}',
        '{"version": 3}',
        "[]",
        "//",
    ],
)
def test_another_tools_manifest_is_refused_before_anything_is_written(good, text):
    site = good.with_name("site")
    site.mkdir()
    (site / "manifest.json").write_text(text)
    said = complaint(good, "--out", site, env=NO_BLENDER)
    assert "manifest.json: it is not a manifest that a bake wrote" in said
    assert [(file.name, file.read_text()) for file in site.iterdir()] == [("manifest.json", text)]


def test_only_a_bakes_own_leftovers_are_removed(good):
    site = good.with_name("site")
    (site / ".cache").mkdir(parents=True)
    theirs = [site / name for name in (".partial-backup", ".cache/.partial-1", "index.hbs")]
    ours = site / ".partial-hulken-a1B2c3"
    for file in (*theirs, ours):
        file.write_text("mine")
    programs.bake_open_scene(out=site)
    assert [file.read_text() for file in theirs] == ["mine"] * 3
    assert not ours.exists()


def test_a_scene_of_the_same_name_replaces_another_only_when_asked(good, tmp_path):
    out, first = tmp_path / "out", scenes.save(tmp_path / "a/l.blend")
    programs.bake_open_scene(out=out)
    before = published(out)
    crate()
    second = scenes.save(tmp_path / "b/l.blend")
    shutil.rmtree(out / ".cache")
    said = complaint(second, "--out", out, env=NO_BLENDER)
    assert (str(first) in said, "--replace" in said, published(out)) == (True, True, before)

    assert status(second, "--out", out, "--replace") == "baked"
    assert programs.inspect(out, "l")["triangles"] == 14
    # A file that has only moved is no rival.
    second.unlink()
    scenes.save(first)
    assert programs.bake_open_scene(out=out)["status"] == "baked"


def test_a_renamed_scene_goes_though_the_project_has_moved_and_lost_its_cache(good, tmp_path):
    root = tmp_path / "game"
    scenes.save(root / "assets/scenes/old.blend")
    (root / "bake.toml").touch()
    programs.bake_open_scene()
    scenes.save(root / "sketches/guest.blend")
    programs.bake_open_scene()
    moved = root.rename(tmp_path / "moved")
    shutil.rmtree(moved / "baked/.cache")
    (moved / "assets/scenes/old.blend").rename(moved / "assets/scenes/new.blend")
    bake(moved)
    assert set(json.loads((moved / "baked/manifest.json").read_text())["scenes"]) == {
        "new",
        "guest",
    }
    assert not list(moved.glob("baked/old-*"))


def test_a_shared_folder_loses_only_what_it_holds_under_another_name(good, tmp_path):
    out = tmp_path / "out"
    for name in ("ours", "theirs"):
        crate()
        scenes.save(tmp_path / name / f"assets/scenes/{name}.blend")
        (tmp_path / name / "bake.toml").touch()
        programs.bake_open_scene(out=out)
    (tmp_path / "theirs").rename(tmp_path / "elsewhere")
    moved = (tmp_path / "ours").rename(tmp_path / "moved")
    (moved / "assets/scenes/ours.blend").rename(moved / "assets/scenes/new.blend")
    assert "Removed ours" in programs.run("bake", moved, "--out", out).stderr
    assert set(json.loads((out / "manifest.json").read_text())["scenes"]) == {"new", "theirs"}


def test_a_refused_replacement_does_not_take_the_name(good, tmp_path):
    out, first = tmp_path / "out", scenes.save(tmp_path / "a/l.blend")
    programs.bake_open_scene(out=out)
    crate().is_holdout = True
    programs.run("bake", scenes.save(tmp_path / "b/l.blend"), "--out", out, "--replace", status=1)
    assert status(first, "--out", out) == "baked"


def read_terminal(reader):
    """All that was written to a terminal that has been closed. One read gives at most 4 KB."""
    pieces = []
    with contextlib.suppress(OSError):
        while piece := os.read(reader, 1 << 16):
            pieces.append(piece)
    os.close(reader)
    return b"".join(pieces).decode()


def test_names_start_no_command_and_drive_no_terminal(good, tmp_path):
    crate("a\n::error::b\r::warning::c ##[error]d").is_holdout = True
    level = scenes.save(tmp_path / "levels" / "::error::\x1b[2J.blend")
    reader, terminal = os.openpty()
    environment = programs.ENVIRONMENT | {
        "GITHUB_ACTIONS": "true",
        "GITHUB_WORKSPACE": str(tmp_path),
    }
    command = [programs.FOLDER / "bake", "--draft", level]
    subprocess.run(command, stderr=terminal, env=environment, cwd=level.parent, timeout=200)
    os.close(terminal)
    said = read_terminal(reader)
    said += programs.run("bake", "inspect", level.with_name("baked")).stdout
    said += programs.run(
        "hulken-server", "--baked", level.with_name("baked"), "--map=x", status=2
    ).stderr
    [annotation] = [line for line in said.splitlines() if line.lstrip().startswith("::")]
    assert annotation.startswith("::warning file=levels/%3A%3Aerror%3A%3A\\u{1b}[2J.blend,title=")
    assert "\x1b[2J.blend" not in said
    assert "\x1b[2J " not in said
    assert "##[" not in said


def test_a_mistyped_map_gets_a_suggestion(good):
    programs.bake_open_scene()
    done = programs.run("hulken-server", "--baked", good.with_name("baked"), "--map=levl", status=2)
    assert 'Did you mean "level"?' in done.stderr


class Make:
    def __init__(self, folder, flags=""):
        self.folder = folder
        recipe = f"'{programs.FOLDER / 'bake'}' {flags} --depfile baked/bake.d"
        (folder / "Makefile").write_text(
            f"baked/manifest.json:\n\t{recipe}\n-include baked/bake.d\n"
        )
        self.run()

    def run(self):
        assert (self._make(), self._make("--question")) == (0, 0)

    def notices(self, changed):
        """Whether it would bake, were `changed` alone newer than the manifest."""
        before = changed.stat()
        later = (self.folder / "baked/manifest.json").stat().st_mtime + 2
        os.utime(changed, (later, later))
        answer = self._make("--question")
        os.utime(changed, ns=(before.st_atime_ns, before.st_mtime_ns))
        return answer == 1

    def _make(self, *flags):
        options = {"cwd": self.folder, "env": programs.ENVIRONMENT, "capture_output": True}
        return subprocess.run(["make", *flags], timeout=200, **options).returncode


def test_make_follows_files_of_any_name_and_every_folder_of_scenes(tmp_path):
    scenes.new_level()
    scenes.save(tmp_path / "assets/scenes/level.blend")
    (tmp_path / "bake.toml").touch()
    names = [f"a{letter}b.png" for letter in "=:;|%*[($# \t"]
    for name in names:
        textured(f"../textures/{name}")
    (inner := tmp_path / "assets/scenes/act 1/caves").mkdir(parents=True)
    (unused := tmp_path / "assets/textures/axb.png").touch()
    scenes.save()
    make = Make(tmp_path)
    assert [name for name in names if not make.notices(unused.with_name(name))] == []
    assert make.notices(inner)
    assert not make.notices(unused)


def test_make_waits_for_a_file_that_a_draft_went_without(good, tmp_path):
    textured("art/wood.png")
    (tmp_path / "art/wood.png").unlink()
    scenes.save()
    assert Make(tmp_path, "--draft level.blend").notices(tmp_path / "art")
