//! The protocol, and the links that carry it. `docs/protocol.md` describes it as a whole.

pub mod link;
pub mod packet;
pub mod records;
pub mod snapshot;
pub mod socket;
mod wire;

use std::time::Duration;

#[allow(deprecated)]
pub use crate::compat::view;

/// Raised with any change to the datagrams, or to what the tick computes.
pub const PROTOCOL: u16 = 1;
pub const DEFAULT_PORT: u16 = 27960;
/// Small enough that no path splits it.
pub const MAX_DATAGRAM: usize = 1200;
/// After this much silence, either side gives the other up.
pub const TIMEOUT: Duration = Duration::from_secs(10);
pub const DEFAULT_PLAYERS: u8 = 8;
pub const MAX_PLAYERS: u8 = 64;
/// How many ticks old a snapshot may be and still be the base of another.
pub const HISTORY: u64 = 60;
/// How many ticks behind the newest snapshot others are drawn.
pub const INTERPOLATION_TICKS: f64 = 6.0;
/// Commands that may be on their way or waiting at the server.
pub const COMMAND_WINDOW: usize = 96;
/// In bytes of UTF-8.
pub const MAX_NAME: usize = 24;
pub const MAX_CHAT: usize = 160;

/// The number nearest to `near` whose low 16 bits are `low`. Only those are sent.
pub fn widen(low: u16, near: u64) -> u64 {
    near.saturating_add_signed((low.wrapping_sub(near as u16) as i16).into())
}

/// Text from the network, made safe for a screen or a log, and at most `most` bytes.
pub fn tidy(text: &str, most: usize) -> String {
    // Besides controls: line separators, and marks that reverse the text after them.
    let unsafe_to_show = |letter: char| {
        letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let text = text.replace(unsafe_to_show, "");
    let text = text.trim();
    text[..text.floor_char_boundary(most)].to_owned()
}
