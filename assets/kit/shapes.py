"""Builds a mesh from boxes, tubes and cards, with UVs and a tint."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import bpy
from mathutils import Euler, Matrix, Vector

from . import objects
from .materials import TINT
from .objects import Point
from .palette import WHITE, Colour

UP = Vector((0, 0, 1))
SQUARE = ((0, 0), (1, 0), (1, 1), (0, 1))


def heading(yaw: float, pitch: float = 0) -> Vector:
    """The unit vector `yaw` from +X and `pitch` above the horizon."""
    return Vector((math.cos(yaw), math.sin(yaw), 0)) * math.cos(pitch) + UP * math.sin(pitch)


def placed(at: Point, turn: Point = (0, 0, 0)) -> Matrix:
    return Matrix.LocRotScale(at, Euler(turn), None)


class Shape:
    """What is added takes the current `material`, `tint` and `frame`."""

    def __init__(self, material: Any = None) -> None:
        self.material = material
        self.tint = WHITE
        self.frame = Matrix()
        self.points: list[Vector] = []
        self.tints: list[Colour] = []
        self._faces: list[Sequence[int]] = []
        self._styles: list[tuple[Any, bool]] = []
        self._uvs: list[Point] = []

    def vertices(self, points: Sequence[Point]) -> range:
        self.points += [self.frame @ Vector(point) for point in points]
        self.tints += [self.tint] * len(points)
        return range(len(self.points) - len(points), len(self.points))

    def face(self, corners: Sequence[int], uvs: Sequence[Point], *, smooth: bool = False) -> None:
        self._faces.append(corners)
        self._styles.append((self.material, smooth))
        self._uvs += uvs

    def sheet(self, rows: Sequence[Sequence[Point]]) -> None:
        """A smooth grid that shows its whole texture once, from the bottom row up."""
        indices = [self.vertices(row) for row in rows]
        across, along = len(rows[0]) - 1, len(rows) - 1
        for j in range(along):
            for i in range(across):
                uvs = [((i + u) / across, (j + v) / along) for u, v in SQUARE]
                self.face([indices[j + v][i + u] for u, v in SQUARE], uvs, smooth=True)

    def solid(self, bottom: Sequence[Point], top: Sequence[Point], metres: float = 0) -> None:
        """Six faces between two quads that run anticlockwise seen from the top.

        The texture repeats every `metres`, with V along each face's longer side, or else fits
        each face once.
        """
        at = self.vertices([*bottom, *top])
        sides = [(i, (i + 1) % 4, (i + 1) % 4 + 4, i + 4) for i in range(4)]
        for side in [(3, 2, 1, 0), (4, 5, 6, 7), *sides]:
            corners = [at[i] for i in side]
            uvs: Sequence[Point] = SQUARE
            if metres:
                a, b, _, d = (self.points[i] for i in corners)
                width, length = (b - a).length / metres, (d - a).length / metres
                # So that neighbouring boards show different grain.
                shift = at[0] * 0.377 % 1
                uvs = [
                    (v * length + shift, u * width)
                    if width > length
                    else (u * width + shift, v * length)
                    for u, v in SQUARE
                ]
            self.face(corners, uvs)

    def box(self, at: Point, size: Point, turn: Point = (0, 0, 0), metres: float = 0) -> None:
        frame = placed(at, turn)
        bottom, top = (
            [frame @ Vector(((u - 0.5) * size[0], (v - 0.5) * size[1], z)) for u, v in SQUARE]
            for z in (-size[2] / 2, size[2] / 2)
        )
        self.solid(bottom, top, metres)

    def beam(self, start: Point, end: Point, width: float, depth: float) -> None:
        way = Vector(end) - Vector(start)
        turn = way.to_track_quat("Z", "Y").to_euler()
        self.box(Vector(start) + way / 2, (width, depth, way.length), turn, metres=1.2)

    def tube(
        self,
        path: Sequence[Point],
        radii: Sequence[float] | float,
        sides: int = 6,
        metres: float = 1.5,
    ) -> None:
        """A smooth tube with flat ends."""
        line = [Vector(point) for point in path]
        radii = radii if isinstance(radii, Sequence) else [radii] * len(line)
        across, rings = (line[1] - line[0]).orthogonal(), []
        for i, (centre, radius) in enumerate(zip(line, radii, strict=True)):
            way = (line[min(i + 1, len(line) - 1)] - line[max(i - 1, 0)]).normalized()
            across = (across - across.project(way)).normalized()
            turns = (Matrix.Rotation(math.tau * k / sides, 3, way) for k in range(sides))
            rings.append([centre + turn @ across * radius for turn in turns])
        self.loft(rings, max(1, round(math.tau * max(radii) / metres)), metres)

    def lathe(
        self, profile: Sequence[Point], sides: int, wraps: int = 1, *, caps: bool = True
    ) -> None:
        """Turns pairs of radius and height about Z. With 4n sides, one faces each axis."""
        ways = [heading(math.tau * (k + 0.5) / sides) for k in range(sides)]
        self.loft([[way * r + UP * z for way in ways] for r, z in profile], wraps, 1.2, caps=caps)

    def ball(self, at: Point, radii: Point, sides: int = 8, rings: int = 5) -> None:
        outer = self.frame
        self.frame = outer @ Matrix.LocRotScale(at, None, radii)
        angles = [math.pi * (k + 0.25) / (rings + 0.5) for k in range(rings + 1)]
        self.lathe([(math.sin(angle), -math.cos(angle)) for angle in angles], sides)
        self.frame = outer

    def loft(
        self, rings: Sequence[Sequence[Vector]], wraps: int, metres: float, *, caps: bool = True
    ) -> None:
        sides, start = len(rings[0]), 0.0
        for low, high in pairwise(self.vertices(ring) for ring in rings):
            step = (self.points[high[0]] - self.points[low[0]]).length / metres
            for k in range(sides):
                corners = [(low, high)[v][(k + u) % sides] for u, v in SQUARE]
                uvs = [((k + u) * wraps / sides, start + v * step) for u, v in SQUARE]
                self.face(corners, uvs, smooth=True)
            start += step
        for ring in (rings[0][::-1], rings[-1]) if caps else ():
            self.face(self.vertices(ring), [point.xy / metres for point in ring])

    def retint(self, tint: Callable[[Vector, Colour], Colour], first: int = 0) -> None:
        """Changes each vertex's tint by where it is, from the vertex `first` on."""
        self.tints[first:] = map(tint, self.points[first:], self.tints[first:])

    def add(self, name: str, normal: Callable[[Vector], Vector] | None = None) -> Any:
        """Adds it as an object. `normal` gives custom normals, by position."""
        mesh = bpy.data.meshes.new(name)
        mesh.from_pydata(self.points, [], self._faces)
        slots = list(dict.fromkeys(material for material, _ in self._styles))
        for material in filter(None, slots):
            mesh.materials.append(material)
        for polygon, (material, smooth) in zip(mesh.polygons, self._styles, strict=True):
            polygon.material_index, polygon.use_smooth = slots.index(material), smooth
        mesh.uv_layers.new().uv.foreach_set("vector", [part for uv in self._uvs for part in uv])
        colours = mesh.color_attributes.new(TINT, "FLOAT_COLOR", "POINT")
        colours.data.foreach_set("color", [part for tint in self.tints for part in (*tint, 1)])
        if normal:
            mesh.normals_split_custom_set_from_vertices(
                [normal(at).normalized() for at in self.points]
            )
        return objects.add(name, mesh)
