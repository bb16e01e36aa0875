//! The nodes that move and turn a vector: Mapping and Vector Rotate.

use schemas::material::Operator::{Add, Divide, Dot, Multiply, Subtract};
use schemas::program::{Function, Value};

use super::{Builder, Reader, Reducer, Site};

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Forward,
    Inverse,
}

impl<'a> Reducer<'a, '_> {
    pub(super) fn mapping(&mut self, site: Site<'a>, kind: &str) -> Option<Value> {
        let [vector, location, angles, scale] =
            ["Vector", "Location", "Rotation", "Scale"].map(|name| self.value(site, name));
        let program = &mut self.program;
        Some(match kind {
            // A vector has no Location input, which then reads as zero.
            "POINT" | "VECTOR" => {
                let scaled = program.apply(Multiply, vector, scale);
                let turned = by_euler(program, scaled, angles, Direction::Forward);
                program.apply(Add, turned, location)
            }
            "TEXTURE" => {
                let moved = program.apply(Subtract, vector, location);
                let turned = by_euler(program, moved, angles, Direction::Inverse);
                program.apply(Divide, turned, scale)
            }
            "NORMAL" => {
                let scaled = program.apply(Divide, vector, scale);
                let turned = by_euler(program, scaled, angles, Direction::Forward);
                program.unit_vector(turned)
            }
            _ => return None,
        })
    }

    pub(super) fn vector_rotate(
        &mut self,
        site: Site<'a>,
        settings: &mut Reader<'_>,
    ) -> Option<Value> {
        let [vector, centre, axis, angle, angles] =
            ["Vector", "Center", "Axis", "Angle", "Rotation"].map(|name| self.value(site, name));
        let way = if settings.flag("invert") { Direction::Inverse } else { Direction::Forward };
        let program = &mut self.program;
        let arm = program.apply(Subtract, vector, centre);
        let angle = if way == Direction::Inverse { program.negated(angle) } else { angle };
        let turned = match settings.text("rotation_type") {
            "EULER_XYZ" => by_euler(program, arm, angles, way),
            "AXIS_ANGLE" => about_axis(program, arm, axis, angle),
            kind => {
                let axis = ["X_AXIS", "Y_AXIS", "Z_AXIS"].iter().position(|each| *each == kind)?;
                let parts = program.channels(arm);
                let turned = about_main_axis(program, parts, axis, angle);
                program.vector_of(turned)
            }
        };
        Some(program.apply(Add, turned, centre))
    }
}

/// Turns about X, then Y, then Z.
fn by_euler(program: &mut Builder, vector: Value, angles: Value, way: Direction) -> Value {
    if program.is(angles, 0.0) {
        return vector;
    }
    // With constant angles the matrix folds, which leaves three dot products.
    let angles = program.channels(angles);
    let columns = [0, 1, 2].map(|column| {
        let start = [0, 1, 2].map(|row| program.number(f32::from(row == column)));
        (0..3).fold(start, |parts, axis| about_main_axis(program, parts, axis, angles[axis]))
    });
    let rows = match way {
        Direction::Forward => [0, 1, 2].map(|row| columns.map(|column| column[row])),
        Direction::Inverse => columns,
    };
    let parts = rows.map(|row| {
        let row = program.vector_of(row);
        program.apply(Dot, vector, row)
    });
    program.vector_of(parts)
}

fn about_main_axis(
    program: &mut Builder,
    mut parts: [Value; 3],
    axis: usize,
    angle: Value,
) -> [Value; 3] {
    let sine = program.call(Function::Sine, angle);
    let cosine = program.call(Function::Cosine, angle);
    let (next, last) = ((axis + 1) % 3, (axis + 2) % 3);
    let [next_sine, last_sine] = [next, last].map(|at| program.apply(Multiply, sine, parts[at]));
    let [next_cosine, last_cosine] =
        [next, last].map(|at| program.apply(Multiply, cosine, parts[at]));
    parts[next] = program.apply(Subtract, next_cosine, last_sine);
    parts[last] = program.apply(Add, last_cosine, next_sine);
    parts
}

/// Rodrigues' formula. An axis with no length turns nothing.
fn about_axis(program: &mut Builder, vector: Value, axis: Value, angle: Value) -> Value {
    let length = program.vector_length(axis);
    let axis = program.apply(Divide, axis, length);
    let has_length = program.is_positive(length);
    let angle = program.apply(Multiply, angle, has_length);
    let sine = program.call(Function::Sine, angle);
    let cosine = program.call(Function::Cosine, angle);

    let height = program.apply(Dot, vector, axis);
    let along = program.apply(Multiply, axis, height);
    let across = program.cross_product(axis, vector);
    let drawn_in = program.mix(along, vector, cosine);
    program.multiply_add(across, sine, drawn_in)
}
