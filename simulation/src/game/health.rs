//! Health: damage from the map, hurting, healing and dying.

use schemas::player::HEIGHT;

use super::{News, Tick, respawning, scores};
use crate::sim::{Blow, EntityId, Event, Footing, Map, Player, PlayerId, TICKS_PER_SECOND};
use crate::tuning::Health;
use glam::Vec3;

/// Steps the player's air, and returns each damage that the map does to it in this tick. `fall` is
/// how far it fell, if it has just landed.
pub fn hazards(
    tuning: &Health,
    map: &Map,
    player: &mut Player,
    fall: Option<f32>,
) -> impl Iterator<Item = u8> + use<> {
    let landing = fall
        .map_or(0, |metres| libm::roundf((metres - tuning.safe_fall) * tuning.fall_damage) as u8);
    let drowning = breathe(tuning, map, player);
    let is_below_map =
        player.feet.z + HEIGHT < map.setup.bounds.min[2] && player.footing != Footing::Swimming;
    let void = if is_below_map { tuning.full } else { 0 };
    [landing, drowning, void].into_iter().filter(|amount| *amount > 0)
}

/// Returns the damage from drowning, which comes once a second.
fn breathe(tuning: &Health, map: &Map, player: &mut Player) -> u8 {
    if map.water_at(player.eye()).is_none() {
        player.breathless = player.breathless.min(tuning.air).saturating_sub(tuning.breath);
        return 0;
    }
    player.breathless = player.breathless.saturating_add(1);
    match player.breathless.checked_sub(tuning.air) {
        Some(past) if u32::from(past).is_multiple_of(TICKS_PER_SECOND) => tuning.drowning_damage,
        _ => 0,
    }
}

pub fn strike(tick: &mut Tick<'_>, blow: &Blow) {
    let Blow { victim, amount, weapon, push, .. } = *blow;
    let Some(player) = tick.state.players.get_mut(&victim).filter(|each| each.is_alive()) else {
        return;
    };
    player.health = player.health.saturating_sub(amount);
    let by = if let EntityId::Player(by) = blow.by { Some(by) } else { None };
    if amount > 0 {
        tick.news.push(News::Hurt { victim, by, amount, from: blow.from.map(Into::into) });
    }
    if !player.is_alive() {
        respawning::begin_wait(tick, victim);
        tick.log.events.push(Event::Death { victim, by: blow.by });
        tick.news.push(News::Killed { victim, by, weapon });
        scores::count_death(tick, victim, by);
    } else if push != Vec3::ZERO {
        player.knock(push);
        tick.extras.entry(victim).or_default().is_thrown = player.footing == Footing::Air;
    }
}

pub fn heal(tick: &mut Tick<'_>, id: PlayerId, amount: u8) {
    if let Some(player) = tick.state.players.get_mut(&id).filter(|each| each.is_alive()) {
        player.health = player.health.saturating_add(amount).min(tick.rules.tuning.health.full);
    }
}
