//! The player's own state: the crosshair, health and air, its weapons, and hits given and taken.

use glam::{Vec2, vec2};

use super::screen::{AMBER, BLUE, Colour, GREY, MARGIN, RED, SHADE, Screen, WHITE, faded};
use crate::sim::inventory::Inventory;
use crate::sim::{Player, TICKS_PER_SECOND};
use crate::tuning::{Health, Weapon};

/// How far from the crosshair the direction of damage is shown.
const DAMAGE_RING: f32 = 110.0;

impl Screen<'_> {
    pub fn redden(&mut self, alpha: f32) {
        self.panel([Vec2::ZERO, self.size], 0.0, [0.55, 0.0, 0.0, alpha]);
    }

    /// Draws the crosshair and the health and air bars, or a dead player's red respawn screen.
    pub fn vitals(&mut self, player: &Player, respawn_in: u32, health: &Health) {
        if !player.is_alive() {
            self.redden(0.6);
            let wait = respawn_in.div_ceil(TICKS_PER_SECOND);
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
        let beside = vec2(MARGIN + 272.0, self.size.y - MARGIN - 8.0);
        self.caption(beside, 18.0, WHITE, &player.health.to_string());
        if player.breathless > 0 {
            self.bar(1.0, 1.0 - f32::from(player.breathless) / f32::from(health.air), BLUE);
        }
    }

    fn bar(&mut self, row: f32, share: f32, colour: Colour) {
        let corner = vec2(MARGIN, self.size.y - MARGIN - 16.0 - 24.0 * row);
        self.meter([corner, corner + vec2(240.0, 16.0)], share, colour);
    }

    /// The weapon in hand with its rounds, and over that the others with their keys. A game of one
    /// weapon that needs no rounds has nothing to show.
    pub fn arms(&mut self, weapons: &[Weapon], inventory: &Inventory, right: f32) {
        if matches!(weapons, [only] if !only.needs_rounds()) {
            return;
        }
        let held = inventory.held(weapons);
        let rounds =
            |slot| inventory.rounds(weapons, slot).map_or("∞".into(), |it| it.to_string());
        let mut row = |bottom: f32, size: f32, colour: Colour, name: &str, rounds: &str| {
            let area = [vec2(right - 190.0, bottom - size * 1.5), vec2(right, bottom)];
            let inside = [area[0] + vec2(10.0, 0.0), area[1] - vec2(10.0, 0.0)];
            self.panel(area, 6.0, SHADE);
            self.text(inside, vec2(0.0, 0.5), size.min(20.0), colour, name);
            self.text(inside, vec2(1.0, 0.5), size, colour, rounds);
            area[0].y - 3.0
        };
        let is_low = inventory.rounds(weapons, held).is_some_and(|rounds| rounds <= 2);
        let colour = if is_low { AMBER } else { WHITE };
        let name = |slot: usize| format!("{}  {}", slot + 1, titled(&weapons[slot].name));
        let mut bottom =
            row(super::screen::UNITS - MARGIN, 32.0, colour, &name(held), &rounds(held));
        for slot in (0..weapons.len()).rev().filter(|it| *it != held && inventory.has(weapons, *it))
        {
            bottom = row(bottom, 16.0, GREY, &name(slot), &rounds(slot));
        }
    }

    /// A kill's is larger.
    pub fn hit_marker(&mut self, is_kill: bool) {
        for corner in [vec2(1.0, 1.0), vec2(1.0, -1.0), vec2(-1.0, 1.0), vec2(-1.0, -1.0)] {
            for out in 9..if is_kill { 22 } else { 15 } {
                self.disc(self.size / 2.0 + corner * out as f32, 1.5, RED);
            }
        }
    }

    /// An arc on the side that damage came from. `bearing` is in radians, anticlockwise from ahead.
    pub fn damage_arc(&mut self, bearing: f32, strength: f32) {
        for step in -14..=14i8 {
            let (sin, cos) = (bearing + step as f32 * 0.025).sin_cos();
            let thickness = 7.0 - 0.4 * step.abs() as f32;
            self.disc(
                self.size / 2.0 - vec2(sin, cos) * DAMAGE_RING,
                thickness,
                faded(RED, strength),
            );
        }
    }
}

/// A weapon's name, as players read it.
pub fn titled(name: &str) -> String {
    let mut letters = name.chars().map(|it| if it == '_' || it.is_control() { ' ' } else { it });
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters.take(24)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::hud::screen::UNITS;
    use crate::render::OverlayItem;
    use crate::sim::player::{FULL_AIR, FULL_HEALTH};

    /// The sizes of the boxes that are drawn in that colour, ignoring alpha.
    fn boxes(player: Player, wanted: [f32; 3]) -> Vec<Vec2> {
        let mut items = Vec::new();
        Screen::new(vec2(1280.0, UNITS), &mut items).vitals(&player, 0, &Health::DEFAULT);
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
