//! What stays the same while a map is played.

use schemas::sections::{Actuator, Entities, MatchRules, Team};

use super::modes;
use super::script::Scripts;
use super::systems::{Level, Running, Systems};
use crate::sim::Map;
use crate::tuning::{self, Tuning};

pub struct Rules {
    pub tuning: Tuning,
    /// For each of the logic's nodes, the actuator that it is.
    pub actuators: Vec<Option<Actuator>>,
    /// With none, the game is one endless fight.
    pub matches: Option<MatchRules>,
    /// For each of the logic's nodes, the only team that sets it off.
    pub sensor_teams: Vec<Option<Team>>,
    /// The mode's own, and then the game's. One that could not start says why.
    pub systems: Vec<Result<Box<dyn Running>, String>>,
    /// What the game's own were made from.
    pub added: Systems,
    pub scripts: Scripts,
}

impl Rules {
    pub fn new(map: &Map, added: &Systems) -> Self {
        let matches = modes::rules(map, added.mode());
        let entities: Entities = map.world.unpacked().unwrap_or_default();
        let level = Level::new(&entities, matches.as_ref());
        let built_in = matches.as_ref().map(|it| modes::systems(it.mode)).unwrap_or_default();
        let team_of_sensor = |node| Team::of(&matches.as_ref()?.sensors, node);
        Self {
            systems: built_in.start(&level).chain(added.start(&level)).collect(),
            added: added.clone(),
            scripts: Scripts::of(map),
            sensor_teams: (0..map.setup.logic.nodes.len()).map(team_of_sensor).collect(),
            matches,
            ..Self::stateless(map, tuning::of(map))
        }
    }

    /// With no match, systems or scripts, whose state must last from tick to tick.
    pub fn stateless(map: &Map, tuning: Tuning) -> Self {
        Self {
            tuning,
            actuators: map.actuators(),
            matches: None,
            sensor_teams: Vec::new(),
            systems: Vec::new(),
            added: Systems::default(),
            scripts: Scripts::default(),
        }
    }

    pub fn has_teams(&self) -> bool {
        self.matches.as_ref().is_some_and(|it| it.mode.has_teams())
    }

    pub fn memory_count(&self) -> usize {
        self.systems.len() + self.scripts.count()
    }

    /// Whether anything in the tick looks at all the players, and at the time.
    pub fn looks_at_everyone(&self) -> bool {
        self.matches.is_some() || self.memory_count() > 0
    }
}
