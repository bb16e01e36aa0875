//! Control points: stand in one with no enemy to take it. Each scores once a second for its owner.

use glam::Vec3;
use schemas::sections::{CONTROL_POINT, Team};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::game::Phase;
use crate::game::systems::{
    Announcement, Display, Entity, Game, Goal, Level, LevelError, Marker, Participant, System, View,
};
use crate::sim::TICKS_PER_SECOND;

/// The ticks in which one player takes a point that is nobody's. An enemy's takes twice as long.
const FULL: i16 = 4 * TICKS_PER_SECOND as i16;
/// More players than this take it no faster.
const MOST_HANDS: usize = 3;
const CAPTURE_POINTS: i32 = 2;
/// A bot takes a point to be this much further for each mate who is nearer to it, in metres.
const CROWDING: f32 = 12.0;

pub struct ControlPoints {
    points: Vec<Entity<IgnoredAny>>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Hold {
    owner: Option<Team>,
    /// From `-FULL`, which is blue's, to `FULL`, which is red's.
    progress: i16,
    /// Ticks since it last scored.
    held_for: u8,
}

/// A team has taken the point with this index.
#[derive(Serialize, Deserialize)]
pub struct Taken(usize, Team);

fn sign(team: Team) -> i16 {
    if team == Team::Red { 1 } else { -1 }
}

impl System for ControlPoints {
    type State = Vec<Hold>;
    type Event = Taken;

    fn new(level: &Level<'_>) -> Result<Self, LevelError> {
        Ok(Self { points: level.entities(CONTROL_POINT)? })
    }

    fn tick(&self, holds: &mut Vec<Hold>, game: &mut Game<'_, Taken>) {
        holds.resize(self.points.len(), Hold::default());
        if game.phase() != Phase::Playing {
            return;
        }
        for (at, (point, hold)) in self.points.iter().zip(holds).enumerate() {
            let inside = game.view().players().iter().filter(|it| point.is_touched_by(it));
            let count = |team| inside.clone().filter(|it| it.team == Some(team)).count();
            if let Some(team) = hold.contest(Team::BOTH.map(count)) {
                for player in inside {
                    game.score_player(player.id, CAPTURE_POINTS);
                }
                game.emit(Taken(at, team));
            }
            if let Some(owner) = hold.owner {
                hold.held_for = hold.held_for.wrapping_add(1) % TICKS_PER_SECOND as u8;
                if hold.held_for == 0 {
                    game.score_team(owner, 1);
                }
            }
        }
    }

    fn show(&self, holds: &Vec<Hold>, _: &View, display: &mut Display) {
        for (at, point) in self.points.iter().enumerate() {
            let Hold { owner, progress, .. } = holds.get(at).copied().unwrap_or_default();
            let over = Vec3::from(point.cube.translation) + Vec3::Z;
            let mut marker = Marker::new(over, &point.name, owner);
            let leader = Team::BOTH.into_iter().find(|team| sign(*team) == progress.signum());
            let share = f32::from(progress.unsigned_abs()) / f32::from(FULL);
            marker.progress = (leader.is_some() && share < 1.0).then_some((share, leader));
            display.mark(marker);
            display.outline(point, owner);
        }
    }

    fn react(&self, Taken(at, team): Taken, _: &View) -> Option<Announcement> {
        let text = format!("The {} team took {}", team.name(), self.points.get(at)?.name);
        Some(Announcement::new(text, Some(team)))
    }

    fn goal(&self, holds: &Vec<Hold>, view: &View, bot: &Participant) -> Option<Goal> {
        let team = bot.team.filter(|_| view.phase() == Phase::Playing)?;
        let mates = view.players().iter().filter(|it| it.team == bot.team && it.is_alive());
        let cost = |point: &&Entity<IgnoredAny>| {
            let distance = |player: &Participant| player.feet.distance(point.position);
            let nearer = mates.clone().filter(|mate| distance(mate) < distance(bot)).count();
            let cost = distance(bot) + CROWDING * nearer as f32;
            (!point.is_touched_by(bot), cost.to_bits())
        };
        let all = self.points.iter().zip(holds);
        let wanted = all.filter(|(_, hold)| hold.progress != sign(team) * FULL).map(|(it, _)| it);
        // With all of them in hand, it hunts.
        let point = wanted.min_by_key(cost)?;
        let goal = Goal::entity(point);
        Some(if point.is_touched_by(bot) { goal.urgent() } else { goal })
    }
}

impl Hold {
    /// One tick with so many of each team in it. Returns the team that has just taken it.
    fn contest(&mut self, counts: [usize; 2]) -> Option<Team> {
        let hands = |count: usize| count.min(MOST_HANDS) as i16;
        let step = match counts {
            // Left alone, it goes back to its owner, or to nobody.
            [0, 0] => self.owner.map_or(-self.progress.signum(), sign),
            [red, 0] => hands(red),
            [0, blue] => -hands(blue),
            _ => 0,
        };
        self.progress = self.progress.saturating_add(step).clamp(-FULL, FULL);
        self.owner.take_if(|owner| sign(*owner) * self.progress <= 0);
        let holder = Team::BOTH.into_iter().find(|team| sign(*team) * FULL == self.progress);
        let taker = holder.filter(|_| self.owner.is_none())?;
        *self = Self { owner: Some(taker), held_for: 0, ..*self };
        Some(taker)
    }
}
