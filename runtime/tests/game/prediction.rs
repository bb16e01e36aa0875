//! Prediction, and the server's handling of commands.

use runtime::net::link::Conditions;
use runtime::net::packet::{Input, Packet, Sent};
use runtime::sim::player::WALK_SPEED;
use runtime::sim::{Buttons, Motion};
use testbed::lan::{self, FAR, Lan, PERFECT, POOR};
use testbed::{Builder, heading, island, toward, wooden_crate};

use crate::{AHEAD, NONE, assert_near, most};

fn wrong(lan: &Lan, seat: usize) -> [u64; 2] {
    let stats = lan.seats[seat].client.stats;
    [stats.corrections, stats.starved]
}

#[test]
fn keys_answer_at_once_however_far_the_server_is() {
    let mut lan = Lan::new(lan::level(Builder::flat()), 8);
    lan.join(Conditions { lag: 400.0, ..PERFECT });
    lan.run(3.0);
    lan.hold(0, AHEAD);
    lan.run(0.1);
    assert!(lan.seats[0].client.interpolated_state(lan.now).unwrap().own.feet.y > 0.1);
    assert_eq!(lan.player(0).feet.y, 0.0);
}

#[test]
fn pushing_props_at_150_ms_and_2_percent_loss_is_never_corrected_even_after_a_late_join() {
    for wait in [0.0, 1.0, 8.0] {
        let mut lan = Lan::new(lan::level(island::furnished()), 8);
        lan.run(wait);
        lan.join(POOR);
        lan.run(0.5);
        for (place, seconds) in
            [([0.0, 7.0], 5.5), ([-7.0, 2.5], 2.0), ([-2.0, 0.5], 1.5), ([6.0, 1.5], 2.5)]
        {
            lan.seats[0].control = Box::new(move |own| toward(own, place));
            lan.run(seconds);
        }
        assert!(
            lan.server.state.bodies[3..6].iter().any(|body| body.position.y > 4.0),
            "the pyramid was pushed"
        );
        assert_eq!(wrong(&lan, 0), [0, 0], "joining after {wait} s");
    }
}

#[test]
fn a_pushed_crate_is_drawn_against_the_player_and_never_jumps() {
    let mut lan = Lan::new(lan::level(Builder::flat().bodies([wooden_crate([0.0, 3.0, 0.4])])), 8);
    lan.join(FAR);
    lan.run(2.0);
    let mut seen = Vec::new();
    for tick in 0..300 {
        lan.hold(0, if tick < 120 { AHEAD } else { Default::default() });
        lan.tick();
        let shown = lan.seats[0].client.interpolated_state(lan.now).unwrap();
        seen.push((shown.bodies[0].position.y, shown.own.feet.y));
    }
    assert_near(seen[119].0 - seen[119].1, 0.75, 0.1);
    assert!(seen.windows(2).all(|pair| (-0.005..0.1).contains(&(pair[1].0 - pair[0].0))));
    assert_near(seen[299].0, lan.server.state.bodies[0].position.y, 0.005);
}

#[test]
fn two_who_push_one_crate_converge_and_corrections_are_smoothed() {
    let mut lan = Lan::new(lan::level(Builder::flat().bodies([wooden_crate([0.0, 3.0, 0.4])])), 8);
    lan.join(POOR);
    lan.join(POOR);
    lan.run(2.0);
    lan.hold(0, heading(4.0, NONE));
    lan.run(0.3);
    lan.hold(1, heading(-3.0, Buttons::SPRINT));
    let step = |_| {
        lan.tick();
        lan.seats[0].client.interpolated_state(lan.now).unwrap().own.feet
    };
    let drawn: Vec<_> = (0..120).map(step).collect();
    assert!(wrong(&lan, 0)[0] > 0);
    assert!(most(drawn.windows(2).map(|pair| pair[0].distance(pair[1]))) < 0.2);

    for seat in 0..2 {
        lan.hold(seat, Default::default());
    }
    lan.run(3.0);
    let settled = wrong(&lan, 0);
    for seat in 0..2 {
        let shown = (0..60)
            .find_map(|frame| {
                lan.seats[seat]
                    .client
                    .interpolated_state(lan.now + std::time::Duration::from_millis(20 * frame))
                    .filter(|_| frame == 59)
            })
            .unwrap();
        assert!(shown.own.feet.distance(lan.player(seat).feet) < 1e-3);
        assert!(shown.bodies[0].position.distance(lan.server.state.bodies[0].position) < 0.01);
    }
    lan.run(1.0);
    assert_eq!((wrong(&lan, 0), lan.server.state.bodies[0].motion), (settled, Motion::Asleep));
}

