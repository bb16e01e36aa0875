"""Arithmetic on stacks of 4 x 4 matrices, which may be singular: a scale is often keyed to 0."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Matrices = NDArray[Any]

IDENTITY: Matrices = np.eye(4)


def is_invertible(matrices: Matrices) -> NDArray[Any]:
    axes = np.nan_to_num(matrices[..., :3, :3], posinf=0, neginf=0).astype(float)
    longest = np.linalg.norm(axes, axis=-2).max(axis=-1)
    return np.asarray((np.abs(np.linalg.det(axes)) > 1e-9 * longest**3) & (longest > 1e-7))


def inverse(matrices: Matrices) -> Matrices:
    """The identity stands in for the inverse of a singular one."""
    usable = is_invertible(matrices)[..., None, None]
    return np.linalg.inv(np.where(usable, matrices, IDENTITY))


def relative(parents: Matrices, children: Matrices) -> Matrices:
    """The child within its parent on each frame. Where the parent is singular and so allows many
    answers, this is the one closest to that of a nearby frame."""
    parents, children = np.broadcast_arrays(parents, children)
    rows = inverse(parents) @ children
    is_usable = is_invertible(parents)
    usable = np.flatnonzero(is_usable)
    singular = np.flatnonzero(~is_usable & np.isfinite(parents).all(axis=(1, 2)))
    near = IDENTITY
    if len(usable):
        near = rows[usable[np.searchsorted(usable, singular).clip(max=len(usable) - 1)]]
    misses = (children[singular] - parents[singular] @ near)[:, :3]
    rows[singular] = near
    rows[singular, :3] += np.linalg.pinv(parents[singular, :3, :3], rcond=1e-6) @ misses
    return np.asarray(rows)


def packed(matrices: Matrices) -> NDArray[Any]:
    """Twelve floats for each: its X, Y and Z axes and its translation."""
    columns = matrices[..., :3, :].swapaxes(-1, -2)
    return np.ascontiguousarray(columns, np.float32).reshape(*matrices.shape[:-2], 12)


def listed(matrix: Matrices) -> list[float]:
    """One transform, for JSON."""
    return list(np.nan_to_num(packed(matrix), posinf=0, neginf=0).tolist())
