//! The dummy's template: twelve capsules on joints with a person's limits.
//!
//! The bake fits models to it, and the simulation builds ragdolls from it. It stands at the
//! origin with its arms hanging, facing +Y, so its right is +X.

use glam::Vec3;

/// From the soles to the top of the head, in metres.
pub const HEIGHT: f32 = 1.81;
/// How far outside its capsule a part's visible geometry may extend, in metres.
pub const DRAWN_REACH: f32 = 0.25;

#[derive(Clone, Copy, Debug)]
pub struct Part {
    /// The value of `hulken_part` that assigns a bone to this part.
    pub name: &'static str,
    /// The ends of the capsule's axis.
    pub ends: [Vec3; 2],
    pub radius: f32,
    /// Kilograms.
    pub mass: f32,
    /// The joint to its parent. Every part but the pelvis has one.
    pub joint: Option<Joint>,
}

#[derive(Clone, Copy, Debug)]
pub struct Joint {
    /// The index of the parent part, which comes earlier in [`PARTS`].
    pub parent: usize,
    pub at: Vec3,
    /// The minimum and maximum rotation from the rest pose about X, Y and Z, in degrees. A positive
    /// rotation about X swings a hanging limb forward.
    pub limits: [[f32; 2]; 3],
}

pub const PELVIS: usize = 0;
pub const ABDOMEN: usize = 1;
pub const CHEST: usize = 2;
pub const HEAD: usize = 3;
/// Each pair is left, then right.
pub const UPPER_ARMS: [usize; 2] = [4, 6];
pub const FOREARMS: [usize; 2] = [5, 7];
pub const THIGHS: [usize; 2] = [8, 10];
pub const SHINS: [usize; 2] = [9, 11];

const LOCKED: [f32; 2] = [0.0, 0.0];
const SPINE: [[f32; 2]; 3] = [[-35.0, 15.0], [-20.0, 20.0], [-25.0, 25.0]];
const NECK: [[f32; 2]; 3] = [[-45.0, 40.0], [-30.0, 30.0], [-60.0, 60.0]];

pub const PARTS: [Part; 12] = [
    Part::new("pelvis", [[-0.06, 0.98], [0.06, 0.98]], 0.12, 11.0),
    Part::new("abdomen", [[0.0, 1.12], [0.0, 1.2]], 0.11, 8.0).on(PELVIS, [0.0, 1.06], SPINE),
    Part::new("chest", [[-0.08, 1.39], [0.08, 1.39]], 0.15, 18.0).on(ABDOMEN, [0.0, 1.26], SPINE),
    Part::new("head", [[0.0, 1.63], [0.0, 1.7]], 0.11, 5.0).on(CHEST, [0.0, 1.53], NECK),
    upper_arm("upper_arm_left", -1.0),
    forearm("forearm_left", -1.0, UPPER_ARMS[0]),
    upper_arm("upper_arm_right", 1.0),
    forearm("forearm_right", 1.0, UPPER_ARMS[1]),
    thigh("thigh_left", -1.0),
    shin("shin_left", -1.0, THIGHS[0]),
    thigh("thigh_right", 1.0),
    shin("shin_right", 1.0, THIGHS[1]),
];

const fn upper_arm(name: &'static str, side: f32) -> Part {
    let limits = [[-50.0, 120.0], sideways(side, 85.0, 10.0), [-45.0, 45.0]];
    Part::new(name, [[0.203 * side, 1.43], [0.227 * side, 1.19]], 0.05, 2.5).on(
        CHEST,
        [0.2 * side, 1.46],
        limits,
    )
}

const fn forearm(name: &'static str, side: f32, upper_arm: usize) -> Part {
    Part::new(name, [[0.232 * side, 1.13], [0.25 * side, 0.77]], 0.045, 2.0).on(
        upper_arm,
        [0.23 * side, 1.16],
        [[0.0, 140.0], LOCKED, LOCKED],
    )
}

const fn thigh(name: &'static str, side: f32) -> Part {
    let limits = [[-20.0, 110.0], sideways(side, 45.0, 15.0), [-30.0, 30.0]];
    Part::new(name, [[0.1 * side, 0.88], [0.1 * side, 0.56]], 0.075, 8.0).on(
        PELVIS,
        [0.1 * side, 0.93],
        limits,
    )
}

const fn shin(name: &'static str, side: f32, thigh: usize) -> Part {
    Part::new(name, [[0.1 * side, 0.47], [0.1 * side, 0.06]], 0.06, 4.5).on(
        thigh,
        [0.1 * side, 0.51],
        [[-140.0, 0.0], LOCKED, LOCKED],
    )
}

/// A limb's limits about Y, where a positive rotation swings a hanging limb to the left.
const fn sideways(side: f32, outward: f32, inward: f32) -> [f32; 2] {
    if side < 0.0 { [-inward, outward] } else { [-outward, inward] }
}

/// The whole template lies in the plane of X and Z.
const fn point([x, z]: [f32; 2]) -> Vec3 {
    Vec3::new(x, 0.0, z)
}

impl Part {
    const fn new(name: &'static str, ends: [[f32; 2]; 2], radius: f32, mass: f32) -> Self {
        Self { name, ends: [point(ends[0]), point(ends[1])], radius, mass, joint: None }
    }

    const fn on(self, parent: usize, at: [f32; 2], limits: [[f32; 2]; 3]) -> Self {
        Self { joint: Some(Joint { parent, at: point(at), limits }), ..self }
    }

    /// The origin of the part's own space, whose axes at rest are the template's.
    pub fn centre(&self) -> Vec3 {
        self.ends[0].midpoint(self.ends[1])
    }

    /// The signed distance from the capsule to `point`, negative inside.
    pub fn distance(&self, point: Vec3) -> f32 {
        let [start, end] = self.ends;
        let along = (point - start).dot(end - start) / start.distance_squared(end);
        point.distance(start.lerp(end, along.clamp(0.0, 1.0))) - self.radius
    }
}
