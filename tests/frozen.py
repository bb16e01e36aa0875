"""Writes a small project that uses all that can be stored, to be kept as one version's witness."""

import re
import shutil
import sys
import tempfile
from pathlib import Path

import bpy
import numpy as np
import programs
import scenes
from faults.model import model
from faults.table import proxy, water
from wiring import node, role

FOLDER = Path(__file__).with_name("frozen")
SETTINGS = """scenes = "levels"
dummy = "model.blend"
cache_megabytes = 10

[rules]
look = "error"
house = "off"
image-packed = "off"
"""
SHAPES = ("BOX", "SPHERE", "CAPSULE", "CYLINDER", "CONVEX_HULL")
SENSORS = ("entered", "left", "occupied", "used", "shot", "touched", "timer")
CONTROLLERS = ("and", "or", "not", "once", "delay", "count")


def layout():
    """The fields and variants of every type that goes into an archive."""
    pattern = r"#\[derive\([^)]*(?:rkyv::Archive|Pod)[^)]*\)\]\n(.*?^\})|^(pub type Transform .*?;)"
    found = []
    for file in sorted((programs.ROOT / "schemas/src").glob("*.rs")):
        source = re.sub(r"^ *(//|#\[serde).*\n", "", file.read_text(), flags=re.M)
        found += map("".join, re.findall(pattern, source, re.M | re.S))
        found += re.findall(
            r"^pub const (?:LEVELS|FIXED|OPEN_EDGE|VIEW_TABLE_\w+):.*", source, re.M
        )
    return "".join(sorted(" ".join(each.replace("pub ", "").split()) + "\n" for each in found))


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


def _logic():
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
    _logic()
    scenes.save()
    programs.run("bake", project)
    shutil.rmtree(project / "baked/.cache")
    (project / "layout.txt").write_text(layout())


if __name__ == "__main__":
    # A .blend remembers where it was saved.
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder))
        shutil.copytree(folder, FOLDER / sys.argv[1])
