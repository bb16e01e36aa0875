//! Builds a material's steps. Constants fold, a step that exists is reused, and what the surface
//! does not need is dropped at the end.

use glam::Vec4;
use schemas::material::{Operator, Step, Surface, Value};

/// The limit before unused steps are dropped. Past it the material is too large in any case.
const MOST_STEPS: usize = 4096;

#[derive(Default)]
pub struct Program {
    steps: Vec<Step>,
    pub overflowed: bool,
}

impl Program {
    pub fn push(&mut self, step: Step) -> Value {
        let step = self.fold(step).map_or(step, |value| Step::Constant(value.into()));
        if let Some(same) = self
            .identity(step)
            .or_else(|| Some(self.steps.iter().position(|each| *each == step)? as Value))
        {
            return same;
        }
        if self.steps.len() == MOST_STEPS {
            self.overflowed = true;
            return 0;
        }
        self.steps.push(step);
        self.steps.len() as Value - 1
    }

    pub fn constant(&mut self, value: impl Into<Vec4>) -> Value {
        self.push(Step::Constant(value.into().into()))
    }

    pub fn number(&mut self, number: f32) -> Value {
        self.constant([number; 4])
    }

    pub fn step(&self, value: Value) -> Step {
        self.steps[usize::from(value)]
    }

    pub fn known(&self, value: Value) -> Option<Vec4> {
        match self.steps[usize::from(value)] {
            Step::Constant(known) => Some(known.into()),
            _ => None,
        }
    }

    /// Whether the first three floats are all known to be `number`.
    pub fn is(&self, value: Value, number: f32) -> bool {
        self.known(value).is_some_and(|known| known.truncate() == glam::Vec3::splat(number))
    }

    pub fn is_all_or_nothing(&self, value: Value) -> bool {
        is_all_or_nothing(&self.steps, value)
    }

    pub fn apply(&mut self, operator: Operator, a: Value, b: Value) -> Value {
        self.push(Step::Arithmetic(operator, a, b))
    }

    pub fn apply_to(&mut self, operator: Operator, a: Value, b: impl Into<Vec4>) -> Value {
        let b = self.constant(b);
        self.apply(operator, a, b)
    }

    pub fn mix(&mut self, a: Value, b: Value, share: Value) -> Value {
        self.push(Step::Mix(a, b, share))
    }

    pub fn one_minus(&mut self, value: Value) -> Value {
        let one = self.number(1.0);
        self.apply(Operator::Subtract, one, value)
    }

    /// Clamps `value` to at least zero.
    pub fn floored(&mut self, value: Value) -> Value {
        self.apply_to(Operator::Maximum, value, Vec4::ZERO)
    }

    pub fn saturate(&mut self, value: Value) -> Value {
        let floored = self.floored(value);
        self.apply_to(Operator::Minimum, floored, Vec4::ONE)
    }

    /// Only the steps that `surface` needs, with `surface` renumbered to match.
    pub fn finish(mut self, surface: &mut Surface) -> Vec<Step> {
        let mut needed = vec![false; self.steps.len()];
        for value in &surface.values() {
            needed[usize::from(**value)] = true;
        }
        for at in (0..self.steps.len()).rev() {
            if needed[at] {
                for value in &self.steps[at].inputs() {
                    needed[usize::from(**value)] = true;
                }
            }
        }
        let renumber = |value: &mut Value| {
            *value = needed[..usize::from(*value)].iter().filter(|each| **each).count() as Value
        };
        for value in surface.values() {
            renumber(value);
        }
        let mut kept: Vec<_> = self
            .steps
            .iter()
            .zip(&needed)
            .filter(|(_, needed)| **needed)
            .map(|(step, _)| *step)
            .collect();
        for value in kept.iter_mut().flat_map(Step::inputs) {
            renumber(value);
        }
        kept
    }

    /// The operand that a step leaves unchanged, if any, as in `x + 0`. The fourth float of a
    /// calculated value is never read, so it need not match.
    fn identity(&self, step: Step) -> Option<Value> {
        match step {
            Step::Arithmetic(Operator::Add | Operator::Subtract, a, b) if self.is(b, 0.0) => {
                Some(a)
            }
            Step::Arithmetic(Operator::Multiply | Operator::Divide, a, b) if self.is(b, 1.0) => {
                Some(a)
            }
            Step::Arithmetic(Operator::Multiply, a, b) if self.is(a, 1.0) || self.is(b, 0.0) => {
                Some(b)
            }
            Step::Mix(a, b, share) if a == b || self.is(share, 0.0) => Some(a),
            Step::Mix(_, b, share) if self.is(share, 1.0) => Some(b),
            Step::Mix(a, b, share) if self.is(a, 0.0) && self.is(b, 1.0) => Some(share),
            _ => None,
        }
    }

    fn fold(&self, step: Step) -> Option<Vec4> {
        let known = |value| self.known(value);
        let folded = match step {
            Step::Arithmetic(operator, a, b) => arithmetic(operator, known(a)?, known(b)?),
            Step::Mix(a, b, share) => known(a)? + (known(b)? - known(a)?) * known(share)?,
            Step::Channel(value, channel) => Vec4::splat(known(value)?[channel.into()]),
            Step::Combine(x, y, z) => Vec4::new(known(x)?.x, known(y)?.x, known(z)?.x, 1.0),
            Step::Constant(value) => value.into(),
            _ => return None,
        };
        Some(folded.map(|part| if part.is_nan() { 0.0 } else { part.clamp(-1e9, 1e9) }))
    }
}

/// Whether `value` is a comparison, or one minus a comparison, which is how an alpha is clipped
/// with Math nodes.
pub fn is_all_or_nothing(steps: &[Step], value: Value) -> bool {
    let step = |value: Value| steps[usize::from(value)];
    let compares = |value| matches!(step(value), Step::Arithmetic(Operator::Less, ..));
    match step(value) {
        Step::Arithmetic(Operator::Subtract, one, value) => {
            step(one) == Step::Constant([1.0; 4]) && compares(value)
        }
        _ => compares(value),
    }
}

/// Matches `power` in the renderer's shaders. A negative base has only integer powers.
fn power(base: f32, exponent: f32) -> f32 {
    let whole = exponent.round_ties_even();
    if base == 0.0 {
        f32::from(exponent == 0.0)
    } else if base > 0.0 {
        libm::powf(base, exponent)
    } else if (exponent - whole).abs() < 1e-3 {
        libm::powf(base, whole)
    } else {
        0.0
    }
}

fn arithmetic(operator: Operator, a: Vec4, b: Vec4) -> Vec4 {
    let each =
        |work: fn(f32, f32) -> f32| Vec4::from_array([0, 1, 2, 3].map(|at| work(a[at], b[at])));
    match operator {
        Operator::Add => a + b,
        Operator::Subtract => a - b,
        Operator::Multiply => a * b,
        Operator::Divide => each(|a, b| if b == 0.0 { 0.0 } else { a / b }),
        Operator::Power => each(power),
        Operator::Minimum => a.min(b),
        Operator::Maximum => a.max(b),
        Operator::Less => each(|a, b| f32::from(a < b)),
        Operator::Dot => Vec4::splat(a.truncate().dot(b.truncate())),
    }
}
