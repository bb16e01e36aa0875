//! What a system reads of a level: the objects that have components.

use glam::{Affine3A, Vec3};
use schemas::sections::{Entities, MatchRules, Mode};
use serde::de::DeserializeOwned;

use super::Participant;
use crate::game::Volume;

/// A level, as it is loaded.
pub struct Level<'a> {
    entities: &'a Entities,
    pub(in crate::game) mode: Option<Mode>,
}

/// Why a system cannot play a level. The level is then played without it, and the log says why.
pub type LevelError = Box<dyn std::error::Error + Send + Sync>;

/// An object of the level, with one of its components.
#[derive(Clone, Debug)]
pub struct Entity<C> {
    /// The object's name in Blender.
    pub name: String,
    /// Its origin, where the level places it.
    pub position: Vec3,
    /// In radians, anticlockwise from facing +Y.
    pub yaw: f32,
    /// The component's fields.
    pub component: C,
    pub(super) index: u32,
    pub(super) carrier: Option<u16>,
    /// It takes the cube from -1 to 1 to its box.
    pub(in crate::game) cube: Affine3A,
    volume: Volume,
}

impl<'a> Level<'a> {
    pub(in crate::game) fn new(entities: &'a Entities, rules: Option<&MatchRules>) -> Self {
        Self { entities, mode: rules.map(|rules| rules.mode) }
    }

    /// Each object that has the component of this name, in the order of their names. `C` is a
    /// struct with any of the component's fields.
    pub fn entities<C: DeserializeOwned>(
        &self,
        component: &str,
    ) -> Result<Vec<Entity<C>>, LevelError> {
        let stored = self.entities.0.iter().zip(0..).filter(|(it, _)| it.component == component);
        let entities = stored.map(|(it, index)| {
            let fields = serde_json::from_value(it.fields_as_json())
                .map_err(|error| format!("the {component} of \"{}\": {error}", it.name))?;
            Ok(Entity {
                name: it.name.clone(),
                position: it.position.into(),
                yaw: it.yaw,
                component: fields,
                index,
                carrier: it.carrier,
                cube: Affine3A::from_cols_array(&it.volume),
                volume: Volume::new(Affine3A::from_cols_array(&it.volume)),
            })
        });
        entities.collect()
    }
}

impl<C> Entity<C> {
    /// Whether a living player touches its box, where the level places it.
    pub fn is_touched_by(&self, player: &Participant) -> bool {
        player.is_alive() && self.volume.touches_player(player.feet, player.height)
    }
}
