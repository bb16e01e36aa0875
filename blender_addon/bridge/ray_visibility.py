"""An object's Ray Visibility, all of which a collision proxy has switched off."""

from typing import Any

_RAYS = ("camera", "diffuse", "glossy", "transmission", "volume_scatter", "shadow")


def set_ray_visibility(source: Any, *, visible: bool) -> None:
    for ray in _RAYS:
        setattr(source, f"visible_{ray}", visible)
