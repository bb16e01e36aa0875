"""Sensors, controllers, actuators, pickups and characters."""

import bpy
import scenes
from keyframes import key
from wiring import node, role

from .sounds import speaker
from .table import crate, fault, water


def plate(name="Plate", into=None):
    return node(name, (-4, 0, 1), into, sensor="occupied")


def opener(target, name="Open"):
    return node(name, (4, 4, 3), actuator="move", input=plate(), target=target)


def player(target, name="Play"):
    return node(name, actuator="play", input=plate(), target=target)


def swinging(last_frame=25):
    door = crate("Door")
    key(door, "rotation_euler", {1: 0, last_frame: 1}, index=2)
    return door


def guard(states):
    node("Guard", (5, 5, 0), character="guard", states=states)


@fault("logic-link")
def actuator_without_an_input(bad):
    """An actuator has an input."""
    trap, sensor = node("Trap", actuator="hurt"), plate()
    if not bad:
        role(trap, input=sensor)


@fault("logic-link")
def input_deleted(bad):
    """A link does not outlive the object that it points at."""
    sensor = plate()
    node("Trap", actuator="hurt", input=sensor)
    if bad:
        bpy.data.objects.remove(sensor)


@fault("logic-link")
def input_outside_the_scene(bad):
    """A link points at an object that is in the scene."""
    node("Trap", actuator="hurt", input=plate(into=scenes.prefab() if bad else None))


@fault("logic-link")
def input_is_no_signal(bad):
    """An input is a sensor or a controller."""
    node("Gate", controller="or", input=crate() if bad else plate())


@fault("logic-link")
def input_in_two_instances(bad):
    """A link into a prefab has only one instance to choose."""
    prefab = scenes.prefab()
    node("Trap", actuator="hurt", input=plate(into=prefab))
    for x in range(2 if bad else 1):
        scenes.instance(prefab, at=(x, 0, 0))


@fault("logic-link")
def move_without_a_target(bad):
    """An actuator that moves has something to move."""
    made = opener(crate("Door"))
    if bad:
        del made["hulken_target"]


@fault("logic-link")
def move_an_empty(bad):
    """An Empty that is moved has something under it."""
    hinge = node("Hinge")
    opener(hinge)
    crate("Door").parent = None if bad else hinge


@fault("logic-link")
def move_a_pickup(bad):
    """A pickup is no mover."""
    opener(role(crate("Flask"), pickup=bad))


@fault("logic-link")
def play_without_a_target(bad):
    """An actuator that plays has something to play."""
    made = player(swinging())
    if bad:
        del made["hulken_target"]


@fault("logic-link")
def play_without_an_action(bad):
    """What it plays has an action, or is a Speaker."""
    player(crate("Door") if bad else speaker())


@fault("logic-link")
def play_too_long(bad):
    """That action lasts at most an hour."""
    # A frame lasts 100 seconds.
    bpy.context.scene.render.fps, bpy.context.scene.render.fps_base = 1, 100
    player(swinging(38 if bad else 37))


@fault("property-type")
def playback_misspelt(bad):
    """The way in which it plays is one of its words."""
    role(player(swinging()), play="back_and_fourth" if bad else "back_and_forth")


@fault("property-unread")
def playback_on_a_move(bad):
    """Only an actuator that plays has such a way."""
    role((opener if bad else player)(swinging()), play="once")


@fault("logic-link")
def push_at_scenery(bad):
    """Only an Active body can be pushed."""
    target = crate()
    if not bad:
        scenes.rigid_body(target)
    node("Kick", actuator="push", input=plate(), target=target)


@fault("logic-link")
def controller_on_a_mesh(bad):
    """Only an Empty can be a controller."""
    role(crate("Gate") if bad else node("Gate"), controller="not", input=plate())


@fault("logic-link")
def pickup_on_an_empty(bad):
    """Only a mesh can be a pickup."""
    role(node("Flask") if bad else crate("Flask"), pickup=True)


@fault("logic-loop")
def loop_without_a_delay(bad):
    """A loop of controllers has a delay in it."""
    first = node("First", controller="not")
    role(first, input=node("Second", controller="or" if bad else "delay", input=first))


@fault("logic-loop")
def controller_feeds_itself(bad):
    """A controller is its own input only if it is a delay."""
    made = node("Latch", controller="or" if bad else "delay", input=plate())
    role(made, input_2=made)


@fault("mover-owners")
def two_actuators_one_door(bad):
    """A mover has one actuator."""
    door = crate("Door")
    opener(door)
    opener(door if bad else crate("Hatch"), "Open too")


@fault("mover-owners")
def door_moved_and_played(bad):
    """It is not played too."""
    door = swinging()
    opener(door if bad else crate("Hatch"))
    player(door)


@fault("mover-owners")
def two_actuators_one_action(bad):
    """An action is played by one actuator."""
    door = swinging()
    player(door)
    player(door if bad else swinging(), "Play too")


@fault("mover-owners")
def two_actuators_one_speaker(bad):
    """So is a Speaker."""
    bell = speaker()
    player(bell)
    player(bell if bad else scenes.add("Bell", bell.data), "Play too")


@fault("mover-mirrored")
def door_with_a_half_turn_in_its_scale(bad):
    """A door's scale leaves no doubt of how far it turns."""
    door = crate("Door")
    door.scale = (-1, -1 if bad else 1, 1)
    opener(door).rotation_euler.z = 2


