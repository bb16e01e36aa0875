//! What the menus are built from, on egui. Each is one column of [`Rows`], so that keys and a pad
//! reach all that a mouse or a finger does.

mod events;
mod keyboard;
mod rows;
mod style;

use std::time::Instant;

use egui::{Context, OutputCommand, RawInput, Rect, TexturesDelta, ViewportId};
use glam::Vec2;
pub use rows::{Entry, Field, Place, Rows};
use sdl3::clipboard::ClipboardUtil;
use sdl3::event::Event;
pub use style::{AMBER, GREY, RED};

use super::hud::UNITS;
use crate::render::GuiPicture;
use events::Translator;
use rows::State;

/// The narrowest screen, in points, and the fewest pixels to a point at which text can be read.
const LEAST_WIDTH: f32 = 760.0;
const LEAST_SCALE: f32 = 0.55;

/// What the menus are shown in.
#[derive(Clone, Copy)]
pub struct Viewport {
    /// In pixels.
    pub size: Vec2,
    /// Pixels per unit of pointer coordinates.
    pub density: f32,
}

pub struct Gui {
    context: Context,
    translator: Translator,
    state: State,
    clipboard: Option<ClipboardUtil>,
    start: Instant,
    /// Of the last pass.
    shapes: Vec<egui::epaint::ClippedShape>,
    textures: TexturesDelta,
}

impl Viewport {
    /// Pixels to a point.
    fn scale(self) -> f32 {
        (self.size.y / UNITS).min(self.size.x / LEAST_WIDTH).max(LEAST_SCALE)
    }
}

impl Gui {
    pub fn new(clipboard: Option<ClipboardUtil>) -> Self {
        Self {
            context: style::context(),
            translator: Translator::default(),
            state: State::default(),
            clipboard,
            start: Instant::now(),
            shapes: Vec::new(),
            textures: TexturesDelta::default(),
        }
    }

    /// Returns whether a [pass](Self::pass) must come before the next event. One for each means that
    /// none is lost or reordered, however slow the frames are.
    pub fn feed(&mut self, event: &Event, viewport: Viewport) -> bool {
        self.translator.feed(event, viewport, &mut self.state)
    }

    /// Lays a menu out, and lets it act on what has been fed.
    pub fn pass<T>(
        &mut self,
        viewport: Viewport,
        (name, place): (&str, Place),
        mut menu: impl FnMut(&mut Rows<'_>) -> Option<T>,
    ) -> Option<T> {
        if std::mem::take(&mut self.state.wants_paste) {
            let text = self.clipboard.as_ref().and_then(|it| it.clipboard_text().ok());
            let line = crate::net::tidy(&text.unwrap_or_default(), 1000);
            self.translator.events.push(egui::Event::Paste(line));
        }
        let size = viewport.size / viewport.scale();
        let mut input = RawInput {
            screen_rect: Some(Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(size.x, size.y))),
            time: Some(self.start.elapsed().as_secs_f64()),
            events: std::mem::take(&mut self.translator.events),
            ..RawInput::default()
        };
        let root = input.viewports.entry(ViewportId::ROOT).or_default();
        root.native_pixels_per_point = Some(viewport.scale());
        let mut result = None;
        let output = self.context.run_ui(input, |ui| {
            result = result.take().or(Rows::show(ui, &mut self.state, (name, place), &mut menu));
        });
        for command in output.platform_output.commands {
            if let (OutputCommand::CopyText(text), Some(clipboard)) = (command, &self.clipboard) {
                clipboard.set_clipboard_text(&text).ok();
            }
        }
        self.textures.append(output.textures_delta);
        self.shapes = output.shapes;
        result
    }

    /// The last pass's. It must be drawn, since it may bring new glyphs.
    pub fn picture(&mut self) -> GuiPicture {
        let pixels_per_point = self.context.pixels_per_point();
        GuiPicture {
            primitives: self.context.tessellate(std::mem::take(&mut self.shapes), pixels_per_point),
            textures: std::mem::take(&mut self.textures),
            pixels_per_point,
        }
    }

    /// Whether a field is being typed in.
    pub fn wants_text(&self) -> bool {
        self.state.is_typing
    }

    /// The next menu starts at its first row, whichever it is.
    pub fn reset(&mut self) {
        self.state = State::default();
        self.translator.let_go();
    }

    /// The middle of the row with that label, as a share of the screen.
    #[cfg(test)]
    pub fn place_of(&self, label: &str) -> Option<Vec2> {
        let (_, rect) = self.state.order.iter().find(|(id, _)| *id == egui::Id::unique(label))?;
        let share = rect.center().to_vec2() / self.context.viewport_rect().size();
        Some(Vec2::new(share.x, share.y))
    }
}

impl Drop for Gui {
    fn drop(&mut self) {
        self.textures.clear();
    }
}
