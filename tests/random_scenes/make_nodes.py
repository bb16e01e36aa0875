"""Makes trees of the nodes that calculate a number, a colour or a vector."""

from .description import is_node, node
from .make_sources import source

TYPES = ("Float", "Color", "Vector")
SHARED_OPERATIONS = {
    "ADD": 2,
    "SUBTRACT": 2,
    "MULTIPLY": 2,
    "DIVIDE": 2,
    "POWER": 2,
    "MINIMUM": 2,
    "MAXIMUM": 2,
    "MULTIPLY_ADD": 3,
    "ABSOLUTE": 1,
}
# How many inputs each one has.
MATH = SHARED_OPERATIONS | {"SQRT": 1, "LESS_THAN": 2, "GREATER_THAN": 2}
VECTOR_MATH = SHARED_OPERATIONS | {"SCALE": 1, "DOT_PRODUCT": 2}
BLENDS = (
    "MIX",
    "DARKEN",
    "LIGHTEN",
    "SCREEN",
    "ADD",
    "SUBTRACT",
    "MULTIPLY",
    "DIFFERENCE",
    "OVERLAY",
)


def fitted(described, low=0.05, high=0.65):
    """Scales it into a range, by constants that `fairness.settle` fills in."""
    inputs = {"Vector": described, "Vector_001": 1, "Vector_002": 0}
    return node("VectorMath", inputs, mode={"operation": "MULTIPLY_ADD"}, fit=[low, high])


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
        operation = self.wiring.choice(list(MATH))
        names = ["Value", "Value_001", "Value_002"][: MATH[operation]]
        inputs = self.inputs(depth, dict.fromkeys(names, "Float"))
        settings = self.wiring.some(0.25, use_clamp=True)
        return node("Math", inputs, mode={"operation": operation}, settings=settings)

    def vector_math(self, depth):
        operation = self.wiring.choice(list(VECTOR_MATH))
        names = ["Vector", "Vector_001", "Vector_002"][: VECTOR_MATH[operation]]
        kinds = dict.fromkeys(names, "Vector")
        if operation == "SCALE":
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
        return node("Clamp", self.inputs(depth, dict.fromkeys(["Value", "Min", "Max"], "Float")))

    def map_range(self, depth):
        names = ["Value", "From Min", "From Max", "To Min", "To Max"]
        inputs = self.inputs(depth, dict.fromkeys(names, "Float"))
        for low, high in (names[1:3], names[3:]):
            if not (is_node(inputs[low]) or is_node(inputs[high])) and self.dice.value.chance(0.1):
                inputs[high] = inputs[low]
        return node("MapRange", inputs, settings=self.wiring.some(0.4, clamp=False))

    def ramp(self, depth):
        value = self.dice.value
        places = [value.pick(0, 1, 0.5, *value.several(6, 0, 1)) for _ in range(5)]
        stops = [
            {"position": place, "color": [*value.several(3, 0, value.pick(1, 1, 3)), alpha]}
            for place, alpha in zip(places, value.several(5, 0, 1), strict=True)
        ]
        return node(
            "ValToRGB",
            self.inputs(depth, {"Fac": "Float"}),
            self.wiring.pick("Color", "Color", "Alpha"),
            ramp=stops[: self.wiring.randint(1, 5)],
            settings=self.wiring.some(0.3, **{"color_ramp.interpolation": "CONSTANT"}),
        )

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
        return node("SeparateColor", inputs, self.wiring.pick("Red", "Green", "Blue"))

    def combine(self, depth):
        kind, names = self.wiring.pick(
            ("CombineXYZ", "XYZ"), ("CombineColor", ["Red", "Green", "Blue"])
        )
        return node(kind, self.inputs(depth, dict.fromkeys(names, "Float")))

    def mapping(self, depth):
        kind = self.wiring.pick("POINT", "TEXTURE", "VECTOR")
        names = ["Vector", "Scale"] if kind == "VECTOR" else ["Vector", "Scale", "Location"]
        inputs = self.inputs(depth, dict.fromkeys(names, "Vector"))
        inputs["Rotation"] = self.dice.value.several(3, -7, 7) if self.wiring.chance(0.6) else 0
        return node("Mapping", inputs, mode={"vector_type": kind})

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
    *[Tree.math] * 5,
    *[Tree.vector_math] * 3,
    *[Tree.mix] * 4,
    *[Tree.group] * 3,
    *[Tree.ramp, Tree.map_range] * 2,
    Tree.legacy_mix,
    Tree.clamp,
    Tree.invert,
    Tree.gamma,
    Tree.to_grey,
    Tree.separate,
    Tree.combine,
    Tree.mapping,
)
