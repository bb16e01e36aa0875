"""Every mode of every node that only calculates, for tests to feed with values of their choice."""

from dataclasses import dataclass, field

import bpy
import numpy as np
from likeness import feed, node

STOPS = {
    0.1: (0.9, 0.1, 0.05, 1),
    0.3: (0.05, 0.2, 0.9, 0.1),
    0.6: (0.9, 0.9, 0.1, 0.8),
    0.85: (0, 0.4, 0.1, 0.3),
}
POINTS = [(0.3, 0.7), (0.5, 0.2), (0.7, 0.4), (0.35, 0.1)]
# The inputs that are not to lie between -2 and 2, each with a gain and an offset.
UNIT = (0.375, 0.5)
POSITIVE = (1, 2.0625)
# EEVEE's own result is not a number for the direction of a zero vector, nor for the saturation of
# a colour whose lightness alone is 0 or 1.
NUDGED = (1, 1 / 32)


@dataclass
class Mode:
    name: str
    kind: str
    settings: dict = field(default_factory=dict)
    output: int | str = None
    scaled: dict = field(default_factory=dict)
    prepare: object = None

    def build(self, made, supply):
        """`supply` gives a value or an output for a type of socket and its count so far."""
        built = node(made, self.kind, **self.settings)
        if self.prepare:
            self.prepare(built)
        used = []
        for at, socket in enumerate(built.inputs):
            if not socket.enabled:
                continue
            given = supply(socket.type, used.count(socket.type))
            used.append(socket.type)
            if at in self.scaled:
                gain, offset = ((each,) * 3 for each in self.scaled[at])
                inputs = {0: given, 1: gain, 2: offset}
                given = node(made, "VectorMath", inputs, operation="MULTIPLY_ADD")
                if socket.type == "VALUE":
                    given = node(made, "SeparateXYZ", {0: given})
            feed(built, {at: given})
        if self.output is not None:
            return built.outputs[self.output]
        return next(each for each in built.outputs if each.enabled)


def menu(kind, setting):
    items = getattr(bpy.types, kind).bl_rna.properties[setting].enum_items
    return [each.identifier for each in items]


def each_of(name, kind, setting, scaled=None, **settings):
    return [
        Mode(f"{name}_{each.lower()}", kind, settings | {setting: each}, scaled=scaled or {})
        for each in menu(f"ShaderNode{kind}", setting)
    ]


def math_modes():
    modes = each_of("math", "Math", "operation")
    for mode in modes:
        # EEVEE's own result is not a number for an inverse root of zero, or a base of one.
        if mode.name == "math_inverse_sqrt":
            mode.scaled = {0: POSITIVE}
        elif mode.name == "math_logarithm":
            mode.scaled = {1: (2, 0.125)}
    defined = {0: POSITIVE, 1: POSITIVE}
    return [*modes, Mode("positive_logarithm", "Math", {"operation": "LOGARITHM"}, scaled=defined)]


def ramp(name, stops=STOPS, output=0, **settings):
    def prepare(built):
        elements = built.color_ramp.elements
        for _ in range(len(stops) - 2):
            elements.new(1)
        if len(stops) == 1:
            elements.remove(elements[1])
        for at, (position, colour) in enumerate(stops.items()):
            elements[at].position, elements[at].color = position, colour
        for key, value in settings.items():
            setattr(built.color_ramp, key, value)

    return Mode(f"ramp_{name.lower()}", "ValToRGB", {}, output, {0: (0.3, 0.5)}, prepare)


def ramp_modes():
    two = dict(list(STOPS.items())[1:3])
    modes = [ramp(each, interpolation=each) for each in menu("ColorRamp", "interpolation")]
    modes += [ramp(f"of_two_{each}", two, interpolation=each) for each in ("EASE", "B_SPLINE")]
    modes += [ramp("alpha", output=1, interpolation="CARDINAL")]
    modes += [ramp("of_one", {0.5: STOPS[0.3]}, interpolation="B_SPLINE")]
    modes += [ramp("of_one_hsv", {0.5: STOPS[0.1]}, color_mode="HSV")]
    modes += [ramp("alpha_of_one_hsv", {0.5: STOPS[0.6]}, output=1, color_mode="HSV")]
    for each in menu("ColorRamp", "hue_interpolation"):
        modes.append(ramp(f"hsv_{each}", color_mode="HSV", hue_interpolation=each))
    modes.append(ramp("hsl", color_mode="HSL"))
    modes.append(ramp("hsv_constant", color_mode="HSV", interpolation="CONSTANT"))
    return modes


