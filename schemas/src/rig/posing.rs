//! Poses a rig. A pose follows from what its player does and from the time alone, so the server can
//! test a shot against the pose that was drawn.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Affine3A, Quat, Vec2, Vec3, Vec4};

use super::{ArchivedRig, Bone, Use, stock};
use crate::dummy::{ABDOMEN, CHEST, FOREARMS, HEAD, PARTS, PELVIS, UPPER_ARMS};
use crate::motion::Time;

/// From this speed it walks and no longer stands, in metres a second.
const WALKING: f32 = 1.0;
/// Between these speeds its walk turns into a run, in metres a second.
const RUNNING: [f32; 2] = [2.5, 4.0];
/// The furthest that the legs turn from the look toward where they go, in radians.
const MOST_TWIST: f32 = 1.0;
/// How much of the look's pitch each part adds to its parent's.
const AIMING: [(usize, f32); 3] = [(ABDOMEN, 0.15), (CHEST, 0.3), (HEAD, 0.35)];
/// How long the arms take to go into the firing clip and out of it, in seconds.
const FIRING_BLEND: f32 = 0.08;
/// A clip that weighs less than this is left out.
const SLIGHT: f32 = 0.01;

/// What a player is doing. Each share is from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Gait {
    /// Since the game started.
    pub seconds: f64,
    /// Its velocity in its own space, in metres a second.
    pub travel: Vec2,
    /// Of its look, in radians.
    pub pitch: f32,
    pub crouched: f32,
    pub airborne: f32,
    pub swimming: f32,
    /// Seconds since it last fired.
    pub fired: Option<f32>,
}

impl Gait {
    fn weights(&self) -> [(Use, f32); 7] {
        let speed = self.travel.length();
        let going = (speed / WALKING).min(1.0);
        let running = ((speed - RUNNING[0]) / (RUNNING[1] - RUNNING[0])).clamp(0.0, 1.0);
        let dry = 1.0 - self.swimming;
        let crouched = dry * self.crouched;
        let upright = (dry - crouched) * (1.0 - self.airborne);
        [
            (Use::Stand, upright * (1.0 - going)),
            (Use::Walk, upright * going * (1.0 - running)),
            (Use::Run, upright * running),
            (Use::Crouch, crouched * (1.0 - going)),
            (Use::Sneak, crouched * going),
            (Use::Jump, (dry - crouched) * self.airborne),
            (Use::Swim, self.swimming),
        ]
    }

    /// How far the legs turn, in radians, and whether they go backward.
    fn twist(&self) -> (f32, bool) {
        let heading = libm::atan2f(-self.travel.x, self.travel.y);
        // A little past sideways, so that a plain sidestep does not flicker between the two.
        let is_backward = heading.abs() > FRAC_PI_2 + 0.3;
        let heading = if is_backward { heading - PI.copysign(heading) } else { heading };
        let going = (self.travel.length() / WALKING).min(1.0) * (1.0 - self.swimming);
        (heading.clamp(-MOST_TWIST, MOST_TWIST) * going, is_backward)
    }
}

/// Adds one bone's channels to a weighted sum of them.
#[inline]
fn blend(sum: &mut [f32; Bone::CHANNELS], bone: &[f32; Bone::CHANNELS], weight: f32) {
    let agrees = Vec4::from_slice(&sum[3..]).dot(Vec4::from_slice(&bone[3..])) >= 0.0;
    for (at, (sum, value)) in sum.iter_mut().zip(bone).enumerate() {
        *sum += value * if agrees || !(3..7).contains(&at) { weight } else { -weight };
    }
}

impl ArchivedRig {
    /// Each bone's transform, for a rig whose feet are at `feet`.
    pub fn pose(&self, gait: &Gait, feet: &Affine3A) -> Vec<Affine3A> {
        let mut poses: Vec<Affine3A> = Vec::with_capacity(self.bones.len());
        for (bone, own) in self.bones.iter().zip(self.blended(gait)) {
            let turn = Quat::from_vec4(Vec4::from_slice(&own[3..]).normalize_or(Vec4::W));
            let [place, scale] = [&own[..3], &own[7..]].map(Vec3::from_slice);
            let own = Affine3A::from_scale_rotation_translation(scale, turn, place);
            poses.push(poses.get(bone.parent as usize).map_or(own, |parent| *parent * own));
        }

        let mut turns = [Quat::IDENTITY; PARTS.len()];
        for (part, share) in AIMING {
            turns[part] = Quat::from_rotation_x(gait.pitch * share * (1.0 - gait.swimming));
        }
        let twist = Quat::from_rotation_z(gait.twist().0);
        turns[PELVIS] = twist;
        turns[ABDOMEN] = twist.inverse() * turns[ABDOMEN];
        let pivot = |part: usize| poses[self.parts[part].bone as usize].translation.into();
        let moves = stock::moves(&turns, pivot).map(|each| *feet * each);
        for (pose, bone) in poses.iter_mut().zip(self.bones.iter()) {
            *pose = moves[bone.part as usize] * *pose;
        }
        poses
    }

    fn blended(&self, gait: &Gait) -> Vec<[f32; Bone::CHANNELS]> {
        let tracks = self.tracks.view();
        let mut sums = vec![[0.0; Bone::CHANNELS]; self.bones.len()];
        let mut one = sums.clone();
        let weights = gait.weights().into_iter().filter(|(_, weight)| *weight > SLIGHT);
        let total: f32 = weights.clone().map(|(_, weight)| weight).sum();
        let is_backward = gait.twist().1;
        for (used, weight) in weights {
            let clip = self.clips[used as usize];
            let mut frames = gait.seconds * f64::from(clip.rate) % f64::from(clip.frames);
            if is_backward && matches!(used, Use::Walk | Use::Run | Use::Sneak) {
                frames = f64::from(clip.frames) - frames;
            }
            tracks.sample(clip.channels, Time::Frames(frames), one.as_flattened_mut());
            for (sum, bone) in sums.iter_mut().zip(&one) {
                blend(sum, bone, weight / total);
            }
        }

        let clip = self.clips[Use::Fire as usize];
        let lasts = clip.frames / clip.rate;
        let Some(since) = gait.fired.filter(|since| *since < lasts) else { return sums };
        let weight = (since.min(lasts - since) / FIRING_BLEND).clamp(0.0, 1.0);
        tracks.sample(clip.channels, Time::Share(since / lasts), one.as_flattened_mut());
        for ((sum, firing), bone) in sums.iter_mut().zip(&one).zip(self.bones.iter()) {
            if [UPPER_ARMS, FOREARMS].as_flattened().contains(&(bone.part as usize)) {
                *sum = sum.map(|value| value * (1.0 - weight));
                blend(sum, firing, weight);
            }
        }
        sums
    }

    /// A part's transform from where it is as the rig stands, given each bone's.
    pub fn part_move(&self, poses: &[Affine3A], part: usize) -> Affine3A {
        let bone = self.parts[part].bone as usize;
        poses[bone] * self.bones[bone].standing().inverse()
    }

    /// Each bone's transform, for a ragdoll whose parts have these poses.
    pub fn pose_limp(&self, parts: &[Affine3A; PARTS.len()]) -> Vec<Affine3A> {
        let template = self.template();
        let moves: [_; PARTS.len()] = std::array::from_fn(|at| {
            parts[at] * Affine3A::from_translation(-template[at].centre())
        });
        self.bones.iter().map(|bone| moves[bone.part as usize] * bone.standing()).collect()
    }
}
