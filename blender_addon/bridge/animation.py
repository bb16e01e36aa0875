"""Finds the curves and drivers of a datablock, and what its constraints and drivers read."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

import bpy

# The collections of `bpy.data` whose members can be animated, or hold a node tree that can.
_ANIMATABLE = (
    "armatures cache_files cameras curves grease_pencils hair_curves lattices lightprobes lights "
    "materials meshes metaballs node_groups objects particles pointclouds scenes shape_keys "
    "speakers textures volumes worlds"
)


def animated_blocks() -> dict[Any, Any]:
    """Each datablock that has curves, with its owner: itself, or what an embedded tree is in."""
    found = {}
    for kind in _ANIMATABLE.split():
        has_trees = kind in ("lights", "materials", "textures", "worlds")
        for owner in getattr(bpy.data, kind):
            for block in (owner, owner.node_tree) if has_trees else (owner,):
                if block and block.animation_data and any(all_curves(block)):
                    found[block] = owner
    return found


def all_curves(block: Any) -> Iterator[Any]:
    return chain(active_curves(block), strip_curves(block), drivers(block))


def active_curves(block: Any) -> list[Any]:
    animation = getattr(block, "animation_data", None)
    return slot_curves(animation.action, animation.action_slot) if animation else []


def strip_curves(block: Any) -> list[Any]:
    playing = (strip for strip in strips(block) if is_playing(block, strip))
    return [curve for strip in playing for curve in slot_curves(strip.action, strip.action_slot)]


def drivers(block: Any) -> list[Any]:
    animation = getattr(block, "animation_data", None)
    return [curve for curve in animation.drivers if not curve.mute] if animation else []


def slot_curves(action: Any, slot: Any) -> list[Any]:
    if not action or not slot:
        return []
    bags = (strip.channelbag(slot) for layer in action.layers for strip in layer.strips)
    curves = (curve for bag in bags if bag for curve in bag.fcurves)
    return [each for each in curves if not each.mute and not (each.group and each.group.mute)]


def strips(block: Any) -> list[Any]:
    """Its NLA strips, muted or not, with those inside of meta strips."""
    animation = getattr(block, "animation_data", None)
    tracks = animation.nla_tracks if animation else ()
    return [strip for track in tracks for strip in _within(track)]


def _within(holder: Any) -> Iterator[Any]:
    for strip in holder.strips:
        yield strip
        yield from _within(strip)


def is_playing(block: Any, strip: Any) -> bool:
    animation = block.animation_data
    tracks = [each for each in animation.nla_tracks if each.is_solo]
    tracks = tracks or [each for each in animation.nla_tracks if not each.mute]
    return animation.use_nla and not strip.mute and any(strip in _within(each) for each in tracks)


def is_flat(curve: Any) -> bool:
    """Whether a keyed curve has one value at all times."""
    if curve.sampled_points or any(each.type != "CYCLES" for each in curve.modifiers):
        return False
    keys = curve.keyframe_points
    points = (point for key in keys for point in (key.co, key.handle_left, key.handle_right))
    level = keys[0].co.y if keys else 0
    return all(point.y == level for point in points)


def reads_time(driver: Any) -> bool:
    """Python that is more than a simple expression can read anything, so it counts."""
    if driver.type == "SCRIPTED" and (
        not driver.is_simple_expression or re.search(r"\bframe\b", driver.expression)
    ):
        return True
    targets = (target for variable in driver.variables for target in variable.targets)
    return any(re.search(r"\bframe_(current|float)", each.data_path) for each in targets)


def changes_by_itself(block: Any) -> bool:
    """Whether its keys or the time may change it, leaving aside what it reads of others."""
    return (
        not all(map(is_flat, active_curves(block)))
        # Strips blend, so even flat curves in them can change a value.
        or bool(strip_curves(block))
        or any(reads_time(curve.driver) for curve in drivers(block))
    )


def key_range(block: Any) -> tuple[float, float] | None:
    """The frames of its active action, or else of its strips."""
    if curves := active_curves(block):
        return action_range(block.animation_data.action, curves)
    playing = [each for each in strips(block) if each.action and is_playing(block, each)]
    if not playing:
        return None
    return min(each.frame_start for each in playing), max(each.frame_end for each in playing)


def action_range(action: Any, curves: list[Any]) -> tuple[float, float]:
    """An action's own range covers all of its slots, and `curves` are one slot's."""
    ranges = [each.range() for each in curves if each.keyframe_points or each.sampled_points]
    if action.use_frame_range or not ranges:
        return action.frame_range[0], action.frame_range[1]
    return min(each[0] for each in ranges), max(each[1] for each in ranges)


def constraint_targets(holder: Any) -> Iterator[Any]:
    """The objects that the constraints of an object or of a pose bone read."""
    for constraint in holder.constraints:
        targets = [getattr(constraint, name, None) for name in ("target", "pole_target")]
        targets += [each.target for each in getattr(constraint, "targets", ())]
        yield from filter(None, (*targets, constraint.space_object))


def followed(source: Any) -> list[Any]:
    """The other objects that an object's constraints, its bones' and its drivers read."""
    holders = (source, *(source.pose.bones if source.pose else ()))
    found = [target for holder in holders for target in constraint_targets(holder)]
    variables = (each for curve in drivers(source) for each in curve.driver.variables)
    found += [target.id for variable in variables for target in variable.targets]
    objects = (each for each in found if isinstance(each, bpy.types.Object) and each != source)
    return list(dict.fromkeys(objects))


def trees_within(tree: Any) -> list[Any]:
    """A node tree, if there is one, and the groups that it uses at any depth."""
    trees = [tree] if tree else []
    for each in trees:
        for node in each.nodes:
            if (group := getattr(node, "node_tree", None)) and group not in trees:
                trees.append(group)
    return trees
