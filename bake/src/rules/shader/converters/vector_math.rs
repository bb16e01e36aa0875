//! The operations of the Vector Math node.

use schemas::material::Operator::{Add, Divide, Dot, Less, Multiply, Power, Subtract};
use schemas::program::Value;

use super::{Builder, Evaluator, math};

pub fn calculate(
    program: &mut Builder,
    operation: &str,
    [a, b, c, scale]: [Value; 4],
    evaluator: Evaluator,
) -> Option<Value> {
    Some(match operation {
        "SCALE" => program.apply(Multiply, a, scale),
        "DOT_PRODUCT" => program.apply(Dot, a, b),
        "CROSS_PRODUCT" => program.cross_product(a, b),
        "LENGTH" => program.vector_length(a),
        "DISTANCE" => {
            let difference = program.apply(Subtract, a, b);
            program.vector_length(difference)
        }
        "NORMALIZE" => program.unit_vector(a),
        "PROJECT" => project(program, a, b),
        "REFLECT" => {
            let along = project(program, a, b);
            let back = program.times(along, -2.0);
            program.apply(Add, a, back)
        }
        "REFRACT" => refract(program, a, b, scale),
        "FACEFORWARD" => {
            let alignment = program.apply(Dot, b, c);
            let faces = program.is_negative(alignment);
            let opposite = program.negated(a);
            program.mix(opposite, a, faces)
        }
        "POWER" if evaluator == Evaluator::Shader => signed_power(program, a, b),
        _ => return math::calculate(program, operation, [a, b, c], evaluator),
    })
}

fn project(program: &mut Builder, vector: Value, onto: Value) -> Value {
    let along = program.apply(Dot, vector, onto);
    let square = program.apply(Dot, onto, onto);
    let share = program.apply(Divide, along, square);
    program.apply(Multiply, onto, share)
}

/// Snell's law, for a `ratio` of the indices of refraction. Total reflection gives zero.
fn refract(program: &mut Builder, incident: Value, normal: Value, ratio: Value) -> Value {
    let normal = program.unit_vector(normal);
    let cosine = program.apply(Dot, normal, incident);
    let cosine_squared = program.apply(Multiply, cosine, cosine);
    let sine_squared = program.one_minus(cosine_squared);
    let ratio_squared = program.apply(Multiply, ratio, ratio);
    let bent_sine_squared = program.apply(Multiply, ratio_squared, sine_squared);
    let bent_cosine_squared = program.one_minus(bent_sine_squared);
    let bent_cosine = program.square_root(bent_cosine_squared);

    let depth = program.multiply_add(ratio, cosine, bent_cosine);
    let inward = program.apply(Multiply, normal, depth);
    let onward = program.apply(Multiply, incident, ratio);
    let bent = program.apply(Subtract, onward, inward);
    let reflects = program.is_negative(bent_cosine_squared);
    let passes = program.one_minus(reflects);
    program.apply(Multiply, bent, passes)
}

/// The power in EEVEE's shaders: a negative base keeps its sign unless the exponent is even.
fn signed_power(program: &mut Builder, base: Value, exponent: Value) -> Value {
    let is_uneven = match program.known(exponent) {
        Some(known) => program.constant(known.map(|each| f32::from(each % 2.0 != 0.0))),
        None => {
            // Minus one to an even power is one, and to any other it is minus one or zero.
            let minus_one = program.number(-1.0);
            let parity = program.apply(Power, minus_one, exponent);
            program.apply_to(Less, parity, [0.5; 4])
        }
    };
    let is_negative = program.is_negative(base);
    let flips = program.apply(Multiply, is_negative, is_uneven);
    let size = program.absolute(base);
    let raised = program.apply(Power, size, exponent);
    let opposite = program.negated(raised);
    program.mix(raised, opposite, flips)
}
