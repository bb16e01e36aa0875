//! The light in the middle of each pocket, which is what lights players, props and doors.

use glam::Vec3;

use super::noise::{self, Moments};
use super::{Stage, tolerance};
use crate::cube::{AmbientCube, add_from};
use crate::graph::Lists;
use crate::meter::{Cancelled, Meter};
use crate::random::{Spiral, mix_floats};
use crate::scene::{Ray, channels};
use crate::sources::{Receiver, SAMPLES};
use crate::space::{Pocket, SOLID};
use crate::tracer::Batch;

/// How many rays are traced at a time.
const RAYS: usize = 16;
const MOST_RAYS: f32 = 1024.0;
/// The noise that is allowed before smoothing, as a share of the light.
const NOISE: f32 = 0.08;
/// A face's variance over one ray's: the mean of 4 times the cosine, squared.
const FACE_VARIANCE: f32 = 16.0 / 6.0;
/// Smoothing averages pockets over about this many cubic metres, so smaller ones need fewer rays.
const SMOOTHED: f32 = 1.0;
const PASSES: usize = 12;

#[derive(Default)]
struct Gathered {
    rays: (AmbientCube, Moments),
    samples: (AmbientCube, Moments),
    suns: AmbientCube,
    /// How many rays hit a wall.
    walled: usize,
    /// The sum of one over their lengths.
    nearness: f32,
}

/// What is around a pocket.
pub struct Surroundings {
    pub light: AmbientCube,
    /// The share of all directions in which there is a wall.
    pub enclosure: f32,
    /// The harmonic mean of the distances to those, in metres.
    pub clearance: f32,
}

pub struct Air<'a> {
    stage: &'a Stage<'a>,
    /// By patch: the light that leaves it, but for a bright glow.
    radiance: &'a [Vec3],
    neighbours: Lists<(u32, f32)>,
    gathered: Vec<Gathered>,
}

impl Gathered {
    fn light(&self) -> AmbientCube {
        let [rays, samples] = [self.rays.1, self.samples.1].map(|it| it.count.max(1) as f32);
        std::array::from_fn(|at| {
            self.rays.0[at] * 4.0 / rays + self.samples.0[at] / samples + self.suns[at]
        })
    }

    /// Of one face: from one ray, and from one sample of the sources.
    fn variances(&self) -> [f32; 2] {
        [FACE_VARIANCE * self.rays.1.variance(), self.samples.1.variance() / 4.0]
    }

    /// Takes that many more batches of rays, and of samples of the sources.
    fn add(
        &mut self,
        stage: &Stage<'_>,
        radiance: &[Vec3],
        pocket: &Pocket,
        [rays, samples]: [usize; 2],
    ) {
        let Stage { tracer, sources, space, patches, sky, .. } = *stage;
        let seed = mix_floats(0, &pocket.anchor.to_array());
        let receiver = Receiver { position: pocket.anchor, normal: None };
        if self.rays.1.count == 0 {
            for arrival in sources.sample_suns(tracer, [receiver].into_iter(), seed) {
                add_from(&mut self.suns, arrival.way, arrival.baked);
            }
        }
        let spiral = Spiral::new(seed);
        for _ in 0..rays {
            let ray = |number| Ray::endless(pocket.anchor, spiral.in_sphere(number));
            let rays: Batch<Ray> = (self.rays.1.count..).take(RAYS).map(ray).collect();
            self.rays.1.count += RAYS;
            for (ray, hit) in rays.iter().zip(tracer.hits(&rays)) {
                let mut light = Vec3::ZERO;
                if let Some(distance) = hit.distance() {
                    let patch = patches.hit_by(space, ray, hit, distance).map(|at| at as usize);
                    light = patch.map_or(light, |at| radiance[at]);
                    self.walled += usize::from(patch.is_some_and(|at| patches.all[at].is_wall));
                    self.nearness += 1.0 / distance.max(0.01);
                } else {
                    light = sky.toward(ray.direction);
                }
                light *= channels(hit.channel_bits());
                add_from(&mut self.rays.0, ray.direction, light);
                self.rays.1.add(light);
            }
        }
        for _ in (0..samples).filter(|_| sources.has_any_but_suns()) {
            for arrival in sources.sample(tracer, |_| receiver, seed, self.samples.1.count) {
                add_from(&mut self.samples.0, arrival.way, arrival.baked);
                self.samples.1.add(arrival.baked);
            }
            self.samples.1.count += SAMPLES;
        }
    }
}

