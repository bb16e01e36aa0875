//! Turns SDL's events into egui's, and into the presses by which keys and a pad go through the rows.

use egui::{Key, Modifiers, PointerButton, Pos2, TouchPhase};
use glam::{Vec2, vec2};
use sdl3::event::Event;
use sdl3::gamepad::{Axis, Button};
use sdl3::keyboard::{Keycode, Mod, Scancode};
use sdl3::mouse::MouseButton;

use super::Viewport;
use super::rows::{Capture, Press, State};
use crate::app::bindings::Input;

/// How far a stick is pushed to count as a press, and how far back it must come before the next.
const STICK_POINTS: [i16; 2] = [20_000, 10_000];

#[derive(Default)]
pub struct Translator {
    /// For the next pass.
    pub events: Vec<egui::Event>,
    /// Whether the left stick is pushed: across, and up or down.
    is_pushed: [bool; 2],
    /// The one that stands for the pointer.
    finger: Option<u64>,
}

fn modifiers(held: Mod) -> Modifiers {
    let ctrl = held.intersects(Mod::LCTRLMOD | Mod::RCTRLMOD);
    let mac_cmd = cfg!(target_os = "macos") && held.intersects(Mod::LGUIMOD | Mod::RGUIMOD);
    Modifiers {
        alt: held.intersects(Mod::LALTMOD | Mod::RALTMOD),
        shift: held.intersects(Mod::LSHIFTMOD | Mod::RSHIFTMOD),
        ctrl,
        mac_cmd,
        command: if cfg!(target_os = "macos") { mac_cmd } else { ctrl },
    }
}

impl Translator {
    /// Returns whether a pass must follow at once.
    pub fn feed(&mut self, event: &Event, viewport: Viewport, state: &mut State) -> bool {
        let point = |pixels: Vec2| Pos2::from((pixels / viewport.scale()).to_array());
        let mouse = |x, y| point(vec2(x, y) * viewport.density);
        let touch = |x, y| point(vec2(x, y) * viewport.size);
        if state.capture == Capture::Waiting {
            state.capture = match (event, Input::of(event)) {
                (Event::FingerDown { .. }, _) => Capture::Done(None),
                (&Event::MouseButtonDown { mouse_btn: MouseButton::Left, x, y, .. }, _)
                    if !state.is_on_focus(mouse(x, y)) =>
                {
                    Capture::Done(None)
                }
                (_, Some((input, true))) => Capture::Done(input.name().map(|_| input)),
                _ => return false,
            };
            return true;
        }
        match *event {
            Event::MouseMotion { x, y, .. } => {
                self.events.push(egui::Event::PointerMoved(mouse(x, y)));
                return false;
            }
            Event::MouseButtonDown { mouse_btn: MouseButton::Left, x, y, .. } => {
                state.has_no_keys = false;
                self.point(mouse(x, y), true);
            }
            Event::MouseButtonUp { mouse_btn: MouseButton::Left, x, y, .. } => {
                self.point(mouse(x, y), false)
            }
            Event::MouseButtonUp { mouse_btn: MouseButton::Right, x, y, .. } => {
                for pressed in [true, false] {
                    self.press(PointerButton::Secondary, mouse(x, y), pressed);
                }
            }
            Event::MouseWheel { y, .. } => self.events.push(egui::Event::MouseWheel {
                unit: egui::MouseWheelUnit::Line,
                delta: egui::vec2(0.0, y),
                phase: TouchPhase::Move,
                source: egui::MouseWheelSource::Unknown,
                modifiers: Modifiers::NONE,
            }),
            Event::FingerDown { finger_id, x, y, .. } if self.finger.is_none() => {
                state.has_no_keys = true;
                self.finger = Some(finger_id);
                self.touch(touch(x, y), TouchPhase::Start);
                self.point(touch(x, y), true);
            }
            Event::FingerMotion { finger_id, x, y, .. } if self.finger == Some(finger_id) => {
                self.touch(touch(x, y), TouchPhase::Move);
                self.events.push(egui::Event::PointerMoved(touch(x, y)));
            }
            Event::FingerUp { finger_id, x, y, .. }
            | Event::FingerCanceled { finger_id, x, y, .. }
                if self.finger == Some(finger_id) =>
            {
                self.finger = None;
                self.touch(touch(x, y), TouchPhase::End);
                self.point(touch(x, y), false);
            }
            Event::TextInput { ref text, .. } => self.events.push(egui::Event::Text(text.clone())),
            Event::KeyDown { scancode: Some(key), keycode, keymod, repeat, .. } => {
                state.has_no_keys = false;
                self.key((key, keycode), modifiers(keymod), repeat, state);
            }
            Event::GamepadButtonDown { button, .. } => {
                state.has_no_keys = true;
                state.press = match button {
                    Button::DPadUp => Some(Press::Up),
                    Button::DPadDown => Some(Press::Down),
                    Button::DPadLeft => Some(Press::Left),
                    Button::DPadRight => Some(Press::Right),
                    Button::South => Some(Press::Accept),
                    Button::East | Button::Start => Some(Press::Back),
                    _ => None,
                };
            }
            Event::GamepadAxisMotion {
                axis: axis @ (Axis::LeftX | Axis::LeftY), value, ..
            } => {
                let way = usize::from(axis == Axis::LeftY);
                let was_pushed = self.is_pushed[way];
                self.is_pushed[way] =
                    value.saturating_abs() > STICK_POINTS[usize::from(was_pushed)];
                if was_pushed || !self.is_pushed[way] {
                    return false;
                }
                let presses = [[Press::Left, Press::Right], [Press::Up, Press::Down]];
                state.press = Some(presses[way][usize::from(value > 0)]);
            }
            _ => return false,
        }
        true
    }

