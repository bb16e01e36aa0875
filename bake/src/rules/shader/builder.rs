//! Builds a material's instructions. Constants fold, and an instruction that exists is reused.

use glam::Vec4;
use schemas::LARGEST;
use schemas::material::Operator;
use schemas::program::{self, Function, Input, Instruction, MAX_INSTRUCTIONS, Op, Value};

/// The limit before unused instructions are dropped. Past it the material is too large in any case.
const MOST_INSTRUCTIONS: usize = 4 * MAX_INSTRUCTIONS;

#[derive(Default)]
pub struct Builder {
    pub instructions: Vec<Instruction>,
    pub overflowed: bool,
}

impl Builder {
    pub fn push(&mut self, op: Op, inputs: &[Value]) -> Value {
        let instruction = match self.fold(&op, inputs) {
            Some(value) => Instruction::constant(value.into()),
            None => Instruction::new(op, inputs),
        };
        if let Some(same) = self.identity(&instruction) {
            return same;
        }
        // An instruction comes after its inputs, so its like can only be there.
        let first = usize::from(instruction.inputs.iter().copied().max().unwrap_or(0));
        if let Some(at) = self.instructions.iter().skip(first).position(|it| *it == instruction) {
            return (first + at) as Value;
        }
        if self.instructions.len() == MOST_INSTRUCTIONS {
            self.overflowed = true;
            return 0;
        }
        self.instructions.push(instruction);
        self.instructions.len() as Value - 1
    }

    pub fn read(&mut self, input: Input, inputs: &[Value]) -> Value {
        self.push(Op::Input(input), inputs)
    }

    pub fn constant(&mut self, value: impl Into<Vec4>) -> Value {
        self.push(Op::Constant(value.into().into()), &[])
    }

    pub fn number(&mut self, number: f32) -> Value {
        self.constant([number; 4])
    }

    pub fn instruction(&self, value: Value) -> &Instruction {
        &self.instructions[usize::from(value)]
    }

    pub fn known(&self, value: Value) -> Option<Vec4> {
        match self.instruction(value).op {
            Op::Constant(known) => Some(known.into()),
            _ => None,
        }
    }

    /// Whether the first three floats are all known to be `number`.
    pub fn is(&self, value: Value, number: f32) -> bool {
        self.known(value).is_some_and(|known| known.truncate() == glam::Vec3::splat(number))
    }

    pub fn apply(&mut self, operator: Operator, a: Value, b: Value) -> Value {
        self.push(Op::Arithmetic(operator), &[a, b])
    }

    pub fn apply_to(&mut self, operator: Operator, a: Value, b: impl Into<Vec4>) -> Value {
        let b = self.constant(b);
        self.apply(operator, a, b)
    }

    pub fn mix(&mut self, a: Value, b: Value, share: Value) -> Value {
        self.push(Op::Mix, &[a, b, share])
    }

    pub fn channel(&mut self, value: Value, channel: u8) -> Value {
        self.push(Op::Channel(channel), &[value])
    }

    pub fn combine(&mut self, x: Value, y: Value, z: Value) -> Value {
        self.push(Op::Combine, &[x, y, z])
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
        if is_or_negates(&self.instructions, value, is_flag) {
            return value;
        }
        let floored = self.floored(value);
        self.apply_to(Operator::Minimum, floored, Vec4::ONE)
    }

    /// The operand that an instruction leaves unchanged, if any, as in `x + 0`. The fourth float of
    /// a calculated value is never read, so it need not match.
    fn identity(&self, Instruction { op, inputs }: &Instruction) -> Option<Value> {
        use Operator::{Add, Divide, Multiply, Subtract};
        match (op, &inputs[..]) {
            (Op::Arithmetic(Add | Subtract), &[a, b]) if self.is(b, 0.0) => Some(a),
            (Op::Arithmetic(Multiply | Divide), &[a, b]) if self.is(b, 1.0) => Some(a),
            (Op::Arithmetic(Multiply), &[a, b]) if self.is(a, 1.0) || self.is(b, 0.0) => Some(b),
            (Op::Mix, &[a, b, share]) if a == b || self.is(share, 0.0) => Some(a),
            (Op::Mix, &[_, b, share]) if self.is(share, 1.0) => Some(b),
            (Op::Mix, &[a, b, share]) if self.is(a, 0.0) && self.is(b, 1.0) => Some(share),
            _ => None,
        }
    }

    fn fold(&self, op: &Op, inputs: &[Value]) -> Option<Vec4> {
        let known: Option<Vec<Vec4>> = inputs.iter().map(|value| self.known(*value)).collect();
        op.evaluate(&known?).map(storable)
    }
}

/// A value within what an archive may hold.
pub fn storable(value: Vec4) -> Vec4 {
    value.map(|part| if part.is_nan() { 0.0 } else { part.clamp(-LARGEST, LARGEST) })
}

/// The result of each instruction on a floor, where all that it reads is one half.
pub fn typical_values(instructions: &[Instruction]) -> Vec<Vec4> {
    program::evaluate(instructions, |input, _| match input {
        Input::Normal => Vec4::new(0.0, 0.0, 1.0, 1.0),
        _ => Vec4::new(0.5, 0.5, 0.5, 1.0),
    })
}

/// Whether an alpha is drawn as 0 or 1, as it is when Math nodes clip it by comparing or rounding.
pub fn is_all_or_nothing(instructions: &[Instruction], value: Value) -> bool {
    is_or_negates(instructions, value, |op| is_flag(op) || *op == Op::Function(Function::Floor))
}

/// Whether its result is only ever 0 or 1.
fn is_flag(op: &Op) -> bool {
    match op {
        Op::Input(input) => input.is_flag(),
        op => *op == Op::Arithmetic(Operator::Less),
    }
}

/// Whether `value` is the result of an op of that `kind`, or one minus such a result.
fn is_or_negates(instructions: &[Instruction], value: Value, kind: fn(&Op) -> bool) -> bool {
    let op_of = |value: Value| &instructions[usize::from(value)].op;
    match &instructions[usize::from(value)] {
        Instruction { op: Op::Arithmetic(Operator::Subtract), inputs } => {
            *op_of(inputs[0]) == Op::Constant([1.0; 4]) && kind(op_of(inputs[1]))
        }
        Instruction { op, .. } => kind(op),
    }
}
