//! A level's logic: each tick, sensors look at the state as it is, controllers combine what they
//! find, and actuators act on it.

pub mod characters;
pub mod movers;
mod replies;
mod sensors;

use glam::Vec3;
use schemas::logic::{Node, Role};
use schemas::player::RADIUS;

use super::event::Log;
use super::player::FULL_HEALTH;
use super::{Change, EntityId, Event, Map, PlayerId, PlayerInput, State, TICKS_PER_SECOND};
use crate::replication::{self, Codec, Replicated};

/// How near a player's middle must come to a pickup, in metres.
const PICKUP_REACH: f32 = 0.7;

/// All that one node or one pickup remembers.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cell {
    pub on: bool,
    /// Whether its input was on.
    was: bool,
    /// Ticks or pulses, as its role has it.
    pub counts: [u32; 2],
    /// A bit for each player who set it off, and for each who is in its volume.
    who: u64,
    inside: u64,
}

impl Cell {
    pub const WORDS: usize = 7;

    pub fn to_words(&self) -> [i32; Self::WORDS] {
        replication::encode(self)
    }

    pub fn from_words(words: [i32; Self::WORDS]) -> Self {
        replication::decoded(&words)
    }
}

impl Replicated for Cell {
    fn fields(&mut self, codec: &mut impl Codec) {
        for count in &mut self.counts {
            codec.exact(count);
        }
        codec.flags([&mut self.on, &mut self.was]);
        // The upper halves come last, since they are zero with up to 32 players.
        for shift in [0, 32] {
            codec.half(&mut self.who, shift);
            codec.half(&mut self.inside, shift);
        }
    }
}

/// Characters have none.
fn bit(player: PlayerId) -> u64 {
    1u64.checked_shl(player.into()).unwrap_or(0)
}

pub(super) fn step(map: &Map, state: &mut State, inputs: &[PlayerInput], log: &mut Log) {
    let logic = &map.setup.logic;
    for (at, node) in logic.nodes.iter().enumerate() {
        let before = state.cells[at];
        let signals = node.inputs.iter().map(|input| state.cells[usize::from(*input)]);
        let any = signals.clone().any(|input| input.on);
        let all = !node.inputs.is_empty() && signals.clone().all(|input| input.on);
        let who = signals.filter(|input| input.on).fold(0, |who, input| who | input.who);
        let rises = any && !before.was;
        let [a, b] = before.counts;
        let mut cell = Cell { on: any, was: any, who, ..before };
        match node.role {
            Role::Sense { sense, volume, mover } => {
                cell =
                    sensors::sense(map, state, inputs, &log.events, (sense, volume, mover), before)
            }
            Role::Timer { ticks } => {
                cell.counts[0] = a.wrapping_add(1) % ticks;
                cell.on = cell.counts[0] == 0;
            }
            Role::And => cell.on = all,
            Role::Or => {}
            Role::Not => cell.on = !any,
            Role::Once | Role::Count { .. } => {
                let pulses = a.saturating_add(rises.into());
                cell.counts[0] = pulses;
                cell.on = if let Role::Count { pulses: wanted } = node.role {
                    pulses >= wanted
                } else {
                    any && pulses == 1
                };
            }
            Role::Delay { ticks } => {
                // Ticks until it rises, and until it falls. Pulses that overlap become one.
                let counts = [
                    if rises && a == 0 { ticks } else { a.saturating_sub(1) },
                    if any {
                        0
                    } else if before.was {
                        ticks
                    } else {
                        b.saturating_sub(1)
                    },
                ];
                let on = a == 1 || before.on && b != 1;
                cell = Cell {
                    on,
                    counts,
                    who: if on || counts[0] > 0 { who | before.who } else { 0 },
                    ..cell
                };
            }
            Role::Move { mover } => cell.counts = movers::step(map, state, (at, mover.into()), any),
            _ => {
                // Whoever is newly among those who set it off gets it at once, and all each second.
                cell.counts[0] =
                    if any && !rises { a.wrapping_add(1) % TICKS_PER_SECOND } else { 0 };
                let repeats = matches!(node.role, Role::Hurt { .. } | Role::Heal { .. })
                    && cell.counts[0] == 0;
                act(
                    map,
                    state,
                    (at, node),
                    rises,
                    if repeats { who } else { who & !before.who },
                    log,
                );
            }
        }
        state.cells[at] = cell;
    }
    for (pickup, cell) in logic.pickups.iter().zip(&mut state.cells[logic.nodes.len()..]) {
        cell.counts[0] = cell.counts[0].saturating_sub(1);
        let reaches = |feet: Vec3, height: f32| {
            let at = Vec3::from(pickup.position);
            at.distance(feet.with_z(at.z.max(feet.z).min(feet.z + height))) < PICKUP_REACH + RADIUS
        };
        let mut hurt = state
            .players
            .iter()
            .filter(|(id, each)| bit(**id) != 0 && (1..FULL_HEALTH).contains(&each.health));
        if let Some((player, _)) =
            hurt.find(|(_, each)| cell.counts[0] == 0 && reaches(each.feet, each.height()))
        {
            cell.counts[0] = pickup.ticks;
            log.changes.push(Change::Heal { player: *player, amount: pickup.health });
        }
    }
}

fn act(map: &Map, state: &State, (at, node): (usize, &Node), rises: bool, who: u64, log: &mut Log) {
    let players = state.players.keys().copied().filter(|id| who & bit(*id) != 0);
    match node.role {
        Role::Hurt { health } => log.changes.extend(players.map(|victim| Change::Hurt {
            victim,
            amount: health,
            by: EntityId::Map,
        })),
        Role::Heal { health } => {
            log.changes.extend(players.map(|player| Change::Heal { player, amount: health }))
        }
        Role::Teleport { position, yaw } => log
            .changes
            .extend(players.map(|player| Change::Teleport { player, to: position.into(), yaw })),
        Role::Push { body, impulse } if rises => {
            let at = state.bodies[usize::from(body)].centre_of_mass(&map.bodies[usize::from(body)]);
            log.changes.push(Change::Push { body, impulse: impulse.into(), at });
        }
        Role::Message { .. } if who != 0 => {
            log.events.extend(players.map(|to| Event::Message { node: at as u16, to: Some(to) }))
        }
        Role::Message { .. } if rises => {
            log.events.push(Event::Message { node: at as u16, to: None })
        }
        _ => {}
    }
}
