//! A mesh's instances, as culling wants them.

use std::sync::Arc;

use bytemuck::Zeroable;
use glam::{Affine3A, Vec3};
use schemas::Bounds;
use schemas::material::Coverage;
use schemas::motion::Carrier;
use schemas::render::{ArchivedPrefab, FIXED, Instance};

use super::GpuMesh;
use super::posed::Posed;
use super::skinning::Skinning;
use crate::render::layouts;
use crate::render::materials::GpuMaterial;
use crate::render::occlusion::Patch;

/// The most instances in a cluster, which is culled as a whole before its members are.
const CLUSTER_SIZE: usize = 64;

/// An instance's world transform, with what culling needs precomputed.
#[derive(Clone, Copy)]
pub struct Placed {
    pub transform: Affine3A,
    pub bounds: Bounds,
    /// The largest scale along any of its axes.
    pub scale: f32,
    pub mirrored: bool,
    /// A digest of how bones and shape keys have moved its vertices, or 0 if none do.
    pub deformation: u32,
}

/// A card of two triangles that stands in for a prefab's mesh.
#[derive(Clone, Copy)]
pub struct Impostor {
    pub mesh: usize,
    pub material: usize,
    /// The size of one atlas texel, in the mesh's own units.
    pub texel: f32,
}

/// Instances that are near each other, and can often be culled as one.
#[derive(Clone)]
pub struct InstanceCluster {
    pub bounds: Bounds,
    /// The longest side of any member, in metres.
    pub largest: f32,
    pub members: Vec<Placed>,
    /// The [rows of values](layouts::value_rows) of each member in turn.
    pub values: Vec<layouts::Instance>,
}

#[derive(Clone)]
pub struct GpuPrefab {
    pub mesh: usize,
    pub material: usize,
    pub casts_shadows: bool,
    pub impostor: Option<Impostor>,
    /// The parts of its mesh that hide what is behind them.
    pub patches: Arc<[Patch]>,
    /// The static instances, in spatial clusters.
    pub clusters: Vec<InstanceCluster>,
    /// Around all of those.
    pub bounds: Bounds,
    /// The instances that move, each with its rows of values.
    carried: Vec<(Instance, Vec<layouts::Instance>)>,
    /// The `carried` instances at their poses in this frame.
    pub moving: Vec<Placed>,
    /// The rows of values of each of `moving` in turn.
    pub moving_values: Vec<layouts::Instance>,
}

/// The values that a material reads of each of a prefab's instances.
#[derive(Clone, Copy)]
struct Values<'a> {
    interleaved: &'a [[f32; 4]],
    /// How many each instance has there.
    stored: usize,
    /// How many each has in a frame.
    count: usize,
}

impl Values<'_> {
    fn rows_of(self, instance: usize) -> Vec<layouts::Instance> {
        let mut rows = vec![layouts::Instance::zeroed(); layouts::value_rows(self.count)];
        let own = self.interleaved.iter().skip(instance * self.stored).take(self.stored);
        for (slot, value) in bytemuck::cast_slice_mut::<_, [f32; 4]>(&mut rows).iter_mut().zip(own)
        {
            *slot = *value;
        }
        rows
    }
}

fn scale_of(transform: &Affine3A) -> f32 {
    transform.x_axis.length().max(transform.y_axis.length()).max(transform.z_axis.length())
}

impl Placed {
    pub fn new(transform: Affine3A, mesh: &GpuMesh) -> Self {
        Self {
            transform,
            bounds: mesh.bounds.transformed(&transform),
            scale: scale_of(&transform),
            mirrored: transform.matrix3.determinant() < 0.0,
            deformation: 0,
        }
    }
}

impl GpuPrefab {
    pub(super) fn new(
        prefab: &ArchivedPrefab,
        values: &[[f32; 4]],
        mesh: &GpuMesh,
        material: &GpuMaterial,
    ) -> Self {
        let stored = material.program.instance_value_count();
        let values = Values { interleaved: values, stored, count: material.value_count };
        let mut fixed = Vec::new();
        let mut carried = Vec::new();
        for (at, instance) in prefab.instances.iter().enumerate() {
            match instance.carrier {
                FIXED => fixed.push((Placed::new(instance.affine(), mesh), at)),
                _ => carried.push((*instance, values.rows_of(at))),
            }
        }
        let mut clusters = Vec::new();
        gather(&mut fixed, values, &mut clusters);
        Self {
            mesh: prefab.mesh(),
            material: prefab.material(),
            // Water casts none, or an ocean would shadow all of its bed.
            casts_shadows: prefab.casts_shadows && material.source.coverage != Coverage::Water,
            impostor: None,
            patches: Arc::default(),
            bounds: clusters.iter().fold(Bounds::EMPTY, |all, cluster| all.join(cluster.bounds)),
            clusters,
            carried,
            moving: Vec::new(),
            moving_values: Vec::new(),
        }
    }

