"""Cuts a tile that differs down to the least that still does.

Each round glances at many single edits as the tiles of one picture. It then looks closely at the
best one, the best two together, and so on, and goes on from the smallest that differs.
"""

import time
from dataclasses import dataclass

from . import fairness, judging
from .description import SHADER_MIXERS, SHADERS, dictionaries, is_node, nodes, text

# Each costs two shaders.
MOST_EDITS_A_ROUND = 12
MOST_COMBINED = 6
ORDINARY = 0.5
# What can be left out of a description. So can any of `settings`, and a shader's inputs.
OPTIONAL = {
    *("view", "world", "suns", "material", "outputs", "shape", "modifiers", "placements", "lamps"),
    *("muted", "hide_value", "is_active", "is_default", "waves", "location", "rotation", "scale"),
    *("alpha_mode", "colour_space", "size", "packed", "udim", "peak", "is_mask"),
    *("bend", "uv_waves", "hills", "shading", "look", "exposure", "gamma", "use_white_balance"),
    *("white_balance_temperature", "volume", "displacement", "thickness", "traits", "object"),
    *("pose", "height", "is_flipped", "sun"),
}
GONE = object()


@dataclass
class Edit:
    """Changes every dictionary that equals `target`, so that a shared node stays shared."""

    target: dict
    # With None, `value` takes the place of the whole.
    key: str | None
    value: object = GONE

    def __str__(self):
        return text([self.target, self.key, None if self.value is GONE else self.value])


def edited(value, edits):
    if isinstance(value, list):
        return [made for each in value if (made := edited(each, edits)) is not GONE]
    if not isinstance(value, dict):
        return value
    changes = {edit.key: edit.value for edit in reversed(edits) if edit.target == value}
    if None in changes:
        return edited(changes[None], edits)
    made = {key: edited(each, edits) for key, each in (value | changes).items()}
    return {key: each for key, each in made.items() if each is not GONE and each not in ({}, [])}


def edits_of(whole):
    for each in dictionaries(whole):
        for key, value in each.items():
            if key in OPTIONAL:
                yield Edit(each, key)
            if key in ("settings", "material", "bloom"):
                yield from (Edit(value, name) for name in value)
            if isinstance(value, list) and len(value) > 1 and isinstance(value[0], dict):
                yield from (Edit(item, None) for item in value if value.count(item) == 1)
        if each.get("file", "Pillow/PNG/").split("/")[:2] != ["Pillow", "PNG"]:
            yield Edit(each, "file", "Pillow/PNG/RGBA")
        if is_node(each):
            yield from _edits_of_node(each)


def _edits_of_node(node):
    inputs = node.get("inputs", {})
    if "fit" in node:
        # Any part of the tree may be at fault alone, and is then fitted in its turn.
        parts = [each for each in nodes(inputs["Vector"])[1:] if each["node"] != "MutedLink"]
        yield from (Edit(inputs, "Vector", each) for each in parts)
        return
    for name, fed in inputs.items():
        if is_node(fed) and fed["node"] != "MutedLink":
            yield Edit(node, None, fed)
        if node["node"] in (*SHADERS, *SHADER_MIXERS, "TexImage", "TexEnvironment", "NormalMap"):
            yield Edit(inputs, name)
        elif fed != ORDINARY and node["node"] != "NodeReroute":
            yield Edit(inputs, name, ORDINARY)


def size(described):
    """A fit's constants are left out, since any edit changes them."""
    fits = [each["inputs"] for each in nodes(described) if "fit" in each]
    constants = sum(len(text([each["Vector_001"], each["Vector_002"]])) for each in fits)
    return len(text(described)) - constants


def shrink(stage, tile, verdict, folder, seconds):
    """A stage, a tile and their verdict. It starts no picture after that many seconds."""
    shrinker = Shrinker(stage, tile, verdict, folder, time.monotonic() + seconds)
    # Each edit of the stage takes a picture, so only its large parts go before the tile's.
    shrinker.shrink_stage(lambda edit: edit.target is shrinker.stage)
    shrinker.shrink_tile()
    # A sky's pattern is left whole: with less of it, it might show a standing difference.
    patterns = [each for each in nodes(stage) if "ramp" in each or "image" in each]
    shrinker.shrink_stage(lambda edit: edit.target not in list(dictionaries(patterns)))
    return shrinker.stage, shrinker.tile, shrinker.verdict


class Shrinker:
    def __init__(self, stage, tile, verdict, folder, deadline):
        self.stage = stage
        self.tile = tile
        self.verdict = verdict
        self.folder = folder
        self.deadline = deadline
        # The edits that have made the difference go away.
        self.spent = set()

    def shrink_stage(self, is_wanted):
        while time.monotonic() < self.deadline:
            edits = [edit for edit in self._fresh_edits(self.stage) if is_wanted(edit)]
            if not edits:
                return
            self.spent.add(str(edits[0]))
            stage = edited(self.stage, edits[:1])
            if fairness.settle(stage, self.tile):
                self._take_smallest(stage, [self.tile])

    def shrink_tile(self):
        most = 1 if "camera" in self.stage else MOST_EDITS_A_ROUND
        while time.monotonic() < self.deadline:
            tried = {}
            for edit in self._fresh_edits(self.tile):
                if len(tried) < most and (tile := self._with([edit])):
                    tried.setdefault(text(tile), (edit, tile))
            if not tried:
                return
            edits, tiles = zip(*tried.values(), strict=True)
            verdicts = judging.compare(self.stage, tiles, judging.glance(self.stage), self.folder)
            good = [edit for edit, each in zip(edits, verdicts, strict=True) if each.differs]
            self.spent.update(str(edit) for edit in edits if edit not in good)
            counts = {*range(1, MOST_COMBINED), len(good)}
            combined = [self._with(good[:count]) for count in counts if 0 < count <= len(good)]
            tiles = list({text(tile): tile for tile in combined if tile}.values())
            if good and not self._take_smallest(self.stage, tiles):
                self.spent.add(str(good[0]))

    def _fresh_edits(self, whole):
        """Those that take away the most come first."""
        edits = [edit for edit in edits_of(whole) if str(edit) not in self.spent]
        return sorted(edits, key=lambda edit: len(text(edited(whole, [edit]))))

    def _with(self, edits):
        tile = fairness.settle(self.stage, edited(self.tile, edits))
        return tile if tile and size(tile) < size(self.tile) else None

    def _take_smallest(self, stage, tiles):
        tiles = sorted(tiles, key=size)
        verdicts = judging.compare(stage, tiles, judging.close_look(stage), self.folder)
        for tile, verdict in zip(tiles, verdicts, strict=True):
            if verdict.differs:
                self.stage, self.tile, self.verdict = stage, tile, verdict
                return True
        return False
