//! Measures how a texture's values are distributed, and how fast they change.

use glam::Vec4;
use schemas::program::Pattern;

use super::LANES;

/// How many operations are spent on a texture's distribution, within these counts of points.
const EFFORT: u32 = 4_000_000;
const FEWEST_POINTS: u32 = 64;
const MOST_POINTS: u32 = 4096;
/// The side of the box of cells that the points lie in.
const SIDE: f64 = 100.0;
/// A step whose multiples fill that box evenly: the powers of the root of x⁵ + x⁴ = 1.
const STEP: [f64; 4] = [0.856_674_883_9, 0.733_891_856_6, 0.628_706_721_0, 0.538_597_257_2];
/// The shortest distance over which a correlation is measured, in cells, and how often it doubles.
const SHORTEST: f32 = 1.0 / 256.0;
const DOUBLINGS: i32 = 10;
/// The reach of a texture that changes wholly over any distance but rounding.
const WHITE_REACH: f32 = 1e-5;

#[derive(Clone, Copy)]
pub(super) struct Statistics {
    pub mean: Vec4,
    /// The mean of each equal share of the sorted values, less `mean`. Each float is sorted alone.
    pub quantiles: [Vec4; LANES],
    /// The square of the distance over which its correlation falls to 1/e, in cells.
    pub reach_squared: f32,
}

impl Statistics {
    /// `settings` are the inputs after its place and its scale.
    pub fn measure(pattern: &Pattern, dimensions: u8, settings: &[Vec4]) -> Self {
        let value = |point: Vec4| {
            let place = [point, Vec4::splat(point.w), Vec4::ONE];
            let count = pattern.input_count() - settings.len();
            pattern.evaluate(&[&place[..count], settings].concat())
        };
        let count = (EFFORT / pattern.cost()).clamp(FEWEST_POINTS, MOST_POINTS);
        let values = Vec::from_iter((0..count).map(|at| value(point(at))));
        let (mean, quantiles) = distribution(&values);
        let variance = values.iter().map(|it| (it.x - mean.x).powi(2)).sum::<f32>() / count as f32;

        let correlation = |distance: f32| {
            let change = |at: u32| {
                let mut moved = point(at);
                moved[at as usize % usize::from(dimensions)] += distance;
                (value(moved).x - values[at as usize].x).powi(2)
            };
            let change = (0..FEWEST_POINTS).map(change).sum::<f32>() / FEWEST_POINTS as f32;
            1.0 - change / (2.0 * variance)
        };
        let distances = (0..=DOUBLINGS).map(|doublings| SHORTEST * 2_f32.powi(doublings));
        let measured = distances.map(|distance| (distance, correlation(distance)));
        let reach_squared = match measured.into_iter().find(|(_, correlation)| *correlation < 0.7) {
            _ if matches!(pattern, Pattern::WhiteNoise { .. }) => WHITE_REACH.powi(2),
            Some((distance, correlation)) => distance.powi(2) / -libm::logf(correlation.max(0.2)),
            None => schemas::LARGEST,
        };
        Self { mean, quantiles, reach_squared }
    }
}

fn point(at: u32) -> Vec4 {
    STEP.map(|step| ((f64::from(at) * step).fract() * SIDE) as f32).into()
}

/// The [mean](Statistics::mean) and the [quantiles](Statistics::quantiles) of at least `LANES` values.
pub(super) fn distribution(values: &[Vec4]) -> (Vec4, [Vec4; LANES]) {
    let share = values.len() / LANES;
    let mut means = [Vec4::ZERO; LANES];
    for channel in 0..4 {
        let mut sorted = Vec::from_iter(values[..share * LANES].iter().map(|value| value[channel]));
        sorted.sort_by(f32::total_cmp);
        for (mean, part) in means.iter_mut().zip(sorted.chunks(share)) {
            mean[channel] = part.iter().sum::<f32>() / share as f32;
        }
    }
    let mean = means.iter().sum::<Vec4>() / LANES as f32;
    (mean, means.map(|each| each - mean))
}
