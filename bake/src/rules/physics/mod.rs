//! Rigid bodies and their world.

use std::collections::{BTreeSet, HashSet};

use glam::{Affine3A, Vec3};
use schemas::Bounds;
use schemas::world::{Body, Shape};

use super::interface::COLLISIONS;
use super::properties::{COLLISION, WATER};
use super::settings::Reader;
use super::{Fault, Judge, rules};
use crate::facts::{Facts, Geometry, Object, Placement, RigidBody};
use crate::finding::{Action, Kind, Subject};

rules! {
    BODY_SHAPE = Broken "body-shape", "An Active body has a shape that the game does not simulate",
    "The game simulates Box, Sphere, Capsule, Cylinder and Convex Hull, each sized as Blender \
     sizes it. A Capsule and a Cylinder lie along the object's Z axis.";
    BODY_SIZE = Broken "body-size", "A body is flat",
    "A body needs a volume. A Box or a Cylinder with a dimension of zero has none, nor has a \
     Convex Hull whose vertices lie in one plane.";
    BODY_SETTING = Broken "body-setting", "A rigid body has a setting that the game does not simulate",
    "Of an Active body the game reads Shape, Mass, Friction, Bounciness and both dampings. All \
     else stays as on a new body, so it is Dynamic and not Animated. A Passive body is part of \
     the map, which has one surface of friction 0.5 and bounciness 0, and keeps all of a new \
     body's values.";
    BODY_PLACEMENT = Broken "body-placement", "An Active body is parented, instanced or modified",
    "Blender simulates such a body in one place or shape and draws it in another. A body is an \
     object of the scene itself with no parent and no modifier. Its mesh may be linked from a \
     prefab. Nor is a mesh or a light its child: the game would leave that behind as the body moves.";
    BODY_SCALE = Broken "body-scale", "A body is mirrored, or a round one is scaled unevenly",
    "Blender takes a round shape's radius from one axis alone, so a Sphere and a Capsule must be \
     scaled alike along all three axes, and a Cylinder along X and Y, to within 1e-5 of the \
     largest. No body may be mirrored. Scale, Delta Scale and constraints all count.";
    BODY_OUTSIDE_WORLD = Broken "body-outside-world", "A rigid body is not in the rigid body world's collection",
    "Blender simulates only the objects of that collection, so this one would stand still there \
     and move in the game.";
    BODY_ROLE = Broken "body-role", "A rigid body is also water, a collision proxy or passable",
    "A body is drawn, and collides as a whole. It cannot be a water volume or a proxy, and an \
     Active one cannot have a material of water or one whose `hulken_collide` is false.";
    PASSIVE_SHAPE = Broken "passive-shape", "A Passive body's shape is not Mesh",
    "A Passive body is map, and collides by its triangles like any other mesh. It is there so \
     that Blender's preview has ground to land on. Add Passive makes a Convex Hull, which would \
     preview another shape than the game has.";
    BODY_WORLD = Broken "body-world", "The rigid body world has something that the game does not simulate",
    "The game reads the scene's Gravity. The world's collection, Substeps, Iterations, Split \
     Impulse and cache frames only serve Blender's preview. Every other setting stays as on a \
     new world, its cache is not baked, and there are no rigid body constraints or force fields.";
    BODY_OFF_CENTRE = Advice "body-off-centre", "A body's origin is not at the centre of its mesh",
    "Blender and the game centre a Box, Sphere, Capsule or Cylinder on the object's origin. With \
     the origin elsewhere, the body floats above the ground or sinks into it.";
}

/// How far the axes' scales may differ, as a fraction of the largest. Decomposing a rotated
/// object's matrix makes a uniform scale uneven by up to 5e-7.
const EVEN_SCALE: f32 = 1e-5;
/// A body must be thicker than this to have a volume, in metres.
const THINNEST: f32 = 1e-5;
const STANDS_STILL: &str = "made it part of the map";

