//! The section of a render or a model file that holds its skins and shape keys.

use bytemuck::{Pod, Zeroable};

use super::{Animation, Section};
use crate::check::{self, Checked};
use crate::motion::{Carrier, Keyed};
use crate::{Flat, Transform};

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, Default)]
pub struct Deformations {
    /// For each bone of each: the inverse of its transform at rest, in the armature's space.
    pub skeletons: Vec<Flat<Transform>>,
    pub skins: Vec<Skin>,
    /// By the index of their mesh in the art, in order.
    pub meshes: Vec<DeformedMesh>,
    pub placed: Flat<Deformed>,
}

/// How one of Blender's meshes deforms.
#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, Default)]
pub struct Skin {
    /// Blender's vertices, and one more at which the last one's weights and offsets end.
    pub points: Flat<SkinPoint>,
    /// Those of a point add up to 1.
    pub weights: Flat<Weight>,
    pub offsets: Flat<KeyOffset>,
    /// The value of each shape key: one channel, in the tracks of the [`Animation`].
    pub keys: Flat<Keyed>,
    pub skeleton: Option<u32>,
    /// Whether bones are blended as dual quaternions.
    pub preserves_volume: bool,
    /// The furthest that a point lies from the head of a bone that moves it, in the armature's space.
    pub bone_reach: f32,
    /// The furthest that the keys move a point, in the mesh's space.
    pub key_reach: f32,
}

#[derive(Pod, Zeroable, Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct SkinPoint {
    pub position: [f32; 3],
    pub first_weight: u32,
    pub first_offset: u32,
}

#[derive(Pod, Zeroable, Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Weight {
    pub bone: u32,
    pub share: f32,
}

#[derive(Pod, Zeroable, Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct KeyOffset {
    pub key: u32,
    pub by: [f32; 3],
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug)]
pub struct DeformedMesh {
    pub mesh: u32,
    pub skin: u32,
    /// For each vertex: its point, and the ends of two chords that lie across its normal. The normal
    /// turns with those, as Blender's does with its faces.
    pub points: Flat<[u32; 5]>,
}

/// What poses one instance of a skin. Each is a [`Carrier`].
#[derive(Pod, Zeroable, Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Deformed {
    pub carrier: u32,
    pub armature: u32,
    /// The skeleton's other bones have the numbers after it.
    pub first_bone: u32,
}

impl ArchivedDeformations {
    pub fn unpack(&self) -> Deformations {
        check::unpack(self)
    }
}

impl ArchivedSkin {
    fn check(&self, all: &ArchivedDeformations) -> Checked {
        let bones = match self.skeleton.as_ref() {
            Some(at) => {
                all.skeletons.get(at.to_native() as usize).ok_or("a skin has no bones")?.len()
            }
            None => 0,
        };
        check::finite(&[self.bone_reach, self.key_reach].map(f32::from), "a skin")?;
        for Weight { bone, share } in self.weights.iter() {
            check::below([*bone], bones, "bone").and(check::finite(&[*share], "a weight"))?;
        }
        for KeyOffset { key, by } in self.offsets.iter() {
            check::below([*key], self.keys.len(), "shape key").and(check::finite(by, "a key"))?;
        }
        self.points.iter().try_for_each(|point| check::finite(&point.position, "a skin"))?;
        let ends = self.points.last().map(|it| [it.first_weight, it.first_offset].map(u64::from));
        let is_whole = ends == Some([self.weights.len() as u64, self.offsets.len() as u64])
            && self.points.is_sorted_by_key(|point| point.first_weight)
            && self.points.is_sorted_by_key(|point| point.first_offset);
        check::require(is_whole, "a skin is cut short")
    }
}

impl Section for Deformations {
    const TAG: [u8; 4] = *b"skin";
    const VERSION: u32 = 2;

    fn check(all: &ArchivedDeformations) -> Checked {
        for skeleton in all.skeletons.iter() {
            check::require(skeleton.len() < Carrier::FEET as usize, "a rig has too many bones")?;
            check::finite(skeleton, "a bone")?;
        }
        all.skins.iter().try_for_each(|skin| skin.check(all))?;
        for mesh in all.meshes.iter() {
            let skin = all.skins.get(mesh.skin.to_native() as usize).ok_or("a mesh has no skin")?;
            let points = mesh.points.as_flattened().iter().copied();
            check::below(points, skin.points.len() - 1, "point of a skin")?;
        }
        Ok(())
    }
}

/// Also checks that the shape keys have their tracks.
pub(super) fn check(file: &[u8]) -> Checked {
    super::check_one::<Deformations>(file)?;
    let Some(all) = super::find::<Deformations>(file)? else { return Ok(()) };
    let tracks = super::find::<Animation>(file)?.map(|it| it.graph.view().tracks);
    let mut keys = all.skins.iter().flat_map(|skin| skin.keys.iter());
    keys.try_for_each(|key| tracks.unwrap_or_default().check_channels(key.channels, 1))
}
