"""Takes apart the meshes that a skeleton or shape keys deform: rest shape, weights and offsets."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import recording
from .geometry import mesh_of, positions_of, vertex_weights
from .recording import Recording
from .relations import armature_modifiers
from .rendering import Seek, changed
from .skeletons import bone_numbers
from .survey import Survey


@dataclass
class Deformed:
    source: Any
    # The Armature modifier that the game takes over, if any.
    modifier: Any
    # Whether the game takes over its shape keys.
    has_keys: bool
    positions: NDArray[Any] = field(default_factory=lambda: np.empty((0, 3)))
    # Rows of a vertex, a bone's number and a weight.
    weights: NDArray[Any] = field(default_factory=lambda: np.empty((0, 3), np.float32))
    # By the index of a shape key.
    offsets: dict[int, NDArray[Any]] = field(default_factory=dict)

    @property
    def rig(self) -> Any:
        return self.modifier.object if self.modifier else None

    @property
    def keys(self) -> Any:
        return self.source.data.shape_keys


def find_deformed(survey: Survey, recorded: Recording) -> dict[Any, Deformed]:
    characters = survey.characters
    found = {}
    for source in (*survey.affected, *characters.skins):
        if source.type != "MESH":
            continue
        moving = (
            each
            for each in armature_modifiers(source)
            if each.object in characters.rigs or recorded.changes(recording.pose, each.object)
        )
        modifier = next(moving, None)
        keys = source.data.shape_keys
        has_keys = bool(keys and keys.use_relative and not source.show_only_shape_key)
        readings = (
            (recording.setting, keys, key.path_from_id(name))
            for key in (keys.key_blocks[1:] if has_keys else ())
            for name in ("value", "mute")
        )
        if modifier or any(recorded.changes(*each) for each in readings):
            found[source] = Deformed(source, modifier, has_keys)
    return found


@contextmanager
def at_rest(meshes: list[Deformed]) -> Iterator[None]:
    with ExitStack() as undo:
        for mesh in meshes:
            if mesh.modifier:
                # Were it switched off, Blender would stop evaluating a rig that is not rendered.
                undo.enter_context(
                    changed(mesh.modifier, use_vertex_groups=False, use_bone_envelopes=False)
                )
            if mesh.has_keys:
                undo.enter_context(
                    changed(mesh.source, show_only_shape_key=True, active_shape_key_index=0)
                )
        yield


def key_values(keys: Any, index: int, recorded: Recording) -> NDArray[Any]:
    """A shape key's value on each frame, which is 0 while it is muted."""
    value, mute = (
        recorded.rows(recording.setting, keys, keys.key_blocks[index].path_from_id(name))
        for name in ("value", "mute")
    )
    return np.asarray(value * (1 - mute))


def read_rest_shapes(meshes: list[Deformed], recorded: Recording, seek: Seek) -> None:
    """Fills in positions, weights and offsets. The meshes must be `at_rest`."""
    depsgraph = recorded.depsgraph
    wanted: dict[int, list[Deformed]] = {}
    for mesh in meshes:
        evaluated = mesh.source.evaluated_get(depsgraph)
        with mesh_of(evaluated) as data:
            mesh.positions = positions_of(data)
            if mesh.rig:
                mesh.weights = _bone_weights(evaluated, data, mesh.rig)
        for index in range(1, len(mesh.keys.key_blocks)) if mesh.has_keys else ():
            if key_values(mesh.keys, index, recorded).any():
                wanted.setdefault(index, []).append(mesh)
    # One evaluation serves the key of that index in every mesh.
    for index, users in sorted(wanted.items()):
        pairs = [(mesh, mesh.keys.key_blocks[index]) for mesh in users]
        shapes = _pinned([(mesh, key, key.vertex_group) for mesh, key in pairs], depsgraph, seek)
        bases = [mesh.positions for mesh in users]
        if any(key.relative_key != mesh.keys.reference_key for mesh, key in pairs):
            relatives = [(mesh, key.relative_key, key.vertex_group) for mesh, key in pairs]
            bases = _pinned(relatives, depsgraph, seek)
        for mesh, shape, base in zip(users, shapes, bases, strict=True):
            # A modifier that merges by distance may give a key other vertices. Probes report that.
            if shape.shape == base.shape == mesh.positions.shape:
                mesh.offsets[index] = shape - base


def _pinned(
    pins: list[tuple[Deformed, Any, str]], depsgraph: Any, seek: Seek
) -> list[NDArray[Any]]:
    """Each mesh's positions with one key alone, within a vertex group, through its modifiers."""
    with ExitStack() as undo:
        for mesh, key, group in pins:
            index = mesh.keys.key_blocks.find(key.name)
            undo.enter_context(changed(mesh.source, active_shape_key_index=index))
            undo.enter_context(changed(key, vertex_group=group, mute=False))
        seek(None)
        shapes = []
        for mesh, _, _ in pins:
            with mesh_of(mesh.source.evaluated_get(depsgraph)) as data:
                shapes.append(positions_of(data))
        return shapes


def _bone_weights(evaluated: Any, mesh: Any, rig: Any) -> NDArray[Any]:
    numbers = bone_numbers(rig)
    deforming = {each.name: numbers[each.name] for each in rig.data.bones if each.use_deform}
    # The last entry is for the weights that a deleted group has left behind.
    bones = np.array([*(deforming.get(each.name, -1) for each in evaluated.vertex_groups), -1])
    rows = vertex_weights(mesh).reshape(-1, 3)
    rows[:, 1] = bones[rows[:, 1].astype(int).clip(max=len(bones) - 1)]
    return np.asarray(rows[(rows[:, 1] >= 0) & (rows[:, 2] > 0)])
