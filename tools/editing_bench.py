"""Times an edit's way into a running game, through the add-on: by Live, and by the Bake button."""

import os
import queue
import signal
import statistics
import subprocess
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy
import addon_utils

_EDITS = 15
_PATIENCE = 120


class _Game:
    def __init__(self, programs: Path, baked: Path, name: str) -> None:
        # A tiny window, since one that is drawn in software takes the cores that are being timed.
        options = ("--bind", "127.0.0.1", "--port", "0", "--size", "32x20", "--map", name)
        view = ("--start-at=0,-8,1.7", "--look-at=0,-8,9")
        command = [str(programs / "hulken"), "--baked", str(baked), *options, *view]
        settings = baked / "settings" / "hulken"
        settings.mkdir(parents=True, exist_ok=True)
        (settings / "settings.toml").write_text("frame_cap = 60\n")
        env = os.environ | {"XDG_CONFIG_HOME": str(settings.parent)}
        self.process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=env)
        self._lines: queue.Queue[tuple[float, str]] = queue.Queue()
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        for line in self.process.stderr or ():
            self._lines.put((time.perf_counter(), line))

    def when_it_says(self, words: str, since: float, meanwhile: Callable[[], Any]) -> float:
        """The seconds from `since`."""
        while time.perf_counter() < since + _PATIENCE:
            meanwhile()
            try:
                moment, line = self._lines.get(timeout=0.005)
            except queue.Empty:
                continue
            if words in line and moment > since:
                return moment - since
        raise TimeoutError(f"the game did not say {words!r}")


def run(programs: Path, level: Path, floor: Callable[[], float]) -> None:
    """`floor` times a process that opens the level and reads it."""
    bpy.ops.wm.open_mainfile(filepath=str(level))
    addon = addon_utils.enable("blender_addon", default_set=True)
    bpy.ops.hulken.bake()
    job = addon.baking.hulken_bake.Bake(level)
    game = _Game(programs, job.out, job.name)
    try:
        game.when_it_says("joined", time.perf_counter(), lambda: None)
        _button(addon, game, floor)
        _live(addon, game)
    finally:
        game.process.terminate()
        addon_utils.disable("blender_addon", default_set=True)


def _rock() -> Any:
    """A rock, or else a prop, or else any mesh."""
    meshes = [each for each in bpy.context.scene.objects if each.type == "MESH"]
    rocks = [each for each in meshes if each.name.startswith("Rock")]
    props = [each for each in meshes if each.rigid_body and each.rigid_body.type == "ACTIVE"]
    return (rocks or props or meshes)[0]


def _button(addon: Any, game: _Game, floor: Callable[[], float]) -> None:
    rock = _rock()
    rounds = []
    for _ in range(5):
        # Drawn in software, the game would slow the floor.
        game.process.send_signal(signal.SIGSTOP)
        base = floor()
        game.process.send_signal(signal.SIGCONT)
        time.sleep(1)
        rock.location.x += 0.01
        bpy.context.view_layer.update()
        start = time.perf_counter()
        # What the button does before its routes and its light, which follow the level.
        baking = addon.baking.Baking(draft=False)
        baking.outcome()
        written = time.perf_counter() - start
        loaded = game.when_it_says("Loaded", start, lambda: None)
        baking.job._find_routes()
        rounds.append((base, written, loaded, time.perf_counter() - start))
    base, *others = map(statistics.median, zip(*rounds, strict=True))
    for name, seconds in zip(("written", "loaded", "routed"), others, strict=True):
        print(f"  {'Bake, to ' + name:18} {seconds:7.3f} s  {seconds / base:6.3f} x")


def _live(addon: Any, game: _Game) -> None:
    rock = _rock()
    longest = 0.0

    def tick() -> None:
        nonlocal longest
        start = time.perf_counter()
        addon.live.tick()
        longest = max(longest, time.perf_counter() - start)

    def move() -> None:
        rock.location.x += 0.01

    def dim() -> None:
        bpy.data.lights[0].energy *= 0.99

    def roughen() -> None:
        trees = (each.node_tree for each in bpy.data.materials if not each.library)
        node = next(node for tree in trees for node in tree.nodes if node.type == "BSDF_PRINCIPLED")
        node.inputs["Roughness"].default_value *= 0.99

    def duplicate() -> None:
        copy = rock.copy()
        copy.location.z += 0.01
        bpy.context.scene.collection.objects.link(copy)

    bpy.ops.hulken.live()
    while not addon.live.running.is_idle():
        tick()
    for name, edit, count in (
        ("move", move, _EDITS),
        ("lamp", dim, _EDITS),
        ("material", roughen, _EDITS),
        ("duplicate", duplicate, 3),
    ):
        times, updates = [], []
        longest = 0.0
        for _ in range(count):
            edited = time.perf_counter()
            edit()
            bpy.context.view_layer.update()
            # Only now does Blender's own viewport have it.
            start = time.perf_counter()
            updates.append(start - edited)
            times.append(game.when_it_says("Live: loaded", start, tick))
            time.sleep(0.05)
        print(
            f"  {'Live, ' + name:18} {statistics.median(times):7.3f} s, at worst {max(times):.3f}."
            f" Before that Blender's own update takes {statistics.median(updates):.3f},"
            f" and it waits for us {longest:.3f} at most"
        )
