//! What systems and scripts read of a game: its players, and how its match stands.

use std::collections::BTreeMap;

use glam::Vec3;
use schemas::sections::Team;

use super::Entity;
use crate::game::rules::Rules;
use crate::game::{Common, GameState, Phase, Tick};
use crate::sim::{Actor, DT, Player, PlayerId, State, radians};

/// A person or a bot. Guards and guides are none.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Participant {
    pub id: PlayerId,
    /// `None` in a mode with no teams.
    pub team: Option<Team>,
    /// Its own score in this match.
    pub score: i32,
    pub feet: Vec3,
    /// In radians, anticlockwise from facing +Y.
    pub yaw: f32,
    /// In metres. It is less while it crouches.
    pub height: f32,
    /// A client knows of the others only whether they live, and has full health for those that do.
    pub health: u8,
}

/// The game at one tick.
#[derive(Clone, Debug)]
pub struct View {
    players: Vec<Participant>,
    phase: Phase,
    ticks: u32,
    scores: [i32; 2],
    viewer: Option<PlayerId>,
    names: BTreeMap<PlayerId, String>,
}

/// Where a bot should go.
#[derive(Clone, Copy, Debug)]
pub struct Goal {
    pub(in crate::game) aim: Aim,
    pub(in crate::game) is_urgent: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Aim {
    Place(Vec3),
    /// With its position, for a navigation that does not have it.
    Entity(u32, Vec3),
}

impl Participant {
    #[doc(hidden)]
    pub fn of(id: PlayerId, player: &Player) -> Self {
        let Player { feet, health, .. } = *player;
        let yaw = radians(player.yaw);
        Self { id, team: None, score: 0, feet, yaw, height: player.height(), health }
    }

    pub fn is_alive(&self) -> bool {
        self.health > 0
    }
}

impl View {
    fn new(rules: &Rules, common: &Common, players: impl Iterator<Item = Participant>) -> Self {
        let players = players.filter(|player| Actor::of(player.id).is_player()).map(|player| {
            let member = common.roster.get(&player.id).cloned().unwrap_or_default();
            Participant { team: member.team, score: member.score, ..player }
        });
        let mut players = Vec::from_iter(players);
        players.sort_by_key(|player| player.id);
        Self {
            players,
            phase: if rules.matches.is_some() { common.standing.phase } else { Phase::Playing },
            ticks: common.standing.ticks.saturating_add(common.standing.played),
            scores: common.standing.scores,
            viewer: None,
            names: BTreeMap::new(),
        }
    }

    /// The same, as one player's client has it.
    #[doc(hidden)]
    pub fn seen_by(self, viewer: PlayerId, names: BTreeMap<PlayerId, String>) -> Self {
        Self { viewer: Some(viewer), names, ..self }
    }

    /// The living and the dead, in the order of their ids.
    pub fn players(&self) -> &[Participant] {
        &self.players
    }

    pub fn player(&self, id: PlayerId) -> Option<&Participant> {
        self.players.iter().find(|player| player.id == id)
    }

    /// A level with no mode is always being played.
    pub fn phase(&self) -> Phase {
        self.phase
    }

    /// Since the warm-up or the match began. It runs on through the result.
    pub fn seconds(&self) -> f32 {
        self.ticks as f32 * DT
    }

    pub fn team_score(&self, team: Team) -> i32 {
        self.scores[team as usize]
    }

    /// In `show` and `react`, the player whose screen it is.
    pub fn viewer(&self) -> Option<&Participant> {
        self.player(self.viewer?)
    }

    /// A player's name, which only `show` and `react` are told.
    pub fn name(&self, id: PlayerId) -> &str {
        self.names.get(&id).map_or("Somebody", String::as_str)
    }
}

impl Goal {
    pub fn place(feet: Vec3) -> Self {
        Self { aim: Aim::Place(feet), is_urgent: false }
    }

    /// To touch it, where the level places it.
    pub fn entity<C>(entity: &Entity<C>) -> Self {
        Self { aim: Aim::Entity(entity.index, entity.position), is_urgent: false }
    }

    /// The bot makes no detour for weapons, and only a short one for health.
    pub fn urgent(self) -> Self {
        Self { is_urgent: true, ..self }
    }
}

fn participants<'a>(
    state: &'a State,
    absent: &'a [Participant],
) -> impl Iterator<Item = Participant> + 'a {
    let present = state.players.iter().map(|(id, player)| Participant::of(*id, player));
    present.chain(absent.iter().copied())
}

impl GameState {
    pub fn view(&self, state: &State) -> View {
        self.view_of(participants(state, &self.absent))
    }

    /// With the players where a client has them.
    pub fn view_of(&self, players: impl Iterator<Item = Participant>) -> View {
        View::new(&self.rules, &self.common, players)
    }
}

impl Tick<'_> {
    pub(in crate::game) fn view(&self) -> View {
        View::new(self.rules, self.common, participants(self.state, self.absent))
    }
}
