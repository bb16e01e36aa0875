"""Builds the first map from the parts that the modules beside this one describe."""

import math

from ..kit import files, objects
from . import clearing, growth, logic, ruins, sky, terrain
from .island import HEADLAND, LAKE, RUINS, SPAWN, WRECK, Island

# The spawns after the first, each with the place that it faces.
SPAWNS = (
    ((-20, -44), LAKE),
    ((57, -14), WRECK),
    ((-9, -5), RUINS),
    ((46, 58), HEADLAND),
    ((-70, -5), LAKE),
    ((20, 25), RUINS),
    ((-25, -96), LAKE),
    ((-100, -20), LAKE),
)


def add_spawns(island: Island) -> None:
    objects.marker("Spawn 1", "hulken_spawn", SPAWN)
    for number, ((x, y), faced) in enumerate(SPAWNS, 2):
        yaw = math.atan2(x - faced[0], faced[1] - y)
        objects.marker(f"Spawn {number}", "hulken_spawn", island.ground(x, y, 0.1), yaw)


def add_wreck(island: Island) -> None:
    wreck = objects.instance("shipwreck", WRECK)
    wreck.rotation_euler = (-0.24, -0.11, math.radians(142))
    for x, y, scale in ((57.5, -33, 1.7), (56, -35.5, 0.9), (59, -26, 2.2), (79, -42, 2.4)):
        objects.instance("boulder", island.ground(x, y, 0.2), x, scale)


def make() -> None:
    files.new_file()
    island, spawns = Island(), [place for place, _ in SPAWNS]
    files.new_collection("Forest")
    canopy = growth.add_trees(island, spawns)
    files.new_collection("Land and sea")
    ground = terrain.add_ground(island, canopy)
    terrain.add_water()
    sky.add_sky()
    files.new_collection("Undergrowth and rocks")
    growth.add_undergrowth(island, ground, canopy, spawns)
    files.new_collection("Places")
    ruins.add_ruins()
    add_wreck(island)
    clearing.add_dummies()
    files.new_collection("Props")
    clearing.add_props()
    files.new_collection("Logic")
    logic.add_logic(island)
    files.new_collection("Spawns")
    add_spawns(island)
    files.save("first_map", __file__, "The island that the game opens on.")
