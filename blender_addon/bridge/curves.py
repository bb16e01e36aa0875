"""Has Blender sample the curves of a node, as it does for EEVEE's tables."""

from functools import cached_property
from typing import Any

import numpy as np

from .facts import Fact, Send, plain

# As `SAMPLES` in `bake/src/facts/curves.rs`.
_SAMPLES = 257
_CURVE_NODES = {"ShaderNodeRGBCurve", "ShaderNodeVectorCurve", "ShaderNodeFloatCurve"}
# Beyond these temperatures, in kelvins, the Blackbody node's colour no longer changes.
_TEMPERATURES = (800.0, 12000.0)


class Curves:
    def __init__(self, scratch: Any, send: Send) -> None:
        """`scratch` is a store of datablocks apart from the file's."""
        self._scratch = scratch
        self._send = send

    def of(self, node: Any) -> list[Fact]:
        """Empty for a node that has no curves, and for a ramp that its stops describe."""
        if node.bl_idname in _CURVE_NODES:
            return [self._curve(node.mapping, curve) for curve in node.mapping.curves]
        if node.bl_idname == "ShaderNodeBlackbody":
            return self._blackbody
        if node.bl_idname == "ShaderNodeValToRGB" and not is_plain(node.color_ramp):
            colours = [node.color_ramp.evaluate(at) for at in np.linspace(0, 1, _SAMPLES)]
            return [self._fact((0, 1), values) for values in zip(*colours, strict=True)]
        return []

    def _curve(self, mapping: Any, curve: Any) -> Fact:
        inputs = [point.location.x for point in curve.points]
        start, end = min(mapping.clip_min_x, *inputs), max(mapping.clip_max_x, *inputs)
        values = [mapping.evaluate(curve, at) for at in np.linspace(start, end, _SAMPLES)]
        before, after = (mapping.evaluate(curve, at) for at in (start - 1, end + 1))
        return self._fact((start, end), values, (values[0] - before, after - values[-1]))

    @cached_property
    def _blackbody(self) -> list[Fact]:
        # Only a light tells Python the colour of a temperature.
        light = self._scratch.lights.new("New", "POINT")
        light.use_temperature = True
        colours = []
        for temperature in np.linspace(*_TEMPERATURES, _SAMPLES):
            light.temperature = temperature
            colours.append(tuple(light.temperature_color))
        return [self._fact(_TEMPERATURES, values) for values in zip(*colours, strict=True)]

    def _fact(self, ends: Any, values: Any, slopes: Any = (0, 0)) -> Fact:
        sent = self._send(np.array(values, np.float32))
        return {"range": plain(ends), "slopes": plain(slopes), "values": sent}


def is_plain(ramp: Any) -> bool:
    return ramp.color_mode == "RGB" and ramp.interpolation in ("LINEAR", "CONSTANT")
