//! Puts probes at the pockets' corners, and fits them to the light that was found.
//!
//! A probe is not the light at its own place, which may be inside a wall. Its faces are what makes
//! the game's interpolation give the right light on the surfaces near it. A face that no surface
//! looks along has the light of the air.

use glam::Vec3;

use crate::cube::{AmbientCube, shares};
use crate::graph::components;
use crate::patches::Patches;
use crate::space::{SOLID, Space, corner_weights};
use crate::transport::{DIM, Solution};

/// What a cell's air counts for, beside a surface right across it.
const AIR_WEIGHT: f32 = 0.02;
/// Each round after the first undoes some of the blur of interpolating twice.
const ROUNDS: usize = 3;

pub struct Probes {
    /// By pocket: the probe at each corner.
    pub corners: Vec<[u32; 8]>,
    pub light: Vec<AmbientCube>,
    /// Those that lie on the side of a larger cell, with the largest cells first.
    hanging: Vec<Hanging>,
}

/// A probe that has just the light that a larger cell has there, so that no seam shows.
struct Hanging {
    probe: usize,
    pocket: usize,
    weights: [f32; 8],
}

/// For each face of a probe: a weighted sum of colours, and the weights.
type Sums = [(Vec3, f32); 6];

/// The eye sees an error as a share of the light. Unweighted, the wall just behind a glowing strip
/// would brighten all that shares a probe with it.
fn relative(light: Vec3) -> f32 {
    1.0 / (light.max_element().max(0.0) + DIM)
}

impl Probes {
    pub fn new(space: &Space, patches: &Patches, solution: &Solution) -> Self {
        let mut probes = Self::place(space);
        let mut of_air = vec![Sums::default(); probes.light.len()];
        for (at, pocket) in space.pockets.iter().enumerate().filter(|(at, _)| *at != SOLID) {
            let weight = AIR_WEIGHT * pocket.volume.max(1e-9) / pocket.cell.side();
            for (probe, share) in probes.around(
                at,
                pocket.cell.place(pocket.anchor).clamp(Vec3::splat(0.01), Vec3::splat(0.99)),
            ) {
                for (sum, light) in of_air[probe].iter_mut().zip(solution.pockets[at].light) {
                    let weight = weight * share * relative(light);
                    *sum = (sum.0 + light * weight, sum.1 + weight);
                }
            }
        }
        for round in 0..ROUNDS {
            probes.fit(space, patches, &solution.patches, of_air.clone(), round == 0);
        }
        probes
    }

    fn place(space: &Space) -> Self {
        let mut shared = Vec::new();
        let mut on_larger = Vec::new();
        for (at, pocket) in space.pockets.iter().enumerate() {
            for other in space.neighbours.of(at).iter().map(|other| *other as usize) {
                let cell = space.pockets[other].cell;
                let side = 1 << cell.shift;
                for corner in (0..8).filter(|_| (cell.shift, other) > (pocket.cell.shift, at)) {
                    let offset = pocket.cell.corner(corner) - cell.low;
                    if offset.min_element() < 0 || offset.max_element() > side {
                        continue;
                    } else if offset % side == glam::IVec3::ZERO {
                        let [x, y, z] = (offset / side).to_array().map(|bit| bit as usize);
                        shared.push((8 * at + corner, 8 * other + (x | y << 1 | z << 2)));
                    } else {
                        on_larger.push((8 * at + corner, other, offset.as_vec3() / side as f32));
                    }
                }
            }
        }
        let (numbers, count) = components(8 * space.pockets.len(), shared);
        on_larger
            .sort_by_key(|(_, pocket, _)| std::cmp::Reverse(space.pockets[*pocket].cell.shift));
        let mut is_hung = vec![false; count];
        let hang = |(corner, pocket, place): (usize, usize, Vec3)| {
            let probe = numbers[corner] as usize;
            let is_first = !std::mem::replace(&mut is_hung[probe], true);
            is_first.then(|| Hanging { probe, pocket, weights: corner_weights(place) })
        };
        Self {
            hanging: on_larger.into_iter().filter_map(hang).collect(),
            corners: numbers.as_chunks().0.to_vec(),
            light: vec![AmbientCube::default(); count],
        }
    }

    /// The probes of a pocket, and how much each counts at a place in its cell.
    #[inline]
    fn around(&self, pocket: usize, place: Vec3) -> impl Iterator<Item = (usize, f32)> + use<> {
        self.corners[pocket].map(|probe| probe as usize).into_iter().zip(corner_weights(place))
    }

    /// What the game shows on a white diffuse surface.
    pub fn on(&self, pocket: usize, place: Vec3, normal: Vec3) -> Vec3 {
        let faces = shares(normal);
        let of_probe = |probe: usize| {
            faces.iter().map(|(at, share)| self.light[probe][*at] * share).sum::<Vec3>()
        };
        self.around(pocket, place).map(|(probe, share)| of_probe(probe) * share).sum()
    }

    /// One step of Richardson and Lucy's deconvolution, which never gives a negative light.
    fn fit(
        &mut self,
        space: &Space,
        patches: &Patches,
        lights: &[Vec3],
        of_air: Vec<Sums>,
        is_first: bool,
    ) {
        let mut sums = vec![Sums::default(); self.light.len()];
        for (patch, light) in patches.all.iter().zip(lights) {
            let place = space.pockets[patch.pocket].cell.place(patch.middle.position);
            let normal = patch.middle.normal;
            let shown = if is_first { Vec3::ONE } else { self.on(patch.pocket, place, normal) };
            let importance = patch.area * relative(*light);
            let ratio = light.max(Vec3::ZERO) / shown.max(Vec3::splat(1e-12));
            for (probe, corner_share) in self.around(patch.pocket, place) {
                for (face, face_share) in shares(normal) {
                    let weight = importance * corner_share * face_share;
                    let sum = &mut sums[probe][face];
                    *sum = (sum.0 + ratio * weight, sum.1 + weight);
                }
            }
        }
        let [sums, of_air] = [sums, of_air].map(|sums| self.gathered_on_larger(sums));
        for ((light, sums), of_air) in self.light.iter_mut().zip(sums).zip(of_air) {
            for ((face, (ratio, weight)), (air, air_weight)) in
                light.iter_mut().zip(sums).zip(of_air)
            {
                let old = if is_first { Vec3::ONE } else { *face };
                *face = ((old * ratio + air) / (weight + air_weight).max(f32::MIN_POSITIVE))
                    .max(Vec3::ZERO);
            }
        }
        for Hanging { probe, pocket, weights } in &self.hanging {
            let corners = || self.corners[*pocket].iter().zip(weights);
            self.light[*probe] = std::array::from_fn(|face| {
                corners().map(|(corner, weight)| self.light[*corner as usize][face] * weight).sum()
            });
        }
    }

    /// Hands each hanging probe's sums to those that it hangs from.
    fn gathered_on_larger(&self, mut sums: Vec<Sums>) -> Vec<Sums> {
        for Hanging { probe, pocket, weights } in self.hanging.iter().rev() {
            let own = sums[*probe];
            for (corner, share) in
                self.corners[*pocket].iter().zip(weights).filter(|it| *it.1 > 0.0)
            {
                for (sum, (colour, weight)) in sums[*corner as usize].iter_mut().zip(own) {
                    *sum = (sum.0 + colour * share, sum.1 + weight * share);
                }
            }
        }
        sums
    }
}
