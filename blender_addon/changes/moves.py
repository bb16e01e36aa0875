"""Which objects can move without changing anything else, and where their instances then go."""

from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from ..bridge import animation
from ..bridge.causes import has_plain_transform
from ..bridge.facts import Fact, text
from ..bridge.placements import scale_signs
from ..bridge.relations import ancestors, instanced_collection
from ..bridge.survey import is_timed
from ..bridge.transforms import packed

_HOLDERS = {"COLLECTION", "SCENE", "SCREEN", "WINDOWMANAGER", "WORKSPACE"}
_PLACE_NODES = {"SelfObject", "ObjectInfo", "CollectionInfo", "InputActiveCamera", "CameraInfo"}
_MOST_NESTING = 8


def pinned(depsgraph: Any, links: set[int]) -> set[int]:
    """The `session_uid` of each datablock on which another depends in a way that no edit follows.

    `links` has those that objects' modifiers, constraints and drivers point to.
    """
    found = set(links)
    for block, users in bpy.data.user_map(key_types={"OBJECT", "COLLECTION"}).items():
        if any(each.id_type not in _HOLDERS and each.id_type != "OBJECT" for each in users):
            found.add(block.session_uid)
    for collection in bpy.data.collections:
        if collection.session_uid in found:
            found.update(each.session_uid for each in collection.all_objects)
    for source in bpy.data.objects:
        # Nothing would tell where such a child had gone.
        if source.parent and not source.evaluated_get(depsgraph).is_evaluated:
            found.update(each.session_uid for each in ancestors(source))
    curves = (curve for block in animation.animated_blocks() for curve in animation.drivers(block))
    variables = (each for curve in curves for each in curve.driver.variables)
    found.update(it.id.session_uid for each in variables for it in each.targets if it.id)
    return found


def is_free(source: Any, depsgraph: Any) -> bool:
    """Whether the viewport shows where it is, and its shape is the same anywhere."""
    world = depsgraph.scene.rigidbody_world
    is_simulated = world and depsgraph.scene.frame_current > world.point_cache.frame_start
    return bool(
        source.evaluated_get(depsgraph).is_evaluated
        and has_plain_transform(source)
        and not (source.library or source.animation_data)
        and not (source.rigid_body and is_simulated)
        and not (source.parent and source.parent_type != "OBJECT")
        and not (source.type == "META" or source.particle_systems)
        and not any(map(_reads_its_place, source.modifiers))
    )


def _reads_its_place(modifier: Any) -> bool:
    if modifier.type == "NODES":
        trees = animation.trees_within(modifier.node_group)
        kinds = (node.bl_idname for tree in trees for node in tree.nodes)
        return any(kind.removeprefix("GeometryNode") in _PLACE_NODES for kind in kinds)
    pointers = (each for each in modifier.bl_rna.properties if each.type == "POINTER")
    targets = (getattr(modifier, each.identifier) for each in pointers)
    spaces = (
        getattr(modifier, each, "") for each in ("texture_coords", "mask_tex_mapping", "space")
    )
    return (
        is_timed(modifier)
        or "GLOBAL" in spaces
        or modifier.type in ("UV_PROJECT", "OCEAN")
        or any(isinstance(each, bpy.types.Object | bpy.types.Collection) for each in targets)
    )


def describe(source: Any, before: bytes, depsgraph: Any) -> Fact:
    """`Move` in `bake/src/facts/edit.rs`. `before` has the top three rows of its last matrix."""
    old = np.vstack([np.frombuffer(before, np.float32).reshape(3, 4), np.float32([0, 0, 0, 1])])
    worlds = np.array([old, source.matrix_world], np.float32)
    placed = [worlds, *_instances(source, worlds, np.eye(4, dtype=np.float32), depsgraph, 0)]
    return {
        "name": text(source.name),
        "placed": _bits(np.array(placed)),
        "basis": _bits(np.array(source.matrix_basis)),
        "scale_signs": scale_signs(source),
    }


def _bits(matrices: NDArray[Any]) -> Any:
    return packed(matrices).view(np.uint32).tolist()


def _instances(
    source: Any, world: NDArray[Any], space: NDArray[Any], depsgraph: Any, depth: int
) -> Iterator[NDArray[Any]]:
    """The matrices of all in its collection. The bake refuses the move unless the old ones come out
    as Blender gave them."""
    collection = instanced_collection(source)
    if not collection or depth == _MOST_NESTING:
        return
    offset = np.eye(4, dtype=np.float32)
    offset[:3, 3] -= np.float32(collection.instance_offset)
    outer = _product(world, offset)
    for member in collection.all_objects:
        own = np.array(member.evaluated_get(depsgraph).matrix_world, np.float32)
        yield _product(space, _product(outer, own))
        yield from _instances(member, own, _product(space, outer), depsgraph, depth + 1)


def _product(a: NDArray[Any], b: NDArray[Any]) -> NDArray[Any]:
    """Summed in pairs, which rounds as Blender's product does."""
    terms = a[..., :, :, None] * b[..., None, :, :]
    return np.asarray((terms[..., 0, :] + terms[..., 1, :]) + (terms[..., 2, :] + terms[..., 3, :]))
