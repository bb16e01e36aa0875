//! Traces the bounced light of a level that has been published, and publishes that too.

use std::time::Instant;

use anyhow::{Result, anyhow};
use bounce::{Effort, Level, Memory};
use schemas::light::Light;
use schemas::manifest::Scene;
use schemas::products::Product;
use schemas::render::Render;
use schemas::sections::Bounce;
use schemas::world::World;
use schemas::{Archive, Hash};
use serde::Serialize;

use super::Job;
use crate::cache::Key;
use crate::progress::{Cancelled, Progress};

/// Changes whenever the code that traces does.
const FINGERPRINT: &str = env!("LIGHT_FINGERPRINT");

#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LightPass {
    /// For a designer who waits to see an edit.
    Rough,
    Final,
}

/// What it took to trace a level's light.
#[doc(hidden)]
#[derive(Serialize, Debug)]
pub struct Lit {
    pub rays: u64,
    /// Those that the last bake had not traced already.
    pub new_rays: u64,
    pub bytes: usize,
    pub seconds: f32,
}

impl Job {
    /// Returns `None` if the level that the folder holds needs no such pass.
    #[doc(hidden)]
    pub fn trace_light(&self, pass: LightPass, progress: &Progress) -> Result<Option<Lit>> {
        let started = Instant::now();
        let Some(scene) = self.scene_that_bounces()? else { return Ok(None) };
        let bodies = self.out.open::<World>(&scene.world)?.setup().body_poses();
        let poses: Vec<_> = bodies.iter().map(|pose| pose.to_cols_array()).collect();
        let level = Key::new(FINGERPRINT).with(scene.render.hash().as_bytes()).with(&poses);
        let inputs = |pass| level.clone().with(&[pass as u8]).finish();
        let suffice = [inputs(pass), inputs(LightPass::Final)];
        if !self.options.force && self.light_inputs().is_some_and(|it| suffice.contains(&it)) {
            return Ok(None);
        }

        if let Some(archive) = self.shared_product(inputs(LightPass::Final)) {
            self.publish_light(
                &scene,
                Product { archive, inputs: inputs(LightPass::Final) },
                None,
                progress,
            )?;
            return Ok(None);
        }

        let (stage, effort) = match pass {
            LightPass::Rough => ("Tracing rough light", Effort::ROUGH),
            LightPass::Final => ("Tracing light", Effort::FINAL),
        };
        let render: Archive<Render> = self.out.open(&scene.render)?;
        let Some(bounce) = render.section::<Bounce>() else { return Ok(None) };
        let cache = self.cache();
        let key = Key::new("rays").with(self.name.as_bytes()).finish();
        let remembers = pass == LightPass::Final;
        let memory = remembers.then(|| cache.get::<Memory>(FINGERPRINT, key).unwrap_or_default());
        let level = Level { render: &render, bounce: &bounce.unpack(), bodies: &bodies };
        let traced = progress
            .beside(stage, |watch| bounce::trace(&level, &effort, memory.as_ref(), watch))?;
        let traced = traced.map_err(|_| Cancelled)?;
        drop(memory);

        let archive = Archive::new(&traced.light).map_err(|fault| {
            anyhow!("{} gives light that the game could not open: {fault}", self.source.display())
        })?;
        let bytes = archive.bytes().len();
        if pass == LightPass::Final {
            self.share_product(inputs(pass), &archive);
        }
        let better = (pass == LightPass::Rough).then(|| inputs(LightPass::Final));
        self.publish_light(&scene, Product { archive, inputs: inputs(pass) }, better, progress)?;
        if let Some(memory) = &traced.memory {
            cache.put(FINGERPRINT, key, memory);
            cache.trim(self.project.cache_bytes);
        }
        let seconds = started.elapsed().as_secs_f32();
        Ok(Some(Lit { rays: traced.rays, new_rays: traced.new_rays, bytes, seconds }))
    }

    /// Unless another bake has in the meantime published a new level, or light with `better` inputs.
    fn publish_light(
        &self,
        scene: &Scene,
        light: Product<Light>,
        better: Option<Hash>,
        progress: &Progress,
    ) -> Result<()> {
        let writer = self.out.lock()?;
        progress.reach(0)?;
        let present = self.out.product_name::<Light>(&self.name).ok().flatten();
        let is_outdone = present.is_some_and(|it| Some(it.inputs) == better);
        if self.out.manifest()?.scenes.get(&self.name) == Some(scene) && !is_outdone {
            writer.publish_product(&self.name, &light)?;
        }
        Ok(())
    }

    /// The level's archives, if it asks for bounced light.
    fn scene_that_bounces(&self) -> Result<Option<Scene>> {
        if self.options.check || self.is_model() {
            return Ok(None);
        }
        let scene = self.published_scene();
        let asks = scene.as_ref().map(|scene| self.out.has_section::<Bounce>(&scene.render));
        Ok(if asks.transpose()? == Some(true) { scene } else { None })
    }

    /// What the level's present light was made from, unless it has none that opens.
    fn light_inputs(&self) -> Option<Hash> {
        Some(self.out.product::<Light>(&self.name).ok()??.inputs)
    }
}
