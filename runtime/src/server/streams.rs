//! The server's TCP port, through which clients fetch the level and its console is reached. Each
//! stream has a thread, and none of them shares anything with the tick that it could hold up.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{IpAddr, SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Weak};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::console::Console;
use super::offering::Offering;
use super::pacing::Throttle;
use super::rate_limit::network_of;
use super::tickets::Tickets;
use crate::net::keys::Ticket;
use crate::net::stream::{CONSOLE, SealedStream};
use crate::net::{socket, transfer};

const MOST_STREAMS: usize = 400;
/// At a change of map, all the players of a school download at once.
const MOST_FROM_ONE_ADDRESS: usize = 80;
/// How long a caller has to show its ticket.
const GREETING: Duration = Duration::from_secs(5);
/// How long one read or write may take after that.
const PATIENCE: Duration = Duration::from_secs(60);
/// In bytes. What the system has been given, no throttle holds back.
const SEND_BUFFER: usize = 256 << 10;

/// What a stream may lead to.
#[derive(Clone)]
pub struct Services {
    pub tickets: Tickets,
    pub offering: Offering,
    pub throttle: Arc<Throttle>,
    pub console: Option<(Ticket, Console)>,
}

/// The port is closed when this is dropped.
pub struct Streams {
    address: SocketAddr,
    is_closing: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

/// A stream, with the limits that its caller has earned.
struct Limited {
    socket: TcpStream,
    /// Until it has shown its ticket.
    deadline: Option<Instant>,
    /// For a download.
    pacing: Option<(Weak<Ticket>, Arc<Throttle>)>,
}

impl Streams {
    pub fn spawn(listener: TcpListener, services: Services) -> io::Result<Self> {
        let address = socket::own_way_to(listener.local_addr()?);
        let is_closing = Arc::new(AtomicBool::new(false));
        let flag = is_closing.clone();
        let thread = std::thread::spawn(move || accept(&listener, &services, &flag));
        Ok(Self { address, is_closing, thread: Some(thread) })
    }
}

impl Drop for Streams {
    fn drop(&mut self) {
        self.is_closing.store(true, Relaxed);
        // Only a caller wakes the thread.
        if TcpStream::connect_timeout(&self.address, Duration::from_secs(1)).is_ok() {
            self.thread.take().map(JoinHandle::join);
        }
    }
}

fn accept(listener: &TcpListener, services: &Services, is_closing: &AtomicBool) {
    // Linux keeps a priority for each thread, and a new one has that of its parent.
    #[cfg(target_os = "linux")]
    rustix::process::nice(10).ok();
    let mut open: Vec<(IpAddr, JoinHandle<()>)> = Vec::new();
    while !is_closing.load(Relaxed) {
        let Ok((socket, from)) = listener.accept() else {
            // As when the process has no more files to open.
            std::thread::sleep(Duration::from_millis(100));
            continue;
        };
        let from = network_of(from.ip());
        open.retain(|(_, thread)| !thread.is_finished());
        let own = open.iter().filter(|(other, _)| *other == from).count();
        if from.is_loopback() && own < MOST_STREAMS
            || own < MOST_FROM_ONE_ADDRESS && open.len() < MOST_STREAMS
        {
            let services = services.clone();
            let thread = std::thread::Builder::new().spawn(move || drop(serve(socket, services)));
            open.extend(thread.ok().map(|thread| (from, thread)));
        }
    }
}

fn serve(socket: TcpStream, services: Services) -> io::Result<()> {
    socket.set_nodelay(true)?;
    socket.set_read_timeout(Some(GREETING))?;
    socket.set_write_timeout(Some(PATIENCE))?;
    socket2::SockRef::from(&socket).set_send_buffer_size(SEND_BUFFER).ok();
    let limited = Limited { socket, deadline: Some(Instant::now() + GREETING), pacing: None };
    let ticket_of = |session| match session {
        CONSOLE => services.console.as_ref().map(|(ticket, _)| *ticket),
        _ => services.tickets.get(session)?.upgrade().map(|ticket| *ticket),
    };
    let (mut stream, session) = SealedStream::accept(limited, ticket_of)?;
    let limited = stream.get_mut();
    limited.deadline = None;
    limited.socket.set_read_timeout(Some(PATIENCE))?;
    if let (CONSOLE, Some((_, console))) = (session, &services.console) {
        return console.answer(&mut stream);
    }
    limited.pacing = Some((services.tickets.get(session).unwrap_or_default(), services.throttle));
    transfer::answer(&mut stream, |hash| services.offering.find(hash))
}

impl Limited {
    fn check(&self) -> io::Result<()> {
        let is_late = self.deadline.is_some_and(|deadline| Instant::now() > deadline);
        let has_gone = self.pacing.as_ref().is_some_and(|(ticket, _)| ticket.strong_count() == 0);
        if is_late || has_gone { Err(ErrorKind::PermissionDenied.into()) } else { Ok(()) }
    }
}

impl Read for Limited {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        self.check()?;
        self.socket.read(into)
    }
}

impl Write for Limited {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.check()?;
        if let Some((_, throttle)) = &self.pacing {
            throttle.wait(bytes.len());
        }
        self.socket.write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
