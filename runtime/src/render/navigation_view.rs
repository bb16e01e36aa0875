//! Shapes that show a level's navigation.

use std::collections::BTreeMap;

use glam::{Affine3A, Vec3};
use schemas::navigation::{Drawing, Stroke};
use schemas::render::FIXED;

use super::mesh_builder::{MeshBuilder, Shape, glowing};

/// Half the thickness of a link, in metres.
const STROKE: f32 = 0.025;

pub fn add(builder: &mut MeshBuilder, drawing: &Drawing) {
    let mut by_colour: BTreeMap<[u32; 3], Vec<[Vec3; 3]>> = BTreeMap::new();
    let mut add_quad = |[a, b, c, d]: [Vec3; 4], colour: [f32; 3]| {
        by_colour.entry(colour.map(f32::to_bits)).or_default().extend([[a, b, c], [a, c, d]]);
    };
    for (corners, colour) in &drawing.quads {
        add_quad(*corners, *colour);
    }
    // Two ribbons across each other can be seen from every side.
    for Stroke { points, colour } in &drawing.strokes {
        for (from, to) in points.iter().zip(&points[1..]) {
            let Some(along) = (*to - *from).try_normalize() else { continue };
            for side in <[Vec3; 2]>::from(along.any_orthonormal_pair()).map(|side| side * STROKE) {
                add_quad([*from - side, *to - side, *to + side, *from + side], *colour);
            }
        }
    }
    for (colour, triangles) in by_colour {
        let material = glowing(colour.map(f32::from_bits));
        builder.add(&Shape::faceted(triangles), material, [(Affine3A::IDENTITY, FIXED)]);
    }
}