impl<'a> Air<'a> {
    /// With one batch of rays for each pocket.
    pub fn new(
        stage: &'a Stage<'a>,
        radiance: &'a [Vec3],
        meter: &Meter<'_>,
    ) -> Result<Self, Cancelled> {
        let count = stage.space.pockets.len();
        let weighed = |at| stage.space.neighbours.of(at).iter().map(|other| (*other, 1.0));
        let mut air = Self {
            stage,
            radiance,
            neighbours: (0..count).map(weighed).collect(),
            gathered: (0..count).map(|_| Gathered::default()).collect(),
        };
        air.gather(&[vec![1; count], vec![1; count]], meter)?;
        Ok(air)
    }

    fn spread(&self, value: impl Fn(&Gathered) -> f32) -> Vec<f32> {
        noise::spread(self.gathered.iter().map(value).collect(), &self.neighbours)
    }

    /// Traces at most `budget` more rays, where the light is noisiest.
    pub fn refine(&mut self, budget: usize, meter: &Meter<'_>) -> Result<(), Cancelled> {
        let brightness = self.spread(|it| it.light().iter().sum::<Vec3>().max_element() / 6.0);
        let [of_rays, of_samples] = [0, 1].map(|kind| {
            let variances = self.spread(|it| it.variances()[kind]);
            let each = self.stage.space.pockets.iter().zip(variances).zip(&brightness);
            Vec::from_iter(each.map(|((pocket, variance), brightness)| {
                let share = (pocket.volume / SMOOTHED).min(1.0);
                (share * variance / tolerance(NOISE, *brightness).powi(2)).min(MOST_RAYS)
            }))
        });
        let taken = |count: fn(&Gathered) -> usize| Vec::from_iter(self.gathered.iter().map(count));
        let samples =
            noise::share_out(&of_samples, &taken(|it| it.samples.1.count), SAMPLES, budget / 3);
        let left = budget - SAMPLES * samples.iter().sum::<usize>();
        let rays = noise::share_out(&of_rays, &taken(|it| it.rays.1.count), RAYS, left);
        self.gather(&[rays, samples], meter)
    }

    fn gather(&mut self, batches: &[Vec<usize>; 2], meter: &Meter<'_>) -> Result<(), Cancelled> {
        let Self { stage, radiance, .. } = *self;
        meter.update(&mut self.gathered, |at, gathered| {
            if at != SOLID {
                gathered.add(
                    stage,
                    radiance,
                    &stage.space.pockets[at],
                    [batches[0][at], batches[1][at]],
                );
            }
        })
    }

    pub fn finish(self) -> Vec<Surroundings> {
        let variance = |it: &Gathered| {
            let [of_rays, of_samples] = it.variances();
            of_rays / it.rays.1.count.max(1) as f32 + of_samples / it.samples.1.count.max(1) as f32
        };
        let variances: Vec<_> = self.gathered.iter().map(variance).collect();
        let lights: Vec<_> = self.gathered.iter().map(Gathered::light).collect();
        let faces: [Vec<Vec3>; 6] = std::array::from_fn(|face| {
            noise::denoise(
                lights.iter().map(|light| light[face]).collect(),
                &variances,
                &self.neighbours,
                PASSES,
            )
        });
        let enclosures = self.spread(|it| it.walled as f32 / it.rays.1.count.max(1) as f32);
        let surroundings = |(at, gathered): (usize, &Gathered)| Surroundings {
            light: faces.each_ref().map(|face| face[at]),
            enclosure: enclosures[at],
            clearance: gathered.rays.1.count as f32 / gathered.nearness.max(1e-6),
        };
        self.gathered.iter().enumerate().map(surroundings).collect()
    }
}
