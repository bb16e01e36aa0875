//! The flags with which the game and the bots join a server.

use anyhow::Result;
use schemas::Folder;

use crate::client::channel::Rebuff;
use crate::fetch::{CACHE_MEGABYTES, Needs, Sources};
use crate::joining::{Destination, OnNewKey};
use crate::net::keys::Password;
use crate::net::link::Conditions;
use crate::program::Refusal;

#[derive(clap::Args)]
#[command(next_help_heading = "Passwords, keys and levels")]
pub struct Visit {
    /// The game's password. Other users of this computer can see a flag, but not the variable
    #[arg(long, value_name = "TEXT", env = "HULKEN_PASSWORD", hide_env_values = true)]
    pub password: Option<String>,
    /// Accept the server's key, though it had another before
    #[arg(long)]
    trust_new_key: bool,
    /// How much room the levels that are fetched from servers may take
    #[arg(long, value_name = "N", env = "HULKEN_CACHE_MEGABYTES", default_value_t = CACHE_MEGABYTES)]
    cache_megabytes: u32,
}

impl Visit {
    pub fn destination(
        &self,
        typed: &str,
        port: u16,
        conditions: Conditions,
    ) -> Result<Destination> {
        Ok(Destination {
            password: self.password.as_deref().and_then(Password::new),
            on_new_key: if self.trust_new_key { OnNewKey::Trust } else { OnNewKey::Warn },
            conditions,
            ..Destination::find(typed, port)?
        })
    }

    pub fn sources(&self, own: Folder, needs: Needs) -> Sources {
        Sources { own, needs, cache_megabytes: self.cache_megabytes }
    }
}

/// Names the flag that would mend it, if there is one.
pub fn with_advice(error: anyhow::Error) -> anyhow::Error {
    let advice = match error.downcast_ref() {
        Some(Rebuff::NeedsPassword) => "Give --password, or set HULKEN_PASSWORD.".into(),
        Some(Rebuff::KeyChanged(key)) => format!(
            "No password was sent. If its owner says that the key is now {key}, join once with \
             --trust-new-key."
        ),
        _ => return error,
    };
    Refusal(format!("{error} {advice}")).into()
}