def curves(name, kind, bent, far=False, **settings):
    def prepare(built):
        mapping = built.mapping
        for key, value in settings.items():
            setattr(mapping, key, value)
        for at in bent:
            mapping.curves[at].points.new(*POINTS[at])
            if far:
                mapping.curves[at].points.new(1.5, 1.4).handle_type = "VECTOR"
        mapping.update()

    return Mode(name, kind, scaled={0: (0.25, 0.75)}, prepare=prepare)


def curve_modes():
    return [
        curves("rgb_curves", "RGBCurve", range(4)),
        curves("rgb_curves_combined", "RGBCurve", [3], extend="HORIZONTAL"),
        curves("vector_curves", "VectorCurve", range(3)),
        curves("float_curve", "FloatCurve", [0]),
        curves("float_curve_unclipped", "FloatCurve", [0], far=True, use_clip=False),
        Mode("blackbody", "Blackbody", scaled={0: (3200, 6600)}),
        Mode("wavelength", "Wavelength", scaled={0: (90, 545)}),
    ]


def colour_modes():
    modes = [
        Mode("hue_saturation_value", "HueSaturation", scaled={2: POSITIVE, 3: (0.25, 0.75)}),
        Mode("brightness_contrast", "BrightContrast"),
    ]
    for space in ("HSV", "HSL"):
        settings = {"mode": space}
        modes.append(
            Mode(
                f"combine_{space.lower()}",
                "CombineColor",
                settings,
                0,
                dict.fromkeys(range(3), UNIT),
            )
        )
        nudged = {0: NUDGED} if space == "HSL" else {}
        for at, part in enumerate(space):
            modes.append(
                Mode(f"separate_{space}_{part}".lower(), "SeparateColor", settings, at, nudged)
            )
    return modes


def range_modes():
    modes = each_of("clamp", "Clamp", "clamp_type")
    for data in ("FLOAT", "FLOAT_VECTOR"):
        name = f"map_{data.lower()}"
        modes += each_of(name, "MapRange", "interpolation_type", data_type=data, clamp=False)
        modes += each_of(f"clamped_{name}", "MapRange", "interpolation_type", data_type=data)[1:3]
    return modes


def turning_modes():
    def lean(built):
        built.outputs[0].default_value = (0.9, -0.6, 0.8)

    modes = each_of("mapping", "Mapping", "vector_type", {0: NUDGED})
    modes[-1].scaled = {0: NUDGED, 3: NUDGED}
    modes += each_of("rotate", "VectorRotate", "rotation_type")
    inverted = each_of("inverse_rotate", "VectorRotate", "rotation_type", invert=True)
    modes += [inverted[0], inverted[-1]]
    return [
        *modes,
        Mode("normal", "Normal", output="Normal", prepare=lean),
        Mode("normal_dot", "Normal", output="Dot", scaled={0: NUDGED}, prepare=lean),
    ]


def mix_modes():
    loose = {"clamp_factor": False}
    modes = each_of("mix", "Mix", "blend_type", {0: UNIT}, data_type="RGBA", **loose)
    return [
        *modes,
        Mode("mix_numbers", "Mix", loose),
        Mode("mix_vectors", "Mix", {"data_type": "VECTOR"}),
        Mode("mix_each_part", "Mix", {"data_type": "VECTOR", "factor_mode": "NON_UNIFORM"}),
    ]


def all_modes():
    return [
        *math_modes(),
        *each_of("vector", "VectorMath", "operation"),
        *mix_modes(),
        *each_of("legacy", "MixRGB", "blend_type", {0: UNIT}),
        *range_modes(),
        *ramp_modes(),
        *curve_modes(),
        *colour_modes(),
        *turning_modes(),
        *(Mode(f"falloff_{at}", "LightFalloff", output=at) for at in range(3)),
        Mode("squeeze", "Squeeze"),
    ]


def random_values(chance, kind, count):
    """Triples in eighths, so that sums are exact. Zeros, ones and equal parts are common."""
    low, high = (-2, 11) if kind == "RGBA" else (-16, 16)
    values = chance.integers(low, high, (count, 3)) / 8
    corners = chance.choice([0, 0, 1, 0.5] if kind == "RGBA" else [0, 0, 1, -1], (count, 3))
    values = np.where(chance.random((count, 3)) < 0.2, corners, values)
    return np.where(chance.random((count, 1)) < 0.15, corners[:, :1], values)


def squeezed(made, result):
    """(x / (1 + |x|) + 1) / 2 brings every value into sight."""
    size = node(made, "VectorMath", {0: result}, operation="ABSOLUTE")
    size = node(made, "VectorMath", {0: size, 1: (1, 1, 1)})
    signed = node(made, "VectorMath", {0: result, 1: size}, operation="DIVIDE")
    half = {0: signed, 1: (0.5,) * 3, 2: (0.5,) * 3}
    return node(made, "VectorMath", half, operation="MULTIPLY_ADD")
