"""Finds the value that Geometry Nodes stored on an instance.

The dependency graph lists an instance by its ids at each level of nesting, and not with its
attributes. So the ids are followed through the instancer's geometry.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from .geometry import LAYOUTS, bulk

# Blender fills the unused end of an instance's persistent id with this.
NO_ID = 2**31 - 1
# For an instance whose ids lead nowhere. The bake reports it.
_UNKNOWN = (math.nan,) * 4
_COMPONENTS = ("mesh", "curves", "pointcloud", "volume", "grease_pencil")


@dataclass
class _Level:
    """The instances of one geometry."""

    # Whether its own mesh or other data is listed as an instance too, which adds a level of ids.
    lists_components: bool
    places: dict[int, int]
    values: list[list[float]] | None
    # For each instance, an index into `references`.
    choices: list[int]
    # A level, an object or a collection.
    references: list[Any]


class InstanceAttributes:
    """One attribute, on every instance."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._roots: dict[int, _Level | None] = {}
        self._held: dict[int, bool] = {}

    def of(self, instance: Any) -> Sequence[float] | None:
        """The value at the innermost level that has the attribute."""
        if not self._holds(instance.parent):
            return None
        ids = [at for at in instance.persistent_id if at != NO_ID]
        found = None
        inside: Any = instance.parent
        while ids and self._holds(inside):
            if isinstance(inside, bpy.types.Object):
                inside = self._root(inside) or _member(inside.instance_collection, ids.pop())
            elif isinstance(inside, bpy.types.Collection):
                ids.pop()
                holders = [each for each in inside.all_objects if self._holds(each)]
                # Here an id is no index into the collection, so it cannot tell its objects apart.
                if ids and len(inside.all_objects) > 1:
                    return _UNKNOWN
                inside = holders[0]
            else:
                if inside.lists_components:
                    ids.pop()
                if not ids:
                    break
                place = inside.places.get(ids.pop())
                if place is None:
                    return _UNKNOWN
                found = inside.values[place] if inside.values else found
                inside = inside.references[inside.choices[place]]
        return found

    def _holds(self, source: Any) -> bool:
        """Whether the attribute is anywhere within a level, an object or a collection."""
        if source is None:
            return False
        key = id(source) if isinstance(source, _Level) else source.as_pointer()
        if key not in self._held:
            self._held[key] = False  # This ends a cycle.
            if isinstance(source, _Level):
                held = bool(source.values) or any(map(self._holds, source.references))
            elif isinstance(source, bpy.types.Collection):
                held = any(map(self._holds, source.all_objects))
            else:
                held = self._holds(self._root(source) or source.instance_collection)
            self._held[key] = held
        return self._held[key]

    def _root(self, source: Any) -> _Level | None:
        key = source.as_pointer()
        if key not in self._roots:
            has_nodes = any(each.type == "NODES" for each in source.modifiers)
            own = {"MESH": "mesh", "CURVES": "curves", "POINTCLOUD": "pointcloud"}.get(source.type)
            self._roots[key] = self._level(source.evaluated_geometry(), own) if has_nodes else None
        return self._roots[key]

    def _level(self, geometry: Any, own: str | None = None) -> _Level | None:
        """`own` is the component that is drawn as the object itself."""
        points = geometry.instances_pointcloud()
        if points is None:
            return None
        attributes = points.attributes
        count = len(points.points)
        has_ids = "id" in attributes and attributes["id"].data_type == "INT"
        ids = bulk(attributes["id"].data, "value", 1, np.int32) if has_ids else np.arange(count)
        # Of instances with the same id, the first keeps it.
        distinct, firsts = np.unique(ids, return_index=True)
        return _Level(
            lists_components=any(getattr(geometry, each) for each in _COMPONENTS if each != own),
            places=dict(zip(distinct.tolist(), firsts.tolist(), strict=True)),
            values=_rows(attributes.get(self._name)),
            choices=bulk(attributes[".reference_index"].data, "value", 1, np.int32).tolist(),
            references=[
                self._level(each) if isinstance(each, bpy.types.GeometrySet) else each
                for each in geometry.instance_references()
            ],
        )


def _member(collection: Any, index: int) -> Any:
    """The object that an id stands for, within an instance of a collection."""
    members = collection.all_objects
    return members[index] if 0 <= index < len(members) else None


def _rows(attribute: Any) -> list[list[float]] | None:
    """Each value as a colour."""
    if attribute is None or attribute.data_type not in LAYOUTS:
        return None
    field, width, kind = LAYOUTS[attribute.data_type]
    values = bulk(attribute.data, field, width, kind).reshape(-1, width)
    rows = np.tile(np.array((0, 0, 0, 1), np.float32), (len(values), 1))
    rows[:, : 3 if width == 1 else width] = values
    return list(rows.tolist())
