//! Rigid bodies: those that the game simulates, and those that are scenery with a shape or a surface.

mod active;
mod candidates;
pub mod constraints;
pub mod conventions;
mod settings;
pub mod shapes;
pub mod world;

use std::collections::HashMap;

use active::{check_scale, simulated};
use candidates::{Candidate, other_roles, outside_world};
use glam::{Affine3A, Vec3};
use schemas::sections::{NONE, Physics, Surface};
use schemas::world::Body;
use settings::Settings;
pub use settings::is_active;

use super::markers::natural_order;
use super::{Judge, Materials, rules};
use crate::facts::Placement;
use crate::level::{Compound, PieceSource};

rules! {
    BODY_SIZE = Broken "body-size", "A body is flat, or is over 500 km across",
    "A body needs a volume. A Box or a Cylinder with a dimension of zero has none, nor has a \
     Convex Hull or a Mesh whose vertices lie in one plane, nor a Compound Parent with no child that \
     is a rigid body.";
    BODY_SETTING = Broken "body-setting", "A rigid body has a setting that the game does not simulate",
    "The game reads all of a rigid body, but for a Margin over 0.04 m and an \
     Active body's Deforming. Those stay as on a new one.";
    BODY_SCALE = Broken "body-scale", "A body is mirrored, or a round one is scaled unevenly",
    "Blender takes a round shape's radius from one axis alone, so an Active Sphere or Capsule must be \
     scaled alike along all three axes, and a Cylinder or a Cone along X and Y, to within 1e-5 of the \
     largest. Only a prefab's instance may be mirrored. Scale, Delta Scale and constraints all count.";
    BODY_OUTSIDE_WORLD = Broken "body-outside-world", "A rigid body is not in the rigid body world's collection",
    "Blender simulates only the objects of that collection, so this one would stand still there \
     and move in the game. A body inside a prefab need not be in it, and a world that has no \
     collection holds every body.";
    BODY_ROLE = Broken "body-role", "A rigid body is also water, a collision proxy or passable",
    "A body is drawn, and collides as a whole. It cannot be a water volume or a proxy, and an \
     Active one cannot have a material of water or one whose `hulken_collide` is false.";
    BODY_OFF_CENTRE = Advice "body-off-centre", "A body's origin is not at the centre of its mesh",
    "Blender and the game centre a Box, Sphere, Capsule, Cylinder or Cone on the object's origin. With \
     the origin elsewhere, the body floats above the ground or sinks into it.";
}

const STANDS_STILL: &str = "made it part of the map";

#[derive(Default)]
pub struct Bodies {
    pub all: Vec<Body>,
    /// By placement, an index into `all`.
    pub of_placement: HashMap<usize, usize>,
    /// By placement.
    pub passives: HashMap<usize, Passive>,
    pub compounds: Vec<Compound>,
    collections: Vec<u32>,
    asleep: Vec<u32>,
    /// Whether any body has collision collections of its own.
    has_collections: bool,
}

/// A rigid body that is scenery.
pub struct Passive {
    pub shape: PassiveShape,
    surface: Surface,
}

pub enum PassiveShape {
    OwnTriangles,
    /// In the mesh's own space.
    Made(Vec<Vec3>, Vec<[u32; 3]>),
    /// A Compound Parent's children collide in its place.
    Nothing,
}

/// One placement of a candidate.
#[derive(Clone, Copy)]
struct Placed<'a> {
    candidate: &'a Candidate<'a>,
    settings: &'a Settings<'a>,
    placement: &'a Placement,
}

impl Bodies {
    pub fn pose(&self, body: usize) -> Affine3A {
        self.all[body].pose()
    }

    /// That of a placement. `jointed` lists those that constraints name.
    pub fn surface(&self, placement: usize, jointed: &[usize]) -> Surface {
        let Some(Passive { surface, .. }) = self.passives.get(&placement) else {
            return Surface::MAP;
        };
        let passive =
            jointed.iter().position(|each| *each == placement).map_or(NONE, |at| at as u32);
        let collections = if self.has_collections { surface.collections } else { u32::MAX };
        Surface { collections, passive, ..*surface }
    }

    /// All but what the stages and the constraints add.
    pub fn section(&self) -> Physics {
        let collections = if self.has_collections { self.collections.clone() } else { Vec::new() };
        Physics {
            collections: collections.into(),
            asleep: self.asleep.clone().into(),
            ..Physics::default()
        }
    }
}

