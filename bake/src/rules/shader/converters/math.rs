//! The operations of the Math node, which Vector Math applies to each part of a vector.

use std::f32::consts::PI;

use glam::Vec4;
use schemas::material::Operator::{Add, Divide, Less, Maximum, Minimum, Multiply, Power, Subtract};
use schemas::program::{Function, Op, Value};

use super::{Builder, Evaluator};

/// The least difference that Compare allows, in EEVEE's shaders.
const SHADER_EPSILON: f32 = 1e-5;

pub fn calculate(
    program: &mut Builder,
    operation: &str,
    [a, b, c]: [Value; 3],
    evaluator: Evaluator,
) -> Option<Value> {
    Some(match operation {
        "ADD" => program.apply(Add, a, b),
        "SUBTRACT" => program.apply(Subtract, a, b),
        "MULTIPLY" => program.apply(Multiply, a, b),
        "DIVIDE" => program.apply(Divide, a, b),
        "MULTIPLY_ADD" => program.multiply_add(a, b, c),
        "POWER" => power(program, a, b, evaluator),
        "LOGARITHM" => {
            let [of_value, of_base] = [a, b].map(|each| program.call(Function::Logarithm, each));
            program.apply(Divide, of_value, of_base)
        }
        "SQRT" => program.square_root(a),
        "INVERSE_SQRT" => program.apply_to(Power, a, [-0.5; 4]),
        "ABSOLUTE" => program.absolute(a),
        "EXPONENT" => program.exponential(a),
        "MINIMUM" => program.apply(Minimum, a, b),
        "MAXIMUM" => program.apply(Maximum, a, b),
        "LESS_THAN" => program.apply(Less, a, b),
        "GREATER_THAN" => program.apply(Less, b, a),
        "SIGN" => program.sign(a),
        "COMPARE" => compare(program, [a, b], c, evaluator),
        "SMOOTH_MIN" | "SMOOTH_MAX" => {
            let bulge = smoothing(program, [a, b], c);
            let (pick, away) =
                if operation == "SMOOTH_MIN" { (Minimum, Subtract) } else { (Maximum, Add) };
            let picked = program.apply(pick, a, b);
            program.apply(away, picked, bulge)
        }
        "RADIANS" => program.times(a, PI / 180.0),
        "DEGREES" => program.times(a, 180.0 / PI),
        _ => {
            return rounding(program, operation, [a, b, c])
                .or_else(|| trigonometry(program, operation, [a, b], evaluator));
        }
    })
}

fn rounding(program: &mut Builder, operation: &str, [a, b, c]: [Value; 3]) -> Option<Value> {
    Some(match operation {
        "FLOOR" => program.round_down(a),
        "ROUND" => {
            let raised = program.plus(a, 0.5);
            program.round_down(raised)
        }
        "CEIL" => {
            let opposite = program.negated(a);
            let whole = program.round_down(opposite);
            program.negated(whole)
        }
        "TRUNC" => truncate(program, a),
        "FRACT" | "FRACTION" => program.fraction(a),
        "SNAP" => snap(program, a, b),
        "MODULO" => {
            let quotient = program.apply(Divide, a, b);
            let whole = truncate(program, quotient);
            let multiple = program.apply(Multiply, whole, b);
            let remainder = program.apply(Subtract, a, multiple);
            let is_defined = program.is_nonzero(b);
            program.apply(Multiply, remainder, is_defined)
        }
        "FLOORED_MODULO" => floored_modulo(program, a, b),
        "WRAP" => {
            let past = program.apply(Subtract, a, c);
            let span = program.apply(Subtract, b, c);
            let remainder = floored_modulo(program, past, span);
            program.apply(Add, remainder, c)
        }
        "PINGPONG" => {
            let past = program.apply(Subtract, a, b);
            let period = program.times(b, 2.0);
            let phase = floored_modulo(program, past, period);
            program.absolute_difference(phase, b)
        }
        _ => return None,
    })
}

