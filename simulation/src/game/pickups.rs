//! Pickups, which heal a hurt player who reaches one, and come back after a while.

use glam::Vec3;
use schemas::logic::Pickup;
use schemas::player::RADIUS;

use super::Tick;
use crate::replication::{Codec, Replicated};
use crate::sim::{Actor, Change, Player};

#[derive(Clone, Default)]
struct PickupState {
    /// Ticks until it can be taken again.
    back_in: u32,
}

impl Replicated for PickupState {
    fn fields(&mut self, codec: &mut impl Codec) {
        codec.exact(&mut self.back_in);
    }
}

pub(super) fn step(tick: &mut Tick<'_>) {
    let logic = &tick.map.setup.logic;
    let hurt = 1..tick.rules.tuning.health.full;
    for (pickup, cell) in logic.pickups.iter().zip(&mut tick.state.cells[logic.nodes.len()..]) {
        cell.update(|state: &mut PickupState| {
            state.back_in = state.back_in.saturating_sub(1);
            if state.back_in > 0 {
                return;
            }
            let taker = tick.state.players.iter().find(|(id, player)| {
                Actor::of(**id).is_player()
                    && hurt.contains(&player.health)
                    && reaches(player, pickup, tick.rules.tuning.pickup_reach)
            });
            if let Some((&player, _)) = taker {
                state.back_in = pickup.ticks;
                tick.log.changes.push(Change::Heal { player, amount: pickup.health });
            }
        });
    }
}

pub fn reaches(player: &Player, pickup: &Pickup, reach: f32) -> bool {
    let at = Vec3::from(pickup.position);
    let height = at.z.max(player.feet.z).min(player.feet.z + player.height());
    at.distance(player.feet.with_z(height)) < reach + RADIUS
}
