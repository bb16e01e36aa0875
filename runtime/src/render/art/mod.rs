//! An archive's textures, meshes and prefabs on the GPU.

mod dye;
mod meshes;
mod posed;
mod prefab;
mod skinning;

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use glam::Affine3A;
pub use meshes::{GpuMesh, Page, RUN_INDICES};
use posed::Posed;
pub use prefab::{GpuPrefab, Impostor, Placed};
use schemas::Archive;
use schemas::archive::Kind;
use schemas::emitter::{Emission, Light};
use schemas::program::Program;
use schemas::program::input::MAX_INSTANCE_VALUES;
use schemas::render::{ArchivedArt, ArchivedMesh, ArchivedTexture, Encoding, TextureLayout};
use schemas::sections::{
    Animation, ArchivedAnimation, ArchivedDeformations, ArchivedFloatTexture,
    ArchivedFloatTextures, ArchivedInstanceValues, ArchivedPrograms, Deformations, FloatTextures,
    InstanceValues, MovingLight, Programs,
};
use skinning::Skinning;
use wgpu::TextureFormat;

use super::gpu::{self, Gpu};
use super::materials::{GpuMaterial, Materials};
use super::motion::Carriers;
use super::occlusion::{self, Patch};
use super::shaders::material::Form;

/// An archive's art, with the sections that refine it.
#[derive(Clone, Copy)]
pub struct ArtSource<'a> {
    pub art: &'a ArchivedArt,
    programs: Option<&'a ArchivedPrograms>,
    float_textures: Option<&'a ArchivedFloatTextures>,
    instance_values: Option<&'a ArchivedInstanceValues>,
    animation: Option<&'a ArchivedAnimation>,
    deformations: Option<&'a ArchivedDeformations>,
    /// The most times that all of it is drawn in one frame.
    pub copies: usize,
    /// The colour that every material takes on.
    dye: Option<[f32; 3]>,
}

impl<'a> ArtSource<'a> {
    pub fn new<K: Kind>(art: &'a ArchivedArt, archive: &'a Archive<K>) -> Self {
        Self {
            art,
            programs: archive.section::<Programs>(),
            float_textures: archive.section::<FloatTextures>(),
            instance_values: archive.section::<InstanceValues>(),
            animation: archive.section::<Animation>(),
            deformations: archive.section::<Deformations>(),
            copies: 1,
            dye: None,
        }
    }

    pub fn plain(art: &'a ArchivedArt) -> Self {
        Self {
            art,
            programs: None,
            float_textures: None,
            instance_values: None,
            animation: None,
            deformations: None,
            copies: 1,
            dye: None,
        }
    }

    pub fn dyed(self, dye: Option<[f32; 3]>) -> Self {
        Self { dye, ..self }
    }

    fn float_texture(&self, at: usize) -> Option<&'a ArchivedFloatTexture> {
        self.float_textures?.0.iter().find(|each| each.texture.to_native() as usize == at)
    }
}

#[derive(Clone, Default)]
pub struct GpuArt {
    pub materials: Vec<GpuMaterial>,
    pub meshes: Vec<GpuMesh>,
    pub prefabs: Vec<GpuPrefab>,
    pub textures: Vec<wgpu::TextureView>,
    animation: Option<Arc<Animation>>,
    skinning: Option<Skinning>,
    textures_by_key: HashMap<[u8; 32], usize>,
    meshes_by_key: HashMap<[u8; 32], usize>,
    /// By a mesh's key, and the exponent of its scale.
    occluders: HashMap<([u8; 32], i8), Arc<[Patch]>>,
}

