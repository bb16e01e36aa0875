"""Draws the textures with holes: leaves, blades and cloth. A plant grows from the bottom edge."""

import cmath
import math
from collections.abc import Sequence
from random import Random

import numpy as np
from PIL import Image, ImageDraw

from ..kit import files, palette
from ..kit.palette import Colour, blend, shade

SIDE = 512
OVERSAMPLE = 2
type Tones = tuple[Colour, Colour]


class Canvas:
    """Points are complex numbers, from 0 at the bottom left to 1+1j at the top right."""

    def __init__(self) -> None:
        self.picture = Image.new("RGBA", (SIDE * OVERSAMPLE,) * 2)
        self.pen = ImageDraw.Draw(self.picture)

    def fill(self, points: Sequence[complex], colour: Colour | None) -> None:
        """No colour cuts a hole."""
        ink = (*(min(255, round(part * 255)) for part in colour), 255) if colour else (0,) * 4
        side = self.picture.width
        self.pen.polygon([(at.real * side, (1 - at.imag) * side) for at in points], ink)

    def stem(self, start: complex, end: complex, width: float, colour: Colour) -> None:
        side = (end - start) / abs(end - start) * 0.5j * width
        self.fill([start - side, start + side, end + side / 2, end - side / 2], colour)

    def leaf(self, start: complex, way: complex, width: float, colour: Colour) -> None:
        for side, tone in ((1j, 1.0), (-1j, 0.9)):
            edge = [k / 8 + side * width * math.sin(math.pi * (k / 8) ** 0.8) for k in range(9)]
            self.fill([start + way * at for at in edge], shade(colour, tone))

    def disc(self, centre: complex, radius: float, colour: Colour | None) -> None:
        self.fill([centre + cmath.rect(radius, k * math.tau / 24) for k in range(24)], colour)

    def finished(self) -> Image.Image:
        """With hard alpha, and the holes in the mean colour, so that filtering leaves no fringe."""
        texels = np.array(self.picture.resize((SIDE, SIDE), Image.Resampling.BOX))
        solid = texels[..., 3] >= 128
        texels[~solid] = texels[solid].mean(axis=0)
        texels[..., 3] = solid * 255
        return Image.fromarray(texels)


def spray(canvas: Canvas, rng: Random, tones: Tones, size: float, count: int) -> None:
    centre = 0.5 + 0.5j
    twigs = [centre + cmath.rect(rng.uniform(0.25, 0.33), k * math.tau / 9) for k in range(9)]
    for tip in twigs:
        canvas.stem(centre, tip, 0.012, palette.BARK[0])
    for k in range(count):
        scatter = cmath.rect(rng.uniform(0, 0.06), rng.uniform(0, math.tau))
        at = centre + (rng.choice(twigs) - centre) * rng.random() ** 0.5 + scatter
        way = cmath.rect(size * rng.uniform(0.7, 1.1), cmath.phase(at - centre) + rng.gauss(0, 0.8))
        canvas.leaf(at, way, 0.28, blend(*tones, 0.15 + 0.65 * k / count + rng.uniform(-0.15, 0.2)))


def oak_leaves(canvas: Canvas, rng: Random) -> None:
    """A spray of broad leaves."""
    spray(canvas, rng, palette.LEAF, 0.09, 330)


def birch_leaves(canvas: Canvas, rng: Random) -> None:
    """A spray of small golden leaves."""
    spray(canvas, rng, palette.GOLD, 0.07, 400)


def pine_bough(canvas: Canvas, rng: Random) -> None:
    """A bough of needles."""
    canvas.stem(0.5, 0.5 + 0.9j, 0.025, palette.BARK[0])
    twigs = [(0.5 + 0.6j, 0.33j)]
    for k in range(26):
        along = 0.06 + k / 34
        length = (0.53 - 0.44 * along) * rng.uniform(0.8, 1) * min(1, 0.5 + along * 3)
        twigs.append((0.5 + along * 1j, cmath.rect(length, math.pi / 2 + (-1) ** k * 0.85)))
    for start, way in twigs:
        for k in range(70):
            needle = cmath.rect(0.06, cmath.phase(way) + (-1) ** k * rng.uniform(0.3, 0.9))
            colour = blend(*palette.NEEDLE, 0.15 + k / 100 + rng.uniform(-0.15, 0.2))
            canvas.leaf(start + way * k / 70, needle, 0.1, colour)


