//! Spreads points over the surfaces in one cell, and makes patches of them.

use glam::{Vec2, Vec3};

use super::{Patch, Start};
use crate::cube::face_of;
use crate::random::{fractions, in_square, in_triangle, mix_floats};
use crate::scene::{Face, Scene, Spot};
use crate::space::{Cell, Fragment, SOLID, Survey};

/// How far off its surface a ray starts, in metres.
const LIFT: f32 = 1e-3;
/// The points that are tried for each cell's face of surface, in a cell of up to 25 cm.
const FEWEST_POINTS: f32 = 5.0;
/// The same in the largest cells.
const MOST_POINTS: f32 = 16.0;
/// At how many points the material of a wall's patch is run.
const WALL_LOOKS: usize = 3;
/// The same for any other patch.
const OTHER_LOOKS: usize = 8;

/// A point that was chosen on a surface.
struct Sample {
    pocket: usize,
    start: Start,
    spot: Spot,
    is_wall: bool,
}

pub fn patches_in(scene: &Scene<'_>, survey: &Survey, at: usize) -> Vec<Patch> {
    let cell = survey.cells()[at];
    if survey.pockets_in(at).iter().all(|pocket| *pocket as usize == SOLID) {
        return Vec::new();
    }
    let faces = cell.faces(scene);
    let mut sides: [Vec<Piece<'_>>; 6] = Default::default();
    for fragment in faces.iter().filter_map(|face| Fragment::within(face, cell.bounds())) {
        let front = face_of(fragment.face.normal);
        for (corners, area) in fragment.polygon.triangles() {
            for (face, is_back) in [(front, false), (front ^ 1, true)] {
                sides[face].push(Piece { face: fragment.face, corners, area, is_back });
            }
        }
    }
    let mut patches: Vec<Patch> = Vec::new();
    for (face, pieces) in sides.iter().enumerate().filter(|(_, pieces)| !pieces.is_empty()) {
        let area: f32 = pieces.iter().map(|piece| piece.area).sum();
        let density = (FEWEST_POINTS * cell.side() / 0.25).clamp(FEWEST_POINTS, MOST_POINTS);
        let most = if pieces.iter().any(|piece| piece.face.is_wall) {
            2.0 * MOST_POINTS
        } else {
            OTHER_LOOKS as f32
        };
        let count = (area * density).clamp(FEWEST_POINTS, most) as usize;
        let each_area = area / count as f32 * cell.side().powi(2);
        let sample = |number| {
            let (piece, square) = piece_at(pieces, area, cell, number, count);
            let (start, spot) = piece.start(cell, square);
            let pocket = survey.pocket_of(scene, at, start.position);
            (pocket != SOLID).then_some(Sample { pocket, start, spot, is_wall: piece.face.is_wall })
        };
        let mut samples: Vec<_> = (0..count).filter_map(sample).collect();
        samples.sort_by_key(|sample| sample.pocket);
        let groups = samples.chunk_by(|a, b| a.pocket == b.pocket);
        patches.extend(groups.filter_map(|group| patch_of(scene, group, face, each_area)));
    }
    for at in 0..patches.len() {
        let is_translucent = |patch: &Patch| patch.translucent != Vec3::ZERO;
        let is_behind = |other: &Patch| other.face == patches[at].face ^ 1 && is_translucent(other);
        patches[at].behind = patches.iter().position(is_behind);
    }
    patches
}

/// One side of a triangle of a [`Fragment`].
struct Piece<'a> {
    face: &'a Face,
    corners: [Vec3; 3],
    area: f32,
    is_back: bool,
}

/// The piece that holds one of `count` points that are spread evenly over them all, and that
/// point's place in the unit square.
fn piece_at<'p, 'a>(
    pieces: &'p [Piece<'a>],
    area: f32,
    cell: Cell,
    number: usize,
    count: usize,
) -> (&'p Piece<'a>, Vec2) {
    let offset = fractions(mix_floats(0, &cell.point(Vec3::ZERO).to_array()));
    let mut left = area * (number as f32 + offset.x) / count as f32;
    let mut at = 0;
    while at + 1 < pieces.len() && left > pieces[at].area {
        left -= pieces[at].area;
        at += 1;
    }
    let square = in_square(number, offset).with_x(left / pieces[at].area.max(f32::MIN_POSITIVE));
    // Off its edges, where a point could lie in the next wall.
    (&pieces[at], square.clamp(Vec2::splat(0.02), Vec2::splat(0.98)))
}

impl Piece<'_> {
    fn start(&self, cell: Cell, square: Vec2) -> (Start, Spot) {
        let weights = in_triangle(square);
        let [a, b, c] = self.corners;
        let point = cell.point(a * weights.x + b * weights.y + c * weights.z);
        let normal = if self.is_back { -self.face.normal } else { self.face.normal };
        let far_corner = self.face.corners[0].abs().max_element();
        let lift = LIFT + cell.rounding() + 5e-7 * far_corner;
        (Start { position: point + normal * lift, normal }, self.face.spot(point, self.is_back))
    }
}

/// `None` if every sample lies in a hole of a cut-out.
fn patch_of(scene: &Scene<'_>, samples: &[Sample], face: usize, each_area: f32) -> Option<Patch> {
    let is_wall = 2 * samples.iter().filter(|sample| sample.is_wall).count() >= samples.len();
    let looks = if is_wall { WALL_LOOKS } else { OTHER_LOOKS };
    let looked_at = samples.iter().step_by(samples.len().div_ceil(looks));
    let [mut reflected, mut translucent, mut faint_emission] = [Vec3::ZERO; 3];
    let mut stopped = 0.0;
    for look in looked_at.map(|sample| scene.look(sample.spot)) {
        reflected += look.reflected;
        translucent += look.translucent;
        faint_emission += look.faint_emission();
        stopped += 1.0 - look.clear.max_element();
    }
    let starts: Vec<_> = samples.iter().map(|sample| sample.start).collect();
    let first = starts[0].position;
    let middle = Start {
        position: first
            + starts.iter().map(|it| it.position - first).sum::<Vec3>() / starts.len() as f32,
        normal: starts.iter().map(|start| start.normal).sum::<Vec3>().normalize(),
    };
    (stopped > 0.0).then(|| Patch {
        pocket: samples[0].pocket,
        face,
        area: each_area * starts.len() as f32,
        starts,
        middle,
        reflected: (reflected / stopped).min(Vec3::ONE),
        translucent: (translucent / stopped).min(Vec3::ONE),
        faint_emission: faint_emission / stopped,
        behind: None,
        is_wall,
    })
}
