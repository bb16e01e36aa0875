//! Capture the flag.

use runtime::sim::Buttons;
use simulation::game::{News, Phase};
use testbed::{Builder, Party, heading, two_bases};

use crate::{NONE, alone, corrections, navigated, pressing};

const RED: [f32; 3] = [0.0, -10.0, 0.0];
const BLUE: [f32; 3] = [0.0, 10.0, 0.0];
const MIDDLE: [f32; 3] = [0.0; 3];

fn field() -> Builder {
    Builder::flat().flags(RED, BLUE).team_spawns(&[[0.0, -15.0, 0.0]], &[[0.0, 15.0, 0.0]])
}

fn visit(party: &mut Party, id: u8, feet: [f32; 3]) {
    party.put(id, feet);
    party.run(0.1);
}

/// What the players have been told since the last call.
fn told(party: &mut Party) -> Vec<String> {
    let view = party.game.view(&party.state);
    let reaction = |news: News| match news {
        News::Emitted { system, bytes } => party.game.reaction(&view, system, &bytes),
        _ => None,
    };
    std::mem::take(&mut party.news).into_iter().filter_map(reaction).map(|it| it.text).collect()
}

/// Player 0 has taken the blue flag, and been shot in the middle.
fn dropped() -> Party {
    let mut party = Party::new(field(), 3);
    visit(&mut party, 0, BLUE);
    party.put(0, MIDDLE);
    party.put(1, [0.0, -4.0, 0.0]);
    party.hold(1, pressing(Buttons::FIRE), 0.9);
    assert_eq!(told(&mut party), ["Somebody took the blue flag", "The blue flag was dropped"]);
    party
}

#[test]
fn a_flag_is_captured_only_while_ones_own_is_at_home() {
    let mut party = Party::new(field(), 2);
    visit(&mut party, 0, RED);
    assert_eq!(told(&mut party), [""; 0]);
    visit(&mut party, 0, BLUE);
    visit(&mut party, 1, RED);
    visit(&mut party, 0, RED);
    assert_eq!(party.standing().scores, [0, 0]);
    party.leave(1);
    party.run(0.1);
    assert_eq!((party.standing().scores, party.score(0)), ([1, 0], 5));
    assert_eq!(told(&mut party)[2..], ["The red flag is back", "Somebody captured the blue flag"]);
}

#[test]
fn a_dropped_flag_is_taken_on_by_an_ally_and_returned_by_its_team_or_after_twenty_seconds() {
    let mut party = dropped();
    visit(&mut party, 2, MIDDLE);
    visit(&mut party, 2, RED);
    assert_eq!(party.standing().scores, [1, 0]);

    let mut party = dropped();
    visit(&mut party, 1, MIDDLE);
    assert_eq!(told(&mut party), ["The blue flag is back"]);

    let mut party = dropped();
    party.run(19.8);
    assert_eq!(told(&mut party), [""; 0]);
    party.run(0.3);
    assert_eq!(told(&mut party), ["The blue flag is back"]);
}

#[test]
fn a_flag_that_falls_out_of_the_level_goes_home() {
    let mut party = Party::new(field(), 2);
    visit(&mut party, 0, BLUE);
    party.put(0, [41.0, 0.0, 0.0]);
    party.run(6.0);
    visit(&mut party, 0, RED);
    assert_eq!(party.standing().scores, [0, 0]);
    assert_eq!(told(&mut party).last().unwrap(), "The blue flag is back");
}

#[test]
fn a_capture_at_150_ms_is_never_corrected() {
    let mut lan = alone(field());
    lan.hold(0, heading(0.0, NONE));
    lan.run(6.0);
    lan.hold(0, heading(180.0, NONE));
    lan.run(6.0);
    assert_eq!((lan.server.game.common.standing.scores, corrections(&lan)), ([1, 0], 0));
}

#[test]
fn three_bots_capture_a_flag_within_150_s_in_any_small_maze() {
    let count = std::env::var("HULKEN_MAZES").map_or(24, |count| count.parse().unwrap());
    let mut times = Vec::from_iter((0..count).map(|seed| {
        let mut party = Party::of_bots(navigated(two_bases::maze(seed)), 3, seed);
        let time = party.until(600.0, |party| party.standing().phase == Phase::Over);
        (time.map_or(u32::MAX, |seconds| seconds as u32), seed)
    }));
    times.sort();
    println!("median {:?}, slowest {:?}", times[times.len() / 2], &times[times.len() - 8..]);
    // A warm-up takes 5 s more.
    assert!(times.last().unwrap().0 < 145);
}

#[test]
fn on_a_level_that_is_the_same_for_both_neither_side_wins_by_its_routes() {
    let ground =
        Builder::default().terrain(20, 2.0, |_| 0.0).block([-4.0, -1.0, 0.0], [4.0, 1.0, 3.0]);
    let world = ground.flags(RED, BLUE).team_spawns(&[[0.0, -16.0, 0.0]], &[[0.0, 16.0, 0.0]]);
    let world = world.supply([-8.0, 0.0, 0.7], Some(1), 8).supply([8.0, 0.0, 0.7], Some(2), 5);
    let level = navigated(world.ruled(|rules| rules.score_limit = 1));
    let red_wins = (0..40).filter(|seed| {
        let mut party = Party::of_bots(level.clone(), 4, *seed);
        party.until(300.0, |party| party.standing().phase == Phase::Over).unwrap();
        party.standing().scores[0] == 1
    });
    // A fair coin stays within this in 99.8% of such runs.
    let count = red_wins.count();
    assert!((11..=29).contains(&count), "{count}");
}
