"""Collects `Motion::series`: recorded rows, with their periods and the objects that cause them."""

import math
from collections import defaultdict
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .animation import trees_within
from .causes import Cause
from .facts import Fact, Numbering, Send
from .recording import varies
from .transforms import Matrices, packed


class Series:
    def __init__(self, objects: Numbering, first_row: int, send: Send) -> None:
        """`first_row` is the row of the scene's first frame."""
        self.facts: list[Fact] = []
        self._objects = objects
        self._first_row = first_row
        self._send = send
        self._constants: dict[bytes, int] = {}

    def of_numbers(self, rows: NDArray[Any], cause: Cause) -> int:
        rows = rows.reshape(len(rows), -1)
        if not varies(rows):
            return self._constant(rows[0])
        return self._add(rows, [self._period(rows, cause)], [cause])

    def of_transform(self, matrices: Matrices, causes: list[Cause], noise: float = 1e-6) -> int:
        """`causes` has one for each of the five periods. `noise` is the rounding in `matrices`."""
        rows = packed(matrices)
        if not varies(rows, noise):
            return self._constant(rows[0])
        axes = rows[:, :9].reshape(-1, 3, 3)
        scales = np.linalg.norm(axes.astype(np.float64), axis=2)
        rotations = (axes / np.maximum(scales, 1e-12)[..., None]).reshape(-1, 9)
        parts = (rows[:, 9:10], rows[:, 10:11], rows[:, 11:12], rotations, scales)
        periods = [self._period(*each) for each in zip(parts, causes, strict=True)]
        # A rotation is lost where the scale is zero, so the two must then loop together.
        if scales.min() < 1e-6 and causes[3].blocks and periods[3] != periods[4]:
            periods[3] = periods[4] = None
        return self._add(rows, periods, causes)

    def _constant(self, row: NDArray[Any]) -> int:
        key = row.tobytes()
        if key not in self._constants:
            self._constants[key] = self._add(row[None], [None] * (5 if len(row) == 12 else 1), [])
        return self._constants[key]

    def _add(self, rows: NDArray[Any], periods: list[float | None], causes: list[Cause]) -> int:
        blocks = {block for cause in causes for block in cause.blocks}
        sources = {source for block in blocks for source in self._holders.get(block, {None})}
        if len(rows) > 1 and not sources:
            sources = {None}
        self.facts.append(
            {
                "width": rows.shape[1],
                "values": self._send(np.ascontiguousarray(rows, np.float32).ravel()),
                "periods": periods,
                "sources": sorted(sources, key=lambda each: -1 if each is None else each),
            }
        )
        return len(self.facts) - 1

    def _period(self, rows: NDArray[Any], cause: Cause) -> float | None:
        period = cause.period
        rows = rows[self._first_row :]
        if period is None or math.ceil(period) >= len(rows):
            return None
        # Samples cannot place a jump between two frames, where such a period would put it.
        if period % 1 and _jumps(rows):
            return None
        # A driver may tell one turn of an angle from the next.
        return None if cause.is_driven and not _repeats(rows, period) else period

    @cached_property
    def _holders(self) -> dict[Any, set[int | None]]:
        """For each datablock, the rendered objects whose own animation it counts as."""
        holders: dict[Any, set[int | None]] = defaultdict(set)
        trees = cache(trees_within)
        for number, source in enumerate(self._objects):
            for block in own_blocks(source):
                for each in (block, *trees(getattr(block, "node_tree", None))):
                    holders[each].add(number)
        return holders


def own_blocks(source: Any) -> list[Any]:
    """An object, its data, its shape keys and its materials."""
    if source.data is None:
        return [source]
    blocks = [source, source.data, getattr(source.data, "shape_keys", None)]
    blocks += [slot.material for slot in source.material_slots]
    return [each for each in blocks if each]


def _jumps(rows: NDArray[Any]) -> bool:
    steps = np.abs(np.diff(rows, axis=0)).max(axis=1)
    beside = np.maximum(steps[:-2], steps[2:])
    return bool((steps[1:-1] > 3 * beside + 0.01 * np.ptp(rows)).any())


def _repeats(rows: NDArray[Any], period: float) -> bool:
    whole = math.floor(period)
    now, later = rows[: len(rows) - whole], rows[whole:]
    slack = 1e-3 * (np.ptp(rows) + 1e-2)
    if whole != period:
        slack += np.abs(np.diff(rows, axis=0)).max()
    # A curve that jumps back has two values on the frame where it does so.
    return bool((np.abs(later - now).max(axis=1) > slack).sum() <= min(1, len(now) - 1))
