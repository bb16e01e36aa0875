//! Pickups, which give health, a weapon or rounds to a player who reaches one and has use for it,
//! and come back after a while.

use glam::Vec3;
use schemas::logic::Pickup;
use schemas::player::RADIUS;

use super::{News, Tick};
use crate::replication::{Codec, Replicated};
use crate::sim::inventory::Inventory;
use crate::sim::{Actor, Change, Player};
use crate::tuning::Tuning;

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
    let tuning = &tick.rules.tuning;
    let cells = &mut tick.state.cells[logic.nodes.len()..];
    for (at, (pickup, cell)) in logic.pickups.iter().zip(cells).enumerate() {
        cell.update(|state: &mut PickupState| {
            state.back_in = state.back_in.saturating_sub(1);
            if state.back_in > 0 {
                return;
            }
            let taker = tick.state.players.iter().find(|(id, player)| {
                let inventory = || tick.extras.get(id).cloned().unwrap_or_default().inventory;
                Actor::of(**id).is_player()
                    && player.is_alive()
                    && reaches(player, pickup, tuning.pickup_reach)
                    && has_use_for(tuning, (at, pickup), player, &inventory())
            });
            let Some((&player, _)) = taker else { return };
            state.back_in = pickup.ticks;
            tick.log.defer(Change::Heal { player, amount: pickup.health });
            tick.news.push(News::Took { player, pickup: at as u16 });
            if let Some(supply) = tuning.supply_of(at) {
                tick.extras.entry(player).or_default().inventory.take(&tuning.weapons, supply);
            }
        });
    }
}

fn has_use_for(
    tuning: &Tuning,
    (at, pickup): (usize, &Pickup),
    player: &Player,
    inventory: &Inventory,
) -> bool {
    let is_hurt = player.health < tuning.health.full;
    match tuning.supply_of(at) {
        Some(supply) => {
            is_hurt && pickup.health > 0 || inventory.use_for(&tuning.weapons, supply).is_some()
        }
        None => is_hurt,
    }
}

pub fn reaches(player: &Player, pickup: &Pickup, reach: f32) -> bool {
    let at = Vec3::from(pickup.position);
    let height = at.z.max(player.feet.z).min(player.feet.z + player.height());
    at.distance(player.feet.with_z(height)) < reach + RADIUS
}
