//! All that is loaded on the GPU for one level at one quality. It can be loaded on any thread, and
//! a copy shares its textures, meshes and pipelines.

use schemas::lighting::Lighting;
use schemas::material::Coverage;
use schemas::model::Model;
use schemas::render::{ArchivedArt, ArchivedRender, Render};
use schemas::sections::{Presentation, Rigs, Team, WideViewTable};
use schemas::tuning::MAX_WEAPONS;
use schemas::{Archive, Bounds};

use super::art::{ArtSource, GpuArt};
use super::bloom::Bloom;
use super::bounced::BouncedLight;
use super::display::Table;
use super::environment::Environment;
use super::frame::Shading;
use super::gpu::{Gpu, PipelineDesc};
use super::impostors::Impostors;
use super::lights::Lights;
use super::materials::{self, GpuMaterial, Materials, Pass};
use super::quality::Quality;
use super::tables::Tables;
use super::{gear, layouts, props, shaders};

/// Indices into [`Scene::arts`].
pub(super) const LEVEL: usize = 0;
pub(super) const FIGURES: usize = 1;
pub(super) const PROPS: usize = 2;
/// A model that has a rig of its own. [`FIGURES`] is then the plain one.
pub(super) const RIGGED: usize = 3;
/// The first of those two in each team's colour.
pub(super) const TEAM_FIGURES: usize = 4;
pub(super) const TEAM_RIGGED: usize = 6;
/// The first of the weapons' own models.
pub(super) const WEAPONS: usize = 8;
/// The most figures of a rigged model in one frame.
const MOST_RIGGED: usize = 256;
/// The first binding in group 2 of the lights, the environment, the tables and the bounced light.
const FIRST_BINDINGS: [u32; 4] = [0, 16, 24, 32];

#[derive(Clone)]
pub struct Scene {
    gpu: Gpu,
    pub(super) quality: Quality,
    /// How many of each texture's largest levels are left out, to save memory.
    skipped_mips: u32,
    pub(super) materials: Materials,
    pub(super) arts: [GpuArt; WEAPONS + MAX_WEAPONS],
    pub(super) impostors: Impostors,
    pub(super) lights: Lights,
    pub(super) environment: Environment,
    pub(super) tables: Tables,
    /// It outlasts a new bake of the level, and is drawn only if that asks for it.
    pub(crate) bounced: BouncedLight,
    pub(super) bloom: Option<Bloom>,
    pub(super) view_table: Table,
    pub(super) sky: wgpu::RenderPipeline,
    /// The WGSL constants that `sky` was built with.
    sky_declarations: String,
    /// An empty bind group to fill slot 1, since the sky reads only group 2.
    pub(super) nothing: wgpu::BindGroup,
}

impl Scene {
    /// With no level in it.
    pub fn new(gpu: &Gpu, quality: Quality, skipped_mips: u32) -> Self {
        let types = numbered([
            Lights::BINDINGS,
            Environment::BINDINGS,
            Tables::BINDINGS,
            BouncedLight::BINDINGS,
        ]);
        let light_layout = gpu.sparse_layout(wgpu::ShaderStages::VERTEX_FRAGMENT, types);
        let mut materials = Materials::new(gpu, quality, light_layout);
        let lights = Lights::new(gpu, quality, Lighting::default(), Bounds::EMPTY, None);
        let environment = Environment::new(gpu, quality, &lights, None, None);
        let sky_declarations = environment.declarations();
        materials.declare(lights.declarations() + &sky_declarations, [].into_iter());
        let mut scene = Self {
            gpu: gpu.clone(),
            quality,
            skipped_mips,
            arts: Default::default(),
            impostors: Impostors::default(),
            lights,
            environment,
            tables: Tables::new(gpu),
            bounced: BouncedLight::new(gpu, None),
            bloom: None,
            view_table: Table::of_scene(gpu, &[], None),
            sky: sky_pipeline(gpu, &materials, quality, &sky_declarations),
            sky_declarations,
            materials,
            nothing: gpu.bind(&gpu.layout(wgpu::ShaderStages::NONE, &[]), []),
        };
        scene.load_art(PROPS, ArtSource::plain(&props::props().art));
        scene.load_figure(None);
        scene
    }

    fn load_art(&mut self, slot: usize, art: ArtSource<'_>) -> usize {
        let uploads = self.arts[slot].load(&self.gpu, &mut self.materials, art, self.skipped_mips);
        for material in &self.arts[slot].materials {
            self.tables.provide_for(&self.gpu, &material.program);
        }
        uploads
    }

    /// Returns how many of its textures and meshes the last level did not have.
    pub fn load_level(&mut self, level: &Archive<Render>) -> usize {
        self.swap_level(level, Some(level))
    }

    /// As [`Self::load_level`], for a root without its archive's sections.
    pub fn load_root(&mut self, level: &ArchivedRender) -> usize {
        self.swap_level(level, None)
    }

