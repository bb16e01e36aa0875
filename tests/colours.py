"""Colours for materials, and the sRGB curve between light and a picture's bytes."""

import numpy as np

RED, BLUE, GOLD = (0.8, 0.1, 0.05, 1), (0.05, 0.2, 0.8, 1), (0.9, 0.6, 0.2, 1)
BLACK, GREY, WHITE = (0, 0, 0, 1), (0.3, 0.3, 0.3, 1), (1, 1, 1, 1)
PALE = (0.7, 0.7, 0.7, 1)
PALETTE = [
    [(230, 40, 30), (40, 200, 60), (250, 240, 220), (30, 30, 40)],
    [(30, 60, 220), (240, 210, 40), (120, 40, 160), (90, 200, 210)],
    [(200, 200, 200), (10, 90, 40), (250, 130, 20), (160, 20, 60)],
    [(70, 40, 20), (250, 150, 200), (20, 20, 120), (170, 240, 120)],
]


def srgb(light):
    light = np.clip(light, 0, 1)
    return 255 * np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def linear(colour):
    return ((np.divide(colour, 255) + 0.055) / 1.055) ** 2.4
