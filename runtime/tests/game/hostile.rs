//! Datagrams that no client of ours would send, handed straight to the server and the client.

use std::net::{Ipv4Addr, SocketAddr};

use runtime::net::PROTOCOL;
use runtime::net::packet::{Chat, HELLO_BYTES, Input, Packet, Part, Sent};
use runtime::net::records::{Kind, LEVEL, OWN_PLAYER, STATUS};
use runtime::net::snapshot::{Record, Snapshot};
use runtime::server::Report;
use testbed::lan::{self, Lan, PERFECT};
use testbed::{Builder, wooden_crate};

fn game() -> Lan {
    let mut lan = Lan::new(lan::level(Builder::flat().bodies([wooden_crate([2.0, 2.0, 0.4])])), 8);
    lan.add_bots(2, PERFECT);
    lan.run(0.5);
    lan
}

fn stranger(port: u16) -> SocketAddr {
    (Ipv4Addr::new(127, 0, 0, 2), port).into()
}

fn mangled(random: &mut fastrand::Rng, datagram: &[u8], from: usize) -> Vec<u8> {
    let mut bytes = datagram.to_vec();
    match random.u8(..3) {
        0 => bytes.truncate(random.usize(..=bytes.len())),
        1 => bytes.extend((0..random.usize(..2000)).map(|_| random.u8(..))),
        _ => (0..3).for_each(|_| bytes[random.usize(from..datagram.len())] = random.u8(..)),
    }
    bytes
}

#[test]
fn junk_replays_and_forgeries_change_nothing() {
    let mut calm = game();
    let mut lan = game();
    let mut random = fastrand::Rng::with_seed(1);
    let mut recorded = vec![lan.seats[0].last_sent.clone()];
    for _ in 0..200 {
        let address = lan.seats[0].address;
        for _ in 0..20 {
            let real = &recorded[random.usize(..recorded.len())];
            let junk: Vec<u8> = b"HIBSWCR"
                .iter()
                .skip(random.usize(..7))
                .take(1)
                .copied()
                .chain((0..random.usize(..1500)).map(|_| random.u8(..)))
                .collect();
            lan.server.receive(lan.now, address, real);
            lan.server.receive(lan.now, address, &junk);
            lan.server.receive(lan.now, stranger(1), &mangled(&mut random, real, 0));
            lan.server.receive(
                lan.now,
                stranger(1),
                &Packet::Goodbye.encode(Packet::decode(real).unwrap().0),
            );
            lan.seats[0].client.receive(lan.now, &junk);
        }
        lan.tick();
        calm.tick();
        recorded.push(lan.seats[0].last_sent.clone());
    }
    assert_eq!(lan.traffic.finalize(), calm.traffic.finalize());
}

#[test]
fn a_flood_of_hellos_takes_no_slot_and_gets_small_bounded_replies() {
    let mut lan = game();
    let world = lan.server.level().id().world.into();
    for port in 0..20_000 {
        let hello = Packet::Hello {
            protocol: PROTOCOL + port % 2,
            world,
            cookie: [port as u8; 16],
            name: "x".into(),
        }
        .encode(port.into());
        lan.server.receive(lan.now, stranger(port), &hello);
        lan.server.receive(lan.now, stranger(port), &hello[..100]);
    }
    lan.run(0.5);
    assert_eq!(lan.server.state.players.len(), 2);
    assert!(
        (1..=1024).contains(&lan.strays.len())
            && lan.strays.iter().all(|reply| reply.len() <= HELLO_BYTES)
    );
    let mut calm = game();
    calm.run(0.5);
    assert_eq!(lan.server.state, calm.server.state);
}

#[test]
fn a_recorded_hello_neither_joins_from_elsewhere_nor_joins_again() {
    let mut lan = Lan::new(lan::level(Builder::flat()), 8);
    lan.join(PERFECT);
    lan.tick();
    lan.tick();
    let hello = lan.seats[0].last_sent.clone();
    assert!(
        matches!(Packet::decode(&hello), Some((_, Packet::Hello { cookie, .. })) if cookie != [0; 16])
    );
    lan.run(0.2);
    lan.seats[0].client.leave();
    lan.run(0.2);
    for from in [stranger(1), lan.seats[0].address] {
        lan.server.receive(lan.now, from, &hello);
    }
    assert!(lan.server.state.players.is_empty());
}

