"""Finds what a material may ask of its meshes and instances, so that nothing else is extracted."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

# The textures that do not fall back on Generated coordinates.
_OTHER_TEXTURES = {"TEX_COORD", "TEX_IMAGE", "TEX_ENVIRONMENT"}
_OBJECT_INFO = {"Color": "colour", "Alpha": "colour", "Object Index": "index", "Random": "random"}


@dataclass
class Reads:
    generated: bool = False
    # The UV maps whose tangents are read. An empty name stands for the render UV map.
    tangents: set[str] = field(default_factory=set)
    # Each is a kind and a name, as `InstanceValue` has them in `bake/src/facts/shading.rs`.
    instance_values: set[tuple[str, str]] = field(default_factory=set)
    layer_properties: set[str] = field(default_factory=set)
    # The objects that Texture Coordinate nodes name.
    objects: set[Any] = field(default_factory=set)

    def add(self, other: "Reads") -> None:
        self.generated |= other.generated
        self.tangents |= other.tangents
        self.instance_values |= other.instance_values
        self.layer_properties |= other.layer_properties
        self.objects |= other.objects


def reads_of(material: Any) -> Reads:
    """It may hold more than reaches the material's output, but never less."""
    reads = Reads()
    for node, output in _linked_outputs(material.node_tree):
        match node.type, output:
            case ("TEX_COORD", "Generated") | ("NEW_GEOMETRY", "Tangent"):
                reads.generated = True
            case "TEX_COORD", "Object" if node.object:
                reads.objects.add(node.object)
            case "TANGENT", _ if node.direction_type == "RADIAL":
                reads.generated = True
            case "TANGENT", _:
                reads.tangents.add(node.uv_map)
            case "NORMAL_MAP", _ if node.space == "TANGENT":
                reads.tangents.add(node.uv_map)
            case "VECTOR_DISPLACEMENT", _ if node.space == "TANGENT":
                reads.tangents.add("")
            case "OBJECT_INFO", _ if output in _OBJECT_INFO:
                reads.instance_values.add((_OBJECT_INFO[output], ""))
            case "ATTRIBUTE", _ if node.attribute_type == "VIEW_LAYER":
                reads.layer_properties.add(node.attribute_name)
            case "ATTRIBUTE", _ if node.attribute_type != "GEOMETRY":
                reads.instance_values.add((node.attribute_type.lower(), node.attribute_name))
            case kind, _ if kind.startswith("TEX_") and kind not in _OTHER_TEXTURES:
                reads.generated = True
    return reads


def _linked_outputs(root: Any) -> Iterator[tuple[Any, str]]:
    """Each node that feeds another in a tree or its groups, with the id of that output."""
    trees = [root] if root else []
    for tree in trees:
        for link in tree.links:
            yield link.from_node, link.from_socket.identifier
        for node in tree.nodes:
            if node.type == "GROUP" and node.node_tree and node.node_tree not in trees:
                trees.append(node.node_tree)
