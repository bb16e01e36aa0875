"""Reads the datablocks behind what is rendered: objects, lights, materials, World and scene."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import bpy

from . import compositor, cycles
from .audio import read_audio
from .constraints import read_constraints
from .dependencies import Dependencies
from .facts import Fact, Numbering, Send, plain, text
from .geometry import is_all_sharp
from .images import Images
from .keyed_settings import Numbers
from .motion import Motion, Visit
from .nodes import Trees
from .paths import read_paths
from .placements import scale_signs
from .relations import ancestors
from .scripts import read_scripts
from .settings import Settings

# Each is read twice, and more would hardly be encoded before the scene has been read.
_MOST_PREVIEWED = 100


class Datablocks:
    def __init__(self, scratch: Any, objects: Numbering, send: Send, wishes: Fact) -> None:
        self._scratch = scratch
        self._objects = objects
        self._send = send
        self._wishes = wishes
        self._settings = Settings(wishes["inert"])
        self._libraries = Numbering()
        self._lights = Numbering()
        self._images = Images(scratch, send, wishes)
        self._trees = Trees(self._settings, self._images, scratch, send)

    def preview_materials(self) -> Fact:
        """A report of nothing but the materials that are in use, before any is evaluated."""
        new = self._scratch
        images = Images(new, self._send, self._wishes)
        trees = Trees(self._settings, images, new, self._send)
        used = (each for each in bpy.data.materials if each.users > each.use_fake_user)
        materials = [
            self._set("material", each, lambda: new.materials.new("New"))
            | {"tree": trees.numbering.of(each.node_tree)}
            for each in islice(used, _MOST_PREVIEWED)
        ]
        nothing = self._send(b"")
        return {
            "materials": materials,
            "trees": trees.read(drawn=False),
            "images": images.read(
                lambda it: self._set("image", it, lambda: new.images.new("New", 1, 1))
            ),
            "libraries": [_library(each) for each in self._all_libraries()],
            "settings": self._settings.lists or [[]],
            "placements": nothing,
            "transforms": nothing,
        }

    def read_evaluated(self, depsgraph: Any, world: Any, materials: Numbering) -> Fact:
        """Reads the render's evaluated copies. Drivers and keyframes update an original only while
        a viewport shows it."""
        new = self._scratch
        bodies = _bodies(depsgraph.scene)
        # The order matters: reading each list numbers the datablocks that a later list reads.
        facts: Fact = {
            "objects": [
                self._object(each.evaluated_get(depsgraph), bodies) for each in self._objects
            ],
            "lights": [self._light(each.evaluated_get(depsgraph)) for each in self._lights],
            "materials": [
                self._shaded(
                    "material", each.evaluated_get(depsgraph), lambda: new.materials.new("New")
                )
                for each in materials
            ],
        }
        self._trees.read(drawn=True)
        if world:
            world = world.evaluated_get(depsgraph)
            facts["world"] = self._shaded("world", world, lambda: new.worlds.new("New"))
        facts["trees"] = self._trees.read(drawn=False)
        dependencies = Dependencies(self._images, self._libraries.of).read(depsgraph)
        facts["images"] = self._images.read(
            lambda image: self._set("image", image, lambda: new.images.new("New", 1, 1))
        )
        facts["supplement"] = dependencies | self._supplement(depsgraph, materials)
        return facts

    def _supplement(self, depsgraph: Any, materials: Numbering) -> Fact:
        """It comes after the trees and the images, since reading those fills some of its lists."""
        return {
            "blender": bpy.app.version,
            "saved_by": bpy.data.version,
            "tiles": self._images.tiles,
            "decoded": self._images.decoded,
            "curves": self._trees.curves,
            "layer_keys": [text(key) for key in depsgraph.view_layer.keys()],  # noqa: SIM118
            "paths": read_paths(depsgraph, self._objects, self._scratch),
            "probes": cycles.probes(self._objects),
            "cycles": {
                "lights": [cycles.light(each) for each in self._lights],
                "own_outputs": [
                    number for number, each in enumerate(materials) if cycles.has_own_output(each)
                ],
            },
            "modifiers": {
                number: [each.type for each in source.modifiers if each.show_render]
                for number, source in enumerate(self._objects)
                if source.modifiers
            },
            "all_sharp": [
                number
                for number, source in enumerate(self._objects)
                if source.modifiers and source.type == "MESH" and is_all_sharp(source.data)
            ],
            "scale_signs": {
                number: signs
                for number, source in enumerate(self._objects)
                if -1 in (signs := scale_signs(source))
            },
        }

    def read_motion(self, motion: Motion, visit: Visit, world: Any, materials: Numbering) -> Fact:
        """Reads what moves and sounds. It may leave other frames' evaluated copies behind, so it
        comes last."""
        scene = visit.depsgraph.scene
        library_of = self._libraries.of

        def speaker_settings(data: Any) -> int:
            evaluated = data.evaluated_get(visit.depsgraph)
            return self._settings.of(
                "speaker", evaluated, lambda: self._scratch.speakers.new("New")
            )

        audio = read_audio(
            scene, self._objects, materials, speaker_settings, library_of, self._send
        )
        trees = [tree.original for tree in self._trees.numbering]
        numbers = Numbers(self._objects, self._lights, materials, trees, world, library_of)
        hierarchy = motion.arrange(visit, numbers)
        return {
            "audio": audio,
            "scripts": read_scripts(self._objects, library_of),
            "constraints": read_constraints(scene, hierarchy, self._settings, library_of),
            "motion": motion.describe(visit, numbers, hierarchy),
        }

    def read_scene(self, scene: Any, layers: list[Any]) -> Fact:
        bodies = _bodies(scene)
        return {
            "path": text(bpy.data.filepath),
            "files": sorted(map(text, bpy.utils.blend_paths(absolute=True))),
            "scene": self._scene(scene, layers),
            "unrendered": [
                self._block(each) | {"is_body": each.as_pointer() in bodies}
                for each in self._unrendered(scene, layers[0])
            ],
            "libraries": [_library(each) for each in self._all_libraries()],
            "settings": self._settings.lists,
        }

    def _block(self, block: Any) -> Fact:
        return {
            "name": text(block.name),
            "library": self._libraries.of(block.original.library),
            "properties": {
                text(key): self._property(block[key])
                for key in block.keys()  # noqa: SIM118
                if not key.startswith("_")
            },
            "animated": _is_animated(block.original),
        }

    def _property(self, value: Any) -> Any:
        if isinstance(value, bpy.types.Object) and value in self._objects:
            return {"object": self._objects.of(value)}
        return plain(value)

    def _set(self, owner: str, block: Any, make_new: Callable[[], Any]) -> Fact:
        return self._block(block) | {"settings": self._settings.of(owner, block, make_new)}

    def _shaded(self, owner: str, block: Any, make_new: Callable[[], Any]) -> Fact:
        return self._set(owner, block, make_new) | {
            "tree": self._trees.numbering.of(block.node_tree)
        }

    def _scene(self, scene: Any, layers: list[Any]) -> Fact:
        settings = self._settings
        new = self._scratch.scenes.new("New")
        simulation = scene.rigidbody_world
        strips = scene.sequence_editor.strips if scene.sequence_editor else ()
        return self._set("scene", scene, lambda: new) | {
            "working_space": bpy.data.colorspace.working_space,
            "view_layers": [text(layer.name) for layer in layers],
            "view_layer": settings.of("view_layer", layers[0], lambda: new.view_layers[0]),
            "collections": [
                self._block(each.collection) | {"settings": settings.of("collection", each)}
                for layer in _with_backgrounds(scene, layers[0])
                for each in _layer_collections(layer.layer_collection)
            ],
            "prefabs": [
                self._block(each)
                for prefab in self._prefabs()
                for each in (prefab, *prefab.children_recursive)
                if each.keys()
            ],
            "rigid_body_world": simulation and settings.of("rigid_body_world", simulation),
            "cache_baked": bool(simulation and simulation.point_cache.is_baked),
            "constraints": [text(each.name) for each in _constraints(scene)],
            "compositor": compositor.kinds(scene),
            "strips": [strip.type for strip in strips if not strip.mute],
        }

    def _prefabs(self) -> list[Any]:
        return sorted({each.instance_collection for each in self._objects} - {None}, key=_name)

    def _unrendered(self, scene: Any, layer: Any) -> Iterator[Any]:
        """Marked objects and rigid bodies that are in the view layer, but not in the render."""
        groups = [each.objects for each in _with_backgrounds(scene, layer)]
        groups += [each.all_objects for each in self._prefabs()]
        for group in groups:
            absent = (each for each in group if each not in self._objects)
            yield from (each for each in absent if each.keys() or each.rigid_body)

    def _object(self, evaluated: Any, bodies: set[int]) -> Fact:
        source = evaluated.original
        fact = self._set("object", evaluated, lambda: self._scratch.objects.new("New", None))
        fact["kind"] = source.type
        if source.type == "LIGHT":
            fact["light"] = self._lights.of(source.data)
        if source.parent:
            rendered = (each for each in ancestors(source) if each in self._objects)
            fact["parent"] = self._objects.of(next(rendered, None))
        if source.field and source.field.type != "NONE":
            fact["force_field"] = True
        if source.particle_systems:
            fact["strands"] = [text(each.name) for each in _strands(source)]
        if source.data is not None and source.data.keys():
            fact["data"] = self._block(source.data)
        if source.rigid_body:
            fact["rigid_body"] = {
                "settings": self._settings.of("rigid_body", source.rigid_body),
                "in_world": source.as_pointer() in bodies,
                "parent": source.parent and text(source.parent.name),
                "modifiers": [text(modifier.name) for modifier in source.modifiers],
            }
        return fact

    def _light(self, light: Any) -> Fact:
        fact = self._set("light", light, lambda: self._scratch.lights.new("New", light.type))
        return fact | {"temperature_colour": list(light.temperature_color)}

    def _all_libraries(self) -> Numbering:
        for library in bpy.data.libraries:
            self._libraries.of(library)
        return self._libraries


def _name(block: Any) -> str:
    return str(block.name_full)


def _library(library: Any) -> Fact:
    packed = bool(library.packed_file or library.is_archive)
    return {"path": text(library.filepath), "missing": library.is_missing, "packed": packed}


def _is_animated(block: Any) -> bool:
    """Whether a datablock is animated, counting its node tree and its mesh's shape keys."""
    keys = getattr(getattr(block, "data", None), "shape_keys", None)
    owners = (block, getattr(block, "node_tree", None), keys)
    return any(_moves(getattr(owner, "animation_data", None)) for owner in owners)


