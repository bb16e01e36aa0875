//! The real server and real clients, on one fake clock and over simulated links.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use runtime::bots::Brain;
use runtime::client::Client;
use runtime::client::channel::{Channel, Credentials};
use runtime::gameplay::Systems;
use runtime::net::link::{Conditions, Link};
use runtime::net::listing::Listing;
use runtime::server::gate::{Gate, Policy};
use runtime::server::{Level, Server};
use runtime::sim::{Buttons, CollisionWorld, Command, Player, TICKS_PER_SECOND};

use crate::Builder;
use crate::timing::timed;

/// Clients run this many frames to each tick.
const FRAMES: u32 = 2;
pub const PERFECT: Conditions = Conditions { lag: 0.0, loss: 0.0, jitter: 0.0 };
pub const FAR: Conditions = Conditions { lag: 150.0, ..PERFECT };
pub const POOR: Conditions = Conditions { loss: 2.0, ..FAR };

pub type Control = Box<dyn FnMut(&Player) -> Command>;
/// Turns a datagram into those that arrive.
pub type Meddler = Box<dyn FnMut(Vec<u8>) -> Vec<Vec<u8>>>;

pub struct Seat {
    pub client: Client,
    /// If the server has a gate.
    pub channel: Option<Channel>,
    pub address: SocketAddr,
    pub up: Link,
    pub down: Link,
    pub control: Control,
    pub last_sent: Vec<u8>,
    pub last_received: Vec<u8>,
}

pub struct Lan {
    pub server: Server,
    /// With one, all is sealed.
    pub gate: Option<Gate>,
    pub meddler: Meddler,
    pub seats: Vec<Seat>,
    pub now: Duration,
    /// A hash of every datagram so far.
    pub traffic: blake3::Hasher,
    /// What the last tick cost the server, in CPU time and in bytes sent.
    pub cost: (Duration, usize),
    /// The server's datagrams to addresses with no seat.
    pub strays: Vec<Vec<u8>>,
    /// How many clients have been seated.
    pub joins: u16,
    /// Those of the clients that are seated from now on.
    pub systems: Systems,
    frame: u32,
}

pub fn level(world: Builder) -> Level {
    Level { name: "test".into(), map: Arc::new(world.map()), render: [7; 32].into() }
}

impl Seat {
    /// One of the client's frames. Returns what it sends.
    fn frame(&mut self, now: Duration) -> Vec<Vec<u8>> {
        while let Some(datagram) = self.down.poll(now) {
            let opened = match &mut self.channel {
                Some(channel) => channel.receive(now, &datagram),
                None => Some(datagram.clone()),
            };
            if let Some(plain) = opened {
                self.client.receive(now, &plain);
            }
            self.last_received = datagram;
        }
        if let Some(channel) = &self.channel {
            self.client.heed(now, channel);
        }
        self.client.update(now, &mut self.control);
        let Some(channel) = &mut self.channel else {
            return Vec::from_iter(std::iter::from_fn(|| self.client.poll_transmit()));
        };
        self.client.transmit(channel);
        channel.update(now);
        Vec::from_iter(std::iter::from_fn(|| channel.poll_transmit()))
    }
}

impl Lan {
    pub fn new(level: Level, max_players: u8) -> Self {
        Self::with_systems(level, max_players, Systems::new())
    }

    pub fn with_systems(level: Level, max_players: u8, systems: Systems) -> Self {
        Self {
            server: Server::with_systems(level, max_players, [1; 32], &systems),
            gate: None,
            meddler: Box::new(|datagram| vec![datagram]),
            systems,
            seats: Vec::new(),
            now: Duration::ZERO,
            traffic: blake3::Hasher::new(),
            cost: Default::default(),
            strays: Vec::new(),
            joins: 0,
            frame: 0,
        }
    }

    pub fn sealed(mut self, policy: Policy) -> Self {
        self.gate = Some(Gate::new(policy, Listing::default(), [2; 32]));
        self
    }

    /// Seats a client that stands still until it is given a control.
    pub fn join(&mut self, conditions: Conditions) -> &mut Seat {
        let at = self.joins;
        self.joins += 1;
        let client = Client::new(self.server.level().map.clone(), "", 1000 + u64::from(at), at < 8);
        let client = client.with_systems(&self.systems);
        let [up, down] = [0, 1].map(|way| Link::new(conditions, u64::from(2 * at + way)));
        let address = (Ipv4Addr::LOCALHOST, 2000 + at).into();
        self.seats.push(Seat {
            client,
            channel: self.gate.as_ref().map(|_| Channel::new(Credentials::default())),
            address,
            up,
            down,
            control: Box::new(|_| Command::default()),
            last_sent: Vec::new(),
            last_received: Vec::new(),
        });
        self.seats.last_mut().expect("it has just been added")
    }

    pub fn add_bots(&mut self, count: u8, conditions: Conditions) {
        for _ in 0..count {
            let map = self.server.level().map.clone();
            let mut brain = Brain::new(&map, self.joins as u8);
            self.join(conditions).control =
                Box::new(move |own| brain.think(CollisionWorld::fixed(&map), own, &[]));
        }
    }

