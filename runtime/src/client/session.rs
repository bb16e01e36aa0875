//! A connected client: it makes commands at the server's pace, and reads snapshots.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use glam::{Quat, Vec3};

use super::inbox::Inbox;
use super::interpolated::{
    Animated, ErrorSmoothing, InterpolatedState, Other, error_left, participant,
};
use super::notices::Notices;
use super::predict::{Predictor, Verdict};
use super::timeline::Timeline;
use super::{Stats, flights, movers};
use crate::game::systems::Systems;
use crate::game::{GameState, PlayerExtras, Projectile};
use crate::net::mover_view::{self, Riders};
use crate::net::news::{self, TEAM_CHAT};
use crate::net::packet::{Chat, Input, MAX_WANTED, Part, Sent};
use crate::net::records::{
    Appearance, BodyPose, Kind, LEVEL, LevelId, OWN_PLAYER, STATUS, Standing, Status,
};
use crate::net::snapshot::{Key, Snapshot};
use crate::net::{COMMAND_WINDOW, INTERPOLATION_TICKS, MAX_CHAT, posture, tidy};
use crate::sim::{Command, DT, Map, Player, PlayerId};

/// The target for the server's queue of our commands (a jitter buffer), at its shortest.
const TARGET_QUEUE: f32 = 2.0;
/// How many snapshots the shortest queue is taken over.
const QUEUE_WINDOW: usize = 30;
/// The change in the rate of commands for each one that the queue is off its target.
const RATE_GAIN: f32 = 0.012;
/// The lowest and the highest rate of commands, relative to the tick rate.
const RATE_LIMITS: (f32, f32) = (0.8, 1.05);
/// The most ticks to catch up after a stall. The rest of that time is skipped.
const MOST_OWED: f32 = 30.0;
/// With no command to send, the client still sends an acknowledgement this often.
const KEEP_ALIVE: Duration = Duration::from_millis(50);
const MOST_UNSENT_LINES: usize = 4;
/// How far back it looks to tell how a player or a body moves, in ticks.
const MOTION_TICKS: f64 = 3.0;
/// A mover's error that is below this share of its way is dropped.
const LEAST_MOVER_ERROR: f32 = 1e-5;

pub struct Session {
    pub token: u64,
    pub player: PlayerId,
    pub level: Option<LevelId>,
    pub inbox: Inbox,
    /// That of the systems that the server's game adds, as its first snapshot had it.
    pub signature: Option<i32>,
    pub notices: Notices,
    /// The game as the server last sent it, and at which tick.
    received: Option<(GameState, u64)>,
    /// What goes with the last interpolated state.
    pub animated: Animated,
    predicts: bool,
    predictor: Predictor,
    timeline: Timeline,
    /// The newest snapshot, if it has not yet been compared with the prediction.
    unread: Option<Snapshot>,
    /// The tick of the newest snapshot that was put in `unread`.
    read_tick: u64,
    status: Status,
    /// The local player, as the server last sent it.
    own: Option<Player>,
    /// Unacknowledged commands, numbered from `status.next_command`, each with when it was made.
    commands: VecDeque<(Sent, Duration)>,
    waiting: VecDeque<u8>,
    /// Ticks that are due and have no command yet.
    owed: f32,
    updated_at: Option<Duration>,
    sent_at: Duration,
    /// When the last frame was drawn, and the tick that it showed.
    drawn: Option<(Duration, f64)>,
    /// One for each body, and the last for the player.
    smoothing: Vec<ErrorSmoothing>,
    /// Each mover's prediction error that is still being smoothed, as a fraction of its path.
    mover_errors: Vec<f32>,
    lines: VecDeque<Chat>,
}

impl Session {
    pub fn new(
        (map, systems): (Arc<Map>, &Systems),
        token: u64,
        tick: u64,
        player: PlayerId,
        predicts: bool,
    ) -> Self {
        Self {
            token,
            player,
            level: None,
            inbox: Inbox::new(tick),
            signature: None,
            notices: Notices::default(),
            received: None,
            animated: Animated::default(),
            predicts,
            smoothing: vec![ErrorSmoothing::default(); map.bodies.len() + 1],
            mover_errors: vec![0.0; map.owners.len()],
            predictor: Predictor::new(map, player, systems),
            timeline: Timeline::default(),
            unread: None,
            read_tick: tick,
            status: Status { next_command: tick as u16, ..Status::default() },
            own: None,
            commands: VecDeque::new(),
            waiting: VecDeque::new(),
            owed: TARGET_QUEUE + 1.0,
            updated_at: None,
            sent_at: Duration::ZERO,
            drawn: None,
            lines: VecDeque::new(),
        }
    }

