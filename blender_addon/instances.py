"""Finds objects wherever the instances of prefabs put them."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from mathutils import Matrix

from .bridge.relations import instanced_collection

# An object, the transform of its prefab's space, which goes before its own matrix, and the
# outermost instance that it is in, or else the object itself.
type Placed = tuple[Any, Matrix, Any]


def placed(objects: Iterable[Any], is_wanted: Callable[[Any], Any]) -> Iterator[Placed]:
    """Those among `objects`, and those in the prefabs that they instance at any depth."""
    prefabs: dict[Any, list[Placed]] = {}

    def find(members: Iterable[Any]) -> Iterator[Placed]:
        for each in members:
            if is_wanted(each):
                yield each, Matrix.Identity(4), each
            if each.type == "EMPTY" and (prefab := instanced_collection(each)):
                if prefab not in prefabs:
                    # A prefab that instances itself finds this placeholder, and goes no deeper.
                    prefabs[prefab] = []
                    prefabs[prefab] = list(find(prefab.all_objects))
                for inner, pose, _ in prefabs[prefab]:
                    yield inner, prefab_space(each) @ pose, each

    return find(objects)


def prefab_space(instance: Any) -> Matrix:
    """From the space of an instance's prefab to the space that the instance is in."""
    return instance.matrix_world @ Matrix.Translation(-instance.instance_collection.instance_offset)


def upright(matrix: Matrix) -> Matrix:
    """As the game places a marker: its scale and its tilt do not count."""
    forward = matrix.col[1]
    yaw = Matrix.Rotation(math.atan2(-forward.x, forward.y), 4, "Z")
    return Matrix.Translation(matrix.translation) @ yaw
