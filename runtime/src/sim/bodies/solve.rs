//! Steps one group of bodies once, in a rapier world that is then thrown away.

use glam::Vec3;
use rapier3d::prelude::*;
use schemas::Bounds;
use schemas::collision::Triangle;

use super::edges::Verdict;
use super::groups::swept;
use super::{BodyState, Motion, Scratch, edges, rolling};
use crate::sim::{BodyKind, CollisionWorld, DT, EntityId, Event};

const MAP_FRICTION: f32 = 0.5;
/// Solver substeps, and iterations in each, for several bodies with no joints. With no warm
/// starting between ticks, a stack needs many substeps not to creep.
const STACK_SOLVER_ITERATIONS: (usize, usize) = (16, 1);
/// The same for any other group: joints make each substep costly, and a lone body needs few.
const SOLVER_ITERATIONS: (usize, usize) = (4, 2);
/// The least closing speed that makes a contact event, in metres a second.
const NOTABLE_SPEED: f32 = 0.5;

/// A collider's `user_data` is its body's index in the group, or this plus its triangle's index.
const TRIANGLES: u128 = 1 << 32;

struct Hooks<'a> {
    kinds: &'a [&'a BodyKind],
    triangles: &'a [Triangle],
}

fn member(collider: &Collider) -> Option<usize> {
    (collider.user_data < TRIANGLES).then_some(collider.user_data as usize)
}

impl PhysicsHooks for Hooks<'_> {
    fn filter_contact_pair(&self, pair: &PairFilterContext<'_>) -> Option<SolverFlags> {
        let [a, b] = [pair.collider1, pair.collider2]
            .map(|each| self.kinds[member(&pair.colliders[each])?].rig);
        (a.is_none() || a != b).then(SolverFlags::default)
    }

    fn modify_solver_contacts(&self, context: &mut ContactModificationContext<'_>) {
        let first = &context.colliders[context.collider1];
        let second = &context.colliders[context.collider2];
        let map_is_first = member(first).is_none();
        let (triangle, body) = if map_is_first { (first, second) } else { (second, first) };
        let own = &self.triangles[(triangle.user_data - TRIANGLES) as usize];
        let Some(manifold) = context.rigid_mut() else { return };
        let normal = if map_is_first { *manifold.normal } else { -*manifold.normal };
        let Some(deepest) =
            manifold.solver_contacts.iter().min_by(|a, b| a.dist.total_cmp(&b.dist))
        else {
            return;
        };
        let point = if map_is_first { deepest.anchor1 } else { deepest.anchor2 };
        match edges::judge(own, self.triangles, point, normal, body.translation()) {
            Verdict::Real => {}
            Verdict::Ghost => manifold.solver_contacts.clear(),
            Verdict::Face(face) => {
                *manifold.normal = if map_is_first { face } else { -face };
                manifold.solver_contacts.retain_mut(|contact| {
                    let (on_map, on_body) = match map_is_first {
                        true => (&mut contact.anchor1, contact.anchor2),
                        false => (&mut contact.anchor2, contact.anchor1),
                    };
                    contact.dist = (on_body - own.corners[0]).dot(face);
                    *on_map = on_body - face * contact.dist;
                    edges::is_on(own, *on_map)
                });
            }
        }
    }
}

