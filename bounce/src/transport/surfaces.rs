//! The light on each patch. Its rays are traced once, and light is then passed along them for each
//! bounce.

use glam::Vec3;
use rayon::prelude::*;

use super::noise::{self, Moments};
use super::{Stage, tolerance};
use crate::meter::{Cancelled, Meter};
use crate::patches::{Patch, Start};
use crate::random::{LONGEST_SPIRAL, Spiral, mix, mix_floats};
use crate::scene::{Ray, channels};
use crate::sources::{Receiver, SAMPLES};
use crate::tracer::{BATCH, Batch};

/// The noise that is allowed before smoothing, as a share of the light.
const NOISE: f32 = 0.018;
/// The fewest rays of a patch that sees anything uneven, and the most of any.
const RAYS: [f32; 2] = [96.0, LONGEST_SPIRAL as f32];
/// Smoothing averages patches over about this distance, in metres, so smaller ones need fewer rays.
const SMOOTHED: f32 = 0.33;
/// How many times the light of rays is smoothed, and that of the sources, which falls off steeply.
const PASSES: [usize; 2] = [12, 4];

/// All that one patch's rays have found.
#[derive(Default)]
struct Gathered {
    /// Each ray that hit a patch: that one's index, and then a bit for each channel that got there.
    hits: Vec<u32>,
    /// The sum over the rays that left the level. Its moments count every ray.
    sky: (Vec3, Moments),
    /// The sums over the samples of lamps and glowing surfaces.
    drawn: Vec3,
    baked: (Vec3, Moments),
    /// The means of what is drawn of the suns' light, and of what is not.
    suns: [Vec3; 2],
}

pub struct Surfaces<'a> {
    stage: &'a Stage<'a>,
    gathered: Vec<Gathered>,
    /// By patch: all of its light that the game does not draw.
    baked: Vec<Vec3>,
    /// By patch: the light that leaves it, but for a bright glow.
    pub radiance: Vec<Vec3>,
    /// By patch: the variance of one gathering ray, and of one sample of the sources.
    variances: [Vec<f32>; 2],
}

impl Gathered {
    fn drawn(&self) -> Vec3 {
        self.suns[0] + self.drawn / self.baked.1.count.max(1) as f32
    }

    /// What arrives with no bounce, and is not drawn.
    fn direct(&self) -> Vec3 {
        let mean = |(sum, moments): (Vec3, Moments)| sum / moments.count.max(1) as f32;
        self.suns[1] + mean(self.sky) + mean(self.baked)
    }

    #[inline]
    fn seen<'a>(&'a self, radiance: &'a [Vec3]) -> impl Iterator<Item = Vec3> + 'a {
        self.hits.iter().map(|hit| match hit & 7 {
            7 => radiance[(hit >> 3) as usize],
            bits => radiance[(hit >> 3) as usize] * channels(bits),
        })
    }

    /// Takes that many more batches of rays, and of samples of the sources.
    fn add(&mut self, stage: &Stage<'_>, patch: &Patch, [rays, samples]: [usize; 2]) {
        let Stage { tracer, sources, space, patches, sky, .. } = *stage;
        let seed = mix_floats(patch.face as u64, &patch.starts[0].position.to_array());
        let start =
            |number: usize| patch.starts[mix(seed, number as u64) as usize % patch.starts.len()];
        let receiver = |Start { position, normal }| Receiver { position, normal: Some(normal) };
        if self.sky.1.count == 0 {
            let receivers = patch.starts.iter().copied().map(receiver);
            for arrival in sources.sample_suns(tracer, receivers, seed) {
                self.suns[0] += arrival.drawn / patch.starts.len() as f32;
                self.suns[1] += arrival.baked / patch.starts.len() as f32;
            }
        }
        let spiral = Spiral::new(seed);
        for _ in 0..rays {
            let ray = |number| {
                let Start { position, normal } = start(number);
                Ray::endless(position, spiral.about(normal, number))
            };
            let rays: Batch<Ray> = (self.sky.1.count..).take(BATCH).map(ray).collect();
            self.sky.1.count += BATCH;
            for (ray, hit) in rays.iter().zip(tracer.hits(&rays)) {
                if let Some(distance) = hit.distance() {
                    let other = patches.hit_by(space, ray, hit, distance);
                    self.hits.extend(other.map(|other| other << 3 | hit.channel_bits()));
                } else {
                    let light = sky.toward(ray.direction) * channels(hit.channel_bits());
                    self.sky.0 += light;
                    self.sky.1.add(light);
                }
            }
        }
        self.hits.shrink_to_fit();
        for _ in (0..samples).filter(|_| sources.has_any_but_suns()) {
            for arrival in
                sources.sample(tracer, |at| receiver(start(at)), seed, self.baked.1.count)
            {
                self.drawn += arrival.drawn;
                self.baked.0 += arrival.baked;
                self.baked.1.add(arrival.baked);
            }
            self.baked.1.count += SAMPLES;
        }
    }
}

