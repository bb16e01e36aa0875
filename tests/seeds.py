"""Writes the inputs that the fuzzers start from, a folder for each."""

import json
import shutil
import struct
import sys
import tempfile
from pathlib import Path

import bpy
import frozen
import gltf
import programs
import scenes
from test_import_dummy import humanoid

from blender_addon.bridge.extract import extract


def _facts(blend):
    import hulken_bake

    bpy.ops.wm.open_mainfile(filepath=str(blend))
    for image in bpy.data.images:
        # Encoding it would take most of each run.
        image.scale(8, 8)
        image.pack()
    frames = []

    def send(buffer):
        data = bytes(memoryview(buffer))
        frames.append(b"B" + struct.pack("<Q", len(data)) + data)
        return len(frames) - 1

    report = extract(json.loads(hulken_bake.Bake(blend).wishes()), send)
    return b"".join(frames) + json.dumps(report, separators=(",", ":")).encode()


def _light():
    """The light file of one box."""
    with tempfile.TemporaryDirectory() as folder:
        scenes.new_level()
        scenes.box(size=(0.1, 0.1, 0.1))
        bpy.context.scene.eevee.use_raytracing = True
        scenes.save(Path(folder, "level.blend"))
        programs.bake_open_scene()
        return next(Path(folder).rglob("*.hbl")).read_bytes()


def write(folder):
    project = frozen.FOLDER / "1"
    shutil.copytree(project / "baked", folder / "archive", dirs_exist_ok=True)
    (folder / "archive/manifest.json").unlink()
    (folder / "archive/light.hbl").write_bytes(_light())
    (folder / "facts").mkdir(exist_ok=True)
    for blend in project.rglob("*.blend"):
        (folder / "facts" / blend.stem).write_bytes(_facts(blend))
    model = gltf.Model()
    texture = model.texture([[(255, 0, 0, 255), (0, 0, 255, 0)]], wrapS=33071)
    texture["extensions"] = {"KHR_texture_transform": {"scale": [2, 2], "rotation": 1}}
    surface = {"baseColorTexture": texture, "roughnessFactor": 0.5}
    material = {"pbrMetallicRoughness": surface, "normalTexture": texture, "alphaMode": "MASK"}
    model.tile(material=material, COLOR_0=[(1, 1, 1, 1)] * 4).tile(x=2)
    for name in ("tiles.gltf", "tiles.glb"):
        model.write(folder / "gltf" / name)
    humanoid().write(folder / "gltf/humanoid.glb")
    programs.run("shake", "datagrams", folder / "datagrams", 0)


if __name__ == "__main__":
    write(Path(sys.argv[1]))