    /// Has every seat fire for half a second in each four, and go through its weapons.
    pub fn open_fire(&mut self) {
        for (seat, first) in self.seats.iter_mut().zip((0u32..).step_by(37)) {
            let mut steer = std::mem::replace(&mut seat.control, Box::new(|_| Command::default()));
            let mut ticks = first..;
            seat.control = Box::new(move |own| {
                let (command, tick) = (steer(own), ticks.next().unwrap_or_default());
                let fire = if tick % 240 >= 210 { Buttons::FIRE.0 } else { 0 };
                let buttons = Buttons(command.buttons.0 | fire).choosing(tick as usize / 240 % 3);
                Command { buttons, ..command }
            });
        }
    }

    /// Opens each seat's session while no time passes, so that the game which follows is the one
    /// that would be played with no gate.
    pub fn shake_hands(&mut self) {
        let Some(gate) = &mut self.gate else { return };
        for seat in &mut self.seats {
            let channel = seat.channel.as_mut().expect("it has joined a sealed game");
            gate.tick(self.now);
            channel.update(self.now);
            while let Some(datagram) = channel.poll_transmit() {
                gate.receive(&mut self.server, self.now, seat.address.into(), &datagram);
                while let Some((_, answer)) = gate.poll_transmit(&mut self.server) {
                    channel.receive(self.now, &answer);
                }
                channel.update(self.now);
            }
            assert!(channel.offer().is_some());
        }
    }

    pub fn hold(&mut self, seat: usize, command: Command) {
        self.seats[seat].control = Box::new(move |_| command);
    }

    /// A seat's player, as the server has it.
    pub fn player(&self, seat: usize) -> &Player {
        &self.server.state.players[&self.seats[seat].client.id().expect("it has joined")]
    }

    pub fn run(&mut self, seconds: f32) {
        for _ in 0..(seconds * TICKS_PER_SECOND as f32).round() as u32 {
            self.tick();
        }
    }

    pub fn tick(&mut self) {
        let mut arrived = Vec::new();
        for _ in 0..FRAMES {
            self.frame += 1;
            self.now = Duration::from_secs(self.frame.into()) / (FRAMES * TICKS_PER_SECOND);
            for seat in &mut self.seats {
                for datagram in seat.frame(self.now) {
                    self.traffic.update(&datagram);
                    seat.last_sent.clone_from(&datagram);
                    for datagram in (self.meddler)(datagram) {
                        seat.up.send(self.now, datagram);
                    }
                }
                arrived.extend(
                    std::iter::from_fn(|| seat.up.poll(self.now))
                        .map(|datagram| (seat.address, datagram)),
                );
            }
        }
        let (time, sent) = timed(|| self.serve(&arrived));
        self.cost = (time, sent.iter().map(|(_, datagram)| datagram.len()).sum());
        for (to, datagram) in sent {
            assert!(datagram.len() <= runtime::net::MAX_DATAGRAM);
            self.traffic.update(&datagram);
            match self.seats.iter_mut().find(|seat| seat.address == to) {
                Some(seat) => {
                    for datagram in (self.meddler)(datagram) {
                        seat.down.send(self.now, datagram);
                    }
                }
                None => self.strays.push(datagram),
            }
        }
    }

    /// The server's part of a tick. Returns what it sends.
    fn serve(&mut self, arrived: &[(SocketAddr, Vec<u8>)]) -> Vec<(SocketAddr, Vec<u8>)> {
        let server = &mut self.server;
        let Some(gate) = &mut self.gate else {
            for (from, datagram) in arrived {
                server.receive(self.now, *from, datagram);
            }
            server.tick(self.now);
            return Vec::from_iter(std::iter::from_fn(|| server.poll_transmit()));
        };
        for (from, datagram) in arrived {
            gate.receive(server, self.now, (*from).into(), datagram);
        }
        server.tick(self.now);
        gate.tick(self.now);
        let sent = std::iter::from_fn(|| gate.poll_transmit(server));
        sent.map(|(route, datagram)| (route.remote, datagram)).collect()
    }

    /// The most bytes a second that any client is sent over the next `seconds`.
    pub fn download(&mut self, seconds: f32) -> f32 {
        let before: Vec<_> = self.seats.iter().map(|seat| seat.client.stats.bytes_down).collect();
        self.run(seconds);
        self.seats
            .iter()
            .zip(before)
            .map(|(seat, before)| seat.client.stats.bytes_down - before)
            .max()
            .unwrap_or(0) as f32
            / seconds
    }
}

/// The server benchmark's scene: 8 bots that walk into the props and the dummies.
pub fn eight_bots(level: Level, conditions: Conditions) -> Lan {
    let mut lan = Lan::new(level, 8);
    lan.add_bots(8, conditions);
    lan
}

/// 8 players who run in circles, away from the bodies, once those sleep.
pub fn eight_walkers(level: Level, conditions: Conditions) -> Lan {
    let mut lan = Lan::new(level, 8);
    lan.run(8.0);
    for seat in 0..8u16 {
        let mut yaw = seat * 8000;
        lan.join(conditions).control = Box::new(move |_| {
            yaw = yaw.wrapping_add(300);
            Command { yaw, forward: 127, ..Command::default() }
        });
    }
    lan.run(3.0);
    lan
}
