//! A menu's rows. One has the focus, which up and down move, round and round. Each is known by its
//! label, so it keeps the focus while a list above it grows.

use std::ops::RangeInclusive;

use egui::text::{CCursor, CCursorRange, LayoutJob, TextWrapping};
use egui::{
    Align, Align2, Color32, FontId, Id, Layout, Mesh, Rect, Response, RichText, ScrollArea, Sense,
    Stroke, StrokeKind, TextEdit, Ui, UiBuilder, vec2,
};

use super::keyboard::{self, Keyboard};
use super::style::{self, AMBER, DIM, GREY, ROUNDING, WHITE};
use crate::app::bindings::Input;

/// In points. A row is tall enough for a finger.
const ROW_HEIGHT: f32 = 44.0;
const PADDING: f32 = 14.0;
const MARGIN: f32 = 28.0;
/// The share of a row's width that its label has.
const LABEL_SHARE: f32 = 0.42;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Press {
    Up,
    Down,
    Left,
    Right,
    Accept,
    Back,
}

/// Of the next key or button, for a binding.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Capture {
    #[default]
    Off,
    Waiting,
    /// With none, it was called off.
    Done(Option<Input>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    /// It has the window to itself.
    Front,
    /// Beside a game. A click on that goes back to it.
    Side,
}

/// What lasts from one pass to the next.
#[derive(Default)]
pub struct State {
    pub press: Option<Press>,
    pub capture: Capture,
    /// Whether a pad or a finger was used last.
    pub has_no_keys: bool,
    pub is_typing: bool,
    pub wants_paste: bool,
    /// The rows of the last pass.
    pub order: Vec<(Id, Rect)>,
    menu: String,
    /// With none, it is on the first.
    focus: Option<Id>,
    /// Where it was in the menus that were left.
    left_at: Vec<(String, Id)>,
    keyboard: Option<Keyboard>,
}

pub struct Rows<'a> {
    ui: &'a mut Ui,
    state: &'a mut State,
    /// Whether a press has just moved the focus.
    has_moved: bool,
}

/// A row of a list, with a second line and something at its right.
pub struct Entry<'a> {
    /// What it is known by.
    pub key: &'a str,
    pub title: &'a str,
    pub detail: &'a str,
    pub aside: &'a str,
    pub is_dim: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Field<'a> {
    pub hint: &'a str,
    pub is_secret: bool,
    /// Whether it is all that its menu asks, so that the keyboard's Done counts as Enter.
    pub is_all: bool,
    /// In letters.
    pub most: usize,
}

struct Row {
    id: Id,
    /// Within its padding.
    inner: Rect,
    response: Response,
    has_focus: bool,
}

impl State {
    pub fn is_on_focus(&self, point: egui::Pos2) -> bool {
        self.order.iter().any(|(id, rect)| Some(*id) == self.focus && rect.contains(point))
    }

    fn open(&mut self, menu: &str) {
        let left = std::mem::replace(&mut self.menu, menu.into());
        // The way back leads to the row that led away.
        let known = self.left_at.iter().position(|(name, _)| name == menu);
        let focus = known.and_then(|at| self.left_at.drain(at..).next()).map(|(_, id)| id);
        if let Some(id) = std::mem::replace(&mut self.focus, focus).filter(|_| known.is_none()) {
            self.left_at.push((left, id));
        }
        self.keyboard = None;
        self.order.clear();
    }

    fn move_focus(&mut self) -> bool {
        let count = self.order.len();
        let step = match self.press {
            _ if self.keyboard.is_some() || count == 0 => return false,
            Some(Press::Up) => count - 1,
            Some(Press::Down) => 1,
            _ => return false,
        };
        let at = self.order.iter().position(|(id, _)| Some(*id) == self.focus).unwrap_or(0);
        self.focus = Some(self.order[(at + step) % count].0);
        true
    }
}

fn backdrop(ui: &Ui) {
    let screen = ui.max_rect();
    let [top, bottom] = style::BACKDROP;
    let mut mesh = Mesh::default();
    mesh.colored_vertex(screen.left_top(), top);
    mesh.colored_vertex(screen.right_top(), top);
    mesh.colored_vertex(screen.left_bottom(), bottom);
    mesh.colored_vertex(screen.right_bottom(), bottom);
    mesh.add_triangle(0, 1, 2);
    mesh.add_triangle(1, 2, 3);
    ui.painter().add(mesh);
}

