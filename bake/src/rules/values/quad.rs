//! Runs a program at a pixel and at its two neighbours, as a GPU does to take derivatives.

use glam::{Vec3, Vec4};
use schemas::program::input::ScreenAxis;
use schemas::program::{Input, Instruction, Op, Pattern};

use crate::trial::Trial;

/// At the pixel, one pixel across and one pixel up.
pub type Quad = [Vec4; 3];

/// A pixel that looks squarely at a triangle.
pub struct Pixel<'a> {
    pub centre: Trial<'a>,
    /// How the barycentric weights change over one pixel across, and one pixel up.
    steps: [Vec3; 2],
}

impl<'a> Pixel<'a> {
    /// `side` is in metres. `None` if the triangle has no area.
    pub fn new(centre: Trial<'a>, side: f32) -> Option<Self> {
        let [a, b, c] = centre.corners();
        let (base, other) = (b - a, c - a);
        let along = other.dot(base) / base.length_squared();
        let across = Vec3::new(-1.0, 1.0, 0.0) / base.length();
        let up = Vec3::new(along - 1.0, -along, 1.0) / (other - base * along).length();
        (across + up).is_finite().then_some(Self { centre, steps: [across * side, up * side] })
    }

    pub fn moved(&self, [across, up]: [f32; 2]) -> Self {
        let mut centre = self.centre;
        centre.weights += self.steps[0] * across + self.steps[1] * up;
        Self { centre, steps: self.steps }
    }

    /// Images are an even grey, and each footprint is multiplied by `blur`. The patterns that the
    /// shader averages by itself keep the values that they have in `earlier`, if it has any.
    pub fn run(&self, instructions: &[Instruction], blur: f32, earlier: &[Quad]) -> Vec<Quad> {
        let trials = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]].map(|step| self.moved(step).centre);
        let read = |input: &Input| trials.map(|trial| trial.read(input, &[]).unwrap_or_default());
        let mut values: Vec<Quad> = Vec::with_capacity(instructions.len());
        let mut given = Vec::new();
        for (at, Instruction { op, inputs }) in instructions.iter().enumerate() {
            let input = |at: usize| values[usize::from(inputs[at])];
            let result = match op {
                Op::Pattern(Pattern::Brick | Pattern::Checker | Pattern::Wave(_))
                    if !earlier.is_empty() =>
                {
                    earlier[at]
                }
                Op::Input(Input::Footprint) => {
                    let [across, up] = changes(input(0));
                    [blur * (across * across + up * up); 3]
                }
                Op::Input(Input::Shifted(axis)) => {
                    let change = changes(input(0))[usize::from(*axis == ScreenAxis::Up)];
                    input(0).map(|value| value + change * input(1)[0].x)
                }
                Op::Input(Input::Bump) => {
                    let [normal, rise, strength] = [0, 1, 2].map(|at| input(at)[0]);
                    [bumped(read(&Input::Position), normal.truncate(), rise, strength.x); 3]
                }
                Op::Input(map) if map.bends_normal() => read(&Input::Normal),
                _ => std::array::from_fn(|lane| {
                    given.clear();
                    given.extend((0..inputs.len()).map(|at| input(at)[lane]));
                    match op {
                        Op::Input(input) => trials[lane].read(input, &given),
                        pure => pure.evaluate(&given),
                    }
                    .unwrap_or(Vec4::splat(0.5))
                }),
            };
            values.push(result);
        }
        values
    }
}

fn changes([here, across, up]: Quad) -> [Vec4; 2] {
    [across - here, up - here]
}

/// As `bump.wgsl`.
fn bumped(position: Quad, normal: Vec3, rise: Vec4, strength: f32) -> Vec4 {
    let [across, up] = changes(position).map(Vec4::truncate);
    let duals = [up.cross(normal), normal.cross(across)];
    let area = across.dot(duals[0]);
    let tilted = (normal * area - duals[0] * rise.x - duals[1] * rise.y) * area.signum();
    normal.lerp(tilted.normalize_or(normal), strength).normalize_or(normal).extend(1.0)
}
