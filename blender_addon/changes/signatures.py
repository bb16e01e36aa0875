"""A datablock's signature: enough of it to tell later whether it has changed, and how."""

import struct
import zlib
from functools import cache
from operator import attrgetter
from typing import Any, NamedTuple

import bpy
import numpy as np

from ..bridge.curves import is_plain
from ..bridge.facts import Fact, plain
from ..bridge.geometry import LAYOUTS, bulk
from ..bridge.settings import walk
from .reflection import custom_properties, reflect

_EDITABLE_SOCKETS = {"BOOLEAN", "INT", "RGBA", "VALUE", "VECTOR"}
# Few objects have these, so they are read only where they are there.
_PARTS = ("animation_data", "pose", "rigid_body", "rigid_body_constraint", "soft_body")
_LISTS = ("modifiers", "constraints", "particle_systems", "vertex_groups")
_NOT_PLAIN = [*_PARTS, "active_*", "lock_*", "rotation_mode", "display", "field", "collision"]
_NOT_PLAIN += ["image_user", "animation_visualization", "motion_path", "lineart"]
_parts_of = attrgetter(*_PARTS)
_lists_of = attrgetter(*_LISTS)
_KEY_FIELDS: list[tuple[str, int, type]] = [
    *((field, 2, np.float32) for field in ("co", "handle_left", "handle_right")),
    *((field, 1, np.float32) for field in ("amplitude", "back", "period")),
    *((field, 1, np.int32) for field in ("interpolation", "easing")),
]
_IGNORED_LAYERS = (".select", ".hide", ".uv_select", ".edge_verts", ".corner_edge")
_MATRIX = struct.Struct("12f")


class Signature(NamedTuple):
    # If this changes, the scene is read again.
    structure: Any
    # What an edit can change in place.
    values: Any = None


def of(block: Any, links: set[int] | None = None) -> Signature:
    """An object adds to `links` the datablocks that shape it or steer it."""
    match block.id_type:
        case "OBJECT":
            return _of_object(block, links)
        case "LIGHT":
            tree = block.node_tree and _of_tree(block.node_tree)
            animation = reflect(block.animation_data)
            return Signature(
                (block.name, custom_properties(block), tree, animation), reflect(block)
            )
        case "MATERIAL" | "WORLD" if block.node_tree:
            structure, values = _of_tree(block.node_tree)
            return Signature((_whole(block), structure), values)
        case "NODETREE" if block.type == "SHADER":
            structure, values = _of_tree(block)
            return Signature((block.name, structure), values)
        case "NODETREE":
            return Signature((_shallow(block), _of_tree(block)))
        case "ACTION":
            return Signature((_shallow(block), _of_curves(block)))
        case "KEY":
            keys = [reflect(each, is_deep=False) for each in block.key_blocks]
            return Signature((_shallow(block), keys))
        case "SCENE":
            layers = [custom_properties(each) for each in block.view_layers]
            return Signature((_whole(block), layers, of(block.collection)))
        case "COLLECTION":
            return Signature((_whole(block), _members(block.objects), _members(block.children)))
        case "MESH":
            return Signature((block.name, custom_properties(block), _members(block.materials)))
        case "IMAGE" if block.type in ("RENDER_RESULT", "COMPOSITING"):
            return Signature(block.name)
        case "TEXT":
            return Signature((block.name, block.filepath, block.as_string()))
        case "ARMATURE":
            return Signature((_shallow(block), [custom_properties(each) for each in block.bones]))
    return Signature(_shallow(block))


def _whole(block: Any) -> tuple[str, str]:
    return reflect(block), custom_properties(block)


def _shallow(block: Any) -> tuple[str, str]:
    return reflect(block, is_deep=False), custom_properties(block)


def _members(blocks: Any) -> list[int]:
    return [each.session_uid if each else 0 for each in blocks]


