"""Add > Hulken. Each entry makes something that passes the rules as it stands."""

# Blender takes a property as an annotation.
# mypy: disable-error-code="valid-type"

import math
from collections.abc import Iterable
from typing import Any

import bpy
import bmesh
from bpy.props import EnumProperty, FloatProperty, FloatVectorProperty
from hulken_bake import DUMMY_HEIGHT
from mathutils import Matrix

from . import properties

# The gap under a new dummy's feet, in metres.
_DUMMY_CLEARANCE = 0.2
# A new ladder's sizes, in metres.
_LADDER_WIDTH = 0.7
_RAIL = (0.05, 0.08)
_RUNG = 0.04
_RUNG_SPACING = 0.3
# How far its rails rise over its last rung.
_HANDRAIL = 0.9

STEEL = (0.25, 0.28, 0.32)


def place(context: Any, name: str, data: Any) -> Any:
    """Adds an object at the 3D cursor, and makes it the only selected one."""
    if context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    made = bpy.data.objects.new(name, data)
    made.location = context.scene.cursor.location
    collection = context.collection
    (collection if collection.is_editable else context.scene.collection).objects.link(made)
    for each in context.selected_objects:
        each.select_set(False)
    made.select_set(True)
    context.view_layer.objects.active = made
    space = context.space_data
    if space and space.type == "VIEW_3D" and space.local_view:
        made.local_view_set(space, True)
    return made


def new_mesh(name: str, size: Any, shape: str = "BOX") -> Any:
    mesh = bpy.data.meshes.new(name)
    built = bmesh.new()
    built.loops.layers.uv.new("UVMap")
    options = {"matrix": Matrix.Diagonal((*size, 1)), "calc_uvs": True}
    if shape == "SPHERE":
        bmesh.ops.create_uvsphere(built, u_segments=24, v_segments=12, radius=0.5, **options)
    elif shape == "CYLINDER":
        ends = {"radius1": 0.5, "radius2": 0.5, "cap_ends": True}
        bmesh.ops.create_cone(built, segments=24, depth=1, **ends, **options)
    else:
        bmesh.ops.create_cube(built, size=1, **options)
    built.to_mesh(mesh)
    built.free()
    if shape != "BOX":
        mesh.shade_smooth()
        mesh.set_sharp_from_angle(angle=1.0)
    return mesh


def _ladder_mesh(height: float) -> Any:
    """Its back is on the XZ plane, and the top of its last rung is at `height`."""
    thickness, depth = _RAIL
    length = height + _HANDRAIL
    side = (_LADDER_WIDTH - thickness) / 2
    bars = [((x, -depth / 2, length / 2), (thickness, depth, length)) for x in (-side, side)]
    rungs = math.ceil(height / _RUNG_SPACING - 0.01)
    for rung in range(1, rungs + 1):
        middle = (0, -depth / 2, height * rung / rungs - _RUNG / 2)
        bars.append((middle, (2 * side, _RUNG, _RUNG)))
    return boxes_mesh("Ladder", bars)


def boxes_mesh(name: str, boxes: Iterable[tuple[Any, Any]]) -> Any:
    """Each box is its middle and its size."""
    built = bmesh.new()
    built.loops.layers.uv.new("UVMap")
    for middle, size in boxes:
        matrix = Matrix.LocRotScale(middle, None, size)
        bmesh.ops.create_cube(built, size=1, matrix=matrix, calc_uvs=True)
    mesh = bpy.data.meshes.new(name)
    built.to_mesh(mesh)
    built.free()
    return mesh


def new_material(name: str, colour: tuple[float, ...], roughness: float, alpha: float = 1) -> Any:
    material = bpy.data.materials.new(name)
    nodes = material.node_tree.nodes
    # Find the node by type, since its name depends on the interface's language.
    inputs = next(node for node in nodes if node.type == "BSDF_PRINCIPLED").inputs
    inputs["Base Color"].default_value = (*colour, 1)
    inputs["Roughness"].default_value = roughness
    inputs["Alpha"].default_value = alpha
    material.diffuse_color = (*colour, alpha)
    return material


def new_marker(context: Any, key: properties.Key) -> Any:
    marker = place(context, key.label, None)
    marker.empty_display_type = "ARROWS"
    marker.empty_display_size = 0.5
    properties.assign(marker, key, True)
    return marker


def size_field(default: tuple[float, float, float]) -> Any:
    return FloatVectorProperty(name="Size", subtype="XYZ_LENGTH", default=default, min=0.01)


class Adding:
    bl_options = {"REGISTER", "UNDO"}


class AddSpawn(Adding, bpy.types.Operator):
    """Add a place where players start"""

    bl_idname = "hulken.add_spawn"
    bl_label = "Spawn"
    icon = "USER"

    def execute(self, context: Any) -> set[str]:
        new_marker(context, properties.SPAWN)
        return {"FINISHED"}


