//! Clustered lighting: bins lamps into cells of the view frustum, so that a pixel shades only the
//! lamps that reach it.

use std::ops::RangeInclusive;

use glam::{Vec2, Vec3};
use schemas::lighting::Lamp;

use super::frame::Camera;
use super::layouts::{GRID, SLICES_PER_DOUBLING};

const CELLS: usize = GRID[0] * GRID[1] * GRID[2];

/// The cells that a lamp may light, along each axis.
pub fn cells(lamp: &Lamp, camera: &Camera, half_view: Vec2) -> Option<[RangeInclusive<usize>; 3]> {
    // A narrow cone has a much smaller bounding sphere than its range gives.
    let position = Vec3::from(lamp.position);
    let edge = lamp.cone[1];
    let radius = if edge > 0.5 { lamp.reach / (2.0 * edge) } else { lamp.reach };
    let centre = if edge > 0.5 { position + Vec3::from(lamp.direction) * radius } else { position };
    let seen = camera.rotation.inverse() * (centre - camera.eye) * Vec3::new(1.0, -1.0, -1.0);
    let near = (seen.z - radius).max(1e-3);
    let far = seen.z + radius;
    let tiles = |axis: usize| {
        let low = (seen[axis] - radius) / half_view[axis];
        let high = (seen[axis] + radius) / half_view[axis];
        let low = (low / near).min(low / far);
        let high = (high / near).max(high / far);
        let tile = |at: f32| (((at + 1.0) / 2.0 * GRID[axis] as f32) as usize).min(GRID[axis] - 1);
        (far > near && low <= 1.0 && high >= -1.0).then(|| tile(low)..=tile(high))
    };
    let slice =
        |ahead: f32| (((ahead + 1.0).log2() * SLICES_PER_DOUBLING) as usize).min(GRID[2] - 1);
    Some([tiles(0)?, tiles(1)?, slice(near)..=slice(far)])
}

/// Builds the array that `lamps/direct.wgsl` calls `clusters`, from each lamp's index and its cells.
pub fn table(lamps: &[(u32, [RangeInclusive<usize>; 3])]) -> Vec<u32> {
    let each_cell = |visit: &mut dyn FnMut(usize, u32)| {
        for (entry, [across, down, away]) in lamps {
            for row in away.clone().flat_map(|z| down.clone().map(move |y| y + GRID[1] * z)) {
                for x in across.clone() {
                    visit(x + GRID[0] * row, *entry);
                }
            }
        }
    };
    // Each cell's end is found first, and counted down to its start as it is filled.
    let mut table = vec![0; CELLS + 1];
    each_cell(&mut |cell, _| table[cell] += 1);
    let mut end = CELLS as u32 + 1;
    for count in &mut table {
        end += *count;
        *count = end;
    }
    table.resize(end as usize, 0);
    each_cell(&mut |cell, entry| {
        table[cell] -= 1;
        let at = table[cell] as usize;
        table[at] = entry;
    });
    table
}

#[cfg(test)]
mod tests {
    use schemas::lighting::Glow;

    use super::*;

    #[test]
    fn a_small_lamp_costs_only_the_cells_around_it() {
        let glow = Glow { colour: [1.0; 3], diffuse: 1.0, specular: 1.0, shadows: false };
        let lamp = |y| Lamp {
            glow,
            position: [0.0, y, 0.0],
            radius: 0.0,
            soft: true,
            reach: 1.0,
            direction: [0.0, 0.0, -1.0],
            cone: [-2.0, -3.0],
        };
        let seen = |y| cells(&lamp(y), &Camera::default(), Vec2::ONE);
        // 1 m at 19 m is 5% of half the view, and 19 to 21 m spans slices 10.8 to 11.1.
        assert_eq!(seen(20.0), Some([7..=8, 4..=4, 10..=11]));
        assert_eq!(seen(-2.0), None);
        assert_eq!(table(&[(5, seen(20.0).unwrap())])[CELLS + 1..], [5; 4]);
    }
}
