//! The small formulas that nodes share. All but the vector ones work on each float by
//! itself. A condition is 1 where it holds, and 0 elsewhere.

use schemas::material::Operator::{
    Add, Divide, Dot, Less, Maximum, Minimum, Multiply, Power, Subtract,
};
use schemas::program::{Function, Op, Value};

use super::Builder;

impl Builder {
    pub(super) fn call(&mut self, function: Function, input: Value) -> Value {
        self.push(Op::Function(function), &[input])
    }

    pub(super) fn plus(&mut self, value: Value, term: f32) -> Value {
        self.apply_to(Add, value, [term; 4])
    }

    pub(super) fn times(&mut self, value: Value, factor: f32) -> Value {
        self.apply_to(Multiply, value, [factor; 4])
    }

    pub(super) fn multiply_add(&mut self, a: Value, b: Value, term: Value) -> Value {
        let product = self.apply(Multiply, a, b);
        self.apply(Add, product, term)
    }

    pub(super) fn negated(&mut self, value: Value) -> Value {
        self.times(value, -1.0)
    }

    pub(super) fn absolute(&mut self, value: Value) -> Value {
        let opposite = self.negated(value);
        self.apply(Maximum, value, opposite)
    }

    pub(super) fn absolute_difference(&mut self, a: Value, b: Value) -> Value {
        let difference = self.apply(Subtract, a, b);
        self.absolute(difference)
    }

    pub(super) fn square_root(&mut self, value: Value) -> Value {
        self.apply_to(Power, value, [0.5; 4])
    }

    pub(super) fn exponential(&mut self, value: Value) -> Value {
        let base = self.number(std::f32::consts::E);
        self.apply(Power, base, value)
    }

    pub fn is_positive(&mut self, value: Value) -> Value {
        let zero = self.number(0.0);
        self.apply(Less, zero, value)
    }

    pub(super) fn is_negative(&mut self, value: Value) -> Value {
        self.apply_to(Less, value, [0.0; 4])
    }

    pub(super) fn is_nonzero(&mut self, value: Value) -> Value {
        let size = self.absolute(value);
        self.is_positive(size)
    }

    pub(super) fn sign(&mut self, value: Value) -> Value {
        let is_positive = self.is_positive(value);
        let is_negative = self.is_negative(value);
        self.apply(Subtract, is_positive, is_negative)
    }

    pub(super) fn round_down(&mut self, value: Value) -> Value {
        self.call(Function::Floor, value)
    }

    pub(super) fn fraction(&mut self, value: Value) -> Value {
        let whole = self.round_down(value);
        self.apply(Subtract, value, whole)
    }

    /// Clamps between two ends, whichever of them is the greater.
    pub(super) fn between(&mut self, value: Value, [a, b]: [Value; 2]) -> Value {
        let least = self.apply(Minimum, a, b);
        let most = self.apply(Maximum, a, b);
        let floored = self.apply(Maximum, value, least);
        self.apply(Minimum, floored, most)
    }

    /// Eases a `share` from 0 to 1 in and out.
    pub(super) fn smoothstep(&mut self, share: Value) -> Value {
        let square = self.apply(Multiply, share, share);
        let falling = self.times(share, -2.0);
        let rest = self.plus(falling, 3.0);
        self.apply(Multiply, square, rest)
    }

    pub(super) fn channels(&mut self, value: Value) -> [Value; 3] {
        [0, 1, 2].map(|channel| self.channel(value, channel))
    }

    pub(super) fn vector_of(&mut self, [x, y, z]: [Value; 3]) -> Value {
        self.combine(x, y, z)
    }

    pub(super) fn vector_length(&mut self, vector: Value) -> Value {
        let square = self.apply(Dot, vector, vector);
        self.square_root(square)
    }

    /// A vector with no length stays as it is.
    pub(super) fn unit_vector(&mut self, vector: Value) -> Value {
        let length = self.vector_length(vector);
        self.apply(Divide, vector, length)
    }

    pub(super) fn cross_product(&mut self, a: Value, b: Value) -> Value {
        let (a, b) = (self.channels(a), self.channels(b));
        let parts = [(1, 2), (2, 0), (0, 1)].map(|(next, last)| {
            let forward = self.apply(Multiply, a[next], b[last]);
            let backward = self.apply(Multiply, a[last], b[next]);
            self.apply(Subtract, forward, backward)
        });
        self.vector_of(parts)
    }
}
