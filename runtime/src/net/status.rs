//! The query by which a list of games is filled. It is not sealed, and names no player.
//!
//! | kind | from | then |
//! |---|---|---|
//! | `Q` query | anybody | a nonce u64, `hulken`, whether it is a broadcast u8, zeros up to 256 bytes |
//! | `A` answer | server | the nonce, and a [`Status`] in postcard's encoding |
//!
//! Later versions only add fields at the end, so that any two can list each other.

use serde::{Deserialize, Serialize};

use super::tidy;
use super::wire::{MAGIC, Reader};

/// To prevent amplification, no answer is longer.
const QUERY_BYTES: usize = 256;
/// The longest name of a game, and of its map or mode here, in bytes of UTF-8.
const MAX_GAME_NAME: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Query {
    pub nonce: u64,
    /// Such a one cannot be answered from the address that it was sent to.
    pub is_broadcast: bool,
}

#[derive(Serialize, Deserialize, Clone, Debug, Default, PartialEq)]
pub struct Status {
    pub protocol: u16,
    /// The same at each of a server's addresses, until it stops.
    pub instance: u64,
    /// That of the systems that its game adds.
    pub signature: i32,
    pub name: String,
    pub map: String,
    /// As a player reads it. It is empty for an endless fight.
    pub mode: String,
    pub people: u8,
    pub bots: u8,
    pub seats: u8,
    pub has_password: bool,
}

impl Query {
    pub fn encode(self) -> Vec<u8> {
        let flag = [u8::from(self.is_broadcast)];
        let mut datagram = [&b"Q"[..], &self.nonce.to_le_bytes(), MAGIC, &flag].concat();
        datagram.resize(QUERY_BYTES, 0);
        datagram
    }

    pub fn decode(datagram: &[u8]) -> Option<Self> {
        let mut bytes = Reader(datagram.strip_prefix(b"Q")?);
        let nonce = bytes.u64()?;
        let is_whole = datagram.len() >= QUERY_BYTES && bytes.array()? == *MAGIC;
        is_whole.then_some(Self { nonce, is_broadcast: bytes.u8()? != 0 })
    }
}

impl Status {
    pub fn encode(self, nonce: u64) -> Vec<u8> {
        let start = [&b"A"[..], &nonce.to_le_bytes()].concat();
        postcard::to_extend(&self.tidied(), start).expect("a vector has room")
    }

    /// With the nonce of its query.
    pub fn decode(datagram: &[u8]) -> Option<(u64, Self)> {
        let mut bytes = Reader(datagram.strip_prefix(b"A")?);
        Some((bytes.u64()?, postcard::from_bytes::<Self>(bytes.0).ok()?.tidied()))
    }

    fn tidied(mut self) -> Self {
        for text in [&mut self.name, &mut self.map, &mut self.mode] {
            *text = tidy(text, MAX_GAME_NAME);
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_answer_is_longer_than_its_query_and_a_later_versions_is_read() {
        let long = "é\u{1b}".repeat(500);
        let status = Status {
            protocol: u16::MAX,
            instance: u64::MAX,
            signature: i32::MIN,
            name: long.clone(),
            map: long.clone(),
            mode: long,
            ..Status::default()
        };
        let query = Query { nonce: 5, is_broadcast: false }.encode();
        let answer = status.encode(5);
        assert!(answer.len() <= query.len());
        assert_eq!(Query::decode(&query[..query.len() - 1]), None);
        let (nonce, read) = Status::decode(&[&answer[..], b"more"].concat()).unwrap();
        assert_eq!((nonce, read.name), (5, "é".repeat(32)));
    }
}
