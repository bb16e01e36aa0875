//! Objects: what each is to the game, and what of its mesh is drawn and what collides.

use glam::{Affine3A, Quat, Vec3};
use rayon::prelude::*;
use schemas::render::{FIXED, Instance};
use schemas::world::{MAX_BODIES, MAX_DISTANCE, Water};

use super::markers::natural_order;
use super::properties::{COLLISION, WATER};
use super::settings::{Reader, SETTING_NOT_DRAWN, set_all};
use super::{Judge, Materials, bodies, images, rules, water};
use crate::facts::{Geometry, Part, Placement};
use crate::finding::Kind;
use crate::level::{Drawn, Level, Selection, Solid};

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
    LIMIT = Broken "limit", "The level is larger than the game's limits",
    "A level holds at most 20 million distinct triangles, 2 million instances, 16,384 rigid \
     bodies (a dummy counts as 12) and 2 GB in each archive. An image is at most 8192 texels \
     along each side. A material's nodes are at most 200 deep, and come to at most 256 steps, 10 \
     images and 4 attributes besides the render UV map. Up to 4 suns and 4096 other lights are \
     drawn.";
    PROXY_OBJECT = Broken "proxy-object", "A collision proxy is not a mesh, or is also water",
    "A collision proxy is a mesh whose custom property `hulken_collision` is true. It collides \
     and is not drawn, so a few triangles can stand in for a detailed model whose materials are \
     passable.";
    PROXY_VISIBLE = Broken "proxy-visible", "A collision proxy shows in Blender's render",
    "The game never draws a proxy, so Blender must not either. Camera, Diffuse, Glossy, \
     Transmission, Volume Scatter and Shadow are all off under its Ray Visibility.";
    OBJECT_NOT_DRAWN = Look "object-not-drawn", "A kind of object that the game does not draw is rendered",
    "The game draws meshes and whatever Blender turns into one: curves, surfaces, text, metaballs \
     and instances. It does not draw hair, point clouds, volumes, Grease Pencil or light probes.";
    ANIMATION = Advice "animation", "Something is animated",
    "The game plays no keyframes. It takes everything as it is on the current frame.";
}

const MAX_TRIANGLES: usize = 20_000_000;
const MAX_INSTANCES: usize = 2_000_000;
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
    pub casts_shadows: bool,
}

pub fn is_placed_sanely(transform: &Affine3A) -> bool {
    transform.to_cols_array().iter().all(|part| part.abs() <= MAX_DISTANCE)
}

pub fn report_limit(judge: &mut Judge<'_>, what: &str, found: usize, most: usize) {
    if found > most {
        let fault =
            LIMIT.fault(format!("has {found} {what}, and the most is {most}")).values(found, most);
        judge.report_scene(fault.help("Make the level smaller, or split it."));
    }
}

pub fn read_roles(judge: &mut Judge<'_>, placements: &[Vec<Placement>]) -> Vec<Role> {
    let facts = judge.facts;
    let mut draws = vec![false; facts.objects.len()];
    for (part, placements) in facts.parts.iter().zip(placements) {
        if part.geometry.is_some() {
            draws[part.object] = true;
            placements.iter().filter_map(|each| each.instancer).for_each(|at| draws[at] = true);
        }
        check_kind(judge, part);
        for image in &facts.objects[part.object].shaping_images {
            images::check_shaping(judge, *image);
        }
        if !placements.iter().all(|each| is_placed_sanely(&each.transform)) {
            let fault = NOT_FINITE.fault("has a transform that is not finite, or is too far away");
            let fault = fault.at("Object Properties > Transform", "Transform", "matrix_world");
            let help = "Reset its location, rotation and scale, and those of what places it.";
            judge.report_object(part.object, fault.help(help).instead("left it out there"));
        }
    }
    draws.into_iter().enumerate().map(|(object, draws)| read_role(judge, object, draws)).collect()
}

fn check_kind(judge: &mut Judge<'_>, part: &Part) {
    let convert = "Turn it into a mesh, or disable it in renders.";
    let (what, help) = match part.kind.as_str() {
        _ if !judge.facts.objects[part.object].strands.is_empty() => {
            ("particle hair", "Set Render As to Object, or remove the particle system.")
        }
        _ if !part.shown => return,
        // Those that render do so as meshes.
        "MESH" | "CURVE" | "SURFACE" | "FONT" | "META" | "LIGHT" => return,
        "EMPTY" | "CAMERA" | "ARMATURE" | "LATTICE" | "SPEAKER" => return,
        "CURVES" => ("hair curves", convert),
        "POINTCLOUD" => ("a point cloud", convert),
        "VOLUME" => ("a volume", convert),
        "GREASEPENCIL" => ("Grease Pencil strokes", convert),
        "LIGHT_PROBE" => (
            "a light probe",
            "Disable it in renders, and light the level with lamps or the World's hulken_sky_ambient.",
        ),
        other => (other, convert),
    };
    let fault = OBJECT_NOT_DRAWN.fault(format!("renders {what}")).values(what, "a mesh");
    let fault = fault.at("Object Properties > Visibility", "Show In Renders", "hide_render");
    judge.report_object(part.object, fault.help(help).instead("left that out"));
}

