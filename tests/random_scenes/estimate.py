"""Works out roughly what values a tree of nodes gives over a tile.

It only steers which scenes are made. EEVEE alone says what is right.
"""

import zlib
from dataclasses import dataclass

import numpy as np
from mathutils import Euler

from .description import identity, is_node

POINTS = 256
LARGEST = 1e8
# What one operation may be off by, as a share of its result. A power loses the most.
ROUNDING = 3e-6
# What a coordinate or an attribute may be off by, and a texel of eight bits.
INTERPOLATION, TEXEL = 1e-4, 2e-3
LUMINANCE = np.array([0.2126, 0.7152, 0.0722])


class UndefinedError(Exception):
    """A value is not finite, a ramp has no stops, or a Group Input is in no group."""


@dataclass
class Signal:
    kind: str
    # One row of three for each point. A number is in all three.
    values: np.ndarray

    def to(self, kind):
        values = self.values
        if kind == "Bool" and self.kind == "Vector":
            return _spread((values != 0).any(axis=1))
        if kind in ("Float", "Int", "Bool") and self.kind in ("Color", "Vector"):
            values = _spread(values @ LUMINANCE if self.kind == "Color" else values.mean(axis=1))
        if kind == "Bool":
            return (values > 0).astype(float)
        return np.trunc(values) if kind == "Int" else values


def _spread(numbers):
    return np.repeat(np.asarray(numbers, float)[:, None], 3, axis=1)


def _constant(value):
    return np.broadcast_to(np.atleast_1d(value)[:3], (POINTS, 3)).astype(float)


def _stream(*words):
    return np.random.default_rng(zlib.crc32(" ".join(words).encode()))


def _divide(a, b):
    return np.where(b == 0, 0, a / b)


def _power(a, b):
    return np.where((a < 0) & (b != np.round(b)), 0, np.power(a, b))


def _vector_power(a, b):
    """Unless it is folded, a negative number keeps its sign under a power that is not even."""
    if not np.ptp([a, b], axis=1).any():
        return _power(a, b)
    return np.where((a < 0) & (b % 2 != 0), -1, 1) * np.abs(a) ** b


