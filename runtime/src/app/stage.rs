//! Keeps a map's art loaded in the renderer.

use std::time::{Duration, Instant};

use schemas::manifest::FileName;
use schemas::model::Model;
use schemas::render::Render;
use schemas::{Archive, FolderError};

pub use super::frames::{animate, first_view, frame, still};
use super::light;
use crate::baked::Baked;
use crate::render::Renderer;

const RETRY_PAUSE: Duration = Duration::from_secs(1);

pub type Art = (Archive<Render>, Option<Archive<Model>>);

pub struct Stage {
    pub renderer: Renderer,
    /// The archives that it last tried to show.
    shown: (FileName, Option<FileName>),
    /// When opening those archives last failed.
    failed_at: Option<Instant>,
    light: light::Follower,
}

impl Stage {
    pub fn open(baked: &Baked) -> Result<Art, FolderError> {
        Ok((
            baked.folder.open(&baked.scene.render)?,
            baked.dummy.as_ref().map(|name| baked.folder.open(name)).transpose()?,
        ))
    }

    pub fn new(renderer: Renderer, baked: &Baked, art: &Art) -> Self {
        let shown = (baked.scene.render.clone(), baked.dummy.clone());
        let mut stage =
            Self { renderer, shown, failed_at: None, light: light::Follower::new(baked) };
        stage.load(art);
        stage.load_light(baked);
        stage
    }

    fn load(&mut self, (scene, model): &Art) -> usize {
        self.renderer.load_model(model.as_ref());
        let uploads = self.renderer.load_level(scene);
        self.renderer.load_outfit(scene, model.as_ref());
        uploads
    }

    /// Light that cannot be opened leaves the last.
    fn load_light(&mut self, baked: &Baked) {
        if let Ok(light) = light::open(baked) {
            self.renderer.load_light(light.as_deref());
        }
    }

    /// Swaps in the art that `baked` now names, if that is new, and returns how many textures and
    /// meshes were uploaded. After an error it keeps what it had, and quietly tries again.
    pub fn follow(&mut self, baked: &Baked) -> Option<Result<usize, FolderError>> {
        if self.light.has_changed(baked) {
            self.load_light(baked);
        }
        let named = (baked.scene.render.clone(), baked.dummy.clone());
        let changed = std::mem::replace(&mut self.shown, named) != self.shown;
        if !changed && self.failed_at.is_none_or(|then| then.elapsed() < RETRY_PAUSE) {
            return None;
        }
        let loaded = Self::open(baked).map(|art| self.load(&art));
        self.failed_at = loaded.is_err().then(Instant::now);
        (changed || loaded.is_ok()).then_some(loaded)
    }
}
