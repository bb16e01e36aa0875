//! The pure functions that the arithmetic operators cannot express. The renderer's
//! `nodes/functions/` has the same in WGSL.
//!
//! Each is defined for every input. The bake builds Blender's own corner cases around them.

mod hsv;

use glam::Vec4;

use crate::check::{self, Checked};

/// The most entries that one table may have.
const MAX_TABLE: usize = 1024;

/// All but the colour conversions work on each of the four floats by itself. Angles are in radians.
#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, PartialEq)]
pub enum Function {
    Floor,
    Sine,
    Cosine,
    /// The angle of the point whose Y is the first input and whose X is the second, from -π to π.
    /// It is zero at the origin.
    Arctangent,
    /// To base 2. It is zero where the input is not positive.
    Logarithm,
    /// Red, green and blue to hue, saturation and value. A hue is in turns, from red.
    RgbToHsv,
    HsvToRgb,
    /// A table whose entries lie evenly from 0 to 1, read with linear interpolation and clamped at
    /// its ends. Each float of the input reads its own column.
    Lookup(Vec<[f32; 4]>),
}

impl Function {
    pub fn input_count(&self) -> usize {
        if *self == Self::Arctangent { 2 } else { 1 }
    }

    /// How many values it adds to its material's uniform buffer.
    pub(crate) fn constant_count(&self) -> usize {
        if let Self::Lookup(table) = self { table.len() } else { 0 }
    }

    /// About how many GPU instructions it takes.
    pub fn cost(&self) -> u32 {
        match self {
            Self::Floor => 2,
            Self::Sine | Self::Cosine | Self::Logarithm => 8,
            Self::RgbToHsv | Self::HsvToRgb => 25,
            Self::Arctangent | Self::Lookup(_) => 35,
        }
    }

    pub(super) fn check(&self) -> Checked {
        let Self::Lookup(table) = self else { return Ok(()) };
        check::require((2..=MAX_TABLE).contains(&table.len()), "a table is too short or too long")?;
        check::finite(table.as_flattened(), "a table")
    }

    pub fn evaluate(&self, inputs: &[Vec4]) -> Vec4 {
        let input = inputs[0];
        match self {
            Self::Floor => input.floor(),
            Self::Sine => input.map(libm::sinf),
            Self::Cosine => input.map(libm::cosf),
            Self::Arctangent => per_float(|at| arctangent(input[at], inputs[1][at])),
            Self::Logarithm => input.map(|x| if x > 0.0 { libm::log2f(x) } else { 0.0 }),
            Self::RgbToHsv => hsv::from_rgb(input.truncate()).extend(1.0),
            Self::HsvToRgb => hsv::to_rgb(input.truncate()).extend(1.0),
            Self::Lookup(table) => per_float(|column| look_up(table, column, input[column])),
        }
    }
}

fn per_float(work: impl Fn(usize) -> f32) -> Vec4 {
    Vec4::from_array(std::array::from_fn(work))
}

fn arctangent(y: f32, x: f32) -> f32 {
    // Adding zero turns a negative zero into a plain one, whose sign GPUs do not all keep.
    libm::atan2f(y + 0.0, x + 0.0)
}

fn look_up(table: &[[f32; 4]], column: usize, along: f32) -> f32 {
    let steps = table.len() - 1;
    let place = along.clamp(0.0, 1.0) * steps as f32;
    let row = (place as usize).min(steps - 1);
    let (before, after) = (table[row][column], table[row + 1][column]);
    before + (after - before) * (place - row as f32)
}
