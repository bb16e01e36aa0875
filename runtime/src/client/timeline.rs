//! Entity interpolation: samples from snapshots, and the delayed clock at which they are read.

use std::collections::BTreeMap;
use std::time::Duration;

use super::inbox::Piece;
use crate::net::records::{Appearance, BodyPose, Kind};
use crate::net::{HISTORY, INTERPOLATION_TICKS};
use crate::sim::movers::MoverState;
use crate::sim::{Cell, PlayerId, TICKS_PER_SECOND};

/// When snapshots stop, players are extrapolated for at most this many ticks.
const MOST_GUESSED: f64 = 12.0;
/// A body whose samples are more than this many ticks apart is taken to have rested in between.
const LONGEST_STEP: f64 = 10.0;
/// The fraction of the clock's error that each snapshot corrects.
const CLOCK_PULL: f64 = 0.03;
/// The error past which the clock snaps instead, in ticks.
const CLOCK_JUMP: f64 = 30.0;

/// Samples by tick.
struct Track<T>(BTreeMap<u64, T>);

impl<T> Default for Track<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T: Copy> Track<T> {
    fn add(&mut self, tick: u64, sample: T) {
        self.0.insert(tick, sample);
        if self.0.len() > HISTORY as usize {
            self.0.pop_first();
        }
    }

    /// The samples at or before `time`, newest first, and the first one after it.
    fn around(&self, time: f64) -> (impl Iterator<Item = (f64, T)>, Option<(f64, T)>) {
        let timed = |(tick, sample): (&u64, &T)| (*tick as f64, *sample);
        (
            self.0.range(..=time as u64).rev().map(timed),
            self.0.range(time as u64 + 1..).next().map(timed),
        )
    }
}

#[derive(Default)]
pub struct Timeline {
    /// `None` is a tick on which the player was not in the game.
    players: BTreeMap<PlayerId, Track<Option<Appearance>>>,
    bodies: BTreeMap<u16, Track<BodyPose>>,
    /// The tick of a new world, and the bodies that may have started again in it.
    doubted: (u64, Vec<u16>),
    /// By logic node, how far its mover has travelled. Only the tracks of movers are ever read.
    travel: BTreeMap<u16, Track<u32>>,
    /// The clock's offset: the server tick that would have arrived at local time zero.
    offset: Option<f64>,
}

fn ticks(time: Duration) -> f64 {
    time.as_secs_f64() * f64::from(TICKS_PER_SECOND)
}

impl Timeline {
    pub fn add(&mut self, now: Duration, tick: u64, piece: &Piece) {
        let measured = tick as f64 - ticks(now);
        let held =
            self.offset.filter(|offset| (measured - offset).abs() < CLOCK_JUMP).unwrap_or(measured);
        self.offset = Some(held + (measured - held) * CLOCK_PULL);

        let covered = self
            .players
            .iter_mut()
            .filter(|(id, _)| piece.keys.contains(&Kind::Other.key((**id).into())));
        for (_, track) in covered {
            track.add(tick, None);
        }
        for (key, record) in piece.snapshot.within(Kind::Other.keys()) {
            self.players
                .entry(*key as PlayerId)
                .or_default()
                .add(tick, Some(Appearance::read(record)));
        }
        // A cell in its initial state is not sent.
        let covered =
            self.travel.iter_mut().filter(|(at, _)| piece.keys.contains(&Kind::Cell.key(**at)));
        for (_, track) in covered {
            track.add(tick, 0);
        }
        for (key, record) in piece.snapshot.within(Kind::Cell.keys()) {
            let travelled = Cell::from_words(record.words()).load::<MoverState>().travelled;
            if travelled != 0 {
                self.travel.entry(*key as u16).or_default().add(tick, travelled);
            }
        }
        let (since, doubted) = &mut self.doubted;
        for id in
            doubted.extract_if(.., |id| tick >= *since && piece.keys.contains(&Kind::Pose.key(*id)))
        {
            if piece.snapshot.get(Kind::Pose.key(id)).is_none() {
                self.bodies.remove(&id);
            }
        }
        for (key, record) in piece.snapshot.within(Kind::Pose.keys()) {
            let (pose, sampled) = BodyPose::read(record);
            let age = (tick as u32).wrapping_sub(sampled);
            self.bodies.entry(*key as u16).or_default().add(tick.saturating_sub(age.into()), pose);
        }
    }

    /// For a new world from that tick on. A body keeps its samples only if its first snapshot has one too.
    pub fn doubt_bodies(&mut self, tick: u64) {
        self.doubted = (tick, self.bodies.keys().copied().collect());
        self.travel.clear();
    }

    /// The tick to draw now.
    pub fn time(&self, now: Duration) -> f64 {
        (self.offset.unwrap_or(0.0) + ticks(now) - INTERPOLATION_TICKS).max(0.0)
    }

    pub fn players(&self) -> impl Iterator<Item = PlayerId> {
        self.players.keys().copied()
    }

    pub fn player(&self, id: PlayerId, time: f64) -> Option<Appearance> {
        let (mut before, after) = self.players.get(&id)?.around(time);
        let (at, last) = before.next()?;
        let ((from_at, from), (to_at, to)) = match after {
            Some((next_at, next)) => ((at, last?), (next_at, next.or(last)?)),
            None => match before.next() {
                Some((earlier_at, Some(earlier))) if earlier.life == last?.life => {
                    ((earlier_at, earlier), (at, last?))
                }
                _ => return last,
            },
        };
        Some(
            from.toward(
                to,
                ((time.min(to_at + MOST_GUESSED) - from_at) / (to_at - from_at)) as f32,
            ),
        )
    }

    pub fn travelled(&self, cell: u16, time: f64) -> f32 {
        let Some((mut before, after)) = self.travel.get(&cell).map(|track| track.around(time))
        else {
            return 0.0;
        };
        match (before.next(), after) {
            (Some((at, last)), Some((next_at, next))) => {
                last as f32 + (next as f32 - last as f32) * ((time - at) / (next_at - at)) as f32
            }
            (Some((_, only)), None) | (None, Some((_, only))) => only as f32,
            (None, None) => 0.0,
        }
    }

    /// A body's interpolated pose. `start` is its pose before its first sample.
    pub fn body(&self, id: u16, time: f64, start: BodyPose) -> BodyPose {
        let Some((mut before, after)) = self.bodies.get(&id).map(|track| track.around(time)) else {
            return start;
        };
        let (at, last) = before.next().unwrap_or((f64::MIN, start));
        let Some((next_at, next)) = after else { return last };
        if last.gone || next.gone {
            return last;
        }
        let at = at.max(next_at - LONGEST_STEP);
        last.toward(next, ((time - at) / (next_at - at)).max(0.0) as f32)
    }
}
