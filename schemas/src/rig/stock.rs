//! The game's own animation of the dummy's parts. It poses a model that has no rig, and stands in
//! for the clips that a rig lacks.

use std::f32::consts::FRAC_PI_2;

use glam::{Affine3A, Quat, Vec3};

use crate::dummy::{
    ABDOMEN, CHEST, FOREARMS, HEAD, PARTS, PELVIS, Part, SHINS, THIGHS, UPPER_ARMS,
};

/// The length of a walk cycle of two steps, in metres.
pub const STRIDE: f32 = 2.7;
/// Swimming strokes per second.
pub const STROKES: f32 = 0.8;
pub const LEFT: usize = 0;
pub const RIGHT: usize = 1;

/// Each part's rotation relative to its parent. The pelvis's is relative to standing upright.
pub type Turns = [Quat; PARTS.len()];

#[derive(Clone, Copy, PartialEq)]
pub enum Stance {
    Ground,
    Air,
    Swimming,
    Dead,
}

#[derive(Clone, Copy)]
pub struct Motion {
    pub stance: Stance,
    pub crouched: bool,
    /// Its velocity in its own space, as a multiple of a player's walk.
    pub travel: Vec3,
    /// Of its look, in radians.
    pub pitch: f32,
}

/// `phase` is the position in the walk or swim cycle, in radians.
pub fn turns(Motion { stance, crouched, travel, pitch }: Motion, phase: f32) -> Turns {
    let forward = Quat::from_rotation_x;
    let mut turns = [Quat::IDENTITY; PARTS.len()];
    if stance == Stance::Dead {
        turns[PELVIS] = forward(FRAC_PI_2);
        turns[UPPER_ARMS[LEFT]] = Quat::from_rotation_y(0.9);
        turns[UPPER_ARMS[RIGHT]] = Quat::from_rotation_y(-0.5);
        return turns;
    }
    let effort = travel.length().min(1.3);
    let (sin, cos) = libm::sincosf(phase);
    // The legs swing along the direction of travel, which may be sideways.
    let across = travel.normalize_or(Vec3::Y).cross(Vec3::Z);
    let (bent, lean) = if crouched { (1.0, -0.45) } else { (0.0, -0.05 * effort) };
    for (side, sign) in [(LEFT, 1.0), (RIGHT, -1.0)] {
        let swing = sign * sin;
        let lift = (sign * cos).max(0.0);
        let [thigh, shin, arm, forearm] = match stance {
            Stance::Swimming => [
                forward(0.2 + 0.35 * sign * libm::sinf(2.0 * phase)),
                forward(-0.5),
                Quat::from_rotation_y(sign * (0.7 + 0.5 * cos)) * forward(1.7 + 0.8 * sin),
                forward(0.6 - 0.5 * sin),
            ],
            Stance::Air => [
                forward(0.55 + 0.35 * sign + bent),
                forward(-1.0 - bent),
                Quat::from_rotation_y(0.6),
                forward(0.7),
            ],
            Stance::Ground | Stance::Dead => [
                Quat::from_axis_angle(across, 0.6 * effort * swing)
                    * forward(1.75 * bent + 0.15 * effort),
                forward(-2.3 * bent - effort * (0.15 + 1.1 * lift * (1.0 - bent))),
                forward(-0.6 * effort * swing),
                forward(0.3 + 0.6 * effort),
            ],
        };
        turns[THIGHS[side]] = thigh;
        turns[SHINS[side]] = shin;
        turns[UPPER_ARMS[side]] = arm;
        turns[FOREARMS[side]] = forearm;
    }
    if stance == Stance::Swimming {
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

/// Each part's transform from before it is turned about its `pivot`, to after.
pub fn moves(turns: &Turns, pivot: impl Fn(usize) -> Vec3) -> [Affine3A; PARTS.len()] {
    let mut moves = [Affine3A::IDENTITY; PARTS.len()];
    for (at, part) in PARTS.iter().enumerate() {
        let parent = part.joint.map_or(Affine3A::IDENTITY, |joint| moves[joint.parent]);
        let pivot = pivot(at);
        moves[at] =
            parent * Affine3A::from_rotation_translation(turns[at], pivot - turns[at] * pivot);
    }
    moves
}

/// [`moves`] for a figure of these `parts`, which also puts its lowest point on the ground or, as
/// it swims, its head where the eye is.
pub fn stood(
    motion: Motion,
    turns: &Turns,
    parts: &[Part; PARTS.len()],
) -> [Affine3A; PARTS.len()] {
    let moves = moves(turns, |at| parts[at].joint.map_or(parts[at].centre(), |joint| joint.at));
    let lowest = moves
        .iter()
        .zip(parts)
        .flat_map(|(moved, part)| part.ends.map(|end| moved.transform_point3(end).z - part.radius));
    let head = parts[HEAD].centre();
    let lift = match motion.stance {
        Stance::Swimming => head - moves[HEAD].transform_point3(head),
        Stance::Air if !motion.crouched => Vec3::ZERO,
        _ => Vec3::NEG_Z * lowest.fold(f32::MAX, f32::min),
    };
    moves.map(|moved| Affine3A::from_translation(lift) * moved)
}
