//! A game as a server sends it, and as a client has it.

use std::collections::BTreeMap;

use super::common::{self, Common};
use super::{GameState, PlayerExtras};
use crate::sim::PlayerId;

impl GameState {
    /// The records that every client is sent, each with its id, in order.
    pub fn write_records(&self, tick: u64, mut record: impl FnMut(u16, &[i32])) {
        self.common.write(&mut record);
        common::write_projectiles(&self.projectiles, tick, &mut record);
    }

    /// The game under the same rules that a snapshot of `tick` shows to one player.
    pub fn as_received(
        &self,
        (player, extras): (PlayerId, PlayerExtras),
        tick: u64,
        records: &BTreeMap<u16, &[i32]>,
    ) -> Self {
        let mut projectiles = common::read_projectiles(records, tick);
        projectiles.retain(|projectile| projectile.is_sane(&self.tuning().weapons));
        Self {
            extras: [(player, extras)].into(),
            common: Common::read(records, self.rules.memory_count()),
            projectiles,
            ..Self::under(self.rules.clone())
        }
    }

    /// Whether a prediction has need of [`Self::absent`].
    pub fn looks_at_everyone(&self) -> bool {
        self.rules.looks_at_everyone()
    }
}
