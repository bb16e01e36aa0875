//! Lines that come and go: chat, the game's own messages, and the kill feed.

use std::collections::VecDeque;

use glam::{Vec2, vec2};

use super::screen::{Colour, GREY, MARGIN, SHADE, Screen};

/// How long a line stays, in seconds.
const LINE_SECONDS: f32 = 10.0;
/// The most lines that are shown at once.
const LINES: usize = 6;
const KILL_HEIGHT: f32 = 26.0;

/// The latest few, each with the time at which it arrived.
pub struct Feed<T>(VecDeque<(f32, T)>);

pub struct Kill {
    pub killer: Option<(String, Colour)>,
    /// The weapon, or else how it died.
    pub means: String,
    pub victim: (String, Colour),
}

impl<T> Default for Feed<T> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

impl<T> Feed<T> {
    pub fn add(&mut self, seconds: f32, line: T) {
        self.0.push_back((seconds, line));
        self.0.drain(..self.0.len().saturating_sub(LINES));
    }

    pub fn fresh(&self, seconds: f32) -> impl Iterator<Item = &T> {
        self.0.iter().filter(move |(came, _)| seconds - came < LINE_SECONDS).map(|(_, line)| line)
    }
}

impl Feed<String> {
    pub fn text(&self, seconds: f32) -> String {
        Vec::from_iter(self.fresh(seconds).map(String::as_str)).join("\n")
    }
}

impl Screen<'_> {
    /// Down from the top right corner. Returns where it ends.
    pub fn kill_feed<'a>(&mut self, kills: impl Iterator<Item = &'a Kill>) -> f32 {
        let mut top = MARGIN;
        let right = self.size.x - MARGIN;
        for Kill { killer, means, victim } in kills {
            let area = |from: f32, to: f32| {
                [vec2(right - from, top), vec2(right - to, top + KILL_HEIGHT - 3.0)]
            };
            self.panel(area(if killer.is_some() { 330.0 } else { 210.0 }, 0.0), 6.0, SHADE);
            if let Some((name, colour)) = killer {
                self.text(area(324.0, 206.0), vec2(1.0, 0.5), 16.0, *colour, &shortened(name, 12));
            }
            self.text(area(206.0, 124.0), Vec2::splat(0.5), 14.0, GREY, &shortened(means, 10));
            self.text(area(124.0, 6.0), vec2(0.0, 0.5), 16.0, victim.1, &shortened(&victim.0, 12));
            top += KILL_HEIGHT;
        }
        top
    }
}

/// To so many letters.
pub fn shortened(text: &str, most: usize) -> String {
    match text.char_indices().nth(most - 1).filter(|_| text.chars().count() > most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
