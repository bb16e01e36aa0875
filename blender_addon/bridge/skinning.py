"""Deforms a mesh as the game will, to compare that with Blender's own result."""

from typing import Any

import numpy as np
from mathutils import Matrix, Vector
from numpy.typing import NDArray

from .deformation import Deformed
from .skeletons import bone_numbers
from .transforms import Matrices, inverse, is_invertible


def deform(mesh: Deformed, depsgraph: Any) -> NDArray[Any] | None:
    """Its positions on the graph's frame, or `None` while it or its rig is scaled to nothing."""
    positions = mesh.positions.astype(float)
    for index, offsets in mesh.offsets.items():
        key = mesh.keys.evaluated_get(depsgraph).key_blocks[index]
        positions += offsets * (0 if key.mute else key.value)
    if not mesh.rig or not len(mesh.weights):
        return positions
    rig = mesh.rig.evaluated_get(depsgraph)
    spaces = np.array([rig.matrix_world, mesh.source.evaluated_get(depsgraph).matrix_world])
    if not is_invertible(spaces).all():
        return None
    to_rig = inverse(spaces[0]) @ spaces[1]
    bones = [rig.pose.bones[name] for name in bone_numbers(rig)]
    rests = np.array([each.bone.matrix_local for each in bones])
    moves = np.array([each.matrix for each in bones]) @ inverse(rests)
    points = _moved(to_rig, positions)
    if mesh.modifier.use_deform_preserve_volume:
        points = _by_dual_quaternions(points, moves, rests, mesh.weights)
    else:
        points = _moved(_blend(moves, mesh.weights, len(points), np.eye(4)), points)
    return _moved(inverse(to_rig), points)


def _moved(matrices: Matrices, points: NDArray[Any]) -> NDArray[Any]:
    return np.asarray((matrices[..., :3, :3] @ points[..., None])[..., 0] + matrices[..., :3, 3])


def _blend(
    values: NDArray[Any], weights: NDArray[Any], count: int, unweighted: Any, signs: Any = 1
) -> NDArray[Any]:
    """For each vertex, the weighted mean of its bones' values."""
    vertices, bones = weights[:, :2].astype(int).T
    columns = values.reshape(len(values), -1).T
    shares = weights[:, 2] * signs
    sums = np.stack([np.bincount(vertices, each[bones] * shares, count) for each in columns], 1)
    totals = np.bincount(vertices, weights[:, 2], count)[:, None]
    means = np.where(totals > 1e-4, sums / np.maximum(totals, 1e-4), np.ravel(unweighted))
    return means.reshape(count, *values.shape[1:])


def _by_dual_quaternions(
    points: NDArray[Any], moves: Matrices, rests: Matrices, weights: NDArray[Any]
) -> NDArray[Any]:
    """Each bone's scale about its head is blended linearly, and then its rigid motion."""
    rigid = np.array([_upright(each) for each in moves @ rests]) @ inverse(rests)
    points = _moved(_blend(inverse(rigid) @ moves, weights, len(points), np.eye(4)), points)
    real = np.array([Matrix(each).to_quaternion() for each in rigid])
    shift = rigid[:, :3, 3]
    dual_w = -(shift * real[:, 1:]).sum(axis=1, keepdims=True)
    dual = np.hstack([dual_w, real[:, :1] * shift + np.cross(shift, real[:, 1:])]) / 2

    # A quaternion and its negative are one rotation. Each takes the side of its vertex's first.
    vertices, bones = weights[:, :2].astype(int).T
    leaders = bones[np.searchsorted(vertices, vertices)]
    signs = np.where((real[bones] * real[leaders]).sum(axis=1) < 0, -1, 1)
    mixed = _blend(np.hstack([real, dual]), weights, len(points), np.eye(8)[0], signs)
    mixed /= np.maximum(np.linalg.norm(mixed[:, :4], axis=1, keepdims=True), 1e-12)
    w, axis, dual_w, dual_axis = np.split(mixed, (1, 4, 5), axis=1)
    turned = points + 2 * np.cross(axis, np.cross(axis, points) + w * points)
    return np.asarray(turned + 2 * (w * dual_axis - dual_w * axis + np.cross(axis, dual_axis)))


def _upright(bone: Matrices) -> Matrices:
    """A bone's transform without its scale and shear. It keeps its direction, which is Y."""
    along = Vector(bone[:3, 1]).normalized()
    along = along if along.length else Vector((0, 1, 0))
    across = Vector(bone[:3, 0]) - Vector(bone[:3, 0]).project(along)
    across = (across if across.length > 1e-9 else along.orthogonal()).normalized()
    matrix = bone.copy()
    matrix[:3, :3] = np.transpose([across, along, across.cross(along)])
    return matrix
