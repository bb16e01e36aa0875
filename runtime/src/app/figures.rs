//! Poses other players and characters: by their own rigs, or else as the dummy's template.

use std::collections::BTreeMap;

use glam::{Affine3A, Quat, Vec3};
use schemas::dummy::{FOREARMS, PARTS, PELVIS, Part};
use schemas::rig::ArchivedRig;
use schemas::rig::stock::RIGHT;
use schemas::sections::Team;

use super::figure::Animation;
use crate::client::Other;
use crate::render::{Figure, Frame, Motion, RigPose};
use crate::sim::bodies::Limp;
use crate::sim::posture::Posture;
use crate::sim::{Actor, Footing, Map, PlayerId, Scratch, radians};

#[derive(Default)]
pub struct Figures {
    animations: BTreeMap<PlayerId, Animation>,
    /// Of the dead players who have a rig.
    ragdolls: BTreeMap<PlayerId, Limp>,
    scratch: Scratch,
}

pub struct Drawn {
    pub body: Body,
    /// The transform of the weapon that it holds.
    pub weapon: Option<Affine3A>,
}

pub enum Body {
    Parts(Box<Figure>),
    Rig(RigPose),
}

impl Figures {
    /// Moves one on by `elapsed` seconds. `time` is each mover's progress, and the tick.
    pub fn pose(
        &mut self,
        map: &Map,
        other: &Other,
        posture: Option<&Posture>,
        elapsed: f32,
        time: (&[f32], u64),
    ) -> Drawn {
        let seen = other.appearance;
        let Some((rig, posture)) = map.rig_of(other.id).zip(posture) else {
            let animation = self.animations.entry(other.id).or_default();
            let (parts, weapon) = animation.advance(other, elapsed);
            return Drawn { body: Body::Parts(parts.into()), weapon };
        };
        let facing = Quat::from_rotation_z(posture.yaw);
        if !seen.alive {
            let fall = || Limp::new(map, other.id, seen.feet, facing, other.velocity);
            let ragdoll = self.ragdolls.entry(other.id).or_insert_with(fall);
            let parts = ragdoll.advance(elapsed, map, time, &mut self.scratch);
            return Drawn { body: Body::Rig(limp(rig, &parts)), weapon: None };
        }
        self.ragdolls.remove(&other.id);
        let feet = posture.at(seen.feet);
        let bones = rig.pose(&posture.gait, &feet);
        let hand = Vec3::from(rig.parts[FOREARMS[RIGHT]].ends[1]);
        let hand = rig.part_move(&bones, FOREARMS[RIGHT]).transform_point3(hand);
        let aim = facing * Quat::from_rotation_x(radians(seen.pitch as u16));
        let weapon = Affine3A::from_rotation_translation(aim, hand);
        let weapon = (seen.footing != Footing::Swimming).then_some(weapon);
        Drawn { body: Body::Rig(RigPose { feet, bones }), weapon }
    }
}

/// A rig whose ragdoll's parts have these poses.
pub fn limp(rig: &ArchivedRig, parts: &[Affine3A; PARTS.len()]) -> RigPose {
    RigPose { feet: feet_of(parts, &rig.template()), bones: rig.pose_limp(parts) }
}

impl Body {
    /// Draws it as that player or character. One with a rig of the level's own keeps its colours.
    pub fn add_to(
        self,
        map: &Map,
        (id, team): (PlayerId, Option<Team>),
        frame: &mut Frame,
        motion: &mut Motion,
    ) {
        match self {
            Self::Parts(parts) => {
                carry(id, feet_of(&parts, &PARTS), motion);
                let figures =
                    team.map_or(&mut frame.figures, |it| &mut motion.teams[it as usize].figures);
                figures.push(*parts);
            }
            Self::Rig(pose) => add_rig(map, (id, team), pose, motion),
        }
    }
}

pub fn add_rig(
    map: &Map,
    (id, team): (PlayerId, Option<Team>),
    pose: RigPose,
    motion: &mut Motion,
) {
    carry(id, pose.feet, motion);
    let has_own = |at: usize| map.world.rigs().is_some_and(|rigs| rigs.own_of(at).is_some());
    match Actor::of(id) {
        Actor::Character(at) if has_own(at) => motion.characters[at] = Some(pose),
        _ if let Some(team) = team => motion.teams[team as usize].rigged.push(pose),
        _ => motion.figures.push(pose),
    }
}

/// Places the children of a character's Empty.
pub fn carry(id: PlayerId, feet: Affine3A, motion: &mut Motion) {
    if let Actor::Character(at) = Actor::of(id) {
        motion.characters.resize(motion.characters.len().max(at + 1), None);
        motion.characters[at] = Some(RigPose { feet, bones: Vec::new() });
    }
}

/// The transform of a whole figure, as its pelvis has it.
pub fn feet_of(parts: &[Affine3A; PARTS.len()], template: &[Part; PARTS.len()]) -> Affine3A {
    parts[PELVIS] * Affine3A::from_translation(-template[PELVIS].centre())
}
