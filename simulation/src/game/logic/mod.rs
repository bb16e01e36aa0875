//! A level's logic: each tick, sensors look at the state as it is, controllers combine what they
//! find, and actuators act on it. Each role keeps a state of its own type in its node's [`Cell`].

pub mod actuators;
mod controllers;
pub mod sensors;

use std::cell::OnceCell;
use std::sync::Arc;

use controllers::{Counter, Delay};
use schemas::logic::Role;
use sensors::{Timer, Volume};

use super::{Tick, script};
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
    fn of(tick: &Tick<'_>, node: usize) -> Self {
        let inputs = || inputs_of(tick, node);
        let before = &tick.state.cells[node];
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

/// The cell of each of a node's inputs, as that node sees it: a script may drive each output apart.
fn inputs_of<'a>(tick: &'a Tick<'_>, node: usize) -> impl Iterator<Item = Cell> + 'a {
    tick.map.setup.logic.nodes[node].inputs.iter().map(move |input| {
        let cell = tick.state.cells[usize::from(*input)];
        Cell { on: cell.on && tick.rules.scripts.drives(*input, &cell, node as u16), ..cell }
    })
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

    let earlier_changes = tick.log.deferred.len();
    let view = OnceCell::new();
    let bodies = OnceCell::new();
    for (at, node) in nodes.iter().enumerate() {
        let before = tick.state.cells[at];
        let signal = Signal::of(tick, at);
        // Unless its role says otherwise, a node passes its signal on.
        let mut cell = Cell { on: signal.any, was: signal.any, who: signal.who, ..before };
        match node.role {
            Role::Delay { .. } => continue,
            _ if let Some(actuator) = &tick.rules.actuators[at] => {
                actuators::step(tick, at, actuator, signal, &before, &mut cell);
            }
            _ if let Some(index) = tick.rules.scripts.index_of(at) => {
                let inputs = Vec::from_iter(inputs_of(tick, at));
                let view = view.get_or_init(|| Arc::new(tick.view()));
                script::step(tick, index, view, &inputs, &mut cell);
            }
            Role::Sense { sense, .. } => {
                let Some(volume) = Volume::of(tick.state.collision_world(tick.map), at) else {
                    continue;
                };
                cell = volume.sense((at, sense), tick, inputs, &bodies, &before);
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
    tick.log.deferred[earlier_changes..].sort_by_key(actuators::precedence);

    let signals = Vec::from_iter(delays.iter().map(|(at, _)| Signal::of(tick, *at)));
    for (signal, (at, ticks)) in signals.into_iter().zip(delays) {
        let cell = &mut tick.state.cells[at];
        let is_coming = cell.update(|delay: &mut Delay| delay.step(ticks, signal));
        cell.who = if cell.on || is_coming { signal.who | cell.who } else { 0 };
        cell.was = signal.any;
    }
}