def _moves(animation: Any) -> bool:
    if animation is None:
        return False
    by_time = (
        each for each in animation.drivers if re.search(r"\bframe\b", each.driver.expression)
    )
    return bool(animation.action) or any(
        not each.mute for each in (*animation.nla_tracks, *by_time)
    )


def _bodies(scene: Any) -> set[int]:
    simulation = scene.rigidbody_world
    if not simulation:
        return set()
    # Files that are made for other game engines often have a world with no collection.
    members = simulation.collection.all_objects if simulation.collection else scene.objects
    return {member.as_pointer() for member in members}


def _with_backgrounds(scene: Any, layer: Any) -> Iterator[Any]:
    """The view layer, and the one that each background scene renders."""
    yield layer
    while scene := scene.background_set:
        yield next((each for each in scene.view_layers if each.use), scene.view_layers[0])


def _strands(source: Any) -> Iterator[Any]:
    """Particle systems that render as hair, which the dependency graph does not list."""
    for modifier in source.modifiers:
        if modifier.type == "PARTICLE_SYSTEM" and modifier.show_render:
            settings = modifier.particle_system.settings
            if settings.type == "HAIR" and settings.render_type == "PATH":
                yield modifier.particle_system


def _layer_collections(collection: Any) -> Iterator[Any]:
    if not collection.exclude and not collection.collection.hide_render:
        # `all_objects` would take quadratic time in the number of objects.
        inner = (collection.collection, *collection.collection.children_recursive)
        if any(each.objects for each in inner):
            yield collection
        for child in collection.children:
            yield from _layer_collections(child)


def _constraints(scene: Any) -> list[Any]:
    world = scene.rigidbody_world
    listed = world.constraints.all_objects if world and world.constraints else ()
    return sorted(
        {each for each in (*listed, *scene.objects) if each.rigid_body_constraint}, key=_name
    )
