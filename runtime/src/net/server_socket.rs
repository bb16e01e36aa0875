//! A server's socket, which answers each datagram from the address that it was sent to.
//!
//! The system would pick the source by its routes. On a computer with several addresses that may be
//! another one than the client called, and the client then drops the reply.

use std::io::{self, ErrorKind, IoSliceMut};
use std::net::{IpAddr, SocketAddr, UdpSocket};
use std::time::Duration;

use quinn_udp::{RecvMeta, Transmit, UdpSocketState};

use super::seal::SessionId;

/// The system may hand over several datagrams from one sender at once, up to this many bytes.
const BUFFER_BYTES: usize = 1 << 16;

/// The two ends of a client's datagrams.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Route {
    pub remote: SocketAddr,
    /// `None` leaves the choice to the system.
    pub local: Option<IpAddr>,
    /// The one that seals them, if any does.
    pub session: Option<SessionId>,
}

impl From<SocketAddr> for Route {
    fn from(remote: SocketAddr) -> Self {
        Self { remote, local: None, session: None }
    }
}

pub struct ServerSocket {
    socket: UdpSocket,
    state: UdpSocketState,
    /// Whether the socket blocks.
    waits: bool,
    buffer: Vec<u8>,
}

impl ServerSocket {
    pub fn new(socket: UdpSocket) -> io::Result<Self> {
        let state = UdpSocketState::new((&socket).into())?;
        Ok(Self { socket, state, waits: false, buffer: vec![0; BUFFER_BYTES] })
    }

    /// How long [`Self::receive`] waits from now on. With `None` it does not wait.
    pub fn set_patience(&mut self, wait: Option<Duration>) -> io::Result<()> {
        if wait.is_some() {
            self.socket.set_read_timeout(wait)?;
        }
        if self.waits != wait.is_some() {
            self.waits = wait.is_some();
            self.socket.set_nonblocking(!self.waits)?;
        }
        Ok(())
    }

    /// Visits the next datagrams to arrive, and returns whether more may be waiting.
    pub fn receive(&mut self, mut visit: impl FnMut(Route, &[u8])) -> bool {
        let mut meta = [RecvMeta::default()];
        let buffers = &mut [IoSliceMut::new(&mut self.buffer)];
        if let Err(error) = self.state.recv((&self.socket).into(), buffers, &mut meta) {
            // Windows reports here that an earlier datagram bounced.
            return error.kind() != ErrorKind::WouldBlock;
        }
        let [meta] = meta;
        for datagram in self.buffer[..meta.len].chunks(meta.stride.max(1)) {
            visit(Route { remote: meta.addr, local: meta.dst_ip, session: None }, datagram);
        }
        true
    }

    /// A datagram that cannot be sent counts as packet loss.
    pub fn send(&self, route: Route, contents: &[u8]) {
        let Route { remote: destination, local: src_ip, .. } = route;
        let transmit = Transmit { destination, ecn: None, contents, segment_size: None, src_ip };
        self.state.try_send((&self.socket).into(), &transmit).ok();
    }
}
