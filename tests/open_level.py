"""Saves and bakes the open level, and looks at it in the game."""

import numpy as np
import programs
import scenes

AS_HARDWARE = {"HULKEN_AS_HARDWARE": "1"}


def bake():
    baked = scenes.save().parent / "baked"
    result = programs.bake_open_scene()
    assert result["status"] == "baked", result["findings"]
    return baked


def bake_cleanly():
    """With not even a warning."""
    baked = scenes.save().parent / "baked"
    outcome = programs.bake_open_scene()
    assert (outcome["status"], outcome["findings"]) == ("baked", [])
    return baked


def from_above(baked, *arguments, height=10, size=(64, 64), env=None):
    """At the height of 10 m it shows just the 20 m square."""
    view = {"eye": (0, 0, height), "look_at": (0, 0, 0), "size": size}
    return programs.screenshot(baked, "--fov=90", *arguments, **view, env=env)


def is_all(picture, colour):
    return np.abs(picture - colour).max() <= 1.5