impl<'a> Surfaces<'a> {
    /// With one batch of rays for each patch.
    pub fn new(stage: &'a Stage<'a>, meter: &Meter<'_>) -> Result<Self, Cancelled> {
        let count = stage.patches.all.len();
        let mut surfaces = Self {
            stage,
            gathered: (0..count).map(|_| Gathered::default()).collect(),
            baked: Vec::new(),
            radiance: Vec::new(),
            variances: Default::default(),
        };
        surfaces.gather(&[vec![1; count], vec![1; count]], meter)?;
        Ok(surfaces)
    }

    /// Traces at most `budget` more rays, where the light is noisiest.
    pub fn refine(&mut self, budget: usize, meter: &Meter<'_>) -> Result<(), Cancelled> {
        let patches = self.stage.patches;
        let brightness =
            |at: usize| (self.baked[at] + self.gathered[at].drawn() / 4.0).max_element();
        let brightness =
            noise::spread((0..self.baked.len()).map(brightness).collect(), &patches.neighbours);
        let wanted = |variances: &[f32], least: f32| -> Vec<f32> {
            let variances = noise::spread(variances.to_vec(), &patches.neighbours);
            let each = patches.all.iter().zip(variances).zip(&brightness);
            let wanted = each.map(|((patch, variance), brightness)| {
                let share = (patch.area / SMOOTHED.powi(2)).min(1.0);
                let rays = share * variance / tolerance(NOISE, *brightness).powi(2);
                let is_even = rays < 1.0 || !patch.is_wall;
                rays.clamp(if is_even { 0.0 } else { least }, RAYS[1])
            });
            wanted.collect()
        };
        let taken = |count: fn(&Gathered) -> usize| Vec::from_iter(self.gathered.iter().map(count));
        let [of_rays, of_samples] = &self.variances;
        let samples = noise::share_out(
            &wanted(of_samples, 0.0),
            &taken(|it| it.baked.1.count),
            SAMPLES,
            budget / 3,
        );
        let left = budget - SAMPLES * samples.iter().sum::<usize>();
        let rays =
            noise::share_out(&wanted(of_rays, RAYS[0]), &taken(|it| it.sky.1.count), BATCH, left);
        self.gather(&[rays, samples], meter)
    }

    /// `batches` has how many each patch takes of rays, and of samples of the sources.
    fn gather(&mut self, batches: &[Vec<usize>; 2], meter: &Meter<'_>) -> Result<(), Cancelled> {
        let stage = self.stage;
        meter.part(0.0..0.85).update(&mut self.gathered, |at, gathered| {
            gathered.add(stage, &stage.patches.all[at], [batches[0][at], batches[1][at]]);
        })?;
        self.bounce(&meter.part(0.85..1.0))?;
        let of_rays = self.gathered.par_iter().map(|gathered| {
            let mut moments = gathered.sky.1;
            gathered.seen(&self.radiance).for_each(|light| moments.add(light));
            moments.variance()
        });
        let of_samples = self.gathered.iter().map(|gathered| gathered.baked.1.variance());
        self.variances = [of_rays.collect(), of_samples.collect()];
        Ok(())
    }

    fn bounce(&mut self, meter: &Meter<'_>) -> Result<(), Cancelled> {
        let Stage { patches, bounces, .. } = *self.stage;
        // The first round carries only what glows faintly.
        self.radiance = patches.all.iter().map(|patch| patch.faint_emission).collect();
        for bounce in 0..=bounces {
            meter.report(bounce as f32 / (bounces + 1) as f32)?;
            let baked = self.gathered.par_iter().map(|gathered| {
                let bounced: Vec3 = gathered.seen(&self.radiance).sum();
                gathered.direct() + bounced / gathered.sky.1.count as f32
            });
            self.baked = baked.collect();
            let light = |at: usize| (self.baked[at] + self.gathered[at].drawn()).max(Vec3::ZERO);
            let radiance = patches.all.par_iter().enumerate().map(|(at, patch)| {
                let through = patch.translucent * patch.behind.map_or(Vec3::ZERO, light);
                patch.faint_emission + patch.reflected * light(at) + through
            });
            if bounce < bounces {
                self.radiance = radiance.collect();
            }
        }
        Ok(())
    }

    /// The smoothed light on each patch that the game does not draw.
    pub fn finish(self) -> Vec<Vec3> {
        let sampled = |it: &Gathered| it.baked.0 / it.baked.1.count.max(1) as f32;
        let of_sources: Vec<_> = self.gathered.iter().map(sampled).collect();
        let of_rays = self.baked.iter().zip(&of_sources).map(|(all, part)| all - part).collect();
        let smoothed = |kind: usize, lights| {
            let count = |it: &Gathered| [it.sky.1, it.baked.1][kind].count.max(1) as f32;
            let each = self.variances[kind].iter().zip(&self.gathered);
            let variances: Vec<_> = each.map(|(variance, it)| variance / count(it)).collect();
            noise::denoise(lights, &variances, &self.stage.patches.neighbours, PASSES[kind])
        };
        let of_sources = smoothed(1, of_sources);
        smoothed(0, of_rays).into_iter().zip(of_sources).map(|(a, b)| a + b).collect()
    }
}