    pub(super) fn largest_scale(&self) -> f32 {
        let fixed =
            self.clusters.iter().flat_map(|cluster| &cluster.members).map(|each| each.scale);
        fixed
            .chain(self.carried.iter().map(|(each, _)| scale_of(&each.affine())))
            .fold(0.0, f32::max)
    }

    pub fn has_mirrored_instances(&self) -> bool {
        let mut fixed = self.clusters.iter().flat_map(|cluster| &cluster.members);
        fixed.any(|each| each.mirrored)
            || self.carried.iter().any(|(each, _)| {
                let may_turn_over = !matches!(each.carrier.into(), Carrier::Simulated(_));
                may_turn_over || each.affine().matrix3.determinant() < 0.0
            })
    }

    pub(super) fn carry<P: IntoIterator<Item = Affine3A>>(
        &mut self,
        mesh: &GpuMesh,
        poses: impl Fn(usize) -> P,
    ) {
        self.moving.clear();
        self.moving_values.clear();
        for (instance, values) in &self.carried {
            let Carrier::Simulated(carrier) = instance.carrier.into() else { continue };
            for pose in poses(carrier as usize) {
                self.moving.push(Placed::new(pose * instance.affine(), mesh));
                self.moving_values.extend(values);
            }
        }
    }

    /// Adds the instances that [`Self::carry`] leaves out.
    pub(super) fn animate(
        &mut self,
        (mesh, material): (&GpuMesh, &GpuMaterial),
        posed: &Posed<'_>,
        skinning: &mut Option<Skinning>,
    ) {
        for (instance, values) in &self.carried {
            let (placed, entry) = match instance.carrier.into() {
                Carrier::Simulated(_) | Carrier::Fixed => continue,
                Carrier::Deformed(_) => {
                    let add = |all: &mut Skinning| all.add(instance, (self.mesh, mesh), posed);
                    let Some((placed, entry)) = skinning.as_mut().and_then(add) else { continue };
                    (placed, Some(entry))
                }
                Carrier::Node(_) | Carrier::Bone { .. } => {
                    let Some(pose) = posed.if_shown(instance.carrier) else { continue };
                    (Placed::new(pose * instance.affine(), mesh), None)
                }
            };
            self.moving.push(placed);
            let first = self.moving_values.len();
            self.moving_values.extend(values);
            if let Some(entry) = entry.filter(|_| material.value_count > 0) {
                let own: &mut [f32] = bytemuck::cast_slice_mut(&mut self.moving_values[first..]);
                own[4 * (material.value_count - 1)] = entry as f32;
            }
        }
    }
}

/// Each of `placed` comes with its index in the prefab.
fn gather(placed: &mut [(Placed, usize)], values: Values<'_>, clusters: &mut Vec<InstanceCluster>) {
    let bounds = placed.iter().fold(Bounds::EMPTY, |all, (each, _)| all.join(each.bounds));
    if placed.len() > CLUSTER_SIZE {
        let axis = bounds.size().max_position();
        let middle = placed.len() / 2;
        let along = |each: &Placed| Vec3::from(each.transform.translation)[axis];
        placed.select_nth_unstable_by(middle, |(a, _), (b, _)| along(a).total_cmp(&along(b)));
        for half in <[_; 2]>::from(placed.split_at_mut(middle)) {
            gather(half, values, clusters);
        }
    } else if !placed.is_empty() {
        let members: Vec<_> = placed.iter().map(|(each, _)| *each).collect();
        let largest =
            members.iter().map(|each| each.bounds.size().max_element()).fold(0.0, f32::max);
        let values = placed.iter().flat_map(|(_, at)| values.rows_of(*at)).collect();
        clusters.push(InstanceCluster { bounds, largest, members, values });
    }
}
