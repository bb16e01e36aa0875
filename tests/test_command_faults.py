"""Whatever goes wrong, `bake` says what, and the last good folder stays whole."""

import json
import resource
import shutil
import signal
import subprocess
import sys

import bpy
import programs
import pytest
import scenes
import stand_ins
from commands import (
    NO_BLENDER,
    bake,
    complaint,
    has_ended,
    published,
    started,
    status,
    text_of,
)
from faults.table import crate, textured
from running import until

# A stand-in that starts a child, notes both process ids, and never answers.
HANG = """import subprocess
child = subprocess.Popen(["sleep", "200"])
open({note!r}, "w").write(f"{{os.getpid()}} {{child.pid}}\\n")
time.sleep(200)"""


@pytest.fixture
def baked(level):
    """The folder of a level that has been baked in process, and so has no stamp."""
    scenes.square()
    textured()
    scenes.save()
    programs.bake_open_scene()
    return level.with_name("baked")


@pytest.mark.parametrize(
    ("program", "said"),
    [
        (None, "No such file"),
        ("#!/bin/sh\necho 'libGL.so.1: cannot open' >&2; exit 127", "libGL.so.1"),
        (f'#!/bin/sh\nexec "{sys.executable}" -S "$@"', "cannot import bpy"),
    ],
)
def test_a_blender_that_does_not_start(level, program, said):
    path = level.with_name("blender")
    if program:
        stand_ins.program(path, program)
    message = complaint(level, "--blender", path)
    assert str(path) in message
    assert said in message


@pytest.mark.parametrize(
    ("pin", "version", "accepted"),
    [
        (None, (4, 5, 3), False),
        (None, (6, 0, 0), True),
        ("5.2", (5, 2, 7), True),
        ("5.2", (5, 3, 0), False),
        ("\ufeff5.2.0\r\n", (5, 2, 0), True),
        ("5.2.0", (5, 2, 1), False),
    ],
)
def test_the_pin_decides_which_blender_is_used(level, pin, version, accepted):
    if pin:
        level.with_name("blender.pin").write_text(pin)
    message = complaint(level, "--blender", stand_ins.blender(level.parent, version))
    # A stand-in that is accepted goes on to crash.
    assert ("blender-failed" in message) == accepted
    assert ("it is Blender {}.{}.{}".format(*version) in message) != accepted


def test_no_blender_anywhere(level):
    level.with_name("blender.pin").write_text("99.9")
    empty = {"HULKEN_BLENDER": "", "PATH": "", "HOME": str(level.parent), "XDG_CACHE_HOME": ""}
    assert "found no Blender 99.9" in complaint(level, "--no-install", env=empty)


def test_a_crash_keeps_the_last_bake_and_does_not_stop_the_next_file(level, baked):
    before, other = published(baked), shutil.copy(level, level.with_name("other.blend"))
    outcomes = bake(level, other, "--blender", stand_ins.blender(level.parent), status=2)
    assert [each["findings"][0]["code"] for each in outcomes.values()] == ["blender-failed"] * 2
    assert published(baked) == before


def test_a_hung_blender_is_ended_with_its_children(level):
    note = level.with_name("processes")
    blender = stand_ins.blender(level.parent, then=HANG.format(note=str(note)))
    message = complaint(level, "--blender", blender, "--timeout", 3)
    assert '"level.blend" made Blender hang' in message
    until(lambda: all(map(has_ended, note.read_text().split())))


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda _: b"", "is not a .blend"),
        (lambda _: b"version https://git-lfs.github.com/spec/v1", "git lfs pull"),
        (lambda whole: whole[: len(whole) // 2], "cannot be opened by Blender"),
    ],
)
def test_a_file_that_is_not_a_whole_blend_is_refused(level, spoil, said):
    level.write_bytes(spoil(level.read_bytes()))
    message = complaint(level, status=1)
    assert '"level.blend"' in message
    assert said in message


@pytest.mark.parametrize("moment", ["starting", "encoding", "writing"])
def test_a_kill_leaves_the_old_bake_or_the_new(level, baked, moment):
    known = set(baked.rglob("*"))
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=100, y_subdivisions=100, location=(0, 0, -1))
    source = scenes.save().read_bytes()
    watched = {"encoding": baked / ".cache/assets", "writing": baked}.get(moment)
    with started(level):
        # Each moment is soon over.
        until(lambda: not watched or set(watched.iterdir()) - known, pause=0.01)
    programs.run("bake", "verify", baked)
    assert programs.inspect(baked)["triangles"] in (14, 20014)
    assert level.read_bytes() == source
    programs.bake_open_scene()
    assert programs.inspect(baked)["triangles"] == 20014
    assert len(published(baked)) == 3


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_bake_leaves_no_blender_and_no_temporary_folder(level, monkeypatch, how):
    note, temporary = level.with_name("processes"), level.with_name("temporary")
    temporary.mkdir()
    monkeypatch.setitem(programs.ENVIRONMENT, "TMPDIR", str(temporary))
    blender = stand_ins.blender(level.parent, then=HANG.format(note=str(note)))
    with started(level, "--blender", blender) as process:
        both = until(lambda: text_of(note)).split()
        assert len(both) == 2
        assert list(temporary.iterdir())
        process.send_signal(how)
        until(lambda: all(map(has_ended, both)) and not list(temporary.iterdir()))


