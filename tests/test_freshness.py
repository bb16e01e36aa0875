"""A bake is fresh only while all that it read, and the Blender that read it, are as they were."""

import shutil
import sys

import bpy
import programs
import pytest
import scenes
import stand_ins
from commands import NO_BLENDER, bake, complaint, status
from faults.dependencies import TRIANGLE, bake_on_disk, computed_path, font, importer, sign, string
from faults.sounds import gravel, speaker, write_silence
from faults.table import beside, crate


def sequence():
    """The scene stands at its third frame."""
    for frame in (1, 2, 3):
        picture = scenes.picture(f"hills_{frame:02}.png", [[40 * frame]])
    picture.source, picture.filepath_raw = "SEQUENCE", "//hills_01.png"
    texture = bpy.data.textures.new("Hills", "IMAGE")
    texture.image, texture.image_user.frame_duration = picture, 3
    crate().modifiers.new("Hills", "DISPLACE").texture = texture
    bpy.context.scene.frame_set(3)


def test_each_kind_of_file_makes_it_stale_and_is_in_the_depfile(level):
    scenes.square()
    sequence()
    folder = bake_on_disk(crate("Baked"))
    tree, path = importer(crate("Imported"))
    path.default_value = ""
    tree.links.new(string(tree, "//wall.obj"), path)
    sign().font = font()
    scenes.save()
    # The sequence displaces its crate over time.
    [finding] = bake(level, "--depfile", beside("bake.d"))["level"]["findings"]
    assert (finding["code"], finding["datablock"]) == ("animation", "Crate")
    listed = beside("bake.d").read_text()
    assert all(name in listed for name in ("hills_03.png", "wall.obj", "sign.woff2", "bakes/"))

    edits = {
        "hills_03.png": stand_ins.png((1, 1), 8, 0, [b"\xff"]),
        "wall.obj": 2 * TRIANGLE.encode(),
        "sign.woff2": b"?",
    }
    for name, content in edits.items():
        before = beside(name).read_bytes()
        beside(name).write_bytes(content)
        assert "no-such-blender" in complaint(level, env=NO_BLENDER), name
        beside(name).write_bytes(before)
        assert status(level, env=NO_BLENDER) == "fresh"
    added = next(folder.iterdir()) / "later.json"
    added.touch()
    assert "no-such-blender" in complaint(level, env=NO_BLENDER)
    added.unlink()
    assert status(level, env=NO_BLENDER) == "fresh"
    shutil.rmtree(folder)
    assert "no-such-blender" in complaint(level, env=NO_BLENDER)


@pytest.mark.parametrize("build", [speaker, gravel])
def test_a_sound_makes_it_stale_and_is_in_the_depfile(level, build):
    scenes.square()
    build()
    assert status(scenes.save(), "--depfile", beside("bake.d")) == "baked"
    assert "hum.wav" in beside("bake.d").read_text()
    assert status(level, env=NO_BLENDER) == "fresh"
    write_silence(frames=100)
    assert "no-such-blender" in complaint(level, env=NO_BLENDER)


def test_a_scene_that_computes_a_path_is_never_fresh(level):
    scenes.square()
    computed_path(*importer(crate()), "//wall.obj")
    assert status(scenes.save(), "--depfile", beside("bake.d")) == "baked"
    assert "bake.d.failed" in beside("bake.d").read_text()
    assert "no-such-blender" in complaint(level, env=NO_BLENDER)


@pytest.mark.parametrize(("patch", "fresh"), [(0, True), (1, False)])
def test_another_version_of_blender_makes_it_stale(level, patch, fresh):
    scenes.square()
    wrapper = f'#!/bin/sh\nexec "{sys.executable}" "$@"'
    program = stand_ins.program(beside("stand-in-blender"), wrapper)
    assert status(scenes.save(), "--blender", program) == "baked"
    # It is updated where it stands. A stand-in crashes if it is asked to read the scene.
    major, minor, own = bpy.app.version
    stand_ins.blender(level.parent, (major, minor, own + patch))
    outcome = bake(level, "--blender", program, status=0 if fresh else 2)["level"]
    assert outcome["status"] == ("fresh" if fresh else "refused")


def test_the_bakes_fingerprint_covers_the_versions_of_its_libraries():
    builds = programs.FOLDER.glob("build/bake-*/output")
    newest = max(builds, key=lambda output: output.stat().st_mtime)
    assert "rerun-if-changed=../Cargo.lock" in newest.read_text()
