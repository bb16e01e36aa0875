"""The colours that every texture and tint is mixed from, as sRGB from 0 to 1."""

type Colour = tuple[float, float, float]


def srgb(code: int) -> Colour:
    return (code >> 16) / 255, (code >> 8 & 255) / 255, (code & 255) / 255


def linear(colour: Colour) -> Colour:
    red, green, blue = (
        part / 12.92 if part < 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in colour
    )
    return red, green, blue


def shade(colour: Colour, factor: float) -> Colour:
    return colour[0] * factor, colour[1] * factor, colour[2] * factor


def blend(start: Colour, end: Colour, share: float) -> Colour:
    share = min(max(share, 0.0), 1.0)
    red, green, blue = (a + (b - a) * share for a, b in zip(start, end, strict=True))
    return red, green, blue


WHITE = srgb(0xFFFFFF)
# Each pair is dark, then light.
GRASS = srgb(0x587A3C), srgb(0x93A854)
LEAF = srgb(0x3A6A30), srgb(0x92B84C)
NEEDLE = srgb(0x24503A), srgb(0x60925A)
GOLD = srgb(0xB57A2C), srgb(0xEFCB58)
SAND = srgb(0xCDB587), srgb(0xEBDAB0)
EARTH = srgb(0x86704F), srgb(0xBBA377)
ROCK = srgb(0x55575B), srgb(0x9F9A8F)
STONE = srgb(0x9C937F), srgb(0xD6CAAE)
WOOD = srgb(0x7A5636), srgb(0xBB9060)
BARK = srgb(0x43342A), srgb(0x8A7053)
CLOTH = srgb(0xC4B696), srgb(0xF0E7D0)
RED = srgb(0xA8382C)
IRON = srgb(0x45484F)
BONE = srgb(0xE9DFC4)
