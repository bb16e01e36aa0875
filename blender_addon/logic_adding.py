"""The logic entries of Add > Hulken. Each comes with whatever its links need to pass the rules."""

# Blender takes a property as an annotation.
# mypy: disable-error-code="valid-type"

import math
from typing import Any

import bpy
from bpy.props import EnumProperty, FloatProperty
from mathutils import Matrix, Vector

from . import logic, scripts
from .adding import STEEL, Adding, Menu, new_material, new_mesh, place, size_field
from .bridge.relations import ancestors

_RED = (0.8, 0.04, 0.03)
_CYAN = (0.03, 0.55, 0.7)
# A new jump pad's width and height, in metres.
_PAD = (1.4, 0.08)
# The distance from a new node to the objects that are made with it, in metres.
_GAP = 2.5


def _box(context: Any, name: str, size: Any, at: Any, colour: tuple[float, ...] = STEEL) -> Any:
    """Adds a box that stands on its origin, which is offset by `at` from the 3D cursor."""
    mesh = new_mesh(name, size)
    mesh.transform(Matrix.Translation((0, 0, size[2] / 2)))
    mesh.materials.append(new_material(name, colour, roughness=0.5))
    made = place(context, name, mesh)
    made.location += Vector(at)
    return made


def _turning_box(context: Any) -> Any:
    """Adds a box whose action is a quarter turn that lasts a second."""
    made = _box(context, "Played", (1, 1, 1), (0, _GAP, 0))
    scene = context.scene
    for seconds in (1, 0):
        made.rotation_euler.z = seconds * math.pi / 2
        frame = scene.frame_start + round(seconds * scene.render.fps / scene.render.fps_base)
        made.keyframe_insert("rotation_euler", index=2, frame=frame)
    return made


def _node(context: Any, name: str, role: logic.Role, kind: str, at: Any = (0, 0, 0)) -> Any:
    made = place(context, name, None)
    made.location += Vector(at)
    made.empty_display_type = "SPHERE" if role is logic.CONTROLLER else "ARROWS"
    made.empty_display_size = 0.2 if role is logic.CONTROLLER else 0.5
    logic.become(made, role, kind)
    return made


def _volume(context: Any, name: str, kind: str, size: Any, at: Any = (0, 0, 0)) -> Any:
    made = _node(context, name, logic.SENSOR, kind, at)
    made.scale = Vector(size) / 2
    made.location.z += size[2] / 2
    return made


def _move(context: Any, name: str, signal: Any, mover: Any, at: Any) -> Any:
    made = _node(context, name, logic.ACTUATOR, "move", at)
    logic.SIGNALS[0].write(made, signal)
    logic.MOVER.write(made, mover)
    return made


def _select(*parts: Any) -> set[str]:
    """Selects the parts, so that they are moved into place together."""
    for each in parts:
        each.select_set(True)
    return {"FINISHED"}


def _listener(context: Any, role: logic.Role, kind: str, selected: list[Any]) -> Any:
    """A node whose inputs are the selected sensors and controllers, or else a new trigger."""
    signals = logic.suitable(logic.SIGNALS[0], selected)
    signals = signals or [_volume(context, "Trigger", "occupied", (2, 2, 2), (-_GAP, 0, 0))]
    made = _node(context, kind.title(), role, kind)
    for setting, signal in zip(logic.SIGNALS, signals, strict=False):
        setting.write(made, signal)
    return made


class AddDoor(Adding, bpy.types.Operator):
    """Add a door that slides aside when a player uses its switch"""

    bl_idname = "hulken.add_door"
    bl_label = "Door with Switch"

    size: size_field((1.4, 0.15, 2.4))

    def execute(self, context: Any) -> set[str]:
        width, depth, _ = self.size
        door = _box(context, "Door", self.size, (0, 0, 0))
        # It stands out of both faces of a wall, so that the door opens from either side.
        switch = _box(
            context, "Switch", (0.25, depth + 0.4, 0.25), (-width / 2 - 0.4, 0, 1.2), _RED
        )
        logic.become(switch, logic.SENSOR, "used")
        opened = _move(context, "Door Open", switch, door, (width, 0, 0))
        logic.STAY.write(opened, 4.0)
        return _select(door, switch)


