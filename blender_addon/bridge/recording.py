"""Records values of the render's dependency graph on each frame."""

import zlib
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .geometry import bulk
from .rendering import Seek

# A function below, the original datablock whose evaluated copy it reads, and any other arguments.
type Reading = tuple[Any, ...]


def basis(evaluated: Any) -> Any:
    return evaluated.matrix_basis


def world(evaluated: Any) -> Any:
    return evaluated.matrix_world


def pose(evaluated: Any) -> NDArray[Any]:
    """Each pose bone's matrix, in the armature's space."""
    return bulk(evaluated.pose.bones, "matrix", 16, np.float32).reshape(-1, 4, 4).swapaxes(1, 2)


def setting(evaluated: Any, path: str) -> Any:
    """A menu's choice is given as a number that only tells it from the others."""
    value = evaluated.path_resolve(path)
    if isinstance(value, set):
        value = " ".join(sorted(value))
    if isinstance(value, str):
        return zlib.crc32(value.encode(errors="replace")) % 2**24
    return value


def tree_setting(evaluated: Any, path: str) -> Any:
    """A setting in the node tree that is embedded in a datablock."""
    return setting(evaluated.node_tree, path)


def setting_reading(block: Any, owner: Any, path: str) -> Reading:
    return (setting if block == owner else tree_setting, owner, path)


class Recording:
    """What was not recorded is taken never to change, and is read from `depsgraph` when needed."""

    def __init__(self, first: int) -> None:
        self.frames = range(first, first + 1)
        self.depsgraph: Any = None
        self._recorded: dict[Reading, NDArray[Any]] = {}

    def record(
        self, readings: Iterable[Reading], frames: range, depsgraph: Any, seek: Seek
    ) -> None:
        self.frames = frames
        columns: list[tuple[Callable[..., Any], Any, list[Any], NDArray[Any]]] = []
        for reading in readings:
            read, block, *arguments = reading
            evaluated = block.evaluated_get(depsgraph)
            if evaluated.is_evaluated and reading not in self._recorded:
                shape = np.shape(read(evaluated, *arguments))
                rows = self._recorded[reading] = np.empty((len(frames), *shape), np.float32)
                columns.append((read, block, arguments, rows))
        # Going backwards, Blender steps no cloth or other simulation.
        for frame in reversed(frames) if columns else ():
            seek(frame)
            for read, block, arguments, rows in columns:
                rows[frame - frames.start] = read(block.evaluated_get(depsgraph), *arguments)

    def __contains__(self, reading: Reading) -> bool:
        return reading in self._recorded

    def rows(self, *reading: Any) -> NDArray[Any]:
        """One row for each frame, or else a single one."""
        if reading in self._recorded:
            return self._recorded[reading]
        return self.current(*reading)

    def current(self, *reading: Any) -> NDArray[Any]:
        """A single row, from the frame that `depsgraph` is on."""
        read, block, *arguments = reading
        return np.array([read(block.evaluated_get(self.depsgraph), *arguments)], np.float32)

    def changes(self, *reading: Any) -> bool:
        return reading in self._recorded and varies(self._recorded[reading])

    def on(self, frame: int, rows: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(rows[frame - self.frames.start if len(rows) > 1 else 0])


def varies(rows: NDArray[Any], noise: float = 1e-6) -> bool:
    return not np.allclose(rows, rows[0], rtol=1e-7, atol=noise, equal_nan=True)
