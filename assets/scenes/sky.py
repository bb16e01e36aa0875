"""The first map's afternoon: a sun in the south-west, and a sky with fair-weather clouds."""

from ..kit import objects
from ..kit.nodes import Nodes

TOWARD_SUN = (-0.68, -0.47, 0.563)
GRADIENT = (
    (0, (0.62, 0.75, 0.86)),
    (0.1, (0.42, 0.63, 0.86)),
    (0.35, (0.17, 0.39, 0.79)),
    (1, (0.06, 0.2, 0.6)),
)


def add_sky() -> None:
    objects.sun(TOWARD_SUN, (1, 0.9, 0.72), 3.5)
    nodes = Nodes(objects.world((0.44, 0.52, 0.7), (0.36, 0.32, 0.27), 0.0009).node_tree)
    way = nodes.node("ShaderNodeTexCoord").outputs["Generated"]
    up = nodes.math("MAXIMUM", nodes.split(way)[2], 0)

    # Where the view meets a layer of cloud, which curves down toward the horizon.
    layer = nodes.vector("DIVIDE", way, nodes.math("ADD", up, 0.3))
    thickness, sunward = (
        nodes.node(
            "ShaderNodeTexNoise",
            {
                "Vector": nodes.vector("MULTIPLY_ADD", layer, (1, 1, 2), shift),
                "Scale": 1.5,
                "Detail": 6,
                "Roughness": 0.55,
            },
        ).outputs[0]
        for shift in ((3, 1, 0), (2.97, 0.97, 0.08))
    )
    light = nodes.rise(-0.06, 0.04, nodes.math("SUBTRACT", thickness, sunward))
    cloud = nodes.mix((0.66, 0.72, 0.84), (1, 0.97, 0.92), light)
    cover = nodes.math("MULTIPLY", nodes.rise(0.53, 0.62, thickness), nodes.rise(0.02, 0.14, up))
    colour = nodes.mix(nodes.ramp(up, GRADIENT), cloud, cover)

    facing = nodes.node("ShaderNodeVectorMath", {0: way, 1: TOWARD_SUN}, operation="DOT_PRODUCT")
    nearness = nodes.rise(0, 1, facing.outputs["Value"])
    for sharpness, glow in ((14, (0.3, 0.23, 0.1)), (700, (2, 1.8, 1.3))):
        colour = nodes.mix(colour, glow, nodes.math("POWER", nearness, sharpness), "ADD")
    nodes.feed(nodes.tree.nodes["Background"].inputs["Color"], colour)
    nodes.arrange()
