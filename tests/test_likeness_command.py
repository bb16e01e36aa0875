"""`bake compare`, as its users run it."""

import json

import bpy
import numpy as np
import programs
import pytest
import rooms
import scenes
from likeness import Error, node, show
from PIL import Image

RED, BLUE = (255, 0, 0), (0, 0, 255)


def wall(colour, at):
    made = scenes.material()
    show(made, node(made, "Emission", {"Color": (*np.divide(colour, 255), 1)}))
    return scenes.box(at=at, size=(2, 2, 2), material=made)


@pytest.fixture
def quick(level):
    """A level that EEVEE is quick to render."""
    scene = bpy.context.scene
    scene.eevee.use_shadows = False
    scene.eevee.gi_cubemap_resolution = scene.world.probe_resolution = "128"
    return level


def thirds(path):
    return np.hsplit(np.asarray(Image.open(path)).astype(int), 3)


def test_it_looks_from_the_spawn_whatever_the_files_camera_and_output(quick, tmp_path):
    bpy.data.objects["Spawn"].rotation_euler.z = np.pi / 2
    wall(RED, (-4, 0, 2.15))
    wall(BLUE, (-4, 2.5, 3))
    scene = bpy.context.scene
    scene.timeline_markers.new("Cut").camera = scenes.add("Camera", bpy.data.cameras.new("Camera"))
    scene.render.image_settings.file_format = "OPEN_EXR"
    scene.render.resolution_percentage, scene.render.film_transparent = 25, True
    before = scenes.save().read_bytes()
    done = programs.run("bake", "compare", quick, "--size=160x96", "--samples=4", cwd=tmp_path)
    game, eevee, difference = thirds(tmp_path / "level-compare.png")
    assert game.shape == (96, 160, 3)
    assert tuple(eevee[48, 80]) == RED
    assert tuple(eevee[30, 135]) == BLUE
    error = Error.between(game, eevee)
    assert error.is_alike
    assert (difference == np.minimum(4 * np.abs(game - eevee), 255)).all()
    assert "level-compare.png" in done.stdout
    assert f"mean error {error.mean:.2f}/255; {error.far_off:.2%} of values" in done.stdout
    assert quick.read_bytes() == before
    assert not (tmp_path / "baked").exists()


@pytest.mark.parametrize(("flags", "engine"), [((), "cycles"), (("--engine=eevee",), "eevee")])
def test_a_scene_with_bounced_light_is_compared_with_cycles(quick, tmp_path, flags, engine):
    """EEVEE lights a sealed room with the sky, and Cycles does not."""
    rooms.room((-3, -3, 0), (3, 3, 3))
    rooms.sky(1, 1, 1)
    bpy.context.scene.render.engine = "CYCLES"
    options = ("--size=32x32", "--samples=1", "--json", *flags)
    result = json.loads(
        programs.run("bake", "compare", scenes.save(), *options, cwd=tmp_path).stdout
    )
    assert result["engine"] == engine
    assert result["mean_error"] < 1 if engine == "cycles" else result["mean_error"] > 150


def not_drawn(made):
    """White in the open, where a draft has black."""
    return node(made, "AmbientOcclusion")


def test_a_refused_scene_is_compared_as_a_draft(quick, tmp_path):
    made = scenes.material()
    scenes.square(material=show(made, not_drawn(made)))
    wall(RED, (0, 4, 0))
    scenes.save()
    out = tmp_path / "seen.png"
    view = ("--eye=0,0,9", "--look-at", "0,0,-1", "--fov=90", "--size=48x48", "--samples=1")
    done = programs.run("bake", "compare", quick, *view, "--out", out, "--json")
    result, (game, eevee, _) = json.loads(done.stdout), thirds(out)
    assert "node-not-drawn" in done.stderr
    assert (result["draft"], result["picture"]) == (True, str(out))
    assert tuple(game[12, 24]) == tuple(eevee[12, 24]) == RED
    error = Error.between(game, eevee)
    assert not error.is_alike
    assert result["mean_error"] == pytest.approx(error.mean)
    assert result["share_far_off"] == pytest.approx(error.far_off)


def test_a_tour_finds_what_the_spawn_does_not_show(quick, tmp_path):
    wall(RED, (0, 4, 2))
    # Only the game's draft lacks this pattern, which lies behind a wall behind the spawn.
    made = scenes.material("Tiles")
    scenes.box(at=(0, -12, 2), size=(3, 3, 3), material=show(made, not_drawn(made)))
    wall(BLUE, (0, -5, 2)).scale = (3, 0.1, 3)
    scenes.save()
    flags = ("--size=64x48", "--samples=2", "--draft", "--max-error=4")
    programs.run("bake", "compare", quick, *flags, cwd=tmp_path)
    done = programs.run(
        "bake", "compare", quick, *flags, "--tour", "--views=4", "--json", status=1, cwd=tmp_path
    )
    result = json.loads(done.stdout)
    errors = [view["mean_error"] for view in result["views"]]
    assert (len(errors), result["material"]) == (4, "Tiles")
    assert errors[0] < 4 < result["mean_error"] == max(errors)
    assert result["material_share"] > 0.8
    game, eevee, _ = thirds(result["picture"])
    assert Error.between(game, eevee).mean == pytest.approx(result["mean_error"])
    assert "--max-error is 4" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--eye=1,2", "--look-at=0,0,0"], "three numbers"),
        (["--eye=1,2,nan", "--look-at=0,0,0"], "three numbers"),
        (["--eye=1,2,3"], "--look-at"),
        (["--eye=1,2,3", "--look-at=1,2,3"], "the same as --eye"),
        (["--size=0x9"], "two sides"),
        (["--max-error=-1"], "from 0 to 255"),
        (["--tour", "--eye=1,2,3", "--look-at=0,0,0"], "cannot be used with"),
        (["--fov=180"], "an angle"),
        (["--hulken=./absent"], "cannot run ./absent"),
    ],
)
def test_bad_arguments_are_named(level, tmp_path, arguments, said):
    assert said in programs.run("bake", "compare", level, *arguments, status=2, cwd=tmp_path).stderr
