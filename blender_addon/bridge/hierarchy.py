"""Builds `Motion::nodes`: each instance of each object that may move, and what goes with it."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import bpy
import numpy as np

from . import recording
from .causes import has_plain_transform
from .instance_attributes import NO_ID
from .placements import Placed
from .recording import Recording
from .relations import instanced_collection
from .survey import may_move
from .transforms import IDENTITY, Matrices, inverse, is_invertible, relative

# For one placement, its matrix on some frames. `None` stands for the current frame.
type Sightings = dict[int | None, Matrices]


@dataclass(eq=False)
class Scope:
    """The scene itself, an instance of a collection, or one instance of a scattered object."""

    instancer: "Node | None" = None
    # From the space of the objects in it to its instancer's.
    space: Matrices = field(default_factory=lambda: IDENTITY)
    collection: Any = None
    # Whether its instancer ignores the object's own transform.
    is_fixed: bool = False
    nodes: dict[Any, "Node"] = field(default_factory=dict)


@dataclass(eq=False)
class Node:
    source: Any
    scope: Scope
    parent: "Node | None"
    offset: Matrices
    placement: int | None = None
    # The instance of its own collection.
    inner: Scope | None = None
    # `None` until it is needed.
    number: int | None = None


class Hierarchy:
    def __init__(self, recorded: Recording, placed: Placed, live: set[Any]) -> None:
        """`live` has the objects that need a node for a reason that they do not show themselves."""
        self.nodes: list[Node] = []
        self.root = Scope()
        # By placement: its node, and its transform within that.
        self.attached: dict[int, tuple[Node, Matrices]] = {}
        # The objects whose instances do not stay where their nodes put them.
        self.unsteady: list[Any] = []
        self._recorded = recorded
        self._placed = placed
        targets = (each.get("hulken_target") for each in bpy.data.objects)
        self._live = live | {each for each in targets if isinstance(each, bpy.types.Object)}
        self._has_node: dict[Any, bool] = {}
        self._members = cache(lambda collection: list(collection.all_objects))
        self._holds_node = cache(lambda it: any(map(self.has_node, self._members(it))))
        self.local = cache(self._local)
        self._world = cache(self._find_world)
        self._ids = self._read_ids()

    def has_node(self, source: Any) -> bool:
        if source not in self._has_node:
            self._has_node[source] = False  # This ends a cycle.
            collection = instanced_collection(source)
            self._has_node[source] = bool(
                source in self._live
                or _is_live(source)
                or (source.parent and self.has_node(source.parent))
                or (collection and self._holds_node(collection))
            )
        return self._has_node[source]

    def node(self, source: Any, scope: Scope) -> Node:
        """An object's node within a scope. It is only listed once it is `needed`."""
        if source not in scope.nodes:
            parent, instancer = source.parent, scope.instancer
            offset = _parent_inverse(source)
            # The child of an object that instances it on its vertices or faces.
            is_scattered = instancer and not scope.collection and parent == instancer.source
            if scope.is_fixed:
                node = Node(source, scope, instancer, scope.space)
            elif parent and not is_scattered:
                node = Node(source, scope, self.node(parent, scope), offset)
            else:
                node = Node(source, scope, instancer, scope.space @ offset)
            scope.nodes[source] = node
        return scope.nodes[source]

    def needed(self, node: Node) -> int:
        if node.number is None:
            if node.parent:
                self.needed(node.parent)
            node.number = len(self.nodes)
            self.nodes.append(node)
        return node.number

    def inner(self, node: Node) -> Scope:
        if node.inner is None:
            collection = instanced_collection(node.source)
            space = np.eye(4)
            space[:3, 3] = -collection.instance_offset
            node.inner = Scope(node, space, collection)
        return node.inner

    def world(self, node: Node, frame: int | None) -> Matrices:
        """On a recorded frame, or with `None` on the current one."""
        return self._world(node, frame)

    def is_recorded(self, node: Node | None) -> bool:
        """Whether its world transform may differ between frames."""
        if node is None:
            return False
        return len(self.local(node.source)) > 1 or self.is_recorded(node.parent)

    def armature(self, mesh: Node, rig: Any) -> int:
        """The node of the armature that deforms an instance of a mesh."""
        scope = mesh.scope
        if not scope.is_fixed:
            return self.needed(self.node(rig, scope))
        # The mesh's own transform is ignored, so the armature is put where it is relative to it.
        own = self.world(self.node(mesh.source, self.root), None)
        return self.needed(self.node(rig, Scope(mesh, inverse(own))))

    def has_scattered(self) -> bool:
        """Whether any instance that may move is placed by other means than a collection."""
        return any(rest for _, _, _, rest in self._walks({}))

    def attach(self, sightings: Callable[[int], Sightings]) -> None:
        """Gives each placement that may move its node."""
        placed = self._placed
        for placement in np.flatnonzero(placed.instancers < 0).tolist():
            if self.has_node(source := placed.source(placement)):
                self._own(placement, self.node(source, self.root))
        scattered: dict[tuple[Any, tuple[int, ...]], Node] = {}
        taken = {(placed.objects[placed.instancers[at]], ids) for at, ids in self._ids.items()}
        for top, placement, holder, rest in self._walks(scattered):
            source = placed.source(placement)
            if not rest and self.has_node(source):
                self._own(placement, holder)
            elif not rest:
                self._carried(placement, holder, IDENTITY)
            elif source != holder.source and self.has_node(source):
                node = self._scattered(source, holder, sightings(placement))
                *outer, last = self._ids[placement]
                scattered[top, (*outer, last)] = node
                # In a scattered collection, what an object places has the id after its own.
                if last % 2 == 0 and (top, (*outer, last + 1)) not in taken:
                    scattered[top, (*outer, last + 1)] = node
                self._own(placement, node)
            elif self._carrier(holder):
                self._carried(placement, holder, self._within(holder, sightings(placement)))

    def _read_ids(self) -> dict[int, tuple[int, ...]]:
        """The persistent id, outermost first, of each instance whose instancer matters here."""
        placed = self._placed
        has_node = np.array([*map(self.has_node, placed.objects), False])
        is_instance = placed.instancers >= 0
        matters = is_instance & (has_node[placed.sources] | has_node[placed.instancers])
        wanted = (is_instance & np.isin(placed.instancers, placed.instancers[matters])).tolist()
        if not any(wanted):
            return {}
        return {
            at: tuple(each for each in reversed(instance.persistent_id[:]) if each != NO_ID)
            for at, instance in enumerate(self._recorded.depsgraph.object_instances)
            if wanted[at]
        }

    def _walks(
        self, scattered: dict[tuple[Any, tuple[int, ...]], Node]
    ) -> Iterator[tuple[Any, int, Node, tuple[int, ...]]]:
        """Follows each instance's id through collections, and through the `scattered` objects.
        Yields its outermost instancer, its placement, the last node reached and the id's rest."""
        by_depth = defaultdict(list)
        for placement, ids in self._ids.items():
            by_depth[len(ids)].append(placement)
        for placement in (each for depth in sorted(by_depth) for each in by_depth[depth]):
            ids = self._ids[placement]
            top = self._placed.objects[self._placed.instancers[placement]]
            node, depth = self.node(top, self.root), 0
            while depth < len(ids):
                collection = instanced_collection(node.source)
                if collection and 0 <= ids[depth] < len(self._members(collection)):
                    node = self.node(self._members(collection)[ids[depth]], self.inner(node))
                    depth += 1
                    continue
                ends = range(depth + 1, len(ids))
                end = next((each for each in ends if (top, ids[:each]) in scattered), None)
                if end is None:
                    break
                node, depth = scattered[top, ids[:end]], end
            is_own = node.source == self._placed.source(placement)
            # A text or a curve is listed again as its mesh, in just its own place.
            if is_own and node.source.type != "MESH" and not _has_nodes(node.source):
                depth = len(ids)
            yield top, placement, node, ids[depth:] or (() if is_own else (0,))

    def _own(self, placement: int, node: Node) -> None:
        self.needed(node)
        if node.placement is None:
            node.placement = placement
        self.attached[placement] = node, IDENTITY

    def _carrier(self, node: Node) -> Node | None:
        """The nearest of itself and its instancers that has a node in its own right."""
        found: Node | None = node
        while found and not self.has_node(found.source):
            found = found.scope.instancer
        return found

    def _carried(self, placement: int, holder: Node, transform: Matrices) -> None:
        """Attaches a placement that lies at `transform` within `holder`."""
        carrier = self._carrier(holder)
        if carrier is None:
            return
        while holder != carrier and holder.parent:
            transform = holder.offset @ self.local(holder.source)[0] @ transform
            holder = holder.parent
        self.needed(carrier)
        self.attached[placement] = carrier, transform

    def _within(self, holder: Node, sightings: Sightings) -> Matrices:
        """Where a placement lies within the node that scatters it."""
        worlds = np.array([self.world(holder, frame) for frame in sightings])
        transform, is_steady = _fit(worlds, np.array([*sightings.values()]), IDENTITY[None])
        if not is_steady:
            self.unsteady.append(holder.source)
        return transform

    def _scattered(self, source: Any, holder: Node, sightings: Sightings) -> Node:
        """Some instancers heed the transform of the object that they place, and some do not."""
        worlds = np.array([self.world(holder, frame) for frame in sightings])
        seen = np.array([*sightings.values()])
        alone = self.node(source, Scope(Node(holder.source, self.root, None, IDENTITY)))
        own = np.array([self._below_instancer(alone, frame) for frame in sightings])
        space, is_steady = _fit(worlds, seen, own)
        if is_steady:
            return self.node(source, Scope(holder, space))
        return self.node(source, Scope(holder, self._within(holder, sightings), is_fixed=True))

    def _below_instancer(self, node: Node, frame: int | None) -> Matrices:
        own = node.offset @ self._local_on(node, frame)
        if node.parent and node.parent != node.scope.instancer:
            return np.asarray(self._below_instancer(node.parent, frame) @ own)
        return np.asarray(own)

    def _find_world(self, node: Node, frame: int | None) -> Matrices:
        own = node.offset @ self._local_on(node, frame)
        return np.asarray(self.world(node.parent, frame) @ own if node.parent else own)

    def _local_on(self, node: Node, frame: int | None) -> Matrices:
        if node.scope.is_fixed:
            return IDENTITY
        if frame is None:
            return np.asarray(self.local(node.source, current=True)[0])
        return self._recorded.on(frame, self.local(node.source))

    def _local(self, source: Any, *, current: bool = False) -> Matrices:
        """An object's transform after its parent's inverse, on each frame or on the current one."""
        rows = self._recorded.current if current else self._recorded.rows
        is_evaluated = source.evaluated_get(self._recorded.depsgraph).is_evaluated
        if has_plain_transform(source) or not is_evaluated:
            return rows(recording.basis, source)
        if source.parent is None:
            return rows(recording.world, source)
        parents = rows(recording.world, source.parent) @ _parent_inverse(source)
        return relative(parents, rows(recording.world, source))


