"""Writes `highlights.bin`: the linearly transformed cosine nearest to each GGX lobe.

EEVEE shapes its highlights with these, and their tails are far from GGX's own. The method is from
Heitz, Dupuy, Hill and Neubelt, "Real-Time Polygonal-Light Shading with Linearly Transformed
Cosines". The table's X is sqrt(1 - cos(view)), and its Y is roughness. An entry is four half
floats: the lobe's two widths divided by roughness squared, its skew, and its tilt from the normal
divided by the view angle.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

SIDE = 16
SAMPLES = 2048

type Array = NDArray[np.float64]


def ggx(view: float, width: float) -> tuple[Array, Array, Array]:
    """Sampled light directions, their probability densities, and the lobe's value at each."""
    eye = np.array([np.sin(view), 0, np.cos(view)])
    share, around = (np.arange(SAMPLES) + 0.5) / SAMPLES, np.arange(SAMPLES) * np.pi * (3 - 5**0.5)
    slope = width * np.sqrt(share / (1 - share))
    facets = np.stack([slope * np.cos(around), slope * np.sin(around), np.ones(SAMPLES)], -1)
    facets /= np.linalg.norm(facets, axis=-1, keepdims=True)
    facets = facets[facets @ eye > 0]
    facing, up = facets @ eye, facets[:, 2]
    lights = 2 * facing[:, None] * facets - eye
    spread = width**2 / (np.pi * (up**2 * (width**2 - 1) + 1) ** 2)
    hidden = [np.sqrt(1 + width**2 * (1 / z**2 - 1)) / 2 for z in (eye[2], lights[:, 2])]
    value = spread / (4 * eye[2] * sum(hidden)) * (lights[:, 2] > 0)
    return lights, spread * up / (4 * facing), value


def fit(view: float, width: float, start: Array) -> tuple[Array, float]:
    lights, density, value = ggx(view, width)
    value /= np.sum(value / density) / SAMPLES
    middle = (value / density) @ lights
    lean = np.arctan2(-middle[0], middle[2])
    x = lights @ [np.cos(lean), 0, np.sin(lean)]
    y, z = lights[:, 1], lights @ [-np.sin(lean), 0, np.cos(lean)]

    def errors(shapes: Array) -> Array:
        along, across, skew = shapes.T[:, :, None] * width
        square = ((x - skew / width * z) / along) ** 2 + (y / across) ** 2 + z**2
        cosine = np.maximum(z, 0) / (np.pi * np.abs(along * across) * square**2)
        return np.asarray(np.sum(np.abs(cosine - value) ** 3 / density, axis=-1))

    shape, step = start, 0.1
    moves = np.vstack([np.zeros(3), np.eye(3), -np.eye(3)])
    while step > 1e-3:
        tried = shape + step * moves * [shape[0], shape[1], width]
        best = errors(tried).argmin()
        shape, step = tried[best], step if best else step / 2
    return shape, float(lean / view)


def main() -> None:
    table = np.zeros((SIDE, SIDE, 4))
    for row, roughness in enumerate(np.linspace(0, 1, SIDE)):
        shape = np.array([1.5, 1.5, 0])
        for column, across in enumerate(np.linspace(0, 1, SIDE)):
            view = np.clip(np.arccos(1 - across**2), 0.05, 1.55)
            shape, lean = fit(view, max(roughness, 0.03) ** 2, shape)
            table[row, column] = (*shape, lean)
    Path(__file__).with_name("highlights.bin").write_bytes(table.astype("<f2").tobytes())


if __name__ == "__main__":
    main()
