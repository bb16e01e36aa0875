"""The first map's ground and water."""

from typing import Any

import bpy
import numpy as np

from ..kit import materials, objects
from ..kit.fields import Field, paint, smooth
from ..kit.nodes import Nodes
from ..kit.shapes import Shape
from .island import AXIS, LAKE, LAKE_REACH, SEABED, Island

HORIZON = 4000
DEEP = (0.004, 0.05, 0.14)


def under_sea(nodes: Nodes, colour: Any, z: Any, grain: Any) -> Any:
    """Wet sand, a line of foam, and then the blue of deeper and deeper water."""
    depths = [
        (0, DEEP),
        (0.45, (0.01, 0.2, 0.4)),
        (0.75, (0.1, 0.62, 0.8)),
        (0.92, (0.7, 0.9, 0.9)),
    ]
    tint = nodes.ramp(nodes.rise(-8, 0.6, z), [*depths, (0.95, (0.68, 0.66, 0.62)), (1, (1, 1, 1))])
    colour = nodes.mix(DEEP, nodes.tint(colour, tint), nodes.rise(-9, -4, z))
    off_line = nodes.math(
        "ABSOLUTE", nodes.math("MULTIPLY_ADD", grain, -0.35, nodes.math("ADD", z, 0.08))
    )
    return nodes.mix(colour, (0.9, 0.93, 0.93), nodes.rise(0.045, 0.015, off_line))


def ground_material() -> Any:
    """The colour attribute Cover holds the shares of sand, earth and rock."""
    material, nodes = materials.start("ground")
    position = nodes.geometry("Position")
    grass = nodes.tiled("grass", position, 2.5)
    # The blades' brightness frays each border, which the vertices alone would leave straight.
    grain = nodes.split(grass)[1]
    colour = materials.patches(nodes, grass)
    layers = (
        nodes.tiled("sand", position, 5),
        nodes.tiled("earth", position, 3.5),
        materials.rock_colour(nodes, 13),
    )
    for layer, share in zip(layers, nodes.split(nodes.attribute("Cover")), strict=True):
        frayed = nodes.math("MULTIPLY_ADD", grain, -1.3, share)
        colour = nodes.mix(colour, layer, nodes.rise(-0.1, 0.25, frayed))
    colour = nodes.tint(colour, nodes.attribute(materials.TINT))
    colour = under_sea(nodes, colour, nodes.split(position)[2], grain)
    materials.finish(nodes, colour, {"Specular IOR Level": 0.0})
    return material


def triangles(z: Field) -> Field:
    """Splits each cell along its more level diagonal, so that a cliff's edge does not zigzag."""
    index = np.arange(z.size).reshape(z.shape)
    a, b, c, d = (
        at.ravel() for at in (index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:])
    )
    level = abs(z.flat[a] - z.flat[c]) <= abs(z.flat[b] - z.flat[d])
    return np.where(level, [a, b, c, a, c, d], [a, b, d, b, c, d]).T.reshape(-1, 3)


def add_colours(mesh: Any, name: str, colours: Field) -> None:
    opaque = np.dstack([colours, np.ones(colours.shape[:2])])
    mesh.color_attributes.new(name, "BYTE_COLOR", "POINT").data.foreach_set("color", opaque.ravel())


def add_ground(island: Island, canopy: Field) -> Any:
    """`canopy` is how much of the sky the trees hide."""
    mesh = bpy.data.meshes.new("Terrain")
    points = np.dstack([island.x, island.y, island.z]).reshape(-1, 3)
    mesh.from_pydata(points.tolist(), [], triangles(island.z).tolist())
    mesh.shade_smooth()
    mesh.materials.append(ground_material())
    earth = np.maximum(island.earth * (1 - island.sand), 0.36 * canopy * island.turf)
    add_colours(mesh, "Cover", np.dstack([island.sand, earth, island.rock]))
    tint = paint((1, 1, 1), (0.88, 0.88, 0.82), canopy * (1 - island.sand))
    lake_depth = (LAKE[2] - island.z) * (island.shore < 1.2)
    tint = paint(tint, (0.5, 0.58, 0.45), smooth(-0.3, 0.1, lake_depth) * (island.shore < 1.2))
    add_colours(mesh, materials.TINT, paint(tint, (0.02, 0.13, 0.17), smooth(0, 2.4, lake_depth)))
    terrain = objects.add("Terrain", mesh)
    objects.make_body(terrain, "MESH")
    return terrain


def add_water() -> None:
    sea = (-HORIZON, -HORIZON, SEABED - 2), (HORIZON, HORIZON, 0)
    objects.water("Ocean", *sea, (0.015, 0.2, 0.3), 0.42)
    (x, y, z), (wide, long) = LAKE, LAKE_REACH
    objects.water(
        "Lake", (x - wide, y - long, z - 3.4), (x + wide, y + long, z), (0.015, 0.13, 0.15), 0.62
    )

    # Without it the sky would show through the water beyond the terrain. It is passable, so that
    # the map's bounds stay the terrain's.
    material, nodes = materials.start("deep", collide=False)
    materials.finish(nodes, DEEP, {"Specular IOR Level": 0.0})
    floor, lines = Shape(material), (-HORIZON, AXIS[0], AXIS[-1], HORIZON)
    floor.sheet([[(x, y, SEABED - 0.1) for x in lines] for y in lines])
    floor.add("Ocean floor").visible_shadow = False
