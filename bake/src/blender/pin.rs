//! `blender.pin`: which versions of Blender a project bakes with.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::version::Version;

#[derive(Clone, Debug, Default)]
pub struct Pin {
    pub file: Option<PathBuf>,
    /// What a version must start with: two or three numbers, or none.
    numbers: Vec<u32>,
}

impl Pin {
    pub const FILE: &str = "blender.pin";

    pub fn around(folder: &Path) -> Result<Self> {
        let Some(file) =
            folder.ancestors().map(|each| each.join(Self::FILE)).find(|each| each.is_file())
        else {
            return Ok(Self::default());
        };
        let pin = schemas::text::read(&file)
            .map_err(anyhow::Error::from)
            .and_then(|text| Self::parse(&text));
        Ok(Self {
            numbers: pin.with_context(|| file.display().to_string())?.numbers,
            file: Some(file),
        })
    }

    fn parse(text: &str) -> Result<Self> {
        let text = text.trim();
        let numbers: Option<Vec<u32>> = text.split('.').map(|part| part.parse().ok()).collect();
        let [major, minor] = Version::OLDEST.series();
        let numbers =
            numbers.filter(|numbers| matches!(numbers.len(), 2 | 3)).with_context(|| {
                format!(
                    "{text:?} is not a version. Write one such as {major}.{minor} or {}.",
                    Version::OLDEST
                )
            })?;
        let pin = Self { file: None, numbers };
        ensure!(pin.least() >= Version::OLDEST, "hulken needs {}, not {text}", Self::default());
        Ok(pin)
    }

    pub fn accepts(&self, version: Version) -> bool {
        version >= Version::OLDEST && version.0.starts_with(&self.numbers)
    }

    /// The first version that it accepts, which is the one to install.
    pub fn least(&self) -> Version {
        match self.numbers[..] {
            [major, minor] => Version([major, minor, 0]),
            [major, minor, patch] => Version([major, minor, patch]),
            _ => Version::OLDEST,
        }
    }
}

impl fmt::Display for Pin {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor] = self.least().series();
        match self.numbers.len() {
            0 => write!(out, "Blender {major}.{minor} or later")?,
            2 => write!(out, "Blender {major}.{minor}")?,
            _ => write!(out, "Blender {}", self.least())?,
        }
        if let Some(file) = &self.file {
            write!(out, " ({})", file.display())?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pin_takes_as_much_as_it_leaves_unsaid() {
        let versions = [[5, 1, 9], [5, 2, 0], [5, 2, 3], [5, 20, 0], [6, 0, 0]];
        let taken = |pin: Pin| versions.map(|version| pin.accepts(Version(version)));
        assert_eq!(taken(Pin::parse("5.2.0\n").unwrap()), [false, true, false, false, false]);
        assert_eq!(taken(Pin::parse(" 5.2").unwrap()), [false, true, true, false, false]);
        assert_eq!(taken(Pin::default()), [false, true, true, true, true]);
        assert!(["five", "5", "4.5", ""].iter().all(|text| Pin::parse(text).is_err()));
    }
}
