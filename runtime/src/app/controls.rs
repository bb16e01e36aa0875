//! Turns keyboard, mouse, gamepad and touch input into view angles and commands.

use std::collections::HashSet;
use std::f32::consts::TAU;

use glam::Vec2;
use sdl3::event::{Event, WindowEvent};
use sdl3::gamepad::Axis;
use sdl3::keyboard::Scancode;

use super::bindings::{Action, Bindings, Input};
use super::touch::{Tap, Touch, tap_of};
use crate::sim::inventory::Inventory;
use crate::sim::player::MOST_PITCH;
use crate::sim::{Buttons, Command, angle, radians};
use crate::tuning::Weapon;

/// Radians for each count of the mouse, at a sensitivity of one.
const MOUSE_TURN: f32 = 0.0022;
/// Radians per second at full stick deflection, at a sensitivity of one.
const STICK_TURN: f32 = 3.2;
/// Radians for a drag of one screen height, at a sensitivity of one.
const DRAG_TURN: f32 = 3.0;
const DEAD_ZONE: f32 = 0.18;
const BUTTONS: [(Buttons, Action); 5] = [
    (Buttons::USE, Action::Use),
    (Buttons::JUMP, Action::Jump),
    (Buttons::CROUCH, Action::Crouch),
    (Buttons::SPRINT, Action::Sprint),
    (Buttons::FIRE, Action::Fire),
];
/// Each chooses a weapon, unless it is bound to something else.
const WEAPON_KEYS: [Scancode; 7] = [
    Scancode::_1,
    Scancode::_2,
    Scancode::_3,
    Scancode::_4,
    Scancode::_5,
    Scancode::_6,
    Scancode::_7,
];

#[derive(Default)]
pub struct Controls {
    /// Yaw and pitch, in radians.
    pub look: Vec2,
    pub bindings: Bindings,
    pub touch: Touch,
    pub pointer_locked: bool,
    /// Whether to ignore the next motion, which after a lock is the pointer's warp to the centre.
    settling: bool,
    held: HashSet<Input>,
    /// Pressed since the last command, so that a tap within a slow frame still counts.
    tapped: HashSet<Input>,
    /// Left, then right.
    sticks: [Vec2; 2],
    /// The weapons that can be chosen, and the one in hand.
    loaded: Vec<usize>,
    held_weapon: usize,
    /// Whether that goes on firing while a key or the mouse's button is held.
    is_automatic: bool,
    /// For the next command.
    chosen_weapon: Option<usize>,
    /// Whether a tap has turned the scoreboard on.
    shows_scores: bool,
}

impl Controls {
    pub fn set_pointer_locked(&mut self, locked: bool) {
        self.pointer_locked = locked;
        self.settling = locked;
    }

    /// Releases every input, as when a menu takes the focus.
    pub fn release_all(&mut self) {
        let mut touch = Touch::default();
        touch.in_use = self.touch.in_use;
        let Self { look, pointer_locked, bindings, .. } = std::mem::take(self);
        *self = Self { look, pointer_locked, bindings, touch, ..Self::default() };
    }

    /// Tells it what the player holds.
    pub fn set_weapons(&mut self, weapons: &[Weapon], inventory: &Inventory) {
        self.loaded =
            (0..weapons.len()).filter(|slot| inventory.can_fire(weapons, *slot)).collect();
        self.held_weapon = inventory.held(weapons);
        self.is_automatic = weapons[self.held_weapon].is_automatic;
    }

    /// Chooses the next weapon that can fire, or the one before, round and round.
    fn cycle_weapon(&mut self, is_forward: bool) {
        let from = self.chosen_weapon.unwrap_or(self.held_weapon);
        let next = if is_forward {
            self.loaded.iter().find(|slot| **slot > from).or(self.loaded.first())
        } else {
            self.loaded.iter().rfind(|slot| **slot < from).or(self.loaded.last())
        };
        self.chosen_weapon = next.copied();
    }

