//! The game's datagrams, before they are [sealed](super::seal). Each starts with a byte for its kind
//! and a 64-bit id: the client's nonce during the handshake, and the server's token after that.
//! Numbers are little-endian.
//!
//! | kind | from | then |
//! |---|---|---|
//! | `H` hello | client | `hulken`, protocol u16, world hash 32, cookie 16, name, zeros up to 600 bytes |
//! | `R` refusal | server | UTF-8 to the end |
//! | `C` challenge | server | cookie 16 |
//! | `W` welcome | server | token u64, tick u64, player u8 |
//! | `I` input | client | see [`Input`] |
//! | `S` snapshot | server | see [`Part`] |
//! | `B` goodbye | either | nothing |
//!
//! A client gets back into a game with a hello whose nonce is its last token. A refusal with no
//! text asks it to: the server has dropped that token, or has seen it come from another address.
//!
//! A hello's length, its fields up to the protocol number, and the whole of a refusal never change,
//! so that any two versions can explain a mismatch.

use super::wire::{MAGIC, Reader, put_text, put_varint};
use super::{COMMAND_WINDOW, MAX_DATAGRAM};
use crate::sim::{Buttons, Command, PlayerId};

/// A hello's padded size. To prevent amplification, no reply to an unverified address is longer.
pub const HELLO_BYTES: usize = 600;
/// The most bodies whose exact state one input packet can request.
pub const MAX_WANTED: usize = 64;

pub type Cookie = [u8; 16];

#[derive(Clone, Debug, PartialEq)]
pub enum Packet {
    Hello { protocol: u16, world: [u8; 32], cookie: Cookie, name: String },
    Refusal(String),
    Challenge(Cookie),
    Welcome { token: u64, tick: u64, player: PlayerId },
    Input(Input),
    Snapshot(Part),
    Goodbye,
}

/// Encoded as a flags byte and then the fields below in order. An optional field is present only if
/// its flag is set.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Input {
    /// Whether the client wants exact states, to predict with.
    pub predicts: bool,
    /// The tick of the newest complete snapshot that the client holds.
    pub ack: Option<u16>,
    /// The sequence number of the first of `commands`, which holds every command that the client
    /// has not yet seen the server run.
    pub first: u16,
    pub commands: Vec<Sent>,
    /// The bodies that the client has mispredicted, and wants the exact state of.
    pub wanted: Vec<u16>,
    /// A chat message, which is resent until a snapshot acknowledges it.
    pub chat: Option<Chat>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sent {
    pub command: Command,
    /// For lag compensation of a shot: the time at which the client drew the other players, as a
    /// tick and a fraction in 256ths.
    pub seen: (u16, u8),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Chat {
    pub number: u8,
    /// Whether only players within earshot receive it.
    pub nearby: bool,
    pub text: String,
}

/// A fragment of a snapshot, which can be decoded alone. Encoded as the fields below in order.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub tick: u16,
    /// How many ticks older its delta baseline is. Zero means that it has no baseline.
    pub base_age: u8,
    pub index: u8,
    pub count: u8,
    /// See [`snapshot`](super::snapshot).
    pub records: Vec<u8>,
}

impl Part {
    /// The kind, the id, the tick, and a byte each for the base's age, the index and the count.
    const HEADER_BYTES: usize = 1 + 8 + 2 + 3;
    pub const MOST_RECORD_BYTES: usize = MAX_DATAGRAM - Self::HEADER_BYTES - super::seal::OVERHEAD;
}

impl Packet {
    /// Asks a client to say hello again. It is shorter than any input, so it amplifies nothing.
    pub(crate) const REJOIN: Self = Self::Refusal(String::new());

    pub(crate) fn is_welcome(datagram: &[u8]) -> bool {
        datagram.first() == Some(&b'W')
    }

    pub fn encode(&self, id: u64) -> Vec<u8> {
        let mut out = Vec::with_capacity(128);
        let mut start = |kind: u8| {
            out.push(kind);
            out.extend(id.to_le_bytes());
        };
        match self {
            Self::Hello { protocol, world, cookie, name } => {
                start(b'H');
                out.extend([&MAGIC[..], &protocol.to_le_bytes(), world, cookie].concat());
                put_text(&mut out, name);
                out.resize(HELLO_BYTES, 0);
            }
            Self::Refusal(why) => {
                start(b'R');
                out.extend(&why.as_bytes()[..why.floor_char_boundary(HELLO_BYTES - out.len())]);
            }
            Self::Challenge(cookie) => {
                start(b'C');
                out.extend(cookie);
            }
            Self::Welcome { token, tick, player } => {
                start(b'W');
                out.extend([&token.to_le_bytes()[..], &tick.to_le_bytes(), &[*player]].concat());
            }
            Self::Input(input) => {
                start(b'I');
                input.encode(&mut out);
            }
            Self::Snapshot(Part { tick, base_age, index, count, records }) => {
                start(b'S');
                out.extend(tick.to_le_bytes().into_iter().chain([*base_age, *index, *count]));
                out.extend(records);
            }
            Self::Goodbye => start(b'B'),
        }
        out
    }

