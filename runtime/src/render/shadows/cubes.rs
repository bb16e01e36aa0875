//! The lamps' shadow cubes, which are kept until something moves in them.
//!
//! They come in up to three tiers, from a few sharp cubes for the nearest lamps to a coarse one for
//! every lamp. All share one atlas, where a cube is three faces wide and two high.

use glam::{Mat4, Vec3, Vec4};
use schemas::Bounds;
use schemas::lighting::Lamp;

use super::{Job, Maps, Tile, eraser};
use crate::render::art::Placed;
use crate::render::cull::{Detail, View};
use crate::render::gpu::Gpu;
use crate::render::layouts::{Cube, LAMP_NEAR};
use crate::render::quality::Quality;

/// How many cubes the middle tier has, and the side of their faces in texels: 25 MB.
const MIDDLE_CUBES: usize = 64;
const MIDDLE_SIDE: u32 = 128;
/// The side of the last tier's faces, which is halved above this many lamps: 25 MB for those, and
/// 100 MB for the most that a level may have.
const COARSE_SIDE: u32 = 64;
const MANY_LAMPS: usize = 256;
/// The least height of half a layer, in texels. It keeps the atlas within 256 layers.
const LEAST_PAGE_SIDE: u32 = 256;
/// A cube's faces overlap by at least this factor, to leave room for the filter's taps.
const LEAST_MARGIN: f32 = 1.02;

/// The most cubes of the sharp tier, and of each other, that are redrawn in one frame because
/// something moved in them.
const SHARP_REFRESHES: usize = 2;
const COARSE_REFRESHES: usize = 1;
/// The most new cubes that a tier other than the sharp one draws in a frame.
const COARSE_ARRIVALS: usize = 4;
/// A level's first frame draws the cube of every lamp in view, and up to this many in advance.
const FIRST_FRAME_CUBES: usize = 128;
/// The most cubes of a tier that are searched for movement in one frame.
const CHECKS: usize = 32;

/// Which lamps get a cube.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Coverage {
    /// As in version 1, where the others shine through walls.
    Nearest,
    All,
}

#[derive(Clone, Copy)]
struct Slot {
    lamp: usize,
    /// A hash of the lamp's place, and of the moving instances that were in range, when the cube was drawn.
    contents: u64,
    /// The frame in which it was drawn.
    drawn: u64,
}

/// Cubes of one size.
#[derive(Clone)]
struct Tier {
    side: u32,
    capacity: usize,
    /// How many cubes lie along each side of a layer.
    per_row: u32,
    first_layer: u32,
    slots: Vec<Slot>,
    /// By lamp: its index in `slots`.
    slot_of: Vec<Option<usize>>,
}

#[derive(Clone)]
pub struct Cubes {
    pub maps: Maps,
    /// The lamps that cast shadows.
    casting: Vec<usize>,
    /// Sharpest first.
    tiers: Vec<Tier>,
    /// `None` in a level that needs no cube.
    eraser: Option<wgpu::RenderPipeline>,
    frame: u64,
}

impl Tier {
    fn end_layer(&self) -> u32 {
        self.first_layer + (self.capacity as u32).div_ceil(self.per_row.pow(2))
    }

    fn cube_of(&self, lamp: usize) -> Option<Cube> {
        let slot = self.slot_of[lamp]? as u32;
        let column = slot % self.per_row;
        let row = slot / self.per_row % self.per_row;
        let side = self.side as f32;
        Some(Cube {
            corner: [3 * column * self.side, 2 * row * self.side],
            side: self.side,
            layer: self.first_layer + slot / self.per_row.pow(2),
            // At least a texel all round, so that the filter never reads the next face.
            margin: LEAST_MARGIN.max(side / (side - 2.0)),
            padding: 0,
        })
    }

