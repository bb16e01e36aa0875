//! The Mapping node.

use glam::{EulerRot, Mat3};
use schemas::material::{Operator, Value};

use super::{Reducer, Site};

impl<'a> Reducer<'a, '_> {
    pub(super) fn mapping(&mut self, site: Site<'a>, kind: &str) -> Option<Value> {
        let [vector, location, rotation, scale] =
            ["Vector", "Location", "Rotation", "Scale"].map(|name| self.value(site, name));
        let angles = self.program.known(rotation)?;
        let turn = Mat3::from_euler(EulerRot::ZYX, angles.z, angles.y, angles.x);
        Some(match kind {
            // A vector has no Location input, which then reads as zero.
            "POINT" | "VECTOR" => {
                let scaled = self.program.apply(Operator::Multiply, vector, scale);
                let turned = self.turned(scaled, turn);
                self.program.apply(Operator::Add, turned, location)
            }
            "TEXTURE" => {
                let moved = self.program.apply(Operator::Subtract, vector, location);
                let turned = self.turned(moved, turn.transpose());
                self.program.apply(Operator::Divide, turned, scale)
            }
            _ => return None,
        })
    }

    fn turned(&mut self, vector: Value, turn: Mat3) -> Value {
        if turn == Mat3::IDENTITY {
            return vector;
        }
        let [x, y, z] = [0, 1, 2]
            .map(|row| self.program.apply_to(Operator::Dot, vector, turn.row(row).extend(0.0)));
        self.program.combine(x, y, z)
    }
}