    /// Returns whether the part was new.
    pub fn receive(&mut self, now: Duration, part: &Part, stats: &mut Stats) -> bool {
        let Some(arrival) = self.inbox.take(part) else { return false };
        let start = arrival.start.filter(|start| start.keys.contains(Kind::Check.keys().end()));
        let whole = start.as_ref().filter(|start| *start.keys.end() == Key::MAX);
        stats.snapshots += u64::from(whole.is_some());
        if let Some(whole) = whole {
            self.notices.read(&whole.snapshot, self.player);
        }
        if let Some(start) = start.filter(|_| arrival.tick > self.read_tick) {
            let level = start.snapshot.get(LEVEL).map(LevelId::read);
            if level.map(|level| level.world) != self.level.map(|level| level.world) {
                self.timeline.doubt_bodies(arrival.tick);
            }
            self.waiting
                .extend(start.snapshot.get(STATUS).map(|status| Status::read(status).waiting));
            self.waiting.drain(..self.waiting.len().saturating_sub(QUEUE_WINDOW));
            stats.ticks += arrival.tick - self.read_tick;
            self.level = level;
            let signature = start.snapshot.get(LEVEL).map(news::signature_in);
            self.signature = self.signature.or(signature);
            self.read_tick = arrival.tick;
            self.unread = Some(start.snapshot);
        }
        self.timeline.add(now, arrival.tick, &arrival.piece);
        true
    }

    /// Returns the input to send, if it is time for one.
    pub fn update(
        &mut self,
        now: Duration,
        mut control: impl FnMut(&Player) -> Command,
        stats: &mut Stats,
    ) -> Option<Input> {
        if let Some(snapshot) = self.unread.take() {
            self.compare(now, &snapshot, stats);
        }
        let mut own =
            self.predictor.latest().map(|[_, state]| state.players[&self.player]).or(self.own)?;
        let lowest = self.waiting.iter().min().copied().unwrap_or(0);
        let pace = (1.0 + RATE_GAIN * (TARGET_QUEUE - f32::from(lowest)))
            .clamp(RATE_LIMITS.0, RATE_LIMITS.1);
        let elapsed = now.saturating_sub(self.updated_at.replace(now).unwrap_or(now));
        self.owed = (self.owed + elapsed.as_secs_f32() / DT * pace).min(MOST_OWED);
        let due = (self.owed as usize).min(COMMAND_WINDOW - self.commands.len());
        self.owed = self.owed.fract();

        let seen = self.drawn.map_or_else(|| self.timeline.time(now), |(_, time)| time);
        for _ in 0..due {
            let command = control(&own);
            self.commands.push_back((
                Sent { command, seen: (seen as u64 as u16, (seen.fract() * 256.0) as u8) },
                now,
            ));
            self.predictor.run(command);
            self.notices.predict(self.predictor.latest_news());
            own = self.predictor.latest().map_or(own, |[_, state]| state.players[&self.player]);
        }
        (due > 0 || now >= self.sent_at + KEEP_ALIVE).then(|| {
            self.sent_at = now;
            Input {
                predicts: self.predicts,
                ack: self.inbox.newest().map(|(tick, _)| tick as u16),
                first: self.status.next_command,
                commands: self
                    .commands
                    .iter()
                    .take(Input::MOST_COMMANDS)
                    .map(|(sent, _)| *sent)
                    .collect(),
                wanted: self.predictor.wanted.iter().take(MAX_WANTED).copied().collect(),
                chat: self.lines.front().cloned(),
            }
        })
    }

    /// The age of the oldest command that the server has not been seen to run.
    pub fn longest_wait(&self, now: Duration) -> Duration {
        self.commands.front().map_or(Duration::ZERO, |(_, made)| now.saturating_sub(*made))
    }

