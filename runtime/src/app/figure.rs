//! Poses the dummy's template as another player: walking, crouching, jumping, swimming or dead.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Affine3A, Quat, Vec3};
use schemas::dummy::{ABDOMEN, CHEST, FOREARMS, HEAD, PARTS, PELVIS, SHINS, THIGHS, UPPER_ARMS};

use crate::client::Other;
use crate::render::Figure;
use crate::sim::player::WALK_SPEED;
use crate::sim::{Footing, radians};

/// The length of a walk cycle of two steps, in metres.
pub const STRIDE: f32 = 2.7;
/// Swimming strokes per second.
const STROKES: f32 = 0.8;
/// The time constant of the exponential blend between poses, in seconds.
const BLEND: f32 = 0.06;
const LEFT: usize = 0;
const RIGHT: usize = 1;

/// Each part's rotation relative to its parent. The pelvis's is relative to standing upright.
type LocalPose = [Quat; PARTS.len()];

/// One player's animation state.
#[derive(Default)]
pub struct Animation {
    /// The position in the walk or swim cycle, from 0 to 1.
    phase: f32,
    turns: Option<LocalPose>,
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
        let wanted = turns(other, travel, self.phase * TAU);
        let share = 1.0 - (-seconds / BLEND).exp();
        let turns = self
            .turns
            .map_or(wanted, |turns| std::array::from_fn(|at| turns[at].lerp(wanted[at], share)));
        self.turns = Some(turns);

        let figure = jointed(&turns);
        let lowest = figure.iter().zip(PARTS).flat_map(|(pose, part)| {
            part.ends.map(|end| pose.transform_point3(end - part.centre()).z - part.radius)
        });
        let lift = match seen.footing {
            // The head stays where the eye is.
            _ if swimming => PARTS[HEAD].centre() - Vec3::from(figure[HEAD].translation),
            Footing::Air if seen.alive && !seen.crouched => Vec3::ZERO,
            _ => Vec3::NEG_Z * lowest.fold(f32::MAX, f32::min),
        };
        let root = Affine3A::from_rotation_translation(facing, seen.feet)
            * Affine3A::from_translation(lift);
        let figure = figure.map(|pose| root * pose);
        let forearm = &PARTS[FOREARMS[RIGHT]];
        let hand = figure[FOREARMS[RIGHT]].transform_point3(forearm.ends[1] - forearm.centre());
        let aim = facing * Quat::from_rotation_x(radians(seen.pitch as u16));
        (figure, (seen.alive && !swimming).then(|| Affine3A::from_rotation_translation(aim, hand)))
    }
}

/// The target pose. `travel` is the velocity in the player's own space, and `phase` is in radians.
fn turns(other: &Other, travel: Vec3, phase: f32) -> LocalPose {
    let seen = other.appearance;
    let forward = Quat::from_rotation_x;
    let mut turns = [Quat::IDENTITY; PARTS.len()];
    let effort = (travel.length() / WALK_SPEED).min(1.3);
    let pitch = radians(seen.pitch as u16);
    if !seen.alive {
        turns[PELVIS] = forward(FRAC_PI_2);
        turns[UPPER_ARMS[LEFT]] = Quat::from_rotation_y(0.9);
        turns[UPPER_ARMS[RIGHT]] = Quat::from_rotation_y(-0.5);
        return turns;
    }
    // The legs swing along the direction of travel, which may be sideways.
    let across = travel.normalize_or(Vec3::Y).cross(Vec3::Z);
    let (bent, lean) = if seen.crouched { (1.0, -0.45) } else { (0.0, -0.05 * effort) };
    for (side, sign) in [(LEFT, 1.0), (RIGHT, -1.0)] {
        let swing = sign * phase.sin();
        let lift = (sign * phase.cos()).max(0.0);
        let [thigh, shin, arm, forearm] = match seen.footing {
            Footing::Swimming => {
                let arm = Quat::from_rotation_y(sign * (0.7 + 0.5 * phase.cos()))
                    * forward(1.7 + 0.8 * phase.sin());
                [
                    forward(0.2 + 0.35 * sign * (2.0 * phase).sin()),
                    forward(-0.5),
                    arm,
                    forward(0.6 - 0.5 * phase.sin()),
                ]
            }
            Footing::Air => [
                forward(0.55 + 0.35 * sign + bent),
                forward(-1.0 - bent),
                Quat::from_rotation_y(0.6),
                forward(0.7),
            ],
            Footing::Ground => {
                let thigh = Quat::from_axis_angle(across, 0.6 * effort * swing)
                    * forward(1.75 * bent + 0.15 * effort);
                [
                    thigh,
                    forward(-2.3 * bent - effort * (0.15 + 1.1 * lift * (1.0 - bent))),
                    forward(-0.6 * effort * swing),
                    forward(0.3 + 0.6 * effort),
                ]
            }
        };
        turns[THIGHS[side]] = thigh;
        turns[SHINS[side]] = shin;
        turns[UPPER_ARMS[side]] = arm;
        turns[FOREARMS[side]] = forearm;
    }
    if seen.footing == Footing::Swimming {
        let prone = (0.3 + 1.6 * effort).min(1.3);
        turns[PELVIS] = forward(-prone);
        turns[HEAD] = forward(0.6 * prone);
    } else {
        turns[ABDOMEN] = forward(lean);
        turns[CHEST] = forward(lean);
        turns[HEAD] = forward(0.6 * pitch - 2.0 * lean);
        turns[UPPER_ARMS[RIGHT]] = forward(0.6 + 0.7 * pitch - 2.0 * lean);
        turns[FOREARMS[RIGHT]] = forward(1.0);
    }
    turns
}

fn jointed(turns: &LocalPose) -> Figure {
    // Each part's transform from the rest pose to the current pose.
    let mut moves = [Affine3A::IDENTITY; PARTS.len()];
    for (at, part) in PARTS.iter().enumerate() {
        let (parent, pivot) = part
            .joint
            .map_or((Affine3A::IDENTITY, part.centre()), |joint| (moves[joint.parent], joint.at));
        moves[at] =
            parent * Affine3A::from_rotation_translation(turns[at], pivot - turns[at] * pivot);
    }
    std::array::from_fn(|at| moves[at] * Affine3A::from_translation(PARTS[at].centre()))
}

#[cfg(test)]
mod tests {
    use schemas::dummy::HEIGHT;
    use schemas::player::CROUCHED_HEIGHT;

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
        let quarter = STRIDE / WALK_SPEED / 4.0;
        let left_ahead = |seconds| {
            place(STANDING, WALK_SPEED, seconds, SHINS[LEFT]).y
                - place(STANDING, WALK_SPEED, seconds, SHINS[RIGHT]).y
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
