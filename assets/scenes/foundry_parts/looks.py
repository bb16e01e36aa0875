"""The foundry's materials. Patterns follow the world's axes, so that any new mesh can wear them."""

from typing import Any

import bpy

from ...kit import materials
from ...kit.nodes import Nodes
from ...kit.palette import Colour
from .plan import BLUE, RED, TEAMS

SOOT = (0.02, 0.02, 0.022)
YELLOW = (0.8, 0.46, 0.03)
# Each has a colour, a roughness and how metallic it is.
PLAIN: dict[str, tuple[Colour, float, float]] = {
    "Steel": ((0.075, 0.1, 0.115), 0.45, 0),
    "Machine green": ((0.09, 0.26, 0.23), 0.4, 0),
    "Bright steel": ((0.6, 0.62, 0.65), 0.35, 0.55),
    "Copper": ((0.8, 0.38, 0.18), 0.35, 0.6),
    "Brass": ((0.8, 0.56, 0.2), 0.35, 0.7),
    "Safety yellow": (YELLOW, 0.5, 0),
    "White paint": ((0.8, 0.78, 0.72), 0.6, 0),
    "Wood": ((0.42, 0.24, 0.1), 0.8, 0),
    "Dark wood": ((0.2, 0.09, 0.035), 0.6, 0),
    "Soot": (SOOT, 0.9, 0),
}
GLOWING: dict[str, tuple[Colour, float]] = {
    "Lamp glow": ((1, 0.76, 0.46), 9),
    "Amber glow": ((1, 0.2, 0.02), 2.6),
    "Green glow": ((0.1, 1, 0.3), 2),
}


def side_colour(name: str, red: Colour, blue: Colour) -> None:
    """A node group that is red in the west and blue in the east, so both halves share meshes."""
    tree = bpy.data.node_groups.new(name, "ShaderNodeTree")
    tree.interface.new_socket("Color", in_out="OUTPUT", socket_type="NodeSocketColor")
    nodes = Nodes(tree)
    east = nodes.math("GREATER_THAN", nodes.split(nodes.geometry("Position"))[0], 0)
    nodes.node("NodeGroupOutput", {0: nodes.mix(red, blue, east)})
    nodes.arrange()


def group(nodes: Nodes, name: str) -> Any:
    return nodes.node("ShaderNodeGroup", node_tree=bpy.data.node_groups[name]).outputs[0]


def start(name: str, swatch: Colour, *, collide: bool = True) -> Nodes:
    """`swatch` is its colour in Blender's solid view."""
    material, nodes = materials.start(name, collide=collide)
    material.diffuse_color = (*swatch, 1)
    return nodes


def finish(nodes: Nodes, colour: Any, roughness: Any, metallic: float = 0) -> None:
    inputs = {"Roughness": roughness, "Metallic": metallic, "Specular IOR Level": 0.4}
    materials.finish(nodes, colour, inputs)


def glow(nodes: Nodes, colour: Any, strength: float, base: Any = SOOT) -> None:
    materials.finish(nodes, base, {"Emission Color": colour, "Emission Strength": strength})


def noise(nodes: Nodes, scale: float, detail: float = 2) -> Any:
    inputs = {"Vector": nodes.geometry("Position"), "Scale": scale, "Detail": detail}
    return nodes.node("ShaderNodeTexNoise", inputs | {"Roughness": 0.62}).outputs[0]


def stained(nodes: Nodes, colour: Any, stains: Any, darkest: float) -> Any:
    return nodes.tint(colour, nodes.ramp(stains, [(0.32, (darkest,) * 3), (0.62, (1, 1, 1))]))


def courses(
    nodes: Nodes, at: Any, size: tuple[float, float, float], *colours: Colour, offset: float = 0.5
) -> Any:
    """`size` is a brick's width and height and half a joint. The last colour is the joints'."""
    keys = ("Brick Width", "Row Height", "Mortar Size", "Color1", "Color2", "Mortar")
    inputs = {"Vector": at, "Scale": 1} | dict(zip(keys, (*size, *colours), strict=True))
    return nodes.node("ShaderNodeTexBrick", inputs, offset=offset).outputs["Color"]