impl Rows<'_> {
    pub(super) fn show<T>(
        ui: &mut Ui,
        state: &mut State,
        (name, place): (&str, Place),
        menu: impl FnOnce(&mut Rows<'_>) -> Option<T>,
    ) -> Option<T> {
        if state.menu != name {
            state.open(name);
        }
        let has_moved = state.move_focus();
        let screen = ui.max_rect();
        let margin = MARGIN.min(screen.height() / 30.0);
        let column = if place == Place::Front {
            backdrop(ui);
            let room = screen.shrink2(vec2(margin, margin * 2.0));
            Rect::from_center_size(room.center(), vec2(room.width().min(700.0), room.height()))
        } else {
            let room = screen.shrink(margin);
            room.with_max_x(room.left() + room.width().min(500.0))
        };
        let is_beside = |at| !state.order.is_empty() && !column.contains(at);
        let click =
            ui.input(|it| it.pointer.press_origin().filter(|_| it.pointer.primary_pressed()));
        if place == Place::Side && click.is_some_and(is_beside) {
            state.press = Some(Press::Back);
        }
        state.order.clear();
        state.is_typing = false;

        let panel = egui::Frame::new().fill(style::PANEL).corner_radius(14).inner_margin(20);
        let result = panel.show(&mut ui.new_child(UiBuilder::new().max_rect(column)), |ui| {
            let area = ScrollArea::vertical().id_salt(name).auto_shrink([false, true]);
            area.show(ui, |ui| menu(&mut Rows { ui, state: &mut *state, has_moved })).inner
        });
        state.press = None;
        state.focus.take_if(|focus| state.order.iter().all(|(id, _)| id != focus));
        result.inner
    }

    fn take(&mut self, press: Press) -> bool {
        self.state.press.take_if(|it| *it == press).is_some()
    }

    /// Whether the player asks to go back. Call it after the rows, which come first.
    pub fn is_back(&mut self) -> bool {
        self.take(Press::Back)
    }

    pub fn title(&mut self, text: &str, size: f32) {
        self.ui.label(RichText::new(text).size(size).color(WHITE));
        self.ui.add_space(4.0);
    }

    pub fn heading(&mut self, text: &str) {
        self.ui.add_space(6.0);
        self.note(text, GREY);
    }

    pub fn note(&mut self, text: &str, colour: Color32) {
        self.ui.label(RichText::new(text).font(style::small_font()).color(colour));
    }

    pub fn progress(&mut self, share: f32) {
        let bar = egui::ProgressBar::new(share).fill(AMBER).desired_height(14.0);
        self.ui.add(bar);
        self.ui.add_space(4.0);
    }

    fn row(&mut self, key: &str, height: f32) -> Row {
        let id = Id::unique(key);
        let (_, rect) = self.ui.allocate_space(vec2(self.ui.available_width(), height));
        let response = self.ui.interact(rect, id.with(&self.state.menu), Sense::CLICK);
        let is_first = self.state.focus.is_none() && self.state.order.is_empty();
        if response.clicked() || is_first && self.state.press.is_some() {
            self.focus_on(id);
        }
        let has_focus = is_first || self.state.focus == Some(id);
        let is_top = self.state.order.is_empty();
        self.state.order.push((id, rect));
        if has_focus && self.has_moved {
            // With what stands above it.
            let shown =
                if is_top { rect.with_min_y(self.ui.min_rect().top()) } else { rect.expand(8.0) };
            self.ui.scroll_to_rect(shown, None);
        }
        let fill = style::ROW[if has_focus { 2 } else { usize::from(response.hovered()) }];
        let outline = if has_focus { Stroke::new(1.5, AMBER) } else { Stroke::NONE };
        self.ui.painter().rect(rect, ROUNDING, fill, outline, StrokeKind::Inside);
        Row { id, inner: rect.shrink2(vec2(PADDING, 6.0)), response, has_focus }
    }

    fn focus_on(&mut self, id: Id) {
        if self.state.focus.replace(id) != Some(id) {
            self.state.keyboard = None;
        }
    }

    fn is_pressed(&mut self, row: &Row) -> bool {
        row.response.clicked() || row.has_focus && self.take(Press::Accept)
    }

    /// -1 for left, and 1 for right.
    fn step(&mut self, row: &Row) -> i32 {
        match row.has_focus {
            true => i32::from(self.take(Press::Right)) - i32::from(self.take(Press::Left)),
            false => 0,
        }
    }

    /// One line, cut short if it does not fit.
    fn write(&self, (within, anchor): (Rect, Align2), text: &str, font: FontId, colour: Color32) {
        let mut job = LayoutJob::simple_singleline(text.into(), font, colour);
        job.wrap = TextWrapping::truncate_at_width(within.width());
        let galley = self.ui.painter().layout_job(job);
        let corner = anchor.align_size_within_rect(galley.size(), within).min;
        self.ui.painter().galley(corner, galley, colour);
    }

    /// Returns the room that the label leaves.
    fn label(&self, row: &Row, label: &str) -> Rect {
        let (left, right) = row.inner.split_left_right_at_fraction(LABEL_SHARE);
        let colour = if row.has_focus { AMBER } else { WHITE };
        self.write((left, Align2::LEFT_CENTER), label, style::font(), colour);
        right
    }

    pub fn button(&mut self, label: &str) -> bool {
        let row = self.row(label, ROW_HEIGHT);
        let colour = if row.has_focus { AMBER } else { WHITE };
        self.write((row.inner, Align2::LEFT_CENTER), label, style::font(), colour);
        self.is_pressed(&row)
    }

    /// The button that a menu is there for.
    pub fn main_button(&mut self, label: &str) -> bool {
        let row = self.row(label, ROW_HEIGHT);
        let face = row.response.rect.shrink(if row.has_focus { 4.0 } else { 0.0 });
        self.ui.painter().rect_filled(face, ROUNDING - 2.0, style::GOLD);
        self.write((row.inner, Align2::CENTER_CENTER), label, style::font(), WHITE);
        self.is_pressed(&row)
    }

    /// A button with a smaller text beside its label.
    pub fn explained(&mut self, label: &str, text: &str) -> bool {
        let row = self.row(label, ROW_HEIGHT);
        let room = self.label(&row, label);
        self.write((room, Align2::RIGHT_CENTER), text, style::small_font(), GREY);
        self.is_pressed(&row)
    }

    pub fn entry(&mut self, Entry { key, title, detail, aside, is_dim }: Entry<'_>) -> bool {
        let row = self.row(key, 62.0);
        let (left, right) = row.inner.split_left_right_at_fraction(0.72);
        let colour = if row.has_focus {
            AMBER
        } else if is_dim {
            DIM
        } else {
            WHITE
        };
        self.write((left, Align2::LEFT_TOP), title, style::font(), colour);
        self.write((row.inner, Align2::LEFT_BOTTOM), detail, style::small_font(), GREY);
        self.write((right, Align2::RIGHT_TOP), aside, style::small_font(), colour);
        self.is_pressed(&row)
    }

    /// Goes through `choices`, round and round, and returns whether `value` changed.
    pub fn choice<T: Clone + PartialEq>(
        &mut self,
        label: &str,
        (value, choices): (&mut T, &[T]),
        name: impl Fn(&T) -> String,
    ) -> bool {
        let row = self.row(label, ROW_HEIGHT);
        let room = self.label(&row, label);
        let arrows = if choices.len() > 1 { AMBER } else { DIM };
        self.write((room, Align2::LEFT_CENTER), "‹", FontId::proportional(32.0), arrows);
        self.write((room, Align2::RIGHT_CENTER), "›", FontId::proportional(32.0), arrows);
        let middle = room.shrink2(vec2(20.0, 0.0));
        self.write((middle, Align2::CENTER_CENTER), &name(value), style::font(), WHITE);
        let back = room.left() - 24.0..room.left() + room.width() / 3.0;
        let is_back = row.response.interact_pointer_pos().is_some_and(|at| back.contains(&at.x));
        let step = match self.is_pressed(&row) {
            true if is_back => -1,
            true => 1,
            false => self.step(&row),
        };
        if step == 0 || choices.is_empty() {
            return false;
        }
        let at = choices.iter().position(|it| it == value).unwrap_or(0) as i32;
        *value = choices[(at + step).rem_euclid(choices.len() as i32) as usize].clone();
        true
    }

    pub fn switch(&mut self, label: &str, is_on: &mut bool) {
        self.choice(label, (is_on, &[false, true]), |it| if *it { "On" } else { "Off" }.into());
    }

    pub fn slider(
        &mut self,
        label: &str,
        (value, range, step): (&mut f64, RangeInclusive<f64>, f64),
        name: impl Fn(f64) -> String,
    ) {
        let row = self.row(label, ROW_HEIGHT);
        let room = self.label(&row, label);
        *value = (*value + f64::from(self.step(&row)) * step).clamp(*range.start(), *range.end());
        let (rail, number) = room.split_left_right_at_x(room.right() - 62.0);
        let layout = Layout::left_to_right(Align::Center);
        let mut ui =
            self.ui.new_child(UiBuilder::new().id_salt(label).max_rect(rail).layout(layout));
        ui.spacing_mut().slider_width = rail.width();
        let slider = egui::Slider::new(value, range).clamping(egui::SliderClamping::Edits);
        if ui.add(slider.step_by(step).show_value(false).trailing_fill(true)).changed() {
            self.focus_on(row.id);
        }
        self.write((number, Align2::RIGHT_CENTER), &name(*value), style::font(), WHITE);
    }

    /// Returns whether the player is done with it. A pad, a finger or a click on its label gets a
    /// keyboard on the screen.
    pub fn field(&mut self, label: &str, text: &mut String, field: Field<'_>) -> bool {
        let mut row = self.row(label, ROW_HEIGHT);
        let room = self.label(&row, label);
        let id = row.id.with("text").with(&self.state.menu);
        self.ui.memory_mut(|memory| match row.has_focus {
            true if !memory.has_focus(id) => memory.request_focus(id),
            true => {}
            false => memory.surrender_focus(id),
        });
        let edit = TextEdit::singleline(text)
            .id(id)
            .password(field.is_secret)
            .char_limit(field.most)
            .hint_text(RichText::new(field.hint).font(style::small_font()).color(DIM))
            .align(Align2::LEFT_CENTER)
            .desired_width(f32::INFINITY);
        let mut ui = self.ui.new_child(UiBuilder::new().id_salt(label).max_rect(room));
        let response = ui.put(room, edit);
        if response.is_pointer_button_down_on()
            || response.secondary_clicked()
            || response.changed()
        {
            self.focus_on(row.id);
            row.has_focus = true;
        }
        self.state.is_typing |= row.has_focus;

        if let Some(keyboard) = self.state.keyboard.as_mut().filter(|_| row.has_focus) {
            let before = text.clone();
            let outcome = keyboard.show(self.ui, self.state.press.take(), (text, field.most));
            if *text != before
                && let Some(mut state) = TextEdit::load_state(self.ui.ctx(), id)
            {
                state
                    .cursor
                    .set_char_range(Some(CCursorRange::one(CCursor::new(text.chars().count()))));
                state.store(self.ui.ctx(), id);
            }
            self.state.wants_paste |= outcome == Some(keyboard::Outcome::Paste);
            if outcome.is_some_and(|it| it != keyboard::Outcome::Paste) {
                self.state.keyboard = None;
            }
            return field.is_all && outcome == Some(keyboard::Outcome::Done);
        }
        let is_accepted = row.has_focus && self.take(Press::Accept);
        self.state.wants_paste |= response.secondary_clicked();
        if row.response.clicked() || self.state.has_no_keys && (is_accepted || response.clicked()) {
            self.state.keyboard = Some(Keyboard::default());
            return false;
        }
        is_accepted
    }

    /// A button that then waits for a key or another button, and returns that.
    pub fn binding(&mut self, label: &str, bound: &str) -> Option<Input> {
        let row = self.row(label, ROW_HEIGHT);
        let room = self.label(&row, label);
        let mut input = None;
        let is_pressed = self.is_pressed(&row);
        match self.state.capture {
            Capture::Off if is_pressed => self.state.capture = Capture::Waiting,
            Capture::Done(done) if row.has_focus => {
                self.state.capture = Capture::Off;
                input = done;
            }
            _ => {}
        }
        let (text, colour) = match row.has_focus && self.state.capture == Capture::Waiting {
            true if self.state.has_no_keys => ("Press a button, or Start to keep it", AMBER),
            true => ("Press a key, or Escape to keep it", AMBER),
            false => (bound, GREY),
        };
        self.write((room, Align2::RIGHT_CENTER), text, style::small_font(), colour);
        input
    }
}
