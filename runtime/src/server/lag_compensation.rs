//! Where players were, as clients were shown them, so that a shot hits what its shooter saw.

use std::collections::{BTreeMap, VecDeque};

use crate::net::records::Appearance;
use crate::net::{HISTORY, widen};
use crate::sim::{PlayerId, State, Target};

/// The last second's ticks, newest first.
#[derive(Default)]
pub struct LagCompensation(VecDeque<BTreeMap<PlayerId, Appearance>>);

impl LagCompensation {
    pub fn remember(&mut self, state: &State) {
        self.0.truncate(HISTORY as usize);
        self.0.push_front(
            state.players.iter().map(|(id, player)| (*id, Appearance::as_sent(player))).collect(),
        );
    }

    /// Drops a player's history, since its id may be reused.
    pub fn forget(&mut self, player: PlayerId) {
        for tick in &mut self.0 {
            tick.remove(&player);
        }
    }

    /// The living players, rewound to the time that the shooter saw but by at most `most` ticks. A
    /// player who has respawned since then is left out.
    pub fn targets(&self, state: &State, (tick, fraction): (u16, u8), most: f64) -> Vec<Target> {
        let ago =
            (state.tick as f64 - widen(tick, state.tick) as f64 - f64::from(fraction) / 256.0)
                .clamp(0.0, most);
        let rewound =
            state.players.iter().filter(|(_, now)| now.is_alive()).filter_map(|(id, now)| {
                let at = |ago: f64| self.0.get(ago as usize)?.get(id).copied();
                let then = at(ago.ceil())?.toward(at(ago.floor())?, (ago.ceil() - ago) as f32);
                (then.alive && then.life == now.life).then_some(Target {
                    player: *id,
                    feet: then.feet,
                    height: then.height(),
                })
            });
        rewound.collect()
    }
}