def brick() -> None:
    """Its foot is painted: dark in the middle of the map, and in each base the team's colour."""
    nodes = start("Brick", (0.5, 0.43, 0.34))
    x, y, z = nodes.split(nodes.geometry("Position"))
    along = nodes.join(nodes.math("ADD", x, y), z)
    bond = courses(nodes, along, (0.5, 0.2, 0.01), (1, 1, 1), (0.76, 0.72, 0.68), (0.55,) * 3)
    in_base = nodes.math("GREATER_THAN", nodes.math("ABSOLUTE", x), 12.99)
    dado = nodes.mix((0.09, 0.19, 0.18), group(nodes, "Team paint"), in_base)
    colour = nodes.mix(dado, (0.8, 0.78, 0.72), nodes.math("GREATER_THAN", z, 1.4))
    colour = nodes.mix(colour, (0.62, 0.55, 0.45), nodes.math("GREATER_THAN", z, 1.6))
    finish(nodes, stained(nodes, nodes.tint(colour, bond), noise(nodes, 0.4, 3), 0.62), 0.85)


def slabs(name: str, side: float, light: Colour, dark: Colour, metallic: float) -> None:
    nodes = start(name, light)
    at, stains = nodes.geometry("Position"), noise(nodes, 0.55, 4)
    colour = courses(nodes, at, (side, side, 0.015), light, dark, (0.04,) * 3, offset=0)
    roughness = nodes.math("MULTIPLY_ADD", stains, 0.5, 0.2)
    finish(nodes, stained(nodes, colour, stains, 0.7), roughness, metallic)


def hazard() -> None:
    nodes = start("Hazard stripes", YELLOW)
    inputs = {"Vector": nodes.geometry("Position"), "Scale": 1.3}
    wave = nodes.node("ShaderNodeTexWave", inputs, bands_direction="DIAGONAL").outputs[1]
    finish(nodes, nodes.mix(SOOT, YELLOW, nodes.rise(0.45, 0.55, wave)), 0.6)


def molten() -> None:
    nodes = start("Molten iron", (1, 0.35, 0.03), collide=False)
    heat = [(0.3, (0.4, 0.02, 0.002)), (0.5, (1, 0.11, 0.006)), (0.72, (1, 0.3, 0.04))]
    glow(nodes, nodes.ramp(noise(nodes, 2.2), heat), 4)


def hot_iron() -> None:
    """It glows where it looks down, as the bottom of a full ladle does."""
    nodes = start("Hot iron", (0.5, 0.1, 0.02))
    down = nodes.rise(0, -1, nodes.split(nodes.geometry("Normal"))[2])
    heat = nodes.math("MULTIPLY", down, nodes.math("ADD", noise(nodes, 3), 0.4))
    colours = [(0.05, (0, 0, 0)), (0.4, (0.3, 0.012, 0.001)), (0.9, (1, 0.16, 0.01))]
    glow(nodes, nodes.ramp(heat, colours), 2.5, (0.1, 0.08, 0.075))


def add_materials() -> None:
    side_colour("Team paint", RED.paint, BLUE.paint)
    side_colour("Team glow", RED.glow, BLUE.glow)
    for name, (colour, roughness, metallic) in PLAIN.items():
        finish(start(name, colour), colour, roughness, metallic)
    for name, (colour, strength) in GLOWING.items():
        glow(start(name, colour, collide=False), colour, strength)
    nodes = start("Team paint", (0.4, 0.1, 0.45))
    finish(nodes, stained(nodes, group(nodes, "Team paint"), noise(nodes, 0.8), 0.75), 0.55)
    nodes = start("Team glow", (0.8, 0.3, 0.9), collide=False)
    glow(nodes, group(nodes, "Team glow"), 5)
    # A flag is carried into the other half, and must keep its colour there.
    for team in TEAMS:
        glow(start(f"{team.name} cloth", team.paint), team.glow, 0.45, team.paint)
    for name, colour, metallic in (
        ("Concrete", (0.48, 0.465, 0.44), 0),
        ("Cast iron", (0.23, 0.19, 0.17), 0.2),
    ):
        nodes = start(name, colour)
        finish(nodes, stained(nodes, colour, noise(nodes, 0.9, 3), 0.6), 0.6, metallic)
    brick()
    slabs("Floor slabs", 2, (0.33, 0.32, 0.305), (0.25, 0.25, 0.245), 0)
    slabs("Deck plate", 1, (0.27, 0.3, 0.32), (0.2, 0.22, 0.24), 0.2)
    hazard()
    molten()
    hot_iron()
