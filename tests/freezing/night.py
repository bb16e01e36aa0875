"""Every kind of lamp, each over a post of its own, under a plain World and Standard."""

import bpy
import scenes
from likeness import feed
from wiring import role

VIEWS = {
    "above": "--size=192x128 --eye=0,0,12 --look-at=0,0,0 --fov=53",
    "across": "--size=192x120 --eye=0,-11,4 --look-at=0,0,0.5",
}
SPOT = {"kind": "SPOT", "energy": 300, "spot_size": 1.5}
POINT = {"kind": "POINT", "energy": 200}
LAMPS = (
    POINT | {"color": (1, 0.5, 0.2), "shadow_soft_size": 0.15},
    POINT | {"color": (0.2, 1, 0.3), "shadow_soft_size": 0.15, "use_soft_falloff": False},
    POINT | {"use_shadow": False, "use_custom_distance": True, "cutoff_distance": 4},
    SPOT | {"color": (0.3, 0.5, 1), "spot_blend": 0.05, "use_soft_falloff": False},
    SPOT | {"color": (1, 0.3, 1), "spot_blend": 0.8, "use_shadow": False},
    SPOT | {"color": (1, 1, 0.3), "diffuse_factor": 0.4, "specular_factor": 2},
)


def build():
    world = bpy.context.scene.world
    feed(world.node_tree.nodes["Background"], {"Color": (0.02, 0.03, 0.1, 1)})
    role(world, sky_ambient=(0.01, 0.02, 0.05), ground_ambient=(0.12, 0.02, 0.01))
    grey = scenes.material("Grey", base_color=(0.6, 0.6, 0.6, 1), roughness=0.6)
    scenes.square(side=20, material=grey)
    for at, settings in enumerate(LAMPS):
        x, y = 6 * (at % 3 - 1), 3 - 6 * (at // 3)
        scenes.box("Post", (x + 0.7, y, 0.7), (0.6, 1.2, 1.4), grey)
        lamp = scenes.light(at=(x - 0.5, y, 3), **settings)
        lamp.rotation_euler.y = -0.2
