//! Characters that have a rig of their own, and a project's model that is one.

mod actions;
mod clips;
mod fitting;
pub mod names;
mod parts;

use std::collections::HashMap;

pub use actions::wishes;
use glam::{Affine3A, Quat, Vec3};
use schemas::motion::Carrier;
use schemas::rig::Rig;
use schemas::sections::Rigs;

use super::dummy::MODEL_RIG;
use super::logic::Wiring;
use super::motion::series::Timeline;
use super::motion::{Anchor, Hung};
use super::objects::is_placed_sanely;
use super::{Judge, limits, rules};
use crate::facts::Facts;
use crate::facts::motion::{Bone, Node, Skeleton};
use fitting::Figure;

rules! {
    CHARACTER_BONES = Advice "character-bones", "A character's rig is not found to be a humanoid that faces +Y",
    "An armature under a character's Empty is that character, and faces along the Empty's +Y. Its head, \
     spine, arms and legs are found by a bone's `hulken_part`, else by the bone names of the usual \
     rigs, else by their shape. Without them it still plays its actions, but it does not aim, and it \
     is hit and falls as one piece.";
    CHARACTER_ACTIONS = Advice "character-actions", "A character has no action for something that it does",
    "A rig's actions are found by their names, or named by its `hulken_action_*` properties. The \
     game's own animation stands in for one that it lacks. Set that property to an empty text to ask \
     for this.";
}

/// A character that has a rig.
#[derive(Clone, Copy)]
pub struct Member {
    pub character: usize,
    /// An index into the cast's rigs.
    pub rig: usize,
    /// From the armature's space to the rig's, in which it stands at the origin and faces +Y.
    pub to_figure: Affine3A,
    /// From the rig's space to where Blender shows it.
    shown_at: Affine3A,
}

#[derive(Default)]
pub struct Cast {
    /// Each with its armature's object.
    rigs: Vec<(usize, Rig)>,
    /// By the facts' node of its armature.
    members: HashMap<usize, Member>,
    /// By the facts' node of a member's Empty: that of its armature.
    homes: HashMap<usize, usize>,
    /// By the facts' node of something that is parented to a member's bone: that bone's pose in the
    /// rig's space, as Blender shows it.
    bones: HashMap<usize, Affine3A>,
    /// By the facts' node of the Empty of a character that has no rig: its index, and where it stands.
    rigless: HashMap<usize, (usize, Affine3A)>,
    is_model: bool,
}

/// The world transform of each of the facts' nodes on the first frame.
pub fn starts(facts: &Facts) -> Vec<Affine3A> {
    let timeline = Timeline::of(facts);
    let mut starts: Vec<Affine3A> = Vec::new();
    for node in &facts.supplement.motion.nodes {
        let above = node.parent.map_or(Affine3A::IDENTITY, |at| starts[at]);
        let own = timeline.transform(node.transform, timeline.first);
        starts.push(above * Affine3A::from_cols_array(&node.offset) * own);
    }
    starts
}

/// Each bone's transform in the rig's space, from each one's relative to its parent.
fn composed(skeleton: &Skeleton, root: Affine3A, own: impl Fn(usize) -> Affine3A) -> Vec<Affine3A> {
    let mut poses: Vec<Affine3A> = Vec::new();
    for (at, bone) in skeleton.bones.iter().enumerate() {
        poses.push(bone.parent.map_or(root, |parent| poses[parent]) * own(at));
    }
    poses
}

impl Cast {
    pub fn of_scene(judge: &mut Judge<'_>, wiring: &Wiring) -> Self {
        let nodes = &judge.facts.supplement.motion.nodes;
        let starts = starts(judge.facts);
        let character = |at: usize| Some((at, *wiring.characters.get(&nodes[at].placement?)?));
        let place_of = |character: usize| {
            let home = &wiring.logic.characters[character].home;
            Affine3A::from_rotation_translation(
                Quat::from_rotation_z(home.yaw),
                home.position.into(),
            )
        };
        let mut cast = Self::default();
        for armature in armatures(judge.facts) {
            let mut ancestors =
                std::iter::successors(nodes[armature].parent, |at| nodes[*at].parent);
            let Some((home, character)) = ancestors.find_map(character) else { continue };
            if cast.homes.contains_key(&home) {
                let fault = CHARACTER_BONES.fault("is a second armature of one character");
                let fault = fault.at("Object Properties > Relations", "Parent", "parent");
                let fault = fault.help("Join the two armatures, or clear this one's parent.");
                let object = nodes[armature].object.expect("it has a skeleton");
                judge.report_object(object, fault.instead("carried it along in its pose"));
                continue;
            }
            if cast.add(judge, armature, (character, place_of(character)), &starts) {
                cast.homes.insert(home, armature);
            }
        }
        for at in (0..nodes.len()).filter(|at| !cast.homes.contains_key(at)) {
            cast.rigless.extend(character(at).map(|(_, it)| (at, (it, place_of(it)))));
        }
        cast
    }

    /// `None` for a model that is cut into the template's parts instead.
    pub fn of_model(judge: &mut Judge<'_>) -> Option<Self> {
        let armature = armatures(judge.facts).next()?;
        let mut cast = Self { is_model: true, ..Self::default() };
        cast.add(judge, armature, (0, Affine3A::IDENTITY), &starts(judge.facts));
        Some(cast)
    }

