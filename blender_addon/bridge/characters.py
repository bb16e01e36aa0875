"""Finds the armatures that are characters, and what belongs to them."""

from collections import defaultdict
from typing import Any

import bpy


class Characters:
    def __init__(self, scene: Any, *, is_model: bool) -> None:
        self.rigs: set[Any] = set()
        # The objects and shape keys that the game poses, so that their own keys do not count.
        self.still: set[Any] = set()
        if not bpy.data.armatures:
            return
        self._children = defaultdict(list)
        for each in bpy.data.objects:
            self._children[each.parent].append(each)
        if is_model:
            rigs = (each for each in scene.objects if each.type == "ARMATURE")
            self.rigs = set(filter(_is_character_model, rigs))
        for marked in (each for each in bpy.data.objects if "hulken_character" in each):
            below = self._below(marked)
            for rig in (each for each in below if each.type == "ARMATURE"):
                self.rigs.add(rig)
                self.still |= _ancestors(rig) & below
        self.still |= self.rigs
        if self.rigs:
            self.still |= {each for each in bpy.data.objects if self._is_skin(each)}
        for source in list(self.still):
            self.still |= self._below(source)
        keys = {getattr(each.data, "shape_keys", None) for each in self.still}
        self.still |= keys - {None}

    def _is_skin(self, source: Any) -> bool:
        return any(each.object in self.rigs for each in armature_modifiers(source))

    def _below(self, source: Any) -> set[Any]:
        """Its descendants, and the objects of the collections that it and they instance."""
        found: set[Any] = set()
        waiting = [source]
        while waiting:
            each = waiting.pop()
            collection = instanced_collection(each)
            new = {*self._children[each], *(collection.all_objects if collection else ())} - found
            found |= new
            waiting += new
        return found


def armature_modifiers(source: Any) -> list[Any]:
    """Those that deform by vertex groups in the render."""
    return [
        each
        for each in source.modifiers
        if each.type == "ARMATURE" and each.show_render and each.object and each.use_vertex_groups
    ]


def instanced_collection(source: Any) -> Any:
    return source.instance_collection if source.instance_type == "COLLECTION" else None


def part_of(rig: Any, name: str) -> Any:
    """A bone's `hulken_part`. Blender puts it on the bone or the pose bone, by the current mode."""
    posed = rig.pose.bones.get(name) if rig.pose else None
    own = rig.data.bones[name].get("hulken_part")
    return posed.get("hulken_part", own) if posed else own


def _is_character_model(rig: Any) -> bool:
    has_actions = any(key.startswith("hulken_action_") for key in rig.keys())  # noqa: SIM118
    return has_actions or all(part_of(rig, bone.name) is None for bone in rig.data.bones)


def _ancestors(source: Any) -> set[Any]:
    return {source.parent, *_ancestors(source.parent)} if source.parent else set()
