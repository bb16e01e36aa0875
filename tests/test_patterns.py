"""Procedural textures give the values that Geometry Nodes gives, both on the CPU, where the bake
folds a constant vector, and on the GPU.

Each group of modes is a block of cells, with a column for each mode and a row for each point. A
cell shows how far its value is from Blender's, magnified.
"""

import math

import bpy
import numpy as np
import programs
import pytest
import scenes
from likeness import feed, node, show
from pattern_modes import GROUPS, Mode, side_by_side, snapped

# An error this large shows as white.
TOLERANCE = 0.004
# Points are whole multiples of this, which a mesh attribute stores exactly.
STEP = 2**-8
LIVE_POINTS = 24
FOLDED_POINTS = 3
COLUMNS = 16
PIXELS = 4

EXTREMES = {
    "noise_extremes": [
        Mode("Noise", "Factor", {}, {"Detail": 40, "Roughness": 1.1, "Lacunarity": 1.2}),
        Mode("Noise", "Factor", {}, {"Detail": -2}),
        Mode("Noise", "Factor", {}, {"Detail": 3, "Roughness": -0.5}),
        Mode("Noise", "Factor", {}, {"Scale": -3, "Lacunarity": 0}),
        Mode("Noise", "Factor", {}, {"Scale": 2**16 + 64, "Detail": 0}),
        Mode("Noise", "Factor", {}, {"Scale": 2**20, "Detail": 0}),
        Mode("Noise", "Factor", {"noise_type": "HYBRID_MULTIFRACTAL"}, {"Detail": 5, "Gain": 9}),
    ],
    "voronoi_extremes": [
        Mode("Voronoi", "Distance", {}, {"Detail": 2, "Roughness": 0, "Randomness": 3}),
        Mode("Voronoi", "Distance", {}, {"Detail": 1, "Lacunarity": 0, "Randomness": -1}),
        Mode("Voronoi", "Color", {"feature": "SMOOTH_F1"}, {"Smoothness": 0}),
        Mode("Voronoi", "Distance", {"feature": "SMOOTH_F1"}, {"Smoothness": 5}),
        Mode("Voronoi", "Position", {}, {"Scale": 0}),
        Mode("Voronoi", "Distance", {"distance": "MINKOWSKI"}, {"Exponent": 0.5}),
        Mode("Voronoi", "Distance", {"distance": "MINKOWSKI"}, {"Exponent": 16}),
        Mode("Voronoi", "Color", {"distance": "MINKOWSKI"}, {"Exponent": 0.02}),
        Mode("Voronoi", "Color", {"distance": "MINKOWSKI"}, {"Exponent": 0}),
    ],
    "other_extremes": [
        Mode("Wave", "Factor", {}, {"Scale": 0.2, "Distortion": 3, "Detail Roughness": -0.3}),
        Mode("Gabor", "Value", {"gabor_type": "3D"}, {"Orientation 3D": (-1, 0, 1)}),
        Mode(
            "Gabor",
            "Value",
            {"gabor_type": "3D"},
            {"Orientation 3D": (-1, 0, 1), "Anisotropy": 0.5},
        ),
        Mode("Brick", "Factor", {"squash": 0}, {"Scale": 0.9}),
        Mode("Brick", "Factor", {}, {"Scale": 0.9, "Mortar Size": 0.3, "Mortar Smooth": 2}),
        Mode("Brick", "Color", {}, {"Scale": -0.9, "Mortar Size": -1, "Bias": 3}),
    ],
}


def outputs_of(tree, modes, vector):
    w = node(tree, "SeparateXYZ", {0: vector}).outputs["Z"]
    return [mode.add_to(tree, vector, w) for mode in modes]


def error_material(modes, point=None):
    """Reads its vector from the mesh, unless it is given a `point`."""
    made = scenes.material()
    if point is None:
        vector = snapped(
            made, node(made, "Attribute", attribute_name="point").outputs["Vector"], STEP
        )
    else:
        vector = node(made, "CombineXYZ", dict(enumerate(point)))
    along = node(made, "SeparateXYZ", {0: node(made, "NewGeometry")})
    value = side_by_side(made, along, outputs_of(made, modes, vector))
    expected = node(made, "Attribute", attribute_name="expected").outputs["Vector"]
    error = node(made, "VectorMath", {0: value, 1: expected}, operation="SUBTRACT")
    error = node(made, "VectorMath", {0: error}, operation="ABSOLUTE")
    return show(made, node(made, "VectorMath", {0: error, 3: 1 / TOLERANCE}, operation="SCALE"))


