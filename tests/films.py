"""Measures moving features in the game against EEVEE's pictures of the same frames."""

from dataclasses import dataclass, field

import bpy
import numpy as np
import programs
import scenes
from likeness import Error, Sheet, eevee_picture
from PIL import Image

FPS = 25
# The scene's frame range. It has not Blender's first frame, nor its rate, so that both count.
FIRST, LAST = 5, 34


@dataclass
class Film(Sheet):
    """A sheet whose features move, seen from above on each of `frames`."""

    height: float = 80
    pixels: int = 64
    frames: tuple = (FIRST, 13, 25)
    _truths: list = None
    # By the frame that the file was saved on.
    _bakes: dict = field(default_factory=dict)
    _shots: dict = field(default_factory=dict)

    def _new_level(self):
        super()._new_level()
        scene = bpy.context.scene
        scene.frame_start, scene.frame_end, scene.render.fps = FIRST, LAST, FPS

    def in_eevee(self, folder):
        if not self._truths:
            self._open(folder / "eevee" / "level.blend", on=True)
            truths = []
            for frame in self.frames:
                bpy.context.scene.frame_set(frame)
                truths.append(eevee_picture(*self._camera, self.samples, self.height / 4))
            self._truths = truths
        return self._truths

    def in_the_game(self, folder, frame, saved_on=FIRST):
        """`frame` counts on past the end of the range."""
        if saved_on not in self._bakes:
            path = folder / f"saved-on-{saved_on}" / "level.blend"
            self._open(path, on=True)
            bpy.context.scene.frame_set(saved_on)
            scenes.save()
            self._bakes[saved_on] = path.parent / "baked", programs.bake_open_scene()
        baked, outcome = self._bakes[saved_on]
        assert outcome["status"] == "baked", outcome["findings"]
        if (saved_on, frame) not in self._shots:
            eye, look_at, fov, size = self._camera
            options = f"--fov={fov}", f"--time={(frame - FIRST) / FPS}"
            shot = programs.screenshot(baked, *options, eye=eye, look_at=look_at, size=size)
            self._shots[saved_on, frame] = shot
        return self._shots[saved_on, frame]

    def error(self, feature, a, b):
        """Between two pictures of the sheet, on one feature's tile."""
        return Error.between(self._crop(a, feature), self._crop(b, feature))

    def check(self, feature, folder, saved_on=FIRST):
        shots = [self.in_the_game(folder, frame, saved_on) for frame in self.frames]
        truths = self.in_eevee(folder)
        errors = np.array([[self.error(feature, a, b) for b in truths] for a in shots])
        print(f"{feature.__name__}: {'; '.join(map(str, errors.diagonal()))}")

        def shown():
            path = folder / "game-over-eevee.png"
            both = np.vstack([np.hstack(shots), np.hstack(truths)])
            Image.fromarray(both.astype(np.uint8)).save(path)
            return path

        for frame, error in zip(self.frames, errors.diagonal(), strict=True):
            assert error.is_alike, f"on frame {frame} the game is {error}: see {shown()}"
        for frame, frozen in zip(self.frames, errors, strict=True):
            passes = all(error.is_alike for error in frozen)
            assert not passes, f"it passes frozen on frame {frame} too: see {shown()}"
