"""Compares random scenes in the game and in EEVEE. Exits with 1 if any differs."""

import argparse
import itertools
import json
import os
import random
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import programs

from . import case_files, judging, make_scenes, shrinking
from .description import nodes, wiring


def _arguments():
    parser = argparse.ArgumentParser(prog="tools/random-scenes", description=__doc__)
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--minutes", type=float, default=5, help="of fresh seeds (default: 5)")
    which.add_argument("--seeds", type=int, nargs="+", metavar="SEED")
    which.add_argument("--cases", type=Path, nargs="+", metavar="JSON", help="judge these again")
    themes = sorted({theme.__name__ for theme, *_ in make_scenes.THEMES})
    parser.add_argument("--themes", nargs="+", choices=themes, default=themes, metavar="THEME")
    parser.add_argument("--no-shrink", action="store_true", help="write differences as they are")
    parser.add_argument("--most-shrunk", type=int, default=2, help="for each scene (default: 2)")
    parser.add_argument("--shrink-seconds", type=float, default=90, help="for each (default: 90)")
    parser.add_argument("--out", type=Path, default=programs.ROOT / "target" / "random-scenes")
    arguments = parser.parse_args()
    for seed in arguments.seeds or ():
        if (theme := make_scenes.theme_of(seed)) not in arguments.themes:
            parser.error(f"seed {seed} has the theme {theme}, which --themes leaves out")
    return arguments


def _say(line):
    print(line, file=sys.stderr, flush=True)


def _scenes(arguments):
    """Each stage, with its tiles by name."""
    if arguments.cases:
        for stage, tiles in case_files.read(arguments.cases):
            yield "cases", stage, {path.stem: tile for path, tile in tiles.items()}
        return
    deadline = time.monotonic() + 60 * arguments.minutes
    fresh = itertools.count(random.randrange(10**6))
    in_time = itertools.takewhile(lambda _: time.monotonic() < deadline, fresh)
    for seed in arguments.seeds or in_time:
        theme = make_scenes.theme_of(seed)
        if theme in arguments.themes:
            scene = make_scenes.scene(seed)
            tiles = {f"{seed}-{at}": tile for at, tile in enumerate(scene["tiles"])}
            yield f"seed {seed} ({theme})", scene["stage"], tiles


class Run:
    def __init__(self, arguments):
        self.arguments = arguments
        self.scenes = 0
        self.tiles = Counter(all=0, refused=0, blank=0, differ=0)
        self.wirings = set()
        self.refusals = Counter()

    def try_scene(self, stage, tiles, folder):
        verdicts = judging.judge(stage, list(tiles.values()), folder)
        self.scenes += 1
        found = []
        for (name, tile), verdict in zip(tiles.items(), verdicts, strict=True):
            self.wirings.add(wiring(tile["surface"]))
            self.refusals.update(verdict.refused)
            self.tiles.update(
                all=1, refused=bool(verdict.refused), blank=verdict.is_blank, differ=verdict.differs
            )
            if verdict.differs:
                found.append((name, tile, verdict))
                self._write(name, stage, tile, verdict)
        if self.arguments.no_shrink:
            return
        for name, tile, verdict in _unlike(found)[: self.arguments.most_shrunk]:
            least = shrinking.shrink(stage, tile, verdict, folder, self.arguments.shrink_seconds)
            self._write(f"{name.removesuffix('-shrunk')}-shrunk", *least)

    def _write(self, name, stage, tile, verdict):
        path = self.arguments.out / f"{name}.json"
        case_files.write(path, stage, tile, verdict)
        kinds = " ".join(dict.fromkeys(each["node"] for each in nodes(tile) if "fit" not in each))
        _say(f"  {path}: {verdict.error}: {kinds}")

    def keep_crash(self, stage, tiles, error):
        """A program that fails has not refused the scene, so that counts as a difference."""
        path = self.arguments.out / f"{next(iter(tiles))}-crash.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{error}\n{json.dumps({'stage': stage, 'tiles': tiles})}\n")
        _say(f"  {path}: a program failed: {str(error).strip()[:300]}")
        self.tiles["differ"] += 1

    def summary(self):
        codes = ", ".join(f"{code} {count}" for code, count in self.refusals.most_common())
        return (
            f"{self.scenes} seeds, {self.tiles['all']} tiles, {len(self.wirings)} wirings, "
            f"{self.tiles['blank']} blank, {self.tiles['refused']} refused ({codes or 'none'}), "
            f"{self.tiles['differ']} differences"
        )


def _unlike(found):
    """The worst tile of each wiring, since the others most likely share its fault."""
    worst = {}
    for each in sorted(found, key=lambda each: -each[2].error.mean):
        worst.setdefault(wiring(each[1]["surface"]), each)
    return list(worst.values())


def main():
    arguments = _arguments()
    # Blender says there what it has saved.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    run = Run(arguments)
    for title, stage, tiles in _scenes(arguments):
        _say(f"{title}: {len(tiles)} tiles")
        with tempfile.TemporaryDirectory() as folder:
            try:
                run.try_scene(stage, tiles, Path(folder))
            except AssertionError as error:
                run.keep_crash(stage, tiles, error)
    _say(", ".join(f"{work} {seconds:.0f} s" for work, seconds in judging.SECONDS.items()))
    _say(run.summary())
    return 1 if run.tiles["differ"] else 0