    fn press(&mut self, input: Input) {
        match (self.bindings.action_of(input), input) {
            (Some(Action::NextWeapon), _) => self.cycle_weapon(true),
            (Some(Action::LastWeapon), _) => self.cycle_weapon(false),
            (None, Input::Key(key))
                if let Some(slot) = WEAPON_KEYS.iter().position(|it| *it == key) =>
            {
                self.chosen_weapon = Some(slot);
            }
            _ => {}
        }
        self.tapped.insert(input);
    }

    pub fn handle(&mut self, event: &Event, screen: Vec2, sensitivity: f32) {
        match *event {
            Event::MouseButtonDown { .. } if !self.pointer_locked => {}
            _ if let Some((input, is_down)) = Input::of(event) => self.set(input, is_down),
            Event::MouseWheel { integer_y, .. } if integer_y != 0 => {
                self.cycle_weapon(integer_y < 0)
            }
            Event::MouseMotion { xrel, yrel, .. } if self.pointer_locked => {
                let counted = !std::mem::take(&mut self.settling);
                self.turn(Vec2::new(xrel, yrel) * MOUSE_TURN * sensitivity * f32::from(counted));
            }
            Event::GamepadAxisMotion { axis, value, .. } => {
                let share = f32::from(value) / f32::from(i16::MAX);
                match axis {
                    Axis::LeftX => self.sticks[0].x = share,
                    Axis::LeftY => self.sticks[0].y = -share,
                    Axis::RightX => self.sticks[1].x = share,
                    Axis::RightY => self.sticks[1].y = share,
                    Axis::TriggerLeft | Axis::TriggerRight => {}
                }
            }
            Event::GamepadRemoved { .. }
            | Event::Window { win_event: WindowEvent::FocusLost, .. } => self.release_all(),
            _ if tap_of(event, screen) == Some(Tap::Weapon) && self.loaded.len() > 1 => {
                self.cycle_weapon(true)
            }
            _ if tap_of(event, screen) == Some(Tap::Scores) => self.shows_scores ^= true,
            _ => {
                let drag = self.touch.handle(event, screen);
                self.turn(drag * DRAG_TURN * sensitivity);
            }
        }
    }

    /// Turns the view by the right stick, with a quadratic response for fine aim.
    pub fn advance(&mut self, seconds: f32, sensitivity: f32) {
        let stick = live(self.sticks[1]);
        self.turn(stick * stick.length() * STICK_TURN * sensitivity * seconds);
    }

    pub fn holds(&self, input: Input) -> bool {
        self.held.contains(&input)
    }

    pub fn wants_scores(&self) -> bool {
        self.shows_scores || self.bindings.inputs(Action::Scores).any(|input| self.holds(input))
    }

    pub fn command(&mut self) -> Command {
        let tapped = std::mem::take(&mut self.tapped);
        let on = |action| {
            let lasts =
                |input: Input| action != Action::Fire || self.is_automatic || input.is_on_pad();
            self.bindings
                .inputs(action)
                .any(|it| tapped.contains(&it) || self.held.contains(&it) && lasts(it))
        };
        let axis = |more, less| f32::from(on(more)) - f32::from(on(less));
        let keys =
            Vec2::new(axis(Action::Right, Action::Left), axis(Action::Forward, Action::Back));
        let (touch_stick, touch_buttons) = self.touch.take();
        let stick =
            (keys + live(self.sticks[0]) + touch_stick).clamp(Vec2::NEG_ONE, Vec2::ONE) * 127.0;
        let buttons = BUTTONS.into_iter().fold(touch_buttons, |all, (button, action)| {
            all.with(button, all.has(button) || on(action))
        });
        Command {
            yaw: angle(self.look.x),
            pitch: angle(self.look.y) as i16,
            forward: stick.y as i8,
            right: stick.x as i8,
            buttons: self.chosen_weapon.take().map_or(buttons, |slot| buttons.choosing(slot)),
        }
    }

    fn set(&mut self, input: Input, is_down: bool) {
        if !is_down {
            self.held.remove(&input);
        } else if self.held.insert(input) {
            self.press(input);
        }
    }

    /// Turns the view by `by` radians, with positive X to the right and positive Y down.
    fn turn(&mut self, by: Vec2) {
        let most = radians(MOST_PITCH as u16);
        self.look = Vec2::new((self.look.x - by.x) % TAU, (self.look.y - by.y).clamp(-most, most));
    }
}

