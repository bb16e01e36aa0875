//! The player's settings, kept in `settings.toml` in the user's configuration folder.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

pub const SENSITIVITIES: RangeInclusive<f64> = 0.1..=5.0;
pub const FIELDS_OF_VIEW: RangeInclusive<f64> = 40.0..=110.0;
pub const VOLUMES: RangeInclusive<f64> = 0.0..=1.0;

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
#[serde(default)]
pub struct Settings {
    pub sensitivity: f64,
    /// Vertical, in degrees.
    pub field_of_view: f64,
    pub volume: f64,
    pub full_screen: bool,
    /// Keys that another version of the game wrote. They are preserved on saving.
    #[serde(flatten)]
    unknown: toml::Table,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            sensitivity: 1.0,
            field_of_view: 70.0,
            volume: 0.7,
            full_screen: false,
            unknown: toml::Table::new(),
        }
    }
}

impl Settings {
    pub fn path() -> Option<PathBuf> {
        Some(dirs::config_dir()?.join("hulken").join("settings.toml"))
    }

    pub fn load(path: &Path) -> Result<Self> {
        if !path.exists() {
            return Ok(Self::default());
        }
        let read = || anyhow::Ok(toml::from_str::<Self>(&schemas::text::read(path)?)?);
        Ok(read().with_context(|| format!("cannot read {}", path.display()))?.clamped())
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        let write = || {
            std::fs::create_dir_all(path.parent().unwrap_or(path))?;
            anyhow::Ok(schemas::folder::replace(path, toml::to_string(self)?.as_bytes())?)
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }

    /// Clamps each number to its range, and rounds it to two decimals.
    pub fn clamped(mut self) -> Self {
        for (value, range) in [
            (&mut self.sensitivity, SENSITIVITIES),
            (&mut self.field_of_view, FIELDS_OF_VIEW),
            (&mut self.volume, VOLUMES),
        ] {
            *value = (value.max(*range.start()).min(*range.end()) * 100.0).round() / 100.0;
        }
        self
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