impl GpuArt {
    /// Replaces what it holds, and returns how many textures and meshes had to be uploaded.
    /// Each texture leaves out its `skipped_mips` largest levels.
    pub fn load(
        &mut self,
        gpu: &Gpu,
        materials: &mut Materials,
        source: ArtSource<'_>,
        skipped_mips: u32,
    ) -> usize {
        let art = source.art;
        let mut uploads = 0;
        let texture = |(at, texture): (usize, &ArchivedTexture)| {
            if let Some(known) = self.textures_by_key.get(&texture.key) {
                return self.textures[*known].clone();
            }
            uploads += 1;
            match source.float_texture(at) {
                Some(floats) => upload_float_texture(gpu, floats, skipped_mips),
                None => upload_texture(gpu, texture, skipped_mips),
            }
        };
        let textures: Vec<_> = art.textures.iter().enumerate().map(texture).collect();
        let known =
            |mesh: &ArchivedMesh| self.meshes_by_key.get(&mesh.key).map(|at| &self.meshes[*at]);
        let deformations = source.deformations.map(|all| all.unpack());
        let deforms = |at: usize| {
            deformations.iter().flat_map(|all| &all.meshes).any(|it| it.mesh as usize == at)
        };
        let new = art.meshes.iter().enumerate().filter(|(_, mesh)| known(mesh).is_none());
        let mut new = meshes::upload(gpu, new, deforms);
        uploads += new.len();
        let mesh = |(at, mesh)| new.remove(&at).or_else(|| known(mesh).cloned());
        let meshes: Vec<_> = art.meshes.iter().enumerate().filter_map(mesh).collect();
        let material = |(at, material)| {
            let program = source.programs.and_then(|programs| programs.of(at, &material));
            let mut program = program.unwrap_or_else(|| Program::from(&material));
            if let Some(colour) = source.dye {
                dye::apply(&mut program, colour);
            }
            materials.load(material, program, &textures, Form::Mesh)
        };
        let mut loaded: Vec<_> = art.materials().into_iter().enumerate().map(material).collect();
        let skinning = deformations.map(|all| Skinning::new(gpu, all, art, source.copies));
        let mut prefabs = Vec::new();
        let mut occluders = HashMap::new();
        for (at, prefab) in art.prefabs.iter().enumerate() {
            let mut material = prefab.material();
            if let Some(skinning) = &skinning
                && loaded[material].value_count < MAX_INSTANCE_VALUES
                && let Some(skin) = skinning.upload(gpu, prefab.mesh())
            {
                let buffers = [&skin, &skinning.buffer];
                loaded.push(materials.load_deformed(&loaded[material], &textures, buffers));
                material = loaded.len() - 1;
            }
            let values = source.instance_values.map_or(&[][..], |values| values.of(at));
            let mut prefab =
                GpuPrefab::new(prefab, values, &meshes[prefab.mesh()], &loaded[material]);
            prefab.material = material;
            if material == art.prefabs[at].material() && loaded[material].hides_what_is_behind() {
                let mesh = &art.meshes[prefab.mesh];
                // In powers of two, so that most edits find them picked already.
                let scale = prefab.largest_scale().log2().round() as i8;
                let pick = || occlusion::patches(mesh, f32::from(scale).exp2()).into();
                let known = || self.occluders.get(&(mesh.key, scale)).cloned().unwrap_or_else(pick);
                prefab.patches =
                    Arc::clone(occluders.entry((mesh.key, scale)).or_insert_with(known));
            }
            prefabs.push(prefab);
        }
        *self = Self {
            prefabs,
            animation: source.animation.map(|animation| Arc::new(animation.unpack())),
            skinning,
            occluders,
            textures_by_key: art.textures.iter().map(|each| each.key).zip(0..).collect(),
            meshes_by_key: art.meshes.iter().map(|each| each.key).zip(0..).collect(),
            materials: loaded,
            textures,
            meshes,
        };
        uploads
    }

    /// Puts each carried instance at every pose that `poses` gives for its carrier.
    pub fn carry<P: IntoIterator<Item = Affine3A>>(&mut self, poses: impl Fn(usize) -> P) {
        for prefab in &mut self.prefabs {
            prefab.carry(&self.meshes[prefab.mesh], &poses);
        }
    }

