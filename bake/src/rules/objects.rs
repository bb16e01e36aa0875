//! Objects: what each is to the game.

use glam::{Affine3A, Vec3};
use schemas::world::MAX_DISTANCE;

use super::properties::{COLLISION, WATER};
use super::settings::{Reader, SETTING_NOT_DRAWN, set_all};
use super::{Fault, Judge, bounce, rules, water};
use crate::facts::{Geometry, Part, Placement};
use crate::finding::Kind;

rules! {
    NOTHING_RENDERED = Broken "nothing-rendered", "The scene renders no triangles",
    "The bake takes what the render shows, not the viewport: objects that are disabled in \
     renders, and excluded collections, are left out. Even a draft needs something to draw.";
    NOT_FINITE = Broken "not-finite", "A mesh or a transform holds an impossible number",
    "A vertex or a transform is NaN or infinite, or lies more than 1000 km from the origin. It \
     usually comes from a division by zero in Geometry Nodes, a driver or an importer.";
    ZERO_SIZE = Broken "zero-size", "A mesh has faces but no area",
    "It is scaled to nothing, or all of its faces have collapsed, so it can be neither seen nor \
     touched. A few collapsed faces in a mesh are fine.";
    PROXY_OBJECT = Broken "proxy-object", "A collision proxy is not a mesh, or is also water",
    "A collision proxy is a mesh whose custom property `hulken_collision` is true. It collides \
     and is not drawn, so a few triangles can stand in for a detailed model whose materials are \
     passable.";
    PROXY_VISIBLE = Broken "proxy-visible", "A collision proxy shows in Blender's render",
    "The game never draws a proxy, so Blender must not either. Camera, Diffuse, Glossy, \
     Transmission, Volume Scatter and Shadow are all off under its Ray Visibility.";
    OBJECT_NOT_DRAWN = Look "object-not-drawn", "A kind of object that the game does not draw is rendered",
    "The game draws meshes and whatever Blender turns into one: curves, surfaces, text, metaballs \
     and instances. It does not draw hair, point clouds, volumes or Grease Pencil. It uses sphere and \
     plane probes only in a scene that has bounced light.";
}

const RAYS: [&str; 6] = [
    "visible_camera",
    "visible_diffuse",
    "visible_glossy",
    "visible_transmission",
    "visible_volume_scatter",
    "visible_shadow",
];

/// What an object is to the game.
#[derive(Clone, Copy)]
pub struct Role {
    pub proxy: bool,
    pub water: bool,
    pub seen: bool,
    pub diffuse: bool,
    pub glossy: bool,
    pub transmission: bool,
    pub volume: bool,
    pub casts_shadows: bool,
}

pub fn is_placed_sanely(transform: &Affine3A) -> bool {
    transform.to_cols_array().iter().all(|part| part.abs() <= MAX_DISTANCE)
}

/// The mesh's extent from its origin along each axis, or `None` if a vertex is not finite or is too
/// far away.
pub fn reach_of(geometry: &Geometry<'_>) -> Option<Vec3> {
    (geometry.positions.iter()).try_fold(Vec3::ZERO, |reach, at| {
        at.abs().cmple(Vec3::splat(MAX_DISTANCE)).all().then(|| reach.max(at.abs()))
    })
}

pub fn stray_vertex(reach: Option<Vec3>, placements: &[Placement]) -> Option<Fault> {
    let within = |reach: Vec3, Placement { transform, .. }: &Placement| {
        let furthest = transform.matrix3.abs() * reach + Vec3::from(transform.translation).abs();
        furthest.max_element() <= MAX_DISTANCE
    };
    let sane = reach.is_some_and(|reach| placements.iter().all(|each| within(reach, each)));
    (!sane).then(|| {
        NOT_FINITE
            .fault("has a vertex that is not finite, or is too far away")
            .at("Spreadsheet", "Position", "data.vertices")
            .help("Delete those vertices, or mend the modifier that makes them.")
    })
}

pub fn read_roles(judge: &mut Judge<'_>, placements: &[Vec<Placement>]) -> Vec<Role> {
    let facts = judge.facts;
    let mut draws = vec![false; facts.objects.len()];
    let mut shines = vec![false; facts.objects.len()];
    for (part, placements) in facts.parts.iter().zip(placements) {
        if part.geometry.is_some() {
            draws[part.object] = true;
            for at in placements.iter().filter_map(|each| each.instancer) {
                draws[at] = true;
            }
        }
        if part.kind == "LIGHT" {
            shines[part.object] = true;
            for at in placements.iter().filter_map(|each| each.instancer) {
                shines[at] = true;
            }
        }
        check_kind(judge, part);
        if !placements.iter().all(|each| is_placed_sanely(&each.transform)) {
            let fault = NOT_FINITE.fault("has a transform that is not finite, or is too far away");
            let fault = fault.at("Object Properties > Transform", "Transform", "matrix_world");
            let help = "Reset its location, rotation and scale, and those of what places it.";
            judge.report_object(part.object, fault.help(help).instead("left it out there"));
        }
    }
    (0..draws.len()).map(|object| read_role(judge, object, draws[object], shines[object])).collect()
}

