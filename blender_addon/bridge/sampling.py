"""Has Blender compute what only it can: the World in every direction, and the view transform."""

import math
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from .rendering import render_result_kept, require_cycles, temporary

_VIEW_SETTINGS = (
    "view_transform",
    "look",
    "exposure",
    "gamma",
    "use_curve_mapping",
    "use_white_balance",
    "white_balance_temperature",
    "white_balance_tint",
)


def is_one_colour(world: Any) -> bool:
    """Whether the World can be read from a single Background node, without a render."""
    output = world.node_tree and world.node_tree.get_output_node("EEVEE")
    links = output.inputs["Surface"].links if output else ()
    return all(
        link.from_node.bl_idname == "ShaderNodeBackground"
        and not link.from_node.mute
        and not any(socket.is_linked for socket in link.from_node.inputs)
        for link in links
    )


def render_sky(world: Any, width: int) -> bytes:
    """A Radiance picture of the World, laid out as an Environment Texture."""
    require_cycles("render the World")
    with ExitStack() as undo:
        folder = undo.enter_context(tempfile.TemporaryDirectory())
        undo.enter_context(render_result_kept())
        scene = undo.enter_context(temporary(bpy.data.scenes, "Hulken sky"))
        lens = undo.enter_context(temporary(bpy.data.cameras, "Hulken sky"))
        lens.type, lens.panorama_type = "PANO", "EQUIRECTANGULAR"
        scene.camera = undo.enter_context(temporary(bpy.data.objects, "Hulken sky", lens))
        scene.camera.rotation_euler = (math.pi / 2, 0, -math.pi / 2)
        scene.collection.objects.link(scene.camera)
        scene.world = world.copy()
        undo.callback(bpy.data.worlds.remove, scene.world)
        _as_eevee_shows_it(scene.world)
        # Cycles, since it needs no GPU and has a panoramic camera.
        scene.render.engine = "CYCLES"
        scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.filter_width = 1, False, 0.01
        scene.render.resolution_x, scene.render.resolution_y = width, width // 2
        scene.render.image_settings.file_format = "HDR"
        scene.render.filepath = str(Path(folder, "sky.hdr"))
        bpy.ops.render.render(scene=scene.name, write_still=True)
        return Path(scene.render.filepath).read_bytes()


def _as_eevee_shows_it(world: Any) -> None:
    world.cycles.sampling_method = "NONE"
    world.cycles_visibility.camera = True
    tree = world.node_tree
    shown = tree.get_output_node("EEVEE")
    for node in list(tree.nodes):
        if node.bl_idname == "ShaderNodeTexSky":
            node.sun_disc = False
        elif node.bl_idname == "ShaderNodeOutputWorld" and node != shown:
            tree.nodes.remove(node)
    shown.target = "ALL"
    for link in shown.inputs["Volume"].links:
        tree.links.remove(link)


def is_standard_view(scene: Any) -> bool:
    view = scene.view_settings
    found = [getattr(view, name) for name in _VIEW_SETTINGS[:6]]
    return found == ["Standard", "None", 0, 1, False, False]


def view_table(scene: Any, steps: list[float]) -> bytes:
    """A 16-bit TIFF of what the display shows for each colour of the lattice `steps` cubed."""
    side = len(steps)
    blue, green, red = np.meshgrid(steps, steps, steps, indexing="ij")
    pixels = np.stack([red, green, blue, np.ones_like(red)], -1).astype(np.float32)
    with ExitStack() as undo:
        path = Path(undo.enter_context(tempfile.TemporaryDirectory()), "view.tif")
        image = undo.enter_context(
            temporary(bpy.data.images, "Hulken view", side * side, side, float_buffer=True)
        )
        image.pixels.foreach_set(pixels.ravel())
        # A scene of our own, so that the user's output settings are not touched.
        output = undo.enter_context(temporary(bpy.data.scenes, "Hulken view"))
        _copy_view(scene.view_settings, output.view_settings)
        output.render.dither_intensity = 0
        settings = output.render.image_settings
        settings.file_format, settings.color_mode, settings.color_depth = "TIFF", "RGB", "16"
        settings.tiff_codec = "NONE"
        image.save_render(str(path), scene=output)
        return path.read_bytes()


def _copy_view(source: Any, target: Any) -> None:
    for name in _VIEW_SETTINGS:
        try:
            setattr(target, name, getattr(source, name))
        except TypeError:  # One for a display other than sRGB, which a rule reports.
            continue
    if source.use_curve_mapping:
        for name in ("black_level", "white_level", "extend", "tone", "use_clip"):
            setattr(target.curve_mapping, name, getattr(source.curve_mapping, name))
        for given, curve in zip(
            source.curve_mapping.curves, target.curve_mapping.curves, strict=True
        ):
            for point in given.points[2:]:
                curve.points.new(*point.location)
            for point, copy in zip(given.points, curve.points, strict=True):
                copy.location, copy.handle_type = point.location, point.handle_type
        target.curve_mapping.update()
