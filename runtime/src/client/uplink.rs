//! Gives a channel a UDP socket and a clock. A client has one from before it has a level.

use std::io::ErrorKind::{self, AddrNotAvailable, InvalidInput, NetworkDown, NetworkUnreachable};
use std::net::{SocketAddr, UdpSocket};
use std::time::Instant;

use anyhow::{Context, Result};

use super::channel::{Channel, Credentials};
use crate::net::MAX_DATAGRAM;
use crate::net::link::{Conditions, Link};
use crate::net::socket::{bound, local_address_for};

/// The most datagrams that are read in one call, so that a flood cannot keep a client from drawing.
const MOST_PER_PUMP: usize = 1024;

pub struct Uplink {
    pub channel: Channel,
    pub server: SocketAddr,
    /// Of UDP payload.
    pub bytes_down: u64,
    pub bytes_up: u64,
    socket: UdpSocket,
    start: Instant,
    up: Link,
    down: Link,
}

fn connect(server: SocketAddr) -> std::io::Result<UdpSocket> {
    let socket = bound(local_address_for(server))?;
    socket.connect(server)?;
    socket.set_nonblocking(true)?;
    Ok(socket)
}

impl Uplink {
    pub fn open(
        server: SocketAddr,
        credentials: Credentials,
        conditions: Conditions,
        seed: u64,
    ) -> Result<Self> {
        Ok(Self {
            channel: Channel::new(credentials),
            server,
            bytes_down: 0,
            bytes_up: 0,
            socket: connect(server).with_context(|| format!("cannot reach {server}"))?,
            start: Instant::now(),
            up: Link::new(conditions, 2 * seed),
            down: Link::new(conditions, 2 * seed + 1),
        })
    }

    /// Returns the game's datagrams among those that have arrived.
    pub fn receive(&mut self) -> Vec<Vec<u8>> {
        let now = self.start.elapsed();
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
        let mut opened = Vec::new();
        while let Some(datagram) = self.down.poll(now) {
            self.bytes_down += datagram.len() as u64;
            opened.extend(self.channel.receive(now, &datagram));
        }
        opened
    }

    /// Sends all that the channel has to.
    pub fn send(&mut self) {
        let now = self.start.elapsed();
        self.channel.update(now);
        while let Some(datagram) = self.channel.poll_transmit() {
            self.bytes_up += datagram.len() as u64;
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

impl Drop for Uplink {
    fn drop(&mut self) {
        self.channel.leave();
        while let Some(datagram) = self.channel.poll_transmit() {
            self.socket.send(&datagram).ok();
        }
    }
}
