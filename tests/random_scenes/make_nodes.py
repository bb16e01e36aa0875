"""Makes trees of the nodes that calculate a number, a colour or a vector."""

import inspect

from . import estimate_operations as operations
from .description import is_node, node
from .estimate_converters import RANGE_INPUTS
from .make_sources import source

TYPES = ("Float", "Color", "Vector")
BLENDS = (*operations.LINEAR_BLENDS, *operations.OTHER_BLENDS)
RAMP_MODES = (
    *[{}] * 2,
    *[{"color_ramp.interpolation": "CONSTANT"}] * 2,
    *({"color_ramp.interpolation": each} for each in ("EASE", "CARDINAL", "B_SPLINE")),
    {"color_ramp.color_mode": "HSV"},
    {"color_ramp.color_mode": "HSL"},
)


def _operands(operation):
    return len(inspect.signature(operation).parameters)


def vector_math(operation, *operands):
    inputs = dict(zip(("Vector", "Vector_001", "Vector_002"), operands, strict=False))
    return node("VectorMath", inputs, mode={"operation": operation})


def fitted(described, low=0.05, high=0.65):
    """Scales it into a range, by constants that `fairness.settle` fills in."""
    return vector_math("MULTIPLY_ADD", described, 1, 0) | {"fit": [low, high]}


def squeezed(described):
    """Brings values of any size into sight, where the estimate does not know their range."""
    size = vector_math("ADD", vector_math("ABSOLUTE", described), 1)
    return vector_math("MULTIPLY_ADD", vector_math("DIVIDE", described, size), 0.7, 0.25)


def constant(dice, kind):
    value = dice.value
    throw = {
        "Float": value.number,
        "Color": value.colour,
        "Vector": value.vector,
        "Int": lambda: value.pick(0, 1, 2, -1, 5),
        "Bool": lambda: value.pick(0, 1),
    }
    return throw[kind]()


