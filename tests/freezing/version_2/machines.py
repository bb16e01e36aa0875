"""Keyframes, skins, constraints, Speakers, scripts, components and characters."""

import bpy
import numpy as np
import rigid_bodies as bodies
import scenes
from faults.routes import curve
from keyframes import key
from likeness import feed, sun
from wiring import node, role

from . import models
from .parts import EAR, match, paint, speaker

ANIMATED = "--size=256x96 --eye=0,1,3 --look-at=0,10,1 --fov=32"
VIEWS = {
    "animated": ANIMATED,
    "later": f"{ANIMATED} --time=1.5",
    "figures": "--size=192x96 --eye=0,21,1.2 --look-at=0,25,1 --fov=35 --time=0.7",
}
# With 24 to a second, the scene starts again after 2 s.
FRAMES = 48
PULSE = """\
// It is on for the second half of each second.
let ticks = 0;
fn tick() {
    ticks += 1;
    output(ticks % 60 >= 30);
}
"""


def _keyed():
    orange = paint(0.9, 0.4, 0)
    fan = scenes.box("Fan", (-6, 10, 1.5), (2, 0.2, 0.4), orange)
    (turn,) = key(fan, "rotation_euler", {1: 0, 20: np.pi}, index=1)
    turn.modifiers.new("CYCLES").mode_after = "REPEAT_OFFSET"

    deck = scenes.box("Deck", (-3.5, 10, 0.1), (1.6, 1.6, 0.2), orange)
    key(deck, "location", {1: 0.1, 1 + FRAMES: 2.1}, index=2)
    node("Aboard", (0, 0, 1), sensor="occupied").parent = deck

    ghost = scenes.box("Ghost", (-1.5, 10, 0.6), (1, 1, 1.2), paint(0.8, 0.8, 0.8))
    key(ghost, "hide_render", {1: False, 25: True}, "CONSTANT")

    changing = paint(1, 0, 0)
    scenes.box("Chameleon", (0, 10, 0.5), material=changing)
    colours = {1: (1, 0, 0, 1), FRAMES: (0, 0, 1, 1)}
    key(scenes.principled(changing).inputs["Base Color"], "default_value", colours)

    blob = scenes.box("Blob", (1.5, 10, 0.5), material=paint(0.1, 0.8, 0.2))
    blob.shape_key_add(name="Basis")
    taller = blob.shape_key_add(name="Taller")
    for point in taller.data:
        point.co.z = 2 * point.co.z + 0.5
    key(taller, "value", {1: 0, FRAMES: 1})

    key(sun(50, 20, energy=3).data, "energy", {1: 3, FRAMES: 2})


def _arm(x, preserves_volume):
    """A post of two bones, which bends."""
    rig = scenes.add("Arm", bpy.data.armatures.new("Arm"), (x, 10, 0))
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    lower, upper = map(rig.data.edit_bones.new, ("Lower", "Upper"))
    lower.tail, upper.head, upper.tail, upper.parent = (0, 0, 1), (0, 0, 1), (0, 0, 2), lower
    bpy.ops.object.mode_set(mode="OBJECT")
    skin = scenes.box("Sleeve", size=(0.6, 0.6, 2), material=paint(0.2, 0.3, 0.9))
    groups = [skin.vertex_groups.new(name=name) for name in ("Lower", "Upper")]
    for point in skin.data.vertices:
        point.co.z += 1
        for group, weight in zip(groups, (0.4, 0.6) if point.co.z else (1, 0), strict=True):
            group.add([point.index], weight, "REPLACE")
    skin.parent = rig
    modifier = skin.modifiers.new("Armature", "ARMATURE")
    modifier.object, modifier.use_deform_preserve_volume = rig, preserves_volume
    rig.pose.bones["Upper"].rotation_mode = "XYZ"
    key(rig.pose.bones["Upper"], "rotation_euler", {1: 0, FRAMES: 2}, index=2)


def _played():
    """Three blocks that rise by 2 m in 1 s, each in its own way, while the plate is stood on."""
    plate = node("Plate", (12, 0, 1), sensor="occupied")
    for at, way in enumerate(("once", "back_and_forth", "while_on")):
        block = scenes.box(way, (15, 2 * at - 2, 0.5), material=paint(0.5, 0.5, 0.1))
        key(block, "location", {1: 0.5, 25: 2.5}, index=2)
        node(f"Play {way}", actuator="play", input=plate, target=block, play=way, wait=0.25)


