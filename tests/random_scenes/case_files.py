"""Writes and reads cases: one tile on its stage, as JSON."""

import json
from pathlib import Path

import numpy as np
from PIL import Image

from .description import text

KEPT = Path(__file__).parent / "cases"
WIDTH = 100


def write(path, stage, tile, verdict):
    """Beside it goes a PNG: the game, EEVEE, and their difference, four times as bright."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(_laid_out({"stage": stage, "tile": tile}) + "\n")
    difference = (4 * np.abs(verdict.game - verdict.eevee)).clip(0, 255)
    picture = np.hstack([verdict.game, verdict.eevee, difference]).astype(np.uint8)
    Image.fromarray(picture).save(path.with_suffix(".png"))


def read(paths):
    """Each stage with its tiles by their files, so that cases share pictures."""
    batches = {}
    for path in paths:
        case = json.loads(path.read_text())
        _, tiles = batches.setdefault(text(case["stage"]), (case["stage"], {}))
        tiles[path] = case["tile"]
    return list(batches.values())


def _laid_out(value, indent=""):
    """JSON with whatever fits on one line."""
    line, inner = json.dumps(value), indent + "  "
    if len(inner + line) <= WIDTH - 16 or not isinstance(value, dict | list):
        return line
    if isinstance(value, list):
        entries = [inner + _laid_out(each, inner) for each in value]
    else:
        entries = [f'{inner}"{key}": {_laid_out(each, inner)}' for key, each in value.items()]
    return line[0] + "\n" + ",\n".join(entries) + "\n" + indent + line[-1]
