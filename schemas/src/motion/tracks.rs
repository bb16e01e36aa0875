//! Numbers that change from frame to frame. One that never changes is stored once.
//!
//! Several that change together, such as a quaternion's, take 16 bits of their own ranges each, and
//! go straight from frame to frame. One alone, such as a location's X, takes 32 bits and follows a
//! curve: a crate would creep along a deck whose speed changed in steps.

use bytemuck::{Pod, Zeroable};

use crate::Flat;
use crate::check::{self, Checked};

/// A time that is this near to a whole frame counts as on it, in frames. Seconds seldom give one
/// exactly.
const ON_FRAME: f64 = 0.01;
/// A number that varies by less than this share of its size, or of 1, is constant.
const STEADY: f32 = 2e-6;
/// How many fine steps there are to a coarse one.
const FINE_STEPS: f64 = u16::MAX as f64;
/// A step this many times as large as those before and after it is a jump, and is not smoothed.
const JUMP: f32 = 10.0;
/// No step is a jump if it is less than this share of the track's range.
const LEAST_JUMP: f32 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Time {
    /// Since the first frame. Each track wraps round its own period.
    Frames(f64),
    /// From 0 at a track's start to 1 at its end. Past 1 it starts again.
    Share(f32),
}

/// A row of numbers, of which tracks replace some.
#[derive(
    rkyv::Archive,
    rkyv::Serialize,
    rkyv::Deserialize,
    Pod,
    Zeroable,
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
)]
#[repr(C)]
pub struct Channels {
    /// Where its values at the start are, among the numbers.
    first_number: u32,
    count: u32,
    first_track: u32,
    tracks: u32,
}

/// Some neighbouring channels, which change together.
#[derive(Pod, Zeroable, Clone, Copy, Debug, PartialEq)]
#[repr(C)]
struct Track {
    first_channel: u32,
    width: u32,
    /// In frames.
    period: f32,
    /// Where each channel's least value and step are, among the numbers.
    first_number: u32,
    /// Each frame has a sample of each channel, and then 1 if it is held until the next. A channel
    /// that is alone has a fine sample after that.
    first_sample: u32,
    frames: u32,
    /// 1 if its end is far from its start.
    jumps_back: u32,
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, Default)]
pub struct Tracks {
    tracks: Flat<Track>,
    numbers: Flat<f32>,
    samples: Vec<u16>,
}

#[derive(Clone, Copy, Default)]
pub struct TracksView<'a> {
    tracks: &'a [Track],
    numbers: &'a [f32],
    samples: &'a [u16],
}

/// A track before it is stored.
pub struct Sampled {
    pub width: usize,
    /// A row for each frame from the first, up to or past the period. One row is a constant.
    pub rows: Vec<f32>,
    /// In frames.
    pub period: f32,
    /// Whether it holds every frame's value until the next.
    pub is_stepped: bool,
}

impl Channels {
    pub fn count(self) -> usize {
        self.count as usize
    }

    pub fn is_constant(self) -> bool {
        self.tracks == 0
    }
}

impl Sampled {
    pub fn is_constant(&self) -> bool {
        let is_steady = |[least, most]: [f32; 2]| most - least <= STEADY * most.abs().max(1.0);
        self.ranges().into_iter().all(is_steady)
    }

    /// Each channel's least and greatest value.
    fn ranges(&self) -> Vec<[f32; 2]> {
        let mut ranges = vec![[f32::MAX, f32::MIN]; self.width];
        for row in self.rows.chunks(self.width) {
            for ([least, most], value) in ranges.iter_mut().zip(row) {
                *least = least.min(*value);
                *most = most.max(*value);
            }
        }
        ranges
    }
}

fn distance(from: &[f32], to: &[f32]) -> f32 {
    from.iter().zip(to).fold(0.0, |most: f32, (from, to)| most.max((to - from).abs()))
}

