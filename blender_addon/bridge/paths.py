"""Has Blender sample the curves that characters patrol along."""

from typing import Any

import bpy

from .facts import Fact, Numbering, plain

# In the order in which they can be set.
_SPLINE_SETTINGS = ("use_cyclic_u", "resolution_u", "order_u", "use_endpoint_u", "use_bezier_u")


def read_paths(depsgraph: Any, objects: Numbering, scratch: Any) -> dict[int | None, list[Fact]]:
    """By the curve's number. `scratch` is a store of datablocks apart from the file's."""
    paths = {}
    for source in objects:
        target: Any = source.get("hulken_target") if "hulken_character" in source else None
        is_curve = isinstance(target, bpy.types.Object) and target.type == "CURVE"
        if is_curve and target in objects and objects.of(target) not in paths:
            paths[objects.of(target)] = _splines(target, depsgraph, scratch)
    return paths


def _splines(source: Any, depsgraph: Any, scratch: Any) -> list[Fact]:
    evaluated = source.evaluated_get(depsgraph)
    # Its control points are where shape keys and hooks put them.
    curve = evaluated.to_curve(depsgraph, apply_modifiers=True)
    try:
        return [
            {"points": _points(each, scratch), "is_cyclic": each.use_cyclic_u}
            for each in curve.splines
        ]
    finally:
        evaluated.to_curve_clear()


def _points(spline: Any, scratch: Any) -> list[Any]:
    """A copy with no bevel, extrusion or fill becomes a mesh of the line's points, in order."""
    bare = scratch.curves.new("Path", "CURVE")
    bare.dimensions = "3D"
    _copy(spline, bare.splines.new(spline.type))
    holder = scratch.objects.new("Path", bare)
    try:
        mesh = holder.to_mesh()
        return [plain(vertex.co) for vertex in mesh.vertices] if mesh else []
    finally:
        holder.to_mesh_clear()


def _copy(spline: Any, copy: Any) -> None:
    if spline.type == "BEZIER":
        originals, copies = spline.bezier_points, copy.bezier_points
        fields = ["co", "handle_left", "handle_right"]
    else:
        originals, copies = spline.points, copy.points
        fields = ["co"]
    # A new spline has one point already.
    copies.add(max(len(originals) - 1, 0))
    for original, point in zip(originals, copies, strict=False):
        for field in fields:
            setattr(point, field, getattr(original, field))
    for setting in _SPLINE_SETTINGS:
        setattr(copy, setting, getattr(spline, setting))
