//! Encodes textures and meshes on the cores that Blender leaves idle while it reads the scene.
//!
//! The extractor sends the file's materials first, and then each mesh as it is read. What is made of
//! those is kept under the keys that the stages will ask for, so a wrong guess only wastes an idle core.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};

use super::Job;
use crate::cache::{Ahead, Cache};
use crate::facts::Facts;
use crate::facts::early::{Early, EarlyMesh};
use crate::level::{MaterialSource, Selection};
use crate::progress::Progress;
use crate::rules::{self, Judge, objects};
use crate::stages::AssetBuilder;

/// Dropping it ends the work, but for the entry that is being built.
pub struct HeadStart {
    pub ahead: Arc<Ahead>,
    sender: Sender<Early>,
    progress: Arc<Progress>,
}

/// By a material's name: whether it collides, and how it is drawn.
type Looks = HashMap<String, (bool, MaterialSource)>;

impl HeadStart {
    pub fn new(job: &Job) -> Self {
        let (sender, early) = mpsc::channel();
        let head_start = Self { ahead: Arc::default(), sender, progress: Arc::default() };
        let cache = Cache { ahead: head_start.ahead.clone(), ..job.cache() };
        let (job, progress) = (job.clone(), head_start.progress.clone());
        let idle = rayon::current_num_threads() - 1;
        if idle > 0 {
            std::thread::spawn(move || {
                let pool = rayon::ThreadPoolBuilder::new().num_threads(idle).build().ok()?;
                pool.install(move || work(&job, &early, &cache, &progress))
            });
        }
        head_start
    }

    pub fn give(&self, early: Early) {
        self.sender.send(early).ok();
    }
}

impl Drop for HeadStart {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}

fn work(job: &Job, early: &Receiver<Early>, cache: &Cache, progress: &Progress) -> Option<()> {
    let mut facts = early.recv().ok()?.into_materials()?;
    let severity = |_: &_| None;
    let mut judge = Judge::new(&facts, &job.source, job.policy(&severity), true);
    let (art, collides) = rules::read_materials(&mut judge)?;
    AssetBuilder::new(&facts, cache, None, progress).prepare_textures(&art.textures).ok()?;
    let named = |source: MaterialSource| {
        let at = source.origin?;
        Some((facts.materials[at].block.name.clone(), (collides[at], source)))
    };
    let looks: Looks = art.materials.into_iter().filter_map(named).collect();
    drop((art.textures, judge));
    loop {
        let mesh = early.recv().ok()?.into_mesh(&mut facts)?;
        let builder = AssetBuilder::new(&facts, cache, None, progress);
        progress.step(|| prepare_mesh(&builder, &facts, &mesh, &looks)).ok()?;
    }
}

fn prepare_mesh(builder: &AssetBuilder<'_>, facts: &Facts, mesh: &EarlyMesh, looks: &Looks) {
    let geometry = facts.geometry(mesh.geometry);
    if objects::reach_of(&geometry).is_none() {
        return;
    }
    let used = geometry.used_slots(mesh.materials.len());
    let look = |slot: usize| looks.get(mesh.materials.get(slot)?.as_ref()?);
    let solid = Selection::of_slots(mesh.geometry, &used, |slot| look(slot).is_none_or(|it| it.0));
    let drawn = || {
        for slot in 0..used.len() {
            let selection = Selection::of_slots(mesh.geometry, &used, |each| each == slot);
            if let Some((selection, (_, material))) = selection.zip(look(slot)) {
                builder.prepare_mesh(&selection, material);
            }
        }
    };
    // First, since one core builds most of it.
    rayon::join(|| solid.map(|it| builder.prepare_collision(&it)), drawn);
}
