"""Ladders, jump pads, patrols, and places that cannot be reached or left."""

import math

import bpy
import scenes
from keyframes import key
from wiring import node, role

from .table import fault


def curve(*splines, name="Path", cyclic=False):
    data = bpy.data.curves.new(name, "CURVE")
    data.dimensions = "3D"
    for points in splines:
        spline = data.splines.new("POLY")
        spline.points.add(len(points) - 1)
        spline.use_cyclic_u = cyclic
        for each, point in zip(spline.points, points, strict=True):
            each.co = (*point, 1)
    return scenes.add(name, data)


def walls(at, height=3, side=4):
    """Four of them, round a square."""
    x, y = at
    for way in (-side / 2, side / 2):
        scenes.box("Wall", (x + way, y, height / 2), (0.2, side, height))
        scenes.box("Wall", (x, y + way, height / 2), (side, 0.2, height))


def pickup(at, name="Health"):
    return role(scenes.box(name, at, (0.3, 0.3, 0.3)), pickup=True)


def ladder(at=(0, 3, 2), height=4):
    return role(scenes.box("Ladder", at, (0.7, 0.06, height)), ladder=True)


@fault("ladder-shape")
def ladder_lies_flat(bad):
    """A ladder leans no more than 45°."""
    ladder().rotation_euler.x = math.radians(-60 if bad else -30)


@fault("ladder-shape")
def ladder_moves(bad):
    """A ladder stays where it is."""
    made = ladder()
    if bad:
        key(made, "location", {1: 0, 20: 3}, index=0)


@fault("ladder-shape")
def ladder_on_a_light(bad):
    """A ladder has a mesh, or is an Empty."""
    role(scenes.light("POINT") if bad else scenes.add("Vines", at=(3, 0, 1)), ladder=True)


@fault("logic-link")
def pad_with_no_player(bad):
    """A push with no body is set off by players."""
    node(
        "Kick",
        actuator="push",
        input=node("Clock", (5, 0, 1), sensor="timer" if bad else "entered"),
    )


@fault("amount-range")
def pad_too_strong(bad):
    """A jump pad throws at no more than 55 m/s."""
    zone = node("Zone", (5, 0, 1), sensor="entered")
    node("Kick", actuator="push", input=zone, amount=4000 if bad else 3000)


@fault("logic-link")
def patrol_of_two_splines(bad):
    """A guard's curve has one spline."""
    splines = [[(2, 2, 0), (6, 2, 0)], [(2, 4, 0), (6, 4, 0)]]
    node("Guard", (2, 2, 0), character="guard", target=curve(*splines[: 2 if bad else 1]))


@fault("unreachable", drafts=False)
def pickup_on_a_high_shelf(bad):
    """A route leads to each pickup."""
    height = 4 if bad else 1
    scenes.box("Shelf", (5, 0, height / 2), (3, 3, height))
    pickup((5, 0, height + 0.5))


@fault("unreachable", drafts=False)
def switch_behind_walls(bad):
    """A route leads to each switch."""
    walls((5, 0), height=3 if bad else 1)
    role(scenes.box("Switch", (5, 0, 0.5), (0.2, 0.2, 0.2)), sensor="used")


@fault("unreachable", drafts=False)
def spawn_walled_in(bad):
    """Players from each spawn can meet."""
    walls((5, 0), height=3 if bad else 1)
    node("Spawn 2", (5, 0, 0), spawn=True)


@fault("unreachable", drafts=False)
def patrol_into_a_closed_yard(bad):
    """A guard can get to the end of its patrol."""
    walls((5, 0), height=3 if bad else 1)
    node("Guard", (-5, 0, 0), character="guard", target=node("End", (5, 0, 0)))


@fault("trap", drafts=False)
def yard_with_steps_outside(bad):
    """Whatever a player can get into, it can get out of."""
    walls((5, 0), height=2)
    scenes.box("Step", (2.4, 0, 0.5))
    if not bad:
        scenes.box("Step", (3.6, 0, 0.5))
