//! Where players were, as clients were shown them, so that a shot hits what its shooter saw.

use std::collections::{BTreeMap, VecDeque};

use crate::net::mover_view::{self, Riders};
use crate::net::records::Appearance;
use crate::net::{HISTORY, widen};
use crate::sim::{Map, PlayerId, State, Target};

/// The last second's ticks, newest first.
#[derive(Default)]
pub struct LagCompensation(VecDeque<Moment>);

struct Moment {
    players: BTreeMap<PlayerId, Appearance>,
    /// Each mover's progress along its path.
    movers: Vec<f32>,
}

/// How far back a shot is to be traced.
pub struct Rewind {
    pub shooter: PlayerId,
    /// The time that the shooter saw, as a tick and a fraction in 256ths.
    pub seen: (u16, u8),
    /// The most ticks that this may be ago.
    pub most: f64,
}

impl LagCompensation {
    pub fn remember(&mut self, map: &Map, state: &State) {
        self.0.truncate(HISTORY as usize);
        let players = state.players.iter().map(|(id, player)| (*id, Appearance::as_sent(player)));
        let movers = state.collision_world(map).shares();
        self.0.push_front(Moment { players: players.collect(), movers });
    }

    /// Drops a player's history, since its id may be reused.
    pub fn forget(&mut self, player: PlayerId) {
        for moment in &mut self.0 {
            moment.players.remove(&player);
        }
    }

    /// The living players, where the shooter drew them. One who has respawned since is left out.
    pub fn targets(&self, map: &Map, state: &State, rewind: Rewind) -> Vec<Target> {
        let (tick, fraction) = rewind.seen;
        let ago = state.tick as f64 - widen(tick, state.tick) as f64 - f64::from(fraction) / 256.0;
        let ago = ago.clamp(0.0, rewind.most);
        let Some((from, to)) = self.0.get(ago.ceil() as usize).zip(self.0.get(ago as usize)) else {
            return Vec::new();
        };
        let between = (ago.ceil() - ago) as f32;

        let collision = state.collision_world(map);
        let present = collision.shares();
        let mut past = present.clone();
        // The movers of a level that was played before this one may be fewer.
        for (past, (from, to)) in past.iter_mut().zip(from.movers.iter().zip(&to.movers)) {
            *past = from + (to - from) * between;
        }
        let feet = state.players[&rewind.shooter].feet;
        let drawn = mover_view::drawn_shares(&past, &present, collision, feet);
        let riders = Riders::new(map, &past, &drawn);

        let rewound = state.living().filter_map(|(player, now)| {
            let then = from.players.get(&player)?.toward(*to.players.get(&player)?, between);
            let target = || Target { player, feet: riders.place(then.feet), height: then.height() };
            (then.alive && then.life == now.life).then(target)
        });
        rewound.collect()
    }
}
