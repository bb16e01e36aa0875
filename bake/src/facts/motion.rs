//! What moves in a scene, as Blender evaluates it on each frame.
//!
//! Every transform is a [`schemas::Transform`]. A scene in which nothing can move has no nodes.

use std::collections::BTreeMap;

use schemas::Transform;
use serde::Deserialize;

use super::supplement::Owner;
use super::{BufferId, Facts, InvalidFacts, require, within};

/// An index into [`Motion::series`].
pub type SeriesId = usize;

/// The layers that a deformed mesh has beside its own. The first holds each vertex's own index.
/// The second holds four vertices for each corner, from which its normal is found again once they
/// have moved: that is about the cross product of the first less the second, and the third less
/// the fourth. On a flat face of three or four sides it is exactly so.
pub const DEFORMING_LAYERS: [&str; 2] = [".hulken_vertex", ".hulken_chords"];

#[derive(Deserialize, Default, Debug)]
#[serde(default)]
pub struct Motion {
    /// Frames a second.
    pub rate: f32,
    /// The scene's first and last frame.
    pub range: [i32; 2],
    /// The frame of each series' first row. The rows reach one frame past the scene's last, over
    /// each period from the scene's first, and over each of `actions`.
    pub sampled_from: i32,
    pub series: Vec<Series>,
    /// Each comes after its parent and its instancer.
    pub nodes: Vec<Node>,
    /// By placement, for each that goes where a node goes.
    pub attached: BTreeMap<usize, Attachment>,
    /// By object, for each target of a `play` that has one: its action's first and last frame.
    pub actions: BTreeMap<usize, [i32; 2]>,
    /// Those among them that have no keys of their own. All that is under one is played with it.
    pub played_whole: Vec<usize>,
    /// By armature object: each whose pose changes and deforms a mesh, and each character's.
    pub skeletons: BTreeMap<usize, Skeleton>,
    /// By mesh object. Its geometry is then without its Armature modifier and its shape keys.
    pub deformed: BTreeMap<usize, Deformed>,
    /// By light, and by the path of a setting that changes. `temperature_color` counts as one.
    pub lights: BTreeMap<usize, BTreeMap<String, SeriesId>>,
    /// The same by Speaker object, for `volume` and `pitch`.
    pub speakers: BTreeMap<usize, BTreeMap<String, SeriesId>>,
    /// The sockets of materials' nodes whose values change.
    pub sockets: Vec<KeyedSocket>,
    /// What changes in Blender, and is not described above. It is reported as on the current frame.
    pub frozen: Vec<Frozen>,
}

/// Some numbers on each frame.
#[derive(Deserialize, Debug)]
pub struct Series {
    pub width: usize,
    /// Rows of `width` floats: one for each frame, or a single one if they never change.
    pub values: BufferId,
    /// In frames, where cyclic curves alone make the values. A transform has five: of its location
    /// along X, Y and Z, of its rotation and of its scale. Anything else has one.
    pub periods: Vec<Option<f32>>,
    /// The objects whose own animation makes it change, with that of their data and materials.
    /// `None` stands for anything else, such as the frame's number in a driver.
    pub sources: Vec<Option<usize>>,
}

/// One instance of an object that may move, or that something which may move hangs from. So there
/// is one for each rigid body, constraint, Speaker, pickup, character and target of an actuator.
/// Its world transform is its parent's, times `offset`, times `transform`.
#[derive(Deserialize, Debug)]
pub struct Node {
    /// `None` if it is not rendered.
    pub object: Option<usize>,
    /// Its object's own placement.
    pub placement: Option<usize>,
    /// Its object's parent in the same instance, or else its instancer.
    pub parent: Option<usize>,
    /// The node that places it as an instance, and that hides it when it is hidden itself.
    pub instancer: Option<usize>,
    /// The parent's inverse, and the offset of a collection.
    pub offset: Transform,
    pub transform: SeriesId,
    /// 1 where it is rendered and 0 where it is not, if that changes.
    pub shown: Option<SeriesId>,
    /// The bone of its parent's skeleton that it is parented to.
    pub bone: Option<usize>,
    /// For a deformed mesh: the node of its armature.
    pub armature: Option<usize>,
    /// The objects that its constraints, its bones' constraints and its drivers read.
    pub follows: Vec<usize>,
}

#[derive(Deserialize, Debug)]
pub struct Attachment {
    pub node: usize,
    /// From the placement's space to the node's.
    pub transform: Transform,
}

#[derive(Deserialize, Debug)]
pub struct Skeleton {
    /// Each comes after its parent.
    pub bones: Vec<Bone>,
    /// For a character: its actions, by the word of their use, such as `walk`.
    pub actions: BTreeMap<String, Action>,
    /// For a character: the word of each use whose property names an action that there is not.
    pub unknown_actions: Vec<String>,
}

#[derive(Deserialize, Debug)]
pub struct Bone {
    pub name: String,
    pub parent: Option<usize>,
    /// In Rest Position, in the armature's space.
    pub rest: Transform,
    pub length: f32,
    /// Relative to its parent's pose, or else to the armature. A character's has a single row.
    pub pose: SeriesId,
    /// Its `hulken_part`.
    pub part: Option<String>,
}

