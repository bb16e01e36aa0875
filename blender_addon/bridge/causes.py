"""Traces a value through drivers, constraints and parents to the curves that make it change."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

import bpy

from . import animation
from .periods import common_period, period_of

_LOCATION = ("location", "delta_location")
_ROTATION = ("rotation_", "delta_rotation_")
_SCALE = ("scale", "delta_scale")
_TRANSFORM = (*_LOCATION, *_ROTATION, *_SCALE)


class Channels(NamedTuple):
    """The curves of a datablock whose paths begin in one of these ways."""

    block: Any
    starts: tuple[str, ...] = ("",)
    element: int | None = None


@dataclass(frozen=True)
class World:
    """An object's world transform."""

    source: Any


@dataclass(frozen=True)
class Shape:
    """An object's pose or geometry."""

    source: Any


type Value = Channels | World | Shape


@dataclass
class Cause:
    # The datablocks whose keys change the value. `None` stands for the time itself.
    blocks: set[Any] = field(default_factory=set)
    # The period of each curve. `None` stands for any that is not cyclic.
    periods: set[float | None] = field(default_factory=set)
    is_driven: bool = False

    @property
    def period(self) -> float | None:
        known = [each for each in self.periods if each]
        return common_period(known) if known and None not in self.periods else None


def has_plain_transform(source: Any) -> bool:
    """Whether an object's transform within its parent is just its own channels."""
    parent = source.parent
    if source.constraints:
        return False
    if parent is None:
        return True
    on_path = parent.type == "CURVE" and parent.data.use_path
    return source.parent_type in ("OBJECT", "ARMATURE", "LATTICE") and not on_path


def time_scale(scene: Any) -> float:
    """How many frames of a curve pass in one of the scene's, by its Time Stretching."""
    return float(scene.render.frame_map_old / scene.render.frame_map_new)


class Causes:
    def __init__(self, scene: Any) -> None:
        self._scene = scene
        self._direct = cache(self._find_direct)
        self._curves = cache(_curves)
        self._is_constrained = cache(_is_constrained)
        self.of = cache(self._trace)

    def of_setting(self, block: Any, path: str) -> Cause:
        return self.of(Channels(block, (path,)))

    def of_transform(self, source: Any) -> list[Cause]:
        """Of its location along X, Y and Z, its rotation and its scale, within its parent."""
        if has_plain_transform(source):
            parts = [Channels(source, _LOCATION, axis) for axis in range(3)]
            parts += [Channels(source, _ROTATION), Channels(source, _SCALE)]
            return [self.of(part) for part in parts]
        if source.constraints:
            return [self.of(World(source))] * 5
        return [self.of(Channels(source, _TRANSFORM), Shape(source.parent))] * 5

    def of_bone(self, rig: Any, name: str) -> Cause:
        bone = rig.data.bones[name]
        inherits = bone.use_inherit_rotation and bone.inherit_scale == "FULL"
        if self._is_constrained(rig) or not inherits:
            return self.of(Shape(rig))
        return self.of_setting(rig, f'pose.bones["{bpy.utils.escape_identifier(name)}"].')

    def _trace(self, *values: Value) -> Cause:
        total = Cause()
        found = list(values)
        seen = set(values)
        for value in found:
            cause, inputs = self._direct(value)
            total.blocks |= cause.blocks
            total.periods |= cause.periods
            total.is_driven |= cause.is_driven
            found += inputs - seen
            seen |= inputs
        return total

    def _find_direct(self, value: Value) -> tuple[Cause, set[Value]]:
        """What changes a value by itself, and the other values that it reads."""
        if isinstance(value, Channels):
            return self._of_channels(value)
        if isinstance(value, Shape):
            return Cause(), set(_shape_inputs(value.source))
        if any(each.type == "TRANSFORM_CACHE" for each in value.source.constraints):
            return Cause({None}, {None}), set(_world_inputs(value.source))
        return Cause(), set(_world_inputs(value.source))

    def _of_channels(self, channels: Channels) -> tuple[Cause, set[Value]]:
        block, starts, element = channels
        active, in_strips, drivers = (
            [curve for path, at, curve in each if path.startswith(starts) and element in (None, at)]
            for each in self._curves(block)
        )
        cause = Cause(is_driven=bool(drivers))
        if in_strips:
            cause.blocks.add(block)
            cause.periods.add(None)
        scale = time_scale(self._scene)
        for curve in active:
            period = period_of(curve, self._scene.frame_start * scale)
            is_whole = block.animation_data.action_influence == 1
            cause.blocks.add(block)
            cause.periods.add(period / scale if period and is_whole else None)
        if any(animation.reads_time(curve.driver) for curve in drivers):
            cause.blocks.add(None)
            cause.periods.add(None)
        variables = (each for curve in drivers for each in curve.driver.variables)
        return cause, {value for each in variables for value in self._variable_inputs(each)}

    def _variable_inputs(self, variable: Any) -> Iterator[Value]:
        for target in variable.targets:
            block = self._scene if variable.type == "CONTEXT_PROP" else target.id
            if block is None:
                continue
            is_property = variable.type in ("SINGLE_PROP", "CONTEXT_PROP")
            if is_property:
                yield _channels_at(block, target.data_path)
            is_derived = re.search(r"matrix|dimensions|\.head|\.tail", target.data_path)
            if block.id_type == "OBJECT" and (is_derived or not is_property):
                yield World(block)
                if target.bone_target or is_property:
                    yield Shape(block)


def _curves(block: Any) -> list[list[tuple[str, int, Any]]]:
    """Its active action's curves that vary, its strips' curves and its drivers."""
    varying = [each for each in animation.active_curves(block) if not animation.is_flat(each)]
    groups = (varying, animation.strip_curves(block), animation.drivers(block))
    return [[(each.data_path, each.array_index, each) for each in group] for group in groups]


def _is_constrained(rig: Any) -> bool:
    return any(bone.constraints for bone in rig.pose.bones)


def _channels_at(block: Any, path: str) -> Channels:
    """A driver's path may lead on into another datablock, and end in an element of an array."""
    element = None
    if ending := re.search(r"\[(\d+)\]$|\.([xyz])$", path):
        element = int(ending[1]) if ending[1] else "xyz".index(ending[2])
        path = path[: ending.start()]
    while (step := re.match(r"(data|shape_keys|node_tree|world|active_material)\b\.?", path)) and (
        inner := getattr(block, step[1], None)
    ):
        block, path = inner, path[step.end() :]
    return Channels(block, (path,), element)


def _world_inputs(source: Any) -> Iterator[Value]:
    yield Channels(source, (*_TRANSFORM, "constraints"))
    if source.parent:
        yield World(source.parent)
        if source.parent_type != "OBJECT" or source.parent.type == "CURVE":
            yield Shape(source.parent)
    reads_shape = any(
        getattr(each, "subtarget", "") or each.type in ("ARMATURE", "SHRINKWRAP")
        for each in source.constraints
    )
    for target in animation.constraint_targets(source):
        yield World(target)
        if reads_shape or target.type == "CURVE":
            yield Shape(target)


def _shape_inputs(source: Any) -> Iterator[Value]:
    yield Channels(source, ("pose", "modifiers"))
    for block in (source.data, getattr(source.data, "shape_keys", None)):
        if block:
            yield Channels(block)
    bones = source.pose.bones if source.pose else ()
    others = [target for bone in bones for target in animation.constraint_targets(bone)]
    others += [getattr(each, "object", None) for each in source.modifiers]
    for other in others:
        if other and other != source:
            yield from (World(source), World(other), Shape(other))