    /// After [`Self::carry`], adds all that is animated, once for each of `copies`. Returns each
    /// light that moves, with what it is now unless it is dark.
    pub fn animate(
        &mut self,
        gpu: &Gpu,
        copies: &[Carriers<'_>],
    ) -> Vec<(MovingLight, Option<Light>)> {
        let Some(animation) = &self.animation else { return Vec::new() };
        let mut lights = Vec::new();
        self.skinning.iter_mut().for_each(Skinning::start_frame);
        for (at, carriers) in copies.iter().enumerate() {
            let posed = Posed::new(animation.graph.view(), *carriers);
            self.skinning.iter_mut().for_each(Skinning::start_figure);
            for prefab in &mut self.prefabs {
                let drawn = (&self.meshes[prefab.mesh], &self.materials[prefab.material]);
                prefab.animate(drawn, &posed, &mut self.skinning);
            }
            if at > 0 {
                continue;
            }
            let input = |at: u32| animation.inputs.get(at as usize).map(|it| posed.sample(*it));
            for material in &self.materials {
                material.animate(gpu, |at| input(at).unwrap_or_default());
            }
            lights
                .extend(animation.lights.iter().map(|light| (light.clone(), shine(light, &posed))));
        }
        if let Some(skinning) = &self.skinning {
            skinning.finish_frame(gpu);
        }
        lights
    }
}

fn shine(light: &MovingLight, posed: &Posed<'_>) -> Option<Light> {
    let transform = posed.if_shown(light.carrier)? * Affine3A::from_cols_array(&light.transform);
    let emission: [f32; Emission::CHANNELS] = posed.sample(light.emission);
    light.emitter.place(&bytemuck::cast(emission), &transform)
}

/// The layout without up to `count` of its largest levels, and the size of what that leaves out.
fn without_mips(layout: TextureLayout, count: u32) -> (TextureLayout, usize) {
    let mut kept = (layout, 0);
    let mut offset = 0;
    for (width, height, bytes) in layout.levels().take(count as usize + 1) {
        // The largest level of a compressed texture must be whole blocks.
        if layout.encoding == Encoding::Rgba8 || width.is_multiple_of(4) && height.is_multiple_of(4)
        {
            kept = (TextureLayout { width, height, ..layout }, offset);
        }
        offset += bytes;
    }
    kept
}

fn upload_texture(gpu: &Gpu, texture: &ArchivedTexture, skipped_mips: u32) -> wgpu::TextureView {
    let (layout, skipped) = without_mips(texture.layout(), skipped_mips);
    let stored = &texture.bytes[skipped..];
    let has_bc = gpu.device.features().contains(wgpu::Features::TEXTURE_COMPRESSION_BC);
    let (format, bytes) = match layout.encoding {
        Encoding::Rgba8 => (TextureFormat::Rgba8Unorm, Cow::Borrowed(stored)),
        Encoding::Bc7 if has_bc => (TextureFormat::Bc7RgbaUnorm, Cow::Borrowed(stored)),
        Encoding::Bc7 => (TextureFormat::Rgba8Unorm, Cow::Owned(decompressed(layout, stored))),
    };
    let format = if layout.srgb { format.add_srgb_suffix() } else { format };
    let descriptor = wgpu::TextureDescriptor {
        mip_level_count: layout.levels().count() as u32,
        ..gpu::texture(format, [layout.width, layout.height, 1])
    };
    gpu.filled_texture(&descriptor, &bytes)
}

fn upload_float_texture(
    gpu: &Gpu,
    texture: &ArchivedFloatTexture,
    skipped_mips: u32,
) -> wgpu::TextureView {
    let (layout, skipped) = without_mips(texture.layout(), skipped_mips);
    let descriptor = wgpu::TextureDescriptor {
        mip_level_count: layout.levels().count() as u32,
        ..gpu::texture(TextureFormat::Rgba16Float, [layout.width, layout.height, 1])
    };
    gpu.filled_texture(&descriptor, bytemuck::cast_slice(&texture.halves()[skipped..]))
}

/// Decodes BC7 to RGBA8, for a GPU that has no BC formats.
fn decompressed(layout: TextureLayout, bytes: &[u8]) -> Vec<u8> {
    let mut blocks = bytes.chunks_exact(16);
    let mut texels = Vec::new();
    for (width, height, _) in layout.levels() {
        let across = width.div_ceil(4) as usize;
        let pitch = 4 * width.next_multiple_of(4) as usize;
        let mut band = vec![0; 4 * pitch];
        for top in (0..height).step_by(4) {
            for (at, block) in blocks.by_ref().take(across).enumerate() {
                bcdec_rs::bc7(block, &mut band[16 * at..], pitch);
            }
            texels.extend(
                band.chunks(pitch)
                    .take((height - top) as usize)
                    .flat_map(|row| &row[..4 * width as usize]),
            );
        }
    }
    texels
}
