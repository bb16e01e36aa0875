"""The layers by which a deformed mesh's vertices and normals are found again once they move."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .facts import Fact, Send
from .geometry import bulk, corner_vertices, face_sizes, positions_of

# `DEFORMING_LAYERS` in `bake/src/facts/motion.rs`.
_VERTEX = ".hulken_vertex"
_CHORDS = ".hulken_chords"
# Unless a neighbour lies at least this far along a direction, as a cosine, there is a border.
_LEAST_COSINE = 0.3


def deforming_layers(mesh: Any, send: Send) -> list[Fact]:
    indices = send(np.arange(len(mesh.vertices), dtype=np.float32))
    chords = send(_chords(mesh).astype(np.float32).ravel())
    return [
        {"name": _VERTEX, "width": 1, "on_vertices": True, "values": indices},
        {"name": _CHORDS, "width": 4, "on_vertices": False, "values": chords},
    ]


def _chords(mesh: Any) -> NDArray[Any]:
    """Four vertices for each corner."""
    if not len(mesh.polygons):
        return np.empty((0, 4))
    positions = np.nan_to_num(positions_of(mesh), posinf=0, neginf=0)
    vertices = corner_vertices(mesh)
    normals = np.nan_to_num(bulk(mesh.corner_normals, "vector", 3, np.float32).reshape(-1, 3))
    counts = face_sizes(mesh)
    sizes = np.repeat(counts, counts)[:, None]
    starts = np.repeat(np.cumsum(counts) - counts, counts)[:, None]

    # These are a triangle's two edges and a quad's diagonals too.
    chords = vertices[starts + sizes * (2, 0, 3, 1) // 4]

    is_smooth = np.repeat(bulk(mesh.polygons, "use_smooth", 1, np.bool_), counts)
    if len(smooth := np.flatnonzero(is_smooth)):
        places = np.arange(len(vertices))[:, None] - starts
        neighbours = vertices[starts + (places + np.array((1, -1))) % sizes]
        around, is_shared = _around(
            positions, vertices[smooth], neighbours[smooth], normals[smooth]
        )
        usable = is_shared & (_facing(positions, around, normals[smooth]) != 0)
        chords[smooth[usable]] = around[usable]

    backward = _facing(positions, chords, normals) < 0
    chords[backward] = chords[backward][:, (1, 0, 2, 3)]
    return np.asarray(chords)


def _around(
    positions: NDArray[Any], vertices: NDArray[Any], neighbours: NDArray[Any], normals: NDArray[Any]
) -> tuple[NDArray[Any], NDArray[Any]]:
    """For each smooth corner, four neighbours in its fan, and whether the fan has other faces."""
    # The corners of one fan are those with the same vertex and the same normal.
    steps = np.rint(normals * 500).astype(np.int64) + 512
    keys = (vertices.astype(np.int64) << 30) + steps @ (1 << 20, 1 << 10, 1)
    _, firsts, fans, counts = np.unique(
        keys, return_index=True, return_inverse=True, return_counts=True
    )
    spokes = positions[neighbours] - positions[vertices, None]
    spokes -= normals[:, None] * np.einsum("csk,ck->cs", spokes, normals)[..., None]
    spokes /= np.maximum(np.linalg.norm(spokes, axis=2, keepdims=True), 1e-20)
    along = spokes[firsts, 0]
    across = np.cross(normals[firsts], along)
    chosen = np.repeat(vertices[firsts, None], 4, axis=1)
    for column, direction in enumerate((along, -along, across, -across)):
        cosines = np.einsum("csk,ck->cs", spokes, direction[fans])
        best = np.full(len(firsts), _LEAST_COSINE, cosines.dtype)
        np.maximum.at(best, fans, cosines.max(axis=1))
        corners, sides = np.nonzero(cosines == best[fans, None])
        chosen[fans[corners], column] = neighbours[corners, sides]
    return chosen[fans], counts[fans] > 1


def _facing(positions: NDArray[Any], chords: NDArray[Any], normals: NDArray[Any]) -> NDArray[Any]:
    first, second, third, fourth = positions[chords.T]
    return np.asarray(np.einsum("ck,ck->c", np.cross(first - second, third - fourth), normals))
