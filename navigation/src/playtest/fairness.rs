//! Whether the two sides of a team mode have the same chances: by their runs to what matters, and by
//! the matches that equal bots play.

use std::collections::BTreeMap;

use rayon::prelude::*;
use schemas::navigation::Subject;
use schemas::sections::{CONTROL_POINT, Entities, Mode, Team};
use serde::Serialize;
use simulation::brain::Brain;
use simulation::game::{Arrival, Member, Phase, Winner};
use simulation::sim::{Scratch, TICKS_PER_SECOND};

use super::runs::{From, time_from};
use super::{Options, Start, rounded};
use crate::level::flag_of;
use crate::{Cancelled, Watch};

const MATCHES: u32 = 12;
/// A team that wins so many of those has an edge. Between equal sides, that happens in 0.6% of
/// playtests.
const TOO_MANY_WINS: u32 = 11;
/// The shortest and the longest that one is played, in seconds. It gets a sixth of the playtest's time.
const MATCH_SECONDS: [u32; 2] = [30, 600];
/// A run is uneven if one team's is longer by this share, and by so many seconds.
const UNEVEN: (f64, f64) = (0.15, 1.0);
/// The most spawns of each team that are timed.
const MOST_SPAWNS: usize = 8;

#[derive(Serialize)]
pub struct Fairness {
    pub fair: bool,
    /// Why not, in words.
    pub reasons: Vec<String>,
    pub runs: Vec<Run>,
    pub wins: BTreeMap<Team, u32>,
    pub draws: u32,
}

/// Each team's mean time, in seconds. It is `None` if no bot of that team got there.
#[derive(Serialize)]
pub struct Run {
    pub to: String,
    pub red: Option<f64>,
    pub blue: Option<f64>,
}

/// `None` for a level with no teams.
pub fn judge(
    start: &Start<'_>,
    options: Options,
    watch: Watch<'_>,
) -> Result<Option<Fairness>, Cancelled> {
    if !start.game.match_rules().is_some_and(|rules| rules.mode.has_teams()) {
        return Ok(None);
    }
    let runs = runs(start);
    let winners = (0..MATCHES).into_par_iter().map(|at| play(start.clone(), options, at, watch));
    let winners = winners.collect::<Result<Vec<_>, _>>()?;
    let won_by = |team| winners.iter().filter(|winner| **winner == team).count() as u32;
    let wins = BTreeMap::from(Team::BOTH.map(|team| (team, won_by(Some(team)))));

    let mut reasons = Vec::from_iter(runs.iter().filter_map(Run::imbalance));
    for (team, _) in wins.iter().filter(|(_, wins)| **wins >= TOO_MANY_WINS) {
        reasons.push(format!("{} wins nearly always", team.name()));
    }
    Ok(Some(Fairness { fair: reasons.is_empty(), reasons, runs, wins, draws: won_by(None) }))
}

impl Run {
    fn imbalance(&self) -> Option<String> {
        let to = &self.to;
        match (self.red, self.blue) {
            (None, None) => None,
            (Some(_), None) => Some(format!("only red gets to {to}")),
            (None, Some(_)) => Some(format!("only blue gets to {to}")),
            (Some(red), Some(blue)) => ((red - blue).abs()
                > (UNEVEN.0 * red.min(blue)).max(UNEVEN.1))
            .then(|| format!("red takes {red:.1} s to {to}, and blue {blue:.1} s")),
        }
    }
}

