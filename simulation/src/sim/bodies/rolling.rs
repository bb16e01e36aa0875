//! Rolling resistance, which rapier lacks: after the step, each contact removes some of the angular
//! velocity of the round bodies in it.

use glam::Vec3;

use super::BodyState;
use crate::sim::BodyKind;
use crate::sim::map::Round;

/// The coefficient of rolling resistance. A ball stays put on slopes up to its arctangent: 8.5°.
const RESISTANCE: f32 = 0.15;
/// The cosine between a cylinder's axis and a contact's normal below which it lies on its side.
const ON_SIDE: f32 = 0.02;
/// The same cosine above which a cylinder stands on its cap.
const ON_CAP: f32 = 0.9995;

pub struct Contact {
    pub point: Vec3,
    pub normal: Vec3,
    /// The normal impulse, summed over the tick.
    pub impulse: f32,
}

#[derive(Clone, Copy)]
struct Roll {
    radius: f32,
    /// A cylinder that is tilted onto its rim rolls about this axis alone.
    only_about: Option<Vec3>,
}

fn roll_of(kind: &BodyKind, body: &BodyState, normal: Vec3) -> Option<Roll> {
    let axis = body.rotation * Vec3::Z;
    match (kind.round, axis.dot(normal).abs()) {
        (Round::AllOver(radius), _) | (Round::Cylinder(radius), ..ON_SIDE) => {
            Some(Roll { radius, only_about: None })
        }
        (Round::Cylinder(radius), ..ON_CAP) => Some(Roll { radius, only_about: Some(axis) }),
        _ => None,
    }
}

/// Applies one contact's resistance. `pair` holds indices into `kinds` and `bodies`, with `None`
/// for the map.
pub fn resist(
    kinds: &[&BodyKind],
    bodies: &mut [BodyState],
    pair: [Option<usize>; 2],
    contact: &Contact,
) {
    let rolls = pair.map(|at| roll_of(kinds[at?], &bodies[at?], contact.normal));
    if let [Some(a), Some(b)] = rolls.map(|roll| roll?.only_about)
        && a.dot(b).abs() < ON_CAP
    {
        return;
    }
    let most = RESISTANCE
        * contact.impulse
        * rolls.iter().flatten().fold(0.0, |most: f32, roll| most.max(roll.radius));
    for side in 0..2 {
        let (Some(at), Some(roll)) = (pair[side], rolls[side]) else { continue };
        let turning =
            bodies[at].spin - pair[1 - side].map_or(Vec3::ZERO, |other| bodies[other].spin);
        let turning = roll.only_about.map_or(turning, |axis| turning.project_onto_normalized(axis));
        let Some(axis) = turning.try_normalize() else { continue };
        // The body pivots about the contact, so its linear velocity falls with its spin. That is
        // what lets the resistance hold it on a slope.
        let kind = kinds[at];
        let body = &mut bodies[at];
        let swing = axis.cross(body.centre_of_mass(kind) - contact.point);
        let inertia = axis.dot(body.spin_from(kind, axis)).recip()
            + kind.mass.mass() * swing.length_squared();
        let slowing = turning.length().min(most / inertia);
        body.spin -= axis * slowing;
        body.velocity -= swing * slowing;
    }
}
