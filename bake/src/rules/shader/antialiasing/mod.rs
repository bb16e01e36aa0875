//! Rewrites a program so that it gives a procedural texture's average over the pixel, as EEVEE's
//! many samples do, for little more than the cost of one.
//!
//! A texture loses contrast as it gets finer than the pixel. That alone would be wrong before a
//! steep ramp, so the arithmetic that follows it is done in several lanes, each with a different
//! quantile of what was lost, and the lanes are averaged. The idea is that of Heitz and others,
//! "Filtering Non-Linear Transfer Functions on Surfaces", 2014.

mod blur;
mod footprint;
mod statistics;

use glam::Vec4;
use schemas::material::Operator::Add;
use schemas::program::{Instruction, Op, Program, Value};

use super::{Builder, cost};
use blur::Blurred;
use statistics::Statistics;

const LANES: usize = 8;
/// Orders of the quantiles that are uncorrelated with each other.
const ORDERS: [[usize; LANES]; 4] = [
    [4, 5, 6, 7, 3, 2, 1, 0],
    [5, 3, 7, 1, 2, 4, 0, 6],
    [6, 0, 3, 5, 1, 7, 4, 2],
    [7, 6, 2, 3, 0, 1, 5, 4],
];
/// The most operations that may be added to a pixel.
const MOST_ADDED_COST: u32 = 4000;

/// What stands for one of the old program's values.
#[derive(Clone, Copy)]
struct Rewritten {
    /// With each texture at its average. Textures, images and Bump read this, since they are too
    /// costly for every lane.
    centre: Value,
    lanes: Option<[Value; LANES]>,
    /// With no jump from one pixel to the next. It is only good for its derivatives.
    continuous: Value,
}

#[derive(Default)]
struct Rewriter {
    program: Builder,
    values: Vec<Rewritten>,
    /// How many of `ORDERS` have been handed out.
    orders: usize,
    /// The result of each Noise whose inputs never jump.
    continuous_noises: Vec<(Instruction, Value)>,
    /// By pattern and its settings. A Bump asks for each three times.
    measured: Vec<((Op, Vec<Vec4>), Statistics)>,
}

/// `None` if it has no texture to average, or would be too costly.
pub fn antialiased(old: &Program) -> Option<Program> {
    if !old.instructions.iter().any(|each| matches!(each.op, Op::Pattern(_))) {
        return None;
    }
    let mut rewriter = Rewriter::default();
    for instruction in &old.instructions {
        let rewritten = rewriter.rewrite(instruction);
        rewriter.values.push(rewritten);
    }
    let mut surface = old.surface.clone();
    for value in surface.values_mut() {
        *value = rewriter.average(*value);
    }
    let displacement = old.displacement.map(|at| rewriter.values[usize::from(at)].centre);
    let Builder { instructions, overflowed } = rewriter.program;
    if overflowed {
        return None;
    }
    let mut new = Program { instructions, surface, displacement, dithered: old.dithered };
    new.prune();
    (new.is_within_limits() && cost::of(&new) <= cost::of(old) + MOST_ADDED_COST).then_some(new)
}

impl Rewriter {
    fn rewrite(&mut self, Instruction { op, inputs }: &Instruction) -> Rewritten {
        let inputs = Vec::from_iter(inputs.iter().map(|at| self.values[usize::from(*at)]));
        if let Op::Pattern(pattern) = op
            && let Some(Blurred { mean, lanes }) = self.blurred(pattern, &inputs)
        {
            let continuous = self.continuous(op, &inputs, mean);
            return Rewritten { centre: mean, lanes: Some(lanes), continuous };
        }
        let centre = self.program.push(op.clone(), &centres(&inputs));
        let is_arithmetic = !matches!(op, Op::Pattern(_) | Op::Input(_));
        let has_lanes = is_arithmetic && inputs.iter().any(|input| input.lanes.is_some());
        let lanes = has_lanes.then(|| {
            std::array::from_fn(|lane| {
                let own = |input: &Rewritten| input.lanes.map_or(input.centre, |all| all[lane]);
                self.program.push(op.clone(), &Vec::from_iter(inputs.iter().map(own)))
            })
        });
        Rewritten { centre, lanes, continuous: self.continuous(op, &inputs, centre) }
    }

    /// Which quantile each lane takes of the next value that varies within the pixel.
    fn next_order(&mut self) -> [usize; LANES] {
        self.orders += 1;
        ORDERS[self.orders % ORDERS.len()]
    }

    /// It adds in pairs, so that equal lanes give their value exactly.
    fn average(&mut self, old: Value) -> Value {
        let Rewritten { centre, lanes, .. } = self.values[usize::from(old)];
        let Some(mut sums) = lanes.map(Vec::from) else { return centre };
        while sums.len() > 1 {
            sums = sums.chunks(2).map(|pair| self.program.apply(Add, pair[0], pair[1])).collect();
        }
        self.program.times(sums[0], 1.0 / LANES as f32)
    }
}

fn centres(inputs: &[Rewritten]) -> Vec<Value> {
    inputs.iter().map(|input| input.centre).collect()
}
