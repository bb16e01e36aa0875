"""Reads meshes that evaluation cannot change, before the scene is evaluated.

Blender takes long to build a render's dependency graph, on one core. The bake encodes these meshes
on the others meanwhile.
"""

from typing import Any

import bpy

from .facts import Early, Fact, Send, text
from .geometry import attribute_names, read_geometry


class PlainMeshes:
    def __init__(self) -> None:
        self._named: set[str] = set()
        self._geometries: dict[Any, Fact] = {}

    def send_ahead(self, layer: Any, send: Send, early: Early, wishes: Fact) -> None:
        blocks = (*bpy.data.materials, *bpy.data.node_groups)
        self._named = attribute_names(each for each in blocks if each.users)
        shown = [each for each in layer.objects if not each.hide_render and _is_plain(each)]
        triangles = 0
        for source in sorted(shown, key=lambda each: -len(each.data.loops)):
            mesh = source.data
            if mesh in self._geometries:
                continue
            triangles += len(mesh.loops) - 2 * len(mesh.polygons)
            if triangles > wishes["most_triangles"]:
                return
            fact = read_geometry(source, mesh, send, self._named, weighted=wishes["rigs"])
            self._geometries[mesh] = fact
            early(early_mesh(fact, source.material_slots))

    def geometry_of(self, source: Any, named: set[str]) -> Fact | None:
        """What was read of that object's mesh, if it was read with the layers in `named`."""
        fact = self._geometries.get(source.data)
        if fact is None or named != self._named or not _is_plain(source):
            return None
        return fact | {"layers": list(fact["layers"])}


def early_mesh(geometry: Fact, slots: Any) -> Fact:
    names = [slot.material and text(slot.material.name) for slot in slots]
    return {"geometry": geometry, "materials": names}


def _is_plain(source: Any) -> bool:
    if source.type != "MESH" or source.modifiers or source.add_rest_position_attribute:
        return False
    # These parents deform their children with no modifier.
    if source.parent and source.parent_type in ("ARMATURE", "LATTICE"):
        return False
    mesh = source.data
    return not (mesh.is_editmode or mesh.shape_keys or mesh.animation_data)
