//! What is drawn over the game: the crosshair, the bars, the scoreboard and lines of text.

use std::collections::VecDeque;

use glam::{Vec2, vec2};

use crate::client::Stats;
use crate::net::records::Standing;
use crate::render::OverlayItem;
use crate::sim::Player;
use crate::tuning::Health;

pub type Colour = [f32; 4];
pub const WHITE: Colour = [1.0; 4];
pub const FAINT: Colour = [1.0, 1.0, 1.0, 0.2];
pub const SHADE: Colour = [0.02, 0.03, 0.05, 0.65];
pub const AMBER: Colour = [1.0, 0.8, 0.35, 1.0];
const RED: Colour = [0.86, 0.2, 0.16, 1.0];
const BLUE: Colour = [0.3, 0.68, 0.95, 1.0];
/// The screen's height in HUD units, which are independent of its resolution.
const UNITS: f32 = 720.0;
pub const MARGIN: f32 = 24.0;
/// How long a line of chat or of the feed stays, in seconds.
const LINE_SECONDS: f32 = 10.0;
/// The most lines that are shown at once.
const LINES: usize = 6;

pub struct Screen<'a> {
    /// The screen's size, in HUD units.
    pub size: Vec2,
    pixels: f32,
    items: &'a mut Vec<OverlayItem>,
}

/// The latest few lines, each with the time at which it arrived.
#[derive(Default)]
pub struct Lines(VecDeque<(f32, String)>);

impl Lines {
    pub fn add(&mut self, seconds: f32, line: String) {
        self.0.push_back((seconds, line));
        self.0.drain(..self.0.len().saturating_sub(LINES));
    }

    pub fn fresh(&self, seconds: f32) -> String {
        Vec::from_iter(
            self.0
                .iter()
                .filter(|(came, _)| seconds - came < LINE_SECONDS)
                .map(|(_, line)| line.as_str()),
        )
        .join("\n")
    }
}

/// Converts a point from pixels to HUD units.
pub fn in_units(point: Vec2, screen: Vec2) -> Vec2 {
    point * UNITS / screen.y
}