def store_expected(block, modes):
    tree, geometry, result = scenes.geometry_nodes(block)
    point = tree.nodes.new("GeometryNodeInputNamedAttribute")
    point.data_type, point.inputs["Name"].default_value = "FLOAT_VECTOR", "point"
    along = node(tree, "SeparateXYZ", {0: tree.nodes.new("GeometryNodeInputPosition")})
    value = side_by_side(tree, along, outputs_of(tree, modes, point))
    store = tree.nodes.new("GeometryNodeStoreNamedAttribute")
    store.data_type, store.domain = "FLOAT_VECTOR", "FACE"
    feed(store, {"Geometry": geometry, "Name": "expected", "Value": value})
    tree.links.new(store.outputs[0], result)


def add_block(modes, points, top):
    """Its rows are the folded points, a folded point that is wrong, and then the live points."""
    cells = [(x, -row) for row in range(len(points)) for x in range(len(modes))]
    corners = [(x + u, y + v, 0) for x, y in cells for u, v in ((0, -1), (1, -1), (1, 0), (0, 0))]
    mesh = bpy.data.meshes.new("Block")
    mesh.from_pydata(corners, [], np.arange(len(corners)).reshape(-1, 4).tolist())
    layer = mesh.attributes.new("point", "FLOAT_VECTOR", "FACE")
    layer.data.foreach_set("vector", np.repeat(points, len(modes), axis=0).ravel())
    for point in (*points[:FOLDED_POINTS], None):
        mesh.materials.append(error_material(modes, point))
    slots = [*range(FOLDED_POINTS), 0, *[FOLDED_POINTS] * LIVE_POINTS]
    mesh.polygons.foreach_set("material_index", np.repeat(slots, len(modes)))
    store_expected(scenes.add("Block", mesh, (0, top, 0)), modes)


@pytest.fixture(scope="module")
def errors(tmp_path_factory):
    """For each group, whether each cell is off by more than the tolerance."""
    scenes.new_level()
    level = scenes.save(tmp_path_factory.mktemp("patterns") / "level.blend")
    groups = GROUPS | EXTREMES
    rows = FOLDED_POINTS + 1 + LIVE_POINTS
    chance = np.random.default_rng(1)
    for at, modes in enumerate(groups.values()):
        reach = np.resize([0.6, 3, 1], (rows, 1))
        points = np.round(chance.uniform(-1, 1, (rows, 3)) * reach / STEP) * STEP + 0.0
        add_block(modes, points, -at * rows)
    outcome = programs.bake_open_scene()
    assert outcome["status"] == "baked", outcome["findings"]
    length, height = rows * len(groups), 1000
    middle = (COLUMNS / 2, -length / 2)
    fov = 2 * math.degrees(math.atan(length / 2 / height))
    size = (PIXELS * COLUMNS, PIXELS * length)
    view = {"eye": (*middle, height), "look_at": (*middle, 0), "size": size}
    picture = programs.screenshot(level.parent / "baked", f"--fov={fov}", **view)
    is_off = picture[PIXELS // 2 :: PIXELS, PIXELS // 2 :: PIXELS].max(axis=-1) == 255
    return dict(zip(groups, is_off.reshape(-1, rows, COLUMNS), strict=True))


@pytest.mark.parametrize("group", GROUPS | EXTREMES)
def test_a_texture_gives_blenders_values_folded_and_live(errors, group):
    modes = (GROUPS | EXTREMES)[group]
    folded, wrong, live = np.split(errors[group], [FOLDED_POINTS, FOLDED_POINTS + 1])
    assert wrong.any(), "a wrong point does not show"
    for name, cells in (("folded", folded), ("live", live)):
        faults = [
            f"{cells[:, at].sum()} of {mode}" for at, mode in enumerate(modes) if cells[:, at].any()
        ]
        assert not faults, f"{name}:\n" + "\n".join(faults)
