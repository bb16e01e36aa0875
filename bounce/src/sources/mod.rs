//! All that gives light, and how much of it comes straight to a point.

mod glow;
mod lamp;
mod tree;

use std::f32::consts::PI;

use glam::Vec3;
use glow::Glow;
use lamp::{Lamp, Sun};
use schemas::render::Render;
use schemas::sections::LightDetails;
use schemas::{Archive, Bounds};
use tree::Tree;

use crate::meter::{Cancelled, Meter};
use crate::random::{Spiral, fraction, fractions, mix, stratified, wrapped};
use crate::scene::{Passage, Ray, Scene};
use crate::tracer::{BATCH, Batch, Tracer};

/// How many samples of lamps and glowing surfaces are taken at a time.
pub const SAMPLES: usize = 16;
/// How many samples of the lamps light a texel of a reflection.
const ROUGH_SAMPLES: usize = 4;
/// A sample that is dimmer than this may go without its ray.
const FAINT: f32 = 2e-3;
/// A sun that gets less than this share through glass is taken to get none.
const LEAST_THROUGH_GLASS: f32 = 0.01;

pub struct Sources {
    suns: Vec<Sun>,
    tree: Tree,
    /// The same with no glowing surfaces.
    lamps: Tree,
}

enum Source {
    Glow(Glow),
    Lamp(Box<Lamp>),
}

/// A point of a surface, or with no normal a point in the air.
#[derive(Clone, Copy)]
pub struct Receiver {
    pub position: Vec3,
    pub normal: Option<Vec3>,
}

/// Light from one source, before its shadow ray.
struct Sample {
    ray: Ray,
    /// Where most of it comes from.
    way: Vec3,
    light: Vec3,
    /// The share of it that the game draws, where it is not in shadow.
    drawn: f32,
    /// The share of it that gets through glass.
    through_glass: f32,
    has_shadows: bool,
}

/// Light as the colour of a white diffuse surface. In the air, that surface looks along `way`.
pub struct Arrival {
    pub way: Vec3,
    /// What the game draws from its suns and lamps.
    pub drawn: Vec3,
    /// The rest.
    pub baked: Vec3,
}

impl Receiver {
    #[inline]
    fn facing(self, way: Vec3) -> f32 {
        self.normal.map_or(1.0, |normal| normal.dot(way).max(0.0))
    }
}

impl Source {
    fn bounds(&self) -> Bounds {
        match self {
            Self::Glow(glow) => Bounds::of(glow.corners),
            Self::Lamp(lamp) => Bounds::around(lamp.position(), Vec3::splat(lamp.radius())),
        }
    }

    /// Its brightest channel from a metre away.
    fn power(&self) -> f32 {
        match self {
            Self::Glow(glow) => glow.radiance.max_element() * glow.area / PI,
            Self::Lamp(lamp) => lamp.power(),
        }
    }

    /// About how much of its light goes toward a point, of 1. It is 0 only if none does.
    #[inline]
    fn aim_at(&self, point: Vec3) -> f32 {
        match self {
            Self::Glow(glow) => {
                let offset = point - glow.corners[0];
                (offset.dot(glow.normal) / offset.length()).max(0.0)
            }
            Self::Lamp(lamp) => lamp.beam((point - lamp.position()).normalize_or_zero()) + 0.01,
        }
    }
}

impl Sources {
    /// `clamp` is the brightest that a sun or a lamp looks through glass.
    pub fn new(
        level: &Archive<Render>,
        scene: &Scene<'_>,
        clamp: f32,
        meter: &Meter<'_>,
    ) -> Result<Self, Cancelled> {
        let lighting = level.lighting();
        let details = level.section::<LightDetails>().map(|it| it.unpack()).unwrap_or_default();
        let lamps = lighting.lamps.iter().enumerate().map(|(at, lamp)| {
            let detail = details.lamps.get(at).copied().unwrap_or_default();
            Source::Lamp(Box::new(Lamp::new(*lamp, detail, clamp)))
        });
        let glows = glow::find(scene, meter)?.into_iter().map(Source::Glow);
        Ok(Self {
            suns: lighting.suns.iter().map(|sun| Sun::new(sun, clamp)).collect(),
            tree: Tree::new(lamps.clone().chain(glows).collect()),
            lamps: Tree::new(lamps.collect()),
        })
    }

