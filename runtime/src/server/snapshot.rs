//! Interest management: chooses what goes into each client's snapshot, within its bandwidth budget.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;
use schemas::Bounds;

use super::Level;
use super::events::Effect;
use super::peer::Peer;
use super::sent::{Common, Own, PoseWords, SentSnapshot};
use crate::game::GameState;
use crate::net::packet::MAX_WANTED;
use crate::net::records::{self, BodyPose, Kind, LEVEL, OWN_PLAYER, STATUS, Status};
use crate::net::snapshot::{Key, Record, Snapshot};
use crate::net::{HISTORY, news};
use crate::sim::{BodyState, Cell, DT, Map, Motion, PlayerId, State, bodies};

/// The base radius of a client's reach, within which it predicts bodies, in metres.
const BASE_REACH: f32 = 1.5;
/// The reach also covers as far as the player can sprint in a round trip and this many ticks.
const REACH_TICKS: f32 = 16.0;
/// Bodies within this many metres may hit each other, so they come into reach together.
const GROUP_MARGIN: f32 = 0.5;
const MOST_IN_REACH: usize = MAX_WANTED;
/// How many exact states of moving bodies a client's budget gains each tick.
const EXACT_PER_TICK: f32 = 2.0;
/// The most exact states that the budget can save up.
const EXACT_SAVED: f32 = MOST_IN_REACH as f32;
/// The fewest ticks between two exact states of one body.
const EXACT_PAUSE: u64 = 6;
/// A snapshot carries enough quantised poses to update each stale one within this many ticks.
const POSE_TICKS: usize = 4;
/// The lower and the upper limit on that number of poses.
const POSES: (usize, usize) = (10, 32);
/// A body this far away is sent half as often, in metres.
const HALF_AS_URGENT: f32 = 12.0;
/// The most effects in a snapshot, and the most that are vital besides.
const MOST_EFFECTS: usize = 3;
const MOST_VITAL_EFFECTS: usize = 8;

/// What is worked out once for all clients.
pub struct Shared<'a> {
    state: &'a State,
    game: &'a GameState,
    /// The bodies that are not where they started: each one's id, and its pose now.
    moved: Vec<(u16, PoseWords)>,
    groups: Vec<(Bounds, Vec<usize>)>,
    effects: Vec<Effect>,
}

impl<'a> Shared<'a> {
    pub fn new(map: &Map, state: &'a State, game: &'a GameState, effects: Vec<Effect>) -> Self {
        let moved =
            state.bodies.iter().zip(&map.bodies).zip(0..).filter(|((body, kind), _)| {
                body.pose() != kind.start || body.motion == Motion::Gone
            });
        let pose = |((body, _), id)| (id, BodyPose::stamped(BodyPose::quantise(body), state.tick));
        let bounded = |group: Vec<usize>| {
            (
                group.iter().fold(Bounds::EMPTY, |all, at| {
                    all.join(state.bodies[*at].bounds(&map.bodies[*at]))
                }),
                group,
            )
        };
        Self {
            state,
            game,
            moved: moved.map(pose).collect(),
            groups: bodies::groups(map, &state.bodies, GROUP_MARGIN)
                .into_iter()
                .map(bounded)
                .collect(),
            effects,
        }
    }
}

/// The records that every client gets: the level, the game's own state, the cells and the players.
pub fn common_records(
    (level, signature): (&Level, i32),
    state: &State,
    game: &GameState,
    mut records: Vec<(Key, Record)>,
) -> Common {
    records.push((LEVEL, news::level_record(level.id(), signature)));
    game.write_records(state.tick, |id, words| {
        records.push((Kind::Own.key(id), Record::new(words)))
    });
    // A client knows the clock from the snapshot's tick.
    let is_sent = |(cell, at): &(&Cell, u16)| {
        **cell != Cell::default() && Some(usize::from(*at)) != level.map.clock_cell()
    };
    let cells = state.cells.iter().zip(0..).filter(is_sent);
    records.extend(cells.map(|(cell, at)| (Kind::Cell.key(at), Record::new(&cell.to_words()))));
    records.extend(state.players.iter().map(|(id, player)| {
        (Kind::Other.key((*id).into()), news::other_record(player, game.weapon_of(*id)))
    }));
    Common::new(records)
}

