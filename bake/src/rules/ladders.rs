//! Ladders: the box that a player climbs, fitted to an object's meshes or to those of its prefab.

use glam::{Affine3A, Mat3, Vec3};
use schemas::Bounds;
use schemas::sections::{Ladder, MAX_LADDERS};

use super::extent::{meshes_of, points_of};
use super::limits::report_limit;
use super::motion::{Anchor, Carriers};
use super::objects::is_placed_sanely;
use super::properties::LADDER;
use super::{Judge, rules};
use crate::facts::Placement;

rules! {
    LADDER_SHAPE = Broken "ladder-shape", "A ladder cannot be climbed",
    "A ladder is the tightest box round an object's mesh and those of its children, round the meshes \
     of a prefab's instance, or else an Empty's cube from -1 to 1. That box must be at least 0.5 m \
     high, and lean no more than 45°. It stays where it is, so it is no rigid body and is not animated.";
}

/// In metres.
const LOWEST: f32 = 0.5;
/// Added to each side of a box before volumes are compared, since a plane has none. In metres.
const PADDING: f32 = 0.05;
/// Two pieces are one ladder if their axes agree to this cosine,
const PARALLEL: f32 = 0.995;
/// their places and sizes across it to this many metres,
const IN_LINE: f32 = 0.15;
/// and they are less than this many metres apart.
const WIDEST_GAP: f32 = 0.5;

/// In an order that owes nothing to their names.
pub fn read(
    judge: &mut Judge<'_>,
    placements: &[Vec<Placement>],
    carriers: &Carriers<'_>,
) -> Vec<Ladder> {
    let facts = judge.facts;
    let mut sites = Vec::new();
    for (part, own) in facts.parts.iter().zip(placements) {
        let object = &facts.objects[part.object];
        // Text and curves come twice: as themselves, and as their meshes.
        let is_own =
            |it: &&Placement| is_placed_sanely(&it.transform) && it.instancer != Some(part.object);
        if object.block.is(LADDER) && part.kind == object.kind {
            sites.extend(own.iter().filter(is_own).map(|placement| (part.object, placement)));
        }
    }
    report_limit(judge, "ladders", sites.len(), MAX_LADDERS);
    let mut ladders = Vec::new();
    for (object, site) in sites.into_iter().take(MAX_LADDERS) {
        let meshes = meshes_of(facts, placements, object, site);
        let moves = |placement: &Placement| carriers.of(placement).anchor != Anchor::Fixed;
        let ladder = fit(&points_of(facts, &meshes, site), &site.transform);
        let (problem, help) = if moves(site) || meshes.iter().any(|(_, it)| moves(it)) {
            ("is a ladder that moves", "Clear its keyframes, its parent or its rigid body.")
        } else if meshes.is_empty() && facts.objects[object].kind != "EMPTY" {
            (
                "is a ladder with no mesh",
                "Put hulken_ladder on a mesh, a prefab's instance or an Empty.",
            )
        } else if ladder.axes[2][2] < Ladder::UPRIGHT || 2.0 * ladder.half[2] < LOWEST {
            (
                "is a ladder that is too low or too flat",
                "Stand it up, and make it at least 0.5 m high.",
            )
        } else {
            ladders.push(ladder);
            continue;
        };
        let fault = LADDER_SHAPE.fault(problem).at_property(LADDER).help(help);
        judge.report_object(object, fault.instead("let nobody climb it"));
    }
    ladders.sort_by_key(|ladder| ladder.centre.map(f32::to_bits));
    ladders.dedup();
    stacked(ladders)
}

/// Makes one ladder of the pieces that stand on each other.
fn stacked(mut pieces: Vec<Ladder>) -> Vec<Ladder> {
    pieces.sort_by(|a, b| a.bounds().min[2].total_cmp(&b.bounds().min[2]));
    let mut ladders: Vec<Ladder> = Vec::new();
    for piece in pieces {
        match ladders.iter().enumerate().find_map(|(at, it)| Some((at, extended(it, &piece)?))) {
            Some((at, longer)) => ladders[at] = longer,
            None => ladders.push(piece),
        }
    }
    ladders
}

/// With a piece that carries it on upward, if that does.
fn extended(ladder: &Ladder, piece: &Ladder) -> Option<Ladder> {
    let axes = Mat3::from_cols_array_2d(&ladder.axes);
    let off = axes.transpose() * (Vec3::from(piece.centre) - Vec3::from(ladder.centre));
    let is_parallel = (1..3).all(|at| axes.col(at).dot(piece.axes[at].into()).abs() > PARALLEL);
    let is_in_line = (0..2)
        .all(|at| off[at].abs() < IN_LINE && (ladder.half[at] - piece.half[at]).abs() < IN_LINE);
    let gap = off.z - ladder.half[2] - piece.half[2];
    let growth = (off.z + piece.half[2] - ladder.half[2]).max(0.0) / 2.0;
    (is_parallel && is_in_line && gap < WIDEST_GAP).then(|| Ladder {
        centre: (Vec3::from(ladder.centre) + axes.z_axis * growth).into(),
        half: [ladder.half[0], ladder.half[1], ladder.half[2] + growth],
        ..*ladder
    })
}

/// Along the object's own axes, unless its rotation has been applied and other axes fit far better.
fn fit(points: &[Vec3], transform: &Affine3A) -> Ladder {
    let boxed = |axes: Mat3| {
        let bounds = Bounds::of(points.iter().map(|point| axes.transpose() * (*point - points[0])));
        (axes, points[0] + axes * bounds.centre(), bounds.size() / 2.0)
    };
    let volume = |(.., half): &(Mat3, Vec3, Vec3)| (*half + PADDING).element_product();
    let x = Vec3::from(transform.x_axis).normalize_or(Vec3::X);
    let z = x.cross(transform.y_axis.into()).normalize_or(x.any_orthonormal_vector());
    let own = boxed(Mat3::from_cols(x, z.cross(x), z));
    let principal = boxed(Mat3::from_quat(parry3d::utils::obb(points).0.rotation.normalize()));
    let (axes, centre, half) =
        if volume(&principal) < 0.7 * volume(&own) { principal } else { own };

    let mut order = [0, 1, 2];
    order.sort_by(|a, b| axes.col(*a).z.abs().total_cmp(&axes.col(*b).z.abs()));
    if half[order[0]] < half[order[1]] {
        order.swap(0, 1);
    }
    let up = axes.col(order[2]) * axes.col(order[2]).z.signum();
    let axes = [axes.col(order[0]), axes.col(order[1]), up].map(Into::into);
    Ladder { centre: centre.into(), axes, half: order.map(|at| half[at]) }
}
