"""Finds the frames that a `play` actuator runs through."""

from collections.abc import Iterable
from typing import Any

from . import animation
from .relations import armature_modifiers, instanced_collection
from .series import own_blocks

type Range = tuple[float, float]


def played_range(target: Any) -> Range | None:
    """That of its own keys, or else of all that is under it or in its prefab."""
    return own_range(target) or _joined(map(own_range, _contents(target)))


def own_range(source: Any) -> Range | None:
    """That of its keys, and of those of its data, its materials and its skins' shape keys."""
    blocks = own_blocks(source)
    if source.type == "ARMATURE":
        skins = (it for it in source.children if it.type == "MESH" and armature_modifiers(it))
        blocks += filter(None, (each.data.shape_keys for each in skins))
    # A material that others share counts only where nothing else is keyed.
    alone = [it for it in blocks if it.id_type != "MATERIAL" or it.users - it.use_fake_user <= 1]
    return _range_of(alone) or _range_of(blocks)


def with_keyed_materials(target: Any) -> list[Any]:
    """The objects under it that have a material with keys."""
    return [
        each
        for each in _contents(target)
        if _range_of([slot.material for slot in each.material_slots if slot.material])
    ]


def _range_of(blocks: list[Any]) -> Range | None:
    roots = (getattr(each, "node_tree", None) for each in blocks)
    trees = [tree for root in roots for tree in animation.trees_within(root)]
    return _joined(map(animation.key_range, (*blocks, *trees)))


def _joined(ranges: Iterable[Range | None]) -> Range | None:
    known = list(filter(None, ranges))
    return (min(each[0] for each in known), max(each[1] for each in known)) if known else None


def _contents(source: Any) -> list[Any]:
    found = [source, *source.children_recursive]
    seen = set(found)
    for each in found:
        prefab = instanced_collection(each)
        new = [it for it in (prefab.all_objects if prefab else ()) if it not in seen]
        seen.update(new)
        found += new
    return found[1:]
