"""Builds the foundry's meshes and collections. Outlines are pairs of X and Z, seen from -Y."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import Any, Self

import bpy
from mathutils import Matrix

from ...kit import objects
from ...kit.materials import TINT
from ...kit.objects import Point
from ...kit.shapes import SQUARE, Shape, placed

QUARTER = math.pi / 2
# Lays an outline on the floor, with its Z to the north and its -Y up.
FLAT = (-QUARTER, 0, 0)
ORIGIN = (0, 0, 0)


def circle(radius: float, sides: int = 32, share: float = 1, start: float = 0) -> list[Point]:
    """`share` of a turn, with both of its ends."""
    angles = [start + math.tau * share * k / sides for k in range(sides + 1)]
    return [(radius * math.cos(angle), radius * math.sin(angle)) for angle in angles]


class Part(Shape):
    """A Shape that names its materials, and has neither UVs nor a tint."""

    def __init__(self, material: str) -> None:
        super().__init__(bpy.data.materials[material])

    def of(self, material: str) -> Self:
        self.material = bpy.data.materials[material]
        return self

    def at(self, place: Point = ORIGIN, turn: Point = ORIGIN) -> Self:
        self.frame = placed(place, turn)
        return self

    def polygon(self, corners: Sequence[int], *, smooth: bool = False) -> None:
        self.face(corners, [SQUARE[0]] * len(corners), smooth=smooth)

    def block(self, low: Point, high: Point) -> None:
        ends = list(zip(low, high, strict=True))
        self.box([(a + b) / 2 for a, b in ends], [abs(b - a) for a, b in ends])

    def prism(self, outline: Sequence[Point], near: float, far: float) -> None:
        if sum(a[0] * b[1] - a[1] * b[0] for a, b in pairwise([*outline, outline[0]])) < 0:
            outline = outline[::-1]
        front, back = (self.vertices([(x, y, z) for x, z in outline]) for y in (near, far))
        self.polygon(front)
        self.polygon(back[::-1])
        for k in range(len(outline)):
            self.polygon((front[k], front[k - 1], back[k - 1], back[k]), smooth=True)

    def band(self, inner: Sequence[Point], outer: Sequence[Point], near: float, far: float) -> None:
        """Fills the space between two lines that run anticlockwise."""
        edges = ((inner, near), (outer, near), (outer, far), (inner, far))
        rails = [self.vertices([(x, y, z) for x, z in line]) for line, y in edges]
        for a, b in pairwise([*rails, rails[0]]):
            for k in range(len(inner) - 1):
                self.polygon((a[k], b[k], b[k + 1], a[k + 1]), smooth=True)
        if math.dist(inner[0], inner[-1]) > 1e-6:
            self.polygon([rail[0] for rail in reversed(rails)])
            self.polygon([rail[-1] for rail in rails])

    def ring(self, inner: float, outer: float, near: float, far: float, sides: int = 32) -> None:
        self.band(circle(inner, sides), circle(outer, sides), near, far)

    def disc(self, radius: float, near: float, far: float, sides: int = 32) -> None:
        self.prism(circle(radius, sides)[:-1], near, far)

    def around(self, count: int, axis: str = "Y") -> Iterator[int]:
        """Repeats what a loop adds, evenly about an axis."""
        frame = self.frame
        for k in range(count):
            self.frame = frame @ Matrix.Rotation(math.tau * k / count, 4, axis)
            yield k
        self.frame = frame

    def teeth(self, radius: float, count: int, near: float, far: float) -> None:
        pitch = math.tau * radius / count
        half = [(0.3 * pitch, radius - 0.1 * pitch), (0.15 * pitch, radius + 0.42 * pitch)]
        for _ in self.around(count):
            self.prism([*half, *((-x, z) for x, z in reversed(half))], near, far)

    def lettering(self, words: str, size: float, y: float) -> None:
        """Flat, centred on the origin, in Blender's own font."""
        curve = bpy.data.curves.new(words, "FONT")
        curve.body, curve.size, curve.offset, curve.resolution_u = words, size, size * 0.018, 3
        curve.align_x, curve.align_y, curve.space_character = "CENTER", "CENTER", 1.12
        text = bpy.data.objects.new(words, curve)
        mesh = text.to_mesh()
        points = self.vertices([(vertex.co.x, y, vertex.co.y) for vertex in mesh.vertices])
        for face in mesh.polygons:
            self.polygon([points[k] for k in face.vertices])
        bpy.data.objects.remove(text)
        bpy.data.curves.remove(curve)

    def done(self, name: str, at: Point = ORIGIN, yaw: float = 0) -> Any:
        made = self.add(name)
        made.location, made.rotation_euler.z = at, yaw
        mesh = made.data
        mesh.uv_layers.remove(mesh.uv_layers[0])
        mesh.color_attributes.remove(mesh.color_attributes[TINT])
        mesh.set_sharp_from_angle(angle=math.radians(35))
        return made


@contextmanager
def collection(name: str) -> Iterator[Any]:
    """A collection inside the active one, which takes the objects that are added meanwhile."""
    layer = bpy.context.view_layer
    outer, made = layer.active_layer_collection, bpy.data.collections.new(name)
    outer.collection.children.link(made)
    layer.active_layer_collection = outer.children[made.name]
    yield made
    layer.active_layer_collection = outer


def place(piece: str, at: Point, yaw: float = 0, name: str = "") -> Any:
    """An instance of one of this file's collections."""
    made = objects.add(name or piece, None, at, yaw)
    made.instance_type, made.instance_collection = "COLLECTION", bpy.data.collections[piece]
    made.empty_display_size = 0.3
    return made
