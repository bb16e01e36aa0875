"""Puts keyframes in a scene."""

import bpy


def key(target, path, values, interpolation="LINEAR", index=-1):
    """Keys a property, or one `index` of it, to `values` by frame. Returns its curves."""
    for frame, value in values.items():
        if index < 0:
            setattr(target, path, value)
        else:
            getattr(target, path)[index] = value
        target.keyframe_insert(path, index=index, frame=frame)
    animation = target.id_data.animation_data
    bag = animation.action.layers[0].strips[0].channelbag(animation.action_slot)
    curves = [each for each in bag.fcurves if each.data_path == target.path_from_id(path)]
    curves = [each for each in curves if index in (-1, each.array_index)]
    for curve in curves:
        for point in curve.keyframe_points:
            point.interpolation = interpolation
    scene = bpy.context.scene
    scene.frame_set(scene.frame_current)
    return curves
