"""Builds lamps on tiles, the ground that they light, and what casts their shadows."""

import scenes
from colours import PALE
from scenes import material

# Short of the next tile, where nothing else keeps a lamp's light in.
WITHIN_THE_TILE = {"use_custom_distance": True, "cutoff_distance": 1.2}


def ground():
    scenes.square(side=600, material=material(base_color=PALE))


def lamplit_ground():
    scenes.square(side=8, material=material(base_color=PALE))


def lamp(tile, kind="POINT", energy=12, at=(0, 0, 0.6), **settings):
    settings = {"shadow_soft_size": 0, **WITHIN_THE_TILE, **settings}
    return scenes.light(kind, energy, tile.at(*at), **settings)


def roof(tile, at, size, **settings):
    """Casts a shadow. From above it is as black in the game as in EEVEE, whatever lights it."""
    made = material(base_color=(0, 0, 0, 1), specular_ior_level=0, **settings)
    return scenes.square(at=tile.at(*at), side=size, material=made)
