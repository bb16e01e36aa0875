"""How objects are tied to each other: by parents, instanced collections and armatures."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import bpy


def ancestors(source: Any) -> Iterator[Any]:
    """Nearest first."""
    while source := source.parent:
        yield source


def children_by_parent() -> dict[Any, list[Any]]:
    """`Object.children` scans every object, so this scans them once for all parents."""
    children = defaultdict(list)
    for each in bpy.data.objects:
        children[each.parent].append(each)
    return children


def all_below(sources: Iterable[Any], children: dict[Any, list[Any]]) -> set[Any]:
    """Their descendants, and the objects of the collections that any of these instance."""
    found: set[Any] = set()
    waiting = list(sources)
    while waiting:
        each = waiting.pop()
        collection = instanced_collection(each)
        new = {*children[each], *(collection.all_objects if collection else ())} - found
        found |= new
        waiting += new
    return found


def instanced_collection(source: Any) -> Any:
    return source.instance_collection if source.instance_type == "COLLECTION" else None


def armature_modifiers(source: Any) -> list[Any]:
    """Those that deform by vertex groups in the render."""
    return [
        each
        for each in source.modifiers
        if each.type == "ARMATURE" and each.show_render and each.object and each.use_vertex_groups
    ]
