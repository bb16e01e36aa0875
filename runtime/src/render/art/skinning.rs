//! Skins and shape keys: what `deform.wgsl` reads of each mesh, and of each instance in each frame.

use std::sync::Arc;

use glam::{Affine3A, Mat3A, Mat4, Quat, Vec3, Vec4};
use schemas::Bounds;
use schemas::motion::Carrier;
use schemas::render::{ArchivedArt, Instance};
use schemas::sections::{Deformations, Deformed, DeformedMesh, Skin};
use wgpu::BufferUsages;

use super::posed::Posed;
use super::{GpuMesh, Placed};
use crate::render::gpu::{DynamicBuffer, Gpu};

/// The vectors before the keys' values in an instance's entry: where its joints are, and the rows of
/// its transforms into its armature's space and out of it.
const ENTRY_VECTORS: usize = 7;
/// The most vectors of a joint: the rows of its transform, and then perhaps a dual quaternion.
const JOINT_VECTORS: usize = 5;

#[derive(Clone)]
pub struct Skinning {
    all: Arc<Deformations>,
    /// What the shader reads as `poses`.
    pub buffer: wgpu::Buffer,
    poses: Vec<Vec4>,
    /// Those that have been added for the figure, or the level, that is being posed.
    palettes: Vec<Palette>,
}

/// The joints of one skeleton, which all of its meshes share.
#[derive(Clone, Copy)]
struct Palette {
    first_bone: u32,
    preserves_volume: bool,
    /// Where it starts in `poses`.
    start: usize,
    /// The box of the bones' heads, in world space.
    heads: Bounds,
    /// The most that any of them scales what it moves, into world space.
    scale: f32,
    digest: u32,
}

fn rows(transform: Affine3A) -> [Vec4; 3] {
    let matrix = Mat4::from(transform);
    [0, 1, 2].map(|row| matrix.row(row))
}

/// It differs where the vectors do, and is never 0.
fn digest(vectors: &[Vec4]) -> u32 {
    let words: &[u32] = bytemuck::cast_slice(vectors);
    words.iter().fold(0, |sum: u32, word| sum.rotate_left(1) ^ word) | 1
}

fn largest_scale(matrix: &Mat3A) -> f32 {
    let axes = [matrix.x_axis, matrix.y_axis, matrix.z_axis];
    axes.into_iter().fold(0.0, |most: f32, axis| most.max(axis.length_squared())).sqrt()
}

/// A joint as a stretch, followed by a rigid motion as a dual quaternion (Kavan and others, 2008).
/// The rigid motion takes the bone from `rest` to where it is.
fn dual_quaternion(joint: Affine3A, rest: Affine3A) -> [Vec4; JOINT_VECTORS] {
    let upright = |bone: Affine3A| {
        let along = Vec3::from(bone.y_axis).normalize_or(Vec3::Y);
        let across = Vec3::from(bone.x_axis).reject_from_normalized(along);
        let across = across.try_normalize().unwrap_or_else(|| along.any_orthonormal_vector());
        Affine3A::from_cols(
            across.into(),
            along.into(),
            across.cross(along).into(),
            bone.translation,
        )
    };
    let rigid = upright(joint * rest) * upright(rest).inverse();
    let real = Quat::from_affine3a(&rigid).normalize();
    let dual = Quat::from_vec4(rigid.translation.extend(0.0) / 2.0) * real;
    let [x, y, z] = rows(rigid.inverse() * joint);
    [x, y, z, real.into(), dual.into()]
}

impl Skinning {
    /// With room to draw all of the art so many `times` in a frame.
    pub fn new(gpu: &Gpu, all: Deformations, art: &ArchivedArt, times: usize) -> Self {
        let mut vectors = 1;
        for prefab in art.prefabs.iter() {
            let Some((_, skin)) = find(&all, prefab.mesh()) else { continue };
            let bones = skin.skeleton.map_or(0, |at| all.skeletons[at as usize].len());
            let each = ENTRY_VECTORS + skin.keys.len().div_ceil(4) + JOINT_VECTORS * bones;
            vectors += times * prefab.instances.len() * each;
        }
        let most = gpu.device.limits().max_storage_buffer_binding_size.min(1 << 27);
        let bytes = ((vectors * size_of::<Vec4>()) as u64).min(most);
        let buffer = DynamicBuffer::new(gpu, BufferUsages::STORAGE, bytes).buffer;
        Self { all: Arc::new(all), buffer, poses: Vec::new(), palettes: Vec::new() }
    }

