//! The posture in which a client draws another player. The server works the same out, so that a shot
//! hits what was drawn.

use glam::Vec3;

use super::records::Appearance;
use crate::sim::posture::Posture;
use crate::sim::{DT, Footing, TICKS_PER_SECOND, radians};

/// How many ticks it takes to go from one stance to another.
const BLEND_TICKS: u8 = 8;

/// At the tick `time`. `earlier` gives the player's appearance so many ticks before that.
pub fn seen(time: f64, earlier: impl Fn(f64) -> Option<Appearance>) -> Option<Posture> {
    let now = earlier(0.0)?;
    let in_this_life = |ago: u8| earlier(ago.into()).filter(|then| then.life == now.life);
    let history = Vec::from_iter((0..=BLEND_TICKS).map_while(in_this_life));
    let share = |holds: fn(&Appearance) -> bool| {
        history.iter().filter(|then| holds(then)).count() as f32 / history.len() as f32
    };
    let velocity = match history.len() - 1 {
        0 => Vec3::ZERO,
        ticks => (now.feet - history[ticks].feet) / (ticks as f32 * DT),
    };
    let mut posture = Posture::facing(radians(now.yaw), velocity);
    posture.gait.seconds = time / f64::from(TICKS_PER_SECOND);
    posture.gait.pitch = radians(now.pitch as u16);
    posture.gait.crouched = share(|then| then.crouched);
    posture.gait.airborne = share(|then| then.footing == Footing::Air);
    posture.gait.swimming = share(|then| then.footing == Footing::Swimming);
    Some(posture)
}
