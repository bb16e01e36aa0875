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
use crate::log;
use crate::render::{Frame, Gpu, GuiPicture, Motion, Quality, Renderer};
use crate::watcher::{News, Start, Watcher};

pub struct Graphics {
    /// It is dropped to free its memory when a frame does not fit.
    renderer: Option<Renderer>,
    budget: Budget,
    watcher: Option<Watcher<Update>>,
    /// Art that waits until the game plays its world.
    waiting: Option<Loaded>,
    /// The world of the art that Live has last sent, and a line for the log once that is played.
    followed: Option<(Hash, String)>,
    /// Whether the next art to arrive is the same level under another budget.
    is_rebudgeting: bool,
    baked: Baked,
    has_teams: bool,
    /// A sentence for the player, if the last bake was refused.
    pub out_of_date: Option<String>,
    /// The sounds that came with the art that is shown.
    pub soundscape: Option<Soundscape>,
    pub outfit: Outfit,
    /// Whether the art that is shown is still that of the last map.
    pub is_changing_map: bool,
}

/// A level that is loaded, with its pipelines built. That needs no window, so any thread can do it.
pub struct Prepared {
    baked: Baked,
    loader: Loader,
    follower: light::Follower,
    first: Loaded,
    has_teams: bool,
}

impl Prepared {
    /// `has_teams` is for a host who has chosen a mode with teams.
    pub fn new(
        gpu: &Gpu,
        baked: Baked,
        art: &Art,
        (quality, has_teams): (Quality, bool),
    ) -> Result<Self> {
        let mut loader = Loader::new(gpu, Budget::full(quality), has_teams);
        let follower = light::Follower::new(&baked);
        Ok(Self { first: loader.upload(&baked, art)?, baked, loader, follower, has_teams })
    }
}

impl Graphics {
    pub fn new(window: &Window, prepared: Prepared) -> Result<Self> {
        let Prepared { baked, mut loader, mut follower, first, has_teams } = prepared;
        let new_light = move |baked: &Baked| follower.has_changed(baked);
        let watcher =
            Watcher::spawn_with(baked.clone(), Start::OnChange, new_light, move |baked| {
                loader.load(baked)
            });
        let mut graphics = Self {
            renderer: None,
            budget: first.budget,
            watcher: Some(watcher),
            waiting: None,
            followed: None,
            is_rebudgeting: false,
            baked,
            has_teams,
            out_of_date: None,
            soundscape: None,
            outfit: Outfit::default(),
            is_changing_map: false,
        };
        graphics.swap_in(window, first)?;
        Ok(graphics)
    }

    /// Goes on to what `baked` names, if that is another map or lies in another folder.
    pub fn follow_map(&mut self, window: &Window, baked: &Baked) {
        if baked.is_beside(&self.baked) {
            return;
        }
        let is_same_map = std::mem::replace(&mut self.baked, baked.clone()).name == baked.name;
        self.load_again(window, self.budget);
        self.is_rebudgeting = !is_same_map;
        if !is_same_map {
            self.is_changing_map = true;
            self.soundscape = None;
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
        let mut loader = Loader::new(&window.gpu, budget, self.has_teams);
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
        self.out_of_date = None;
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
                News::OutOfDate(why) => self.out_of_date = why,
            }
        }
        // With no picture at all, one of another bake is better than none. During a drag, the next
        // edit may be here before the game plays the world of this one.
        let suits = |it: &mut Loaded| it.world == world || it.is_edit || self.renderer.is_none();
        let mut line = None;
        if let Some(loaded) = self.waiting.take_if(suits) {
            let news =
                format!("{} again. New textures and meshes: {}", self.baked.name, loaded.uploads);
            match (std::mem::take(&mut self.is_rebudgeting), loaded.is_live) {
                (true, _) => {}
                (false, true) => self.followed = Some((loaded.world, news)),
                (false, false) => line = Some(format!("Loaded {news}")),
            }
            self.swap_in(window, loaded)?;
        }
        // There are too many of these for the screen.
        if let Some((_, news)) = self.followed.take_if(|(of, _)| *of == world) {
            log::post(format_args!("Live: loaded {news}"));
        }
        Ok(line)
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
        menu: Option<GuiPicture>,
    ) -> Result<()> {
        let Some(renderer) = &mut self.renderer else { return Ok(()) };
        renderer.set_motion(motion);
        if !window.show(canvas, Some((renderer, &frame)), menu)? {
            self.renderer = None;
            self.load_again(window, self.budget.reduced()?);
        }
        Ok(())
    }
}