impl<'a> Screen<'a> {
    pub fn new(screen: Vec2, items: &'a mut Vec<OverlayItem>) -> Self {
        Self { size: in_units(screen, screen), pixels: screen.y / UNITS, items }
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
        let size = (size * self.pixels).max(11.0);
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

    pub fn redden(&mut self, alpha: f32) {
        self.panel([Vec2::ZERO, self.size], 0.0, [0.55, 0.0, 0.0, alpha]);
    }

    /// Draws the crosshair and the health and air bars, or a dead player's red respawn screen.
    pub fn vitals(&mut self, player: &Player, health: &Health) {
        if !player.is_alive() {
            self.redden(0.6);
            let wait = player.respawn_in.div_ceil(crate::sim::TICKS_PER_SECOND as u8);
            return self.text(
                [Vec2::ZERO, self.size],
                Vec2::splat(0.5),
                36.0,
                WHITE,
                &format!("Back in {wait}"),
            );
        }
        for (grown, colour) in [(1.0, SHADE), (0.0, WHITE)] {
            for way in [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y] {
                let centre = self.size / 2.0 + way * 8.0;
                let half = way.abs() * 2.5 + 1.0 + grown;
                self.panel([centre - half, centre + half], 0.0, colour);
            }
        }
        self.bar(0.0, f32::from(player.health) / f32::from(health.full), RED);
        if player.breathless > 0 {
            self.bar(1.0, 1.0 - f32::from(player.breathless) / f32::from(health.air), BLUE);
        }
    }

    fn bar(&mut self, row: f32, share: f32, colour: Colour) {
        let corner = vec2(MARGIN, self.size.y - MARGIN - 16.0 - 24.0 * row);
        let size = vec2(240.0, 16.0);
        self.panel([corner - 2.0, corner + size + 2.0], 6.0, SHADE);
        self.panel([corner, corner + size * vec2(share.clamp(0.0, 1.0), 1.0)], 4.0, colour);
    }

    pub fn hit_marker(&mut self) {
        for corner in [vec2(1.0, 1.0), vec2(1.0, -1.0), vec2(-1.0, 1.0), vec2(-1.0, -1.0)] {
            for out in 9..15 {
                self.disc(self.size / 2.0 + corner * out as f32, 1.5, RED);
            }
        }
    }

    pub fn scoreboard(&mut self, mut rows: Vec<(bool, Standing)>) {
        const ROWS: usize = 20;
        rows.sort_by_key(|(_, row)| (std::cmp::Reverse(row.kills), row.deaths));
        // The player's own row is always shown, even if it ranks too low to fit.
        let shown = rows
            .iter()
            .enumerate()
            .filter(|(rank, (own, _))| *rank < ROWS || *own)
            .map(|(_, row)| row);
        let cells = shown.map(|(own, row)| {
            (
                if *own { AMBER } else { WHITE },
                [row.name.clone(), row.kills.to_string(), row.deaths.to_string()],
            )
        });
        let lines: Vec<_> =
            [([0.7, 0.75, 0.8, 1.0], ["Player", "Kills", "Deaths"].map(String::from))]
                .into_iter()
                .chain(cells)
                .collect();
        let corner = vec2(self.size.x / 2.0 - 220.0, 80.0);
        self.panel(
            [corner - 16.0, corner + vec2(440.0, 26.0 * lines.len() as f32) + 16.0],
            10.0,
            SHADE,
        );
        for (row, (colour, cells)) in lines.iter().enumerate() {
            for (cell, (width, across)) in
                cells.iter().zip([(440.0, 0.0), (350.0, 1.0), (440.0, 1.0)])
            {
                let start = corner + Vec2::Y * 26.0 * row as f32;
                self.text(
                    [start, start + vec2(width, 26.0)],
                    vec2(across, 0.5),
                    19.0,
                    *colour,
                    cell,
                );
            }
        }
    }
}

/// The network statistics overlay, averaged over about a second.
#[derive(Default)]
pub struct NetStats {
    since: (f32, Stats),
    pub text: String,
}

impl NetStats {
    pub fn update(&mut self, seconds: f32, stats: Stats) {
        let span = seconds - self.since.0;
        let then = self.since.1;
        if span < 1.0 {
            return;
        }
        let rate = |bytes: u64| bytes as f32 / span / 1000.0;
        let arrived =
            (stats.snapshots - then.snapshots) as f32 / (stats.ticks - then.ticks).max(1) as f32;
        self.text = format!(
            "Round trip {} ms\nLoss {:.0}%\nDown {:.1} KB/s, up {:.1} KB/s\nCorrections {}, and {} when starved\nCommands waiting {}",
            stats.round_trip.as_millis(),
            100.0 * (1.0 - arrived).max(0.0),
            rate(stats.bytes_down - then.bytes_down),
            rate(stats.bytes_up - then.bytes_up),
            stats.corrections,
            stats.starved,
            stats.waiting,
        );
        self.since = (seconds, stats);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tuning::{FULL_AIR, FULL_HEALTH, Tuning};

    /// The sizes of the boxes that are drawn in that colour, ignoring alpha.
    fn boxes(player: Player, wanted: [f32; 3]) -> Vec<Vec2> {
        let mut items = Vec::new();
        Screen::new(vec2(1280.0, UNITS), &mut items).vitals(&player, &Tuning::DEFAULT.health);
        let size = |item| match item {
            OverlayItem::Box { min, max, colour, .. } if colour[..3] == wanted => Some(max - min),
            _ => None,
        };
        items.into_iter().filter_map(size).collect()
    }

    #[test]
    fn the_living_see_a_crosshair_and_their_bars_and_the_dead_see_red() {
        let [white, red, blue] = [WHITE, RED, BLUE].map(|[r, g, b, _]| [r, g, b]);
        let well = Player { health: FULL_HEALTH, ..Player::default() };
        let low = Player { health: FULL_HEALTH / 4, breathless: FULL_AIR / 2, ..well };
        let full = boxes(well, red)[0].x;
        assert_eq!((boxes(well, white).len(), boxes(well, blue).len()), (4, 0));
        assert_eq!([boxes(low, red)[0].x, boxes(low, blue)[0].x], [full / 4.0, full / 2.0]);
        let dead = Player { health: 0, ..well };
        assert_eq!(boxes(dead, [0.55, 0.0, 0.0]), [vec2(1280.0, UNITS)]);
        assert!(boxes(dead, white).is_empty());
    }
}
