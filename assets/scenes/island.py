"""The first map's plan: where each place is, and the ground's height and cover everywhere.

The sea's surface is at Z = 0, and north is +Y.
"""

from itertools import pairwise

import numpy as np

from ..kit.fields import Field, mix, noise, smooth

SPAWN = (38.0, -72.0, 3.0)
CLEARING = (SPAWN[0], SPAWN[1] + 13.5, SPAWN[2])
CLEARING_RADIUS = 10
RUINS = (16.0, -4.0, 10.0)
LAKE = (-44.0, -34.0, 3.6)
# Half the sides of the lake's box, whose walls are all under ground.
LAKE_REACH = (28, 22)
BAY = (100.0, -26.0)
WRECK = (66.5, -37.0, -0.9)
HEADLAND = (66.0, 52.0, 21.0)
LIFT = (HEADLAND[0], HEADLAND[1] - 4.65, HEADLAND[2] + 0.2)
MOUNTAIN = (-36.0, 52.0)
SEABED = -12.0

TRAILS = (
    ((39, -84), (38, -72), (38, -58), (37, -47), (24, -41), (16, -32), (16, -15)),
    ((37, -50), (48, -47), (57, -47), (63, -42)),
    ((3, -4), (-8, -5), (-16, -14), (-17, -32), (-20, -52), (2, -62), (22, -56), (36, -60)),
    ((29, -4), (38, -2), (36, 14), (16, 26), (14, 46), (30, 60), (50, 58), (66, 52)),
    ((-12, -8), (-36, -2), (-66, -2), (-84, -18), (-104, -20)),
    ((-20, -52), (-28, -72), (-24, -104)),
)

_MIDDLE = np.arange(-110, 111) * 1.2
_RIM = np.array([135, 140, 148, 160, 178, 200])
# Where the terrain's grid lines lie, along X and along Y. They spread out under the sea.
AXIS = np.concatenate([-_RIM[::-1], _MIDDLE, _RIM])


def distance(x: Field, y: Field, place: tuple[float, ...]) -> Field:
    return np.asarray(np.hypot(x - place[0], y - place[1]))


def hill(x: Field, y: Field, place: tuple[float, ...], width: float) -> Field:
    return np.asarray(np.exp(-((distance(x, y, place) / width) ** 2)))


def inland(x: Field, y: Field) -> Field:
    """About how far it is to the sea, and negative in it."""
    coast = 121 + 13 * noise(x / 45, y / 45, 1) - np.hypot(x, y)
    bay = distance(x, y, BAY) - 35 + 3 * noise(x / 16, y / 16, 2)
    return np.asarray(-7 * np.logaddexp(-coast / 7, -bay / 7))


def from_lake(x: Field, y: Field) -> Field:
    """0 in the lake's middle, and 1 at its shore."""
    round_shore = np.hypot((x - LAKE[0]) / 22, (y - LAKE[1]) / 16)
    return np.asarray(round_shore * (1 + 0.2 * noise(x / 13, y / 13, 3, 2)))


def from_line(x: Field, y: Field, start: complex, end: complex) -> Field:
    at, way = x + 1j * y - start, end - start
    return np.asarray(abs(at - np.clip((at / way).real, 0, 1) * way))


def from_trail(x: Field, y: Field) -> Field:
    nearest = np.full(np.shape(x), np.inf)
    for trail in TRAILS:
        line = [complex(*point) for point in trail]
        for _ in range(2):
            cuts = [a + (b - a) * share for a, b in pairwise(line) for share in (0.25, 0.75)]
            line = [line[0], *cuts, line[-1]]
        for start, end in pairwise(line):
            nearest = np.minimum(nearest, from_line(x, y, start, end))
    return nearest