/// Tracks what one client knows of the bodies.
pub struct Interest {
    predicts: bool,
    /// The bodies in its reach, and when each was last sent exactly while it moved.
    reach: BTreeMap<u16, Option<u64>>,
    mispredicted: BTreeSet<u16>,
    credit: f32,
    /// Each body's priority accumulator, which grows while the client's pose of it is out of date.
    priority: Vec<f32>,
}

impl Default for Interest {
    fn default() -> Self {
        Self {
            predicts: true,
            reach: BTreeMap::new(),
            mispredicted: BTreeSet::new(),
            credit: EXACT_SAVED,
            priority: Vec::new(),
        }
    }
}

impl Interest {
    pub fn hear(&mut self, predicts: bool, wanted: Vec<u16>) {
        self.predicts = predicts;
        self.mispredicted.extend(wanted.into_iter().filter(|body| self.reach.contains_key(body)));
    }

    /// Marks every body in reach as mispredicted. On a tick with no command, the server steps
    /// bodies that the client did not.
    pub fn mark_all_mispredicted(&mut self) {
        self.mispredicted.extend(self.reach.keys());
    }

    /// Adds the exact states and checks of the bodies within `radius` to `records`.
    fn exact(
        &mut self,
        shared: &Shared<'_>,
        eye: Vec3,
        radius: f32,
        records: &mut Vec<(Key, Record)>,
    ) {
        let tick = shared.state.tick;
        let bodies = &shared.state.bodies;
        let away = |bounds: &Bounds| eye.distance(eye.max(bounds.low()).min(bounds.high()));
        let mut near: Vec<_> = shared
            .groups
            .iter()
            .map(|(bounds, group)| (away(bounds), group))
            .filter(|(away, _)| *away < radius && self.predicts)
            .collect();
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        self.credit = (self.credit + EXACT_PER_TICK).min(EXACT_SAVED);
        let before = std::mem::take(&mut self.reach);
        let mut saving = false;
        for (_, group) in near {
            // If a pile is too large to predict whole, keep its nearest bodies.
            let mut group: Vec<_> = group.iter().map(|at| (*at as u16, &bodies[*at])).collect();
            group.sort_by(|a, b| {
                a.1.position.distance_squared(eye).total_cmp(&b.1.position.distance_squared(eye))
            });
            group.truncate(MOST_IN_REACH - self.reach.len());
            self.mispredicted
                .extend(group.iter().map(|(id, _)| *id).filter(|id| !before.contains_key(id)));
            let moving = group.iter().filter(|(_, body)| body.motion == Motion::Awake);
            let rested = moving.clone().all(|(id, _)| {
                before.get(id).copied().flatten().is_none_or(|sent| tick >= sent + EXACT_PAUSE)
            });
            let mispredicted = moving.clone().any(|(id, _)| self.mispredicted.contains(id));
            let cost = moving.count() as f32;
            // If a group is over budget, save up for it instead of sending further, cheaper ones.
            saving |= mispredicted && cost > self.credit;
            let sends = mispredicted && rested && !saving;
            self.credit -= if sends { cost } else { 0.0 };
            for (id, body) in group {
                self.reach.insert(id, sends.then_some(tick).or(before.get(&id).copied().flatten()));
                records.push(self.reach_record(id, body, sends));
            }
        }
        self.mispredicted.retain(|id| self.reach.contains_key(id));
    }

    fn reach_record(&mut self, id: u16, body: &BodyState, exact: bool) -> (Key, Record) {
        if exact || body.motion == Motion::Asleep {
            self.mispredicted.remove(&id);
            (Kind::Exact.key(id), Record::new(&body.to_words()))
        } else {
            (Kind::Check.key(id), Record::new(&[records::check(body)]))
        }
    }

