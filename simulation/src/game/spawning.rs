//! Where players and characters start: as a game begins, on joining, and in a new bake of the
//! level.

use glam::Vec3;
use schemas::player::EYE_HEIGHT;
use schemas::world::{MAX_DISTANCE, Marker};

use crate::sim::{Actor, AiState, CollisionWorld, Map, Player, PlayerId, State, bodies};
use crate::tuning::Tuning;

/// A game's first state. It steps every body, to find which are at rest, so it is no work for a tick.
pub fn start(tuning: &Tuning, map: &Map) -> State {
    let mut state = as_placed(tuning, map);
    bodies::sleep_those_at_rest(map, &mut state.bodies);
    state
}

/// Each body where the level places it, and each character at its home.
pub fn as_placed(tuning: &Tuning, map: &Map) -> State {
    let mut state = State::unpopulated(map);
    for (at, character) in map.setup.logic.characters.iter().enumerate() {
        let body =
            at_marker(tuning, state.collision_world(map), &Player::default(), &character.home);
        state.players.insert(Actor::Character(at).id(), body);
        state.minds.push(AiState::default());
    }
    state
}

/// A new player stands at that spawn, whose number wraps round.
pub fn join(tuning: &Tuning, map: &Map, state: &mut State, id: PlayerId, spawn: u32) {
    let player = at_spawn(tuning, state.collision_world(map), &Player::default(), spawn);
    state.players.insert(id, player);
}

/// A new player has its eye at `eye`, or stands on the ground below if the fall would hurt.
pub fn join_at(tuning: &Tuning, map: &Map, state: &mut State, id: PlayerId, eye: Vec3, yaw: f32) {
    let mut feet = eye - Vec3::Z * EYE_HEIGHT;
    if let Some(ground) = map.world.collision.ray(feet, Vec3::NEG_Z, MAX_DISTANCE)
        && ground.distance > tuning.health.safe_fall
        && map.water_at(eye).is_none()
    {
        feet -= Vec3::Z * ground.distance;
    }
    let player = new_life(tuning, state.collision_world(map), &Player::default(), feet, yaw);
    state.players.insert(id, player);
}

/// Carries a game over to a new bake of its level. All but the players and their scores becomes as
/// in `first`, which is that map's [`start`].
pub fn carry_over(tuning: &Tuning, old: &Map, map: &Map, first: State, state: &mut State) {
    let before = std::mem::replace(state, first);
    state.tick = before.tick;
    map.set_clock(&mut state.cells, state.tick);
    for (id, player) in before.players.into_iter().filter(|(id, _)| Actor::of(*id).is_player()) {
        let player = settled(tuning, old, state.collision_world(map), &player);
        let health = player.health.min(tuning.health.full);
        state.players.insert(id, Player { health, ..player });
        if let Some(score) = before.scores.get(&id) {
            state.scores.insert(id, *score);
        }
    }
}

/// The player where it was, or at the first spawn if that place is now inside something.
pub fn settled(
    tuning: &Tuning,
    old: &Map,
    collision: CollisionWorld<'_>,
    player: &Player,
) -> Player {
    player.carried_over(old, collision).unwrap_or_else(|| at_spawn(tuning, collision, player, 0))
}

/// `spawn` wraps round the map's spawns.
pub fn at_spawn(
    tuning: &Tuning,
    collision: CollisionWorld<'_>,
    last: &Player,
    spawn: u32,
) -> Player {
    let spawns = &collision.map.setup.spawns;
    at_marker(tuning, collision, last, &spawns[spawn as usize % spawns.len()])
}

pub fn at_marker(
    tuning: &Tuning,
    collision: CollisionWorld<'_>,
    last: &Player,
    marker: &Marker,
) -> Player {
    new_life(tuning, collision, last, marker.position.into(), marker.yaw)
}

pub fn new_life(
    tuning: &Tuning,
    collision: CollisionWorld<'_>,
    last: &Player,
    feet: Vec3,
    yaw: f32,
) -> Player {
    Player { health: tuning.health.full, ..last.teleported(collision, feet, yaw) }
}
