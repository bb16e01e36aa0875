//! Works out what each object hangs from. One that never moves by itself is folded into its parent.

mod clocks;
mod reach;

use std::collections::HashMap;

pub use clocks::Clock;
use clocks::LOOPED;
use glam::Affine3A;
use schemas::motion::{Carrier, Graph, Keyed, Node, Pose, SCENE_CLOCK, Sampled, Time};

use super::series::{Frames, Timeline, is_storable};
use super::unstored;
use crate::facts::Placement;
use crate::facts::motion::{self as facts, Motion, SeriesId};
use crate::rules::Judge;
use crate::rules::logic::{Carried, Wiring};
use crate::rules::physics::Bodies;
use crate::rules::rig::Cast;

/// What something goes along with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Anchor {
    Fixed,
    Body(usize),
    Mover(usize),
    Pickup(usize),
    Bone {
        character: usize,
        bone: usize,
    },
    /// An index into [`Plan::nodes`].
    Node(usize),
}

#[derive(Clone, Copy)]
pub struct Hung {
    pub anchor: Anchor,
    /// Relative to the anchor. A mover's and a pickup's own transforms are from their rest poses.
    pub transform: Affine3A,
}

/// As a [`Node`].
pub struct Planned {
    pub parent: Anchor,
    pub follows: Anchor,
    pub instancer: Anchor,
    pub offset: Affine3A,
    /// An index into [`Plan::tracks`].
    pub tracks: usize,
    pub clock: u32,
    /// As the game starts.
    start: Pose,
}

pub struct Plan<'a> {
    motion: &'a Motion,
    timeline: Timeline<'a>,
    bodies: &'a Bodies,
    wiring: &'a Wiring,
    cast: &'a Cast,
    pub nodes: Vec<Planned>,
    /// Those of nodes, which instances share.
    pub tracks: Vec<Vec<Sampled>>,
    known_tracks: HashMap<(Option<SeriesId>, Option<SeriesId>, Frames), usize>,
    /// By the facts' node.
    pub hung: Vec<Hung>,
    /// By the facts' node of an armature that is no character's: the node of its first bone.
    pub first_bones: HashMap<usize, usize>,
    /// By the facts' node: what hides it, unless that is [`Anchor::Fixed`].
    hidden_by: Vec<Anchor>,
    /// By object: the facts' nodes of the instances of it that an actuator plays, with its mover.
    played: HashMap<usize, Vec<(usize, usize)>>,
}

impl Anchor {
    pub fn feet(character: usize) -> Self {
        Self::Bone { character, bone: Carrier::FEET as usize }
    }
}

impl Hung {
    pub const FIXED: Self = Self { anchor: Anchor::Fixed, transform: Affine3A::IDENTITY };

    pub fn times(self, transform: Affine3A) -> Self {
        // A parent of next to no size can give a product that no archive holds.
        let product = Some(self.transform * transform)
            .filter(|it| it.to_cols_array().into_iter().all(is_storable));
        Self { transform: product.unwrap_or(Affine3A::ZERO), ..self }
    }
}

impl<'a> Plan<'a> {
    pub fn new<'j: 'a>(
        judge: &mut Judge<'j>,
        bodies: &'a Bodies,
        wiring: &'a Wiring,
        cast: &'a Cast,
    ) -> Self {
        let facts = judge.facts;
        let motion = &facts.supplement.motion;
        let mut plan = Self {
            motion,
            timeline: Timeline::of(facts),
            bodies,
            wiring,
            cast,
            nodes: Vec::new(),
            tracks: Vec::new(),
            known_tracks: HashMap::new(),
            hung: Vec::new(),
            first_bones: HashMap::new(),
            hidden_by: Vec::new(),
            played: HashMap::new(),
        };
        for (at, node) in motion.nodes.iter().enumerate() {
            let mover = node.placement.and_then(|placement| wiring.played.get(&placement));
            if let Some((object, mover)) = node.object.zip(mover) {
                plan.played.entry(object).or_default().push((at, *mover));
            }
        }
        let starts = super::super::rig::starts(facts);
        for (at, node) in motion.nodes.iter().enumerate() {
            let hung = plan.hang(judge, at, &starts);
            let is_hidable = node.shown.is_some() || plan.instancer_of(node) != Anchor::Fixed;
            plan.hidden_by.push(if is_hidable { hung.anchor } else { Anchor::Fixed });
            plan.hung.push(hung);
            plan.add_bones(at);
        }
        unstored::check_followers(judge, |object| plan.is_moved_by_the_game(object));
        unstored::check_played_materials(judge, |at| plan.played.get(&at).map_or(0, Vec::len));
        plan
    }

    fn instancer_of(&self, node: &facts::Node) -> Anchor {
        node.instancer.map_or(Anchor::Fixed, |at| self.hidden_by[at])
    }