    /// Returns whether the armature can be a character's, whose feet are at `home`.
    fn add(
        &mut self,
        judge: &mut Judge<'_>,
        armature: usize,
        (character, home): (usize, Affine3A),
        starts: &[Affine3A],
    ) -> bool {
        let facts = judge.facts;
        let motion = &facts.supplement.motion;
        let object = motion.nodes[armature].object.expect("it has a skeleton");
        let skeleton = &motion.skeletons[&object];
        let mut to_figure = home.inverse() * starts[armature];
        let most = Carrier::FEET as usize - 1;
        limits::report_limit(judge, "bones in one character", skeleton.bones.len(), most);
        if skeleton.bones.len() > most {
            return false;
        }
        let size = to_figure.matrix3.determinant().abs();
        let is_near =
            |bone: &Bone| is_placed_sanely(&(to_figure * Affine3A::from_cols_array(&bone.rest)));
        if skeleton.bones.is_empty()
            || !(1e-15..1e9).contains(&size)
            || !skeleton.bones.iter().all(is_near)
        {
            let rule = if self.is_model { &MODEL_RIG } else { &CHARACTER_BONES };
            let fault =
                rule.fault("is a character's rig that has no bones, or no size that fits a level");
            let fault = fault.at("Object Properties > Transform", "Scale", "scale");
            judge.report_object(object, fault.help("Give it bones, and a Scale above zero."));
            return false;
        }

        let mut figure = Figure::new(facts, armature, to_figure, home, starts);
        let mut shown_at = home;
        let mut found = parts::find(judge, object, &figure, self.is_model);
        if found.faces_backward(&figure) {
            let fault =
                CHARACTER_BONES.fault("is a character's rig that faces -Y, by its bones' names");
            let fault = fault.at("Object Properties > Transform", "Rotation", "rotation_euler");
            let fault = fault.values("-Y", "+Y").help("Turn the armature by 180° about Z.");
            judge.report_object(object, fault.instead("turned it round"));
            shown_at *= Affine3A::from_scale(Vec3::new(-1.0, -1.0, 1.0));
            to_figure = shown_at.inverse() * starts[armature];
            figure = Figure::new(facts, armature, to_figure, shown_at, starts);
            found = parts::find(judge, object, &figure, self.is_model);
        }
        actions::check(judge, object, self.is_model);

        let is_same = |it: &&Member| {
            self.rigs[it.rig].0 == object && it.to_figure.abs_diff_eq(to_figure, 1e-4)
        };
        let rig =
            self.members.values().filter(is_same).map(|it| it.rig).min().unwrap_or_else(|| {
                self.rigs.push((object, clips::rig(&figure, &found)));
                self.rigs.len() - 1
            });
        self.members.insert(armature, Member { character, rig, to_figure, shown_at });
        for (at, node) in motion.nodes.iter().enumerate() {
            let bone = node.bone.filter(|_| node.parent == Some(armature));
            if let Some(shown) = bone.and_then(|bone| figure.shown.get(bone)) {
                self.bones.insert(at, *shown);
            }
        }
        true
    }

    /// What hangs from nothing else hangs from this.
    pub fn ground(&self) -> Hung {
        if self.is_model { Hung { anchor: Anchor::feet(0), ..Hung::FIXED } } else { Hung::FIXED }
    }

    /// For the facts' node of a character's Empty or armature, or of a child of its bone, whose world
    /// transform is `start`.
    pub fn hang(&self, at: usize, node: &Node, start: Affine3A) -> Option<Hung> {
        if let Some(pose) = self.bones.get(&at) {
            let Member { character, shown_at, .. } = self.members[&node.parent?];
            let transform = (shown_at * *pose).inverse() * start;
            let anchor = Anchor::Bone { character, bone: node.bone? };
            return is_placed_sanely(&transform).then_some(Hung { anchor, transform });
        }
        if let Some((character, home)) = self.rigless.get(&at) {
            return Some(Hung {
                anchor: Anchor::feet(*character),
                transform: home.inverse() * start,
            });
        }
        let member = self.members.get(self.homes.get(&at).unwrap_or(&at))?;
        Some(Hung {
            anchor: Anchor::feet(member.character),
            transform: member.shown_at.inverse() * start,
        })
    }

    pub fn holds(&self, armature: usize) -> bool {
        self.members.contains_key(&armature)
    }

    pub fn member_with(&self, armature: usize) -> Option<Member> {
        self.members.get(&armature).copied()
    }

    /// A bone's world transform as its character stands where Blender shows it.
    pub fn standing(&self, character: usize, bone: usize) -> Affine3A {
        let Some(member) = self.members.values().find(|it| it.character == character) else {
            let own = self.rigless.values().find(|(it, _)| *it == character);
            return own.map_or(Affine3A::IDENTITY, |(_, home)| *home);
        };
        let bone = self.rigs[member.rig].1.bones.get(bone);
        bone.map_or(member.shown_at, |bone| member.shown_at * bone.standing())
    }

    pub fn section(&self) -> Rigs {
        let mut rigs = self.rigs.iter().map(|(_, rig)| rig.clone());
        if self.is_model {
            return Rigs { usual: rigs.next(), ..Rigs::default() };
        }
        let mut of_characters = Vec::new();
        for Member { character, rig, .. } in self.members.values() {
            of_characters.resize(of_characters.len().max(character + 1), None);
            of_characters[*character] = Some(*rig as u32);
        }
        Rigs { usual: None, own: rigs.collect(), of_characters }
    }
}

/// The facts' nodes that have a skeleton.
fn armatures(facts: &Facts) -> impl Iterator<Item = usize> {
    let motion = &facts.supplement.motion;
    let has_skeleton =
        |node: &Node| node.object.is_some_and(|at| motion.skeletons.contains_key(&at));
    (0..motion.nodes.len()).filter(move |at| has_skeleton(&motion.nodes[*at]))
}
