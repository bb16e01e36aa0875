//! Sessions between a gate and channels: who gets in, and what somebody on the path can do.

use std::cell::RefCell;
use std::net::{SocketAddr, UdpSocket};
use std::rc::Rc;
use std::time::{Duration, Instant};

use runtime::client::channel::{Channel, Credentials, Rebuff};
use runtime::client::{Client, Ended};
use runtime::net::control::Dismissal;
use runtime::net::keys::{Password, ServerKey};
use runtime::net::link::Conditions;
use runtime::net::listing::Listing;
use runtime::net::packet::Packet;
use runtime::net::records::Notice;
use runtime::net::seal::Initiator;
use runtime::net::socket::Connection;
use runtime::server::Server;
use runtime::server::gate::{Gate, Policy};
use schemas::sections::Mode;
use testbed::lan::{self, Lan, Meddler, PERFECT, POOR, Seat};
use testbed::{Builder, wooden_crate};

use crate::AHEAD;

const KEY: ServerKey = ServerKey([8; 32]);

fn game(password: &str) -> Lan {
    let world = Builder::flat().bodies([wooden_crate([2.0, 2.0, 0.4])]);
    Lan::new(lan::level(world), 8)
        .sealed(Policy { password: Password::new(password), ..Policy::open(KEY) })
}

fn join_with<'a>(lan: &'a mut Lan, password: &str) -> &'a mut Seat {
    let seat = lan.join(PERFECT);
    seat.channel = Some(Channel::new(Credentials { password: Password::new(password), key: None }));
    seat
}

fn rebuff(lan: &Lan, seat: usize) -> Option<&Rebuff> {
    lan.seats[seat].channel.as_ref().unwrap().rebuff()
}

fn refusal(lan: &Lan, seat: usize) -> &str {
    let Some(Ended::Refused(why)) = lan.seats[seat].client.ended() else {
        panic!("it is not refused")
    };
    why
}

/// All that crosses from now on.
fn listen(lan: &mut Lan) -> Rc<RefCell<Vec<Vec<u8>>>> {
    let heard = Rc::<RefCell<Vec<_>>>::default();
    let own = heard.clone();
    lan.meddler = Box::new(move |datagram| {
        own.borrow_mut().push(datagram.clone());
        vec![datagram]
    });
    heard
}

/// Passes each datagram on between an altered copy and an earlier one.
fn meddler(seed: u64, mut earlier: Vec<Vec<u8>>) -> Meddler {
    let mut random = fastrand::Rng::with_seed(seed);
    Box::new(move |datagram| {
        let mut altered = datagram.clone();
        // A hello is mostly padding.
        altered[random.usize(..datagram.len().min(120))] ^= 1 << random.u8(..8);
        earlier.push(datagram.clone());
        vec![altered, datagram, earlier[random.usize(..earlier.len())].clone()]
    })
}

#[test]
fn a_listener_finds_no_name_chat_or_password_and_sealing_adds_24_bytes() {
    let mut lan = game("open sesame");
    let heard = listen(&mut lan);
    let map = lan.server.level().map.clone();
    join_with(&mut lan, "open sesame").client = Client::new(map, "Ada Lovelace", 5, true);
    lan.run(1.0);
    lan.seats[0].client.say("meet me at noon", false);
    lan.run(0.5);
    let notice = lan.seats[0].client.poll_notice();
    assert!(matches!(notice, Some(Notice::Chat { text, .. }) if text == "meet me at noon"));
    let all = heard.borrow().concat();
    for secret in ["sesame", "Lovelace", "at noon"] {
        assert!(!all.windows(secret.len()).any(|part| part == secret.as_bytes()), "{secret}");
    }
    let channel = lan.seats[0].channel.as_mut().unwrap();
    channel.send(&[1; 100]);
    assert_eq!(channel.poll_transmit().unwrap().len(), 124);
}

#[test]
fn whatever_is_replayed_or_altered_in_a_game_changes_no_bit_of_it() {
    let [mut calm, mut meddled] = [(); 2].map(|()| game(""));
    let heard = listen(&mut meddled);
    for lan in [&mut calm, &mut meddled] {
        lan.add_bots(2, PERFECT);
        lan.run(1.0);
    }
    meddled.meddler = meddler(1, heard.take());
    for lan in [&mut calm, &mut meddled] {
        lan.seats[0].client.say("once", false);
        lan.run(15.0);
    }
    assert_eq!(meddled.server.state.hash(), calm.server.state.hash());
    assert_eq!(meddled.seats[1].client.last_snapshot(), calm.seats[1].client.last_snapshot());
    // Two have joined, and one has spoken.
    assert_eq!(std::iter::from_fn(|| meddled.server.poll_report()).count(), 3);
}

