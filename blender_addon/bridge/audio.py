"""Reads `Audio` in `bake/src/facts/audio.rs`: Speakers, footsteps and their sounds."""

from collections.abc import Callable
from pathlib import PureWindowsPath
from typing import Any

import bpy
import numpy as np

from . import animation
from .facts import Fact, Numbering, Send, named_path, text


def read_audio(
    scene: Any,
    objects: Numbering,
    materials: Numbering,
    settings_of: Callable[[Any], int],
    library_of: Callable[[Any], int | None],
    send: Send,
) -> Fact:
    # Each sound is a datablock, or a path with the library that it is relative to.
    sounds: dict[Any, int] = {}
    speakers = {}
    for number, source in enumerate(objects):
        if source.type == "SPEAKER" and source.data.sound and not source.data.muted:
            speakers[number] = {
                "sound": sounds.setdefault(source.data.sound, len(sounds)),
                "settings": settings_of(source.data),
                "starts": _starts(source),
            }
    footsteps = {}
    for number, material in enumerate(materials):
        named = material.get("hulken_footsteps")
        if isinstance(named, bpy.types.Sound):
            footsteps[number] = sounds.setdefault(named, len(sounds))
        elif isinstance(named, str) and named:
            footsteps[number] = sounds.setdefault((named, material.library), len(sounds))
    return {
        "volume": float(np.nan_to_num(scene.audio_volume, posinf=0)),
        "distance_model": scene.audio_distance_model,
        "sounds": [_sound(each, library_of, send) for each in sounds],
        "speakers": speakers,
        "footsteps": footsteps,
    }


def _starts(speaker: Any) -> list[float] | None:
    strips = [each for each in animation.strips(speaker) if each.type == "SOUND"]
    if not strips:
        return None
    return sorted(each.frame_start for each in strips if animation.is_playing(speaker, each))


def _sound(sound: Any, library_of: Callable[[Any], int | None], send: Send) -> Fact:
    if isinstance(sound, tuple):
        path, library = sound
        return {
            "name": text(PureWindowsPath(path.lstrip("/")).name),
            "path": named_path(path),
            "library": library_of(library),
            "packed": None,
            "is_mono": False,
        }
    return {
        "name": text(sound.name),
        "path": text(sound.filepath),
        "library": library_of(sound.library),
        "packed": send(sound.packed_file.data) if sound.packed_file else None,
        "is_mono": sound.use_mono,
    }
