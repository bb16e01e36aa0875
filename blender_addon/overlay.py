"""Draws figures, the links of logic, jump pads' arcs, and what belongs to a team or a match."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any

import bpy
import gpu
from bpy.app.handlers import persistent
from gpu_extras.batch import batch_for_shader
from hulken_bake import DUMMY_HEIGHT, PLAYER_EYE_HEIGHT, PLAYER_HEIGHT, PLAYER_RADIUS
from mathutils import Matrix, Vector

from . import arcs, instances, links, logic, match_marks, places, preferences
from .properties import DUMMY, SPAWN, Key

type Point = tuple[float, float, float]
# A marker's property, a kind of character, or the team of a spawn.
type Figure = Key | str

_LOOKS: dict[Figure, tuple[float, tuple[float, ...]]] = {
    SPAWN: (PLAYER_HEIGHT, (0.2, 0.9, 0.4, 1)),
    DUMMY: (DUMMY_HEIGHT, (1.0, 0.35, 0.25, 1)),
    "guard": (PLAYER_HEIGHT, (1.0, 0.2, 0.7, 1)),
    "guide": (PLAYER_HEIGHT, (0.45, 0.55, 1.0, 1)),
    "red": (PLAYER_HEIGHT, match_marks.COLOURS["red"]),
    "blue": (PLAYER_HEIGHT, match_marks.COLOURS["blue"]),
}
_CHANGES = ("depsgraph_update_post", "frame_change_post", "undo_post", "redo_post", "load_post")


@dataclass
class _Found:
    empties: list[Any]
    figures: dict[Figure, list[Vector]]
    links: dict[str, list[Vector]]
    marks: dict[str, list[Vector]]


# Caches by view layer. Scanning every object on each redraw would slow a large level down.
_found: dict[int, _Found] = {}
_arcs: dict[int, arcs.Arcs] = defaultdict(arcs.Arcs)
_handle: Any = None


@cache
def _figure(height: float) -> list[Vector]:
    """The ends of each line of a capsule that stands on the origin, with arrows along +Y."""
    radius = PLAYER_RADIUS
    circle = [(radius * x, radius * y) for x, y in links.CIRCLE]
    half = len(circle) // 2
    profile = [(x, z + height - radius) for x, z in circle[: half + 1]]
    profile += [(x, z + radius) for x, z in circle[half:]] + profile[:1]
    strips: list[list[Point]] = [
        [(x, 0, z) for x, z in profile],
        [(0, y, z) for y, z in profile],
        *([(x, y, z) for x, y in circle] for z in (radius, height - radius)),
    ]
    for z in (0.02, PLAYER_EYE_HEIGHT):
        strips += [[(0, 0, z), (0, 1, z)], [(-0.15, 0.75, z), (0, 1, z), (0.15, 0.75, z)]]
    return [Vector(end) for strip in strips for line in pairwise(strip) for end in line]


def lines(objects: Iterable[Any]) -> dict[Figure, list[Vector]]:
    """The ends of the lines to draw."""
    found: dict[Figure, list[Vector]] = {key: [] for key in _LOOKS}
    for key, matrix in _markers(objects):
        pose = instances.upright(matrix)
        if key == DUMMY:
            pose @= Matrix.Translation((0, 0, -DUMMY_HEIGHT))
        found[key] += [pose @ end for end in _figure(_LOOKS[key][0])]
    return found


def _markers(objects: Iterable[Any]) -> Iterator[tuple[Figure, Matrix]]:
    for marker, pose, outermost in instances.placed(objects, _figures_of):
        team = match_marks.team_of(marker, outermost)
        for key in _figures_of(marker):
            yield (team or key) if key is SPAWN else key, pose @ marker.matrix_world


def _figures_of(marker: Any) -> list[Figure]:
    if marker.type != "EMPTY":
        return []
    figures: list[Figure] = [key for key in (SPAWN, DUMMY) if key.read(marker)]
    if kind := logic.CHARACTER.kind(marker.get(logic.CHARACTER.key)):
        figures.append(str(kind.value))
    return figures


def _draw() -> None:
    context = bpy.context
    wanted = getattr(preferences.get(), "show_markers", True)
    if not wanted or not context.space_data.overlay.show_overlays:
        return
    layer = context.view_layer
    if layer.as_pointer() not in _found:
        empties = [each for each in layer.objects if each.type == "EMPTY" and each.visible_get()]
        marked = filter(match_marks.is_marked, layer.objects)
        meshes = [each for each in marked if each.type != "EMPTY" and each.visible_get()]
        marks = match_marks.lines([*empties, *meshes])
        _found[layer.as_pointer()] = _Found(empties, lines(empties), links.lines(empties), marks)
    found = _found[layer.as_pointer()]
    shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
    shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
    shader.uniform_float("lineWidth", 1.5 * context.preferences.system.pixel_size)

    def draw(ends: list[Vector], colour: tuple[float, ...]) -> None:
        if ends:
            shader.uniform_float("color", colour)
            batch_for_shader(shader, "LINES", {"pos": ends}).draw(shader)

    gpu.state.depth_test_set("LESS_EQUAL")
    gpu.state.blend_set("ALPHA")
    for key, ends in found.figures.items():
        draw(ends, _LOOKS[key][1])
    for name, ends in found.marks.items():
        draw(ends, match_marks.COLOURS[name])
    draw(_arcs[layer.as_pointer()].ends(found.empties, layer.depsgraph), arcs.COLOUR)
    # No depth test, since links run through walls, and a door opens into one.
    gpu.state.depth_test_set("NONE")
    for name, ends in found.links.items():
        draw(ends, links.COLOURS[name])
    draw(places.mark(context.region_data), places.COLOUR)
    gpu.state.blend_set("NONE")


@persistent  # type: ignore[untyped-decorator]
def _forget(*_: Any) -> None:
    _found.clear()
    for each in _arcs.values():
        each.outdate()


def register() -> None:
    global _handle
    _handle = bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_VIEW")
    for change in _CHANGES:
        getattr(bpy.app.handlers, change).append(_forget)


def unregister() -> None:
    bpy.types.SpaceView3D.draw_handler_remove(_handle, "WINDOW")
    for change in _CHANGES:
        getattr(bpy.app.handlers, change).remove(_forget)
    _found.clear()
    _arcs.clear()
