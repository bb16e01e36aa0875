//! Join: the games of the LAN, those that were joined before, and an address to type.

use crate::app::browser::{Browser, Found};
use crate::app::gui::{Entry, Field, GREY, Rows};
use crate::app::settings::Settings;
use crate::known_servers::KnownServers;
use crate::net::PROTOCOL;
use crate::net::keys::PublicKey;
use crate::net::status::Status;

const MOST_RECENT: usize = 6;
const ADDRESS: Field<'_> =
    Field { hint: "Type or paste one", is_secret: false, is_all: true, most: 300 };

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Target {
    pub address: String,
    pub password: String,
    /// A new key that the player has accepted.
    pub trusted: Option<PublicKey>,
}

pub struct JoinMenu {
    browser: Browser,
    recent: Vec<String>,
}

/// Why a game cannot be joined with this program, if it cannot.
fn mismatch(status: &Status, signature: i32) -> Option<&'static str> {
    match status.protocol {
        ..PROTOCOL => Some("an older version"),
        PROTOCOL => (status.signature != signature).then_some("another game"),
        _ => Some("a newer version"),
    }
}

/// It is the same before and after a game has answered, so that its row keeps the focus.
fn row_key(address: &str, is_on_lan: bool) -> String {
    format!("{is_on_lan} {address}")
}

/// Returns whether it was chosen.
fn show_game(rows: &mut Rows<'_>, game: &Found, signature: i32) -> bool {
    let Status { name, map, mode, people, bots, seats, has_password, .. } = &game.status;
    let mismatch = mismatch(&game.status, signature);
    let bots = format!("{bots} bot{}", if *bots == 1 { "" } else { "s" });
    let details = [
        Some(map.as_str()).filter(|_| !name.is_empty()),
        Some(mode.as_str()).filter(|mode| !mode.is_empty()),
        Some(bots.as_str()).filter(|_| game.status.bots > 0),
        has_password.then_some("password"),
        mismatch,
        Some(&game.address),
    ];
    rows.entry(Entry {
        key: &row_key(&game.address, game.is_on_lan),
        title: if name.is_empty() { map } else { name },
        detail: &Vec::from_iter(details.into_iter().flatten()).join("  ·  "),
        aside: &format!("{people} of {seats}    {} ms", game.ping.as_millis().max(1)),
        is_dim: mismatch.is_some(),
    })
}

impl JoinMenu {
    pub fn open() -> Self {
        // A test of the menus sends nothing.
        if cfg!(test) {
            return Self { browser: Browser::default(), recent: Vec::new() };
        }
        let known = KnownServers::load().unwrap_or_default();
        let recent = Vec::from_iter(known.recent().take(MOST_RECENT).map(String::from));
        Self { browser: Browser::start(&recent), recent }
    }

    pub fn show(
        &self,
        rows: &mut Rows<'_>,
        typed: &mut String,
        (settings, signature): (&mut Settings, i32),
    ) -> Option<Target> {
        let mut chosen = None;
        let (lan, others): (Vec<_>, Vec<_>) =
            self.browser.games().into_iter().partition(|it| it.is_on_lan);
        rows.heading("On your network");
        if lan.is_empty() {
            rows.note("Looking for games…", GREY.gamma_multiply(0.6));
        }
        for game in &lan {
            if show_game(rows, game, signature) {
                chosen = Some(game.address.clone());
            }
        }

        rows.heading("Anywhere else");
        let is_entered = rows.field("Address", typed, ADDRESS);
        if !typed.trim().is_empty() && rows.main_button("Join this address") | is_entered {
            chosen = Some(typed.clone());
        }
        for address in self.recent.iter().filter(|it| lan.iter().all(|game| game.address != **it)) {
            let is_chosen = match others.iter().find(|game| game.address == *address) {
                Some(game) => show_game(rows, game, signature),
                None => rows.entry(Entry {
                    key: &row_key(address, false),
                    title: address,
                    detail: "You have played here",
                    aside: "No answer",
                    is_dim: true,
                }),
            };
            if is_chosen {
                chosen = Some(address.clone());
            }
        }
        rows.heading("You");
        super::settings::name(rows, settings);
        chosen.map(|address| Target { address, ..Target::default() })
    }
}
