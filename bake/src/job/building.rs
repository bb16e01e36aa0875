//! From facts to archives in memory: the rules, the stages and the layout.

use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Result, anyhow};
use glam::{Affine3A, Quat};
use schemas::archive::{Kind, MAX_BYTES};
use schemas::model::Model;
use schemas::render::Render;
use schemas::sections::{ReflectedSky, Sections};
use schemas::world::World;
use schemas::{Archive, Bounds};

use super::{Archives, Job, Outcome, Status};
use crate::facts::Facts;
use crate::level::Level;
use crate::progress::Progress;
use crate::rules::limits::report_limit;
use crate::rules::{self, Judge, draft_spawn, images, spawns};
use crate::stages::{AssetBuilder, art, collision};

/// Half the side of the bounds of a map in which nothing collides, in metres.
const EMPTY_MAP_REACH: f32 = 100.0;

impl Job {
    /// Runs the rules and the stages. There are archives unless it is refused.
    pub fn judge(&self, facts: &Facts, progress: &Progress) -> Result<(Outcome, Option<Archives>)> {
        progress.begin("Checking the rules", 0)?;
        let cache = self.cache();
        let mut judge = Judge::new(facts, &self.source, &self.project, self.options.draft);
        let builder = AssetBuilder::new(facts, &cache, progress);
        let archives = if !rules::limits::was_read_whole(&mut judge) {
            None
        } else if self.is_model() {
            let art = rules::dummy::read_model(facts, &mut judge);
            let (art, refinements) = builder
                .art(&art, |source, survey| images::check_texels(&mut judge, source, survey))?;
            (!judge.has_fatal_fault())
                .then(|| self.archive(&Model { art }, &refinements.sections()?))
                .transpose()?
                .map(Archives::Model)
        } else {
            let level = rules::read_level(facts, &mut judge);
            self.build_scene(level, &builder, &mut judge, progress)?
        };
        let (findings, inputs) = judge.finish();
        let mut outcome =
            Outcome { encoded: cache.built.load(Relaxed), ..Outcome::of(findings, inputs) };
        let archives = archives.filter(|_| outcome.status == Status::Baked);
        outcome.triangles = match &archives {
            Some(Archives::Scene(render, _)) => render.art.triangle_count(),
            Some(Archives::Model(model)) => model.art.triangle_count(),
            None => 0,
        };
        Ok((outcome, archives))
    }

    fn build_scene(
        &self,
        level: Level<'_>,
        builder: &AssetBuilder<'_>,
        judge: &mut Judge<'_>,
        progress: &Progress,
    ) -> Result<Option<Archives>> {
        if judge.has_fatal_fault() {
            return Ok(None);
        }
        let Level { art, solids, lighting, reflected_sky, wide_view_table, mut setup } = level;
        let (art, refinements) =
            builder.art(&art, |source, survey| images::check_texels(judge, source, survey))?;
        let (collision, extent) = builder.collision(&solids, &setup.logic.movers)?;
        let bytes = art::bytes_in(&art) + refinements.bytes();
        report_limit(judge, "bytes of textures and meshes", bytes, MAX_BYTES);
        report_limit(judge, "bytes of collision", collision::bytes_in(&collision), MAX_BYTES);
        if judge.has_fatal_fault() {
            return Ok(None);
        }

        progress.begin("Laying out the archives", 0)?;
        let pose = |body: &schemas::world::Body| {
            Affine3A::from_rotation_translation(
                Quat::from_array(body.rotation),
                body.position.into(),
            )
        };
        let Bounds { min, max } =
            art::extent(&art, &setup.bodies.iter().map(pose).collect::<Vec<_>>());
        let first_spawn = setup.spawns.first().map(|spawn| spawn.position.into());
        setup.bounds = if extent.is_empty() {
            Bounds::of([first_spawn.unwrap_or_default()]).grown(EMPTY_MAP_REACH)
        } else {
            extent
        };
        if first_spawn.is_none() {
            // A world with no spawn is not valid, and the collision is only queried as an archive.
            setup.spawns.push(schemas::world::Marker {
                name: String::new(),
                position: [0.0; 3],
                yaw: 0.0,
            });
        }
        let render = Render { draft: setup.draft, art, bounds: [min, max], lighting };
        let mut world = World { collision, setup };
        let mut sections = refinements.sections()?;
        if let Some(sky) = reflected_sky {
            sections.add(&ReflectedSky(sky))?;
        }
        if let Some(table) = wide_view_table {
            sections.add(&table)?;
        }
        let none = Sections::default();
        let (render, archived) =
            rayon::join(move || self.archive(&render, &sections), || self.archive(&world, &none));
        let mut archived = archived?;
        if first_spawn.is_some() {
            spawns::check(judge, &world.setup, &archived.collision);
        } else if self.options.draft {
            world.setup.spawns = vec![draft_spawn::pick(&archived.collision, &world.setup)];
            archived = self.archive(&world, &none)?;
        }
        Ok(Some(Archives::Scene(render?, archived)))
    }

    fn archive<K: Kind>(&self, root: &K, sections: &Sections) -> Result<Archive<K>> {
        Archive::with_sections(root, sections).map_err(|fault| {
            anyhow!(
                "{} gives a .{} that the game could not open: {fault}",
                self.source.display(),
                K::EXTENSION
            )
        })
    }
}
