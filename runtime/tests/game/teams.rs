//! Who plays for which team, where each starts, and who can hurt whom.

use runtime::sim::{Buttons, Command};
use schemas::logic::Sense;
use schemas::sections::{Mode, Team};
use simulation::game::News;
use testbed::lan::{self, FAR, Lan};
use testbed::{Builder, Party};

use crate::pressing;

fn field() -> Builder {
    let red = [[0.0, -20.0, 0.0], [30.0, -20.0, 0.0]];
    Builder::flat().mode(Mode::TeamDeathmatch).team_spawns(&red, &[[0.0, 20.0, 0.0]])
}

fn sizes(party: &Party) -> [usize; 2] {
    let roster = &party.game.common.roster;
    Team::BOTH.map(|team| roster.values().filter(|it| it.team == Some(team)).count())
}

#[test]
fn each_joins_the_smaller_team_and_starts_at_its_spawns() {
    let party = Party::new(field(), 5);
    assert_eq!(sizes(&party), [3, 2]);
    for id in 0..5 {
        assert_eq!(party.player(id).feet.y < 0.0, party.game.team_of(id) == Some(Team::Red));
    }
}

#[test]
fn uneven_teams_get_the_next_who_dies_or_else_the_last_who_came() {
    for dies in [true, false] {
        let mut party = Party::new(field(), 6);
        party.leave(1);
        party.leave(3);
        party.run(1.0);
        assert_eq!(sizes(&party), [3, 1]);
        if dies {
            party.kill(2, None);
        }
        party.run(4.1);
        let moved = if dies { 2 } else { 4 };
        assert_eq!((sizes(&party), party.game.team_of(moved)), ([2, 2], Some(Team::Blue)));
        assert_eq!(party.player(moved).feet.y, 20.0);
    }
}

#[test]
fn a_spawn_near_an_enemy_is_avoided() {
    for (enemy, spawn) in [(2.0, 30.0), (28.0, 0.0)] {
        let mut party = Party::new(field(), 2);
        party.put(1, [enemy, -18.0, 0.0]);
        for _ in 0..4 {
            party.kill(0, None);
            party.run(3.1);
            assert_eq!(party.player(0).feet.x, spawn);
        }
    }
}

#[test]
fn shots_pass_through_allies_unless_there_is_friendly_fire_which_costs_a_point() {
    for (friendly_fire, healths, scores) in [(false, [0, 100], [1, 0]), (true, [100, 0], [-1, 0])] {
        let mut party = Party::new(field().ruled(|rules| rules.friendly_fire = friendly_fire), 3);
        for (id, y) in [(0, 0.0), (2, 3.0), (1, 6.0)] {
            party.put(id, [0.0, y, 0.0]);
        }
        party.hold(0, pressing(Buttons::FIRE), 0.9);
        assert_eq!([1, 2].map(|id| party.player(id).health), healths);
        assert_eq!(party.standing().scores, scores);
    }
}

#[test]
fn a_teams_sensor_knows_only_that_team() {
    let world = field().sensor(Sense::Occupied, [-1.0, -1.0, 0.0], [1.0, 1.0, 2.0]);
    let mut party = Party::new(world.ruled(|rules| rules.sensors = vec![(0, Team::Blue)]), 2);
    for (id, is_on) in [(0, false), (1, true)] {
        party.put(id, [0.0; 3]);
        party.hold(id, Command::default(), 0.1);
        assert_eq!(party.state.cells[0].on, is_on);
    }
}

#[test]
fn a_teams_guard_attacks_only_the_other() {
    for (id, is_hurt) in [(0, false), (1, true)] {
        let far_away = field().team_spawns(&[[0.0, -35.0, 0.0]], &[[0.0, -38.0, 0.0]]);
        let mut world = far_away.ruled(|rules| rules.characters = vec![(0, Team::Red)]);
        world.setup.logic.characters = testbed::arena::arena().setup.logic.characters[..1].into();
        let mut party = Party::new(world, 2);
        party.put(id, [2.0, 7.0, 0.0]);
        assert_eq!(party.until(8.0, |party| party.player(id).health < 100).is_some(), is_hurt);
    }
}

#[test]
fn team_chat_reaches_only_the_team() {
    let mut lan = Lan::new(lan::level(field()), 8);
    for _ in 0..3 {
        lan.join(FAR);
        lan.run(0.5);
    }
    lan.seats[0].client.say_to_team("Left side");
    lan.run(1.0);
    let said = News::TeamChat { speaker: 0, text: "Left side".into() };
    for (seat, hears) in lan.seats.iter_mut().zip([true, false, true]) {
        assert_eq!(std::iter::from_fn(|| seat.client.poll_news()).any(|it| it == said), hears);
        let notices = Vec::from_iter(std::iter::from_fn(|| seat.client.poll_notice()));
        assert!(!format!("{notices:?}").contains("Left side"));
    }
}
