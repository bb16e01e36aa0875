"""Times the way from Blender into the game, beside its floor and its peer. `tools/bench` runs it.

The floor starts Blender, opens the file, and reads each rendered mesh and instance once. The peer
is Blender's glTF exporter and then gltfpack.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from tools import (
    big_level,
    editing_bench,
    light_bench,
    motion_bench,
    navigation_bench,
    nginx,
    rooms_level,
)

_FLOOR = """
import bpy, numpy, os, sys
from blender_addon.bridge.rendering import visit_render
def read(graph):
    seen = set()
    for each in graph.object_instances:
        each.matrix_world.copy()
        if each.object.type == 'MESH' and (mesh := each.object.data).as_pointer() not in seen:
            seen.add(mesh.as_pointer())
            for items, field, width, kind in (
                (mesh.attributes['position'].data, 'vector', 3, 'f4'),
                (mesh.attributes['.corner_vert'].data, 'value', 1, 'i4'),
                (mesh.loop_triangles, 'loops', 3, 'u4'), (mesh.corner_normals, 'vector', 3, 'f4'),
                *((layer.uv, 'vector', 2, 'f4') for layer in mesh.uv_layers[:1]),
            ):
                items.foreach_get(field, numpy.empty(len(items) * width, kind))
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
visit_render(bpy.context.scene, bpy.context.view_layer, read)
os._exit(0)
"""
_PEER = """
import bpy, os, sys
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
bpy.ops.export_scene.gltf(filepath=sys.argv[1] + '.glb', export_apply=True, use_renderable=True)
os.execvp('gltfpack', ['gltfpack', '-i', sys.argv[1] + '.glb', '-o', sys.argv[1] + '.packed.glb'])
"""
_SCRATCH = tempfile.TemporaryDirectory()


def _run(*command: object) -> tuple[float, float]:
    """Seconds, and the peak megabytes of the largest process."""
    with tempfile.NamedTemporaryFile("r") as peak:
        start = time.perf_counter()
        words = map(str, ("/usr/bin/time", "-f", "%M", "-o", peak.name, *command))
        subprocess.run(list(words), capture_output=True, check=True)
        return time.perf_counter() - start, int(peak.read()) / 1000


def _table(runs: int, works: dict[str, Callable[[], tuple[float, float]]]) -> None:
    """Prints each median beside the first. They take turns, so that a slow spell slows them all."""
    rounds = [[work() for work in works.values()] for _ in range(runs)]
    columns = list(zip(*rounds, strict=True))
    medians = [statistics.median(seconds for seconds, _ in column) for column in columns]
    for name, seconds, column in zip(works, medians, columns, strict=True):
        peak = max(megabytes for _, megabytes in column)
        print(f"  {name:18} {seconds:7.3f} s  {seconds / medians[0]:6.3f} x  {peak:5.0f} MB")


def _baked() -> Path:
    """The benchmark's own folder, since it is emptied for each cold bake."""
    return Path(_SCRATCH.name, "baked")


def _bake(programs: Path, level: Path) -> tuple[float, float]:
    return _run(programs / "bake", level, "--out", _baked())


def _cold(programs: Path, level: Path) -> tuple[float, float]:
    shutil.rmtree(_baked(), ignore_errors=True)
    return _bake(programs, level)


def _cold_to_level(programs: Path, level: Path) -> tuple[float, float]:
    """Until the level is published, which is before its routes and its light."""
    seconds, megabytes = _cold(programs, level)
    return seconds - (time.time() - (_baked() / "manifest.json").stat().st_mtime), megabytes


def _shared(programs: Path, level: Path, runs: int) -> None:
    """A machine with no cache of its own, after another has filled the team's."""
    with tempfile.TemporaryDirectory() as folder, nginx.serving(Path(folder)) as url:
        os.environ["HULKEN_SHARED_CACHE"] = f"{url}/hulken"
        print(f"  The first machine takes {_cold(programs, level)[0]:.1f} s")
        floor = partial(_run, sys.executable, "-c", _FLOOR, level)
        _table(runs, {"floor": floor, "a fresh machine": partial(_cold, programs, level)})


