//! Opening sockets, and the parsing of the addresses that users type.

use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, ToSocketAddrs, UdpSocket};

use anyhow::{Context, Result, anyhow};
use socket2::{Domain, Socket, Type};

pub use crate::compat::Connection;

/// The socket's receive buffer, in bytes: room for the bursts of 64 players, and for what arrives
/// while a frame is drawn.
const RECEIVE_BUFFER: usize = 1 << 20;

/// Cryptographically secure random bytes.
pub fn secret<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes)
        .map_err(|error| anyhow!("the system gives no random numbers: {error}"))?;
    Ok(bytes)
}

/// An address as it is pasted from a chat: without its quotes, its scheme or the sentence's full stop.
pub(crate) fn cleaned(text: &str) -> String {
    let text = text.rsplit("://").next().unwrap_or(text).replace('：', ":");
    let is_part = |letter: char| letter.is_alphanumeric() || "[]:".contains(letter);
    text.trim_matches(|letter| !is_part(letter)).into()
}

/// `text` is a host name, an IPv4 address or an IPv6 one, with or without a port.
pub fn resolve(text: &str, port: u16) -> Result<SocketAddr> {
    let bare = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(text);
    let found = match bare.parse::<IpAddr>() {
        Ok(address) => return Ok((address, port).into()),
        Err(_) if text.contains(':') => text.to_socket_addrs(),
        Err(_) => (text, port).to_socket_addrs(),
    };
    // Every server listens on IPv4, and not every network carries IPv6.
    let found = found
        .with_context(|| format!("cannot find the address {text:?}"))?
        .min_by_key(SocketAddr::is_ipv6);
    found.with_context(|| format!("{text:?} has no address"))
}

pub(crate) fn bound(address: SocketAddr) -> std::io::Result<UdpSocket> {
    let socket = Socket::new(Domain::for_address(address), Type::DGRAM, None)?;
    if address.is_ipv6() {
        socket.set_only_v6(false)?;
    }
    // The system may grant a smaller buffer, which is no error.
    socket.set_recv_buffer_size(RECEIVE_BUFFER).ok();
    socket.bind(&address.into())?;
    Ok(socket.into())
}

/// A server's socket. With no address it takes both IPv4 and, where there is any, IPv6.
pub fn listen(address: Option<IpAddr>, port: u16) -> Result<UdpSocket> {
    let socket = bound((address.unwrap_or(Ipv6Addr::UNSPECIFIED.into()), port).into());
    let socket =
        socket.or_else(|error| match error.kind() != ErrorKind::AddrInUse && address.is_none() {
            true => bound((Ipv4Addr::UNSPECIFIED, port).into()),
            false => Err(error),
        });
    socket.map_err(|error| match error.kind() {
        ErrorKind::AddrInUse => anyhow!("UDP port {port} is in use. If another game has it, join that with --join, or host on another with --port."),
        _ => anyhow!("cannot listen on {} port {port}: {error}", address.map_or("UDP".into(), |address| address.to_string())),
    })
}

/// As [`listen`]. A port that the system chooses is one that is free for TCP too.
pub(crate) fn listen_for_game(address: Option<IpAddr>, port: u16) -> Result<UdpSocket> {
    let tries = if port == 0 { 8 } else { 0 };
    for _ in 0..tries {
        let socket = listen(address, port)?;
        if listen_beside(&socket).is_ok() {
            return Ok(socket);
        }
    }
    listen(address, port)
}

/// A TCP socket at the same address and port.
pub(crate) fn listen_beside(udp: &UdpSocket) -> std::io::Result<TcpListener> {
    let address = udp.local_addr()?;
    let socket = Socket::new(Domain::for_address(address), Type::STREAM, None)?;
    if address.is_ipv6() {
        socket.set_only_v6(false)?;
    }
    // A restart need not wait for old connections. On Windows it need not anyway.
    socket.set_reuse_address(cfg!(unix))?;
    socket.bind(&address.into())?;
    socket.listen(128)?;
    Ok(socket.into())
}

/// Where this computer reaches a socket of its own that is bound to `address`.
pub(crate) fn own_way_to(address: SocketAddr) -> SocketAddr {
    match address.ip().is_unspecified() {
        true => (Ipv4Addr::LOCALHOST, address.port()).into(),
        false => address,
    }
}

/// What a socket binds to so as to reach `server`. For this computer's own it stays on loopback.
pub(crate) fn local_address_for(server: SocketAddr) -> SocketAddr {
    let own: IpAddr = match server.ip() {
        ip if ip.is_loopback() => ip,
        IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
        IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
    };
    (own, 0).into()
}

/// An IPv4 address as that, though it came through a socket for both families.
pub(crate) fn canonical(address: SocketAddr) -> SocketAddr {
    SocketAddr::new(address.ip().to_canonical(), address.port())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_may_leave_its_port_out() {
        let found = ["127.0.0.1", "127.0.0.1:5", "::1", "[::1]", "[::1]:5", "localhost:5"]
            .map(|text| resolve(text, 9).unwrap().to_string());
        assert_eq!(
            found,
            ["127.0.0.1:9", "127.0.0.1:5", "[::1]:9", "[::1]:9", "[::1]:5", "127.0.0.1:5"]
        );
        assert!(resolve("127.0.0.1:99999", 9).is_err());
    }

    #[test]
    fn a_pasted_address_is_the_one_that_was_meant() {
        for pasted in
            [" 10.0.0.1:5\r\n", "`10.0.0.1:5`.", "udp://10.0.0.1:5/", "\u{feff}“10.0.0.1：5”"]
        {
            assert_eq!(cleaned(pasted), "10.0.0.1:5");
        }
        assert_eq!(cleaned("<[::1]:5>"), "[::1]:5");
    }
}
