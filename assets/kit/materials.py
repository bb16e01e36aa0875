"""The few kinds of material that the models use. Most are multiplied by a mesh's Tint."""

from typing import Any

import bpy

from . import files
from .nodes import Nodes
from .palette import Colour

TINT = "Tint"


def start(name: str, *, collide: bool = True) -> tuple[Any, Nodes]:
    material = bpy.data.materials.new(name)
    if not collide:
        material["hulken_collide"] = False
    return material, Nodes(material.node_tree)


def finish(nodes: Nodes, colour: Any, inputs: dict[str, Any] | None = None) -> None:
    matt = {"Base Color": colour, "Roughness": 0.9, "Specular IOR Level": 0.1}
    for key, value in (matt | (inputs or {})).items():
        nodes.feed(nodes.tree.nodes["Principled BSDF"].inputs[key], value)
    nodes.arrange()


def patches(nodes: Nodes, colour: Any) -> Any:
    """Varies a green across the map, alike for the ground and for what grows on it."""
    return nodes.tint(colour, nodes.tiled("patches", nodes.geometry("Position"), 110))


def rock_colour(nodes: Nodes, metres: float) -> Any:
    """Rock projected along the world's axes, so that no face stretches it."""
    position = nodes.geometry("Position")
    x, y, z = nodes.split(position)
    facing = nodes.split(nodes.geometry("Normal"))
    east, north, up = (nodes.math("ABSOLUTE", part) for part in facing)
    sides = [nodes.tiled("rock", nodes.join(along, z), metres) for along in (x, y)]
    side = nodes.mix(
        sides[0], sides[1], nodes.rise(-0.15, 0.15, nodes.math("SUBTRACT", east, north))
    )
    return nodes.mix(side, nodes.tiled("rock", position, metres), nodes.rise(0.75, 0.85, up))


def plain(name: str, colour: Colour, roughness: float = 0.8, metallic: float = 0) -> Any:
    material, nodes = start(name)
    inputs = {"Roughness": roughness, "Metallic": metallic, "Specular IOR Level": 0.5}
    finish(nodes, nodes.tint(colour, nodes.attribute(TINT)), inputs)
    return material


def glowing(name: str, colour: Colour, strength: float) -> Any:
    material, nodes = start(name, collide=False)
    glow = nodes.tint(colour, nodes.attribute(TINT))
    finish(nodes, (0, 0, 0), {"Emission Color": glow, "Emission Strength": strength})
    return material


def textured(texture: str, *, collide: bool = True) -> Any:
    material, nodes = start(texture, collide=collide)
    picture = nodes.node("ShaderNodeTexImage", image=files.image(texture))
    finish(nodes, nodes.tint(picture.outputs["Color"], nodes.attribute(TINT)))
    return material


def cut_out(texture: str, *, foliage: bool = True, glow: float = 0.16) -> Any:
    """Passable. Foliage needs normals that point above the horizon."""
    material, nodes = start(texture, collide=False)
    picture = nodes.node("ShaderNodeTexImage", image=files.image(texture), extension="EXTEND")
    colour = nodes.tint(picture.outputs["Color"], nodes.attribute(TINT))
    inputs = {"Alpha": picture.outputs["Alpha"], "Specular IOR Level": 0.0}
    if foliage:
        colour = patches(nodes, colour)
        # Turning a back face's normal up again lights a crown as one soft mass, not as cards.
        normal = nodes.geometry("Normal")
        upward = nodes.math("GREATER_THAN", nodes.split(normal)[2], 0)
        inputs["Normal"] = nodes.vector(
            "MULTIPLY", normal, nodes.math("MULTIPLY_ADD", upward, 2, -1)
        )
    # It stands in for the light that comes through a leaf or a cloth.
    inputs |= {"Emission Color": colour, "Emission Strength": glow}
    finish(nodes, colour, inputs)
    return material


def water(name: str, colour: Colour, alpha: float) -> Any:
    material, nodes = start(name)
    material.surface_render_method = "BLENDED"
    finish(nodes, colour, {"Alpha": alpha, "Roughness": 0.08, "Specular IOR Level": 0.5})
    return material
