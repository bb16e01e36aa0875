"""Models the rocks, each a convex hull with worn edges."""

import math
from random import Random
from typing import Any

import bpy
import bmesh
from mathutils import Vector

from ..kit import files, materials, objects
from ..kit.shapes import heading

# A rock that reaches less far from its centre is passable, so that it trips nobody.
TRIFLE = 0.3


def mossy_rock(*, collide: bool) -> Any:
    material, nodes = materials.start("rock", collide=collide)
    position = nodes.geometry("Position")
    grass = nodes.tiled("grass", position, 2.5)
    up = nodes.math("ADD", nodes.split(nodes.geometry("Normal"))[2], nodes.split(grass)[1])
    # Nothing grows within reach of the sea.
    moss = nodes.math(
        "MULTIPLY", nodes.rise(1.12, 1.22, up), nodes.rise(3, 5, nodes.split(position)[2])
    )
    colour = nodes.mix(materials.rock_colour(nodes, 5), materials.patches(nodes, grass), moss)
    materials.finish(nodes, colour)
    return material


def hull(name: str, size: Vector, squareness: float) -> None:
    rng, shape, count = Random(name), bmesh.new(), 20
    for k in range(count):
        way = heading(k * 2.4 + rng.uniform(-0.4, 0.4), math.asin(1 - 2 * (k + 0.5) / count))
        way /= max(map(abs, way)) ** squareness
        shape.verts.new(way * size * rng.uniform(0.82, 1.05))
    inside = bmesh.ops.convex_hull(shape, input=shape.verts)["geom_interior"]
    bmesh.ops.delete(shape, geom=inside)
    shape.normal_update()
    sharp = [edge for edge in shape.edges if edge.calc_face_angle() > 0.7]
    bmesh.ops.bevel(shape, geom=sharp, offset=0.06 * min(size), affect="EDGES", clamp_overlap=True)
    mesh = bpy.data.meshes.new(name)
    shape.to_mesh(mesh)
    mesh.materials.append(mossy_rock(collide=max(size) > TRIFLE))
    objects.add(name, mesh)


def make() -> None:
    for name, size, squareness, about in (
        ("boulder", (1.1, 0.85, 0.75), 0.3, "A boulder 2 m long."),
        ("stone", (0.22, 0.16, 0.12), 0.2, "A passable stone."),
        ("crag", (0.95, 0.8, 1.7), 0.7, "An upright rock, for cliffs and sea stacks."),
    ):
        files.new_prefab(name)
        hull(name, Vector(size), squareness)
        files.save(name, __file__, about)
