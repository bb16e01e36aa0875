"""The arithmetic behind `estimate`. Each operand has one row of three for each point."""

import colorsys

import numpy as np


def spread(numbers):
    return np.repeat(np.asarray(numbers, float)[:, None], 3, axis=1)


def divide(a, b):
    return np.where(b == 0, 0, a / b)


def dot(a, b):
    return spread((a * b).sum(axis=1))


def length(a):
    return np.sqrt(dot(a, a))


def unit(a):
    return divide(a, length(a))


def _each_row(convert):
    def converted(colours):
        return np.array([_or_undefined(convert, row) for row in colours.tolist()])

    return converted


def _or_undefined(convert, row):
    try:
        return convert(*row)
    except (ZeroDivisionError, ValueError, OverflowError):
        return (np.nan,) * 3


to_hsv, from_hsv = _each_row(colorsys.rgb_to_hsv), _each_row(colorsys.hsv_to_rgb)
to_hls, from_hls = _each_row(colorsys.rgb_to_hls), _each_row(colorsys.hls_to_rgb)


def turned(vector, axis, angle):
    axis = unit(axis)
    along, angle = axis * dot(vector, axis), angle * length(axis)
    return along + (vector - along) * np.cos(angle) + np.cross(axis, vector) * np.sin(angle)


def turned_by_euler(vector, angles, is_inverse=False):
    for at in (2, 1, 0) if is_inverse else (0, 1, 2):
        axis = np.broadcast_to(np.eye(3)[at], vector.shape)
        vector = turned(vector, axis, spread(angles[:, at]) * (-1 if is_inverse else 1))
    return vector


def _power(a, b):
    return np.where((a < 0) & (b != np.round(b)), 0, np.power(a, b))


def _vector_power(a, b):
    """Unless it is folded, a negative number keeps its sign under a power that is not even."""
    if not np.ptp([a, b], axis=1).any():
        return _power(a, b)
    return np.where((a < 0) & (b % 2 != 0), -1, 1) * np.abs(a) ** b


def _modulo(a, b):
    return np.where(b == 0, 0, a - b * np.floor(a / b))


def _smooth_minimum(a, b, distance):
    overlap = divide(np.maximum(distance - np.abs(a - b), 0), distance)
    return np.minimum(a, b) - overlap**3 * distance / 6


def _project(a, b):
    return b * divide(dot(a, b), dot(b, b))


def _refract(incident, normal, ratio):
    cosine = dot(incident, unit(normal))
    square = 1 - ratio**2 * (1 - cosine**2)
    bent = ratio * incident - (ratio * cosine + np.sqrt(np.abs(square))) * unit(normal)
    return np.where(square < 0, 0, bent)


def _exchange(a, b, taken):
    return from_hsv(np.where(taken, to_hsv(b), to_hsv(a)))


def _is_grey(colours):
    return spread(np.ptp(colours, axis=1) == 0) > 0


def _screen(a, b):
    return 1 - (1 - a) * (1 - b)


