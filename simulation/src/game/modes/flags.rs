//! Capture the flag: bring the other team's flag to your own, while that is at home.

use glam::{Affine3A, Quat, Vec3};
use schemas::sections::{FLAG, Team};
use serde::{Deserialize, Serialize};

use crate::game::Phase;
use crate::game::systems::{
    Announcement, Display, Entity, Game, Goal, Level, LevelError, Marker, Participant, System, View,
};
use crate::sim::player::look;
use crate::sim::{PlayerId, TICKS_PER_SECOND};

/// The ticks after which a dropped flag goes home by itself.
const LIES_FOR: u16 = 20 * TICKS_PER_SECOND as u16;
/// How near to a dropped flag a player's feet must come, in metres.
const REACH: f32 = 1.3;
/// A flag that would fall further than this is lost, and goes home. In metres.
const DEEPEST_DROP: f32 = 30.0;
const CAPTURE_POINTS: i32 = 5;
const RETURN_POINTS: i32 = 1;
/// One of each so many players of a team defends.
const DEFENDS: usize = 3;
/// A defender or an escort keeps within this many metres.
const CLOSE: f32 = 9.0;
/// From a flag's foot up to its marker, in metres.
const MARKER_HEIGHT: f32 = 2.6;

pub struct Flags {
    /// By team.
    bases: [Entity<Base>; 2],
}

#[derive(Clone, Deserialize)]
struct Base {
    team: Team,
    has_model: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Flag {
    #[default]
    AtHome,
    Carried(PlayerId),
    Dropped {
        foot: [f32; 3],
        back_in: u16,
    },
}

/// Each names the flag's team.
#[derive(Serialize, Deserialize)]
pub enum Event {
    Taken(Team, PlayerId),
    Dropped(Team),
    Returned(Team),
    Captured(Team, PlayerId),
}

impl System for Flags {
    /// By team.
    type State = [Flag; 2];
    type Event = Event;

    fn new(level: &Level<'_>) -> Result<Self, LevelError> {
        let all = level.entities::<Base>(FLAG)?;
        let base = |team: Team| {
            let found = all.iter().find(|base| base.component.team == team);
            found.cloned().ok_or_else(|| format!("the level has no {} flag", team.name()))
        };
        Ok(Self { bases: [base(Team::Red)?, base(Team::Blue)?] })
    }

    fn tick(&self, flags: &mut [Flag; 2], game: &mut Game<'_, Event>) {
        if game.phase() != Phase::Playing {
            return;
        }
        // Both look at the flags as they were, so that neither team is favoured.
        let before = *flags;
        *flags = Team::BOTH.map(|team| match before[team as usize] {
            Flag::AtHome => self.guard(team, game),
            Flag::Carried(id) => self.carry(team, id, before[team.other() as usize], game),
            Flag::Dropped { foot, back_in } => lie(team, foot, back_in, game),
        });
    }

    fn show(&self, flags: &[Flag; 2], view: &View, display: &mut Display) {
        let viewer = view.viewer();
        for (team, flag) in Team::BOTH.into_iter().zip(*flags) {
            let base = &self.bases[team as usize];
            let is_own = viewer.is_some_and(|viewer| viewer.team == Some(team));
            let carrier = carrier_of(flag, view);
            if carrier.is_some() && carrier == viewer {
                display.hide(base);
                display.line(format!("You have the {} flag", team.name()), Some(team));
                continue;
            }
            let (foot, yaw) = match carrier {
                Some(it) => (it.feet - look(it.yaw, 0.0) * 0.3 + Vec3::Z * 0.5, it.yaw),
                None => (self.place_of(team, flag, view), base.yaw),
            };
            display.place(base, foot, yaw);
            if !base.component.has_model {
                let pose = Affine3A::from_rotation_translation(Quat::from_rotation_z(yaw), foot);
                display.flags.push((team, pose));
            }
            let has_theirs = carrier_of(flags[team.other() as usize], view) == viewer;
            let label = match (flag, is_own) {
                (Flag::AtHome, true) if has_theirs => "Capture",
                (Flag::AtHome, true) => "Defend",
                (Flag::Carried(_), true) => "Stop",
                (Flag::Dropped { .. }, true) => "Return",
                (Flag::Carried(_), false) => "Escort",
                (_, false) => "Take",
            };
            let mut marker = Marker::new(foot + Vec3::Z * MARKER_HEIGHT, label, Some(team));
            if let Flag::Dropped { back_in, .. } = flag {
                marker.progress = Some((f32::from(back_in) / f32::from(LIES_FOR), Some(team)));
                display.line(format!("The {} flag is dropped", team.name()), Some(team));
            } else if let Some(carrier) = carrier {
                let text = format!("{} has the {} flag", view.name(carrier.id), team.name());
                display.line(text, Some(team));
            }
            display.mark(marker);
        }
    }

    fn react(&self, event: Event, view: &View) -> Option<Announcement> {
        let (text, good_for) = match event {
            Event::Taken(team, by) => {
                (format!("{} took the {} flag", view.name(by), team.name()), team.other())
            }
            Event::Dropped(team) => (format!("The {} flag was dropped", team.name()), team),
            Event::Returned(team) => (format!("The {} flag is back", team.name()), team),
            Event::Captured(team, by) => {
                (format!("{} captured the {} flag", view.name(by), team.name()), team.other())
            }
        };
        Some(Announcement::new(text, Some(good_for)))
    }