def _of_object(source: Any, links: set[int] | None) -> Signature:
    structure = [_plain_settings()(source), source.color[:]]
    if source.keys():
        structure.append(custom_properties(source))
    if source.parent:
        structure += [packed(source.matrix_parent_inverse), source.parent_vertices[:]]
    if source.data:
        structure.append([(each.link, each.material) for each in source.material_slots])
    if (field := source.field) and field.type != "NONE":
        structure.append(reflect(field))
    parts, lists = _parts_of(source), _lists_of(source)
    if any(parts) or any(lists):
        # A joint follows its bodies by their nodes, which an edit moves with them.
        joint = source.rigid_body_constraint
        structure += [reflect(each, None if each == joint else links) for each in parts if each]
        structure += [reflect(item, links) for each in lists for item in each]
        if source.pose:
            structure += map(custom_properties, source.pose.bones)
    return Signature(structure, (packed(source.matrix_world), packed(source.matrix_basis)))


@cache
def _plain_settings() -> Any:
    """Gives all of an object's settings that are one value each."""
    with bpy.data.temp_data() as scratch:
        settings = walk(scratch.objects.new("New", None), _NOT_PLAIN)
        return attrgetter("name", *(path for path, rna in settings if _is_single(rna)))


def _is_single(rna: Any) -> bool:
    return bool(rna.type != "COLLECTION" and not getattr(rna, "is_array", False))


def packed(matrix: Any) -> bytes:
    """Its top three rows, to the bit."""
    return _MATRIX.pack(*matrix[0][:], *matrix[1][:], *matrix[2][:])


def _of_tree(tree: Any) -> Signature:
    nodes = [
        (
            node.bl_idname,
            reflect(node),
            custom_properties(node),
            [_fixed_in(each) for each in (*node.inputs, *node.outputs)],
            # Blender samples any other ramp.
            (ramp := getattr(node, "color_ramp", None))
            and (is_plain(ramp) or _values_in(node)["ramp"]),
        )
        for node in tree.nodes
    ]
    links = [
        (each.from_socket.as_pointer(), each.to_socket.as_pointer(), each.is_muted, each.is_valid)
        for each in tree.links
    ]
    structure = (nodes, links, custom_properties(tree), reflect(tree.animation_data))
    return Signature(structure, [_values_in(node) for node in tree.nodes])


def _of_curves(action: Any) -> int:
    strips = (strip for layer in action.layers for strip in layer.strips)
    total = 0
    for curve in (each for strip in strips for bag in strip.channelbags for each in bag.fcurves):
        is_muted = curve.mute or bool(curve.group and curve.group.mute)
        settings = [curve.data_path, curve.array_index, curve.extrapolation, is_muted]
        total = zlib.crc32(repr([*settings, *map(reflect, curve.modifiers)]).encode(), total)
        for layout in _KEY_FIELDS:
            total = zlib.crc32(bulk(curve.keyframe_points, *layout), total)
    return total


def _fixed_in(socket: Any) -> Any:
    value = None if socket.type in _EDITABLE_SOCKETS else _value_of(socket)
    return socket.identifier, socket.name, socket.type, socket.enabled, socket.hide_value, value


def _value_of(socket: Any) -> Any:
    return plain(getattr(socket, "default_value", None))


def _values_in(node: Any) -> Fact:
    """`NodeValues` in `bake/src/facts/edit.rs`."""
    ramp = getattr(node, "color_ramp", None)
    return {
        "inputs": [_value_of(each) for each in node.inputs],
        "outputs": [_value_of(each) for each in node.outputs],
        "ramp": [plain([stop.position, *stop.color]) for stop in ramp.elements] if ramp else [],
    }


def checksum(mesh: Any) -> int:
    """Of a mesh's attributes. A script can write those in bulk without Blender noticing."""
    total = 0
    for attribute in mesh.attributes:
        if attribute.data_type in LAYOUTS and not attribute.name.startswith(_IGNORED_LAYERS):
            total = zlib.crc32(bulk(attribute.data, *LAYOUTS[attribute.data_type]), total)
    return total
