//! A line of chat while it is typed, and the calls that a gamepad makes with no typing.

use sdl3::event::Event;
use sdl3::gamepad::Button;
use sdl3::keyboard::Scancode;

use super::bindings::Action;
use crate::client::Client;
use crate::net::MAX_CHAT;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Audience {
    Everyone,
    Nearby,
    /// Everyone, in a game with no teams.
    Team,
}

pub struct Draft {
    text: String,
    audience: Audience,
}

impl Audience {
    pub fn of(action: Action) -> Option<Self> {
        match action {
            Action::ChatAll => Some(Self::Everyone),
            Action::ChatNearby => Some(Self::Nearby),
            Action::ChatTeam => Some(Self::Team),
            _ => None,
        }
    }
}

/// What a direction of the pad says to the team.
pub fn call_of(button: Button) -> Option<&'static str> {
    match button {
        Button::DPadUp => Some("Attack!"),
        Button::DPadDown => Some("Defend!"),
        Button::DPadLeft => Some("I need help!"),
        Button::DPadRight => Some("On my way."),
        _ => None,
    }
}

impl Draft {
    pub fn new(audience: Audience) -> Self {
        Self { text: String::new(), audience }
    }

    /// Returns whether it is over: sent, or given up.
    pub fn handle(&mut self, event: &Event, client: &mut Client) -> bool {
        match event {
            Event::TextInput { text, .. } if self.text.len() + text.len() <= MAX_CHAT => {
                self.text += text
            }
            Event::KeyDown { scancode: Some(Scancode::Backspace), .. } => drop(self.text.pop()),
            Event::KeyDown { scancode: Some(Scancode::Return | Scancode::KpEnter), .. }
            | Event::GamepadButtonDown { button: Button::South, .. }
            | Event::FingerDown { .. } => {
                match self.audience {
                    Audience::Team => client.say_to_team(&self.text),
                    audience => client.say(&self.text, audience == Audience::Nearby),
                }
                return true;
            }
            Event::KeyDown { scancode: Some(Scancode::Escape), .. }
            | Event::GamepadButtonDown { button: Button::East | Button::Start, .. } => return true,
            _ => {}
        }
        false
    }

    pub fn shown(&self, has_team: bool) -> String {
        let to = match self.audience {
            Audience::Nearby => "Nearby",
            Audience::Team if has_team => "To your team",
            _ => "To all",
        };
        format!("{to}: {}_", self.text)
    }
}
