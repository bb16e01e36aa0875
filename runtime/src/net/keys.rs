//! What each end proves itself by: a server's lasting key, and the password that it asks for.

use std::fmt;
use std::str::FromStr;
use std::sync::{Arc, Mutex, PoisonError};

use snow::params::DHChoice;
use snow::resolvers::{CryptoResolver, DefaultResolver};
use unicode_normalization::UnicodeNormalization;

/// A server's X25519 private key.
#[derive(Clone)]
pub struct ServerKey(pub [u8; 32]);

/// What a client remembers a server by.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PublicKey(pub [u8; 32]);

#[derive(Clone)]
pub struct Password {
    text: String,
    /// For the server that it was last used with. Its clones share it, since it is slow to make.
    stretched: Arc<Mutex<Option<Stretched>>>,
}

type Stretched = (PublicKey, [u8; 32]);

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
    pub(crate) fn console_ticket(&self) -> Ticket {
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
        (!text.is_empty()).then(|| Self { text, stretched: Arc::default() })
    }

    /// `binding` is the session's handshake hash, which Noise offers for just this. The first proof
    /// for a server takes tens of milliseconds, and so does each guess by one who poses as it.
    pub(crate) fn proof(&self, server: PublicKey, binding: &[u8]) -> Proof {
        let mut stretched = self.stretched.lock().unwrap_or_else(PoisonError::into_inner);
        stretched.take_if(|(whose, _)| *whose != server);
        let (_, key) = stretched.get_or_insert_with(|| {
            let mut key = [0; 32];
            let hashed = argon2().hash_password_into(self.text.as_bytes(), &server.0, &mut key);
            hashed.expect("the lengths are within its limits");
            (server, key)
        });
        blake3::keyed_hash(key, binding).into()
    }

    /// It takes the same time wherever the two differ.
    pub(crate) fn accepts(&self, server: PublicKey, binding: &[u8], proof: &Proof) -> bool {
        blake3::Hash::from(self.proof(server, binding)) == *proof
    }
}

/// Its costs are spelt out, since they are part of the protocol.
fn argon2() -> argon2::Argon2<'static> {
    let costs = argon2::Params::new(19 * 1024, 2, 1, None).expect("they are within its limits");
    argon2::Argon2::new(argon2::Algorithm::Argon2id, argon2::Version::V0x13, costs)
}
