"""Compares datablocks with how they were when the scene was read, and describes the edits.

Blender's update notices say which to compare. It sends none for an object that the viewport leaves
out or for a custom property that a script sets, so a sweep also goes over all of them.
"""

from collections.abc import Iterator
from typing import Any

import bpy

from ..bridge import cycles
from ..bridge.facts import Fact, text
from ..bridge.settings import Settings
from . import moves, signatures

# The lists in `bpy.data` that no render reads.
_UNRENDERED = {"annotations", "brushes", "linestyles", "masks", "movieclips", "paint_curves"}
_UNRENDERED |= {"palettes", "screens", "window_managers", "workspaces", "all_ids"}
_UNRENDERED_TYPES = {"BRUSH", "PALETTE", "PAINTCURVE", "SCREEN", "WINDOWMANAGER", "WORKSPACE"}
# Their signatures hold all that the extractor reads of them.
_COMPARED_WHOLE = {"COLLECTION", "LIGHT", "MATERIAL", "OBJECT", "SCENE", "WORLD"}
# Their own changes come as notices of shading.
_NEVER_SHADING = {"ACTION", "IMAGE"}
# How many datablocks are taken from Blender at a time. None may be kept while the user works.
_BATCH = 64


class DoubtError(Exception):
    """Something has changed that no edit describes, so the scene must be read again."""


class Tracker:
    def __init__(self, inert: dict[str, list[str]]) -> None:
        """It knows nothing until `record` has run to its end."""
        self._inert = inert
        self._signatures: dict[int, signatures.Signature] = {}
        self._checksums: dict[int, int] | None = None
        self._pinned: set[int] = set()
        self._outline: Any = None
        self._noticed: dict[int, Any] = {}
        self._doubt = ""
        self._edit: Fact = _no_edit()

    def record(self) -> Iterator[None]:
        """Notes how everything is. It pauses often, and is void if anything changes meanwhile."""
        links: set[int] = set()
        for batch in batches():
            self._signatures |= {each.session_uid: signatures.of(each, links) for each in batch}
            yield
        self._pinned = moves.pinned(bpy.context.evaluated_depsgraph_get(), links)
        self._outline = _outline()

    def record_meshes(self) -> None:
        self._checksums = _checksums()

    def notice(self, depsgraph: Any) -> None:
        for update in depsgraph.updates:
            block = update.id.original
            if block.is_embedded_data or block.id_type in _UNRENDERED_TYPES:
                continue
            self._noticed[block.session_uid] = block
            if _is_beyond_signature(block, update):
                self.doubt(f"{block.name} has changed")

    def doubt(self, why: str) -> None:
        self._doubt = self._doubt or why

    def compare_noticed(self) -> None:
        noticed, self._noticed = self._noticed, {}
        if self._doubt:
            raise DoubtError(self._doubt)
        if noticed and _outline() != self._outline:
            raise DoubtError("a datablock has come or gone")
        self.compare(noticed.values())

    def compare_all(self) -> None:
        self.compare_noticed()
        # Its pixels are in no signature.
        if any(each.is_dirty for each in bpy.data.images) or _outline() != self._outline:
            raise DoubtError("an image is not saved, or a datablock has come or gone")
        for batch in batches(size=1 << 30):
            self.compare(batch)
        if self._checksums is None or self._checksums != _checksums():
            raise DoubtError("a mesh may have changed")

    def compare(self, blocks: Any) -> None:
        for block in blocks:
            now = signatures.of(block)
            before = self._signatures.get(block.session_uid)
            if now == before:
                continue
            if not before or now.structure != before.structure or block.session_uid in self._pinned:
                raise DoubtError(f"{block.name} has changed")
            self._describe(block, before.values, now.values)
            self._signatures[block.session_uid] = now

    def take_edit(self) -> Fact | None:
        """`Edit` in `bake/src/facts/edit.rs`: what the comparisons have found since the last."""
        edit, self._edit = self._edit, _no_edit()
        return edit if any(edit.values()) else None

    def _describe(self, block: Any, before: Any, now: Any) -> None:
        if block.id_type == "OBJECT":
            depsgraph = bpy.context.evaluated_depsgraph_get()
            if not moves.is_free(block, depsgraph):
                raise DoubtError(f"{block.name} has moved, and more may go with that")
            self._edit["moves"].append(moves.describe(block, before[0], depsgraph))
            return
        tree = getattr(block, "node_tree", None) or block
        if block.library or block.animation_data or tree.animation_data:
            raise DoubtError(f"{block.name} is linked or animated")
        if block.id_type == "LIGHT":
            self._edit["lights"].append(self._light(block))
        else:
            self._edit["trees"].append(
                {"owner": block.id_type, "name": text(block.name), "nodes": now}
            )

    def _light(self, light: Any) -> Fact:
        settings = Settings(self._inert)
        with bpy.data.temp_data() as scratch:
            number = settings.of("light", light, lambda: scratch.lights.new("New", light.type))
        return {
            "name": text(light.name),
            "settings": settings.lists[number],
            "temperature_colour": list(light.temperature_color),
            "spread": cycles.light(light)["spread"],
        }


def _no_edit() -> Fact:
    return {"moves": [], "lights": [], "trees": []}


def _is_beyond_signature(block: Any, update: Any) -> bool:
    """Whether a notice may be of a change that comparing the datablock would not find."""
    kind = block.id_type
    if kind == "OBJECT":
        # A rigid body's shape is said to change whenever it moves.
        return bool(update.is_updated_geometry and block.modifiers and not block.rigid_body)
    if kind in _COMPARED_WHOLE or (kind == "NODETREE" and block.type == "SHADER"):
        return False
    # All that uses a material gets such a notice when that changes.
    is_shading_alone = not (update.is_updated_geometry or update.is_updated_transform)
    return not (is_shading_alone and update.is_updated_shading and kind not in _NEVER_SHADING)


def _list_names() -> list[str]:
    lists = (each for each in bpy.data.bl_rna.properties if each.type == "COLLECTION")
    return [each.identifier for each in lists if each.identifier not in _UNRENDERED]


def _outline() -> Any:
    sizes = [len(getattr(bpy.data, name)) for name in _list_names()]
    context = bpy.context
    return (
        sizes,
        context.scene.session_uid,
        context.view_layer.name,
        bpy.data.colorspace.working_space,
    )


def batches(size: int = _BATCH) -> Iterator[list[Any]]:
    """Every datablock that a render may read. The file may change between two batches."""
    for name in _list_names():
        # Most of the time goes on the few that are no objects.
        step = size if name == "objects" else max(size // _BATCH, 1)
        start = 0
        # An undo frees the list itself.
        while batch := getattr(bpy.data, name)[start : start + step]:
            yield batch
            start += step


def _checksums() -> dict[int, int]:
    return {each.session_uid: signatures.checksum(each) for each in bpy.data.meshes}