    /// The id and the packet, or `None` if the datagram is malformed.
    pub fn decode(datagram: &[u8]) -> Option<(u64, Self)> {
        let mut bytes = Reader(Some(datagram).filter(|all| all.len() <= MAX_DATAGRAM)?);
        let kind = bytes.u8()?;
        let id = bytes.u64()?;
        let packet = match kind {
            b'H' if datagram.len() >= HELLO_BYTES && bytes.array()? == *MAGIC => {
                let protocol = bytes.u16()?;
                let world = bytes.array()?;
                let cookie = bytes.array()?;
                // Another version may lay out the rest differently, so the name is optional.
                Self::Hello { protocol, world, cookie, name: bytes.text().unwrap_or_default() }
            }
            b'R' => Self::Refusal(String::from_utf8_lossy(bytes.0).into_owned()),
            b'C' => Self::Challenge(bytes.array()?),
            b'W' => Self::Welcome { token: bytes.u64()?, tick: bytes.u64()?, player: bytes.u8()? },
            b'I' => Self::Input(Input::decode(&mut bytes)?),
            b'S' => Self::Snapshot(Part {
                tick: bytes.u16()?,
                base_age: bytes.u8()?,
                index: bytes.u8()?,
                count: bytes.u8()?,
                records: bytes.0.to_vec(),
            }),
            b'B' => Self::Goodbye,
            _ => return None,
        };
        Some((id, packet))
    }
}

impl Input {
    /// This many commands fit in a datagram even if each fires, and `chat` and `wanted` are full.
    pub const MOST_COMMANDS: usize = 80;

    fn encode(&self, out: &mut Vec<u8>) {
        let flags = [self.predicts, self.ack.is_some(), self.chat.is_some()];
        out.push(flags.into_iter().rev().fold(0, |all, flag| all << 1 | u8::from(flag)));
        out.extend(self.ack.into_iter().chain([self.first]).flat_map(u16::to_le_bytes));
        out.push(self.commands.len() as u8);
        for &Sent { command: Command { yaw, pitch, forward, right, buttons }, seen } in
            &self.commands
        {
            out.extend(
                [yaw.to_le_bytes(), pitch.to_le_bytes(), [forward as u8, right as u8]]
                    .as_flattened(),
            );
            out.push(buttons.0);
            if buttons.has(Buttons::FIRE) {
                out.extend(seen.0.to_le_bytes().into_iter().chain([seen.1]));
            }
        }
        out.push(self.wanted.len() as u8);
        for body in &self.wanted {
            put_varint(out, (*body).into());
        }
        if let Some(Chat { number, nearby, text }) = &self.chat {
            out.extend([*number, u8::from(*nearby)]);
            put_text(out, text);
        }
    }

    fn decode(bytes: &mut Reader<'_>) -> Option<Self> {
        let flags = bytes.u8()?;
        let ack = if flags & 2 != 0 { Some(bytes.u16()?) } else { None };
        let first = bytes.u16()?;
        let count = bytes.u8().filter(|count| usize::from(*count) <= COMMAND_WINDOW)?;
        let sent = |_| {
            let yaw = bytes.u16()?;
            let pitch = bytes.u16()? as i16;
            let [forward, right, buttons] = bytes.array()?;
            let command = Command {
                yaw,
                pitch,
                forward: forward as i8,
                right: right as i8,
                buttons: Buttons(buttons),
            };
            let seen = if command.buttons.has(Buttons::FIRE) {
                (bytes.u16()?, bytes.u8()?)
            } else {
                (0, 0)
            };
            Some(Sent { command, seen })
        };
        let commands = (0..count).map(sent).collect::<Option<_>>()?;
        let count = bytes.u8().filter(|count| usize::from(*count) <= MAX_WANTED)?;
        let wanted = (0..count).map(|_| bytes.varint()?.try_into().ok()).collect::<Option<_>>()?;
        let chat = if flags & 4 != 0 {
            Some(Chat { number: bytes.u8()?, nearby: bytes.u8()? != 0, text: bytes.text()? })
        } else {
            None
        };
        Some(Self { predicts: flags & 1 != 0, ack, first, commands, wanted, chat })
    }
}
