//! A model's animations, as keys that mean the same in Blender as they do in glTF.
//!
//! Blender interpolates each number by itself, and repeats each curve over its own keys. So a
//! spline and a wide turn get more keys, and every track spans the whole of its animation.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail, ensure};
use glam::{Quat, Vec4};
use gltf::json::{Accessor, Index};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::accessor::floats;
use super::mesh;
use super::source::{Source, item};
use super::tree::Tree;

/// The keys that stand for a second of a cubic spline.
const SPLINE_RATE: f32 = 60.0;
/// The most keys that stand for the span between two of a spline's.
const MAX_SPLINE_STEPS: usize = 256;
/// The widest turn between two keys, in radians. Blender is then within 0.02 degrees of the arc.
const MAX_TURN: f32 = 15.0_f32.to_radians();
/// A track whose numbers differ by less than this is still.
const LEAST_MOTION: f32 = 1e-4;
/// The longest animation, in seconds. Blender's frames end soon after.
const MAX_SECONDS: f32 = 40_000.0;
/// The most numbers in the keys of all the animations. Blender needs some 70 bytes for each.
const MAX_NUMBERS: usize = 50_000_000;

pub struct Animation {
    pub name: String,
    pub tracks: Vec<Track>,
    /// The time of every track's last key, in seconds. The first is at 0.
    seconds: f32,
}

pub struct Track {
    pub node: usize,
    pub property: Property,
    /// Whether each value is held until the next key.
    pub is_stepped: bool,
    /// There is at least one.
    pub keys: Vec<Key>,
}

#[derive(Clone)]
pub struct Key {
    /// In seconds.
    pub time: f32,
    pub value: Vec<f32>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Property {
    Translation,
    Rotation,
    Scale,
    Weights,
}

#[derive(Deserialize)]
struct Stored {
    channels: Vec<Channel>,
    samplers: Vec<Sampler>,
}

#[derive(Deserialize)]
struct Channel {
    sampler: usize,
    target: Target,
}

#[derive(Deserialize)]
struct Target {
    node: Option<usize>,
    path: Value,
}

#[derive(Deserialize)]
struct Sampler {
    input: Index<Accessor>,
    output: Index<Accessor>,
    #[serde(default)]
    interpolation: Interpolation,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Interpolation {
    #[default]
    Linear,
    Step,
    CubicSpline,
}

/// The animations that move any of the nodes for which `is_kept` is true.
pub fn read(source: &Source, tree: &Tree, is_kept: &[bool]) -> Result<Vec<Animation>> {
    let mut animations = Vec::new();
    let mut room = MAX_NUMBERS;
    for (at, json) in source.animations.iter().enumerate() {
        let given = json["name"].as_str().filter(|name| !name.is_empty());
        let name = given.map_or_else(|| format!("animation {at}"), |name| name.replace('\0', ""));
        let tracks = tracks(source, tree, json, is_kept, &mut room);
        let tracks = tracks.with_context(|| format!("its animation {name:?}"))?;
        if tracks.is_empty() {
            source.warn(format!("its animation {name:?} is left out: it moves no object or bone"));
        } else {
            animations.push(Animation::spanning(name, tracks));
        }
    }
    Ok(animations)
}

/// Gives each animation a still track for whatever only the others move. Without it, a bone would
/// stay as the last action left it.
pub fn complete(source: &Source, animations: &mut [Animation]) -> Result<()> {
    let targets = |animation: &Animation| -> BTreeSet<_> {
        animation.tracks.iter().map(|track| (track.node, track.property)).collect()
    };
    let all: BTreeSet<_> = animations.iter().flat_map(targets).collect();
    let numbers = all.iter().map(|(node, property)| 2 * width(source, *node, *property));
    let numbers = numbers.sum::<usize>().saturating_mul(animations.len());
    ensure!(numbers <= MAX_NUMBERS, "it has too many animations");
    for animation in animations {
        for &(node, property) in all.difference(&targets(animation)) {
            let keys = vec![Key { time: 0.0, value: stored_value(source, node, property) }];
            let mut track = Track { node, property, is_stepped: false, keys };
            track.hold_until(animation.seconds);
            animation.tracks.push(track);
        }
    }
    Ok(())
}

impl Animation {
    /// Moves the earliest key to 0, and extends each track to both ends.
    fn spanning(name: String, mut tracks: Vec<Track>) -> Self {
        let times = || tracks.iter().flat_map(|track| &track.keys).map(|key| key.time);
        let start = times().fold(f32::MAX, f32::min);
        let seconds = times().fold(start, f32::max) - start;
        for track in &mut tracks {
            for key in &mut track.keys {
                key.time -= start;
            }
            track.hold_until(seconds);
        }
        Self { name, tracks, seconds }
    }
}

impl Track {
    pub fn is_still(&self) -> bool {
        let first = &self.keys[0].value;
        let mut pairs = self.keys.iter().flat_map(|key| key.value.iter().zip(first));
        pairs.all(|(number, first)| (number - first).abs() < LEAST_MOTION)
    }

