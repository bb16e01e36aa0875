//! Finds the objectives that somebody can reach and one team cannot, as behind the other's door.

use schemas::navigation::{Flaw, Goal, Subject};
use schemas::sections::{CONTROL_POINT, MatchRules, Mode, Team};
use simulation::nav::{Nav, Reach, Traveller};

use crate::level::{Level, flag_of};

/// `is_reachable` says of each goal whether anybody can get to it. One that nobody can has its own flaw.
pub fn barred(level: &Level<'_>, nav: Nav<'_>, is_reachable: &[bool]) -> Vec<Flaw> {
    let Some(rules) = level.map.world.unpacked::<MatchRules>() else { return Vec::new() };
    let goals = Vec::from_iter(nav.ways.goals.iter().zip(is_reachable));
    let goal_of = |what: Subject| {
        goals.iter().find(|(goal, is_reachable)| goal.what == what && **is_reachable).map(|it| it.0)
    };
    let regions_of =
        |goal: &Goal| Vec::from_iter(goal.approaches.iter().map(|it| nav.region_of(it.polygon)));
    let component = match rules.mode {
        Mode::CaptureTheFlag => schemas::sections::FLAG,
        Mode::ControlPoints => CONTROL_POINT,
        _ => return Vec::new(),
    };

    let mut flaws = Vec::new();
    for team in Team::BOTH {
        let player = Traveller { team: Some(team), ..Traveller::fresh(level.tuning.health.full) };
        let flaw = |entity: u32, is_on_return| {
            let position = level.entities.0[entity as usize].position;
            Flaw::Barred { entity, position, team, is_on_return }
        };
        let misses = |starts: &[u32], entity: u32| {
            let reach = Reach::of(nav, starts, &player);
            let goal = goal_of(Subject::Entity(entity)).filter(|_| !starts.is_empty());
            goal.is_some_and(|goal| {
                !goal.approaches.iter().any(|it| reach.allows(nav, it, &player))
            })
        };
        let spawns = rules.spawns_for(Some(team), level.map.setup.spawns.len());
        let spawns = spawns.into_iter().filter_map(|spawn| goal_of(Subject::Spawn(spawn)));
        let starts = Vec::from_iter(spawns.flat_map(regions_of));
        let objectives =
            level.entities.0.iter().zip(0..).filter(|(it, _)| it.component == component);
        let before = flaws.len();
        for (_, entity) in objectives.filter(|(_, entity)| misses(&starts, *entity)) {
            flaws.push(flaw(entity, false));
        }

        let flags = [team, team.other()].map(|team| flag_of(&level.entities, team));
        if let [Some(own), Some(theirs)] = flags
            && rules.mode == Mode::CaptureTheFlag
            && flaws.len() == before
            && goal_of(Subject::Entity(theirs)).is_some_and(|goal| misses(&regions_of(goal), own))
        {
            flaws.push(flaw(own, true));
        }
    }
    flaws
}
