//! A map that is ready to play, with the names by which a client finds its files.

use std::sync::Arc;

use crate::net::records::LevelId;
use crate::sim::Map;

/// What a server plays.
#[derive(Clone)]
pub struct Level {
    pub name: String,
    pub map: Arc<Map>,
    /// The render archive's hash, only so that a client can be told which file it lacks.
    pub render: schemas::Hash,
}

impl Level {
    pub fn id(&self) -> LevelId {
        LevelId { world: self.map.world.hash(), render: self.render }
    }
}