pub fn check_world(judge: &mut Judge<'_>) {
    let facts = judge.facts;
    let scene = &judge.facts.scene;
    if let Some(settings) = scene.rigid_body_world {
        for fault in Reader::new(facts, "rigid_body_world", settings).leftovers(judge, &BODY_WORLD)
        {
            judge.report_scene(fault.ending(" in its rigid body world").instead("ignored it"));
        }
    }
    if scene.cache_baked {
        let panel = "Scene Properties > Rigid Body World > Cache";
        let fault =
            BODY_WORLD.fault("has a baked rigid body cache, which hides where the bodies start");
        let fault = fault
            .at(panel, "Bake", "rigidbody_world.point_cache.is_baked")
            .values("baked", "not baked");
        judge.report_scene(
            fault
                .help(format!("In {panel}, click Delete Bake."))
                .instead("started them where it shows them"),
        );
    }
    let removable = |problem, setting, path| {
        let fault =
            BODY_WORLD.fault(problem).at("Physics Properties", setting, path).values("on", "off");
        fault.help(format!("In Physics Properties, remove its {setting}.")).instead("ignored it")
    };
    for name in &scene.constraints {
        let fault = removable(
            "has a rigid body constraint",
            "Rigid Body Constraint",
            "rigid_body_constraint",
        );
        judge.report_on(Subject { kind: Kind::Object, name: name.clone(), library: None }, fault);
    }
    if facts.objects.iter().any(|object| is_active(facts, object)) {
        for object in (0..facts.objects.len()).filter(|at| facts.objects[*at].force_field) {
            judge.report_object(
                object,
                removable("is a force field, which pushes bodies", "Force Field", "field"),
            );
        }
    }
}

pub fn is_active(facts: &Facts, object: &Object) -> bool {
    let kind = |body: &RigidBody| Reader::new(facts, "rigid_body", body.settings).text("type");
    object.rigid_body.as_ref().map(kind) == Some("ACTIVE")
}

/// Reports Active bodies with no faces. Blender simulates the hull of their loose vertices, but
/// nothing would be drawn.
pub fn check_faces(judge: &mut Judge<'_>, geometries: &[Geometry<'_>]) {
    let facts = judge.facts;
    let faced = (facts.parts.iter())
        .filter(|part| part.geometry.is_some_and(|at| !geometries[at].triangles.is_empty()));
    let faced: HashSet<_> = faced.map(|part| part.object).collect();
    for (at, object) in facts.objects.iter().enumerate() {
        if !faced.contains(&at) && is_active(facts, object) {
            let fault = BODY_SIZE.fault("is an Active rigid body with no faces");
            let fault = fault.at("Spreadsheet", "Face", "data.polygons").values(0, "at least one");
            let fault = fault.help("Give its mesh faces, or remove its Rigid Body.");
            judge.report_object(at, fault.instead("left it out"));
        }
    }
}

/// Blender carries a body's children along with it, and the game does not.
pub fn check_children(judge: &mut Judge<'_>, placements: &[Vec<Placement>], bodies: &[Body]) {
    let facts = judge.facts;
    let objects = &judge.facts.objects;
    let names: HashSet<&str> = bodies.iter().map(|body| body.name.as_str()).collect();
    let moves = |at: &usize| {
        objects[*at].rigid_body.is_some() && names.contains(objects[*at].block.name.as_str())
    };
    let shown = (facts.parts.iter().zip(placements))
        .filter(|(part, _)| part.geometry.is_some() || part.kind == "LIGHT")
        .flat_map(|(part, at)| at.iter().map(|each| each.instancer.unwrap_or(part.object)));
    for object in shown.filter(|at| objects[*at].parent.is_some()).collect::<BTreeSet<_>>() {
        let Some(body) = facts.ancestors(object).find(moves) else { continue };
        let fault = BODY_PLACEMENT.fault("is a child of an Active rigid body");
        let fault = fault.at("Object Properties > Relations", "Parent", "parent");
        let fault = fault.values(&objects[body].block.name, "no parent that moves");
        let fault = fault.help("Join it into the body's mesh, or clear its parent.");
        judge.report_object(object, fault.instead("left it where it starts"));
    }
}

