//! The view transform as 3D lookup tables, sampled from Blender over a lattice of colours.

use glam::{UVec3, Vec3};
use schemas::lighting::{VIEW_TABLE_SIDE, VIEW_TABLE_TOE};
use schemas::sections::{STOPS_PER_ENTRY, WideViewTable};

use crate::facts::Facts;

/// Both tables are empty for the Standard view transform.
#[derive(Clone, Default)]
pub struct ViewTables {
    /// The table in the archive's root, which covers a narrower range of light than `wide`.
    pub narrow: Vec<u32>,
    pub wide: Option<WideViewTable>,
}

/// The scene-linear input value of each entry along a side of the wide table.
pub fn steps() -> Vec<f32> {
    let light = |at: usize| VIEW_TABLE_TOE * ((at as f32 * STOPS_PER_ENTRY).exp2() - 1.0);
    (0..WideViewTable::SIDE).map(light).collect()
}

/// `None` if Blender's image of the lattice cannot be decoded, or has the wrong size or gain.
pub fn read(facts: &Facts) -> Option<ViewTables> {
    let Some(buffer) = facts.view_table else { return Some(ViewTables::default()) };
    // The image's rows run top to bottom, and the table's bottom to top.
    let picture = image::load_from_memory(facts.bytes(buffer)).ok()?.flipv().into_rgb16();
    let entries: Vec<u32> =
        picture.pixels().map(|pixel| packed(UVec3::from(pixel.0.map(u32::from)) >> 6)).collect();
    // Version 1's extractor reports only the narrow table.
    if entries.len() == VIEW_TABLE_SIDE.pow(3) {
        return Some(ViewTables { narrow: entries, wide: None });
    }
    let gain = facts.supplement.view_gain.unwrap_or(1.0);
    if entries.len() != WideViewTable::SIDE.pow(3) || !gain.is_finite() || gain <= 0.0 {
        return None;
    }
    let wide = WideViewTable { gain, entries };
    Some(ViewTables { narrow: narrowed(&wide), wide: Some(wide) })
}

fn packed(colour: UVec3) -> u32 {
    colour.x | colour.y << 10 | colour.z << 20
}

fn unpacked(entry: u32) -> Vec3 {
    (UVec3::new(entry, entry >> 10, entry >> 20) & 1023).as_vec3()
}

/// Resamples the wide table trilinearly at the narrow table's entries.
fn narrowed(wide: &WideViewTable) -> Vec<u32> {
    const SIDE: usize = WideViewTable::SIDE;
    // The wide entry below each narrow one, and how far past that it lies.
    let place = |light: &f32| {
        let at = (light * wide.gain / VIEW_TABLE_TOE + 1.0).log2() / STOPS_PER_ENTRY;
        let below = (at as usize).min(SIDE - 2);
        (below, (at - below as f32).min(1.0))
    };
    let places: Vec<_> = steps()[..VIEW_TABLE_SIDE].iter().map(place).collect();
    let mut narrow = Vec::with_capacity(VIEW_TABLE_SIDE.pow(3));
    for &(blue, past_blue) in &places {
        for &(green, past_green) in &places {
            for &(red, past_red) in &places {
                let entry = |at: usize| unpacked(wide.entries[at]);
                let row = |at: usize| entry(at).lerp(entry(at + 1), past_red);
                let layer = |at: usize| row(at).lerp(row(at + SIDE), past_green);
                let at = red + SIDE * (green + SIDE * blue);
                let colour = layer(at).lerp(layer(at + SIDE * SIDE), past_blue);
                narrow.push(packed(colour.round().as_uvec3()));
            }
        }
    }
    narrow
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_narrow_table_shows_the_same_light_whatever_the_gain() {
        let steps = steps();
        let side = WideViewTable::SIDE;
        for gain in [0.1, 1.0, 8.0] {
            // A linear view transform that multiplies each channel by 32.
            let shown = |at: usize| (steps[at % side] / gain * 32.0).round().min(1023.0) as u32;
            let entry = |at| UVec3::new(shown(at), shown(at / side), shown(at / side / side));
            let entries = (0..side.pow(3)).map(|at| packed(entry(at))).collect();
            let narrow = narrowed(&WideViewTable { gain, entries });

            let found = unpacked(narrow[20 + VIEW_TABLE_SIDE * (30 + VIEW_TABLE_SIDE * 40)]);
            let wanted = Vec3::new(steps[20], steps[30], steps[40]) * 32.0;
            assert!(found.abs_diff_eq(wanted, 2.5), "{found} for {wanted} at {gain}");
        }
    }
}