    fn goal(&self, flags: &[Flag; 2], view: &View, bot: &Participant) -> Option<Goal> {
        let team = bot.team.filter(|_| view.phase() == Phase::Playing)?;
        let [own, theirs] = [team, team.other()].map(|team| flags[team as usize]);
        let toward = |team: Team| match flags[team as usize] {
            Flag::AtHome => Goal::entity(&self.bases[team as usize]),
            away => Goal::place(self.place_of(team, away, view)),
        };
        let distance = |player: &Participant, team: Team| {
            player.feet.distance(self.place_of(team, flags[team as usize], view))
        };
        let mates = view.players().iter().filter(|it| it.team == bot.team && it.id != bot.id);

        if theirs == Flag::Carried(bot.id) {
            // With its own flag away it waits at home, unless nobody else is there to fetch that.
            let fetches = mates.count() == 0 || distance(bot, team) < CLOSE;
            let home = Goal::entity(&self.bases[team as usize]);
            return Some(if fetches { toward(team) } else { home }.urgent());
        }
        let free = mates.clone().filter(|it| it.is_alive() && theirs != Flag::Carried(it.id));
        let is_nearest = free.clone().all(|mate| distance(mate, team) >= distance(bot, team));
        let defends = mates.filter(|mate| mate.id < bot.id).count() % DEFENDS == DEFENDS - 1;
        let is_ours_wanted = matches!(theirs, Flag::Carried(_)) || defends || is_nearest;
        match (own, theirs) {
            (_, Flag::Dropped { .. }) if distance(bot, team.other()) < distance(bot, team) => {
                Some(toward(team.other()).urgent())
            }
            (Flag::Carried(_) | Flag::Dropped { .. }, _) if is_ours_wanted => {
                Some(toward(team).urgent())
            }
            _ if defends => (distance(bot, team) > CLOSE).then(|| toward(team)),
            // An escort stays out of its carrier's way, and takes on those who come.
            (_, Flag::Carried(_)) => {
                (distance(bot, team.other()) > CLOSE).then(|| toward(team.other()))
            }
            _ => Some(toward(team.other())),
        }
    }
}

fn carrier_of(flag: Flag, view: &View) -> Option<&Participant> {
    if let Flag::Carried(id) = flag { view.player(id) } else { None }
}

impl Flags {
    fn place_of(&self, team: Team, flag: Flag, view: &View) -> Vec3 {
        match flag {
            Flag::Dropped { foot, .. } => foot.into(),
            _ => carrier_of(flag, view).map_or(self.bases[team as usize].position, |it| it.feet),
        }
    }

    /// One tick of a flag at home.
    fn guard(&self, team: Team, game: &mut Game<'_, Event>) -> Flag {
        let enemies = game.view().players().iter().filter(|it| it.team == Some(team.other()));
        let taker = enemies.into_iter().find(|it| self.bases[team as usize].is_touched_by(it));
        taker.map_or(Flag::AtHome, |taker| take(team, taker, game))
    }

    /// One tick of a flag that is carried. `theirs` is the carrier's own.
    fn carry(&self, team: Team, id: PlayerId, theirs: Flag, game: &mut Game<'_, Event>) -> Flag {
        let Some(carrier) = game.view().player(id).filter(|it| it.team == Some(team.other()))
        else {
            return go_home(team, game);
        };
        if !carrier.is_alive() {
            // Where the level has killed, nobody could fetch it.
            let by_level = game.kills().iter().any(|it| it.victim == id && it.killer.is_none());
            let top = carrier.feet + Vec3::Z * 0.5;
            let ground = game.first_hit(top, top - Vec3::Z * DEEPEST_DROP).filter(|_| !by_level);
            let Some(foot) = ground else { return go_home(team, game) };
            game.emit(Event::Dropped(team));
            return Flag::Dropped { foot: foot.into(), back_in: LIES_FOR };
        }
        if theirs == Flag::AtHome && self.bases[team.other() as usize].is_touched_by(carrier) {
            game.score_team(team.other(), 1);
            game.score_player(id, CAPTURE_POINTS);
            game.emit(Event::Captured(team, id));
            return Flag::AtHome;
        }
        Flag::Carried(id)
    }
}

/// One tick of a flag that has been dropped. The nearest who reaches it has it.
fn lie(team: Team, foot: [f32; 3], back_in: u16, game: &mut Game<'_, Event>) -> Flag {
    let distance = |player: &Participant| player.feet.distance(foot.into());
    let near = game.view().players().iter().filter(|it| it.is_alive() && distance(it) < REACH);
    match near.min_by(|a, b| distance(a).total_cmp(&distance(b))) {
        Some(finder) if finder.team == Some(team) => {
            game.score_player(finder.id, RETURN_POINTS);
            go_home(team, game)
        }
        Some(finder) => take(team, finder, game),
        None if back_in <= 1 => go_home(team, game),
        None => Flag::Dropped { foot, back_in: back_in - 1 },
    }
}

fn take(team: Team, taker: &Participant, game: &mut Game<'_, Event>) -> Flag {
    game.emit(Event::Taken(team, taker.id));
    Flag::Carried(taker.id)
}

fn go_home(team: Team, game: &mut Game<'_, Event>) -> Flag {
    game.emit(Event::Returned(team));
    Flag::AtHome
}
