//! How noisy estimates are: where more rays should go, and how far each may be smoothed.

use glam::Vec3;
use rayon::prelude::*;

use crate::graph::Lists;

/// Two estimates that differ by more than this many standard deviations are hardly averaged.
const ALIKE: f32 = 2.5;
/// How far a variance is spread. Few rays may all miss a small, bright spot that a neighbour hit.
const SPREAD_PASSES: usize = 3;

/// What an estimate's variance is worked out from: each sample's brightest channel.
#[derive(Clone, Copy, Default)]
pub struct Moments {
    pub count: usize,
    sum: f32,
    squares: f32,
}

impl Moments {
    /// Samples that are zero need only be counted.
    #[inline]
    pub fn add(&mut self, sample: Vec3) {
        let value = sample.max_element();
        self.sum += value;
        self.squares += value * value;
    }

    /// Of one sample.
    pub fn variance(&self) -> f32 {
        let count = self.count.max(1) as f32;
        (self.squares / count - (self.sum / count).powi(2)).max(0.0)
    }
}

/// Averages each value with its neighbours', with their weights times `likeness`.
fn averaged<T>(
    values: &[T],
    neighbours: &Lists<(u32, f32)>,
    likeness: impl Fn(usize, usize) -> f32 + Sync,
) -> Vec<T>
where
    T: Copy + Send + Sync + std::ops::AddAssign + std::ops::Mul<f32, Output = T>,
{
    let average = |at: usize| {
        let mut sum = values[at];
        let mut total = 1.0;
        for &(other, weight) in neighbours.of(at) {
            let weight = weight * likeness(at, other as usize);
            sum += values[other as usize] * weight;
            total += weight;
        }
        sum * (1.0 / total)
    };
    (0..values.len()).into_par_iter().with_min_len(1024).map(average).collect()
}

pub fn spread(mut values: Vec<f32>, neighbours: &Lists<(u32, f32)>) -> Vec<f32> {
    for _ in 0..SPREAD_PASSES {
        values = averaged(&values, neighbours, |_, _| 1.0);
    }
    values
}

/// Smooths away what is within each estimate's noise, and keeps what is beyond it. Each pass
/// averages it with its neighbours once.
pub fn denoise(
    mut values: Vec<Vec3>,
    variances: &[f32],
    neighbours: &Lists<(u32, f32)>,
    passes: usize,
) -> Vec<Vec3> {
    // As a share of the light, or the noise of a bright spot would smear it over its neighbours.
    let relative = |(variance, value): (&f32, &Vec3)| {
        (variance / (value.max_element().powi(2) + 1e-12)).min(1.0)
    };
    let variances = spread(variances.iter().zip(&values).map(relative).collect(), neighbours);
    for pass in 0..passes {
        let left = ALIKE * ALIKE / (1 + pass) as f32;
        let likeness = |a: usize, b: usize| {
            let difference = (values[a] - values[b]).abs().max_element();
            let share = difference / (values[a].max(values[b]).max_element() + 1e-9);
            let unlike = share * share / (left * (variances[a] + variances[b]) + 1e-9);
            1.0 / (1.0 + unlike * unlike)
        };
        values = averaged(&values, neighbours, likeness);
    }
    values
}

/// Shares out at most `budget` more samples. `wanted` is how many each estimate should have in all,
/// and `taken` how many it has. Returns how many batches of `batch` each gets.
pub fn share_out(wanted: &[f32], taken: &[usize], batch: usize, budget: usize) -> Vec<usize> {
    let more = |scale: f32| {
        let each = wanted.iter().zip(taken);
        each.map(move |(wanted, taken)| {
            ((wanted * scale / batch as f32).round() as usize).saturating_sub(taken / batch)
        })
    };
    // In steps, so that a small edit seldom changes the share of what it does not touch.
    let scales = std::iter::successors(Some(1.0), |scale| Some(scale * 0.85));
    let fits = |scale: &f32| more(*scale).sum::<usize>() * batch <= budget;
    more({ scales }.find(fits).expect("at 0 nothing is wanted")).collect()
}
