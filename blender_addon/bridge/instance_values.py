"""Reads what materials ask of each instance, of other objects and of the view layer."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from .facts import Fact, Numbering, Send, text
from .instance_attributes import InstanceAttributes
from .material_reads import Reads

type Row = Sequence[float]

_MISSING = (0.0, 0.0, 0.0, 0.0)
_WORD = 0xFFFFFFFF


def read_shading(depsgraph: Any, reads: Reads, objects: Numbering, send: Send) -> Fact:
    """`Shading` in `bake/src/facts/shading.rs`."""
    scene = depsgraph.scene_eval
    holders = (depsgraph.view_layer_eval, scene, scene.world)
    return {
        "instance_values": [
            {"kind": kind, "name": text(name), "values": send(_column(depsgraph, kind, name))}
            for kind, name in sorted(reads.instance_values)
        ],
        "layer_properties": {
            text(name): _finite(_look_up(holders, name) or _MISSING)
            for name in sorted(reads.layer_properties)
        },
        "spaces": [
            {
                "name": text(source.name),
                "to_object": _finite(np.array(source.matrix_world.inverted_safe())[:3].T.ravel()),
                "family": [objects.of(each) for each in _family(source) if each in objects],
            }
            for source in sorted(reads.objects, key=lambda each: each.name_full)
        ],
    }


def _column(depsgraph: Any, kind: str, name: str) -> NDArray[Any]:
    """Four floats for each placement."""
    read = _reader(kind, name)
    rows = (read(instance) for instance in depsgraph.object_instances)
    return np.fromiter(rows, np.dtype((np.float32, 4))).ravel()


def _reader(kind: str, name: str) -> Callable[[Any], Row]:
    attributes = InstanceAttributes(name)

    @cache
    def of_instancer(instancer: Any) -> Row | None:
        return _look_up((instancer, instancer.data), name)

    def of_object(instance: Any) -> Row:
        # An instance takes its instancer's Color, here as in Object Info.
        if name == "color" and instance.is_instance and name not in instance.object:
            return tuple(instance.parent.color)
        return _look_up((instance.object, instance.object.data), name) or _MISSING

    def of_instance(instance: Any) -> Row:
        if not instance.is_instance:
            return of_object(instance)
        particles = instance.particle_system
        return (
            attributes.of(instance)
            or (particles and _look_up((particles.settings,), name))
            or of_instancer(instance.parent)
            or of_object(instance)
        )

    readers: dict[str, Callable[[Any], Row]] = {
        "colour": lambda instance: (instance.parent or instance.object).color[:],
        "index": lambda instance: (instance.object.pass_index,) * 4,
        "random": lambda instance: (_random_id(instance) / _WORD,) * 4,
        "object": of_object,
        "instancer": of_instance,
    }
    return readers[kind]


def _look_up(holders: Iterable[Any], name: str) -> Row | None:
    """The first holder's custom property of that name, or its setting at that path."""
    for holder in filter(None, holders):
        for path in (f'["{bpy.utils.escape_identifier(name)}"]', name):
            try:
                value = holder.path_resolve(path)
            except ValueError:
                continue
            if row := _as_row(value):
                return row
    return None


def _as_row(value: Any) -> Row | None:
    if isinstance(value, bool | int | float):
        return (value, value, value, 1.0)
    if isinstance(value, str | bytes) or hasattr(value, "keys") or not hasattr(value, "__len__"):
        return None
    if 0 < len(value) <= 4 and all(isinstance(part, int | float) for part in value):
        return (*value, *(0.0, 0.0, 0.0, 1.0)[len(value) :])
    return None


def _finite(numbers: Iterable[float]) -> list[float]:
    return [float(number) if math.isfinite(number) else 0.0 for number in numbers]


def _family(source: Any) -> list[Any]:
    return [source, *_family(source.parent)] if source.parent else [source]


def _random_id(instance: Any) -> int:
    """An object that is no instance has no id of its own, and takes a hash of its name."""
    if instance.is_instance:
        return int(instance.random_id) & _WORD
    key = 0
    for byte in instance.object.name.encode(errors="surrogateescape"):
        key = (key * 37 + byte) & _WORD
    return _lookup3(key, 0)


def _lookup3(first: int, second: int) -> int:
    """Jenkins' lookup3 hash of two words."""
    seed = 0xDEADBEEF + (2 << 2) + 13
    words = [(seed + first) & _WORD, (seed + second) & _WORD, seed]
    for step, bits in enumerate((14, 11, 25, 16, 4, 14, 24)):
        by = words[(step + 1) % 3]
        rotated = by << bits | by >> (32 - bits)
        words[(step + 2) % 3] = ((words[(step + 2) % 3] ^ by) - rotated) & _WORD
    return words[2]
