"""Times navigation: a cold build, a rebuild after a moved wall, bots' thinking and a playtest.
`tools/bench --navigation` runs this."""

import json
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import bpy

PLAYTEST_SECONDS = 600
# In metres.
WALL = (4.0, 0.3, 3.0)
STEP = 0.6


def _bake(programs: Path, level: Path, *flags: str) -> Any:
    command = [str(programs / "bake"), str(level), "--draft", "--json", *flags]
    done = subprocess.run(command, check=True, capture_output=True, text=True)
    return json.loads(done.stdout)["scenes"][level.stem]["navigation"]


def _places_for_walls() -> dict[str, Any]:
    """Beside the first spawn and the first pickup, which is where levels are most built up."""
    objects = sorted(bpy.context.scene.objects, key=lambda each: each.name)
    places = {}
    for key in ("spawn", "pickup"):
        if marked := [each for each in objects if each.get(f"hulken_{key}")]:
            places[f"by the first {key}"] = marked[0].matrix_world.translation.copy()
    return places


def _rebuilds(programs: Path, level: Path, runs: int) -> None:
    bpy.ops.wm.open_mainfile(filepath=str(level))
    for where, place in _places_for_walls().items():
        bpy.ops.mesh.primitive_cube_add(
            size=1, scale=WALL, location=(place.x, place.y + 1.5, place.z)
        )
        wall = bpy.context.object
        results = []
        for _ in range(runs + 1):
            wall.location.x += STEP
            bpy.ops.wm.save_mainfile()
            results.append(_bake(programs, level))
        seconds = statistics.median(each["seconds"] for each in results[1:])
        tiles = max(each["new_tiles"] for each in results[1:])
        print(f"  a wall moved {where}: {seconds:.2f} s, up to {tiles} new tiles", flush=True)
        bpy.data.objects.remove(wall)


def run(programs: Path, source: Path, runs: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        # The first map links files from the folders beside its own.
        root = source.parent.parent if source.parent.name == "scenes" else source.parent
        shutil.copytree(root, Path(folder, "level"), ignore=shutil.ignore_patterns("baked"))
        level = Path(folder, "level", source.relative_to(root))
        bpy.ops.wm.open_mainfile(filepath=str(level))
        # Bounced light would only make the bakes slow.
        bpy.context.scene.eevee.use_raytracing = False
        for probe in [each for each in bpy.data.objects if each.type == "LIGHT_PROBE"]:
            bpy.data.objects.remove(probe)
        bpy.ops.wm.save_mainfile()

        colds = [_bake(programs, level, "--force") for _ in range(runs)]
        seconds = statistics.median(each["seconds"] for each in colds)
        sizes = ", ".join(f"{colds[0][key]} {key}" for key in ("tiles", "polygons", "links"))
        print(f"{source.name}: {sizes}\n  cold: {seconds:.2f} s", flush=True)

        baked = str(level.with_name("baked"))
        started = time.perf_counter()
        playtest = [str(programs / "bake"), "playtest", baked, "--seconds", str(PLAYTEST_SECONDS)]
        subprocess.run(playtest, check=True, capture_output=True)
        speed = PLAYTEST_SECONDS / (time.perf_counter() - started)
        print(f"  a playtest of 8 bots: {speed:.0f} times real time", flush=True)
        bench = ["cargo", "bench", "--quiet", "--locked", "--workspace", "--bench", "bots"]
        subprocess.run([*bench, "--", baked], check=True)
        _rebuilds(programs, level, runs)