fn check_kind(judge: &mut Judge<'_>, part: &Part) {
    let convert = "Turn it into a mesh, or disable it in renders.";
    let (what, help) = match part.kind.as_str() {
        _ if !judge.facts.objects[part.object].strands.is_empty() => {
            ("particle hair", "Set Render As to Object, or remove the particle system.")
        }
        _ if !part.shown => return,
        // Curves, surfaces, text and metaballs that render are reported again as meshes.
        "MESH" | "CURVE" | "SURFACE" | "FONT" | "META" | "LIGHT" => return,
        "EMPTY" | "CAMERA" | "ARMATURE" | "LATTICE" | "SPEAKER" => return,
        "CURVES" => ("hair curves", convert),
        "POINTCLOUD" => ("a point cloud", convert),
        "VOLUME" => ("a volume", convert),
        "GREASEPENCIL" => ("Grease Pencil strokes", convert),
        "LIGHT_PROBE" if bounce::is_on(judge.facts) => return,
        "LIGHT_PROBE" => (
            "a light probe",
            "Tick Bounced Light in the Hulken panel, or disable the probe in renders.",
        ),
        other => (other, convert),
    };
    let fault = OBJECT_NOT_DRAWN.fault(format!("renders {what}")).values(what, "a mesh");
    let fault = fault.at("Object Properties > Visibility", "Show In Renders", "hide_render");
    judge.report_object(part.object, fault.help(help).instead("left that out"));
}

/// `draws` and `shines` say whether the object, or anything that it instances, is a mesh or a
/// light.
fn read_role(judge: &mut Judge<'_>, at: usize, draws: bool, shines: bool) -> Role {
    let object = &judge.facts.objects[at];
    let is_mesh = object.kind == "MESH";
    let mut settings = Reader::new(judge.facts, "object", object.block.settings);
    let water = object.block.is(WATER);
    let proxy = object.block.is(COLLISION);
    if water && !(is_mesh && draws) {
        water::report_not_a_mesh(judge, at);
    }
    if proxy && (water || !is_mesh) {
        let problem = if is_mesh { "is also water" } else { "is not a mesh" };
        let fault =
            PROXY_OBJECT.fault(format!("has {COLLISION}, but {problem}")).at_property(COLLISION);
        let fault =
            fault.values("on", "off").help(format!("Move {COLLISION} to a mesh of its own."));
        judge.report_object(at, fault.instead("did not take it as a proxy"));
    }
    let proxy = proxy && is_mesh && !water;
    let water = water && is_mesh;
    // Of a mesh's ray visibility flags, EEVEE reads only Camera and Shadow.
    let rays = RAYS.map(|path| settings.take(path).filter(|each| each.value != false.into()));
    let [seen, diffuse, glossy, transmission, volume, casts_shadows] =
        rays.map(|ray| ray.is_some());
    if proxy && rays.iter().any(Option::is_some) {
        let visible: Vec<_> =
            rays.iter().flatten().map(|ray| ray.label.replace(" Visibility", "")).collect();
        let panel = "Object Properties > Visibility > Ray Visibility";
        let visible = visible.join(", ");
        let fault = PROXY_VISIBLE
            .fault(format!("is a collision proxy with Ray Visibility on for {visible}"));
        let fault = fault.at("Object Properties > Visibility", "Ray Visibility", RAYS[0]);
        let fault = fault.values(visible, "all off");
        let help =
            format!("In {panel}, turn all six off. Four show only while Cycles is the engine.");
        let fault = fault.help(help).fix(set_all(&RAYS, &false.into()));
        judge.report_object(at, fault.instead("did not draw it"));
    } else if !proxy
        && draws
        && let Some(fault) = settings.require(&SETTING_NOT_DRAWN, RAYS[0], true)
    {
        let help =
            "Turn Camera on under Ray Visibility. For an unseen wall, make it a collision proxy.";
        let fault = fault.worded(|_| "has its Camera ray visibility off".into());
        judge.report_object(at, fault.help(help).instead("left it out"));
    }
    if !draws {
        // Blender turns these on by itself on lights and cameras, where they mean nothing.
        settings.ignore(&["is_shadow_catcher", "is_holdout"]);
    }
    if !proxy && (draws || shines) {
        settings.finish(judge, |judge| judge.subject(Kind::Object, &object.block));
    }
    Role { proxy, water, seen, diffuse, glossy, transmission, volume, casts_shadows }
}