/// An object that has a rigid body, and what else is known of it.
pub struct Candidate<'a> {
    pub object: usize,
    pub facts: &'a RigidBody,
    pub geometry: &'a Geometry<'a>,
    pub placements: &'a [Placement],
    /// Whether anything draws the object as an instance.
    pub instanced: bool,
    /// The name of one of its materials that does not collide, if there is any.
    pub passable: Option<&'a str>,
}

/// The body that the game will simulate. With `None`, the object is part of the static map.
pub fn read(judge: &mut Judge<'_>, candidate: &Candidate<'_>) -> Option<Body> {
    let block = &judge.facts.objects[candidate.object].block;
    let mut settings = Reader::new(judge.facts, "rigid_body", candidate.facts.settings);
    let mut faults = Vec::new();
    let active = settings.text("type") == "ACTIVE";
    if let Some(fault) = why_it_stands_still(judge, candidate, active, &mut settings) {
        // Most such objects are meant to be static, so the body's other settings are not checked.
        judge.report_object(candidate.object, fault.instead(STANDS_STILL));
        return None;
    }
    for key in [WATER, COLLISION].into_iter().filter(|key| block.is(key)) {
        let fault = BODY_ROLE.fault(format!("has both a rigid body and {key}")).at_property(key);
        faults.push(fault.values("on", "off").help(format!("Remove its rigid body, or {key}.")));
    }
    let body = if !active {
        let fault = settings.require(&PASSIVE_SHAPE, "collision_shape", "MESH");
        faults.extend(fault.map(|fault| {
            let fault = fault.worded(|found| format!("is a Passive rigid body of shape {found}"));
            fault.fix(Action::set("rigid_body.collision_shape", "MESH"))
        }));
        None
    } else {
        check_placement(candidate, &mut faults);
        read_active(&block.name, candidate, &mut settings, &mut faults)
    };
    let body = body.filter(|_| faults.is_empty());
    let faults = faults.into_iter().map(|fault| fault.instead(STANDS_STILL));
    let whose = if active { " in its rigid body" } else { " in its Passive rigid body" };
    let others = settings.leftovers(judge, &BODY_SETTING).into_iter();
    let others = others.map(|fault| fault.ending(whose).instead("ignored it"));
    for fault in faults.chain(others) {
        judge.report_object(candidate.object, fault);
    }

    let bounds = Bounds::of(candidate.geometry.positions.iter().copied());
    let centred = body.as_ref().is_some_and(|body| !matches!(body.shape, Shape::ConvexHull { .. }));
    if centred && bounds.centre().length() > 0.05 * bounds.size().max_element() {
        let fault = BODY_OFF_CENTRE.fault("is drawn away from where it collides").at(
            COLLISIONS,
            "Shape",
            "collision_shape",
        );
        let help =
            "Choose Object > Set Origin > Origin to Geometry, with Center set to Bounds Center.";
        judge.report_object(candidate.object, fault.help(help));
    }
    body
}