#[derive(Deserialize, Debug)]
pub struct Action {
    /// For each frame from its first to its last, each bone's transform as in [`Bone::pose`].
    pub poses: BufferId,
}

#[derive(Deserialize, Debug)]
pub struct Deformed {
    /// The object of its skeleton, if it has one.
    pub armature: Option<usize>,
    pub preserves_volume: bool,
    /// Rows of three floats: a vertex, a bone that deforms, and a weight above zero.
    pub weights: BufferId,
    pub keys: Vec<ShapeKey>,
}

#[derive(Deserialize, Debug)]
pub struct ShapeKey {
    /// How far each vertex moves at a value of 1.
    pub offsets: BufferId,
    pub value: SeriesId,
}

#[derive(Deserialize, Debug)]
pub struct KeyedSocket {
    pub tree: usize,
    pub node: usize,
    pub is_output: bool,
    /// Its index among the node's inputs or outputs.
    pub socket: usize,
    pub value: SeriesId,
}

#[derive(Deserialize, Debug)]
pub struct Frozen {
    #[serde(flatten)]
    pub owner: Owner,
    #[serde(flatten)]
    pub what: Unstored,
}

#[derive(Deserialize, Debug)]
#[serde(tag = "what", rename_all = "snake_case")]
pub enum Unstored {
    /// A setting that changes, with its name in Blender's interface.
    Setting { label: String, path: String },
    /// Its number of vertices or faces changes.
    Topology,
    /// Its vertices go up to `metres` from where its skeleton and shape keys put them. `cause`
    /// names the modifier or the setting that is likely to move them.
    Shape { metres: f32, cause: Option<String> },
    /// It comes out differently with the modifier `cause` applied before its bones.
    Order { cause: String },
    /// It is a character's rig or is on one's bone, and its own transform or visibility is keyed.
    OnCharacter,
    /// It is an armature in Edit Mode, which Blender does not pose.
    EditMode,
    /// It has a keyed material, and is under something that is played as a whole.
    UnderPlayed,
    /// `cause` names a modifier that simulates it.
    Simulation { cause: String },
    /// The instances or particles that it places move, come or go.
    Instances,
    /// It lasts `frames`, which is more than is sampled.
    Length { frames: u64 },
}

impl Motion {
    /// A series' numbers, row by row.
    pub fn values<'a>(&self, facts: &'a Facts, series: SeriesId) -> &'a [f32] {
        facts.array(self.series[series].values).expect("checked on the way in")
    }

    pub(super) fn check(&self, facts: &Facts) -> Result<(), InvalidFacts> {
        for Series { width, values, periods, sources } in &self.series {
            let count = facts.array::<f32>(*values)?.len();
            let is_whole = *width > 0 && count > 0 && count.is_multiple_of(*width);
            require(is_whole && periods.len() == if *width == 12 { 5 } else { 1 }, "a series")?;
            within(sources.iter().flatten().copied(), facts.objects.len(), "object")?;
        }
        require(self.series.is_empty() || self.rate > 0.0, "the frame rate")?;
        let has_width = |series: SeriesId, widths: std::ops::RangeInclusive<usize>| {
            let width = self.series.get(series).map_or(0, |series| series.width);
            require(widths.contains(&width), "a series' width")
        };
        let placements = facts.placement_arrays()?.0.len();
        for (at, node) in self.nodes.iter().enumerate() {
            within(node.parent.into_iter().chain(node.instancer), at, "node")?;
            within(node.armature, self.nodes.len(), "node")?;
            within(node.follows.iter().copied().chain(node.object), facts.objects.len(), "object")?;
            within(node.placement, placements, "placement")?;
            has_width(node.transform, 12..=12)?;
            node.shown.map_or(Ok(()), |shown| has_width(shown, 1..=1))?;
        }
        within(self.attached.keys().copied(), placements, "placement")?;
        within(self.attached.values().map(|each| each.node), self.nodes.len(), "node")?;
        for Skeleton { bones, actions, .. } in self.skeletons.values() {
            for (at, bone) in bones.iter().enumerate() {
                within(bone.parent, at, "bone")?;
                has_width(bone.pose, 12..=12)?;
            }
            for action in actions.values() {
                let count = facts.array::<Transform>(action.poses)?.len();
                require(count > 0 && count.is_multiple_of(bones.len()), "an action's length")?;
            }
        }
        for deformed in self.deformed.values() {
            facts.array::<[f32; 3]>(deformed.weights)?;
            let has_skeleton = deformed.armature.is_none_or(|at| self.skeletons.contains_key(&at));
            require(has_skeleton, "a mesh's skeleton")?;
            for key in &deformed.keys {
                facts.array::<[f32; 3]>(key.offsets)?;
                has_width(key.value, 1..=1)?;
            }
        }
        let settings =
            self.lights.values().chain(self.speakers.values()).flat_map(BTreeMap::values);
        for series in settings.chain(self.sockets.iter().map(|socket| &socket.value)) {
            has_width(*series, 1..=4)?;
        }
        let libraries = self.frozen.iter().filter_map(|frozen| frozen.owner.library);
        within(libraries, facts.libraries.len(), "library")
    }
}
