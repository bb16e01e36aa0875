"""`bake --watch`, and the many ways in which a source can change."""

import json
import re
import shutil
from contextlib import contextmanager

import bpy
import programs
import pytest
import rooms
import scenes
import stand_ins
from commands import started, text_of
from faults.table import crate, textured
from running import until
from wiring import role

pytestmark = pytest.mark.real_time


def picture(shade):
    return stand_ins.png((1, 1), 8, 0, [bytes([shade])])


def folder_with(folder, content):
    folder.mkdir(parents=True)
    (folder / "wood.png").write_bytes(content)
    return folder


@pytest.fixture
def wood(level):
    """The texture of a saved level, two folders below it."""
    scenes.square()
    textured()
    folder = folder_with(level.parent / "art" / "textures", picture(1))
    bpy.data.images["wood.png"].filepath_raw = "//art/textures/wood.png"
    scenes.save()
    return folder / "wood.png"


@contextmanager
def watching(path, log):
    """Gives a function that waits until it is idle, with the scenes named good or refused."""
    errors = log.with_suffix(".errors")

    def statuses():
        lines = text_of(log).split("\n")[:-1]
        is_idle = text_of(errors).endswith("Ctrl-C stops.\n")
        newest = json.loads(lines[-1])["scenes"] if lines and is_idle else {}
        return {name: scene["status"] for name, scene in newest.items()}

    def comes_to(**wanted):
        def reached():
            # Not by status: a change that is seen twice is baked, and then found fresh.
            seen = statuses()
            return {name: status != "refused" for name, status in seen.items()} == wanted and seen

        return until(reached)

    with (
        log.open("w") as out,
        errors.open("w") as said,
        started(path, "--watch", "--json", stdout=out, stderr=said),
    ):
        yield comes_to


def test_it_bakes_on_each_save_and_outlasts_a_refusal(level, wood):
    with watching(level, level.with_name("log")) as comes_to:
        comes_to(level=True)
        wood.unlink()
        comes_to(level=False)
        wood.write_bytes(picture(9))
        comes_to(level=True)
        crate("Another")
        scenes.save()
        until(lambda: programs.inspect(level.with_name("baked"))["triangles"] == 2 + 24)


def test_it_follows_a_folder_that_is_deleted_and_made_again(level, wood):
    with watching(level, level.with_name("log")) as comes_to:
        comes_to(level=True)
        shutil.rmtree(wood.parent)
        comes_to(level=False)
        folder_with(wood.parent, picture(1))
        assert comes_to(level=True) == {"level": "fresh"}
        wood.write_bytes(b"?")
        comes_to(level=False)


def test_it_follows_folders_that_come_and_go_whole(level, wood):
    spare = folder_with(level.with_name("spare"), picture(2))
    broken = folder_with(level.with_name("broken") / "textures", b"?").parent
    art = wood.parent.parent
    with watching(level, level.with_name("log")) as comes_to:
        comes_to(level=True)
        shutil.rmtree(wood.parent)
        comes_to(level=False)
        spare.rename(wood.parent)
        comes_to(level=True)
        art.rename(level.with_name("old"))
        broken.rename(art)
        comes_to(level=False)


def test_it_follows_a_symbolic_link(level, wood):
    target = folder_with(level.with_name("store"), picture(2)) / "wood.png"
    wood.unlink()
    wood.symlink_to(target)
    with watching(level, level.with_name("log")) as comes_to:
        comes_to(level=True)
        target.write_bytes(b"?")
        comes_to(level=False)


def test_it_takes_up_and_drops_the_scenes_of_a_plain_folder(level, wood):
    with watching(level.parent, level.with_name("log")) as comes_to:
        comes_to(level=True)
        second = shutil.copy(level, level.with_name("second.blend"))
        comes_to(level=True, second=True)
        second.unlink()
        comes_to(level=True)


def test_it_outlasts_a_project_that_cannot_be_read(level, wood):
    log, settings = level.with_name("log"), level.with_name("bake.toml")
    with watching(level, log) as comes_to:
        comes_to(level=True)
        settings.write_text("[")
        until(lambda: "bake.toml" in text_of(log.with_suffix(".errors")))
        wood.write_bytes(b"?")
        settings.unlink()
        comes_to(level=False)


def test_a_level_is_published_with_its_last_light_and_then_gets_a_rough_and_a_final_one(level):
    def steps():
        return re.findall(
            r"^(Baked|Lit level roughly|Lit)", text_of(log.with_suffix(".errors")), re.M
        )

    rooms.room((-3, -3, 0), (3, 3, 3))
    lamp = scenes.light("POINT", 100, (0, 0, 2))
    bpy.context.scene.eevee.use_raytracing = True
    scenes.save()
    log, baked = level.with_name("log"), level.with_name("baked")
    with watching(level, log) as comes_to:
        comes_to(level=True)
        first = programs.inspect(baked)
        lamp.location.x = 1
        scenes.save()
        until(lambda: len(steps()) == 6)
    assert steps() == ["Baked", "Lit level roughly", "Lit"] * 2
    programs.run("bake", level, "--out", level.with_name("cold"))
    last, cold = programs.inspect(baked), programs.inspect(level.with_name("cold"))
    assert first["light_hash"] != last["light_hash"] == cold["light_hash"]


def test_a_level_is_published_before_its_routes_are_found(level):
    scenes.square()
    role(scenes.box("Health", (0, 5, 9)), pickup=True)
    scenes.save()
    log = level.with_name("log")
    with watching(level, log) as comes_to:
        comes_to(level=True)
    said = text_of(log.with_suffix(".errors"))
    assert said.index("Baked level") < said.index("[unreachable]") < said.index("Routed level")
