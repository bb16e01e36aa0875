//! Snapshots: what they carry, what they cost, and how others are drawn from them.

use std::collections::BTreeMap;

use runtime::net::link::Conditions;
use runtime::net::packet::Part;
use runtime::net::snapshot::{Record, Snapshot};
use runtime::sim::DT;
use runtime::sim::player::WALK_SPEED;
use testbed::lan::{self, FAR, Lan, PERFECT, POOR};
use testbed::{Builder, island};

use crate::{AHEAD, assert_near};

#[test]
fn any_view_decodes_against_any_base_one_part_at_a_time() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut snapshot = |size: usize| {
        let mut record = |_| {
            let words: Vec<_> = (0..random.usize(..64))
                .map(|_| [0, random.i32(-3..3), random.i32(..)][random.usize(..3)])
                .collect();
            (random.u32(..300) * 70_000, Record::new(&words))
        };
        Snapshot((0..size).map(&mut record).collect::<BTreeMap<_, _>>().into_iter().collect())
    };
    for (old, new) in [(0, 0), (0, 200), (200, 0), (200, 200), (5, 5)] {
        let base = snapshot(old);
        let sent = snapshot(new);
        let parts = sent.encode(&base);
        let count = parts.len() as u8;
        let decode = |(records, index): (Vec<u8>, u8)| {
            assert!(records.len() <= Part::MOST_RECORD_BYTES);
            let (keys, piece) =
                Snapshot::decode(&Part { tick: 0, base_age: 1, index, count, records }, &base)
                    .unwrap();
            assert_eq!(piece.0, sent.within(keys));
            piece.0
        };
        assert_eq!(Vec::from_iter(parts.into_iter().zip(0..).flat_map(decode)), sent.0);
        assert_eq!(sent.encode(&sent), [[0]], "what has not changed is not written");
    }
}

/// Plays for `ticks`, and checks that each snapshot which arrives whole is the one that was sent.
fn play_checked(lan: &mut Lan, ticks: usize, mut look: impl FnMut(&Lan)) -> usize {
    let mut sent = BTreeMap::new();
    let mut checked = 0;
    for _ in 0..ticks {
        lan.tick();
        look(lan);
        for client in lan.seats.iter().map(|seat| &seat.client) {
            let Some(id) = client.id() else { continue };
            sent.insert((lan.server.state.tick, id), lan.server.last_snapshot(id).unwrap().clone());
            if let Some((snapshot, sent)) = client
                .last_snapshot()
                .and_then(|(tick, snapshot)| Some((snapshot, sent.remove(&(tick, id))?)))
            {
                assert_eq!(*snapshot, sent);
                checked += 1;
            }
        }
    }
    checked
}

#[test]
fn the_server_benchmarks_scene_does_the_work_that_it_claims() {
    let level = lan::level(island::furnished());
    let mut lan = lan::eight_bots(level.clone(), PERFECT);
    let mut came = [false; 8];
    let mut moved = vec![false; level.map.bodies.len()];
    let mut on_arrival = None;
    let checked = play_checked(&mut lan, 1200, |lan| {
        let state = &lan.server.state;
        for (id, player) in &state.players {
            came[usize::from(*id)] |= player.feet.length() < 7.5;
        }
        if came.contains(&true) {
            let before: &Vec<_> = on_arrival.get_or_insert_with(|| state.bodies.clone());
            for (moved, (a, b)) in moved.iter_mut().zip(before.iter().zip(&state.bodies)) {
                *moved |= a.position.distance(b.position) > 0.02;
            }
        }
    });
    assert!(came == [true; 8] && !moved.contains(&false), "{came:?} {moved:?}");
    assert!(checked > 8 * 1190);

    let mut again = lan::eight_bots(level, PERFECT);
    again.run(20.0);
    assert_eq!(
        (again.server.state.hash(), again.traffic.finalize()),
        (lan.server.state.hash(), lan.traffic.finalize())
    );
}

#[test]
fn sixty_four_players_decode_every_snapshot_over_a_bad_link_and_twice_alike() {
    let play = || {
        let mut lan = Lan::new(lan::level(Builder::flat()), 64);
        lan.add_bots(64, Conditions { lag: 200.0, loss: 15.0, jitter: 40.0 });
        assert!(play_checked(&mut lan, 300, |_| {}) > 64 * 80);
        assert_eq!(lan.seats[63].client.interpolated_state(lan.now).unwrap().others.len(), 63);
        lan.traffic.finalize()
    };
    assert_eq!(play(), play());
}

#[test]
fn walking_players_download_little() {
    let level = lan::level(island::furnished());
    assert!(lan::eight_walkers(level.clone(), PERFECT).download(3.0) < 8000.0);
    assert!(lan::eight_walkers(level, FAR).download(3.0) < 15_000.0);
}

#[test]
fn others_are_drawn_a_tenth_of_a_second_back_and_keep_moving_through_lost_snapshots() {
    let mut lan = Lan::new(lan::level(Builder::flat()), 8);
    lan.join(PERFECT);
    lan.join(Conditions { loss: 10.0, jitter: 10.0, ..POOR });
    lan.hold(0, AHEAD);
    lan.run(3.0);
    let mut drawn = Vec::new();
    for tick in 0..180 {
        lan.seats[1].down.conditions.loss = if (60..72).contains(&tick) { 100.0 } else { 10.0 };
        lan.tick();
        drawn.push(
            lan.seats[1].client.interpolated_state(lan.now).unwrap().others[0].appearance.feet.y,
        );
    }
    assert_near((lan.player(0).feet.y - drawn[179]) / WALK_SPEED, 0.075 + 0.1, 0.025);
    for pair in drawn.windows(2) {
        assert_near(pair[1] - pair[0], WALK_SPEED * DT, 0.4 * WALK_SPEED * DT);
    }
}

#[test]
fn after_a_long_gap_a_whole_snapshot_puts_a_client_right() {
    let mut lan = Lan::new(lan::level(Builder::flat()), 8);
    lan.add_bots(2, PERFECT);
    lan.run(1.0);
    lan.seats[0].down.conditions.loss = 100.0;
    lan.run(3.0);
    lan.seats[0].down.conditions.loss = 0.0;
    assert!(play_checked(&mut lan, 30, |_| {}) > 50);
}
