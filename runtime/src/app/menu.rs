//! The pause menu. The game goes on behind it, since others are playing.

use glam::{Vec2, vec2};
use sdl3::event::Event;
use sdl3::gamepad::Button;
use sdl3::keyboard::Scancode;

use super::hud::{self, AMBER, FAINT, SHADE, Screen, WHITE};
use super::settings::{FRAME_CAPS, QualitySetting, Settings};

#[derive(Clone, Copy)]
enum Row {
    Resume,
    Sensitivity,
    FieldOfView,
    Volume,
    FullScreen,
    Quality,
    Vsync,
    FrameCap,
    Quit,
}

const ROWS: [(Row, &str); 9] = [
    (Row::Resume, "Resume"),
    (Row::Sensitivity, "Sensitivity"),
    (Row::FieldOfView, "Field of view"),
    (Row::Volume, "Volume"),
    (Row::FullScreen, "Full screen"),
    (Row::Quality, "Quality"),
    (Row::Vsync, "Vsync"),
    (Row::FrameCap, "Frame cap"),
    (Row::Quit, "Quit"),
];
/// The menu's top left corner. It is off centre, so that a click in the middle resumes the game.
const CORNER: Vec2 = vec2(40.0, 166.0);
const ROW: Vec2 = vec2(360.0, 48.0);
/// The X of a row's minus button, in HUD units from the row's left edge.
const LESS: f32 = 200.0;
/// The X of a row's plus button, in HUD units from the row's left edge.
const MORE: f32 = 330.0;

#[derive(Default)]
pub struct Menu {
    row: usize,
}

#[derive(Debug, PartialEq)]
pub enum Choice {
    Resume,
    Quit,
}

impl Row {
    /// Whether it has a minus and a plus button.
    fn has_steps(self) -> bool {
        !matches!(self, Self::Resume | Self::FullScreen | Self::Vsync | Self::Quit)
    }

    fn value(self, settings: &Settings) -> String {
        let switch = |on: bool| if on { "On" } else { "Off" }.to_owned();
        match self {
            Self::Resume | Self::Quit => String::new(),
            Self::Sensitivity => format!("{:.1}", settings.sensitivity),
            Self::FieldOfView => format!("{}°", settings.field_of_view),
            Self::Volume => format!("{:.0}%", settings.volume * 100.0),
            Self::FullScreen => switch(settings.full_screen),
            Self::Quality => format!("{:?}", settings.quality),
            Self::Vsync => switch(settings.vsync),
            Self::FrameCap if settings.frame_cap == 0 => switch(false),
            Self::FrameCap => settings.frame_cap.to_string(),
        }
    }
}

/// The choice that is `step` places from the one at `at`, round the ends.
fn stepped<T: Copy>(choices: &[T], at: usize, step: f64) -> T {
    choices[(at + choices.len()).saturating_add_signed(step as isize) % choices.len()]
}

impl Menu {
    /// `screen` is in pixels, and `density` is pixels per unit of pointer coordinates.
    pub fn handle(
        &mut self,
        event: &Event,
        screen: Vec2,
        density: f32,
        settings: &mut Settings,
    ) -> Option<Choice> {
        use {Event::GamepadButtonDown as Pad, Event::KeyDown as Key};
        let (down, step) =
            match *event {
                Key { scancode: Some(Scancode::Escape), repeat: false, .. }
                | Pad { button: Button::Start | Button::East, .. } => return Some(Choice::Resume),
                Key { scancode: Some(Scancode::Up), .. } | Pad { button: Button::DPadUp, .. } => {
                    (ROWS.len() - 1, None)
                }
                Key { scancode: Some(Scancode::Down), .. }
                | Pad { button: Button::DPadDown, .. } => (1, None),
                Key { scancode: Some(Scancode::Left), .. }
                | Pad { button: Button::DPadLeft, .. } => (0, Some(-1.0)),
                Key { scancode: Some(Scancode::Right), .. }
                | Pad { button: Button::DPadRight, .. } => (0, Some(1.0)),
                Key { scancode: Some(Scancode::Return), .. }
                | Pad { button: Button::South, .. } => (0, Some(0.0)),
                Event::MouseButtonDown { x, y, .. } => {
                    return self.click(hud::in_units(vec2(x, y) * density, screen), settings);
                }
                Event::FingerDown { x, y, .. } => {
                    return self.click(hud::in_units(vec2(x, y) * screen, screen), settings);
                }
                _ => return None,
            };
        self.row = (self.row + down) % ROWS.len();
        self.act(step?, settings)
    }

