"""Paints the opaque textures. Each tiles."""

import numpy as np
from PIL import Image, ImageDraw

from ..kit import files, palette
from ..kit.fields import Field, cells, mix, noise, paint, smooth

SIDE = 512
X, Y = np.meshgrid(*[(np.arange(SIDE) + 0.5) / SIDE] * 2)


def cloud(seed: int, features: int, octaves: int = 3) -> Field:
    """Noise with so many features from side to side."""
    return noise(X * features, Y * features, seed, octaves, features)


def streaks(seed: int, across: float, along: float) -> Field:
    """Noise of unit spread whose features are stretched, with no repeat inside the tile."""
    u, v = np.meshgrid(*[np.fft.fftfreq(SIDE, 1 / SIDE)] * 2)
    spectrum = np.fft.fft2(np.random.default_rng(seed).normal(size=(SIDE, SIDE)))
    field = np.fft.ifft2(spectrum / (1 + (u / across) ** 2 + (v / along) ** 2) ** 1.2).real
    return np.asarray((field - field.mean()) / field.std())


def lit(picture: Field, height: Field, strength: float) -> Field:
    """Paints in the relief of `height`, lit from the top of the picture."""
    slope = np.roll(height, -2, 0) - np.roll(height, 2, 0)
    return np.asarray(picture * (1 + np.clip(slope * strength, -0.3, 0.25))[..., None])


def darkened(picture: Field, share: Field) -> Field:
    return np.asarray(picture * (1 - share)[..., None])


def grass() -> Field:
    """Short blades."""
    rng = np.random.default_rng(1)
    canvas = Image.new("L", (SIDE, SIDE), 100)
    pen = ImageDraw.Draw(canvas)
    for x, y, dx, dy, tone in rng.uniform((0, 0, -9, -9, 50), (SIDE, SIDE, 9, 9, 215), (14000, 5)):
        for i, j in np.ndindex(3, 3):
            left, top = x + (i - 1) * SIDE, y + (j - 1) * SIDE
            pen.line((left, top, left + dx, top + dy), int(tone), 2)
    return paint(*palette.GRASS, np.asarray(canvas) / 255 + 0.25 * cloud(2, 8))


def sand() -> Field:
    """Sand, rippled by the wind."""
    ripples = np.sin((Y * 14 + X * 2 + 1.3 * cloud(3, 4)) * 2 * np.pi) * (0.6 + cloud(4, 4))
    return paint(*palette.SAND, 0.6 + 0.13 * ripples + 0.2 * cloud(5, 8) + 0.25 * cloud(6, 256))


def earth() -> Field:
    """Trodden earth with pebbles."""
    border, value = cells(X + 0.006 * cloud(9, 32), Y + 0.006 * cloud(11, 32), 7, 30, 30)
    pebbles = smooth(0.25, 0.45, border) * (value > 0.8)
    ground = paint(*palette.EARTH, 0.55 + 0.45 * cloud(8, 8, octaves=5) + 0.2 * cloud(10, 128))
    return lit(paint(ground, palette.ROCK[1], pebbles * 0.7), pebbles + cloud(12, 32) * 0.4, 0.25)


def rock() -> Field:
    """Weathered rock in level beds."""
    border, value = cells(X + 0.03 * cloud(13, 8), Y + 0.02 * cloud(14, 8), 15, 4, 9)
    beds = streaks(16, 2, 14)
    face = paint(*palette.ROCK, 0.35 + 0.4 * value + 0.08 * beds + 0.3 * cloud(17, 16, octaves=5))
    cracks = smooth(0.05, 0, border) * smooth(-0.3, 0.3, cloud(18, 8))
    relief = smooth(0, 0.2, border) * 0.6 + 0.15 * beds + 0.5 * cloud(19, 16, octaves=4)
    return lit(darkened(face, 0.35 * cracks), relief, 0.8)


def block() -> Field:
    """The face of one building stone, with worn edges."""
    edge = np.minimum(np.minimum(X, 1 - X) * 1.7, np.minimum(Y, 1 - Y)) + 0.02 * (
        cloud(20, 8) - 0.5
    )
    face = paint(*palette.STONE, 0.62 + 0.45 * cloud(21, 4, octaves=6) + 0.15 * cloud(22, 64))
    relief = smooth(0, 0.1, edge) * 2 + 0.6 * cloud(23, 8, octaves=4)
    return darkened(lit(face, relief, 1.0), 0.42 * smooth(0.05, 0, edge))


def paving() -> Field:
    """Flagstones with moss between them."""
    border, value = cells(X + 0.004 * cloud(24, 32), Y + 0.004 * cloud(25, 32), 26, 7, 7)
    face = paint(*palette.STONE, 0.05 + 0.6 * value + 0.35 * cloud(27, 16, octaves=5))
    moss = paint(palette.EARTH[0], palette.GRASS[0], 0.7 + cloud(28, 16))
    gaps = smooth(0.07, 0.03, border - 0.1 * np.maximum(cloud(29, 4, octaves=5), 0))
    return paint(darkened(face, 0.2 * smooth(0.14, 0.03, border)), moss * 0.85, gaps)


def planks() -> Field:
    """Six boards, with the grain running up the picture."""
    board, within = np.divmod(X * 6, 1)
    tone = np.random.default_rng(30).uniform(0.35, 0.75, 6)[board.astype(int)]
    wood = paint(*palette.WOOD, tone + 0.15 * streaks(31, 60, 2) + 0.15 * cloud(32, 4))
    return darkened(wood, 0.5 * smooth(0.05, 0.01, np.minimum(within, 1 - within)))


def bark() -> Field:
    """Furrowed bark."""
    border, value = cells(X + 0.015 * cloud(33, 16), Y + 0.03 * cloud(34, 16), 35, 16, 3)
    return paint(
        *palette.BARK, smooth(0, 0.35, border) * (0.4 + 0.5 * value) + 0.1 * streaks(36, 50, 8)
    )


def birch_bark() -> Field:
    """Pale bark with dark scars."""
    pale = paint(*palette.CLOTH, 0.6 + 0.2 * streaks(37, 3, 40))
    return paint(pale, palette.BARK[0], smooth(1.0, 1.4, streaks(38, 5, 22)))


def palm_bark() -> Field:
    """The rings of a palm's trunk."""
    ring = (Y * 8 + 0.2 * cloud(39, 4)) % 1
    return paint(palette.BARK[1], palette.SAND[0], ring * 0.6 + 0.1 * streaks(40, 60, 6)) * mix(
        0.65, 1, smooth(0, 0.15, ring)[..., None]
    )


def patches() -> Field:
    """Broad patches of lush and dry, which multiply the greens."""
    return paint((0.8, 0.92, 0.9), (1, 1, 0.9), smooth(-0.4, 0.35, cloud(41, 8, octaves=4)))


def make() -> None:
    large = (grass, sand, earth, rock, paving, planks)
    small = (block, bark, birch_bark, palm_bark, patches)
    for painter in (*large, *small):
        picture = Image.fromarray((np.clip(painter(), 0, 1) * 255).round().astype(np.uint8))
        picture = picture.reduce(1 if painter in large else 2)
        files.save_texture(painter.__name__, picture, __file__, painter.__doc__ or "")
