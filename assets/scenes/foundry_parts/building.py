"""The floors, walls and roofs."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...kit.objects import Point
from .forms import QUARTER, Part, circle, place
from .plan import BASE_HEIGHT, BAYS, HALL_HEIGHT, LOCKER_HEIGHT, MILL_HEIGHT, TRUSSES, UPPER, WALL

type Span = tuple[float, float]

FACE = WALL / 2
# Bars that are this far apart let no player out.
BAR_GAP = 0.65


@dataclass(frozen=True)
class Opening:
    middle: float
    width: float
    height: float
    sill: float = 0
    # How much of its height is arched.
    rise: float = 1
    glow: str = "Team glow"

    def outline(self, margin: float = 0) -> list[Point]:
        """Anticlockwise, from one end of the sill to the other."""
        half, spring = self.width / 2 + margin, self.sill + self.height - self.rise
        arch = circle(1, 12, 0.5) if self.rise else [(1, 1), (-1, 1)]
        head = [(self.middle + x * half, spring + z * (self.rise + margin)) for x, z in arch]
        return [(self.middle + half, self.sill), *head, (self.middle - half, self.sill)]


def window(middle: float) -> Opening:
    return Opening(middle, 2.6, 2.8, 6.9, 1.3, "")


def sliding_door(middle: float) -> Opening:
    return Opening(middle, 2.4, 3, rise=0)


def frame(part: Part, opening: Opening) -> None:
    """A doorway has a line of light round it, and a window has bars."""
    part.of("Steel").band(opening.outline(-0.04), opening.outline(0.3), -FACE - 0.08, FACE + 0.08)
    if opening.glow:
        lines = opening.outline(0.09), opening.outline(0.16)
        part.of(opening.glow).band(*lines, -FACE - 0.1, FACE + 0.1)
        return
    x, z = opening.middle, opening.sill
    part.box((x, 0, z - 0.08), (opening.width + 0.8, WALL + 0.3, 0.2))
    for k in (-1, 0, 1):
        part.box((x + k * BAR_GAP, 0, z + opening.height / 2), (0.06, 0.06, opening.height))
        part.box((x, 0, z + 1.5 + k * 0.7), (opening.width, 0.05, 0.06))


def wall(name: str, line: Point, span: Span, heights: Span, *openings: Opening) -> None:
    """`line` is (0, y) for a wall along X, and (x, 0) for one along Y. Openings come in order."""
    part, (start, end), (foot, top) = Part("Brick"), span, heights
    for opening in openings:
        left, right = (opening.middle + way * opening.width / 2 for way in (-1, 1))
        part.of("Brick").block((start, -FACE, foot), (left, FACE, top))
        part.prism([*opening.outline()[1:-1], (left, top), (right, top)], -FACE, FACE)
        if opening.sill > foot:
            part.block((left, -FACE, foot), (right, FACE, opening.sill))
        frame(part, opening)
        start = right
    part.of("Brick").block((start, -FACE, foot), (end, FACE, top))
    part.done(name, (*line, 0), QUARTER if line[0] else 0)


def roof(
    name: str, xs: Span, ys: Span, z: float, lights: Sequence[Span] = (), across: Span = (0, 0)
) -> None:
    """Each of `lights` is a skylight's extent in X, and all have the extent `across` in Y."""
    part, start, top = Part("Concrete"), xs[0], z + 0.3
    for left, right in lights:
        part.of("Concrete").block((start, ys[0], z), (left, ys[1], top))
        for edge, side in zip(ys, across, strict=True):
            part.block((left, edge, z), (right, side, top))
        part.of("Steel")
        count = int((across[1] - across[0]) / BAR_GAP) + 1
        for k in range(count + 1):
            y = across[0] + (across[1] - across[0]) * k / count
            part.box(((left + right) / 2, y, z + 0.04), (right - left, 0.07, 0.1))
        for x in (left, (left + right) / 2, right):
            part.box((x, sum(across) / 2, z), (0.12, across[1] - across[0] + 0.12, 0.24))
        start = right
    part.of("Concrete").block((start, ys[0], z), (xs[1], ys[1], top))
    part.done(name)


