"""A rig as a guard, a guide or the project's model: how it is drawn, hit and felled."""

import math

import bpy
import gltf
import numpy as np
import programs
import pytest
import scenes
from keyframes import key
from likeness import Error, eevee_picture, node, show
from open_level import bake_cleanly
from pytest import approx
from wiring import node as marker
from wiring import rehearse, step

from tools import mannequin

FPS = mannequin.CYCLE
EYE_HEIGHT = 1.65
KNIGHT = programs.SHARED / "models/kaykit_knight/Knight.glb"


def white():
    material = scenes.material()
    show(material, node(material, "Emission", {"Color": (1, 1, 1, 1)}))
    return material


@pytest.fixture
def ground(level):
    """Nothing lights it, so only what glows is seen."""
    scenes.square(side=200)
    bpy.data.objects["Spawn"].location = (0, -60, 0.1)
    scene = bpy.context.scene
    scene.frame_end, scene.eevee.use_shadows = FPS, False
    scene.eevee.gi_cubemap_resolution = scene.world.probe_resolution = "128"


def character(kind="guide", scale=1, **properties):
    """At the origin. Returns its Empty and its armature."""
    home = marker("Character", character=kind, **properties)
    rig = mannequin.add(white())
    rig.parent, rig.scale = home, (scale,) * 3
    return home, rig


def in_the_game(baked, seconds, eye, look_at):
    options = "--fov=30", f"--time={seconds}"
    return programs.screenshot(baked, *options, eye=eye, look_at=look_at, size=(128, 128))


def in_eevee(frame, eye, look_at):
    return eevee_picture(eye, look_at, 30, (128, 128), 16, frame=frame)


def test_a_guide_is_its_own_rig_in_its_standing_action(ground):
    home, _ = character()
    # A character stands this far above the ground.
    home.location.z, home.rotation_euler.z = 0.004, 0.4
    baked = bake_cleanly()
    view = (0, 3, 1.5), (0, 0, 1.5)
    frames = (1, 7, 19)
    truths = [in_eevee(frame, *view) for frame in frames]
    for frame, truth in zip(frames, truths, strict=True):
        shot = in_the_game(baked, (frame - 1) / FPS, *view)
        assert Error.between(shot, truth).is_alike, frame
        assert sum(Error.between(shot, each).is_alike for each in truths) == 1


@pytest.mark.parametrize("action", ["Walk", "Run"])
def test_a_guard_that_walks_plays_the_action_that_is_named_for_that(ground, action):
    home, rig = character("guard", target=marker("Far", (0, 20, 0)))
    rig["hulken_action_walk"] = rig["hulken_action_run"] = action
    baked = bake_cleanly()
    times = (2.25, 2.5)
    after = rehearse(baked, *map(step, np.diff([0, *times]).tolist()))
    rig.animation_data.action = bpy.data.actions[action]
    shots, truths = [], []
    for seconds, each in zip(times, after, strict=True):
        home.location = each["characters"][0]["feet"]
        assert home.location.y > 2
        view = [tuple(np.add(home.location, (x, 0, 0.9))) for x in (4, 0)]
        shots.append(in_the_game(baked, seconds, *view))
        truths.append(in_eevee(1 + round(seconds % 1 * FPS), *view))
    alike = [[Error.between(shot, truth).is_alike for truth in truths] for shot in shots]
    assert alike == [[True, False], [False, True]]


def assert_plays_as_in_eevee(view):
    baked, frames = bake_cleanly(), (1, 19)
    truths = [in_eevee(frame, *view) for frame in frames]
    shots = [in_the_game(baked, (frame - 1) / FPS, *view) for frame in frames]
    alike = [[Error.between(shot, truth).is_alike for truth in truths] for shot in shots]
    assert alike == [[True, False], [False, True]]


def test_a_characters_keyed_children_and_shape_keys_loop_and_its_unkeyed_bones_stay_posed(ground):
    home, rig = character()
    home.location.z = 0.004
    [skin] = rig.children
    skin.shape_key_add()
    wide = skin.shape_key_add()
    for point in wide.data:
        point.co.x *= 1.5
    key(wide, "value", {1: 0, FPS: 1})
    sign = scenes.box("Sign", (0, 0, 2.2), (1.5, 0.1, 0.2), skin.active_material)
    sign.parent = rig
    key(sign, "rotation_euler", {1: 0, FPS: 0.5}, index=1)
    unkey(rig.pose.bones["RightArm"])
    rig.pose.bones["RightArm"].rotation_quaternion = (1, 0.5, 0, 0)
    assert_plays_as_in_eevee(((0, 6, 1.4), (0, 0, 1.4)))


def unkey(bone):
    for action in bpy.data.actions:
        curves = action.layers[0].strips[0].channelbags[0].fcurves
        for curve in [each for each in curves if each.data_path.startswith(bone.path_from_id())]:
            curves.remove(curve)


def as_prefab(rig):
    prefab = scenes.prefab()
    for each in (rig, *rig.children):
        bpy.context.scene.collection.objects.unlink(each)
        prefab.objects.link(each)
    rig.parent = None
    return prefab


