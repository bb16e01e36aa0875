//! A player whose link fails comes back by itself.

use fastrand::Rng;
use runtime::client::{Client, Ended};
use runtime::net::link::Link;
use runtime::net::packet::Packet;
use runtime::sim::Score;
use testbed::Builder;
use testbed::lan::{self, Lan, PERFECT, POOR};
use testbed::random_room::between;

use crate::AHEAD;

const SCORE: Score = Score { kills: 7, deaths: 2 };

/// The second seat has the score.
fn scored(max_players: u8) -> Lan {
    let mut lan = Lan::new(lan::level(Builder::flat()), max_players);
    for _ in 0..2 {
        lan.join(POOR);
        lan.run(1.5);
    }
    lan.server.state.scores.insert(1, SCORE);
    lan
}

fn cut(lan: &mut Lan, [up, down]: [bool; 2], seconds: f32) {
    let seat = &mut lan.seats[1];
    seat.up.conditions.loss = if up { 100.0 } else { POOR.loss };
    seat.down.conditions.loss = if down { 100.0 } else { POOR.loss };
    lan.run(seconds);
    lan.seats[1].up.conditions = POOR;
    lan.seats[1].down.conditions = POOR;
}

#[track_caller]
fn assert_plays_on(lan: &mut Lan, story: &str) {
    lan.run(3.0);
    assert_eq!(lan.seats[1].client.ended(), None, "{story}");
    let id = lan.seats[1].client.id().unwrap();
    assert_eq!(lan.server.state.players.len(), 2, "{story}");
    assert_eq!(lan.server.state.scores.get(&id), Some(&SCORE), "{story}");
    assert_eq!(lan.seats[0].client.standings()[&id].kills, SCORE.kills, "{story}");
    let before = lan.player(1).feet;
    lan.hold(1, AHEAD);
    lan.run(1.0);
    lan.hold(1, Default::default());
    assert!(lan.player(1).feet.distance(before) > 3.0, "{story}");
}

#[test]
fn a_player_comes_back_with_its_score_after_any_outage_or_change_of_port() {
    for seed in 0..30 {
        let random = &mut Rng::with_seed(seed);
        let mut lan = scored(2);
        for _ in 0..2 {
            let ways = [[true, true], [true, false], [false, true]][random.usize(..3)];
            let seconds = [0.0, 20.0, between(random, 0.0, 25.0)][random.usize(..3)];
            let moves = seconds == 0.0 || random.bool();
            cut(&mut lan, ways, seconds);
            if moves {
                lan.seats[1].address.set_port(random.u16(3000..));
            }
            let story = format!("seed {seed}: {ways:?} for {seconds} s, moves: {moves}");
            assert_plays_on(&mut lan, &story);
        }
    }
}

#[test]
fn a_change_of_port_keeps_a_players_place_and_costs_under_a_second() {
    let mut lan = scored(8);
    lan.hold(1, AHEAD);
    lan.run(2.0);
    lan.seats[1].address.set_port(9);
    lan.run(2.0);
    assert!(lan.player(1).feet.y > 3.0 * 4.5);
}

#[test]
fn a_dropped_client_is_told_and_is_refused_if_its_place_has_been_taken() {
    let mut lan = scored(2);
    lan.seats[1].up.conditions.loss = 100.0;
    lan.run(11.0);
    let last = Packet::decode(&lan.seats[1].last_received).unwrap().1;
    assert_eq!(last, Packet::Refusal(String::new()));

    lan.join(PERFECT);
    lan.run(1.0);
    assert!(lan.server.state.scores.is_empty(), "the newcomer has no score");
    lan.seats[1].up.conditions = POOR;
    lan.run(2.0);
    assert!(
        matches!(lan.seats[1].client.ended(), Some(Ended::Refused(why)) if why.contains("full"))
    );
}

#[test]
fn a_player_who_was_away_during_a_bake_is_asked_for_the_new_world() {
    let mut lan = scored(8);
    cut(&mut lan, [true, true], 12.0);
    let sloping = lan::level(Builder::slope(3.0));
    lan.server.change_level(sloping.clone());
    lan.run(2.0);
    assert_eq!(lan.seats[1].client.wanted_level(), Some(sloping.id()));
}

#[test]
fn a_copied_input_moves_nobody_and_gets_at_most_a_shorter_reply() {
    let mut lan = scored(8);
    let input = lan.seats[1].last_sent.clone();
    for outage in [0.0, 0.4] {
        cut(&mut lan, [true, false], outage);
        lan.server.receive(lan.now, "127.0.0.2:9".parse().unwrap(), &input);
        assert_plays_on(&mut lan, "");
    }
    assert!(matches!(&lan.strays[..], [reply] if reply.len() < input.len()));
}

#[test]
fn a_token_that_was_overheard_takes_over_no_player_who_is_there() {
    let mut lan = scored(8);
    let (token, _) = Packet::decode(&lan.seats[1].last_sent).unwrap();
    let map = lan.server.level().map.clone();
    lan.join(PERFECT).client = Client::new(map, "", token, true);
    assert_plays_on(&mut lan, "");
    assert_eq!(lan.seats[2].client.id(), None);
}

#[test]
fn a_link_that_fails_again_just_before_the_welcome_is_come_back_from() {
    let mut lan = scored(8);
    cut(&mut lan, [true, true], 11.0);
    while lan.server.state.players.len() == 1 {
        lan.tick();
    }
    lan.seats[1].down = Link::new(POOR, 0);
    cut(&mut lan, [true, true], 11.0);
    assert_plays_on(&mut lan, "");
}
