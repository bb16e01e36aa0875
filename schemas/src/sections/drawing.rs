//! The sections of render and model files. Each refines what the root already holds, so a program
//! that does not know a section falls back on the root's approximation.

use super::Section;
use crate::check::{self, Checked};
use crate::lighting::{VIEW_TABLE_SIDE, VIEW_TABLE_STOPS};
use crate::material::Material;
use crate::program::Program;
use crate::render::{Encoding, MAX_TEXTURE_SIDE, TextureLayout};

/// The program of each of the art's materials, which replaces its steps.
#[derive(rkyv::Archive, rkyv::Serialize, Clone, Debug, Default)]
pub struct Programs(pub Vec<Program>);

impl ArchivedPrograms {
    /// The program of the art's material of that index, unless it reads what that material lacks.
    pub fn of(&self, index: usize, material: &Material) -> Option<Program> {
        let program: Program = check::unpack(self.0.get(index)?);
        program.fits(material).then_some(program)
    }
}

impl Section for Programs {
    const TAG: [u8; 4] = *b"prog";

    fn check(programs: &ArchivedPrograms) -> Checked {
        programs.0.iter().try_for_each(|program| check::unpack::<Program>(program).check())
    }
}

/// Replacements for the textures whose values do not fit in eight bits.
#[derive(rkyv::Archive, rkyv::Serialize, Clone, Debug, Default)]
pub struct FloatTextures(pub Vec<FloatTexture>);

#[derive(rkyv::Archive, rkyv::Serialize, Clone, Debug)]
pub struct FloatTexture {
    /// The index of the art's texture that this replaces.
    pub texture: u32,
    pub width: u32,
    pub height: u32,
    /// Linear RGBA as 16-bit floats, with mips and rows in the order of any other texture.
    pub halves: Vec<u16>,
}

impl ArchivedFloatTexture {
    /// The layout of an RGBA8 texture of the same size, with one byte for each of `halves`.
    pub fn layout(&self) -> TextureLayout {
        let [width, height] = [self.width, self.height].map(Into::into);
        TextureLayout { width, height, encoding: Encoding::Rgba8, srgb: false }
    }

    pub fn halves(&self) -> &[u16] {
        bytemuck::cast_slice(self.halves.as_slice())
    }
}

impl Section for FloatTextures {
    const TAG: [u8; 4] = *b"ftex";

    fn check(textures: &ArchivedFloatTextures) -> Checked {
        const EXPONENT: u16 = 0x7c00;
        for texture in textures.0.iter() {
            let layout = texture.layout();
            let fits = |side| (1..=MAX_TEXTURE_SIDE).contains(&side);
            let whole = fits(layout.width)
                && fits(layout.height)
                && layout.levels().map(|(.., count)| count).sum::<usize>() == texture.halves.len();
            check::require(whole, "a float texture has the wrong size")?;
            let finite = texture.halves().iter().all(|half| half & EXPONENT != EXPONENT);
            check::require(finite, "a float texture holds a number that is not finite")?;
        }
        Ok(())
    }
}

/// The spacing of both view tables' entries, in stops.
pub const STOPS_PER_ENTRY: f32 = VIEW_TABLE_STOPS / (VIEW_TABLE_SIDE - 1) as f32;

/// The view transform over a wider range of light than the root's table covers.
#[derive(rkyv::Archive, rkyv::Serialize, Clone, Debug)]
pub struct WideViewTable {
    /// What light is multiplied by before it is looked up. It keeps white at one entry, whatever
    /// the scene's exposure.
    pub gain: f32,
    /// Laid out and spaced as the root's, with more entries along each side.
    pub entries: Vec<u32>,
}

impl WideViewTable {
    /// Entries along each side, which is enough to reach 1100 times white.
    pub const SIDE: usize = 64;
}

impl Section for WideViewTable {
    const TAG: [u8; 4] = *b"view";

    fn check(table: &ArchivedWideViewTable) -> Checked {
        let gain = f32::from(table.gain);
        check::require(gain.is_finite() && gain > 0.0, "the view transform's gain is not valid")?;
        let whole = table.entries.len() == Self::SIDE.pow(3);
        check::require(whole, "the view transform's table has the wrong size")
    }
}
