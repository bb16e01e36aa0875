//! The phase in which each player and character runs its command.

use super::{Tick, health, spawning, weapon};
use crate::sim::player::{PlayerMove, Push};
use crate::sim::{Change, CollisionWorld, EntityId, Event, PlayerInput, State};

/// What the moves leave for later phases.
#[derive(Default)]
pub struct Moves<'a> {
    pub shooters: Vec<&'a PlayerInput>,
    pub pushes: Vec<Push>,
}

pub fn step<'a>(tick: &mut Tick<'_>, inputs: impl Iterator<Item = &'a PlayerInput>) -> Moves<'a> {
    let tuning = &tick.rules.tuning;
    let State { players, bodies, cells, next_spawn, .. } = tick.state;
    let collision = CollisionWorld { map: tick.map, cells };
    let mut moves = Moves::default();
    for input in inputs {
        let id = input.player;
        let Some(player) = players.get_mut(&id) else { continue };
        player.turn(&input.command);
        let extras = tick.extras.entry(id).or_default();
        if !player.is_alive() {
            extras.is_thrown = false;
            if spawning::await_respawn(tuning, collision, player, next_spawn) {
                tick.log.events.push(Event::Respawn { player: id });
            }
            continue;
        }

        let mut player_move = PlayerMove {
            id,
            tuning: &tuning.movement,
            collision,
            bodies,
            is_thrown: &mut extras.is_thrown,
            events: &mut tick.log.events,
            pushes: &mut moves.pushes,
        };
        let fall = player_move.run(player, &input.command);
        for amount in health::hazards(&tuning.health, tick.map, player, fall) {
            tick.log.changes.push(Change::Hurt { victim: id, amount, by: EntityId::Map });
        }
        if weapon::pull_trigger(&tuning.weapon, player, &input.command) {
            moves.shooters.push(input);
        }
    }
    moves
}
