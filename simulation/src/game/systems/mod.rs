//! The interface through which a game adds rules of its own. The built-in modes use it too.

mod actions;
mod display;
mod level;
mod running;
mod view;

pub(super) use actions::Request;
pub use actions::{Game, Kill};
pub use display::{Announcement, Display, Marker, Placement};
pub use level::{Entity, Level, LevelError};
pub use running::Systems;
pub(super) use running::{Running, step};
use serde::Serialize;
use serde::de::DeserializeOwned;
pub(super) use view::Aim;
pub use view::{Goal, Participant, View};

/// Rules that are played on top of the game. The value itself is what never changes while a level
/// is played, and all that does is its [`State`](Self::State).
///
/// The server runs it, and each client runs it ahead to predict its own player. So
/// [`tick`](Self::tick) must give the same result on every machine: no clock, chance or hash map's
/// order, and `libm` for trigonometry.
pub trait System: Sized + Send + Sync + 'static {
    /// Sent to every client, and reset as each match starts. It may take up to 4000 bytes.
    type State: Default + Serialize + DeserializeOwned;
    /// Sent once to every client, for [`react`](Self::react). It may take up to 200 bytes.
    type Event: Serialize + DeserializeOwned;

    /// Reads what it needs of a level, as that is loaded.
    fn new(level: &Level<'_>) -> Result<Self, LevelError>;

    /// Runs 60 times a second, after everything has moved and all damage is done.
    fn tick(&self, state: &mut Self::State, game: &mut Game<'_, Self::Event>);

    /// Says what a player sees of the state, in each frame.
    fn show(&self, _state: &Self::State, _view: &View, _display: &mut Display) {}

    /// Says what a player is told of an event.
    fn react(&self, _event: Self::Event, _view: &View) -> Option<Announcement> {
        None
    }

    /// Says where a bot should go. With none, it roams and fights.
    fn goal(&self, _state: &Self::State, _view: &View, _bot: &Participant) -> Option<Goal> {
        None
    }
}
