"""Adds objects to the active collection, marked as the bake expects."""

from collections.abc import Sequence
from typing import Any

import bpy
from mathutils import Vector

from . import files, materials
from .palette import Colour

type Point = Sequence[float]

RAYS = ("camera", "diffuse", "glossy", "transmission", "volume_scatter", "shadow")


def add(name: str, data: Any = None, at: Point = (0, 0, 0), yaw: float = 0) -> Any:
    made = bpy.data.objects.new(name, data)
    made.location, made.rotation_euler.z = at, yaw
    bpy.context.collection.objects.link(made)
    return made


def instance(prefab: str, at: Point, yaw: float = 0, scale: float = 1) -> Any:
    made = add(prefab.replace("_", " ").capitalize(), None, at, yaw)
    made.instance_type, made.instance_collection = "COLLECTION", files.link(prefab)
    made.scale = (scale,) * 3
    return made


def marker(name: str, key: str, at: Point, yaw: float = 0) -> None:
    made = add(name, None, at, yaw)
    made.empty_display_type = "ARROWS"
    made[key] = True


def make_proxy(target: Any) -> None:
    target["hulken_collision"] = True
    target.display_type = "WIRE"
    for ray in RAYS:
        setattr(target, f"visible_{ray}", False)


def make_body(target: Any, shape: str, mass: float | None = None) -> None:
    """A body with no mass is Passive."""
    bpy.context.view_layer.objects.active = target
    bpy.ops.rigidbody.object_add(type="PASSIVE" if mass is None else "ACTIVE")
    target.rigid_body.collision_shape = shape
    if mass is not None:
        target.rigid_body.mass = mass


def water(name: str, low: Point, high: Point, colour: Colour, alpha: float) -> None:
    corners = [
        (x, y, z) for x in (low[0], high[0]) for y in (low[1], high[1]) for z in (low[2], high[2])
    ]
    sides = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(corners, [], sides)
    mesh.materials.append(materials.water(name, colour, alpha))
    made = add(name, mesh)
    made.visible_shadow = False
    made["hulken_water"] = True
    made["hulken_underwater_color"] = colour
    made["hulken_underwater_fog_density"] = 0.1


def sun(toward: Point, colour: Colour, strength: float) -> None:
    made = add("Sun", bpy.data.lights.new("Sun", "SUN"), (0, 0, 60))
    made.rotation_euler = Vector(toward).to_track_quat("Z", "Y").to_euler()
    made.data.color, made.data.energy = colour, strength


def world(sky: Colour, ground: Colour, fog: float) -> Any:
    """Gives the scene a World of the colour `sky`."""
    made = bpy.context.scene.world = bpy.data.worlds.new("World")
    made.node_tree.nodes["Background"].inputs["Color"].default_value = (*sky, 1)
    made["hulken_sky_ambient"], made["hulken_ground_ambient"] = sky, ground
    made["hulken_fog_density"] = fog
    return made
