"""Writes tones, and adds the Speakers that play them."""

import wave
from pathlib import Path

import bpy
import numpy as np

RATE = 44100
# Of each tone, as a share of full scale. Ten at once stay where the mixer is linear.
AMPLITUDE = 0.07
# In hertz.
TONES = range(400, 2400, 200)
# The listener looks along +Y.
EAR = np.array([0, 0, 10.0])


def write_tone(name, hertz=TONES[0], seconds=2, channels=(1,), rate=RATE):
    """A 16-bit WAV beside the open file. `channels` has the gain of each."""
    path = Path(bpy.path.abspath(f"//{name}"))
    tone = AMPLITUDE * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)
    with wave.open(str(path), "wb") as file:
        file.setparams((len(channels), 2, rate, 0, "NONE", ""))
        file.writeframes(np.round(np.outer(tone, channels) * 32768).astype("<i2").tobytes())
    return path


def load(path):
    sound = bpy.data.sounds.load(str(path))
    sound.filepath = f"//{path.name}"
    return sound


def tone(hertz=TONES[0], **options):
    return load(write_tone(f"{hertz}.wav", hertz, **options))


def speaker(sound, offset=(0, 1, 0), frame=1, **settings):
    """As Add > Speaker makes it on that frame, with a sound strip. `offset` is from the ear."""
    scene = bpy.context.scene
    scene.frame_current = frame
    bpy.ops.object.speaker_add(location=EAR + offset)
    scene.frame_current = scene.frame_start
    made = bpy.context.object
    for name, value in {"sound": sound, **settings}.items():
        setattr(made.data, name, value)
    return made
