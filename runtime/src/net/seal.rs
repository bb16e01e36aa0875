//! Encrypts and authenticates datagrams, by the Noise handshake NX.
//!
//! | kind | from | then |
//! |---|---|---|
//! | `H` hello | client | A [plain hello](super::packet), with Noise's first message in place of the world's hash, and no name. Its nonce is the start of that message's hash. |
//! | `C`, `R` | server | A plain challenge or refusal |
//! | `N` reply | server | The nonce, and Noise's second message, which holds the session's id in 3 bytes, and whether a password is needed |
//! | `E` sealed | either | The session's id in 3 bytes, a counter u32, a ciphertext, and its tag of 16 bytes |
//!
//! What is sealed is a [`Packet`] or a [`Control`](super::control::Control).

use snow::{Builder, HandshakeState, StatelessTransportState};

use super::PROTOCOL;
use super::keys::{PublicKey, ServerKey};
use super::packet::{Cookie, Packet};
use super::wire::Reader;

const NOISE: &str = "Noise_NX_25519_AESGCM_SHA256";
const PROLOGUE: &[u8] = b"hulken datagrams";
const REPLY: u8 = b'N';
const SEALED: u8 = b'E';
const HEADER_BYTES: usize = 8;
const TAG_BYTES: usize = 16;
/// What sealing adds to a datagram, in bytes.
pub(crate) const OVERHEAD: usize = HEADER_BYTES + TAG_BYTES;
/// A datagram that this many later ones have overtaken is dropped.
const WINDOW: usize = 256;

/// How a server that has no gate refuses such a hello.
pub(crate) const UNSEALED_SERVER: &str =
    "the server does not encrypt its traffic, since its program does not run it through `Host`.";

/// From 1 to [`LAST_SESSION`].
pub type SessionId = u32;
pub(crate) const LAST_SESSION: SessionId = (1 << 24) - 1;

fn builder() -> Builder<'static> {
    let builder = Builder::new(NOISE.parse().expect("it is a protocol's name"));
    builder.prologue(PROLOGUE).expect("it is set once")
}

/// A cookie is bound to a hello's nonce, and by this to its key too.
pub(crate) fn nonce_of(first_message: &[u8; 32]) -> u64 {
    bytemuck::pod_read_unaligned(&blake3::hash(first_message).as_bytes()[..8])
}

/// A client's side of a handshake.
pub struct Initiator {
    /// It is taken by the reply that ends the handshake.
    state: Option<HandshakeState>,
    first_message: [u8; 32],
}

/// What that comes to.
pub struct Met {
    pub seal: Seal,
    pub key: PublicKey,
    pub needs_password: bool,
}

impl Initiator {
    /// It fails only where the system gives no random numbers.
    pub fn new() -> Result<Self, snow::Error> {
        let mut state = builder().build_initiator()?;
        let mut message = [0; 32 + TAG_BYTES];
        state.write_message(&[], &mut message)?;
        let first_message = *message.first_chunk().expect("it is longer");
        Ok(Self { state: Some(state), first_message })
    }

    pub(crate) fn nonce(&self) -> u64 {
        nonce_of(&self.first_message)
    }

    pub fn hello(&self, cookie: Cookie) -> Vec<u8> {
        Packet::Hello { protocol: PROTOCOL, world: self.first_message, cookie, name: String::new() }
            .encode(self.nonce())
    }

    /// Anything but the server's reply gives `None`, and changes nothing.
    pub fn finish(&mut self, datagram: &[u8]) -> Option<Met> {
        let mut bytes = Reader(datagram);
        if bytes.u8()? != REPLY || bytes.u64()? != self.nonce() {
            return None;
        }
        let mut payload = [0; 4];
        self.state.as_mut()?.read_message(bytes.0, &mut payload).ok()?;
        let needs_password = std::mem::take(&mut payload[3]) != 0;
        let state = self.state.take()?;
        let key = PublicKey(state.get_remote_static()?.try_into().ok()?);
        Some(Met { seal: Seal::new(u32::from_le_bytes(payload), state)?, key, needs_password })
    }
}

/// A server's side of a handshake: the session, and the reply to send.
pub fn respond(
    key: &ServerKey,
    first_message: &[u8; 32],
    id: SessionId,
    needs_password: bool,
) -> Option<(Seal, Vec<u8>)> {
    let mut state = builder().local_private_key(&key.0).ok()?.build_responder().ok()?;
    state.read_message(first_message, &mut []).ok()?;
    let mut message = [0; 128];
    let payload = id | u32::from(needs_password) << 24;
    let length = state.write_message(&payload.to_le_bytes(), &mut message).ok()?;
    let reply = [&[REPLY][..], &nonce_of(first_message).to_le_bytes(), &message[..length]].concat();
    Some((Seal::new(id, state)?, reply))
}