#[test]
fn neither_keeps_a_client_from_joining() {
    for seed in 0..40 {
        let mut lan = game("pw");
        lan.meddler = meddler(seed, Vec::new());
        let seat = join_with(&mut lan, "pw");
        seat.up.conditions = POOR;
        seat.down.conditions = POOR;
        lan.run(3.0);
        assert_eq!((rebuff(&lan, 0), lan.seats[0].client.id()), (None, Some(0)), "{seed}");
    }
}

#[test]
fn nothing_is_kept_or_amplified_for_an_address_that_has_shown_no_cookie() {
    let mut lan = game("");
    let hello = Initiator::new().unwrap().hello([0; 16]);
    let gate = lan.gate.as_mut().unwrap();
    for port in 1..2000 {
        let from = SocketAddr::from(([127, 0, 0, 9], port));
        gate.receive(&mut lan.server, lan.now, from.into(), &hello);
        let (_, reply) = gate.poll_transmit(&mut lan.server).unwrap();
        assert!(matches!(Packet::decode(&reply), Some((_, Packet::Challenge(_)))));
        assert!(reply.len() < hello.len());
    }
    assert_eq!(gate.session_count(), 0);
}

#[test]
fn a_released_client_and_one_that_does_not_seal_are_told_why_not() {
    let mut lan = game("");
    lan.join(PERFECT).channel = None;
    let mut hello = [&b"H"[..], &[9; 8], b"hulken", &[1, 0]].concat();
    hello.resize(600, 0);
    let stranger = SocketAddr::from(([127, 0, 0, 9], 9));
    lan.gate.as_mut().unwrap().receive(&mut lan.server, lan.now, stranger.into(), &hello);
    lan.run(0.2);
    let text = String::from_utf8_lossy(&lan.strays[0]);
    assert!(
        text.starts_with('R') && text.ends_with("your hulken speaks 1. Update yours."),
        "{text}"
    );
    assert!(refusal(&lan, 0).contains("only encrypted traffic"));
}

#[test]
fn a_password_must_be_the_servers_however_it_was_typed() {
    let mut lan = game("café");
    for typed in ["", "cafe", " cafe\u{301}\n"] {
        join_with(&mut lan, typed);
    }
    lan.run(1.0);
    let found = [0, 1, 2].map(|seat| rebuff(&lan, seat));
    assert_eq!(found, [Some(&Rebuff::NeedsPassword), Some(&Rebuff::WrongPassword), None]);
    assert_eq!(lan.server.state.players.len(), 1);
    assert!(lan.seats[1].channel.as_ref().unwrap().offer().is_none());
}

#[test]
fn after_ten_wrong_passwords_not_even_the_right_one_is_judged_for_a_while() {
    let mut lan = game("right");
    for typed in ["wrong"; 10].into_iter().chain(["right"]) {
        join_with(&mut lan, typed);
        lan.run(0.2);
    }
    assert!(refusal(&lan, 10).contains("too many wrong passwords"));
    lan.run(6.0);
    join_with(&mut lan, "right");
    lan.run(0.5);
    assert_eq!(lan.seats[11].client.id(), Some(0));
}

#[test]
fn a_server_with_another_key_is_sent_no_proof_of_the_password() {
    let mut lan = game("pw");
    let heard = listen(&mut lan);
    let credentials =
        Credentials { password: Password::new("pw"), key: Some(ServerKey([9; 32]).public()) };
    lan.join(PERFECT).channel = Some(Channel::new(credentials));
    lan.run(1.0);
    assert_eq!(rebuff(&lan, 0), Some(&Rebuff::KeyChanged(KEY.public())));
    assert!(heard.borrow().iter().all(|datagram| datagram[0] != b'E'));
}

#[test]
fn joins_are_limited_for_each_ipv6_network_and_a_ban_comes_before_any_key_exchange() {
    let mut policy = Policy { joins_per_minute: 2, ..Policy::open(KEY) };
    policy.bans.add("203.0.113.7".parse().unwrap(), "");
    let mut lan = Lan::new(lan::level(Builder::flat()), 8).sealed(policy);
    let addresses = [
        "[2001:db8::1]:1",
        "[2001:db8::2]:1",
        "[2001:db8::3]:1",
        "[2001:db8:1::]:1",
        "[::ffff:203.0.113.7]:1",
    ];
    for address in addresses {
        lan.join(PERFECT).address = address.parse().unwrap();
    }
    lan.run(2.0);
    assert!(refusal(&lan, 2).contains("too many") && refusal(&lan, 4).contains("banned"));
    assert_eq!((lan.server.state.players.len(), lan.gate.unwrap().session_count()), (3, 3));
}

#[test]
fn one_who_is_kicked_hears_why_though_the_first_words_are_lost() {
    let mut lan = game("");
    lan.join(PERFECT);
    lan.run(1.0);
    let why = ("was kicked", Dismissal::Refused("go".into()));
    lan.gate.as_mut().unwrap().dismiss(&mut lan.server, lan.now, |_| true, why);
    lan.seats[0].down.conditions.loss = 100.0;
    lan.run(0.5);
    lan.seats[0].down.conditions.loss = 0.0;
    lan.run(1.0);
    assert_eq!((refusal(&lan, 0), lan.server.state.players.len()), ("go", 0));
    lan.run(11.0);
    assert_eq!(lan.gate.unwrap().session_count(), 0);
}