/// The fault, if Blender's own simulation would not move the body where it is drawn.
fn why_it_stands_still(
    judge: &Judge<'_>,
    candidate: &Candidate<'_>,
    active: bool,
    settings: &mut Reader<'_>,
) -> Option<Fault> {
    const AS_MAP: &str = "If it is not to move, remove its rigid body: every mesh collides.";
    if active && candidate.instanced {
        let fault = BODY_PLACEMENT.fault("is an Active rigid body that is drawn as an instance");
        let fault = fault.at("Object Properties > Instancing", "Instancing", "instance_type");
        let help = "Choose Object > Apply > Make Instances Real, and give the copies the bodies.";
        return Some(fault.values("an instance", "an object of the scene").help(help));
    }
    if !candidate.facts.in_world {
        let (problem, help) = match judge.facts.scene.rigid_body_world {
            Some(_) => {
                ("is not in the rigid body world's collection", "Add it to that collection.")
            }
            None => ("the scene has no rigid body world", "Add one, and put it in its Collection."),
        };
        let panel = "Scene Properties > Rigid Body World > Settings";
        let fault = BODY_OUTSIDE_WORLD.fault(format!("has a rigid body, but {problem}"));
        let fault = fault.at(panel, "Collection", "rigidbody_world.collection");
        return Some(fault.values("without it", "with it").help(format!("{help} {AS_MAP}")));
    }
    let held = [
        ("enabled", true, "is not Dynamic", "Turn Dynamic on."),
        ("kinematic", false, "is Animated", "Turn Animated off."),
    ];
    held.into_iter().filter(|_| active).find_map(|(path, wanted, problem, help)| {
        let fault = settings.require(&BODY_SETTING, path, wanted)?;
        let fault = fault.worded(|_| format!("is an Active rigid body that {problem}"));
        Some(fault.help(format!("{help} {AS_MAP}")))
    })
}

fn check_placement(candidate: &Candidate<'_>, faults: &mut Vec<Fault>) {
    if let Some(parent) = &candidate.facts.parent {
        let fault = BODY_PLACEMENT
            .fault("is an Active rigid body with a parent")
            .values(parent, "no parent");
        let fault = fault.at("Object Properties > Relations", "Parent", "parent");
        faults.push(fault.help("Choose Object > Parent > Clear and Keep Transformation."));
    }
    if let Some(modifier) = candidate.facts.modifiers.first() {
        let fault = BODY_PLACEMENT
            .fault("is an Active rigid body with a modifier")
            .values(modifier, "no modifier");
        faults.push(
            fault
                .at("Modifier Properties", "Modifiers", "modifiers")
                .help("Apply its modifiers, or remove them."),
        );
    }
    if let Some(material) = candidate.passable {
        let fault = BODY_ROLE.fault(format!(
            "is an Active rigid body whose material \"{material}\" does not collide"
        ));
        let fault = fault
            .at("Material Properties", "Material", "material_slots")
            .values(material, "a solid material");
        faults.push(fault.help("Give it a material that is neither passable nor water's."));
    }
}

fn read_active(
    name: &str,
    candidate: &Candidate<'_>,
    settings: &mut Reader<'_>,
    faults: &mut Vec<Fault>,
) -> Option<Body> {
    let [mass, friction, restitution, linear_damping, angular_damping] =
        ["mass", "friction", "restitution", "linear_damping", "angular_damping"]
            .map(|path| settings.number(path));
    let setting = settings.take("collision_shape")?;
    let transform = candidate.placements.first()?.transform;
    let axes = [transform.x_axis, transform.y_axis, transform.z_axis];
    let scale = Vec3::from(axes.map(|axis| axis.length()));
    let kind = settings.text("collision_shape");
    check_scale(kind, &transform, scale, faults);
    let shown = setting.shown(&setting.value);
    let shape = shape(kind, candidate.geometry, scale).map_err(|flat| {
        let fault = if flat {
            let fault =
                BODY_SIZE.fault(format!("is a {shown} with no volume")).values("flat", "a volume");
            fault.help("Give the mesh some thickness.")
        } else {
            let wanted = "Box, Sphere, Capsule, Cylinder or Convex Hull";
            let fault = BODY_SHAPE
                .fault(format!("is an Active rigid body of shape {shown}"))
                .values(&shown, wanted);
            fault.help(format!("In {COLLISIONS}, set Shape to {wanted}."))
        };
        faults.push(fault.at(COLLISIONS, "Shape", "rigid_body.collision_shape"));
    });
    let shape = shape.ok()?;
    let (_, rotation, position) = transform.to_scale_rotation_translation();
    Some(Body {
        name: name.to_owned(),
        shape,
        position: position.into(),
        rotation: rotation.normalize().into(),
        mass: mass.max(0.001),
        friction: friction.max(0.0),
        restitution: restitution.max(0.0),
        linear_damping: linear_damping.clamp(0.0, 1.0),
        angular_damping: angular_damping.clamp(0.0, 1.0),
    })
}

