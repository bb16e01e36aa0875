//! Runs systems of any type, with their states kept as bytes.

use std::any::type_name;

use schemas::sections::Mode;
use serde::de::DeserializeOwned;

use super::{Announcement, Display, Game, Goal, Kill, Level, Participant, Request, System, View};
use crate::game::common::MOST_STATE_BYTES;
use crate::game::{GameState, News, Tick, queued_changes};
use crate::sim::{CollisionWorld, PlayerId, TICKS_PER_SECOND};

const MOST_SYSTEMS: usize = 64;
const MOST_EVENT_BYTES: usize = 200;
/// A system that keeps failing is named once in so many ticks.
const COMPLAINT_TICKS: u64 = 60 * TICKS_PER_SECOND as u64;

type Starter = fn(&Level<'_>) -> Result<Box<dyn Running>, String>;

/// The systems that a game adds to those of a level's mode, in the order in which they run.
#[derive(Clone, Default)]
pub struct Systems {
    added: Vec<(&'static str, Starter)>,
    mode: Option<Mode>,
}

impl Systems {
    pub fn new() -> Self {
        Self::default()
    }

    /// # Panics
    /// Past 64 systems.
    pub fn with<S: System>(mut self) -> Self {
        assert!(self.added.len() < MOST_SYSTEMS, "a game has at most {MOST_SYSTEMS} systems");
        self.added.push((type_name::<S>(), |level| match S::new(level) {
            Ok(system) => Ok(Box::new(system)),
            Err(error) => Err(format!("The system {} cannot play: {error}", type_name::<S>())),
        }));
        self
    }

    /// Plays that mode in place of a level's own, in each level that has what it needs.
    #[doc(hidden)]
    pub fn in_mode(self, mode: Option<Mode>) -> Self {
        Self { mode, ..self }
    }

    #[doc(hidden)]
    pub fn mode(&self) -> Option<Mode> {
        self.mode
    }

    /// A hash of their names, by which a client knows a server that plays its game. None gives 0.
    #[doc(hidden)]
    pub fn signature(&self) -> i32 {
        let names = self.added.iter().flat_map(|(name, _)| name.bytes());
        names.fold(0, |hash: i32, byte| hash.wrapping_mul(31).wrapping_add(byte.into()))
    }

    pub(in crate::game) fn start<'a>(
        &'a self,
        level: &'a Level<'_>,
    ) -> impl Iterator<Item = Result<Box<dyn Running>, String>> + 'a {
        self.added.iter().map(move |(_, start)| start(level))
    }
}

/// What each system's tick is given.
pub struct Surroundings<'a> {
    view: &'a View,
    collision: CollisionWorld<'a>,
    kills: &'a [Kill],
}

/// A [`System`] with its types erased.
pub trait Running: Send + Sync {
    /// After an error, the state is as it was and nothing is requested.
    fn tick(
        &self,
        index: u8,
        state: &mut Vec<u8>,
        around: &Surroundings<'_>,
    ) -> Result<Vec<Request>, String>;
    fn show(&self, state: &[u8], view: &View, display: &mut Display);
    fn react(&self, event: &[u8], view: &View) -> Option<Announcement>;
    fn goal(&self, state: &[u8], view: &View, bot: &Participant) -> Option<Goal>;
}

fn decoded<T: Default + DeserializeOwned>(bytes: &[u8]) -> T {
    postcard::from_bytes(bytes).unwrap_or_default()
}

fn encoded<S>(value: &impl serde::Serialize, what: &str, most: usize) -> Result<Vec<u8>, String> {
    let fault = match postcard::to_allocvec(value) {
        Ok(bytes) if bytes.len() <= most => return Ok(bytes),
        Ok(bytes) => format!("takes {} bytes, and the most is {most}", bytes.len()),
        Err(error) => format!("cannot be sent: {error}"),
    };
    Err(format!("The system {} stands still: its {what} {fault}", type_name::<S>()))
}

impl<S: System> Running for S {
    fn tick(
        &self,
        index: u8,
        bytes: &mut Vec<u8>,
        &Surroundings { view, collision, kills }: &Surroundings<'_>,
    ) -> Result<Vec<Request>, String> {
        let mut state = decoded(bytes);
        let mut game = Game { view, collision, kills, requests: Vec::new(), events: Vec::new() };
        System::tick(self, &mut state, &mut game);
        for event in &game.events {
            let bytes = encoded::<S>(event, "event", MOST_EVENT_BYTES)?;
            game.requests.push(Request::Tell(News::Emitted { system: index, bytes }));
        }
        *bytes = encoded::<S>(&state, "state", MOST_STATE_BYTES)?;
        Ok(game.requests)
    }

    fn show(&self, state: &[u8], view: &View, display: &mut Display) {
        System::show(self, &decoded(state), view, display);
    }

    fn react(&self, event: &[u8], view: &View) -> Option<Announcement> {
        System::react(self, postcard::from_bytes(event).ok()?, view)
    }

    fn goal(&self, state: &[u8], view: &View, bot: &Participant) -> Option<Goal> {
        System::goal(self, &decoded(state), view, bot)
    }
}

/// The phase in which each system runs. One sees what those before it have done.
pub fn step(tick: &mut Tick<'_>) {
    for (system, index) in tick.rules.systems.iter().zip(0u8..) {
        let kills = Vec::from_iter(tick.news.iter().filter_map(|news| match *news {
            News::Killed { victim, by, .. } => Some(Kill { victim, killer: by }),
            _ => None,
        }));
        let view = tick.view();
        let collision = tick.state.collision_world(tick.map);
        let around = Surroundings { view: &view, collision, kills: &kills };
        let state = &mut tick.common.memories[usize::from(index)];
        match system.as_ref().map_err(String::clone).and_then(|it| it.tick(index, state, &around)) {
            Ok(requests) => {
                for request in requests {
                    request.grant(tick);
                }
                queued_changes::apply(tick);
            }
            Err(why) if tick.state.tick % COMPLAINT_TICKS == 1 => {
                tick.news.push(News::Stopped(why))
            }
            Err(_) => {}
        }
    }
}

impl GameState {
    fn running(&self) -> impl DoubleEndedIterator<Item = (&dyn Running, &[u8])> {
        let all = self.rules.systems.iter().zip(&self.common.memories);
        all.filter_map(|(system, state)| Some((&**system.as_ref().ok()?, state.as_slice())))
    }

    pub fn display(&self, view: &View) -> Display {
        let mut display = Display::default();
        for (system, state) in self.running() {
            system.show(state, view, &mut display);
        }
        display
    }

    /// What a player is told of a [`News::Emitted`].
    pub fn reaction(&self, view: &View, system: u8, event: &[u8]) -> Option<Announcement> {
        self.rules.systems.get(usize::from(system))?.as_ref().ok()?.react(event, view)
    }

    /// The last system that has one for the bot decides, so a game's own overrule the mode's.
    pub(in crate::game) fn goal_of(&self, view: &View, bot: PlayerId) -> Option<Goal> {
        let bot = view.player(bot)?;
        self.running().rev().find_map(|(system, state)| system.goal(state, view, bot))
    }
}
