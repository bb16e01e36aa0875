//! What a client shows at one moment, and the smoothing that hides corrections in it.

use std::collections::BTreeMap;

use glam::{Quat, Vec3};

use super::flights::Flight;
use crate::game::GameState;
use crate::game::systems::{Participant, View};
use crate::net::records::{Appearance, BodyPose};
use crate::sim::posture::Posture;
use crate::sim::{Cell, Player, PlayerId};

/// The time constant with which a prediction error decays, in seconds.
const SMOOTHING: f32 = 0.08;
/// The largest error that is smoothed, in metres. A larger one snaps.
const MOST_SMOOTHED: f32 = 2.5;

#[derive(Clone, Debug)]
pub struct InterpolatedState {
    /// The local player, interpolated between ticks and smoothed.
    pub own: Player,
    pub others: Vec<Other>,
    pub bodies: Vec<BodyPose>,
    /// Each mover's progress along its path, from 0 to 1. An action that starts again counts on.
    pub movers: Vec<f32>,
    /// Whether each pickup has been taken.
    pub taken: Vec<bool>,
}

/// What a client shows beside an [`InterpolatedState`], which is released and can gain no field.
#[derive(Clone, Default)]
pub struct Animated {
    /// The time of all keyframed motion, since the game started.
    pub ticks: f64,
    /// The logic's state, as it is predicted.
    pub cells: Vec<Cell>,
    /// Of the others who have a rig.
    pub postures: BTreeMap<PlayerId, Posture>,
    /// The index of the weapon that each of the others holds.
    pub weapons: BTreeMap<PlayerId, u8>,
    pub flights: Vec<Flight>,
}

#[derive(Clone, Copy, Debug)]
pub struct Other {
    pub id: PlayerId,
    pub appearance: Appearance,
    pub velocity: Vec3,
}

/// Another player, as systems and scripts are given it. `health` is what it has if it lives.
pub fn participant(id: PlayerId, seen: &Appearance, health: u8) -> Participant {
    let Appearance { feet, yaw, crouched, alive, .. } = *seen;
    let health = if alive { health } else { 0 };
    Participant::of(id, &Player { feet, yaw, crouched, health, ..Player::default() })
}

impl InterpolatedState {
    /// `game`, with the players where they are drawn. `own` is the local one's id.
    pub(crate) fn view(&self, game: &GameState, own: PlayerId) -> View {
        let health = game.tuning().health.full;
        let others = self.others.iter().map(|it| participant(it.id, &it.appearance, health));
        game.view_of(others.chain([Participant::of(own, &self.own)]))
    }
}

/// The fraction of a prediction error that remains after `seconds`.
pub fn error_left(seconds: f32) -> f32 {
    (-seconds / SMOOTHING).exp()
}

/// The offset from an entity's corrected pose to the pose at which it is drawn.
#[derive(Clone, Copy, Default)]
pub struct ErrorSmoothing {
    shift: Vec3,
    turn: Quat,
}

impl ErrorSmoothing {
    /// Adds a correction to the offset, so that the drawn pose does not jump.
    pub fn absorb(&mut self, from: BodyPose, to: BodyPose) {
        *self = Self {
            shift: self.shift + from.position - to.position,
            turn: (self.turn * from.rotation * to.rotation.inverse()).normalize(),
        };
        if self.shift.length() > MOST_SMOOTHED || from.gone {
            *self = Self::default();
        }
    }

    pub fn apply(&mut self, pose: BodyPose, seconds: f32) -> BodyPose {
        if self.shift.length() < 1e-5 && self.turn.xyz().length() < 1e-5 {
            return pose;
        }
        let left = error_left(seconds);
        *self = Self { shift: self.shift * left, turn: Quat::IDENTITY.lerp(self.turn, left) };
        BodyPose {
            position: pose.position + self.shift,
            rotation: self.turn * pose.rotation,
            ..pose
        }
    }
}