/// A stick with its dead zone taken out.
fn live(stick: Vec2) -> Vec2 {
    stick.normalize_or_zero() * ((stick.length() - DEAD_ZONE) / (1.0 - DEAD_ZONE)).clamp(0.0, 1.0)
}

#[cfg(test)]
mod tests {
    use sdl3::gamepad::Button;
    use sdl3::joystick::{JoystickType, VirtualJoystickDescription};
    use sdl3::mouse::MouseButton;
    use sdl3::sys::events::{SDL_Event, SDL_EventType, SDL_PushEvent, SDL_TouchFingerEvent};

    use super::*;

    const SCREEN: Vec2 = Vec2::new(1600.0, 1000.0);

    fn after(events: &[Event]) -> Controls {
        let mut controls = Controls::default();
        for event in events {
            controls.handle(event, SCREEN, 1.0);
        }
        controls
    }

    fn axis(axis: Axis, value: i16) -> Event {
        Event::GamepadAxisMotion {
            timestamp: 0,
            which: sdl3::sys::joystick::SDL_JoystickID(1).into(),
            axis,
            value,
        }
    }

    #[test]
    fn a_gamepad_and_fingers_work_through_sdls_own_queue() {
        let _alone = crate::app::SDL_IN_TESTS.lock();
        sdl3::hint::set("SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", "1");
        let sdl = sdl3::init().unwrap();
        a_gamepad_walks_looks_and_presses_outside_its_dead_zone(&sdl);
        three_fingers_walk_look_and_fire_at_once(&sdl);
    }

    fn a_gamepad_walks_looks_and_presses_outside_its_dead_zone(sdl: &sdl3::Sdl) {
        let joysticks = sdl.joystick().unwrap();
        let pads = sdl.gamepad().unwrap();
        let mut events = sdl.event_pump().unwrap();
        let description = VirtualJoystickDescription::new()
            .joystick_type(JoystickType::Gamepad)
            .with_axes([Axis::LeftX, Axis::LeftY, Axis::RightX, Axis::RightY])
            .with_buttons([Button::South, Button::East, Button::West]);
        let plugged = joysticks.attach_virtual_joystick(description).unwrap();
        let device = joysticks.open(plugged.id()).unwrap();
        let _pad = pads.open(plugged.id()).unwrap();
        let mut controls = Controls::default();
        let mut command = || {
            for event in events.poll_iter() {
                controls.handle(&event, SCREEN, 1.0);
            }
            controls.advance(0.1, 1.0);
            controls.command()
        };
        command();
        device.set_virtual_axis(0, 3000).unwrap();
        assert_eq!(command(), Command::default());
        for (button, wanted) in (0..).zip([Buttons::JUMP, Buttons::CROUCH, Buttons::USE]) {
            device.set_virtual_button(button, true).unwrap();
            assert_eq!([command().buttons, command().buttons], [wanted; 2]);
            device.set_virtual_button(button, false).unwrap();
        }
        for (axis, value) in [(0, 0), (1, -32767), (2, 32767)] {
            device.set_virtual_axis(axis, value).unwrap();
        }
        let walking = Command { yaw: angle(-0.1 * STICK_TURN), forward: 127, ..Command::default() };
        assert_eq!(command(), walking);
    }

