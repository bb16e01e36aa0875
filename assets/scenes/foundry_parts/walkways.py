"""The upper route: a stair, a balcony, a gallery and a bridge to the platform in the middle."""

import math
from itertools import pairwise

from mathutils import Vector

from ...kit.objects import Point
from ...kit.shapes import UP
from ..logic import role
from .forms import FLAT, Part, circle, place
from .plan import PLATFORM_RADIUS, UPPER

DECK = 0.3
STEPS = 16


def railing(part: Part, *corners: Point) -> None:
    line = [Vector(corner) for corner in corners]
    posts = [line[0]]
    for start, end in pairwise(line):
        count = math.ceil((end - start).length / 1.6)
        posts += [start.lerp(end, (k + 1) / count) for k in range(count)]
        part.of("Safety yellow").beam(start + UP * 1.02, end + UP * 1.02, 0.08, 0.07)
        part.of("Steel").beam(start + UP * 0.55, end + UP * 0.55, 0.04, 0.04)
    for post in posts:
        part.box(post + UP * 0.5, (0.06, 0.06, 1))


def edge(part: Part, *corners: Point, glow: str = "Team glow") -> None:
    """A railing on a girder, with a line of light along it."""
    railing(part, *((x, y, UPPER) for x, y in corners))
    for start, end in pairwise(Vector((x, y, UPPER - 0.24)) for x, y in corners):
        way = (end - start).normalized() * 0.09
        part.of("Steel").beam(start + way, end - way, 0.18, 0.52)
        part.of(glow).beam(start + way * 2, end - way * 2, 0.21, 0.06)
    for x, y in corners:
        part.of("Steel").box((x, y, UPPER - 0.24), (0.24, 0.24, 0.58))


def deck(part: Part, low: Point, high: Point) -> None:
    part.of("Deck plate").block((*low, UPPER - DECK), (*high, UPPER))


def stair() -> None:
    """It climbs eastward from its origin, along the flag room's north wall."""
    part, run, rise = Part("Concrete"), 6.4 / STEPS, UPPER / STEPS
    outline = [((k + step) * run, (k + 1) * rise) for k in range(STEPS) for step in (0, 1)]
    part.prism([(0, 0), *outline, (STEPS * run, 0)], -2.4, 0)
    for k in range(STEPS):
        nose = (k * run + 0.04, -1.2, (k + 1) * rise - 0.02)
        part.of("Safety yellow").box(nose, (0.1, 2.38, 0.05))
    part.of("Team paint").prism([(-0.5, 0), (6.4, 0), (6.4, UPPER + 0.1), (-0.5, 0.12)], -2.6, -2.4)
    railing(part, (0, -2.5, 0.4), (6.4, -2.5, UPPER))
    part.done("Stair", (-23.4, 8, 0))


def ladder() -> None:
    part = Part("Safety yellow")
    for y in (-0.4, 0.4):
        part.box((0, y, (UPPER + 1) / 2), (0.08, 0.07, UPPER + 1))
    for k in range(1, 14):
        part.of("Bright steel").box((0, 0, UPPER * k / 13 - 0.03), (0.04, 0.8, 0.04))
    role(part.done("Ladder", (1.58, 8.2, 0)), ladder=True)


def add_walkways() -> None:
    stair()
    balcony = Part("Deck plate")
    deck(balcony, (-17, 2.4), (-14, 8))
    edge(balcony, (-17, 5.5), (-17, 2.4), (-14.1, 2.4))
    balcony.done("Balcony")

    gallery = Part("Deck plate")
    deck(gallery, (-13, 3.2), (-10, 6.6))
    deck(gallery, (-13, 6.6), (1.5, 10))
    deck(gallery, (-1.5, 2.9), (1.5, 6.6))
    edge(gallery, (-12.9, 3.2), (-10, 3.2), (-10, 6.6), (-1.5, 6.6))
    edge(gallery, (-1.5, 6.35), (-1.5, 2.85), glow="Amber glow")
    edge(gallery, (1.5, 2.85), (1.5, 7.2), glow="Amber glow")
    edge(gallery, (1.5, 9.2), (1.5, 9.9), glow="Amber glow")
    # Plates on the railing, to crouch behind.
    for x in (-8.2, -3.6):
        gallery.of("Team paint").box((x, 6.6, UPPER + 0.62), (2, 0.14, 1.15))
    gallery.done("Gallery")
    for x, y in ((-17, 2.4), (-10, 3.2), (-10, 6.6), (-5.8, 6.6), (-1.5, 6.6)):
        place("Column", (x, y, 0))
    ladder()


def add_platform() -> None:
    """The bridges meet it at the north and south. The jump pads land at the east and west."""
    part, radius = Part("Deck plate"), PLATFORM_RADIUS
    part.at((0, 0, UPPER), FLAT).disc(radius, -0.01, DECK + 0.02)
    part.of("Steel").ring(radius - 0.1, radius + 0.1, -0.02, 0.55)
    part.of("Amber glow").ring(radius + 0.1, radius + 0.115, 0.21, 0.27)
    part.ring(0.85, 0.92, -0.025, 0)
    part.of("Hazard stripes").ring(0.92, 1.2, -0.02, 0)
    part.of("Steel").ring(1.1, 1.5, DECK, DECK + 0.12)
    part.of("Lamp glow").ring(1.26, 1.34, DECK + 0.12, DECK + 0.14)
    part.at()
    for k in range(4):
        arc = circle(radius, 2, 32 / 360, math.radians(28 + 90 * k + 2 * (k % 2)))
        railing(part, *((x, y, UPPER) for x, y in arc))
    part.done("Platform")
    for x, y in circle(radius - 0.2, 4, start=math.pi / 4)[:-1]:
        place("Column", (x, y, 0), math.pi / 4)
