"""Reads `Constraints` in `bake/src/facts/constraints.rs`: each instance of each joint."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import bpy

from .facts import Fact, text
from .hierarchy import Hierarchy, Node, Scope
from .relations import instanced_collection
from .settings import Settings

# A new rigid body world's.
_DEFAULT_SUBSTEPS = 10


def read_constraints(
    scene: Any, hierarchy: Hierarchy, settings: Settings, library_of: Callable[[Any], int | None]
) -> Fact:
    """Adds the nodes of the constraints and of their bodies to `hierarchy`."""
    world = scene.rigidbody_world
    substeps = world.substeps_per_frame if world else _DEFAULT_SUBSTEPS
    facts: list[Fact] = []
    if any(each.rigid_body_constraint for each in bpy.data.objects):
        listed = _listed(scene)
        finder = _Finder(scene, listed, hierarchy)
        for node in finder.constraints():
            source = node.source
            constraint = source.rigid_body_constraint
            bodies = _bodies(source)
            facts.append(
                {
                    "name": text(source.name),
                    "library": library_of(source.library),
                    "node": hierarchy.needed(node),
                    "settings": settings.of("rigid_body_constraint", constraint),
                    "names": [body and text(body.name) for body in bodies],
                    "bodies": [body and finder.body(body, node.scope) for body in bodies],
                    "in_world": node.scope != hierarchy.root or source in listed,
                }
            )
    return {
        "steps_per_second": scene.render.fps / scene.render.fps_base * substeps,
        "lacks_collection": bool(world and not world.collection),
        "all": facts,
    }


def _listed(scene: Any) -> set[Any]:
    world = scene.rigidbody_world
    if not world:
        return set()
    return set(world.constraints.all_objects if world.constraints else scene.objects)


def _bodies(source: Any) -> tuple[Any, ...]:
    constraint = source.rigid_body_constraint
    return (constraint.object1, constraint.object2) if constraint else ()


class _Finder:
    def __init__(self, scene: Any, listed: set[Any], hierarchy: Hierarchy) -> None:
        self._hierarchy = hierarchy
        self._in_scene = set(scene.objects)
        while scene := scene.background_set:
            self._in_scene |= set(scene.objects)
        # The world goes on listing a constraint that has been moved into a prefab with its bodies.
        self._in_scene |= {each for each in listed if self._in_scene.intersection(_bodies(each))}
        self._members = cache(lambda collection: dict.fromkeys(collection.all_objects))

    def constraints(self) -> Iterator[Node]:
        """The node of each, rendered or not, in the scene and in the instances that it renders."""
        hierarchy = self._hierarchy
        joints = (each for each in self._in_scene if each.rigid_body_constraint)
        scopes = [(sorted(joints, key=lambda each: each.name_full), hierarchy.root)]
        for node in list(hierarchy.nodes):
            collection = instanced_collection(node.source)
            if collection and (node.placement is not None or node.inner):
                members = self._members(collection)
                joints = (each for each in members if each.rigid_body_constraint)
                scopes.append((list(joints), hierarchy.inner(node)))
        return (hierarchy.node(source, scope) for sources, scope in scopes for source in sources)

    def body(self, source: Any, scope: Scope) -> int | None:
        """Its node in the innermost instance around `scope` that holds it, or else in the scene."""
        while scope.instancer:
            if scope.collection and source in self._members(scope.collection):
                break
            scope = scope.instancer.scope
        if scope.instancer is None and source not in self._in_scene:
            return None
        return self._hierarchy.needed(self._hierarchy.node(source, scope))
