"""Draws tiles in the game and in EEVEE, and says which differ.

A glance at small tiles finds the suspects. Only a close look convicts one: it is drawn again,
larger and with more samples, and both pictures are averaged down before they are compared. That
leaves little of antialiasing and of EEVEE's noise, and all of a wrong colour.
"""

import io
import json
import math
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field

import bpy
import numpy as np
import programs
from likeness import MOST_MEAN_ERROR, Error
from PIL import Image

from blender_addon.bridge import photograph
from blender_addon.bridge.rendering import changed

from . import build_scenes
from .description import nodes

# How long each kind of work has taken, in seconds.
SECONDS = Counter()
AVERAGED = ("TexBrick", "TexChecker", "TexWave", "TexNoise", "TexVoronoi", "TexGabor", "TexMagic")


@dataclass(frozen=True)
class Look:
    # Along a tile's side, as it is drawn.
    pixels: int
    # Along the side of each square of pixels that is averaged.
    averaged: int
    samples: int


def glance(stage):
    if stage.get("shadows"):
        return Look(64, 4, 4)
    if stage.get("noisy"):
        return Look(32, 2, 8)
    return Look(64, 2, 4) if stage.get("antialiased") else Look(24, 1, 1)


def close_look(stage):
    if stage.get("shadows"):
        return Look(160, 4, 12)
    if stage.get("noisy"):
        return Look(96, 4, 32)
    return Look(160, 4, 8) if stage.get("antialiased") else Look(96, 3, 1)


def long_look(stage):
    """Dither that a view transform clips or bends no longer averages out between pixels."""
    close = close_look(stage)
    return Look(close.pixels, close.averaged, 8 * close.samples)


def closest_look(stage):
    """Half a pixel's shift of one straight edge is still seen at a close look."""
    close = close_look(stage)
    return Look(4 * close.pixels, 4 * close.averaged, min(close.samples, 8))


@dataclass
class Verdict:
    # The codes of the findings that refuse the tile. With any, there are no pictures.
    refused: set = field(default_factory=set)
    game: np.ndarray = None
    eevee: np.ndarray = None
    error: Error = None

    @property
    def differs(self):
        return self.error is not None and not self.error.is_alike

    @property
    def is_blank(self):
        """Black or white nearly all over, so that it could hide a fault."""
        return self.error is not None and ((self.eevee < 3) | (self.eevee > 252)).mean() > 0.9


def judge(stage, tiles, folder):
    """A verdict for each tile."""
    verdicts = compare(stage, tiles, glance(stage), folder)
    if stage.get("noisy"):
        looks = [(close_look, math.inf), (closest_look, math.inf), (long_look, math.inf)]
    else:
        # A larger picture takes a finer level of detail, so it may only clear a tile of its edges.
        looks = [(close_look, math.inf), (closest_look, MOST_MEAN_ERROR)]
    for look, most_mean in looks:
        suspects = [
            at
            for at, each in enumerate(verdicts)
            if each.differs and (each.error.mean <= most_mean or _is_averaged(tiles[at]))
        ]
        closer = compare(stage, [tiles[at] for at in suspects], look(stage), folder)
        for at, verdict in zip(suspects, closer, strict=True):
            verdicts[at] = verdict
    return verdicts


def _is_averaged(tile):
    """The game averages these over a pixel, and EEVEE samples its middle, so all edges differ."""
    return any(each["node"] in AVERAGED for each in nodes(tile))


def compare(stage, tiles, look, folder):
    """A verdict for each tile, from one look."""
    if not tiles:
        return []
    if "camera" in stage and len(tiles) > 1:
        return [compare(stage, [tile], look, folder)[0] for tile in tiles]
    path = folder / "level.blend"
    with _timed("building"):
        grid = build_scenes.build(stage, tiles, path)
    with _timed("baking"):
        verdicts = _bake(path, len(tiles))
    if all(verdict.refused for verdict in verdicts):
        return verdicts
    eye, look_at, fov = grid.view(stage)
    size = (grid.columns * look.pixels, grid.rows * look.pixels)
    with ThreadPoolExecutor() as beside, _timed("EEVEE"):
        playing = beside.submit(_screenshot, folder / "baked", eye, look_at, fov, size)
        # The game shades the middle of each pixel, and antialiases outlines alone.
        width = 1.0 if stage.get("antialiased") else 0.0
        # A volume starts no nearer than the camera's Clip Start.
        near = 0.1 if "volume" in stage else np.linalg.norm(eye) / 4
        # With this preference, EEVEE has other normals than the mesh that Blender evaluates.
        with changed(bpy.context.preferences.system, use_gpu_subdivision=False):
            png = photograph.render(eye, look_at, fov, size, look.samples, near, width)
    game = playing.result()
    truth = np.asarray(Image.open(io.BytesIO(png)).convert("RGB"))
    for at, verdict in enumerate(verdicts):
        if not verdict.refused:
            verdict.game, verdict.eevee = grid.cut(game, at), grid.cut(truth, at)
            pictures = (_averaged(each, look.averaged) for each in (verdict.game, verdict.eevee))
            # The outermost pixels are shared with the neighbours.
            verdict.error = Error.between(*(each[1:-1, 1:-1] for each in pictures))
    return verdicts


def _screenshot(baked, eye, look_at, fov, size):
    # Mesa's software driver then compiles in half the time, which is most of what the game takes.
    env = {"GALLIVM_PERF": "nopt"}
    with _timed("the game"):
        view = {"eye": eye, "look_at": look_at, "size": size}
        return programs.screenshot(baked, f"--fov={fov}", **view, env=env)


def _bake(path, count):
    """Bakes until it is accepted, each time without the tiles that the findings name."""
    verdicts = [Verdict() for _ in range(count)]
    while not all(verdict.refused for verdict in verdicts):
        done = programs.run("bake", path, "--json", status=None)
        assert done.returncode in (0, 1), done.stderr
        if done.returncode == 0:
            break
        (outcome,) = json.loads(done.stdout)["scenes"].values()
        named = set()
        for finding in outcome["findings"]:
            if finding["level"] == "error":
                owners = {build_scenes.tile_of(each["name"]) for each in finding["datablocks"]}
                # What belongs to no tile belongs to them all.
                for at in range(count) if None in owners else owners:
                    verdicts[at].refused.add(finding["code"])
                    named.add(at)
        assert named, done.stderr
        build_scenes.remove(named)
    return verdicts


def _averaged(picture, side):
    """In linear light, near enough, as both renderers average their samples."""
    count = len(picture) // side
    squares = ((picture / 255) ** 2.2).reshape(count, side, count, side, 3)
    return 255 * squares.mean(axis=(1, 3)) ** (1 / 2.2)


@contextmanager
def _timed(work):
    start = time.monotonic()
    yield
    SECONDS[work] += time.monotonic() - start
