//! The textures that repeat or ramp: Brick, Checker, Gradient, Magic and Wave.

use glam::Vec4;
use schemas::material::Operator::{Add, Dot, Multiply, Subtract};
use schemas::program::pattern::{
    Fractal, Gradient, MAX_MAGIC_DEPTH, Noise, Wave, WaveProfile, WaveShape,
};
use schemas::program::{Pattern, Value};

use super::{Reader, Reducer, Site};

impl<'a> Reducer<'a, '_> {
    pub(super) fn brick(
        &mut self,
        site: Site<'a>,
        settings: &mut Reader<'_>,
        is_colour: bool,
    ) -> Value {
        let mut inputs = vec![self.scaled_vector(site)];
        for name in ["Mortar Size", "Mortar Smooth", "Bias", "Brick Width", "Row Height"] {
            inputs.push(self.value(site, name));
        }
        for path in ["offset", "offset_frequency", "squash", "squash_frequency"] {
            inputs.push(self.program.number(settings.number(path)));
        }
        let brick = self.push_pattern(Pattern::Brick, &inputs);
        let [share, tint] = [0, 1].map(|channel| self.program.channel(brick, channel));
        if !is_colour {
            return share;
        }
        let [first, second, mortar] =
            ["Color1", "Color2", "Mortar"].map(|name| self.value(site, name));
        let tinted = self.program.mix(first, second, tint);
        self.program.mix(tinted, mortar, share)
    }

    pub(super) fn checker(&mut self, site: Site<'a>, is_colour: bool) -> Value {
        let point = self.scaled_vector(site);
        let share = self.push_pattern(Pattern::Checker, &[point]);
        if !is_colour {
            return share;
        }
        let [first, second] = ["Color1", "Color2"].map(|name| self.value(site, name));
        self.program.mix(second, first, share)
    }

    pub(super) fn gradient(&mut self, site: Site<'a>, settings: &mut Reader<'_>) -> Option<Value> {
        let gradient = match settings.text("gradient_type") {
            "LINEAR" => Gradient::Linear,
            "QUADRATIC" => Gradient::Quadratic,
            "EASING" => Gradient::Easing,
            "DIAGONAL" => Gradient::Diagonal,
            "SPHERICAL" => Gradient::Spherical,
            "QUADRATIC_SPHERE" => Gradient::QuadraticSphere,
            "RADIAL" => Gradient::Radial,
            _ => return None,
        };
        let point = self.pattern_vector(site);
        Some(self.push_pattern(Pattern::Gradient(gradient), &[point]))
    }

    pub(super) fn magic(
        &mut self,
        site: Site<'a>,
        settings: &mut Reader<'_>,
        is_colour: bool,
    ) -> Value {
        let depth = MAX_MAGIC_DEPTH.min(settings.number("turbulence_depth") as u8);
        let inputs = [self.scaled_vector(site), self.value(site, "Distortion")];
        let colour = self.push_pattern(Pattern::Magic { depth }, &inputs);
        if is_colour { colour } else { self.program.apply_to(Dot, colour, Vec4::ONE / 3.0) }
    }

    pub(super) fn wave(&mut self, site: Site<'a>, settings: &mut Reader<'_>) -> Option<Value> {
        let [kind, bands, rings] =
            ["wave_type", "bands_direction", "rings_direction"].map(|path| settings.text(path));
        let shape = match (kind, bands, rings) {
            ("BANDS", "X", _) => WaveShape::BandsX,
            ("BANDS", "Y", _) => WaveShape::BandsY,
            ("BANDS", "Z", _) => WaveShape::BandsZ,
            ("BANDS", "DIAGONAL", _) => WaveShape::BandsDiagonal,
            ("RINGS", _, "X") => WaveShape::RingsX,
            ("RINGS", _, "Y") => WaveShape::RingsY,
            ("RINGS", _, "Z") => WaveShape::RingsZ,
            ("RINGS", _, "SPHERICAL") => WaveShape::Spheres,
            _ => return None,
        };
        let profile = match settings.text("wave_profile") {
            "SIN" => WaveProfile::Sine,
            "SAW" => WaveProfile::Saw,
            "TRI" => WaveProfile::Triangle,
            _ => return None,
        };
        let point = self.scaled_vector(site);
        let [offset, distortion] =
            ["Phase Offset", "Distortion"].map(|name| self.value(site, name));
        // The builder drops the noise if there is no distortion.
        let noise = self.wave_noise(site, point);
        let push = self.program.apply(Multiply, noise, distortion);
        let phase = self.program.apply(Add, offset, push);
        Some(self.push_pattern(Pattern::Wave(Wave { shape, profile }), &[point, phase]))
    }

    /// The noise that distorts a wave, from -1 to 1.
    fn wave_noise(&mut self, site: Site<'a>, point: Value) -> Value {
        let [scale, detail, roughness] =
            ["Detail Scale", "Detail", "Detail Roughness"].map(|name| self.value(site, name));
        let [zero, two] = [0.0, 2.0].map(|number| self.program.number(number));
        let noise = Noise {
            dimensions: 3,
            fractal: Fractal::NormalizedFbm,
            max_detail: self.max_detail(detail),
            is_distorted: false,
            is_colour: false,
        };
        let inputs = [point, zero, scale, detail, roughness, two, zero, zero, zero];
        let noise = self.push_pattern(Pattern::Noise(noise), &inputs);
        let doubled = self.program.apply(Multiply, noise, two);
        self.program.apply_to(Subtract, doubled, Vec4::ONE)
    }
}