def _jointed():
    """Each weight hangs from a post of its own."""
    red = paint(0.8, 0.1, 0.1)

    def hung(name, x, offset=(0, 0, 0)):
        at = np.array((x, -10, 3))
        weight = bodies.weight(name, at + offset)
        weight.data.materials.append(red)
        return bodies.post(at), weight, at

    gate = hung("Pendulum", -6, (1, 0, 0))
    bodies.constrain("HINGE", *gate, "z", bodies.Y, disable_collisions=False)
    bodies.constrain("SLIDER", *hung("Slider", -3), "x", -bodies.Z, **bodies.limit("lin_x", 0, 1))
    spring = {"use_spring_z": True, "spring_stiffness_z": 20, "spring_damping_z": 8}
    bodies.constrain("GENERIC_SPRING", *hung("Spring", -1), **bodies.locked("lin_z"), **spring)
    wheel = hung("Wheel", 1, (0.5, 0, 0))
    motor = {"use_motor_ang": True, "motor_ang_target_velocity": 2, "motor_ang_max_impulse": 50}
    bodies.constrain("HINGE", *wheel, "z", bodies.Y)
    bodies.constrain("MOTOR", *wheel, "x", bodies.Y, **motor)
    bodies.constrain("FIXED", *hung("Broken", 3), use_breaking=True, breaking_threshold=0.01)
    bodies.body("Asleep", (5, -10, 3), use_deactivation=True, use_start_deactivated=True)

    shelf = {"friction": 0.2, "restitution": 0.3, "collision_collections": bodies.collections(1)}
    bodies.body("Shelf", (7, -10, 1), (1.5, 1.5, 0.2), "PASSIVE", **shelf)
    bodies.ball((7, -10, 2), "Through")

    whole = bodies.body("Compound", (0, -14, 0.5), (0.1, 0.1, 0.1), shape="COMPOUND")
    for at, shape in enumerate(("BOX", "SPHERE", "CAPSULE", "CYLINDER", "CONVEX_HULL")):
        bodies.body(shape, (at - 2, at % 2 - 0.5, 0), (0.6, 0.6, 1), shape=shape).parent = whole


def _scripts():
    plate = node("Goal", (-12, 0, 1), sensor="entered")
    tally = node("Tally", controller="script", input=plate, script="//../scripts/tally.rhai")
    node("Cheer", actuator="message", input=tally, text="Two in a row")
    text = bpy.data.texts.new("pulse.rhai")
    text.from_string(PULSE)
    node("Pulse", controller="script", script=text)


def _speakers():
    """Each has a tone of its own, and is near enough to the ear to be at its full volume."""
    at = EAR + np.array((0, 0.5, 0))
    bpy.context.scene.frame_current = 13
    bpy.ops.object.speaker_add(location=at)
    bpy.context.scene.frame_current = 1
    with_a_strip, lender = bpy.context.active_object, speaker("On frame 13", "800.wav", at)
    with_a_strip.data = lender.data
    bpy.data.objects.remove(lender)
    once, held = speaker("Once", "1200.wav", at), speaker("Held", "1600.wav", at)
    clock = node("Clock", sensor="timer", seconds=0.5)
    started = node("Started", controller="count", input=clock, amount=1)
    node("Ring", actuator="play", input=started, target=once)
    node("Buzz", actuator="play", input=started, target=held, play="while_on")
    stereo = speaker("Stereo", "2000.wav", at)
    key(stereo.data, "volume", {1: 1, 13: 0.5}, "CONSTANT")


def _components():
    coin = scenes.box("Coin", (8, 4, 1), (0.4, 0.1, 0.4), paint(1, 0.8, 0))
    fields = {"value": 5, "weight": 2.5, "metal": "tin", "spins": False}
    coin["hulken.coin"] = True
    for name, value in fields.items():
        coin[f"hulken.coin.{name}"] = value
    node("Camera post", (8, -4, 3))["hulken.landmark"] = True


def _figures():
    """They stay where they are, so their picture does not depend on how guards think."""
    for x, pose in (-1.6, "stand"), (0, "crouch"), (1.6, "stand"):
        last = node(pose, (x, 25, 0), character="guard", states=f"wait 60 {pose} none wait")
    models.figure(paint(0.1, 0.6, 0.9)).parent = last


def _patrols():
    """None minds a player."""
    runs = {"character": "guard", "states": "go 60 run patrol go"}
    for name, y, is_loop in ("Round", -12, True), ("To and fro", -6, False):
        corners = [(-20, y, 0), (-16, y, 0), (-16, y + 4, 0)]
        node(name, corners[0], target=curve(corners, cyclic=is_loop), **runs)
    scenes.box("Fence", (15, -10, 1.5), (6, 0.2, 3))
    node("Messenger", (15, -13, 0), target=node("Past the fence", (15, -7, 0)), **runs)


def build():
    match("team_custom", score_limit=100, warm_up=0)
    scene = bpy.context.scene
    scene.frame_end = FRAMES
    feed(scene.world.node_tree.nodes["Background"], {"Color": (0.3, 0.35, 0.45, 1)})
    ground = role(paint(0.25, 0.25, 0.22), footsteps="//../sounds/step.mp3")
    scenes.square(at=(0, 5, 0), side=44, material=ground)
    _keyed()
    _arm(3.5, preserves_volume=False)
    _arm(6, preserves_volume=True)
    _played()
    _jointed()
    _scripts()
    _speakers()
    _components()
    _figures()
    _patrols()
