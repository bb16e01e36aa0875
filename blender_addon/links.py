"""An arrow for each link of logic, and a box for a mover's second pose or an Empty's ladder."""

import math
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import combinations, product
from typing import Any

from hulken_bake import _mover_turn
from mathutils import Quaternion, Vector

from . import logic
from .bridge.placements import scale_signs
from .bridge.relations import children_by_parent, instanced_collection
from .instances import prefab_space
from .properties import LADDER

COLOURS = {
    "signal": (1.0, 0.8, 0.1, 1),
    "target": (0.2, 0.8, 1.0, 1),
    "pose": (0.2, 0.8, 1.0, 0.6),
    "ladder": (1.0, 0.95, 0.35, 1),
}
# The length of an arrow's head, in metres.
_HEAD = 0.25
_CIRCLE_SIDES = 24
_ANGLES = [step * math.tau / _CIRCLE_SIDES for step in range(_CIRCLE_SIDES + 1)]
# The points of a unit circle, from +X all the way round to +X.
CIRCLE = [(math.cos(angle), math.sin(angle)) for angle in _ANGLES]

type Line = tuple[str, Vector, Vector]


class Families:
    """`Object.children` scans every object, so this scans them once for all movers."""

    @cached_property
    def _children(self) -> dict[Any, list[Any]]:
        return children_by_parent()

    def of(self, parent: Any) -> list[Any]:
        """An object and its descendants."""
        family = [parent]
        for each in family:
            family.extend(self._children[each])
        return family


def lines(objects: Iterable[Any]) -> dict[str, list[Vector]]:
    """The ends of the lines to draw, by their names in `COLOURS`. An arrow's shaft comes first."""
    found: dict[str, list[Vector]] = {name: [] for name in COLOURS}
    for name, start, end in _lines(objects, {}, Families()):
        found[name] += _arrow(start, end) if name in ("signal", "target") else [start, end]
    return found


def _arrow(start: Vector, end: Vector) -> list[Vector]:
    along = end - start
    if along.length < 1e-4:
        return []
    back = along.normalized() * min(_HEAD, along.length / 3)
    side = back.orthogonal().normalized() * back.length * 0.35
    up = side.cross(back.normalized())
    # Put the head short of the end, where several arrows and the object's own axes meet.
    tip = start + along * 0.65
    barbs = [point for out in (side, -side, up, -up) for point in (tip, tip - back + out)]
    return [start, end, *barbs]


def _lines(
    objects: Iterable[Any], prefabs: dict[Any, list[Line]], families: Families
) -> Iterator[Line]:
    for each in objects:
        if each.type != "EMPTY":
            continue
        yield from _own_lines(each, families)
        if prefab := instanced_collection(each):
            if prefab not in prefabs:
                # A prefab that instances itself finds this placeholder, which ends the recursion.
                prefabs[prefab] = []
                prefabs[prefab] = list(_lines(prefab.all_objects, prefabs, families))
            pose = prefab_space(each)
            yield from ((name, pose @ start, pose @ end) for name, start, end in prefabs[prefab])


def _own_lines(node: Any, families: Families) -> Iterator[Line]:
    # One that has meshes under it is climbed by those, which show where it is.
    if LADDER.read(node) and next(drawn_corners(families.of(node)), None) is None:
        yield from box("ladder", own_corners(node))
    kind = logic.kind_of(node)
    for setting in kind.settings if kind else ():
        other = logic.link(node, setting.key)
        # A deleted object stays alive while a link refers to it, but is in no collection.
        if not other or not other.users_collection:
            continue
        if setting.key != logic.TARGET:
            yield "signal", middle(other), middle(node)
            continue
        yield "target", middle(node), _start(other) if setting is logic.PATROL else middle(other)
        if setting is logic.MOVER:
            yield from _second_pose(node, other, families.of(other))


def middle(block: Any) -> Vector:
    corners = block.bound_box if block.type == "MESH" else [(0, 0, 0)]
    return block.matrix_world @ (sum(map(Vector, corners), Vector()) / len(corners))


def _start(target: Any) -> Vector:
    """Of a patrol. A curve's origin may be far from its line."""
    for spline in target.data.splines if target.type == "CURVE" else ():
        for point in spline.bezier_points or spline.points:
            return target.matrix_world @ point.co.xyz
    return middle(target)


def own_corners(block: Any) -> list[Vector]:
    """Those of a mesh's box, or else of the cube from -1 to 1."""
    corners = block.bound_box if block.type == "MESH" else product((-1, 1), repeat=3)
    return [block.matrix_world @ Vector(corner) for corner in corners]


def drawn_corners(objects: Iterable[Any], within: tuple[Any, ...] = ()) -> Iterator[Vector]:
    """Those of the boxes of what is drawn. `within` has the prefabs that the objects are in."""
    for each in objects:
        if each.type in logic.DRAWN:
            yield from (each.matrix_world @ Vector(corner) for corner in each.bound_box)
        if (prefab := instanced_collection(each)) and prefab not in within:
            pose = prefab_space(each)
            yield from (
                pose @ inner for inner in drawn_corners(prefab.all_objects, (*within, prefab))
            )


def _second_pose(actuator: Any, mover: Any, family: list[Any]) -> Iterator[Line]:
    """One box around the mover and what it carries.

    The mover takes the actuator's place and rotation, and keeps its own scale.
    """
    to_mover = mover.matrix_world.inverted_safe()
    carried = [to_mover @ corner for corner in drawn_corners(family)]
    if not carried:
        return
    placed = [
        ([list(row) for row in each.matrix_world], scale_signs(each)) for each in (mover, actuator)
    ]
    turn = Quaternion(_mover_turn(*placed)).to_matrix()
    pose = (turn @ mover.matrix_world.to_3x3()).to_4x4()
    pose.translation = actuator.matrix_world.translation
    spans = [(min(axis), max(axis)) for axis in zip(*carried, strict=True)]
    yield from box("pose", [pose @ Vector(corner) for corner in product(*spans)])


def box(name: str, corners: list[Vector]) -> Iterator[Line]:
    """The corners are in the order of `itertools.product`."""
    for one, other in combinations(range(8), 2):
        if (one ^ other).bit_count() == 1:
            yield name, corners[one], corners[other]
