//! The shell that gives a client a UDP socket, and seals its datagrams.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::Result;

use super::Client;
use super::channel::{Channel, Credentials};
use super::uplink::Uplink;
use crate::net::link::Conditions;

pub struct Connection {
    pub client: Client,
    pub(crate) uplink: Uplink,
}

impl Connection {
    /// It gives no password, takes the server's key on trust, and fetches no level. It seals
    /// nothing for a [`Server`](crate::server::Server) that a program runs on a socket of its own.
    pub fn open(
        server: SocketAddr,
        client: Client,
        conditions: Conditions,
        seed: u64,
    ) -> Result<Self> {
        let mut uplink = Uplink::open(server, Credentials::default(), conditions, seed)?;
        uplink.channel = Channel::or_plain();
        Ok(Self::over(uplink, client))
    }

    pub(crate) fn over(mut uplink: Uplink, client: Client) -> Self {
        uplink.bytes_down = 0;
        uplink.bytes_up = 0;
        Self { client, uplink }
    }

    /// Hands the client what has arrived.
    pub fn receive(&mut self, now: Duration) {
        let datagrams = self.uplink.receive();
        self.client.heed(now, &self.uplink.channel);
        for datagram in datagrams {
            self.client.receive(now, &datagram);
        }
        self.client.stats.bytes_down = self.uplink.bytes_down;
    }

    pub fn send(&mut self, _now: Duration) {
        self.client.transmit(&mut self.uplink.channel);
        self.uplink.send();
        self.client.stats.bytes_up = self.uplink.bytes_up;
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.client.leave();
        self.client.transmit(&mut self.uplink.channel);
    }
}
