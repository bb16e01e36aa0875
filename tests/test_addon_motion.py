"""The add-on's fields and buttons for what moves and sounds."""

# A test names the fixtures that it imports.
# ruff: noqa: F811

import wave

import bpy
import numpy as np
import programs
import pytest
import scenes
from enabled_addon import addon, check, node, preferences, selected, shown, stored  # noqa: F401
from gltf import Model
from humanoids import humanoid
from keyframes import key
from stand_ins import fake_program


def write_sound(path):
    path.parent.mkdir(exist_ok=True)
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 44100, 0, "NONE", ""))
        file.writeframes(bytes(2000))
    return path


def speaker(name="Speaker"):
    made = scenes.add(name, bpy.data.speakers.new(name))
    path = write_sound(scenes.save().with_name("hum.wav"))
    made.data.sound = bpy.data.sounds.load(str(path))
    made.data.sound.filepath = "//hum.wav"
    return made


def keyed(made):
    key(made, "location", {1: 1, 25: 2}, index=2)
    return made


def box(name="Target"):
    return scenes.box(name, at=(4, 0, 1))


def over(child, parent=None):
    child.parent = parent or scenes.add("Target")
    return child.parent


def body(made, kind="ACTIVE", shape="BOX", **settings):
    added = scenes.rigid_body(made, kind, shape)
    for name, value in settings.items():
        setattr(added, name, value)
    return made


def marked(made, name):
    made[name] = True
    return made


def kit():
    prefab = scenes.prefab()
    scenes.box("Inner", into=prefab)
    return scenes.instance(prefab, at=(4, 0, 1))


def fading():
    material = scenes.material()
    key(scenes.principled(material).inputs["Roughness"], "default_value", {1: 0.2, 25: 1})
    return scenes.box("Target", at=(4, 0, 1), material=material)


def dimming():
    lamp = scenes.light("POINT", at=(4, 0, 1))
    key(lamp.data, "energy", {1: 10, 25: 0})
    return lamp


def compound_part():
    part = body(box())
    over(part, body(box("Whole"), shape="COMPOUND"))
    return part


# Each makes a target, and lists the kinds of actuator that take it.
TARGETS = {
    "mesh": (box, "move"),
    "text": (lambda: scenes.add("Target", bpy.data.curves.new("Sign", "FONT")), "move"),
    "mesh with a child": (lambda: over(box("Child"), box()), "move"),
    "bare empty": (lambda: scenes.add("Target"), ""),
    "empty over an empty": (lambda: over(scenes.add("Child")), ""),
    "empty over a grandchild": (lambda: over(over(box("Child"), scenes.add("Middle"))), "move"),
    "empty over a lamp": (lambda: over(scenes.light("POINT")), "move"),
    "empty over a speaker": (lambda: over(speaker()), "move"),
    "instance": (kit, "move"),
    "empty instance": (lambda: scenes.instance(scenes.prefab()), ""),
    "lamp": (lambda: scenes.light("POINT"), "move"),
    "speaker": (speaker, "move play"),
    "passive body": (lambda: body(box(), "PASSIVE", "MESH"), "move"),
    "animated body": (lambda: keyed(body(box(), kinematic=True)), "move play"),
    "body that is not dynamic": (lambda: body(box(), enabled=False), "move"),
    "active body": (lambda: body(box()), "push"),
    "keyed active body": (lambda: keyed(body(box())), "push"),
    "part of a compound": (compound_part, ""),
    "water": (lambda: marked(box(), "hulken_water"), ""),
    "pickup": (lambda: marked(box(), "hulken_pickup"), ""),
    "keyed mesh": (lambda: keyed(box()), "move play"),
    "keyed empty": (lambda: keyed(over(box("Child"))), "move play"),
    "keyed material": (fading, "move play"),
    "keyed lamp": (dimming, "move play"),
}


@pytest.mark.parametrize("name", TARGETS)
def test_a_picker_takes_the_targets_that_the_bake_takes(name):
    make, takers = TARGETS[name]
    target = make()
    node("Trigger", "sensor", "occupied")
    actuator = node("Actuator", "actuator", "move")
    actuator.hulken_input_field = "Trigger"
    for kind, field in {"move": "mover", "play": "played", "push": "body"}.items():
        actuator.hulken_actuator_field = kind
        setattr(actuator, f"hulken_{field}_field", target.name)
        is_picked = "hulken_target" in actuator
        actuator["hulken_target"] = target
        is_baked = not {"logic-link", "mover-object"} & set(check())
        assert (kind, is_picked, is_baked) == (kind, *[kind in takers] * 2)


