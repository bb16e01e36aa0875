//! Poses the dummy's template as another player: walking, crouching, jumping, swimming or dead.

use std::f32::consts::TAU;

use glam::{Affine3A, Quat};
use schemas::dummy::{FOREARMS, PARTS};
use schemas::rig::stock::{self, Motion, RIGHT, STRIDE, STROKES, Stance, Turns};

use crate::client::Other;
use crate::render::Figure;
use crate::sim::player::Movement;
use crate::sim::{Footing, radians};

/// The time constant of the exponential blend between poses, in seconds.
const BLEND: f32 = 0.06;

/// One player's animation state.
#[derive(Default)]
pub struct Animation {
    /// The position in the walk or swim cycle, from 0 to 1.
    phase: f32,
    turns: Option<Turns>,
}

impl Animation {
    /// Advances by `seconds`. Returns the posed figure, and its weapon's transform if it holds one.
    pub fn advance(&mut self, other: &Other, seconds: f32) -> (Figure, Option<Affine3A>) {
        let seen = other.appearance;
        let facing = Quat::from_rotation_z(radians(other.appearance.yaw));
        let travel = (facing.inverse() * other.velocity).with_z(0.0);
        let swimming = seen.footing == Footing::Swimming && seen.alive;
        self.phase = (self.phase
            + seconds * if swimming { STROKES } else { travel.length() / STRIDE })
        .fract();
        let stance = match seen.footing {
            _ if !seen.alive => Stance::Dead,
            Footing::Ground => Stance::Ground,
            Footing::Air => Stance::Air,
            Footing::Swimming => Stance::Swimming,
        };
        let pitch = radians(seen.pitch as u16);
        let travel = travel / Movement::DEFAULT.walk_speed;
        let motion = Motion { stance, crouched: seen.crouched, travel, pitch };
        let wanted = stock::turns(motion, self.phase * TAU);
        let share = 1.0 - (-seconds / BLEND).exp();
        let turns = self
            .turns
            .map_or(wanted, |turns| std::array::from_fn(|at| turns[at].lerp(wanted[at], share)));
        self.turns = Some(turns);

        let feet = Affine3A::from_rotation_translation(facing, seen.feet);
        let moves = stock::stood(motion, &turns, &PARTS);
        let figure: Figure = std::array::from_fn(|at| {
            feet * moves[at] * Affine3A::from_translation(PARTS[at].centre())
        });
        let forearm = &PARTS[FOREARMS[RIGHT]];
        let hand = figure[FOREARMS[RIGHT]].transform_point3(forearm.ends[1] - forearm.centre());
        let aim = facing * Quat::from_rotation_x(pitch);
        (figure, (seen.alive && !swimming).then(|| Affine3A::from_rotation_translation(aim, hand)))
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;
    use schemas::dummy::{HEAD, HEIGHT, SHINS};
    use schemas::player::CROUCHED_HEIGHT;
    use schemas::rig::stock::LEFT;

    use super::*;
    use crate::net::records::Appearance;

    const STANDING: Appearance = Appearance {
        feet: Vec3::ZERO,
        yaw: 0,
        pitch: 0,
        footing: Footing::Ground,
        crouched: false,
        alive: true,
        life: 0,
    };

    fn place(appearance: Appearance, speed: f32, seconds: f32, part: usize) -> Vec3 {
        Animation::default()
            .advance(&Other { id: 0, appearance, velocity: Vec3::Y * speed }, seconds)
            .0[part]
            .translation
            .into()
    }

    #[test]
    fn the_head_is_where_the_capsule_that_is_shot_at_has_it() {
        let top =
            |appearance| place(appearance, 0.0, 0.0, HEAD).z + HEIGHT - PARTS[HEAD].centre().z;
        assert!((top(STANDING) - HEIGHT).abs() < 0.01);
        assert!((top(Appearance { crouched: true, ..STANDING }) - CROUCHED_HEIGHT).abs() < 0.08);
        assert!((top(Appearance { footing: Footing::Swimming, ..STANDING }) - HEIGHT).abs() < 0.01);
        assert!(top(Appearance { alive: false, ..STANDING }) < 0.4);
    }

    #[test]
    fn legs_take_turns_in_a_walk_tuck_in_a_jump_and_trail_in_a_swim() {
        let speed = Movement::DEFAULT.walk_speed;
        let quarter = STRIDE / speed / 4.0;
        let left_ahead = |seconds| {
            place(STANDING, speed, seconds, SHINS[LEFT]).y
                - place(STANDING, speed, seconds, SHINS[RIGHT]).y
        };
        assert!(left_ahead(quarter) > 0.3 && left_ahead(3.0 * quarter) < -0.3);
        assert!(
            place(Appearance { footing: Footing::Air, ..STANDING }, 0.0, 0.0, SHINS[LEFT]).z > 0.4
        );
        assert!(
            place(Appearance { footing: Footing::Swimming, ..STANDING }, 2.8, 0.0, SHINS[LEFT]).y
                < -1.0
        );
    }
}
