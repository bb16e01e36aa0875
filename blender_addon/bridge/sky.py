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


def render(world: Any, least_width: int, image_width: int) -> tuple[dict[str, bytes], int | None]:
    """Equirectangular Radiance HDR images by type of ray, and the width of the World's widest own.

    A World that uses no Light Path node gets only the camera's. They are `least_width` wide, or
    `image_width` if the World has a wider image, or as wide as its Resolution if that is more.
    """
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
        textures: list[Any] = []
        for tree in own_trees(scene.world.node_tree, undo):
            _as_eevee_shows_it(tree)
            textures += filter(_is_panorama, tree.nodes)
            questions += _replace_light_paths(tree)
        # A copy reads the file again, since the user's image may hold stale pixels.
        images = [node.image.copy() for node in textures]
        for image in images:
            undo.callback(bpy.data.images.remove, image)
        widest = max((image.size[0] for image in images), default=0) or None
        is_fine = widest is not None and widest > least_width
        width = max(int(world.probe_resolution), image_width if is_fine else least_width)
        for node, image in zip(textures, images, strict=True):
            _resample(node, image, width, undo)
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
        return pictures, widest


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


def _is_panorama(node: Any) -> bool:
    if node.bl_idname != "ShaderNodeTexEnvironment" or node.projection != "EQUIRECTANGULAR":
        return False
    is_used = node.image and node.outputs[0].is_linked and not node.mute
    return bool(is_used and node.image.source == "FILE")


def _resample(node: Any, image: Any, width: int, undo: ExitStack) -> None:
    """Gives the node its `image` in linear light, averaged down to the sky's size. With one sample
    to a texel, a small sun would otherwise be missed, or counted many times over."""
    texels = _linear_texels(image, width)
    image.buffers_free()
    if texels is not None:
        texels = _averaged(_averaged(texels, width // 2).swapaxes(0, 1), width)
        texels[..., 3] = 1
        small = temporary(bpy.data.images, "Hulken sky", *texels.shape[:2], float_buffer=True)
        node.image = undo.enter_context(small)
        node.image.pixels.foreach_set(texels.swapaxes(0, 1).ravel())


def _linear_texels(image: Any, width: int) -> Any:
    """RGBA by row and column, or None where Cycles may as well read the image itself."""
    is_srgb = image.colorspace_settings.name == "sRGB"
    # Cycles filters bytes as they are stored, which shows where a texel is larger than the sky's.
    is_needed = not is_srgb if image.is_float else is_srgb and image.size[0] < width
    if not is_needed or image.channels != 4:
        return None
    texels = np.empty((image.size[1], image.size[0], 4), np.float32)
    image.pixels.foreach_get(texels.ravel())
    if image.is_float:
        return np.clip(texels, -_BRIGHTEST, _BRIGHTEST, out=texels)
    if (texels[..., 3] < 1).any():
        return None
    return np.where(texels < 0.04045, texels / 12.92, ((texels + 0.055) / 1.055) ** 2.4)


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