def test_the_fields_of_a_play(addon):
    gate, _ = keyed(box("Gate")), speaker()
    play = node("Play", "actuator", "play")

    def labels():
        return [each.label for each in addon.logic_panel.shown_settings(play)]

    assert play.hulken_playback_field == "once"
    assert addon.logic_panel._is_broken(play, addon.logic.PLAYED)
    play.hulken_played_field, play.hulken_playback_field = "Gate", "while_on"
    assert stored(play) == {
        "hulken_actuator": "play",
        "hulken_target": gate,
        "hulken_play": "while_on",
    }
    assert not addon.logic_panel._is_broken(play, addon.logic.PLAYED)
    assert labels() == ["Input", "Target", "Play", addon.logic.STAY.label]
    play.hulken_played_field = "Speaker"
    assert labels() == ["Input", "Target", "Play"]
    for wrong in ("twice", [1, 2]):
        play["hulken_play"] = wrong
        assert play.hulken_playback_field == "once"
    play.hulken_actuator_field = "move"
    assert stored(play) == {"hulken_actuator": "move"}


@pytest.mark.parametrize(
    ("kind", "make"), [("play", speaker), ("play", dimming), ("move", lambda: over(box("Leaf")))]
)
def test_a_new_actuator_takes_the_top_of_the_selection(kind, make):
    target = make()
    for each in (*target.children, target):
        each.select_set(True)
    bpy.ops.hulken.add_actuator(kind=kind)
    assert bpy.context.object["hulken_target"] == target
    assert check() == []


def test_the_second_pose_is_a_box_around_all_that_a_mover_carries(addon):
    hinge = scenes.add("Hinge", at=(1, 0, 0))
    over(scenes.box("Leaf", at=(1, 0, 1), size=(2, 0.2, 2)), hinge)
    prefab = scenes.prefab()
    scenes.box("Finial", into=prefab)
    over(scenes.instance(prefab, at=(0, 0, 3)), hinge)
    move = node("Open", "actuator", "move")
    move.location, move.rotation_euler.z = (5, 0, 0), np.pi / 2
    move.hulken_mover_field = "Hinge"
    bpy.context.view_layer.update()
    ends = np.array(addon.links.lines([move])["pose"])
    assert len(ends) == 24
    assert ends.min(axis=0) == pytest.approx([4.5, -0.5, 0], abs=1e-4)
    assert ends.max(axis=0) == pytest.approx([5.5, 2, 3.5], abs=1e-4)


def test_a_speaker_is_offered_loop(addon):
    made = speaker()
    assert [each.label for each in addon.panels.ObjectPanel.keys_of(made)] == ["Loop"]
    made.hulken_loop_field = True
    assert (stored(made), check()) == ({"hulken_loop": True}, [])
    made.hulken_loop_field = False
    assert stored(made) == {}


def test_footsteps_are_stored_as_a_relative_path(level):
    gravel = scenes.material("Gravel")
    scenes.box(at=(3, 0, 0), material=gravel)
    file = write_sound(level.parent / "sounds" / "step.wav")
    for typed in (str(file), "//sounds/step.wav"):
        gravel.hulken_footsteps_field = typed
        assert (stored(gravel), check()) == ({"hulken_footsteps": "//sounds/step.wav"}, [])
    gravel.hulken_footsteps_field = str(level.with_name("gone.wav"))
    assert check() == ["sound-missing"]
    bpy.ops.hulken.show_finding()
    assert selected() == ["Box"]
    gravel["hulken_footsteps"] = bpy.data.sounds.load(str(file))
    assert gravel.hulken_footsteps_field == str(file)
    gravel.hulken_footsteps_field = ""
    assert stored(gravel) == {}


def test_a_file_that_was_never_saved_keeps_the_whole_path_of_its_footsteps(level):
    scenes.new_level()
    gravel = scenes.material("Gravel")
    gravel.hulken_footsteps_field = str(level.with_name("step.wav"))
    assert gravel["hulken_footsteps"] == str(level.with_name("step.wav"))


