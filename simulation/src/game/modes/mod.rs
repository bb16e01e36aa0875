//! The built-in modes, each a few [systems](super::systems).

mod control_points;
mod flags;
mod frags;

use schemas::sections::Mode;

use super::systems::Systems;

pub fn systems(mode: Mode) -> Systems {
    let frags = Systems::new().with::<frags::Frags>();
    match mode {
        Mode::Deathmatch | Mode::TeamDeathmatch => frags,
        Mode::CaptureTheFlag => frags.with::<flags::Flags>(),
        Mode::ControlPoints => frags.with::<control_points::ControlPoints>(),
        Mode::Custom | Mode::TeamCustom => Systems::new(),
    }
}
