//! Getting into another's game: a session with a server whose key is as remembered, and then its level.

use std::net::SocketAddr;

use anyhow::Result;

use crate::client::channel::{Channel, Credentials, Rebuff};
use crate::client::uplink::Uplink;
use crate::client::{Ended, OTHER_GAME};
use crate::fetch::{Fetcher, Needs, Sources};
use crate::following::Following;
use crate::game::systems::Systems;
use crate::known_servers::KnownServers;
use crate::log;
use crate::net::keys::{Password, PublicKey};
use crate::net::link::Conditions;
use crate::net::socket;

/// What is done when a server's key is not the one that is remembered.
#[derive(Clone, Copy, PartialEq)]
pub enum OnNewKey {
    /// It is an error.
    #[cfg_attr(not(feature = "app"), expect(dead_code, reason = "only the menus ask"))]
    Ask,
    /// The same if a password would be sent. Otherwise the log is told, and the old key is kept.
    Warn,
    Trust,
    /// As `Ask`, unless it is this one.
    #[cfg_attr(not(feature = "app"), expect(dead_code, reason = "only the menus ask"))]
    TrustOnly(PublicKey),
}

#[derive(Clone)]
pub struct Destination {
    /// What it is remembered as.
    pub label: String,
    pub address: SocketAddr,
    pub password: Option<Password>,
    pub on_new_key: OnNewKey,
    pub conditions: Conditions,
}

pub struct Joining {
    pub uplink: Uplink,
    pub fetcher: Fetcher,
    /// A sentence for the player, if the server's key has changed and it joins all the same.
    pub warning: Option<String>,
    destination: Destination,
    signature: i32,
    is_person: bool,
    has_remembered: bool,
}

impl Destination {
    /// It may wait for a name server. `port` is for a text that has none.
    pub fn find(typed: &str, port: u16) -> Result<Self> {
        let typed = socket::cleaned(typed);
        let address = socket::resolve(&typed, port)?;
        let is_name = !typed.contains('[') && typed.matches(':').count() < 2;
        let host = typed.split(':').next().filter(|_| is_name);
        let label = host.map(|host| format!("{}:{}", host.to_lowercase(), address.port()));
        Ok(Self { label: label.unwrap_or(address.to_string()), ..Self::at(address) })
    }

    pub fn at(address: SocketAddr) -> Self {
        Self {
            label: address.to_string(),
            address,
            password: None,
            on_new_key: OnNewKey::Warn,
            conditions: Conditions::default(),
        }
    }
}

impl Joining {
    pub fn start(destination: Destination, sources: Sources, systems: &Systems) -> Result<Self> {
        let remembered = KnownServers::load().and_then(|known| known.key_of(&destination.label));
        let key = match (destination.on_new_key, remembered) {
            (OnNewKey::Trust, _) => None,
            (OnNewKey::TrustOnly(key), _) => Some(key),
            (_, Ok(key)) => key,
            (_, Err(error)) if destination.password.is_some() => return Err(error),
            (_, Err(error)) => {
                log::post(format_args!("The server's key is not checked: {error:#}"));
                None
            }
        };
        let credentials = Credentials { password: destination.password.clone(), key };
        Ok(Self {
            uplink: Uplink::open(destination.address, credentials, destination.conditions, 0)?,
            is_person: sources.needs == Needs::Everything,
            fetcher: Fetcher::spawn(sources),
            warning: None,
            destination,
            signature: systems.signature(),
            has_remembered: false,
        })
    }

    /// Call it often, until it returns true. [`Self::finish`] then has the level.
    pub fn poll(&mut self) -> Result<bool> {
        self.uplink.receive();
        self.uplink.send();
        if let Some(&Rebuff::KeyChanged(key)) = self.uplink.channel.rebuff() {
            return self.meet_new_key(key).map(|()| false);
        }
        self.remember();
        let channel = &self.uplink.channel;
        if let Some(why) = channel.rebuff() {
            return Err(why.clone().into());
        } else if channel.offer().is_some_and(|(_, offer)| offer.signature != self.signature) {
            return Err(Rebuff::Ended(Ended::Refused(OTHER_GAME.into())).into());
        }
        self.fetcher.follow(&self.uplink)?;
        Ok(self.fetcher.current.is_some())
    }

    fn meet_new_key(&mut self, key: PublicKey) -> Result<()> {
        let Destination { label, password, on_new_key, .. } = &self.destination;
        let rebuff = Rebuff::KeyChanged(key);
        if *on_new_key != OnNewKey::Warn || password.is_some() || self.warning.is_some() {
            return Err(rebuff.into());
        }
        let warning =
            format!("Warning: {label}: {rebuff} To accept it, join once with --trust-new-key.");
        log::post(format_args!("{warning} It is now {key}"));
        self.warning = Some(warning);
        self.uplink.channel = Channel::new(Credentials { password: None, key: Some(key) });
        Ok(())
    }

    /// A key counts from the first answer, so that it is checked before a password is sent.
    fn remember(&mut self) {
        let channel = &self.uplink.channel;
        let is_in = channel.offer().is_some();
        let has_met = is_in || channel.rebuff().is_some_and(Rebuff::is_refusal);
        if let Some(key) = channel.credentials().key.filter(|_| has_met && self.warning.is_none())
            && !std::mem::replace(&mut self.has_remembered, true)
            && let Err(error) =
                KnownServers::remember(&self.destination.label, key, is_in && self.is_person)
        {
            log::post(format_args!("The server's key is not remembered: {error:#}"));
        }
    }

    pub fn finish(self) -> Option<(Uplink, Following)> {
        Some((self.uplink, Following::new(self.fetcher)?))
    }
}
