//! A match from its warm-up to its result, and on to the next map.

use std::f32::consts::PI;

use runtime::sim::{Buttons, Command};
use schemas::sections::{Mode, Team};
use simulation::game::{News, Phase, Winner};
use testbed::arena::{arena, wanderer};
use testbed::lan::{self, FAR, Lan};
use testbed::{Builder, Party, wooden_crate};

use crate::{AHEAD, alone, assert_near, corrections, navigated, pressing};

/// Each of the two spawns faces the other.
fn duel(mode: Mode) -> Builder {
    Builder::flat().spawns(&[([0.0; 3], 0.0), ([0.0, 6.0, 0.0], PI)]).mode(mode)
}

fn shoot_dead(party: &mut Party, shooter: u8, victim: u8) {
    party.put(shooter, [0.0; 3]);
    party.put(victim, [0.0, 6.0, 0.0]);
    party.commands.insert(shooter, pressing(Buttons::FIRE));
    assert!(party.until(2.0, |party| !party.player(victim).is_alive()).is_some());
    party.commands.insert(shooter, Command::default());
}

#[test]
fn nothing_counts_in_the_warm_up_and_the_match_starts_with_the_level_as_it_was() {
    let world = duel(Mode::Deathmatch).bodies([wooden_crate([3.0, 2.0, 0.4])]);
    let mut party = Party::new(world.ruled(|rules| rules.warm_up = 240), 2);
    shoot_dead(&mut party, 0, 1);
    party.put(0, [3.0, 0.0, 0.0]);
    party.hold(0, AHEAD, 2.0);
    assert_eq!((party.standing().phase, party.score(0)), (Phase::WarmUp, 0));
    assert!(party.state.bodies[0].position.y > 3.0);

    party.until(4.0, |party| party.standing().phase == Phase::Playing).unwrap();
    assert_eq!(party.state.tick, 240);
    assert_eq!(
        [0, 1].map(|id| (party.player(id).feet.y, party.player(id).health)),
        [(0.0, 100), (6.0, 100)]
    );
    assert_near(party.state.bodies[0].position.y, 2.0, 0.01);
    assert!(party.state.scores.values().all(|score| score.kills == 0));
}

#[test]
fn the_score_limit_ends_it_and_nobody_fires_until_the_next_warm_up() {
    let mut party = Party::new(duel(Mode::Deathmatch).ruled(|rules| rules.score_limit = 2), 2);
    shoot_dead(&mut party, 1, 0);
    party.run(3.1);
    assert_eq!((party.standing().phase, party.score(1)), (Phase::Playing, 1));
    shoot_dead(&mut party, 1, 0);
    assert_eq!(
        (party.standing().phase, party.standing().winner),
        (Phase::Over, Some(Winner::Player(1)))
    );

    party.run(3.1);
    party.put(0, [0.0, 6.0, 0.0]);
    party.hold(1, pressing(Buttons::FIRE), 4.0);
    assert_eq!(party.player(0).health, 100);
    assert_near(party.until(2.0, |it| it.standing().phase != Phase::Over).unwrap(), 0.9, 0.02);
    assert_eq!(party.score(1), 0);
}

#[test]
fn at_the_time_limit_the_leader_wins_and_a_tie_is_a_draw() {
    for winner in [Some(Winner::Team(Team::Blue)), None] {
        let mut party = Party::new(duel(Mode::TeamDeathmatch).ruled(|it| it.time_limit = 300), 2);
        if winner.is_some() {
            shoot_dead(&mut party, 1, 0);
        }
        party.until(6.0, |party| party.standing().phase == Phase::Over).unwrap();
        assert_eq!((party.state.tick, party.standing().winner), (301, winner));
    }
}

#[test]
fn a_match_that_all_have_left_starts_over() {
    let mut party = Party::new(duel(Mode::TeamDeathmatch).ruled(|it| it.warm_up = 10), 2);
    party.run(0.5);
    shoot_dead(&mut party, 0, 1);
    assert_eq!(party.standing().scores, [1, 0]);
    party.leave(0);
    party.leave(1);
    party.run(1.0);
    assert_eq!((party.standing().phase, party.standing().scores), (Phase::WarmUp, [0, 0]));
    assert!(!party.news.contains(&News::MatchEnded));
}

/// The yard with all of the logic, in a mode, with a match that is over in 12 s.
fn short_match(mode: Mode) -> Builder {
    let world = match mode {
        Mode::CaptureTheFlag => arena().flags([-2.0, 2.0, 0.0], [3.0, 0.0, 0.0]),
        Mode::ControlPoints => arena().points(&[[0.0; 3]]),
        _ => arena().mode(mode),
    };
    world.armed().ruled(|rules| (rules.warm_up, rules.time_limit) = (120, 600))
}