fn runs(start: &Start<'_>) -> Vec<Run> {
    let Some(rules) = start.game.match_rules() else { return Vec::new() };
    let entities: Entities = start.map.world.unpacked().unwrap_or_default();
    let goals = &start.nav.view().ways.goals;
    let goal_of = |what: Subject| goals.iter().position(|it| it.what == what).map(|at| at as u32);
    let from_spawns = |team: Team, what: Subject| {
        let goal = goal_of(what)?;
        let spawns = rules.spawns_for(Some(team), start.map.setup.spawns.len());
        let times = spawns.par_iter().take(MOST_SPAWNS);
        let times = times.filter_map(|it| time_from(start, From::Spawn(*it), Some(team), goal));
        mean(&Vec::from_par_iter(times))
    };
    let run = |to: &str, time: &dyn Fn(Team) -> Option<f32>| {
        let [red, blue] = Team::BOTH.map(|team| time(team).map(rounded));
        Run { to: to.to_owned(), red, blue }
    };

    let mut runs = Vec::new();
    if rules.mode == Mode::CaptureTheFlag {
        let flag = |team: Team| flag_of(&entities, team).map(Subject::Entity);
        runs.push(run("the other flag", &|team| from_spawns(team, flag(team.other())?)));
        runs.push(run("its own flag from the other", &|team| {
            let approach = goals[goal_of(flag(team.other())?)? as usize].approaches.first()?;
            time_from(start, From::Place(approach.feet.into()), Some(team), goal_of(flag(team)?)?)
        }));
    } else if rules.mode == Mode::ControlPoints {
        let points = entities.0.iter().zip(0..).filter(|(it, _)| it.component == CONTROL_POINT);
        let points = Vec::from_iter(points.map(|(_, at)| Subject::Entity(at)));
        runs.push(run("a control point, on average", &|team| {
            let times: Option<Vec<_>> = points.iter().map(|it| from_spawns(team, *it)).collect();
            mean(&times?)
        }));
    }
    let tuning = start.game.tuning();
    for (weapon, slot) in tuning.weapons.iter().zip(0..).filter(|(it, _)| !it.is_issued) {
        let supplies = tuning.supplies.iter().filter(|supply| supply.weapon == Some(slot));
        let pickups = Vec::from_iter(supplies.map(|it| Subject::Pickup(it.pickup.into())));
        if !pickups.is_empty() {
            runs.push(run(&format!("the nearest {}", weapon.name), &|team| {
                pickups.iter().filter_map(|it| from_spawns(team, *it)).reduce(f32::min)
            }));
        }
    }
    runs
}

fn mean(times: &[f32]) -> Option<f32> {
    (!times.is_empty()).then(|| times.iter().sum::<f32>() / times.len() as f32)
}

/// Plays one match, and returns the team that won it, or that led as its time ran out.
fn play(
    Start { map, mut game, mut state, .. }: Start<'_>,
    options: Options,
    number: u32,
    watch: Watch<'_>,
) -> Result<Option<Team>, Cancelled> {
    let seed = options.seed.wrapping_add(number.into());
    let ids = 0..(options.bots & !1).max(2);
    let mut brains = Vec::from_iter(ids.map(|id| (id, Brain::new(id, options.skill, seed))));
    for (id, _) in &brains {
        // The sides change with each match, so that no seat can favour one.
        let team = Some(Team::BOTH[(u32::from(*id) + number) as usize % 2]);
        let member = Member { team, ..Member::default() };
        game.admit(map, &mut state, (*id, Some(member)), Arrival::Apart);
    }
    // The warm-up is over with the first tick.
    game.common.standing.ticks = u32::MAX;
    let seconds = (options.seconds / 6).clamp(MATCH_SECONDS[0], MATCH_SECONDS[1]);
    let mut scratch = Scratch::default();
    for _ in 0..seconds * TICKS_PER_SECOND {
        if !watch(0.0) {
            return Err(Cancelled);
        }
        let inputs = game.run_brains(map, &state, brains.iter_mut().map(|(id, it)| (*id, it)));
        game.tick(map, &mut state, &inputs, &[], &mut scratch);
        if game.common.standing.phase == Phase::Over {
            break;
        }
    }
    if let Some(Winner::Team(team)) = game.common.standing.winner {
        return Ok(Some(team));
    }
    let standing = |team: Team| {
        let members = game.common.roster.values().filter(|member| member.team == Some(team));
        (
            game.common.standing.scores[team as usize],
            members.map(|it| i64::from(it.score)).sum::<i64>(),
        )
    };
    Ok(Team::BOTH.into_iter().find(|team| standing(*team) > standing(team.other())))
}
