//! The ragdoll of a dead player. Each client steps its own, which is only drawn and touches nothing
//! but the scenery.

use glam::{Affine3A, Quat, Vec3};
use rapier3d::prelude::Pose;
use schemas::dummy::PARTS;

use super::island::Island;
use super::joints::Joint;
use super::{BodyState, Motion, Scratch, sleep};
use crate::sim::moving_parts::MovingParts;
use crate::sim::{BodyKind, DT, JointKind, Map, PlayerId, ragdoll};

/// The most ticks to catch up in one frame.
const MOST_OWED: f32 = 4.0;

pub struct Limp {
    kinds: [BodyKind; PARTS.len()],
    joints: Vec<JointKind>,
    /// As they were a tick ago, and as they are.
    bodies: [Vec<BodyState>; 2],
    /// Ticks that are due.
    owed: f32,
}

impl Limp {
    pub fn new(map: &Map, player: PlayerId, feet: Vec3, facing: Quat, velocity: Vec3) -> Self {
        let parts = map.template_of(player);
        let bodies = ragdoll::toppling(&parts, feet, facing, velocity).to_vec();
        Self {
            kinds: ragdoll::bodies(&parts, Pose::IDENTITY, 0),
            joints: ragdoll::joints(&parts, 0).collect(),
            bodies: [bodies.clone(), bodies],
            owed: 0.0,
        }
    }

    /// Moves on by `seconds`, among movers that have made this progress, and returns each part's pose.
    pub fn advance(
        &mut self,
        seconds: f32,
        map: &Map,
        (shares, tick): (&[f32], u64),
        scratch: &mut Scratch,
    ) -> [Affine3A; PARTS.len()] {
        self.owed = (self.owed + seconds / DT).min(MOST_OWED);
        while self.owed >= 1.0 {
            self.owed -= 1.0;
            self.bodies[0] = self.bodies[1].clone();
            if self.bodies[1][0].motion == Motion::Awake {
                self.step(&MovingParts::still(map, shares, tick), scratch);
            }
        }
        std::array::from_fn(|at| {
            let [from, to] = self.bodies.each_ref().map(|bodies| bodies[at]);
            let rotation = from.rotation.lerp(to.rotation, self.owed);
            Affine3A::from_rotation_translation(
                rotation,
                from.position.lerp(to.position, self.owed),
            )
        })
    }

    fn step(&mut self, parts: &MovingParts<'_>, scratch: &mut Scratch) {
        let ids = (0..PARTS.len()).collect();
        let mut island = Island::new(self.kinds.iter().collect(), self.bodies[1].clone(), ids);
        for (index, JointKind { parent, child, joint }) in self.joints.iter().enumerate() {
            let (parent, child) = (*parent, *child);
            island.joints.push(Joint { index, parent, child, joint, constraint: None });
        }
        let mut bodies = island.step(parts, scratch).bodies;
        sleep::count_stillness(&island, &mut bodies);
        if bodies.iter().all(BodyState::is_sane) {
            self.bodies[1] = bodies;
        }
    }
}