/// The session that a sealed datagram claims to be of.
pub(crate) fn session_of(datagram: &[u8]) -> Option<SessionId> {
    let [SEALED, low, middle, high, ..] = *datagram else { return None };
    Some(u32::from_le_bytes([low, middle, high, 0]))
}

/// One end of a session.
pub struct Seal {
    id: SessionId,
    cipher: StatelessTransportState,
    /// The handshake's hash, which both ends share and no other session has.
    pub binding: Vec<u8>,
    /// The counter of the last datagram that was sealed.
    sent: u32,
    /// The highest counter that has been opened, of those with each remainder.
    opened: Box<[u32; WINDOW]>,
}

impl Seal {
    fn new(id: SessionId, state: HandshakeState) -> Option<Self> {
        Some(Self {
            id,
            binding: state.get_handshake_hash().to_vec(),
            cipher: state.into_stateless_transport_mode().ok()?,
            sent: 0,
            opened: Box::new([0; WINDOW]),
        })
    }

    pub fn id(&self) -> SessionId {
        self.id
    }

    /// Once its counters are used up, after months, it gives `None`. The client then hears nothing,
    /// and starts another session.
    pub fn seal(&mut self, plain: &[u8]) -> Option<Vec<u8>> {
        self.sent = self.sent.checked_add(1)?;
        let mut datagram = vec![SEALED; plain.len() + OVERHEAD];
        datagram[1..4].copy_from_slice(&self.id.to_le_bytes()[..3]);
        datagram[4..HEADER_BYTES].copy_from_slice(&self.sent.to_le_bytes());
        self.cipher.write_message(self.sent.into(), plain, &mut datagram[HEADER_BYTES..]).ok()?;
        Some(datagram)
    }

    /// `None` for a datagram that is forged, altered or replayed.
    pub fn open(&mut self, datagram: &[u8]) -> Option<Vec<u8>> {
        let mut plain = vec![0; datagram.len().checked_sub(OVERHEAD)?];
        let counter: u32 = u32::from_le_bytes(datagram[4..HEADER_BYTES].try_into().ok()?);
        let highest = &mut self.opened[counter as usize % WINDOW];
        if session_of(datagram) != Some(self.id) || counter <= *highest {
            return None;
        }
        self.cipher.read_message(counter.into(), &datagram[HEADER_BYTES..], &mut plain).ok()?;
        *highest = counter;
        Some(plain)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn session() -> (Seal, Seal) {
        let key = ServerKey([3; 32]);
        let mut client = Initiator::new().unwrap();
        let (server, reply) = respond(&key, &client.first_message, 77, true).unwrap();
        for at in 0..reply.len() {
            let mut altered = reply.clone();
            altered[at] ^= 1;
            assert!(client.finish(&altered).is_none());
        }
        let met = client.finish(&reply).unwrap();
        assert_eq!((met.key, met.needs_password, met.seal.id()), (key.public(), true, 77));
        (met.seal, server)
    }

    #[test]
    fn a_datagram_opens_once_unaltered_and_only_at_the_other_end() {
        let (mut client, mut server) = session();
        let datagram = client.seal(b"a secret").unwrap();
        assert_eq!(datagram.len(), 8 + 24);
        for bit in 0..8 * datagram.len() {
            let mut altered = datagram.clone();
            altered[bit / 8] ^= 1 << (bit % 8);
            assert_eq!(server.open(&altered), None);
            assert_eq!(server.open(&datagram[..bit / 8]), None);
        }
        assert_eq!(client.open(&datagram), None);
        assert_eq!(session().1.open(&datagram), None);
        assert_eq!(server.open(&datagram).unwrap(), b"a secret");
        assert_eq!(server.open(&datagram), None);
    }

    #[test]
    fn datagrams_may_overtake_each_other_within_the_window() {
        let (mut client, mut server) = session();
        let sent = Vec::from_iter((0..3 * WINDOW).map(|_| client.seal(b"").unwrap()));
        let mut count = || sent.iter().rev().filter_map(|it| server.open(it)).count();
        assert_eq!([count(), count()], [WINDOW, 0]);
    }

    #[test]
    fn no_counter_is_used_twice() {
        let (mut client, _) = session();
        client.sent = u32::MAX - 1;
        assert_eq!([(); 3].map(|()| client.seal(b"").is_some()), [true, false, false]);
    }
}
