//! The settings that cannot change what the game should show or do, each with its reason.
//!
//! A pattern is a setting's path, in which `*` stands for anything. One that names a struct
//! covers all that is in it.

use std::collections::BTreeMap;

use crate::facts::{Setting, Value};

/// Each entry is an owner (a kind of struct), why the settings are inert, and their patterns.
pub const INERT: &[(&str, &str, &str)] = &[
    (
        "scene",
        EVALUATED,
        "background_set objects collection view_layers world frame_* simulation_frame_* \
         use_custom_simulation_range render.use_simplify* render.simplify_* render.fps* \
         render.frame_map_* render.use_single_layer",
    ),
    ("scene", REPORTED, "rigidbody_world animation_data sequence_editor compositing_node_group"),
    (
        "scene",
        EDITING,
        "tool_settings cursor transform_orientation_slots keying_sets* timeline_markers \
         safe_areas annotation active_clip display show_* time_jump_* \
         lock_frame_selection_to_range allow_preroll use_preview_range sync_mode \
         playback_loop_mode use_audio* audio_* unit_settings.system* unit_settings.use_separate \
         unit_settings.*_unit render.preview_pixel_size render.use_lock_interface \
         render.sequencer_gl_preview render.use_sequencer_override_scene_strip render.bake \
         eevee.taa_samples eevee.use_taa_reprojection eevee.use_shadow_jitter_viewport \
         display_settings.emulation",
    ),
    (
        "scene",
        "It is the camera's, or the output file's.",
        "camera use_stamp_note sequencer_colorspace_settings render.image_settings render.ffmpeg \
         render.resolution_* render.pixel_aspect_* render.ppm_* render.dither_intensity \
         render.filter_size render.film_transparent render.*motion_blur* render.*border* \
         render.use_placeholder render.use_overwrite render.save_output render.use_file_extension \
         render.filepath render.use_render_cache render.*stamp* render.metadata_input \
         render.*views* render.use_multiview eevee.*bokeh* eevee.motion_blur_* eevee.*overscan*",
    ),
    (
        "scene",
        QUALITY,
        "render.threads* render.use_high_quality_normals render.anisotropic_filter \
         render.*texture_cache render.use_persistent_data render.compositor_* \
         eevee.taa_render_samples eevee.shadow_* eevee.volumetric_tile_size \
         eevee.volumetric_sample* eevee.volumetric_shadow_samples",
    ),
    (
        "scene",
        NEEDS_REFUSED,
        "grease_pencil_settings hydra render.hair_* render.line_thickness* \
         eevee.clamp_volume_indirect eevee.volumetric_ray_depth",
    ),
    ("scene", EEVEES_BOUNCE, "eevee.gi_* eevee.ray_tracing_* eevee.*fast_gi*"),
    (
        "scene",
        "Blender applies it in the table that it computes for the view transform.",
        "view_settings.curve_mapping view_settings.white_balance_*",
    ),
    ("scene", OBSOLETE, "use_nodes eevee.volumetric_light_clamp"),
    ("view_layer", EVALUATED, "objects layer_collection depsgraph use world_override"),
    ("view_layer", EDITING, "name active_*"),
    ("view_layer", "It only adds a pass beside the picture.", "*pass* aovs lightgroups eevee"),
    ("view_layer", QUALITY, "samples use_motion_blur"),
    (
        "view_layer",
        NEEDS_REFUSED,
        "use_ao use_strand use_volumes use_grease_pencil use_freestyle freestyle_settings",
    ),
    ("collection", EVALUATED, "collection children exclude"),
    ("collection", EDITING, "hide_viewport"),
    (
        "object",
        EVALUATED,
        "data parent* use_parent_final_indices track_axis up_axis material_slots location \
         rotation_* scale dimensions delta_* matrix_* modifiers constraints vertex_groups \
         add_rest_position_attribute collision soft_body particle_systems use_simulation_cache \
         hide_render show_instancer_for_render instance_* use_instance_* pose show_only_shape_key \
         use_shape_key_edit_mode",
    ),
    ("object", REPORTED, "field rigid_body* animation_data color pass_index"),
    (
        "object",
        EDITING,
        "active_* lock_* use_camera_lock_parent empty_* show_empty_* use_empty_* image_user \
         hide_viewport hide_select hide_surface_pick show_instancer_for_viewport display* \
         show_bounds show_name show_axis show_texture_space show_wire show_all_edges \
         show_transparent show_in_front use_mesh_mirror_* animation_visualization motion_path",
    ),
    (
        "object",
        NEEDS_REFUSED,
        "lightgroup visible_raycast lineart shader_effects use_grease_pencil_lights",
    ),
    ("object", EEVEES_BOUNCE, "hide_probe_*"),
    ("object", CYCLES, "shadow_terminator_shading_offset"),
    ("light", REPORTED, "animation_data"),
    ("light", EDITING, "show_cone"),
    (
        "light",
        QUALITY,
        "shadow_buffer_clip_start shadow_filter_radius shadow_maximum_resolution *shadow_jitter* \
         use_absolute_resolution",
    ),
    ("light", CYCLES, "node_tree spread use_square"),
    ("light", OBSOLETE, "use_nodes shadow_cascade_*"),
    ("world", REPORTED, "node_tree animation_data"),
    ("world", QUALITY, "sun_shadow_* use_sun_shadow_jitter"),
    ("world", NEEDS_REFUSED, "mist_settings lightgroup"),
    ("world", CYCLES, "light_settings"),
    ("world", OBSOLETE, "use_nodes use_eevee_finite_volume"),
    ("material", REPORTED, "node_tree animation_data"),
    (
        "material",
        EDITING,
        "preview_render_type use_preview_world texture_paint_* paint_* diffuse_color specular_* \
         roughness metallic",
    ),
    ("material", NEEDS_REFUSED, "volume_intersection_method line_* lineart grease_pencil"),
    ("material", EEVEES_BOUNCE, "use_backface_culling_lightprobe_volume"),
    (
        "material",
        OBSOLETE,
        "use_nodes blend_method alpha_threshold show_transparent_back use_screen_refraction \
         use_sss_translucency refraction_depth",
    ),
    ("image", REPORTED, "filepath* packed_file* pixels generated_* use_generated_float"),
    (
        "image",
        EDITING,
        "file_format use_view_as_render display_aspect render_slots resolution seam_margin",
    ),
    ("image", QUALITY, "use_half_precision"),
    ("image", NEEDS_REFUSED, "tiles views_format stereo_3d_format"),
    (
        "node",
        REPORTED,
        "inputs outputs internal_links mute image node_tree is_active_output \
         color_ramp.elements enum_items enum_definition",
    ),
    (
        "node",
        EDITING,
        "name label location* width height parent select hide show_* color use_custom_color \
         active_index active_item panel_states warning_propagation bl_* socket_idname",
    ),
    ("node", NEEDS_REFUSED, "texture_mapping.min texture_mapping.max"),
    (
        "node",
        "It picks the frame of a sequence, whose file is reported.",
        "image_user.frame_* image_user.use_*",
    ),
    ("node", OBSOLETE, "color_mapping texture_mapping.mapping"),
    ("speaker", REPORTED, "sound muted animation_data"),
    ("rigid_body_constraint", REPORTED, "object1 object2"),
    (
        "rigid_body_world",
        "It is Blender's preview, or says which objects are in it.",
        "collection constraints substeps_per_frame solver_iterations use_split_impulse \
         point_cache.frame_* point_cache.name point_cache.point_caches",
    ),
];

