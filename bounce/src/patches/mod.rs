//! The level's surfaces as patches. A patch is all the surface in one pocket that looks most nearly
//! along one face of a cube, whatever meshes it belongs to. So no mesh needs UVs for light.

mod sampling;

use glam::Vec3;
use sampling::patches_in;

use crate::graph::Lists;
use crate::meter::{Cancelled, Meter};
use crate::scene::{Hit, Ray, Scene};
use crate::space::{SOLID, Space, Survey};

/// How far back along its ray a hit is looked up, in metres.
const BACK_OFF: f32 = 4e-3;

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
