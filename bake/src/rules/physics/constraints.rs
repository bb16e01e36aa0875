//! Rigid body constraints.

use std::f32::consts::PI;

use glam::{Affine3A, Quat, Vec4};
use schemas::LARGEST;
use schemas::motion::Carrier;
use schemas::sections::{Constraint, Freedom, NONE, Side};

use super::conventions::BODY_CONSTRAINT;
use super::{BODY_SETTING, Bodies};
use crate::facts::constraints as facts;
use crate::finding::{Kind, Subject};
use crate::rules::markers::natural_order;
use crate::rules::motion::{Anchor, Carriers, Hung};
use crate::rules::settings::Reader;
use crate::rules::{Fault, Judge, limits, rig, rules};

rules! {
    CONSTRAINT_IDLE = Advice "constraint-idle", "A rigid body constraint joins nothing",
    "A constraint needs a First and a Second object, each a rendered rigid body, and it must be in the \
     rigid body world's Constraints collection, if that has one. Blender passes over one that is not, and so does the \
     game. To hang a body from the level, make the other object a Passive body.";
}

const PANEL: &str = "Physics Properties > Rigid Body Constraint";
const MAX_CONSTRAINTS: usize = 16_384;
const AXES: [&str; 3] = ["x", "y", "z"];

/// With the placement of each Passive body that a constraint keeps from colliding. Its index there
/// is its [`Side::passive`].
pub fn read(
    judge: &mut Judge<'_>,
    bodies: &Bodies,
    carriers: &mut Carriers<'_>,
) -> (Vec<Constraint>, Vec<usize>) {
    let facts = judge.facts;
    let starts = rig::starts(facts);
    let mut all = Vec::from_iter(&facts.supplement.constraints.all);
    let place =
        |each: &facts::Constraint| starts[each.node].translation.to_array().map(f32::to_bits);
    all.sort_by(|a, b| natural_order(&a.name, &b.name).then(place(a).cmp(&place(b))));
    limits::report_limit(judge, "rigid body constraints", all.len(), MAX_CONSTRAINTS);

    let mut constraints = Vec::new();
    let mut passives = Vec::new();
    for fact in all {
        let library = fact.library.map(|at| judge.file_of(Some(at)));
        let subject = Subject { kind: Kind::Object, name: fact.name.clone(), library };
        let fault = BODY_CONSTRAINT.fault("has a rigid body constraint");
        let fault =
            fault.at("Physics Properties", "Rigid Body Constraint", "rigid_body_constraint");
        let help = "In Physics Properties, remove its Rigid Body Constraint.";
        judge.report_on(subject.clone(), fault.values("on", "off").help(help));

        let mut settings = Reader::new(facts, "rigid_body_constraint", fact.settings);
        if !settings.flag("enabled") {
            continue;
        }
        let collides = !settings.flag("disable_collisions");
        let threshold = settings.number("breaking_threshold").clamp(1e-6, LARGEST);
        let breaking_impulse = if settings.flag("use_breaking") { threshold } else { 0.0 };
        let substeps = facts.supplement.constraints.steps_per_second;
        let breaking_force = (breaking_impulse * substeps).min(LARGEST);
        let instancer = facts.supplement.motion.nodes[fact.node].instancer;
        let axes = in_instance(axes(&mut settings), instancer.map(|at| starts[at]));
        for fault in settings.leftovers(judge, &BODY_SETTING) {
            judge.report_on(
                subject.clone(),
                fault.ending(" in its constraint").instead("ignored it"),
            );
        }

        let nodes = match joined(judge, fact) {
            Ok(nodes) => nodes,
            Err(fault) => {
                judge.report_on(subject, fault.instead("passed over it"));
                continue;
            }
        };
        let frame = rigid(&starts[fact.node]);
        let mut side = |node: usize| {
            let Hung { anchor, .. } = carriers.of_node(node);
            let own = carriers.start(anchor).transform.inverse() * frame;
            let (_, rotation, position) = own.to_scale_rotation_translation();
            let [position, rotation] = [position.extend(0.0), rotation.normalize().into()];
            if !(position.is_finite()
                && position.abs().max_element() < LARGEST
                && rotation.is_finite())
            {
                return None;
            }
            let (position, rotation) = (position.truncate().into(), rotation.into());
            let side = Side {
                body: NONE,
                carrier: Carrier::Fixed.into(),
                passive: NONE,
                position,
                rotation,
            };
            if let Anchor::Body(body) = anchor {
                return Some(Side { body: body as u32, ..side });
            }
            let placement = facts.supplement.motion.nodes[node].placement;
            let placement = placement.filter(|at| !collides && bodies.passives.contains_key(at));
            let passive = placement.map_or(NONE, |placement| {
                let known = passives.iter().position(|each| *each == placement);
                known.unwrap_or_else(|| {
                    passives.push(placement);
                    passives.len() - 1
                }) as u32
            });
            Some(Side { carrier: carriers.solid(anchor)?, passive, ..side })
        };
        // With no body that moves, or one at both sides, there is nothing to hold.
        if let [Some(first), Some(second)] = nodes.map(&mut side)
            && first.body != second.body
        {
            constraints.push(Constraint {
                sides: [first, second],
                axes,
                breaking_force,
                breaking_impulse,
                collides: collides.into(),
            });
        }
    }
    (constraints, passives)
}

/// A transform without its scale. As in Blender, one that mirrors has all three axes reversed.
fn rigid(transform: &Affine3A) -> Affine3A {
    let matrix3 = transform.matrix3 * transform.matrix3.determinant().signum();
    let (_, rotation, position) =
        Affine3A { matrix3, ..*transform }.to_scale_rotation_translation();
    let rotation = Vec4::from(rotation).normalize_or(Vec4::W);
    Affine3A::from_rotation_translation(Quat::from_vec4(rotation), position)
}

