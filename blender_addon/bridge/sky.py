"""Has Blender render the World as a panorama, once for each type of ray."""

import math
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from .rendering import own_trees, render_result_kept, require_cycles, temporary

# The Light Path outputs that EEVEE sets to one for the visible World, for its diffuse light and for
# its reflection. The other outputs are zero.
_RAYS = {
    "camera": {"Is Camera Ray"},
    "diffuse": {"Is Diffuse Ray"},
    "glossy": {"Is Glossy Ray", "Is Singular Ray", "Is Reflection Ray", "Is Transmission Ray"},
}
# EEVEE keeps an image's floats as halves.
_BRIGHTEST = float(np.finfo(np.float16).max)


def is_one_colour(world: Any) -> bool:
    """Whether the World can be read from a single Background node, without a render."""
    if not world.node_tree:
        return True
    # A group may hold the output.
    if any(node.type == "GROUP" for node in world.node_tree.nodes):
        return False
    output = world.node_tree.get_output_node("EEVEE")
    links = output.inputs["Surface"].links if output else ()
    return all(
        link.from_node.bl_idname == "ShaderNodeBackground"
        and not link.from_node.mute
        and not any(socket.is_linked for socket in link.from_node.inputs)
        for link in links
    )


def render(world: Any, width: int) -> dict[str, bytes]:
    """Equirectangular Radiance HDR images, by type of ray. A World that uses no Light Path node
    gets only the camera's."""
    require_cycles("render the World")
    with ExitStack() as undo:
        folder = undo.enter_context(tempfile.TemporaryDirectory())
        undo.enter_context(render_result_kept())
        scene = undo.enter_context(temporary(bpy.data.scenes, "Hulken sky"))
        lens = undo.enter_context(temporary(bpy.data.cameras, "Hulken sky"))
        lens.type = "PANO"
        lens.panorama_type = "EQUIRECTANGULAR"
        scene.camera = undo.enter_context(temporary(bpy.data.objects, "Hulken sky", lens))
        scene.camera.rotation_euler = (math.pi / 2, 0, -math.pi / 2)
        scene.collection.objects.link(scene.camera)
        scene.world = world.copy()
        undo.callback(bpy.data.worlds.remove, scene.world)
        scene.world.cycles.sampling_method = "NONE"
        scene.world.cycles_visibility.camera = True
        questions = []
        for tree in own_trees(scene.world.node_tree, undo):
            _as_eevee_shows_it(tree)
            _shrink_images(tree, width, undo)
            questions += _replace_light_paths(tree)
        # Cycles, since it needs no GPU and has a panoramic camera.
        scene.render.engine = "CYCLES"
        scene.cycles.samples = 1
        scene.cycles.use_denoising = False
        scene.cycles.filter_width = 0.01
        scene.render.resolution_x = width
        scene.render.resolution_y = width // 2
        scene.render.image_settings.file_format = "HDR"
        scene.render.filepath = str(Path(folder, "sky.hdr"))
        pictures = {}
        for ray in _RAYS if questions else ["camera"]:
            for name, answer in questions:
                answer.default_value = name in _RAYS[ray]
            bpy.ops.render.render(scene=scene.name, write_still=True)
            pictures[ray] = Path(scene.render.filepath).read_bytes()
        return pictures


def _as_eevee_shows_it(tree: Any) -> None:
    shown = tree.get_output_node("EEVEE")
    for node in list(tree.nodes):
        if node.bl_idname == "ShaderNodeTexSky":
            node.sun_disc = False
        elif node.bl_idname == "ShaderNodeOutputWorld" and node != shown:
            tree.nodes.remove(node)
    if shown and shown.bl_idname == "ShaderNodeOutputWorld":
        if shown.target == "EEVEE":
            shown.target = "CYCLES"
        for link in shown.inputs["Volume"].links:
            tree.links.remove(link)


def _shrink_images(tree: Any, width: int, undo: ExitStack) -> None:
    """Averages each float Environment Texture down to the sky's size. With one sample to a texel, a
    small sun would otherwise be missed, or counted many times over."""
    for node in tree.nodes:
        if node.bl_idname != "ShaderNodeTexEnvironment" or node.projection != "EQUIRECTANGULAR":
            continue
        is_used = node.image and node.outputs[0].is_linked and not node.mute
        # An sRGB image has no sun, and need not be loaded to find that out.
        if (
            is_used
            and node.image.source == "FILE"
            and node.image.colorspace_settings.name != "sRGB"
        ):
            texels = _float_texels(node.image)
            if texels is not None:
                texels = _averaged(_averaged(texels, width // 2).swapaxes(0, 1), width)
                texels[..., 3] = 1
                size = texels.shape[:2]
                small = temporary(bpy.data.images, "Hulken sky", *size, float_buffer=True)
                node.image = undo.enter_context(small)
                node.image.pixels.foreach_set(texels.swapaxes(0, 1).ravel())


def _float_texels(image: Any) -> Any:
    """RGBA by row and column, or None unless the file holds floats."""
    # A copy reads the file again, since the user's image may hold stale pixels.
    copy = image.copy()
    try:
        if not copy.is_float or copy.channels != 4:
            return None
        texels = np.empty((copy.size[1], copy.size[0], 4), np.float32)
        copy.pixels.foreach_get(texels.ravel())
    finally:
        bpy.data.images.remove(copy)
    return np.clip(texels, -_BRIGHTEST, _BRIGHTEST, out=texels)


def _averaged(rows: Any, count: int) -> Any:
    """At most `count` rows, each the mean of those that it covers."""
    if len(rows) <= count:
        return rows
    step = len(rows) / count
    means = np.empty((count, *rows.shape[1:]), np.float32)
    for at in range(count):
        first, last = at * len(rows) // count, -(-(at + 1) * len(rows) // count)
        edges = np.arange(first, last + 1).clip(at * step, (at + 1) * step)
        means[at] = np.tensordot((np.diff(edges) / step).astype(np.float32), rows[first:last], 1)
    return means


def _replace_light_paths(tree: Any) -> list[tuple[str, Any]]:
    """Replaces each linked Light Path output with a Value node. Returns (name, socket) pairs."""
    questions = []
    for link in list(tree.links):
        if link.from_node.type == "LIGHT_PATH" and not (link.is_muted or link.from_node.mute):
            answer = tree.nodes.new("ShaderNodeValue").outputs[0]
            questions.append((link.from_socket.name, answer))
            tree.links.new(answer, link.to_socket)
    return questions
