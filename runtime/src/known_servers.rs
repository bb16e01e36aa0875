//! The servers that this user has met, and the key that each had: `servers.toml`, in the configuration
//! folder.

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::net::keys::PublicKey;
use crate::user_files;

const FILE: &str = "servers.toml";
/// Past this many, those that only bots have met are forgotten first.
const MOST: usize = 1000;

/// The most recent first.
#[derive(Serialize, Deserialize, Default)]
pub struct KnownServers {
    #[serde(default)]
    server: Vec<Known>,
}

#[derive(Serialize, Deserialize)]
struct Known {
    /// As it was typed, with its port.
    address: String,
    key: String,
    /// Whether a person has joined it.
    #[serde(default)]
    played: bool,
}

impl KnownServers {
    pub fn load() -> Result<Self> {
        let path = user_files::config(FILE)?;
        let read = || match schemas::text::read(&path) {
            Err(_) if !path.exists() => Ok(Self::default()),
            text => anyhow::Ok(toml::from_str(&text?)?),
        };
        read().with_context(|| format!("cannot read {}", path.display()))
    }

    pub fn key_of(&self, address: &str) -> Result<Option<PublicKey>> {
        let Some(known) = self.server.iter().find(|it| it.address == address) else {
            return Ok(None);
        };
        let key = known.key.trim().parse().ok();
        key.map(Some).with_context(|| format!("the key of {address} in {FILE} is not a key"))
    }

    #[cfg(feature = "app")]
    pub fn recent(&self) -> impl Iterator<Item = &str> {
        self.server.iter().filter(|it| it.played).map(|it| it.address.as_str())
    }

    /// A file that cannot be read is never written over.
    pub fn remember(address: &str, key: PublicKey, played: bool) -> Result<()> {
        let Self { server: mut all } = Self::load()?;
        let earlier = all.iter().position(|it| it.address == address).map(|at| all.remove(at));
        let played = played || earlier.is_some_and(|it| it.played);
        if all.len() >= MOST {
            all.remove(all.iter().rposition(|it| !it.played).unwrap_or(all.len() - 1));
        }
        all.insert(0, Known { address: address.into(), key: key.to_string(), played });
        user_files::write(&user_files::config(FILE)?, &toml::to_string(&Self { server: all })?)
    }
}
