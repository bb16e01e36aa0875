//! Steps one group of bodies once, in a rapier world that is then thrown away.

use glam::Vec3;
use rapier3d::prelude::*;

use super::effort::Effort;
use super::groups::SLACK;
use super::hooks::{Hooks, TRIANGLES, member};
use super::island::Island;
use super::nearby::{MoverMotion, Nearby};
use super::outcome::{Impact, Outcome, SceneryPush};
use super::squeeze::{self, SqueezeLimit};
use super::{BodyState, Motion, Scratch, containment, joints, manifolds, reaction, rolling};
use crate::sim::moving_parts::MovingParts;
use crate::sim::{DT, EntityId};

/// The least closing speed that makes a contact event, in metres a second.
const NOTABLE_SPEED: f32 = 0.5;
/// The least distance at which a speculative contact is made, in metres.
const LEAST_PREDICTION: f32 = 0.02;
/// The most, since their number grows with its cube, in metres.
const MOST_PREDICTION: f32 = 0.5;

/// How many joints of a group break one at a time in a slice, since each may relieve the others.
const SINGLE_BREAKS: usize = 3;
/// The solver's iterations in the step that finds each joint's whole impulse.
const PROBE_ITERATIONS: usize = 16;

/// A part of a tick.
pub struct Slice {
    /// As a fraction of the tick.
    pub start: f32,
    /// As a fraction of the tick.
    pub length: f32,
    /// The furthest that any two things may close on each other within it, in metres.
    pub travel: f32,
    pub effort: Effort,
}

/// One slice's bodies and scenery. Positions are relative to `origin`.
struct Step<'a> {
    island: &'a Island<'a>,
    slice: &'a Slice,
    origin: Vec3,
    before: Vec<BodyState>,
    /// The centres of mass of `before`.
    centres: Vec<Vec3>,
    nearby: Nearby,
}

/// A rapier world after its step.
struct Solved {
    bodies: RigidBodySet,
    colliders: ColliderSet,
    joints: ImpulseJointSet,
    contacts: NarrowPhase,
    /// By the island's body.
    handles: Vec<RigidBodyHandle>,
    /// By the island's joint, unless that has broken.
    joint_handles: Vec<Option<ImpulseJointHandle>>,
}

/// Steps `outcome.bodies`, and adds what happened to the rest of it.
pub fn step_slice(
    island: &Island<'_>,
    parts: &MovingParts<'_>,
    slice: &Slice,
    scratch: &mut Scratch,
    outcome: &mut Outcome,
) {
    let origin = outcome.bodies[0].position;
    let relative = |body: &BodyState| BodyState { position: body.position - origin, ..*body };
    let before = Vec::from_iter(outcome.bodies.iter().map(relative));
    let bodies = || before.iter().zip(&island.kinds);
    let centres = Vec::from_iter(bodies().map(|(body, kind)| body.centre_of_mass(kind)));
    let sweeps = bodies().map(|(body, kind)| body.bounds(kind).grown(SLACK + slice.travel));
    let sweeps = Vec::from_iter(sweeps);
    let nearby = Nearby::gather(parts, slice, origin, &sweeps, &centres);
    outcome.met_movers.extend(nearby.motions.iter().map(|motion| motion.mover));

    let step = Step { island, slice, origin, before, centres, nearby };
    step.solve(parts, scratch, outcome);
    for at in 0..island.ids.len() {
        let kind = island.kinds[at];
        let own = step.nearby.met_by(island, at);
        let nearby = own.as_ref().unwrap_or(&step.nearby);
        containment::contain(at, kind, step.before[at].core(kind), slice, nearby, outcome);
        if !island.is_ragdolls() && slice.travel > squeeze::SUNK {
            let (before, after) = (&step.before[at], &outcome.bodies[at]);
            outcome.has_sunk |= squeeze::has_sunk(kind, before, after, nearby);
        }
        outcome.bodies[at].position += origin;
    }
}

