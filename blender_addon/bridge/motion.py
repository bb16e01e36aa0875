"""Reads `Motion` in `bake/src/facts/motion.rs`: what changes over a scene's frames.

An animated scene's render is visited twice. The first visit records each frame. That says which
meshes to take at rest and which objects to bring out of hiding in the second, which reads all the
other facts, and then probes a few frames for whatever the recording does not describe.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from . import animation, recording
from .causes import has_plain_transform
from .character_actions import read_actions
from .characters import Characters
from .deformation import Deformed, at_rest, find_deformed, key_values, read_rest_shapes
from .facts import Fact, Numbering, Send, text
from .hierarchy import Hierarchy, Node
from .keyed_settings import KeyedSettings, Numbers
from .material_reads import reads_of
from .placements import Placed
from .playing import own_range, with_keyed_materials
from .probes import Probes
from .recording import Recording
from .rendering import Seek, changed, visit_frames
from .series import Series
from .skeletons import bone_numbers, read_skeleton
from .survey import Survey
from .transforms import IDENTITY, listed
from .visibility import keyed_visibility, shown_if_ever

_KINDS = {"LIGHT", "MATERIAL", "OBJECT", "SCENE", "WORLD"}


@dataclass
class Visit:
    """The second visit, once its other facts have been read."""

    depsgraph: Any
    seek: Seek
    placed: Placed
    shading: Fact


class Motion:
    def __init__(self, scene: Any, layer: Any, wishes: Fact, send: Send) -> None:
        """Makes the first visit, if anything is animated."""
        self._scene = scene
        self._wishes = wishes
        self._send = send
        self._characters = Characters(scene, is_model=wishes["rigs"])
        # A model that is no character is only ever posed by the game.
        self.is_wanted = not wishes["rigs"] or bool(self._characters.rigs)
        self.deformed: dict[Any, Deformed] = {}
        self.seeks = False
        self._visibility: dict[Any, Any] = {}
        self._rigs: list[Any] = []
        self._rest = ExitStack()
        if not self.is_wanted:
            return
        self._survey = Survey(scene, self._characters, wishes)
        self._recorded = Recording(scene.frame_start)
        if self._survey.is_animated:
            with ExitStack() as undo:
                for modifier in self._survey.idle_modifiers():
                    undo.enter_context(changed(modifier, show_render=False))
                visit_frames(scene, layer, self._record)
        self.deformed = find_deformed(self._survey, self._recorded)
        self._visibility = keyed_visibility(self._survey, self._recorded)
        self.seeks = self._survey.is_animated

    def _record(self, depsgraph: Any, seek: Seek) -> None:
        self._recorded.record(self._survey.readings(), self._survey.frames, depsgraph, seek)

    @contextmanager
    def posed(self) -> Iterator[None]:
        """Sets the scene up for the second visit."""
        with shown_if_ever(self._visibility), self._rest:
            self._rest.enter_context(at_rest(list(self.deformed.values())))
            yield

    def number_rigs(self, objects: Numbering) -> None:
        """Drops the meshes that are not rendered. A skeleton needs an object even if it is not."""
        if not self.is_wanted:
            return
        numbered = (each for each in objects if each in self.deformed) if self.deformed else ()
        self.deformed = {each: self.deformed[each] for each in numbered}
        rigs = [mesh.rig for mesh in self.deformed.values() if mesh.rig]
        if self._characters.rigs:
            rigs += [each for each in objects if each in self._characters.rigs]
        self._rigs = list(dict.fromkeys(rigs))
        for rig in self._rigs:
            objects.of(rig)

    def arrange(self, visit: Visit, numbers: Numbers) -> Hierarchy:
        """Takes the deformed meshes apart, probes, and makes the nodes."""
        survey, recorded = self._survey, self._recorded
        recorded.depsgraph = visit.depsgraph
        read_rest_shapes(list(self.deformed.values()), recorded, visit.seek)
        self._rest.close()
        if self.deformed:
            visit.seek(None)

        keyed = (block for block, _, _ in survey.settings if block.id_type == "LIGHT")
        lights = set(keyed)
        live = {*self.deformed, *self._rigs, *self._visibility}
        live.update(each for each in numbers.objects if lights and each.data in lights)
        hierarchy = Hierarchy(recorded, visit.placed, live)
        self._probes = Probes(survey, recorded, visit.placed, numbers.objects, self.deformed)
        self._probes.look(hierarchy.has_scattered(), visit.seek)
        hierarchy.attach(self._probes.sightings)
        return hierarchy

    def describe(self, visit: Visit, numbers: Numbers, hierarchy: Hierarchy) -> Fact:
        """Also moves each placement that has a node to where it is on the scene's first frame."""
        scene, survey, recorded = self._scene, self._survey, self._recorded
        objects = numbers.objects
        series = Series(objects, scene.frame_start - recorded.frames.start, self._send)
        settings = KeyedSettings(survey, recorded, series, numbers, self._wishes["inert"])
        if survey.is_animated:
            materials = (each.evaluated_get(visit.depsgraph) for each in numbers.materials)
            spaces = {
                each.original for material in materials for each in reads_of(material).objects
            }
            settings.read(visit.shading, sorted(spaces, key=lambda each: each.name_full))
        frozen = [*self._probes.frozen(hierarchy), *settings.frozen]
        ignored = (each for each in self._characters.ignored_keys() if each in objects)
        frozen += [(each, {"what": "on_character"}) for each in ignored]
        whole = [each for each in survey.actions if each in objects and not own_range(each)]
        looping = (it for each in whole for it in with_keyed_materials(each) if it in objects)
        frozen += [(each, {"what": "under_played"}) for each in looping]
        rigs = (it for it in (*survey.affected, *self._rigs) if it.type == "ARMATURE")
        frozen += [(it, {"what": "edit_mode"}) for it in dict.fromkeys(rigs) if it.mode == "EDIT"]

        last = scene.frame_end
        length = len(survey.needed_frames) - 1
        if survey.is_animated and length > self._wishes["most_frames"]:
            frozen.append((scene, {"what": "length", "frames": length}))
            last = min(last, recorded.frames.stop - 2)

        for placement, (node, transform) in hierarchy.attached.items():
            if hierarchy.is_recorded(node):
                first = hierarchy.world(node, scene.frame_start)
                visit.placed.matrices[placement] = first @ transform
        return {
            "rate": scene.render.fps / scene.render.fps_base,
            "range": [scene.frame_start, last],
            "sampled_from": recorded.frames.start,
            "nodes": self._nodes(hierarchy, objects, series),
            "attached": {
                placement: {"node": node.number, "transform": listed(transform)}
                for placement, (node, transform) in sorted(hierarchy.attached.items())
            },
            "actions": {
                objects.of(target): np.clip(ends, recorded.frames[0], recorded.frames[-1]).tolist()
                for target, ends in (survey.actions.items() if survey.is_animated else ())
                if target in objects
            },
            "played_whole": [objects.of(each) for each in whole],
            "skeletons": {objects.of(rig): self._skeleton(rig, series) for rig in self._rigs},
            "deformed": {
                objects.of(source): self._deformed(mesh, objects, series)
                for source, mesh in self.deformed.items()
            },
            "lights": settings.lights,
            "speakers": settings.speakers,
            "sockets": settings.sockets,
            "frozen": [_owner(block, numbers) | what for block, what in frozen],
            "series": series.facts,
        }

    def _nodes(self, hierarchy: Hierarchy, objects: Numbering, series: Series) -> list[Fact]:
        bones = {rig: bone_numbers(rig) for rig in self._rigs}

        @cache
        def shared(source: Any) -> Fact:
            """What all instances of an object have in common."""
            shown = self._visibility.get(source)
            if shown is not None and not shown.all():
                cause = self._survey.causes.of_setting(source, "hide_render")
                shown = series.of_numbers(shown, cause)
            else:
                shown = None
            follows = [objects.of(each) for each in animation.followed(source) if each in objects]
            return {"shown": shown, "follows": follows}

        @cache
        def transform(source: Any) -> int:
            rows = hierarchy.local(source)
            causes = self._survey.causes.of_transform(source) if len(rows) > 1 else []
            return series.of_transform(rows, causes, self._noise(source))

        def fact(node: Node) -> Fact:
            source, scope = node.source, node.scope
            mesh = self.deformed.get(source)
            # An instancer whose Show Instancer is off has no placement of its own.
            is_instancer = source in objects and (scope is hierarchy.root or node.inner)
            is_numbered = node.placement is not None or source in bones or is_instancer
            on_bone = source.parent_type == "BONE" and node.parent and not scope.is_fixed
            return shared(source) | {
                "object": objects.of(source) if is_numbered else None,
                "placement": node.placement,
                "parent": node.parent and node.parent.number,
                "instancer": scope.instancer and scope.instancer.number,
                "offset": listed(node.offset),
                "transform": (
                    series.of_transform(IDENTITY[None], []) if scope.is_fixed else transform(source)
                ),
                "bone": bones.get(source.parent, {}).get(source.parent_bone) if on_bone else None,
                "armature": hierarchy.armature(node, mesh.rig) if mesh and mesh.rig else None,
            }

        # This also reaches the armatures' nodes, which are added on the way.
        return [fact(node) for node in hierarchy.nodes]

    def _noise(self, source: Any) -> float:
        """How much rounding is in a transform. Taken out of world matrices, it has theirs."""
        if has_plain_transform(source):
            return 1e-6
        reach = np.abs(np.nan_to_num(self._recorded.rows(recording.world, source))).max()
        return float(1e-5 + 5e-7 * reach)

    def _skeleton(self, rig: Any, series: Series) -> Fact:
        fact = read_skeleton(rig, self._recorded, self._survey.causes, series)
        if rig in self._characters.rigs:
            fact |= read_actions(rig, self._wishes, self._send)
        return fact

    def _deformed(self, mesh: Deformed, objects: Numbering, series: Series) -> Fact:
        keys = []
        for index, offsets in mesh.offsets.items():
            values = key_values(mesh.keys, index, self._recorded)
            cause = self._survey.causes.of_setting(
                mesh.keys, mesh.keys.key_blocks[index].path_from_id()
            )
            keys.append(
                {"offsets": self._send(offsets.ravel()), "value": series.of_numbers(values, cause)}
            )
        return {
            "armature": objects.of(mesh.rig),
            "preserves_volume": bool(mesh.modifier and mesh.modifier.use_deform_preserve_volume),
            "weights": self._send(mesh.weights.ravel()),
            "keys": keys,
        }


def _owner(block: Any, numbers: Numbers) -> Fact:
    kind = block.id_type.lower() if block.id_type in _KINDS else "object_data"
    return {"kind": kind, "name": text(block.name), "library": numbers.library_of(block.library)}