    #[expect(unsafe_code, reason = "the crate cannot push a finger's event")]
    fn touch(kind: SDL_EventType, finger: u64, x: f32, y: f32) {
        let mut tfinger = SDL_TouchFingerEvent { r#type: kind, x, y, ..Default::default() };
        tfinger.touchID.0 = 1;
        tfinger.fingerID.0 = finger;
        let mut event = SDL_Event::default();
        event.tfinger = tfinger;
        // SAFETY: the event is whole and holds no pointer, and SDL copies it.
        assert!(unsafe { SDL_PushEvent(&mut event) });
    }

    fn three_fingers_walk_look_and_fire_at_once(sdl: &sdl3::Sdl) {
        let mut events = sdl.event_pump().unwrap();
        let mut controls = Controls::default();
        events.poll_iter().for_each(drop);
        let mut command = || {
            for event in events.poll_iter() {
                controls.handle(&event, SCREEN, 1.0);
            }
            (controls.command(), controls.look.y)
        };
        for (finger, x, y) in [(1, 0.2, 0.7), (2, 0.6, 0.4), (3, 0.9, 0.62)] {
            touch(SDL_EventType::FINGER_DOWN, finger, x, y);
        }
        touch(SDL_EventType::FINGER_MOTION, 1, 0.2, 0.55);
        touch(SDL_EventType::FINGER_MOTION, 2, 0.6, 0.3);
        let (held, pitch) = command();
        assert!(held.forward == 127 && held.right == 0 && held.buttons.has(Buttons::FIRE));
        assert!((pitch - 0.1 * DRAG_TURN).abs() < 1e-4);
        touch(SDL_EventType::FINGER_UP, 1, 0.0, 0.0);
        touch(SDL_EventType::FINGER_CANCELED, 3, 0.0, 0.0);
        assert_eq!(command().0, Command { pitch: held.pitch, ..Command::default() });
    }

    #[test]
    fn each_key_does_what_the_manual_says() {
        let pressed = |key| {
            let mut controls = Controls::default();
            controls.set(Input::Key(key), true);
            let Command { forward, right, buttons, .. } = controls.command();
            (forward, right, buttons)
        };
        let none = Buttons(0);
        assert_eq!(
            [Scancode::W, Scancode::S, Scancode::A, Scancode::D].map(pressed),
            [(127, 0, none), (-127, 0, none), (0, -127, none), (0, 127, none)]
        );
        assert_eq!(
            [Scancode::LShift, Scancode::Space, Scancode::LCtrl, Scancode::E]
                .map(|key| pressed(key).2),
            [Buttons::SPRINT, Buttons::JUMP, Buttons::CROUCH, Buttons::USE]
        );
    }

    #[test]
    fn a_click_fires_once_and_only_with_the_pointer_locked() {
        let click = Event::MouseButtonDown {
            timestamp: 0,
            window_id: 0,
            which: 0,
            mouse_btn: MouseButton::Left,
            clicks: 1,
            x: 0.0,
            y: 0.0,
        };
        for (locked, first) in [(false, Buttons(0)), (true, Buttons::FIRE)] {
            let mut controls = Controls::default();
            controls.set_pointer_locked(locked);
            controls.handle(&click, SCREEN, 1.0);
            assert_eq!(
                [controls.command().buttons, controls.command().buttons],
                [first, Buttons(0)]
            );
        }
    }

    #[test]
    fn keys_shoulders_and_a_finger_choose_among_the_weapons_that_can_fire() {
        let [rifle, shotgun, launcher] = Weapon::built_in();
        let weapons = [rifle, shotgun, Weapon { is_issued: true, ..launcher }];
        let chosen = |act: &dyn Fn(&mut Controls)| {
            let mut controls = Controls::default();
            controls.set_weapons(&weapons, &Inventory::default());
            act(&mut controls);
            [(); 2].map(|()| controls.command().buttons.chosen_weapon())
        };
        let [left, right] = [Button::LeftShoulder, Button::RightShoulder].map(Input::Pad);
        for held in [Input::Key(Scancode::Q), Input::Key(Scancode::_3), left, right] {
            assert_eq!(chosen(&|controls| controls.set(held, true)), [Some(2), None]);
        }
        let finger = Event::FingerDown {
            timestamp: 0,
            touch_id: 1,
            finger_id: 1,
            x: 0.91,
            y: 0.42,
            dx: 0.0,
            dy: 0.0,
            pressure: 1.0,
            window_id: 0,
        };
        assert_eq!(chosen(&|controls| controls.handle(&finger, SCREEN, 1.0)), [Some(2), None]);
    }

    #[test]
    fn a_tap_between_two_commands_counts_once() {
        let mut controls = after(&[axis(Axis::TriggerRight, 30000), axis(Axis::TriggerRight, 0)]);
        assert_eq!(
            [controls.command().buttons, controls.command().buttons],
            [Buttons::FIRE, Buttons(0)]
        );
    }
}
