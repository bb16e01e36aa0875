//! A keyboard on the screen, for those who have only a pad or a finger.

use egui::{Align2, Id, Rect, Sense, Stroke, StrokeKind, Ui, vec2};

use super::rows::Press;
use super::style::{self, AMBER, ROUNDING, WHITE};

/// Without Shift, and with it. Between them they have all of ASCII.
const LETTERS: [[&str; 4]; 2] = [
    ["1234567890.:", "qwertyuiop[]", "asdfghjkl;'-", "zxcvbnm,/=\\`"],
    ["!@#$%^&*()<>", "QWERTYUIOP{}", "ASDFGHJKL?\"_", "ZXCVBNM|+~.:"],
];
const COMMANDS: [&str; 6] = ["Shift", "Space", "Delete", "Clear", "Paste", "Done"];
const COLUMNS: usize = 12;
/// In points.
const KEY_HEIGHT: f32 = 42.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    Done,
    Closed,
    Paste,
}

#[derive(Default)]
pub struct Keyboard {
    row: usize,
    /// A command is two wide.
    column: usize,
    is_shifted: bool,
    has_been_shown: bool,
}

impl Keyboard {
    /// `most` is the text's length in letters.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        press: Option<Press>,
        (text, most): (&mut String, usize),
    ) -> Option<Outcome> {
        let letters = LETTERS[usize::from(self.is_shifted)];
        let count = letters.len() + 1;
        let width = |row: usize| if row < letters.len() { 1 } else { COLUMNS / COMMANDS.len() };
        match press {
            Some(Press::Up) => self.row = (self.row + count - 1) % count,
            Some(Press::Down) => self.row = (self.row + 1) % count,
            Some(Press::Left) => self.column = (self.column + COLUMNS - width(self.row)) % COLUMNS,
            Some(Press::Right) => self.column = (self.column + width(self.row)) % COLUMNS,
            Some(Press::Back) => return Some(Outcome::Closed),
            Some(Press::Accept) | None => {}
        }
        let (_, area) = ui.allocate_space(vec2(ui.available_width(), KEY_HEIGHT * count as f32));
        if !std::mem::replace(&mut self.has_been_shown, true) {
            ui.scroll_to_rect(area, None);
        }
        let mut chosen = None;
        for row in 0..count {
            let size = vec2(area.width() / COLUMNS as f32 * width(row) as f32, KEY_HEIGHT);
            for at in 0..COLUMNS / width(row) {
                let label = letters.get(row).map_or_else(|| COMMANDS[at], |keys| &keys[at..=at]);
                let key = Rect::from_min_size(area.min + size * vec2(at as f32, row as f32), size);
                let has_focus = (row, at) == (self.row, self.column / width(row));
                let response = ui.interact(key, Id::unique(("key", row, at)), Sense::CLICK);
                let (fill, outline) = match has_focus {
                    true => (style::ROW[2], Stroke::new(1.5, AMBER)),
                    false => (style::ROW[1], Stroke::NONE),
                };
                ui.painter().rect(key.shrink(2.0), ROUNDING, fill, outline, StrokeKind::Inside);
                ui.painter().text(key.center(), Align2::CENTER_CENTER, label, style::font(), WHITE);
                if response.clicked() || has_focus && press == Some(Press::Accept) {
                    chosen = Some((row, at * width(row), label));
                }
            }
        }
        let label;
        (self.row, self.column, label) = chosen?;
        match label {
            "Shift" => self.is_shifted ^= true,
            "Delete" => drop(text.pop()),
            "Clear" => text.clear(),
            "Paste" => return Some(Outcome::Paste),
            "Done" => return Some(Outcome::Done),
            _ if text.chars().count() >= most => {}
            "Space" => text.push(' '),
            letter => text.push_str(letter),
        }
        None
    }
}
