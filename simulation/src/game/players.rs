//! The phase in which each player and character runs its command.

use super::arms::{self, Shot};
use super::{Phase, Tick, health, respawning};
use crate::sim::player::{PlayerMove, Push};
use crate::sim::{Actor, Change, CollisionWorld, EntityId, PlayerInput, State};

/// What the moves leave for later phases.
#[derive(Default)]
pub struct Moves<'a> {
    pub shots: Vec<Shot<'a>>,
    pub pushes: Vec<Push>,
}

pub fn step<'a>(tick: &mut Tick<'_>, inputs: impl Iterator<Item = &'a PlayerInput>) -> Moves<'a> {
    let mut moves = Moves::default();
    for input in inputs {
        let Some(player) = tick.state.players.get_mut(&input.player) else { continue };
        player.turn(&input.command);
        if player.is_alive() {
            move_one(tick, input, &mut moves.pushes);
            moves.shots.extend(handle_weapon(tick, input));
        } else {
            respawning::wait(tick, input.player);
        }
    }
    moves
}

fn move_one(tick: &mut Tick<'_>, input: &PlayerInput, pushes: &mut Vec<Push>) {
    let id = input.player;
    let tuning = &tick.rules.tuning;
    let State { players, bodies, cells, .. } = tick.state;
    let Some(player) = players.get_mut(&id) else { return };
    let mut player_move = PlayerMove {
        id,
        tuning: &tuning.movement,
        collision: CollisionWorld { map: tick.map, cells },
        bodies,
        is_thrown: &mut tick.extras.entry(id).or_default().is_thrown,
        events: &mut tick.log.events,
        pushes,
    };
    let fall = player_move.run(player, &input.command);
    for amount in health::hazards(&tuning.health, tick.map, player, fall) {
        tick.log.defer(Change::Hurt { victim: id, amount, by: EntityId::Map });
    }
}

fn handle_weapon<'a>(tick: &mut Tick<'_>, input: &'a PlayerInput) -> Option<Shot<'a>> {
    let weapons = &tick.rules.tuning.weapons;
    let player = tick.state.players.get_mut(&input.player)?;
    let extras = tick.extras.entry(input.player).or_default();
    // A character has the rifle, and never runs out.
    let is_player = Actor::of(input.player).is_player();
    let ready =
        if is_player { extras.inventory.step(weapons, input.command.buttons) } else { Some(0) };
    let ready = ready.filter(|_| tick.common.standing.phase != Phase::Over);
    if !arms::pull_trigger(ready.map(|slot| &weapons[slot]), player, &input.command) {
        return None;
    }
    let slot = ready?;
    if is_player {
        extras.inventory.spend_round(weapons, slot);
    }
    if weapons[slot].spread > 0.0 {
        extras.shots = extras.shots.wrapping_add(1);
    }
    Some(Shot { input, weapon: slot as u8, seed: extras.shots })
}
