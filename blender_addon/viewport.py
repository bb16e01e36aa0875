"""The user's 3D View, and its point of view as arguments for the game or the bake."""

from collections.abc import Iterable
from typing import Any

from mathutils import Vector

from .state import UserError


def viewport(context: Any) -> Any:
    """The 3D View that the user is in, or else the largest one."""
    areas = [context.area] if context.area and context.area.type == "VIEW_3D" else []
    windows = context.window_manager.windows
    areas = areas or [one for each in windows for one in each.screen.areas if one.type == "VIEW_3D"]
    if not areas:
        raise UserError("There is no 3D View to look from")
    return max(areas, key=lambda area: area.width * area.height).spaces.active


def view_arguments(space: Any, eye_option: str) -> list[str]:
    view = space.region_3d
    if view.view_perspective == "CAMERA" and space.camera:
        eye, rotation, _ = space.camera.matrix_world.decompose()
    else:
        rotation = view.view_rotation
        eye = view.view_location + rotation @ Vector((0, 0, view.view_distance))
    target = eye + rotation @ Vector((0, 0, -10))
    return [f"{eye_option}={_triple(eye)}", f"--look-at={_triple(target)}"]


def _triple(point: Iterable[float]) -> str:
    return ",".join(f"{part:z.3f}" for part in point)
