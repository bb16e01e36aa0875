//! Shots are rewound to what their shooter saw.

use glam::Vec3;
use runtime::bots::Brain;
use runtime::net::link::Conditions;
use runtime::net::records::Notice;
use runtime::sim::{Buttons, Change, Command, EntityId, angle};
use testbed::Builder;
use testbed::lan::{self, FAR, Lan, PERFECT, POOR};

use crate::AHEAD;

/// Seat 0 stands at the spawn, and seat 1 sprints across its view some 13 m away.
fn range(conditions: Conditions) -> Lan {
    let mut lan = Lan::new(lan::level(Builder::flat()), 8);
    lan.join(conditions);
    lan.run(2.0);
    lan.join(PERFECT);
    lan.hold(1, AHEAD);
    lan.run(3.0);
    lan.hold(1, Command { right: 127, buttons: Buttons::SPRINT, ..Command::default() });
    lan.run(1.0);
    lan
}

/// Fires at where the target is drawn, moved `aside` metres across the line of fire.
fn fire(lan: &mut Lan, aside: f32) {
    let shown = lan.seats[0].client.interpolated_state(lan.now).unwrap();
    let way = shown.others[0].appearance.feet - shown.own.feet;
    let way = way + way.cross(Vec3::Z).normalize() * aside;
    let mut shot = Some(Command {
        yaw: angle((-way.x).atan2(way.y)),
        pitch: angle(-0.04) as i16,
        buttons: Buttons::FIRE,
        ..Command::default()
    });
    lan.seats[0].control = Box::new(move |_| shot.take().unwrap_or_default());
}

fn results(lan: &mut Lan) -> Vec<Option<EntityId>> {
    lan.run(2.0);
    let notices = std::iter::from_fn(|| lan.seats[0].client.poll_notice());
    notices
        .filter_map(
            |notice| if let Notice::Shot { target, .. } = notice { Some(target) } else { None },
        )
        .collect()
}

#[test]
fn a_strafing_target_is_hit_where_it_was_drawn_and_missed_beside_it() {
    // Its radius is 0.35 m, and it covers 0.125 m in a tick.
    for conditions in [PERFECT, POOR, Conditions { lag: 250.0, jitter: 10.0, ..POOR }] {
        for (aside, hits) in
            [(0.0, true), (0.32, true), (-0.32, true), (0.38, false), (-0.38, false)]
        {
            let mut lan = range(conditions);
            fire(&mut lan, aside);
            assert_eq!(
                results(&mut lan) == [Some(EntityId::Player(1))],
                hits,
                "{aside} m aside over {conditions:?}"
            );
            assert_eq!(lan.player(1).health, if hits { 80 } else { 100 });
        }
    }
}

#[test]
fn a_view_is_believed_only_as_far_back_as_the_link_explains_and_half_a_second() {
    let mut slow = range(Conditions { lag: 700.0, ..PERFECT });
    fire(&mut slow, 0.0);
    assert!(matches!(results(&mut slow)[..], [None | Some(EntityId::Map)]));

    // It draws no frame for a while, and then fires at that old one.
    let mut stale = range(PERFECT);
    fire(&mut stale, 0.0);
    let shot = std::mem::replace(&mut stale.seats[0].control, Box::new(|_| Command::default()));
    stale.run(0.3);
    stale.seats[0].control = shot;
    assert!(matches!(results(&mut stale)[..], [None | Some(EntityId::Map)]));
}

#[test]
fn nobody_is_hit_in_an_earlier_life() {
    let mut lan = range(FAR);
    fire(&mut lan, 0.0);
    let map = lan.server.level().map.clone();
    let target = lan.server.state.players.get_mut(&1).unwrap();
    *target = target.spawned(runtime::sim::CollisionWorld::fixed(&map), 0);
    assert_eq!((results(&mut lan).len(), lan.player(1).health), (1, 100));
}

#[test]
fn a_result_is_repeated_until_it_is_acknowledged_and_read_once() {
    let mut lan = range(PERFECT);
    fire(&mut lan, 0.0);
    lan.seats[0].down.conditions.loss = 100.0;
    lan.run(0.6);
    lan.seats[0].down.conditions = Conditions { loss: 50.0, ..FAR };
    assert_eq!(results(&mut lan), [Some(EntityId::Player(1))]);
}

#[test]
fn a_kill_is_scored_and_told_to_all() {
    let mut lan = range(PERFECT);
    let map = lan.server.level().map.clone();
    lan.server.state.apply(
        &map,
        vec![Change::Hurt { victim: 1, amount: 90, by: EntityId::Map }],
        &mut Vec::new(),
    );
    fire(&mut lan, 0.0);
    lan.run(1.0);
    assert_eq!(
        Vec::from_iter(lan.seats[1].client.standings().values().map(|row| (row.kills, row.deaths))),
        [(1, 0), (0, 1)]
    );
    assert!(
        std::iter::from_fn(|| lan.seats[1].client.poll_notice())
            .any(|notice| notice == Notice::Death { victim: 1, by: EntityId::Player(0) })
    );
}

#[test]
fn a_fighting_bot_hunts_misses_and_kills() {
    let mut lan = range(PERFECT);
    lan.hold(1, Command::default());
    let map = lan.server.level().map.clone();
    let mut brain = Brain::new(&map, 0);
    for _ in 0..1200 {
        let shown = lan.seats[0].client.interpolated_state(lan.now).unwrap();
        lan.hold(
            0,
            brain.think(runtime::sim::CollisionWorld::fixed(&map), &shown.own, &shown.others),
        );
        lan.tick();
    }
    assert!(results(&mut lan).iter().any(|target| *target != Some(EntityId::Player(1))));
    assert!(lan.seats[0].client.standings()[&0].kills > 0);
}

#[test]
fn a_score_is_part_of_the_state_outlasts_a_new_bake_and_leaves_with_its_player() {
    let mut lan = range(PERFECT);
    let map = lan.server.level().map.clone();
    let state = &mut lan.server.state;
    let kill = Change::Hurt { victim: 1, amount: 100, by: EntityId::Player(0) };
    state.apply(&map, vec![kill], &mut Vec::new());
    state.move_to(&map, &map);
    let score = |kills, deaths| runtime::sim::Score { kills, deaths };
    assert_eq!(state.scores, [(0, score(1, 0)), (1, score(0, 1))].into());
    state.apply(&map, vec![Change::Remove(EntityId::Player(0))], &mut Vec::new());
    state.join(&map, 0);
    assert_eq!(state.scores, [(1, score(0, 1))].into());
}