fn check_scale(kind: &str, transform: &Affine3A, scale: Vec3, faults: &mut Vec<Fault>) {
    let uneven =
        |parts: Vec3| parts.max_element() - parts.min_element() > EVEN_SCALE * parts.max_element();
    let determinant = transform.matrix3.determinant();
    let (problem, wanted) = match kind {
        _ if determinant < 0.0 => ("is a mirrored rigid body", "not mirrored"),
        "SPHERE" if uneven(scale) => {
            ("is a Sphere that is scaled unevenly", "the same along X, Y and Z")
        }
        "CAPSULE" if uneven(scale) => {
            ("is a Capsule that is scaled unevenly", "the same along X, Y and Z")
        }
        "CYLINDER" if uneven(scale.with_z(scale.x)) => {
            ("is a Cylinder that is scaled unevenly", "the same along X and Y")
        }
        _ => return,
    };
    let found = match determinant < 0.0 {
        true => format!("a world matrix of determinant {determinant}"),
        false => format!("({}, {}, {}) in the world", scale.x, scale.y, scale.z),
    };
    let fault = BODY_SCALE
        .fault(problem)
        .at("Object Properties > Transform", "Scale", "scale")
        .values(found, wanted);
    faults.push(fault.help(
        "Choose Object > Apply > Scale, and clear any Delta Scale or constraint that scales it.",
    ));
}

/// The collision shape. The error is `true` for a flat mesh, and `false` for an unsupported `kind`.
fn shape(kind: &str, geometry: &Geometry<'_>, scale: Vec3) -> Result<Shape, bool> {
    let half = Bounds::of(geometry.positions.iter().copied()).size() * scale / 2.0;
    let radius = half.x.max(half.y);
    let (shape, thinnest) = match kind {
        "BOX" => (Shape::Box { half_extents: half.into() }, half.min_element()),
        "SPHERE" => (Shape::Sphere { radius: half.max_element() }, half.max_element()),
        "CAPSULE" => (Shape::Capsule { radius, half_length: (half.z - radius).max(0.0) }, radius),
        "CYLINDER" => (Shape::Cylinder { radius, half_length: half.z }, radius.min(half.z)),
        "CONVEX_HULL" => {
            return hull(geometry.positions.iter().map(|point| *point * scale).collect())
                .ok_or(true);
        }
        _ => return Err(false),
    };
    if thinnest > THINNEST && scale.min_element() > 0.0 { Ok(shape) } else { Err(true) }
}

fn hull(points: Vec<Vec3>) -> Option<Shape> {
    let furthest = |distance: &dyn Fn(Vec3) -> f32| {
        points.iter().copied().max_by(|a, b| distance(*a).total_cmp(&distance(*b)))
    };
    let a = furthest(&|point| point.distance(points[0]))?;
    let b = furthest(&|point| point.distance(a))?;
    let c = furthest(&|point| (point - a).cross(b - a).length())?;
    let normal = (b - a).cross(c - a).try_normalize()?;
    let thickness = points.iter().map(|point| (*point - a).dot(normal).abs()).fold(0.0, f32::max);
    if thickness <= THINNEST.max(1e-4 * a.distance(b)) {
        return None;
    }
    let (corners, _) = parry3d::transformation::try_convex_hull(&points).ok()?;
    Some(Shape::ConvexHull { points: corners.into_iter().map(Into::into).collect() })
}