    /// What the game's own state moves a placement with, and the transform of that at the start.
    fn simulated(&self, placement: usize) -> Option<(Anchor, Affine3A)> {
        if let Some(at) = self.bodies.of_placement.get(&placement) {
            return Some((Anchor::Body(*at), self.bodies.pose(*at)));
        }
        Some(match self.wiring.carried.get(&placement)? {
            Carried::Mover(at) => (Anchor::Mover(*at), Affine3A::IDENTITY),
            Carried::Pickup(at) => (Anchor::Pickup(*at), Affine3A::IDENTITY),
        })
    }

    fn is_moved_by_the_game(&self, node: usize) -> bool {
        let is_keyed = |anchor| matches!(anchor, Anchor::Fixed | Anchor::Pickup(_));
        !is_keyed(self.root(self.hung[node].anchor))
    }

    /// `starts` has each node's world transform on the first frame.
    fn hang(&mut self, judge: &mut Judge<'_>, at: usize, starts: &[Affine3A]) -> Hung {
        let node = &self.motion.nodes[at];
        let parent = node.parent.map_or(self.cast.ground(), |parent| self.hung[parent]);
        let above = node.parent.map_or(Affine3A::IDENTITY, |parent| starts[parent]);
        let offset = Affine3A::from_cols_array(&node.offset);
        let own = node.placement.and_then(|placement| self.simulated(placement));
        let mut follows = Anchor::Fixed;
        // What it hangs from, and whether its own keys move it.
        let (base, is_keyed) = match own {
            _ if let Some(hung) = self.cast.hang(at, node, starts[at]) => (hung, false),
            Some((anchor @ Anchor::Body(_), pose)) => {
                unstored::check_body(judge, node);
                (Hung { anchor, transform: pose.inverse() * starts[at] }, false)
            }
            Some((anchor @ Anchor::Mover(_), _)) if parent.anchor != Anchor::Fixed => {
                let rides = matches!(self.root(parent.anchor), Anchor::Fixed | Anchor::Mover(_));
                if rides && above.inverse().is_finite() {
                    follows = anchor;
                    (parent.times(above.inverse()), false)
                } else {
                    let what = "a mover on an Active body, a character or a parent of no size";
                    unstored::report_left_behind(judge, node.object, what, "Clear its parent.");
                    (Hung { anchor, transform: starts[at] }, false)
                }
            }
            Some((anchor @ Anchor::Mover(_), _)) => (Hung { anchor, transform: starts[at] }, false),
            Some((anchor, _)) => {
                if parent.anchor != Anchor::Fixed {
                    let what = "a pickup or a flag whose parent moves";
                    unstored::report_left_behind(judge, node.object, what, "Clear its parent.");
                }
                (Hung { anchor, transform: above * offset }, true)
            }
            None => (parent.times(offset), true),
        };

        let series = Vec::from_iter(node.shown.into_iter().chain([node.transform]));
        let clock = self.clock(Some(at), &series);
        if clock == LOOPED {
            unstored::check_looped(judge, node, |object| self.played.contains_key(&object));
        }
        let moves = Some(node.transform).filter(|_| is_keyed);
        let tracks = self.tracks_of(moves, node.shown, clock.frames);
        let instancer = self.instancer_of(node);
        let is_skeleton = node.object.is_some_and(|it| self.motion.skeletons.contains_key(&it));
        let needs_a_node = !self.tracks[tracks].iter().all(Sampled::is_constant)
            || node.shown.is_some()
            || instancer != Anchor::Fixed
            || is_skeleton && !self.cast.holds(at)
            || follows != Anchor::Fixed
            // It would be hidden with its parent, if it were folded into that.
            || self.is_hidable(base.anchor);
        let first = match clock.frames {
            Frames::Action([first, _]) => first,
            _ => self.timeline.first,
        };
        let own = moves.map_or(Affine3A::IDENTITY, |series| self.timeline.transform(series, first));
        let hung = match needs_a_node {
            true => self.add(base, [follows, instancer], tracks, clock),
            false => base.times(own),
        };
        // A riding mover's node moves it from its rest pose.
        if follows == Anchor::Fixed { hung } else { self.apart(hung, starts[at], is_skeleton) }
    }

    /// `hung.times(transform)`. An armature needs a node that is exactly where it is.
    fn apart(&mut self, hung: Hung, transform: Affine3A, is_skeleton: bool) -> Hung {
        if !is_skeleton {
            return hung.times(transform);
        }
        let tracks = self.tracks_of(None, None, Frames::First);
        self.add(hung.times(transform), [Anchor::Fixed, hung.anchor], tracks, LOOPED)
    }

    fn is_hidable(&self, anchor: Anchor) -> bool {
        let Anchor::Node(at) = anchor else { return false };
        let Planned { instancer, tracks, start, .. } = &self.nodes[at];
        let blinks = self.tracks[*tracks].last().is_some_and(|shown| !shown.is_constant());
        blinks || !start.is_shown || *instancer != Anchor::Fixed
    }

