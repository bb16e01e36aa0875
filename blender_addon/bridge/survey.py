"""Works out, without evaluating anything, what in a scene may change and over which frames."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any

import bpy

from . import animation, recording
from .causes import Cause, Causes, has_plain_transform, time_scale
from .characters import Characters
from .facts import Fact
from .playing import played_range
from .recording import Reading
from .relations import ancestors, armature_modifiers
from .series import own_blocks

_TIMED_MODIFIERS = {"BUILD", "EXPLODE", "MESH_CACHE", "MESH_SEQUENCE_CACHE", "WAVE"}
_SIMULATION_NODE = "GeometryNodeSimulationOutput"
_TIMED_NODES = {"GeometryNodeInputSceneTime", _SIMULATION_NODE}
_CONTAINERS = {"COLLECTION", "SCENE", "SCREEN", "WINDOWMANAGER", "WORKSPACE"}
# Datablocks of these types shape no object.
_SHAPELESS = {"CAMERA", "LIGHT", "MATERIAL", "SCENE", "SPEAKER", "WORLD"}


class Survey:
    def __init__(self, scene: Any, characters: Characters, wishes: Fact) -> None:
        self.scene = scene
        self.characters = characters
        self.causes = Causes(scene)
        self._wishes = wishes
        animated = animation.animated_blocks()
        starts = {owner for block, owner in animated.items() if animation.changes_by_itself(block)}
        starts |= set(_timed_blocks())
        starts -= characters.still
        if starts:
            starts = {each for each in starts & self._used if not self._is_lone_camera(each)}
        # The datablocks that change by themselves. All other change follows from theirs.
        self._starts = starts
        # Each datablock with curves, and the one that it is embedded in or else itself.
        self.animated = {
            block: owner
            for block, owner in animated.items()
            if starts and owner in self._used and owner not in characters.still
        }

    @property
    def is_animated(self) -> bool:
        return bool(self._starts)

    @cached_property
    def settings(self) -> list[tuple[Any, Any, str]]:
        """The datablock, its owner and the path of each keyed or driven setting, but for those of
        transforms and poses."""
        sampled = ("location", "rotation_", "scale", "delta_", "pose.")
        return [
            (block, owner, path)
            for block, owner in self.animated.items()
            for path in dict.fromkeys(curve.data_path for curve in animation.all_curves(block))
            if not (block.id_type == "OBJECT" and path.startswith(sampled))
            and _resolves(block, path)
        ]

    @cached_property
    def affected(self) -> list[Any]:
        """The objects whose transform, pose, geometry or instances may change."""
        if not self.is_animated:
            return []
        driven = (owner for block, owner in self.animated.items() if animation.drivers(block))
        starts = (each for each in (*self._starts, *driven) if _can_shape(each))
        found = _closure(starts, self._shaped_by)
        objects = {each for each in found & self._used if each.id_type == "OBJECT"}
        # Metaballs share one surface, and nothing links them but their names.
        if any(each.type == "META" for each in objects):
            objects |= {each for each in bpy.data.objects if each.type == "META"}
        return sorted(objects - self.characters.still, key=lambda each: each.name_full)

    def readings(self) -> Iterator[Reading]:
        """All that is to be recorded."""
        for source in self.affected:
            if not has_plain_transform(source):
                yield recording.world, source
                if source.parent:
                    yield recording.world, source.parent
            elif source in self.animated:
                yield recording.basis, source
            if source.type == "ARMATURE" and source.pose:
                yield recording.pose, source
        for block, owner, path in self.settings:
            yield recording.setting_reading(block, owner, path)
            if block.id_type == "LIGHT" and path == "temperature":
                yield recording.setting, block, "temperature_color"

    def idle_modifiers(self) -> Iterator[Any]:
        """Those that would run on each frame, though nothing that is recorded depends on them."""
        # Blender may evaluate a block only because a modifier reads it.
        reads = defaultdict(set)
        for block in {reading[1] for reading in self.readings()}:
            for reader in _closure([block], self._shaped_by):
                reads[reader].add(block)
        for source in (each for each in self.affected if each.type == "MESH" and each.modifiers):
            rigs = (each.object for each in armature_modifiers(source))
            usual = {*own_blocks(source), *ancestors(source), *rigs}
            readers = _closure([source], self._readers) - {source}
            if reads[source] <= usual and not any(map(_may_read_geometry, readers)):
                yield from (
                    it for it in source.modifiers if it.show_render and it.type != "ARMATURE"
                )

    @cached_property
    def actions(self) -> dict[Any, tuple[int, int]]:
        """The first and the last frame of the action of each target of a `play`."""
        players = (each for each in bpy.data.objects if each.get("hulken_actuator") == "play")
        scale = time_scale(self.scene)
        found = {}
        for target in (each.get("hulken_target") for each in players):
            if isinstance(target, bpy.types.Object) and (keyed := played_range(target)):
                found[target] = math.floor(keyed[0] / scale), math.ceil(keyed[1] / scale)
        return found

    @cached_property
    def needed_frames(self) -> range:
        """The scene's frames and one more, and those of its actions. Periods come on top."""
        ends = [self.scene.frame_start, self.scene.frame_end + 1]
        ends += [end for each, pair in self.actions.items() if each in self._used for end in pair]
        return range(min(ends), max(ends) + 1)

    @cached_property
    def frames(self) -> range:
        """The frames to record. Past the limit, the scene's own come first."""
        first, most = self.scene.frame_start, self._wishes["most_frames"] + 1
        periods = (cause.period or 0 for cause in self._all_causes())
        longest = max((each for each in periods if each + 2 <= most), default=0)
        stop = min(max(self.needed_frames.stop, first + math.ceil(longest) + 2), first + most)
        return range(max(self.needed_frames.start, stop - most), stop)

    def _all_causes(self) -> Iterator[Cause]:
        for source in self.affected:
            if may_move(source):
                yield from self.causes.of_transform(source)
            if source.type == "ARMATURE" and source.pose:
                yield from (self.causes.of_bone(source, each.name) for each in source.data.bones)
        yield from (self.causes.of_setting(block, path) for block, _, path in self.settings)

    @cached_property
    def _users(self) -> dict[Any, set[Any]]:
        return dict(bpy.data.user_map())

    @cached_property
    def _used(self) -> set[Any]:
        """The datablocks that the scene leads to."""
        uses = defaultdict(list)
        for block, users in self._users.items():
            for user in users:
                uses[user].append(block)
        return _closure([self.scene], uses.__getitem__)

    def _is_lone_camera(self, block: Any) -> bool:
        """Whether it is a camera or a camera's data that only cameras hang from or read."""
        return _is_camera(block) and all(map(_is_camera, _closure([block], self._readers)))

    def _shaped_by(self, block: Any) -> Iterator[Any]:
        return filter(_can_shape, self._users.get(block, ()))

    def _readers(self, block: Any) -> Iterator[Any]:
        return (user for user in self._users[block] if user.id_type not in _CONTAINERS)


