"""Works out roughly what values a tree of nodes gives over a tile.

It only steers which scenes are made. EEVEE alone says what is right.
"""

import zlib
from dataclasses import dataclass

import numpy as np

from .description import identity, is_node
from .estimate_converters import CONVERTERS, LUMINANCE, ROUNDING, Converter, UndefinedError
from .estimate_operations import spread

POINTS = 256
LARGEST = 1e8
# The share of its range that a coordinate or an attribute may be off by, and a texel of eight bits.
INTERPOLATION, TEXEL = 1e-4, 2e-3
# Nodes that give a direction, and outputs that do or that lie to both sides of zero.
SIGNED_NODES = ("NormalMap", "Bump", "Tangent", "VectorTransform")
SIGNED_OUTPUTS = ("Normal", "True Normal", "Tangent", "Object", "Incoming", "Reflection")


@dataclass
class Signal:
    kind: str
    # One row of three for each point. A number is in all three.
    values: np.ndarray

    def to(self, kind):
        values = self.values
        if kind == "Bool" and self.kind == "Vector":
            return spread((values != 0).any(axis=1))
        if kind in ("Float", "Int", "Bool") and self.kind in ("Color", "Vector"):
            values = spread(values @ LUMINANCE if self.kind == "Color" else values.mean(axis=1))
        if kind == "Bool":
            return (values > 0).astype(float)
        return np.trunc(values) if kind == "Int" else values


def _constant(value):
    return np.broadcast_to(np.atleast_1d(value)[:3], (POINTS, 3)).astype(float)


def _stream(*words):
    return np.random.default_rng(zlib.crc32(" ".join(words).encode()))


class Estimate:
    """With `noisy`, every step is off by as much as one GPU may be from another."""

    def __init__(self, noisy=False, group_inputs=None):
        self.noisy = noisy
        self.group_inputs = group_inputs or {}

    def values(self, fed, kind):
        if not is_node(fed):
            return _constant(fed)
        if fed["node"] == "MutedLink":
            return self.values(fed["inputs"]["Value"], kind)
        return self.signal(fed).to(kind)

    def signal(self, node):
        if node.get("muted"):
            # Any of them may be the one that is passed on, so each must be defined.
            fed = node["inputs"].items()
            linked = {name: self.signal(each) for name, each in fed if is_node(each)}
            return linked.get("Color", next(iter(linked.values()), Signal("Float", _constant(0))))
        with np.errstate(all="ignore"):
            made = self._passed_on(node) or self._source(node) or self._calculated(node)
        if not (np.abs(made.values) < LARGEST).all():
            raise UndefinedError
        return made

    def _noise(self, node):
        if not self.noisy:
            return 0
        return _stream("noise", identity(node)).uniform(-1, 1, (POINTS, 1))

    def _passed_on(self, node):
        inputs = node.get("inputs", {})
        match node["node"]:
            case "NodeReroute" | "MutedLink":
                fed = inputs.get("Input", inputs.get("Value"))
                return self.signal(fed) if is_node(fed) else Signal("Vector", _constant(fed))
            case "GroupInput":
                if node["output"] not in self.group_inputs:
                    raise UndefinedError
                return self.group_inputs[node["output"]]
            case "Group":
                given = {
                    name: self._through_socket(inputs[name], socket["type"])
                    for name, socket in node["sockets"].items()
                }
                inside = Estimate(self.noisy, given)
                return inside._through_socket(node.get("body", 0), node["result"]["type"])
        return None

    def _through_socket(self, fed, kind):
        """EEVEE gives a constant the type of a group's socket, and lets what varies pass."""
        if is_node(fed):
            signal = self.signal(fed)
            span = np.ptp(signal.values, axis=0).max()
            if span > 10 * ROUNDING * np.abs(signal.values).max():
                return signal
        return Signal(kind, self.values(fed, kind))

    def _source(self, node):
        kind, output = node["node"], node.get("output")
        if kind in ("Value", "RGB"):
            return Signal("Float" if kind == "Value" else "Color", _constant(node.get("value", 0)))
        noise = INTERPOLATION
        uv = _stream("uv").random((POINTS, 3)) * (1, 1, 0)
        if kind == "TexImage":
            values, noise = self._texels(node), TEXEL * node["image"].get("peak", 1)
        elif kind == "NormalMap" or output == "Normal":
            # A flat tile has one normal, and any other shape has them all.
            values = _stream("normal").uniform(-1, 1, (POINTS, 3))
            values[::2] = (0, 0, 1)
        elif kind in ("Attribute", "VertexColor", "UVMap") and "attribute" in node:
            values = _attribute(node["attribute"], uv, output)
            noise *= max(np.ptp(values, axis=0).max(), 1)
        elif kind == "UVMap" or output == "UV":
            values = uv
        elif kind == "PositionInTile":
            values = 2 * uv - (1, 1, 0)
        else:
            return None
        # EEVEE makes a number of an attribute's colour as it does of a vector.
        kinds = {"Alpha": "Float", "Fac": "Float"}
        values = values + noise * self._noise(node)
        return Signal(kinds.get(output, "Color" if kind == "TexImage" else "Vector"), values)

    def _texels(self, node):
        self.values(node.get("inputs", {}).get("Vector", 0), "Vector")
        stream = _stream(identity(node))
        if node.get("output") == "Alpha":
            return spread(stream.uniform(-0.3, 1.5, POINTS).clip(0, 1))
        colours = stream.uniform(-0.1, 0.9, (POINTS, 3)).clip(0) * node["image"].get("peak", 1)
        # An alpha may darken a texel to black.
        colours[0] = 0
        return colours

    def _calculated(self, node):
        if node["node"] in CONVERTERS:
            return Signal(*Converter(node, self.values, self._noise(node)).result())
        return self._guessed(node)

    def _guessed(self, node):
        """Textures, and what depends on the object or the view, are taken as any usual values."""
        for fed in node.get("inputs", {}).values():
            self.values(fed, "Vector")
        is_signed = node["node"] in SIGNED_NODES or node.get("output") in SIGNED_OUTPUTS
        values = _stream(node["node"]).uniform(-1 if is_signed else 0, 1, (POINTS, 3))
        return Signal("Vector", values + INTERPOLATION * self._noise(node))


def blend_corners(corners, across, up):
    """Four rows, blended over a square whose sides run from 0 to 1."""
    weights = [(1 - across) * (1 - up), across * (1 - up), (1 - across) * up, across * up]
    return np.column_stack(weights) @ np.array(corners, float)


def _attribute(attribute, uv, output):
    kind = attribute["type"]
    # EEVEE reads pairs of 16-bit integers as missing.
    if kind in ("MISSING", "INT16_2D"):
        return _constant(1 if output == "Alpha" else 0)
    values = blend_corners(attribute["values"], uv[:, 0], uv[:, 1])
    if "INT" in kind or kind == "BOOLEAN":
        values = values.round()
    if output == "Alpha":
        has_four = "COLOR" in kind or kind in ("FLOAT4", "QUATERNION")
        return spread(values[:, 3]) if has_four else _constant(1)
    if kind in ("FLOAT", "INT", "INT8", "BOOLEAN", "VERTEX_GROUP"):
        return spread(values[:, 0])
    if "2" in kind:
        values = np.column_stack([values[:, :2], np.zeros(POINTS)])
    return spread(values[:, :3].mean(axis=1)) if output == "Fac" else values[:, :3]
