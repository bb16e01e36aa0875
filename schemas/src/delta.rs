//! Deltas: archives that borrow the textures and meshes of another, their base, so that an edit need
//! not write, hash or read those again.
//!
//! A delta is laid out as any archive, with an empty stand-in for each asset that it borrows. Linking
//! copies it behind its base in memory and points the stand-ins at the base's assets. From then on
//! it reads as the whole archive would.

use std::mem::offset_of;

use crate::Flat;
use crate::archive::{Fault, Storable};
use crate::check::Checked;
use crate::collision::ArchivedCollisionMesh;
use crate::render::{ArchivedMesh, ArchivedTexture};
use crate::sections::Section;

/// The largest delta, in bytes. A game holds several at a time.
pub const MAX_DELTA_BYTES: usize = crate::arena::ROOM / 8;

/// The section that makes an archive a delta.
#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, Default)]
pub struct Loans {
    /// The hash of the base.
    pub base: [u8; 32],
    /// The number of each stand-in, and of the base's asset that it stands for. A render file numbers
    /// its textures and then its meshes.
    pub assets: Flat<[u32; 2]>,
    /// The format version of the whole archive.
    pub version: u32,
}

impl Section for Loans {
    const TAG: [u8; 4] = *b"base";
    const VERSION: u32 = 2;

    fn check(_: &ArchivedLoans) -> Checked {
        Ok(())
    }
}

/// A texture or a mesh, as it lies in an archive.
#[derive(Clone, Copy)]
pub enum Asset<'a> {
    Texture(&'a ArchivedTexture),
    Mesh(&'a ArchivedMesh),
    Collision(&'a ArchivedCollisionMesh),
}

/// Where an asset's struct lies in its file, and where its arrays' offsets lie in that.
#[derive(Clone, Copy)]
struct Place {
    start: usize,
    length: usize,
    arrays: &'static [usize],
}

impl Asset<'_> {
    /// Checks those that are not borrowed. The list of those may end early.
    pub(crate) fn check_own(all: impl Iterator<Item = Self>, is_borrowed: &[bool]) -> Checked {
        let mut own = all.enumerate().filter(|(at, _)| is_borrowed.get(*at) != Some(&true));
        own.try_for_each(|(_, asset)| match asset {
            Self::Texture(it) => it.check(),
            Self::Mesh(it) => it.check(),
            Self::Collision(it) => it.check(),
        })
    }

    /// The size of its arrays, with their padding.
    pub fn bytes(self) -> usize {
        match self {
            Self::Texture(it) => it.bytes.len().next_multiple_of(4),
            Self::Mesh(it) => {
                let indices = size_of_val(it.indices()).next_multiple_of(4);
                size_of_val(&*it.vertices)
                    + size_of_val(&*it.extras)
                    + indices
                    + size_of_val(&*it.chunks)
            }
            Self::Collision(it) => {
                size_of_val(&*it.vertices) + size_of_val(&*it.faces) + size_of_val(&*it.nodes)
            }
        }
    }

    fn place_in(self, file: &[u8]) -> Place {
        fn place<T>(file: &[u8], asset: &T, arrays: &'static [usize]) -> Place {
            let start = std::ptr::from_ref(asset).addr() - file.as_ptr().addr();
            Place { start, length: size_of::<T>(), arrays }
        }
        match self {
            Self::Texture(it) => place(file, it, &[offset_of!(ArchivedTexture, bytes)]),
            Self::Mesh(it) => place(
                file,
                it,
                &[
                    offset_of!(ArchivedMesh, vertices),
                    offset_of!(ArchivedMesh, extras),
                    offset_of!(ArchivedMesh, indices),
                    offset_of!(ArchivedMesh, chunks),
                ],
            ),
            Self::Collision(it) => place(
                file,
                it,
                &[
                    offset_of!(ArchivedCollisionMesh, vertices),
                    offset_of!(ArchivedCollisionMesh, faces),
                    offset_of!(ArchivedCollisionMesh, nodes),
                ],
            ),
        }
    }
}

/// A file's bytes, and its assets within them.
pub(crate) type Stock<'a> = (&'a [u8], Vec<Asset<'a>>);

/// What linking must write into a copy of a delta.
pub(crate) struct Relocations<'a> {
    base: &'a [u8],
    /// Each stand-in, and the base's asset.
    pairs: Vec<[Place; 2]>,
    /// By the delta's asset.
    pub is_borrowed: Vec<bool>,
}

