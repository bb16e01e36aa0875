//! Steps one group of bodies through a tick: in slices if it is fast, and again with more care if
//! bodies end up pressed into each other.

use glam::Vec3;
use rapier3d::prelude::{Group, InteractionGroups};
use schemas::Bounds;
use schemas::sections::Surface;

use super::effort::Effort;
use super::groups::SLACK;
use super::joints::Joint;
use super::outcome::Outcome;
use super::solve::{self, Slice};
use super::{BodyState, Scratch, energy};
use crate::sim::moving_parts::MovingParts;
use crate::sim::{BodyKind, DT, Map};

/// The furthest that things should move against each other in one slice, in metres.
const SLICE_TRAVEL: f32 = 0.15;
/// The furthest that a body should turn in one slice, in radians.
const SLICE_TURN: f32 = 0.5;
/// How many times as many slices a second try gets, if a body has sunk into the scenery.
const FINER: f32 = 8.0;
/// A faster spin than this sweeps no more space in a slice, in radians a second.
const MOST_SPIN: f32 = FREE_SLICES as f32 * 2.0 / DT;
/// The most slices in a tick.
const MOST_SLICES: usize = 32;
/// A group of any size may have this many.
const FREE_SLICES: usize = 4;
/// Between those, the most slices times the group's bodies.
const SLICE_BUDGET: usize = 256;

/// A group, with its bodies in an order that owes nothing to their names.
pub struct Island<'a> {
    pub ids: Vec<usize>,
    pub kinds: Vec<&'a BodyKind>,
    pub bodies: Vec<BodyState>,
    pub collision_groups: Vec<InteractionGroups>,
    /// For each body, a bit for each of Blender's collision collections that it is in.
    pub collections: Vec<u32>,
    pub joints: Vec<Joint<'a>>,
}

impl<'a> Island<'a> {
    /// `broken` lists the joints that no longer hold, in order.
    pub fn of_groups(
        map: &'a Map,
        all: &[BodyState],
        groups: Vec<Vec<usize>>,
        broken: &[usize],
    ) -> Vec<Self> {
        let collections = map.world.physics().map_or(&[][..], |physics| &physics.collections);
        let mut islands = Vec::with_capacity(groups.len());
        // By body: its island, and its index there.
        let mut places = vec![None; all.len()];
        for mut ids in groups {
            ids.sort_by_key(|at| {
                let start = map.bodies[*at].start.translation;
                [start.z, start.x, start.y].map(f32::to_bits)
            });
            for (index, at) in ids.iter().enumerate() {
                places[*at] = Some((islands.len(), index));
            }
            let kinds = ids.iter().map(|at| &map.bodies[*at]).collect();
            let mut island = Self::new(kinds, ids.iter().map(|at| all[*at]).collect(), ids);
            for (own, at) in island.collections.iter_mut().zip(&island.ids) {
                *own = collections.get(*at).copied().unwrap_or(*own);
            }
            islands.push(island);
        }
        for (index, joint) in map.whole_joints(broken) {
            let Some((island, child)) = places[joint.child] else { continue };
            let parent = match joint.parent.map(|parent| places[parent]) {
                Some(Some((_, parent))) => Some(parent),
                // The parent has left the map.
                Some(None) => continue,
                None => None,
            };
            let constraint = map.constraints().get(index);
            let joint = Joint { index, parent, child, joint: &joint.joint, constraint };
            islands[island].joints.push(joint);
        }
        for island in &mut islands {
            island.joints.sort_by_key(|joint| joint.child);
        }
        islands
    }

    /// With no joints, and each body in every collection.
    pub fn new(kinds: Vec<&'a BodyKind>, bodies: Vec<BodyState>, ids: Vec<usize>) -> Self {
        let collision_groups = collision_groups(&kinds);
        let collections = vec![u32::MAX; kinds.len()];
        Self { ids, kinds, bodies, collision_groups, collections, joints: Vec::new() }
    }

    pub fn collides_with(&self, body: usize, surface: &Surface) -> bool {
        self.collections[body] & surface.collections != 0
            && !self.joints.iter().any(|joint| joint.keeps_apart(body, surface))
    }

    pub fn has_constraints(&self) -> bool {
        self.joints.iter().any(|joint| joint.constraint.is_some())
    }

    /// Whether its joints are all those of ragdolls, and it has some.
    pub fn is_ragdolls(&self) -> bool {
        !self.joints.is_empty() && !self.has_constraints()
    }

