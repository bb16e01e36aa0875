"""Builds the objects of an imported model that keep their custom properties, and links them."""

from collections.abc import Callable
from typing import Any

import bpy

from .facts import Fact
from .ray_visibility import set_ray_visibility


def build_objects(
    objects: list[Fact], collection: Any, build_mesh: Callable[[str, Fact], Any]
) -> None:
    by_node: dict[int, Any] = {}
    for facts in objects:
        mesh = build_mesh(facts["name"], facts["mesh"]) if facts["mesh"] else None
        by_node[facts["node"]] = _object(facts, mesh)
    for facts in objects:
        made = by_node[facts["node"]]
        made.parent = by_node.get(facts["parent"])
        set_links(facts, by_node)
        collection.objects.link(made)


def set_properties(made: Any, facts: Fact) -> None:
    for key, value in facts["properties"].items():
        made[key] = value
    if made.type == "MESH":
        for key, value in facts["mesh_properties"].items():
            made.data[key] = value
    _restore_settings(made)


def set_links(facts: Fact, by_node: dict[int, Any]) -> None:
    made = by_node[facts["node"]]
    for key, node in facts["links"].items():
        made[key] = by_node[node]
        made.id_properties_ui(key).update(id_type="OBJECT")


def _object(facts: Fact, mesh: Any) -> Any:
    made = bpy.data.objects.new(facts["name"], mesh)
    made.location = facts["transform"]["location"]
    # Euler angles lose precision near a quarter turn, and water must stay along the axes.
    made.rotation_mode = "QUATERNION"
    made.rotation_quaternion = facts["transform"]["rotation"]
    made.scale = facts["transform"]["scale"]
    set_properties(made, facts)
    return made


def _restore_settings(made: Any) -> None:
    """Restores the Blender settings that a `hulken_*` property implies and glTF cannot store."""
    if made.type != "MESH":
        made.empty_display_type = "CUBE" if "hulken_sensor" in made else "ARROWS"
    elif made.get("hulken_collision") == 1:
        made.display_type = "WIRE"
        set_ray_visibility(made, visible=False)
    elif made.get("hulken_water") == 1:
        for material in made.data.materials:
            material.surface_render_method = "BLENDED"
