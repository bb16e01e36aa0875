//! The game's renderer, kept supplied with the newest art at the quality that the player chose.

use anyhow::Result;
use schemas::Hash;

use super::audio::Soundscape;
use super::light;
use super::loading::{Budget, Loaded, Loader, Update};
use super::outfit::Outfit;
use super::stage::Art;
use super::window::{Canvas, Window};
use crate::baked::Baked;
use crate::render::{Frame, Motion, Quality, Renderer};
use crate::watcher::{News, Start, Watcher};

pub struct Graphics {
    /// It is dropped to free its memory when a frame does not fit.
    renderer: Option<Renderer>,
    budget: Budget,
    watcher: Option<Watcher<Update>>,
    /// Art that waits until the game plays its world.
    waiting: Option<Loaded>,
    /// Whether the next art to arrive is the same level under another budget.
    is_rebudgeting: bool,
    baked: Baked,
    /// The sounds that came with the art that is shown.
    pub soundscape: Option<Soundscape>,
    pub outfit: Outfit,
    /// Whether the art that is shown is still that of the last map.
    pub is_changing_map: bool,
}

impl Graphics {
    /// Loads the level, and builds its pipelines.
    pub fn load(window: &Window, baked: &Baked, art: Art, quality: Quality) -> Result<Self> {
        let mut loader = Loader::new(&window.gpu, Budget::full(quality));
        let mut follower = light::Follower::new(baked);
        let new_light = move |baked: &Baked| follower.has_changed(baked);
        let first = loader.upload(baked, &art)?;
        let watcher =
            Watcher::spawn_with(baked.clone(), Start::OnChange, new_light, move |baked| {
                loader.load(baked)
            });
        let mut graphics = Self {
            renderer: None,
            budget: first.budget,
            watcher: Some(watcher),
            waiting: None,
            is_rebudgeting: false,
            baked: baked.clone(),
            soundscape: None,
            outfit: Outfit::default(),
            is_changing_map: false,
        };
        graphics.swap_in(window, first)?;
        Ok(graphics)
    }

    /// Goes on to the map that `baked` names, if that is another one.
    pub fn follow_map(&mut self, window: &Window, baked: &Baked) {
        if baked.name != self.baked.name {
            self.baked = baked.clone();
            self.is_changing_map = true;
            self.soundscape = None;
            self.load_again(window, self.budget);
        }
    }

    /// For the window.
    pub fn title(&self) -> String {
        format!("{}: {}", self.outfit.title.as_deref().unwrap_or("hulken"), self.baked.name)
    }

    /// The old picture stays until the new one is loaded.
    pub fn set_quality(&mut self, window: &Window, quality: Quality) {
        self.load_again(window, Budget::full(quality));
    }

    fn load_again(&mut self, window: &Window, budget: Budget) {
        let mut loader = Loader::new(&window.gpu, budget);
        // Dropping a watcher waits for its load, so the new one does that.
        let mut old = self.watcher.take();
        let load = move |baked: &Baked| {
            drop(old.take());
            loader.load(baked)
        };
        let mut follower = light::Follower::new(&self.baked);
        let new_light = move |baked: &Baked| follower.has_changed(baked);
        self.watcher =
            Some(Watcher::spawn_with(self.baked.clone(), Start::AtOnce, new_light, load));
        self.waiting = None;
        self.is_rebudgeting = true;
    }

    /// Swaps in new art once `world` is the one that it shows. Returns a line for the player.
    pub fn follow(&mut self, window: &Window, world: Hash) -> Result<Option<String>> {
        while let Some(news) = self.watcher.as_ref().and_then(Watcher::poll) {
            match news {
                News::Loaded(Update::Art(loaded)) => self.waiting = Some(*loaded),
                News::Loaded(Update::Light(light)) => match (&mut self.waiting, &mut self.renderer)
                {
                    (Some(waiting), _) => waiting.scene.bounced = light,
                    (None, Some(renderer)) => renderer.show_light(light),
                    (None, None) => {}
                },
                News::Failed(error) if self.renderer.is_none() || self.is_changing_map => {
                    return Err(error);
                }
                News::Failed(error) => {
                    return Ok(Some(format!("Keeping the old picture: {error}")));
                }
                News::Loading(_) | News::OutOfDate(_) => {}
            }
        }
        // With no picture at all, one of another bake is better than none.
        let suits = |loaded: &mut Loaded| loaded.world == world || self.renderer.is_none();
        let Some(loaded) = self.waiting.take_if(suits) else {
            return Ok(None);
        };
        let uploads = loaded.uploads;
        let is_news = !std::mem::take(&mut self.is_rebudgeting);
        self.swap_in(window, loaded)?;
        let name = &self.baked.name;
        Ok(is_news.then(|| format!("Loaded {name} again. New textures and meshes: {uploads}")))
    }

    fn swap_in(&mut self, window: &Window, loaded: Loaded) -> Result<()> {
        let Loaded { scene, budget, soundscape, outfit, .. } = loaded;
        self.outfit = outfit;
        self.is_changing_map = false;
        self.soundscape = soundscape;
        self.budget = budget;
        match &mut self.renderer {
            Some(renderer) => renderer.show(scene),
            None => {
                let gpu = &window.gpu;
                let made = gpu.within_memory(|| Renderer::showing(gpu, window.format(), scene))?;
                if made.is_none() {
                    self.load_again(window, budget.reduced()?);
                }
                self.renderer = made;
            }
        }
        Ok(())
    }

    pub fn can_draw(&self) -> bool {
        self.renderer.is_some()
    }

    pub fn show(
        &mut self,
        window: &mut Window,
        canvas: Canvas,
        (frame, motion): (Frame, Motion),
    ) -> Result<()> {
        let Some(renderer) = &mut self.renderer else { return Ok(()) };
        renderer.set_motion(motion);
        if !window.show(canvas, renderer, &frame)? {
            self.renderer = None;
            self.load_again(window, self.budget.reduced()?);
        }
        Ok(())
    }
}
