//! Where Blender's interface shows a setting, and what it calls it there.

use crate::facts::Setting;

/// Each entry is an owner, a path prefix, and the panel. The first match wins.
const PANELS: &[(&str, &str, &str)] = &[
    ("scene", "view_settings", "Render Properties > Color Management"),
    ("scene", "display_settings", "Render Properties > Color Management"),
    ("scene", "unit_settings", "Scene Properties > Units"),
    ("scene", "render.use_freestyle", "Render Properties > Freestyle"),
    ("scene", "render.use_", "Output Properties > Post Processing"),
    ("scene", "render", "Render Properties"),
    ("scene", "eevee.use_raytracing", "Render Properties > Raytracing"),
    ("scene", "eevee.clamp_volume", "Render Properties > Light Paths > Clamping > Volume"),
    ("scene", "eevee.clamp", "Render Properties > Light Paths > Clamping > Surface"),
    ("scene", "eevee.indirect", "Render Properties > Light Paths > Intensity"),
    ("scene", "eevee", "Render Properties"),
    ("scene", "", "Scene Properties"),
    ("view_layer", "material_override", "View Layer Properties > Override"),
    ("view_layer", "", "View Layer Properties > Filter"),
    ("collection", "", "Collection Properties > Visibility > View Layer"),
    ("object", "visible_", "Object Properties > Visibility > Ray Visibility"),
    ("object", "is_", "Object Properties > Visibility"),
    ("object", "light_linking.receiver", "Object Properties > Shading > Light Linking"),
    ("object", "light_linking.blocker", "Object Properties > Shading > Shadow Linking"),
    ("object", "shadow_terminator", "Object Properties > Shading > Shadow Terminator"),
    ("object", "", "Object Properties > Shading"),
    ("light", "", "Light Properties > Light"),
    ("world", "", "World Properties"),
    ("material", "", "Material Properties > Settings"),
    ("image", "", "Image Editor > Sidebar > Image"),
    ("node", "texture_mapping", "Shader Editor > Sidebar > Node > Texture Mapping"),
    ("node", "", "Shader Editor"),
    ("rigid_body", "collision_collections", "Physics Properties > Rigid Body > Collections"),
    ("rigid_body", "collision_shape", COLLISIONS),
    ("rigid_body", "mesh_source", COLLISIONS),
    ("rigid_body", "use_deform", COLLISIONS),
    ("rigid_body", "friction", SURFACE),
    ("rigid_body", "restitution", SURFACE),
    ("rigid_body", "use_margin", SENSITIVITY),
    ("rigid_body", "collision_margin", SENSITIVITY),
    ("rigid_body", "linear_damping", DYNAMICS),
    ("rigid_body", "angular_damping", DYNAMICS),
    ("rigid_body", "use_deactivation", DYNAMICS),
    ("rigid_body", "use_start_deactivated", DEACTIVATION),
    ("rigid_body", "deactivate_", DEACTIVATION),
    ("rigid_body", "", "Physics Properties > Rigid Body > Settings"),
    ("rigid_body_constraint", "", "Physics Properties > Rigid Body Constraint"),
    ("speaker", "", "Speaker Properties"),
    ("rigid_body_world", "point_cache", "Scene Properties > Rigid Body World > Cache"),
    ("rigid_body_world", "effector_weights", "Scene Properties > Rigid Body World > Field Weights"),
    ("rigid_body_world", "enabled", "Scene Properties"),
    ("rigid_body_world", "", "Scene Properties > Rigid Body World > Settings"),
];

pub const COLLISIONS: &str = "Physics Properties > Rigid Body > Collisions";
const SURFACE: &str = "Physics Properties > Rigid Body > Collisions > Surface Response";
const SENSITIVITY: &str = "Physics Properties > Rigid Body > Collisions > Sensitivity";
const DYNAMICS: &str = "Physics Properties > Rigid Body > Dynamics";
const DEACTIVATION: &str = "Physics Properties > Rigid Body > Dynamics > Deactivation";

/// The settings whose label in the panel differs from their RNA name.
const LABELS: &[(&str, &str, &str)] = &[
    ("scene", "eevee.use_raytracing", "Raytracing"),
    ("scene", "eevee.clamp_surface_direct", "Direct Light"),
    ("scene", "eevee.clamp_volume_direct", "Direct Light"),
    ("scene", "eevee.indirect_light_intensity", "Indirect Light"),
    ("scene", "render.use_freestyle", "Freestyle"),
    ("scene", "render.engine", "Render Engine"),
    ("view_layer", "use_sky", "Environment"),
    ("view_layer", "use_solid", "Surfaces"),
    ("object", "visible_camera", "Camera"),
    ("object", "shadow_terminator_normal_offset", "Normal Offset"),
    ("object", "shadow_terminator_geometry_offset", "Geometry Offset"),
    ("image", "alpha_mode", "Alpha"),
    ("image", "colorspace_settings.name", "Color Space"),
    ("material", "surface_render_method", "Render Method"),
    ("material", "use_transparency_overlap", "Transparency Overlap"),
    ("rigid_body", "enabled", "Dynamic"),
    ("rigid_body", "kinematic", "Animated"),
    ("rigid_body", "collision_shape", "Shape"),
    ("rigid_body", "mesh_source", "Source"),
    ("rigid_body", "restitution", "Bounciness"),
    ("rigid_body", "collision_margin", "Margin"),
    ("rigid_body", "collision_collections", "Collections"),
    ("rigid_body", "linear_damping", "Damping Translation"),
    ("rigid_body", "angular_damping", "Damping Rotation"),
    ("rigid_body", "use_deactivation", "Deactivation"),
    ("rigid_body", "deactivate_linear_velocity", "Velocity Linear"),
    ("rigid_body", "deactivate_angular_velocity", "Velocity Angular"),
    ("rigid_body_world", "enabled", "Rigid Body World"),
    ("rigid_body_world", "time_scale", "Speed"),
];

pub fn panel(owner: &str, path: &str) -> &'static str {
    let found = PANELS.iter().find(|(of, start, _)| *of == owner && path.starts_with(start));
    found.map_or("Properties", |(.., panel)| panel)
}

pub fn label<'a>(owner: &str, setting: &'a Setting) -> &'a str {
    let found = LABELS.iter().find(|(of, path, _)| *of == owner && *path == setting.path);
    found.map_or(&setting.label, |(.., label)| label)
}
