"""Renders Blender's picture of the open scene from a player's eye, for `bake compare`."""

import math
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import bpy
import gpu
from mathutils import Matrix, Vector

from .facts import Fact, Send
from .rendering import changed, render_result_kept, rendered_layers, require_cycles, temporary

# Clip distances, in metres. The game's near plane is closer and it has no far plane, but EEVEE's
# depth buffer cannot cover that range.
_NEAR = 0.1
_FAR = 5000.0
# The pixel filter's width, in pixels. It matches the game's, which averages within one pixel.
_FILTER_SIZE = 1.0
# How many samples Cycles takes for each of EEVEE's.
_CYCLES_SAMPLES = 4


def handle(request: Fact, send: Send) -> int:
    view = (request[name] for name in ("eye", "look_at", "fov", "size", "samples"))
    frame = request.get("frame")
    frame = bpy.context.scene.frame_start if frame is None else frame
    return send(render(*view, engine=request["engine"], frame=frame))


def render(
    eye: Sequence[float],
    look_at: Sequence[float],
    fov: float,
    size: Sequence[int],
    samples: int,
    near: float = _NEAR,
    filter_size: float = _FILTER_SIZE,
    *,
    engine: str = "eevee",
    frame: int | None = None,
) -> bytes:
    """A PNG. `fov` is vertical, in degrees. The scene keeps its own light and colour settings."""
    scene = bpy.context.scene
    with ExitStack() as undo:
        path = Path(undo.enter_context(tempfile.TemporaryDirectory()), "picture.png")
        undo.enter_context(render_result_kept())
        lens = undo.enter_context(temporary(bpy.data.cameras, "Hulken eye"))
        lens.sensor_fit = "VERTICAL"
        lens.clip_start = near
        lens.clip_end = _FAR
        lens.lens = lens.sensor_height / 2 / math.tan(math.radians(fov) / 2)
        camera = undo.enter_context(temporary(bpy.data.objects, "Hulken eye", lens))
        camera.matrix_world = _upright(Vector(eye), Vector(look_at))
        scene.collection.objects.link(camera)
        # A marker that is bound to a camera would switch the scene's camera as the render starts.
        for marker in scene.timeline_markers:
            undo.enter_context(changed(marker, camera=None))
        undo.enter_context(changed(scene, camera=camera))
        if frame is not None:
            # Entered first, so that the bodies are simulated again only on the user's own frame.
            if scene.rigidbody_world:
                undo.enter_context(changed(scene.rigidbody_world, enabled=False))
            undo.callback(scene.frame_set, scene.frame_current, subframe=scene.frame_subframe)
            scene.frame_set(frame)
        if engine == "cycles":
            _prepare_cycles(scene, samples, filter_size, undo)
        else:
            _prepare_eevee(scene, samples, undo)
        undo.enter_context(
            changed(
                scene.render,
                filepath=str(path),
                resolution_x=size[0],
                resolution_y=size[1],
                resolution_percentage=100,
                pixel_aspect_x=1,
                pixel_aspect_y=1,
                dither_intensity=0,
                filter_size=filter_size,
                film_transparent=False,
                use_border=False,
                use_motion_blur=False,
                use_multiview=False,
                use_sequencer=False,
                use_stamp=False,
            )
        )
        undo.enter_context(
            changed(
                scene.render.image_settings,
                media_type="IMAGE",
                file_format="PNG",
                color_mode="RGB",
                color_depth="8",
                color_management="FOLLOW_SCENE",
            )
        )
        bpy.ops.render.render(layer=rendered_layers(scene)[0].name, write_still=True)
        return path.read_bytes()


def _prepare_eevee(scene: Any, samples: int, undo: ExitStack) -> None:
    undo.enter_context(changed(scene.render, engine="BLENDER_EEVEE"))
    if _is_software() and hasattr(scene.render, "anisotropic_filter"):
        # Mesa's filter is slow, and draws rings around texels. The game goes without it too.
        undo.enter_context(changed(scene.render, anisotropic_filter="FILTER_0"))
    undo.enter_context(changed(scene.eevee, taa_render_samples=samples))
    if not scene.eevee.use_volume_custom_range:
        # Spread as far as this camera sees, a volume's nearest slices would be metres thick.
        undo.enter_context(changed(scene.eevee, volumetric_sample_distribution=1))


def _prepare_cycles(scene: Any, samples: int, filter_size: float, undo: ExitStack) -> None:
    require_cycles("render a scene that has bounced light")
    undo.enter_context(changed(scene.render, engine="CYCLES"))
    count = _CYCLES_SAMPLES * samples
    undo.enter_context(
        changed(scene.cycles, samples=count, use_denoising=True, filter_width=filter_size)
    )


def _is_software() -> bool:
    if not hasattr(gpu, "init"):  # An older Blender, which cannot say before it has rendered.
        return False
    gpu.init()
    return bool(gpu.platform.device_type_get() == "SOFTWARE")


def _upright(eye: Vector, look_at: Vector) -> Matrix:
    """A camera matrix with no roll, as in the game. Looking straight down, +Y is at the top."""
    back = (eye - look_at).normalized()
    right = Vector((0, 0, 1)).cross(back)
    right = right.normalized() if right.length else Vector((1, 0, 0))
    return Matrix.Translation(eye) @ Matrix((right, back.cross(right), back)).transposed().to_4x4()
