"""Every shape of lamp, standing and keyed, in a World volume and under bloom."""

import bpy
import scenes
from keyframes import key
from likeness import feed, node

from .parts import hum, match, paint

ABOVE = "--size=192x128 --eye=0,0,12 --look-at=0,0,0 --fov=53"
VIEWS = {"above": ABOVE, "later": f"{ABOVE} --time=0.75"}
AREA = {"kind": "AREA", "energy": 60, "size": 1.2, "size_y": 0.3}
SPOT = {"kind": "SPOT", "energy": 400, "spot_size": 1.2}
POINT = {"kind": "POINT", "energy": 150, "shadow_soft_size": 0.2}
LAMPS = (
    AREA | {"shape": "RECTANGLE", "color": (1, 0.5, 0.2)},
    AREA | {"shape": "ELLIPSE", "color": (0.2, 1, 0.3), "volume_factor": 3},
    SPOT | {"color": (0.3, 0.5, 1)},
    AREA | {"shape": "RECTANGLE", "color": (1, 0.3, 1), "normalize": False, "energy": 150},
    SPOT | {"color": (1, 1, 0.3), "use_shadow": False, "use_soft_falloff": False},
    POINT | {"color": (0.3, 1, 1)},
)


def mist(density, shadows):
    scene = bpy.context.scene
    scene.eevee.use_volumetric_shadows = shadows
    inputs = {"Color": (0.6, 0.8, 1, 1), "Density": density, "Anisotropy": 0.3}
    glow = {"Emission Color": (1, 0.3, 0.1, 1), "Emission Strength": 0.003}
    volume = node(scene.world, "VolumePrincipled", inputs | glow)
    feed(scene.world.node_tree.get_output_node("EEVEE"), {"Volume": volume})


def _bloom():
    scene = bpy.context.scene
    tree = scene.compositing_node_group = bpy.data.node_groups.new("Bloom", "CompositorNodeTree")
    tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
    render, glare = map(tree.nodes.new, ("CompositorNodeRLayers", "CompositorNodeGlare"))
    feed(glare, {"Image": render, "Type": "Bloom", "Threshold": 1.5, "Tint": (1, 0.6, 0.6, 1)})
    node(tree, "NodeGroupOutput", {0: glare})
    neon = paint(0, 0, 0, emission_color=(1, 0.2, 0.1, 1), emission_strength=40)
    scenes.box("Neon", (3, 0, 0.2), (0.8, 0.3, 0.3), neon)


def build():
    match("custom", warm_up=0)
    hum("NONE")
    bpy.context.scene.frame_end = 24
    mist(0.02, shadows=True)
    _bloom()
    grey = paint(0.6, 0.6, 0.6, roughness=0.5)
    scenes.square(side=20, material=grey)
    made = []
    for at, settings in enumerate(LAMPS):
        x, y = 6 * (at % 3 - 1), 3 - 6 * (at // 3)
        scenes.box("Post", (x + 0.7, y, 0.7), (0.6, 1.2, 1.4), grey)
        made.append(scenes.light(at=(x - 0.5, y, 3), **settings))
    _, _, squeezed, area, spot, point = made
    squeezed.scale.x = 0.4
    key(area.data, "color", {1: (1, 0.3, 1), 24: (1, 0, 0)})
    key(spot.data, "spot_size", {1: 0.5, 24: 1.5})
    key(point, "location", {1: 5, 24: 8.5}, index=0)
