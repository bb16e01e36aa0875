//! Seeded small mazes of one storey, with a base in each of two corners.

use std::collections::BTreeSet;

use fastrand::Rng;
use glam::{IVec2, Vec2};

use crate::Builder;

/// Capture the flag, which one capture wins. Half of them have one way alone between any two cells.
pub fn maze(seed: u64) -> Builder {
    let mut random = Rng::with_seed(seed);
    let size = IVec2::new(random.i32(3..=8), random.i32(3..=8));
    let cell = 2.5 + 2.0 * random.f32();
    let mut open = passages(&mut random, size);
    for _ in 0..if random.bool() { size.x } else { 0 } {
        let from = IVec2::new(random.i32(0..size.x - 1), random.i32(0..size.y - 1));
        open.insert((from * 2 + [IVec2::X, IVec2::Y][random.usize(..2)]).into());
    }

    let far = size.as_vec2() * cell;
    let mut world = Builder::default().block([-cell, -cell, -0.5], [far.x, far.y, 0.0]);
    for from in (-1..size.x).flat_map(|x| (-1..size.y).map(move |y| IVec2::new(x, y))) {
        for way in [IVec2::X, IVec2::Y] {
            let between = from * 2 + way;
            if (from + way).min_element() >= 0 && !open.contains(&between.to_array()) {
                let middle = between.as_vec2() / 2.0 * cell;
                let half = way.perp().abs().as_vec2() * cell / 2.0 + 0.15;
                world = world
                    .block((middle - half).extend(0.0).into(), (middle + half).extend(3.0).into());
            }
        }
    }
    let [red, blue] = [Vec2::ZERO, far - cell];
    let spawns = |base: Vec2| [-0.7, 0.7].map(|x| (base + Vec2::new(x, 0.7)).extend(0.0).into());
    world
        .flags(red.extend(0.0).into(), blue.extend(0.0).into())
        .team_spawns(&spawns(red), &spawns(blue))
        .ruled(|rules| rules.score_limit = 1)
}

/// Each is the sum of its two cells.
fn passages(random: &mut Rng, size: IVec2) -> BTreeSet<[i32; 2]> {
    let mut open = BTreeSet::new();
    let mut seen = BTreeSet::from([[0, 0]]);
    let mut trail = vec![IVec2::ZERO];
    while let Some(&here) = trail.last() {
        let around = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].map(|way| here + way);
        let is_new = |it: &IVec2| {
            it.min_element() >= 0 && it.cmplt(size).all() && !seen.contains(&it.to_array())
        };
        match random.choice(Vec::from_iter(around.into_iter().filter(is_new))) {
            Some(next) => {
                open.insert((here + next).into());
                seen.insert(next.into());
                trail.push(next);
            }
            None => trail.truncate(trail.len() - 1),
        }
    }
    open
}
