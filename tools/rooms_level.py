"""A level of 100 furnished rooms under one roof, on which occlusion culling is measured."""

import math
from pathlib import Path
from typing import Any

import bpy
import numpy as np

# In metres.
_ROOM = 6.0
_HEIGHT = 3.0


def write(folder: Path) -> Path:
    """Each wall has a doorway, and a spawn stands in each room of one diagonal."""
    random = np.random.default_rng(7)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.world = bpy.data.worlds.new("World")
    _add(bpy.data.lights.new("Sun", "SUN"), (0, 0, 9)).rotation_euler = (0.8, 0, 0.6)
    bpy.ops.mesh.primitive_cube_add(size=1)
    block = _take_mesh()
    bpy.ops.mesh.primitive_monkey_add(size=1)
    bpy.context.object.modifiers.new("Smooth", "SUBSURF")
    bpy.ops.object.convert()
    bpy.ops.object.shade_smooth()
    statue = _take_mesh()

    for z in (-0.1, _HEIGHT + 0.1):
        _add(block, (5 * _ROOM, 5 * _ROOM, z)).scale = (10 * _ROOM, 10 * _ROOM, 0.2)
    for x, y in np.ndindex(11, 11):
        corner = np.array([x, y, 0]) * _ROOM
        for along in (each for each in np.eye(3)[:2] if np.dot(each, (x, y, 0)) < 10):
            door = random.uniform(0.5, _ROOM - 1.5)
            for start, end, bottom in ((0, door, 0), (door, door + 1, 2.1), (door + 1, _ROOM, 0)):
                wall = _add(block, corner + along * (start + end) / 2)
                wall.location.z = (bottom + _HEIGHT) / 2
                wall.scale = 0.2 + along * (end - start - 0.2)
                wall.scale.z = _HEIGHT - bottom
        if max(x, y) < 10:
            for angle in np.arange(4) * math.tau / 4 + 0.8:
                _add(
                    statue,
                    corner + np.array([3 + 2.2 * math.cos(angle), 3 + 2.2 * math.sin(angle), 0.5]),
                )
            if x == y:
                _add(None, corner + np.array([3, 3, 0]))["hulken_spawn"] = True
    folder.mkdir(parents=True, exist_ok=True)
    bpy.context.preferences.filepaths.save_version = 0
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "rooms.blend"))
    return folder / "rooms.blend"


def _take_mesh() -> Any:
    mesh = bpy.context.object.data
    bpy.data.objects.remove(bpy.context.object)
    return mesh


def _add(data: Any, at: Any) -> Any:
    made = bpy.data.objects.new(data.name if data else "Spawn", data)
    made.location = at
    bpy.context.scene.collection.objects.link(made)
    return made
