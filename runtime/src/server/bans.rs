//! The addresses that may not join, and the file that keeps them: one on each line, and after a `#`
//! any note.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::path::Path;

use anyhow::{Context, Result};

use super::rate_limit::network_of;

/// Each with its note.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bans(BTreeMap<IpAddr, String>);

impl Bans {
    pub fn parse(text: &str) -> Result<Self> {
        let mut bans = Self::default();
        for (line, number) in text.lines().zip(1..) {
            let (address, note) = line.split_once('#').unwrap_or((line, ""));
            let address = address.trim();
            if !address.is_empty() {
                let address = address.parse().ok().with_context(|| {
                    format!("line {number}: {address:?} is not an address, such as 203.0.113.7")
                })?;
                bans.add(address, note.trim());
            }
        }
        Ok(bans)
    }

    /// With no such file, nobody is banned.
    pub(crate) fn load(path: &Path) -> Result<Self> {
        let bans = match schemas::text::read(path) {
            Err(_) if !path.exists() => return Ok(Self::default()),
            text => text.map_err(Into::into).and_then(|text| Self::parse(&text)),
        };
        bans.with_context(|| format!("cannot read the bans in {}", path.display()))
    }

    /// Bans an address in the file with that note, or with none lifts its ban. All its other lines stay.
    pub fn edit(path: &Path, address: IpAddr, note: Option<&str>) -> Result<()> {
        let text = if path.exists() { schemas::text::read(path)? } else { String::new() };
        let is_kept = |line: &&str| Self::parse(line).ok().is_none_or(|it| !it.contains(address));
        let kept = String::from_iter(text.lines().filter(is_kept).flat_map(|line| [line, "\n"]));
        let mut added = Self::default();
        if let Some(note) = note {
            added.add(address, note);
        }
        crate::user_files::write(path, &(kept + &added.lines()))
    }

    pub fn lines(&self) -> String {
        self.0.iter().map(|(address, note)| format!("{address}  # {note}\n")).collect()
    }

    pub fn contains(&self, address: IpAddr) -> bool {
        self.0.contains_key(&network_of(address))
    }

    pub fn add(&mut self, address: IpAddr, note: &str) {
        self.0.insert(network_of(address), crate::net::tidy(note, usize::MAX));
    }

    /// Returns whether it was banned.
    pub fn remove(&mut self, address: IpAddr) -> bool {
        self.0.remove(&network_of(address)).is_some()
    }
}
