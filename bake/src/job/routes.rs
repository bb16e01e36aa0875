//! Builds the navigation of a level that has been published, publishes that too, and reports its flaws.

use std::time::Instant;

use anyhow::{Result, anyhow};
use navigation::{Built, Memory};
use schemas::navigation::{Flaw, Navigation};
use schemas::products::Product;
use schemas::world::World;
use schemas::{Archive, Hash};
use serde::Serialize;
use simulation::sim::Map;

use super::{Job, Outcome, Status};
use crate::cache::Key;
use crate::finding::{Finding, Severity};
use crate::progress::{Cancelled, Progress};
use crate::rules::routes;

/// Changes whenever the code that builds it does.
const FINGERPRINT: &str = env!("NAVIGATION_FINGERPRINT");

/// What it took to build a level's navigation.
#[doc(hidden)]
#[derive(Serialize, Debug)]
pub struct Navigated {
    pub tiles: usize,
    /// Those that the last bake had not built already.
    pub new_tiles: usize,
    pub polygons: usize,
    pub links: usize,
    pub seconds: f32,
}

impl Job {
    /// Whether a flaw would refuse the level. If so, publishing it must wait for its navigation.
    fn are_flaws_errors(&self) -> bool {
        let is_error = |rule| self.project.severity(rule) == Some(Severity::Error);
        !self.options.draft && routes::RULES.iter().any(is_error)
    }

    /// The findings about routes, where they cannot follow the level.
    pub(super) fn early_findings(
        &self,
        world: &Archive<World>,
        progress: &Progress,
    ) -> Result<Vec<Finding>> {
        if !self.options.check && !self.are_flaws_errors() {
            return Ok(Vec::new());
        }
        let (navigation, _) = self.navigation_of(world.hash(), || Ok(world.shared()?), progress)?;
        Ok(self.findings_of(world, &navigation.flaws()))
    }

    /// Follows a bake: builds the level's navigation unless it has that, and adds the findings about
    /// routes that `outcome` lacks.
    #[doc(hidden)]
    pub fn navigate(
        &self,
        outcome: &mut Outcome,
        progress: &Progress,
    ) -> Result<Option<Navigated>> {
        let is_only_checked = self.options.check && outcome.status == Status::Baked;
        if self.is_model() || outcome.status == Status::Refused || is_only_checked {
            return Ok(None);
        }
        let (findings, navigated) = self.routes(progress)?;
        outcome.findings.extend(findings);
        Ok(navigated)
    }

    /// The same for whatever level the folder holds, with the findings apart.
    #[doc(hidden)]
    pub fn routes(&self, progress: &Progress) -> Result<(Vec<Finding>, Option<Navigated>)> {
        let scene = self.published_scene();
        let Some(scene) = scene.filter(|_| !self.is_model()) else { return Ok((Vec::new(), None)) };
        let inputs = inputs_of(scene.world.hash());
        let present = self.out.product_name::<Navigation>(&self.name).ok().flatten();
        let is_current = !self.options.force && present.is_some_and(|it| it.inputs == inputs);
        let known =
            is_current.then(|| self.out.product::<Navigation>(&self.name).ok()).flatten().flatten();
        let (flaws, navigated) = match known.filter(|it| it.inputs == inputs) {
            Some(product) => (product.archive.flaws(), None),
            None => {
                let open = || Ok(self.out.open(&scene.world)?);
                let (archive, navigated) =
                    self.navigation_of(scene.world.hash(), open, progress)?;
                let flaws = archive.flaws();
                self.publish_navigation(archive, inputs, progress)?;
                (flaws, navigated)
            }
        };
        if flaws.is_empty() || self.are_flaws_errors() {
            return Ok((Vec::new(), navigated));
        }
        Ok((self.findings_of(&self.out.open::<World>(&scene.world)?, &flaws), navigated))
    }

    /// From the shared cache, or else built from what `open` gives.
    fn navigation_of(
        &self,
        world: Hash,
        open: impl FnOnce() -> Result<Archive<World>>,
        progress: &Progress,
    ) -> Result<(Archive<Navigation>, Option<Navigated>)> {
        if let Some(archive) = self.shared_product(inputs_of(world)) {
            return Ok((archive, None));
        }
        let (archive, navigated) = self.build_navigation(&Map::new(open()?), progress)?;
        self.share_product(inputs_of(world), &archive);
        Ok((archive, Some(navigated)))
    }

    fn build_navigation(
        &self,
        map: &Map,
        progress: &Progress,
    ) -> Result<(Archive<Navigation>, Navigated)> {
        let started = Instant::now();
        let cache = self.cache();
        let key = Key::new("tiles").with(self.name.as_bytes()).finish();
        let memory = cache.get::<Memory>(FINGERPRINT, key).unwrap_or_default();
        let built =
            progress.beside("Finding routes", |watch| navigation::build(map, memory, watch))?;
        let Built { navigation, memory, tiles, new_tiles } = built.map_err(|_| Cancelled)?;
        let (archive, ()) =
            rayon::join(|| Archive::new(&navigation), || cache.put(FINGERPRINT, key, &memory));
        let archive = archive.map_err(|fault| {
            anyhow!(
                "{} gives navigation that the game could not open: {fault}",
                self.source.display()
            )
        })?;
        let (polygons, links) = (archive.ground().polygons.len(), archive.ways().links.len());
        Ok((
            archive,
            Navigated {
                tiles,
                new_tiles,
                polygons,
                links,
                seconds: started.elapsed().as_secs_f32(),
            },
        ))
    }

    fn publish_navigation(
        &self,
        archive: Archive<Navigation>,
        inputs: Hash,
        progress: &Progress,
    ) -> Result<()> {
        if self.options.check {
            return Ok(());
        }
        let writer = self.out.lock()?;
        progress.reach(0)?;
        // In the meantime another bake may have published a new level.
        if self
            .out
            .manifest()?
            .scenes
            .get(&self.name)
            .is_some_and(|it| it.world.hash() == archive.world)
        {
            writer.publish_product(&self.name, &Product { archive, inputs })?;
        }
        Ok(())
    }

    fn findings_of(&self, world: &Archive<World>, flaws: &[Flaw]) -> Vec<Finding> {
        let faults = routes::faults(&self.name, world, flaws).into_iter();
        let findings = faults.filter_map(|(rule, subject, fault)| {
            let level = self.project.severity(rule)?;
            Some(fault.about(
                subject,
                if self.options.draft { Severity::Warning } else { level },
                &self.source,
            ))
        });
        findings.collect()
    }
}

fn inputs_of(world: Hash) -> Hash {
    Key::new(FINGERPRINT).with(world.as_bytes()).finish()
}
