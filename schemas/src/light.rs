//! The light file, `.hbl`: a level's bounced light, and pictures of its rooms for reflections.
//!
//! An octree cuts the level into cubic *cells*. Where walls divide a cell, planes cut it into
//! *pockets*. Each pocket has a *probe* at each corner of its cell, and shares it only with the
//! pockets that it opens into. So light is continuous in open space, and never crosses a wall.

use bytemuck::{Pod, Zeroable};
use glam::{IVec3, UVec3, Vec3, Vec4};

use crate::Flat;
use crate::archive::Kind;
use crate::check::{self, Checked};

/// Cells lie on one lattice, whatever the level's bounds. This is its spacing, in metres.
pub const UNIT: f32 = 0.125;
/// Where the lattice starts. No wall on a designer's round coordinates lies on a cell's face.
pub const LATTICE_ORIGIN: Vec3 = Vec3::new(0.0376, 0.0874, 0.0627);
/// A plane stands for the faces that lie within this share of a cell's side.
pub const TOLERANCE: f32 = 0.01;
/// The most planes that one point is tested against.
pub const MAX_SPLITS: usize = 24;
const MAX_SHIFT: u32 = 26;
pub const MAX_CAPTURES: usize = 254;
/// In [`Probe::captures`]: the World is reflected.
pub const WORLD: u8 = 254;
/// In [`Probe::captures`]: there is no picture, so the probe's own colours are reflected.
pub const NO_CAPTURE: u8 = 255;
/// The sides of a capture's largest and smallest mips, in texels.
pub const CAPTURE_SIDES: [u32; 2] = [128, 4];
/// A mip's roughness is this much for each halving below the largest side.
pub const ROUGHNESS_PER_MIP: f32 = 0.15;

#[derive(rkyv::Archive, rkyv::Serialize, Clone, Debug, Default)]
pub struct Light {
    pub grid: Grid,
    /// The roots, with X changing fastest, and then each branch's eight children.
    pub tree: Flat<Link>,
    pub splits: Flat<Split>,
    /// The probes at a cell's corners. Bits 0, 1 and 2 of a corner's number are its X, Y and Z.
    pub pockets: Flat<[u32; 8]>,
    pub probes: Flat<Probe>,
    pub captures: Flat<Capture>,
    /// The side of each capture's first mip, in texels.
    pub capture_side: u32,
    /// RGB9E5 cube maps: by capture, then by face, then by mip.
    pub texels: Vec<u32>,
}

/// The octree's roots. A point outside them takes the light of the nearest one inside.
#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Copy, Debug, Default)]
pub struct Grid {
    /// The lowest corner, in units of the lattice.
    pub low: [i32; 3],
    pub roots: [u32; 3],
    /// A root's side is 2 to this power, in those units.
    pub shift: u32,
}

/// A [`Target`] in one word: its kind in the top three bits, and its index.
#[derive(Pod, Zeroable, Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Link(u32);

#[derive(Clone, Copy)]
pub enum Target {
    Pocket(usize),
    Split(usize),
    /// The first of eight links in the tree, in the order of corners.
    Branch(usize),
    /// A pocket that a front face may have strayed into, through a level of detail or a plane that
    /// stands for many faces. The game looks for another on the way to the eye.
    Doubtful(usize),
    /// The same, for a pocket that is likely to be out of sight.
    Buried(usize),
}

#[derive(Pod, Zeroable, Clone, Copy, Debug)]
#[repr(C)]
pub struct Split {
    /// In coordinates that run from 0 to 1 across the cell.
    pub plane: [f32; 4],
    /// What lies behind the plane, and in front of it.
    pub sides: [Link; 2],
}

#[derive(Pod, Zeroable, Clone, Copy, Debug)]
#[repr(C)]
pub struct Probe {
    /// An ambient cube: the colour of a white diffuse surface that faces +X, -X, +Y, -Y, +Z and -Z,
    /// as RGB9E5. It leaves out the light that the game draws straight from suns and lamps.
    pub faces: [u32; 6],
    /// The indices of the two captures that are reflected here, then the second's share of 255.
    pub captures: [u8; 4],
}