    fn swap_level(&mut self, level: &ArchivedRender, archive: Option<&Archive<Render>>) -> usize {
        let gpu = &self.gpu;
        let lighting = level.lighting();
        let wide_view_table = archive.and_then(Archive::section::<WideViewTable>);
        self.view_table = Table::of_scene(gpu, &lighting.view_table, wide_view_table);
        self.bloom = Bloom::of(gpu, archive, self.bloom.take());
        self.lights = Lights::new(gpu, self.quality, lighting, level.bounds(), archive);
        self.environment =
            Environment::new(gpu, self.quality, &self.lights, archive, Some(&self.environment));
        self.declare();
        let art = match archive {
            Some(archive) => ArtSource::new(&level.art, archive),
            None => ArtSource::plain(&level.art),
        };
        let uploads = self.load_art(LEVEL, art);
        if self.quality.impostor_pixels > 0.0 {
            let loaded = &mut self.arts[LEVEL];
            self.impostors.provide(&self.gpu, &mut self.materials, &level.art, loaded);
        }
        uploads
    }

    /// Tells the shaders what kinds of light the level has.
    fn declare(&mut self) {
        let of_sky = self.environment.declarations();
        let kept = self.arts[FIGURES..].iter_mut().flat_map(|art| &mut art.materials);
        self.materials.declare(self.lights.declarations() + &of_sky, kept);
        if of_sky != self.sky_declarations {
            self.sky = sky_pipeline(&self.gpu, &self.materials, self.quality, &of_sky);
            self.sky_declarations = of_sky;
        }
    }

    /// Group 2 of the sky's shader and of every material's.
    pub(super) fn bind_light(&self, behind: Option<&wgpu::TextureView>) -> wgpu::BindGroup {
        let all = [
            self.lights.resources(),
            self.environment.resources(),
            self.tables.resources(behind),
            self.bounced.resources(),
        ];
        self.gpu.bind_sparse(&self.materials.light_layout, numbered(all))
    }

    pub fn load_model(&mut self, model: Option<&Archive<Model>>) {
        self.load_figures([FIGURES, RIGGED], model, None);
    }

    fn load_figures(
        &mut self,
        [plain, rigged]: [usize; 2],
        model: Option<&Archive<Model>>,
        team: Option<Team>,
    ) {
        let dye = team.map(|team| gear::colour_of(Some(team)));
        let capsules = props::plain_figure();
        let capsules = ArtSource::plain(&capsules.art);
        let own = model.map(|model| ArtSource::new(&model.art, model));
        let has_rig = model.is_some_and(|model| model.section::<Rigs>().is_some());
        self.load_art(plain, own.filter(|_| !has_rig).unwrap_or(capsules).dyed(dye));
        match own.filter(|_| has_rig) {
            Some(mut art) => {
                art.copies = MOST_RIGGED;
                self.load_art(rigged, art.dyed(dye));
            }
            None => self.arts[rigged] = GpuArt::default(),
        }
    }

    /// Loads the figures of the teams and the weapons' models, if the level has those.
    pub fn load_outfit(
        &mut self,
        level: &Archive<Render>,
        model: Option<&Archive<Model>>,
        has_teams: bool,
    ) {
        let presentation = level.section::<Presentation>();
        for team in Team::BOTH {
            let slots = [TEAM_FIGURES, TEAM_RIGGED].map(|first| first + team as usize);
            if has_teams || presentation.is_some_and(|it| it.has_teams) {
                self.load_figures(slots, model, Some(team));
            } else {
                for slot in slots {
                    self.arts[slot] = GpuArt::default();
                }
            }
        }
        for slot in 0..MAX_WEAPONS {
            let stored = presentation.and_then(|it| it.weapons.get(slot)?.model.as_ref());
            match stored.and_then(|it| Archive::<Model>::from_bytes(&it.file).ok()) {
                Some(weapon) => {
                    self.load_art(WEAPONS + slot, ArtSource::new(&weapon.art, &weapon));
                }
                None => self.arts[WEAPONS + slot] = GpuArt::default(),
            }
        }
    }

    pub fn load_figure(&mut self, model: Option<&ArchivedArt>) {
        self.arts[RIGGED] = GpuArt::default();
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

/// Gives each item of group 2's parts its binding.
fn numbered<T: IntoIterator>(parts: [T; 4]) -> impl Iterator<Item = (u32, T::Item)> {
    FIRST_BINDINGS.into_iter().zip(parts).flat_map(|(first, part)| (first..).zip(part))
}

fn sky_pipeline(
    gpu: &Gpu,
    materials: &Materials,
    quality: Quality,
    declarations: &str,
) -> wgpu::RenderPipeline {
    let nothing = gpu.layout(wgpu::ShaderStages::NONE, &[]);
    gpu.pipeline(PipelineDesc {
        module: &gpu.shader(&(shaders::compose(&[&shaders::world::SKY]) + declarations)),
        entries: ("cover", Some("backdrop")),
        groups: &[&materials.view_layout, &nothing, &materials.light_layout],
        buffers: &[],
        target: Some(layouts::LIGHT_FORMAT.into()),
        depth: materials::depth_test(false),
        multisample: wgpu::MultisampleState { count: quality.samples, ..Default::default() },
        cull_mode: None,
    })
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
