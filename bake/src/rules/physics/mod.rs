//! Rigid bodies: those that the game simulates, and those that are scenery with a shape or a surface.

pub mod constraints;
pub mod conventions;
mod settings;
pub mod shapes;
pub mod world;

use std::collections::{HashMap, HashSet};

use glam::{Affine3A, Quat, Vec3};
use schemas::Bounds;
use schemas::sections::{NONE, Physics, Piece, Surface};
use schemas::world::Body;
use settings::Settings;
pub use settings::is_active;

use super::interface::COLLISIONS;
use super::markers::natural_order;
use super::objects::{is_placed_sanely, reach_of, stray_vertex};
use super::properties::{COLLISION, WATER};
use super::{Fault, Judge, Materials, rules};
use crate::facts::{Geometry, Part, Placement, RigidBody};
use crate::level::{Compound, PieceSource};

rules! {
    BODY_SIZE = Broken "body-size", "A body is flat",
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

/// How far the axes' scales may differ, as a fraction of the largest. Decomposing a rotated
/// object's matrix makes a uniform scale uneven by up to 5e-7.
const EVEN_SCALE: f32 = 1e-5;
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

/// An object that has a rigid body, and what else is known of it.
pub struct Candidate<'a> {
    object: usize,
    body: &'a RigidBody,
    part: &'a Part,
    /// An index into the facts' geometries.
    geometry: usize,
    placements: Vec<Placement>,
    /// One of its children that is drawn or shines.
    child: Option<usize>,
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
        let Body { rotation, position, .. } = self.all[body];
        Affine3A::from_rotation_translation(Quat::from_array(rotation), position.into())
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
    for candidate in self::candidates(judge, placements) {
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
        candidates.extend(faults.is_empty().then_some((candidate, settings)));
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
        self.asleep.extend(placed.settings.starts_asleep.then_some(at as u32));
        if !pieces.is_empty() {
            self.compounds.push(Compound { body: at as u32, pieces });
        }
    }
}

/// Also reports Active bodies with no faces. Blender simulates the hull of their loose vertices, but
/// nothing would be drawn.
fn candidates<'a>(judge: &mut Judge<'a>, placements: &[Vec<Placement>]) -> Vec<Candidate<'a>> {
    let facts = judge.facts;
    let mut children = HashMap::new();
    for part in facts.parts.iter().filter(|part| part.geometry.is_some() || part.kind == "LIGHT") {
        for ancestor in facts.ancestors(part.object) {
            children.entry(ancestor).or_insert(part.object);
        }
    }
    let mut found = Vec::new();
    let mut faced = HashSet::new();
    for (part, placements) in facts.parts.iter().zip(placements) {
        let object = part.object;
        let Some((body, geometry)) = facts.objects[object].rigid_body.as_ref().zip(part.geometry)
        else {
            continue;
        };
        let mesh = facts.geometry(geometry);
        faced.extend((!mesh.triangles.is_empty()).then_some(object));
        // What its own modifiers place goes along with it, and is no body.
        let is_own =
            |each: &&Placement| is_placed_sanely(&each.transform) && each.instancer != Some(object);
        let placements = Vec::from_iter(placements.iter().filter(is_own).copied());
        if !mesh.triangles.is_empty() && stray_vertex(reach_of(&mesh), &placements).is_none() {
            let child = children.get(&object).copied();
            found.push(Candidate { object, body, part, geometry, placements, child });
        }
    }
    let bodied: HashSet<_> =
        found.iter().filter(|it| !it.placements.is_empty()).map(|it| it.object).collect();
    for (at, object) in facts.objects.iter().enumerate().filter(|(_, it)| is_active(facts, it)) {
        let only_places = found.iter().any(|it| it.object == at) && !bodied.contains(&at);
        if !faced.contains(&at) || only_places {
            let fault = BODY_SIZE.fault("is an Active rigid body with no faces");
            let fault = fault.at("Spreadsheet", "Face", "data.polygons").values(0, "at least one");
            let help = if object.kind == "MESH" && only_places {
                "Add a Realize Instances node, or remove its Rigid Body."
            } else {
                "Give its mesh faces, or remove its Rigid Body."
            };
            judge.report_object(at, fault.help(help).instead("left it out"));
        }
    }
    found.retain(|candidate| !candidate.placements.is_empty());
    found
}

fn outside_world(judge: &Judge<'_>, candidate: &Candidate<'_>) -> Option<Fault> {
    if candidate.body.in_world || candidate.part.instanced {
        return None;
    }
    let (problem, help) = match judge.facts.scene.rigid_body_world {
        Some(_) => ("is not in the rigid body world's collection", "Add it to that collection."),
        None => ("the scene has no rigid body world", "Add one, and put it in its Collection."),
    };
    let panel = "Scene Properties > Rigid Body World > Settings";
    let fault = BODY_OUTSIDE_WORLD.fault(format!("has a rigid body, but {problem}"));
    let fault = fault.at(panel, "Collection", "rigidbody_world.collection");
    let help = format!("{help} If it is not to move, remove its rigid body: every mesh collides.");
    Some(fault.values("without it", "with it").help(help))
}

