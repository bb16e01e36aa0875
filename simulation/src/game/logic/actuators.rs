//! The actuators that queue a change or an event. Doors and lifts are in `sim/movers.rs`.

use schemas::sections::Actuator;

use super::Signal;
use crate::game::Tick;
use crate::replication::{Codec, Replicated};
use crate::sim::{Cell, Change, Deferred, EntityId, Event, PlayerId, TICKS_PER_SECOND, player_bit};

#[derive(Clone, Default)]
struct Repeater {
    /// Ticks for which its input has been on, within the current second.
    held: u32,
}

impl Replicated for Repeater {
    fn fields(&mut self, codec: &mut impl Codec) {
        codec.exact(&mut self.held);
    }
}

impl Repeater {
    /// Returns whether a second starts.
    fn step(&mut self, signal: Signal) -> bool {
        let is_held = signal.any && !signal.rises;
        self.held = if is_held { self.held.wrapping_add(1) % TICKS_PER_SECOND } else { 0 };
        self.held == 0
    }
}

/// The state of an actuator that plays a Speaker.
#[derive(Clone, Default)]
struct Starts {
    /// How often its input has come on.
    count: u32,
}

impl Replicated for Starts {
    fn fields(&mut self, codec: &mut impl Codec) {
        codec.exact(&mut self.count);
    }
}

pub fn times_started(cell: &Cell) -> u32 {
    cell.load::<Starts>().count
}

/// A key that orders the actuators' changes of one tick, since the nodes' own order comes from their
/// names. Healing comes before hurting, and of two teleports the one to the higher place wins.
pub(super) fn precedence(deferred: &Deferred) -> (u8, [i32; 4]) {
    // Millimetres and thousandths of a newton second are fine enough to tell any two apart.
    let key = |value: glam::Vec4| (value * 1000.0).as_ivec4().to_array();
    let Deferred::Change(change) = *deferred else { return (1, [0; 4]) };
    match change {
        Change::Heal { .. } => (0, [0; 4]),
        Change::Hurt { .. } | Change::Remove(_) => (1, [0; 4]),
        Change::Teleport { to, yaw, .. } => (2, key(glam::vec4(to.z, to.x, to.y, yaw))),
        Change::Push { impulse, .. } => (3, key(impulse.extend(0.0))),
    }
}

pub(super) fn step(
    tick: &mut Tick<'_>,
    node: usize,
    actuator: &Actuator,
    signal: Signal,
    before: &Cell,
    cell: &mut Cell,
) {
    if *actuator == Actuator::Sound {
        return cell.update(|starts: &mut Starts| {
            starts.count = starts.count.wrapping_add(signal.rises.into());
        });
    }
    let second_starts = cell.update(|repeater: &mut Repeater| repeater.step(signal));
    // Whoever is newly among those who set it off gets it at once.
    let newcomers = signal.who & !before.who;
    let each_second = if second_starts { signal.who } else { newcomers };
    let ids = || tick.state.players.keys().copied();
    let players = |set: u64| ids().filter(move |id: &PlayerId| set & player_bit(*id) != 0);
    let log = &mut tick.log;
    match *actuator {
        Actuator::Hurt { health } => {
            for victim in players(each_second) {
                log.defer(Change::Hurt { victim, amount: health, by: EntityId::Map });
            }
        }
        Actuator::Heal { health } => {
            for player in players(each_second) {
                log.defer(Change::Heal { player, amount: health });
            }
        }
        Actuator::Teleport { position, yaw } => {
            for player in players(newcomers) {
                log.defer(Change::Teleport { player, to: position.into(), yaw });
            }
        }
        Actuator::Push { body, impulse } => {
            let index = usize::from(body);
            if signal.rises
                && let Some(state) = tick.state.bodies.get(index)
            {
                let at = state.centre_of_mass(&tick.map.bodies[index]);
                log.defer(Change::Push { body, impulse: impulse.into(), at });
            }
        }
        Actuator::Launch { velocity } => {
            log.launches.extend(players(newcomers).map(|player| (player, velocity.into())));
        }
        Actuator::Sound => {}
        Actuator::Message { .. } => {
            let node = node as u16;
            for player in players(newcomers) {
                log.events.push(Event::Message { node, to: Some(player) });
            }
            if newcomers == 0 && signal.rises {
                log.events.push(Event::Message { node, to: None });
            }
        }
    }
}
