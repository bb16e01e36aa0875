//! What a traveller wants of one tick, and the ordinary command that does it.

use glam::{Vec2, Vec3};

use crate::sim::player::Movement;
use crate::sim::{Buttons, Command, Player};

/// What is left of a distance is covered at this rate, per second, so that nobody overshoots.
const EASING: f32 = 9.0;

#[derive(Clone, Copy, Debug, Default)]
pub struct Steering {
    /// Along the ground, in metres a second. It does not depend on where the player looks.
    pub velocity: Vec2,
    pub buttons: Buttons,
    /// The way that it must look, if any.
    pub look: Option<Vec3>,
}

impl Steering {
    pub fn at(velocity: Vec2) -> Self {
        Self { velocity, ..Self::default() }
    }

    /// To come to rest at `place`.
    pub fn to_stop_at(place: Vec3, player: &Player, speed: f32) -> Self {
        Self::at(((place - player.feet).truncate() * EASING).clamp_length_max(speed))
    }

    pub fn holding(self, button: Buttons, is_held: bool) -> Self {
        Self { buttons: self.buttons.with(button, is_held || self.buttons.has(button)), ..self }
    }

    pub fn looking(self, way: Vec3) -> Self {
        Self { look: Some(way), ..self }
    }

    /// `view` is the yaw and the pitch that the player has in this tick, in radians.
    pub fn command(&self, tuning: &Movement, player: &Player, view: Vec2) -> Command {
        let sprints = self.velocity.length() > tuning.walk_speed + 0.01;
        let full = player.full_speed(tuning, sprints);
        let stick = Vec2::from_angle(-view.x).rotate(self.velocity / full).clamp_length_max(1.0);
        let stick = (stick * 127.0).round();
        Command {
            forward: stick.y as i8,
            right: stick.x as i8,
            buttons: self.buttons.with(Buttons::SPRINT, sprints),
            ..player.command_to_face(view)
        }
    }
}