/// An instancer scales a constraint's lengths. One that mirrors reverses its axes, and so those too.
fn in_instance(mut axes: [Freedom; 6], instancer: Option<Affine3A>) -> [Freedom; 6] {
    let scale =
        instancer.map(|it| libm::cbrtf(it.matrix3.determinant())).filter(|it| it.is_normal());
    let Some(scale) = scale else { return axes };
    let scaled = |length: f32| (0.0 + length * scale).clamp(-LARGEST, LARGEST);
    for axis in &mut axes[..3] {
        axis.limits = axis.limits.map(scaled);
        axis.speed = scaled(axis.speed);
        if scale < 0.0 {
            axis.limits.reverse();
        }
    }
    axes
}

/// The facts' nodes of its two bodies.
fn joined(judge: &Judge<'_>, fact: &facts::Constraint) -> Result<[usize; 2], Box<Fault>> {
    let facts = judge.facts;
    if !fact.in_world {
        let fault = CONSTRAINT_IDLE.fault("has a constraint that is not in the rigid body world");
        let panel = "Scene Properties > Rigid Body World > Settings";
        let fault = fault.at(panel, "Constraints", "rigidbody_world.constraints");
        return Err(fault
            .help("Add it to the Constraints collection of the scene's Rigid Body World.")
            .into());
    }
    let side = |at: usize| {
        let label = ["First", "Second"][at];
        let object = |node: &usize| facts.supplement.motion.nodes[*node].object;
        let has_body =
            |node: &usize| object(node).is_some_and(|it| facts.objects[it].rigid_body.is_some());
        fact.bodies[at].filter(has_body).ok_or_else(|| {
            let problem = match &fact.names[at] {
                Some(name) => {
                    format!("has a constraint on \"{name}\", which is not a rendered rigid body")
                }
                None => format!("has a constraint with no {label} object"),
            };
            let fault = CONSTRAINT_IDLE.fault(problem).at(
                PANEL,
                label,
                &format!("rigid_body_constraint.object{}", at + 1),
            );
            Box::new(fault.help(format!(
                "Set {label} to a rigid body. A Passive one holds the other in place."
            )))
        })
    };
    Ok([side(0)?, side(1)?])
}

/// It takes every setting, since those of other types do nothing.
fn axes(settings: &mut Reader<'_>) -> [Freedom; 6] {
    let kind = settings.text("type");
    let is_old_spring = settings.text("spring_type") == "SPRING1";
    settings.ignore(&["use_override_solver_iterations", "solver_iterations"]);
    let mut number = |path: String| settings.number(&path).clamp(-LARGEST, LARGEST);
    let numbers = |prefix: &str, suffix: &str, number: &mut dyn FnMut(String) -> f32| {
        AXES.map(|axis| number(format!("{prefix}{axis}{suffix}")))
    };
    let mut both = |[linear, angular]: [&str; 2], suffix: &str| {
        [numbers(linear, suffix, &mut number), numbers(angular, suffix, &mut number)].concat()
    };
    let [lower, upper] = ["_lower", "_upper"].map(|end| both(["limit_lin_", "limit_ang_"], end));
    let stiffness = both(["spring_stiffness_", "spring_stiffness_ang_"], "");
    let damping = both(["spring_damping_", "spring_damping_ang_"], "");
    let mut flags = |prefixes: [&str; 2]| {
        prefixes.map(|prefix| AXES.map(|axis| settings.flag(&format!("{prefix}{axis}")))).concat()
    };
    let is_limited = flags(["use_limit_lin_", "use_limit_ang_"]);
    let is_sprung = flags(["use_spring_", "use_spring_ang_"]);
    let motors = ["lin", "ang"].map(|way| {
        // Blender's motors run against their axis, and their "impulse" is a force or a torque.
        let speed = -settings.number(&format!("motor_{way}_target_velocity"));
        let strength = settings.number(&format!("motor_{way}_max_impulse")).clamp(0.0, LARGEST);
        let motor = Freedom { speed: speed.clamp(-LARGEST, LARGEST), strength, ..Freedom::FREE };
        if settings.flag(&format!("use_motor_{way}")) { motor } else { Freedom::FREE }
    });

    let limited = |axis: usize| {
        let [lower, upper] = [lower[axis], upper[axis]];
        let limits = match axis {
            _ if !is_limited[axis] => return Freedom::FREE,
            0..3 => [lower, upper],
            _ if upper - lower >= 2.0 * PI => return Freedom::FREE,
            _ if kind == "PISTON" => [lower, upper].map(|limit| limit.clamp(-PI, PI)),
            // Blender measures these angles clockwise.
            _ => [upper, lower].map(|limit| 0.0 - limit.clamp(-PI, PI)),
        };
        Freedom { limits, ..Freedom::FREE }
    };
    let sprung = |axis: usize| {
        // The older type has next to no damping, and is off from 1.
        let is_on = is_sprung[axis] && !(is_old_spring && damping[axis] >= 1.0);
        let damping = if is_old_spring { 0.0 } else { damping[axis].max(0.0) };
        let spring = Freedom { stiffness: stiffness[axis].max(0.0), damping, ..limited(axis) };
        if is_on { spring } else { limited(axis) }
    };
    std::array::from_fn(|axis| match (kind, axis) {
        ("POINT", 3..) => Freedom::FREE,
        ("HINGE", 5) | ("SLIDER", 0) | ("PISTON", 0 | 3) | ("GENERIC", _) => limited(axis),
        ("GENERIC_SPRING", _) => sprung(axis),
        ("MOTOR", 0 | 3) => motors[axis / 3],
        ("MOTOR", _) => Freedom::FREE,
        _ => Freedom::LOCKED,
    })
}
