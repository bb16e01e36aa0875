//! How a player who has a rig of its own stands, and where a shot can hit it.

use glam::{Affine3A, Quat, Vec3};
use rapier3d::parry::query::Ray;
use rapier3d::parry::shape::Capsule;
use schemas::rig::{ArchivedRig, Gait};

use super::{Actor, Footing, Map, Player, PlayerId, TICKS_PER_SECOND, radians};

/// No pose takes a part further from the feet than this many times as far as any is as it stands.
const STRETCH: f32 = 2.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Posture {
    /// In radians.
    pub yaw: f32,
    pub gait: Gait,
}

impl Map {
    /// The rig that a player or a character is drawn with, unless that is the dummy's template.
    #[doc(hidden)]
    pub fn rig_of(&self, id: PlayerId) -> Option<&ArchivedRig> {
        let rigs = self.world.rigs()?;
        match Actor::of(id) {
            Actor::Character(at) => rigs.own_of(at).or(rigs.usual.as_ref()),
            Actor::Player(_) => rigs.usual.as_ref(),
        }
    }
}

impl Posture {
    /// Upright on the ground, at the start of the game.
    pub fn facing(yaw: f32, velocity: Vec3) -> Self {
        let travel = (Quat::from_rotation_z(-yaw) * velocity).truncate();
        Self { yaw, gait: Gait { travel, ..Gait::default() } }
    }

    pub fn of(player: &Player, tick: u64) -> Self {
        let mut posture = Self::facing(radians(player.yaw), player.velocity);
        posture.gait.seconds = tick as f64 / f64::from(TICKS_PER_SECOND);
        posture.gait.pitch = radians(player.pitch as u16);
        posture.gait.crouched = player.crouched.into();
        posture.gait.airborne = (player.footing == Footing::Air).into();
        posture.gait.swimming = (player.footing == Footing::Swimming).into();
        posture
    }

    /// The transform of a rig whose feet are at `feet`.
    pub fn at(&self, feet: Vec3) -> Affine3A {
        Affine3A::from_rotation_translation(Quat::from_rotation_z(self.yaw), feet)
    }

    /// The capsule of each of the rig's parts, or none if the ray is far from them all.
    pub(super) fn capsules_near(&self, rig: &ArchivedRig, feet: Vec3, ray: &Ray) -> Vec<Capsule> {
        let template = rig.template();
        let ends = template.iter().flat_map(|part| part.ends.map(|it| it.length() + part.radius));
        if (feet - ray.origin).reject_from(ray.dir).length() > STRETCH * ends.fold(0.0, f32::max) {
            return Vec::new();
        }
        let poses = rig.pose(&self.gait, &self.at(feet));
        let capsule = |at: usize| {
            let moved = rig.part_move(&poses, at);
            let [from, to] = template[at].ends.map(|end| moved.transform_point3(end));
            Capsule::new(from, to, template[at].radius)
        };
        (0..template.len()).map(capsule).collect()
    }
}
