"""What the game reads: spawns, flags, control points, pickups, doors, pads and crates."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

import bpy
from mathutils import Vector

from ...kit import objects
from ...kit.objects import Point
from ..logic import empty, role
from . import dressing, items, pieces
from .forms import ORIGIN, QUARTER, Part, place
from .plan import BLUE, FLAG, RED, STORE, TEAMS, UPPER, Team

FLOAT = Vector((0, 0, 0.7))
# They are behind the locker room's screen, and face the way round it.
SPAWNS = tuple(product((-20.9, -22.4, -23.9), (-16.1, -14.7)))
# Each has its X, Y and Z, and its yaw.
CRATES = ((-26.3, 16.3, 0.45, 0.0), (-25.2, 16.2, 0.45, 0.2), (-26.25, 16.25, 1.35, 0.3))
POINT_SCALE = (2.5, 2.5, 1.5)


def set_rules() -> None:
    role(bpy.context.scene, mode="capture_the_flag", score_limit=3, time_limit=600)


def add_doors_and_pad() -> None:
    place("Sliding door", (-22, -8.5, 0), name="Flag room door")
    place("Sliding door", (-19.5, -10.9, 0), QUARTER, "Lobby door")
    place("Jump pad", (-7.4, 0, 0), -QUARTER)


def add_team(team: Team) -> None:
    side = team.name.lower()
    for number, (x, y) in enumerate(SPAWNS, 1):
        at = team.place((x, y, 0))
        empty(f"{team.name} spawn {number}", at, team.yaw + QUARTER - 0.25, spawn=True, team=side)
    role(items.flag(team).done(f"{team.name} flag", team.place(FLAG), team.yaw), flag=side)
    dressing.add_sign(team)


def add_control_points() -> None:
    places = (
        ("A", RED.place(STORE), QUARTER),
        ("B", ORIGIN, 0),
        ("C", BLUE.place(STORE), -QUARTER),
    )
    for letter, (x, y, _), yaw in places:
        point = empty(letter, (x, y, POINT_SCALE[2]), control_point=True)
        point.empty_display_type, point.scale = "CUBE", POINT_SCALE
        dressing.add_point_marking(letter, (x, y, 0), yaw)


def for_both(name: str, model: Callable[[], Part], places: Sequence[Point]) -> list[Any]:
    """An object at each place in each half. They share one mesh."""
    first = model().done(name)
    mesh = first.data
    bpy.data.objects.remove(first)
    return [
        objects.add(f"{name} {number}", mesh, team.place(at[:3]), team.yaw + sum(at[3:]))
        for number, (team, at) in enumerate(product(TEAMS, places), 1)
    ]


def add_pickups() -> None:
    kinds: tuple[tuple[Callable[[], Part], Sequence[Point], dict[str, Any]], ...] = (
        (items.health, ((0, -13.6, 0), (-15.5, 5.2, 0)), {"amount": 50.0}),
        (items.shotgun, ((-7.6, 8.2, 0),), {"weapon": "shotgun"}),
        (
            items.ammunition,
            ((-11.6, -7.4, 0), (-16.5, -13.5, 0), (-11.4, 8.3, UPPER)),
            {"ammo": 10},
        ),
    )
    for model, places, gift in kinds:
        floating = [Vector(at) + FLOAT for at in places]
        for made in for_both(model.__name__.capitalize(), model, floating):
            role(made, pickup=True, **gift)
            place("Pickup ring", made.location - FLOAT, name=f"Ring under {made.name.lower()}")
    launcher = items.launcher().done("Launcher", Vector((0, 0, UPPER)) + FLOAT)
    role(launcher, pickup=True, weapon="launcher")


def add_crates() -> None:
    for made in for_both("Crate", pieces.crate, CRATES):
        objects.make_body(made, "BOX", 20)
