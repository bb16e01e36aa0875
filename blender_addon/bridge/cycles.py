"""What Cycles reads of a scene and EEVEE does not. Bounced light follows Cycles."""

from typing import Any

from .facts import Fact, Numbering


def settings(scene: Any) -> Fact:
    """Empty while Cycles is switched off, which leaves its defaults."""
    if not (cycles := getattr(scene, "cycles", None)):
        return {}
    return {
        "bounces": min(cycles.diffuse_bounces, cycles.max_bounces),
        "clamp": cycles.sample_clamp_indirect,
    }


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
