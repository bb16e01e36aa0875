"""Finds the armatures that are characters, and what belongs to them."""

from collections.abc import Iterator
from typing import Any

import bpy

from . import animation
from .relations import (
    all_below,
    ancestors,
    armature_modifiers,
    children_by_parent,
    instanced_collection,
)

_PLACING = ("location", "rotation_", "scale", "delta_", "hide_render")


class Characters:
    def __init__(self, scene: Any, *, is_model: bool) -> None:
        self.rigs: set[Any] = set()
        # The objects that the game poses, so that their own keys do not count.
        self.still: set[Any] = set()
        self.skins: set[Any] = set()
        if not bpy.data.armatures:
            return
        self._children = children_by_parent()
        if is_model:
            rigs = (each for each in scene.objects if each.type == "ARMATURE")
            self.rigs = set(filter(_is_character_model, rigs))
        carried: set[Any] = set()
        for marked in (each for each in bpy.data.objects if "hulken_character" in each):
            below = all_below([marked], self._children)
            carried |= {marked, *below}
            for rig in (each for each in below if each.type == "ARMATURE"):
                self.rigs.add(rig)
                self.still |= below.intersection(ancestors(rig))
        if not self.rigs:
            return
        self.skins = {each for each in bpy.data.objects if self._is_skin(each)}
        for rig in self.rigs:
            self.still |= {rig, *(it for it in self._children[rig] if it.parent_type == "BONE")}
        self.still -= self._scenery(carried)

    def _scenery(self, carried: set[Any]) -> set[Any]:
        """The objects of prefabs that are also placed outside of any character."""
        outside = (each for each in bpy.data.objects if each not in carried)
        prefabs = set(filter(None, map(instanced_collection, outside)))
        return {
            each
            for prefab in prefabs
            for each in prefab.all_objects
            if not any("hulken_character" in above for above in ancestors(each))
        }

    def ignored_keys(self) -> Iterator[Any]:
        """The objects that Blender moves or hides by keys of their own, and the game does not."""
        for source in sorted(self.still, key=lambda each: each.name_full):
            keyed = (*animation.active_curves(source), *animation.strip_curves(source))
            if any(it.data_path.startswith(_PLACING) and not animation.is_flat(it) for it in keyed):
                yield source

    def _is_skin(self, source: Any) -> bool:
        return any(each.object in self.rigs for each in armature_modifiers(source))


def part_of(rig: Any, name: str) -> Any:
    """A bone's `hulken_part`. Blender puts it on the bone or the pose bone, by the current mode."""
    posed = rig.pose.bones.get(name) if rig.pose else None
    own = rig.data.bones[name].get("hulken_part")
    return posed.get("hulken_part", own) if posed else own


def _is_character_model(rig: Any) -> bool:
    has_actions = any(key.startswith("hulken_action_") for key in rig.keys())  # noqa: SIM118
    return has_actions or all(part_of(rig, bone.name) is None for bone in rig.data.bones)