/// Where a picture for reflections was taken, and the box that it is projected onto.
#[derive(Pod, Zeroable, Clone, Copy, Debug)]
#[repr(C)]
pub struct Capture {
    pub position: [f32; 3],
    /// The cosine and sine of the box's turn about Z.
    pub turn: [f32; 2],
    /// How far the box reaches from the position, in the order of a probe's faces.
    pub reach: [f32; 6],
    /// The picture as an ambient cube.
    pub faces: [u32; 6],
}

impl Target {
    #[inline]
    pub fn index(self) -> usize {
        let (Self::Pocket(at)
        | Self::Split(at)
        | Self::Branch(at)
        | Self::Doubtful(at)
        | Self::Buried(at)) = self;
        at
    }
}

impl Link {
    const INDEX_BITS: u32 = 29;

    #[inline]
    pub fn to(target: Target) -> Self {
        let kind = match target {
            Target::Pocket(_) => 0,
            Target::Split(_) => 1,
            Target::Branch(_) => 2,
            Target::Doubtful(_) => 3,
            Target::Buried(_) => 4,
        };
        Self(kind << Self::INDEX_BITS | target.index() as u32)
    }

    #[inline]
    pub fn target(self) -> Target {
        let index = (self.0 % (1 << Self::INDEX_BITS)) as usize;
        match self.0 >> Self::INDEX_BITS {
            0 => Target::Pocket(index),
            1 => Target::Split(index),
            2 => Target::Branch(index),
            3 => Target::Doubtful(index),
            _ => Target::Buried(index),
        }
    }

    /// The pocket that it leads to from `place` in its cell. It must not be a branch.
    #[inline]
    pub fn pocket(mut self, splits: &[Split], place: Vec3) -> usize {
        loop {
            match self.target() {
                Target::Split(at) => {
                    let is_in_front = Vec4::from(splits[at].plane).dot(place.extend(1.0)) > 0.0;
                    self = splits[at].sides[usize::from(is_in_front)];
                }
                target => return target.index(),
            }
        }
    }
}

impl Grid {
    /// The link of the cell that holds `point`, and the point's place in it, from 0 to 1.
    #[inline]
    pub fn find(&self, tree: &[Link], point: Vec3) -> (Link, Vec3) {
        let low = IVec3::from(self.low);
        let roots = UVec3::from(self.roots);
        let high = low + (roots << self.shift).as_ivec3();
        let exact = ((point - LATTICE_ORIGIN) / UNIT).clamp(low.as_vec3(), high.as_vec3());
        let rounded = exact.as_ivec3();
        // `floor` is a call into the maths library.
        let whole = (rounded - IVec3::from(rounded.as_vec3().cmpgt(exact))).min(high - 1);
        let offset = (whole - low).as_uvec3();
        let mut shift = self.shift;
        let root = offset >> shift;
        let mut link = tree[(root.x + roots.x * (root.y + roots.y * root.z)) as usize];
        while let Target::Branch(first) = link.target() {
            shift -= 1;
            let half = offset >> shift & 1;
            link = tree[first + (half.x | half.y << 1 | half.z << 2) as usize];
        }
        let corner = low + (offset >> shift << shift).as_ivec3();
        (link, (exact - corner.as_vec3()) / (1 << shift) as f32)
    }
}

/// The side of each mip of a capture, largest first.
pub fn capture_mips(side: u32) -> impl Iterator<Item = u32> {
    (CAPTURE_SIDES[1].ilog2()..=side.ilog2()).rev().map(|power| 1 << power)
}

impl ArchivedLight {
    pub fn grid(&self) -> Grid {
        check::unpack(&self.grid)
    }

    fn check_grid(&self) -> Checked {
        let Grid { low, roots, shift } = self.grid();
        let count = roots.iter().fold(1u64, |count, side| count.saturating_mul((*side).into()));
        let fits = |axis: usize| {
            let high = i64::from(low[axis]) + (i64::from(roots[axis]) << shift);
            low[axis].unsigned_abs() < 1 << 29 && high < 1 << 29
        };
        let is_whole = (1..=self.tree.len() as u64).contains(&count);
        check::require(shift <= MAX_SHIFT && is_whole && (0..3).all(fits), "its grid is not valid")
    }

