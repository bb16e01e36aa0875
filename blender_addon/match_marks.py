"""The lines that show flags, control points, and the sensors and characters of a team."""

from collections.abc import Iterable, Iterator
from itertools import pairwise, product
from typing import Any

from hulken_bake import _touch_box
from mathutils import Matrix, Vector

from . import instances, links, logic
from .properties import CONTROL_POINT, FLAG, TEAM

COLOURS = {
    "red": (1.0, 0.15, 0.12, 1),
    "blue": (0.15, 0.45, 1.0, 1),
    "point": (1.0, 1.0, 1.0, 1),
}
# The flag that the game gives to an Empty, as one line.
_FLAG = ((0, 0, 0), (0, 0, 2), (0.8, 0, 2), (0.8, 0, 1.45), (0, 0, 1.45))
# Of the ring round a character's feet, in metres.
_RING = 0.6
_MARKED = (FLAG.name, CONTROL_POINT.name, logic.SENSOR.key, logic.CHARACTER.key)


def team_of(block: Any, outermost: Any) -> str | None:
    """Its own, or else that of the instance that it is in."""
    teams = (TEAM.read(each) for each in (block, outermost))
    return next((team for team in teams if team != TEAM.default), None)


def is_marked(block: Any) -> bool:
    return any(key in block for key in _MARKED)


def lines(objects: Iterable[Any]) -> dict[str, list[Vector]]:
    """The ends of the lines to draw, by their names in `COLOURS`."""
    found: dict[str, list[Vector]] = {name: [] for name in COLOURS}
    families = links.Families()
    for block, pose, outermost in instances.placed(objects, is_marked):
        own = [*_goal_lines(block, pose, families), *_team_lines(block, pose, outermost)]
        for name, start, end in own:
            found[name] += [start, end]
    return found


def _goal_lines(block: Any, pose: Matrix, families: links.Families) -> Iterator[links.Line]:
    """The box within which a player touches it."""
    flag = FLAG.read(block)
    if flag == FLAG.default and not CONTROL_POINT.read(block):
        return
    name = "point" if flag == FLAG.default else flag
    frame = instances.upright(pose @ block.matrix_world)
    to_frame = frame.inverted() @ pose
    drawn = [to_frame @ corner for corner in links.drawn_corners(families.of(block))]
    if drawn:
        corners = drawn
    elif name == "point":
        corners = [to_frame @ corner for corner in links.own_corners(block)]
    else:
        corners = [Vector()]
        yield from ((name, frame @ Vector(a), frame @ Vector(b)) for a, b in pairwise(_FLAG))
    spans = zip(*_touch_box(corners, has_model=bool(drawn)), strict=True)
    yield from links.box(name, [frame @ Vector(corner) for corner in product(*spans)])


def _team_lines(block: Any, pose: Matrix, outermost: Any) -> Iterator[links.Line]:
    team = team_of(block, outermost)
    if not team or not logic.reads(block, TEAM.name):
        return
    if logic.role_of(block) is logic.SENSOR:
        yield from links.box(team, [pose @ corner for corner in links.own_corners(block)])
        return
    feet = pose @ block.matrix_world.translation + Vector((0, 0, 0.02))
    ring = [feet + Vector((x, y, 0)) * _RING for x, y in links.CIRCLE]
    yield from ((team, start, end) for start, end in pairwise(ring))
