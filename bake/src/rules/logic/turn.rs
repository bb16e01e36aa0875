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

/// The mover's rotation at rest and at the end of its travel.
pub fn rotations(mover: Placed, actuator: Placed) -> [Quat; 2] {
    // Two that are mirrored together move as their mirror image, whatever the axis.
    if is_mirrored(mover.transform) && is_mirrored(actuator.transform) {
        return [mover.transform, actuator.transform].map(rotation);
    }
    let [from, to] = [mover, actuator].map(Placed::without_own_mirror);
    if !is_mirrored(mover.transform) && !is_mirrored(actuator.transform) {
        // Two negative parts are only a half turn, which a child of the mover has as well.
        let [plain, stripped] =
            [[mover.transform, actuator.transform], [from, to]].map(|both| both.map(rotation));
        let nearness = |[rest, end]: [Quat; 2]| rest.dot(end).abs();
        return if nearness(plain) > nearness(stripped) + TIE { plain } else { stripped };
    } else if is_mirrored(from) == is_mirrored(to) {
        return [from, to].map(rotation);
    }
    // Nothing says which axis is mirrored, as under a mirrored parent. The least turn is meant.
    let end = rotation(to);
    let starts = Vec3::AXES.map(|axis| rotation(from * Affine3A::from_scale(1.0 - 2.0 * axis)));
    let nearest = starts.into_iter().max_by(|a, b| a.dot(end).abs().total_cmp(&b.dot(end).abs()));
    [nearest.unwrap_or(end), end]
}