def add_walls() -> None:
    low, base = (0, MILL_HEIGHT), (0, BASE_HEIGHT)
    wall("Back wall", (-27.5, 0), (-17, 17), base)
    wall("Outer wall", (0, -17.5), (-28, 28), low)
    wall("Hall wall", (0, -10.5), (-13, 13), low, Opening(0, 3.6, 3.3, glow="Amber glow"))
    wall("Hall windows", (0, -10.5), (-13, 13), (MILL_HEIGHT, HALL_HEIGHT), *map(window, BAYS))
    gates = Opening(-4.6, 3.6, 4.2, rise=1.8), Opening(5.2, 2.6, 3.2, UPPER, 1.3)
    wall("Base front", (-13.5, 0), (-11, 11), (0, HALL_HEIGHT), *gates)
    wall("Lobby gate", (-13.5, 0), (-17, -11), low, Opening(-14.6, 3, 3.6, rise=1.5))
    wall("Store gate", (-13.5, 0), (11, 17), low, Opening(13.4, 3, 3.6, rise=1.5))
    doors = sliding_door(-22), Opening(-16.5, 2.8, 3.5, rise=1.4)
    wall("Flag room south wall", (0, -8.5), (-27, -14), (0, LOCKER_HEIGHT), *doors)
    high = (Opening(x, 2.6, 2.5, 5.1, 1.3, "") for x in (-25.1, -20.3))
    wall("Flag room windows", (0, -8.5), (-27, -14), (LOCKER_HEIGHT, BASE_HEIGHT), *high)
    wall("Flag room north wall", (0, 8.5), (-27, -14), base, Opening(-25.3, 2.4, 3.3, rise=1.2))
    wall("Locker room wall", (-19.5, 0), (-17, -9), (0, LOCKER_HEIGHT), sliding_door(-10.9))
    screen = Part("Brick")
    screen.block((-24.5, -13.1, 0), (-20, -12.6, LOCKER_HEIGHT))
    screen.done("Spawn screen")


def add_building() -> None:
    floor = Part("Floor slabs")
    floor.block((-28, -18, -0.5), (0, 18, 0))
    floor.done("Floor")
    add_walls()
    roof("Flag room roof", (-27, -14), (-9, 9), BASE_HEIGHT, [(-23.2, -19.2)], (-3.5, 3.5))
    roof("Store roof", (-27, -14), (9, 18), MILL_HEIGHT, [(-22, -18)], (11.4, 14.6))
    roof("Locker room roof", (-27, -14), (-17, -9), LOCKER_HEIGHT)
    roof("Mill roof", (-14, 14), (-18, -11), MILL_HEIGHT, [(-11, -7), (7, 11)], (-16.4, -13.2))
    for x in TRUSSES:
        place("Pier", (x, -10, 0))
    for x in TRUSSES[:2]:
        place("Truss", (x, 0, HALL_HEIGHT))
    beams = Part("Steel")
    for x in (-12, -6, -2, 2, 6, 12):
        beams.block((x - 0.15, -17, MILL_HEIGHT - 0.4), (x + 0.15, -11, MILL_HEIGHT))
    for x in (-23.5, -17):
        beams.block((x - 0.15, 9, MILL_HEIGHT - 0.4), (x + 0.15, 17, MILL_HEIGHT))
        beams.block((x - 0.15, -8, BASE_HEIGHT - 0.55), (x + 0.15, 8, BASE_HEIGHT))
    for y in (-6.8, -3.6, 3.6, 6.8):
        beams.block((-27, y - 0.1, BASE_HEIGHT - 0.3), (-14, y + 0.1, BASE_HEIGHT))
    for y in (-8.2, -5.4):
        beams.block((-13, y - 0.1, HALL_HEIGHT - 0.3), (13, y + 0.1, HALL_HEIGHT))
    beams.done("Roof beams")


def add_hall_roof() -> None:
    lights = [(x - 1.7, x + 1.7) for x in BAYS]
    roof("Hall roof", (-14, 14), (-11, 11), HALL_HEIGHT, lights, (-4.5, 4.5))
