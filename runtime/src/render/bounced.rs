//! A level's bounced light on the GPU, laid out as `shaders/world/bounced.wgsl` reads it.

use bytemuck::{Pod, Zeroable};
use schemas::light::{ArchivedLight, Capture, Grid, Link, Probe, Split, capture_mips};
use wgpu::{BufferUsages, TextureFormat};

use super::gpu::{self, Gpu};
use super::layouts::{LightGrid, binding};

#[derive(Clone)]
pub struct BouncedLight {
    buffers: [wgpu::Buffer; 6],
    captures: wgpu::TextureView,
}

/// A buffer cannot be empty.
fn storage<T: Pod>(gpu: &Gpu, items: Option<&[T]>) -> wgpu::Buffer {
    let blank = [T::zeroed()];
    gpu.buffer(BufferUsages::STORAGE, items.filter(|items| !items.is_empty()).unwrap_or(&blank))
}

impl BouncedLight {
    pub const BINDINGS: &[wgpu::BindingType] = {
        use binding::{CUBES, STORAGE, UNIFORM};
        &[UNIFORM, STORAGE, STORAGE, STORAGE, STORAGE, STORAGE, CUBES]
    };

    /// With none, the World lights everything.
    pub fn new(gpu: &Gpu, light: Option<&ArchivedLight>) -> Self {
        let grid = light.map_or(LightGrid::zeroed(), |light| {
            let Grid { low, roots, shift } = light.grid();
            LightGrid { low, shift, roots, is_loaded: 1 }
        });
        let buffers = [
            gpu.buffer(BufferUsages::UNIFORM, &[grid]),
            storage::<Link>(gpu, light.map(|light| &*light.tree)),
            storage::<Split>(gpu, light.map(|light| &*light.splits)),
            storage::<[u32; 8]>(gpu, light.map(|light| &*light.pockets)),
            storage::<Probe>(gpu, light.map(|light| &*light.probes)),
            storage::<Capture>(gpu, light.map(|light| &*light.captures)),
        ];
        let (side, count, mips, texels) = match light.filter(|light| !light.captures.is_empty()) {
            Some(light) => {
                let side = light.capture_side.into();
                let texels = bytemuck::cast_slice(light.texels.as_slice());
                (side, light.captures.len() as u32, capture_mips(side).count() as u32, texels)
            }
            None => (1, 1, 1, &[0; 24][..]),
        };
        let descriptor = wgpu::TextureDescriptor {
            mip_level_count: mips,
            ..gpu::texture(TextureFormat::Rgb9e5Ufloat, [side, side, 6 * count])
        };
        let as_cubes = wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::CubeArray),
            ..Default::default()
        };
        let captures = gpu.filled_texture(&descriptor, texels).texture().create_view(&as_cubes);
        Self { buffers, captures }
    }

    pub fn resources(&self) -> Vec<wgpu::BindingResource<'_>> {
        let buffers = self.buffers.iter().map(wgpu::Buffer::as_entire_binding);
        buffers.chain([wgpu::BindingResource::TextureView(&self.captures)]).collect()
    }
}
