"""Bakes the levels of the `motion` benchmark, and runs it. `tools/bench --motion` runs this."""

import math
import subprocess
import tempfile
from pathlib import Path

import bpy

from tools import mannequin

OBJECTS = 500


def _save(path: Path) -> None:
    bpy.context.scene.view_settings.view_transform = "Standard"
    bpy.ops.wm.save_as_mainfile(filepath=str(path))


def _level(*, moves: bool) -> None:
    """Boxes that hang in rows ahead of the spawn. Each has an action of its own."""
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.mesh.primitive_plane_add(size=200)
    bpy.ops.object.light_add(type="SUN", rotation=(0.5, 0, 0))
    bpy.ops.object.empty_add(location=(0, 0, 0.1))
    bpy.context.object["hulken_spawn"] = True
    bpy.ops.mesh.primitive_cube_add(size=0.5, location=(0, -5, 0.25))
    mesh = bpy.context.object.data
    for number in range(OBJECTS):
        box = bpy.data.objects.new("Box", mesh)
        bpy.context.scene.collection.objects.link(box)
        box.location = (number % 25 - 12, 20 + number // 25, 4)
        for frame in (1, 100, 250) if moves else ():
            box.location.z = 4 + math.sin(number + frame)
            box.rotation_euler = (frame / 50, number, 0)
            box.keyframe_insert("location", frame=frame)
            box.keyframe_insert("rotation_euler", frame=frame)


def write(project: Path) -> None:
    (project / "bake.toml").write_text('dummy = "mannequin.blend"\n')
    bpy.ops.wm.read_homefile(use_empty=True)
    mannequin.add(bpy.data.materials.new("Skin"))
    _save(project / "mannequin.blend")
    for name in ("still", "moving"):
        _level(moves=name == "moving")
        _save(project / f"{name}.blend")


def run(programs: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder)
        write(project)
        levels = [project / f"{name}.blend" for name in ("still", "moving")]
        subprocess.run([programs / "bake", *levels], check=True)
        bench = ["cargo", "bench", "--locked", "-p", "runtime", "--bench", "motion"]
        subprocess.run([*bench, "--", str(project / "baked")], check=True)
