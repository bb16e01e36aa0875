"""The sun, the sky, the lamps, and the settings that give bounced light and a bloom."""

import bpy

from ...kit import objects
from ...kit.nodes import Nodes
from ...kit.objects import Point
from ...kit.palette import Colour, blend
from .plan import FURNACE, TEAMS

# It is nearly due south, so that neither team looks into it.
TOWARD_SUN = (0.1, -0.42, 0.9)
SKY = (0.9, 1.45, 2.5)
WARM = (1, 0.8, 0.58)
FIRE = (1, 0.4, 0.1)


def lamp(name: str, at: Point, colour: Colour, watts: float) -> None:
    light = bpy.data.lights.new(name, "POINT")
    light.color, light.energy, light.shadow_soft_size = colour, watts, 0.2
    objects.add(name, light, at)


def add_bloom() -> None:
    tree = bpy.data.node_groups.new("Bloom", "CompositorNodeTree")
    bpy.context.scene.compositing_node_group = tree
    tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
    nodes = Nodes(tree)
    picture = nodes.node("CompositorNodeRLayers").outputs["Image"]
    inputs = {"Image": picture, "Type": "Bloom", "Threshold": 1.2, "Strength": 0.6, "Size": 0.5}
    nodes.node("NodeGroupOutput", {0: nodes.node("CompositorNodeGlare", inputs).outputs[0]})
    nodes.arrange()


def add_lighting() -> None:
    objects.sun(TOWARD_SUN, (1, 0.9, 0.74), 9)
    bpy.data.objects["Sun"].location.z = 16
    bpy.data.lights["Sun"].angle = 0.012
    world = bpy.context.scene.world = bpy.data.worlds.new("World")
    world.node_tree.nodes["Background"].inputs["Color"].default_value = (*SKY, 1)
    for team in TEAMS:
        for room, at, colour, watts in (
            ("furnace", (*FURNACE.xy * 0.6, 1.7), FIRE, 330),
            ("flag room", (-21, 0, 5.6), blend(WARM, team.glow, 0.1), 680),
            ("locker room", (-22.5, -15.1, 2.6), WARM, 80),
            ("hall", (-8.5, 0, 6.4), blend(WARM, team.glow, 0.1), 330),
            ("mill", (0, -13.4, 4.1), WARM, 330),
            ("store", (-23.5, 13, 4.1), WARM, 240),
        ):
            lamp(f"{team.name} {room} lamp", team.place(at), colour, watts)
    volume = objects.add("Bounced light", bpy.data.lightprobes.new("Bounced light", "VOLUME"))
    volume.location.z, volume.scale = 6, (28, 18, 7)
    bpy.context.scene.view_settings.exposure = 0.1
    add_bloom()