def _frames(programs: Path) -> None:
    writers: dict[str, Callable[[Path], Path]] = {
        "100 rooms": rooms_level.write,
        "Scale 10": partial(big_level.write, triangles=10, instances=10),
    }
    for name, write in writers.items():
        with tempfile.TemporaryDirectory() as folder:
            level = write(Path(folder))
            _cold(programs, level)
            print(name, flush=True)
            bench = ["cargo", "bench", "--quiet", "--locked", "-p", "runtime", "--bench", "frame"]
            subprocess.run([*bench, "--", str(_baked())], check=True)


def _bakes(programs: Path, level: Path, runs: int, *, peer: bool) -> None:
    serve = ("--baked", _baked(), "--bind", "127.0.0.1", "--port", 0, "--ticks", 1)
    works: dict[str, Callable[[], tuple[float, float]]] = {
        "floor": partial(_run, sys.executable, "-c", _FLOOR, level),
        "peer": partial(_run, sys.executable, "-c", _PEER, level),
        "cold, to the level": partial(_cold_to_level, programs, level),
        "cold, with routes": partial(_cold, programs, level),
        "nothing changed": partial(_bake, programs, level),
        "server, one tick": partial(_run, programs / "hulken-server", *serve),
    }
    if not peer:
        del works["peer"]
    _table(runs, works)


def _growth(programs: Path, runs: int) -> None:
    """Cold bakes with ten times as much of one thing."""
    with tempfile.TemporaryDirectory() as folder:
        levels = {
            name: big_level.write(Path(folder, name), *sizes)
            for name, sizes in (
                ("as it is", (1, 1, 1)),
                ("triangles x 10", (10, 1, 1)),
                ("instances x 10", (1, 10, 1)),
                ("textures x 10", (1, 1, 10)),
            )
        }
        print("Growth")
        _table(
            runs, {name: partial(_cold_to_level, programs, level) for name, level in levels.items()}
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder of the programs and the module")
    parser.add_argument("--scales", type=float, nargs="*", default=[1, 10])
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--level", type=Path, help="time this .blend instead")
    parser.add_argument("--no-peer", action="store_true")
    parser.add_argument("--growth", action="store_true", help="also grow one thing at a time")
    parser.add_argument("--light", action="store_true", help="time bounced light instead")
    parser.add_argument("--motion", action="store_true", help="time keyframes and skins instead")
    parser.add_argument("--navigation", action="store_true", help="time routes and bots instead")
    parser.add_argument("--frames", action="store_true", help="time culling and encoding instead")
    parser.add_argument("--shared", action="store_true", help="time --level from a shared cache")
    arguments = parser.parse_args()
    if arguments.shared and not arguments.level:
        parser.error("--shared needs --level")
    programs = arguments.programs
    sys.path.insert(0, str(programs))
    os.environ |= {"HULKEN_BLENDER": sys.executable, "OPENBLAS_NUM_THREADS": "1"}
    if arguments.light:
        light_bench.run(programs, arguments.level or light_bench.FIRST_MAP)
        return
    if arguments.navigation:
        level = (arguments.level or light_bench.FIRST_MAP).resolve()
        navigation_bench.run(programs, level, arguments.runs)
        return
    if arguments.motion:
        motion_bench.run(programs)
        return
    if arguments.frames:
        _frames(programs)
        return
    if arguments.shared:
        _shared(programs, arguments.level, arguments.runs)
        return
    for scale in [1] if arguments.level else arguments.scales:
        with tempfile.TemporaryDirectory() as folder:
            level = arguments.level or big_level.write(Path(folder), scale, scale)
            print(arguments.level or f"Scale {scale:g}", flush=True)
            _bakes(programs, level, arguments.runs, peer=not arguments.no_peer)
            floor = partial(_run, sys.executable, "-c", _FLOOR, level)
            editing_bench.run(programs, level, lambda floor=floor: floor()[0])  # type: ignore[misc]
    if arguments.growth:
        _growth(programs, arguments.runs)


if __name__ == "__main__":
    main()
