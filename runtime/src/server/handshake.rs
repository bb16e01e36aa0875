//! A stateless cookie challenge, which proves that a client receives at the address that it claims.
//! Nothing is kept before that, so a flood of hellos costs no memory and takes no slot.

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::time::Duration;

use crate::net::packet::Cookie;

/// A cookie is valid for the period in which it was issued, and the next.
const PERIOD_SECONDS: u64 = 5;
/// How many ended connections to remember, so as to refuse replayed hellos until cookies expire.
const MOST_RETIRED: usize = 1024;

pub struct Handshake {
    secret: [u8; 32],
    retired: VecDeque<u64>,
}

impl Handshake {
    pub fn new(secret: [u8; 32]) -> Self {
        Self { secret, retired: VecDeque::new() }
    }

    pub fn cookie(&self, now: Duration, from: SocketAddr, nonce: u64) -> Cookie {
        self.keyed(Some(now.as_secs() / PERIOD_SECONDS), from, nonce)
    }

    pub fn accepts(&self, now: Duration, from: SocketAddr, nonce: u64, cookie: Cookie) -> bool {
        // Compared as integers, so that the timing does not reveal where they differ.
        let given_at = |then| {
            u128::from_le_bytes(self.cookie(then, from, nonce)) == u128::from_le_bytes(cookie)
        };
        given_at(now) || given_at(now.saturating_sub(Duration::from_secs(PERIOD_SECONDS)))
    }

    /// The id of a connection.
    pub fn token(&self, from: SocketAddr, nonce: u64) -> u64 {
        u64::from_le_bytes(self.keyed(None, from, nonce))
    }

    /// Whether that connection has already ended.
    pub fn is_retired(&self, token: u64) -> bool {
        self.retired.contains(&token)
    }

    pub fn retire(&mut self, token: u64) {
        self.retired.truncate(MOST_RETIRED);
        self.retired.push_front(token);
    }

    fn keyed<const N: usize>(&self, period: Option<u64>, from: SocketAddr, nonce: u64) -> [u8; N] {
        let mut bytes = [0; N];
        let text = format!("{period:?} {from} {nonce}");
        blake3::Hasher::new_keyed(&self.secret)
            .update(text.as_bytes())
            .finalize_xof()
            .fill(&mut bytes);
        bytes
    }
}
