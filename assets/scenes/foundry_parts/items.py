"""Models what players pick up. Each pickup's origin is its middle, and a weapon points along +Y."""

import math

from .forms import ORIGIN, QUARTER, Part
from .plan import Team

# An outline that is drawn in this frame is seen from the side, with its X along +Y.
SIDE = (0, 0, QUARTER)


def flag(team: Team) -> Part:
    """Its origin is the foot of its pole."""
    part = Part("Bright steel")
    part.tube([ORIGIN, (0, 0, 2.05)], 0.028, 8)
    part.of("Brass").ball((0, 0, 2.1), (0.07, 0.07, 0.07))
    for z in (1.25, 1.97):
        part.tube([(0, 0, z - 0.02), (0, 0, z + 0.02)], 0.04, 8)

    def cloth(u: float, v: float) -> tuple[float, float, float]:
        notch = 0.22 * (1 - abs(2 * v - 1))
        ripple = 0.09 * math.sqrt(u) * math.sin(8 * u + 1.5 * v)
        return ripple, 0.03 + u * (1.15 - notch), 1.25 + 0.72 * v - 0.12 * u * u

    dyed = f"{team.name} cloth"
    for look, heights in (
        (dyed, (0, 0.2, 0.42)),
        ("White paint", (0.42, 0.5, 0.58)),
        (dyed, (0.58, 0.8, 1)),
    ):
        part.of(look).sheet([[cloth(k / 12, v) for k in range(13)] for v in heights])
    return part


def health() -> Part:
    part = Part("White paint")
    part.box(ORIGIN, (0.5, 0.2, 0.4))
    part.of("Steel").box(ORIGIN, (0.52, 0.04, 0.42))
    part.tube([(-0.1, 0, 0.2), (-0.08, 0, 0.27), (0.08, 0, 0.27), (0.1, 0, 0.2)], 0.018)
    part.of("Green glow").box(ORIGIN, (0.28, 0.22, 0.09))
    part.box(ORIGIN, (0.09, 0.224, 0.28))
    return part


def ammunition() -> Part:
    part = Part("Machine green")
    part.box((0, 0, -0.06), (0.5, 0.26, 0.24))
    part.of("Amber glow").box((0, 0, -0.06), (0.51, 0.27, 0.04))
    for x in (-0.18, -0.06, 0.06, 0.18):
        part.of("Brass").at((x, 0, 0)).lathe([(0.045, 0.06), (0.045, 0.18), (0.008, 0.28)], 8)
    return part


def shotgun() -> Part:
    part = Part("Bright steel")
    for x in (-0.024, 0.024):
        part.tube([(x, -0.05, 0.05), (x, 0.6, 0.05)], 0.025, 8)
    part.of("Steel").box((0, -0.08, 0.025), (0.1, 0.22, 0.11))
    part.tube([(0, -0.2, -0.03), (0, -0.17, -0.1), (0, -0.1, -0.1), (0, -0.07, -0.03)], 0.008)
    part.of("Amber glow").box((0, -0.08, 0.035), (0.106, 0.14, 0.025))
    part.of("Wood").box((0, 0.22, 0), (0.1, 0.28, 0.065))
    stock = [
        (-0.19, 0.07),
        (-0.3, 0.03),
        (-0.58, 0.01),
        (-0.6, -0.17),
        (-0.3, -0.06),
        (-0.19, -0.02),
    ]
    part.at(ORIGIN, SIDE).prism(stock, -0.035, 0.035)
    return part


def launcher() -> Part:
    part = Part("Steel")
    for y in (-0.12, 0.2):
        part.box((0, y, -0.18), (0.05, 0.08, 0.2), (-0.2, 0, 0))
    part.box((0.06, 0.1, 0.15), (0.05, 0.2, 0.09))
    part.at(ORIGIN, (-QUARTER, 0, 0)).lathe([(0.16, -0.62), (0.1, -0.45)], 12)
    part.lathe([(0.125, 0.32), (0.14, 0.46)], 12)
    part.of("Safety yellow").lathe([(0.105, -0.45), (0.105, 0.32)], 12)
    for z in (-0.32, 0.24):
        part.of("Amber glow").lathe([(0.115, z - 0.025), (0.115, z + 0.025)], 12)
    part.of("Copper").lathe([(0.07, 0.46), (0.11, 0.54), (0.01, 0.74)], 12)
    return part