    /// Only the newest snapshot is compared, so there is at most one replay a frame.
    fn compare(&mut self, now: Duration, snapshot: &Snapshot, stats: &mut Stats) -> Option<()> {
        let status = Status::read(snapshot.get(STATUS)?);
        let own = Player::from_words(snapshot.get(OWN_PLAYER)?.words())?;
        let ran = Some(usize::from(status.next_command.wrapping_sub(self.status.next_command)))
            .filter(|ran| *ran <= self.commands.len())?;
        if let Some((_, made)) = self.commands.drain(..ran).next_back() {
            let measured = now.saturating_sub(made).saturating_sub(
                Duration::from_secs_f32(DT) * status.waiting.saturating_sub(1).into(),
            );
            stats.round_trip = if stats.round_trip.is_zero() {
                measured
            } else {
                (stats.round_trip * 15 + measured) / 16
            };
        }
        self.lines.pop_front_if(|line| line.number == status.heard);
        let starved = status.starved != self.status.starved;
        self.status = status;
        self.own = Some(own);
        stats.waiting = status.waiting;
        let is_our_world = self.level?.world == self.predictor.map.world.hash();
        self.received = is_our_world.then(|| (self.read_game(snapshot), self.read_tick));
        let Some((received, _)) = self.received.as_ref().filter(|_| self.predicts) else {
            self.predictor.clear();
            return None;
        };
        let time = self.timeline.time(now);
        let before = self.drawn.and_then(|_| Some((self.poses(time)?, self.movers(time))));
        let verdict = self.predictor.reconcile(
            ran,
            (own, received),
            status.next_spawn,
            (self.read_tick, snapshot),
            self.commands.iter().map(|(sent, _)| sent.command),
        );
        if verdict == Verdict::PlayerWrong {
            if starved {
                stats.starved += 1;
            } else {
                stats.corrections += 1;
            }
        }
        let ((before, movers), after) = before.zip(self.poses(time))?;
        for (at, (from, to)) in movers.into_iter().zip(self.movers(time)).enumerate() {
            self.mover_errors[at] += from - to;
        }
        for (smoothing, (from, to)) in self
            .smoothing
            .iter_mut()
            .zip(before.into_iter().zip(after))
            .filter(|(_, (from, to))| from != to)
        {
            smoothing.absorb(from, to);
        }
        Some(())
    }

    fn read_game(&self, snapshot: &Snapshot) -> GameState {
        let extras = PlayerExtras::read(snapshot.get(OWN_PLAYER).map_or(&[], |it| it.as_slice()));
        let records = news::game_records(snapshot);
        let mut game =
            self.predictor.game.as_received((self.player, extras), self.read_tick, &records);
        if game.looks_at_everyone() {
            let seen = |id| Some((id, self.timeline.player(id, self.read_tick as f64)?));
            let others = self.timeline.players().filter(|id| *id != self.player).filter_map(seen);
            let health = game.tuning().health.full;
            game.absent = others.map(|(id, seen)| participant(id, &seen, health)).collect();
        }
        game
    }

    fn movers(&self, time: f64) -> Vec<f32> {
        let map = &self.predictor.map;
        let past = movers::past(map, &self.timeline, time);
        let Some(states) = self.predictor.latest() else { return past };
        let predicted = movers::predicted(map, states, self.owed);
        let feet = states[1].players[&self.player].feet;
        mover_view::drawn_shares(&past, &predicted, states[1].collision_world(map), feet)
    }

    /// The tick at which the local player is drawn, and so all that is animated.
    fn predicted_time(&self) -> Option<f64> {
        let [from, to] = self.predictor.latest()?.map(|state| state.tick as f64);
        Some(from + (to - from) * f64::from(self.owed))
    }

    /// The pose of each body, and last of the player, before error smoothing.
    fn poses(&self, time: f64) -> Option<Vec<BodyPose>> {
        let states = self.predictor.latest();
        let body = |at: usize| match states
            .map(|states| states.map(|state| BodyPose::of(&state.bodies[at])))
        {
            Some([from, to]) if self.predictor.pushed.contains(&at) && !from.gone && !to.gone => {
                from.toward(to, self.owed)
            }
            _ => {
                self.timeline.body(at as u16, time, BodyPose::of(&self.predictor.map.start_of(at)))
            }
        };
        let [from, to] = states
            .map(|states| states.map(|state| state.players[&self.player]))
            .or(self.own.map(|own| [own; 2]))?;
        let position =
            if from.life == to.life { from.feet.lerp(to.feet, self.owed) } else { to.feet };
        let own = BodyPose { position, rotation: Quat::IDENTITY, gone: false };
        Some((0..self.predictor.map.bodies.len()).map(body).chain([own]).collect())
    }

