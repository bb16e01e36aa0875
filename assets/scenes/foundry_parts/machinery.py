"""What burns and what moves: the furnace, the crane, the fan and the mill's engine."""

from ...kit import objects
from ..logic import role
from . import motion, sounds
from .building import Opening
from .forms import FLAT, ORIGIN, QUARTER, Part, circle
from .plan import FURNACE, FURNACE_YAW, HALL_HEIGHT

RAIL = 10.2
# The channel of iron round the middle of the hall.
RING = (3.75, 4.3)


def furnace() -> None:
    part = Part("Cast iron")
    belly = [(2.6, 0.6), (2.85, 2.2), (2.85, 4.2), (2.5, 5.6), (1.5, 7.2), (1.15, 7.8)]
    part.lathe([*belly, (1.15, HALL_HEIGHT)], 24)
    part.of("Concrete").lathe([(2.9, 0), (2.9, 0.45), (2.6, 0.6)], 24)
    for radius, z in ((2.85, 2.2), (2.85, 3.5), (2.85, 4.2), (2.5, 5.6), (1.15, 7.9), (1.15, 9.4)):
        hoop = [(radius - 0.2, z - 0.11), (radius + 0.08, z - 0.11), (radius + 0.08, z + 0.11)]
        part.of("Steel").lathe([*hoop, (radius - 0.2, z + 0.11)], 24, caps=False)
    part.of("Molten iron").lathe([(2.87, 3.68), (2.87, 4.02)], 24, caps=False)
    for _ in part.around(24, "Z"):
        part.of("Steel").box((2.86, 0, 3.85), (0.12, 0.3, 0.5))
    part.of("Copper").tube([(x, y, 5) for x, y in circle(3.05, 24, start=QUARTER)], 0.24, 8)
    for angle in (-0.75, 0.75):
        part.at(ORIGIN, (0, 0, angle))
        part.tube([(0, -3.05, 5), (0, -3.1, 2.9), (0, -3, 2.6), (0, -2.7, 2.5)], 0.14, 8)

    mouth = Opening(0, 1.9, 2, 1.1, 0.95)
    part.at().of("Molten iron").prism(mouth.outline(), -2.92, -2.4)
    part.of("Steel").band(mouth.outline(), mouth.outline(0.3), -3.2, -2.3)
    for x in (-0.57, -0.19, 0.19, 0.57):
        part.box((x, -3.05, 2.35), (0.07, 0.07, 1.3))
    part.block((-1.25, -3.25, 0), (1.25, -2.4, 1.1))
    part.block((-0.4, -3.6, 0.95), (0.4, -3.25, 1.1))
    part.of("Molten iron").block((-0.28, -3.58, 1.1), (0.28, -2.9, 1.13))
    part.tube([(0, -3.5, 1.08), (0, -3.72, 1), (0, -3.84, 0.75), (0, -3.88, 0.4)], 0.12)
    part.block((-0.95, -4.3, 0.3), (0.95, -3.25, 0.46))
    for low, high in (((-1.25, -4.3), (-0.95, -3.25)), ((0.95, -4.3), (1.25, -3.25))):
        part.of("Hazard stripes").block((*low, 0), (*high, 0.55))
    part.block((-1.25, -4.6, 0), (1.25, -4.3, 0.55))
    part.done("Furnace", FURNACE, FURNACE_YAW)
    # Its top is too steep to stand on.
    guard = Part("Steel").at(ORIGIN, (0, 0, QUARTER))
    guard.prism([(-4.6, 0), (-2.4, 0), (-2.4, 4.6), (-4.6, 1.3)], -1.25, 1.25)
    objects.make_proxy(guard.done("Furnace guard", FURNACE, FURNACE_YAW))

    part, end = Part("Molten iron"), RING[1] - FURNACE.length
    part.block((-0.28, end - 0.02, 0), (0.28, -4.6, 0.008))
    for x in (-0.36, 0.36):
        part.of("Steel").block((x - 0.08, end + 0.1, 0), (x + 0.08, -4.6, 0.028))
    for k in range(12):
        part.box((0, -4.7 + (end + 4.7) * k / 12, 0.012), (0.56, 0.09, 0.024))
    part.done("Runnel", FURNACE, FURNACE_YAW)
    at = FURNACE * 0.72
    roar = sounds.speaker("Furnace roar", sounds.roar(), (at.x, at.y, 2), reach=16, volume=0.5)
    role(roar, loop=True)


def fan() -> None:
    """It is high on the base's front, and lit from behind in the team's colour."""
    at, part = (-13, 0, 8.3), Part("Team glow")
    part.ring(0.5, 1.9, -0.1, -0.06)
    part.of("Steel").ring(1.9, 2.2, -0.7, 0)
    part.of("White paint").ring(2.2, 2.42, -0.12, 0)
    part.teeth(2.42, 16, -0.11, 0)
    part.done("Fan housing", at, QUARTER)
    part = Part("Steel")
    for _ in part.around(7):
        part.prism([(-0.12, 0.3), (0.2, 0.3), (0.62, 1.68), (0.1, 1.83), (-0.36, 1.7)], -0.45, -0.4)
    part.of("Brass").disc(0.52, -0.6, 0, 16)
    motion.spin(part.done("Fan", at, QUARTER), 3)


