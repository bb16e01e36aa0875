"""Sorts the settings that change over the frames into those with a series and those without."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from . import recording
from .animation import trees_within
from .causes import World
from .facts import Fact, Numbering, text
from .recording import Recording
from .series import Series
from .survey import Survey, is_connected

# The bake lists these as inert only because they are reported as facts of their own.
_REPORTED = re.compile(
    r"color$|pass_index|rigid_?body|field\.|show_instancer_for_render|audio_volume|mute$|"
    r"color_ramp|mapping\.curves|view_settings|image_user\.frame_offset"
)
_NODE_PATH = re.compile(r'(nodes\["(?:[^"\\]|\\.)*"\])\.?(.*)')
_SOCKET_PATH = re.compile(r"((inputs|outputs)\[.*\])\.default_value")


@dataclass
class Numbers:
    """What the facts have numbered. All are originals."""

    objects: Numbering
    lights: Numbering
    materials: Numbering
    trees: list[Any]
    world: Any
    library_of: Callable[[Any], int | None]


class KeyedSettings:
    def __init__(
        self, survey: Survey, recorded: Recording, series: Series, numbers: Numbers, inert: Fact
    ) -> None:
        # The fields of `Motion`.
        self.lights: dict[int | None, dict[str, int]] = {}
        self.speakers: dict[int, dict[str, int]] = {}
        self.sockets: list[Fact] = []
        # Each datablock, with what cannot be stored of it.
        self.frozen: list[tuple[Any, Fact]] = []
        self._survey = survey
        self._recorded = recorded
        self._series = series
        self._numbers = numbers
        self._inert = inert
        # For each shader tree, the first material that uses it, and the world if that does.
        self._material_of = {
            tree: material
            for material in reversed(list(numbers.materials))
            for tree in trees_within(material.node_tree)
        }
        self._world_trees = trees_within(numbers.world and numbers.world.node_tree)

    def read(self, shading: Fact, spaces: list[Any]) -> None:
        """`shading` says which custom properties materials read, and `spaces` whose coordinates."""
        named = {each["name"] for each in shading["instance_values"]} | {
            *shading["layer_properties"]
        }
        for block, owner, path in self._survey.settings:
            if not self._recorded.changes(*recording.setting_reading(block, owner, path)):
                continue
            if block.id_type == "NODETREE":
                self._in_tree(block, owner, path)
            elif not path.startswith('["'):
                self._on_block(block, path)
            elif (key := path[2:-2]) in named or key.startswith(("hulken_", "hulken.")):
                self._freeze(block, key, path)
        for source in spaces:
            if self._survey.causes.of(World(source)).blocks:
                self._freeze(source, "Texture Coordinate Object", "matrix_world")
        self._find_films()

    def _on_block(self, block: Any, path: str) -> None:
        numbers = self._numbers
        kind = block.id_type.lower()
        if self._is_inert(kind, path):
            return
        if kind == "light" and block in numbers.lights and _is_number(block, path):
            changing = self.lights.setdefault(numbers.lights.of(block), {})
            changing[path] = self._series_of(block, block, path)
            if path == "temperature":
                rows = self._recorded.rows(recording.setting, block, "temperature_color")
                cause = self._survey.causes.of_setting(block, path)
                changing["temperature_color"] = self._series.of_numbers(rows, cause)
        elif kind == "speaker":
            users = {at: each for at, each in enumerate(numbers.objects) if each.data == block}
            for number, source in users.items():
                if path in ("volume", "pitch"):
                    self.speakers.setdefault(number, {})[path] = self._series_of(block, block, path)
                else:
                    self._freeze(source, _label(block, path), f"data.{path}")
        elif self._is_drawn(block):
            self._freeze(block, _label(block, path), path)

    def _is_drawn(self, block: Any) -> bool:
        """Whether its own settings matter. Those of geometry are judged by what they do to it."""
        numbers = self._numbers
        if block.id_type == "OBJECT":
            is_drawn = block in numbers.objects and block.type != "CAMERA"
            return is_drawn or block.rigid_body_constraint is not None
        is_listed = block in numbers.lights or block in numbers.materials
        return is_listed or block in (numbers.world, self._survey.scene)

    def _in_tree(self, tree: Any, owner: Any, path: str) -> None:
        material = self._material_of.get(tree)
        found = _NODE_PATH.fullmatch(path)
        if not found or not (material or tree in self._world_trees):
            return
        node = tree.path_resolve(found[1])
        if not is_connected(node) or self._is_inert("node", found[2], but="inputs outputs"):
            return
        users = [material] if material else []
        users += [self._numbers.world] if tree in self._world_trees else []
        label = _label(tree, path)
        if at := _SOCKET_PATH.fullmatch(found[2]):
            socket = node.path_resolve(at[1])
            if socket.is_linked != socket.is_output or not socket.enabled:
                return
            label = socket.name
            if material and _is_number(tree, path):
                users.remove(material)
                self.sockets.append(
                    {
                        "tree": self._numbers.trees.index(tree),
                        "node": tree.nodes.find(node.name),
                        "is_output": socket.is_output,
                        "socket": list(getattr(node, at[2])).index(socket),
                        "value": self._series_of(tree, owner, path),
                    }
                )
        for user in users:
            self._freeze(user, f"{node.name}: {label}", path)

    def _find_films(self) -> None:
        """Image sequences and movies, which go on to their next picture with no curve."""
        users = self._material_of | dict.fromkeys(self._world_trees, self._numbers.world)
        for tree, user in users.items():
            for node in filter(_plays_film, tree.nodes):
                path = node.image_user.path_from_id("frame_duration")
                self._freeze(user, f"{node.name}: Frames", path)

    def _is_inert(self, kind: str, path: str, but: str = "") -> bool:
        if _REPORTED.match(path) and (kind, path) != ("node", "color"):
            return False
        # A pattern that names a struct covers all that is in it.
        starts = [path[: each.start()] for each in re.finditer(r"[.\[]|$", path)]
        patterns = (each for each in self._inert.get(kind, ()) if each not in but.split())
        return any(fnmatchcase(start, pattern) for pattern in patterns for start in starts)

    def _series_of(self, block: Any, owner: Any, path: str) -> int:
        rows = self._recorded.rows(*recording.setting_reading(block, owner, path))
        return self._series.of_numbers(rows, self._survey.causes.of_setting(block, path))

    def _freeze(self, block: Any, label: str, path: str) -> None:
        self.frozen.append((block, {"what": "setting", "label": text(label), "path": text(path)}))


def _plays_film(node: Any) -> bool:
    image = getattr(node, "image", None)
    is_film = image and image.source in ("MOVIE", "SEQUENCE") and node.image_user.frame_duration > 1
    return bool(is_film and is_connected(node))


def _is_number(block: Any, path: str) -> bool:
    return not isinstance(block.path_resolve(path), str | set)


def _label(block: Any, path: str) -> str:
    """A setting's name in Blender's interface."""
    if path == "rigid_body.kinematic":  # Its panel does not use the property's own name.
        return "Animated"
    before, _, name = path.rpartition(".")
    try:
        struct = block.path_resolve(before) if before else block
        return str(struct.bl_rna.properties[name].name)
    except (KeyError, ValueError):  # A custom property.
        return path
