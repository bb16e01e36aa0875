//! The protocol, and the links that carry it. `docs/protocol.md` describes it as a whole.

#[doc(hidden)]
pub mod control;
#[doc(hidden)]
pub mod keys;
pub mod link;
#[doc(hidden)]
pub mod listing;
pub(crate) mod mover_view;
pub(crate) mod news;
pub mod packet;
pub(crate) mod posture;
pub mod records;
#[doc(hidden)]
pub mod seal;
pub(crate) mod server_socket;
pub mod snapshot;
pub mod socket;
#[doc(hidden)]
pub mod status;
#[doc(hidden)]
pub mod stream;
#[doc(hidden)]
pub mod transfer;
mod wire;

use std::time::Duration;

#[allow(deprecated)]
pub use crate::compat::view;

/// Raised with any change to the datagrams, or to what the tick computes.
pub const PROTOCOL: u16 = 4;
pub const DEFAULT_PORT: u16 = 27960;
/// Games are looked for on a LAN at so many ports, from the default one on.
#[cfg(feature = "app")]
pub(crate) const LAN_PORTS: u16 = 4;
/// In bytes, sealed. Small enough to avoid IP fragmentation on any path.
pub const MAX_DATAGRAM: usize = 1200;
/// A goodbye is never answered, so it is sent so many times.
pub(crate) const GOODBYES: usize = 3;
/// After this much silence, a server drops a player, and a client gives up joining.
pub const TIMEOUT: Duration = Duration::from_secs(10);
/// After this much silence, a client that was playing stops trying to get back in.
pub(crate) const REJOIN_TIMEOUT: Duration = Duration::from_secs(30);
pub const DEFAULT_PLAYERS: u8 = 8;
pub const MAX_PLAYERS: u8 = 64;
/// How many ticks old a snapshot may be and still be the baseline of a delta.
pub const HISTORY: u64 = 60;
/// The interpolation delay: how many ticks behind the newest snapshot others are drawn.
pub const INTERPOLATION_TICKS: f64 = 6.0;
/// The most commands that may be in flight or queued at the server.
pub const COMMAND_WINDOW: usize = 96;
/// The longest player name, in bytes of UTF-8.
pub const MAX_NAME: usize = 24;
/// The longest line of chat, in bytes of UTF-8.
pub const MAX_CHAT: usize = 160;

/// Stands for the world's hash in the hello of a client that fetches whichever level is played.
pub(crate) const ANY_WORLD: [u8; 32] = [0; 32];

/// Restores a number from its `low` 16 bits, which alone are sent, as the one nearest to `near`.
pub fn widen(low: u16, near: u64) -> u64 {
    near.saturating_add_signed((low.wrapping_sub(near as u16) as i16).into())
}

/// Text from the network, made safe for a screen or a log, and at most `most` bytes.
pub fn tidy(text: &str, most: usize) -> String {
    // Besides control characters: line separators, and bidirectional overrides and isolates.
    let unsafe_to_show = |letter: char| {
        letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let text = text.replace(unsafe_to_show, "");
    let text = text.trim();
    text[..text.floor_char_boundary(most)].to_owned()
}