fn trigonometry(
    program: &mut Builder,
    operation: &str,
    [a, b]: [Value; 2],
    evaluator: Evaluator,
) -> Option<Value> {
    Some(match operation {
        "SINE" => program.call(Function::Sine, a),
        "COSINE" => program.call(Function::Cosine, a),
        "TANGENT" => {
            let sine = program.call(Function::Sine, a);
            let cosine = program.call(Function::Cosine, a);
            program.apply(Divide, sine, cosine)
        }
        "ARCSINE" | "ARCCOSINE" => {
            let square = program.apply(Multiply, a, a);
            let rest = program.one_minus(square);
            let other = program.square_root(rest);
            let sides = if operation == "ARCSINE" { [a, other] } else { [other, a] };
            let angle = program.push(Op::Function(Function::Arctangent), &sides);
            if evaluator == Evaluator::Folding {
                return Some(angle);
            }
            // Beyond -1 and 1, folding gives the nearest angle, and a shader gives zero.
            let is_beyond = program.is_negative(rest);
            let is_defined = program.one_minus(is_beyond);
            program.apply(Multiply, angle, is_defined)
        }
        "ARCTANGENT" => {
            let one = program.number(1.0);
            program.push(Op::Function(Function::Arctangent), &[a, one])
        }
        "ARCTAN2" => program.push(Op::Function(Function::Arctangent), &[a, b]),
        "SINH" | "COSH" => {
            let opposite = program.negated(a);
            let [rising, falling] = [a, opposite].map(|each| program.exponential(each));
            let join = if operation == "SINH" { Subtract } else { Add };
            let double = program.apply(join, rising, falling);
            program.times(double, 0.5)
        }
        "TANH" => {
            let double = program.times(a, 2.0);
            let share = logistic(program, double);
            let span = program.times(share, 2.0);
            program.plus(span, -1.0)
        }
        _ => return None,
    })
}

/// The curve 1 / (1 + e^-x).
pub fn logistic(program: &mut Builder, value: Value) -> Value {
    let opposite = program.negated(value);
    let falling = program.exponential(opposite);
    let divisor = program.plus(falling, 1.0);
    let one = program.number(1.0);
    program.apply(Divide, one, divisor)
}

fn compare(program: &mut Builder, [a, b]: [Value; 2], most: Value, evaluator: Evaluator) -> Value {
    let epsilon = if evaluator == Evaluator::Folding { f32::EPSILON } else { SHADER_EPSILON };
    let allowed = program.apply_to(Maximum, most, [epsilon; 4]);
    let difference = program.absolute_difference(a, b);
    let differs = program.apply(Less, allowed, difference);
    program.one_minus(differs)
}

/// How far a cubic smooth minimum or maximum lies from the sharp one.
fn smoothing(program: &mut Builder, [a, b]: [Value; 2], distance: Value) -> Value {
    let difference = program.absolute_difference(a, b);
    let overlap = program.apply(Subtract, distance, difference);
    let overlap = program.floored(overlap);
    let share = program.apply(Divide, overlap, distance);
    let square = program.apply(Multiply, share, share);
    let cubic = program.apply(Multiply, square, overlap);
    program.times(cubic, 1.0 / 6.0)
}

fn truncate(program: &mut Builder, value: Value) -> Value {
    let size = program.absolute(value);
    let whole = program.round_down(size);
    let sign = program.sign(value);
    program.apply(Multiply, whole, sign)
}

fn snap(program: &mut Builder, value: Value, increment: Value) -> Value {
    let quotient = program.apply(Divide, value, increment);
    let whole = program.round_down(quotient);
    program.apply(Multiply, whole, increment)
}

/// It is zero for a divisor of zero.
fn floored_modulo(program: &mut Builder, value: Value, divisor: Value) -> Value {
    let multiple = snap(program, value, divisor);
    let remainder = program.apply(Subtract, value, multiple);
    let is_defined = program.is_nonzero(divisor);
    program.apply(Multiply, remainder, is_defined)
}

/// A negative base has only integer powers. Those are built from steps that every version of the
/// renderer draws alike.
fn power(program: &mut Builder, base: Value, exponent: Value, evaluator: Evaluator) -> Value {
    let known = program.known(exponent);
    if let Some((base, exponent)) = program.known(base).zip(known)
        && evaluator == Evaluator::Folding
    {
        // When Blender folds constants, a nearly integer exponent does not count as one.
        let undefined = base.cmplt(Vec4::ZERO) & exponent.fract().cmpne(Vec4::ZERO);
        let [base, exponent] = [Vec4::select(undefined, Vec4::ZERO, base), exponent]
            .map(|each| program.constant(each));
        return program.apply(Power, base, exponent);
    }
    let uniform = known.filter(|power| program.is(exponent, power.x));
    match uniform.map(|power| power.x.rem_euclid(2.0)) {
        Some(0.0) => {
            let size = program.absolute(base);
            program.apply(Power, size, exponent)
        }
        Some(1.0) => {
            let even = program.apply_to(Subtract, exponent, [1.0; 4]);
            let size = power(program, base, even, evaluator);
            program.apply(Multiply, size, base)
        }
        _ => program.apply(Power, base, exponent),
    }
}
