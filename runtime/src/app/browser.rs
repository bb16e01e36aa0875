//! Finds the games on this computer's networks, and asks after those that were joined before.

use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, UdpSocket};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::{Duration, Instant};

use if_addrs::{IfAddr, Ifv4Addr};

use crate::net::status::{Query, Status};
use crate::net::{DEFAULT_PORT, LAN_PORTS, MAX_DATAGRAM, socket};

/// The interval between queries.
const ROUND: Duration = Duration::from_secs(1);
/// A game that has not answered for this long is gone.
const MEMORY: Duration = Duration::from_millis(3500);
const MOST_GAMES: usize = 64;

#[derive(Clone)]
pub struct Found {
    /// What to join.
    pub address: String,
    pub status: Status,
    pub ping: Duration,
    pub is_on_lan: bool,
    heard: Instant,
}

/// Its threads ask for as long as it lasts.
#[derive(Default)]
pub struct Browser(Arc<Mutex<Vec<Found>>>);

fn interfaces() -> impl Iterator<Item = Ifv4Addr> {
    let all = if_addrs::get_if_addrs().unwrap_or_default().into_iter();
    all.filter_map(|it| if let IfAddr::V4(address) = it.addr { Some(address) } else { None })
}

/// Where others on the LAN reach a socket of this computer's.
pub fn addresses_of(bound: SocketAddr) -> Vec<SocketAddr> {
    let own = interfaces().map(|it| IpAddr::from(it.ip));
    let all = if bound.ip().is_unspecified() { own.collect() } else { vec![bound.ip()] };
    all.into_iter().filter(|ip| !ip.is_loopback()).map(|ip| (ip, bound.port()).into()).collect()
}

/// Each network's own broadcast address, since the general one leaves by one interface alone.
fn lan_targets() -> Vec<SocketAddr> {
    let everybody = |it: Ifv4Addr| if it.is_loopback() { it.ip } else { it.ip | !it.netmask };
    let at_each_port = |ip| (0..LAN_PORTS).map(move |step| (ip, DEFAULT_PORT + step).into());
    interfaces().map(everybody).flat_map(at_each_port).collect()
}

impl Browser {
    pub fn start(recent: &[String]) -> Self {
        let browser = Self::default();
        let found = Arc::downgrade(&browser.0);
        std::thread::spawn(move || ask(&found, None, lan_targets));
        for typed in recent {
            let (found, typed) = (Arc::downgrade(&browser.0), typed.clone());
            std::thread::spawn(move || {
                let address = socket::resolve(&typed, DEFAULT_PORT).ok()?;
                ask(&found, Some(&typed), || vec![address])
            });
        }
        browser
    }

    /// In the order in which they were found.
    pub fn games(&self) -> Vec<Found> {
        let mut games = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        games.retain(|game| game.heard.elapsed() < MEMORY);
        games.clone()
    }
}

/// `recent` is the address that is asked after. With none, the targets are the LAN's.
fn ask(
    found: &Weak<Mutex<Vec<Found>>>,
    recent: Option<&str>,
    targets: impl Fn() -> Vec<SocketAddr>,
) -> Option<()> {
    let server = recent.and(targets().first().copied());
    let own = server.map_or((Ipv4Addr::UNSPECIFIED, 0).into(), socket::local_address_for);
    let socket = UdpSocket::bind(own).ok()?;
    socket.set_broadcast(recent.is_none()).ok();
    let mut buffer = [0; MAX_DATAGRAM];
    while found.strong_count() > 0 {
        let nonce = u64::from_le_bytes(socket::secret().ok()?);
        let query = Query { nonce, is_broadcast: recent.is_none() }.encode();
        let targets = targets();
        let asked = Instant::now();
        for target in targets {
            socket.send_to(&query, target).ok();
        }
        while let Some(left) = ROUND.checked_sub(asked.elapsed()).filter(|it| !it.is_zero()) {
            socket.set_read_timeout(Some(left)).ok()?;
            let (length, from) = match socket.recv_from(&mut buffer) {
                Ok(received) => received,
                // Windows reports here that a query bounced.
                Err(error) if error.kind() == ErrorKind::ConnectionReset => continue,
                Err(_) => break,
            };
            if let Some((_, status)) = Status::decode(&buffer[..length]).filter(|it| it.0 == nonce)
            {
                let address = recent.map_or(from.to_string(), String::from);
                let is_on_lan = recent.is_none();
                let game = Found {
                    address,
                    status,
                    ping: asked.elapsed(),
                    is_on_lan,
                    heard: Instant::now(),
                };
                note(&mut found.upgrade()?.lock().unwrap_or_else(PoisonError::into_inner), game);
            }
        }
        std::thread::sleep(ROUND.saturating_sub(asked.elapsed()));
    }
    Some(())
}

/// A game that answers at several addresses of the LAN is listed at the first.
fn note(games: &mut Vec<Found>, game: Found) {
    let is_same = |other: &Found| {
        let is_twin = game.is_on_lan && other.status.instance == game.status.instance;
        other.is_on_lan == game.is_on_lan && (other.address == game.address || is_twin)
    };
    match games.iter().position(is_same) {
        Some(at) if games[at].address == game.address => games[at] = game,
        None if games.len() < MOST_GAMES || !game.is_on_lan => games.push(game),
        _ => {}
    }
}