class Tree:
    """One material's or group's nodes. Any output may feed any input, so Blender converts."""

    def __init__(self, dice, group_inputs=()):
        self.dice = dice
        self.wiring = dice.wiring
        self.group_inputs = group_inputs
        self.made = []

    def link(self, depth):
        if self.made and self.wiring.chance(0.1):
            return self.wiring.choice(self.made)
        if depth > 0:
            made = self.wiring.choice(CALCULATIONS)(self, depth - 1)
            if self.wiring.chance(0.06):
                made["muted"] = True
        elif self.group_inputs and self.wiring.chance(0.8):
            made = node("GroupInput", output=self.wiring.choice(self.group_inputs))
        else:
            made = source(self.dice)
        self.made.append(made)
        return node("NodeReroute", {"Input": made}) if self.wiring.chance(0.05) else made

    def inputs(self, depth, kinds):
        """One is linked to a tree of that depth, and the others to less or to nothing."""
        deepest = self.wiring.choice(list(kinds))
        fed = {}
        for name, kind in kinds.items():
            fed[name] = constant(self.dice, kind)
            if name == deepest and self.wiring.chance(0.9):
                fed[name] = self.link(depth)
            elif self.wiring.chance(0.3):
                fed[name] = self.link(self.wiring.randint(0, max(depth - 1, 0)))
            elif self.wiring.chance(0.04):
                fed[name] = node("MutedLink", {"Link": self.link(0), "Value": fed[name]})
        return fed

    def math(self, depth):
        operation = self.wiring.choice(list(operations.MATH))
        names = ["Value", "Value_001", "Value_002"][: _operands(operations.MATH[operation])]
        inputs = self.inputs(depth, dict.fromkeys(names, "Float"))
        settings = self.wiring.some(0.25, use_clamp=True)
        return node("Math", inputs, mode={"operation": operation}, settings=settings)

    def vector_math(self, depth):
        operation = self.wiring.choice(list(operations.VECTOR_MATH))
        count = _operands(operations.VECTOR_MATH[operation])
        kinds = dict.fromkeys(["Vector", "Vector_001", "Vector_002"][:count], "Vector")
        if operation in ("SCALE", "REFRACT"):
            kinds.popitem()
            kinds["Scale"] = "Float"
        return node("VectorMath", self.inputs(depth, kinds), mode={"operation": operation})

    def mix(self, depth):
        kind = self.wiring.pick("Color", *TYPES)
        mode = {"data_type": "RGBA" if kind == "Color" else kind.upper()}
        factor = "Float"
        if kind == "Color":
            mode["blend_type"] = self.wiring.choice(BLENDS)
        elif kind == "Vector" and self.wiring.chance(0.5):
            mode["factor_mode"], factor = "NON_UNIFORM", "Vector"
        kinds = {f"Factor_{factor}": factor, f"A_{kind}": kind, f"B_{kind}": kind}
        settings = self.wiring.some(0.35, clamp_factor=False, clamp_result=True)
        return node("Mix", self.inputs(depth, kinds), mode=mode, settings=settings)

    def legacy_mix(self, depth):
        inputs = self.inputs(depth, {"Fac": "Float", "Color1": "Color", "Color2": "Color"})
        mode = {"blend_type": self.wiring.choice(BLENDS)}
        return node("MixRGB", inputs, mode=mode, settings=self.wiring.some(0.3, use_clamp=True))

    def clamp(self, depth):
        inputs = self.inputs(depth, dict.fromkeys(["Value", "Min", "Max"], "Float"))
        return node("Clamp", inputs, settings=self.wiring.some(0.5, clamp_type="RANGE"))

    def map_range(self, depth):
        kind = self.wiring.pick("Float", "Float", "Vector")
        shape = self.wiring.pick("LINEAR", "LINEAR", "STEPPED", "SMOOTHSTEP", "SMOOTHERSTEP")
        names = RANGE_INPUTS[kind][: 6 if shape == "STEPPED" else 5]
        inputs = self.inputs(depth, dict.fromkeys(names, kind))
        for low, high in (names[1:3], names[3:5]):
            if not (is_node(inputs[low]) or is_node(inputs[high])) and self.dice.value.chance(0.1):
                inputs[high] = inputs[low]
        data = "FLOAT" if kind == "Float" else "FLOAT_VECTOR"
        mode = {"data_type": data, "interpolation_type": shape}
        return node("MapRange", inputs, mode=mode, settings=self.wiring.some(0.4, clamp=False))

    def ramp(self, depth):
        value = self.dice.value
        places = [value.pick(0, 1, 0.5, *value.several(6, 0, 1)) for _ in range(5)]
        stops = [
            {"position": place, "color": [*value.several(3, 0, value.pick(1, 1, 3)), alpha]}
            for place, alpha in zip(places, value.several(5, 0, 1), strict=True)
        ]
        settings = self.wiring.choice(RAMP_MODES)
        if "color_ramp.color_mode" in settings:
            way = value.pick("NEAR", "FAR", "CW", "CCW")
            settings = settings | {"color_ramp.hue_interpolation": way}
        return node(
            "ValToRGB",
            self.inputs(depth, {"Fac": "Float"}),
            self.wiring.pick("Color", "Color", "Alpha"),
            ramp=stops[: self.wiring.randint(1, 5)],
            settings=settings,
        )

    def curves(self, depth):
        kind, count, kinds = self.wiring.pick(
            ("RGBCurve", 4, {"Fac": "Float", "Color": "Color"}),
            ("VectorCurve", 3, {"Fac": "Float", "Vector": "Vector"}),
            ("FloatCurve", 1, {"Factor": "Float", "Value": "Float"}),
        )
        value = self.dice.value
        points = [
            {
                "curve": value.randrange(count),
                "location": [round(along + value.uniform(0, 0.15), 3), value.between(0.1, 0.9)],
                "handle_type": value.pick("AUTO", "AUTO_CLAMPED", "VECTOR"),
            }
            for along in value.sample((0.15, 0.45, 0.7), value.randint(1, 3))
        ]
        settings = value.some(0.3, **{"mapping.extend": "HORIZONTAL", "mapping.use_clip": False})
        return node(kind, self.inputs(depth, kinds), points=points, settings=settings)

    def spectrum(self, depth):
        kind, name, ends = self.wiring.pick(
            ("Blackbody", "Temperature", (500, 13000)), ("Wavelength", "Wavelength", (360, 760))
        )
        given = self.dice.value.between(*ends)
        return node(
            kind, {name: fitted(self.link(depth), *ends) if self.wiring.chance(0.7) else given}
        )

    def contrast(self, depth):
        kinds = {"Color": "Color", "Bright": "Float", "Contrast": "Float"}
        return node("BrightContrast", self.inputs(depth, kinds))

    def hue_saturation(self, depth):
        kinds = dict.fromkeys(["Hue", "Saturation", "Value", "Fac"], "Float") | {"Color": "Color"}
        return node("HueSaturation", self.inputs(depth, kinds))

    def invert(self, depth):
        return node("Invert", self.inputs(depth, {"Fac": "Float", "Color": "Color"}))

    def gamma(self, depth):
        return node("Gamma", self.inputs(depth, {"Color": "Color", "Gamma": "Float"}))

    def to_grey(self, depth):
        return node("RGBToBW", self.inputs(depth, {"Color": "Color"}))

    def separate(self, depth):
        if self.wiring.chance(0.5):
            inputs = self.inputs(depth, {"Vector": "Vector"})
            return node("SeparateXYZ", inputs, self.wiring.choice("XYZ"))
        inputs = self.inputs(depth, {"Color": "Color"})
        output = self.wiring.pick("Red", "Green", "Blue")
        return node("SeparateColor", inputs, output, mode=self._colour_model())

    def combine(self, depth):
        if self.wiring.chance(0.3):
            return node("CombineXYZ", self.inputs(depth, dict.fromkeys("XYZ", "Float")))
        inputs = self.inputs(depth, dict.fromkeys(["Red", "Green", "Blue"], "Float"))
        return node("CombineColor", inputs, mode=self._colour_model())

    def _colour_model(self):
        return {"mode": self.wiring.pick("RGB", "HSV", "HSL")}

    def mapping(self, depth):
        kind = self.wiring.pick("POINT", "TEXTURE", "VECTOR", "NORMAL")
        names = ["Vector", "Scale", "Rotation", "Location"][
            : 4 if kind in ("POINT", "TEXTURE") else 3
        ]
        inputs = self.inputs(depth, dict.fromkeys(names, "Vector"))
        return node("Mapping", inputs, mode={"vector_type": kind})

    def rotate(self, depth):
        kind, turn = self.wiring.pick(
            ("AXIS_ANGLE", {"Axis": "Vector", "Angle": "Float"}),
            ("EULER_XYZ", {"Rotation": "Vector"}),
            (f"{self.wiring.choice('XYZ')}_AXIS", {"Angle": "Float"}),
        )
        inputs = self.inputs(depth, {"Vector": "Vector", "Center": "Vector", **turn})
        settings = self.wiring.some(0.4, invert=True)
        return node("VectorRotate", inputs, mode={"rotation_type": kind}, settings=settings)

    def group(self, depth):
        wiring, kinds = self.wiring, (*TYPES, "Int", "Bool")
        sockets = {
            name: {"type": wiring.choice(kinds), **wiring.some(0.25, hide_value=True)}
            for name in "AB"[: wiring.randint(1, 2)]
        }
        inputs = self.inputs(depth, {name: each["type"] for name, each in sockets.items()})
        result = {"type": wiring.choice(kinds), **wiring.some(0.15, hide_value=True)}
        if wiring.chance(0.1):
            body = constant(self.dice, result["type"])
        else:
            body = Tree(self.dice, list(sockets)).link(wiring.randint(0, min(depth + 1, 2)))
        return node("Group", inputs, sockets=sockets, result=result, body=body)


# Each is listed about as often as it has ways to go wrong.
CALCULATIONS = (
    *[Tree.math] * 10,
    *[Tree.vector_math] * 7,
    *[Tree.mix] * 6,
    *[Tree.group, Tree.ramp, Tree.map_range] * 3,
    *[Tree.legacy_mix, Tree.curves, Tree.separate, Tree.combine] * 2,
    Tree.clamp,
    Tree.spectrum,
    Tree.invert,
    Tree.gamma,
    Tree.contrast,
    Tree.hue_saturation,
    Tree.to_grey,
    Tree.mapping,
    Tree.rotate,
)
