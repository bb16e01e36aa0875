"""The level that bakes are timed on.

At scale 1 it has 131,072 triangles of hills, 900 instances of 4 trees, 60 rocks that all differ, 20
crates and 8 textures of 1024 x 1024.
"""

import math
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from blender_addon.bridge.ray_visibility import set_ray_visibility

type Array = NDArray[np.float64]


def write(folder: Path, triangles: float = 1, instances: float = 1, textures: int = 1) -> Path:
    """Multiplies the hills and rocks, the trees, or the textures. It leaves the .blend open."""
    path = folder / "big_level.blend"
    random = np.random.default_rng(7)
    folder.mkdir(parents=True, exist_ok=True)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.view_settings.view_transform = "Standard"
    bpy.context.scene.world = bpy.data.worlds.new("World")
    _add("Sun", bpy.data.lights.new("Sun", "SUN"))
    _add("Spawn", None, (0, -8, 0.5))["hulken_spawn"] = True
    materials = [_material(at, folder, random) for at in range(8 * textures)]
    ground, bark, leaf, needle, wood, *stones = materials
    for passable in (bark, leaf, needle):
        passable["hulken_collide"] = False

    half = round(128 * math.sqrt(triangles))
    x, y = np.meshgrid(*[np.arange(-half, half + 1.0)] * 2)
    _add("Hills", _sheet(np.dstack([x, y, _height(x, y)]), ground))

    def somewhere() -> tuple[float, float, float]:
        distance = random.uniform(20, half)
        angle = random.uniform(0, math.tau)
        x = distance * math.cos(angle)
        y = distance * math.sin(angle)
        return x, y, float(_height(np.array(x), np.array(y)))

    trees = [bpy.data.collections.new("Tree") for _ in range(4)]
    for tree, crown in zip(trees, (leaf, needle) * 2, strict=True):
        _add("Trunk", _sheet(_lump(16, 16, (0.3, 3.5), random), bark), (0, 0, 2), tree)
        _add("Crown", _sheet(_lump(40, 56, (2, 3), random), crown), (0, 0, 6), tree)
        proxy = _add("Proxy", _sheet(_lump(2, 3, (0.3, 3.5), random), bark), (0, 0, 2), tree)
        proxy["hulken_collision"] = True
        set_ray_visibility(proxy, visible=False)
    for at in range(round(900 * instances)):
        stand = _add(f"Tree {at}", None, somewhere())
        stand.instance_type = "COLLECTION"
        stand.instance_collection = trees[at % 4]
        stand.rotation_euler.z = random.uniform(0, math.tau)
    for at in range(max(round(60 * triangles), len(stones))):
        rock = _sheet(_lump(25, 40, (1.5, 1), random), stones[at % len(stones)])
        _add(f"Rock {at}", rock, somewhere())
    for at in range(20):
        bpy.ops.mesh.primitive_cube_add(size=1, location=(at % 4 * 1.5, 0, 0.5 + at // 4))
        bpy.context.object.data.materials.append(wood)
        bpy.ops.rigidbody.object_add()
        bpy.context.object.rigid_body.collision_shape = "BOX"
    bpy.context.preferences.filepaths.save_version = 0
    bpy.ops.wm.save_as_mainfile(filepath=str(path), relative_remap=False)
    return path


def _height(x: Array, y: Array) -> Array:
    rolling = 3 * np.cos(x / 21) * np.sin(y / 29) + 0.4 * np.cos(x / 3.7 - y / 4.1)
    height: Array = rolling * np.clip(np.hypot(x, y) / 20 - 0.8, 0, 1)
    return height


def _add(name: str, data: Any, at: tuple[float, ...] = (0, 0, 0), into: Any = None) -> Any:
    made = bpy.data.objects.new(name, data)
    made.location = at
    (into or bpy.context.scene.collection).objects.link(made)
    return made


def _material(number: int, folder: Path, random: np.random.Generator) -> Any:
    blotches = random.random((64, 64, 1)).repeat(16, 0).repeat(16, 1)
    shade = 0.4 + 0.4 * blotches + 0.2 * random.random((1024, 1024, 1))
    image = bpy.data.images.new(f"texture_{number}", 1024, 1024)
    colours = np.dstack([shade * random.uniform(0.3, 0.8, 3), np.ones_like(shade)])
    image.pixels.foreach_set(colours.astype(np.float32).ravel())
    image.save(filepath=str(folder / f"{image.name}.png"))
    image.source = "FILE"
    image.filepath_raw = f"//{image.name}.png"
    material = bpy.data.materials.new(image.name)
    nodes = material.node_tree.nodes
    texture = nodes.new("ShaderNodeTexImage")
    texture.image = image
    material.node_tree.links.new(texture.outputs[0], nodes["Principled BSDF"].inputs["Base Color"])
    return material


def _lump(rings: int, sides: int, radii: tuple[float, float], random: np.random.Generator) -> Array:
    """A grid of points over a rough ellipsoid."""
    around, up = np.meshgrid(np.linspace(0, math.tau, sides + 1), np.linspace(-1.5, 1.5, rings + 1))
    reach = radii[0] * np.cos(up) * random.normal(1, 0.05, up.shape)
    return np.dstack([reach * np.cos(around), reach * np.sin(around), radii[1] * np.sin(up)])


def _sheet(points: Array, material: Any) -> Any:
    rows, columns, _ = points.shape
    first = (np.arange(rows - 1)[:, None] * columns + np.arange(columns - 1)).reshape(-1, 1)
    faces = first + np.array([0, 1, columns + 1, columns])
    mesh = bpy.data.meshes.new("Sheet")
    mesh.from_pydata(points.reshape(-1, 3).tolist(), [], faces.tolist(), shade_flat=False)
    uv = np.stack(np.divmod(faces.ravel(), columns), 1) / 8
    mesh.uv_layers.new().uv.foreach_set("vector", uv.astype(np.float32).ravel())
    mesh.materials.append(material)
    return mesh
