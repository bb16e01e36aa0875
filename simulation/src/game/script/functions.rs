//! The functions through which a script reads its inputs and the game, and acts on them.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rhai::{Array, Dynamic, FuncRegistration, Module, NativeCallContext};
use schemas::logic::{MAX_TEXT, Node};
use schemas::sections::Team;
use schemas::text::slip_for;

use super::sandbox::{Fallible, add};
use crate::game::systems::{Participant, Request, View};
use crate::game::{News, Phase, Winner};
use crate::sim::{Cell, FIRST_CHARACTER, PlayerId, player_bit};

/// The functions whose first argument may name an input.
pub const READ_INPUTS: [&str; 4] = ["input", "rose", "fell", "who"];
/// Those that do nothing in a level with no mode.
pub const NEED_A_MATCH: [&str; 2] = ["add_score", "end_match"];
/// The most outputs that can be driven apart. Any more are on while any is.
const MOST_OUTPUTS: usize = u64::BITS as usize;
/// The most inputs that are told apart. A bake gives a node four.
const MOST_INPUTS: usize = u32::BITS as usize;

/// The names of the objects that a script listens to, and of those that listen to it.
pub struct Ports {
    inputs: Vec<String>,
    outputs: Vec<(u16, String)>,
}

/// One run of a script.
#[derive(Clone)]
pub struct Call {
    view: Arc<View>,
    ports: Arc<Ports>,
    inputs: Vec<Input>,
    effects: Arc<Mutex<Effects>>,
}

#[derive(Clone, Copy)]
struct Input {
    is_on: bool,
    was_on: bool,
    who: u64,
}

/// What a run has asked for.
#[derive(Default)]
pub struct Effects {
    /// A bit for each output that is on.
    pub outputs: u64,
    /// The players that its outputs act on, if it has named any.
    pub affected: Option<u64>,
    pub requests: Vec<Request>,
}

impl Ports {
    pub fn of(nodes: &[Node], script: u16) -> Self {
        let name = |node: &Node| node.name.clone();
        let inputs = nodes[usize::from(script)].inputs.iter().take(MOST_INPUTS);
        let listeners = nodes.iter().zip(0..).filter(|(node, _)| node.inputs.contains(&script));
        Self {
            inputs: inputs.map(|input| name(&nodes[usize::from(*input)])).collect(),
            outputs: listeners.take(MOST_OUTPUTS).map(|(node, at)| (at, name(node))).collect(),
        }
    }

    pub fn output_of(&self, listener: u16) -> Option<usize> {
        self.outputs.iter().position(|(node, _)| *node == listener)
    }

    pub fn inputs_named(&self, name: &str) -> Result<u64, String> {
        find("input", name, self.inputs.iter().map(String::as_str))
    }

    pub fn outputs_named(&self, name: &str) -> Result<u64, String> {
        find("output", name, self.outputs.iter().map(|(_, name)| name.as_str()))
    }
}

/// A bit for each that has the name. One in a prefab has it with its instance's, or without.
fn find<'a>(
    what: &str,
    name: &str,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Result<u64, String> {
    let is_it = |each: &str| {
        each.strip_suffix(name).is_some_and(|before| before.is_empty() || before.ends_with('/'))
    };
    let found = names.clone().enumerate().filter(|(_, each)| is_it(each));
    found.map(|(at, _)| 1 << at).reduce(|all, bit| all | bit).ok_or_else(|| {
        let names = names.map(|each| each.rsplit('/').next().unwrap_or(each));
        let known = Vec::from_iter(names.clone().take(8).map(|name| format!("\"{name}\"")));
        match slip_for(name, names) {
            Some(meant) => format!("it has no {what} \"{name}\". Did you mean \"{meant}\"?"),
            None if known.is_empty() => format!("it has no {what} \"{name}\", nor any other"),
            None => format!("it has no {what} \"{name}\", only {}", known.join(", ")),
        }
    })
}

impl Call {
    /// `were_on` has a bit for each input, as [`Self::inputs_on`] gave it in the last tick.
    pub fn new(view: Arc<View>, ports: Arc<Ports>, cells: &[Cell], were_on: u32) -> Self {
        let inputs = cells.iter().take(MOST_INPUTS).enumerate().map(|(at, cell)| Input {
            is_on: cell.on,
            was_on: were_on >> at & 1 == 1,
            who: if cell.on { cell.who } else { 0 },
        });
        Self { view, ports, inputs: inputs.collect(), effects: Arc::default() }
    }

    pub fn inputs_on(&self) -> u32 {
        self.inputs.iter().rev().fold(0, |all, input| all << 1 | u32::from(input.is_on))
    }

    pub fn effects(&self) -> MutexGuard<'_, Effects> {
        self.effects.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn request(&self, request: Request) {
        self.effects().requests.push(request);
    }

