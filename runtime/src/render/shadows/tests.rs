//! Which cubes are drawn, and when.

use std::collections::BTreeSet;

use glam::{Affine3A, Vec3};
use schemas::Bounds;
use schemas::lighting::{Glow, Lamp, MAX_LAMPS};

use super::{Coverage, Cubes};
use crate::render::art::Placed;
use crate::render::{Gpu, Quality};

/// Lamps 20 m apart along X, each of which reaches 5 m.
fn row(count: usize) -> Vec<Lamp> {
    let lamp = |at| Lamp {
        glow: Glow { colour: [1.0; 3], diffuse: 1.0, specular: 1.0, shadows: true },
        position: [20.0 * at as f32, 0.0, 0.0],
        radius: 0.0,
        soft: false,
        reach: 5.0,
        direction: [0.0, 0.0, -1.0],
        cone: [-2.0; 2],
    };
    (0..count).map(lamp).collect()
}

fn thing_at(x: f32) -> Placed {
    Placed {
        deformation: 0,
        transform: Affine3A::from_translation(Vec3::X * x),
        bounds: Bounds::around(Vec3::X * x, Vec3::ONE),
        scale: 1.0,
        mirrored: false,
    }
}

#[test]
fn a_lamps_shadows_are_drawn_again_only_when_something_moves_within_its_reach() {
    let lamps = row(3);
    let mut cubes = Cubes::new(&Gpu::headless().unwrap(), Quality::LOW, &lamps, Coverage::Nearest);
    let mut faces = |wanted: &[usize], x: f32| {
        let mut jobs = Vec::new();
        cubes.update(&lamps, wanted, [&thing_at(x)].into_iter(), &mut jobs);
        jobs.len()
    };
    assert_eq!(faces(&[0, 1, 2], 1.0), 12, "this quality keeps two cubes");
    assert_eq!(faces(&[0, 1, 2], 1.0), 0);
    assert_eq!(faces(&[0, 1, 2], 2.0), 6, "it moved by the first lamp");
    assert_eq!(faces(&[0, 1, 2], 10.0), 6, "it left");
    assert_eq!(faces(&[0, 1, 2], 11.0), 0, "it moves between the lamps");
    assert_eq!(faces(&[2, 1, 0], 11.0), 6, "the third lamp takes the first one's cube");
}

#[test]
fn the_most_lamps_each_get_a_cube_of_their_own_at_a_bounded_cost() {
    let lamps = row(MAX_LAMPS);
    let mut cubes = Cubes::new(&Gpu::headless().unwrap(), Quality::LOW, &lamps, Coverage::All);
    assert!(cubes.maps.layers.len() <= 256);
    let mut frame = |wanted: &[usize], x: f32| {
        let mut jobs = Vec::new();
        let found = cubes.update(&lamps, wanted, [&thing_at(x)].into_iter(), &mut jobs);
        let places = found.iter().flatten().map(|cube| (cube.layer, cube.corner));
        (BTreeSet::from_iter(places).len(), jobs.len() / 6)
    };
    let all = Vec::from_iter(0..MAX_LAMPS);
    assert_eq!(frame(&all[..500], -10.0).0, 500, "the first frame is complete");
    for count in 0..MAX_LAMPS / 4 {
        let (_, drawn) = frame(&all[count..count + 100], -10.0);
        assert!(drawn <= 10, "{drawn} cubes in frame {count}");
    }
    assert_eq!(frame(&all, -10.0).0, MAX_LAMPS);

    // Once all has settled, something comes to rest by a distant lamp.
    for _ in 0..20 {
        frame(&all, -10.0);
    }
    let redrawn: usize = (0..200).map(|_| frame(&all, 60_000.0).1).sum();
    assert_eq!(redrawn, 1);
}