/// Returns the new state of each body in `group`.
pub fn step_group(
    collision: CollisionWorld<'_>,
    all: &[BodyState],
    group: &[usize],
    scratch: &mut Scratch,
    events: &mut Vec<Event>,
) -> Vec<BodyState> {
    let map = collision.map;
    let kinds: Vec<_> = group.iter().map(|at| &map.bodies[*at]).collect();
    let before: Vec<_> = group.iter().map(|at| all[*at]).collect();
    let sweeps: Vec<_> = kinds.iter().zip(&before).map(|(kind, body)| swept(kind, body)).collect();
    let mut triangles = triangles_near(collision, &sweeps);
    let mut bodies = RigidBodySet::new();
    let mut colliders = ColliderSet::new();
    let mut joints = ImpulseJointSet::new();
    let handles: Vec<_> = (0..group.len())
        .map(|at| insert_body(&mut bodies, &mut colliders, kinds[at], &before[at], at))
        .collect();
    let centres = kinds.iter().zip(&before).map(|(kind, body)| body.centre_of_mass(kind));
    if let Some((origin, normal)) = edges::one_plane(&triangles, &sweeps, centres) {
        triangles.clear();
        colliders.insert(
            ColliderBuilder::new(SharedShape::halfspace(normal))
                .translation(origin)
                .friction(MAP_FRICTION)
                .density(0.0)
                .user_data(TRIANGLES),
        );
    }
    for (at, &Triangle { corners: [a, b, c], .. }) in triangles.iter().enumerate() {
        // Relative to its first corner, since a contact far from a shape's origin loses precision.
        let shape = ColliderBuilder::triangle(Vec3::ZERO, b - a, c - a)
            .translation(a)
            .friction(MAP_FRICTION)
            .density(0.0);
        colliders.insert(
            shape
                .active_hooks(ActiveHooks::MODIFY_SOLVER_CONTACTS)
                .user_data(TRIANGLES + at as u128),
        );
    }
    let handle = |body: usize| group.binary_search(&body).ok().map(|at| handles[at]);
    for joint in map.joints.iter().filter(|_| kinds.iter().any(|kind| kind.rig.is_some())) {
        let Some(child) = handle(joint.child) else { continue };
        if let Some(parent) =
            joint.parent.map_or_else(|| Some(bodies.insert(RigidBodyBuilder::fixed())), handle)
        {
            joints.insert(parent, child, joint.joint, true);
        }
    }
    let (num_solver_iterations, num_internal_pgs_iterations) =
        if joints.is_empty() && group.len() > 1 {
            STACK_SOLVER_ITERATIONS
        } else {
            SOLVER_ITERATIONS
        };
    let parameters = IntegrationParameters {
        dt: DT,
        num_solver_iterations,
        num_internal_pgs_iterations,
        warmstart_joints: true,
        contact_clustering: false,
        contact_recycling: false,
        ..Default::default()
    };
    let mut contacts = NarrowPhase::new();
    scratch.pipeline.counters.enabled = scratch.times.is_some();
    scratch.pipeline.step(
        map.setup.gravity.into(),
        &parameters,
        &mut IslandManager::new(),
        &mut BroadPhaseBvh::new(),
        &mut contacts,
        &mut bodies,
        &mut colliders,
        &mut joints,
        &mut MultibodyJointSet::new(),
        &mut SoftBodySet::new(),
        &mut CCDSolver::new(),
        &Hooks { kinds: &kinds, triangles: &triangles },
        &(),
    );

    if let Some([finding, solving]) = &mut scratch.times {
        let stages = &scratch.pipeline.counters.stages;
        *finding += stages.collision_detection_time.time();
        *solving += stages.solver_time.time();
    }

    let stepped = |body: &RigidBody| BodyState {
        velocity: body.linvel(),
        spin: body.angvel(),
        ..BodyState::at(*body.position(), Motion::Awake)
    };
    let mut after: Vec<_> = handles.iter().map(|handle| stepped(&bodies[*handle])).collect();
    let mut met = Vec::new();
    for pair in contacts.contact_pairs() {
        let members = [pair.collider1, pair.collider2].map(|each| member(&colliders[each]));
        scratch.contact_points += pair
            .manifolds()
            .iter()
            .map(|manifold| manifold.data.solver_contacts.len())
            .sum::<usize>();
        let Some(contact) = pressed(pair, &colliders[pair.collider1]) else { continue };
        rolling::resist(&kinds, &mut after, members, &contact);
        let [a, b] = members
            .map(|at| at.map_or(Vec3::ZERO, |at| before[at].velocity_at(kinds[at], contact.point)));
        let mut between =
            members.map(|at| at.map_or(EntityId::Map, |at| EntityId::Body(group[at] as u16)));
        between.sort();
        let speed = (a - b).dot(contact.normal);
        if speed > NOTABLE_SPEED {
            met.push((between, contact.point, speed));
        }
    }
    met.sort_by(|a, b| a.0.cmp(&b.0).then(b.2.total_cmp(&a.2)));
    met.dedup_by_key(|(between, ..)| *between);
    events.extend(met.into_iter().map(|(between, at, speed)| Event::Contact {
        between,
        at,
        speed,
    }));
    after
}

fn insert_body(
    bodies: &mut RigidBodySet,
    colliders: &mut ColliderSet,
    kind: &BodyKind,
    state: &BodyState,
    place: usize,
) -> RigidBodyHandle {
    let body = RigidBodyBuilder::dynamic()
        .pose(state.pose())
        .linvel(state.velocity)
        .angvel(state.spin)
        .linear_damping(kind.damping[0])
        .angular_damping(kind.damping[1])
        .additional_mass_properties(kind.mass)
        // Speculative contacts reach as far as the body will travel, so it cannot tunnel.
        .soft_ccd_prediction(state.velocity.length() * DT)
        .allow_fast_rotation(true)
        .can_sleep(false);
    let collider = ColliderBuilder::new(kind.shape.clone())
        .position(kind.offset)
        .density(0.0)
        .friction(kind.friction)
        .friction_combine_rule(CoefficientCombineRule::GeometricMean)
        .restitution(kind.restitution)
        .restitution_combine_rule(CoefficientCombineRule::Max)
        .active_hooks(if kind.rig.is_some() {
            ActiveHooks::FILTER_CONTACT_PAIRS
        } else {
            ActiveHooks::empty()
        })
        .user_data(place as u128);
    let handle = bodies.insert(body);
    colliders.insert_with_parent(collider, handle, bodies);
    handle
}

fn triangles_near(collision: CollisionWorld<'_>, sweeps: &[Bounds]) -> Vec<Triangle> {
    let mut triangles = Vec::new();
    collision.triangles_in(
        sweeps.iter().fold(Bounds::EMPTY, |all, each| all.join(*each)),
        |triangle, _| {
            let bounds = Bounds::of(triangle.corners);
            let normal = triangle.normal();
            let crosses = |sweep: &Bounds| {
                (sweep.centre() - triangle.corners[0]).dot(normal).abs()
                    <= normal.abs().dot(sweep.size() / 2.0)
            };
            if normal != Vec3::ZERO
                && sweeps.iter().any(|sweep| sweep.touches(bounds) && crosses(sweep))
            {
                triangles.push(triangle);
            }
        },
    );
    triangles
}

/// A pair's total impulse and its centre of pressure. The normal points out of `first`.
fn pressed(pair: &ContactPair, first: &Collider) -> Option<rolling::Contact> {
    // Convex shapes meet in one manifold.
    let manifold =
        pair.manifolds().first().filter(|manifold| !manifold.data.solver_contacts.is_empty())?;
    let impulse: f32 = manifold.points.iter().map(|point| point.data.impulse).sum();
    let weighted: Vec3 =
        manifold.points.iter().map(|point| point.local_p1 * point.data.impulse).sum();
    let point = first.position().transform_point(weighted / impulse);
    (impulse > 0.0).then_some(rolling::Contact { point, normal: manifold.data.normal, impulse })
}
