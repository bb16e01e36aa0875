//! How many substeps a group gets, and how stiff its contacts are.
//!
//! rapier's contact is a spring whose stiffness is in proportion to the masses that meet in it, and
//! not to the load on it. So a light body under a heavy one sinks, and a tall stack of small ones
//! buckles like a thin rod. Each group gets the stiffness that its loads need, and the substeps
//! that such a spring needs.

use std::f32::consts::TAU;

use glam::Vec3;
use rapier3d::prelude::{IntegrationParameters, SpringCoefficients};
use schemas::Bounds;

use super::groups::SLACK;
use super::island::Island;
use crate::sim::DT;
use crate::sim::box_tree::BoxTree;

/// Substeps in a tick for several bodies with no joints, and for constraints. With no warm starting
/// between ticks, a stack needs many not to creep, and a chain not to stretch.
const STACK_SUBSTEPS: f32 = 16.0;
/// The same for any other group: a ragdoll makes each substep costly, and a lone body needs few.
const FEWEST_SUBSTEPS: f32 = 4.0;
/// The most substeps in a tick times the group's bodies, unless that leaves fewer than usual.
const SUBSTEP_BUDGET: f32 = 12_000.0;
/// rapier's own frequency for a contact between bodies, in hertz.
const USUAL_FREQUENCY: f32 = 30.0;
/// Substeps in a tick for each hertz of a stiffer contact. It keeps rapier's own ratio for a stack.
const SUBSTEPS_PER_HERTZ: f32 = 0.5;
/// How many times as stiff a column is made as it need be not to buckle.
const SAFETY: f32 = 2.0;
/// How far a load may press a body into its support, in metres.
const SINKING: f32 = 0.001;
/// The fastest that stiffened contacts push an overlap apart, in metres a second. Any more, and a
/// stack whose contacts have just become stiffer jumps.
const PARTING_SPEED: f32 = 0.3;
/// How much more effort a second try gets.
const RAISE: f32 = 8.0;

#[derive(Clone, Copy)]
pub struct Effort {
    /// In a whole tick.
    substeps: f32,
    /// Of the contacts' springs, in hertz.
    frequency: f32,
}

impl Effort {
    pub fn for_island(island: &Island<'_>, gravity: Vec3) -> Self {
        let frequency = needed_frequency(island, gravity).max(USUAL_FREQUENCY);
        let substeps =
            if frequency > USUAL_FREQUENCY { frequency * SUBSTEPS_PER_HERTZ } else { 0.0 };
        Self { substeps, frequency }.within_budget(island)
    }

    pub fn raised(self, island: &Island<'_>) -> Self {
        Self { substeps: self.substeps * RAISE, frequency: self.frequency * RAISE }
            .within_budget(island)
    }

    fn within_budget(self, island: &Island<'_>) -> Self {
        let usual = if island.is_stack() || island.has_constraints() {
            STACK_SUBSTEPS
        } else {
            FEWEST_SUBSTEPS
        };
        let most = SUBSTEP_BUDGET / island.ids.len().max(10) as f32;
        let substeps = self.substeps.min(most).max(usual);
        let frequency = self.frequency * (substeps / self.substeps).min(1.0);
        Self { substeps, frequency: frequency.max(USUAL_FREQUENCY) }
    }

    /// For a step of the fraction `length` of a tick.
    pub fn parameters(self, length: f32) -> IntegrationParameters {
        let usual = IntegrationParameters::default();
        let spring =
            |natural_frequency| SpringCoefficients { natural_frequency, ..usual.contact_softness };
        let is_stiff = self.frequency > USUAL_FREQUENCY;
        IntegrationParameters {
            dt: DT * length,
            num_solver_iterations: libm::ceilf((self.substeps * length).max(FEWEST_SUBSTEPS))
                as usize,
            num_internal_pgs_iterations: if self.substeps < STACK_SUBSTEPS { 2 } else { 1 },
            contact_softness: spring(self.frequency),
            static_contact_softness: spring(2.0 * self.frequency),
            normalized_max_corrective_velocity: if is_stiff {
                PARTING_SPEED
            } else {
                usual.normalized_max_corrective_velocity
            },
            warmstart_joints: true,
            contact_clustering: false,
            contact_recycling: false,
            ..usual
        }
    }
}

/// What rests on a body, directly or not.
#[derive(Clone, Copy, Default)]
struct Load {
    /// In kilograms.
    mass: f32,
    /// The sum of each mass times its height.
    moment: f32,
    /// The squared angular frequency at which the column above would buckle.
    buckling: f32,
}

/// The frequency at which no body sinks far under its load and no column buckles, in hertz. It
/// passes the weights down from body to body, judging by their bounds which rests on which.
fn needed_frequency(island: &Island<'_>, gravity: Vec3) -> f32 {
    let Some(up) = (-gravity).try_normalize() else { return 0.0 };
    if island.ids.len() == 1 || island.kinds.iter().all(|kind| kind.rig.is_some()) {
        return 0.0;
    }
    let bounds = Vec::from_iter(
        island.bodies.iter().zip(&island.kinds).map(|(body, kind)| body.bounds(kind)),
    );
    let height = |at: usize| (bounds[at].centre() - bounds[0].centre()).dot(up);
    let depth = |at: usize| bounds[at].size().dot(up.abs()) / 2.0;
    let mut downward = Vec::from_iter(0..island.ids.len());
    downward.sort_by(|a, b| height(*b).total_cmp(&height(*a)));
    // A ragdoll's parts may be a load, but they make no stack.
    let supports =
        bounds.iter().copied().enumerate().filter(|(at, _)| island.kinds[*at].rig.is_none());
    let supports = BoxTree::new(&Vec::from_iter(supports));

    let mut loads = vec![Load::default(); island.ids.len()];
    let mut needed = 0.0f32;
    for at in downward {
        let kind = island.kinds[at];
        let mass = kind.mass.mass();
        let mut load = loads[at];
        load.mass += mass;
        load.moment += mass * height(at);
        let bottom = height(at) - depth(at);
        if kind.rig.is_none() {
            // A corner of a cube on another meets an eighth of its mass. The joints of a column
            // bend in series, so their compliances add (Dunkerley's formula).
            let width = 2.0 * kind.shape.ccd_thickness().max(0.01);
            let toppling = gravity.length() * (load.moment - load.mass * bottom);
            load.buckling += SAFETY * 8.0 * toppling / (mass * width * width);
            let sinking = 2.0 * gravity.length() * loads[at].mass / (mass * SINKING);
            needed = needed.max(load.buckling).max(sinking);
        }
        let drop = up * SLACK.min(depth(at));
        let reach = Bounds::new(bounds[at].low() - drop, bounds[at].high() - drop);
        let mut under = Vec::new();
        supports.touching(reach, |other| {
            // One that stands beside it on the same floor holds nothing.
            if height(other) < height(at) && height(other) - depth(other) / 2.0 < bottom {
                under.push(other);
            }
        });
        for other in &under {
            let held = &mut loads[*other];
            held.mass += load.mass / under.len() as f32;
            held.moment += load.moment / under.len() as f32;
            held.buckling = held.buckling.max(load.buckling);
        }
    }
    needed.sqrt() / TAU
}