    pub fn interpolated_state(&mut self, now: Duration) -> Option<InterpolatedState> {
        let time = self.timeline.time(now);
        let poses = self.poses(time)?;
        let own =
            self.predictor.latest().map(|[_, state]| state.players[&self.player]).or(self.own)?;
        let seconds = self
            .drawn
            .replace((now, time))
            .map_or(0.0, |(then, _)| now.saturating_sub(then).as_secs_f32());
        let mut bodies: Vec<_> = self
            .smoothing
            .iter_mut()
            .zip(poses)
            .map(|(smoothing, pose)| smoothing.apply(pose, seconds))
            .collect();
        for error in &mut self.mover_errors {
            // Exactly nothing in the end, which spares the search for riders.
            *error =
                if error.abs() < LEAST_MOVER_ERROR { 0.0 } else { *error * error_left(seconds) };
        }
        let movers: Vec<_> = (self.movers(time).into_iter().zip(&self.mover_errors))
            .enumerate()
            .map(|(at, (share, error))| movers::clamped(&self.predictor.map, at, share + error))
            .collect();
        let past = movers::past(&self.predictor.map, &self.timeline, time);
        let ticks = self.predicted_time().unwrap_or(time);
        let map = &*self.predictor.map;
        let riders = Riders::new(map, (&past, time), (&movers, ticks));
        for (at, pose) in bodies.iter_mut().enumerate().take(map.bodies.len()) {
            let earlier = || self.timeline.body(at as u16, time - MOTION_TICKS, *pose);
            if riders.has_keyed() && !self.predictor.pushed.contains(&at) && earlier() != *pose {
                *pose = riders.place_body(*pose, map.bodies[at].reach());
            }
        }
        let other = |id| {
            let appearance = self.timeline.player(id, time)?;
            let earlier = self
                .timeline
                .player(id, time - MOTION_TICKS)
                .filter(|earlier: &Appearance| earlier.life == appearance.life);
            Some(Other {
                id,
                appearance: Appearance { feet: riders.place(appearance.feet), ..appearance },
                velocity: earlier.map_or(Vec3::ZERO, |earlier| {
                    (appearance.feet - earlier.feet) / (MOTION_TICKS as f32 * DT)
                }),
            })
        };
        let cells = self.predictor.latest().map_or(&[][..], |[_, state]| &state.cells);
        let taken = map.pickups_taken(cells).collect();
        let posture = |id| {
            let at = |ago: f64| self.timeline.player(id, time - ago);
            Some((id, map.rig_of(id).and_then(|_| posture::seen(time, at))?))
        };
        let is_own = |it: &Projectile| it.owner == self.player && self.predicts;
        let predicted = self.predictor.latest_game().into_iter();
        let own_flights = predicted.flat_map(|game| flights::of(game, self.owed - 1.0, is_own));
        let other_flights = self.received.iter().flat_map(|(game, tick)| {
            let ahead = time + INTERPOLATION_TICKS - *tick as f64;
            flights::of(game, ahead as f32, |it| !is_own(it))
        });
        let others = self.inbox.newest().map_or(&[][..], |(_, it)| it.within(Kind::Other.keys()));
        self.animated = Animated {
            flights: own_flights.chain(other_flights).collect(),
            weapons: others
                .iter()
                .map(|(key, it)| (*key as PlayerId, news::weapon_in(it)))
                .collect(),
            ticks,
            cells: cells.to_vec(),
            postures: self.timeline.players().filter_map(posture).collect(),
        };
        Some(InterpolatedState {
            taken,
            own: Player { feet: bodies.pop()?.position, ..own },
            others: self.timeline.players().filter_map(other).collect(),
            movers,
            bodies,
        })
    }

    pub fn say(&mut self, text: &str, nearby: bool) {
        self.send_line(tidy(text, MAX_CHAT), nearby);
    }

    pub fn say_to_team(&mut self, text: &str) {
        self.send_line(format!("{TEAM_CHAT}{}", tidy(text, MAX_CHAT - 1)), false);
    }

    fn send_line(&mut self, text: String, nearby: bool) {
        let number =
            self.lines.back().map_or(self.status.heard, |line| line.number).wrapping_add(1);
        if self.lines.len() < MOST_UNSENT_LINES {
            self.lines.push_back(Chat { number, nearby, text });
        }
    }

    pub fn change_map(&mut self, map: Arc<Map>, systems: &Systems) {
        self.smoothing = vec![ErrorSmoothing::default(); map.bodies.len() + 1];
        self.mover_errors = vec![0.0; map.owners.len()];
        self.predictor = Predictor::new(map, self.player, systems);
        self.received = None;
        let newest = self.inbox.newest().filter(|(tick, _)| *tick == self.read_tick);
        self.unread = self.unread.take().or_else(|| newest.map(|(_, snapshot)| snapshot.clone()));
    }

    /// As the server last sent it, or else as it starts.
    pub fn game(&self) -> &GameState {
        self.received.as_ref().map_or(&self.predictor.game, |(game, _)| game)
    }

    /// As they are predicted.
    pub fn own_extras(&self) -> PlayerExtras {
        self.predictor.latest_game().unwrap_or(self.game()).extras(self.player)
    }

    pub fn standings(&self) -> BTreeMap<PlayerId, Standing> {
        let records = self
            .inbox
            .newest()
            .into_iter()
            .flat_map(|(_, snapshot)| snapshot.within(Kind::Standing.keys()));
        records.map(|(key, record)| (*key as PlayerId, Standing::read(record))).collect()
    }
}
