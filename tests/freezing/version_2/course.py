"""Capture the flag, on a course that has every kind of route and every flaw of one."""

import math

import bpy
import scenes
from faults.routes import curve, ladder, pickup, walls
from faults.table import water
from keyframes import key
from likeness import feed
from wiring import node, role

from .parts import match, paint

VIEWS = {}
# In metres.
CRAG_LEAN, CRAG_LEDGE, CRAG_OFFSET = 0.15, 0.1, 0.05


def _plinth(name, x, y, height, side=3):
    """With a pickup on it, which makes the bake look for a way up."""
    scenes.box(name, (x, y, height / 2), (side, side, height))
    return pickup((x, y, height + 1.6), f"On {name}")


def _climbs():
    role(_plinth("the cliff", -18, 18, 4), weapon="shotgun", ammo=6)
    ladder((-18, 16.45, 2))

    role(_plinth("the step", -12, 18, 0.9), ammo=9)

    _plinth("the tower", -6, 18, 4)
    lift = scenes.box("Lift", (-6, 15.4, 0.1), (2, 2, 0.2))
    aboard = node("Aboard", (0, 0, 1), sensor="occupied")
    aboard.parent = lift
    node("Rise", (-6, 15.4, 3.9), actuator="move", input=aboard, target=lift, seconds=2, wait=1)

    zone = node("Pad", (14, 10, 1), sensor="entered")
    node("Throw", actuator="push", input=zone, amount=720).rotation_euler.x = math.radians(90)
    pickup((14, 10, 5.5), "In the air")
    pickup((18, 18, 3.2), "Overhead")


def _last_resorts():
    """The bake tries these only where nothing else leads, so they are far from all that is high."""
    scenes.square(at=(0, 44, 0), side=44)
    _plinth("the block", -12, 45, 2.1)
    scenes.rigid_body(scenes.box("Crate", (-12, 42.9, 0.55), (1.1, 1.1, 1.1)))

    # Its ledges are too narrow for the ground's grid to have them.
    profile = [(3, 0), (0, 0)]
    for at in range(3):
        start = at * (CRAG_LEAN + CRAG_LEDGE) + CRAG_LEAN
        profile += [(start, at + 1), (start + CRAG_LEDGE, at + 1)]
    profile.append((3, 3))
    count = len(profile)
    sides = [(at, at + count, (at + 1) % count + count, (at + 1) % count) for at in range(count)]
    ends = [range(count), range(2 * count - 1, count - 1, -1)]
    mesh = bpy.data.meshes.new("Crag")
    mesh.from_pydata([(x, y, z) for x in (-1.5, 1.5) for y, z in profile], [], sides + ends)
    scenes.add("Crag", mesh, (12, 43 + CRAG_OFFSET, 0))
    pickup((12, 45, 4.6), "On the crag")


def _passages():
    scenes.box("Low roof", (-18, 8, 1.5), (3, 3, 0.4))
    pickup((-18, 8, 0.4), "Under the roof")

    # This room's only way in is a low slit, at a slant.
    room = scenes.add("Slit room", at=(-10, 7, 0))
    room.rotation_euler.z = math.radians(45)
    for at, size in (
        ((0, 2, 1.5), (4, 0.2, 3)),
        ((-2, 0, 1.5), (0.2, 4, 3)),
        ((2, 0, 1.5), (0.2, 4, 3)),
        ((-1.19, -2, 1.5), (1.62, 1.5, 3)),
        ((1.19, -2, 1.5), (1.62, 1.5, 3)),
        ((0, -2, 2.15), (0.76, 1.5, 1.7)),
    ):
        scenes.box("Wall", at, size).parent = room
    pickup((-10.5, 7.5, 0.5), "Past the slit")

    blinking = scenes.box("Blinking", (-2, 8, 0.5), (2, 2, 1))
    key(blinking, "hide_render", {1: False, 13: True}, "CONSTANT")


def _room_with_a_door(name, x, y, opener, side=4):
    """The door is its wall on the side of -Y."""
    walls((x, y), side=side)
    front = y - side / 2
    (door,) = (each for each in bpy.data.objects if each.location[:] == (x, front, 1.5))
    node(name, (x, front, 4.5), actuator="move", input=opener, target=door, seconds=0.5)


def _switches():
    node("Mend", actuator="heal", input=node("Target", (6, 8, 2), sensor="shot"))
    button = node("Button", (4, 0, 1.3), sensor="used")
    button.scale = (0.2,) * 3
    _room_with_a_door("Shutter", 6, 2, button, side=1)
    hidden = node("Hidden button", (6, 2, 1.3), sensor="used")
    hidden.scale = (0.2,) * 3
    node("Praise", actuator="message", input=hidden, text="Found it")


def _pool():
    """It is sunk beside the ground's edge, and half of it is roofed."""
    scenes.box("Pool floor", (-25, -4, -4.1), (6, 8, 0.2))
    scenes.box("Bank", (-21.9, -4, -2.05), (0.2, 8, 4))
    water(at=(-25, -4, -2.3), size=(6, 8, 3.4))
    scenes.box("Pool roof", (-25, -6, -0.6), (6, 4, 1))
    pickup((-25, -6, -3.5), "Sunken")


def _flaws():
    walls((-16, -16))
    pickup((-16, -16, 0.5), "Walled in")
    beat = curve([(-16, -11, 0), (-13, -11, 0), (-16, -16, 0)])
    node("Sentry", (-16, -11, 0), character="guard", target=beat, team="red")

    walls((-8, -16))
    way_in = node("Way in", (-8, -11, 1), sensor="entered")
    node("Into the trap", (-8, -16, 0), actuator="teleport", input=way_in)

    _room_with_a_door("Cell", 0, -16, node("Outside the cell", (0, -20, 1), sensor="occupied"))


def _flags():
    """Only blue gets at its own flag, and only red gets away from its own."""
    bpy.data.objects.remove(bpy.data.objects["Spawn"])
    base = scenes.prefab("Base")
    node("Spawn", into=base, spawn=True)
    for team, x in ("red", -2), ("blue", 2):
        role(scenes.instance(base, (x, -4, 0)), team=team).name = team.title()

    opener = node("Blue only", (8, -18, 1), sensor="occupied", team="blue")
    _room_with_a_door("Blue door", 8, -16, opener)
    node("Blue flag", (8, -15.5, 0), flag="blue")

    walls((16, -16), side=6)
    way_in = node("To red", (16, -10, 1), sensor="entered")
    node("Into red", (14.5, -15, 0), actuator="teleport", input=way_in)
    way_out = node("Red only", (17.8, -17.8, 1), sensor="entered", team="red")
    node("Out of red", (12, -6, 0), actuator="teleport", input=way_out)
    role(scenes.box("Red flag", (17, -14.5, 1), (0.2, 0.2, 2), paint(1, 0, 0)), flag="red")


def build():
    match("capture_the_flag", time_limit=0, warm_up=0.5, next_map="room")
    scene = bpy.context.scene
    scene.frame_end = 24
    feed(scene.world.node_tree.nodes["Background"], {"Color": (0.3, 0.35, 0.45, 1)})
    ground = paint(0.25, 0.2, 0.15)
    ground["hulken_footsteps"] = bpy.data.sounds.load(bpy.path.abspath("//../sounds/400.wav"))
    ground["hulken_footsteps"].filepath = "//../sounds/400.wav"
    scenes.square(side=44, material=ground)
    _climbs()
    _last_resorts()
    _passages()
    _switches()
    _pool()
    _flaws()
    _flags()
