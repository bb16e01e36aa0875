//! Surfaces that glow, cut into triangles that each give even light.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};

use super::{Receiver, Sample};
use crate::meter::{Cancelled, Meter};
use crate::polygon::{Polygon, plane_through};
use crate::random::{in_square, in_triangle, mix};
use crate::scene::{Face, Ray, Scene};

/// In metres. One shadow ray stands for all of a triangle.
const LONGEST_EDGE: f32 = 0.5;
/// About how many triangles are kept of all that glow, and at least of each mesh.
const MOST_TRIANGLES: usize = 1 << 17;
const LEAST_SHARE: usize = 1 << 11;
/// A face is halved at most this many times.
const MOST_HALVINGS: u32 = 10;
/// At how many points of a triangle its material is run.
const LOOKS: usize = 4;
/// A side that looks at its own mesh's back within this many metres is the inside of a solid.
const THICKEST: f32 = 0.6;
/// How far off a glowing surface a ray ends, in metres.
const LIFT: f32 = 2e-3;

/// One side of a triangle.
pub struct Glow {
    pub corners: [Vec3; 3],
    pub normal: Vec3,
    pub area: f32,
    pub radiance: Vec3,
}

pub fn find(scene: &Scene<'_>, meter: &Meter<'_>) -> Result<Vec<Glow>, Cancelled> {
    let meshes = scene.glowing_meshes();
    // Each mesh has its own share, or a forest that glows faintly would crowd a lamp shade out.
    let most = (MOST_TRIANGLES / meshes.len().next_power_of_two()).max(LEAST_SHARE);
    let mut glows = Vec::new();
    for (placements, each) in meshes {
        let count = placements.len() * each;
        let halvings = (most / count.max(1)).max(1).ilog2().min(MOST_HALVINGS);
        // Of too many, each that is kept also shines for those that are not.
        let stride = count.div_ceil(most).max(1);
        let found = meter.part(0.0..0.0).map(count / stride, |number| {
            let at = number * stride + mix(0, number as u64) as usize % stride;
            let face = scene.glowing_face(placements.start + at / each, at % each);
            let mut triangles = Vec::new();
            halve(face.corners, halvings, &mut triangles);
            let sides = [false, true].into_iter().filter(|is_back| shines(scene, &face, *is_back));
            let all = sides.flat_map(|is_back| triangles.iter().map(move |it| (*it, is_back)));
            let glow =
                |(corners, is_back)| Glow::new(scene, &face, corners, is_back, stride as f32);
            Vec::from_iter(all.filter_map(glow))
        })?;
        glows.extend(found.into_iter().flatten());
    }
    Ok(glows)
}

fn halve(corners: [Vec3; 3], halvings: u32, triangles: &mut Vec<[Vec3; 3]>) {
    let edges = Vec3::from([0, 1, 2].map(|at| corners[at].distance(corners[(at + 1) % 3])));
    if halvings == 0 || edges.max_element() <= LONGEST_EDGE {
        return triangles.push(corners);
    }
    let [a, b, c] = [0, 1, 2].map(|at| corners[(edges.max_position() + at) % 3]);
    halve([a, a.midpoint(b), c], halvings - 1, triangles);
    halve([a.midpoint(b), b, c], halvings - 1, triangles);
}

/// Both sides glow, as in Cycles. It only saves rays to leave out those that are shut in. But what
/// moves stops no ray, so its back must be left out.
fn shines(scene: &Scene<'_>, face: &Face, is_back: bool) -> bool {
    if !is_back || scene.moves(face.placement) {
        return !is_back;
    }
    let middle = face.corners.iter().sum::<Vec3>() / 3.0;
    let inward =
        Ray { origin: middle - face.normal * LIFT, direction: -face.normal, reach: THICKEST };
    !scene.sight(&inward).is_some_and(|(.., spot)| spot.is_back && spot.placement == face.placement)
}

impl Glow {
    fn new(
        scene: &Scene<'_>,
        face: &Face,
        corners: [Vec3; 3],
        is_back: bool,
        gain: f32,
    ) -> Option<Self> {
        let [a, b, c] = corners;
        let mut glow = Self {
            corners,
            normal: if is_back { -face.normal } else { face.normal },
            area: (b - a).cross(c - a).length() / 2.0,
            radiance: Vec3::ZERO,
        };
        let points = (0..LOOKS).map(|at| glow.point(in_square(at, Vec2::splat(0.125))));
        let looks = points.map(|point| scene.look(face.spot(point, is_back)));
        // No other ray finds what moves.
        let found = f32::from(!scene.moves(face.placement));
        let sum: Vec3 = looks.map(|look| look.emission - look.faint_emission() * found).sum();
        glow.radiance = sum * gain / LOOKS as f32;
        (glow.area * glow.radiance.max_element() > 0.0).then_some(glow)
    }

    fn point(&self, square: Vec2) -> Vec3 {
        let weights = in_triangle(square);
        self.corners[0] * weights.x + self.corners[1] * weights.y + self.corners[2] * weights.z
    }

    pub fn sample(&self, receiver: Receiver, square: Vec2) -> Sample {
        let (way, most) =
            self.form_factor(receiver.position, receiver.normal).normalize_and_length();
        let ray = Ray::between(receiver.position, self.point(square) + self.normal * LIFT, 0.0);
        let light = self.radiance * most * receiver.facing(way);
        Sample { ray, way, light, drawn: 0.0, through_glass: 1.0, has_shadows: true }
    }

    /// The vector form factor of its part above a point's horizon, by Lambert's formula.
    fn form_factor(&self, point: Vec3, normal: Option<Vec3>) -> Vec3 {
        let seen = Polygon::new(self.corners.map(|corner| corner - point))
            .clipped(normal.map(|normal| plane_through(Vec3::ZERO, normal)));
        let mut sum = Vec3::ZERO;
        let Some(mut last) = seen.0.last().copied() else { return sum };
        for &corner in &seen.0 {
            // Taken from the edge, the cross product stays precise for a small and distant triangle.
            let (across, sine) = last.cross(corner - last).normalize_and_length();
            sum += across * libm::atan2f(sine, last.dot(corner));
            last = corner;
        }
        sum * -sum.dot(self.normal).signum() / TAU
    }
}