    /// Repeats the first key at 0 and the last at `end`, unless they are there.
    fn hold_until(&mut self, end: f32) {
        if let Some(first) = self.keys.first().filter(|key| key.time > 0.0) {
            self.keys.insert(0, Key { time: 0.0, ..first.clone() });
        }
        if let Some(last) = self.keys.last().filter(|key| key.time < end) {
            self.keys.push(Key { time: end, ..last.clone() });
        }
    }
}

/// `room` is how many more numbers the keys may hold.
fn tracks(
    source: &Source,
    tree: &Tree,
    json: &Value,
    is_kept: &[bool],
    room: &mut usize,
) -> Result<Vec<Track>> {
    let stored = Stored::deserialize(json).context("it is not valid glTF")?;
    let mut tracks = Vec::new();
    let mut targets = BTreeSet::new();
    for Channel { sampler, target } in &stored.channels {
        let (Some(node), Ok(property)) = (target.node, Property::deserialize(&target.path)) else {
            source.warn("its animation of anything but nodes and morph targets is left out");
            continue;
        };
        if !*item(is_kept, node, "node")? || width(source, node, property) == 0 {
            continue;
        }
        let name = &tree.names[node];
        ensure!(targets.insert((node, property)), "it has the same channel twice for {name:?}");
        let sampler = item(&stored.samplers, *sampler, "sampler")?;
        let keys = keys(source, sampler, property, width(source, node, property), room);
        let keys = keys.with_context(|| format!("the keys of {name:?}"))?;
        let is_stepped = sampler.interpolation == Interpolation::Step;
        tracks.push(Track { node, property, is_stepped, keys });
    }
    Ok(tracks)
}

/// How many numbers a value of the property has.
fn width(source: &Source, node: usize, property: Property) -> usize {
    match property {
        Property::Translation | Property::Scale => 3,
        Property::Rotation => 4,
        Property::Weights => mesh::morph_weights(source, node).len(),
    }
}

/// The property's value where no animation sets it.
fn stored_value(source: &Source, at: usize, property: Property) -> Vec<f32> {
    let node = &source.root.nodes[at];
    match property {
        Property::Translation => node.translation.unwrap_or_default().into(),
        Property::Rotation => node.rotation.unwrap_or_default().0.into(),
        Property::Scale => node.scale.unwrap_or([1.0; 3]).into(),
        Property::Weights => mesh::morph_weights(source, at),
    }
}

fn keys(
    source: &Source,
    sampler: &Sampler,
    property: Property,
    width: usize,
    room: &mut usize,
) -> Result<Vec<Key>> {
    let times = floats::<1>(source, sampler.input)?.into_flattened();
    ensure!(!times.is_empty(), "there are none");
    ensure!(times.is_sorted(), "their times are out of order");
    let is_in_range = times.iter().all(|time| time.abs() <= MAX_SECONDS);
    ensure!(is_in_range, "one is later than {MAX_SECONDS} seconds");
    let numbers = match property {
        Property::Weights => floats::<1>(source, sampler.output)?.into_flattened(),
        Property::Rotation => floats::<4>(source, sampler.output)?.into_flattened(),
        _ => floats::<3>(source, sampler.output)?.into_flattened(),
    };
    let is_spline = sampler.interpolation == Interpolation::CubicSpline;
    let stride = if is_spline { 3 * width } else { width };
    if Some(numbers.len()) != times.len().checked_mul(stride) {
        bail!("there are {} numbers for {} times", numbers.len(), times.len());
    }

    let stored: Vec<_> = times.into_iter().zip(numbers.chunks_exact(stride)).collect();
    let mut keys = Vec::new();
    for (at, &(time, numbers)) in stored.iter().enumerate() {
        let before = keys.len();
        if let Some(&previous) = stored[..at].last() {
            if is_spline {
                keys.extend(along_spline(previous, (time, numbers)));
            } else if (property, sampler.interpolation) == (Property::Rotation, Default::default())
            {
                keys.extend(along_arc(previous, (time, numbers)));
            }
        }
        let value = if is_spline { &numbers[width..2 * width] } else { numbers };
        keys.push(Key { time, value: value.into() });
        *room = room.checked_sub((keys.len() - before) * width).context("there are too many")?;
    }
    if property == Property::Rotation {
        for key in &mut keys {
            key.value = turn(&key.value).to_array().into();
        }
    }
    Ok(keys)
}

/// The keys between two of a Hermite spline's. Each of those holds the slope that arrives, the
/// value, and the slope that leaves.
fn along_spline((start, from): (f32, &[f32]), (end, to): (f32, &[f32])) -> Vec<Key> {
    let width = from.len() / 3;
    let seconds = end - start;
    let steps = ((seconds * SPLINE_RATE).round() as usize).min(MAX_SPLINE_STEPS);
    let key = |step: usize| {
        let t = step as f32 / steps as f32;
        let eased = t * t * (3.0 - 2.0 * t);
        let leaving = seconds * t * (1.0 - t) * (1.0 - t);
        let arriving = seconds * t * t * (t - 1.0);
        let number = |at: usize| {
            let between = from[width + at] * (1.0 - eased) + to[width + at] * eased;
            between + from[2 * width + at] * leaving + to[at] * arriving
        };
        Key { time: start + seconds * t, value: (0..width).map(number).collect() }
    };
    (1..steps).map(key).collect()
}

/// The keys between two rotations, at an even speed along the shorter arc.
fn along_arc((start, from): (f32, &[f32]), (end, to): (f32, &[f32])) -> Vec<Key> {
    let from = turn(from);
    let to = turn(to);
    let steps = if end > start { (from.angle_between(to) / MAX_TURN).ceil() as usize } else { 0 };
    let key = |step: usize| {
        let t = step as f32 / steps as f32;
        Key { time: start + (end - start) * t, value: from.slerp(to, t).to_array().into() }
    };
    (1..steps).map(key).collect()
}

fn turn(numbers: &[f32]) -> Quat {
    Quat::from_vec4(Vec4::from_slice(numbers).normalize_or(Vec4::W))
}