pub fn read<'a>(
    judge: &mut Judge<'a>,
    placements: &[Vec<Placement>],
    materials: &Materials<'a>,
) -> Bodies {
    world::check(judge);
    let facts = judge.facts;
    let mut candidates = Vec::new();
    for candidate in candidates::find(judge, placements) {
        if let Some(fault) = outside_world(judge, &candidate) {
            // Most such objects are meant to be static, so the body's other settings are not checked.
            judge.report_object(candidate.object, fault.instead(STANDS_STILL));
            continue;
        }
        let settings = Settings::read(judge, candidate.object, candidate.body);
        conventions::check(judge, &candidate, &settings);
        let faults = other_roles(judge, &candidate, &settings, materials);
        for fault in &faults {
            judge.report_object(candidate.object, fault.clone().instead(STANDS_STILL));
        }
        if faults.is_empty() {
            candidates.push((candidate, settings));
        }
    }

    let mut placed = Vec::new();
    for (candidate, settings) in &candidates {
        let name = |placement: &Placement| {
            let by = placement.instancer.map(|at| format!("{}/", facts.objects[at].block.name));
            by.unwrap_or_default() + &facts.objects[candidate.object].block.name
        };
        let own = candidate.placements.iter();
        placed.extend(
            own.map(|placement| (name(placement), Placed { candidate, settings, placement })),
        );
    }
    let place =
        |each: &Placed<'_>| each.placement.transform.translation.to_array().map(f32::to_bits);
    placed.sort_by(|a, b| natural_order(&a.0, &b.0).then(place(&a.1).cmp(&place(&b.1))));

    let has_collections = candidates.iter().any(|(_, settings)| settings.collections != 1);
    let mut bodies = Bodies { has_collections, ..Bodies::default() };
    let owners = compound_owners(judge, &placed);
    let mut members: HashMap<usize, Vec<Placed<'_>>> = HashMap::new();
    for ((_, each), owner) in placed.iter().zip(&owners) {
        members.entry(*owner).or_default().push(*each);
    }
    for (at, (name, each)) in placed.iter().enumerate() {
        let owner = placed[owners[at]].1.settings;
        if !owner.is_simulated() {
            bodies.passives.insert(each.placement.index, passive(judge, each, owner));
        } else if owners[at] == at {
            let misscaled = |it: &Placed<'_>| Some((it.candidate.object, check_scale(it)?));
            if let Some((object, fault)) = members[&at].iter().find_map(misscaled) {
                judge.report_object(object, fault.instead(STANDS_STILL));
                continue;
            }
            match simulated(judge, name, each, &members[&at]) {
                Ok((body, pieces)) => bodies.add(body, pieces, each),
                Err(fault) => {
                    judge.report_object(each.candidate.object, fault.instead(STANDS_STILL))
                }
            }
        }
    }
    bodies
}

impl Bodies {
    fn add(&mut self, body: Body, pieces: Vec<PieceSource>, placed: &Placed<'_>) {
        let at = self.all.len();
        self.all.push(body);
        self.of_placement.insert(placed.placement.index, at);
        self.collections.push(placed.settings.collections);
        if placed.settings.starts_asleep {
            self.asleep.push(at as u32);
        }
        if !pieces.is_empty() {
            self.compounds.push(Compound { body: at as u32, pieces });
        }
    }
}

/// For each of `placed`: the outermost Compound Parent that it is a part of, or else itself.
fn compound_owners(judge: &Judge<'_>, placed: &[(String, Placed<'_>)]) -> Vec<usize> {
    let motion = &judge.facts.supplement.motion;
    let compounds =
        placed.iter().enumerate().filter(|(_, (_, it))| it.settings.shape == "COMPOUND");
    let compounds: HashMap<usize, usize> =
        compounds.map(|(at, (_, it))| (it.placement.index, at)).collect();
    let parent = |at: &usize| {
        let node = &motion.nodes[motion.attached.get(&placed[*at].1.placement.index)?.node];
        compounds.get(&motion.nodes[node.parent?].placement?).copied()
    };
    (0..placed.len())
        .map(|at| std::iter::successors(Some(at), parent).last().unwrap_or(at))
        .collect()
}

/// `owner` has the settings of its Compound Parent, or else its own.
fn passive(judge: &Judge<'_>, placed: &Placed<'_>, owner: &Settings<'_>) -> Passive {
    let (scale, ..) = placed.placement.transform.to_scale_rotation_translation();
    let positions = judge.facts.geometry(placed.candidate.geometry).positions;
    let shape = match placed.settings.shape {
        "COMPOUND" => PassiveShape::Nothing,
        // A plane with a Box is the usual floor, and is its own shape.
        kind if kind != "MESH"
            && let Some(shape) = shapes::convex(kind, positions, scale) =>
        {
            let (points, faces) = shapes::triangles(&shape);
            PassiveShape::Made(points.into_iter().map(|point| point / scale).collect(), faces)
        }
        _ => PassiveShape::OwnTriangles,
    };
    let Settings { friction, restitution, collections, .. } = *owner;
    Passive { shape, surface: Surface { friction, restitution, collections, passive: NONE } }
}
