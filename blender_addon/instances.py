"""Finds Empties wherever the instances of prefabs put them."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from mathutils import Matrix

from .bridge.characters import instanced_collection

# An object, and the transform of its prefab's space, which goes before its own matrix.
type Placed = tuple[Any, Matrix]


def empties(objects: Iterable[Any], is_wanted: Callable[[Any], Any]) -> Iterator[Placed]:
    """Those among `objects`, and those in the prefabs that they instance at any depth."""
    prefabs: dict[Any, list[Placed]] = {}

    def find(members: Iterable[Any]) -> Iterator[Placed]:
        for each in members:
            if each.type != "EMPTY":
                continue
            if is_wanted(each):
                yield each, Matrix.Identity(4)
            if prefab := instanced_collection(each):
                if prefab not in prefabs:
                    # A prefab that instances itself finds this placeholder, and goes no deeper.
                    prefabs[prefab] = []
                    prefabs[prefab] = list(find(prefab.all_objects))
                for inner, pose in prefabs[prefab]:
                    offset = Matrix.Translation(-prefab.instance_offset)
                    yield inner, each.matrix_world @ offset @ pose

    return find(objects)