fn read_role(judge: &mut Judge<'_>, at: usize, draws: bool) -> Role {
    let object = &judge.facts.objects[at];
    let (is_mesh, mut settings) =
        (object.kind == "MESH", Reader::new(judge.facts, "object", object.block.settings));
    let (water, proxy) = (object.block.is(WATER), object.block.is(COLLISION));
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
    let (water, proxy) = (water && is_mesh, proxy && is_mesh && !water);
    // EEVEE reads only the first and the last of a mesh.
    let rays = RAYS.map(|path| settings.take(path).filter(|each| each.value != false.into()));
    let [seen, diffuse, glossy, _, _, casts_shadows] = rays.map(|ray| ray.is_some());
    let visible: Vec<_> =
        rays.iter().flatten().map(|ray| ray.label.replace(" Visibility", "")).collect();
    if proxy && !visible.is_empty() {
        let (panel, visible) =
            ("Object Properties > Visibility > Ray Visibility", visible.join(", "));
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
        && let Some(fault) = settings.demand(&SETTING_NOT_DRAWN, RAYS[0], true)
    {
        let help =
            "Turn Camera on under Ray Visibility. For an unseen wall, make it a collision proxy.";
        let fault = fault.worded(|_| "has its Camera ray visibility off".into());
        judge.report_object(at, fault.help(help).instead("left it out"));
    }
    if !draws {
        // Blender turns these on by itself on lights and cameras, where they mean nothing.
        settings.pass_over(&["is_shadow_catcher", "is_holdout"]);
    }
    if !proxy && (draws || object.light.is_some()) {
        settings.finish(judge, |judge| judge.subject(Kind::Object, &object.block));
    }
    Role { proxy, water, seen, diffuse, glossy, casts_shadows }
}

pub fn read_meshes<'a>(
    judge: &mut Judge<'a>,
    placements: &[Vec<Placement>],
    roles: &[Role],
    level: &mut Level<'a>,
) {
    let facts = judge.facts;
    let geometries: Vec<_> = (0..facts.geometries.len()).map(|at| facts.geometry(at)).collect();
    report_limit(
        judge,
        "distinct triangles",
        geometries.iter().map(|each| each.triangles.len()).sum(),
        MAX_TRIANGLES,
    );
    report_limit(judge, "instances", placements.iter().map(Vec::len).sum(), MAX_INSTANCES);
    // How far each reaches from its origin along each axis.
    let reach_of = |geometry: &Geometry<'_>| {
        (geometry.positions.iter()).try_fold(Vec3::ZERO, |reach, at| {
            at.abs().cmple(Vec3::splat(MAX_DISTANCE)).all().then(|| reach.max(at.abs()))
        })
    };
    let reaches: Vec<_> = geometries.par_iter().map(reach_of).collect();

    // Blender's own order changes with things that have no bearing on the level.
    let mut parts: Vec<_> =
        facts.parts.iter().zip(placements).filter(|(part, _)| part.geometry.is_some()).collect();
    let name = |part: &Part| &facts.objects[part.object].block.name;
    parts.sort_by(|(a, _), (b, _)| natural_order(name(a), name(b)));

    let mut materials = Materials::new(judge, roles);
    for (part, placements) in parts {
        let Some(index) = part.geometry else { continue };
        let (role, geometry) = (roles[part.object], &geometries[index]);
        let shown = |each: &&Placement| {
            role.proxy || role.seen && each.instancer.is_none_or(|by| roles[by].seen)
        };
        let placements: Vec<_> = placements
            .iter()
            .filter(|each| is_placed_sanely(&each.transform))
            .filter(shown)
            .copied()
            .collect();
        let within = |reach: Vec3, Placement { transform, .. }: &Placement| {
            let furthest =
                transform.matrix3.abs() * reach + Vec3::from(transform.translation).abs();
            furthest.max_element() <= MAX_DISTANCE
        };
        if !reaches[index].is_some_and(|reach| placements.iter().all(|each| within(reach, each))) {
            let fault = NOT_FINITE.fault("has a vertex that is not finite, or is too far away");
            let fault = fault
                .at("Spreadsheet", "Position", "data.vertices")
                .help("Delete those vertices, or mend the modifier that makes them.");
            judge.report_object(part.object, fault.instead("left it out"));
        } else if !geometry.triangles.is_empty() && !placements.is_empty() {
            let mesh = Mesh { part, index, geometry, placements: &placements, roles };
            mesh.read(judge, &mut materials, level);
        }
    }
    materials.finish(&mut level.art);
    bodies::check_children(judge, placements, &level.setup.bodies);
    report_limit(judge, "rigid bodies", level.setup.body_count(), MAX_BODIES);
    if level.art.drawn.is_empty() {
        let help = "Add a mesh, or enable one and its collection in renders.";
        judge.report_scene(
            NOTHING_RENDERED
                .fault("renders nothing")
                .values("0 triangles", "at least one")
                .help(help),
        );
    }
}

