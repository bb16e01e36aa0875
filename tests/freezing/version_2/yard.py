"""A level with no mode, which is quick to load: a wall ahead of the spawn, and all of version 1's
logic and markers."""

import bpy
import scenes
from faults.table import proxy
from wiring import node

from .. import plain
from .lamps import mist
from .parts import match, paint

VIEWS = {"dummy": "--size=96x128 --eye=-5,7.2,1.2 --look-at=-5,5,1.1 --fov=55"}


def build():
    match("none")
    mist(0.01, shadows=False)
    scenes.light("POINT", 600, (-4, 8, 3), use_shadow=False)
    scenes.square(side=56, material=paint(0.1, 0.3, 0.08))
    proxy(scenes.box("Wall", (0, 3.5, 2), (4, 1, 4)))
    scenes.rigid_body(scenes.box("BOX", (5, 0, 0.5)))
    node("Dummy", (-5, 5, 2), dummy=True)
    plain.logic()
    bpy.data.objects["Spawn"]["hulken_team"] = "none"
    node("No flag", (3, -3, 0), flag="none")
