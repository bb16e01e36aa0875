//! The objects and bones that move, each relative to what it hangs from.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat3A, Quat, Vec3A, Vec4};

use super::{Carrier, Channels, Time, Tracks, TracksView};
use crate::check::{self, Checked};
use crate::render::FIXED;
use crate::{Flat, Transform};

/// In [`Keyed::clock`]: it runs with the scene's timeline.
pub const SCENE_CLOCK: u32 = u32::MAX;

#[derive(
    rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Pod, Zeroable, Clone, Copy, Debug, PartialEq,
)]
#[repr(C)]
pub struct Keyed {
    pub channels: Channels,
    /// [`SCENE_CLOCK`], or the mover whose progress plays it.
    pub clock: u32,
}

/// Its transform is its parent's, times `offset`, times that of `follows`, times its own.
#[derive(Pod, Zeroable, Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Node {
    /// A [`Carrier`], as are the next two. One that is a node comes before this.
    pub parent: u32,
    /// A mover that rides on the parent.
    pub follows: u32,
    /// What hides this when it is hidden itself.
    pub instancer: u32,
    pub offset: Transform,
    /// A location, a quaternion, a scale, the shears XY, XZ and YZ, and 1 while it is shown.
    pub own: Keyed,
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, Default)]
pub struct Graph {
    /// Frames a second.
    pub rate: f32,
    pub nodes: Flat<Node>,
    pub tracks: Tracks,
}

#[derive(Clone, Copy, Default)]
pub struct GraphView<'a> {
    pub rate: f32,
    pub nodes: &'a [Node],
    pub tracks: TracksView<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    pub transform: Affine3A,
    pub is_shown: bool,
}

/// The time, and all that a graph hangs from.
pub trait Clocks {
    /// Since the game started.
    fn seconds(&self) -> f64;

    /// A mover's progress.
    fn share(&self, mover: u32) -> f32;

    /// Of any carrier but a node. `None` if it is not in the game.
    fn carrier(&self, carrier: Carrier) -> Option<Affine3A>;
}

impl Node {
    pub const CHANNELS: usize = 14;
    /// The most nodes that may hang from each other in a row.
    pub const MAX_DEPTH: usize = 512;
}

impl Pose {
    pub const FIXED: Self = Self { transform: Affine3A::IDENTITY, is_shown: true };

    pub fn if_shown(self) -> Option<Affine3A> {
        self.is_shown.then_some(self.transform)
    }
}

impl Graph {
    pub const MAX_RATE: f32 = 1e6;

    pub fn view(&self) -> GraphView<'_> {
        GraphView { rate: self.rate, nodes: &self.nodes, tracks: self.tracks.view() }
    }
}

impl ArchivedGraph {
    pub fn unpack(&self) -> Graph {
        check::unpack(self)
    }

    #[inline]
    pub fn view(&self) -> GraphView<'_> {
        GraphView { rate: self.rate.into(), nodes: &self.nodes, tracks: self.tracks.view() }
    }
}

