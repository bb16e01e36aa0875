//! The menu within a game. That goes on beside it, since others are playing.

use super::settings::{self, SettingsMenu};
use crate::app::gui::{GREY, Rows};
use crate::app::settings::Settings;

#[derive(Debug, PartialEq)]
pub enum PauseChoice {
    Resume,
    /// To the front menus.
    Leave,
    Quit,
}

#[derive(Default)]
pub struct Pause {
    settings: Option<SettingsMenu>,
}

impl Pause {
    pub fn name(&self) -> &'static str {
        self.settings.as_ref().map_or("pause", SettingsMenu::name)
    }

    /// `invitation` says where friends find a game that is hosted.
    pub fn show(
        &mut self,
        rows: &mut Rows<'_>,
        settings: &mut Settings,
        (can_leave, invitation): (bool, Option<&str>),
    ) -> Option<PauseChoice> {
        if let Some(menu) = &mut self.settings {
            if menu.show(rows, settings) {
                self.settings = None;
            }
            return None;
        }
        let mut choice = rows.button("Resume").then_some(PauseChoice::Resume);
        settings::aim(rows, settings);
        settings::volume(rows, "Volume", &mut settings.volume);
        if rows.button("More settings") {
            self.settings = Some(SettingsMenu::default());
        }
        if can_leave && rows.button("Leave the game") {
            choice = Some(PauseChoice::Leave);
        }
        if rows.button("Quit") {
            choice = Some(PauseChoice::Quit);
        }
        if let Some(invitation) = invitation {
            rows.note(invitation, GREY);
        }
        choice.or(rows.is_back().then_some(PauseChoice::Resume))
    }
}