/// A part that has triangles, where it is shown.
struct Mesh<'a> {
    part: &'a Part,
    index: usize,
    geometry: &'a Geometry<'a>,
    placements: &'a [Placement],
    roles: &'a [Role],
}

impl Mesh<'_> {
    fn read<'a>(
        &self,
        judge: &mut Judge<'a>,
        materials: &mut Materials<'a>,
        level: &mut Level<'a>,
    ) {
        let (facts, at) = (judge.facts, self.part.object);
        let (object, role) = (&facts.objects[at], self.roles[at]);
        self.check_area(judge);
        let used = self.geometry.used_slots(self.part.materials.len());
        let material = |slot: usize| self.part.materials.get(slot).copied().flatten();
        let collides =
            |slot: usize| role.proxy || !role.water && materials.collides(material(slot));
        let solid = Selection::of_slots(self.index, &used, collides);

        let passable = (0..used.len())
            .filter(|slot| used[*slot] && !materials.collides(material(*slot)))
            .find_map(material);
        let body = object.rigid_body.as_ref().and_then(|rigid_body| {
            let candidate = bodies::Candidate {
                object: at,
                facts: rigid_body,
                geometry: self.geometry,
                placements: self.placements,
                instanced: facts.parts.iter().any(|each| each.object == at && each.instanced),
                passable: passable.map(|at| facts.materials[at].block.name.as_str()),
            };
            bodies::read(judge, &candidate)
        });
        let (carrier, to_carrier) = match body {
            Some(body) => {
                let pose = Affine3A::from_rotation_translation(
                    Quat::from_array(body.rotation),
                    body.position.into(),
                );
                level.setup.bodies.push(body);
                (level.setup.bodies.len() as u32 - 1, Some(pose.inverse()))
            }
            None => {
                let transforms = self.placements.iter().map(|each| each.transform).collect();
                level.solids.extend(solid.map(|selection| Solid { selection, transforms }));
                (FIXED, None)
            }
        };
        if role.water {
            let fog = water::read_fog(judge, at);
            for placement in self.placements {
                let bounds = water::read_box(judge, at, self.geometry, &placement.transform);
                level.setup.water.push(Water { name: object.block.name.clone(), bounds });
                level.lighting.underwater.push(fog);
            }
        }
        if role.proxy {
            return;
        }
        let casts = |each: &Placement| {
            role.casts_shadows && each.instancer.is_none_or(|by| self.roles[by].casts_shadows)
        };
        let instance = |each: &Placement| {
            let transform =
                to_carrier.map_or(each.transform, |to_carrier| to_carrier * each.transform);
            Instance { transform: transform.to_cols_array(), carrier }
        };
        for slot in 0..used.len() {
            let Some(selection) = Selection::of_slots(self.index, &used, |each| each == slot)
            else {
                continue;
            };
            let look = materials.look(judge, material(slot), at, role.water);
            for casts_shadows in [true, false] {
                let instances: Vec<_> = self
                    .placements
                    .iter()
                    .filter(|each| casts(each) == casts_shadows)
                    .map(instance)
                    .collect();
                if !instances.is_empty() {
                    level.art.drawn.push(Drawn {
                        selection: selection.clone(),
                        look,
                        casts_shadows,
                        instances,
                    });
                }
            }
        }
    }

    /// Scattering hides an instance by scaling it to nothing, so one that has area is enough.
    fn check_area(&self, judge: &mut Judge<'_>) {
        let has_area = |placement: &Placement| {
            let spans = placement.transform.matrix3;
            let flattened = [
                spans.x_axis.cross(spans.y_axis),
                spans.y_axis.cross(spans.z_axis),
                spans.z_axis.cross(spans.x_axis),
            ];
            flattened.iter().any(|axis| axis.length_squared() > 0.0)
                && (0..self.geometry.triangles.len()).any(|triangle| {
                    let [a, b, c] = self.geometry.points_of(triangle);
                    spans.mul_vec3(b - a).cross(spans.mul_vec3(c - a)).length() > 1e-14
                })
        };
        if !self.placements.iter().any(has_area) {
            let fault = ZERO_SIZE.fault("has faces, but no area").at(
                "Object Properties > Transform",
                "Scale",
                "scale",
            );
            let fault = fault.values("no size", "a size").help("Give it a size, or delete it.");
            judge.report_object(self.part.object, fault.instead("kept it, with nothing to see"));
        }
    }
}