def wheel(name: str, x: float, z: float, teeth: int, turns: int, paint: str) -> None:
    part, radius = Part(paint), teeth * 0.075 - 0.1
    part.ring(radius * 0.78, radius, -0.15, 0.15, teeth)
    part.teeth(radius, teeth, -0.14, 0.14)
    for _ in part.around(6):
        part.box((0, 0, radius * 0.42), (radius * 0.13, 0.16, radius * 0.8))
    part.of("Bright steel").disc(radius * 0.2, -0.6, 0.24, 12)
    motion.spin(part.done(name, (x, -16.4, z)), turns)


def engine() -> None:
    """It stands against the mill's outer wall, where it shows through the hall's side door."""
    part = Part("Machine green")
    part.block((-5.4, -17, 0), (5.4, -15.8, 0.9))
    part.of("Hazard stripes").block((-5.45, -17, 0.9), (5.45, -15.75, 1.05))
    part.of("Steel").block((-3.7, -17, 1.05), (3.7, -16.95, 5.3))
    for k in range(7):
        z = 1.5 + k * 0.56
        part.of("Amber glow").block((-3.5, -16.95, z), (3.5, -16.93, z + 0.13))
    for x in (-4.6, 4.6):
        part.at((x, -16.4, 0)).of("Machine green").lathe([(0.55, 3.6), (0.55, 6)], 12)
        part.of("Brass").lathe([(0.6, 3.45), (0.6, 3.7)], 12)
        part.of("Molten iron").box((0, 0, 1.12), (0.6, 0.4, 0.14))
        for guide in (-0.55, 0.55):
            part.of("Bright steel").box((guide, 0, 2.3), (0.08, 0.08, 2.5))
    part.done("Engine")
    wheel("Great wheel", 0, 2.9, 24, 2, "Brass")
    for side, x in (("West", -1), ("East", 1)):
        wheel(f"{side} pinion", x * 2.7, 2.9, 12, -4, "Copper")
        ram = Part("Bright steel")
        ram.lathe([(0.2, 0.6), (0.2, 3)], 10)
        ram.of("Steel").box((0, 0, 0.35), (0.95, 0.7, 0.7))
        strokes = (1.2, 2.5) if x < 0 else (2.5, 1.2)
        motion.shuttle(ram.done(f"{side} hammer", (x * 4.6, -16.4, 0)), 2, strokes * 8)
    guard = Part("Steel")
    guard.block((-5.45, -17, 0), (5.45, -15.75, 6))
    objects.make_proxy(guard.done("Engine guard"))
    beat = sounds.speaker("Engine beat", sounds.beat(), (0, -16, 2.5), reach=15, volume=0.6)
    role(beat, loop=True)


def add_machinery() -> None:
    furnace()
    fan()
    engine()
    rail = Part("Steel")
    rail.block((-13, 8.95, RAIL - 0.35), (13, 9.3, RAIL))
    rail.done("Crane rail")


def add_crane() -> None:
    """Its ladle passes over the head of a player who jumps on the platform."""
    part = Part("Safety yellow")
    for x in (-0.55, 0.55):
        part.box((x, 0, RAIL + 0.4), (0.3, 18.4, 0.6))
    for y in (-9.12, 9.12):
        part.of("Steel").box((0, y, RAIL + 0.25), (2.2, 0.45, 0.5))
    part.of("Hazard stripes").box((0, 0, RAIL + 0.35), (1.6, 2.8, 0.85))
    for y in (-1.2, 1.2):
        part.of("Steel").box((0, y, 9.25), (0.22, 0.1, 1.9))
        part.of("Brass").tube([(0, y * 0.7, 8.45), (0, y * 1.12, 8.45)], 0.16, 8)
    part.at((0, 0, 8.45)).of("Hot iron")
    part.lathe([(0.3, -1.08), (0.62, -0.98), (0.85, -0.72), (0.97, -0.3), (1.03, 0.6)], 20)
    for z in (0, 0.56):
        part.of("Steel").lathe([(1.09, z - 0.09), (1.09, z + 0.09)], 20)
    part.of("Molten iron").lathe([(0.95, 0.65), (0.7, 0.72)], 20)
    motion.shuttle(part.done("Crane"), 0, (-4.6, 4.6))


def add_casting_ring() -> None:
    """Both runnels feed it. It is under a grating, and does no harm."""
    part, (inner, outer) = Part("Molten iron"), RING
    part.at(ORIGIN, FLAT).ring(inner, outer, -0.01, 0, 48)
    part.of("Steel").ring(outer, outer + 0.16, -0.03, 0, 48)
    part.ring(inner - 0.16, inner, -0.03, 0, 48)
    for _ in part.around(96):
        part.block((-0.045, -0.024, inner), (0.045, 0, outer))
    part.of("Deck plate").disc(inner - 0.16, -0.012, 0, 48)
    part.done("Casting ring")
