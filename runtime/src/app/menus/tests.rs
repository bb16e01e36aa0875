//! The menus by each device, through SDL's own events. The tests in a real window have the keys.

use glam::{Vec2, vec2};
use schemas::Folder;
use schemas::sections::Mode;
use sdl3::event::Event;
use sdl3::gamepad::Button::{DPadDown, DPadLeft, DPadRight, DPadUp, East, North, South};
use sdl3::gamepad::{Axis, Button};
use sdl3::mouse::MouseButton;

use super::{Choice, Front, Target};
use crate::app::bindings::{Action, Bindings, Input};
use crate::app::gui::{Gui, Place, Viewport};
use crate::app::settings::Settings;
use crate::app::shell::Menu;
use crate::client::channel::Rebuff;
use crate::net::keys::PublicKey;

const VIEWPORT: Viewport = Viewport { size: vec2(2560.0, 1600.0), density: 2.0 };

struct Player {
    gui: Gui,
    front: Front,
    settings: Settings,
    choices: Vec<Choice>,
}

impl Player {
    fn new() -> Self {
        let front = Front::new(Folder::new("../tests/frozen/1-full/baked"), 0, String::new());
        let mut player =
            Self { gui: Gui::new(None), front, settings: Settings::default(), choices: Vec::new() };
        player.pass();
        player
    }

    fn pass(&mut self) {
        let page = (self.front.name(), Place::Front);
        self.choices.extend(
            self.gui.pass(VIEWPORT, page, |rows| self.front.show(rows, &mut self.settings)),
        );
    }

    fn send(&mut self, event: Event) {
        self.gui.feed(&event, VIEWPORT);
        // The second is a frame's.
        self.pass();
        self.pass();
    }

    fn press(&mut self, buttons: &[Button]) {
        let which = sdl3::sys::joystick::SDL_JoystickID(1).into();
        for &button in buttons {
            self.send(Event::GamepadButtonDown { timestamp: 0, which, button });
        }
    }

    /// `offset` is from the row's middle, as a share of the screen.
    fn tap(&mut self, label: &str, offset: Vec2) {
        let Vec2 { x, y } = self.gui.place_of(label).expect(label) + offset;
        macro_rules! finger {
            ($kind:ident) => {
                Event::$kind {
                    timestamp: 0,
                    touch_id: 0,
                    finger_id: 0,
                    x,
                    y,
                    dx: 0.0,
                    dy: 0.0,
                    pressure: 0.0,
                    window_id: 0,
                }
            };
        }
        self.send(finger!(FingerDown));
        self.send(finger!(FingerUp));
    }

    fn click(&mut self, label: &str) {
        let Vec2 { x, y } =
            self.gui.place_of(label).expect(label) * VIEWPORT.size / VIEWPORT.density;
        let mouse_btn = MouseButton::Left;
        self.send(Event::MouseButtonDown {
            timestamp: 0,
            window_id: 0,
            which: 0,
            mouse_btn,
            clicks: 1,
            x,
            y,
        });
        self.send(Event::MouseButtonUp {
            timestamp: 0,
            window_id: 0,
            which: 0,
            mouse_btn,
            clicks: 1,
            x,
            y,
        });
    }
}

fn target(address: &str, password: &str) -> Target {
    Target { address: address.into(), password: password.into(), trusted: None }
}

#[test]
fn a_pad_hosts_a_game_with_a_mode_bots_and_a_password() {
    let mut player = Player::new();
    player.press(&[
        DPadDown, South, DPadDown, DPadRight, DPadDown, DPadRight, DPadDown, DPadRight, DPadRight,
    ]);
    // The keyboard starts at 1, has q under that, and Done at its other corner.
    player.press(&[
        DPadDown, DPadDown, South, South, DPadDown, South, DPadUp, DPadUp, DPadLeft, South,
    ]);
    assert_eq!(player.choices, []);
    player.press(&[DPadDown, DPadDown, DPadDown, South]);
    let [Choice::Start(plan)] = &player.choices[..] else { panic!("{:?}", player.choices) };
    assert_eq!((plan.map.as_str(), plan.mode, plan.bots), ("night", Some(Mode::Deathmatch), 2));
    assert_eq!((plan.is_public, plan.password.as_str()), (true, "1q"));
}

#[test]
fn a_pad_binds_a_button_comes_back_to_its_row_and_a_stick_moves_one_row_for_each_push() {
    let mut player = Player::new();
    player.press(&[DPadUp, DPadUp, South, South, South, North, East, East]);
    assert_eq!(
        Bindings::new(&player.settings.keys).action_of(Input::Pad(North)),
        Some(Action::Forward)
    );
    let which = sdl3::sys::joystick::SDL_JoystickID(1).into();
    for value in [25_000, 32_000, 15_000, 30_000, 0] {
        player.send(Event::GamepadAxisMotion { timestamp: 0, which, axis: Axis::LeftY, value });
    }
    player.press(&[South]);
    assert_eq!(player.choices, [Choice::Quit]);
}

#[test]
fn a_click_elsewhere_calls_a_binding_off_and_one_on_its_row_binds_the_button() {
    let mut player = Player::new();
    for label in ["Settings", "Keys and buttons", "Forward", "Jump"] {
        player.click(label);
    }
    assert!(player.settings.keys.is_empty());
    player.click("Jump");
    player.click("Jump");
    let bound = Bindings::new(&player.settings.keys).action_of(Input::Mouse(MouseButton::Left));
    assert_eq!(bound, Some(Action::Jump));
}

#[test]
fn a_finger_changes_settings_and_types_an_address() {
    let mut player = Player::new();
    player.tap("Settings", Vec2::ZERO);
    player.tap("Full screen", vec2(0.2, 0.0));
    player.tap("Quality", vec2(-0.03, 0.0));
    player.tap("Field of view", vec2(0.2, 0.0));
    let Settings { full_screen, quality, field_of_view, .. } = player.settings;
    assert_eq!((full_screen, format!("{quality:?}").as_str()), (true, "High"));
    assert!(field_of_view > 100.0, "{field_of_view}");

    player.press(&[East]);
    player.tap("Join", Vec2::ZERO);
    player.tap("Address", vec2(0.1, 0.0));
    // The keyboard lies under the field: its first key, its last, and Done.
    for offset in [vec2(-0.265, 0.07), vec2(0.265, 0.07), vec2(0.265, 0.3)] {
        player.tap("Address", offset);
    }
    assert_eq!(player.choices, [Choice::Join(target("1:", ""))]);
}

#[test]
fn a_mouse_gives_a_password_when_asked_and_trusts_a_new_key_only_when_it_says_so() {
    let mut player = Player::new();
    player.front.come_back(Choice::Join(target("here", "")), Some(Rebuff::NeedsPassword.into()));
    player.pass();
    player.pass();
    player.send(Event::TextInput { timestamp: 0, window_id: 0, text: "sésame".into() });
    player.click("Join");
    assert_eq!(player.choices.pop(), Some(Choice::Join(target("here", "sésame"))));

    let key = PublicKey([9; 32]);
    for label in ["Back", "Trust the new key, and join"] {
        player
            .front
            .come_back(Choice::Join(target("here", "")), Some(Rebuff::KeyChanged(key).into()));
        player.pass();
        player.click(label);
    }
    assert_eq!(player.choices, [Choice::Join(Target { trusted: Some(key), ..target("here", "") })]);
}
