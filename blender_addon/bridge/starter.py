"""The level that a new project starts with: a yard, steps, some crates and a spawn."""

import math
from typing import Any

import bpy

type Triple = tuple[float, float, float]


def build() -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.view_settings.view_transform = "Standard"
    scene.world = bpy.data.worlds.new("World")
    scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (0.35, 0.55, 0.85, 1)
    scene.world["hulken_sky_ambient"] = (0.35, 0.42, 0.55)
    scene.world["hulken_ground_ambient"] = (0.16, 0.16, 0.12)
    scene.world["hulken_fog_density"] = 0.003

    bpy.ops.object.light_add(type="SUN", location=(0, 0, 8), rotation=(0.8, 0.0, 0.6))
    bpy.context.object.data.energy = math.pi
    bpy.ops.object.empty_add(type="ARROWS", location=(0, -8, 0))
    bpy.context.object.name = "Spawn"
    bpy.context.object["hulken_spawn"] = True

    grass = _material("Grass", (0.12, 0.25, 0.06))
    stone = _material("Stone", (0.42, 0.40, 0.36))
    wood = _material("Wood", (0.45, 0.25, 0.09))
    _block("Ground", (0, 0, -0.5), (40, 40, 1), grass)
    _make_body("PASSIVE", "MESH")
    _block("Wall", (0, 8, 1.5), (14, 0.6, 3), stone)
    for step in range(6):
        height = 0.25 * (step + 1)
        _block("Step", (-5, 1 + step * 0.5, height / 2), (3, 0.5, height), stone)
    _block("Terrace", (-5, 5.725, 0.75), (3, 3.95, 1.5), stone)
    for at in ((2, 2, 0.4), (2.9, 2, 0.4), (2.45, 2, 1.2)):
        _block("Crate", at, (0.8, 0.8, 0.8), wood)
        _make_body("ACTIVE", "BOX").mass = 20


def _material(name: str, colour: Triple) -> Any:
    material = bpy.data.materials.new(name)
    inputs = material.node_tree.nodes["Principled BSDF"].inputs
    inputs["Base Color"].default_value = material.diffuse_color = (*colour, 1)
    inputs["Roughness"].default_value = 0.9
    return material


def _block(name: str, centre: Triple, size: Triple, material: Any) -> None:
    bpy.ops.mesh.primitive_cube_add(size=1, location=centre, scale=size)
    bpy.context.object.name = name
    bpy.context.object.data.materials.append(material)


def _make_body(kind: str, shape: str) -> Any:
    bpy.ops.rigidbody.object_add(type=kind)
    bpy.context.object.rigid_body.collision_shape = shape
    return bpy.context.object.rigid_body
