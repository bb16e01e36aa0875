"""The pieces that the map repeats. Each is a collection, with its front toward -Y."""

import math
from itertools import pairwise, product

from ...kit import objects
from ..logic import empty, role
from . import sounds
from .forms import FLAT, ORIGIN, Part, collection
from .plan import HALL_HEIGHT, UPPER

# A pad's throw, in metres a second: forward, and up. It peaks 1.3 m above the walkways.
THROW = (5.4, 13.0)
PLAYER_MASS = 60


def pier() -> Part:
    """Its back is at the origin, and its front toward +Y."""
    part = Part("Concrete")
    part.block((-0.45, 0, 0), (0.45, 0.42, 1.6))
    part.of("Steel").block((-0.22, 0, 1.6), (0.22, 0.22, HALL_HEIGHT))
    part.block((-0.32, 0.22, 1.6), (0.32, 0.3, HALL_HEIGHT))
    part.beam((0, 0.2, 9), (0, 0.85, 9.9), 0.2, 0.2)
    return part


def column() -> Part:
    part = Part("Steel")
    part.block((-0.17, -0.17, 0), (0.17, 0.17, UPPER - 0.5))
    part.box((0, 0, UPPER - 0.56), (0.5, 0.5, 0.1))
    part.of("Hazard stripes").box((0, 0, 0.45), (0.44, 0.44, 0.9))
    return part


def truss() -> Part:
    """It hangs from its origin."""
    part = Part("Steel")
    for z in (-0.12, -1.3):
        part.box((0, 0, z), (0.26, 20, 0.2))
    for start, end in pairwise((0, k * 1.25 - 10, -0.12 if k % 2 else -1.3) for k in range(17)):
        part.beam(start, end, 0.1, 0.1)
    return part


def pendant() -> Part:
    """It hangs 1.5 m from its origin."""
    part = Part("Steel")
    part.box((0, 0, -0.55), (0.04, 0.04, 1.1))
    part.of("Machine green").lathe([(0.5, -1.45), (0.4, -1.25), (0.12, -1.12), (0.1, -1)], 12)
    part.of("Lamp glow").lathe([(0.15, -1.53), (0.34, -1.455)], 12)
    return part


def wall_lamp() -> Part:
    part = Part("Steel")
    part.block((-0.6, -0.08, -0.13), (0.6, 0, 0.13))
    part.block((-0.62, -0.26, 0.1), (0.62, 0, 0.15))
    part.of("Lamp glow").block((-0.5, -0.16, -0.06), (0.5, -0.08, 0.06))
    return part


def banner() -> Part:
    """It hangs from its origin."""
    part = Part("Team paint")
    part.prism([(-0.7, 0), (-0.7, -3.8), (0, -3.3), (0.7, -3.8), (0.7, 0)], -0.14, -0.12)
    part.of("Brass").tube([(-0.85, -0.13, 0), (0.85, -0.13, 0)], 0.05)
    part.of("White paint").at((0, 0, -1.3)).ring(0.2, 0.38, -0.15, -0.14, 16)
    part.teeth(0.38, 8, -0.149, -0.14)
    return part


def ingots() -> Part:
    """Cover for a player who crouches."""
    part = Part("Dark wood")
    part.box((0, 0, 0.08), (2.1, 1.1, 0.16))
    for layer in range(5):
        across = layer % 2
        length, count = (1.0, 6) if across else (2.0, 3)
        part.of("Copper").at((0, 0, 0.16 + layer * 0.21), (0, 0, (1 - across) * math.pi / 2))
        for x in ((k - (count - 1) / 2) * 0.335 for k in range(count)):
            outline = [(x - 0.16, 0), (x + 0.16, 0), (x + 0.11, 0.21), (x - 0.11, 0.21)]
            part.prism(outline, -length / 2, length / 2)
    return part


def mould() -> Part:
    """Cover for a player who stands."""
    part = Part("Machine green")
    part.box((0, 0, 1.05), (2.3, 1.2, 2.1))
    for z in (0.06, 2.06):
        part.of("Steel").box((0, 0, z), (2.44, 1.34, 0.12))
    for x in (-0.8, 0, 0.8):
        part.box((x, 0, 1.05), (0.1, 1.3, 2.11))
    part.of("Hazard stripes").box((0, 0, 1.06), (2.44, 1.34, 0.2))
    return part


