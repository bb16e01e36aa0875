//! Impostors: from afar, a plant is one card that shows pictures of it.
//!
//! Loose leaves have no edges to collapse, so levels of detail cannot thin them. The pictures hold
//! the material's inputs, normals and depths, so a card is lit and shadowed as its mesh would be.

mod atlas;
mod split;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::sync::Arc;

use glam::Vec3;
use schemas::material::{Coverage, Extension, Material, Sampler};
use schemas::program::Program;
use schemas::render::{ArchivedArt, Vertex};
use wgpu::BufferUsages;

use super::art::{GpuArt, GpuMesh, Impostor, Page};
use super::gpu::Gpu;
use super::materials::{ImpostorChannel, Materials};
use super::shaders::material::Form;
use atlas::Framing;
use split::{Split, showing, split};

/// A mesh with fewer triangles than this is hardly more than a card.
const FEWEST_TRIANGLES: u64 = 16;
/// An atlas is worth its memory from this many instances, with this many triangles in total.
const WORTHWHILE: (usize, u64) = (16, 10_000);
/// The fewest and the most texels across a picture.
const ROWS: (f32, f32) = (28.0, 124.0);
/// Between those, a picture has about this many texels for each triangle.
const TEXELS_PER_TRIANGLE: f32 = 32.0;
/// The memory budget for all of a scene's atlases. The meshes that save the most come first.
const MOST_BYTES: u32 = 192 << 20;

/// All that an atlas depends on: the mesh's key, its material and program, and its textures' keys.
type AtlasKey = ([u8; 32], Material, Arc<Program>, Vec<[u8; 32]>);

/// The loaded scene's atlases, kept so that a new bake of it need not render them again.
#[derive(Clone, Default)]
pub struct Impostors(Vec<(AtlasKey, Vec<wgpu::TextureView>)>);

impl Impostors {
    /// Gives an impostor to each prefab that is worth one. `loaded` must be just loaded from `art`.
    pub fn provide(
        &mut self,
        gpu: &Gpu,
        materials: &mut Materials,
        art: &ArchivedArt,
        loaded: &mut GpuArt,
    ) {
        let taken = std::mem::take(&mut self.0);
        let mut spare = MOST_BYTES;
        let card = loaded.meshes.len();
        loaded.meshes.push(square(gpu));
        for (at, triangles) in candidates(art, loaded) {
            let prefab = &mut loaded.prefabs[at];
            let mesh = &art.meshes[prefab.mesh];
            let source = &loaded.materials[prefab.material].source;
            let program = &loaded.materials[prefab.material].program;
            let rows = (triangles as f32 * TEXELS_PER_TRIANGLE).sqrt().clamp(ROWS.0, ROWS.1);
            let framing = Framing::new(mesh, loaded.meshes[prefab.mesh].bounds.centre(), rows);
            let Some((framing, Split { kept, rest })) = framing.zip(split(source, program)) else {
                continue;
            };
            let bytes = framing.texels() * (4 + 8 * kept.len() as u32) / 3 * 4;
            let Some(left) = spare.checked_sub(bytes) else { continue };
            spare = left;

            let images = source.samplers.iter().map(|each| art.textures[each.texture as usize].key);
            let key = (mesh.key, source.clone(), program.clone(), images.collect());
            let known = taken.iter().find(|(each, _)| *each == key).map(|(_, all)| all.clone());
            let pictures = known.unwrap_or_else(|| {
                let values = kept.iter().map(|value| (*value, ImpostorChannel::Value));
                let captures = [(kept[0], ImpostorChannel::Shape)].into_iter().chain(values);
                let capture = |(value, channel)| {
                    let program = showing(program, value);
                    (materials.load(source.clone(), program, &loaded.textures, Form::Mesh), channel)
                };
                let captures: Vec<_> = captures.map(capture).collect();
                framing.take(gpu, materials, &loaded.meshes[prefab.mesh], &captures)
            });

            let textures = [&loaded.textures[..], &pictures].concat();
            let mut on_card = Material {
                extras: 0,
                backface_culling: false,
                shadow_culling: false,
                ..source.clone()
            };
            on_card.samplers.extend((loaded.textures.len()..textures.len()).map(|at| Sampler {
                texture: at as u32,
                closest: false,
                extension: Extension::Extend,
            }));
            let form = Form::Impostor { values: kept.len(), framing: &framing.uniforms() };
            let material = loaded.materials.len();
            prefab.impostor = Some(Impostor { mesh: card, material, texel: framing.texel });
            loaded.materials.push(materials.load(on_card, rest, &textures, form));
            self.0.push((key, pictures));
        }
    }
}

/// The cut-out prefabs that suit an impostor, largest saving first, each with the triangle count of
/// its coarsest level of detail.
fn candidates(art: &ArchivedArt, loaded: &GpuArt) -> Vec<(usize, u64)> {
    let count = |at: usize| art.prefabs[at].instances.len();
    let prefabs = loaded.prefabs.iter().enumerate().filter_map(|(at, prefab)| {
        let chunks = loaded.meshes[prefab.mesh].chunks.iter();
        let coarsest = chunks.flat_map(|chunk| chunk.levels.last());
        let triangles: u64 = coarsest.map(|level| u64::from(level.count / 3)).sum();
        let material = &loaded.materials[prefab.material].source;
        let shadow_is_alike =
            material.transparent_shadow && material.shadow_culling == material.backface_culling;
        let suits = material.coverage == Coverage::CutOut
            && prefab.material == art.prefabs[at].material()
            && (shadow_is_alike || !prefab.casts_shadows)
            && triangles >= FEWEST_TRIANGLES
            && count(at) >= WORTHWHILE.0
            && triangles * count(at) as u64 >= WORTHWHILE.1;
        suits.then_some((at, triangles))
    });
    let mut prefabs: Vec<_> = prefabs.collect();
    prefabs.sort_by_key(|(at, triangles)| Reverse(triangles * count(*at) as u64));
    prefabs
}

fn square(gpu: &Gpu) -> GpuMesh {
    let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]]
        .map(|[x, y]| Vertex::new(Vec3::new(x, y, 0.0), Vec3::Z, [0.0; 2]));
    GpuMesh {
        page: Page {
            vertices: gpu.buffer(BufferUsages::VERTEX, &corners),
            extras: None,
            indices: gpu.buffer(BufferUsages::INDEX, &[0u16, 1, 2, 0, 2, 3]),
        },
        chunks: Vec::new(),
        runs: Arc::default(),
        bounds: schemas::Bounds::EMPTY,
    }
}