#[test]
fn about_two_commands_wait_whatever_the_link_does() {
    let mut lan = Lan::new(lan::level(Builder::flat()), 8);
    lan.join(Conditions { lag: 300.0, ..PERFECT });
    for lag in [300.0, 20.0, 200.0] {
        lan.seats[0].up.conditions.lag = lag;
        lan.seats[0].down.conditions.lag = lag;
        lan.run(8.0);
        let stats = lan.seats[0].client.stats;
        assert!((1..=3).contains(&stats.waiting), "{stats:?}");
        assert_near(stats.round_trip.as_secs_f32() * 1000.0, lag, 35.0);
    }
}

#[test]
fn more_commands_are_no_faster() {
    let mut lan = Lan::new(lan::level(Builder::flat()), 8);
    lan.join(PERFECT);
    lan.run(1.0);
    lan.seats[0].up.conditions.loss = 100.0;
    let Some((token, Packet::Input(real))) = Packet::decode(&lan.seats[0].last_sent) else {
        panic!()
    };
    for tick in 0..120 {
        let flood = Input {
            first: real.first + tick,
            commands: vec![Sent { command: AHEAD, seen: (0, 0) }; 80],
            ..Input::default()
        };
        lan.server.receive(lan.now, lan.seats[0].address, &Packet::Input(flood).encode(token));
        lan.tick();
    }
    assert!((1.5 * WALK_SPEED..2.0 * WALK_SPEED).contains(&lan.player(0).feet.y));
}

#[test]
fn no_command_is_guessed_but_silence_does_not_hang_a_player_in_the_air() {
    let mut lan = Lan::new(lan::level(Builder::flat().spawns(&[([0.0, 0.0, 20.0], 0.0)])), 8);
    lan.join(PERFECT);
    lan.run(0.8);
    lan.seats[0].up.conditions.loss = 100.0;
    lan.run(0.1);
    let held = lan.player(0).feet.z;
    lan.run(0.35);
    assert_eq!(lan.player(0).feet.z, held);
    lan.run(2.0);
    assert!(held > 10.0 && lan.player(0).feet.z < 0.01);
    assert!(matches!(wrong(&lan, 0), [0, (1..)]));
}

#[test]
fn a_trickle_of_commands_is_no_parachute() {
    let mut lan = Lan::new(lan::level(Builder::flat().spawns(&[([0.0, 0.0, 40.0], 0.0)])), 8);
    lan.join(PERFECT);
    lan.run(0.3);
    lan.seats[0].up.conditions.loss = 100.0;
    let Some((token, Packet::Input(real))) = Packet::decode(&lan.seats[0].last_sent) else {
        panic!()
    };
    // One command in five ticks would be under one second of the fall.
    for at in 0..48 {
        let first = real.first + real.commands.len() as u16 + at;
        let one = Input { first, commands: vec![Sent::default()], ..Input::default() };
        lan.server.receive(lan.now, lan.seats[0].address, &Packet::Input(one).encode(token));
        lan.run(5.0 / 60.0);
    }
    assert!(lan.player(0).feet.z < 5.0, "{}", lan.player(0).feet);
}

#[test]
fn sequence_numbers_wrap() {
    let mut lan = Lan::new(lan::level(Builder::flat().bodies([wooden_crate([0.0, 9.0, 0.4])])), 8);
    lan.server.state.tick = 3 * 65536 - 200;
    lan.join(POOR);
    lan.join(POOR);
    lan.hold(0, AHEAD);
    lan.run(7.0);
    let watched =
        lan.seats[1].client.interpolated_state(lan.now).unwrap().others[0].appearance.feet.y;
    assert!(watched > 20.0 && lan.server.state.bodies[0].position.y > 10.0);
    assert_eq!(wrong(&lan, 0), [0, 0]);
    assert!(lan.seats[0].client.last_snapshot().unwrap().0 > 3 * 65536 + 200);
}
