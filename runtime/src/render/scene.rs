//! All that is loaded on the GPU for one level at one quality. It can be loaded on any thread, and
//! a copy shares its textures, meshes and pipelines.

use schemas::lighting::Sky;
use schemas::material::Coverage;
use schemas::model::Model;
use schemas::render::{ArchivedArt, ArchivedRender, Render};
use schemas::sections::{ArchivedWideViewTable, ReflectedSky, WideViewTable};
use schemas::{Archive, Bounds};

use super::art::{ArtSource, GpuArt};
use super::display::Table;
use super::frame::Shading;
use super::gpu::{Gpu, PipelineDesc};
use super::impostors::Impostors;
use super::lights::Lights;
use super::materials::{self, GpuMaterial, Materials, Pass};
use super::quality::Quality;
use super::{layouts, props, shaders};

/// Indices into [`Scene::arts`].
pub(super) const LEVEL: usize = 0;
pub(super) const FIGURES: usize = 1;
pub(super) const PROPS: usize = 2;

#[derive(Clone)]
pub struct Scene {
    gpu: Gpu,
    pub(super) quality: Quality,
    /// How many of each texture's largest levels are left out, to save memory.
    skipped_mips: u32,
    pub(super) materials: Materials,
    pub(super) arts: [GpuArt; 3],
    pub(super) impostors: Impostors,
    pub(super) lights: Lights,
    pub(super) view_table: Table,
    pub(super) sky: wgpu::RenderPipeline,
    /// An empty bind group to fill slot 1, since the sky reads only group 2.
    pub(super) nothing: wgpu::BindGroup,
}

impl Scene {
    /// With no level in it.
    pub fn new(gpu: &Gpu, quality: Quality, skipped_mips: u32) -> Self {
        let materials = Materials::new(gpu, quality);
        let nothing = gpu.layout(wgpu::ShaderStages::NONE, &[]);
        let sky = gpu.pipeline(PipelineDesc {
            module: &gpu.shader(&shaders::compose(&[&shaders::SKY])),
            entries: ("cover", Some("backdrop")),
            groups: &[&materials.view_layout, &nothing, &materials.light_layout],
            buffers: &[],
            target: Some(layouts::LIGHT_FORMAT.into()),
            depth: materials::depth_test(false),
            multisample: wgpu::MultisampleState { count: quality.samples, ..Default::default() },
            cull_mode: None,
        });
        let mut scene = Self {
            gpu: gpu.clone(),
            quality,
            skipped_mips,
            materials,
            arts: Default::default(),
            impostors: Impostors::default(),
            lights: Lights::new(gpu, quality, Default::default(), None, Bounds::EMPTY),
            view_table: Table::of_scene(gpu, &[], None),
            sky,
            nothing: gpu.bind(&nothing, []),
        };
        scene.load_art(PROPS, ArtSource::plain(&props::props().art));
        scene.load_figure(None);
        scene
    }

    fn load_art(&mut self, slot: usize, art: ArtSource<'_>) -> usize {
        self.arts[slot].load(&self.gpu, &mut self.materials, art, self.skipped_mips)
    }

    /// Returns how many of its textures and meshes the last level did not have.
    pub fn load_level(&mut self, level: &Archive<Render>) -> usize {
        let reflected = level.section::<ReflectedSky>().map(|section| section.sky());
        let wide_view_table = level.section::<WideViewTable>();
        self.swap_level(level, ArtSource::new(&level.art, level), reflected, wide_view_table)
    }

    /// As [`Self::load_level`], for a root without its archive's sections.
    pub fn load_root(&mut self, level: &ArchivedRender) -> usize {
        self.swap_level(level, ArtSource::plain(&level.art), None, None)
    }

    fn swap_level(
        &mut self,
        level: &ArchivedRender,
        art: ArtSource<'_>,
        reflected: Option<Sky>,
        wide_view_table: Option<&ArchivedWideViewTable>,
    ) -> usize {
        let gpu = &self.gpu;
        self.lights = Lights::new(gpu, self.quality, level.lighting(), reflected, level.bounds());
        self.view_table = Table::of_scene(gpu, &self.lights.lighting.view_table, wide_view_table);
        let uploads = self.load_art(LEVEL, art);
        if self.quality.impostor_pixels > 0.0 {
            let loaded = &mut self.arts[LEVEL];
            self.impostors.provide(&self.gpu, &mut self.materials, &level.art, loaded);
        }
        uploads
    }

    pub fn load_model(&mut self, model: Option<&Archive<Model>>) {
        match model {
            Some(model) => drop(self.load_art(FIGURES, ArtSource::new(&model.art, model))),
            None => self.load_figure(None),
        }
    }

    pub fn load_figure(&mut self, model: Option<&ArchivedArt>) {
        let plain = props::plain_figure();
        self.load_art(FIGURES, ArtSource::plain(model.unwrap_or(&plain.art)));
    }

    /// Builds every pipeline that a lit frame may need.
    pub fn warm_up(&self) {
        let peels = self.arts.iter().flat_map(|art| &art.materials).any(GpuMaterial::is_dithered);
        for art in &self.arts {
            for prefab in &art.prefabs {
                let is_mirrored = prefab.has_mirrored_instances();
                let card = prefab.impostor.map(|impostor| impostor.material);
                for material in [prefab.material].into_iter().chain(card) {
                    let material = &art.materials[material];
                    for pass in passes(material, peels) {
                        self.materials.pipeline(material, pass, false);
                        self.materials.pipeline(material, pass, is_mirrored);
                    }
                }
            }
        }
    }
}

/// `peels` says whether anything in the scene is dithered.
fn passes(material: &GpuMaterial, peels: bool) -> Vec<Pass> {
    let mut passes = vec![Pass::Shadow];
    if material.is_dithered() {
        passes.extend([Pass::Solid(Shading::Lit), Pass::Peel]);
    } else {
        passes.push(Pass::Colour(Shading::Lit));
    }
    if peels && material.source.coverage >= Coverage::Blended {
        passes.push(Pass::Slab(Shading::Lit));
    }
    passes
}
