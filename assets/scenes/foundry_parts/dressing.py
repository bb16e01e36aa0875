"""Cover, lamps' fittings, pipes and paint."""

import math

from ...kit.objects import Point
from .forms import FLAT, ORIGIN, QUARTER, Part, place
from .plan import BASE_HEIGHT, FLAG, HALL_HEIGHT, LOCKER_HEIGHT, MILL_HEIGHT, UPPER, Team

# What a piece's front faces.
SOUTH, EAST, NORTH, WEST = 0, QUARTER, math.pi, -QUARTER
# Each piece's places, as X, Y and the way that it faces.
COVER = {
    "Mould": ((-4.38, 6.6, SOUTH), (-7.6, -16.3, SOUTH), (-14.7, -0.4, EAST), (-16, 16.3, SOUTH)),
    "Ingots": (
        *((-6.4, 3.4, EAST), (-18.6, -3.4, EAST), (-9.6, -1.9, EAST), (7.6, -11.6, SOUTH)),
        *((-19.6, 9.6, SOUTH), (-12.4, 8.9, EAST)),
    ),
    "Tank": ((-26.1, -7.1, EAST), (-18.1, -16.1, NORTH), (-14.9, 9.9, WEST)),
    "Lockers": ((-23.3, -13.1, SOUTH), (-21.2, -13.1, SOUTH)),
}
WALL_LAMPS = (
    *(((-10.4, 10, 2.7), SOUTH), ((-5.2, 10, 2.7), SOUTH), ((-14, 5.2, 2.7), WEST)),
    *(((-3.6, -11, 3), SOUTH), ((3.6, -11, 3), SOUTH), ((-27, 13, 3), EAST)),
    *(((-22.2, -12.6, 3), NORTH), ((-13, -8.4, 2.7), EAST), ((-16, -17, 3), NORTH)),
    *(((-14, -11, 3), WEST), ((-9.4, -17, 3.4), NORTH), ((9.4, -17, 3.4), NORTH)),
)
PENDANTS = (
    *((-22.5, -15.1, LOCKER_HEIGHT), (-16.5, -13, LOCKER_HEIGHT), (0, -13.4, MILL_HEIGHT)),
    *((-23.5, 13, MILL_HEIGHT), (-17, 0, BASE_HEIGHT)),
    *((-5.2, -5.4, HALL_HEIGHT), (-5.2, 5.4, HALL_HEIGHT)),
)
BANNERS = (
    *(((-13, -4.6, 10.4), EAST), ((-13, -8, 10.4), EAST), ((-13, 8, 10.4), EAST)),
    *(((-27, -4.6, 6.8), EAST), ((-27, 4.6, 6.8), EAST)),
)


def chevrons(part: Part, count: int, size: float) -> None:
    """They point along +X."""
    arrow = [(0, -1), (0.5, -1), (1.2, 0), (0.5, 1), (0, 1), (0.7, 0)]
    for k in range(count):
        part.prism([((x + k * 1.1) * size, z * size) for x, z in arrow], -0.008, 0)


def emblem() -> None:
    """The wall behind the flag, and the flag's stand, which is flush with the floor."""
    part = Part("Team paint")
    part.block((-3, -0.08, 0), (3, 0, BASE_HEIGHT))
    for x in (-3.1, 3.1):
        part.of("Steel").box((x, -0.1, BASE_HEIGHT / 2), (0.34, 0.2, BASE_HEIGHT))
        part.of("Team glow").box((x, -0.21, BASE_HEIGHT / 2), (0.1, 0.02, BASE_HEIGHT - 0.8))
    part.of("Steel").block((-2.93, -0.12, 0), (2.93, 0, 2.6))
    part.at((0, 0, 5.1)).of("White paint").ring(1.05, 1.5, -0.24, 0)
    part.teeth(1.5, 12, -0.23, 0)
    part.of("Steel").disc(1.05, -0.12, 0)
    part.of("Team glow").ring(0.45, 0.85, -0.16, 0)
    part.at()
    for way in (-1, 1):
        part.block((way * 3.27, -0.05, 7.1), (way * 8, 0, 7.2))
    part.done("Emblem", (-27, 0, 0), EAST)

    part = Part("Deck plate").at(ORIGIN, FLAT)
    part.disc(1.5, -0.006, 0)
    part.of("Team glow").ring(1.5, 1.6, -0.014, 0)
    part.of("Team paint").ring(1.6, 2.1, -0.008, 0)
    part.teeth(2.1, 16, -0.007, 0)
    part.of("Brass").ring(0.1, 0.3, -0.02, 0, 16)
    part.done("Flag stand", FLAG)


def markings() -> None:
    """Chevrons point the way to the flag of their colour, and out of the locker room."""
    part = Part("Team paint")
    for x, y, yaw in ((-10, -4.6, NORTH), (-10, -14.6, NORTH), (-10, 13.4, NORTH)):
        chevrons(part.at((x, y, 0), (-QUARTER, 0, yaw)), 3, 0.7)
    chevrons(part.at((-25.3, 12.2, 0), (-QUARTER, 0, WEST)), 3, 0.7)
    chevrons(part.at((-16.5, -12.2, 0), (-QUARTER, 0, EAST)), 3, 0.7)
    chevrons(part.of("Team glow").at((-27, -15.6, 2.3), (0, 0, EAST)), 4, 0.4)
    part.at().of("Safety yellow").block((-5.8, -15.45, 0), (5.8, -15.33, 0.006))
    part.done("Markings")

    part = Part("Team paint")
    part.block((-2.4, -0.05, 0), (2.4, 0, HALL_HEIGHT))
    part.block((-10, -0.04, 10.9), (10, 0, 11.7))
    part.of("Team glow").block((-10, -0.08, 10.78), (10, 0, 10.86))
    part.done("Front panel", (-13, 0, 0), EAST)


def pipes() -> None:
    part = Part("Copper")
    for z, radius in ((4.6, 0.2), (5.15, 0.12)):
        part.of("Copper").tube([(-5, -11.3, z), (13, -11.3, z)], radius, 8)
        part.tube([(-27, 16.8, z), (-14, 16.8, z)], radius, 8)
    for x in (-2, 2, 6, 10):
        part.of("Steel").box((x, -11.27, 4.8), (0.12, 0.54, 1.1))
    for riser, z in ((-19.2, 6.1), (-18.6, 6.7)):
        bends = ((riser, UPPER - 1.5), (riser, z - 0.3), (riser - 0.3, z), (-27, z))
        path = [(along, 7.95, up) for along, up in bends]
        part.of("Copper").tube(path, 0.15, 8)
    part.done("Pipes")


def add_cover() -> None:
    for piece, places in COVER.items():
        for x, y, yaw in places:
            place(piece, (x, y, 0), yaw)


def add_dressing() -> None:
    emblem()
    markings()
    pipes()
    for at, yaw in WALL_LAMPS:
        place("Wall lamp", at, yaw)
    for at, yaw in BANNERS:
        place("Banner", at, yaw)
    for hook in PENDANTS:
        place("Pendant", hook)


def add_sign(team: Team) -> None:
    part = Part("White paint")
    part.lettering(team.name.upper(), 1.75, -0.07)
    part.done(f"{team.name} sign", team.place((-13, 0, 4)), team.yaw + EAST)


def add_point_marking(letter: str, at: Point, yaw: float) -> None:
    part = Part("White paint").at(ORIGIN, FLAT)
    part.lettering(letter, 2.4, -0.018)
    part.ring(1.55, 1.68, -0.018, 0)
    part.done(f"Marking {letter}", at, yaw)