def _is_live(source: Any) -> bool:
    return bool(
        source.rigid_body
        or source.rigid_body_constraint
        or source.type == "SPEAKER"
        or "hulken_pickup" in source
        or "hulken_character" in source
        or "hulken_flag" in source
        or any(key.startswith("hulken.") for key in source.keys())  # noqa: SIM118
        or may_move(source)
    )


def _has_nodes(source: Any) -> bool:
    has_modifier = any(each.type == "NODES" for each in source.modifiers)
    return has_modifier or source.instance_type != "NONE"


def _parent_inverse(source: Any) -> Matrices:
    if source.parent is None:
        return IDENTITY
    matrix = np.array(source.matrix_parent_inverse)
    return matrix if has_plain_transform(source) or is_invertible(matrix) else IDENTITY


def _fit(before: Matrices, seen: Matrices, after: Matrices) -> tuple[Matrices, bool]:
    """The matrix that lies between `before` and `after` to give `seen`, and whether it does so on
    every frame. It is taken from the first frame on which neither is singular."""
    after = np.broadcast_to(after, before.shape)
    at = int(np.argmax(is_invertible(before) & is_invertible(after)))
    between = inverse(before[at]) @ seen[at] @ inverse(after[at])
    return between, bool(np.allclose(before @ between @ after, seen, rtol=1e-4, atol=2e-3))
