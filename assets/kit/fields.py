"""Noise and blending over numpy arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Field = NDArray[Any]
type Numbers = float | Sequence[float] | Field


def smooth(start: Numbers, end: Numbers, value: Numbers) -> Field:
    """Eases from 0 at `start` to 1 at `end`, which may be the lower of the two."""
    share = np.clip(np.subtract(value, start) / np.subtract(end, start), 0, 1)
    return np.asarray(share * share * (3 - 2 * share))


def mix(start: Numbers, end: Numbers, share: Numbers) -> Field:
    return np.asarray(np.add(start, np.subtract(end, start) * np.asarray(share)))


def paint(under: Numbers, over: Numbers, share: Field) -> Field:
    """Mixes two colours, or two pictures, by one share for each point."""
    return mix(under, over, np.clip(share, 0, 1)[..., None])


def noise(x: Field, y: Field, seed: int, octaves: int = 3, period: int = 256) -> Field:
    """Value noise within -1 and 1, with features a unit wide, that repeats after `period`."""
    total = np.zeros(np.broadcast(x, y).shape)
    for octave in range(octaves):
        count = min(period << octave, 512)
        lattice = np.random.default_rng([seed, octave]).uniform(-1, 1, (count, count))
        u, v = x * 2**octave, y * 2**octave
        i, j = np.floor(u).astype(int), np.floor(v).astype(int)
        across, along = smooth(0, 1, u - i), smooth(0, 1, v - j)
        near, far = (
            mix(lattice[i % count, row % count], lattice[(i + 1) % count, row % count], across)
            for row in (j, j + 1)
        )
        total += mix(near, far, along) * 0.55**octave
    return total / sum(0.55**octave for octave in range(octaves))


def cells(x: Field, y: Field, seed: int, across: int, along: int) -> tuple[Field, Field]:
    """Cells that tile the unit square: the distance to a border, and a random value for each."""
    sites = np.random.default_rng(seed).uniform(0.1, 0.9, (across, along, 3))
    u, v = x * across, y * along
    distances, values = [], []
    for step in np.ndindex(3, 3):
        i, j = np.floor(u).astype(int) + step[0] - 1, np.floor(v).astype(int) + step[1] - 1
        site = sites[i % across, j % along]
        distances.append(np.hypot(i + site[..., 0] - u, j + site[..., 1] - v))
        values.append(site[..., 2])
    nearest = np.sort(distances, axis=0)
    return nearest[1] - nearest[0], np.choose(np.argmin(distances, axis=0), values)