def height(x: Field, y: Field) -> Field:
    coast = inland(x, y)
    z = np.interp(
        coast, (-58, -30, -12, 0, 9, 18, 40, 110), (SEABED, -5.5, -1.3, 0, 0.9, 2, 3.8, 6.5)
    )
    hills = 2.2 * noise(x / 26, y / 26, 4) + 9 * hill(x, y, (-4, -84), 17)
    hills += 11 * hill(x, y, (-80, 14), 20) + 8 * hill(x, y, (12, 84), 22)
    ridges = 1 - 2 * abs(noise(x / 24, y / 24, 5, 4))
    peaks = 40 * hill(x, y, MOUNTAIN, 25) + 19 * hill(x, y, (-10, 64), 14)
    z += smooth(10, 42, coast) * (hills + peaks * (0.85 + 0.27 * ridges))

    # The headland ends in a cliff on every side but the west, where a slope leads up to it.
    away = distance(x, y, HEADLAND)
    west = smooth(0.55, 0.95, (HEADLAND[0] - x) / np.maximum(away, 1))
    edge = away - 24 + 5 * noise(x / 12, y / 12, 6) * (1 - west)
    top = HEADLAND[2] - 1.5 * smooth(7, 24, away)
    z = mix(z, np.maximum(z, top), smooth(mix(3.6, 36, west), -8 * west, edge))

    shore = from_lake(x, y)
    basin = LAKE[2] + np.interp(shore, (0, 0.55, 0.9, 1, 1.1, 1.6), (-3, -2.6, -0.7, 0, 0.5, 1.1))
    z = mix(z, basin, smooth(2.3, 1.45, shore))

    z = mix(z, RUINS[2], np.clip((44 - distance(x, y, RUINS)) / 26, 0, 1) ** 1.4)
    return mix(z, CLEARING[2], smooth(25, CLEARING_RADIUS + 5, distance(x, y, CLEARING)))


class Island:
    """Fields over the terrain's grid, indexed by X and then Y. Shares run from 0 to 1."""

    def __init__(self) -> None:
        self.x, self.y = x, y = np.meshgrid(AXIS, AXIS, indexing="ij")
        self.z = z = height(x, y)
        self.slope = np.degrees(np.arctan(np.hypot(*np.gradient(z, AXIS, AXIS))))
        self.shore = from_lake(x, y)
        self.trail = from_trail(x, y)
        ragged = noise(x / 5, y / 5, 7)

        self.rock = np.maximum(
            smooth(36, 48, self.slope + 6 * ragged), smooth(34, 46, z + 9 * ragged)
        )
        self.sand = np.maximum(
            smooth(2.3, 1.5, z + 0.6 * ragged), smooth(1.13, 0.98, self.shore + 0.1 * ragged)
        )
        yard = smooth(7.5, 3.5, distance(x, y, CLEARING) + 3 * ragged)
        self.earth = np.maximum(smooth(2.1, 0.3, self.trail + 0.7 * ragged), yard * 0.85)

        # Where nothing tall may stand: the places, and the first spawn's sunlight and views.
        self.open = (
            (distance(x, y, CLEARING) < 17)
            | (distance(x, y, RUINS) < 23)
            | (distance(x, y, HEADLAND) < 17)
            | (distance(x, y, (28, -76)) < 13)
            | (from_line(x, y, complex(*SPAWN[:2]), complex(*HEADLAND[:2])) < 8)
            | (from_line(x, y, complex(*SPAWN[:2]), complex(*RUINS[:2]) - 6) < 10)
            | (distance(x, y, WRECK) < 17)
            | (distance(x, y, (54, -50)) < 12)
            | (distance(x, y, (2, -24)) < 11)
            | (self.trail < 3.6)
        )
        self.indoors = (abs(x - RUINS[0]) < 13.5) & (abs(y - RUINS[1]) < 11.5)
        self.indoors |= distance(x, y, LIFT) < 2.8
        self.turf = (1 - self.rock) * (1 - self.sand) * (1 - self.earth)
        self.forest = smooth(-0.4, -0.1, noise(x / 34, y / 34, 8, 2)) * ~self.open * self.turf

    def at(self, field: Field, x: float, y: float) -> float:
        i, j = (int(np.searchsorted(AXIS, part)) - 1 for part in (x, y))
        rows = [np.interp(y, AXIS[j : j + 2], field[k, j : j + 2]) for k in (i, i + 1)]
        return float(np.interp(x, AXIS[i : i + 2], rows))

    def ground(self, x: float, y: float, above: float = 0) -> tuple[float, float, float]:
        return x, y, self.at(self.z, x, y) + above
