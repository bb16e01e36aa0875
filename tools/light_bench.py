"""Times bounced light, beside one picture by Cycles. `tools/bench --light` runs it."""

import json
import os
import subprocess
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path
from typing import Any

import bpy
from mathutils import Vector

from blender_addon.bridge import photograph
from blender_addon.bridge.extract import extract_in_memory

FIRST_MAP = Path(__file__).resolve().parent.parent / "assets/scenes/first_map.blend"


def _publish(level: Path, out: Path) -> Any:
    """Bakes the open scene as a draft, all but its light."""
    module = import_module("hulken_bake")
    job = module.Bake(level, out=out, draft=True)
    module._Session(sys.executable).bake(job, *extract_in_memory(json.loads(job.wishes())))
    return job


def _trace(name: str, job: Any, *, rough: bool = False) -> None:
    lit = json.loads(job._trace_light(rough=rough))
    millions, new, seconds = lit["rays"] / 1e6, lit["new_rays"] / 1e6, lit["seconds"]
    rays = f"{new:5.1f} of {millions:4.1f} million rays traced, {new / seconds:4.1f} a second"
    print(f"  {name:18} {seconds:6.2f} s  {lit['bytes'] / 1e6:5.1f} MB  {rays}", flush=True)


def _move_one_thing(near: Vector) -> None:
    def is_scenery(each: Any) -> bool:
        is_drawn = each.type == "MESH" or each.instance_collection
        return bool(is_drawn and not each.rigid_body and max(each.dimensions) < 5)

    things = filter(is_scenery, bpy.context.scene.objects)
    min(things, key=lambda each: (each.location - near).length).location.x += 0.3


def _repeat(size: Vector) -> None:
    """Adds nine copies of all but the suns, side by side."""
    scene = bpy.context.scene
    whole = bpy.data.collections.new("Whole")
    for each in scene.objects:
        if each.type != "LIGHT" or each.data.type != "SUN":
            whole.objects.link(each)
    for number in range(1, 10):
        copy = bpy.data.objects.new("Copy", None)
        copy.instance_type, copy.instance_collection = "COLLECTION", whole
        copy.location = (number % 3 * (size.x + 2), number // 3 * (size.y + 2), 0)
        scene.collection.objects.link(copy)


def run(programs: Path, level: Path) -> None:
    bpy.ops.wm.open_mainfile(filepath=str(level))
    bpy.context.scene.eevee.use_raytracing = True
    print(f"{level.name}, on {os.process_cpu_count()} cores")
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "once")
        job = _publish(level, out)
        _trace("rough", job, rough=True)
        _trace("final", job)
        command = (programs / "bake", "inspect", out, "--json")
        baked = json.loads(subprocess.check_output(command))["scenes"][level.stem]
        eye = Vector(baked["spawns"][0]["position"]) + Vector((0, 0, 1.65))
        low, high = map(Vector, baked["bounds"])

        start = time.perf_counter()
        # That is 128 samples for Cycles.
        photograph.render(eye, (0, 0, eye.z - 0.1), 70, (320, 200), samples=32, engine="cycles")
        print(f"  {'one Cycles picture':18} {time.perf_counter() - start:6.2f} s", flush=True)

        _move_one_thing(eye)
        _trace("one thing moved", _publish(level, out))
        _repeat(high - low)
        _trace("ten times the area", _publish(level, Path(folder, "ten times")))
