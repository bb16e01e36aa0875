//! The section of a world file that holds the objects with components: flags, control points, and
//! those that a project declares.

use super::{Section, Team};
use crate::Transform;
use crate::check::{self, Checked};

pub const MAX_ENTITIES: usize = 1024;
/// The built-in component of a flag. Its fields are `team`, and `has_model`.
pub const FLAG: &str = "flag";
/// The built-in component of a control point. It has no fields.
pub const CONTROL_POINT: &str = "control_point";

/// One component of one object.
#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, PartialEq)]
pub struct Entity {
    pub component: String,
    pub name: String,
    pub position: [f32; 3],
    pub yaw: f32,
    /// It takes the cube from -1 to 1 to the box in which a player touches it.
    pub volume: Transform,
    pub fields: Vec<(String, Field)>,
    /// If the game moves or hides it: its place among the carriers that follow the pickups.
    pub carrier: Option<u16>,
    /// Whether navigation finds the way to it.
    pub is_goal: bool,
}

#[derive(
    rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, serde::Serialize, Clone, Debug, PartialEq,
)]
#[serde(untagged)]
pub enum Field {
    Flag(bool),
    Integer(i32),
    Number(f32),
    Text(String),
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, Default, PartialEq)]
pub struct Entities(pub Vec<Entity>);

impl Entity {
    pub fn is_flag_of(&self, team: Team) -> bool {
        let field = ("team".to_owned(), Field::Text(team.name().into()));
        self.component == FLAG && self.fields.contains(&field)
    }

    pub fn fields_as_json(&self) -> serde_json::Value {
        self.fields.iter().map(|(name, field)| (name.as_str(), serde_json::json!(field))).collect()
    }
}

impl Section for Entities {
    const TAG: [u8; 4] = *b"ents";
    const VERSION: u32 = 2;

    fn check(entities: &ArchivedEntities) -> Checked {
        check::require(entities.0.len() <= MAX_ENTITIES, "it has too many components")?;
        for Entity { position, yaw, volume, carrier, .. } in check::unpack::<Self>(entities).0 {
            check::finite(&[position, [yaw; 3]], "a component")?;
            check::finite(&volume, "a component")?;
            check::below(carrier.map(u32::from), MAX_ENTITIES, "carrier")?;
        }
        Ok(())
    }
}
