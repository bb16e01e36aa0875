//! Loads a level's art onto the GPU, and less of it where it does not fit.

use anyhow::{Result, bail};
use schemas::manifest::{self, FileName};
use schemas::sections::Presentation;
use schemas::{Archive, Hash};

use super::audio::Soundscape;
use super::light;
use super::outfit::Outfit;
use super::stage::{Art, Stage};
use crate::baked::Baked;
use crate::log;
use crate::render::{BouncedLight, Gpu, OUT_OF_MEMORY, Quality, Scene};

/// The most levels of each texture that are left out. Each saves three quarters of its memory.
const MOST_SKIPPED_MIPS: u32 = 4;

/// How much of the GPU a level may take.
#[derive(Clone, Copy)]
pub struct Budget {
    pub quality: Quality,
    /// How many of each texture's largest levels are left out.
    pub skipped_mips: u32,
}

impl Budget {
    pub fn full(quality: Quality) -> Self {
        Self { quality, skipped_mips: 0 }
    }

    /// The next smaller budget, which the log is told of.
    pub fn reduced(self) -> Result<Self> {
        if self.quality != Quality::LOW {
            log::post("The GPU is short of memory. Trying low quality.");
            return Ok(Self { quality: Quality::LOW, ..self });
        } else if self.skipped_mips == MOST_SKIPPED_MIPS {
            bail!("the GPU failed: {OUT_OF_MEMORY}");
        }
        let shrunk = 2 << self.skipped_mips;
        log::post(format_args!("The GPU is short of memory. Trying textures at 1/{shrunk} size."));
        Ok(Self { skipped_mips: self.skipped_mips + 1, ..self })
    }
}

/// A level's art, with its pipelines built.
pub struct Loaded {
    pub scene: Scene,
    pub soundscape: Option<Soundscape>,
    pub outfit: Outfit,
    pub budget: Budget,
    /// The world that it is the picture of.
    pub world: Hash,
    /// How many of its textures and meshes the last one did not have.
    pub uploads: usize,
    /// Whether Live made it, and whether as an edit.
    pub is_live: bool,
    pub is_edit: bool,
}

pub enum Update {
    Art(Box<Loaded>),
    /// For the art that was last loaded.
    Light(BouncedLight),
}

pub struct Loader {
    gpu: Gpu,
    budget: Budget,
    /// Whether there are teams, whatever the level says.
    has_teams: bool,
    /// What it last loaded. The next load keeps whatever has not changed.
    last: Option<Scene>,
    /// The archives of that.
    named: Option<(manifest::Scene, Option<FileName>)>,
    /// The hashes of its bounced light, and of its title, teams and weapons.
    light: Option<Hash>,
    outfit: Option<Hash>,
}

impl Loader {
    pub fn new(gpu: &Gpu, budget: Budget, has_teams: bool) -> Self {
        Self {
            gpu: gpu.clone(),
            budget,
            has_teams,
            last: None,
            named: None,
            light: None,
            outfit: None,
        }
    }

    pub fn load(&mut self, baked: &Baked) -> Result<Update> {
        if self.named == Some((baked.scene.clone(), baked.dummy.clone())) {
            let light = light::open(baked)?;
            let hash = light.as_ref().map(Archive::hash);
            let _loading = self.gpu.loading.lock();
            if let Some(light) =
                self.gpu.within_memory(|| BouncedLight::new(&self.gpu, light.as_deref()))?
            {
                if let Some(last) = &mut self.last {
                    (last.bounced, self.light) = (light.clone(), hash);
                }
                return Ok(Update::Light(light));
            }
        }
        Ok(Update::Art(self.upload(baked, &Stage::open(baked)?)?.into()))
    }

    /// `art` is what `baked` names.
    pub fn upload(&mut self, baked: &Baked, (level, model): &Art) -> Result<Loaded> {
        let has_light = self.last.is_some() && self.light == light::name(baked);
        let mut light = if has_light { None } else { Some(light::open(baked)?) };
        let outfit = level.keep::<Presentation>().map(|it| it.hash());
        let has_outfit =
            self.named.as_ref().is_some_and(|(_, it)| (it, outfit) == (&baked.dummy, self.outfit));
        let gpu = &self.gpu;
        let _loading = gpu.loading.lock();
        let mut budget = self.budget;
        let mut last = self.last.clone();
        loop {
            let loaded = gpu.within_memory(|| {
                let fresh = || Scene::new(gpu, budget.quality, budget.skipped_mips);
                let is_dressed = has_outfit && last.is_some();
                let mut scene = last.take().unwrap_or_else(fresh);
                let uploads = scene.load_level(level);
                if !is_dressed {
                    scene.load_model(model.as_ref());
                    scene.load_outfit(level, model.as_ref(), self.has_teams);
                }
                if let Some(light) = &light {
                    scene.bounced = BouncedLight::new(gpu, light.as_deref());
                }
                scene.warm_up();
                Loaded {
                    scene,
                    soundscape: Soundscape::of(level),
                    outfit: Outfit::of(level),
                    budget,
                    world: baked.scene.world.hash(),
                    uploads,
                    is_live: baked.is_live(),
                    is_edit: baked.is_edit(),
                }
            })?;
            if let Some(loaded) = loaded {
                self.budget = budget;
                self.outfit = outfit;
                self.light = light.map_or(self.light, |it| it.as_ref().map(Archive::hash));
                self.last = Some(loaded.scene.clone());
                self.named = Some((baked.scene.clone(), baked.dummy.clone()));
                return Ok(loaded);
            }
            gpu.wait()?;
            budget = budget.reduced()?;
            light = Some(light::open(baked)?);
        }
    }
}