    pub fn has_any_but_suns(&self) -> bool {
        !self.tree.sources.is_empty()
    }

    pub fn has_glows(&self) -> bool {
        self.tree.sources.len() > self.lamps.sources.len()
    }

    pub fn glows_in(&self, bounds: Bounds) -> bool {
        self.tree.has_in(bounds, |source| matches!(source, Source::Glow(_)))
    }

    pub fn has_lamp_in(&self, bounds: Bounds) -> bool {
        self.lamps.has_in(bounds, |_| true)
    }

    /// The run of [`SAMPLES`] from `first` on, of which those that bring no light are left out.
    pub fn sample(
        &self,
        tracer: &Tracer<'_>,
        receiver: impl Fn(usize) -> Receiver,
        seed: u64,
        first: usize,
    ) -> Batch<Arrival> {
        let sample = |number| sample_tree(&self.tree, receiver(number), seed, number);
        arrivals(tracer, (first..first + SAMPLES).filter_map(sample))
    }

    /// A rough estimate of what the game draws on a surface, for a texel of a reflection.
    pub fn drawn(&self, scene: &Scene<'_>, receiver: Receiver, seed: u64) -> Vec3 {
        let count = self.lamps.sources.len().min(ROUGH_SAMPLES).next_power_of_two();
        let lamps = (0..count).filter_map(|at| sample_tree(&self.lamps, receiver, seed, at));
        let lamps = lamps.map(|sample| Sample { light: sample.light / count as f32, ..sample });
        let suns = self.suns.iter().map(|sun| sun.sample(receiver, Spiral::new(seed), 0));
        let samples = lamps.chain(suns).filter(Sample::brings_light);
        samples.map(|sample| sample.arrival(scene.passage(&sample.ray)).drawn).sum()
    }

    /// One sample of each sun for each of at most [`BATCH`] receivers. In the air, only the suns
    /// that the game does not draw all of count.
    pub fn sample_suns(
        &self,
        tracer: &Tracer<'_>,
        receivers: impl Iterator<Item = Receiver> + Clone,
        seed: u64,
    ) -> impl Iterator<Item = Arrival> {
        self.suns.iter().flat_map(move |sun| {
            let counts =
                |it: &Receiver| it.normal.is_some() || sun.through_glass > LEAST_THROUGH_GLASS;
            let receivers = receivers.clone().take(BATCH).filter(counts).enumerate();
            arrivals(tracer, receivers.map(|(at, it)| sun.sample(it, Spiral::new(seed), at)))
        })
    }
}

fn sample_tree(tree: &Tree, receiver: Receiver, seed: u64, number: usize) -> Option<Sample> {
    let chance = wrapped(stratified(number) + fractions(seed).x);
    let (source, probability) = tree.choose(receiver, chance)?;
    let square = fractions(mix(seed, number as u64));
    let sample = match source {
        Source::Lamp(lamp) => lamp.sample(receiver, square),
        Source::Glow(glow) => glow.sample(receiver, square),
    };
    // Russian roulette: few rays go to what is too dim to see, and those count for the rest.
    let light = sample.light / probability;
    let survival = (light.abs().max_element() / FAINT).min(1.0);
    (fraction(mix(!seed, number as u64)) < survival)
        .then(|| Sample { light: light / survival, ..sample })
}

fn arrivals(tracer: &Tracer<'_>, samples: impl Iterator<Item = Sample>) -> Batch<Arrival> {
    let samples: Batch<Sample> = samples.filter(Sample::brings_light).collect();
    let rays: Batch<Ray> = samples.iter().map(|sample| sample.ray).collect();
    samples.iter().zip(tracer.passages(&rays)).map(|(sample, it)| sample.arrival(it)).collect()
}

impl Sample {
    fn brings_light(&self) -> bool {
        self.light != Vec3::ZERO && self.light.is_finite()
    }

    fn arrival(&self, passage: Passage) -> Arrival {
        let Self { way, light, drawn, through_glass, has_shadows, .. } = *self;
        let drawn = light * drawn;
        if !has_shadows {
            Arrival { way, drawn, baked: light - drawn }
        } else if passage.is_unshadowed() {
            Arrival { way, drawn, baked: (light - drawn) * passage.tint() }
        } else {
            Arrival { way, drawn: Vec3::ZERO, baked: light * through_glass * passage.tint() }
        }
    }
}
