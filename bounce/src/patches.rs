//! The level's surfaces as patches. A patch is all the surface in one pocket that looks most nearly
//! along one face of a cube, whatever meshes it belongs to. So no mesh needs UVs for light.

use glam::Vec3;

use crate::cube::face_of;
use crate::graph::Lists;
use crate::meter::{Cancelled, Meter};
use crate::random::{in_square, in_triangle, mix_floats};
use crate::scene::{Face, Hit, Ray, Scene, Spot};
use crate::space::{Cell, Fragment, SOLID, Space, Survey};

/// How far off its surface a ray starts, in metres.
const LIFT: f32 = 1e-3;
/// How far back along its ray a hit is looked up, in metres.
const BACK_OFF: f32 = 4e-3;
/// The points that are tried for each cell's face of surface: in a cell of 25 cm, and at most.
const POINTS: [f32; 2] = [5.0, 16.0];
/// At how many points a patch's material is run: if it is a wall, and if not.
const LOOKS: [usize; 2] = [3, 8];

/// Where rays start.
#[derive(Clone, Copy)]
pub struct Start {
    pub position: Vec3,
    pub normal: Vec3,
}

pub struct Patch {
    pub pocket: usize,
    pub face: usize,
    pub starts: Vec<Start>,
    /// The mean of those.
    pub middle: Start,
    /// In square metres.
    pub area: f32,
    /// Of the light that it stops.
    pub reflected: Vec3,
    pub translucent: Vec3,
    pub faint_emission: Vec3,
    /// The patch on the other side of a translucent one.
    pub behind: Option<usize>,
    pub is_wall: bool,
}

pub struct Patches {
    pub all: Vec<Patch>,
    /// By pocket and face: the patch that stands for what a ray hits there.
    nearest: Vec<[Option<u32>; 6]>,
    /// Those that each patch goes on into, and how nearly they lie in one plane, from 0 to 1.
    pub neighbours: Lists<(u32, f32)>,
}

/// A point that was chosen on a surface.
struct Sample {
    pocket: usize,
    start: Start,
    spot: Spot,
    is_wall: bool,
}

impl Patches {
    pub fn new(
        scene: &Scene<'_>,
        space: &Space,
        survey: &Survey,
        meter: &Meter<'_>,
    ) -> Result<Self, Cancelled> {
        let mut all: Vec<Patch> = Vec::new();
        for mut patches in
            meter.map(survey.cells().len(), |cell| patches_in(scene, survey, cell))?
        {
            for patch in &mut patches {
                patch.behind = patch.behind.map(|behind| all.len() + behind);
            }
            all.extend(patches);
        }
        let mut own = vec![[None; 6]; space.pockets.len()];
        for (patch, at) in all.iter().zip(0..) {
            own[patch.pocket][patch.face] = Some(at);
        }
        let neighbours = |patch: &Patch| {
            let side = space.pockets[patch.pocket].cell.side();
            let others = space.neighbours.of(patch.pocket).iter();
            let others = others.filter_map(|pocket| own[*pocket as usize][patch.face]);
            let weighed = others.map(|at| (at, likeness(patch, &all[at as usize], side)));
            Vec::from_iter(weighed.filter(|(_, weight)| *weight > 0.0))
        };
        let neighbours = all.iter().map(neighbours).collect();
        Ok(Self { nearest: fill_gaps(&own, space, survey), neighbours, all })
    }

    /// The patch that a ray hit at `distance`, unless that is too slight to have one.
    #[inline]
    pub fn hit_by(&self, space: &Space, ray: &Ray, hit: Hit, distance: f32) -> Option<u32> {
        // Only the ray's own path is sure to be on this side of every wall.
        let before = (distance * (1.0 - 1e-5) - BACK_OFF).max(distance / 2.0);
        self.nearest[space.find(ray.at(before)).0][hit.face()]
    }
}

fn likeness(a: &Patch, b: &Patch, side: f32) -> f32 {
    let [a, b] = [a.middle, b.middle];
    let step = (a.position - b.position).dot(a.normal + b.normal).abs() / 2.0;
    (1.0 - (1.0 - a.normal.dot(b.normal)) / 0.15 - step / (0.3 * side)).max(0.0)
}

/// Gives a pocket that lacks a patch that of a neighbour.
fn fill_gaps(own: &[[Option<u32>; 6]], space: &Space, survey: &Survey) -> Vec<[Option<u32>; 6]> {
    let mut filled = own.to_vec();
    let mut fill = |pocket: usize, others: &[u32]| {
        for (face, patch) in filled[pocket].iter_mut().enumerate() {
            *patch = patch.or_else(|| others.iter().find_map(|at| own[*at as usize][face]));
        }
    };
    // A curved surface lies partly behind the planes that stand for it.
    for cell in (0..survey.cells().len()).filter(|cell| !survey.is_exact(*cell)) {
        let pockets = survey.pockets_in(cell);
        let is_outside = |pocket: &usize| *pocket != SOLID;
        for pocket in pockets.iter().map(|pocket| *pocket as usize).filter(is_outside) {
            fill(pocket, space.neighbours.of(pocket));
            fill(pocket, pockets);
        }
    }
    for pocket in 0..own.len() {
        fill(pocket, space.neighbours.of(pocket));
    }
    filled
}

fn patches_in(scene: &Scene<'_>, survey: &Survey, at: usize) -> Vec<Patch> {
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
        let density = (POINTS[0] * cell.side() / 0.25).clamp(POINTS[0], POINTS[1]);
        let most = if pieces.iter().any(|piece| piece.face.is_wall) {
            2.0 * POINTS[1]
        } else {
            LOOKS[1] as f32
        };
        let count = (area * density).clamp(POINTS[0], most) as usize;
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
) -> (&'p Piece<'a>, glam::Vec2) {
    let offset = crate::random::fractions(mix_floats(0, &cell.point(Vec3::ZERO).to_array()));
    let mut left = area * (number as f32 + offset.x) / count as f32;
    let passes = |piece: &&Piece<'_>| {
        let is_past = left > piece.area;
        left -= if is_past { piece.area } else { 0.0 };
        is_past
    };
    let piece = pieces.iter().skip_while(passes).next().unwrap_or(&pieces[pieces.len() - 1]);
    let along = left / piece.area.max(f32::MIN_POSITIVE);
    (
        piece,
        in_square(number, offset)
            .with_x(along)
            .clamp(glam::Vec2::splat(0.02), glam::Vec2::splat(0.98)),
    )
}

impl Piece<'_> {
    fn start(&self, cell: Cell, square: glam::Vec2) -> (Start, Spot) {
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
    let looked_at = samples.iter().step_by(samples.len().div_ceil(LOOKS[usize::from(!is_wall)]));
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
