"""Turns any struct of Blender's into values that can be compared later, by reflection over RNA."""

from typing import Any

import bpy

# A longer collection is bulk data, and only counted.
_MOST_ITEMS = 512
_MOST_DEPTH = 8
# By a type and those that refine it: what changes as the user looks round, or is read elsewhere.
_LEFT_OUT = {
    "ID": "original preview asset_data library override_library library_weak_reference tag "
    "use_fake_user use_extra_user is_runtime_data",
    "Scene": "objects collection tool_settings cursor keying_sets keying_sets_all display "
    "transform_orientation_slots sequencer_colorspace_settings",
    "ImageFormatSettings": "linear_colorspace_settings",
    "ViewLayer": "objects depsgraph active_layer_collection",
    "LayerCollection": "hide_viewport",
    "Collection": "objects all_objects children collection_objects collection_children color_tag",
    "RigidBodyWorld": "effector_weights",
    "PointCache": "point_caches",
    "Material": "diffuse_color roughness metallic specular_color specular_intensity "
    "texture_paint_images texture_paint_slots paint_active_slot",
    "Node": "location location_absolute width height select hide color use_custom_color "
    "show_options show_preview show_texture inputs outputs internal_links panel_states",
    "ColorRamp": "elements",
    "Modifier": "show_expanded is_active",
    "Constraint": "show_expanded active",
    "PoseBone": "bone parent child select",
    # In a Blender with no denoiser, reading these prints a warning.
    "CyclesRenderSettings": "denoiser preview_denoiser",
    # Reading these loads the image.
    "Image": "pixels resolution file_format render_slots",
}

_plans: dict[str, list[tuple[str, str]]] = {}


def reflect(struct: Any, links: set[int] | None = None, *, is_deep: bool = True) -> str:
    """All that can be set in it. Unless it `is_deep`, its collections are only counted.

    The `session_uid` of each datablock that it points to is added to `links`.
    """
    seen: set[tuple[str, int]] = set()

    def read(each: Any, depth: int) -> Any:
        if each is None:
            return None
        if depth and isinstance(each, bpy.types.ID):
            if links is not None:
                links.add(each.session_uid)
            return each.session_uid
        key = (each.bl_rna.identifier, each.as_pointer())
        if key in seen or depth > _MOST_DEPTH:
            return None
        seen.add(key)
        return [field(getattr(each, name), kind, depth + 1) for name, kind in _plan(each.bl_rna)]

    def field(value: Any, kind: str, depth: int) -> Any:
        match kind:
            case "ARRAY":
                return frozen(value)
            case "OWNED":
                return read(value, depth)
            case "LINK":
                return read(value, depth) if isinstance(value, bpy.types.ID) else None
            case "COLLECTION" if is_deep and len(value) <= _MOST_ITEMS:
                return [read(item, depth) for item in value]
            case "COLLECTION":
                return len(value)
        return sorted(value) if isinstance(value, set) else value

    # As text, a NaN equals itself.
    return repr(read(struct, 0))


def _plan(rna: Any) -> list[tuple[str, str]]:
    """The name of each field to read, and how it is read."""
    if (known := _plans.get(rna.identifier)) is not None:
        return known
    left_out = {"rna_type"}
    base = rna
    while base:
        left_out.update(_LEFT_OUT.get(base.identifier, "").split())
        base = base.base
    plan = []
    for each in rna.properties:
        if each.identifier in left_out or each.is_deprecated:
            continue
        if each.type == "POINTER":
            plan.append((each.identifier, "OWNED" if each.is_readonly else "LINK"))
        elif each.type == "COLLECTION":
            plan.append((each.identifier, "COLLECTION"))
        elif not each.is_readonly:
            plan.append((each.identifier, "ARRAY" if getattr(each, "is_array", False) else "PLAIN"))
    # The inputs of Geometry Nodes come and go within one type.
    if not any(each.is_runtime for each in rna.properties):
        _plans[rna.identifier] = plan
    return plan


def frozen(value: Any) -> Any:
    return tuple(map(frozen, value)) if hasattr(value, "__len__") else value


def custom_properties(holder: Any) -> str:
    return repr([(key, _unwrapped(value)) for key, value in holder.items()])


def _unwrapped(value: Any) -> Any:
    if isinstance(value, bpy.types.ID):
        return value.session_uid, value.name
    if hasattr(value, "to_dict"):
        return value.to_dict()
    return value.to_list() if hasattr(value, "to_list") else value
