//! Which key or button does what. The settings keep only what the player has changed.

use std::collections::BTreeMap;

use sdl3::event::Event;
use sdl3::gamepad::{Axis, Button};
use sdl3::keyboard::Scancode;
use sdl3::mouse::MouseButton;
use serde::{Deserialize, Serialize};

/// How far a trigger is pulled to count as pressed.
const TRIGGER_POINT: i16 = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Action {
    Forward,
    Back,
    Left,
    Right,
    Sprint,
    Jump,
    Crouch,
    Use,
    Fire,
    NextWeapon,
    LastWeapon,
    Scores,
    ChatAll,
    ChatNearby,
    ChatTeam,
}

/// Each action, its key in the settings, its label, and what it is bound to at first.
pub const ACTIONS: [(Action, &str, &str, &[&str]); 15] = [
    (Action::Forward, "forward", "Forward", &["W"]),
    (Action::Back, "back", "Backward", &["S"]),
    (Action::Left, "left", "Left", &["A"]),
    (Action::Right, "right", "Right", &["D"]),
    (Action::Sprint, "sprint", "Sprint", &["Left Shift", "Right Shift", "Pad Left Stick"]),
    (Action::Jump, "jump", "Jump", &["Space", "Pad South"]),
    (Action::Crouch, "crouch", "Crouch", &["Left Ctrl", "Pad East"]),
    (Action::Use, "use", "Use", &["E", "Pad West"]),
    (Action::Fire, "fire", "Fire", &["Mouse Left", "Pad Right Trigger"]),
    (Action::NextWeapon, "next_weapon", "Next weapon", &["Q", "Pad Right Shoulder"]),
    (Action::LastWeapon, "previous_weapon", "Previous weapon", &["Pad Left Shoulder"]),
    (Action::Scores, "scores", "Scoreboard", &["Tab", "Pad Back"]),
    (Action::ChatAll, "chat", "Chat", &["T"]),
    (Action::ChatNearby, "chat_nearby", "Chat nearby", &["Y"]),
    (Action::ChatTeam, "chat_team", "Team chat", &["U", "Pad North"]),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    Key(Scancode),
    Mouse(MouseButton),
    Pad(Button),
    Trigger(Axis),
}

/// All that can be bound but keys, which SDL names.
const BUTTONS: [(Input, &str); 20] = [
    (Input::Mouse(MouseButton::Left), "Mouse Left"),
    (Input::Mouse(MouseButton::Middle), "Mouse Middle"),
    (Input::Mouse(MouseButton::Right), "Mouse Right"),
    (Input::Mouse(MouseButton::X1), "Mouse 4"),
    (Input::Mouse(MouseButton::X2), "Mouse 5"),
    (Input::Pad(Button::South), "Pad South"),
    (Input::Pad(Button::East), "Pad East"),
    (Input::Pad(Button::West), "Pad West"),
    (Input::Pad(Button::North), "Pad North"),
    (Input::Pad(Button::Back), "Pad Back"),
    (Input::Pad(Button::LeftStick), "Pad Left Stick"),
    (Input::Pad(Button::RightStick), "Pad Right Stick"),
    (Input::Pad(Button::LeftShoulder), "Pad Left Shoulder"),
    (Input::Pad(Button::RightShoulder), "Pad Right Shoulder"),
    (Input::Pad(Button::DPadUp), "Pad Up"),
    (Input::Pad(Button::DPadDown), "Pad Down"),
    (Input::Pad(Button::DPadLeft), "Pad Left"),
    (Input::Pad(Button::DPadRight), "Pad Right"),
    (Input::Trigger(Axis::TriggerLeft), "Pad Left Trigger"),
    (Input::Trigger(Axis::TriggerRight), "Pad Right Trigger"),
];
/// These always do the same.
const RESERVED: [Scancode; 3] = [Scancode::Escape, Scancode::F2, Scancode::F3];

