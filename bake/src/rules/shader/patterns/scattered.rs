//! The textures that have a choice of dimensions: Noise, Voronoi, White Noise and Gabor.

use schemas::program::pattern::{
    Feature, Fractal, Gabor, GaborOutput, Metric, Noise, Voronoi, VoronoiOutput,
};
use schemas::program::{Pattern, Value};

use super::{Reader, Reducer, Site};

fn dimensions(choice: &str) -> Option<u8> {
    match choice {
        "1D" => Some(1),
        "2D" => Some(2),
        "3D" => Some(3),
        "4D" => Some(4),
        _ => None,
    }
}

impl<'a> Reducer<'a, '_> {
    /// A pattern's vector and w. In one dimension, W stands in the vector's place.
    fn vector_and_w(&mut self, site: Site<'a>, dimensions: u8) -> [Value; 2] {
        let w = self.value(site, "W");
        [if dimensions == 1 { w } else { self.pattern_vector(site) }, w]
    }

    pub(super) fn noise(
        &mut self,
        site: Site<'a>,
        settings: &mut Reader<'_>,
        is_colour: bool,
    ) -> Option<Value> {
        let dimensions = dimensions(settings.text("noise_dimensions"))?;
        let fractal = match (settings.text("noise_type"), settings.flag("normalize")) {
            ("FBM", false) => Fractal::Fbm,
            ("FBM", true) => Fractal::NormalizedFbm,
            ("MULTIFRACTAL", _) => Fractal::Multifractal,
            ("HETERO_TERRAIN", _) => Fractal::HeteroTerrain,
            ("HYBRID_MULTIFRACTAL", _) => Fractal::HybridMultifractal,
            ("RIDGED_MULTIFRACTAL", _) => Fractal::RidgedMultifractal,
            _ => return None,
        };
        let [vector, w] = self.vector_and_w(site, dimensions);
        let [scale, detail, roughness, lacunarity, offset, gain, distortion] =
            ["Scale", "Detail", "Roughness", "Lacunarity", "Offset", "Gain", "Distortion"]
                .map(|name| self.value(site, name));
        let max_detail = self.max_detail(detail);
        let roughness = self.program.floored(roughness);
        let is_distorted = !self.program.is(distortion, 0.0);
        let noise = Noise { dimensions, fractal, max_detail, is_distorted, is_colour };
        let inputs = [vector, w, scale, detail, roughness, lacunarity, offset, gain, distortion];
        Some(self.push_pattern(Pattern::Noise(noise), &inputs))
    }

    pub(super) fn voronoi(
        &mut self,
        site: Site<'a>,
        settings: &mut Reader<'_>,
        socket: &str,
    ) -> Option<Value> {
        let dimensions = dimensions(settings.text("voronoi_dimensions"))?;
        let [vector, w] = self.vector_and_w(site, dimensions);
        let [scale, detail, roughness, lacunarity, smoothness, exponent, randomness] =
            ["Scale", "Detail", "Roughness", "Lacunarity", "Smoothness", "Exponent", "Randomness"]
                .map(|name| self.value(site, name));
        let feature = match settings.text("feature") {
            "F1" => Feature::F1,
            "F2" => Feature::F2,
            "SMOOTH_F1" if self.program.is(smoothness, 0.0) => Feature::F1,
            "SMOOTH_F1" => Feature::SmoothF1,
            "DISTANCE_TO_EDGE" => Feature::DistanceToEdge,
            "N_SPHERE_RADIUS" => Feature::SphereRadius,
            _ => return None,
        };
        let has_metric =
            dimensions > 1 && !matches!(feature, Feature::DistanceToEdge | Feature::SphereRadius);
        let metric = match settings.text("distance") {
            _ if !has_metric => Metric::Euclidean,
            "EUCLIDEAN" => Metric::Euclidean,
            "MANHATTAN" => Metric::Manhattan,
            "CHEBYCHEV" => Metric::Chebyshev,
            "MINKOWSKI" => Metric::Minkowski,
            _ => return None,
        };
        let output = match socket {
            "Distance" | "Radius" => VoronoiOutput::Distance,
            "Color" => VoronoiOutput::Colour,
            "Position" | "W" => VoronoiOutput::Position,
            _ => return None,
        };
        let max_detail = self.max_detail(detail);
        let is_normalized = settings.flag("normalize");
        let voronoi = Voronoi { dimensions, feature, metric, output, max_detail, is_normalized };
        let inputs =
            [vector, w, scale, detail, roughness, lacunarity, smoothness, exponent, randomness];
        let value = self.push_pattern(Pattern::Voronoi(voronoi), &inputs);
        Some(if socket == "W" { self.program.channel(value, dimensions - 1) } else { value })
    }

    pub(super) fn white_noise(
        &mut self,
        site: Site<'a>,
        settings: &mut Reader<'_>,
        is_colour: bool,
    ) -> Option<Value> {
        let dimensions = dimensions(settings.text("noise_dimensions"))?;
        // Unlike the others, it has no implied coordinates.
        let inputs = [if dimensions == 1 { "W" } else { "Vector" }, "W"];
        let inputs = inputs.map(|name| self.value(site, name));
        Some(self.push_pattern(Pattern::WhiteNoise { dimensions, is_colour }, &inputs))
    }

    pub(super) fn gabor(
        &mut self,
        site: Site<'a>,
        settings: &mut Reader<'_>,
        socket: &str,
    ) -> Option<Value> {
        let (dimensions, orientation) = match settings.text("gabor_type") {
            "2D" => (2, "Orientation 2D"),
            "3D" => (3, "Orientation 3D"),
            _ => return None,
        };
        let output = match socket {
            "Value" => GaborOutput::Value,
            "Phase" => GaborOutput::Phase,
            "Intensity" => GaborOutput::Intensity,
            _ => return None,
        };
        let point = self.scaled_vector(site);
        let [frequency, anisotropy, orientation] =
            ["Frequency", "Anisotropy", orientation].map(|name| self.value(site, name));
        let inputs = [point, frequency, anisotropy, orientation];
        Some(self.push_pattern(Pattern::Gabor(Gabor { dimensions, output }), &inputs))
    }
}
