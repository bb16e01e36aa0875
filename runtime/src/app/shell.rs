//! What lasts from one game to the next: the window, the menus' state, the settings and the devices.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::Result;
use sdl3::event::Event;
use sdl3::gamepad::Gamepad;

use super::audio::Speakers;
use super::gui::{Gui, Place, Rows, Viewport};
use super::settings::{Saver, Settings};
use super::window::Window;
use crate::program;

/// The interval between a menu's frames: while it is used, and while it is only looked at.
const FRAMES: [Duration; 2] = [Duration::from_millis(8), Duration::from_millis(100)];
/// It counts as used for this long after an event, so that what glides comes to rest.
const LIVELY: Duration = Duration::from_millis(600);
/// The longest that a menu's loop sleeps.
const PAUSE: Duration = Duration::from_millis(4);

pub struct Shell {
    pub settings: Settings,
    pub gui: Gui,
    pub speakers: Speakers,
    pub gamepads: Vec<Gamepad>,
    pads: Option<sdl3::GamepadSubsystem>,
    pub window: Window,
    saver: Saver,
    /// What the window and the file have.
    kept: Settings,
    stop: &'static AtomicBool,
    is_closed: bool,
    used_at: Instant,
    drawn_at: Option<Instant>,
}

/// A menu that has the window to itself.
pub trait Menu {
    type Choice;

    /// That of the page which is shown.
    fn name(&self) -> &'static str;

    fn show(&mut self, rows: &mut Rows<'_>, settings: &mut Settings) -> Option<Self::Choice>;
}

impl Shell {
    pub fn open(title: &str, size: [u32; 2]) -> Result<Self> {
        let stop = program::stop_flag()?;
        let (settings, saver) = Saver::open();
        let mut window = Window::open(title, size)?;
        window.apply(&settings);
        Ok(Self {
            gui: Gui::new(Some(window.clipboard())),
            speakers: Speakers::open(&window.sdl),
            gamepads: Vec::new(),
            pads: window.sdl.gamepad().ok(),
            window,
            saver,
            kept: settings.clone(),
            settings,
            stop,
            is_closed: false,
            used_at: Instant::now(),
            drawn_at: None,
        })
    }

    /// Whether the program is to end.
    pub fn is_over(&self) -> bool {
        self.is_closed || self.stop.load(Relaxed)
    }

    pub fn quit(&mut self) {
        self.is_closed = true;
    }

    /// Those that have come since the last call.
    pub fn events(&mut self) -> Vec<Event> {
        let events = Vec::from_iter(self.window.events.poll_iter());
        for event in &events {
            match event {
                Event::Quit { .. } => self.quit(),
                Event::GamepadAdded { which, .. } => {
                    self.gamepads.retain(Gamepad::connected);
                    self.gamepads
                        .extend(self.pads.as_ref().and_then(|pads| pads.open(*which).ok()));
                }
                _ => {}
            }
        }
        events
    }

    pub fn viewport(&self) -> Viewport {
        Viewport { size: self.window.size().max(glam::Vec2::ONE), density: self.window.density() }
    }

    /// One pass of a menu. Whatever it changes in the settings is applied and saved.
    pub fn pass<T>(
        &mut self,
        page: (&str, Place),
        mut menu: impl FnMut(&mut Rows<'_>, &mut Settings) -> Option<T>,
    ) -> Option<T> {
        let choice = self.gui.pass(self.viewport(), page, |rows| menu(rows, &mut self.settings));
        self.window.take_text(self.gui.wants_text());
        if self.settings != self.kept {
            self.settings = self.settings.clone().clamped();
            self.kept = self.settings.clone();
            self.window.apply(&self.settings);
            self.saver.save(&self.settings);
        }
        choice
    }

    /// One turn of a menu's loop: it takes the events, draws if that is due, and sleeps a little.
    pub fn turn<M: Menu>(&mut self, menu: &mut M) -> Result<Option<M::Choice>> {
        let mut pass = |shell: &mut Self| {
            shell.pass((menu.name(), Place::Front), |rows, settings| menu.show(rows, settings))
        };
        for event in self.events() {
            self.used_at = Instant::now();
            // The second lays out what the event led to, for the next one to act on.
            if self.gui.feed(&event, self.viewport())
                && let Some(choice) = pass(self).or_else(|| pass(self))
            {
                return Ok(Some(choice));
            }
        }
        let frame = FRAMES[usize::from(self.used_at.elapsed() > LIVELY)];
        if self.drawn_at.is_none_or(|then| then.elapsed() >= frame) && self.window.is_ready() {
            self.drawn_at = Some(Instant::now());
            if let Some(choice) = pass(self) {
                return Ok(Some(choice));
            }
            if let Some(canvas) = self.window.acquire()? {
                self.window.show(canvas, None, Some(self.gui.picture()))?;
            }
        }
        std::thread::sleep(PAUSE);
        Ok(None)
    }
}