    /// A finger that was down as the last menu closed is never seen to lift.
    pub fn let_go(&mut self) {
        self.finger = None;
        self.point(Pos2::new(-1e4, -1e4), false);
        self.touch(Pos2::ZERO, TouchPhase::Cancel);
    }

    fn point(&mut self, pos: Pos2, pressed: bool) {
        self.press(PointerButton::Primary, pos, pressed);
    }

    fn press(&mut self, button: PointerButton, pos: Pos2, pressed: bool) {
        self.events.push(egui::Event::PointerMoved(pos));
        self.events.push(egui::Event::PointerButton {
            pos,
            button,
            pressed,
            modifiers: Modifiers::NONE,
        });
    }

    fn touch(&mut self, pos: Pos2, phase: TouchPhase) {
        let device_id = egui::TouchDeviceId(0);
        self.events.push(egui::Event::Touch {
            device_id,
            id: egui::TouchId(0),
            phase,
            pos,
            force: None,
        });
    }

    fn key(
        &mut self,
        (place, letter): (Scancode, Option<Keycode>),
        modifiers: Modifiers,
        repeat: bool,
        state: &mut State,
    ) {
        // AltGr, which types letters, is Ctrl and Alt on Windows.
        let shortcut = letter.filter(|_| modifiers.command && !modifiers.alt);
        state.press = match place {
            Scancode::Up => Some(Press::Up),
            Scancode::Tab if modifiers.shift => Some(Press::Up),
            Scancode::Down | Scancode::Tab => Some(Press::Down),
            Scancode::Left if !state.is_typing => Some(Press::Left),
            Scancode::Right if !state.is_typing => Some(Press::Right),
            Scancode::Return | Scancode::KpEnter if !repeat => Some(Press::Accept),
            Scancode::Space if !repeat && !state.is_typing => Some(Press::Accept),
            Scancode::Escape if !repeat => Some(Press::Back),
            _ => None,
        };
        let key = match (place, shortcut) {
            _ if !state.is_typing => return,
            (_, Some(Keycode::V)) => return state.wants_paste = true,
            (Scancode::Insert, _) if modifiers.shift => return state.wants_paste = true,
            (_, Some(Keycode::C)) => return self.events.push(egui::Event::Copy),
            (_, Some(Keycode::X)) => return self.events.push(egui::Event::Cut),
            (_, Some(Keycode::A)) => Key::A,
            (_, Some(Keycode::Z)) => Key::Z,
            (Scancode::Left, _) => Key::ArrowLeft,
            (Scancode::Right, _) => Key::ArrowRight,
            (Scancode::Home, _) => Key::Home,
            (Scancode::End, _) => Key::End,
            (Scancode::Backspace, _) => Key::Backspace,
            (Scancode::Delete, _) => Key::Delete,
            _ => return,
        };
        for pressed in [true, false] {
            self.events.push(egui::Event::Key {
                key,
                physical_key: None,
                pressed,
                repeat: false,
                modifiers,
            });
        }
    }
}