impl<'a> Relocations<'a> {
    pub fn new(loans: &ArchivedLoans, delta: Stock<'_>, base: Stock<'a>) -> Result<Self, Fault> {
        let mut pairs = Vec::new();
        let mut is_borrowed = vec![false; delta.1.len()];
        for &[own, lent] in loans.assets.iter() {
            let pair = delta.1.get(own as usize).zip(base.1.get(lent as usize));
            let (stand_in, asset) = pair
                .filter(|(a, b)| std::mem::discriminant(*a) == std::mem::discriminant(*b))
                .ok_or_else(|| Fault::Content("it borrows what its base does not have".into()))?;
            pairs.push([stand_in.place_in(delta.0), asset.place_in(base.0)]);
            is_borrowed[own as usize] = true;
        }
        Ok(Self { base: base.0, pairs, is_borrowed })
    }

    /// `copy` lies so many bytes `behind` the start of the base.
    pub fn apply(&self, copy: &mut [u8], behind: isize) {
        for [stand_in, asset] in &self.pairs {
            let to = &mut copy[stand_in.start..][..stand_in.length];
            to.copy_from_slice(&self.base[asset.start..][..asset.length]);
            // An array is its distance from its own offset's place, and then its length.
            let shift = asset.start as isize - stand_in.start as isize - behind;
            for at in asset.arrays {
                let offset = &mut to[*at..][..4];
                let moved = bytemuck::pod_read_unaligned::<i32>(offset).wrapping_add(shift as i32);
                offset.copy_from_slice(&moved.to_le_bytes());
            }
        }
    }
}

/// A root that can be taken out of an archive again.
pub trait Unpack: Storable {
    fn unpack(archived: &Self::Archived) -> Self;
}

impl<T: Storable> Unpack for T
where
    T::Archived: rkyv::Deserialize<T, rkyv::rancor::Strategy<(), rkyv::rancor::Panic>>,
{
    fn unpack(archived: &T::Archived) -> T {
        crate::check::unpack(archived)
    }
}

#[cfg(test)]
mod tests {
    use glam::{Affine3A, Vec3};

    use super::*;
    use crate::collision::{Collision, CollisionMesh};
    use crate::sections::Sections;
    use crate::world::{Marker, Setup, World};
    use crate::{Archive, Bounds};

    /// A square of that side, and one twice as large 5 m below it.
    fn world(side: f32, height: f32) -> World {
        let square = |side: f32| {
            let corners = [[0.0, 0.0], [side, 0.0], [side, side], [0.0, side]];
            let corners = corners.map(|[x, y]| Vec3::new(x, y, 0.0)).into();
            CollisionMesh::new(corners, &[[0, 1, 2], [0, 2, 3]])
        };
        let placed = [(0, height), (1, -5.0)];
        let placed = placed.map(|(mesh, z)| (mesh, Affine3A::from_translation(Vec3::Z * z)));
        let setup = Setup {
            draft: false,
            bounds: Bounds::around(Vec3::ZERO, Vec3::ONE),
            gravity: [0.0; 3],
            spawns: vec![Marker { name: "Spawn".into(), position: [0.0; 3], yaw: 0.0 }],
            dummies: Vec::new(),
            water: Vec::new(),
            bodies: Vec::new(),
            logic: Default::default(),
        };
        World { collision: Collision::new(vec![square(side), square(2.0 * side)], placed).0, setup }
    }

    fn delta(
        mut root: World,
        base: &Archive<World>,
        assets: Vec<[u32; 2]>,
    ) -> rkyv::util::AlignedVec {
        root.collision.meshes[0] = CollisionMesh::default();
        let mut sections = Sections::default();
        sections
            .add(&Loans { base: base.hash().into(), assets: assets.into(), version: 1 })
            .unwrap();
        crate::archive::lay_out(&root, &sections, 0).unwrap()
    }

    #[test]
    fn a_linked_delta_reads_as_the_whole_archive_and_flattens_to_its_bytes() {
        // The base's second mesh is the edited world's first.
        let base = Archive::new(&world(1.0, 0.0)).unwrap().shared().unwrap();
        let linked = Archive::link(&delta(world(2.0, 3.0), &base, vec![[0, 1]]), &base).unwrap();
        drop(base);
        let drop_at = |x| linked.collision.ray(Vec3::new(x, 0.5, 10.0), Vec3::NEG_Z, 99.0);
        assert_eq!([1.5, 3.5].map(|x| drop_at(x).unwrap().distance), [7.0, 15.0]);
        let whole = Archive::new(&world(2.0, 3.0)).unwrap();
        assert_eq!(linked.flattened().unwrap().bytes(), whole.bytes());
    }

    #[test]
    fn a_delta_is_refused_with_another_base_or_an_asset_that_its_base_lacks() {
        let [base, other] =
            [1.0, 3.0].map(|side| Archive::new(&world(side, 0.0)).unwrap().shared().unwrap());
        let link = |assets, to| Archive::link(&delta(world(2.0, 3.0), &base, assets), to).is_ok();
        assert!(link(vec![[0, 1]], &base));
        assert!(!link(vec![[0, 1]], &other));
        assert!(!link(vec![[0, 2]], &base) && !link(vec![[2, 0]], &base));
    }
}