impl Tracks {
    pub fn view(&self) -> TracksView<'_> {
        TracksView { tracks: &self.tracks, numbers: &self.numbers, samples: &self.samples }
    }

    /// Stores the channels of each of `parts` in turn.
    pub fn add(&mut self, parts: &[Sampled]) -> Channels {
        let first_number = self.numbers.len() as u32;
        let first_track = self.tracks.len() as u32;
        for part in parts {
            self.numbers.append(&part.rows[..part.width]);
        }
        let mut count = 0;
        for part in parts {
            if !part.is_constant() {
                self.add_track(count, part);
            }
            count += part.width as u32;
        }
        Channels {
            first_number,
            count,
            first_track,
            tracks: self.tracks.len() as u32 - first_track,
        }
    }

    fn add_track(&mut self, first_channel: u32, sampled: &Sampled) {
        let rows = Vec::from_iter(sampled.rows.chunks(sampled.width));
        let ranges = sampled.ranges();
        let widest = ranges.iter().fold(0.0f32, |all, [low, high]| all.max(high - low));
        let is_fine = sampled.width == 1;
        let least_jump = widest * LEAST_JUMP;
        let step = |at: usize| rows.get(at + 1).map_or(0.0, |next| distance(rows[at], next));

        // A quaternion may end as its own negative.
        let last = rows[rows.len() - 1];
        let negated = Vec::from_iter(last.iter().map(|part| -part));
        let mut gap = distance(last, rows[0]);
        if sampled.width == 4 {
            gap = gap.min(distance(&negated, rows[0]));
        }
        // The last row may lie up to a frame past a period that is not whole.
        let slack = if sampled.period.fract() == 0.0 { 0.0 } else { step(rows.len() - 2) };
        self.tracks.append(&[Track {
            first_channel,
            width: sampled.width as u32,
            period: sampled.period,
            first_number: self.numbers.len() as u32,
            first_sample: self.samples.len() as u32,
            frames: rows.len() as u32,
            jumps_back: (gap > slack + least_jump / 100.0).into(),
        }]);

        let scales = ranges.iter().map(|[low, high]| [*low, (high - low) / f32::from(u16::MAX)]);
        let scales = Vec::from_iter(scales);
        self.numbers.append(scales.as_flattened());
        for (at, row) in rows.iter().enumerate() {
            let steps = row.iter().zip(&scales).map(|(value, [low, size])| {
                (f64::from(*value) - f64::from(*low)) / f64::from(size.max(f32::MIN_POSITIVE))
            });
            let coarse =
                |steps: f64| if is_fine { steps as u16 } else { libm::round(steps) as u16 };
            self.samples.extend(steps.clone().map(coarse));
            let beside = step(at + 1).max(at.checked_sub(1).map_or(0.0, step));
            let jumps = rows.len() > 2 && step(at) > least_jump.max(JUMP * beside);
            self.samples.push((jumps || sampled.is_stepped && step(at) > 0.0).into());
            if is_fine {
                let rest = |steps: f64| steps - f64::from(coarse(steps));
                self.samples.extend(steps.map(|it| (rest(it) * FINE_STEPS) as u16));
            }
        }
    }
}

impl ArchivedTracks {
    #[inline]
    pub fn view(&self) -> TracksView<'_> {
        let samples = bytemuck::cast_slice(self.samples.as_slice());
        TracksView { tracks: &self.tracks, numbers: &self.numbers, samples }
    }
}

/// Where in a track a time is.
#[derive(Clone, Copy)]
struct Place {
    /// How many times it has started again.
    lap: i64,
    frame: usize,
    /// How far it is to the next frame, from 0 to 1.
    between: f32,
}

impl Track {
    /// How many samples each frame has.
    #[inline]
    fn stride(&self) -> usize {
        (self.width as usize + 1).max(3)
    }

    #[inline]
    fn place(&self, time: Time) -> Place {
        let period = f64::from(self.period);
        let (lap, frames) = match time {
            Time::Frames(frames) => {
                let lap = ((frames.max(0.0) + ON_FRAME) / period) as i64;
                (lap, frames - lap as f64 * period)
            }
            Time::Share(share) => {
                let lap = (libm::ceilf(share) as i64).max(1) - 1;
                (lap, (f64::from(share) - lap as f64) * period)
            }
        };
        let frame = ((frames + ON_FRAME) as usize).min(self.frames as usize - 1);
        Place { lap, frame, between: ((frames - frame as f64) as f32).clamp(0.0, 1.0) }
    }
}

