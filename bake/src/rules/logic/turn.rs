//! How a mover turns on its way to its actuator, where either of them may be mirrored.
//!
//! A mirrored matrix has no rotation of its own: mirroring on Y is the same matrix as mirroring on
//! X and turning by 180°. The object's Scale says which of the two the designer made.

use glam::{Affine3A, Quat, Vec3, Vec4};

/// Two turns count as equal if the cosines of their halves are this near.
const TIE: f32 = 0.01;

#[derive(Clone, Copy)]
pub struct Placed {
    pub transform: Affine3A,
    /// The sign of each part of the object's own Scale.
    pub signs: Vec3,
}

fn is_mirrored(transform: Affine3A) -> bool {
    transform.matrix3.determinant() < 0.0
}

/// A mirrored transform counts as mirrored on X.
fn rotation(transform: Affine3A) -> Quat {
    let (_, rotation, _) = transform.to_scale_rotation_translation();
    Quat::from_vec4(Vec4::from(rotation).normalize_or(Vec4::W))
}

impl Placed {
    fn without_own_mirror(self) -> Affine3A {
        // Blender negates all three when it is given a mirrored matrix, which names no axis.
        let names_axes = self.signs != Vec3::NEG_ONE;
        if names_axes { self.transform * Affine3A::from_scale(self.signs) } else { self.transform }
    }
}

pub struct Turn {
    /// The mover's rotation at rest and at the end of its travel.
    pub rotations: [Quat; 2],
    /// Whether several turns fit, of which this is the least.
    pub is_guess: bool,
}

/// The cosine of half of the angle between two rotations.
fn nearness([rest, end]: [Quat; 2]) -> f32 {
    rest.dot(end).abs()
}

impl Turn {
    pub fn between(mover: Placed, actuator: Placed) -> Self {
        let certain = |rotations| Self { rotations, is_guess: false };
        let guessed = |rotations| Self { rotations, is_guess: true };
        let plain = [mover.transform, actuator.transform].map(rotation);
        let [from, to] = [mover, actuator].map(Placed::without_own_mirror);
        let stripped = [from, to].map(rotation);
        match (is_mirrored(mover.transform), is_mirrored(actuator.transform)) {
            // Two that are mirrored together move as their mirror image, whatever the axis.
            (true, true) => certain(plain),
            (false, false) if mover.signs == actuator.signs => certain(plain),
            // Two negative parts are only a half turn, which a child of the mover has as well.
            (false, false) if nearness(plain) > nearness(stripped) + TIE => guessed(plain),
            (false, false) => guessed(stripped),
            _ if is_mirrored(from) == is_mirrored(to) => certain(stripped),
            // Nothing says which axis is mirrored, as under a mirrored parent.
            _ => {
                let end = stripped[1];
                let flipped = |axis: Vec3| rotation(from * Affine3A::from_scale(1.0 - 2.0 * axis));
                let choices = Vec3::AXES.map(|axis| [flipped(axis), end]).into_iter();
                let nearest = choices.max_by(|a, b| nearness(*a).total_cmp(&nearness(*b)));
                guessed(nearest.unwrap_or([end; 2]))
            }
        }
    }

    pub fn degrees(&self) -> f32 {
        self.rotations[0].angle_between(self.rotations[1]).to_degrees()
    }
}
