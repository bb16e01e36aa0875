//! How a match stands: the bar at the top, the scoreboard and the result.

use std::cmp::Reverse;

use glam::{Vec2, vec2};
use schemas::sections::{MatchRules, Team};

use super::feeds::shortened;
use super::screen::{AMBER, Colour, GREY, SHADE, Screen, WHITE, colour_of, fill_of};
use crate::app::moment::Moment;
use crate::game::{Phase, RESULT_TICKS, Standing, Winner};
use crate::sim::{PlayerId, TICKS_PER_SECOND};

const BAR_TOP: f32 = 14.0;
const BAR_HEIGHT: f32 = 40.0;
const TABLE_TOP: f32 = 170.0;
const TABLE_WIDTH: f32 = 440.0;
const ROW_HEIGHT: f32 = 26.0;
/// The most players in one table, besides the local one.
const MOST_ROWS: usize = 16;

/// Minutes and seconds, rounded up.
fn clock(ticks: u32) -> String {
    let seconds = ticks.div_ceil(TICKS_PER_SECOND);
    format!("{}:{:02}", seconds / 60, seconds % 60)
}

pub fn capitalised(team: Team) -> &'static str {
    if team == Team::Red { "Red" } else { "Blue" }
}

/// What a match that is over came to, and its colour.
pub fn result(moment: &Moment<'_>) -> (String, Colour) {
    match moment.game.common.standing.winner {
        Some(Winner::Team(team)) => (format!("{} wins", capitalised(team)), colour_of(Some(team))),
        Some(Winner::Player(id)) if id == moment.id => ("You win".into(), AMBER),
        Some(Winner::Player(id)) => (format!("{} wins", moment.name(id)), WHITE),
        _ => ("Draw".into(), WHITE),
    }
}

impl Screen<'_> {
    /// The time between the two scores that matter, and a line under them. Returns where it ends.
    pub fn match_bar(&mut self, moment: &Moment<'_>, rules: &MatchRules) -> f32 {
        let Standing { phase, ticks, scores, .. } = moment.game.common.standing;
        let middle = self.size.x / 2.0;
        let area = |from: f32, to: f32| {
            [vec2(middle + from, BAR_TOP), vec2(middle + to, BAR_TOP + BAR_HEIGHT)]
        };
        let mode = rules.mode.label();
        let (time, note) = match phase {
            Phase::Playing if rules.time_limit == 0 => (ticks, mode.into()),
            Phase::Playing => (rules.time_limit.saturating_sub(ticks), mode.into()),
            Phase::Over => (RESULT_TICKS.saturating_sub(ticks), "The next match follows".into()),
            _ => (rules.warm_up.saturating_sub(ticks), format!("Warm-up for {mode}")),
        };
        self.panel(area(-48.0, 48.0), 6.0, SHADE);
        self.text(area(-48.0, 48.0), Vec2::splat(0.5), 24.0, WHITE, &clock(time));

        let own = moment.game.team_of(moment.id);
        let players = moment.view.players().iter();
        let best = |is_own: bool| {
            players.clone().filter(|it| (it.id == moment.id) == is_own).map(|it| it.score).max()
        };
        let sides = match own {
            Some(_) => {
                Team::BOTH.map(|team| (Some(team), own == Some(team), scores[team as usize]))
            }
            None => [true, false].map(|is_own| (None, is_own, best(is_own).unwrap_or(0))),
        };
        for ((team, is_own, score), area) in
            sides.into_iter().zip([area(-136.0, -54.0), area(54.0, 136.0)])
        {
            self.panel(area, 6.0, fill_of(team));
            self.text(area, Vec2::splat(0.5), 28.0, WHITE, &score.to_string());
            let under = vec2(area[0].x.midpoint(area[1].x), area[1].y + 11.0);
            let whose = if is_own {
                "You"
            } else if team.is_none() {
                "Best rival"
            } else {
                ""
            };
            self.label(under, 14.0, WHITE, whose);
        }
        let limit = Some(rules.score_limit).filter(|limit| *limit > 0 && phase == Phase::Playing);
        let note = limit.map_or(note.clone(), |limit| format!("{note}, to {limit}"));
        self.caption(vec2(middle, BAR_TOP + BAR_HEIGHT + 33.0), 16.0, WHITE, &note);
        BAR_TOP + BAR_HEIGHT + 45.0
    }

    /// One table, or one for each team.
    pub fn scoreboard(&mut self, moment: &Moment<'_>) {
        let middle = self.size.x / 2.0;
        if moment.game.team_of(moment.id).is_none() {
            return self.table(moment, None, middle - TABLE_WIDTH / 2.0);
        }
        self.table(moment, Some(Team::Red), middle - TABLE_WIDTH - 6.0);
        self.table(moment, Some(Team::Blue), middle + 6.0);
    }

    fn table(&mut self, moment: &Moment<'_>, team: Option<Team>, left: f32) {
        let has_scores = moment.game.match_rules().is_some();
        let score = |id: &PlayerId| moment.game.common.roster.get(id).map_or(0, |it| it.score);
        let mut rows = Vec::from_iter(
            moment.standings.iter().filter(|(id, _)| moment.game.team_of(**id) == team),
        );
        rows.sort_by_key(|(id, row)| (Reverse(score(id)), Reverse(row.kills), row.deaths));
        // The player's own row is always shown, even if it ranks too low to fit.
        let shown = rows
            .into_iter()
            .enumerate()
            .filter(|(rank, (id, _))| *rank < MOST_ROWS || **id == moment.id);
        let rows = Vec::from_iter(shown.map(|(_, (id, row))| {
            let numbers = [score(id), row.kills, row.deaths].map(|number| number.to_string());
            (if *id == moment.id { AMBER } else { WHITE }, shortened(&row.name, 20), numbers)
        }));

        let corner = vec2(left, TABLE_TOP);
        let heading = [corner, corner + vec2(TABLE_WIDTH, ROW_HEIGHT + 8.0)];
        self.panel(
            [corner, heading[1] + Vec2::Y * (ROW_HEIGHT * rows.len() as f32 + 10.0)],
            8.0,
            SHADE,
        );
        self.panel(heading, 8.0, fill_of(team));
        let title = team.map_or("Player".into(), |team| {
            format!("{}  {}", capitalised(team), moment.view.team_score(team))
        });
        let titles = (
            if team.is_some() { WHITE } else { GREY },
            title,
            ["Score", "Kills", "Deaths"].map(String::from),
        );
        for (at, (colour, name, numbers)) in [titles].iter().chain(&rows).enumerate() {
            let top = TABLE_TOP + ROW_HEIGHT * at as f32 + if at == 0 { 4.0 } else { 12.0 };
            let cell = |right: f32| [vec2(left + 14.0, top), vec2(left + right, top + ROW_HEIGHT)];
            self.text(cell(TABLE_WIDTH), vec2(0.0, 0.5), 19.0, *colour, name);
            let columns = numbers.iter().zip([290.0, 350.0, 426.0]).skip(usize::from(!has_scores));
            for (number, right) in columns {
                self.text(cell(right), vec2(1.0, 0.5), 19.0, *colour, number);
            }
        }
    }
}