class AddLift(Adding, bpy.types.Operator):
    """Add a platform that rises when a player steps on it"""

    bl_idname = "hulken.add_lift"
    bl_label = "Lift"

    size: size_field((2, 2, 0.15))
    rise: FloatProperty(name="Rise", subtype="DISTANCE", default=3, min=0.1)

    def execute(self, context: Any) -> set[str]:
        width, depth, height = self.size
        lift = _box(context, "Lift", self.size, (0, 0, 0))
        # Narrower than the platform, so that it does not leave with a player half on.
        call = _volume(context, "Lift Call", "occupied", (width / 3, depth / 3, 1), (0, 0, height))
        top = _move(context, "Lift Top", call, lift, (0, 0, self.rise))
        seconds = max(self.rise / 1.5, 0.5)
        logic.TRAVEL.write(top, seconds)
        # The wait starts as the rider leaves the volume, on the way up.
        logic.STAY.write(top, seconds + 2)
        return _select(lift, call)


class AddJumpPad(Adding, bpy.types.Operator):
    """Add a pad that throws the players who step on it. Turn it to aim it"""

    bl_idname = "hulken.add_jump_pad"
    bl_label = "Jump Pad"

    impulse: FloatProperty(
        name="Impulse", description="In newton seconds", default=700, min=1, step=1000, precision=0
    )
    tilt: FloatProperty(
        name="Tilt",
        description="From straight up, towards +Y",
        subtype="ANGLE",
        default=math.radians(15),
        min=0,
        max=math.radians(80),
    )

    def execute(self, context: Any) -> set[str]:
        width, height = _PAD
        mesh = new_mesh("Jump Pad", (width, width, height), "CYLINDER")
        mesh.transform(Matrix.Translation((0, 0, height / 2)))
        mesh.materials.append(new_material("Jump Pad", _CYAN, roughness=0.4))
        pad = place(context, "Jump Pad", mesh)
        # Narrower than the pad, so that a player is on it when it is thrown.
        step = _volume(context, "Pad Step", "entered", (width / 3, width / 3, 0.5), (0, 0, height))
        push = _node(context, "Pad Push", logic.ACTUATOR, "push", (0, 0, height))
        push.rotation_euler.x = math.pi / 2 - self.tilt
        logic.SIGNALS[0].write(push, step)
        logic.IMPULSE.write(push, self.impulse)
        for each in (step, push):
            each.parent = pad
            each.location -= pad.location
        return _select(pad, step)


class AddTrigger(Adding, bpy.types.Operator):
    """Add a box that gives a signal while a player is in it"""

    bl_idname = "hulken.add_trigger"
    bl_label = "Trigger Volume"

    size: size_field((2, 2, 2))

    def execute(self, context: Any) -> set[str]:
        return _select(_volume(context, "Trigger", "occupied", self.size))


class AddSensor(Adding, bpy.types.Operator):
    """Add a sensor, which gives a signal when something happens"""

    bl_idname = "hulken.add_sensor"
    bl_label = "Sensor"

    kind: EnumProperty(name="Kind", items=logic.SENSOR.items)

    def execute(self, context: Any) -> set[str]:
        name = self.kind.title()
        if self.kind in ("used", "shot"):
            # Players have to see what they aim at.
            logic.become(
                _box(context, name, (0.3,) * 3, (0, 0, 1.2), _RED), logic.SENSOR, self.kind
            )
        else:
            _volume(context, name, self.kind, (0.4 if self.kind == "timer" else 2,) * 3)
        return {"FINISHED"}


