"""The entries of Add > Hulken for teams and modes. Each gives the scene the mode that it needs."""

# Blender takes a property as an annotation.
# mypy: disable-error-code="valid-type"

import math
from typing import Any

import bpy
from bpy.props import EnumProperty, FloatProperty
from mathutils import Matrix

from . import instances
from .adding import STEEL, Adding, Menu, boxes_mesh, new_marker, new_material, new_mesh, place
from .properties import CONTROL_POINT, FLAG, MODE, SPAWN, TEAM, assign

_COLOURS = {"red": (0.8, 0.04, 0.03), "blue": (0.03, 0.15, 0.85)}
_WITHOUT_TEAMS = ("none", "deathmatch", "custom")
# Boxes, each with its middle and its size.
_POLE = ((0, 0, 1), (0.05, 0.05, 2))
_CLOTH = ((0, 0.425, 1.7), (0.02, 0.8, 0.55))
_FACES_OF_A_BOX = 6
# The height of a new control point, in metres.
_PLATE = 0.06


def _set_mode(operator: Any, scene: Any, mode: str) -> None:
    if MODE.read(scene) != mode:
        assign(scene, MODE, mode)
        label = scene.bl_rna.properties[MODE.field].enum_items[mode].name
        operator.report({"INFO"}, f"The scene's mode is now {label}")


class AddTeamSpawn(Adding, bpy.types.Operator):
    """Add a place where one team's players start"""

    bl_idname = "hulken.add_team_spawn"
    bl_label = "Team Spawn"

    team: EnumProperty(name="Team", items=[(team, team.title(), "") for team in _COLOURS])

    def execute(self, context: Any) -> set[str]:
        spawn = new_marker(context, SPAWN)
        spawn.name = f"{self.team.title()} Spawn"
        assign(spawn, TEAM, self.team)
        if (mode := MODE.read(context.scene)) in _WITHOUT_TEAMS:
            _set_mode(self, context.scene, "team_custom" if mode == "custom" else "team_deathmatch")
        return {"FINISHED"}


class AddFlags(Adding, bpy.types.Operator):
    """Add the flags that the level lacks, and make it Capture the Flag"""

    bl_idname = "hulken.add_flags"
    bl_label = "Flags"

    apart: FloatProperty(
        name="Apart",
        description="The red one stands towards -X from the 3D cursor, and the blue towards +X",
        subtype="DISTANCE",
        default=16,
        min=3,
    )

    def execute(self, context: Any) -> set[str]:
        flags = instances.placed(context.scene.objects, lambda each: FLAG.name in each)
        present = {FLAG.read(flag) for flag, _, _ in flags}
        lacking = [team for team in _COLOURS if team not in present]
        if not lacking:
            self.report({"ERROR"}, "The level has both flags already")
            return {"CANCELLED"}
        made = [_flag(context, team) for team in lacking]
        if len(made) == 2:
            red, blue = made
            red.location.x -= self.apart / 2
            blue.location.x += self.apart / 2
            blue.rotation_euler.z = math.pi
            red.select_set(True)
        _set_mode(self, context.scene, "capture_the_flag")
        return {"FINISHED"}


def _flag(context: Any, team: str) -> Any:
    name = f"{team.title()} Flag"
    mesh = boxes_mesh(name, (_POLE, _CLOTH))
    mesh.materials.append(new_material("Flag Pole", STEEL, roughness=0.4))
    mesh.materials.append(new_material(name, _COLOURS[team], roughness=0.8))
    for face in mesh.polygons[_FACES_OF_A_BOX:]:
        face.material_index = 1
    flag = place(context, name, mesh)
    assign(flag, FLAG, team)
    return flag


class AddControlPoint(Adding, bpy.types.Operator):
    """Add a plate that a team takes by standing on it, and make the level Control Points"""

    bl_idname = "hulken.add_control_point"
    bl_label = "Control Point"

    width: FloatProperty(name="Width", subtype="DISTANCE", default=4, min=1)

    def execute(self, context: Any) -> set[str]:
        mesh = new_mesh("Control Point", (self.width, self.width, _PLATE), "CYLINDER")
        mesh.transform(Matrix.Translation((0, 0, _PLATE / 2)))
        mesh.materials.append(new_material("Control Point", (0.8, 0.7, 0.3), roughness=0.5))
        # Players see its name.
        names = (f"Point {letter}" for letter in "ABCDEFGHIJKLMNOP")
        name = next((name for name in names if name not in bpy.data.objects), "Point")
        assign(place(context, name, mesh), CONTROL_POINT, True)
        _set_mode(self, context.scene, "control_points")
        return {"FINISHED"}


def _in_menu(menu: Any, context: Any) -> None:
    layout = menu.layout
    layout.separator()
    layout.operator_menu_enum(AddTeamSpawn.bl_idname, "team", icon="COMMUNITY")
    layout.operator(AddFlags.bl_idname, icon="BOOKMARKS")
    layout.operator(AddControlPoint.bl_idname, icon="MESH_CIRCLE")


def register() -> None:
    Menu.append(_in_menu)


def unregister() -> None:
    Menu.remove(_in_menu)


CLASSES = (AddTeamSpawn, AddFlags, AddControlPoint)
