"""Random choices. A wiring and its values come from separate streams, so that one wiring can be
thrown again with other values."""

import random

EXTREMES = (0, 0, 0, 1, 1, -1, 0.5, 2, 3, -2, -0.3, 1.5, 7.5, 0.0001, 0.01, -0.001, 100, 10000)
EXTREME_SHARE = 0.35


class Stream(random.Random):
    def chance(self, share):
        return self.random() < share

    def pick(self, *choices):
        return self.choice(choices)

    def between(self, low, high):
        return round(self.uniform(low, high), 3)

    def several(self, count, low, high):
        return [self.between(low, high) for _ in range(count)]

    def some(self, share, **entries):
        """Each entry with that chance."""
        return {key: value for key, value in entries.items() if self.chance(share)}

    def number(self):
        return self.choice(EXTREMES) if self.chance(EXTREME_SHARE) else self.between(0, 1)

    def vector(self):
        if self.chance(0.2):
            return [self.number()] * 3
        return [self.number() for _ in range(3)]

    def colour(self):
        """Blender's colour sockets hold nothing negative."""
        return [*map(abs, self.vector()), self.pick(1, 1, 0, self.between(0, 1))]

    def plain_colour(self):
        return [*self.several(3, 0.05, 0.9), 1]


class Dice:
    """No throw of `value` may decide whether `wiring` is thrown."""

    def __init__(self, wiring_seed, value_seed):
        self.wiring = Stream(wiring_seed)
        self.value = Stream(value_seed)