def frond(canvas: Canvas, rng: Random) -> None:
    """The frond of a palm or a fern."""
    for k in range(56):
        along = 0.08 + k / 68
        length = 0.53 * math.sin(math.pi * (0.12 + 0.83 * along)) ** 0.7 * rng.uniform(0.9, 1)
        way = cmath.rect(length, math.pi / 2 + (-1) ** k * (1.3 - 0.6 * along**2))
        canvas.leaf(0.5 + along * 1j, way, 0.04, blend(*palette.LEAF, rng.uniform(0.35, 0.9)))
    canvas.stem(0.5, 0.5 + 0.97j, 0.03, palette.GRASS[1])


def blades(canvas: Canvas, rng: Random, count: int = 70, height: float = 0.97) -> None:
    """A tuft of grass."""
    for _ in range(count):
        root = rng.uniform(0.15, 0.85)
        tall = height * rng.uniform(0.4, 1) * (1 - abs(root - 0.5))
        lean, tone = (root - 0.5) * 0.2 + rng.uniform(-0.07, 0.07), rng.uniform(0.1, 0.55)
        spine = [root + lean * (k / 6) ** 2 + 1j * tall * k / 6 for k in range(7)]
        half = [0.011 * (1 - (k / 6) ** 2) for k in range(7)]
        for k in range(6):
            low, high = spine[k : k + 2]
            corners = [low - half[k], low + half[k], high + half[k + 1], high - half[k + 1]]
            canvas.fill(corners, shade(blend(*palette.GRASS, tone + k / 10), 1 + k / 120))


def blossoms(canvas: Canvas, rng: Random) -> None:
    """Meadow flowers."""
    blades(canvas, rng, 30, 0.65)
    for k in range(12):
        head = complex(0.1 + k * 0.072, rng.uniform(0.45, 0.9))
        canvas.stem(0.25 + head.real / 2, head, 0.014, palette.GRASS[0])
        colour = (palette.WHITE, palette.WHITE, palette.GOLD[1], palette.srgb(0xB49BE8))[k % 4]
        for petal in range(7):
            canvas.leaf(head, cmath.rect(0.055, petal * math.tau / 7 + k), 0.33, colour)
        canvas.disc(head, 0.015, palette.GOLD[0])


def sail(canvas: Canvas, rng: Random) -> None:
    """A striped sail in rags."""
    for k in range(63):
        left, right = k / 63, (k + 1) / 63
        colour = blend(palette.RED, palette.CLOTH[0], 0.15) if k // 9 % 2 else palette.CLOTH[1]
        strip = [left, right, right + 1j, left + 1j]
        canvas.fill(strip, shade(colour, rng.uniform(0.93, 1)))
    hem = [
        complex(k / 24, rng.uniform(0, 0.16) + 0.4 * (k in (6, 17)) + k / 110) for k in range(25)
    ]
    canvas.fill([-0.1j, *hem, 1 - 0.1j], None)
    for centre in (0.2 + 0.7j, 0.52 + 0.5j, 0.83 + 0.75j):
        rim = [cmath.rect(rng.uniform(0.02, 0.08), k * math.tau / 11) for k in range(11)]
        canvas.fill([centre + at for at in rim], None)


def banner(canvas: Canvas, _: Random) -> None:
    """A swallow-tailed banner with a sun, for a card twice as tall as it is wide."""
    canvas.fill([0, 0.5 + 0.15j, 1, 1 + 1j, 1j], palette.GOLD[1])
    canvas.fill([0.06 + 0.05j, 0.5 + 0.18j, 0.94 + 0.05j, 0.94 + 1j, 0.06 + 1j], palette.RED)
    rays = [cmath.rect(0.19 if k % 2 else 0.34, k * math.tau / 24) for k in range(24)]
    canvas.fill([complex(0.5 + at.real, 0.62 + at.imag / 2) for at in rays], palette.GOLD[1])


def make() -> None:
    for painter in (oak_leaves, birch_leaves, pine_bough, frond, blades, blossoms, sail, banner):
        canvas = Canvas()
        painter(canvas, Random(painter.__name__))
        files.save_texture(painter.__name__, canvas.finished(), __file__, painter.__doc__ or "")
