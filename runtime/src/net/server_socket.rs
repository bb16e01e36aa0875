//! A server's socket, which answers each datagram from the address that it was sent to.
//!
//! The system would pick the source by its routes. On a computer with several addresses that may be
//! another one than the client called, and the client then drops the reply.

use std::io::{self, ErrorKind, IoSliceMut};
use std::net::{IpAddr, SocketAddr, UdpSocket};
use std::time::Duration;

use quinn_udp::{BATCH_SIZE, RecvMeta, UdpSocketState};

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
        Ok(Self { socket, state, waits: false, buffer: vec![0; BATCH_SIZE * BUFFER_BYTES] })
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

    /// Visits the next datagrams to arrive. Returns how many, if more may be waiting, and else 0.
    pub fn receive(&mut self, mut visit: impl FnMut(Route, &[u8])) -> usize {
        // A call that waits would do so until its whole batch had arrived.
        let most = if self.waits { 1 } else { BATCH_SIZE };
        let mut metas = [RecvMeta::default(); BATCH_SIZE];
        let mut buffers =
            Vec::from_iter(self.buffer.chunks_mut(BUFFER_BYTES).take(most).map(IoSliceMut::new));
        let count = match self.state.recv((&self.socket).into(), &mut buffers, &mut metas[..most]) {
            Ok(count) => count,
            // Windows reports here that an earlier datagram bounced.
            Err(error) => return usize::from(error.kind() != ErrorKind::WouldBlock),
        };
        for (meta, buffer) in metas.iter().zip(&buffers).take(count) {
            for datagram in buffer[..meta.len].chunks(meta.stride.max(1)) {
                visit(Route { remote: meta.addr, local: meta.dst_ip, session: None }, datagram);
            }
        }
        if count == most { count } else { 0 }
    }

    /// A datagram that cannot be sent counts as packet loss.
    #[cfg(not(target_os = "linux"))]
    pub fn send(&self, datagrams: &[(Route, Vec<u8>)]) {
        for (Route { remote, local, .. }, contents) in datagrams {
            let (destination, src_ip) = (*remote, *local);
            let transmit = quinn_udp::Transmit {
                destination,
                ecn: None,
                contents,
                segment_size: None,
                src_ip,
            };
            self.state.try_send((&self.socket).into(), &transmit).ok();
        }
    }

    /// A datagram that cannot be sent counts as packet loss.
    #[cfg(target_os = "linux")]
    pub fn send(&self, datagrams: &[(Route, Vec<u8>)]) {
        for mut rest in datagrams.chunk_by(|(a, _), (b, _)| a.local == b.local) {
            while !rest.is_empty() {
                // The call ends at the first that fails, which is then left out.
                let sent = self.send_together(rest).unwrap_or(0);
                rest = &rest[sent.clamp(1, rest.len())..];
            }
        }
    }

    /// Sends datagrams that are all from one address by one system call, and returns how many went.
    #[cfg(target_os = "linux")]
    fn send_together(&self, datagrams: &[(Route, Vec<u8>)]) -> nix::Result<usize> {
        use std::os::fd::AsRawFd;

        use nix::sys::socket::{ControlMessage, MsgFlags, MultiHeaders, SockaddrStorage, sendmmsg};

        let (v4, v6);
        let (source, room) = match datagrams[0].0.local {
            Some(IpAddr::V4(from)) => {
                let [ipi_spec_dst, ipi_addr] =
                    [u32::from(from).to_be(), 0].map(|s_addr| libc::in_addr { s_addr });
                v4 = libc::in_pktinfo { ipi_ifindex: 0, ipi_spec_dst, ipi_addr };
                (
                    Some(ControlMessage::Ipv4PacketInfo(&v4)),
                    Some(nix::cmsg_space!(libc::in_pktinfo)),
                )
            }
            Some(IpAddr::V6(from)) => {
                v6 = libc::in6_pktinfo {
                    ipi6_ifindex: 0,
                    ipi6_addr: libc::in6_addr { s6_addr: from.octets() },
                };
                (
                    Some(ControlMessage::Ipv6PacketInfo(&v6)),
                    Some(nix::cmsg_space!(libc::in6_pktinfo)),
                )
            }
            None => (None, None),
        };
        let contents = Vec::from_iter(datagrams.iter().map(|(_, it)| [io::IoSlice::new(it)]));
        let remotes = Vec::from_iter(
            datagrams.iter().map(|(route, _)| Some(SockaddrStorage::from(route.remote))),
        );
        let mut headers = MultiHeaders::preallocate(datagrams.len(), room);
        let socket = self.socket.as_raw_fd();
        Ok(sendmmsg(
            socket,
            &mut headers,
            &contents,
            remotes,
            source.as_slice(),
            MsgFlags::MSG_DONTWAIT,
        )?
        .count())
    }
}