OPERATIONS = {
    "ADD": np.add,
    "SUBTRACT": np.subtract,
    "MULTIPLY": np.multiply,
    "DIVIDE": _divide,
    "POWER": _power,
    "MINIMUM": np.minimum,
    "MAXIMUM": np.maximum,
    "MULTIPLY_ADD": lambda a, b, c: a * b + c,
    "ABSOLUTE": np.abs,
    "SQRT": lambda a: np.sqrt(np.maximum(a, 0)),
    "LESS_THAN": lambda a, b: 1.0 * (a < b),
    "GREATER_THAN": lambda a, b: 1.0 * (a > b),
    "SCALE": np.multiply,
    "DOT_PRODUCT": lambda a, b: _spread((a * b).sum(axis=1)),
    "MIX": lambda _, b: b,
    "DARKEN": np.minimum,
    "LIGHTEN": np.maximum,
    "SCREEN": lambda a, b: 1 - (1 - a) * (1 - b),
    "DIFFERENCE": lambda a, b: np.abs(a - b),
    "OVERLAY": lambda a, b: np.where(a < 0.5, 2 * a * b, 1 - 2 * (1 - a) * (1 - b)),
}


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
            linked = [self.signal(each) for each in node["inputs"].values() if is_node(each)]
            return linked[0] if linked else Signal("Float", _constant(0))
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
            spread = np.ptp(signal.values, axis=0).max()
            if spread > 10 * ROUNDING * np.abs(signal.values).max():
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
        elif kind in ("TexCoord", "UVMap"):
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
            return _spread(stream.uniform(-0.3, 1.5, POINTS).clip(0, 1))
        return stream.uniform(-0.1, 0.9, (POINTS, 3)).clip(0) * node["image"].get("peak", 1)

    def _calculated(self, node):
        inputs, settings = node["inputs"], node.get("mode", {}) | node.get("settings", {})
        noise = ROUNDING * self._noise(node)

        def read(kind, *names):
            return [self.values(inputs[name], kind) for name in names if name in inputs]

        def mix(a, b, share):
            # Written either way, a mix loses what is small beside its larger side.
            return a + (b - a) * share + noise / 10 * np.abs(a - b) * (share != 0)

        kind = "Float"
        match node["node"]:
            case "Math":
                operands = read("Float", "Value", "Value_001", "Value_002")
                values = OPERATIONS[settings["operation"]](*operands)
            case "VectorMath":
                operands = read("Vector", "Vector", "Vector_001", "Vector_002")
                operation = (OPERATIONS | {"POWER": _vector_power})[settings["operation"]]
                values = operation(*operands, *read("Float", "Scale"))
                kind = "Float" if settings["operation"] == "DOT_PRODUCT" else "Vector"
            case "Mix" | "MixRGB":
                kind = {"FLOAT": "Float", "VECTOR": "Vector"}.get(
                    settings.get("data_type"), "Color"
                )
                a, b = read(kind, f"A_{kind}", f"B_{kind}", "Color1", "Color2")
                (share,) = read("Float", "Factor_Float", "Fac") + read("Vector", "Factor_Vector")
                share = share.clip(0, 1) if settings.get("clamp_factor", True) else share
                values = mix(a, OPERATIONS[settings.get("blend_type", "MIX")](a, b), share)
            case "Clamp":
                value, least, most = read("Float", "Value", "Min", "Max")
                values = np.minimum(np.maximum(value, least), most)
            case "MapRange":
                names = ("Value", "From Min", "From Max", "To Min", "To Max")
                value, start, end, low, high = read("Float", *names)
                share = _divide(value - start, end - start)
                values = mix(low, high, share.clip(0, 1) if settings.get("clamp", True) else share)
                values = np.where(start == end, 0, values)
            case "ValToRGB":
                kind = "Float" if node.get("output") == "Alpha" else "Color"
                # EEVEE reads a ramp from a table of 257 colours.
                along = read("Float", "Fac")[0] + self._noise(node) / 256
                values = _ramp(node, along[:, 0], "color_ramp.interpolation" in settings)
            case "Invert":
                kind, (colour,) = "Color", read("Color", "Color")
                values = mix(colour, 1 - colour, *read("Float", "Fac"))
            case "Gamma":
                kind, (colour,) = "Color", read("Color", "Color")
                values = np.where(colour > 0, colour ** read("Float", "Gamma")[0], colour)
            case "RGBToBW":
                values = _spread(read("Color", "Color")[0] @ LUMINANCE)
            case "SeparateXYZ" | "SeparateColor":
                (whole,) = read("Vector", "Vector", "Color")
                values = _spread(whole[:, "XYZRGB".index(node["output"][0]) % 3])
            case "CombineXYZ" | "CombineColor":
                kind = "Vector" if "X" in inputs else "Color"
                parts = read("Float", "X", "Y", "Z", "Red", "Green", "Blue")
                values = np.column_stack([part[:, 0] for part in parts])
            case "Mapping":
                kind = "Vector"
                vector, rotation, scale = read(kind, "Vector", "Rotation", "Scale")
                location = self.values(inputs.get("Location", 0), kind)
                turn = np.array(Euler(rotation[0]).to_matrix())
                if settings["vector_type"] == "TEXTURE":
                    values = _divide((vector - location) @ turn, scale)
                else:
                    values = (vector * scale) @ turn.T + location
        values = values * (1 + noise)
        if settings.get("use_clamp") or (settings.get("clamp_result") and kind == "Color"):
            values = values.clip(0, 1)
        return Signal(kind, values)


def blend_corners(corners, across, up):
    """Four rows, blended over a square whose sides run from 0 to 1."""
    weights = [(1 - across) * (1 - up), across * (1 - up), (1 - across) * up, across * up]
    return np.column_stack(weights) @ np.array(corners, float)


def _attribute(attribute, uv, output):
    kind = attribute["type"]
    if kind == "MISSING":
        return _constant(1 if output == "Alpha" else 0)
    values = blend_corners(attribute["values"], uv[:, 0], uv[:, 1])
    if "INT" in kind or kind == "BOOLEAN":
        values = values.round()
    if output == "Alpha":
        has_four = "COLOR" in kind or kind in ("FLOAT4", "QUATERNION")
        return _spread(values[:, 3]) if has_four else _constant(1)
    if kind in ("FLOAT", "INT", "INT8", "BOOLEAN", "VERTEX_GROUP"):
        return _spread(values[:, 0])
    if "2" in kind:
        values = np.column_stack([values[:, :2], np.zeros(POINTS)])
    return _spread(values[:, :3].mean(axis=1)) if output == "Fac" else values[:, :3]


def _ramp(node, along, is_stepped):
    if "ramp" not in node:
        raise UndefinedError
    stops = sorted(node["ramp"], key=lambda stop: stop["position"])
    places = [stop["position"] for stop in stops]
    colours = np.array([stop["color"] for stop in stops], float)
    if is_stepped:
        values = colours[(np.searchsorted(places, along, side="right") - 1).clip(0)]
    else:
        values = np.column_stack([np.interp(along, places, channel) for channel in colours.T])
    return _spread(values[:, 3]) if node.get("output") == "Alpha" else values[:, :3]