    fn click(&mut self, at: Vec2, settings: &mut Settings) -> Option<Choice> {
        let within = at - CORNER;
        if within.min_element() < 0.0 || within.x > ROW.x || within.y >= ROW.y * ROWS.len() as f32 {
            return Some(Choice::Resume);
        }
        self.row = (within.y / ROW.y) as usize;
        let near = |across: f32| {
            f64::from((within.x - across).abs() < 30.0 && ROWS[self.row].0.has_steps())
        };
        self.act(near(MORE) - near(LESS), settings)
    }

    /// `step` is -1 to decrease the row's setting, 1 to increase it, or 0 for a plain press.
    fn act(&self, step: f64, settings: &mut Settings) -> Option<Choice> {
        match ROWS[self.row].0 {
            Row::Resume => return (step == 0.0).then_some(Choice::Resume),
            Row::Sensitivity => settings.sensitivity += 0.1 * step,
            Row::FieldOfView => settings.field_of_view += 5.0 * step,
            Row::Volume => settings.volume += 0.1 * step,
            Row::FullScreen => settings.full_screen ^= true,
            Row::Quality => {
                settings.quality = stepped(&QualitySetting::ALL, settings.quality as usize, step);
            }
            Row::Vsync => settings.vsync ^= true,
            Row::FrameCap => {
                // The file may hold a cap that is none of the choices.
                let at = FRAME_CAPS.iter().rposition(|cap| *cap <= settings.frame_cap);
                settings.frame_cap = stepped(&FRAME_CAPS, at.unwrap_or(0), step);
            }
            Row::Quit => return (step == 0.0).then_some(Choice::Quit),
        }
        *settings = settings.clone().clamped();
        None
    }

    pub fn draw(&self, screen: &mut Screen<'_>, settings: &Settings) {
        screen.panel(
            [CORNER - 12.0, CORNER + ROW * vec2(1.0, ROWS.len() as f32) + 12.0],
            12.0,
            SHADE,
        );
        for (row, (kind, label)) in ROWS.iter().enumerate() {
            let start = CORNER + Vec2::Y * ROW.y * row as f32;
            let colour = if row == self.row { AMBER } else { WHITE };
            screen.text([start + Vec2::X * 12.0, start + ROW], vec2(0.0, 0.5), 22.0, colour, label);
            let mut centred = |across: f32, text: &str, button: bool| {
                let centre = start + vec2(across, ROW.y / 2.0);
                if button {
                    screen.disc(centre, 16.0, FAINT);
                }
                screen.text([centre - 50.0, centre + 50.0], Vec2::splat(0.5), 22.0, colour, text);
            };
            centred((LESS + MORE) / 2.0, &kind.value(settings), false);
            if kind.has_steps() {
                centred(LESS, "−", true);
                centred(MORE, "+", true);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SCREEN: Vec2 = vec2(1600.0, 1000.0);

    fn after(events: impl IntoIterator<Item = Event>) -> (Settings, Vec<Choice>) {
        let mut menu = Menu::default();
        let mut settings = Settings::default();
        let handle = |event| menu.handle(&event, SCREEN, 1.0, &mut settings);
        let choices = events.into_iter().filter_map(handle).collect();
        (settings, choices)
    }

    #[test]
    fn a_gamepad_changes_a_setting_and_quits() {
        use Button::{DPadDown, DPadRight, DPadUp, South};
        let which = sdl3::sys::joystick::SDL_JoystickID(1).into();
        let presses = [DPadDown, DPadDown, DPadRight, DPadUp, DPadUp, DPadUp, South];
        let (settings, choices) =
            after(presses.map(|button| Event::GamepadButtonDown { timestamp: 0, which, button }));
        assert_eq!((settings.field_of_view, choices), (75.0, vec![Choice::Quit]));
    }

    #[test]
    fn a_finger_changes_a_setting_and_resumes_beside_the_menu() {
        let tap = |(across, row): (f32, f32)| {
            let at = (CORNER + vec2(across, (row + 0.5) * ROW.y)) / hud::in_units(SCREEN, SCREEN);
            let Vec2 { x, y } = at;
            Event::FingerDown {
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
        let (settings, choices) = after([(LESS, 3.0), (50.0, 4.0), (ROW.x + 50.0, 5.0)].map(tap));
        assert_eq!((settings.volume, settings.full_screen), (0.6, true));
        assert_eq!(choices, [Choice::Resume]);
    }
}
