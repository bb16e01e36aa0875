"""The first map's trees, placed one by one, and its undergrowth and rocks, by Geometry Nodes."""

import math
from collections.abc import Sequence
from random import Random
from typing import Any

import bpy
import numpy as np

from ..kit import files, objects
from ..kit.fields import Field, noise, smooth
from ..kit.nodes import Nodes
from ..kit.objects import Point
from .island import CLEARING, HEADLAND, RUINS, WRECK, Island, distance, hill, inland

TREES = 900
PALMS = 70
SPACING = 3.3
# These frame the view from the first spawn, or stand where a place needs one.
PLANTED: tuple[tuple[str, float, float, float], ...] = (
    ("oak", 22.5, -58, 1.1),
    ("birch", 19, -49, 0.9),
    ("birch", 16, -52, 1.05),
    ("palm", 52.5, -59, 1.15),
    ("palm", 55, -60, 0.85),
    ("birch", -3, -15, 1.1),
    ("birch", 36, -14, 1),
)


def add_trees(island: Island, keep_clear: Sequence[Point]) -> Field:
    """Returns how much of the sky they hide from each point of the terrain."""
    rng, trees = Random(6), list(PLANTED)
    x, y, z = island.x, island.y, island.z
    free = ~island.open & (island.slope < 36) & (island.shore > 1.2)
    for place in keep_clear:
        free &= distance(x, y, tuple(place)) > 6
    beach = free * (z > 1) * (z < 2.4) * smooth(-0.1, 0.2, noise(x / 15, y / 15, 9))
    woods = free * (z > 2.3) * (z < 30) * (island.forest + 0.02 * island.turf)
    conifers = (z - 9) / 12 + y / 130 + noise(x / 25, y / 25, 10)
    golden = noise(x / 20, y / 20, 11) + 0.4 * smooth(1.9, 1.3, island.shore)

    def species(cell: int) -> str:
        if conifers.flat[cell] + rng.gauss(0, 0.25) > -0.25:
            return "pine"
        return "birch" if golden.flat[cell] + rng.gauss(0, 0.15) > 0.15 else "oak"

    for chance, total in ((beach, PALMS), (woods, TREES)):
        for cell in rng.choices(range(z.size), chance.ravel().tolist(), k=30 * TREES):
            at = (
                float(x.flat[cell]) + rng.uniform(-0.5, 0.5),
                float(y.flat[cell]) + rng.uniform(-0.5, 0.5),
            )
            if len(trees) < total and all(math.dist(at, tree[1:3]) > SPACING for tree in trees):
                trees.append(
                    ("palm" if chance is beach else species(cell), *at, rng.uniform(0.62, 1.2))
                )

    canopy = np.zeros(z.shape)
    for prefab, east, north, scale in trees:
        yaw = rng.uniform(0, math.tau)
        if prefab == "palm":
            yaw = math.atan2(north, east) + rng.uniform(0, 1.2)
        objects.instance(prefab, island.ground(east, north), yaw, scale)
        canopy += 0.6 * hill(x, y, (east, north), 3 * scale)
    return np.minimum(canopy, 1)


def scatter(
    terrain: Any,
    name: str,
    prefab: str,
    density: Field,
    sizes: tuple[float, float],
    tilt: float | None = None,
) -> Any:
    """Keeps `density`, per square metre, as an attribute of the terrain, where it can be edited.

    Instances lie on the ground, unless `tilt` says how far from upright they may be.
    """
    # Coarse steps compress well.
    steps = np.round(density / density.max() * 4) * density.max() / 4
    terrain.data.attributes.new(name, "FLOAT", "POINT").data.foreach_set("value", steps.ravel())
    group = bpy.data.node_groups.new(name, "GeometryNodeTree")
    group.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    nodes = Nodes(group)

    def between(kind: str, low: Any, high: Any, seed: int) -> Any:
        inputs = {"Min": low, "Max": high, "Seed": seed}
        return nodes.node("FunctionNodeRandomValue", inputs, data_type=kind).outputs["Value"]

    ground = nodes.node("GeometryNodeObjectInfo", {"Object": terrain}).outputs["Geometry"]
    painted = nodes.node("GeometryNodeInputNamedAttribute", {"Name": name}).outputs[0]
    spread = {"Mesh": ground, "Density": painted, "Seed": len(bpy.data.node_groups)}
    model = nodes.node("GeometryNodeCollectionInfo", {"Collection": files.link(prefab)})
    points = nodes.node("GeometryNodeDistributePointsOnFaces", spread).outputs
    lean = tilt or 0
    turn = between("FLOAT_VECTOR", (-lean, -lean, 0), (lean, lean, math.tau), 1)
    if tilt is None:
        inputs = {0: points["Rotation"], 1: turn}
        turn = nodes.node("FunctionNodeRotateRotation", inputs, rotation_space="LOCAL").outputs[0]
    placing = {
        "Points": points["Points"],
        "Instance": model.outputs[0],
        "Rotation": turn,
        "Scale": between("FLOAT", *sizes, 2),
    }
    instances = nodes.node("GeometryNodeInstanceOnPoints", placing).outputs[0]
    nodes.node("NodeGroupOutput", {0: instances})
    nodes.arrange()
    made = objects.add(name, bpy.data.meshes.new(name))
    made.modifiers.new("Scatter", "NODES").node_group = group
    return made