    fn inputs_named(&self, name: &str) -> Fallible<Vec<Input>> {
        let named = self.ports.inputs_named(name)?;
        let inputs = self.inputs.iter().enumerate().filter(|(at, _)| named >> at & 1 == 1);
        Ok(inputs.map(|(_, input)| *input).collect())
    }

    fn player(&self, id: i32) -> Option<&Participant> {
        self.view.player(id.try_into().ok()?)
    }
}

fn with_call<T>(
    context: &NativeCallContext<'_>,
    act: impl FnOnce(&Call) -> Fallible<T>,
) -> Fallible<T> {
    let call = context.tag().and_then(|tag| tag.read_lock::<Call>());
    act(&*call.ok_or_else(|| format!("{} can be called only within tick", context.fn_name()))?)
}

pub fn team_named(name: &str) -> Result<Team, String> {
    Team::named(name)
        .ok_or_else(|| format!("there is no team \"{name}\", only \"red\" and \"blue\""))
}

fn player_id(id: i32) -> Fallible<PlayerId> {
    let id = PlayerId::try_from(id).ok().filter(|id| *id < FIRST_CHARACTER);
    Ok(id.ok_or("a player is a number from 0 to 63")?)
}

/// Adds a function that is given the [`Call`] before its own arguments.
macro_rules! offer {
    ($module:expr, $name:expr, |$call:ident $(, $argument:ident: $type:ty)*| $body:expr) => {
        add!($module, $name, move |context: NativeCallContext<'_> $(, $argument: $type)*| {
            with_call(&context, |$call| Ok($body))
        })
    };
}

pub fn add(module: &mut Module) {
    add_signals(module);
    add_readings(module);
    add_actions(module);
}

fn add_signals(module: &mut Module) {
    type Test = fn(&Input) -> bool;
    let tests: [(&str, Test); 3] = [
        ("input", |it| it.is_on),
        ("rose", |it| it.is_on && !it.was_on),
        ("fell", |it| !it.is_on && it.was_on),
    ];
    for (name, test) in tests {
        offer!(module, name, |call| call.inputs.iter().any(test));
        offer!(module, name, |call, name: &str| call.inputs_named(name)?.iter().any(test));
    }
    fn who(inputs: &[Input]) -> Array {
        let set = inputs.iter().fold(0, |set, input| set | input.who);
        (0..u64::BITS as i32).filter(|id| set >> id & 1 == 1).map(Dynamic::from).collect()
    }
    offer!(module, "who", |call| who(&call.inputs));
    offer!(module, "who", |call, name: &str| who(&call.inputs_named(name)?));

    offer!(module, "output", |call, on: bool| call.effects().outputs = if on { !0 } else { 0 });
    offer!(module, "output", |call, name: &str, on: bool| {
        let ports = call.ports.outputs_named(name)?;
        let outputs = &mut call.effects().outputs;
        *outputs = if on { *outputs | ports } else { *outputs & !ports };
    });
    offer!(module, "affect", |call, id: i32| {
        *call.effects().affected.get_or_insert(0) |= player_bit(player_id(id)?);
    });
}

fn add_readings(module: &mut Module) {
    offer!(module, "time", |call| call.view.seconds());
    offer!(module, "is_playing", |call| call.view.phase() == Phase::Playing);
    offer!(module, "players", |call| {
        Array::from_iter(call.view.players().iter().map(|it| i32::from(it.id).into()))
    });
    offer!(module, "team", |call, id: i32| {
        call.player(id).and_then(|it| it.team).map_or("", Team::name)
    });
    offer!(module, "health", |call, id: i32| call.player(id).map_or(0, |it| i32::from(it.health)));
    offer!(module, "position", |call, id: i32| {
        let feet = call.player(id).map(|it| it.feet).unwrap_or_default();
        Array::from(feet.to_array().map(Dynamic::from))
    });
    offer!(module, "score", |call, id: i32| call.player(id).map_or(0, |it| it.score));
    offer!(module, "score", |call, team: &str| call.view.team_score(team_named(team)?));
}

fn add_actions(module: &mut Module) {
    offer!(module, "add_score", |call, id: i32, points: i32| {
        call.request(Request::ScorePlayer(player_id(id)?, points));
    });
    offer!(module, "add_score", |call, team: &str, points: i32| {
        call.request(Request::ScoreTeam(team_named(team)?, points));
    });
    offer!(module, "end_match", |call| call.request(Request::EndMatch(None)));
    offer!(module, "end_match", |call, id: i32| {
        call.request(Request::EndMatch(Some(Winner::Player(player_id(id)?))));
    });
    offer!(module, "end_match", |call, team: &str| {
        call.request(Request::EndMatch(Some(Winner::Team(team_named(team)?))));
    });
    offer!(module, "announce", |call, text: &str| {
        let text = text[..text.floor_char_boundary(MAX_TEXT)].to_owned();
        // Only the last of a tick could be read.
        call.effects().requests.retain(|request| !matches!(request, Request::Tell(_)));
        call.request(Request::Tell(News::Announced(text)));
    });
}