    fn add(
        &mut self,
        base: Hung,
        [follows, instancer]: [Anchor; 2],
        tracks: usize,
        clock: Clock,
    ) -> Hung {
        let own = first_pose(&self.tracks[tracks]);
        let start = Pose {
            transform: self.start(base.anchor).transform * base.transform * own.transform,
            is_shown: own.is_shown && self.start(instancer).is_shown,
        };
        let Hung { anchor: parent, transform: offset } = base;
        self.nodes.push(Planned {
            parent,
            follows,
            instancer,
            offset,
            tracks,
            clock: clock.number,
            start,
        });
        Hung { anchor: Anchor::Node(self.nodes.len() - 1), ..Hung::FIXED }
    }

    fn add_bones(&mut self, armature: usize) {
        let object = self.motion.nodes[armature].object.filter(|_| !self.cast.holds(armature));
        let Some(skeleton) = object.and_then(|at| self.motion.skeletons.get(&at)) else { return };
        let first = self.nodes.len();
        self.first_bones.insert(armature, first);
        for bone in &skeleton.bones {
            let clock = self.clock(Some(armature), &[bone.pose]);
            let tracks = self.tracks_of(Some(bone.pose), None, clock.frames);
            let parent = bone.parent.map(|at| Anchor::Node(first + at));
            let base = parent.map_or(self.hung[armature], |anchor| Hung { anchor, ..Hung::FIXED });
            self.add(base, [Anchor::Fixed; 2], tracks, clock);
        }
    }

    fn tracks_of(
        &mut self,
        moves: Option<SeriesId>,
        shown: Option<SeriesId>,
        frames: Frames,
    ) -> usize {
        *self.known_tracks.entry((moves, shown, frames)).or_insert_with(|| {
            let moved = moves.map(|series| self.timeline.of_transform(series, frames));
            let mut tracks = moved.unwrap_or_else(Timeline::of_no_transform);
            tracks.push(self.timeline.of_shown(shown, frames));
            self.tracks.push(tracks);
            self.tracks.len() - 1
        })
    }

    pub fn node_of(&self, placement: &Placement) -> Option<usize> {
        Some(self.motion.attached.get(&placement.index)?.node)
    }

    pub fn of_placement(&self, placement: &Placement) -> Hung {
        if let Some(attachment) = self.motion.attached.get(&placement.index) {
            let hung = self.hung[attachment.node];
            if hung.anchor != Anchor::Fixed {
                let (node, own) = (&self.motion.nodes[attachment.node], Some(placement.index));
                // A placement's own transform is exact, where a product of parents' is not.
                let is_own = node.placement == own && !matches!(hung.anchor, Anchor::Node(_));
                if !is_own || self.simulated(placement.index).is_none() {
                    return hung.times(Affine3A::from_cols_array(&attachment.transform));
                }
            }
        }
        match self.simulated(placement.index) {
            Some((anchor, pose)) => {
                Hung { anchor, transform: pose.inverse() * placement.transform }
            }
            None => self.cast.ground().times(placement.transform),
        }
    }

    fn chain(&self, anchor: Anchor) -> impl Iterator<Item = &Planned> {
        let node = |anchor| if let Anchor::Node(at) = anchor { self.nodes.get(at) } else { None };
        std::iter::successors(node(anchor), move |each| node(each.parent))
    }

    /// The first anchor above it that is no node.
    pub fn root(&self, anchor: Anchor) -> Anchor {
        self.chain(anchor).last().map_or(anchor, |node| node.parent)
    }

    pub fn depth(&self) -> usize {
        let mut depths = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            depths.push(1 + if let Anchor::Node(at) = node.parent { depths[at] } else { 0 });
        }
        depths.into_iter().max().unwrap_or(0)
    }

    pub fn start(&self, anchor: Anchor) -> Pose {
        let transform = match anchor {
            Anchor::Node(at) => return self.nodes[at].start,
            Anchor::Body(at) => self.bodies.pose(at),
            Anchor::Bone { character, bone } => self.cast.standing(character, bone),
            Anchor::Fixed | Anchor::Mover(_) | Anchor::Pickup(_) => Affine3A::IDENTITY,
        };
        Pose { transform, is_shown: true }
    }
}

/// That of the first frame of a node's tracks.
fn first_pose(tracks: &[Sampled]) -> Pose {
    let first = |track: &Sampled| {
        super::series::sampled(track.width, track.rows[..track.width].to_vec(), 1.0)
    };
    let mut graph = Graph::default();
    let channels = graph.tracks.add(&Vec::from_iter(tracks.iter().map(first)));
    let node = Node { own: Keyed { channels, clock: SCENE_CLOCK }, ..bytemuck::Zeroable::zeroed() };
    graph.view().own_pose(&node, Time::Frames(0.0))
}