class AddDummy(Adding, bpy.types.Operator):
    """Add a target dummy that hangs above the 3D cursor"""

    bl_idname = "hulken.add_dummy"
    bl_label = "Dummy"
    icon = "OUTLINER_OB_ARMATURE"

    def execute(self, context: Any) -> set[str]:
        new_marker(context, properties.DUMMY).location.z += DUMMY_HEIGHT + _DUMMY_CLEARANCE
        return {"FINISHED"}


class AddWater(Adding, bpy.types.Operator):
    """Add a box of water to swim in, with its surface at the 3D cursor"""

    bl_idname = "hulken.add_water"
    bl_label = "Water Volume"
    icon = "MOD_OCEAN"

    size: size_field((6, 6, 2))

    def execute(self, context: Any) -> set[str]:
        mesh = new_mesh("Water", self.size)
        mesh.transform(Matrix.Translation((0, 0, -self.size.z / 2)))
        mesh.materials.append(new_material("Water", (0.03, 0.2, 0.3), roughness=0.1, alpha=0.6))
        mesh.materials[0].surface_render_method = "BLENDED"
        water = place(context, "Water", mesh)
        # Water has to stay axis-aligned.
        water.lock_rotation = (True, True, True)
        properties.assign(water, properties.WATER, True)
        return {"FINISHED"}


class AddLadder(Adding, bpy.types.Operator):
    """Add a ladder that stands at the 3D cursor, against a wall on its +Y side"""

    bl_idname = "hulken.add_ladder"
    bl_label = "Ladder"
    icon = "ALIGN_JUSTIFY"

    height: FloatProperty(
        name="Height",
        description="Of the floor that it leads to. The rails rise over that",
        subtype="DISTANCE",
        default=3,
        min=1,
        max=100,
    )

    def execute(self, context: Any) -> set[str]:
        mesh = _ladder_mesh(self.height)
        mesh.materials.append(new_material("Ladder", STEEL, roughness=0.5))
        properties.assign(place(context, "Ladder", mesh), properties.LADDER, True)
        return {"FINISHED"}


class AddProxy(Adding, bpy.types.Operator):
    """Add a box that collides and is not drawn"""

    bl_idname = "hulken.add_proxy"
    bl_label = "Collision Proxy"
    icon = "MOD_PHYSICS"

    size: size_field((1, 1, 2))

    def execute(self, context: Any) -> set[str]:
        mesh = new_mesh("Collision", self.size)
        mesh.transform(Matrix.Translation((0, 0, self.size.z / 2)))
        properties.assign(place(context, "Collision", mesh), properties.COLLISION, True)
        return {"FINISHED"}


class AddProp(Adding, bpy.types.Operator):
    """Add a rigid body that players can push and shoot"""

    bl_idname = "hulken.add_prop"
    bl_label = "Physics Prop"
    icon = "RIGID_BODY"

    shape: EnumProperty(
        name="Shape",
        items=[("BOX", "Box", ""), ("SPHERE", "Sphere", ""), ("CYLINDER", "Cylinder", "")],
    )
    size: FloatProperty(name="Size", subtype="DISTANCE", default=0.8, min=0.05)
    mass: FloatProperty(name="Mass", unit="MASS", default=20, min=0.01)

    def execute(self, context: Any) -> set[str]:
        mesh = new_mesh("Prop", (self.size,) * 3, self.shape)
        mesh.materials.append(new_material("Prop", (0.45, 0.25, 0.09), roughness=0.8))
        prop = place(context, "Prop", mesh)
        prop.location.z += self.size / 2
        bpy.ops.rigidbody.object_add(type="ACTIVE")
        prop.rigid_body.collision_shape = self.shape
        prop.rigid_body.mass = self.mass
        return {"FINISHED"}


_ENTRIES = (AddSpawn, AddDummy, AddWater, AddLadder, AddProxy, AddProp)


class Menu(bpy.types.Menu):
    bl_idname = "HULKEN_MT_add"
    bl_label = "Hulken"
    bl_options = {"SEARCH_ON_KEY_PRESS"}

    def draw(self, context: Any) -> None:
        for entry in _ENTRIES:
            self.layout.operator(entry.bl_idname, icon=entry.icon)


def _in_add_menu(menu: Any, context: Any) -> None:
    menu.layout.separator()
    menu.layout.menu(Menu.bl_idname, icon="PLAY")


def register() -> None:
    bpy.types.VIEW3D_MT_add.append(_in_add_menu)


def unregister() -> None:
    bpy.types.VIEW3D_MT_add.remove(_in_add_menu)


CLASSES = (*_ENTRIES, Menu)