def test_a_characters_prefab_that_is_also_scenery_plays_its_active_action_there(ground):
    home, rig = character()
    home.location.x = 30
    rig.animation_data.action = bpy.data.actions["Run"]
    prefab = as_prefab(rig)
    scenes.instance(prefab).parent = home
    scenes.instance(prefab)
    assert_plays_as_in_eevee(((4, 0, 0.9), (0, 0, 0.9)))


def shooting_at(x, z):
    """A player who stands 5 m behind the origin, and fires at a point in the plane Y = 0."""
    pitch = math.degrees(math.atan2(z - EYE_HEIGHT, 5))
    return {"at": [x, -5, 0], "pitch": pitch, "buttons": ["fire"]}


STANDING_STILL = "wait 60 stand none wait | fall 60 limp fall fall"


@pytest.mark.parametrize(
    ("scale", "x", "z", "is_hit"),
    [
        pytest.param(1, 0.6, mannequin.SHOULDER_HEIGHT, True, id="outstretched_arm"),
        pytest.param(1, 0.28, 1.1, False, id="under_the_arm"),
        pytest.param(1, 0, 0.4, False, id="between_the_legs"),
        pytest.param(1, 0.12, 0.3, True, id="shin"),
        pytest.param(0.5, 0, 1.2, False, id="over_a_dwarf"),
        pytest.param(1.5, 0, 2.1, True, id="chest_of_a_giant"),
    ],
)
def test_a_shot_hits_what_is_drawn(ground, scale, x, z, is_hit):
    character("guard", scale, states=STANDING_STILL)
    _, after = rehearse(
        bake_cleanly(), step(0.5, {"at": [x, -5, 0]}), step(0.05, shooting_at(x, z))
    )
    assert after["characters"][0]["health"] == (80 if is_hit else 100)


def extent(picture, metres):
    """The width of what is white in a picture that is so many metres across, and its height."""
    rows, columns = np.nonzero(picture[..., 0] > 128)
    return np.array([np.ptp(columns), np.ptp(rows)]) * metres / len(picture)


@pytest.mark.parametrize("scale", [0.6, 1])
def test_it_falls_as_a_ragdoll_of_its_own_size_and_its_skin_goes_with_that(ground, scale):
    character("guard", scale, states="wait 1 stand none fall | fall 60 limp fall fall")
    baked = bake_cleanly()
    far = 20
    view = (far, -0.5, 0.5), (0, -0.5, 0.5)

    def seen(seconds):
        options = f"--fov={math.degrees(2 * math.atan(2 / far))}", f"--time={seconds}"
        shot = programs.screenshot(baked, *options, eye=view[0], look_at=view[1], size=(200, 200))
        return extent(shot, 4)

    assert seen(0)[1] == approx(1.81 * scale, abs=0.05)
    length, height = seen(6)
    assert height < 0.5 * scale
    assert 0.9 * scale < length < 2.1 * scale, "it lies straight, or folded at the hips"


def test_a_prefab_of_a_rig_under_a_characters_empty_is_that_character(ground):
    home, rig = character(states=STANDING_STILL)
    scenes.instance(as_prefab(rig)).parent = home
    arm = shooting_at(0.6, mannequin.SHOULDER_HEIGHT)
    _, after = rehearse(bake_cleanly(), step(0.5, {"at": arm["at"]}), step(0.05, arm))
    assert after["characters"][0]["health"] == 80


def test_the_projects_model_is_every_players_rig(tmp_path):
    (tmp_path / "bake.toml").write_text('dummy = "model.blend"\n')
    scenes.new_level()
    bpy.data.objects.remove(bpy.data.objects["Spawn"])
    mannequin.add(white())
    scenes.save(tmp_path / "model.blend")
    scenes.new_level()
    scenes.square(side=200)
    programs.run("bake", scenes.save(tmp_path / "level.blend"))
    for (x, z), health in {(0.6, mannequin.SHOULDER_HEIGHT): 80, (0, 0.4): 100}.items():
        target, shooter = {"at": [0, 0, 0]}, shooting_at(x, z)
        script = step(0.5, target, {"at": shooter["at"]}), step(0.05, {}, shooter)
        assert rehearse(tmp_path / "baked", *script)[1]["players"][0]["health"] == health


if KNIGHT.exists():

    def test_the_knight_is_a_character_after_one_command(tmp_path):
        project = tmp_path
        (project / "bake.toml").touch()
        done = gltf.run_import(KNIGHT, project, "--licence", "CC0-1.0", "--character")
        for chosen in ('"Idle" to stand', '"Walking_A" to walk', '"Running_A" to run'):
            assert chosen in done.stderr
        scenes.new_level()
        scenes.square(side=200)
        programs.run("bake", scenes.save(project / "level.blend"))
        # Its helmet is wider than the template's whole body.
        script = step(0.5, {"at": [0, 0, 0]}, {"at": [0.3, -5, 0]})
        after = rehearse(project / "baked", script, step(0.05, {}, shooting_at(0.3, 1.4)))
        assert after[1]["players"][0]["health"] == 80