    fn check_links(&self) -> Checked {
        let sides = self.splits.iter().flat_map(|split| &split.sides);
        let exists = |link: &Link| match link.target() {
            Target::Pocket(at) | Target::Doubtful(at) | Target::Buried(at) => {
                at < self.pockets.len()
            }
            Target::Split(at) => at < self.splits.len(),
            Target::Branch(first) => first + 8 <= self.tree.len(),
        };
        check::require(self.tree.iter().chain(sides).all(exists), "its tree has a broken link")?;
        check::below(self.pockets.as_flattened().iter().copied(), self.probes.len(), "probe")
    }

    fn check_captures(&self) -> Checked {
        let side = u32::from(self.capture_side);
        let [largest, smallest] = CAPTURE_SIDES;
        let count = self.captures.len();
        let is_whole = (smallest..=largest).contains(&side)
            && side.is_power_of_two()
            && count <= MAX_CAPTURES
            && self.texels.len()
                == capture_mips(side).map(|mip| 6 * count * mip.pow(2) as usize).sum::<usize>();
        check::require(is_whole, "its reflections have the wrong size")?;
        for capture in self.captures.iter() {
            check::finite(&capture.position, "a reflection")?;
            check::finite(&capture.reach, "a reflection")?;
            check::unit(capture.turn, "a reflection's turn")?;
        }
        let named = self.probes.iter().flat_map(|probe| &probe.captures[..2]);
        check::below(named.filter(|at| **at < WORLD).map(|at| u32::from(*at)), count, "reflection")
    }
}

/// The shader bounds its own loops, so links that lead round in a circle do no harm.
impl Kind for Light {
    const EXTENSION: &'static str = "hbl";

    fn check(light: &ArchivedLight) -> Checked {
        light.check_grid()?;
        light.check_links()?;
        light.splits.iter().try_for_each(|split| check::finite(&split.plane, "a plane"))?;
        light.check_captures()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Archive;

    fn one_cell() -> Light {
        Light {
            grid: Grid { low: [-8; 3], roots: [1; 3], shift: 4 },
            tree: vec![Link::to(Target::Pocket(0))].into(),
            pockets: vec![[0; 8]].into(),
            probes: vec![Probe { faces: [0; 6], captures: [WORLD, NO_CAPTURE, 0, 0] }].into(),
            capture_side: 4,
            ..Light::default()
        }
    }

    #[test]
    fn every_index_must_lead_to_something() {
        let accepted = |light| Archive::new(&light).is_ok();
        assert!(accepted(one_cell()));
        for target in [Target::Pocket(1), Target::Split(0), Target::Branch(0)] {
            assert!(!accepted(Light { tree: vec![Link::to(target)].into(), ..one_cell() }));
        }
        assert!(!accepted(Light { pockets: vec![[1; 8]].into(), ..one_cell() }));
        let probes = vec![Probe { faces: [0; 6], captures: [0; 4] }].into();
        assert!(!accepted(Light { probes, ..one_cell() }));
        assert!(!accepted(Light { capture_side: 0, ..one_cell() }));
        for (roots, shift) in [([2, 1, 1], 4), ([0; 3], 4), ([1; 3], 99)] {
            assert!(!accepted(Light { grid: Grid { low: [0; 3], roots, shift }, ..one_cell() }));
        }
    }

    #[test]
    fn a_point_is_placed_in_its_cell_or_on_the_nearest_face() {
        let light = one_cell();
        let place = |point| light.grid.find(&light.tree, LATTICE_ORIGIN + point).1;
        assert!(place(Vec3::new(-0.5, 0.0, 0.5)).abs_diff_eq(Vec3::new(0.25, 0.5, 0.75), 1e-6));
        assert!(place(Vec3::new(-9.0, 0.0, 9.0)).abs_diff_eq(Vec3::new(0.0, 0.5, 1.0), 1e-6));
    }
}
