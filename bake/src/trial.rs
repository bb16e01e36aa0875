//! Runs a material's program on the CPU, at points of the meshes that have it.

use glam::{Affine3A, Vec3, Vec4};
use schemas::program::input::{Quantity, Space};
use schemas::program::{self, Input, Instruction};

use crate::facts::{Attribute, Facts, Geometry, Layer};
use crate::level::{Drawn, MaterialSource};

/// The triangles and the instances of one drawn selection.
pub struct Trials<'a> {
    geometry: Geometry<'a>,
    source: &'a MaterialSource,
    drawn: &'a Drawn,
    triangles: Vec<u32>,
}

/// One point of one instance.
#[derive(Clone, Copy)]
pub struct Trial<'a> {
    of: &'a Trials<'a>,
    triangle: usize,
    instance: usize,
    /// Barycentric. They may lie outside the triangle.
    pub weights: Vec3,
}

impl<'a> Trials<'a> {
    pub fn new(facts: &'a Facts, source: &'a MaterialSource, drawn: &'a Drawn) -> Self {
        let geometry = facts.geometry(drawn.selection.geometry);
        let triangles = drawn.selection.triangles(&geometry);
        Self { geometry, source, drawn, triangles }
    }

    /// One of `count` that are spread over the triangles and the instances, at a corner.
    pub fn at_corner(&self, number: usize, count: usize) -> Trial<'_> {
        Trial {
            of: self,
            triangle: self.triangles[number * self.triangles.len() / count] as usize,
            instance: number * self.drawn.instances.len() / count,
            weights: Vec3::AXES[number % 3],
        }
    }

    /// As [`Self::at_corner`], within the triangle.
    pub fn inside(&self, number: usize, count: usize) -> Trial<'_> {
        let [u, v] = scattered(number);
        let [u, v] = if u + v > 1.0 { [1.0 - u, 1.0 - v] } else { [u, v] };
        Trial { weights: Vec3::new(1.0 - u - v, u, v), ..self.at_corner(number, count) }
    }
}

/// A sequence that fills the unit square evenly (Roberts's R2).
pub fn scattered(number: usize) -> [f32; 2] {
    [0.754_877_666, 0.569_840_291].map(|step: f64| (0.5 + number as f64 * step).fract() as f32)
}

impl Trial<'_> {
    pub fn transform(&self) -> Affine3A {
        self.of.drawn.instances[self.instance].affine()
    }

    /// Its triangle's corners, in world space.
    pub fn corners(&self) -> [Vec3; 3] {
        let transform = self.transform();
        self.of.geometry.points_of(self.triangle).map(|point| transform.transform_point3(point))
    }

    /// The result of each instruction. `guess` gives each input that cannot be read, in turn.
    pub fn run(&self, instructions: &[Instruction], mut guess: impl FnMut() -> Vec4) -> Vec<Vec4> {
        program::evaluate(instructions, |input, given| {
            self.read(input, given).unwrap_or_else(&mut guess)
        })
    }

    /// `None` for what depends on an image or on the view.
    pub fn read(&self, input: &Input, given: &[Vec4]) -> Option<Vec4> {
        let Trials { geometry, source, drawn, .. } = self.of;
        let transform = self.transform();
        let layer = |attribute| Some(self.interpolated(geometry.layer(attribute)?));
        let position = || {
            let [a, b, c] = geometry.points_of(self.triangle);
            a * self.weights.x + b * self.weights.y + c * self.weights.z
        };
        let vector = match *input {
            Input::Uv => return layer(&Attribute::RenderUv),
            Input::Extra(at) => return layer(&source.attributes[usize::from(at)]),
            Input::Instance(at) => {
                let first = self.instance * source.needs.instance_values.len();
                return Some(drawn.instance_values[first + usize::from(at)].into());
            }
            Input::Footprint => return Some(Vec4::ZERO),
            Input::Shifted(_) | Input::Bump => return Some(given[0]),
            Input::ObjectPosition => position(),
            Input::Position => transform.transform_point3(position()),
            Input::Origin => transform.translation.into(),
            Input::Normal | Input::InterpolatedNormal | Input::TrueNormal => {
                let normal = self.interpolated(geometry.normals).truncate();
                Quantity::Normal.transformed(normal, &transform)
            }
            Input::ToWorld(Space::Object, quantity) => {
                quantity.transformed(given[0].truncate(), &transform)
            }
            Input::FromWorld(Space::Object, quantity) => {
                quantity.transformed(given[0].truncate(), &transform.inverse())
            }
            _ => return None,
        };
        Some(vector.extend(1.0))
    }

    fn interpolated(&self, layer: Layer<'_>) -> Vec4 {
        let geometry = &self.of.geometry;
        let [a, b, c] = geometry.triangles[self.triangle]
            .map(|corner| Vec4::from(geometry.read(layer, corner)));
        // In this form, equal corners give their value exactly.
        a + (b - a) * self.weights.y + (c - a) * self.weights.z
    }
}