/// Like [`INERT`], for the settings that Blender 5.3 added.
const INERT_SINCE_5_3: &[(&str, &str, &str)] = &[
    ("scene", REPORTED, "compositor_effects"),
    ("scene", EDITING, "wrap_timeline_navigation render.use_compositor_frames_cache"),
    ("scene", QUALITY, "eevee.time_limit"),
    ("image", OBSOLETE, "colorspace_settings.interop_id"),
];

/// Path prefixes of the settings that are known to matter and that no rule reads. Any other unread
/// setting must be one that a newer Blender has added.
const REFUSED: &[(&str, &str)] = &[
    (
        "scene",
        "display_settings.display_device eevee.clamp_surface_direct eevee.indirect_light_intensity \
      render.use_freestyle view_settings.",
    ),
    ("view_layer", "material_override use_sky use_solid"),
    ("collection", "holdout indirect_only"),
    ("object", "is_holdout is_shadow_catcher light_linking. shadow_terminator_"),
    ("image", "use_deinterlace use_multiview"),
    ("node", "clamp color_ramp. from_instancer image_user. texture_mapping."),
    ("rigid_body", ""),
    ("rigid_body_world", ""),
];

const EVALUATED: &str = "Blender has applied it by the time that the render is extracted.";
const REPORTED: &str = "The extractor reports it as a fact of its own.";
const EDITING: &str = "It belongs to the editor or the viewport.";
const QUALITY: &str = "It trades the render's speed for its quality.";
const NEEDS_REFUSED: &str = "It acts only through something that is refused.";
const EEVEES_BOUNCE: &str = "It tunes EEVEE's own bounced light, and the game's follows Cycles.";
const CYCLES: &str = "EEVEE does not read it.";
const OBSOLETE: &str =
    "It is left from an older Blender, and is unused or mirrors another setting.";

/// The patterns of each owner.
pub fn patterns() -> BTreeMap<&'static str, Vec<&'static str>> {
    let mut by_owner: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (owner, _, patterns) in INERT.iter().chain(INERT_SINCE_5_3) {
        by_owner.entry(*owner).or_default().extend(patterns.split_whitespace());
    }
    by_owner
}

pub(super) fn is_refused(owner: &str, path: &str) -> bool {
    let mut starts =
        REFUSED.iter().filter(|(of, _)| *of == owner).flat_map(|(_, all)| all.split(' '));
    starts.any(|start| path.starts_with(start))
}

/// A setting's value on a new datablock. Only an operator can make a rigid body or its world, so
/// the extractor has no new one to compare with, and RNA's own defaults are wrong for these.
pub(super) fn new_value(owner: &str, setting: &Setting) -> Value {
    match (owner, setting.path.as_str()) {
        ("rigid_body", "mesh_source") => "DEFORM".into(),
        ("rigid_body", "use_deactivation") => false.into(),
        ("rigid_body", "collision_collections") => {
            Value::List((0..20).map(|at| (at == 0).into()).collect())
        }
        ("rigid_body_world", "point_cache.index") => Value::Integer(-1),
        ("rigid_body_world", path)
            if path.starts_with("effector_weights.") && setting.default.number().is_some() =>
        {
            1.0.into()
        }
        _ => setting.default.clone(),
    }
}