    /// Those of `lamps` in whose cubes something has moved, the longest ago drawn first. Where
    /// there are many, each frame looks at the next few.
    fn stale(&self, lamps: &[usize], frame: u64, contents: impl Fn(usize) -> u64) -> Vec<usize> {
        let turns = lamps.len().div_ceil(CHECKS).max(1);
        let checked = lamps.iter().skip(frame as usize % turns).step_by(turns);
        let slots = checked.filter_map(|lamp| Some(self.slots[self.slot_of[*lamp]?]));
        let mut stale: Vec<_> = slots.filter(|slot| slot.contents != contents(slot.lamp)).collect();
        stale.sort_by_key(|slot| slot.drawn);
        stale.iter().map(|slot| slot.lamp).collect()
    }

    /// Records a cube as drawn. A full tier gives up the cube of a lamp that is not in `kept`.
    fn store(&mut self, slot: Slot, kept: &[usize]) {
        if let Some(at) = self.slot_of[slot.lamp] {
            self.slots[at] = slot;
        } else if self.slots.len() < self.capacity {
            self.slot_of[slot.lamp] = Some(self.slots.len());
            self.slots.push(slot);
        } else if let Some(old) = self.slots.iter_mut().find(|old| !kept.contains(&old.lamp)) {
            self.slot_of.swap(old.lamp, slot.lamp);
            *old = slot;
        }
    }
}

impl Cubes {
    pub fn new(gpu: &Gpu, quality: Quality, lamps: &[Lamp], coverage: Coverage) -> Self {
        let casting: Vec<_> = (0..lamps.len()).filter(|at| lamps[*at].glow.shadows).collect();
        let count = casting.len();
        let mut sizes = vec![(quality.cube_side.max(COARSE_SIDE / 2), quality.shadowed_lamps)];
        if coverage == Coverage::All {
            let coarse = if count > MANY_LAMPS { COARSE_SIDE / 2 } else { COARSE_SIDE };
            sizes.extend([(MIDDLE_SIDE, MIDDLE_CUBES), (coarse, count)]);
        }
        let page_side = quality.cube_side.max(LEAST_PAGE_SIDE);
        let mut tiers: Vec<Tier> = Vec::new();
        for (side, capacity) in sizes {
            tiers.push(Tier {
                side,
                capacity: capacity.min(count),
                per_row: page_side / side,
                first_layer: tiers.last().map_or(0, Tier::end_layer),
                slots: Vec::new(),
                slot_of: vec![None; lamps.len()],
            });
            if capacity >= count {
                break;
            }
        }
        let layers = tiers.last().map_or(0, Tier::end_layer);
        let maps = Maps::new(gpu, [3 * page_side, 2 * page_side], layers);
        let eraser = (layers > 0).then(|| gpu.eraser.get_or_init(|| eraser(gpu)).clone());
        Self { maps, casting, tiers, eraser, frame: 0 }
    }

