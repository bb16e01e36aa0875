//! Each texture's average over a pixel, and how far its values stray from that within the pixel.

use std::f32::consts::TAU;

use glam::Vec4;
use schemas::material::Operator::{Add, Divide, Dot, Multiply};
use schemas::program::pattern::{
    FULL_BLUR, Feature, GaborOutput, Noise, VoronoiOutput, Wave, WaveShape,
};
use schemas::program::{Input, Op, Pattern, Value};

use super::statistics::{Statistics, distribution};
use super::{LANES, Rewriter, Rewritten, centres};

/// The variance of a box of one pixel, along each axis.
const FILTER_VARIANCE: f32 = 1.0 / 12.0;
/// The square of the distance, in cells, over which Perlin noise's correlation falls to 1/e.
const PERLIN_REACH_SQUARED: f32 = 0.25;
/// A Distortion of 1 multiplies a noise's squared frequency by one plus this, for each dimension.
const DISTORTION_GAIN: f32 = 0.4;
/// The means of the eighths of a normal distribution.
const NORMAL_QUANTILES: [f32; LANES] = [-1.647, -0.895, -0.491, -0.158, 0.158, 0.491, 0.895, 1.647];

pub(super) struct Blurred {
    pub mean: Value,
    /// Values that the texture takes within the pixel, whose average is `mean`.
    pub lanes: [Value; LANES],
}

/// Whether its value jumps along lines.
fn has_edges(pattern: &Pattern) -> bool {
    match pattern {
        Pattern::Voronoi(voronoi) => {
            voronoi.output == VoronoiOutput::Colour || voronoi.feature == Feature::SphereRadius
        }
        Pattern::Gabor(gabor) => gabor.output == GaborOutput::Phase,
        _ => false,
    }
}

impl Rewriter {
    /// `None` for a pattern that is left as it is.
    pub(super) fn blurred(&mut self, pattern: &Pattern, inputs: &[Rewritten]) -> Option<Blurred> {
        // Each gives its dimensions, where its settings start, and whether it is a colour.
        let (dimensions, settings, is_colour) = match *pattern {
            Pattern::Noise(noise) => return self.blurred_noise(noise, inputs),
            Pattern::Wave(wave) => return Some(self.blurred_wave(wave, inputs)),
            Pattern::Voronoi(voronoi) if voronoi.output != VoronoiOutput::Position => {
                (voronoi.dimensions, 3, voronoi.output == VoronoiOutput::Colour)
            }
            Pattern::WhiteNoise { dimensions, is_colour } => (dimensions, 2, is_colour),
            Pattern::Gabor(gabor) => (gabor.dimensions, 1, false),
            Pattern::Magic { .. } => (3, 1, true),
            Pattern::Brick => return Some(self.blurred_brick(inputs)),
            Pattern::Checker => {
                let mean = self.program.push(Op::Pattern(Pattern::Checker), &centres(inputs));
                return Some(Blurred { mean, lanes: self.zeros_and_ones(mean) });
            }
            _ => return None,
        };
        let known = |input: &Rewritten| self.program.known(input.centre);
        let known: Vec<Vec4> = inputs[settings..].iter().map(known).collect::<Option<_>>()?;
        let scale = matches!(pattern, Pattern::Voronoi(_)).then(|| inputs[2]);
        let mut footprint = self.footprint_in(dimensions, [inputs[0], inputs[1]], scale);
        if self.program.is(footprint, 0.0) {
            return None;
        }
        let Statistics { mean, quantiles, reach_squared } =
            self.statistics(pattern, dimensions, known);
        if has_edges(pattern) {
            // Until a pixel is as large as its reach, only the pixels on an edge differ.
            let excess = self.program.plus(footprint, -reach_squared);
            footprint = self.program.floored(excess);
        }
        let [contrast, spread] = self.contrast(footprint, FILTER_VARIANCE / reach_squared);
        let sharp = self.program.push(Op::Pattern(pattern.clone()), &centres(inputs));
        let mean = self.program.constant(mean);
        let mean = self.program.mix(mean, sharp, contrast);
        Some(self.spread_out(mean, spread, quantiles, is_colour))
    }

    fn blurred_noise(&mut self, noise: Noise, inputs: &[Rewritten]) -> Option<Blurred> {
        let place = [inputs[0], inputs[1]];
        let footprint = self.footprint_in(noise.dimensions, place, Some(inputs[2]));
        let program = &mut self.program;
        if program.is(footprint, 0.0) {
            return None;
        }
        let distortion = program.apply(Multiply, inputs[8].centre, inputs[8].centre);
        let gain = program.times(distortion, DISTORTION_GAIN * f32::from(noise.dimensions));
        let gain = program.plus(gain, 1.0);
        let rate = program.times(gain, FILTER_VARIANCE / PERLIN_REACH_SQUARED);
        let mut given = centres(inputs);
        given.push(program.apply(Multiply, footprint, rate));
        let both = program.push(Op::Pattern(Pattern::BlurredNoise(noise)), &given);
        let channels = program.channels(both);
        let mean = if noise.is_colour { program.vector_of(channels) } else { channels[0] };
        let spread = program.channel(both, 3);
        Some(self.spread_out(mean, spread, NORMAL_QUANTILES.map(Vec4::splat), noise.is_colour))
    }