impl TracksView<'_> {
    /// The longest period of those channels' tracks, in frames.
    pub fn period(&self, channels: Channels) -> f32 {
        let own = self.tracks.iter().skip(channels.first_track as usize);
        own.take(channels.tracks as usize).fold(0.0, |longest, track| track.period.max(longest))
    }

    #[inline]
    fn tracks_of(&self, channels: Channels) -> &[Track] {
        &self.tracks[channels.first_track as usize..][..channels.tracks as usize]
    }

    #[inline]
    fn row(&self, track: &Track, frame: usize) -> &[u16] {
        let stride = track.stride();
        &self.samples[track.first_sample as usize + frame * stride..][..stride]
    }

    /// `out` has the length of `channels`.
    #[inline]
    pub fn sample(&self, channels: Channels, time: Time, out: &mut [f32]) {
        out.copy_from_slice(&self.numbers[channels.first_number as usize..][..out.len()]);
        for track in self.tracks_of(channels) {
            let Place { frame, between, .. } = track.place(time);
            let width = track.width as usize;
            let from = self.row(track, frame);
            let is_held = from[width] != 0 || frame + 1 == track.frames as usize;
            let to = if is_held { from } else { self.row(track, frame + 1) };
            let scales = &self.numbers[track.first_number as usize..][..2 * width];
            let out = &mut out[track.first_channel as usize..][..width];
            if let ([out], [low, size]) = (&mut *out, scales) {
                let steps = self.curved(track, frame, if is_held { 0.0 } else { between.into() });
                *out = (f64::from(*low) + f64::from(*size) * steps) as f32;
                continue;
            }
            for (at, out) in out.iter_mut().enumerate() {
                let (from, to) = (f32::from(from[at]), f32::from(to[at]));
                *out = scales[2 * at] + scales[2 * at + 1] * (from + (to - from) * between);
            }
        }
    }

    /// A lone channel's value in steps, on a cubic that never overshoots a frame's.
    #[inline]
    fn curved(&self, track: &Track, frame: usize, between: f64) -> f64 {
        let value = |row: &[u16]| f64::from(row[0]) + f64::from(row[2]) / FINE_STEPS;
        // From one frame to the next, unless that is a jump.
        let rise = |frame: usize| {
            let row = (frame + 1 < track.frames as usize).then(|| self.row(track, frame))?;
            (row[1] == 0).then(|| value(self.row(track, frame + 1)) - value(row))
        };
        let own = rise(frame).unwrap_or(0.0);
        let slope = |other: Option<f64>| match other.unwrap_or(own) {
            other if own * other > 0.0 => 2.0 * own * other / (own + other),
            _ => 0.0,
        };
        let [start, end] = [slope(frame.checked_sub(1).and_then(rise)), slope(rise(frame + 1))];
        let bend = (start - own) * (1.0 - between) + (own - end) * between;
        value(self.row(track, frame)) + between * (own + (1.0 - between) * bend)
    }

    /// Whether a value jumps between two times, which may come in either order.
    pub fn jumps(&self, channels: Channels, times: [Time; 2]) -> bool {
        self.tracks_of(channels).iter().any(|track| {
            let mut places = times.map(|time| track.place(time));
            places.sort_by_key(|place| (place.lap, place.frame));
            let [from, to] = places;
            let is_held = |frame: usize| self.row(track, frame)[track.width as usize] != 0;
            if from.lap == to.lap {
                return (from.frame..to.frame).any(is_held);
            }
            let mut passed = (from.frame..track.frames as usize).chain(0..to.frame);
            track.jumps_back != 0 || passed.any(is_held)
        })
    }

    /// Each period that its tracks have, in frames.
    pub fn periods(&self, channels: Channels) -> impl Iterator<Item = f32> {
        self.tracks_of(channels).iter().map(|track| track.period)
    }

    pub(crate) fn check(&self) -> Checked {
        check::finite(self.numbers, "a track")?;
        for track in self.tracks {
            let width = u64::from(track.width);
            let samples = (track.stride() as u64).saturating_mul(track.frames.into());
            let is_whole = track.frames > 0
                && (1e-3..=check::LARGEST).contains(&track.period)
                && u64::from(track.first_number) + 2 * width <= self.numbers.len() as u64
                && samples.saturating_add(track.first_sample.into()) <= self.samples.len() as u64;
            check::require(is_whole, "a track is cut short")?;
        }
        Ok(())
    }

    pub(crate) fn check_channels(&self, channels: Channels, count: usize) -> Checked {
        let ends = |first: u32, count: u32| first as usize + count as usize;
        let is_whole = channels.count() == count
            && ends(channels.first_number, channels.count) <= self.numbers.len()
            && ends(channels.first_track, channels.tracks) <= self.tracks.len()
            && self.tracks_of(channels).iter().all(|it| ends(it.first_channel, it.width) <= count);
        check::require(is_whole, "an animation lacks its tracks")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stored(rows: &[f32], period: f32) -> (Tracks, Channels) {
        let mut tracks = Tracks::default();
        let channels =
            tracks.add(&[Sampled { width: 1, rows: rows.to_vec(), period, is_stepped: false }]);
        (tracks, channels)
    }

    fn value((tracks, channels): &(Tracks, Channels), time: Time) -> f32 {
        let mut out = [0.0];
        tracks.view().sample(*channels, time, &mut out);
        (out[0] * 1000.0).round() / 1000.0
    }

    #[test]
    fn a_track_is_interpolated_and_wraps_round_its_period() {
        let ramp = stored(&[0.0, 1.0, 2.0, 3.0], 2.5);
        let at = |frames| value(&ramp, Time::Frames(frames));
        assert_eq!([0.0, 1.25, 2.4, 2.5, 251.0].map(at), [0.0, 1.25, 2.4, 0.0, 1.0]);
        let at = |share| value(&ramp, Time::Share(share));
        assert_eq!([0.0, 0.4, 1.0, 1.2, 2.0].map(at), [0.0, 1.0, 2.5, 0.5, 2.5]);
    }

    #[test]
    fn a_jump_is_held_until_its_frame() {
        let step = stored(&[0.0, 0.0, 5.0, 5.0, 5.0], 4.0);
        assert_eq!([1.9, 1.999].map(|frames| value(&step, Time::Frames(frames))), [0.0, 5.0]);
        let jumps = |from, to| step.0.view().jumps(step.1, [from, to].map(Time::Frames));
        assert!(jumps(1.8, 2.2) && jumps(3.8, 4.2) && !jumps(2.2, 3.8));

        let (tracks, wave) = stored(&[0.0, 1.0, 0.0, -1.0, 0.0], 4.0);
        assert!(!tracks.view().jumps(wave, [3.8, 4.2].map(Time::Frames)));
    }

    #[test]
    fn a_track_with_a_wide_range_keeps_its_small_values() {
        let hidden_far_away = stored(&[0.125, 0.25, -10_000.0, -10_000.0], 3.0);
        let at = |frames| value(&hidden_far_away, Time::Frames(frames));
        assert_eq!([0.0, 1.0, 2.0].map(at), [0.125, 0.25, -10_000.0]);
    }

    #[test]
    fn a_lone_channel_comes_to_rest_gently_and_does_not_overshoot() {
        let stop = stored(&[0.0, 1.0, 2.0, 2.0, 2.0], 4.0);
        let at = |frames| value(&stop, Time::Frames(frames));
        // Hermite's cubic from a slope of 1 to one of 0 is an eighth above the line in its middle.
        assert_eq!([0.5, 1.5, 2.5].map(at), [0.5, 1.625, 2.0]);
    }

    #[test]
    fn a_constant_has_no_samples() {
        let (tracks, channels) = stored(&[7.0, 7.000001, 7.0], 2.0);
        assert!(channels.is_constant() && tracks.samples.is_empty());
    }
}