    /// Shares out the cubes among the `wanted` lamps, which come nearest first, and adds those that
    /// must be drawn to `jobs`. Returns the cubes that the tiers have room for, in that order. One
    /// that is `None` has yet to be drawn.
    pub fn update<'a>(
        &mut self,
        lamps: &[Lamp],
        wanted: &[usize],
        moving: impl Iterator<Item = &'a Placed> + Clone,
        jobs: &mut Vec<Job>,
    ) -> Vec<Option<Cube>> {
        self.frame += 1;
        let contents = |lamp: usize| contents(moving.clone(), &lamps[lamp]);
        let mut shares = Vec::new();
        let mut rest = wanted;
        for level in 0..self.tiers.len() {
            let (own, farther) = rest.split_at(rest.len().min(self.tiers[level].capacity));
            for lamp in self.due(level, own, contents) {
                let slot = Slot { lamp, contents: contents(lamp), drawn: self.frame };
                self.tiers[level].store(slot, own);
                if let Some(cube) = self.tiers[level].cube_of(lamp) {
                    self.add_faces(&lamps[lamp], cube, jobs);
                }
            }
            shares.extend(own.iter().map(|lamp| (level, *lamp)));
            rest = farther;
        }
        let cube = |(level, lamp): (usize, usize)| {
            let any = || self.tiers.iter().find_map(|tier| tier.cube_of(lamp));
            self.tiers[level].cube_of(lamp).or_else(any)
        };
        shares.into_iter().map(cube).collect()
    }

    /// The lamps whose cubes a tier draws in this frame. `own` are those that are shown with it.
    fn due(&self, level: usize, own: &[usize], contents: impl Fn(usize) -> u64) -> Vec<usize> {
        let tier = &self.tiers[level];
        let is_missing = |lamp: &usize| tier.slot_of[*lamp].is_none();
        let is_first_frame = self.frame == 1;
        let mut due: Vec<_> = own.iter().copied().filter(is_missing).collect();
        if level > 0 && !is_first_frame {
            due.truncate(COARSE_ARRIVALS);
        }
        let refreshes = if level == 0 { SHARP_REFRESHES } else { COARSE_REFRESHES };
        let stale = tier.stale(own, self.frame, contents);
        due.extend(stale.into_iter().take(refreshes.saturating_sub(due.len())));
        // The last tier fills up in advance, so that a lamp that comes into view has a cube.
        if level > 0 && tier.capacity == self.casting.len() {
            let most = if is_first_frame { FIRST_FRAME_CUBES } else { COARSE_ARRIVALS };
            let others = self.casting.iter().copied().filter(is_missing);
            let others = others.filter(|lamp| !due.contains(lamp));
            let early: Vec<_> = others.take(most.saturating_sub(due.len())).collect();
            due.extend(early);
        }
        due
    }

    fn add_faces(&self, lamp: &Lamp, cube: Cube, jobs: &mut Vec<Job>) {
        let Some(eraser) = &self.eraser else { return };
        let Cube { corner: [x, y], side, .. } = cube;
        let eye = Vec3::from(lamp.position);
        let detail = Detail { eye, per_metre: 0.5 / side as f32, least: 0.0 };
        for axis in 0..3 {
            for (row, sign) in [(0, 1.0), (1, -1.0)] {
                let to_clip = face(axis, sign, cube.margin) * Mat4::from_translation(-eye);
                let corner = [x + axis as u32 * side, y + row * side];
                jobs.push(Job {
                    view: View {
                        to_clip,
                        detail,
                        for_shadows: true,
                        reach: Some(reach(lamp)),
                        receivers: None,
                    },
                    layer: self.maps.layers[cube.layer as usize].clone(),
                    tile: Some(Tile { corner, side, eraser: eraser.clone() }),
                });
            }
        }
    }
}

fn reach(lamp: &Lamp) -> Bounds {
    Bounds::around(lamp.position.into(), Vec3::splat(lamp.reach))
}

/// The clip matrix of the face that looks along an axis, with the next two axes across and up.
fn face(axis: usize, sign: f32, margin: f32) -> Mat4 {
    let [ahead, across, up] = [0, 1, 2].map(|next| Vec4::AXES[(axis + next) % 3]);
    Mat4::from_cols(-sign * across / margin, up / margin, Vec4::W * LAMP_NEAR, sign * ahead)
        .transpose()
}

fn contents<'a>(moving: impl Iterator<Item = &'a Placed>, lamp: &Lamp) -> u64 {
    let reach = reach(lamp);
    let add = |sum: u64, word: u32| sum.wrapping_mul(31).wrapping_add(word.into());
    let own = bytemuck::cast::<_, [u32; 6]>(reach).into_iter().fold(0, add);
    moving.filter(|placed| placed.bounds.touches(reach)).fold(own, |sum, placed| {
        let words = placed.transform.to_cols_array().map(f32::to_bits);
        add(words.into_iter().fold(sum, add), placed.deformation)
    })
}
