//! Finds where each door, lift and animated mesh stops. Ground is made for it in each such pose.

use std::collections::BTreeMap;

use glam::Affine3A;
use schemas::Bounds;
use schemas::collision::Moving;
use schemas::navigation::{MAX_STATIONS, Platform, Station};
use schemas::sections::Playback;
use simulation::sim::moment::{Moment, TIMELINE};
use simulation::sim::{Map, TICKS_PER_SECOND, furthest_move};

/// The poses that are looked at along a motion.
const SAMPLES: u32 = 240;
/// Stations are at least this far apart, in metres.
const APART: f32 = 0.65;
/// Stations that are further apart than this get one between them, from which to jump off.
const LONG_WAY: f32 = 5.0;
/// A pose at which it has less than this share of its top speed may be a stop.
const SLOW: f32 = 0.6;
/// The stations of what turns at one speed.
const STEADY_STATIONS: usize = 4;

/// A platform, and how to pose it.
pub struct Mobile {
    pub platform: Platform,
    pub meshes: Vec<Moving>,
    /// All that it passes through.
    pub reach: Bounds,
    /// A mover, or [`TIMELINE`].
    pub driver: usize,
    /// The ticks of its whole motion.
    pub period: u32,
    /// Whether its driver runs backward too. If not, it starts again.
    pub reverses: bool,
    /// By station: its tick, and whether it only passes there.
    pub stops: Vec<(u32, bool)>,
}

pub fn find(map: &Map) -> Vec<Mobile> {
    let mut by_carrier: BTreeMap<u32, Vec<Moving>> = BTreeMap::new();
    for (moving, _) in map.moving_meshes() {
        by_carrier.entry(moving.mover).or_default().push(*moving);
    }
    by_carrier.into_iter().filter_map(|(carrier, meshes)| mobile(map, carrier, meshes)).collect()
}

fn mobile(map: &Map, carrier: u32, meshes: Vec<Moving>) -> Option<Mobile> {
    let local = meshes.iter().filter_map(|each| {
        let root = map.world.collision.meshes.get(each.mesh as usize)?.nodes.first()?;
        Some(root.bounds.transformed(&Affine3A::from_cols_array(&each.transform)))
    });
    let bounds = local.reduce(Bounds::join)?;
    let driver =
        map.drivers(carrier as usize).into_iter().find(|it| *it != TIMELINE).unwrap_or(TIMELINE);
    let playback = map.world.kinematics().map_or(Playback::BackAndForth, |it| it.playback(driver));
    let mover = map.setup.logic.movers.get(driver);
    let period = mover.map_or_else(|| timeline_period(map, carrier), |mover| mover.ticks);
    let reverses = mover.is_some() && playback == Playback::BackAndForth;

    let ticks = Vec::from_iter(
        (0..=SAMPLES.min(period))
            .map(|at| (u64::from(at) * u64::from(period) / u64::from(SAMPLES.min(period))) as u32),
    );
    let pose_at = |tick: &u32| {
        let shares = |mover| if mover == driver { *tick as f32 / period as f32 } else { 0.0 };
        let ticks = if driver == TIMELINE { f64::from(*tick) } else { 0.0 };
        Moment { map, ticks, shares }.solid_shift(carrier as usize)
    };
    let poses = Vec::from_iter(ticks.iter().map(pose_at));
    let reach = poses.iter().flatten().map(|pose| bounds.transformed(pose)).reduce(Bounds::join)?;
    let chosen = choose(bounds, &ticks, &poses, mover.is_some());

    let node = map.owners.get(driver).copied().flatten().map(|node| node as u16);
    let needs = |sample: usize| match sample {
        0 if !reverses || chosen.len() == 1 => None,
        _ => node.map(|node| (node, sample > 0)),
    };
    let stations = chosen.iter().map(|(sample, _)| Station {
        pose: poses[*sample].map(|pose| pose.to_cols_array()),
        needs: needs(*sample),
    });
    let platform = Platform { carrier, bounds, stations: stations.collect() };
    let stops = chosen.iter().map(|(sample, passes)| (ticks[*sample], *passes)).collect();
    Some(Mobile { platform, meshes, reach, driver, period, reverses, stops })
}

/// In ticks.
fn timeline_period(map: &Map, carrier: u32) -> u32 {
    let graph = map.graph();
    let periods = graph.chain(carrier.into()).map(|node| graph.tracks.period(node.own.channels));
    let seconds = periods.fold(0.0, f32::max) / graph.rate.max(1e-3);
    ((seconds * TICKS_PER_SECOND as f32).ceil() as u32).clamp(1, schemas::logic::MAX_TICKS)
}

/// The indices of the poses that are stations, in order, each with whether it is only passed.
fn choose(
    bounds: Bounds,
    ticks: &[u32],
    poses: &[Option<Affine3A>],
    has_end: bool,
) -> Vec<(usize, bool)> {
    let distance = |a: usize, b: usize| match (&poses[a], &poses[b]) {
        (Some(a), Some(b)) => furthest_move(bounds, a, b),
        (None, None) => 0.0,
        _ => LONG_WAY,
    };
    let last = poses.len() - 1;
    let speeds = Vec::from_iter((0..=last).map(|at| {
        let [before, after] = [at.saturating_sub(1), last.min(at + 1)];
        distance(before, after) / (ticks[after] - ticks[before]).max(1) as f32
    }));
    let fastest = speeds.iter().copied().fold(0.0, f32::max);
    let is_stop = |at: &usize| {
        let around = speeds[at - 1].min(speeds[at + 1]);
        speeds[*at] <= around && speeds[*at] < SLOW * fastest
    };
    let stops = Vec::from_iter((1..last).filter(is_stop));

    let mut chosen = vec![(0, false)];
    let mut add_furthest = |among: &[usize], apart: f32, most: usize, passes: bool| {
        while chosen.len() < most {
            let away =
                |at: usize| chosen.iter().map(|(it, _)| distance(*it, at)).fold(f32::MAX, f32::min);
            let furthest =
                among.iter().map(|at| (away(*at), *at)).max_by(|a, b| a.0.total_cmp(&b.0));
            let Some((_, at)) = furthest.filter(|(away, _)| *away > apart) else { break };
            chosen.push((at, passes));
        }
    };
    let all = Vec::from_iter(1..last);
    if has_end {
        add_furthest(&[last], APART / 2.0, 2, false);
    }
    add_furthest(&stops, APART, MAX_STATIONS - 2, false);
    if stops.is_empty() && (!has_end || distance(0, last) < APART) {
        add_furthest(&all, APART, STEADY_STATIONS, false);
    }
    add_furthest(&all, LONG_WAY / 2.0 + bounds.size().min_element(), MAX_STATIONS, true);
    chosen.sort_unstable();
    chosen
}