def _may_read_geometry(block: Any) -> bool:
    if block.id_type != "OBJECT" or animation.drivers(block):
        return True
    return any(animation.followed(block)) or block.parent_type.startswith("VERTEX")


def _is_camera(block: Any) -> bool:
    return bool(block.id_type == "CAMERA" or (block.id_type == "OBJECT" and block.type == "CAMERA"))


def may_move(source: Any) -> bool:
    """Whether an object may move within its parent, or be hidden and shown."""
    has_curves = source.animation_data and any(animation.all_curves(source))
    return bool(has_curves) or not has_plain_transform(source)


def is_timed(modifier: Any) -> bool:
    """Whether a modifier reads the time with no curve. Geometry Nodes are judged by their trees."""
    if modifier.type == "NODES":
        return False
    return bool(modifier.show_render and modifier.type in _TIMED_MODIFIERS) or simulates(modifier)


def simulates(modifier: Any) -> bool:
    """Whether what a modifier makes on one frame depends on the frame before."""
    if not modifier.show_render:
        return False
    match modifier.type:
        case "CLOTH" | "SOFT_BODY":
            return True
        case "DYNAMIC_PAINT":
            return modifier.canvas_settings is not None
        case "FLUID":
            return bool(modifier.fluid_type == "DOMAIN")
        case "PARTICLE_SYSTEM":
            system = modifier.particle_system
            moves = system.settings.type == "EMITTER" or system.use_hair_dynamics
            return bool(moves and system.settings.render_type in ("OBJECT", "COLLECTION"))
        case "NODES":
            nodes = (
                node for tree in animation.trees_within(modifier.node_group) for node in tree.nodes
            )
            return any(node.bl_idname == _SIMULATION_NODE and is_connected(node) for node in nodes)
    return False


def is_connected(node: Any) -> bool:
    """Whether a node is an output, or leads to one."""

    def onward(each: Any) -> Iterator[Any]:
        links = (link for socket in each.outputs for link in socket.links)
        return (link.to_node for link in links if not link.is_muted)

    return any(hasattr(each, "is_active_output") for each in _closure([node], onward))


def _timed_blocks() -> Iterator[Any]:
    """Those that read the time with no curve."""
    for source in bpy.data.objects:
        if source.modifiers and any(map(is_timed, source.modifiers)):
            yield source
    for tree in bpy.data.node_groups:
        if tree.type == "GEOMETRY" and any(each.bl_idname in _TIMED_NODES for each in tree.nodes):
            yield tree
    yield from bpy.data.cache_files
    yield from (each for each in bpy.data.images if each.source in ("SEQUENCE", "MOVIE"))


def _can_shape(block: Any) -> bool:
    return block.id_type not in _SHAPELESS


def _closure(starts: Iterable[Any], onward: Callable[[Any], Iterable[Any]]) -> set[Any]:
    found = set(starts)
    waiting = list(found)
    while waiting:
        new = set(onward(waiting.pop())) - found
        found |= new
        waiting += new
    return found


def _resolves(block: Any, path: str) -> bool:
    """Whether a curve's path still leads to something that can be keyed."""
    try:
        value = block.path_resolve(path)
    except ValueError:
        return False
    is_struct = isinstance(value, bpy.types.bpy_struct) or hasattr(value, "keys")
    return value is not None and not is_struct
