"""Makes yard.blend: `blender --background --python yard.py`."""

import math
from pathlib import Path
from typing import Any

import bpy


def coloured(name: str, colour: tuple[float, float, float], properties: dict[str, Any]) -> None:
    """Names, colours and marks the object that has just been added."""
    made = bpy.context.object
    made.name = name
    made.data.materials.append(bpy.data.materials.get(name) or bpy.data.materials.new(name))
    made.active_material.node_tree.nodes["Principled BSDF"].inputs[0].default_value = (*colour, 1)
    made.id_properties_ensure().update(properties)


bpy.ops.wm.read_factory_settings(use_empty=True)
scene = bpy.context.scene
scene["hulken_mode"], scene["hulken_score_limit"] = "team_custom", 10
scene.world = bpy.data.worlds.new("Sky")
scene.world.node_tree.nodes["Background"].inputs[0].default_value = (0.4, 0.55, 0.8, 1)
bpy.ops.object.light_add(type="SUN", rotation=(0.7, 0, 0.5))
bpy.ops.mesh.primitive_plane_add(size=60)
coloured("Ground", (0.15, 0.3, 0.1), {})
for side, team, colour in ((-1, "red", (0.8, 0.05, 0.05)), (1, "blue", (0.05, 0.15, 0.8))):
    bpy.ops.mesh.primitive_cube_add(location=(0, 8 * side, 1.5), scale=(4, 0.5, 1.5))
    coloured("Wall", (0.5, 0.5, 0.5), {})
    bpy.ops.mesh.primitive_cylinder_add(location=(0, 12 * side, 0), radius=1.5, depth=0.1)
    coloured(f"Bank {team}", colour, {"hulken.bank": True, "hulken.bank.team": team})
    bpy.ops.object.empty_add(location=(0, 16 * side, 0), rotation=(0, 0, math.pi * (side > 0)))
    bpy.context.object.id_properties_ensure().update({"hulken_spawn": True, "hulken_team": team})
    for x, y, value in ((-9, 6, 1), (9, 6, 1), (-5, 2, 1), (5, 2, 1), (12 * side, 0, 3)):
        bpy.ops.mesh.primitive_cylinder_add(location=(x, y * side, 1), radius=0.35, depth=0.08)
        bpy.context.object.rotation_euler.x = math.pi / 2
        coloured("Coin", (1, 0.7, 0.1), {"hulken.coin": True, "hulken.coin.value": value})
bpy.context.preferences.filepaths.save_version = 0
bpy.ops.wm.save_as_mainfile(filepath=str(Path(__file__).with_suffix(".blend")), compress=True)