def test_an_action_is_found_by_its_name_or_chosen_or_none(addon):
    def complaints():
        check()
        findings = (each.read() for each in shown().findings)
        return [each["message"] for each in findings if each["code"] == "character-actions"]

    rig = scenes.add("Rig", bpy.data.armatures.new("Rig"))
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones.new("Body").tail.z = 1.8
    bpy.ops.object.mode_set(mode="OBJECT")
    key(rig.pose.bones[0], "location", {1: 0, 9: 0.1}, index=0)
    rig.animation_data.action.name = "Loiter"
    over(rig, node("Guide", "character", "guide"))
    assert len(addon.panels.ObjectPanel.keys_of(rig)) == 8
    assert "no action to stand or walk" in complaints()[0]

    rig.hulken_action_stand_field = "Loiter"
    rig.hulken_action_walk_is_set = True
    assert stored(rig) == {"hulken_action_stand": "Loiter", "hulken_action_walk": ""}
    assert complaints() == []
    rig.hulken_action_stand_field = ""
    rig.hulken_action_walk_is_set = False
    assert stored(rig) == {"hulken_action_stand": ""}
    assert "no action to walk" in complaints()[0]


def test_a_bake_of_an_animated_scene_leaves_the_frame_and_unkeyed_edits():
    def snapshot():
        bpy.context.view_layer.update()
        return (
            (scene.frame_current, scene.frame_subframe, selected(), bpy.context.object),
            (gate.location[:], gate.matrix_world.copy(), blinker.hide_render, lamp.data.energy),
            sorted(map(repr, bpy.data.user_map())),
        )

    scene = bpy.context.scene
    gate, blinker, lamp = keyed(box("Gate")), box("Blinker"), dimming()
    key(blinker, "hide_render", {1: False, 5: True}, "CONSTANT")
    scene.frame_set(9, subframe=0.5)
    gate.select_set(True)
    gate.location.z, lamp.data.energy = 7, 70
    bpy.ops.ed.undo_push(message="Before")
    before = snapshot()
    gate.location.x += 1
    bpy.ops.ed.undo_push(message="Edit")
    edited = snapshot()
    # True asks for the undo step that a button makes.
    assert bpy.ops.hulken.bake("EXEC_DEFAULT", True) == {"FINISHED"}
    assert snapshot() == edited
    bpy.ops.ed.undo()
    assert bpy.data.objects["Gate"].location.x == before[1][0][0]


@pytest.mark.parametrize(("current", "compared"), [(12, 12), (-3, 1), (900, 250)])
def test_compare_shows_the_current_frame_and_finds_the_footsteps(level, current, compared):
    gravel = scenes.material("Gravel")
    scenes.box(at=(3, 0, 0), material=gravel)
    gravel.hulken_footsteps_field = str(write_sound(level.with_name("step.wav")))
    bpy.context.scene.frame_set(current)
    runs = fake_program(level.with_name("bake"), "sys.exit('error: it stops here')")
    fake_program(level.with_name("hulken"), "")
    preferences().hulken_path = str(level.with_name("hulken"))
    with pytest.raises(RuntimeError, match="it stops here"):
        bpy.ops.hulken.compare()
    [arguments] = runs(1)
    assert f"--frame={compared}" in arguments
    assert gravel["hulken_footsteps"] == "//step.wav"
    bpy.ops.wm.open_mainfile(filepath=arguments[1], load_ui=False)
    assert "sound-missing" not in check()


def test_import_keeps_a_models_animation(level):
    preferences().bake_path = str(programs.FOLDER)
    model = Model().tile().animation("Grow", (0, "scale", [0, 1], [(1, 1, 1), (2, 2, 2)]))
    file = model.write(level.with_name("plant.glb"))
    bpy.ops.hulken.import_model(filepath=str(file), animated=True, licence="CC0-1.0")
    assert any(each.animation_data for each in bpy.context.object.instance_collection.all_objects)


def test_import_as_a_character_overrides_the_other_switches_and_places_nothing(level):
    preferences().bake_path = str(programs.FOLDER)
    level.with_name("bake.toml").touch()
    file = humanoid().write(level.with_name("hero.glb"))
    switches = dict.fromkeys(("centre", "animated", "dummy", "character"), True)
    before = set(bpy.data.objects)
    bpy.ops.hulken.import_model(filepath=str(file), licence="CC0-1.0", **switches)
    assert set(bpy.data.objects) == before
    assert "hero.blend" in level.with_name("bake.toml").read_text()
