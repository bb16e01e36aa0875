//! Controllers that are Rhai scripts. A script keeps nothing itself: its variables are bytes of the
//! game's state, so it is sent, predicted and replayed as all else is.

mod functions;
mod program;
mod sandbox;
mod variables;

use std::sync::Arc;

use functions::{Call, Ports};
use program::Program;
pub use program::{Needs, ScriptError};
use schemas::logic::{MAX_TEXT, Node};
use schemas::sections;

use super::systems::View;
use super::{GameState, News, Tick};
use crate::replication::{Codec, Replicated};
use crate::sim::{Cell, Map};

/// The most operations of one script in a tick.
const MOST_OPERATIONS: u64 = 8000;
/// The most of all of a level's scripts together, which they share evenly.
const LEVEL_OPERATIONS: u64 = 64_000;

#[derive(Default)]
pub struct Scripts(Vec<Script>);

struct Script {
    node: u16,
    ports: Arc<Ports>,
    /// Only a file that no bake wrote has one that does not compile.
    program: Result<Program, ScriptError>,
}

/// What a script's node keeps in its cell. `Cell::inside` has a bit for each output that is on.
#[derive(Clone, Default)]
struct Status {
    /// A bit for each input that was on in the last tick.
    inputs: u32,
    is_stopped: bool,
}

impl Replicated for Status {
    fn fields(&mut self, codec: &mut impl Codec) {
        codec.exact(&mut self.inputs);
        codec.exact(&mut self.is_stopped);
    }
}

impl Scripts {
    pub(super) fn of(map: &Map) -> Self {
        let stored = map.world.unpacked::<sections::Scripts>().unwrap_or_default().0;
        let nodes = &map.setup.logic.nodes;
        let known = stored.iter().filter(|script| usize::from(script.node) < nodes.len());
        Self(known.map(|script| Script::new(script, nodes, stored.len())).collect())
    }

    pub(super) fn count(&self) -> usize {
        self.0.len()
    }

    pub(super) fn index_of(&self, node: usize) -> Option<usize> {
        self.0.iter().position(|script| usize::from(script.node) == node)
    }

    /// Whether a node that is on, and has this cell, is on for one of its listeners.
    pub(super) fn drives(&self, node: u16, cell: &Cell, listener: u16) -> bool {
        let script = self.0.iter().find(|script| script.node == node);
        let port = script.and_then(|script| script.ports.output_of(listener));
        port.is_none_or(|port| cell.inside >> port & 1 == 1)
    }
}

impl Script {
    fn new(script: &sections::Script, nodes: &[Node], count: usize) -> Self {
        let ports = Arc::new(Ports::of(nodes, script.node));
        let budget = MOST_OPERATIONS.min(LEVEL_OPERATIONS / count as u64);
        Self { node: script.node, program: Program::compile(&script.source, &ports, budget), ports }
    }
}

/// Runs one script. `cell` comes with its inputs' signal, and leaves with the script's.
pub(super) fn step(
    tick: &mut Tick<'_>,
    index: usize,
    view: &Arc<View>,
    inputs: &[Cell],
    cell: &mut Cell,
) {
    let script = &tick.rules.scripts.0[index];
    let mut status: Status = cell.load();
    let who = cell.who;
    *cell = Cell { counts: cell.counts, ..Cell::default() };
    if status.is_stopped {
        return;
    }
    let call = Call::new(view.clone(), script.ports.clone(), inputs, status.inputs);
    status.inputs = call.inputs_on();
    let memory = &mut tick.common.memories[tick.rules.systems.len() + index];
    match script.program.as_ref().map_err(Clone::clone).and_then(|it| it.run(memory, call)) {
        Ok(effects) => {
            cell.on = effects.outputs != 0;
            cell.inside = effects.outputs;
            cell.who = if cell.on { effects.affected.unwrap_or(who) } else { 0 };
            for request in effects.requests {
                request.grant(tick);
            }
        }
        Err(error) => {
            status.is_stopped = true;
            let name = &tick.map.setup.logic.nodes[usize::from(script.node)].name;
            let mut text = format!("The script \"{name:.40}\" was stopped: {error}");
            text.truncate(text.floor_char_boundary(MAX_TEXT));
            tick.news.push(News::Stopped(text));
        }
    }
    cell.store(&status);
}

/// Compiles each of a level's scripts, and runs it once with nobody in the level and nothing on.
pub fn check(map: &Map) -> Vec<(u16, Result<Needs, ScriptError>)> {
    let game = GameState::new(map);
    let view = Arc::new(game.view_of(std::iter::empty()));
    let tried = |script: &Script| {
        let program = script.program.as_ref().map_err(Clone::clone)?;
        let inputs = map.setup.logic.nodes[usize::from(script.node)].inputs.len();
        let call = Call::new(view.clone(), script.ports.clone(), &vec![Cell::default(); inputs], 0);
        program.run(&mut Vec::new(), call)?;
        Ok(program.needs)
    };
    game.rules.scripts.0.iter().map(|script| (script.node, tried(script))).collect()
}
