"""Keys that loop."""

import math
from collections.abc import Sequence
from typing import Any

from .plan import FRAMES


def key(target: Any, path: str, index: int, values: Sequence[float], easing: str) -> None:
    """Spreads `values` evenly over the frame range."""
    for k, value in enumerate(values):
        getattr(target, path)[index] = value
        target.keyframe_insert(path, index=index, frame=1 + FRAMES * k / (len(values) - 1))
    getattr(target, path)[index] = values[0]
    action = target.id_data.animation_data.action
    for curve in action.layers[0].strips[0].channelbags[0].fcurves:
        for point in curve.keyframe_points:
            point.interpolation = easing


def spin(target: Any, turns: int) -> None:
    """About its own Y, so many times in the frame range."""
    key(target, "rotation_euler", 1, (0, math.tau * turns), "LINEAR")


def shuttle(target: Any, axis: int, stops: Sequence[float]) -> None:
    """Eases from stop to stop, and back to the first."""
    key(target, "location", axis, (*stops, stops[0]), "BEZIER")
