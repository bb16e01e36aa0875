"""Works out roughly what each node that only calculates gives, from its inputs' values."""

import numpy as np

from . import estimate_operations as operations
from .estimate_operations import divide, spread

LUMINANCE = np.array([0.2126, 0.7152, 0.0722])
# EEVEE reads a ramp or a curve from a table with this many steps.
TABLE_STEPS = 256
# What one operation may be off by, as a share of its result. A power loses the most.
ROUNDING = 3e-6
# Their result depends on how a quotient is rounded.
PERIODIC = ("MODULO", "FLOORED_MODULO", "WRAP", "SNAP", "PINGPONG", "SINE", "COSINE", "TANGENT")
RANGE_INPUTS = {
    "Float": ("Value", "From Min", "From Max", "To Min", "To Max", "Steps"),
    "Vector": (
        "Vector",
        *(f"{name}_FLOAT3" for name in ("From_Min", "From_Max", "To_Min", "To_Max", "Steps")),
    ),
}


class UndefinedError(Exception):
    """A value is not finite, a ramp has no stops, or a Group Input is in no group."""


class Converter:
    """One node. `values` works out an input, and `noise` is from -1 to 1 at each point, or 0."""

    def __init__(self, node, values, noise):
        self.node = node
        self.settings = node.get("mode", {}) | node.get("settings", {})
        self.values = values
        self.noise = noise

    def result(self):
        """A type of socket, and the values."""
        kind, values = CONVERTERS[self.node["node"]](self)
        # A clamp would hide it.
        if not np.isfinite(values).all():
            raise UndefinedError
        values = values * (1 + ROUNDING * self.noise)
        clamps_colour = self.settings.get("clamp_result") and kind == "Color"
        return kind, values.clip(0, 1) if self.settings.get(
            "use_clamp"
        ) or clamps_colour else values

    def read(self, kind, *names):
        """Those of the inputs that the node has."""
        inputs = self.node["inputs"]
        return [self.values(inputs[name], kind) for name in names if name in inputs]

    def read_or(self, kind, name, default):
        return self.values(self.node["inputs"].get(name, default), kind)

    def mixed(self, a, b, share):
        # Written either way, a mix loses what is small beside its larger side.
        return a + (b - a) * share + ROUNDING * self.noise / 10 * np.abs(a - b) * (share != 0)

    def operate(self, table, first, *others):
        operation = self.settings["operation"]
        if operation in PERIODIC:
            first = first * (1 + ROUNDING * self.noise)
        return table[operation](first, *others)

    def math(self):
        operands = self.read("Float", "Value", "Value_001", "Value_002")
        return "Float", self.operate(operations.MATH, *operands)

    def vector_math(self):
        operands = self.read("Vector", "Vector", "Vector_001", "Vector_002")
        values = self.operate(operations.VECTOR_MATH, *operands, *self.read("Float", "Scale"))
        is_number = self.settings["operation"] in ("DOT_PRODUCT", "LENGTH", "DISTANCE")
        return "Float" if is_number else "Vector", values

    def mix(self):
        kind = {"FLOAT": "Float", "VECTOR": "Vector"}.get(self.settings.get("data_type"), "Color")
        a, b = self.read(kind, f"A_{kind}", f"B_{kind}", "Color1", "Color2")
        (share,) = self.read("Float", "Factor_Float", "Fac") + self.read("Vector", "Factor_Vector")
        share = share.clip(0, 1) if self.settings.get("clamp_factor", True) else share
        blend = self.settings.get("blend_type", "MIX")
        if blend in operations.OTHER_BLENDS:
            return kind, operations.OTHER_BLENDS[blend](a, b, share)
        values = self.mixed(a, operations.LINEAR_BLENDS[blend](a, b), share)
        return kind, values.clip(0) if blend == "EXCLUSION" else values

    def clamp(self):
        value, least, most = self.read("Float", "Value", "Min", "Max")
        if self.settings.get("clamp_type") == "RANGE":
            least, most = np.minimum(least, most), np.maximum(least, most)
        return "Float", np.minimum(np.maximum(value, least), most)

    def map_range(self):
        kind = "Vector" if self.settings.get("data_type") == "FLOAT_VECTOR" else "Float"
        value, start, end, low, high, *steps = self.read(kind, *RANGE_INPUTS[kind])
        share = divide(value - start, end - start)
        if steps:
            levels = share * (steps[0] + 1) * (1 + ROUNDING * self.noise)
            share = divide(np.floor(levels), steps[0])
        elif "SMOOTH" in self.settings.get("interpolation_type", ""):
            share = 3 * share.clip(0, 1) ** 2 - 2 * share.clip(0, 1) ** 3
        share = share.clip(0, 1) if self.settings.get("clamp", True) else share
        values = self.mixed(low, high, share)
        return kind, np.where(start == end, 0, values) if kind == "Float" else values

    def ramp(self):
        if "ramp" not in self.node:
            raise UndefinedError
        along = (self.read("Float", "Fac")[0] + self.noise / TABLE_STEPS)[:, 0]
        stops = sorted(self.node["ramp"], key=lambda stop: stop["position"])
        places = [stop["position"] for stop in stops]
        colours = np.array([stop["color"] for stop in stops], float)
        if self.settings.get("color_ramp.interpolation") == "CONSTANT":
            values = colours[(np.searchsorted(places, along, side="right") - 1).clip(0)]
        else:
            values = np.column_stack([np.interp(along, places, each) for each in colours.T])
        if self.node.get("output") == "Alpha":
            return "Float", spread(values[:, 3])
        return "Color", values[:, :3]

    def curves(self):
        """Takes every curve as straight, as far as it goes."""
        kind = {"RGBCurve": "Color", "VectorCurve": "Vector"}.get(self.node["node"], "Float")
        (given,) = self.read(kind, "Color", "Vector", "Value")
        (share,) = self.read("Float", "Fac", "Factor")
        start = -1 if kind == "Vector" else 0
        curved = given
        if self.node.get("settings", {}).get("mapping.extend") == "HORIZONTAL":
            curved = given.clip(start, 1)
        elif self._runs_off_vertically(given, start):
            raise UndefinedError
        # Each channel has a table of its own.
        noise = self.noise * np.array((1, 1, 1) if kind == "Float" else (1, -1, 0.5))
        error = noise / TABLE_STEPS / 4 * np.maximum(np.abs(given), 1)
        return kind, given + share * (curved - given + error)

    def _runs_off_vertically(self, given, start):
        """A point close to a curve's end may make it vertical there, and so infinite past it."""
        places = [point["location"][0] for point in self.node.get("points", [])]
        passed = [start] * bool(given.min() < start) + [1] * bool(given.max() > 1)
        return any(abs(place - end) < 0.35 for place in places for end in passed)

    def spectrum(self):
        """Blackbody and Wavelength, as any colours of about their size."""
        (given,) = self.read("Float", "Temperature", "Wavelength")
        phase = given / (3000 if self.node["node"] == "Blackbody" else 50) + (0, 2, 4)
        return "Color", (0.7 + np.cos(phase) + self.noise / TABLE_STEPS / 4).clip(0)

    def invert(self):
        (colour,) = self.read("Color", "Color")
        return "Color", self.mixed(colour, 1 - colour, *self.read("Float", "Fac"))

    def gamma(self):
        (colour,) = self.read("Color", "Color")
        return "Color", np.where(colour > 0, colour ** self.read("Float", "Gamma")[0], colour)

    def contrast(self):
        brightness, contrast = self.read("Float", "Bright", "Contrast")
        values = self.read("Color", "Color")[0] * (1 + contrast) + brightness - contrast / 2
        return "Color", values.clip(0)

    def hue_saturation(self):
        (colour,) = self.read("Color", "Color")
        *changes, share = self.read("Float", "Hue", "Saturation", "Value", "Fac")
        turn, saturation_gain, value_gain = (each[:, 0] for each in changes)
        hue, saturation, value = operations.to_hsv(colour).T
        parts = (
            (hue + turn + 0.5) % 1,
            (saturation * saturation_gain).clip(0, 1),
            value * value_gain,
        )
        return "Color", self.mixed(colour, operations.from_hsv(np.column_stack(parts)), share)

    def to_grey(self):
        return "Float", spread(self.read("Color", "Color")[0] @ LUMINANCE)

    def separate(self):
        (whole,) = self.read("Vector", "Vector", "Color")
        if self.settings.get("mode") == "HSV":
            whole = operations.to_hsv(whole)
        elif self.settings.get("mode") == "HSL":
            whole = operations.to_hls(whole)[:, (0, 2, 1)]
        return "Float", spread(whole[:, "XYZRGB".index(self.node["output"][0]) % 3])

    def combine(self):
        parts = self.read("Float", "X", "Y", "Z", "Red", "Green", "Blue")
        whole = np.column_stack([part[:, 0] for part in parts])
        if self.settings.get("mode") == "HSV":
            whole = operations.from_hsv(whole)
        elif self.settings.get("mode") == "HSL":
            whole = operations.from_hls(whole[:, (0, 2, 1)])
        return "Vector" if self.node["node"] == "CombineXYZ" else "Color", whole

    def mapping(self):
        vector, angles, scale = self.read("Vector", "Vector", "Rotation", "Scale")
        angles = angles * (1 + ROUNDING * self.noise)
        location = self.read_or("Vector", "Location", 0)
        match self.settings["vector_type"]:
            case "TEXTURE":
                moved = operations.turned_by_euler(vector - location, angles, is_inverse=True)
                return "Vector", divide(moved, scale)
            case "NORMAL":
                moved = operations.turned_by_euler(divide(vector, scale), angles)
                return "Vector", moved / operations.length(moved)
        return "Vector", operations.turned_by_euler(vector * scale, angles) + location

    def rotate(self):
        vector, centre = self.read("Vector", "Vector", "Center")
        kind, is_inverse = self.settings["rotation_type"], self.settings.get("invert", False)
        rounded = 1 + ROUNDING * self.noise
        if kind == "EULER_XYZ":
            angles = self.read("Vector", "Rotation")[0] * rounded
            arm = operations.turned_by_euler(vector - centre, angles, is_inverse)
        else:
            axis = self.read_or("Vector", "Axis", [1.0 * (kind[0] == each) for each in "XYZ"])
            angle = self.read("Float", "Angle")[0] * rounded * (-1 if is_inverse else 1)
            arm = operations.turned(vector - centre, axis, angle)
        return "Vector", centre + arm + ROUNDING * self.noise * operations.length(arm)


CONVERTERS = {
    "Math": Converter.math,
    "VectorMath": Converter.vector_math,
    **dict.fromkeys(("Mix", "MixRGB"), Converter.mix),
    "Clamp": Converter.clamp,
    "MapRange": Converter.map_range,
    "ValToRGB": Converter.ramp,
    **dict.fromkeys(("RGBCurve", "VectorCurve", "FloatCurve"), Converter.curves),
    **dict.fromkeys(("Blackbody", "Wavelength"), Converter.spectrum),
    "Invert": Converter.invert,
    "Gamma": Converter.gamma,
    "BrightContrast": Converter.contrast,
    "HueSaturation": Converter.hue_saturation,
    "RGBToBW": Converter.to_grey,
    **dict.fromkeys(("SeparateXYZ", "SeparateColor"), Converter.separate),
    **dict.fromkeys(("CombineXYZ", "CombineColor"), Converter.combine),
    "Mapping": Converter.mapping,
    "VectorRotate": Converter.rotate,
}
