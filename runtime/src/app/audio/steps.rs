//! When a walker's steps are heard.

use glam::Vec3;
use schemas::rig::stock::STRIDE;

use super::Sound;
use crate::sim::{Footing, Map};

#[derive(Default)]
pub struct Steps {
    /// In metres.
    pub since_last: f32,
    footing: Footing,
}

impl Steps {
    /// A footstep or a splash after each half stride, and on landing or falling into water, with its
    /// place and its loudness.
    pub fn advance(
        &mut self,
        map: &Map,
        feet: Vec3,
        footing: Footing,
        metres: f32,
    ) -> Option<(Sound, Vec3, f32)> {
        let arrived = std::mem::replace(&mut self.footing, footing) == Footing::Air;
        self.since_last += metres;
        if footing == Footing::Air || !arrived && self.since_last <= STRIDE / 2.0 {
            return None;
        }
        self.since_last = 0.0;
        let is_wet = map.water_at(feet + Vec3::Z * 0.1).is_some();
        let sound = if is_wet { Sound::Splash } else { Sound::Step };
        Some((sound, feet, if arrived { 1.0 } else { 0.5 }))
    }
}
