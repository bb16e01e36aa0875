//! The shell that gives a client a UDP socket.

use std::io::ErrorKind::{self, AddrNotAvailable, InvalidInput, NetworkDown, NetworkUnreachable};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::time::Duration;

use anyhow::{Context, Result};

use super::Client;
use crate::net::MAX_DATAGRAM;
use crate::net::link::{Conditions, Link};
use crate::net::socket::bound;

/// The most datagrams that are read in one call, so that a flood cannot keep a client from drawing.
const MOST_PER_PUMP: usize = 1024;

pub struct Connection {
    pub client: Client,
    server: SocketAddr,
    socket: UdpSocket,
    up: Link,
    down: Link,
}

fn connect(server: SocketAddr) -> std::io::Result<UdpSocket> {
    let own: IpAddr = match server.ip() {
        ip if ip.is_loopback() => ip,
        IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
        IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
    };
    let socket = bound((own, 0).into())?;
    socket.connect(server)?;
    socket.set_nonblocking(true)?;
    Ok(socket)
}

impl Connection {
    pub fn open(
        server: SocketAddr,
        client: Client,
        conditions: Conditions,
        seed: u64,
    ) -> Result<Self> {
        let socket = connect(server).with_context(|| format!("cannot reach {server}"))?;
        Ok(Self {
            client,
            server,
            socket,
            up: Link::new(conditions, 2 * seed),
            down: Link::new(conditions, 2 * seed + 1),
        })
    }

    /// Hands the client what has arrived.
    pub fn receive(&mut self, now: Duration) {
        // One byte extra, to detect an oversized datagram.
        let mut buffer = [0; MAX_DATAGRAM + 1];
        for _ in 0..MOST_PER_PUMP {
            match self.socket.recv(&mut buffer) {
                Ok(length) => self.down.send(now, buffer[..length].to_vec()),
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                // An earlier datagram caused an ICMP error. If that goes on, the client times out.
                Err(_) => {}
            }
        }
        while let Some(datagram) = self.down.poll(now) {
            self.client.receive(now, &datagram);
        }
    }

    pub fn send(&mut self, now: Duration) {
        while let Some(datagram) = self.client.poll_transmit() {
            self.up.send(now, datagram);
        }
        while let Some(datagram) = self.up.poll(now) {
            // A socket keeps the address that it connected from, which a new network takes away.
            let sent = self.socket.send(&datagram).map_err(|error| error.kind());
            if let Err(NetworkUnreachable | NetworkDown | AddrNotAvailable | InvalidInput) = sent
                && let Ok(socket) = connect(self.server)
            {
                self.socket = socket;
            }
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.client.leave();
        while let Some(datagram) = self.client.poll_transmit() {
            self.socket.send(&datagram).ok();
        }
    }
}