/// The table `keys` of the settings.
pub type Changes = BTreeMap<String, Names>;

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
#[serde(untagged, expecting = "a key's name in quotes, or a list of them")]
pub enum Names {
    One(String),
    Several(Vec<String>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Bindings(Vec<(Input, Action)>);

impl Input {
    /// The input that an event is about, and whether it is down.
    pub fn of(event: &Event) -> Option<(Self, bool)> {
        Some(match *event {
            Event::KeyDown { scancode, repeat: false, .. } => (Self::Key(scancode?), true),
            Event::KeyUp { scancode, .. } => (Self::Key(scancode?), false),
            Event::MouseButtonDown { mouse_btn, .. } => (Self::Mouse(mouse_btn), true),
            Event::MouseButtonUp { mouse_btn, .. } => (Self::Mouse(mouse_btn), false),
            Event::GamepadButtonDown { button, .. } => (Self::Pad(button), true),
            Event::GamepadButtonUp { button, .. } => (Self::Pad(button), false),
            Event::GamepadAxisMotion {
                axis: axis @ (Axis::TriggerLeft | Axis::TriggerRight),
                value,
                ..
            } => (Self::Trigger(axis), value > TRIGGER_POINT),
            _ => return None,
        })
    }

    fn named(name: &str) -> Option<Self> {
        let name = name.trim();
        let button = BUTTONS.iter().find(|(_, known)| known.eq_ignore_ascii_case(name));
        let input = button.map(|(input, _)| *input).or(Scancode::from_name(name).map(Self::Key));
        input.filter(|input| input.name().is_some())
    }

    /// `None` for one that cannot be bound. A key is named for its place on a US keyboard.
    pub fn name(self) -> Option<&'static str> {
        match self {
            Self::Key(key) => {
                Some(key.name()).filter(|it| !it.is_empty() && !RESERVED.contains(&key))
            }
            _ => BUTTONS.iter().find(|(input, _)| *input == self).map(|(_, name)| *name),
        }
    }

    pub fn is_on_pad(self) -> bool {
        matches!(self, Self::Pad(_) | Self::Trigger(_))
    }
}

impl Names {
    fn as_slice(&self) -> &[String] {
        match self {
            Self::One(name) => std::slice::from_ref(name),
            Self::Several(names) => names,
        }
    }
}

impl Default for Bindings {
    fn default() -> Self {
        Self::new(&Changes::new())
    }
}

impl Bindings {
    /// An input does one thing, and a change comes before what it did at first.
    pub fn new(changes: &Changes) -> Self {
        let changed = ACTIONS.iter().flat_map(|(action, key, ..)| {
            let names = changes.get(*key).map(Names::as_slice).unwrap_or_default();
            names.iter().map(|name| (name.as_str(), *action))
        });
        let usual = ACTIONS.iter().filter(|(_, key, ..)| !changes.contains_key(*key));
        let usual = usual.flat_map(|(action, .., names)| names.iter().map(|name| (*name, *action)));
        let mut bindings = Self(Vec::new());
        for (name, action) in changed.chain(usual) {
            if let Some(input) = Input::named(name).filter(|it| bindings.action_of(*it).is_none()) {
                bindings.0.push((input, action));
            }
        }
        bindings
    }

    /// A sentence for each name among the changes that means nothing.
    pub fn faults(changes: &Changes) -> Vec<String> {
        let mut faults = Vec::new();
        for (key, names) in changes {
            if ACTIONS.iter().all(|(_, known, ..)| known != key) {
                faults.push(format!("there is no action `{key}`"));
            }
            let unknown = names.as_slice().iter().filter(|name| Input::named(name).is_none());
            faults.extend(unknown.map(|name| format!("`{key}` cannot be bound to {name:?}")));
        }
        faults
    }

    pub fn action_of(&self, input: Input) -> Option<Action> {
        self.0.iter().find(|(each, _)| *each == input).map(|(_, action)| *action)
    }

    pub fn inputs(&self, action: Action) -> impl Iterator<Item = Input> {
        self.0.iter().filter(move |(_, each)| *each == action).map(|(input, _)| *input)
    }

    /// Takes the input from whatever had it, and gives it to the action in place of those of the same
    /// device.
    pub fn rebind(changes: &mut Changes, action: Action, input: Input) {
        let before = Self::new(changes);
        let mut after = before.clone();
        after.0.retain(|&(other, its)| {
            other != input && (its != action || other.is_on_pad() != input.is_on_pad())
        });
        after.0.insert(if input.is_on_pad() { after.0.len() } else { 0 }, (input, action));
        for (action, key, ..) in ACTIONS {
            if !after.inputs(action).eq(before.inputs(action)) {
                let names = after.inputs(action).filter_map(Input::name).map(String::from);
                changes.insert(key.into(), Names::Several(names.collect()));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_name_means_an_input_of_its_own() {
        let names: usize = ACTIONS.iter().map(|(.., names)| names.len()).sum();
        assert_eq!(Bindings::default().0.len(), names);
    }

    #[test]
    fn a_key_is_taken_from_what_had_it_and_the_pads_button_stays() {
        let mut changes = Changes::new();
        Bindings::rebind(&mut changes, Action::Jump, Input::Key(Scancode::E));
        let saved = toml::to_string(&changes).unwrap();
        assert_eq!(saved, "jump = [\"E\", \"Pad South\"]\nuse = [\"Pad West\"]\n");
        assert_eq!(Bindings::new(&changes).action_of(Input::Key(Scancode::Space)), None);
    }

    #[test]
    fn names_are_read_as_typed_and_those_that_mean_nothing_are_told() {
        let changes =
            toml::from_str("fire = ' mouse right'\nuse = ['w', 'Escape']\nfly = 'F'").unwrap();
        let bindings = Bindings::new(&changes);
        assert_eq!(bindings.action_of(Input::Mouse(MouseButton::Right)), Some(Action::Fire));
        assert_eq!(bindings.action_of(Input::Key(Scancode::W)), Some(Action::Use));
        let faults = Bindings::faults(&changes);
        assert_eq!(faults, ["there is no action `fly`", "`use` cannot be bound to \"Escape\""]);
    }
}
