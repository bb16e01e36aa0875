//! Settings, and the keys' page within them.

use super::TITLE;
use crate::app::bindings::{ACTIONS, Bindings, Input};
use crate::app::gui::{Field, Rows};
use crate::app::settings::{
    FIELDS_OF_VIEW, FRAME_CAPS, QualitySetting, SENSITIVITIES, Settings, VOLUMES,
};
use crate::net::MAX_NAME;

#[derive(Default)]
pub struct SettingsMenu {
    shows_keys: bool,
}

/// Returns whether the player is done with it.
pub fn name(rows: &mut Rows<'_>, settings: &mut Settings) -> bool {
    let field = Field { hint: "Player", most: MAX_NAME, ..Field::default() };
    rows.field("Your name", &mut settings.name, field)
}

pub fn aim(rows: &mut Rows<'_>, settings: &mut Settings) {
    rows.slider("Sensitivity", (&mut settings.sensitivity, SENSITIVITIES, 0.1), |it| {
        format!("{it:.1}")
    });
    let field_of_view = (&mut settings.field_of_view, FIELDS_OF_VIEW, 5.0);
    rows.slider("Field of view", field_of_view, |it| format!("{it:.0}°"));
}

pub fn volume(rows: &mut Rows<'_>, label: &str, volume: &mut f64) {
    rows.slider(label, (volume, VOLUMES, 0.05), |it| format!("{:.0}%", it * 100.0));
}

impl SettingsMenu {
    pub fn name(&self) -> &'static str {
        if self.shows_keys { "keys" } else { "settings" }
    }

    /// Returns whether it is closed.
    pub fn show(&mut self, rows: &mut Rows<'_>, settings: &mut Settings) -> bool {
        if self.shows_keys {
            keys(rows, settings);
            self.shows_keys = !(rows.button("Back") | rows.is_back());
            return false;
        }
        rows.title("Settings", TITLE);
        self.shows_keys = rows.button("Keys and buttons");
        aim(rows, settings);
        name(rows, settings);

        rows.heading("Display");
        rows.switch("Full screen", &mut settings.full_screen);
        rows.choice("Quality", (&mut settings.quality, &QualitySetting::ALL), |it| {
            format!("{it:?}")
        });
        rows.switch("Vsync", &mut settings.vsync);
        let cap = |cap: &u32| if *cap == 0 { "Off".into() } else { cap.to_string() };
        rows.choice("Frame cap", (&mut settings.frame_cap, &FRAME_CAPS), cap);

        rows.heading("Sound");
        volume(rows, "Volume", &mut settings.volume);
        volume(rows, "Effects", &mut settings.effects_volume);
        volume(rows, "Ambience", &mut settings.ambience_volume);
        rows.button("Back") | rows.is_back()
    }
}

fn keys(rows: &mut Rows<'_>, settings: &mut Settings) {
    rows.title("Keys and buttons", TITLE);
    let bindings = Bindings::new(&settings.keys);
    for (action, _, label, _) in ACTIONS {
        let names = Vec::from_iter(bindings.inputs(action).filter_map(Input::name));
        let bound = if names.is_empty() { "Nothing".into() } else { names.join(",  ") };
        if let Some(input) = rows.binding(label, &bound) {
            Bindings::rebind(&mut settings.keys, action, input);
        }
    }
    if rows.button("Put all back as they were") {
        settings.keys.clear();
    }
}