    /// Whether it is several bodies with no joints.
    pub fn is_stack(&self) -> bool {
        self.joints.is_empty() && self.ids.len() > 1
    }

    pub fn step(&self, parts: &MovingParts<'_>, scratch: &mut Scratch) -> Outcome {
        self.step_with(Effort::for_island(self, parts.map.setup.gravity.into()), parts, scratch)
    }

    pub fn step_with(
        &self,
        effort: Effort,
        parts: &MovingParts<'_>,
        scratch: &mut Scratch,
    ) -> Outcome {
        let mut fineness = 1.0;
        let mut outcome = self.slices(effort, fineness, parts, scratch);
        if outcome.has_sunk {
            fineness = FINER;
            outcome = self.slices(effort, fineness, parts, scratch);
        }
        // A ragdoll's limbs sink in as it lands, which is not worth a second try.
        if outcome.is_squeezed && (!self.is_ragdolls() || outcome.is_driven()) {
            outcome = self.slices(effort.raised(self), fineness, parts, scratch);
        }
        if !outcome.is_driven() && !self.joints.iter().any(Joint::does_work) {
            let gravity = parts.map.setup.gravity.into();
            energy::limit(&self.kinds, &self.bodies, &mut outcome.bodies, gravity);
        }
        outcome
    }

    /// `fineness` multiplies the number of slices.
    fn slices(
        &self,
        effort: Effort,
        fineness: f32,
        parts: &MovingParts<'_>,
        scratch: &mut Scratch,
    ) -> Outcome {
        let mut outcome = Outcome { bodies: self.bodies.clone(), ..Outcome::default() };
        let mut slices_left = (SLICE_BUDGET / self.ids.len()).clamp(FREE_SLICES, MOST_SLICES);
        let mut time = 0.0;
        loop {
            let rest = 1.0 - time;
            let (travel, turn) = self.motion(&outcome.bodies, parts);
            let wanted = fineness * rest * (travel / SLICE_TRAVEL).max(turn / SLICE_TURN);
            let slices = (libm::ceilf(wanted) as usize).clamp(1, slices_left);
            let length = rest / slices as f32;
            let slice = Slice { start: time, length, travel: travel * length, effort };
            solve::step_slice(self, parts, &slice, scratch, &mut outcome);
            if slices == 1 {
                return outcome;
            }
            slices_left -= 1;
            time += length;
        }
    }

    /// At these speeds: the furthest that any two things may close on each other in a whole tick,
    /// in metres, and the furthest that any body turns, in radians.
    fn motion(&self, bodies: &[BodyState], parts: &MovingParts<'_>) -> (f32, f32) {
        let mut velocities = Bounds::of([Vec3::ZERO]);
        let mut region = Bounds::EMPTY;
        let mut rim_speed = 0.0f32;
        let mut spin = 0.0f32;
        for (kind, body) in self.kinds.iter().zip(bodies) {
            velocities = velocities.join(Bounds::of([body.velocity]));
            region = region.join(Bounds::of([body.position]).grown(kind.reach()));
            spin = spin.max(body.spin.length());
            if kind.shape.as_ball().is_none() {
                rim_speed = rim_speed.max(body.spin.length().min(MOST_SPIN) * kind.reach());
            }
        }
        let travel = (velocities.size().length() + rim_speed) * DT;
        let near = parts.near(region.grown(travel + SLACK)).into_iter();
        let moving = near.filter(|part| parts.is_moving(part.mover));
        (travel + moving.fold(0.0, |most: f32, part| most.max(part.travel)), spin * DT)
    }
}

/// Keeps the bodies of one rig from colliding with each other. Each rig is a member of its own four
/// groups, one in each byte, and collides with any body that is in some other group.
fn collision_groups(kinds: &[&BodyKind]) -> Vec<InteractionGroups> {
    let mut rigs = Vec::from_iter(kinds.iter().filter_map(|kind| kind.rig));
    rigs.sort_unstable();
    rigs.dedup();
    let groups_of = |kind: &&BodyKind| {
        let Some(rig) = kind.rig else { return InteractionGroups::all() };
        let number = rigs.partition_point(|each| *each < rig);
        let bytes = [0, 3, 6, 9].map(|shift| 1 << (number >> shift & 7));
        let own = Group::from_bits_retain(u32::from_le_bytes(bytes));
        InteractionGroups::all().with_memberships(own).with_filter(!own)
    };
    kinds.iter().map(groups_of).collect()
}