    /// What the shader reads as `skin`, for one of the art's meshes that deforms.
    pub fn upload(&self, gpu: &Gpu, mesh: usize) -> Option<wgpu::Buffer> {
        let (mesh, skin) = find(&self.all, mesh)?;
        let lists: [&[u32]; 4] = [
            bytemuck::cast_slice(&mesh.points),
            bytemuck::cast_slice(&skin.points),
            bytemuck::cast_slice(&skin.weights),
            bytemuck::cast_slice(&skin.offsets),
        ];
        let mut words = vec![0; lists.len()];
        for (at, list) in lists.into_iter().enumerate() {
            words[at] = words.len() as u32;
            words.extend(list);
        }
        Some(gpu.buffer(BufferUsages::STORAGE, &words))
    }

    pub fn start_frame(&mut self) {
        self.poses.clear();
    }

    pub fn start_figure(&mut self) {
        self.palettes.clear();
    }

    pub fn finish_frame(&self, gpu: &Gpu) {
        gpu.queue.write_buffer(&self.buffer, 0, bytemuck::cast_slice(&self.poses));
    }

    /// Adds an instance's entry. Returns where it is drawn, and where that entry starts.
    pub fn add(
        &mut self,
        instance: &Instance,
        (at, mesh): (usize, &GpuMesh),
        posed: &Posed<'_>,
    ) -> Option<(Placed, usize)> {
        let Carrier::Deformed(index) = instance.carrier.into() else { return None };
        let all = self.all.clone();
        let (_, skin) = find(&all, at)?;
        let deformed = all.placed.get(index as usize)?;
        let transform = posed.if_shown(deformed.carrier)? * instance.affine();
        let mut placed = Placed::new(transform, mesh);
        placed.bounds = placed.bounds.grown(skin.key_reach * placed.scale);

        let mut entry = [Vec4::ZERO; ENTRY_VECTORS];
        let length = self.poses.len();
        if let Some(skeleton) = skin.skeleton {
            let armature = posed.transform(deformed.armature)?;
            let inward = armature.inverse() * transform;
            let outward = inward.inverse();
            if !outward.is_finite() {
                return None;
            }
            let palette = self.palette(deformed, skin, &all.skeletons[skeleton as usize], posed)?;
            let reach =
                (skin.bone_reach + skin.key_reach * largest_scale(&inward.matrix3)) * palette.scale;
            placed.bounds = placed.bounds.join(palette.heads.grown(reach));
            placed.deformation = palette.digest;
            entry[0] = Vec4::new(palette.start as f32, f32::from(skin.preserves_volume), 0.0, 0.0);
            entry[1..].copy_from_slice([rows(inward), rows(outward)].as_flattened());
        }
        let start = self.poses.len();
        self.poses.extend(entry);
        for keys in skin.keys.chunks(4) {
            let value = |at: usize| keys.get(at).map_or(0.0, |key| posed.sample::<1>(*key)[0]);
            self.poses.push(Vec4::from_array(std::array::from_fn(value)));
        }
        placed.deformation =
            (placed.deformation ^ digest(&self.poses[start + ENTRY_VECTORS..])) | 1;
        if size_of_val(&*self.poses) as u64 > self.buffer.size() {
            self.poses.truncate(length);
            self.palettes.retain(|palette| palette.start < length);
            return None;
        }
        Some((placed, start))
    }

    fn palette(
        &mut self,
        deformed: &Deformed,
        skin: &Skin,
        inverse_rests: &[schemas::Transform],
        posed: &Posed<'_>,
    ) -> Option<Palette> {
        let Deformed { armature, first_bone, .. } = *deformed;
        let preserves_volume = skin.preserves_volume;
        let is_same =
            |it: &&Palette| (it.first_bone, it.preserves_volume) == (first_bone, preserves_volume);
        if let Some(known) = self.palettes.iter().find(is_same) {
            return Some(*known);
        }
        let armature = posed.transform(armature)?;
        let to_armature = armature.inverse();
        let start = self.poses.len();
        let mut heads = Bounds::EMPTY;
        let mut scale = 0.0f32;
        for (inverse_rest, at) in inverse_rests.iter().zip(0..) {
            let inverse_rest = Affine3A::from_cols_array(inverse_rest);
            let bone = posed.transform(first_bone.wrapping_add(at)).unwrap_or(armature);
            let joint = to_armature * bone * inverse_rest;
            heads = heads.join(Bounds::of([bone.translation.into()]));
            scale = scale.max(largest_scale(&joint.matrix3));
            match preserves_volume {
                true => self.poses.extend(dual_quaternion(joint, inverse_rest.inverse())),
                false => self.poses.extend(rows(joint)),
            }
        }
        let scale = scale * largest_scale(&armature.matrix3);
        let digest = digest(&self.poses[start..]);
        let palette = Palette { first_bone, preserves_volume, start, heads, scale, digest };
        self.palettes.push(palette);
        Some(palette)
    }
}

fn find(all: &Deformations, mesh: usize) -> Option<(&DeformedMesh, &Skin)> {
    let at = all.meshes.binary_search_by_key(&mesh, |each| each.mesh as usize).ok()?;
    Some((&all.meshes[at], &all.skins[all.meshes[at].skin as usize]))
}