impl Step<'_> {
    fn solve(&self, parts: &MovingParts<'_>, scratch: &mut Scratch, outcome: &mut Outcome) {
        let parameters = self.parameters();
        let mut solved = self.run(parts, &parameters, &outcome.broken, scratch);
        for round in 0..=SINGLE_BREAKS {
            let mut breaking = self.overloaded(parts, &solved, &outcome.broken, scratch);
            if breaking.is_empty() {
                break;
            } else if round < SINGLE_BREAKS {
                breaking.truncate(1);
            }
            outcome.broken.extend(breaking);
            solved = self.run(parts, &parameters, &outcome.broken, scratch);
        }

        for (after, handle) in outcome.bodies.iter_mut().zip(solved.handles) {
            let body = &solved.bodies[handle];
            *after = BodyState {
                velocity: body.linvel(),
                spin: body.angvel(),
                ..BodyState::at(*body.position(), Motion::Awake)
            };
        }
        for pair in solved.contacts.contact_pairs() {
            // Convex shapes meet in one manifold.
            let Some(manifold) = pair.manifolds().first() else { continue };
            scratch.contact_points += manifold.data.solver_contacts.len();
            if !manifold.data.solver_contacts.is_empty() {
                let sides = [pair.collider1, pair.collider2].map(|each| &solved.colliders[each]);
                self.read_contact(manifold, sides, outcome);
            }
        }
    }

    fn parameters(&self) -> IntegrationParameters {
        // rapier's soft CCD is no substitute: it drops the contacts of a body that is only set
        // moving within the step, and of one that rests a hair above its support.
        let prediction =
            (self.slice.travel + LEAST_PREDICTION / 2.0).clamp(LEAST_PREDICTION, MOST_PREDICTION);
        IntegrationParameters {
            normalized_prediction_distance: prediction,
            // rapier's sweeps stop a body at internal edges, so they are for what outruns that.
            max_ccd_substeps: (self.slice.travel > MOST_PREDICTION).into(),
            ..self.slice.effort.parameters(self.slice.length)
        }
    }

    /// Steps a new world, which has none of the map's joints that are in `broken`.
    fn run(
        &self,
        parts: &MovingParts<'_>,
        parameters: &IntegrationParameters,
        broken: &[usize],
        scratch: &mut Scratch,
    ) -> Solved {
        let mut bodies = RigidBodySet::new();
        let mut colliders = ColliderSet::new();
        let mut joints = ImpulseJointSet::new();
        let handles = (0..self.before.len()).map(|at| self.insert(at, &mut bodies, &mut colliders));
        let handles = Vec::from_iter(handles);
        self.nearby.insert(self.slice, &mut bodies, &mut colliders);
        let place = joints::Place { parts, slice: self.slice, origin: self.origin };
        let joint_handles = Vec::from_iter(self.island.joints.iter().map(|joint| {
            let is_whole = !broken.contains(&joint.index);
            is_whole.then(|| joint.insert(&place, &handles, &mut bodies, &mut joints))
        }));
        let mut contacts = manifolds::narrow_phase();
        scratch.pipeline.counters.enabled = scratch.times.is_some();
        scratch.pipeline.step(
            parts.map.setup.gravity.into(),
            parameters,
            &mut IslandManager::new(),
            &mut BroadPhaseBvh::new(),
            &mut contacts,
            &mut bodies,
            &mut colliders,
            &mut joints,
            &mut MultibodyJointSet::new(),
            &mut SoftBodySet::new(),
            &mut CCDSolver::new(),
            &Hooks { centres: &self.centres, island: self.island, nearby: &self.nearby },
            &(),
        );
        if let Some([finding, solving]) = &mut scratch.times {
            let stages = &scratch.pipeline.counters.stages;
            *finding += stages.collision_detection_time.time();
            *solving += stages.solver_time.time();
        }
        Solved { bodies, colliders, joints, contacts, handles, joint_handles }
    }

    /// The map's joints that `solved` loads past their strength, the worst first.
    fn overloaded(
        &self,
        parts: &MovingParts<'_>,
        solved: &Solved,
        broken: &[usize],
        scratch: &mut Scratch,
    ) -> Vec<usize> {
        let joints = &self.island.joints;
        if !joints.iter().any(|joint| joint.can_break() && !broken.contains(&joint.index)) {
            return Vec::new();
        }
        // rapier keeps only the last substep's impulses, and a blow is over by then.
        let usual = self.parameters();
        let at_once = IntegrationParameters {
            num_solver_iterations: 1,
            num_internal_pgs_iterations: PROBE_ITERATIONS,
            ..usual
        };
        let probe = self.run(parts, &at_once, broken, scratch);
        let strained = joints.iter().enumerate().filter_map(|(at, joint)| {
            let reaction =
                |it: &Solved| Some(reaction::of(it.joints.get(it.joint_handles[at]?)?, &it.bodies));
            let [last, whole] = [solved, &probe].map(reaction);
            Some((
                joint.strain([last?, whole?], usual.num_solver_iterations, usual.dt),
                joint.index,
            ))
        });
        let mut strained = Vec::from_iter(strained.filter(|(strain, _)| *strain > 1.0));
        strained.sort_by(|a, b| b.0.total_cmp(&a.0));
        strained.into_iter().map(|(_, index)| index).collect()
    }

    fn insert(
        &self,
        at: usize,
        bodies: &mut RigidBodySet,
        colliders: &mut ColliderSet,
    ) -> RigidBodyHandle {
        let kind = self.island.kinds[at];
        let state = &self.before[at];
        let body = RigidBodyBuilder::dynamic()
            .pose(state.pose())
            .linvel(state.velocity)
            .angvel(state.spin)
            .linear_damping(kind.damping[0])
            .angular_damping(kind.damping[1])
            .additional_mass_properties(kind.mass)
            // One that outruns the speculative contacts is swept against the other bodies too.
            .ccd_enabled(state.velocity.length() * self.slice.length * DT > MOST_PREDICTION)
            .allow_fast_rotation(true)
            .can_sleep(false);
        let handle = bodies.insert(body);
        let is_choosy = self.island.collections[at] != u32::MAX || self.island.has_constraints();
        let hooks =
            if is_choosy { ActiveHooks::FILTER_CONTACT_PAIRS } else { ActiveHooks::empty() };
        for (offset, shape) in kind.pieces() {
            let collider = ColliderBuilder::new(shape.clone())
                .position(offset)
                .density(0.0)
                .friction(kind.friction)
                .friction_combine_rule(CoefficientCombineRule::GeometricMean)
                .restitution(kind.restitution)
                .restitution_combine_rule(CoefficientCombineRule::Max)
                .collision_groups(self.island.collision_groups[at])
                .active_hooks(hooks)
                .user_data(at as u128);
            colliders.insert_with_parent(collider, handle, bodies);
        }
        handle
    }

    fn motion_of(&self, collider: &Collider) -> Option<&MoverMotion> {
        self.nearby.motion_of(collider.user_data.checked_sub(TRIANGLES)? as usize)
    }

    /// Applies a solved contact's rolling resistance, and notes its impact and its depth.
    fn read_contact(
        &self,
        manifold: &ContactManifold,
        sides: [&Collider; 2],
        outcome: &mut Outcome,
    ) {
        let impulse: f32 = manifold.points.iter().map(|point| point.data.impulse).sum();
        if impulse <= 0.0 {
            return;
        }
        let kinds = &self.island.kinds;
        let members = sides.map(member);
        let motions = sides.map(|side| self.motion_of(side));
        let normal = manifold.data.normal;

        let moved = |side: usize, point: Vec3| match (members[side], motions[side]) {
            (Some(at), _) => {
                let after = &outcome.bodies[at];
                let arm = point - self.centres[at];
                let turned = after.rotation * self.before[at].rotation.inverse() * arm;
                after.centre_of_mass(kinds[at]) + turned - point
            }
            (None, Some(motion)) => motion.step.transform_point3(point) - point,
            (None, None) => Vec3::ZERO,
        };
        let limit = SqueezeLimit::new(
            members.into_iter().flatten().map(|at| kinds[at]),
            self.slice,
            &self.nearby,
        );
        let mut centre = Vec3::ZERO;
        let mut is_squeezed = false;
        for each in &manifold.data.solver_contacts {
            let solved = &manifold.points[each.contact_indices()[0] as usize].data;
            let point = match members {
                [Some(at), _] => self.centres[at] + solved.solver_dp1,
                [_, Some(at)] => self.centres[at] + solved.solver_dp2,
                _ => continue,
            };
            centre += point * solved.impulse / impulse;
            let closed = (moved(0, point) - moved(1, point)).dot(normal);
            is_squeezed |= solved.impulse > 0.0 && limit.is_passed(each.dist, closed);
        }
        let [first, second] = [0, 1].map(|side| match members[side] {
            Some(at) => self.before[at].velocity_at(kinds[at], centre),
            None => moved(side, centre) / (self.slice.length * DT),
        });

        outcome.is_squeezed |= is_squeezed;
        if let Some(side) = members.iter().position(Option::is_none)
            && !outcome.met_movers.is_empty()
        {
            let mover = motions[side].map(|motion| motion.mover);
            outcome
                .pushes
                .push(SceneryPush { mover, way: if side == 0 { normal } else { -normal } });
        }
        let contact = rolling::Contact { point: centre, normal, impulse };
        rolling::resist(kinds, &mut outcome.bodies, members, &contact);
        let speed = (first - second).dot(normal);
        if speed > NOTABLE_SPEED {
            let id = |at: usize| EntityId::Body(self.island.ids[at] as u16);
            let mut between = members.map(|at| at.map_or(EntityId::Map, id));
            between.sort();
            outcome.impacts.push(Impact { between, at: centre + self.origin, speed });
        }
    }
}
