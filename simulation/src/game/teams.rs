//! Who plays for which team, and who may hurt whom.

use schemas::sections::Team;

use super::common::{Common, Member};
use super::rules::Rules;
use super::{Tick, respawning};
use crate::sim::{Actor, PlayerId, TICKS_PER_SECOND, player_bit};

/// Uneven teams wait so many ticks for somebody to die, and then a living player is moved.
const PATIENCE: u16 = 5 * TICKS_PER_SECOND as u16;

pub fn team_of(rules: &Rules, common: &Common, id: PlayerId) -> Option<Team> {
    match Actor::of(id) {
        Actor::Player(id) => common.roster.get(&id)?.team,
        Actor::Character(at) => Team::of(&rules.matches.as_ref()?.characters, at),
    }
}

fn members(common: &Common, team: Team) -> impl DoubleEndedIterator<Item = PlayerId> {
    common.roster.iter().filter(move |(_, it)| it.team == Some(team)).map(|(id, _)| *id)
}

/// Puts a player on the roster of a match, in the smaller team or else the one that is behind.
pub fn enrol(rules: &Rules, common: &mut Common, id: PlayerId) {
    if rules.matches.is_none() || common.roster.contains_key(&id) || !Actor::of(id).is_player() {
        return;
    }
    let need =
        |team: &Team| (members(common, *team).count(), common.standing.scores[*team as usize]);
    let team = Team::BOTH.into_iter().min_by_key(need).filter(|_| rules.has_teams());
    common.roster.insert(id, Member { team, ..Member::default() });
}

/// The team that has at least two players more.
fn too_large(common: &Common) -> Option<Team> {
    let size = |team| members(common, team).count();
    Team::BOTH.into_iter().find(|team| size(*team) > size(team.other()) + 1)
}

fn transfer(common: &mut Common, id: PlayerId) {
    if let Some(member) = common.roster.get_mut(&id) {
        member.team = member.team.map(Team::other);
        member.spawn = None;
    }
}

/// Before a match, the last who came change sides.
pub fn even_out(common: &mut Common) {
    while let Some(id) = too_large(common).and_then(|team| members(common, team).next_back()) {
        transfer(common, id);
    }
}

/// During one, the next of the larger team to die does.
pub fn keep_even(tick: &mut Tick<'_>) {
    let Some(team) = too_large(tick.common) else {
        tick.common.standing.uneven_for = 0;
        return;
    };
    let uneven_for = &mut tick.common.standing.uneven_for;
    *uneven_for = uneven_for.saturating_add(1);
    let is_late = *uneven_for >= PATIENCE;
    let view = tick.view();
    let dead = view.players().iter().rfind(|it| it.team == Some(team) && !it.is_alive());
    let last = members(tick.common, team).next_back();
    if let Some(dead) = dead {
        transfer(tick.common, dead.id);
    } else if let Some(id) = last.filter(|_| is_late) {
        transfer(tick.common, id);
        respawning::respawn(tick, id);
    }
}

impl Tick<'_> {
    pub(super) fn team_of(&self, id: PlayerId) -> Option<Team> {
        team_of(self.rules, self.common, id)
    }

    pub(super) fn are_allies(&self, a: PlayerId, b: PlayerId) -> bool {
        self.team_of(a).is_some_and(|team| Some(team) == self.team_of(b))
    }

    /// With no friendly fire, shots pass through allies.
    pub(super) fn can_hit(&self, shooter: PlayerId, target: PlayerId) -> bool {
        let hurts_allies = self.rules.matches.as_ref().is_none_or(|it| it.friendly_fire);
        shooter != target && (hurts_allies || !self.are_allies(shooter, target))
    }

    /// A bit for each player who can set a sensor off.
    pub(super) fn served_by(&self, sensor: usize) -> u64 {
        match self.rules.sensor_teams.get(sensor).copied().flatten() {
            Some(team) => members(self.common, team).fold(0, |all, id| all | player_bit(id)),
            None => u64::MAX,
        }
    }
}