    /// The baseline's poses, with the most urgent of the stale ones updated.
    fn poses(
        &mut self,
        shared: &Shared<'_>,
        eye: Vec3,
        base: &[(Key, PoseWords)],
    ) -> Vec<(Key, PoseWords)> {
        self.priority.resize(shared.state.bodies.len(), 0.0);
        let mut stale = Vec::with_capacity(shared.moved.len());
        let mut chosen = Vec::with_capacity(shared.moved.len());
        let mut known = base.iter().peekable();
        for (place, (id, fresh)) in shared.moved.iter().enumerate() {
            let key = Kind::Pose.key(*id);
            while known.next_if(|(each, _)| *each < key).is_some() {}
            let held = known.next_if(|(each, _)| *each == key).map(|(_, words)| words);
            let at = usize::from(*id);
            if held.is_none_or(|held| held[..BodyPose::WORDS] != fresh[..BodyPose::WORDS]) {
                self.priority[at] +=
                    1.0 / (1.0 + shared.state.bodies[at].position.distance(eye) / HALF_AS_URGENT);
                stale.push((self.priority[at], place));
            }
            chosen.push(held);
        }
        let renewed = stale.len().div_ceil(POSE_TICKS).clamp(POSES.0, POSES.1);
        if renewed < stale.len() {
            stale.select_nth_unstable_by(renewed, |a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        }
        for (_, place) in stale.into_iter().take(renewed) {
            let (id, fresh) = &shared.moved[place];
            self.priority[usize::from(*id)] = 0.0;
            chosen[place] = Some(fresh);
        }
        let keys = shared.moved.iter().map(|(id, _)| Kind::Pose.key(*id));
        let mut poses = Vec::with_capacity(chosen.len());
        poses.extend(keys.zip(chosen).filter_map(|(key, words)| Some((key, *words?))));
        poses
    }
}

impl Peer {
    /// Builds this tick's snapshot. Returns its baseline's age in ticks, and each part's bytes.
    pub fn snapshot(
        &mut self,
        player: PlayerId,
        shared: &Shared<'_>,
        common: &mut Common,
    ) -> (u8, Vec<Vec<u8>>) {
        let tick = shared.state.tick;
        let own = &shared.state.players[&player];
        let nothing = SentSnapshot::default();
        while self.sent.pop_front_if(|(sent, _)| tick - *sent > HISTORY).is_some() {}
        let base = self.sent.front().filter(|(sent, _)| Some(*sent) == self.acked);
        let (base_tick, base) =
            base.map_or((None, &nothing), |(sent, snapshot)| (Some(*sent), snapshot));

        let status = Status { next_spawn: shared.state.next_spawn, ..self.status };
        let mut records = Vec::with_capacity(base.own.records.0.len() + 8);
        records.extend([
            (STATUS, status.record()),
            (OWN_PLAYER, Record::of(&(*own, shared.game.extras(player)))),
        ]);
        let tuning = shared.game.tuning();
        // What a rocket meets within its splash decides how that throws the player.
        let held = &tuning.weapons[usize::from(shared.game.weapon_of(player))];
        let speed = tuning.movement.sprint_speed.max(own.velocity.truncate().length());
        let radius = BASE_REACH + held.splash_radius + speed * DT * (self.round_trip + REACH_TICKS);
        self.interest.exact(shared, own.eye(), radius, &mut records);
        records.extend(self.notices.iter().zip(0..).map(|(notice, at)| {
            (Kind::Notice.key(self.first_notice.wrapping_add(at)), notice.clone())
        }));
        let heard = shared.effects.iter().filter(|effect| {
            effect.except != Some(player) && effect.at.distance(own.feet) < effect.carries
        });
        let plain = heard.clone().filter(|effect| !effect.is_vital).take(MOST_EFFECTS);
        let vital = heard.filter(|effect| effect.is_vital).take(MOST_VITAL_EFFECTS);
        records.extend(
            plain
                .chain(vital)
                .zip(0..)
                .map(|(effect, at)| (Kind::Effect.key(at), effect.record.clone())),
        );
        records.sort_unstable_by_key(|(key, _)| *key);

        let poses = self.interest.poses(shared, own.eye(), &base.own.poses);
        let own = Own { records: Snapshot(records), poses };
        let (snapshot, parts) = common.send((player, own), (base_tick, base));
        self.sent.push_back((tick, snapshot));
        (base_tick.map_or(0, |sent| (tick - sent) as u8), parts)
    }
}