#[test]
fn a_joined_client_that_sends_nonsense_harms_only_itself() {
    let mut lan = game();
    let mut random = fastrand::Rng::with_seed(2);
    let real = lan.seats[0].last_sent.clone();
    for _ in 0..300 {
        for real in [&real, &lan.seats[0].last_sent] {
            for _ in 0..20 {
                lan.server.receive(lan.now, lan.seats[0].address, &mangled(&mut random, real, 9));
            }
        }
        lan.tick();
    }
    assert!(lan.server.state.players.values().all(|player| player.feet.is_finite()));
    assert!(lan.seats[1].client.stats.snapshots > 320 && lan.seats[1].client.ended().is_none());
}

#[test]
fn a_server_that_sends_nonsense_or_non_finite_values_crashes_no_client() {
    let mut lan = game();
    let mut random = fastrand::Rng::with_seed(3);
    let (token, _) = Packet::decode(&lan.seats[0].last_sent).unwrap();
    let real = lan.server.last_snapshot(0).unwrap().clone();
    let kinds = [
        Kind::Exact,
        Kind::Check,
        Kind::Other,
        Kind::Pose,
        Kind::Standing,
        Kind::Notice,
        Kind::Effect,
    ];
    let client = &mut lan.seats[0].client;
    let mut now = lan.now;
    for tick in 40..3000 {
        let mut records: std::collections::BTreeMap<_, _> = real.0.iter().cloned().collect();
        for key in kinds
            .map(|kind| kind.key([0, 1, random.u16(..)][random.usize(..3)]))
            .into_iter()
            .chain([[STATUS, OWN_PLAYER, LEVEL, 9][random.usize(..4)]])
        {
            let words = [(); 20].map(|()| {
                [0, 1, f32::NAN.to_bits() as i32, i32::MIN, i32::MAX, random.i32(..)]
                    [random.usize(..6)]
            });
            records.insert(key, Record::new(&words));
        }
        let records =
            Snapshot(records.into_iter().collect()).encode(&Snapshot::default()).remove(0);
        let datagram =
            Packet::Snapshot(Part { tick, base_age: 0, index: 0, count: 1, records }).encode(token);
        client.receive(
            now,
            &if random.bool() { mangled(&mut random, &datagram, 11) } else { datagram },
        );
        now += std::time::Duration::from_millis(16);
        client.update(now, |_| crate::AHEAD);
        let shown = client.interpolated_state(now).unwrap();
        assert!(
            shown.own.feet.is_finite()
                && shown.bodies[0].position.is_finite()
                && shown.others.iter().all(|other| other.appearance.feet.is_finite())
        );
    }
}

/// Answers the server's challenge, as a client that is not ours could. Returns the token.
fn shake_hands(lan: &mut Lan, from: SocketAddr, nonce: u64, name: &str) -> u64 {
    let world = lan.server.level().id().world.into();
    let mut cookie = [0; 16];
    loop {
        let hello = Packet::Hello { protocol: PROTOCOL, world, cookie, name: name.into() };
        lan.server.receive(lan.now, from, &hello.encode(nonce));
        match Packet::decode(&lan.server.poll_transmit().unwrap().1).unwrap().1 {
            Packet::Challenge(asked) => cookie = asked,
            Packet::Welcome { token, .. } => return token,
            _ => panic!("it was refused"),
        }
    }
}

#[test]
fn one_socket_takes_one_slot() {
    let mut lan = game();
    for nonce in 0..20 {
        shake_hands(&mut lan, stranger(1), nonce, "");
    }
    assert_eq!(lan.server.state.players.len(), 3);
}

#[test]
fn control_characters_never_reach_the_servers_log() {
    let mut lan = Lan::new(lan::level(Builder::flat()), 8);
    let token = shake_hands(&mut lan, stranger(1), 1, "A\u{1b}[2J\nda");
    let chat = Some(Chat { number: 1, nearby: false, text: "h\u{7}i\u{202e}\r".into() });
    let input = Input { commands: vec![Sent::default()], chat, ..Input::default() };
    lan.server.receive(lan.now, stranger(1), &Packet::Input(input).encode(token));
    let reports = Vec::from_iter(std::iter::from_fn(|| lan.server.poll_report()));
    let [Report::Joined { name, .. }, Report::Said { text, .. }] = &reports[..] else { panic!() };
    assert_eq!([name, text], ["A[2Jda", "hi"]);
}
