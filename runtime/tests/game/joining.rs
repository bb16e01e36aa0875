//! Getting in, being refused, and the ways that a game ends.

use runtime::client::{Client, Ended};
use runtime::net::packet::{HELLO_BYTES, Packet};
use runtime::net::records::Notice;
use runtime::server::Report;
use testbed::Builder;
use testbed::lan::{self, Lan, PERFECT, POOR};

use crate::AHEAD;

fn lan(max_players: u8) -> Lan {
    Lan::new(lan::level(Builder::flat()), max_players)
}

fn refusal(lan: &Lan, seat: usize) -> String {
    let Some(Ended::Refused(why)) = lan.seats[seat].client.ended() else {
        panic!("it was not refused")
    };
    why.clone()
}

#[test]
fn a_full_game_refuses_until_somebody_leaves() {
    let mut lan = lan(2);
    lan.add_bots(3, PERFECT);
    lan.run(1.0);
    assert!(refusal(&lan, 2).contains("full"));
    lan.seats[0].client.leave();
    lan.join(POOR);
    lan.run(2.0);
    assert_eq!(lan.seats[3].client.id(), Some(0));
    let reports = Vec::from_iter(std::iter::from_fn(|| lan.server.poll_report()));
    assert!(matches!(
        &reports[..],
        [
            Report::Joined { .. },
            Report::Joined { .. },
            Report::Left { why: "left", .. },
            Report::Joined { .. }
        ]
    ));
    assert!(lan.seats[1].client.interpolated_state(lan.now).unwrap().others.len() == 1);
}

#[test]
fn another_world_is_told_which_files_to_copy() {
    let mut lan = lan(8);
    lan.join(PERFECT).client = Client::new(Builder::slope(5.0).map().into(), "", 1, true);
    lan.run(0.5);
    assert!(refusal(&lan, 0).contains(&format!("test-{}.hbw", lan.server.level().id().world)));
}

/// Written out by hand, since every later version must still read and answer just this.
#[test]
fn a_hello_of_another_protocol_is_told_so() {
    let mut lan = lan(8);
    let nonce = [9; 8];
    let mut hello = [&b"H"[..], &nonce, b"hulken", &[200, 0]].concat();
    hello.resize(600, 0xff);
    lan.server.receive(lan.now, "127.0.0.1:9".parse().unwrap(), &hello);
    let (_, reply) = lan.server.poll_transmit().unwrap();
    let text =
        str::from_utf8(reply.strip_prefix(&[&b"R"[..], &nonce].concat()[..]).unwrap()).unwrap();
    assert!(text.contains("protocol 4") && text.contains("200"));
    assert_eq!(Packet::Refusal("é".repeat(900)).encode(0).len(), HELLO_BYTES - 1);
}

#[test]
fn silence_ends_it_after_10_s_for_the_server_and_a_joiner_and_after_30_for_a_player() {
    let mut lan = lan(8);
    lan.join(PERFECT);
    lan.join(PERFECT).up.conditions.loss = 100.0;
    lan.run(1.0);
    lan.seats[0].up.conditions.loss = 100.0;
    lan.seats[0].down.conditions.loss = 100.0;
    lan.run(9.8);
    assert_eq!(lan.server.state.players.len(), 1);
    lan.run(0.4);
    assert_eq!(lan.server.state.players.len(), 0);
    assert_eq!(lan.seats[1].client.ended(), Some(&Ended::NoAnswer));
    lan.run(19.6);
    assert_eq!(lan.seats[0].client.ended(), None);
    lan.run(0.4);
    assert_eq!(lan.seats[0].client.ended(), Some(&Ended::Silence));
}

#[test]
fn a_host_whose_window_stalls_for_long_plays_on() {
    let mut lan = lan(8);
    lan.server.resident = Some(5);
    lan.join(PERFECT).client = Client::new(lan.server.level().map.clone(), "", 5, true);
    lan.run(1.0);
    let stalled = lan.seats.remove(0);
    lan.run(12.0);
    lan.seats.push(stalled);
    lan.hold(0, AHEAD);
    lan.run(2.0);
    assert_eq!(lan.seats[0].client.ended(), None);
    assert!(lan.player(0).feet.y > 3.0);
}

#[test]
fn a_server_that_stops_says_so() {
    let mut lan = lan(8);
    lan.join(POOR);
    lan.run(1.0);
    lan.server.stop();
    lan.run(0.2);
    assert_eq!(lan.seats[0].client.ended(), Some(&Ended::Stopped));
}

#[test]
fn a_client_follows_the_server_to_a_new_world() {
    let mut lan = lan(8);
    lan.join(POOR);
    lan.run(1.0);
    let walled = lan::level(
        Builder::flat()
            .block([-9.0, 3.0, 0.0], [9.0, 4.0, 3.0])
            .bodies([testbed::ball([5.0, 0.0, 1.0])]),
    );
    lan.server.change_level(walled.clone());
    lan.run(0.5);
    assert_eq!(lan.seats[0].client.wanted_level(), Some(walled.id()));
    lan.seats[0].client.change_map(walled.map);
    lan.hold(0, AHEAD);
    lan.run(2.0);
    let shown = lan.seats[0].client.interpolated_state(lan.now).unwrap();
    assert!(shown.own.feet.y < 3.0 && shown.own.feet.y > 2.6 && shown.bodies[0].position.z < 0.21);
    assert_eq!(lan.seats[0].client.stats.corrections, 0);
}

#[test]
fn chat_is_cleaned_limited_and_heard_by_distance() {
    let mut lan = lan(8);
    lan.join(POOR);
    lan.join(POOR);
    lan.hold(1, AHEAD);
    lan.run(7.0);
    for (text, nearby) in [("psst", true), ("h\u{1b}[2Jé\u{202e}llo\n", false)] {
        lan.seats[0].client.say(text, nearby);
    }
    for _ in 0..10 {
        lan.seats[0].client.say(&"ü".repeat(500), false);
        lan.run(0.2);
    }
    lan.run(1.0);
    let [own, far] = [0, 1].map(|seat| {
        let notices = std::iter::from_fn(|| lan.seats[seat].client.poll_notice());
        Vec::from_iter(notices.filter_map(|notice| {
            if let Notice::Chat { text, .. } = notice { Some(text) } else { None }
        }))
    });
    assert_eq!(own[..3], ["psst".to_owned(), "h[2Jéllo".to_owned(), "ü".repeat(80)]);
    assert!(own.len() <= 5 && far == own[1..]);
}

#[test]
fn the_hello_and_the_refusal_keep_their_first_layouts() {
    use runtime::net::packet::Packet;
    let id = [8, 7, 6, 5, 4, 3, 2, 1];
    let hello =
        Packet::Hello { protocol: 0x0a09, world: [3; 32], cookie: [4; 16], name: "".into() };
    let bytes = hello.encode(0x0102_0304_0506_0708);
    assert!(
        bytes.len() == 600 && bytes.starts_with(&[b"H", &id[..], b"hulken", &[9, 10]].concat())
    );
    let refusal = Packet::decode(&[b"R", &id[..], b"No."].concat());
    assert_eq!(refusal, Some((0x0102_0304_0506_0708, Packet::Refusal("No.".into()))));
}
