//! The player's settings, kept in `settings.toml` in the user's configuration folder.

use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::bindings::{Bindings, Changes};
use crate::background::Background;
use crate::render::Quality;
use crate::{log, user_files};

pub const SENSITIVITIES: RangeInclusive<f64> = 0.1..=5.0;
pub const FIELDS_OF_VIEW: RangeInclusive<f64> = 40.0..=110.0;
pub const VOLUMES: RangeInclusive<f64> = 0.0..=1.0;
/// In frames a second. Zero is no cap.
pub const FRAME_CAPS: [u32; 7] = [0, 30, 60, 90, 120, 144, 240];
/// A lower cap than this would make the menu hard to use, in frames a second.
const LEAST_FRAME_CAP: u32 = 10;

#[derive(clap::ValueEnum, Serialize, Deserialize, Clone, Copy, Debug, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum QualitySetting {
    /// By the kind of GPU.
    #[value(skip)]
    Auto,
    Low,
    Medium,
    High,
}

impl QualitySetting {
    pub const ALL: [Self; 4] = [Self::Auto, Self::Low, Self::Medium, Self::High];

    /// `None` if it depends on the GPU.
    pub fn fixed(self) -> Option<Quality> {
        match self {
            Self::Auto => None,
            Self::Low => Some(Quality::LOW),
            Self::Medium => Some(Quality::MEDIUM),
            Self::High => Some(Quality::HIGH),
        }
    }

    pub fn on(self, adapter: &wgpu::AdapterInfo) -> Quality {
        self.fixed().unwrap_or_else(|| Quality::for_adapter(adapter))
    }
}

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
#[serde(default)]
pub struct Settings {
    /// What the others see the player as.
    pub name: String,
    pub sensitivity: f64,
    /// Vertical, in degrees.
    pub field_of_view: f64,
    pub volume: f64,
    /// Shares of that: for shots, steps and cues, and for the level's own Speakers.
    pub effects_volume: f64,
    pub ambience_volume: f64,
    pub full_screen: bool,
    pub quality: QualitySetting,
    pub vsync: bool,
    /// In frames a second. Zero is no cap.
    pub frame_cap: u32,
    #[serde(skip_serializing_if = "Changes::is_empty")]
    pub keys: Changes,
    /// Keys that another version of the game wrote. They are preserved on saving.
    #[serde(flatten)]
    unknown: toml::Table,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            name: String::new(),
            sensitivity: 1.0,
            field_of_view: 70.0,
            volume: 0.7,
            effects_volume: 1.0,
            ambience_volume: 1.0,
            full_screen: false,
            quality: QualitySetting::Auto,
            vsync: true,
            frame_cap: 0,
            keys: Changes::new(),
            unknown: toml::Table::new(),
        }
    }
}

impl Settings {
    pub fn load(path: &Path) -> Result<Self> {
        if !path.exists() {
            return Ok(Self::default());
        }
        let read = || anyhow::Ok(toml::from_str::<Self>(&schemas::text::read(path)?)?);
        Ok(read().with_context(|| format!("cannot read {}", path.display()))?.clamped())
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        user_files::write(path, &toml::to_string(self)?)
    }

    /// Clamps each number to its range, and rounds it to two decimals.
    pub fn clamped(mut self) -> Self {
        for (value, range) in [
            (&mut self.sensitivity, SENSITIVITIES),
            (&mut self.field_of_view, FIELDS_OF_VIEW),
            (&mut self.volume, VOLUMES),
            (&mut self.effects_volume, VOLUMES),
            (&mut self.ambience_volume, VOLUMES),
        ] {
            *value = (value.max(*range.start()).min(*range.end()) * 100.0).round() / 100.0;
        }
        if self.frame_cap > 0 {
            self.frame_cap = self.frame_cap.max(LEAST_FRAME_CAP);
        }
        self
    }
}

/// Saves settings on a thread of its own, since a save waits for the disk. Dropping it waits for the
/// last save.
#[derive(Default)]
pub struct Saver(Option<Background<Settings>>);

impl Saver {
    /// The player's settings, and what saves them. A file that cannot be read is never written over.
    pub fn open() -> (Settings, Self) {
        let Ok(file) = user_files::config("settings.toml") else { return Default::default() };
        let settings = match Settings::load(&file) {
            Ok(settings) => settings,
            Err(error) => {
                log::post(format_args!("Using the default settings: {error:#}"));
                return Default::default();
            }
        };
        for fault in Bindings::faults(&settings.keys) {
            log::post(format_args!("{}: under [keys], {fault}", file.display()));
        }
        let thread = Background::<Settings>::spawn(move |changes| {
            while let Ok(changed) = changes.recv() {
                if let Err(error) = changes.try_iter().last().unwrap_or(changed).save(&file) {
                    log::post(format_args!("{error:#}"));
                }
            }
        });
        (settings, Self(Some(thread)))
    }

    pub fn save(&self, settings: &Settings) {
        if let Some(thread) = &self.0 {
            thread.send(settings.clone());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_from_any_editor_or_version_is_read_and_kept_whole() {
        let path =
            std::env::temp_dir().join(format!("hulken-settings-{}.toml", std::process::id()));
        std::fs::write(&path, "\u{feff}  field_of_view=900\r\nvolume = nan\r\nlater = 'kept'\r\n")
            .unwrap();
        let settings = Settings::load(&path).unwrap();
        assert_eq!(
            (settings.field_of_view, settings.volume, settings.sensitivity),
            (110.0, 0.0, 1.0)
        );
        settings.save(&path).unwrap();
        assert!(
            Settings::load(&path).unwrap() == settings && settings.unknown.contains_key("later")
        );
        std::fs::remove_file(path).unwrap();
    }
}
