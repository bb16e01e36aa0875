//! What systems show to a player.

use glam::{Affine3A, Quat, Vec3};
use schemas::sections::Team;

use super::Entity;

/// What the systems add to one frame.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Display {
    #[doc(hidden)]
    pub placements: Vec<Placement>,
    #[doc(hidden)]
    pub markers: Vec<Marker>,
    #[doc(hidden)]
    pub lines: Vec<(String, Option<Team>)>,
    /// The game's own flags, for those that have no model.
    #[doc(hidden)]
    pub flags: Vec<(Team, Affine3A)>,
    /// Boxes that are outlined on the ground, each from the cube from -1 to 1.
    #[doc(hidden)]
    pub zones: Vec<(Affine3A, Option<Team>)>,
}

/// A carrier's transform from its place in the level, or `None` to hide it.
#[doc(hidden)]
pub type Placement = (u16, Option<Affine3A>);

/// A label on the screen over a place in the level, which shows through walls.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Marker {
    pub position: Vec3,
    pub label: String,
    /// It has that team's colour.
    pub team: Option<Team>,
    /// A bar under it: how full, from 0 to 1, and in whose colour.
    pub progress: Option<(f32, Option<Team>)>,
}

/// Words across the screen, with a sound.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Announcement {
    pub text: String,
    /// The team for which it is good news, and whose colour it has.
    pub team: Option<Team>,
}

impl Marker {
    pub fn new(position: Vec3, label: impl Into<String>, team: Option<Team>) -> Self {
        Self { position, label: label.into(), team, progress: None }
    }
}

impl Announcement {
    pub fn new(text: impl Into<String>, team: Option<Team>) -> Self {
        Self { text: text.into(), team }
    }
}

impl Display {
    /// Draws an object with its origin there, facing `yaw`. Its component must be `dynamic`.
    pub fn place<C>(&mut self, entity: &Entity<C>, position: Vec3, yaw: f32) {
        let turn = Quat::from_rotation_z(yaw - entity.yaw);
        let shift = Affine3A::from_rotation_translation(turn, position - turn * entity.position);
        if let Some(carrier) = entity.carrier {
            self.placements.push((carrier, Some(shift)));
        }
    }

    /// Does not draw an object. Its component must be `dynamic`.
    pub fn hide<C>(&mut self, entity: &Entity<C>) {
        if let Some(carrier) = entity.carrier {
            self.placements.push((carrier, None));
        }
    }

    pub fn mark(&mut self, marker: Marker) {
        self.markers.push(marker);
    }

    /// A line under the score, in a team's colour.
    pub fn line(&mut self, text: impl Into<String>, team: Option<Team>) {
        self.lines.push((text.into(), team));
    }

    /// Outlines an object's box on the ground, in a team's colour.
    pub fn outline<C>(&mut self, entity: &Entity<C>, team: Option<Team>) {
        self.zones.push((entity.cube, team));
    }
}
