"""Gets hold of the render's dependency graph, and leaves the file as it found it.

`evaluated_depsgraph_get()` gives the viewport's graph, with other objects and other modifier
levels. Only a render engine is shown the render's.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy

# Evaluates the render's dependency graph on a frame, or with `None` on the current one again.
type Seek = Callable[[int | None], None]


@contextmanager
def changed(struct: Any, **values: Any) -> Iterator[None]:
    """Sets properties for a while. One that already has its value is not touched."""
    with ExitStack() as undo:
        for name, value in values.items():
            if (before := getattr(struct, name)) != value:
                setattr(struct, name, value)
                undo.callback(setattr, struct, name, before)
        yield


@contextmanager
def temporary(blocks: Any, *arguments: Any, **options: Any) -> Iterator[Any]:
    """A new datablock in the collection `blocks`, removed afterwards."""
    block = blocks.new(*arguments, **options)
    try:
        yield block
    finally:
        blocks.remove(block)


def own_trees(root: Any, undo: ExitStack) -> list[Any]:
    """Replaces each group under `root` with a copy that is safe to edit. Returns all the trees."""
    trees = [root]
    copies: dict[Any, Any] = {}
    for tree in trees:
        for node in tree.nodes:
            if node.type == "GROUP" and (group := node.node_tree):
                if group not in copies:
                    copies[group] = group.copy()
                    undo.callback(bpy.data.node_groups.remove, copies[group])
                    trees.append(copies[group])
                node.node_tree = copies[group]
    return trees


@contextmanager
def render_result_kept() -> Iterator[None]:
    """Renders go to a spare slot, or to a Render Result that is removed afterwards."""

    def results() -> list[Any]:
        return [image for image in bpy.data.images if image.type == "RENDER_RESULT"]

    with ExitStack() as undo:
        for image in (before := results()):
            slots = image.render_slots
            if len(slots) > 1 and slots.active_index != len(slots) - 1:
                undo.enter_context(changed(slots, active_index=len(slots) - 1))
        try:
            yield
        finally:
            if not before:
                bpy.data.batch_remove(results())


class NoCyclesError(Exception):
    """Cycles is switched off."""


def require_cycles(purpose: str) -> None:
    if not hasattr(bpy.context.scene, "cycles"):
        raise NoCyclesError(f"Enable Cycles in Preferences > Add-ons: it is needed to {purpose}")


def rendered_layers(scene: Any) -> list[Any]:
    active = bpy.context.view_layer
    if scene.render.use_single_layer:
        return [active]
    return [layer for layer in scene.view_layers if layer.use] or [active]


def visit_render[T](scene: Any, layer: Any, visit: Callable[[Any], T]) -> T:
    """Calls `visit` with the render's dependency graph, and returns its result."""
    return visit_frames(scene, layer, lambda depsgraph, _: visit(depsgraph), seeks=False)


def visit_frames[T](
    scene: Any, layer: Any, visit: Callable[[Any, Seek], T], *, seeks: bool = True
) -> T:
    """Like `visit_render`, and `visit` may go to other frames unless `seeks` is false."""
    current = scene.frame_current, scene.frame_subframe
    results: list[T] = []
    errors: list[BaseException] = []

    class Engine(bpy.types.RenderEngine):
        bl_idname = "HULKEN_EXTRACT"
        bl_label = "Hulken"
        bl_use_shading_nodes_custom = False

        def render(self, depsgraph: Any) -> None:
            # Blender goes on to the scene's other view layers.
            if results or errors:
                return
            try:
                results.append(visit(depsgraph, self.seek))
            except BaseException as error:  # Blender would print it and carry on.
                errors.append(error)
            if (scene.frame_current, scene.frame_subframe) != current:
                self.seek(None)

        def seek(self, frame: int | None) -> None:
            self.frame_set(*(current if frame is None else (frame, 0.0)))

    with ExitStack() as undo:
        bpy.utils.register_class(Engine)
        undo.callback(bpy.utils.unregister_class, Engine)
        undo.enter_context(render_result_kept())
        # A marker that is bound to a camera switches the scene's camera as a render starts.
        undo.callback(setattr, scene, "camera", scene.camera)
        if scene.camera is None or scene.camera.type != "CAMERA":
            lens = undo.enter_context(temporary(bpy.data.cameras, "Hulken"))
            scene.camera = undo.enter_context(temporary(bpy.data.objects, "Hulken", lens))
        world = scene.rigidbody_world
        # Past its first frame, the rigid body world would have moved the bodies.
        if world and (seeks or scene.frame_current > world.point_cache.frame_start):
            undo.enter_context(changed(world, enabled=False))
        undo.enter_context(changed(layer, use=True))
        undo.enter_context(
            changed(
                scene.render,
                engine=Engine.bl_idname,
                resolution_x=16,
                resolution_y=16,
                resolution_percentage=100,
                use_border=False,
                use_compositing=False,
                use_freestyle=False,
                use_multiview=False,
                use_persistent_data=False,
                use_render_cache=False,
                use_sequencer=False,
            )
        )
        # An operator rebuilds its context's viewport graph, which is quick for an empty scene.
        empty = undo.enter_context(temporary(bpy.data.scenes, "Hulken"))
        # The operator copies its context's frame to the scene that it renders.
        empty.frame_set(scene.frame_current)
        with bpy.context.temp_override(scene=empty, view_layer=empty.view_layers[0]):
            bpy.ops.render.render(scene=scene.name, layer=layer.name)
    if errors:
        raise errors[0]
    if not results:
        raise RuntimeError("Blender did not start a render. Is one already running?")
    return results[0]