fn other_roles(
    judge: &Judge<'_>,
    candidate: &Candidate<'_>,
    settings: &Settings<'_>,
    materials: &Materials<'_>,
) -> Vec<Fault> {
    let facts = judge.facts;
    let block = &facts.objects[candidate.object].block;
    let mut faults = Vec::new();
    for key in [WATER, COLLISION].into_iter().filter(|key| block.is(key)) {
        let fault = BODY_ROLE.fault(format!("has both a rigid body and {key}")).at_property(key);
        faults.push(fault.values("on", "off").help(format!("Remove its rigid body, or {key}.")));
    }
    let slots = &candidate.part.materials;
    let used = facts.geometry(candidate.geometry).used_slots(slots.len());
    let mut passable =
        slots.iter().zip(used).filter(|(it, used)| *used && !materials.collides(**it));
    if let Some(at) = passable.find_map(|(it, _)| *it).filter(|_| settings.is_simulated()) {
        let material = &facts.materials[at].block.name;
        let problem =
            format!("is an Active rigid body whose material \"{material}\" does not collide");
        let fault =
            BODY_ROLE.fault(problem).at("Material Properties", "Material", "material_slots");
        let fault = fault.values(material, "a solid material");
        faults.push(fault.help("Give it a material that is neither passable nor water's."));
    }
    faults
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

/// The body, and its pieces if it has several. `members` are it and the parts of its compound.
fn simulated(
    judge: &mut Judge<'_>,
    name: &str,
    placed: &Placed<'_>,
    members: &[Placed<'_>],
) -> Result<(Body, Vec<PieceSource>), Box<Fault>> {
    let settings = placed.settings;
    let (_, rotation, position) = placed.placement.transform.to_scale_rotation_translation();
    let rotation = rotation.normalize();
    let flat = || {
        let (problem, help) = match settings.shape {
            "COMPOUND" => ("with no part that has a volume", "Give its children rigid bodies."),
            _ => ("with no volume", "Give the mesh some thickness."),
        };
        let fault = BODY_SIZE.fault(format!("is a {} {problem}", settings.shape_label));
        Box::new(fault.values("flat", "a volume").help(help).at(
            COLLISIONS,
            "Shape",
            "rigid_body.collision_shape",
        ))
    };
    if !rotation.is_finite() {
        return Err(flat());
    }

    let to_body = Affine3A::from_rotation_translation(rotation, position).inverse();
    let mut pieces = Vec::new();
    for member in members.iter().filter(|member| member.settings.shape != "COMPOUND") {
        let geometry = judge.facts.geometry(member.candidate.geometry);
        let (scale, turn, place) = member.placement.transform.to_scale_rotation_translation();
        let Some(shape) = shapes::convex(member.settings.shape, geometry.positions, scale) else {
            continue;
        };
        check_centre(judge, member, &geometry);
        let turn = (rotation.inverse() * turn).normalize();
        let whole = Piece {
            shape,
            position: to_body.transform_point3(place).into(),
            rotation: turn.into(),
        };
        let cut = (member.settings.shape == "MESH").then_some((member.candidate.geometry, scale));
        pieces.push(PieceSource { whole, cut });
    }
    let shape = match settings.shape {
        "COMPOUND" => shapes::hull(pieces.iter().flat_map(|piece| corners(&piece.whole)).collect()),
        _ => pieces.first().map(|piece| piece.whole.shape.clone()),
    };
    if !["COMPOUND", "MESH"].contains(&settings.shape) {
        pieces.clear();
    }
    let body = Body {
        name: name.to_owned(),
        shape: shape.ok_or_else(flat)?,
        position: position.into(),
        rotation: rotation.into(),
        mass: settings.mass,
        friction: settings.friction,
        restitution: settings.restitution,
        linear_damping: settings.damping[0],
        angular_damping: settings.damping[1],
    };
    Ok((body, pieces))
}

fn corners(piece: &Piece) -> Vec<Vec3> {
    let (rotation, position) = (Quat::from_array(piece.rotation), Vec3::from(piece.position));
    shapes::triangles(&piece.shape).0.into_iter().map(|point| rotation * point + position).collect()
}

fn check_centre(judge: &mut Judge<'_>, placed: &Placed<'_>, geometry: &Geometry<'_>) {
    let bounds = Bounds::of(geometry.positions.iter().copied());
    let is_centred = !["CONVEX_HULL", "MESH"].contains(&placed.settings.shape);
    if is_centred && bounds.centre().length() > 0.05 * bounds.size().max_element() {
        let fault = BODY_OFF_CENTRE.fault("is drawn away from where it collides");
        let help =
            "Choose Object > Set Origin > Origin to Geometry, with Center set to Bounds Center.";
        judge.report_object(
            placed.candidate.object,
            fault.at(COLLISIONS, "Shape", "collision_shape").help(help),
        );
    }
}

fn check_scale(placed: &Placed<'_>) -> Option<Fault> {
    let transform = placed.placement.transform;
    let scale =
        Vec3::from([transform.x_axis, transform.y_axis, transform.z_axis].map(|it| it.length()));
    let uneven =
        |parts: Vec3| parts.max_element() - parts.min_element() > EVEN_SCALE * parts.max_element();
    let determinant = transform.matrix3.determinant();
    let is_mirrored = determinant < 0.0 && placed.placement.instancer.is_none();
    let unevenly = format!("is a {} that is scaled unevenly", placed.settings.shape_label);
    let (problem, wanted) = match placed.settings.shape {
        _ if is_mirrored => ("is a mirrored rigid body".into(), "not mirrored"),
        "SPHERE" | "CAPSULE" if uneven(scale) => (unevenly, "the same along X, Y and Z"),
        "CYLINDER" | "CONE" if uneven(scale.with_z(scale.x)) => {
            (unevenly, "the same along X and Y")
        }
        _ => return None,
    };
    let found = match is_mirrored {
        true => format!("a world matrix of determinant {determinant}"),
        false => format!("({}, {}, {}) in the world", scale.x, scale.y, scale.z),
    };
    let fault = BODY_SCALE.fault(problem).at("Object Properties > Transform", "Scale", "scale");
    let help =
        "Choose Object > Apply > Scale, and clear any Delta Scale or constraint that scales it.";
    Some(fault.values(found, wanted).help(help))
}