    /// The shader averages a wave over a box, so only the spread is missing.
    fn blurred_wave(&mut self, wave: Wave, inputs: &[Rewritten]) -> Blurred {
        let program = &mut self.program;
        let [point, phase] = [inputs[0].centre, inputs[1].centre];
        let mean = program.push(Op::Pattern(Pattern::Wave(wave)), &[point, phase]);
        let mut around = |axes: Vec4| {
            let across = program.apply_to(Multiply, point, axes);
            program.vector_length(across)
        };
        let distance = match wave.shape {
            WaveShape::RingsX => around(1.0 - Vec4::X),
            WaveShape::RingsY => around(1.0 - Vec4::Y),
            WaveShape::RingsZ => around(1.0 - Vec4::Z),
            WaveShape::Spheres => around(Vec4::ONE),
            WaveShape::BandsX => program.channel(point, 0),
            WaveShape::BandsY => program.channel(point, 1),
            WaveShape::BandsZ => program.channel(point, 2),
            WaveShape::BandsDiagonal => program.apply_to(Dot, point, [0.5; 4]),
        };
        let radians = program.times(distance, Wave::RADIANS_PER_UNIT);
        let radians = program.apply(Add, radians, phase);
        let footprint = program.read(Input::Footprint, &[radians]);
        let [_, spread] = self.contrast(footprint, FILTER_VARIANCE / 2.0);
        let sample = |at: usize| {
            let phase = Vec4::splat((at as f32 + 0.25) / 64.0 * TAU);
            Pattern::Wave(wave).evaluate(&[Vec4::ZERO, phase])
        };
        let (_, quantiles) = distribution(&Vec::from_iter((0..64).map(sample)));
        self.spread_out(mean, spread, quantiles, false)
    }

    /// The shader averages bricks too. The mortar's share is of zeros and ones, unless its smooth
    /// edge is wider than the pixel.
    fn blurred_brick(&mut self, inputs: &[Rewritten]) -> Blurred {
        let program = &mut self.program;
        let footprint = program.read(Input::Footprint, &[inputs[0].centre]);
        let footprint = program.apply_to(Dot, footprint, Vec4::X + Vec4::Y);
        let mean = program.push(Op::Pattern(Pattern::Brick), &centres(inputs));
        let [share, tint, _] = program.channels(mean);
        let edge = program.apply(Multiply, inputs[1].centre, inputs[2].centre);
        let edge_squared = program.apply(Multiply, edge, edge);
        let both = program.apply(Add, footprint, edge_squared);
        let sharpness = program.apply(Divide, footprint, both);
        let lanes = self.zeros_and_ones(share).map(|sharp| {
            let share = self.program.mix(share, sharp, sharpness);
            self.program.combine(share, tint, tint)
        });
        Blurred { mean, lanes }
    }

    /// Lanes whose average is `share`. All but one are 0 or 1.
    fn zeros_and_ones(&mut self, share: Value) -> [Value; LANES] {
        let count = self.program.times(share, LANES as f32);
        self.next_order().map(|rank| {
            let left = self.program.plus(count, -(rank as f32));
            self.program.saturate(left)
        })
    }

    /// Lanes of `mean + spread * quantile`. A colour's channels vary each by itself.
    fn spread_out(
        &mut self,
        mean: Value,
        spread: Value,
        quantiles: [Vec4; LANES],
        is_colour: bool,
    ) -> Blurred {
        let first = self.next_order();
        let orders =
            if is_colour { [first, self.next_order(), self.next_order()] } else { [first; 3] };
        let lanes = std::array::from_fn(|lane| {
            let [x, y, z] = [0, 1, 2].map(|channel| quantiles[orders[channel][lane]][channel]);
            let quantile = self.program.constant([x, y, z, if is_colour { 0.0 } else { x }]);
            self.program.multiply_add(spread, quantile, mean)
        });
        Blurred { mean, lanes }
    }

    /// The share of a texture's contrast that is kept, and the share of its deviation that is lost.
    fn contrast(&mut self, footprint: Value, rate: f32) -> [Value; 2] {
        let program = &mut self.program;
        let blur = program.times(footprint, rate);
        let faded = program.times(blur, 1.0 / FULL_BLUR);
        let left = program.one_minus(faded);
        let left = program.floored(left);
        let divisor = program.plus(blur, 1.0);
        let contrast = program.apply(Divide, left, divisor);
        let kept = program.apply(Multiply, contrast, contrast);
        let lost = program.one_minus(kept);
        [contrast, program.square_root(lost)]
    }

    fn statistics(&mut self, pattern: &Pattern, dimensions: u8, settings: Vec<Vec4>) -> Statistics {
        let key = (Op::Pattern(pattern.clone()), settings);
        if let Some((_, known)) = self.measured.iter().find(|(each, _)| *each == key) {
            return *known;
        }
        let statistics = Statistics::measure(pattern, dimensions, &key.1);
        self.measured.push((key, statistics));
        statistics
    }
}