def test_bakes_at_once_all_land(level, baked):
    other = shutil.copy(level, level.with_name("other.blend"))
    with started(level) as first, started(other) as second:
        programs.bake_open_scene(force=True)
        assert (first.wait(200), second.wait(200)) == (0, 0)
    assert "6 archives" in programs.run("bake", "verify", baked).stderr


def test_a_source_saved_in_mid_bake_is_baked_again(level, baked):
    old = level.read_bytes()
    crate("Another")
    newer = shutil.copy(scenes.save(), level.with_name("newer"))
    level.write_bytes(old)
    script = level.with_name("saving.py")
    script.write_text(
        "import os, runpy, sys, bpy\n"
        "@bpy.app.handlers.persistent\n"
        "def save(*_):\n"
        f"    if os.path.exists({str(newer)!r}): os.replace({str(newer)!r}, {str(level)!r})\n"
        "bpy.app.handlers.load_post.append(save)\n"
        "runpy.run_path(sys.argv[3], run_name='__main__')\n"
    )
    wrapper = f'#!/bin/sh\nexec "{sys.executable}" "{script}" "$@"'
    assert status(level, "--blender", stand_ins.program(level.with_name("b"), wrapper)) == "baked"
    assert programs.inspect(baked)["triangles"] == 2 + 24


def test_a_folder_that_cannot_be_written(level, baked):
    assert f"cannot write to {level}" in complaint(level, "--out", level / "baked")


def test_a_disk_that_fills_up_keeps_the_last_bake(level, baked):
    def limit_file_sizes():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    before = published(baked)
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=100, y_subdivisions=100, location=(0, 0, -1))
    with started(scenes.save(), preexec_fn=limit_file_sizes, stderr=subprocess.PIPE) as process:
        assert f"cannot write {baked}" in process.stderr.read()
        assert process.wait() == 2
    assert published(baked) == before


def test_a_missing_manifest_is_told_and_baked_again(level, baked):
    before = published(baked)
    (baked / "manifest.json").unlink()
    assert "Run `bake` first" in complaint("verify", baked)
    assert status(level) == "baked"
    assert published(baked) == before


def flipped(content):
    return content[:-9] + bytes([content[-9] ^ 1]) + content[-8:]


@pytest.mark.parametrize(
    ("pattern", "spoil", "said"),
    [
        ("*.hbs", flipped, "does not match the hash"),
        ("*.hbw", lambda whole: whole[:-1], "bytes, and should have"),
        ("*.hbw", lambda _: b"", "not a hulken archive"),
        ("*.hbs", None, "missing"),
        ("*.hbs", lambda whole: whole[:12] + b"\x63" + whole[13:], "format version 99"),
        ("manifest.json", lambda whole: whole[:40], "damaged"),
        ("manifest.json", lambda whole: whole.replace(b'"level-', b'"../level-'), "damaged"),
    ],
)
def test_damage_is_named_and_the_next_bake_mends_it(baked, pattern, spoil, said):
    before, [file] = published(baked), baked.glob(pattern)
    file.write_bytes(spoil(before[file.name])) if spoil else file.unlink()
    for command in ("verify", "inspect"):
        message = complaint(command, baked, status=1)
        assert file.name in message
        assert said in message
    programs.bake_open_scene()
    assert published(baked) == before


def test_a_stamp_does_not_vouch_for_a_damaged_folder_or_cache(level, baked):
    assert status(level) == "baked"
    before = published(baked)
    assert status(level, env=NO_BLENDER) == "fresh"
    for file in (*baked.glob("*.hbw"), *baked.glob(".cache/assets/*")):
        file.write_bytes(flipped(file.read_bytes()))
    assert status(level) == "baked"
    assert published(baked) == before
    for stamp in baked.glob(".cache/*.stamp"):
        stamp.write_text("{")
    assert "no-such-blender" in complaint(level, env=NO_BLENDER)


def test_a_newer_hulkens_folder_is_not_touched(level, baked):
    (baked / "manifest.json").write_text(json.dumps({"version": 99, "maps": []}))
    before = published(baked)
    crate("Another")
    scenes.save()
    assert "Update hulken" in complaint("verify", baked, status=1)
    assert "Update hulken" in complaint(level, status=1)
    assert published(baked) == before
