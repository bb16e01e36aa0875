//! Steps one group of bodies through a tick: in slices if it is fast, and again with more care if
//! bodies end up pressed into each other.

use glam::Vec3;
use rapier3d::prelude::{GenericJoint, Group, InteractionGroups};
use schemas::Bounds;

use super::effort::Effort;
use super::groups::SLACK;
use super::solve::{self, Slice};
use super::{BodyState, Scratch, energy};
use crate::sim::moving_parts::MovingParts;
use crate::sim::{BodyKind, DT, EntityId, Event, Map};

/// The furthest that things should move against each other in one slice, in metres.
const SLICE_TRAVEL: f32 = 0.15;
/// The furthest that a body should turn in one slice, in radians.
const SLICE_TURN: f32 = 0.5;
/// The most slices in a tick: for a large group, and for a small one.
const MOST_SLICES: (usize, usize) = (4, 32);
/// Between those, the most slices times the group's bodies.
const SLICE_BUDGET: usize = 256;

/// A group, with its bodies in an order that owes nothing to their names.
pub struct Island<'a> {
    pub ids: Vec<usize>,
    pub kinds: Vec<&'a BodyKind>,
    pub bodies: Vec<BodyState>,
    pub collision_groups: Vec<InteractionGroups>,
    /// The parent, or none for the map, and the child, as indices into the fields above.
    pub joints: Vec<(Option<usize>, usize, &'a GenericJoint)>,
}

#[derive(Default)]
pub struct Outcome {
    pub bodies: Vec<BodyState>,
    /// Who collided, where and how fast.
    pub impacts: Vec<([EntityId; 2], Vec3, f32)>,
    /// Whether a body was pressed too far into something.
    pub is_squeezed: bool,
    /// The movers in motion that came near.
    pub met_movers: Vec<usize>,
    /// Those of them that pressed on a body.
    pub pressing_movers: Vec<usize>,
}

impl Outcome {
    pub fn blocked_movers(&self) -> &[usize] {
        if self.is_squeezed { &self.pressing_movers } else { &[] }
    }

    /// The hardest impact of each pair.
    pub fn events(&mut self) -> impl Iterator<Item = Event> {
        self.impacts.sort_by(|a, b| a.0.cmp(&b.0).then(b.2.total_cmp(&a.2)));
        self.impacts.dedup_by_key(|(between, ..)| *between);
        self.impacts.drain(..).map(|(between, at, speed)| Event::Contact { between, at, speed })
    }
}

impl<'a> Island<'a> {
    pub fn of_groups(map: &'a Map, all: &[BodyState], groups: Vec<Vec<usize>>) -> Vec<Self> {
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
            let kinds = Vec::from_iter(ids.iter().map(|at| &map.bodies[*at]));
            let collision_groups = collision_groups(&kinds);
            let bodies = ids.iter().map(|at| all[*at]).collect();
            islands.push(Self { ids, kinds, bodies, collision_groups, joints: Vec::new() });
        }
        for joint in &map.joints {
            let Some((island, child)) = places[joint.child] else { continue };
            let parent = match joint.parent.map(|parent| places[parent]) {
                Some(Some((_, parent))) => Some(parent),
                // The parent has left the map.
                Some(None) => continue,
                None => None,
            };
            islands[island].joints.push((parent, child, &joint.joint));
        }
        for island in &mut islands {
            island.joints.sort_by_key(|(_, child, _)| *child);
        }
        islands
    }

    pub fn step(&self, parts: &MovingParts<'_>, scratch: &mut Scratch) -> Outcome {
        let gravity = parts.map.setup.gravity.into();
        let effort = Effort::for_island(self, gravity);
        let mut outcome = self.step_with(effort, parts, scratch);
        // A ragdoll's limbs sink in as it lands, which is not worth a second try.
        if outcome.is_squeezed && (self.joints.is_empty() || !outcome.pressing_movers.is_empty()) {
            outcome = self.step_with(effort.raised(self), parts, scratch);
        }
        if outcome.pressing_movers.is_empty() {
            energy::limit(&self.kinds, &self.bodies, &mut outcome.bodies, gravity);
        }
        outcome
    }

    fn step_with(&self, effort: Effort, parts: &MovingParts<'_>, scratch: &mut Scratch) -> Outcome {
        let mut outcome = Outcome { bodies: self.bodies.clone(), ..Outcome::default() };
        let mut slices_left = (SLICE_BUDGET / self.ids.len()).clamp(MOST_SLICES.0, MOST_SLICES.1);
        let mut time = 0.0;
        loop {
            let rest = 1.0 - time;
            let (travel, turn) = self.motion(&outcome.bodies, parts);
            let wanted = rest * (travel / SLICE_TRAVEL).max(turn / SLICE_TURN);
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
                rim_speed = rim_speed.max(body.spin.length() * kind.reach());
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
