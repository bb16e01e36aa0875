"""Lists the instances in the render's dependency graph. Each geometry is read once."""

from array import array
from collections.abc import Container
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cache
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from .chords import deforming_layers
from .derived_layers import derived_layers
from .facts import Early, Fact, Numbering, Send, plain, text
from .geometry import attribute_names, mesh_of, read_geometry
from .instance_attributes import NO_ID
from .instance_values import read_shading
from .material_reads import Reads, reads_of
from .plain_meshes import PlainMeshes, early_mesh
from .relations import all_below, children_by_parent

_BOXED = ("hulken_ladder", "hulken_flag", "hulken_control_point")


@dataclass
class Placed:
    """The placements, in the order of the dependency graph's instances."""

    objects: list[Any]
    # For each, the number of its object, and that of its outermost instancer or else -1.
    sources: NDArray[Any]
    instancers: NDArray[Any]
    matrices: NDArray[Any]

    def source(self, placement: int) -> Any:
        return self.objects[self.sources[placement]]


def instance_matrices(depsgraph: Any, count: int) -> NDArray[Any]:
    matrices = np.empty((count, 4, 4), np.float32)
    if count:
        depsgraph.object_instances.foreach_get("matrix_world", matrices.ravel())
    return matrices.swapaxes(1, 2)


def read_placements(
    depsgraph: Any,
    objects: Numbering,
    materials: Numbering,
    deformed: Container[Any],
    senders: tuple[Send, Early | None, PlainMeshes],
    wishes: Fact,
) -> tuple[Fact, Placed]:
    """Reads parts, geometry and placements. Past a limit in `wishes`, it only counts them."""
    send, early, plain_meshes = senders
    rigs = wishes["rigs"]
    triangles = 0
    named = attribute_names(
        each for each in depsgraph.ids if each.id_type in ("MATERIAL", "NODETREE")
    )
    geometries: list[Fact] = []
    geometry_numbers: dict[tuple[int, Any], int | None] = {}
    # The geometries for which the bake has had no head start.
    unsent: set[int] = set()
    parts: list[Fact] = []
    # A part's number, and whether its placements need their scopes.
    known: dict[tuple[int, int, bool, bool], tuple[int, bool]] = {}
    placed = array("i")
    scopes: dict[int, list[int]] = {}
    bones: dict[int | None, list[Fact]] = {}
    reads_of_material = cache(reads_of)
    all_reads = Reads()
    scoped = cache(_scoped)

    def new_geometry(evaluated: Any, deforms: bool) -> int | None:
        nonlocal triangles
        fact = None if deforms else plain_meshes.geometry_of(source, named)
        with nullcontext(source.data) if fact else mesh_of(evaluated) as mesh:
            triangles += len(mesh.loops) - 2 * len(mesh.polygons)
            if triangles > wishes["most_triangles"]:
                return None
            if fact is None:
                fact = read_geometry(evaluated, mesh, send, named, weighted=rigs)
                unsent.add(len(geometries))
            if deforms:
                fact["layers"] += deforming_layers(mesh, send)
        geometries.append(fact)
        return len(geometries) - 1

    def new_part(instance: Any, evaluated: Any, data: int) -> tuple[int, bool]:
        geometry = None
        # Curves, text and metaballs are listed a second time, as the meshes that they evaluate to.
        if evaluated.type == "MESH" and instance.show_self:
            # Geometry Nodes may give an object further meshes, which are not deformed.
            deforms = source in deformed and source.evaluated_get(depsgraph).data == evaluated.data
            shape = data, source if deforms else None
            if shape not in geometry_numbers:
                geometry_numbers[shape] = new_geometry(evaluated, deforms)
            geometry = geometry_numbers[shape]
        if rigs and evaluated.type == "ARMATURE":
            bones[objects.of(source)] = [_bone(evaluated, each) for each in evaluated.pose.bones]
        slots = evaluated.material_slots if geometry is not None else ()
        reads = Reads()
        for slot in slots:
            if slot.material:
                reads.add(reads_of_material(slot.material))
        all_reads.add(reads)
        if geometry is not None:
            layers = geometries[geometry]["layers"]
            derived = list(derived_layers(evaluated, reads, layers, send))
            layers += derived
            if early and (derived or geometry in unsent):
                unsent.discard(geometry)
                early(early_mesh(geometries[geometry], slots))
        parts.append(
            {
                "object": objects.of(source),
                "kind": evaluated.type,
                "shown": instance.show_self,
                "instanced": instance.is_instance,
                "geometry": geometry,
                "materials": [materials.of(slot.material) for slot in slots],
            }
        )
        return len(parts) - 1, instance.is_instance and source in scoped()

    instances = depsgraph.object_instances
    count = len(instances)
    matrices = instance_matrices(depsgraph, count if count <= wishes["most_placements"] else 0)
    # This loop runs once for each tree of a forest, so it does as little as it can.
    for instance in instances if len(matrices) else ():
        evaluated = instance.object
        instanced = instance.is_instance
        source = evaluated.original
        data = evaluated.data
        key = (source.as_pointer(), data.as_pointer() if data else 0, instanced, instance.show_self)
        part, marked = known.get(key) or known.setdefault(
            key, new_part(instance, evaluated, key[1])
        )
        if marked and instanced:
            scopes[len(placed) // 2] = [at for at in instance.persistent_id if at != NO_ID]
        placed.extend((part, objects.of(instance.parent) or 0 if instanced else -1))

    part_numbers, instancers = np.array(placed, np.int32).reshape(-1, 2).T
    sources = np.array([part["object"] for part in parts], np.int32)[part_numbers]
    facts = {
        "triangle_count": triangles,
        "placement_count": count,
        "geometries": geometries,
        "parts": parts,
        "placements": send(placed),
        "scopes": scopes,
        "bones": bones,
        "shading": read_shading(depsgraph, all_reads, objects, send),
        "missing": [
            _missing(block.original) for block in depsgraph.ids if block.original.is_missing
        ],
    }
    return facts, Placed(list(objects), sources, instancers, matrices)


def _scoped() -> set[Any]:
    """The objects of which the rules must know which instance of a prefab they stand in."""
    ours = [
        (each, key, value)
        for each in bpy.data.objects
        for key, value in each.items()
        if key.startswith(("hulken_", "hulken."))
    ]
    links = (end for each, _, value in ours for end in (each, value))
    linked = {end for end in links if isinstance(end, bpy.types.Object)}
    # The rules fit a box round each of these and all that is under it.
    boxed = {each for each, key, _ in ours if key in _BOXED or key.startswith("hulken.")}
    return linked | all_below(boxed, children_by_parent()) if boxed else linked


def _bone(rig: Any, posed: Any) -> Fact:
    # Blender's interface puts a custom property on the bone or the pose bone, by the current mode.
    holders = (rig.original.data.bones[posed.name], rig.original.pose.bones[posed.name])
    return {
        "name": text(posed.name),
        "parent": rig.pose.bones.find(posed.parent.name) if posed.parent else None,
        "head": list(rig.matrix_world @ posed.head),
        "tail": list(rig.matrix_world @ posed.tail),
        "properties": {text(key): plain(value) for each in holders for key, value in each.items()},
    }


def _missing(block: Any) -> Fact:
    library = block.library or block
    return {"kind": block.bl_rna.name, "name": text(block.name), "library": text(library.filepath)}


def scale_signs(source: Any) -> list[int]:
    """The sign of each part of an object's own scale. Its matrix cannot say which is negative."""
    parts = zip(source.scale, source.delta_scale, strict=True)
    return [-1 if scale * delta < 0 else 1 for scale, delta in parts]
