"""Synthesises the foundry's sounds, and packs them into the file."""

import tempfile
import wave
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...kit import objects
from ...kit.fields import Field
from ...kit.objects import Point

RATE = 11025


def clock(seconds: float) -> Field:
    return np.arange(round(seconds * RATE)) / RATE


def rush(seconds: float, low: float, high: float, seed: int) -> Field:
    """Noise between two frequencies. It is made as a spectrum, so it loops with no seam."""
    count = len(clock(seconds))
    pitch = np.fft.rfftfreq(count, 1 / RATE)
    gain = pitch**2 / (pitch**2 + low**2) / (1 + (pitch / high) ** 2)
    phase = np.random.default_rng(seed).uniform(0, 2 * np.pi, len(pitch))
    samples = np.fft.irfft(gain * np.exp(1j * phase), count)
    return np.asarray(samples / samples.std())


def roar() -> Field:
    flutter = 1 + 0.2 * rush(3, 0.5, 4, 1)
    return np.asarray(rush(3, 35, 150, 2) * flutter + 0.12 * rush(3, 500, 1600, 3))


def beat() -> Field:
    """One stroke of the engine's pistons, which takes 2 s."""
    time = clock(2)
    since = time % 1
    thud = np.sin(2 * np.pi * 58 * since) * np.exp(-9 * since)
    clank = sum(np.sin(2 * np.pi * pitch * since) for pitch in (317, 541, 868))
    steam = rush(2, 900, 3000, 4) * np.sin(np.pi * since) ** 8
    hum = np.sin(2 * np.pi * 87 * time)
    return np.asarray(thud + 0.1 * clank * np.exp(-22 * since) + 0.05 * steam + 0.07 * hum)


def hiss() -> Field:
    swell = np.sin(np.pi * np.sqrt(clock(0.6) / 0.6)) ** 2
    return np.asarray((rush(0.6, 1200, 3500, 5) + 0.6 * rush(0.6, 60, 200, 6)) * swell)


def packed(name: str, samples: Field) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"{name}.wav"
        with wave.open(str(path), "wb") as file:
            file.setparams((1, 2, RATE, 0, "NONE", ""))
            file.writeframes((samples / np.abs(samples).max() * 28000).astype("<i2").tobytes())
        sound = bpy.data.sounds.load(str(path))
        sound.pack()
    # Blender saves what is left of a longer path, after the end of a shorter one.
    sound.filepath = "/" * len(str(path))
    sound.filepath = f"//{path.name}"
    return sound


def speaker(name: str, samples: Field, at: Point, *, reach: float, volume: float) -> Any:
    """It fades to nothing at `reach`, in a scene whose Distance Model is Linear."""
    data = bpy.data.speakers.new(name)
    data.sound, data.volume = packed(name.lower().replace(" ", "_"), samples), volume
    data.distance_reference, data.distance_max = 2, reach
    return objects.add(name, data, at)
