//! What the HUD is drawn with: panels and text, in units that are independent of the resolution.

use glam::{Vec2, vec2};
use schemas::sections::Team;

use crate::render::OverlayItem;

pub type Colour = [f32; 4];
pub const WHITE: Colour = [1.0; 4];
pub const FAINT: Colour = [1.0, 1.0, 1.0, 0.2];
pub const SHADE: Colour = [0.02, 0.03, 0.05, 0.65];
pub const AMBER: Colour = [1.0, 0.8, 0.35, 1.0];
pub const GREY: Colour = [0.7, 0.75, 0.8, 1.0];
pub const RED: Colour = [0.86, 0.2, 0.16, 1.0];
pub const BLUE: Colour = [0.3, 0.68, 0.95, 1.0];
/// The screen's height in HUD units.
pub const UNITS: f32 = 720.0;
pub const MARGIN: f32 = 24.0;
/// In pixels.
const SMALLEST_TEXT: f32 = 11.0;

pub struct Screen<'a> {
    /// The screen's size, in HUD units.
    pub size: Vec2,
    pixels: f32,
    items: &'a mut Vec<OverlayItem>,
}

/// That of a team's names and markers, which must read on a dark panel.
pub fn colour_of(team: Option<Team>) -> Colour {
    match team {
        Some(Team::Red) => [1.0, 0.42, 0.36, 1.0],
        Some(Team::Blue) => [0.42, 0.68, 1.0, 1.0],
        None => WHITE,
    }
}

/// That of a team's panels, on which white must read.
pub fn fill_of(team: Option<Team>) -> Colour {
    match team {
        Some(Team::Red) => [0.72, 0.13, 0.11, 0.9],
        Some(Team::Blue) => [0.12, 0.33, 0.8, 0.9],
        None => SHADE,
    }
}

pub fn faded([red, green, blue, alpha]: Colour, share: f32) -> Colour {
    [red, green, blue, alpha * share.clamp(0.0, 1.0)]
}

impl<'a> Screen<'a> {
    pub fn new(screen: Vec2, items: &'a mut Vec<OverlayItem>) -> Self {
        Self { size: screen * UNITS / screen.y, pixels: screen.y / UNITS, items }
    }

    pub fn panel(&mut self, [min, max]: [Vec2; 2], radius: f32, colour: Colour) {
        self.items.push(OverlayItem::Box {
            min: min * self.pixels,
            max: max * self.pixels,
            radius: radius * self.pixels,
            colour,
        });
    }

    pub fn disc(&mut self, centre: Vec2, radius: f32, colour: Colour) {
        self.panel([centre - radius, centre + radius], radius, colour);
    }

    pub fn text(
        &mut self,
        [min, max]: [Vec2; 2],
        anchor: Vec2,
        size: f32,
        colour: Colour,
        text: &str,
    ) {
        let min = min * self.pixels;
        let max = max * self.pixels;
        let size = (size * self.pixels).max(SMALLEST_TEXT);
        self.items.push(OverlayItem::Text {
            min,
            max,
            anchor,
            size,
            colour,
            text: text.to_owned(),
        });
    }

    /// Text against an edge or a corner, in a column that is `share` of the screen's width.
    pub fn aside(&mut self, anchor: Vec2, share: f32, colour: Colour, text: &str) {
        let room = self.size - vec2(2.0 * MARGIN, MARGIN + 90.0);
        let left = MARGIN + room.x * (1.0 - share) * anchor.x;
        self.text(
            [vec2(left, MARGIN), vec2(left + room.x * share, MARGIN + room.y)],
            anchor,
            19.0,
            colour,
            text,
        );
    }

    /// One line of text round a point.
    pub fn label(&mut self, centre: Vec2, size: f32, colour: Colour, text: &str) {
        let half = vec2(self.size.x / 2.0, size);
        self.text([centre - half, centre + half], Vec2::splat(0.5), size, colour, text);
    }

    /// A label on a plate, so that it reads on any wall.
    pub fn plate(&mut self, centre: Vec2, size: f32, [ink, fill]: [Colour; 2], text: &str) {
        // Text is shaped later, so its width is a guess. Ideographs take three bytes, and a square.
        let ems: f32 = text.chars().map(|it| if it.len_utf8() < 3 { 0.52 } else { 1.0 }).sum();
        let half = vec2(ems / 2.0 + 0.5, 0.68) * size.max(SMALLEST_TEXT / self.pixels);
        self.panel([centre - half, centre + half], half.y.min(11.0), fill);
        self.label(centre, size, ink, text);
    }

    /// The same on a dark one, which fades as its colour does.
    pub fn caption(&mut self, centre: Vec2, size: f32, colour: Colour, text: &str) {
        self.plate(centre, size, [colour, faded(SHADE, colour[3])], text);
    }

    /// A bar that is filled from the left.
    pub fn meter(&mut self, [min, max]: [Vec2; 2], share: f32, colour: Colour) {
        self.panel([min - 2.0, max + 2.0], 6.0, SHADE);
        self.panel([min, min + (max - min) * vec2(share.clamp(0.0, 1.0), 1.0)], 4.0, colour);
    }
}
