//! A match from its warm-up to its result: the clock, the limits, the scores and the fresh start.

use glam::Vec3;
use schemas::sections::{MatchRules, Team};

use super::common::{Common, Phase, Standing, Winner};
use super::{News, Tick, respawning, spawning, teams};
use crate::sim::{Actor, AiState, Cell, Motion, Player, PlayerId, TICKS_PER_SECOND};

/// The ticks for which a result is shown.
pub const RESULT_TICKS: u32 = 8 * TICKS_PER_SECOND;
/// A body is put back this far above its place, in metres. Clients are told only of bodies that are
/// not exactly where they started.
const HAIR: f32 = 1e-3;

/// The last phase of a tick.
pub fn step(tick: &mut Tick<'_>) {
    if !tick.rules.looks_at_everyone() {
        return;
    }
    let standing = &mut tick.common.standing;
    standing.ticks = standing.ticks.saturating_add(1);
    let Some(rules) = &tick.rules.matches else { return };
    let Standing { phase, ticks, .. } = *standing;
    match phase {
        // A match that all have left has no result.
        _ if tick.common.roster.is_empty() => *tick.common = Common::new(tick.rules.memory_count()),
        Phase::WarmUp if ticks >= rules.warm_up => start(tick),
        Phase::Playing if is_at_a_limit(rules, tick.common) => end(tick, None),
        Phase::Over if ticks >= RESULT_TICKS => enter(tick.common, Phase::WarmUp),
        Phase::Over => {}
        Phase::WarmUp | Phase::Playing => teams::keep_even(tick),
    }
}

/// Enters a phase with nothing scored, and every system and script as it starts.
pub fn enter(common: &mut Common, phase: Phase) {
    common.standing = Standing { phase, ..Standing::default() };
    common.memories.iter_mut().for_each(Vec::clear);
    for member in common.roster.values_mut() {
        member.score = 0;
    }
}

fn start(tick: &mut Tick<'_>) {
    enter(tick.common, Phase::Playing);
    tick.state.scores.clear();
    tick.projectiles.clear();
    reset_level(tick);
    teams::even_out(tick.common);
    respawning::line_up(tick);
}

/// Undoes what the warm-up did to the logic, the pickups, the bodies and the characters.
fn reset_level(tick: &mut Tick<'_>) {
    let Tick { map, state, .. } = tick;
    state.cells.fill(Cell::default());
    map.set_clock(&mut state.cells, state.tick);
    for (at, body) in state.bodies.iter_mut().enumerate() {
        let first = map.start_of(at);
        let is_gone = body.motion == Motion::Gone;
        let is_unknown = is_gone && state.unseen != 0;
        if !is_unknown && (body.pose() != first.pose() || is_gone != (first.motion == Motion::Gone))
        {
            *body = first;
            body.position += Vec3::Z * HAIR;
        }
    }
    state.minds.fill(AiState::default());
    for (at, character) in map.setup.logic.characters.iter().enumerate().take(state.minds.len()) {
        let id = Actor::Character(at).id();
        let last = state.players.get(&id).copied().unwrap_or(Player::default());
        let collision = state.collision_world(map);
        let body = spawning::at_marker(&tick.rules.tuning, collision, &last, &character.home);
        state.players.insert(id, body);
    }
    tick.walkers.clear();
}

/// Each side with its score: the teams, or else the players.
fn sides(rules: &MatchRules, common: &Common) -> Vec<(Winner, i32)> {
    if rules.mode.has_teams() {
        Team::BOTH.map(|team| (Winner::Team(team), common.standing.scores[team as usize])).into()
    } else {
        common.roster.iter().map(|(id, member)| (Winner::Player(*id), member.score)).collect()
    }
}

fn is_at_a_limit(rules: &MatchRules, common: &Common) -> bool {
    let is_enough = |(_, score): &(Winner, i32)| i64::from(*score) >= rules.score_limit.into();
    rules.time_limit > 0 && common.standing.ticks >= rules.time_limit
        || rules.score_limit > 0 && sides(rules, common).iter().any(is_enough)
}

/// Ends a match that is being played. With no `winner` the highest score wins, and a tie is a draw.
pub fn end(tick: &mut Tick<'_>, winner: Option<Winner>) {
    let Some(rules) = tick.rules.matches.as_ref().filter(|_| is_playing(tick.common)) else {
        return;
    };
    let sides = sides(rules, tick.common);
    let best = sides.iter().map(|(_, score)| *score).max();
    let leaders = Vec::from_iter(sides.iter().filter(|(_, score)| Some(*score) == best));
    let leader = (leaders.len() == 1).then(|| leaders[0].0);
    let winner = match winner {
        Some(Winner::Player(id)) if rules.mode.has_teams() => tick.team_of(id).map(Winner::Team),
        Some(Winner::Team(_)) if !rules.mode.has_teams() => None,
        named => named,
    };
    let standing = &mut tick.common.standing;
    *standing = Standing {
        phase: Phase::Over,
        ticks: 0,
        played: standing.ticks,
        winner: winner.or(leader),
        ..*standing
    };
    tick.projectiles.clear();
    tick.news.push(News::MatchEnded);
}

fn is_playing(common: &Common) -> bool {
    common.standing.phase == Phase::Playing
}

pub fn score_player(common: &mut Common, player: PlayerId, points: i32) {
    if is_playing(common)
        && let Some(member) = common.roster.get_mut(&player)
    {
        member.score = member.score.saturating_add(points);
    }
}

pub fn score_team(common: &mut Common, team: Team, points: i32) {
    if is_playing(common) {
        let score = &mut common.standing.scores[team as usize];
        *score = score.saturating_add(points);
    }
}
