//! What each end proves itself by: a server's lasting key, and the password that it asks for.

use std::fmt;
use std::str::FromStr;

use snow::params::DHChoice;
use snow::resolvers::{CryptoResolver, DefaultResolver};
use unicode_normalization::UnicodeNormalization;

/// A server's X25519 private key.
#[derive(Clone)]
pub struct ServerKey(pub [u8; 32]);

/// What a client remembers a server by.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PublicKey(pub [u8; 32]);

/// The hash of a password.
#[derive(Clone)]
pub struct Password([u8; 32]);

/// Shows knowledge of a password, in one session alone.
pub type Proof = [u8; 32];
/// The key of the TCP streams of one session, which the server gives out under the seal.
pub type Ticket = [u8; 32];

impl ServerKey {
    pub fn public(&self) -> PublicKey {
        let mut curve = DefaultResolver.resolve_dh(&DHChoice::Curve25519).expect("it is built in");
        curve.set(&self.0);
        PublicKey(curve.pubkey().try_into().expect("its keys have 32 bytes"))
    }

    /// That of the stream by which whoever can read the key commands the server.
    pub fn console_ticket(&self) -> Ticket {
        blake3::derive_key("hulken console ticket", &self.0)
    }
}

impl fmt::Display for PublicKey {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        blake3::Hash::from(self.0).fmt(out)
    }
}

impl FromStr for PublicKey {
    type Err = blake3::HexError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(Self(blake3::Hash::from_hex(text)?.into()))
    }
}

impl Password {
    /// An empty one is none. Systems compose accents differently, and a paste may bring spaces.
    pub fn new(typed: &str) -> Option<Self> {
        let text = String::from_iter(typed.trim().nfc());
        (!text.is_empty()).then(|| Self(blake3::derive_key("hulken password", text.as_bytes())))
    }

    /// `binding` is the session's handshake hash, which Noise offers for just this.
    pub fn proof(&self, binding: &[u8]) -> Proof {
        blake3::keyed_hash(&self.0, binding).into()
    }

    /// It takes the same time wherever the two differ.
    pub fn accepts(&self, binding: &[u8], proof: &Proof) -> bool {
        blake3::Hash::from(self.proof(binding)) == *proof
    }
}
