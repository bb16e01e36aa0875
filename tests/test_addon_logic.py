"""The add-on's Logic panel, its Add entries for logic, and the links that it draws."""

# A test names the fixtures that it imports.
# ruff: noqa: F811

import bpy
import numpy as np
import pytest
import scenes
from enabled_addon import addon, codes, link_prefab, node, stored  # noqa: F401

WHOLE = ("door", "lift", "jump_pad", "ladder", "trigger", "pickup", "guard", "guide")
ENTRIES = [(name, {}) for name in WHOLE] + [
    (name, {"kind": kind})
    for name, kinds in {
        "sensor": "entered left occupied used shot touched timer",
        "controller": "and or not once delay count script",
        "actuator": "move hurt heal teleport push message play",
    }.items()
    for kind in kinds.split()
]


def test_fields_write_real_custom_properties():
    switch, door = scenes.box("Switch"), scenes.box("Door")
    switch.hulken_role_field, switch.hulken_sensor_field = "sensor", "used"
    move = node("Open", "actuator", "move")
    move.hulken_input_field, move.hulken_mover_field = "Switch", "Door"
    move.hulken_travel_field, move.hulken_wait_field = 0.5, 0
    assert stored(switch) == {"hulken_sensor": "used"}
    assert stored(move) == {
        "hulken_actuator": "move",
        "hulken_input": switch,
        "hulken_target": door,
        "hulken_seconds": 0.5,
        "hulken_wait": 0,
    }
    door.name = "Gate"
    assert move.hulken_mover_field == "Gate"
    move.hulken_mover_field = ""
    assert "hulken_target" not in move
    door.hulken_role_field = "pickup"
    assert door["hulken_pickup"] is True
    assert (door.hulken_gift_field, door.hulken_return_field) == (25, 20)


def test_a_new_kind_keeps_only_what_means_the_same():
    trigger, hurt = node("Trigger", "sensor", "occupied"), node("Hurt", "actuator", "hurt")
    hurt.hulken_input_field, hurt.hulken_health_field = "Trigger", 5
    hurt.hulken_actuator_field = "heal"
    assert hurt["hulken_amount"] == 5
    hurt.hulken_actuator_field = "push"
    assert stored(hurt) == {"hulken_actuator": "push", "hulken_input": trigger}
    hurt.hulken_role_field = "none"
    assert stored(hurt) == {}


def test_pickers_take_only_what_suits_and_one_input_is_free(addon):
    node("Trigger", "sensor", "entered"), node("Hurt", "actuator", "hurt")
    count = node("Count", "controller", "count")
    for name in ("Ground", "Hurt", "Count", "Nothing"):
        count.hulken_input_field = name
    assert "hulken_input" not in count
    count.hulken_input_field = "Trigger"
    shown = addon.logic_panel.shown_settings(count)
    assert [each.label for each in shown] == ["Input", "Input 2", "Pulses"]
    with pytest.raises(TypeError, match="controller"):
        scenes.box().hulken_role_field = "controller"


def test_a_message_is_cut_between_characters():
    message = node("Say", "actuator", "message")
    message.hulken_message_field = "€" * 60
    assert message["hulken_text"] == "€" * 53


def test_values_of_the_wrong_type_break_no_field_or_line(addon):
    odd = node("Odd", "actuator", "move")
    odd["hulken_input"], odd["hulken_target"], odd["hulken_seconds"] = "Ground", None, "slow"
    assert (odd.hulken_input_field, odd.hulken_mover_field, odd.hulken_travel_field) == ("", "", 1)
    scenes.add("Odder")["hulken_character"] = [1, 2]
    assert not any(addon.links.lines(bpy.data.objects).values())
    assert addon.overlay.lines(bpy.data.objects)["guard"] == []


def test_links_and_the_second_pose_are_drawn_in_each_instance(addon, level):
    def build(collection):
        layer = bpy.context.view_layer
        layer.active_layer_collection = layer.layer_collection.children[collection.name]
        bpy.ops.hulken.add_door(size=(2, 0.2, 3))
        bpy.context.object.rotation_euler.z = np.pi / 2
        bpy.ops.hulken.add_guide()

    link_prefab(level, build)
    first = bpy.data.objects["Instance"]
    second = first.copy()
    second.location.y = 10
    bpy.context.scene.collection.objects.link(second)
    bpy.context.view_layer.update()
    for instance, y in ((first, 0), (second, 10)):
        ends = {name: np.array(each) for name, each in addon.links.lines([instance]).items()}
        assert ends["signal"][:2].ravel() == pytest.approx([2.6, y, 1.325, 6, y, 0], abs=1e-4)
        assert ends["target"][:2].ravel() == pytest.approx([6, y, 0, 4, y, 1.5], abs=1e-4)
        assert len(ends["pose"]) == 24
        assert ends["pose"].min(axis=0) == pytest.approx([5.9, y - 1, 0], abs=1e-4)
        assert ends["pose"].max(axis=0) == pytest.approx([6.1, y + 1, 3], abs=1e-4)
        figure = np.array(addon.overlay.lines([instance])["guide"])
        assert figure.max(axis=0) == pytest.approx([4.35, y + 1, 1.8], abs=1e-4)


def test_a_new_actuator_is_linked_to_the_selection():
    door = scenes.box("Door")
    bpy.ops.hulken.add_sensor(kind="used")
    switch = bpy.context.object
    for owns_the_door in (True, False):
        door.select_set(True), switch.select_set(True)
        bpy.ops.hulken.add_actuator(kind="move")
        assert bpy.context.object["hulken_input"] == switch
        assert (bpy.context.object["hulken_target"] == door) == owns_the_door


@pytest.mark.parametrize(
    ("name", "options"), ENTRIES, ids=[options.get("kind", name) for name, options in ENTRIES]
)
def test_each_add_entry_bakes_with_no_finding(name, options):
    bpy.context.scene.cursor.location = (4, 3, 0)
    assert getattr(bpy.ops.hulken, f"add_{name}")(**options) == {"FINISHED"}
    assert (bpy.ops.hulken.bake(), codes()) == ({"FINISHED"}, [])
