//! An encrypted stream over TCP, by the Noise handshake NNpsk0, whose key is a session's ticket.
//!
//! The client sends the session's id as a u32, and Noise's first message. The server sends the second.
//! After that, each frame is its length as a u16 and a ciphertext.

use std::io::{self, ErrorKind, Read, Write};

use snow::{Builder, HandshakeState, TransportState};

use super::keys::Ticket;
use super::seal::SessionId;

const NOISE: &str = "Noise_NNpsk0_25519_AESGCM_SHA256";
const PROLOGUE: &[u8] = b"hulken stream";
const TAG_BYTES: usize = 16;
const HANDSHAKE_BYTES: usize = 32 + TAG_BYTES;
/// The most plaintext in a frame. A small one arrives in good time on the slowest link.
const FRAME_BYTES: usize = 8192;
/// What stands for a session in the stream of a server's own console.
pub(crate) const CONSOLE: SessionId = 0;

/// Nothing that is written is sent before a frame is full, or it is flushed.
pub struct SealedStream<S> {
    inner: S,
    cipher: TransportState,
    unsent: Vec<u8>,
    received: io::Cursor<Vec<u8>>,
}

fn forged(_: snow::Error) -> io::Error {
    io::Error::other("what arrived had been altered on its way")
}

fn builder(ticket: &Ticket) -> Result<Builder<'_>, snow::Error> {
    Builder::new(NOISE.parse()?).prologue(PROLOGUE)?.psk(0, ticket)
}

fn next_message(state: &mut HandshakeState) -> io::Result<[u8; HANDSHAKE_BYTES]> {
    let mut message = [0; HANDSHAKE_BYTES];
    state.write_message(&[], &mut message).map_err(io::Error::other)?;
    Ok(message)
}

pub(crate) fn read_array<const N: usize>(from: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    from.read_exact(&mut bytes).map(|()| bytes)
}

impl<S: Read + Write> SealedStream<S> {
    pub fn connect(mut inner: S, session: SessionId, ticket: &Ticket) -> io::Result<Self> {
        let mut state = builder(ticket).and_then(Builder::build_initiator).map_err(forged)?;
        inner.write_all(&[&session.to_le_bytes()[..], &next_message(&mut state)?].concat())?;
        state.read_message(&read_array::<HANDSHAKE_BYTES>(&mut inner)?, &mut []).map_err(forged)?;
        Self::new(inner, state)
    }

    /// `ticket_of` knows the sessions that may have a stream. Without a ticket, a caller costs the
    /// server no key exchange.
    pub fn accept(
        mut inner: S,
        ticket_of: impl FnOnce(SessionId) -> Option<Ticket>,
    ) -> io::Result<(Self, SessionId)> {
        let session = u32::from_le_bytes(read_array(&mut inner)?);
        let first = read_array::<HANDSHAKE_BYTES>(&mut inner)?;
        let ticket = ticket_of(session).ok_or(ErrorKind::PermissionDenied)?;
        let mut state = builder(&ticket).and_then(Builder::build_responder).map_err(forged)?;
        state.read_message(&first, &mut []).map_err(forged)?;
        inner.write_all(&next_message(&mut state)?)?;
        Ok((Self::new(inner, state)?, session))
    }

    fn new(inner: S, state: HandshakeState) -> io::Result<Self> {
        let cipher = state.into_transport_mode().map_err(forged)?;
        Ok(Self { inner, cipher, unsent: Vec::new(), received: io::Cursor::default() })
    }

    pub fn get_mut(&mut self) -> &mut S {
        &mut self.inner
    }
}

impl<S: Read> Read for SealedStream<S> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        while self.received.position() == self.received.get_ref().len() as u64 {
            let length = match read_array(&mut self.inner) {
                // Every reader knows how much it awaits, so a forged end is seen as that.
                Err(error) if error.kind() == ErrorKind::UnexpectedEof => return Ok(0),
                length => u16::from_le_bytes(length?),
            };
            let mut frame = vec![0; length.into()];
            self.inner.read_exact(&mut frame)?;
            let mut plain = vec![0; frame.len().saturating_sub(TAG_BYTES)];
            self.cipher.read_message(&frame, &mut plain).map_err(forged)?;
            self.received = io::Cursor::new(plain);
        }
        self.received.read(into)
    }
}

impl<S: Write> Write for SealedStream<S> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.unsent.len() == FRAME_BYTES {
            self.flush()?;
        }
        let taken = bytes.len().min(FRAME_BYTES - self.unsent.len());
        self.unsent.extend(&bytes[..taken]);
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        if self.unsent.is_empty() {
            return Ok(());
        }
        let length = self.unsent.len() + TAG_BYTES;
        let mut frame = (length as u16).to_le_bytes().to_vec();
        frame.resize(2 + length, 0);
        self.cipher.write_message(&self.unsent, &mut frame[2..]).map_err(io::Error::other)?;
        self.unsent.clear();
        self.inner.write_all(&frame)
    }
}