@fault("mover-object")
def mover_is_a_body(bad):
    """A mover is no Active body, unless it is Animated."""
    door = crate("Door")
    opener(door)
    scenes.rigid_body(door).kinematic = not bad


@fault("mover-object")
def mover_is_water(bad):
    """Water does not move."""
    pond, door = water(), crate("Door")
    opener(pond if bad else door)


@fault("mover-object")
def pickup_is_a_body(bad):
    """A pickup is no Active body."""
    scenes.rigid_body(role(crate("Flask"), pickup=True), "ACTIVE" if bad else "PASSIVE")


@fault("mover-object")
def played_object_is_a_body(bad):
    """Nor is the target of a play, unless it is Animated."""
    door = swinging()
    scenes.rigid_body(door).kinematic = not bad
    player(door)


@fault("sensor-on-body")
def sensor_under_a_body(bad):
    """A sensor does not go along with a rigid body."""
    box = crate()
    scenes.rigid_body(box)
    plate().parent = box if bad else None


@fault("state-table")
def unknown_pose(bad):
    """A row's pose is one that the game can draw."""
    guard(f"rest 1 {'sit' if bad else 'crouch'} none rest")


@fault("state-table")
def unknown_action(bad):
    """A row's action is one that the game has."""
    guard(f"rest 1 stand {'dance' if bad else 'none'} rest")


@fault("state-table")
def unknown_state(bad):
    """A row leads to a row of its table."""
    guard(f"rest 1 stand none {'wake' if bad else 'pace'} | pace 1 walk patrol rest")


@fault("state-table")
def row_too_short(bad):
    """A row has a name, a duration, a pose, an action and a next state."""
    guard("rest 1 stand" if bad else "rest 1 stand none rest")


@fault("state-table")
def duration_in_words(bad):
    """A row's duration is a number."""
    guard(f"rest {'long' if bad else 2.5} stand none rest")


@fault("character-lines")
def line_without_a_colon(bad):
    """A guide's line has a colon between its keywords and its answer."""
    node("Guide", (5, 5, 0), character="guide", text=f"door{'' if bad else ':'} Use the switch.")


@fault("character-lines")
def message_without_a_text(bad):
    """A message has a text."""
    made = node("Sign", actuator="message", input=plate())
    if not bad:
        role(made, text="Keep out.")


@fault("character-lines")
def message_too_long(bad):
    """A message fits in a line of chat."""
    node("Sign", actuator="message", input=plate(), text="Keep out." * (200 if bad else 2))


@fault("property-type")
def unknown_kind_of_sensor(bad):
    """A sensor is of a kind that the game has."""
    node("Plate", sensor="smelt" if bad else "entered")


@fault("marked-but-not-rendered")
def actuator_disabled_in_renders(bad):
    """An actuator is rendered."""
    opener(crate()).hide_render = bad


@fault("marked-but-not-rendered")
def pickup_disabled_in_renders(bad):
    """So is a pickup."""
    role(crate(), pickup=True).hide_render = bad


@fault("marked-but-not-rendered")
def guard_disabled_in_renders(bad):
    """So is a character."""
    node("Guard", (5, 5, 0), character="guard").hide_render = bad


@fault("property-unread")
def seconds_on_the_door(bad):
    """A mover's time is on its actuator."""
    door = crate("Door")
    actuator = opener(door)
    role(door if bad else actuator, seconds=3)


@fault("property-unread")
def input_on_a_sensor(bad):
    """A sensor has no input."""
    role(plate("Second"), input=plate() if bad else None)


@fault("property-unread")
def link_with_no_role(bad):
    """What has a link has a role."""
    made = node("Gate", input=plate())
    if not bad:
        role(made, controller="or")


@fault("property-unread")
def key_on_the_view_layer(bad):
    """No key is on a view layer."""
    bpy.context.view_layer["hulken_fog_density" if bad else "author"] = 0.1


@fault("property-unread")
def key_on_a_node(bad):
    """Nor on a node."""
    material = crate(material=scenes.material("Leaf")).active_material
    role(scenes.principled(material) if bad else material, collide=False)


@fault("property-type")
def kind_misspelt(bad):
    """A sensor's kind is one of its words."""
    node("Plate", (-4, 0, 1), sensor="entred" if bad else "entered")


@fault("amount-range")
def hurt_too_small(bad):
    """A hurt does something."""
    node("Trap", actuator="hurt", input=plate(), amount=0.4 if bad else 1.0)


@fault("amount-range")
def timer_too_long(bad):
    """A timer takes at most an hour."""
    node("Clock", sensor="timer", seconds=7200 if bad else 3600)


@fault("amount-rounded")
def pickup_too_large(bad):
    """Health is at most 255."""
    role(crate(), pickup=True, amount=1000 if bad else 255)


@fault("amount-rounded")
def door_waits_for_good(bad):
    """A wait is at most an hour."""
    role(opener(crate()), wait=99999 if bad else 3600)


@fault("no-fall-state")
def fall_under_another_name(bad):
    """The state in which a character falls is named so, in any letter case."""
    name = "die" if bad else "Fall"
    guard(f"Idle 1 Stand none idle | {name} 1 limp fall idle")


@fault("no-fall-state")
def limp_state_never_entered(bad):
    """A limp state of another name is one that some state leads to."""
    guard(f"idle 1 stand none {'idle' if bad else 'dead'} | dead 1 limp none idle")


@fault("state-table")
def action_misspelt(bad):
    """An action is spelt right."""
    guard(f"idle 1 stand {'patorl' if bad else 'patrol'} idle")