#[test]
fn bots_score_in_every_mode_and_each_restarts_from_every_tick() {
    for mode in &Mode::ALL[..4] {
        let mut party = Party::of_bots(navigated(short_match(*mode)), 4, 1);
        let mut has_scored = false;
        party.assert_restarts(23.0, |party| has_scored |= (0..4).any(|id| party.score(id) > 0));
        assert!(has_scored && party.news.contains(&News::MatchEnded), "{mode:?}");
    }
}

#[test]
fn a_player_alone_is_never_corrected_through_whole_matches_of_any_mode() {
    for mode in Mode::ALL {
        let mut world = short_match(mode);
        // What a character does is not predicted.
        world.setup.logic.characters.clear();
        let mut lan = alone(world);
        let mut wander = wanderer(mode as u64);
        let mut ticks = 0;
        lan.seats[0].control = Box::new(move |_| {
            ticks += 1;
            let command = wander();
            Command { buttons: command.buttons.choosing(ticks / 200 % 3), ..command }
        });
        lan.run(45.0);
        assert_eq!((corrections(&lan), lan.server.results().count()), (0, 2), "{mode:?}");
    }
}

#[test]
fn the_server_lists_each_result_and_takes_its_players_to_the_next_map() {
    let world = duel(Mode::TeamDeathmatch).team_spawns(&[[0.0; 3]], &[[0.0, 6.0, 0.0]]);
    let mut lan = Lan::new(lan::level(world.ruled(|it| it.score_limit = 1)), 8);
    lan.join(FAR);
    lan.join(FAR);
    lan.run(1.0);
    lan.hold(1, pressing(Buttons::FIRE));
    lan.run(3.0);
    let result = serde_json::json!({
        "map": "test", "mode": "team_deathmatch", "winner": "blue", "scores": {"red": 0, "blue": 1},
    });
    assert_eq!(
        serde_json::json!(Vec::from_iter(lan.server.results())),
        serde_json::json!([result])
    );
    assert_eq!(lan.server.poll_note().unwrap(), "The match is over. blue won: blue 1, red 0");

    let next =
        Builder::flat().points(&[[0.0; 3]]).team_spawns(&[[9.0, 0.0, 0.0]], &[[-9.0, 0.0, 0.0]]);
    let next = lan::level(next.ruled(|rules| rules.warm_up = 600));
    lan.server.change_map(next.clone());
    lan.run(0.5);
    for seat in &mut lan.seats {
        seat.client.change_map(next.map.clone());
    }
    lan.hold(1, Command::default());
    lan.run(1.0);
    for (seat, x) in [(0, 9.0), (1, -9.0)] {
        let client = &mut lan.seats[seat].client;
        assert_eq!(client.game().unwrap().common.standing.phase, Phase::WarmUp);
        assert_near(client.interpolated_state(lan.now).unwrap().own.feet.x, x, 0.01);
    }
}

#[test]
fn one_who_was_dropped_brings_no_score_into_the_next_match() {
    let world = duel(Mode::Deathmatch).ruled(|rules| (rules.warm_up, rules.time_limit) = (60, 900));
    let mut lan = Lan::new(lan::level(world), 8);
    lan.join(FAR);
    lan.join(FAR);
    lan.run(2.0);
    lan.hold(1, pressing(Buttons::FIRE));
    lan.run(1.5);
    lan.hold(1, Command::default());
    assert_eq!(lan.server.game.common.roster[&1].score, 1);
    lan.seats[1].up.conditions.loss = 100.0;
    lan.run(23.0);
    lan.seats[1].up.conditions.loss = 0.0;
    lan.run(2.0);
    assert_eq!((lan.server.results().count(), lan.server.game.common.roster[&1].score), (1, 0));
}

#[test]
fn teams_outlast_a_new_mode_and_one_who_is_walled_in_by_a_bake_goes_to_its_own_base() {
    let bases = |world: Builder| world.team_spawns(&[[-9.0, 0.0, 0.0]], &[[9.0, 0.0, 0.0]]);
    let mut lan = Lan::new(lan::level(bases(duel(Mode::TeamDeathmatch))), 8);
    lan.join(FAR);
    lan.run(1.0);
    lan.server.game.common.roster.get_mut(&0).unwrap().team = Some(Team::Blue);
    lan.server.state.players.get_mut(&0).unwrap().feet.x = 0.0;
    let walled =
        Builder::flat().block([-0.2, -3.0, 0.0], [0.2, 3.0, 4.0]).points(&[[0.0, 9.0, 0.0]]);
    lan.server.change_level(lan::level(bases(walled)));
    assert_eq!((lan.server.game.team_of(0), lan.player(0).feet.x), (Some(Team::Blue), 9.0));
}
