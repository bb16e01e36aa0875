"""One level of boxes that has every `hulken_*` property, and the layout of the archived types."""

from pathlib import Path

import bpy
import numpy as np
import programs
import scenes
from faults.model import model
from faults.table import proxy, water
from frozen import SHAPES, layout
from wiring import node, role

SETTINGS = """scenes = "levels"
dummy = "model.blend"
cache_megabytes = 10

[rules]
look = "error"
house = "off"
image-packed = "off"
"""
SENSORS = ("entered", "left", "occupied", "used", "shot", "touched", "timer")
CONTROLLERS = ("and", "or", "not", "once", "delay", "count")


def _scenery():
    ground = scenes.material("Ground", roughness=1)
    scenes.texture(ground, scenes.picture("ground.png", np.full((256, 256, 3), (40, 160, 80))))
    image = ground.node_tree.nodes["Image Texture"].image
    image.filepath_raw = "//ground.png"
    image.pack()
    Path(bpy.path.abspath("//ground.png")).unlink()
    scenes.square(side=60, material=ground)
    leaf = scenes.material("Leaf", base_color=(1, 0, 0, 1))
    leaf["hulken_collide"] = False
    scenes.box("Bush", (0, 10, 1), (2, 2, 2), leaf)
    proxy(scenes.box("Trunk", (0, 10, 1), (0.5, 0.5, 2)))
    water(at=(20, -20, 1))
    scenes.light()
    scenes.light("SPOT", 50, (-20, -20, 4))
    role(bpy.context.scene.world, sky_ambient=(0.1, 0.2, 0.3), ground_ambient=(0.1, 0.1, 0.1))
    role(bpy.context.scene.world, fog_density=0.01)
    node("Dummy", (-5, 5, 2), dummy=True)
    for at, shape in enumerate(SHAPES):
        scenes.rigid_body(scenes.box(shape, (3 + 2 * at, 0, 0.6)), shape=shape)


def logic():
    """Every sensor, controller and actuator. The push wants a body named BOX."""
    sensors = [node(kind, (-20 + 3 * at, 20, 1), sensor=kind) for at, kind in enumerate(SENSORS)]
    four = dict(zip(("input", "input_2", "input_3", "input_4"), sensors, strict=False))
    gates = [node(kind, controller=kind, **four) for kind in CONTROLLERS]
    door = scenes.box("Door", (-10, 0, 1))
    node("move", (-10, 0, 3), actuator="move", input=sensors[2], target=door, seconds=0.5, wait=1)
    node("hurt", actuator="hurt", input=sensors[0], amount=7)
    node("heal", actuator="heal", input=sensors[4])
    node("teleport", (0, -5, 0.5), actuator="teleport", input=sensors[5])
    node("push", actuator="push", input=gates[0], target=bpy.data.objects["BOX"])
    node("message", actuator="message", input=sensors[6], text="Hello")
    role(scenes.box("Flask", (0, -10, 0.5), (0.3, 0.3, 0.3)), pickup=True)
    node("Guide", (-3, -3, 0), character="guide", text="door: Stand on the plate.")
    table = "patrol 60 walk patrol patrol | fall 1 limp fall return | return 1 stand return patrol"
    node("Guard", (25, 25, 0), character="guard", states=table)


def write(project):
    scenes.new_level()
    scenes.save(project / "model.blend")
    model()
    scenes.save()
    (project / "level.blend.md").unlink()
    (project / "bake.toml").write_text(SETTINGS)
    scenes.new_level()
    scenes.save(project / "levels/level.blend")
    _scenery()
    logic()
    scenes.save()
    programs.run("bake", project)
    (project / "layout.txt").write_text(layout())
