//! What a client shows at one moment, and the smoothing that hides corrections in it.

use glam::{Quat, Vec3};

use crate::net::records::{Appearance, BodyPose};
use crate::sim::{Player, PlayerId};

/// A correction's visible part shrinks by e in this many seconds.
const SMOOTHING: f32 = 0.08;
/// A larger one is shown at once, in metres.
const MOST_SMOOTHED: f32 = 2.5;

#[derive(Clone, Debug)]
pub struct InterpolatedState {
    /// Between ticks, and smoothed.
    pub own: Player,
    pub others: Vec<Other>,
    pub bodies: Vec<BodyPose>,
    /// How far along its way each mover is, and whether each pickup has been taken.
    pub movers: Vec<f32>,
    pub taken: Vec<bool>,
}

#[derive(Clone, Copy, Debug)]
pub struct Other {
    pub id: PlayerId,
    pub appearance: Appearance,
    pub velocity: Vec3,
}

/// The share of a correction that is still to be shown after that long.
pub fn error_left(seconds: f32) -> f32 {
    (-seconds / SMOOTHING).exp()
}

/// How far a thing is drawn from where it truly is.
#[derive(Clone, Copy, Default)]
pub struct ErrorSmoothing {
    shift: Vec3,
    turn: Quat,
}

impl ErrorSmoothing {
    /// Takes up a jump, so that what is drawn does not move.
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