def tank() -> Part:
    part = Part("Team paint")
    part.lathe([(0.85, 0.3), (0.85, 2.6), (0.72, 2.9), (0.42, 3.1), (0.15, 3.15)], 16)
    part.of("Steel").lathe([(0.9, 0), (0.9, 0.3)], 16)
    part.of("White paint").lathe([(0.86, 2.05), (0.86, 2.3)], 16, caps=False)
    part.of("Copper").tube([(0, 0, 3.1), (0, 0, 3.5), (0, 0.25, 3.75), (0, 1, 3.75)], 0.13, 8)
    return part


def lockers() -> Part:
    part = Part("Steel")
    part.block((-1, -0.42, 0), (1, 0, 2.1))
    for x in (-0.72, -0.24, 0.24, 0.72):
        part.of("Team paint").box((x, -0.43, 1.1), (0.43, 0.03, 1.85))
        part.of("White paint").box((x, -0.45, 1.75), (0.2, 0.01, 0.09))
        part.of("Bright steel").box((x + 0.14, -0.45, 1.1), (0.03, 0.03, 0.18))
    return part


def pickup_ring() -> Part:
    """It shows where a pickup will come back, and lights it from below."""
    part = Part("Lamp glow").at(ORIGIN, FLAT)
    part.ring(0.46, 0.49, -0.008, 0, 16)
    return part


def sliding_door() -> None:
    """Its two leaves slide into a wall, from an opening of 2.4 by 3 m."""
    sensor = empty("Somebody at the door", (0, 0, 1.5), sensor="occupied")
    sensor.empty_display_type, sensor.scale = "CUBE", (1.5, 2.6, 1.5)
    for side, way in (("left", -1), ("right", 1)):
        part = Part("Bright steel")
        part.block((way * 0.2, -0.07, 0.01), (way * 1.2, 0.07, 3))
        part.of("Hazard stripes").block((0, -0.09, 0.01), (way * 0.2, 0.09, 3))
        part.of("Team paint").block((way * 0.2, -0.08, 1), (way * 1.2, 0.08, 2))
        leaf = part.done(f"Door's {side} leaf")
        opener = empty(f"Open {side} leaf", (way * 1.19, 0, 0), actuator="move", input=sensor)
        role(opener, target=leaf, seconds=0.35, wait=1.0)
    hiss = sounds.speaker("Door hiss", sounds.hiss(), (0, 0, 2.8), reach=14, volume=0.6)
    empty("Play door hiss", (0, 0, 3.2), actuator="play", input=sensor, target=hiss)


def jump_pad() -> None:
    """It throws toward +Y."""
    part = Part("Steel")
    part.lathe([(1.1, 0), (0.95, 0.08)], 24)
    part.of("Team glow").at(ORIGIN, FLAT).ring(0.76, 0.86, -0.09, -0.08, 24)
    for z in (-0.42, -0.02):
        arrow = [(-0.4, 0), (0, 0.26), (0.4, 0), (0.4, 0.18), (0, 0.44), (-0.4, 0.18)]
        part.prism([(x, z + up) for x, up in arrow], -0.09, -0.08)
    part.done("Pad")
    sensor = empty("Somebody on the pad", (0, 0, 0.3), sensor="entered")
    sensor.empty_display_type, sensor.scale = "CUBE", (0.6, 0.6, 0.3)
    throw = objects.add("Throw", None, (0, 0, 0.1))
    throw.empty_display_type, throw.rotation_euler.x = "ARROWS", math.atan2(*THROW[::-1])
    role(
        throw, actuator="push", input=sensor, amount=float(round(PLAYER_MASS * math.hypot(*THROW)))
    )


def crate() -> Part:
    """A rigid body's mesh, 0.9 m to a side."""
    part = Part("Wood")
    part.box(ORIGIN, (0.84,) * 3)
    for turn in (ORIGIN, FLAT, (0, math.pi / 2, 0)):
        for x, y in product((-0.4, 0.4), repeat=2):
            part.of("Dark wood").at(ORIGIN, turn).box((x, y, 0), (0.1, 0.1, 0.7))
    for corner in product((-0.4, 0.4), repeat=3):
        part.of("Bright steel").box(corner, (0.1,) * 3)
    return part


def add_pieces() -> None:
    structure, fittings = (pier, column, truss), (pendant, wall_lamp, banner, pickup_ring)
    for model in (*structure, *fittings, ingots, mould, tank, lockers):
        name = model.__name__.replace("_", " ").capitalize()
        with collection(name):
            model().done(f"{name} model")
    with collection("Sliding door"):
        sliding_door()
    with collection("Jump pad"):
        jump_pad()
