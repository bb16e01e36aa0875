"""What Cycles reads of a scene and EEVEE does not. Bounced light follows Cycles."""

from typing import Any

from .facts import Fact, Numbering


def settings(scene: Any) -> Fact:
    """Empty while Cycles is switched off, which leaves its defaults."""
    if not (cycles := getattr(scene, "cycles", None)):
        return {}
    return {
        "bounces": min(cycles.diffuse_bounces, cycles.max_bounces),
        "filter_glossy": cycles.blur_glossy,
        "clamp": cycles.sample_clamp_indirect,
    }


def light(data: Any) -> Fact:
    return {"spread": getattr(data, "spread", None), "has_own_nodes": _has_own_nodes(data)}


def _has_own_nodes(light: Any) -> bool:
    """Whether its nodes are more than the white Emission that a new lamp has."""
    output = light.node_tree and light.node_tree.get_output_node("CYCLES")
    if not output:
        return False
    source = next((link.from_node for link in output.inputs[0].links), None)
    if not source or source.type != "EMISSION":
        return True
    colour, strength = source.inputs["Color"], source.inputs["Strength"]
    is_white = (*colour.default_value[:3], strength.default_value) == (1, 1, 1, 1)
    return colour.is_linked or strength.is_linked or not is_white


def has_own_output(material: Any) -> bool:
    tree = material.node_tree
    return bool(tree and tree.get_output_node("CYCLES") != tree.get_output_node("EEVEE"))


def probes(objects: Numbering) -> dict[int, Fact]:
    return {
        number: {
            "kind": source.data.type,
            "influence": source.data.influence_distance,
            "near": source.data.clip_start,
        }
        for number, source in enumerate(objects)
        if source.type == "LIGHT_PROBE"
    }
