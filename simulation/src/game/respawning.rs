//! Coming back after a death. With no mode the spawns take turns, and in a match one is chosen away
//! from the enemy.

use glam::Vec3;
use schemas::player::{EYE_HEIGHT, RADIUS};

use super::{Tick, spawning};
use crate::sim::{Event, PlayerId, TICKS_PER_SECOND};

/// The spawn is chosen so many ticks before it is used, which is more than a round trip.
const NOTICE: u32 = TICKS_PER_SECOND / 2;
/// An enemy who is further away than this is no more danger than none, in metres.
const SAFE: f32 = 30.0;
/// A spawn that an enemy can see counts as this share as far from it.
const IN_SIGHT: f32 = 0.3;
/// The spawns that are at least this share as safe as the safest take turns.
const SAFE_ENOUGH: f32 = 0.75;
/// Only so many of those furthest from the enemy are tried for lines of sight.
const MOST_TRIED: usize = 16;

/// Starts a dead player's wait.
pub fn begin_wait(tick: &mut Tick<'_>, id: PlayerId) {
    let ticks = tick.rules.tuning.health.respawn_ticks;
    let Some(player) = tick.state.players.get_mut(&id) else { return };
    player.respawn_in = ticks.min(u8::MAX.into()) as u8;
    tick.extras.entry(id).or_default().respawn_wait = ticks - u16::from(player.respawn_in);
}

/// One tick of that wait.
pub fn wait(tick: &mut Tick<'_>, id: PlayerId) {
    let Some(player) = tick.state.players.get_mut(&id) else { return };
    let extras = tick.extras.entry(id).or_default();
    extras.is_thrown = false;
    match extras.respawn_wait.checked_sub(1) {
        Some(left) => extras.respawn_wait = left,
        None => player.respawn_in = player.respawn_in.saturating_sub(1),
    }
    match extras.respawn_in(player) {
        0 => respawn(tick, id),
        1..=NOTICE => book_spawn(tick, id),
        _ => {}
    }
}

pub fn respawn(tick: &mut Tick<'_>, id: PlayerId) {
    book_spawn(tick, id);
    let booked = tick.common.roster.get_mut(&id).and_then(|member| member.spawn.take());
    let spawn = booked.unwrap_or_else(|| next_turn(tick));
    place(tick, id, spawn);
}

/// Puts everybody at the spawns of their team, one after another.
pub fn line_up(tick: &mut Tick<'_>) {
    let roster = tick.common.roster.clone();
    for (id, member) in &roster {
        let rank = roster.range(..id).filter(|(_, other)| other.team == member.team).count();
        let spawns = spawns_of(tick, *id);
        place(tick, *id, spawns[rank % spawns.len()]);
    }
    for member in tick.common.roster.values_mut() {
        member.spawn = None;
    }
}

fn place(tick: &mut Tick<'_>, id: PlayerId, spawn: u32) {
    let Some(last) = tick.state.players.get(&id) else { return };
    let collision = tick.state.collision_world(tick.map);
    let player = spawning::at_spawn(&tick.rules.tuning, collision, last, spawn);
    tick.state.players.insert(id, player);
    tick.extras.entry(id).or_default().start_life();
    tick.log.events.push(Event::Respawn { player: id });
}

fn next_turn(tick: &mut Tick<'_>) -> u32 {
    tick.state.next_spawn = tick.state.next_spawn.wrapping_add(1);
    tick.state.next_spawn
}

fn spawns_of(tick: &Tick<'_>, id: PlayerId) -> Vec<u32> {
    let count = tick.map.setup.spawns.len();
    match &tick.rules.matches {
        Some(rules) => rules.spawns_for(tick.team_of(id), count),
        None => (0..count as u32).collect(),
    }
}

fn book_spawn(tick: &mut Tick<'_>, id: PlayerId) {
    if tick.common.roster.get(&id).is_some_and(|member| member.spawn.is_none()) {
        let safest = safest_spawns(tick, id);
        let spawn = safest[next_turn(tick) as usize % safest.len()];
        tick.common.roster.entry(id).or_default().spawn = Some(spawn);
    }
}

/// At least one, in the level's order.
fn safest_spawns(tick: &Tick<'_>, id: PlayerId) -> Vec<u32> {
    let view = tick.view();
    let others = view.players().iter().filter(|other| other.id != id && other.is_alive());
    let enemies = Vec::from_iter(others.clone().filter(|other| !tick.are_allies(id, other.id)));
    let feet_at = |spawn: u32| Vec3::from(tick.map.setup.spawns[spawn as usize].position);
    let safety = |spawn: u32, looks: bool| {
        let feet = feet_at(spawn);
        let from_each = enemies.iter().map(|enemy| {
            let collision = tick.state.collision_world(tick.map);
            let eye = feet + Vec3::Z * EYE_HEIGHT;
            let is_seen = looks && collision.ray(eye, enemy.feet - feet, 1.0).is_none();
            enemy.feet.distance(feet) * if is_seen { IN_SIGHT } else { 1.0 }
        });
        let is_taken = others.clone().any(|other| other.feet.distance(feet) < 2.0 * RADIUS);
        from_each.fold(SAFE, f32::min) * if is_taken { 0.5 } else { 1.0 }
    };
    let mut spawns = spawns_of(tick, id);
    if !enemies.is_empty() {
        spawns.sort_by_cached_key(|spawn| std::cmp::Reverse(safety(*spawn, false).to_bits()));
        spawns.truncate(MOST_TRIED);
        spawns.sort_unstable();
    }
    let rated = Vec::from_iter(spawns.into_iter().map(|spawn| (spawn, safety(spawn, true))));
    let best = rated.iter().fold(0.0, |best, (_, safety)| safety.max(best));
    rated.into_iter().filter(|(_, it)| *it >= SAFE_ENOUGH * best).map(|(spawn, _)| spawn).collect()
}