def add_undergrowth(
    island: Island, terrain: Any, canopy: Field, keep_clear: Sequence[Point]
) -> None:
    x, y, z = island.x, island.y, island.z
    # A patch is wider than a cell, and must not overhang an edge.
    around = [np.roll(island.slope, (i - 1, j - 1), (0, 1)) for i, j in np.ndindex(3, 3)]
    turf = (island.turf > 0.85) * ~island.indoors * (np.max(around, axis=0) < 36)
    # Grass is thickest where players spend their time.
    from_places = np.minimum(distance(x, y, CLEARING), distance(x, y, RUINS))
    near = np.maximum(smooth(14, 4, island.trail), smooth(30, 16, from_places))
    lush = noise(x / 7, y / 7, 12) + smooth(30, 16, from_places)
    meadow = turf * (1 - canopy) * smooth(-0.7, 0, lush)
    bloom = turf * (canopy < 0.3) * smooth(0.1, 0.4, noise(x / 9, y / 9, 13))
    reeds = (abs(island.shore - 1.02) < 0.05) * smooth(0, 0.3, noise(x / 6, y / 6, 14))
    for name, prefab, density, sizes in (
        ("Grass", "grass", meadow * (0.35 + 1.05 * near), (0.6, 1.1)),
        ("Flowers", "flowers", bloom * (0.12 + 0.35 * near), (0.7, 1.1)),
        ("Reeds", "reeds", reeds * 1.6, (0.7, 1.3)),
    ):
        scatter(terrain, name, prefab, density, sizes).visible_shadow = False

    free = ~island.open
    for place in keep_clear:
        free &= distance(x, y, tuple(place)) > 6
    scatter(terrain, "Ferns", "fern", turf * smooth(0.3, 0.8, canopy) * 0.09, (0.7, 1.4))
    verge = (canopy > 0.05) * (canopy < 0.4)
    scatter(terrain, "Bushes", "bush", turf * free * verge * 0.035, (0.7, 1.4))

    coast = inland(x, y)
    stony = smooth(0.15, 0.45, noise(x / 14, y / 14, 15)) * (coast > -9) * (island.slope < 40)
    scatter(terrain, "Boulders", "boulder", free * stony * 0.028, (0.5, 1.9), 0.4)
    verge = (abs(island.trail - 2.6) < 0.6) * ~island.indoors * (distance(x, y, CLEARING) > 16)
    scatter(terrain, "Stones", "stone", verge * 0.09, (0.6, 1.8), 0.4)
    cliff = (island.slope > 60) * (distance(x, y, HEADLAND) < 36) * (z < HEADLAND[2] - 7)
    scatter(terrain, "Cliff", "crag", cliff * 0.06, (1.8, 3.1), 0.08)
    steep = (island.slope > 47) * (distance(x, y, HEADLAND) > 40) * free
    scatter(terrain, "Outcrops", "crag", steep * 0.014, (1.1, 2.6), 0.25)
    reef = (abs(coast + 14) < 7) * smooth(0.3, 0.5, noise(x / 18, y / 18, 16))
    scatter(
        terrain, "Sea stacks", "crag", reef * (distance(x, y, WRECK) > 30) * 0.02, (1.2, 4.2), 0.15
    )