class AddController(Adding, bpy.types.Operator):
    """Add a controller that listens to the selected sensors and controllers, or to a new trigger"""

    bl_idname = "hulken.add_controller"
    bl_label = "Controller"

    kind: EnumProperty(name="Kind", items=logic.CONTROLLER.items)

    def execute(self, context: Any) -> set[str]:
        made = _listener(context, logic.CONTROLLER, self.kind, context.selected_objects)
        if logic.reads(made, logic.SCRIPT):
            scripts.start(made)
        return _select(made)


class AddActuator(Adding, bpy.types.Operator):
    """Add an actuator that listens to the selected sensors and controllers, or to a new trigger"""

    bl_idname = "hulken.add_actuator"
    bl_label = "Actuator"

    kind: EnumProperty(name="Kind", items=logic.ACTUATOR.items)

    def execute(self, context: Any) -> set[str]:
        selected = context.selected_objects
        setting = {"move": logic.MOVER, "push": logic.BODY, "play": logic.PLAYED}.get(self.kind)
        target: Any = self._target(context, setting, selected) if setting else None
        made = _listener(context, logic.ACTUATOR, self.kind, selected)
        if setting:
            setting.write(made, target)
        if setting is logic.MOVER:
            context.view_layer.update()
            made.rotation_euler = target.matrix_world.to_euler()
        return {"FINISHED"}

    @staticmethod
    def _target(context: Any, setting: logic.Setting, selected: list[Any]) -> Any:
        """A selected object that suits, or else a new one."""
        moves = (each for each in context.scene.objects if logic.MOVER.key in each)
        owned = {logic.MOVER.read(each) for each in moves if logic.role_of(each) is logic.ACTUATOR}
        # Parents first, since they take their children along.
        by_depth = sorted(selected, key=lambda each: len(list(ancestors(each))))
        for each in logic.suitable(setting, by_depth):
            free = setting is logic.BODY or each not in owned
            if free and not logic.role_of(each):
                return each
        if setting is logic.MOVER:
            return _box(context, "Mover", (1, 1, 1), (0, _GAP, 0))
        if setting is logic.PLAYED:
            return _turning_box(context)
        bpy.ops.hulken.add_prop()
        prop = context.view_layer.objects.active
        prop.location.y += 1
        return prop


class AddGuard(Adding, bpy.types.Operator):
    """Add a guard who patrols between two places, and attacks the players it sees"""

    bl_idname = "hulken.add_guard"
    bl_label = "Guard"

    def execute(self, context: Any) -> set[str]:
        end = place(context, "Patrol End", None)
        end.location.y += 4
        end.empty_display_size = 0.5
        logic.PATROL.write(_node(context, "Guard", logic.CHARACTER, "guard"), end)
        return _select(end)


class AddGuide(Adding, bpy.types.Operator):
    """Add a guide who answers what a player nearby says"""

    bl_idname = "hulken.add_guide"
    bl_label = "Guide"

    def execute(self, context: Any) -> set[str]:
        return _select(_node(context, "Guide", logic.CHARACTER, "guide"))


_NODES: dict[Any, logic.Role] = {
    AddSensor: logic.SENSOR,
    AddController: logic.CONTROLLER,
    AddActuator: logic.ACTUATOR,
}


def _in_menu(menu: Any, context: Any) -> None:
    layout = menu.layout
    layout.separator()
    layout.operator(AddDoor.bl_idname, icon="MOD_BUILD")
    layout.operator(AddLift.bl_idname, icon="EMPTY_SINGLE_ARROW")
    layout.operator(AddJumpPad.bl_idname, icon="SPHERECURVE")
    layout.operator(AddTrigger.bl_idname, icon="CUBE")
    for entry, role in _NODES.items():
        layout.operator_menu_enum(entry.bl_idname, "kind", icon=role.icon)
    layout.separator()
    layout.operator(AddGuard.bl_idname, icon=logic.CHARACTER.icon)
    layout.operator(AddGuide.bl_idname, icon="QUESTION")


def register() -> None:
    Menu.append(_in_menu)


def unregister() -> None:
    Menu.remove(_in_menu)


CLASSES = (AddDoor, AddLift, AddJumpPad, AddTrigger, *_NODES, AddGuard, AddGuide)
