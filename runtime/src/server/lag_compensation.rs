//! Where players were, as clients were shown them, so that a shot hits what its shooter saw.

use std::collections::{BTreeMap, VecDeque};

use crate::net::mover_view::{self, Riders};
use crate::net::records::Appearance;
use crate::net::{HISTORY, posture, widen};
use crate::sim::posture::Posture;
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

    /// The two remembered ticks around a time so many ticks ago, and how far it is between them.
    fn around(&self, ago: f64) -> Option<(&Moment, &Moment, f32)> {
        let between = (ago.ceil() - ago) as f32;
        Some((self.0.get(ago.ceil() as usize)?, self.0.get(ago as usize)?, between))
    }

    fn appearance(&self, player: PlayerId, ago: f64) -> Option<Appearance> {
        let (from, to, between) = self.around(ago)?;
        Some(from.players.get(&player)?.toward(*to.players.get(&player)?, between))
    }

    /// The living players, where the shooter drew them, and the posture of each who has a rig. One
    /// who has respawned since is left out.
    pub fn targets(
        &self,
        map: &Map,
        state: &State,
        rewind: Rewind,
    ) -> Vec<(Target, Option<Posture>)> {
        let (tick, fraction) = rewind.seen;
        let ago = state.tick as f64 - widen(tick, state.tick) as f64 - f64::from(fraction) / 256.0;
        let ago = ago.clamp(0.0, rewind.most);
        let Some((from, to, between)) = self.around(ago) else { return Vec::new() };

        let collision = state.collision_world(map);
        let present = collision.shares();
        let mut past = present.clone();
        // The movers of a level that was played before this one may be fewer.
        for (past, (from, to)) in past.iter_mut().zip(from.movers.iter().zip(&to.movers)) {
            *past = from + (to - from) * between;
        }
        let feet = state.players[&rewind.shooter].feet;
        let drawn = mover_view::drawn_shares(&past, &present, collision, feet);
        let now = state.tick as f64;
        let riders = Riders::new(map, (&past, now - ago), (&drawn, now));

        let rewound = state.living().filter_map(|(player, living)| {
            let then = self.appearance(player, ago)?;
            let earlier = |more: f64| self.appearance(player, ago + more);
            (then.alive && then.life == living.life).then(|| {
                let target =
                    Target { player, feet: riders.place(then.feet), height: then.height() };
                (target, map.rig_of(player).and_then(|_| posture::seen(now - ago, earlier)))
            })
        });
        rewound.collect()
    }
}