_SHARED = {
    "ADD": lambda a, b: a + b,
    "SUBTRACT": lambda a, b: a - b,
    "MULTIPLY": lambda a, b: a * b,
    "DIVIDE": divide,
    "MINIMUM": lambda a, b: np.minimum(a, b),
    "MAXIMUM": lambda a, b: np.maximum(a, b),
    "MULTIPLY_ADD": lambda a, b, c: a * b + c,
    "ABSOLUTE": lambda a: np.abs(a),
    "SIGN": lambda a: np.sign(a),
    "ROUND": lambda a: np.floor(a + 0.5),
    "FLOOR": lambda a: np.floor(a),
    "CEIL": lambda a: np.ceil(a),
    "MODULO": lambda a, b: np.where(b == 0, 0, np.fmod(a, b)),
    "WRAP": lambda a, most, least: least + _modulo(a - least, most - least),
    "SNAP": lambda a, b: b * np.floor(divide(a, b)),
    "SINE": lambda a: np.sin(a),
    "COSINE": lambda a: np.cos(a),
    "TANGENT": lambda a: np.tan(a),
}
# The generator counts each one's parameters, which is why none is a bare NumPy function.
MATH = _SHARED | {
    "POWER": _power,
    "LOGARITHM": lambda a, b: np.where((a > 0) & (b > 0), np.log(a) / np.log(b), 0),
    "SQRT": lambda a: np.sqrt(np.maximum(a, 0)),
    "INVERSE_SQRT": lambda a: 1 / np.sqrt(a),
    "EXPONENT": lambda a: np.exp(a),
    "LESS_THAN": lambda a, b: 1.0 * (a < b),
    "GREATER_THAN": lambda a, b: 1.0 * (a > b),
    "COMPARE": lambda a, b, most: 1.0 * (np.abs(a - b) <= np.maximum(most, 1e-5)),
    "SMOOTH_MIN": _smooth_minimum,
    "SMOOTH_MAX": lambda a, b, distance: -_smooth_minimum(-a, -b, distance),
    "TRUNC": lambda a: np.trunc(a),
    "FRACT": lambda a: a % 1,
    "FLOORED_MODULO": _modulo,
    "PINGPONG": lambda a, b: np.abs(_modulo(a - b, 2 * b) - b),
    "ARCSINE": lambda a: np.where(np.abs(a) > 1, 0, np.arcsin(a)),
    "ARCCOSINE": lambda a: np.where(np.abs(a) > 1, 0, np.arccos(a)),
    "ARCTANGENT": lambda a: np.arctan(a),
    "ARCTAN2": lambda a, b: np.arctan2(a, b),
    "SINH": lambda a: np.sinh(a),
    "COSH": lambda a: np.cosh(a),
    "TANH": lambda a: np.sinh(a) / np.cosh(a),
    "RADIANS": lambda a: np.radians(a),
    "DEGREES": lambda a: np.degrees(a),
}
VECTOR_MATH = _SHARED | {
    "POWER": _vector_power,
    "FRACTION": MATH["FRACT"],
    "SCALE": _SHARED["MULTIPLY"],
    "DOT_PRODUCT": dot,
    "CROSS_PRODUCT": lambda a, b: np.cross(a, b),
    "LENGTH": length,
    "DISTANCE": lambda a, b: length(a - b),
    "NORMALIZE": unit,
    "PROJECT": _project,
    "REFLECT": lambda a, b: a - 2 * _project(a, b),
    "REFRACT": _refract,
    "FACEFORWARD": lambda a, b, c: np.where(dot(b, c) < 0, a, -a),
}
# What each gives at a factor of 1.
LINEAR_BLENDS = {
    **{name: _SHARED[name] for name in ("ADD", "SUBTRACT", "MULTIPLY")},
    "MIX": lambda _, b: b,
    "DARKEN": np.minimum,
    "LIGHTEN": np.maximum,
    "SCREEN": _screen,
    "DIVIDE": lambda a, b: np.where(b == 0, a, a / b),
    "DIFFERENCE": lambda a, b: np.abs(a - b),
    "EXCLUSION": lambda a, b: a + b - 2 * a * b,
    "OVERLAY": lambda a, b: np.where(a < 0.5, 2 * a * b, 2 * _screen(a, b) - 1),
    "SOFT_LIGHT": lambda a, b: (1 - a) * a * b + a * _screen(a, b),
    "LINEAR_LIGHT": lambda a, b: a + 2 * b - 1,
    "HUE": lambda a, b: np.where(_is_grey(b), a, _exchange(a, b, (1, 0, 0))),
    "COLOR": lambda a, b: np.where(_is_grey(b), a, _exchange(a, b, (1, 1, 0))),
    "SATURATION": lambda a, b: np.where(_is_grey(a), a, _exchange(a, b, (0, 1, 0))),
    "VALUE": lambda a, b: _exchange(a, b, (0, 0, 1)),
}


def _dodge(a, b, share):
    divisor = 1 - share * b
    return np.where(divisor > 0, np.minimum(a / divisor, 1), a != 0)


def _burn(a, b, share):
    divisor = 1 + share * (b - 1)
    return np.where(divisor > 0, (1 - (1 - a) / divisor).clip(0, 1), 0)


OTHER_BLENDS = {"DODGE": _dodge, "BURN": _burn}
