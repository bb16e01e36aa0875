//! Fits the capsules of the dummy's parts to a rig's own bones and meshes.

use glam::{Affine3A, Vec3};
use schemas::dummy::{self, HEAD, PARTS};
use schemas::rig::FittedPart;
use schemas::sections::Weight;

use super::composed;
use super::parts::Parts;
use crate::facts::Facts;
use crate::facts::motion::Skeleton;
use crate::rules::motion::series::Timeline;
use crate::rules::motion::{heaviest, weights_of};

/// The share of a part's surface that its capsule holds. A plume or a buckle stays outside.
const HELD: f32 = 0.8;
/// The share that lies beyond each of its ends.
const BEYOND: f32 = 0.02;
/// The least radius of a capsule, in metres.
const THINNEST: f32 = 0.02;

/// How many points of a figure's surface its capsules are fitted to.
const SAMPLES: usize = 8192;

/// An armature and all that it moves, in the space of the rig that it becomes.
pub struct Figure<'a> {
    pub facts: &'a Facts,
    pub skeleton: &'a Skeleton,
    pub to_figure: Affine3A,
    /// Each bone in Rest Position.
    pub rests: Vec<Affine3A>,
    /// Each bone as Blender shows it.
    pub shown: Vec<Affine3A>,
    /// Each vertex in Rest Position, with its weights.
    points: Vec<(Vec3, Vec<Weight>)>,
    triangles: Vec<[usize; 3]>,
}

impl<'a> Figure<'a> {
    /// `armature` is one of the facts' nodes, and `starts` has each one's world transform.
    pub fn new(
        facts: &'a Facts,
        armature: usize,
        to_figure: Affine3A,
        home: Affine3A,
        starts: &[Affine3A],
    ) -> Self {
        let motion = &facts.supplement.motion;
        let timeline = Timeline::of(facts);
        let skeleton =
            &motion.skeletons[&motion.nodes[armature].object.expect("it has a skeleton")];
        let rest =
            |bone: &crate::facts::motion::Bone| to_figure * Affine3A::from_cols_array(&bone.rest);
        let rests = Vec::from_iter(skeleton.bones.iter().map(rest));
        let shown = composed(skeleton, to_figure, |at| {
            timeline.transform(skeleton.bones[at].pose, timeline.first)
        });

        let mut points = Vec::new();
        let mut triangles = Vec::new();
        for (node, start) in motion.nodes.iter().zip(starts) {
            let bone =
                node.bone.filter(|bone| node.parent == Some(armature) && *bone < rests.len());
            let Some(object) =
                node.object.filter(|_| bone.is_some() || node.armature == Some(armature))
            else {
                continue;
            };
            let part =
                facts.parts.iter().find(|part| part.object == object && part.geometry.is_some());
            let Some(geometry) = part.and_then(|part| part.geometry) else { continue };
            let geometry = facts.geometry(geometry);
            let positions = geometry.positions;
            let mut to_rest = home.inverse() * *start;
            let weights = match (
                motion.deformed.get(&object).filter(|_| node.armature == Some(armature)),
                bone,
            ) {
                (Some(deformed), _) => weights_of(facts, deformed, positions.len()),
                (None, Some(bone)) => {
                    to_rest = rests[bone] * shown[bone].inverse() * to_rest;
                    vec![vec![Weight { bone: bone as u32, share: 1.0 }]; positions.len()]
                }
                (None, None) => continue,
            };
            let placed = positions.iter().map(|position| to_rest.transform_point3(*position));
            let corners = (0..geometry.triangles.len()).map(|at| geometry.vertices_of(at));
            triangles.extend(corners.map(|it| it.map(|corner| points.len() + corner as usize)));
            points.extend(placed.zip(weights));
        }
        Self { facts, skeleton, to_figure, rests, shown, points, triangles }
    }

    /// Where a bone starts in Rest Position.
    pub fn head(&self, bone: usize) -> Vec3 {
        self.rests[bone].translation.into()
    }

    /// For each bone, whether it weighs most on any vertex.
    pub fn weighing(&self) -> Vec<bool> {
        let mut weighs = vec![false; self.rests.len()];
        for bone in self.points.iter().filter_map(|(_, weights)| heaviest(weights)) {
            weighs[bone] = true;
        }
        weighs
    }

