//! The bake's findings and the bots' routes, on generated mazes.

use std::collections::BTreeSet;

use glam::Vec3;
use navigation::playtest::{Start, name_of, time_to};
use schemas::navigation::{Flaw, Subject};
use testbed::maze::maze;

use crate::navigated;

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("HULKEN_MAZES").map_or(24, |count| count.parse().unwrap())
}

#[test]
fn the_findings_are_exactly_the_planted_flaws_and_a_bot_gets_to_all_else() {
    let (mut goals, mut planted) = (0, 0);
    let mut wrong = Vec::new();
    let mut missed = Vec::new();
    for seed in seeds() {
        let maze = maze(seed);
        let (map, nav) = navigated(maze.world);
        let mut unreachable = BTreeSet::new();
        let mut traps = Vec::new();
        for flaw in nav.archive().flaws() {
            match flaw {
                Flaw::Unreachable { what, .. } => {
                    unreachable.insert(name_of(&map, what).to_owned());
                }
                Flaw::Trap { position, .. } => traps.push(Vec3::from(position)),
                Flaw::Barred { .. } => panic!("a maze has no teams"),
            }
        }
        let is_found = |trap: &Vec3| traps.iter().any(|found| found.distance(*trap) < 1.0);
        if unreachable != maze.unreachable
            || traps.len() != maze.traps.len()
            || !maze.traps.iter().all(is_found)
        {
            wrong.push(format!(
                "{seed}: {unreachable:?} for {:?}, {traps:?} for {:?}",
                maze.unreachable, maze.traps
            ));
        }
        planted += maze.unreachable.len() + maze.traps.len();

        let start = Start::new(&map, &nav);
        for (goal, at) in nav.view().ways.goals.iter().zip(0..) {
            if goal.is_reachable && !matches!(goal.what, Subject::Spawn(_)) {
                goals += 1;
                if time_to(&start, 0, at).is_none() {
                    missed.push(format!("{seed}: {at} {}", name_of(&map, goal.what)));
                }
            }
        }
    }
    println!("{planted} flaws planted; {} of {goals} goals missed: {missed:#?}", missed.len());
    assert_eq!(wrong, [""; 0]);
    assert!(planted >= seeds().count() && goals >= 15 * seeds().count());
    assert!(100 * missed.len() <= goals);
}
