"""Finds the number of frames after which a cyclic curve, or several together, repeat."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

# The longest period that several shorter ones may combine into, in frames.
_LONGEST_COMBINED = 3600
# How many cycles an angle that is repeated with an offset may take to come round.
_MOST_CYCLES = 36
# In frames.
_SLACK = 2e-3


def period_of(curve: Any, start: float) -> float | None:
    """The period with which a curve repeats from `start` on. Angles repeat modulo a turn."""
    is_angle = curve.data_path.endswith("rotation_euler")
    for candidate in _candidates(curve, is_angle):
        period = _snapped(candidate)
        if period > 0 and _repeats(curve, period, start, is_angle):
            return period
    return None


def common_period(periods: Iterable[float]) -> float | None:
    """The least common multiple, if it is short enough to sample."""
    longest, *others = sorted(periods, reverse=True)
    for count in range(1, max(1, int(_LONGEST_COMBINED / longest)) + 1):
        if all(abs(math.remainder(count * longest, each)) < _SLACK for each in others):
            return _snapped(count * longest)
    return None


def _snapped(period: float) -> float:
    return float(round(period)) if abs(math.remainder(period, 1)) < _SLACK else period


def _candidates(curve: Any, is_angle: bool) -> Iterator[float]:
    keys = curve.keyframe_points
    if len(keys) < 2:
        return
    span, rise = keys[-1].co - keys[0].co
    cycles = next((each for each in curve.modifiers if each.type == "CYCLES"), None)
    if cycles and not cycles.mute:
        if cycles.cycles_after or cycles.use_restricted_range:
            return
        yield span
        yield 2 * span
        if is_angle and cycles.mode_after == "REPEAT_OFFSET" and rise and math.isfinite(rise):
            yield span * math.tau / abs(rise)
            yield from (span * count for count in range(3, _MOST_CYCLES + 1))
    elif is_angle and curve.extrapolation == "LINEAR":
        # A long baseline keeps the rounding of single floats out of the slope.
        last = keys[-1].co.x
        slope = (curve.evaluate(last + 1024) - curve.evaluate(last)) / 1024
        if slope and math.isfinite(slope):
            yield math.tau / abs(slope)


def _repeats(curve: Any, period: float, start: float, is_angle: bool) -> bool:
    end = max(start, curve.range()[1]) + period
    # The times avoid whole frames, where a curve that jumps back has two values.
    times = start + (end - start) * (np.arange(61) + 0.382) / 61
    now = np.array([curve.evaluate(time) for time in times])
    later = np.array([curve.evaluate(time + period) for time in times])
    gaps = later - now
    if is_angle:
        gaps = (gaps + math.pi) % math.tau - math.pi
    return bool(np.abs(gaps).max() <= (2e-3 if is_angle else 1e-3 * np.ptp(now) + 1e-6))
