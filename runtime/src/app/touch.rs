//! Touch controls: a stick wherever the left thumb lands, a drag to look, and buttons.

use std::collections::BTreeMap;

use glam::Vec2;
use sdl3::event::Event;

use super::hud::{FAINT, Screen, WHITE};
use crate::sim::Buttons;

/// The virtual stick's radius. All lengths here are in screen heights.
const STICK_REACH: f32 = 0.1;
/// The player sprints when the thumb is past this multiple of the stick's radius.
const SPRINTS_PAST: f32 = 1.4;
const BUTTON_RADIUS: f32 = 0.075;
/// Each button, its label, and its centre's offset from the bottom right corner.
const BUTTONS: [(Buttons, &str, Vec2); 4] = [
    (Buttons::USE, "Use", Vec2::new(-0.35, -0.3)),
    (Buttons::FIRE, "Fire", Vec2::new(-0.16, -0.38)),
    (Buttons::JUMP, "Jump", Vec2::new(-0.14, -0.16)),
    (Buttons::CROUCH, "Duck", Vec2::new(-0.34, -0.12)),
];

/// The button that takes the next weapon in hand.
const WEAPON_BUTTON: Vec2 = Vec2::new(-0.14, -0.58);
/// The share of the screen's height, and of its width, that each of the labels at its top left takes.
const TAB_SIZE: f32 = 0.11;

/// What a tap asks for, other than a command's button.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tap {
    Menu,
    Scores,
    Chat,
    Weapon,
}

const TABS: [(Tap, &str); 3] = [(Tap::Menu, "Menu"), (Tap::Scores, "Scores"), (Tap::Chat, "Chat")];

pub fn tap_of(event: &Event, screen: Vec2) -> Option<Tap> {
    let Event::FingerDown { x, y, .. } = *event else { return None };
    let corner = screen / screen.y;
    if (Vec2::new(x, y) * corner).distance(corner + WEAPON_BUTTON) < BUTTON_RADIUS {
        return Some(Tap::Weapon);
    }
    TABS.get((x / TAB_SIZE) as usize).filter(|_| y < TAB_SIZE).map(|(tap, _)| *tap)
}

enum Finger {
    Stick {
        start: Vec2,
        now: Vec2,
    },
    /// A finger on a button also turns the view, so that one thumb can aim and fire.
    Look {
        last: Vec2,
        button: Buttons,
    },
}

#[derive(Default)]
pub struct Touch {
    /// Whether the screen has been touched, and so shows the controls.
    pub in_use: bool,
    fingers: BTreeMap<u64, Finger>,
    tapped: Buttons,
}

impl Touch {
    /// Returns how far the event dragged a finger that turns the view, in screen heights.
    pub fn handle(&mut self, event: &Event, screen: Vec2) -> Vec2 {
        let corner = screen / screen.y;
        match *event {
            Event::FingerDown { finger_id, x, y, .. } => {
                let at = Vec2::new(x, y) * corner;
                let pressed =
                    BUTTONS.iter().find(|(.., place)| at.distance(corner + *place) < BUTTON_RADIUS);
                let button = pressed.map_or(Buttons(0), |(button, ..)| *button);
                self.fingers.insert(
                    finger_id,
                    if x < 0.4 {
                        Finger::Stick { start: at, now: at }
                    } else {
                        Finger::Look { last: at, button }
                    },
                );
                self.in_use = true;
                self.tapped = self.tapped.with(button, true);
            }
            Event::FingerMotion { finger_id, x, y, .. } => {
                let at = Vec2::new(x, y) * corner;
                match self.fingers.get_mut(&finger_id) {
                    Some(Finger::Stick { now, .. }) => *now = at,
                    Some(Finger::Look { last, .. }) => return at - std::mem::replace(last, at),
                    None => {}
                }
            }
            Event::FingerUp { finger_id, .. } | Event::FingerCanceled { finger_id, .. } => {
                self.fingers.remove(&finger_id);
            }
            _ => {}
        }
        Vec2::ZERO
    }

    /// The stick, with y forward, and the buttons that are held or have been tapped.
    pub fn take(&mut self) -> (Vec2, Buttons) {
        self.fingers.values().fold(
            (Vec2::ZERO, std::mem::take(&mut self.tapped)),
            |(stick, buttons), finger| match *finger {
                Finger::Stick { start, now } => {
                    let pull = (now - start) / STICK_REACH * Vec2::new(1.0, -1.0);
                    (
                        pull.clamp_length_max(1.0),
                        buttons.with(Buttons::SPRINT, pull.length() > SPRINTS_PAST),
                    )
                }
                Finger::Look { button, .. } => (stick, buttons.with(button, true)),
            },
        )
    }

    pub fn draw(&self, screen: &mut Screen<'_>, has_weapons: bool) {
        if !self.in_use {
            return;
        }
        for ((_, label), at) in TABS.iter().zip(0u8..) {
            let centre = screen.size * TAB_SIZE * Vec2::new(f32::from(at) + 0.5, 0.5);
            screen.label(centre, 19.0, WHITE, label);
        }
        let height = screen.size.y;
        let buttons = BUTTONS.iter().map(|(_, label, place)| (*label, *place));
        for (label, place) in buttons.chain(has_weapons.then_some(("Weapon", WEAPON_BUTTON))) {
            let centre = screen.size + place * height;
            screen.disc(centre, BUTTON_RADIUS * height, FAINT);
            screen.text([centre - 60.0, centre + 60.0], Vec2::splat(0.5), 20.0, WHITE, label);
        }
        for finger in self.fingers.values() {
            if let Finger::Stick { start, now } = *finger {
                screen.disc(start * height, STICK_REACH * height, FAINT);
                screen.disc(
                    (start + (now - start).clamp_length_max(STICK_REACH)) * height,
                    0.04 * height,
                    FAINT,
                );
            }
        }
    }
}
