"""The modes of the procedural texture nodes, in groups that each fit in one material."""

import itertools
from dataclasses import dataclass, field

from likeness import feed, node

DIMENSIONS = ("1D", "2D", "3D", "4D")
METRICS = ("EUCLIDEAN", "MANHATTAN", "CHEBYCHEV", "MINKOWSKI")
FRACTALS = ("FBM", "MULTIFRACTAL", "HETERO_TERRAIN", "HYBRID_MULTIFRACTAL", "RIDGED_MULTIFRACTAL")
GRADIENTS = ("LINEAR", "QUADRATIC", "EASING", "DIAGONAL", "SPHERICAL", "QUADRATIC_SPHERE", "RADIAL")
COLOURS = {"Color1": (0.8, 0.1, 0.05, 1), "Color2": (0.1, 0.5, 0.9, 1)}


@dataclass
class Mode:
    kind: str
    output: str
    settings: dict = field(default_factory=dict)
    inputs: dict = field(default_factory=dict)

    def add_to(self, tree, vector, w):
        """Its output, in a tree of shaders or of geometry. Inputs that it lacks are passed over."""
        made = node(tree, f"Tex{self.kind}", **self.settings)
        inputs = {"Vector": vector, "W": w, **self.inputs}
        in_use = {each.identifier: at for at, each in enumerate(made.inputs) if each.enabled}
        feed(made, {in_use[name]: value for name, value in inputs.items() if name in in_use})
        return made.outputs[self.output]


def side_by_side(tree, along, outputs):
    """The first of `outputs` where `along` is from 0 to 1, the next from 1 to 2, and so on."""
    chosen = outputs[0]
    for at, output in enumerate(outputs[1:], 1):
        is_past = node(tree, "Math", {0: along, 1: at}, operation="GREATER_THAN")
        chosen = node(tree, "Mix", {0: is_past, 4: chosen, 5: output}, data_type="VECTOR")
    return chosen


def noise(dimensions):
    octaves = {"Scale": 1.7, "Detail": 2.4, "Roughness": 0.6, "Lacunarity": 1.9}
    shaped = {**octaves, "Offset": 0.7, "Gain": 1.4}
    size = {"noise_dimensions": dimensions}
    return [
        Mode("Noise", "Color", size, {"Scale": 1.7, "Detail": 1, "Distortion": 0.8}),
        *(
            Mode("Noise", "Factor", {**size, "noise_type": kind, "normalize": False}, shaped)
            for kind in FRACTALS
        ),
    ]


def voronoi(dimensions):
    """Each feature with each output. Over the four dimensions, each of those has every metric."""
    count = DIMENSIONS.index(dimensions)
    outputs = ["Distance", "Color", *(["W"], ["Position"], ["Position"], ["Position", "W"])[count]]
    plain = {"Scale": 1.3, "Smoothness": 0.7, "Exponent": 1.5, "Randomness": 0.9}
    fractal = {**plain, "Detail": 1.3, "Roughness": 0.6, "Lacunarity": 1.8}
    size = {"voronoi_dimensions": dimensions}
    modes = []
    for at, (feature, output) in enumerate(itertools.product(("F1", "F2", "SMOOTH_F1"), outputs)):
        turn = at + count
        settings = {**size, "feature": feature, "distance": METRICS[turn % 4]}
        settings["normalize"] = turn % 2 == 0
        modes.append(Mode("Voronoi", output, settings, fractal if turn % 5 < 3 else plain))
    edges = {**size, "feature": "DISTANCE_TO_EDGE", "normalize": count % 2 == 0}
    return [
        *modes,
        Mode("Voronoi", "Distance", edges, fractal),
        Mode("Voronoi", "Radius", {**size, "feature": "N_SPHERE_RADIUS"}, plain),
    ]


def waves():
    shapes = [
        *({"bands_direction": way} for way in ("X", "Y", "Z", "DIAGONAL")),
        *({"wave_type": "RINGS", "rings_direction": way} for way in ("X", "Y", "Z", "SPHERICAL")),
    ]
    plain = {"Scale": 0.4, "Phase Offset": 1}
    distorted = {
        **plain,
        "Distortion": 5,
        "Detail": 1.5,
        "Detail Scale": 2,
        "Detail Roughness": 0.7,
    }
    profiles = itertools.cycle(("SIN", "SAW", "TRI"))
    return [
        *(
            Mode("Wave", "Factor", {**shape, "wave_profile": next(profiles)}, plain)
            for shape in shapes
        ),
        Mode("Wave", "Color", {}, distorted),
    ]


def bricks(offset_frequency):
    plain = {**COLOURS, "Mortar": (0.9, 0.9, 0.7, 1), "Scale": 0.9}
    bond = {
        "offset": 0.3,
        "offset_frequency": offset_frequency,
        "squash": 0.6,
        "squash_frequency": 2,
    }
    wide = {**plain, "Mortar Size": 0.11, "Brick Width": 0.7, "Row Height": 0.45, "Bias": -0.3}
    return [
        Mode("Brick", "Color", {}, plain),
        Mode("Brick", "Color", bond, {**wide, "Mortar Smooth": 0}),
        Mode("Brick", "Factor", bond, {**wide, "Mortar Smooth": 1}),
        Mode("Brick", "Color", {}, {**plain, "Mortar Size": 0, "Bias": 0.4}),
    ]


def gabor():
    inputs = {"Scale": 1.2, "Frequency": 1.5, "Orientation 2D": 0.4, "Orientation 3D": (1, -2, 1.5)}
    return [
        Mode("Gabor", output, {"gabor_type": kind}, {**inputs, "Anisotropy": anisotropy})
        for kind in ("2D", "3D")
        for output, anisotropy in (("Value", 0.4), ("Phase", 1), ("Intensity", 0))
    ]


GROUPS = {
    **{f"noise_{each}": noise(each) for each in DIMENSIONS},
    **{f"voronoi_{each}": voronoi(each) for each in DIMENSIONS},
    "wave": waves(),
    # Below zero, EEVEE and Geometry Nodes agree on the rows only if this is a power of two.
    "brick": bricks(offset_frequency=4),
    "checker": [
        Mode("Checker", each, {}, {**COLOURS, "Scale": 1.7}) for each in ("Color", "Factor")
    ],
    "gradient": [Mode("Gradient", "Factor", {"gradient_type": kind}) for kind in GRADIENTS],
    "magic": [
        Mode("Magic", output, {"turbulence_depth": depth}, {"Scale": 0.4, "Distortion": distortion})
        for output, depth, distortion in (
            ("Color", 0, 2),
            ("Factor", 1, 1),
            ("Color", 2, 0),
            ("Color", 5, 1.3),
            ("Color", 10, 1.2),
        )
    ],
    "white_noise": [
        Mode("WhiteNoise", output, {"noise_dimensions": each})
        for each in DIMENSIONS
        for output in ("Value", "Color")
    ],
    "gabor": gabor(),
}


def snapped(tree, vector, step):
    """Rounds to a power of two by a large sum, so that every renderer has the same bits."""
    large = 1.5 * 2**23 * step
    raised = node(tree, "VectorMath", {0: vector, 1: (large,) * 3})
    return node(tree, "VectorMath", {0: raised, 1: (-large,) * 3})