#[test]
fn a_player_comes_back_from_a_new_address_an_outage_and_a_restart() {
    let mut lan = game("pw");
    join_with(&mut lan, "pw");
    lan.hold(0, AHEAD);
    let assert_walks = |lan: &mut Lan| {
        lan.run(4.0);
        let before = lan.player(0).feet;
        lan.run(0.2);
        assert!(lan.player(0).feet != before && lan.server.state.players.len() == 1);
    };
    lan.run(1.0);
    lan.seats[0].address.set_port(7);
    assert_walks(&mut lan);

    lan.meddler = Box::new(|_| Vec::new());
    lan.run(20.0);
    listen(&mut lan);
    assert_walks(&mut lan);

    lan.server = Server::new(lan.server.level().clone(), 8, [3; 32]);
    lan.gate = Some(Gate::new(lan.gate.unwrap().policy, Listing::default(), [4; 32]));
    assert_walks(&mut lan);
}

#[test]
fn a_path_that_lets_only_handshakes_through_ends_in_a_message() {
    let mut lan = game("");
    lan.meddler = Box::new(|datagram| Vec::from_iter(Some(datagram).filter(|it| it[0] != b'E')));
    lan.join(PERFECT);
    lan.run(21.0);
    assert_eq!(lan.seats[0].client.ended(), Some(&Ended::NoAnswer));
}

#[test]
fn joining_again_within_one_session_counts_against_the_limit() {
    let policy = Policy { joins_per_minute: 3, ..Policy::open(KEY) };
    let mut lan = Lan::new(lan::level(Builder::flat()), 8).sealed(policy);
    lan.join(PERFECT).address = "203.0.113.7:1".parse().unwrap();
    let is_in = [1, 2, 3, 4].map(|nonce| {
        lan.seats[0].client = Client::new(lan.server.level().map.clone(), "", nonce, false);
        lan.run(0.5);
        lan.server.state.players.len()
    });
    assert_eq!(is_in, [1, 1, 1, 0]);
}

#[test]
fn version_1s_shells_still_reach_a_bare_server_and_take_a_bare_client() {
    let mut lan = Lan::new(lan::level(Builder::flat()), 8)
        .sealed(Policy { takes_unsealed: true, ..Policy::open(KEY) });
    lan.join(PERFECT).channel = None;
    lan.join(PERFECT);
    lan.run(0.5);
    assert_eq!(lan.server.state.players.len(), 2);

    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.set_read_timeout(Some(Duration::from_millis(5))).unwrap();
    let mut server = Server::new(lan.server.level().clone(), 8, [1; 32]);
    let client = Client::new(server.level().map.clone(), "", 1, true);
    let mut connection =
        Connection::open(socket.local_addr().unwrap(), client, PERFECT, 0).unwrap();
    let start = Instant::now();
    let mut buffer = [0; 1200];
    while connection.client.id().is_none() {
        connection.receive(start.elapsed());
        connection.client.update(start.elapsed(), |_| AHEAD);
        connection.send(start.elapsed());
        assert_eq!(connection.client.ended(), None);
        if let Ok((length, from)) = socket.recv_from(&mut buffer) {
            server.receive(start.elapsed(), from, &buffer[..length]);
        }
        while let Some((to, datagram)) = server.poll_transmit() {
            socket.send_to(&datagram, to).unwrap();
        }
    }
}

#[test]
fn a_client_joins_from_three_seconds_away() {
    let mut lan = game("");
    lan.join(Conditions { lag: 3000.0, ..PERFECT });
    lan.run(17.0);
    assert_eq!((lan.seats[0].client.ended(), lan.seats[0].client.id()), (None, Some(0)));
}

#[test]
fn a_client_learns_and_predicts_the_mode_that_its_host_chose() {
    let level = lan::level(Builder::flat().flags([-9.0, 0.0, 0.0], [9.0, 0.0, 0.0]));
    for mode in [Mode::Deathmatch, Mode::TeamDeathmatch, Mode::ControlPoints] {
        let systems = runtime::gameplay::Systems::new().in_mode(Some(mode));
        let mut lan = Lan::with_systems(level.clone(), 8, systems).sealed(Policy::open(KEY));
        lan.systems = Default::default();
        lan.join(lan::FAR);
        lan.hold(0, AHEAD);
        lan.run(4.0);
        let client = &lan.seats[0].client;
        let game = client.game().unwrap();
        // The level has no point.
        let played = if mode == Mode::ControlPoints { Mode::CaptureTheFlag } else { mode };
        assert_eq!(game.match_rules().unwrap().mode, played);
        assert_eq!((game.team_of(0).is_some(), client.stats.corrections), (played.has_teams(), 0));
    }
}
