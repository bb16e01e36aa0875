//! Chooses the views of `--tour`, and says which material a view's error lies on.

use std::collections::{BTreeMap, HashSet};
use std::f32::consts::FRAC_PI_2;

use glam::{Mat3, Quat, Vec2, Vec3};
use image::RgbImage;
use rayon::prelude::*;
use schemas::player::EYE_HEIGHT;
use schemas::world::Marker;

use super::surfaces::{Point, Tracer};

/// The number of sample points on the level's surfaces.
pub const POINTS: usize = 1200;
/// About this many views are tried, besides those from spawns.
const CANDIDATES: usize = 240;
/// A point counts as shown only within this fraction of the level's size from the eye.
const RANGE_SHARE: f32 = 0.5;
/// The minimum of that range, in metres.
const LEAST_RANGE: f32 = 15.0;
/// An eye keeps this far from every surface, in metres, since EEVEE clips what is nearer.
const CLEARANCE: f32 = 0.25;

#[derive(Clone, Copy)]
pub struct View {
    pub eye: Vec3,
    pub look_at: Vec3,
}

pub struct Tour {
    pub views: Vec<View>,
    /// The fraction of points that these views show, out of those that any candidate view shows.
    pub coverage: f64,
}

impl View {
    /// A player's view from a spawn, turned to the left by `turn` radians.
    pub fn from_spawn(spawn: &Marker, turn: f32) -> Self {
        let eye = Vec3::from(spawn.position) + Vec3::Z * EYE_HEIGHT;
        Self { eye, look_at: eye + Quat::from_rotation_z(spawn.yaw + turn) * Vec3::Y * 10.0 }
    }

    /// The right, up and forward axes, matching the game's camera.
    fn axes(&self) -> Mat3 {
        let forward = (self.look_at - self.eye).normalize();
        let right = forward.cross(Vec3::Z).normalize_or(Vec3::X);
        Mat3::from_cols(right, right.cross(forward), forward)
    }
}

/// Greedily picks up to `count` views, each showing the most points not yet seen. `half` is the
/// half-size of the image plane at a distance of one metre.
pub fn choose(
    tracer: &Tracer<'_>,
    points: &[Point],
    spawns: &[Marker],
    half: Vec2,
    count: usize,
) -> Tour {
    let size = schemas::Bounds::of(points.iter().map(|point| point.position)).size().length();
    let range = (size * RANGE_SHARE).max(LEAST_RANGE);
    let mut candidates = Vec::new();
    for spawn in spawns.iter().take(8) {
        candidates
            .extend((0..4).map(|quarter| View::from_spawn(spawn, quarter as f32 * FRAC_PI_2)));
    }
    let chosen_points = points.iter().step_by(points.len().div_ceil(CANDIDATES).max(1));
    let facing = |(at, point)| view_of(tracer, point, at, size.min(range));
    candidates.extend(chosen_points.enumerate().filter_map(facing));
    let shown: Vec<Vec<usize>> =
        candidates.par_iter().map(|view| shown_points(tracer, points, view, half, range)).collect();

    let mut unseen: HashSet<usize> = shown.iter().flatten().copied().collect();
    let in_all = unseen.len();
    let mut views = Vec::new();
    // Players see the first spawn's view before any other.
    let mut next = Some(0);
    while let Some(at) = next.filter(|_| views.len() < count) {
        views.push(candidates[at]);
        for point in &shown[at] {
            unseen.remove(point);
        }
        let gain = |at: &usize| shown[*at].iter().filter(|point| unseen.contains(point)).count();
        next = (0..shown.len()).rev().max_by_key(gain).filter(|best| gain(best) > 0);
    }
    Tour { views, coverage: 1.0 - unseen.len() as f64 / in_all.max(1) as f64 }
}

/// A view of `point` from its front side. The angle and the distance vary with `seed`, and the eye
/// moves closer if something is in the way.
fn view_of(tracer: &Tracer<'_>, point: &Point, seed: usize, furthest: f32) -> Option<View> {
    let around = Vec2::from_angle(seed as f32 * 2.4);
    let (across, along) = point.normal.any_orthonormal_pair();
    let way = (point.normal + 1.2 * (across * around.x + along * around.y)).normalize();
    let wanted = furthest * [0.15, 0.3, 0.6][seed % 3];
    let room = tracer.ray(point.position + point.normal * 0.01, way, wanted);
    let eye = point.position + way * room.map_or(wanted, |hit| 0.8 * hit.distance).max(CLEARANCE);
    let is_clear =
        |way: &Vec3| [*way, -*way].iter().all(|way| tracer.ray(eye, *way, CLEARANCE).is_none());
    // Nobody looks at a level from under it.
    let is_under = point.normal.z < -0.5 && tracer.ray(eye, Vec3::NEG_Z, 1e5).is_none();
    (Vec3::AXES.iter().all(is_clear) && !is_under).then_some(View { eye, look_at: point.position })
}

fn shown_points(
    tracer: &Tracer<'_>,
    points: &[Point],
    view: &View,
    half: Vec2,
    range: f32,
) -> Vec<usize> {
    let to_view = view.axes().transpose();
    let is_shown = |at: &usize| {
        let toward = points[*at].position - view.eye;
        let seen = to_view * toward;
        seen.truncate().abs().cmplt(half * seen.z).all()
            && toward.length() < range
            && toward.dot(points[*at].normal) < 0.0
            && tracer.ray(view.eye, toward, 0.99).is_none()
    };
    (0..points.len()).filter(is_shown).collect()
}

/// The material that has the largest share of the error between two pictures, or `None` for the
/// World, and that share.
pub fn blame(
    tracer: &Tracer<'_>,
    view: &View,
    half: Vec2,
    pictures: [&RgbImage; 2],
) -> (Option<usize>, f64) {
    let axes = view.axes();
    let size = glam::UVec2::from(pictures[0].dimensions()).as_vec2();
    let mut errors: BTreeMap<Option<usize>, u64> = BTreeMap::new();
    for ((x, y, a), b) in pictures[0].enumerate_pixels().zip(pictures[1].pixels()) {
        let error: u64 = (0..3).map(|at| u64::from(a[at].abs_diff(b[at]))).sum();
        if error > 0 {
            let place = (Vec2::new(x as f32, y as f32) + 0.5) / size * 2.0 - 1.0;
            let way = axes * (place * half * Vec2::new(1.0, -1.0)).extend(1.0);
            *errors.entry(tracer.ray(view.eye, way, 1e6).map(|hit| hit.material)).or_default() +=
                error;
        }
    }
    let in_all: u64 = errors.values().sum();
    let (material, most) = errors.into_iter().max_by_key(|(_, error)| *error).unwrap_or_default();
    (material, most as f64 / in_all.max(1) as f64)
}
