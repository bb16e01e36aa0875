"""Looks at a few frames for meshes and instances that change in ways that no track describes."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from . import recording, skinning
from .deformation import Deformed
from .facts import Fact, Numbering, text
from .geometry import LAYOUTS, bulk, mesh_of, positions_of
from .hierarchy import Hierarchy, Sightings
from .placements import Placed, instance_matrices
from .recording import Recording
from .rendering import Seek
from .survey import Survey, is_timed, simulates

# A mesh may be this far from where the game puts it: in metres, or as a share of its size.
_LEAST_ERROR = 0.01
_LEAST_SHARE = 0.015
# Where in the scene's range to look. These fall on no simple fraction, and so on no common period.
_PLACES = (0.0, 0.236, 0.382, 0.618, 0.854, 1.0)
# How many more frames to look at, on which a keyed setting is at its least or its most.
_MOST_EXTREMES = 10
# These are the same on every frame, and are usual after an Armature modifier.
_STEADY_MODIFIERS = {"BEVEL", "DECIMATE", "EDGE_SPLIT", "MIRROR", "MULTIRES", "SOLIDIFY", "SUBSURF"}
_SHAPED = {"CURVE", "FONT", "MESH", "META", "SURFACE"}


@dataclass
class _Shape:
    positions: NDArray[Any]
    faces: int
    # The UV maps and colours, by name.
    layers: dict[str, NDArray[Any]]


class Probes:
    def __init__(
        self,
        survey: Survey,
        recorded: Recording,
        placed: Placed,
        objects: Numbering,
        deformed: dict[Any, Deformed],
    ) -> None:
        self._survey = survey
        self._recorded = recorded
        self._placed = placed
        self._objects = objects
        self._deformed = deformed
        self._affected = [each for each in survey.affected if each in objects]
        # By object, and by `Unstored`'s tag.
        self._found: dict[tuple[Any, str], Fact] = {}
        # By frame, each placement's matrix.
        self._matrices: dict[int, NDArray[Any]] = {}

    def look(self, has_scattered: bool, seek: Seek) -> None:
        """Begins and ends on the current frame. `has_scattered` is the hierarchy's."""
        # The game poses a character's skin, so the pose that Blender shows must do.
        for source in filter(self._may_reshape, self._deformed):
            if source in self._survey.characters.skins:
                shape = self._shape(source)
                self._compare(source, shape, shape)
        if not self._survey.is_animated:
            return
        simulated = {each for each in self._affected if self._report_simulations(each)}
        others = [each for each in self._affected if each not in simulated]
        shapes = {each: self._shape(each) for each in others if self._may_reshape(each)}
        scattering = {each for each in others if _may_scatter(each)}
        has_instances = bool(has_scattered or scattering) and len(self._placed.sources) > 0
        if not shapes and not has_instances:
            return
        pieces = self._pieces(scattering) if scattering else {}
        for frame in self._frames():
            seek(frame)
            for source, shape in shapes.items():
                self._compare(source, shape, self._shape(source))
            if has_instances:
                self._look_at_instances(frame)
            if pieces:
                now = self._pieces(scattering)
                for source in pieces.keys() & now.keys():
                    if not _is_close(pieces[source], now[source], _LEAST_ERROR):
                        self.report_instances(source)
        seek(None)

    def sightings(self, placement: int) -> Sightings:
        seen = {frame: matrices[placement] for frame, matrices in self._matrices.items()}
        known: Sightings = {frame: each for frame, each in seen.items() if not np.isnan(each[3, 3])}
        return {None: self._placed.matrices[placement], **known}

    def report_instances(self, source: Any) -> None:
        self._found[source, "instances"] = {"what": "instances"}

    def frozen(self, hierarchy: Hierarchy) -> Iterator[tuple[Any, Fact]]:
        """Each object with what cannot be stored of it."""
        for source in hierarchy.unsteady:
            self.report_instances(source)
        placed = self._placed
        is_still = placed.instancers >= 0
        is_still[list(hierarchy.attached)] = False
        for matrices in self._matrices.values():
            moved = np.abs(matrices - placed.matrices).max(axis=(1, 2)) > 1e-3
            for number in np.unique(placed.instancers[is_still & moved]):
                self.report_instances(placed.objects[number])
        for (source, what), fact in self._found.items():
            if what == "shape" and (source, "topology") in self._found:
                continue
            late = what in ("shape", "topology") and self._after_armature(source)
            yield source, {"what": "order", "cause": late} if late else fact

    def _after_armature(self, source: Any) -> str | None:
        """The name of the last modifier, if Blender applies it after the game's bones."""
        mesh = self._deformed.get(source)
        last = next((each for each in reversed(source.modifiers) if each.show_render), None)
        if not (mesh and mesh.modifier and last) or last.type not in _STEADY_MODIFIERS:
            return None
        return text(last.name) if self._cause(source) == text(last.name) else None

    def _frames(self) -> list[int]:
        recorded = self._recorded
        first = self._survey.scene.frame_start
        last = min(self._survey.scene.frame_end, recorded.frames.stop - 1)
        frames = {round(first + place * (last - first)) for place in _PLACES}
        extremes = []
        for reading in self._shaping():
            if recorded.changes(*reading):
                rows = recorded.rows(*reading)
                sums = rows.reshape(len(rows), -1).sum(axis=1)
                extremes += [recorded.frames[at] for at in (sums.argmax(), sums.argmin())]
        frames.update(list(dict.fromkeys(extremes))[:_MOST_EXTREMES])
        # Going backwards, Blender steps no simulation.
        return sorted(frames, reverse=True)

    def _shaping(self) -> Iterator[recording.Reading]:
        """What may shape a mesh: settings, and the transforms of what modifiers read."""
        for block, owner, path in self._survey.settings:
            if owner.id_type not in ("LIGHT", "MATERIAL", "SCENE", "SPEAKER", "WORLD"):
                yield recording.setting_reading(block, owner, path)
        for modifier in (each for source in self._affected for each in source.modifiers):
            target = getattr(modifier, "object", None) or getattr(modifier, "target", None)
            while isinstance(target, bpy.types.Object):
                yield from ((recording.basis, target), (recording.world, target))
                target = target.parent

    def _report_simulations(self, source: Any) -> bool:
        """A simulation cannot be probed without running it, so its presence is enough."""
        modifiers = list(filter(simulates, source.modifiers))
        for modifier in modifiers:
            if modifier.type == "PARTICLE_SYSTEM":
                self.report_instances(source)
            else:
                fact = {"what": "simulation", "cause": text(modifier.name)}
                self._found[source, "shape"] = fact
        return bool(modifiers)

    def _may_reshape(self, source: Any) -> bool:
        # In Edit Mode, Blender shows the mesh that is being edited rather than the deformed one.
        if source.type not in _SHAPED or (source in self._deformed and source.mode == "EDIT"):
            return False
        keys = getattr(source.data, "shape_keys", None)
        is_deformed = source.modifiers or source.parent_type in ("ARMATURE", "LATTICE")
        is_keyed = source.data in self._survey.animated or keys in self._survey.animated
        return bool(is_deformed or is_keyed or source.type != "MESH")

    def _shape(self, source: Any) -> _Shape:
        with mesh_of(source.evaluated_get(self._recorded.depsgraph)) as mesh:
            if mesh is None:
                return _Shape(positions_of(None), 0, {})
            layers = {}
            for name in (*mesh.uv_layers.keys(), *mesh.color_attributes.keys()):
                attribute = mesh.attributes[name]
                layers[name] = bulk(attribute.data, *LAYOUTS[attribute.data_type])
            return _Shape(positions_of(mesh), len(mesh.polygons), layers)

    def _compare(self, source: Any, base: _Shape, now: _Shape) -> None:
        if not base.faces and not now.faces:
            return
        depsgraph = self._recorded.depsgraph
        mesh = self._deformed.get(source)
        expected = skinning.deform(mesh, depsgraph) if mesh else base.positions
        if expected is None:
            return
        if now.faces != base.faces or now.positions.shape != expected.shape:
            self._found[source, "topology"] = {"what": "topology"}
            return
        axes = np.array(source.evaluated_get(depsgraph).matrix_world)[:3, :3].T
        metres = np.linalg.norm((now.positions - expected) @ axes, axis=1).max()
        size = np.linalg.norm(np.ptp(now.positions @ axes, axis=0))
        worst = self._found.get((source, "shape"), {}).get("metres", 0)
        if np.isfinite(metres) and metres > max(_LEAST_ERROR, _LEAST_SHARE * size, worst):
            fact = {"what": "shape", "metres": float(metres), "cause": self._cause(source)}
            self._found[source, "shape"] = fact
        for name in base.layers.keys() & now.layers.keys():
            if not _is_close(base.layers[name], now.layers[name], 1e-3):
                fact = {"what": "setting", "label": text(name), "path": "data.attributes"}
                self._found[source, "setting"] = fact

    def _cause(self, source: Any) -> str | None:
        """The name of the modifier or the setting that is most likely to move its vertices."""
        mesh = self._deformed.get(source)
        own = mesh and mesh.modifier
        others = [each for each in source.modifiers if each.show_render and each != own]
        paths = tuple(path for block, _, path in self._survey.settings if block == source)
        for modifier in others:
            is_keyed = any(path.startswith(modifier.path_from_id()) for path in paths)
            if is_keyed or is_timed(modifier) or modifier.type == "NODES":
                return text(modifier.name)
        for modifier in others:
            if getattr(modifier, "object", None) or getattr(modifier, "target", None):
                return text(modifier.name)
        if own and any(bone.bbone_segments > 1 for bone in own.object.data.bones):
            return "Bendy Bones"
        if own and (own.use_bone_envelopes or own.vertex_group):
            return "Bone Envelopes" if own.use_bone_envelopes else "Vertex Group"
        return text(others[-1].name) if others else None

    def _look_at_instances(self, frame: int) -> None:
        """Notes each placement's matrix. An instancer whose instances come or go is reported."""
        depsgraph = self._recorded.depsgraph
        placed = self._placed
        numbers = {each.as_pointer(): at for at, each in enumerate(placed.objects)}

        def number(evaluated: Any) -> int:
            return numbers.get(evaluated.original.as_pointer(), -2) if evaluated else -1

        pairs = [(number(each.object), number(each.parent)) for each in depsgraph.object_instances]
        sources, instancers = np.array(pairs, np.int32).reshape(-1, 2).T
        before, now = _by_instancer(placed.instancers), _by_instancer(instancers)
        seen = instance_matrices(depsgraph, len(pairs))
        matrices = self._matrices[frame] = np.full_like(placed.matrices, np.nan)
        for instancer in sorted(before.keys() | now.keys()):
            old, new = before[instancer], now[instancer]
            if np.array_equal(placed.sources[old], sources[new]):
                matrices[old] = seen[new]
            elif instancer >= 0:
                self.report_instances(placed.objects[instancer])

    def _pieces(self, scattering: set[Any]) -> dict[Any, NDArray[Any]]:
        """By object, the vertices of all the meshes that its Geometry Nodes make and instance."""
        meshes: dict[Any, dict[int, NDArray[Any]]] = defaultdict(dict)
        depsgraph = self._recorded.depsgraph
        for instance in depsgraph.object_instances:
            evaluated = instance.object
            if instance.is_instance and (source := evaluated.original) in scattering:
                data = evaluated.data
                is_piece = evaluated.type == "MESH" and data != source.evaluated_get(depsgraph).data
                if is_piece and data.as_pointer() not in meshes[source]:
                    meshes[source][data.as_pointer()] = positions_of(data)
        return {each: np.concatenate([*found.values()]) for each, found in meshes.items()}


def _may_scatter(source: Any) -> bool:
    kinds = {each.type for each in source.modifiers if each.show_render}
    return bool(kinds & {"NODES", "PARTICLE_SYSTEM"}) or source.instance_type in ("VERTS", "FACES")


def _by_instancer(instancers: NDArray[Any]) -> dict[int, list[int]]:
    placements = defaultdict(list)
    for placement, instancer in enumerate(instancers.tolist()):
        placements[instancer].append(placement)
    return placements


def _is_close(first: NDArray[Any], second: NDArray[Any], slack: float) -> bool:
    return first.shape == second.shape and np.allclose(first, second, atol=slack, equal_nan=True)
