//! Makes a rig's clips from its actions, and from the game's own animation where it has none.

use std::f32::consts::TAU;

use glam::{Affine3A, Quat, Vec3};
use schemas::Transform;
use schemas::dummy::{FOREARMS, PARTS, PELVIS, UPPER_ARMS};
use schemas::motion::Channels;
use schemas::rig::stock::{self, Motion, Stance};
use schemas::rig::{self, Bone, Clip, Rig, Use};
use schemas::sections::NONE;

use super::fitting::Figure;
use super::parts::Parts;
use super::{actions, composed};
use crate::rules::motion::series::{self, Timeline};

/// How many frames a cycle of the game's own animation has.
const STOCK_FRAMES: u8 = 24;
/// How far from straight down the arms of a rig with no action hang, as a slope.
const SPREAD: f32 = 0.2;

/// Each bone's transform in the rig's space, on each frame.
type Frames = Vec<Vec<Affine3A>>;

/// The action that is played in place of one that a rig lacks.
pub fn understudy(used: Use) -> Option<Use> {
    match used {
        Use::Walk => Some(Use::Run),
        Use::Run => Some(Use::Walk),
        _ => None,
    }
}

pub fn rig(figure: &Figure<'_>, parts: &Parts) -> Rig {
    let own = |used: Use| {
        let frames = action(figure, used).or_else(|| action(figure, understudy(used)?))?;
        Some(in_place(frames, parts.starts[PELVIS]))
    };
    let standing = own(Use::Stand).map_or_else(|| hanging(figure, parts), |mut it| it.remove(0));
    let fitted = figure.fit(parts, &standing);
    let bone = |(at, fact): (usize, &crate::facts::motion::Bone)| Bone {
        parent: fact.parent.map_or(NONE, |parent| parent as u32),
        part: parts.of_bones[at] as u32,
        standing: standing[at].to_cols_array(),
    };
    let bones = figure.skeleton.bones.iter().enumerate().map(bone).collect();
    let mut rig = Rig { bones, parts: fitted.into(), ..Rig::default() };
    for used in Use::ALL {
        let (frames, rate) = match own(used) {
            Some(frames) => (frames, Timeline::of(figure.facts).rate),
            None if parts.is_one_piece => (vec![standing.clone()], 1.0),
            None => stock_clip(used, &rig, &standing),
        };
        let length = (frames.len() - 1).max(1) as f32;
        let channels = store(&mut rig, &frames, length);
        // With no action of its own, firing takes no time and so moves nothing.
        let is_none = used == Use::Fire && frames.len() == 1;
        rig.clips.append(&[Clip {
            channels,
            rate: if is_none { 1e6 } else { rate },
            frames: length,
        }]);
    }
    rig
}

fn action(figure: &Figure<'_>, used: Use) -> Option<Frames> {
    let action = figure.skeleton.actions.get(actions::word(used))?;
    let poses: &[Transform] = figure.facts.array(action.poses).ok()?;
    let frame = |own: &[Transform]| {
        composed(figure.skeleton, figure.to_figure, |at| Affine3A::from_cols_array(&own[at]))
    };
    let frames = Vec::from_iter(poses.chunks(figure.skeleton.bones.len()).map(frame));
    let is_sane = |pose: &Affine3A| pose.to_cols_array().iter().all(|part| part.abs() < 1e6);
    frames.iter().flatten().all(is_sane).then_some(frames)
}

/// Takes out the way that an action walks, since the game moves the character.
fn in_place(mut frames: Frames, pelvis: usize) -> Frames {
    let last = frames.len() - 1;
    let walked = (frames[last][pelvis].translation - frames[0][pelvis].translation).with_z(0.0);
    for (at, poses) in frames.iter_mut().enumerate().skip(1) {
        for pose in poses {
            pose.translation -= walked * at as f32 / last as f32;
        }
    }
    frames
}

/// Rest Position, with the arms let down.
fn hanging(figure: &Figure<'_>, parts: &Parts) -> Vec<Affine3A> {
    let head = |part: usize| figure.head(parts.starts[part]);
    let mut turns = [Quat::IDENTITY; PARTS.len()];
    for (side, sign) in [-1.0, 1.0].into_iter().enumerate() {
        if let Some(arm) = (head(FOREARMS[side]) - head(UPPER_ARMS[side])).try_normalize() {
            let down = Vec3::new(sign * SPREAD, 0.0, -1.0).normalize();
            turns[UPPER_ARMS[side]] = Quat::from_rotation_arc(arm, down);
        }
    }
    let moves = stock::moves(&turns, head);
    figure.rests.iter().zip(&parts.of_bones).map(|(rest, part)| moves[*part] * *rest).collect()
}

/// With its frames a second.
fn stock_clip(used: Use, rig: &Rig, standing: &[Affine3A]) -> (Frames, f32) {
    // The speed is a multiple of a player's walk, and the last number is in cycles a second.
    let (stance, crouched, speed, cycles) = match used {
        Use::Fire => return (vec![standing.to_vec()], 1.0),
        Use::Stand => (Stance::Ground, false, 0.0, 1.0),
        Use::Walk => (Stance::Ground, false, 0.5, 1.0),
        Use::Run => (Stance::Ground, false, 1.1, 1.8),
        Use::Crouch => (Stance::Ground, true, 0.0, 1.0),
        Use::Sneak => (Stance::Ground, true, 0.5, 1.0),
        Use::Jump => (Stance::Air, false, 0.0, 1.0),
        Use::Swim => (Stance::Swimming, false, 0.4, stock::STROKES),
    };
    let motion = Motion { stance, crouched, travel: Vec3::Y * speed, pitch: 0.0 };
    let template = rig::parts_of(&rig.parts);
    let frame = |at: u8| {
        let turns = stock::turns(motion, TAU * f32::from(at) / f32::from(STOCK_FRAMES));
        let moves = stock::stood(motion, &turns, &template);
        standing
            .iter()
            .zip(rig.bones.iter())
            .map(|(pose, bone)| moves[bone.part as usize] * *pose)
            .collect()
    };
    ((0..=STOCK_FRAMES).map(frame).collect(), cycles * f32::from(STOCK_FRAMES))
}

fn store(rig: &mut Rig, frames: &Frames, length: f32) -> Channels {
    let tracks = rig.bones.iter().enumerate().flat_map(|(at, bone)| {
        let own = frames.iter().map(|poses| match poses.get(bone.parent as usize) {
            Some(parent) => {
                Some(parent.inverse() * poses[at]).filter(|it| it.is_finite()).unwrap_or_default()
            }
            None => poses[at],
        });
        series::of_bone(own, length)
    });
    rig.tracks.add(&Vec::from_iter(tracks))
}
