//! Meshes: which triangles are drawn, which collide, and what they are attached to.

use std::collections::HashSet;

use glam::{Affine3A, Quat};
use rayon::prelude::*;
use schemas::render::{FIXED, Instance};
use schemas::world::Water;

use super::logic::{Carried, Wiring};
use super::markers::natural_order;
use super::objects::{NOTHING_RENDERED, Role, ZERO_SIZE, is_placed_sanely, reach_of, stray_vertex};
use super::{Judge, Materials, attributes, bodies, subdivision, water};
use crate::facts::{Geometry, Part, Placement};
use crate::level::{Drawn, Level, Selection, Solid};

/// A temporary base for the carrier indices of movers and pickups. They follow the bodies, whose
/// count is known only at the end.
const AFTER_BODIES: u32 = 1 << 30;

pub fn read<'a>(
    judge: &mut Judge<'a>,
    placements: &[Vec<Placement>],
    roles: &[Role],
    wiring: &Wiring,
    level: &mut Level<'a>,
) {
    let facts = judge.facts;
    let geometries: Vec<_> = (0..facts.geometries.len()).map(|at| facts.geometry(at)).collect();
    let reaches: Vec<_> = geometries.par_iter().map(reach_of).collect();

    // Sort by name, since Blender's own order changes with things that do not affect the level.
    let mut parts: Vec<_> =
        facts.parts.iter().zip(placements).filter(|(part, _)| part.geometry.is_some()).collect();
    let name = |part: &Part| &facts.objects[part.object].block.name;
    parts.sort_by(|(a, _), (b, _)| natural_order(name(a), name(b)));

    let instanced = facts.parts.iter().filter(|part| part.instanced);
    let instanced: HashSet<_> = instanced.map(|part| part.object).collect();

    let mut materials = Materials::new(judge, roles);
    for (part, placements) in parts {
        let Some(index) = part.geometry else { continue };
        let role = roles[part.object];
        let geometry = &geometries[index];
        let shown = |each: &&Placement| {
            role.proxy || role.seen && each.instancer.is_none_or(|by| roles[by].seen)
        };
        let placements: Vec<_> = placements
            .iter()
            .filter(|each| is_placed_sanely(&each.transform))
            .filter(shown)
            .copied()
            .collect();
        if let Some(fault) = stray_vertex(reaches[index], &placements) {
            judge.report_object(part.object, fault.instead("left it out"));
        } else if !geometry.triangles.is_empty() && !placements.is_empty() {
            let placements = &placements;
            let instanced = instanced.contains(&part.object);
            let mesh = Mesh { part, index, geometry, placements, instanced, roles, wiring };
            mesh.read(judge, &mut materials, level);
        }
    }
    materials.finish(&mut level.art);
    bodies::check_faces(judge, &geometries);
    bodies::check_children(judge, placements, &level.setup.bodies);
    for instance in level.art.drawn.iter_mut().flat_map(|drawn| &mut drawn.instances) {
        if (AFTER_BODIES..FIXED).contains(&instance.carrier) {
            instance.carrier = instance.carrier - AFTER_BODIES + level.setup.bodies.len() as u32;
        }
    }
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

/// A part that has triangles, with its visible placements.
struct Mesh<'a> {
    part: &'a Part,
    index: usize,
    geometry: &'a Geometry<'a>,
    placements: &'a [Placement],
    /// Whether its object is drawn as an instance, here or by another part.
    instanced: bool,
    roles: &'a [Role],
    wiring: &'a Wiring,
}

impl Mesh<'_> {
    fn read<'a>(
        &self,
        judge: &mut Judge<'a>,
        materials: &mut Materials<'a>,
        level: &mut Level<'a>,
    ) {
        let facts = judge.facts;
        let at = self.part.object;
        let object = &facts.objects[at];
        let role = self.roles[at];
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
                instanced: self.instanced,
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
                level.solids.extend(solid.iter().flat_map(|selection| self.solids(selection)));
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
        subdivision::check(judge, at);
        let casts = |each: &Placement| {
            role.casts_shadows && each.instancer.is_none_or(|by| self.roles[by].casts_shadows)
        };
        let instance = |each: &Placement| {
            let transform =
                to_carrier.map_or(each.transform, |to_carrier| to_carrier * each.transform);
            let carrier = match self.wiring.carried.get(&each.index) {
                Some(Carried::Mover(at)) => AFTER_BODIES + *at as u32,
                Some(Carried::Pickup(at)) => {
                    AFTER_BODIES + (self.wiring.logic.movers.len() + at) as u32
                }
                None => carrier,
            };
            Instance { transform: transform.to_cols_array(), carrier }
        };
        for slot in 0..used.len() {
            let Some(selection) = Selection::of_slots(self.index, &used, |each| each == slot)
            else {
                continue;
            };
            let index = materials.index_of(judge, material(slot), at, role.water);
            for casts_shadows in [true, false] {
                let placed = self.placements.iter().filter(|each| casts(each) == casts_shadows);
                let instances: Vec<_> = placed.clone().map(instance).collect();
                if !instances.is_empty() {
                    let source = materials.source(index);
                    level.art.drawn.push(Drawn {
                        selection: selection.clone(),
                        material: index,
                        casts_shadows,
                        instances,
                        instance_values: attributes::of_instances(
                            judge,
                            source,
                            at,
                            self.geometry,
                            placed,
                        ),
                    });
                }
            }
        }
    }

    /// One solid for all the static placements, and one for each on a mover. A pickup is not solid.
    fn solids(&self, selection: &Selection) -> Vec<Solid> {
        let solid = |transforms, mover| Solid { selection: selection.clone(), transforms, mover };
        let mut solids = vec![solid(Vec::new(), None)];
        for Placement { index, transform, .. } in self.placements {
            match self.wiring.carried.get(index) {
                Some(Carried::Mover(at)) => solids.push(solid(vec![*transform], Some(*at))),
                Some(Carried::Pickup(_)) => {}
                None => solids[0].transforms.push(*transform),
            }
        }
        solids
    }

    /// Reports a mesh with no area. Scattering hides an instance by scaling it to zero, so one
    /// placement with area is enough.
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