    /// By part: points that are spread evenly over its surface, for bones that stand in these poses.
    /// Vertices would not do, since a hand has more of them than an arm.
    fn surfaces(&self, parts: &Parts, standing: &[Affine3A]) -> Vec<Vec<Vec3>> {
        let joints = Vec::from_iter(
            standing.iter().zip(&self.rests).map(|(pose, rest)| *pose * rest.inverse()),
        );
        let posed = |(position, weights): &(Vec3, Vec<Weight>)| {
            let moved = weights
                .iter()
                .map(|it| joints[it.bone as usize].transform_point3(*position) * it.share);
            moved.reduce(|a, b| a + b).filter(|it| it.length() < 1e2)
        };
        let posed = Vec::from_iter(self.points.iter().map(posed));
        let placed = |[a, b, c]: [usize; 3]| Some([posed[a]?, posed[b]?, posed[c]?]);
        let area = |[a, b, c]: [Vec3; 3]| f64::from((b - a).cross(c - a).length());
        let total: f64 = self.triangles.iter().filter_map(|it| placed(*it)).map(area).sum();

        let mut surfaces = vec![Vec::new(); PARTS.len()];
        let (mut covered, mut taken) = (0.0, 0);
        for triangle in &self.triangles {
            let Some(corners) = placed(*triangle) else { continue };
            covered += area(corners);
            while (taken as f64 + 0.5) * total < covered * SAMPLES as f64 {
                let mut position = Vec3::ZERO;
                let mut shares = [0.0; PARTS.len()];
                for ((vertex, corner), nearness) in
                    triangle.iter().zip(corners).zip(barycentric(taken))
                {
                    position += corner * nearness;
                    for weight in &self.points[*vertex].1 {
                        shares[parts.of_bones[weight.bone as usize]] += weight.share * nearness;
                    }
                }
                let part = (0..PARTS.len()).max_by(|a, b| shares[*a].total_cmp(&shares[*b]));
                surfaces[part.unwrap_or_default()].push(position);
                taken += 1;
            }
        }
        surfaces
    }

    /// The parts, for bones that stand in these poses.
    pub fn fit(&self, parts: &Parts, standing: &[Affine3A]) -> Vec<FittedPart> {
        let clouds = self.surfaces(parts, standing);
        let top = clouds.iter().flatten().fold(0.0, |top: f32, point| top.max(point.z));
        let scale = if top > 0.0 { top / dummy::HEIGHT } else { 1.0 };
        let start = |part: usize| {
            Vec3::from(standing[parts.starts[part]].translation).clamp_length_max(1e2)
        };

        let fitted = |at: usize| {
            let usual = PARTS[at];
            let child =
                PARTS.iter().position(|it| it.joint.is_some_and(|joint| joint.parent == at));
            let cloud = &clouds[at];
            let centre = cloud.iter().sum::<Vec3>() / cloud.len().max(1) as f32;
            let way = match child {
                _ if at <= HEAD => widest(cloud),
                Some(child) => start(child) - start(at),
                None => centre - start(at),
            };
            let (ends, radius) = match way.try_normalize() {
                Some(way) if cloud.len() >= 4 => capsule(cloud, way),
                _ if parts.is_one_piece => ([start(at); 2], THINNEST),
                // It has no mesh of its own, so it is the template's, at its own joint.
                _ => {
                    let joint = usual.joint.map_or(usual.centre(), |joint| joint.at);
                    (usual.ends.map(|end| start(at) + (end - joint) * scale), usual.radius * scale)
                }
            };
            let bone = parts.starts[at] as u32;
            FittedPart {
                bone,
                ends: ends.map(Into::into),
                radius: radius.max(THINNEST),
                joint: start(at).into(),
            }
        };
        (0..PARTS.len()).map(fitted).collect()
    }
}

/// One of a sequence of points that fills a triangle evenly.
fn barycentric(number: usize) -> [f32; 3] {
    // The R2 sequence.
    let [u, v] = [0.754_877_7, 0.569_840_3].map(|step: f32| (0.5 + step * number as f32).fract());
    if u + v > 1.0 { [1.0 - u, 1.0 - v, u + v - 1.0] } else { [u, v, 1.0 - u - v] }
}

/// The axis along which points are spread the most.
fn widest(points: &[Vec3]) -> Vec3 {
    Vec3::AXES[schemas::Bounds::of(points.iter().copied()).size().max_position()]
}

/// The value that this share of `values` is below.
fn quantile(values: impl Iterator<Item = f32>, share: f32) -> f32 {
    let mut values = Vec::from_iter(values);
    let at = ((values.len() - 1) as f32 * share) as usize;
    *values.select_nth_unstable_by(at, f32::total_cmp).1
}

/// The ends and the radius of a capsule along `way`. It goes no lower than the points do, so that a
/// ragdoll does not start in the ground.
fn capsule(points: &[Vec3], way: Vec3) -> ([Vec3; 2], f32) {
    let span = |axis: Vec3| {
        [BEYOND, 1.0 - BEYOND].map(|share| quantile(points.iter().map(|it| it.dot(axis)), share))
    };
    let (across, other) = way.any_orthonormal_pair();
    let middle = |axis: Vec3| axis * span(axis).into_iter().sum::<f32>() / 2.0;
    let centre = middle(way) + middle(across) + middle(other);
    let radius =
        quantile(points.iter().map(|it| (*it - centre).reject_from_normalized(way).length()), HELD);
    let [from, to] = span(way);
    let lowest = points.iter().fold(f32::MAX, |lowest, point| lowest.min(point.z));
    let radius = radius.min((to - from) / 2.0).min(centre.z - lowest);
    let half = way * ((to - from) / 2.0 - radius);
    ([centre - half, centre + half].map(|end| end.with_z(end.z.max(lowest + radius))), radius)
}
