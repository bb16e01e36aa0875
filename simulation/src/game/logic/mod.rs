//! A level's logic: each tick, sensors look at the state as it is, controllers combine what they
//! find, and actuators act on it. Each role keeps a state of its own type in its node's [`Cell`].

pub mod actuators;
mod controllers;
pub mod sensors;

use std::cell::OnceCell;

use controllers::{Counter, Delay};
use schemas::logic::{Node, Role};
use sensors::{Timer, Volume};

use super::Tick;
use crate::sim::{Cell, PlayerInput};

/// A node's inputs, taken together.
#[derive(Clone, Copy)]
struct Signal {
    any: bool,
    all: bool,
    /// Whether `any` has just come on.
    rises: bool,
    /// Whether `any` has just gone off.
    falls: bool,
    /// A bit for each player who set off an input that is on.
    who: u64,
}

impl Signal {
    fn of(node: &Node, cells: &[Cell], before: &Cell) -> Self {
        let inputs = || node.inputs.iter().map(|input| &cells[usize::from(*input)]);
        let any = inputs().any(|input| input.on);
        Self {
            any,
            all: any && inputs().all(|input| input.on),
            rises: any && !before.was,
            falls: !any && before.was,
            who: inputs().filter(|input| input.on).fold(0, |who, input| who | input.who),
        }
    }
}

/// One pass settles every signal, since the nodes come after their inputs. Only a delay may come
/// before them, so the delays give their signals first and read their inputs last.
pub(super) fn step(tick: &mut Tick<'_>, inputs: &[PlayerInput]) {
    let nodes = &tick.map.setup.logic.nodes;
    let mut delays = Vec::new();
    for (at, node) in nodes.iter().enumerate() {
        if let Role::Delay { ticks } = node.role {
            let cell = &mut tick.state.cells[at];
            cell.on = cell.load::<Delay>().is_on(cell);
            delays.push((at, ticks));
        }
    }

    let earlier_changes = tick.log.changes.len();
    let bodies = OnceCell::new();
    for (at, node) in nodes.iter().enumerate() {
        let before = tick.state.cells[at];
        let signal = Signal::of(node, &tick.state.cells, &before);
        // Unless its role says otherwise, a node passes its signal on.
        let mut cell = Cell { on: signal.any, was: signal.any, who: signal.who, ..before };
        match node.role {
            Role::Delay { .. } => continue,
            _ if let Some(actuator) = &tick.rules.actuators[at] => {
                actuators::step(tick, at, actuator, signal, &before, &mut cell);
            }
            Role::Sense { sense, .. } => {
                let Some(volume) = Volume::of(tick.state.collision_world(tick.map), at) else {
                    continue;
                };
                cell = volume.sense(sense, tick, inputs, &bodies, &before);
                sensors::work(&mut cell, tick.worked.contains(&(at as u16)), tick.state, &before);
            }
            Role::Timer { ticks } => cell.on = cell.update(|timer: &mut Timer| timer.step(ticks)),
            Role::And => cell.on = signal.all,
            Role::Not => cell.on = !signal.any,
            Role::Once => {
                let count = cell.update(|counter: &mut Counter| counter.step(signal));
                cell.on = signal.any && count == 1;
            }
            Role::Count { pulses } => {
                cell.on = cell.update(|counter: &mut Counter| counter.step(signal)) >= pulses;
            }
            // `Or`, and `Move`, whose mover follows its signal in a later phase.
            _ => {}
        }
        tick.state.cells[at] = cell;
    }
    tick.log.changes[earlier_changes..].sort_by_key(actuators::precedence);

    let cells = &mut tick.state.cells;
    let signals = delays.iter().map(|(at, _)| Signal::of(&nodes[*at], cells, &cells[*at]));
    for (signal, (at, ticks)) in Vec::from_iter(signals).into_iter().zip(delays) {
        let cell = &mut cells[at];
        let is_coming = cell.update(|delay: &mut Delay| delay.step(ticks, signal));
        cell.who = if cell.on || is_coming { signal.who | cell.who } else { 0 };
        cell.was = signal.any;
    }
}
