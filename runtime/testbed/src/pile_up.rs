//! The physics benchmark's scene: 4 cars drop onto their wheels, a row of dummies topples against
//! their ends, and a second row topples onto the first. It has 116 bodies and 104 joints.

use std::ops::Range;

use glam::{Quat, Vec3};
use rapier3d::prelude::{Pose, RevoluteJointBuilder};
use runtime::sim::{BodyKind, JointKind, Map};
use schemas::dummy::PARTS;
use schemas::world::Shape;

use crate::{body, island};

pub const TICKS: usize = 600;
pub const WHEEL_RADIUS: f32 = 0.35;
const DROP: f32 = 0.5;
/// The offset from the chassis' centre to a wheel's.
const WHEEL: Vec3 = Vec3::new(0.85, 1.25, -0.35);

pub struct PileUp {
    pub map: Map,
    /// The bodies of each car, chassis first.
    pub cars: Vec<Range<usize>>,
    /// The bodies of each dummy.
    pub dummies: Vec<Range<usize>>,
}

pub fn scene() -> PileUp {
    let mut scene =
        PileUp { map: island::bare(island::USUAL).map(), cars: Vec::new(), dummies: Vec::new() };
    for lane in 0..4 {
        let x = (lane as f32 - 1.5) * 3.0;
        scene.cars.push(add_car(&mut scene.map, Vec3::new(x, 0.0, WHEEL_RADIUS + DROP - WHEEL.z)));
        for y in [-2.9, -3.7] {
            let first = scene
                .map
                .add_dummy(Pose::from_parts(Vec3::new(x, y, 0.02), Quat::from_rotation_x(-0.45)));
            scene.dummies.push(first..first + PARTS.len());
        }
    }
    scene
}

fn add_car(map: &mut Map, at: Vec3) -> Range<usize> {
    let first = map.bodies.len();
    let corners = |half: Vec3| {
        [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)]
            .map(|(x, y)| half * Vec3::new(x, y, 1.0))
    };
    let rings = [Vec3::new(0.8, 1.9, -0.35), Vec3::new(0.8, 1.9, 0.15), Vec3::new(0.65, 0.9, 0.7)];
    let points = rings.into_iter().flat_map(corners).map(Into::into).collect();
    let part = |shape, mass, at: Vec3| BodyKind {
        rig: Some(first as u16),
        ..BodyKind::new(&body(shape, mass, at.into(), Quat::IDENTITY))
    };
    map.bodies.push(part(Shape::ConvexHull { points }, 1500.0, at));
    for hub in corners(WHEEL) {
        let joint = RevoluteJointBuilder::new(Vec3::X).local_anchor1(hub).into();
        map.joints.push(JointKind { parent: Some(first), child: map.bodies.len(), joint });
        map.bodies.push(part(Shape::Sphere { radius: WHEEL_RADIUS }, 25.0, at + hub));
    }
    first..map.bodies.len()
}