impl GraphView<'_> {
    #[inline]
    pub fn time(&self, clock: u32, clocks: &impl Clocks) -> Time {
        match clock {
            SCENE_CLOCK => Time::Frames(clocks.seconds() * f64::from(self.rate)),
            mover => Time::Share(clocks.share(mover)),
        }
    }

    #[inline]
    pub fn sample<const N: usize>(&self, keyed: Keyed, clocks: &impl Clocks) -> [f32; N] {
        let mut values = [0.0; N];
        self.tracks.sample(keyed.channels, self.time(keyed.clock, clocks), &mut values);
        values
    }

    /// A node's transform relative to its parent and its offset.
    #[inline]
    pub fn own_pose(&self, node: &Node, time: Time) -> Pose {
        let mut values = [0.0; Node::CHANNELS];
        self.tracks.sample(node.own.channels, time, &mut values);
        let [x, y, z, i, j, k, w, along_x, along_y, along_z, xy, xz, yz, shown] = values;
        let turn = Mat3A::from_quat(Quat::from_vec4(Vec4::new(i, j, k, w).normalize_or(Vec4::W)));
        let matrix3 = Mat3A::from_cols(
            turn.x_axis * along_x,
            turn.x_axis * xy + turn.y_axis * along_y,
            turn.x_axis * xz + turn.y_axis * yz + turn.z_axis * along_z,
        );
        let transform = Affine3A { matrix3, translation: Vec3A::new(x, y, z) };
        Pose { transform, is_shown: shown > 0.5 }
    }

    /// `earlier` gives the pose of a node before it.
    #[inline]
    fn node_pose(
        &self,
        node: &Node,
        clocks: &impl Clocks,
        earlier: impl Fn(u32) -> Option<Pose>,
    ) -> Option<Pose> {
        let pose_of = |carrier: u32| match Carrier::from(carrier) {
            Carrier::Node(at) => earlier(at),
            other => outer_pose(other, clocks),
        };
        let mut own = self.own_pose(node, self.time(node.own.clock, clocks));
        let mut before = Affine3A::from_cols_array(&node.offset);
        if node.follows != FIXED {
            before *= pose_of(node.follows)?.transform;
        }
        if node.parent != FIXED {
            let parent = pose_of(node.parent)?;
            before = parent.transform * before;
            own.is_shown &= node.instancer != node.parent || parent.is_shown;
        }
        if node.instancer != FIXED && node.instancer != node.parent {
            own.is_shown &= self.is_shown(node.instancer.into(), clocks);
        }
        Some(Pose { transform: before * own.transform, ..own })
    }

    fn is_shown(&self, mut carrier: Carrier, clocks: &impl Clocks) -> bool {
        while let Carrier::Node(at) = carrier {
            let node = &self.nodes[at as usize];
            if !self.own_pose(node, self.time(node.own.clock, clocks)).is_shown {
                return false;
            }
            carrier = node.instancer.into();
        }
        true
    }

    /// `None` if it hangs from something that is not in the game.
    pub fn pose(&self, carrier: Carrier, clocks: &impl Clocks) -> Option<Pose> {
        let Carrier::Node(at) = carrier else { return outer_pose(carrier, clocks) };
        let node = self.nodes.get(at as usize)?;
        self.node_pose(node, clocks, |at| self.pose(Carrier::Node(at), clocks))
    }

    /// Replaces `poses` with that of each node.
    pub fn pose_all(&self, clocks: &impl Clocks, poses: &mut Vec<Option<Pose>>) {
        poses.clear();
        for node in self.nodes {
            let pose = self.node_pose(node, clocks, |at| poses[at as usize]);
            poses.push(pose);
        }
    }

    /// A node and those that it hangs from, nearest first. Any other carrier has none.
    pub fn chain(&self, carrier: Carrier) -> impl Iterator<Item = &Node> {
        let node = |carrier: Carrier| match carrier {
            Carrier::Node(at) => self.nodes.get(at as usize),
            _ => None,
        };
        std::iter::successors(node(carrier), move |each| node(each.parent.into()))
    }

    /// Whether a carrier jumps, or comes or goes, from one time to the other.
    pub fn jumps<C: Clocks>(&self, carrier: Carrier, clocks: [&C; 2]) -> bool {
        self.chain(carrier).any(|Node { own, .. }| {
            self.tracks.jumps(own.channels, clocks.map(|each| self.time(own.clock, each)))
        })
    }

    pub(crate) fn check(&self) -> Checked {
        check::require(
            (0.0..=Graph::MAX_RATE).contains(&self.rate),
            "the frame rate is out of range",
        )?;
        self.tracks.check()?;
        let mut depths: Vec<usize> = Vec::with_capacity(self.nodes.len());
        for node in self.nodes {
            check::finite(&node.offset, "an animated object")?;
            self.tracks.check_channels(node.own.channels, Node::CHANNELS)?;
            let depth_of = |carrier: u32| match Carrier::from(carrier) {
                Carrier::Node(at) => depths.get(at as usize).copied(),
                _ => Some(0),
            };
            let above = depth_of(node.parent).zip(depth_of(node.instancer));
            let depth = above.ok_or("an animated object comes before its parent")?.0 + 1;
            let is_sound = depth <= Node::MAX_DEPTH && depth_of(node.follows) == Some(0);
            check::require(is_sound, "an animated object has too many parents")?;
            depths.push(depth);
        }
        Ok(())
    }
}

#[inline]
fn outer_pose(carrier: Carrier, clocks: &impl Clocks) -> Option<Pose> {
    match carrier {
        Carrier::Fixed => Some(Pose::FIXED),
        other => clocks.carrier(other).map(|transform| Pose { transform, is_shown: true }),
    }
}
