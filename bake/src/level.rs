//! A scene once it has been judged: plain data that the stages can build without further thought.

use std::borrow::Cow;

use glam::{Affine3A, Vec4};
use schemas::lighting::{Lighting, Sky};
use schemas::material::Material;
use schemas::render::Instance;
use schemas::sections::WideViewTable;
use schemas::world::Setup;

use crate::facts::Attribute;

pub struct Level<'a> {
    pub art: Art<'a>,
    pub solids: Vec<Solid>,
    pub lighting: Lighting,
    /// What glossy surfaces show, where that is not the sky.
    pub reflected_sky: Option<Sky>,
    pub wide_view_table: Option<WideViewTable>,
    /// Its bounds, and in a draft perhaps its spawn, wait for the collision to be built.
    pub setup: Setup,
}

#[derive(Default)]
pub struct Art<'a> {
    pub textures: Vec<TextureSource<'a>>,
    pub materials: Vec<MaterialSource>,
    pub drawn: Vec<Drawn>,
}

/// A material, and the attributes that fill its meshes' extras.
pub struct MaterialSource {
    pub material: Material,
    pub attributes: Vec<Attribute>,
    /// Its [`MaterialFlags`](schemas::sections::MaterialFlags).
    pub flags: u8,
    /// The texture whose alpha is a dithered material's. If that is crisp, it is a cut-out.
    pub cutter: Option<usize>,
}

/// Some of a geometry's triangles.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Selection {
    pub geometry: usize,
    pub triangles: Triangles,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Triangles {
    All,
    /// Those whose material slot is marked here.
    InSlots(Vec<bool>),
    Listed(Vec<u32>),
}

pub struct Drawn {
    pub selection: Selection,
    pub material: usize,
    pub casts_shadows: bool,
    pub instances: Vec<Instance>,
}

pub struct Solid {
    pub selection: Selection,
    pub transforms: Vec<Affine3A>,
    pub mover: Option<usize>,
}

/// An image, and how one material reads it.
pub struct TextureSource<'a> {
    /// Which of the report's images.
    pub image: usize,
    pub pixels: Pixels<'a>,
    pub style: TextureStyle,
    /// Whether its colours are darkened by an alpha that no node reads.
    pub darkened: bool,
}

pub enum Pixels<'a> {
    /// A file's bytes, in whatever format.
    Encoded(Cow<'a, [u8]>),
    /// RGBA floats, bottom row first.
    Raw { size: [u32; 2], values: &'a [f32] },
    /// As Blender has decoded them: RGBA with straight alpha, bottom row first.
    Bytes { size: [u32; 2], values: &'a [u8] },
    /// The same as scene-linear 16-bit floats. Blender premultiplies a file's on loading, unless
    /// its alpha is a channel of its own.
    Halves { size: [u32; 2], values: &'a [u16], is_file: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextureStyle {
    pub srgb: bool,
    pub alpha: Alpha,
    /// Pixel art, which compression would smear.
    pub exact: bool,
    /// Whether its alpha is to be cut at a half if it is crisp. Its mips then keep their coverage.
    pub cut_out: bool,
    /// With this, it holds only that value of the image, as its alpha.
    pub mask: Option<Mask>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mask {
    Channel(u8),
    Luminance,
}

/// What each of red, green and blue adds to a colour's brightness.
pub const LUMINANCE: Vec4 = Vec4::new(0.2126, 0.7152, 0.0722, 0.0);

impl Mask {
    pub fn of(self, linear: Vec4) -> f32 {
        match self {
            Self::Channel(channel) => linear[channel.into()],
            Self::Luminance => linear.dot(LUMINANCE),
        }
    }
}

/// What becomes of an image's alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Alpha {
    /// It says how much of each texel is there.
    Coverage,
    /// The same, and the texture's colours are multiplied by it.
    Premultiplied,
    /// It is a fourth channel, with no bearing on the colours.
    Channel,
    /// No node reads it, and then EEVEE darkens the colours by it.
    Darkens,
    Ignored,
}

impl Selection {
    /// The triangles of the slots that `wanted` takes, out of the `used` ones.
    pub fn of_slots(
        geometry: usize,
        used: &[bool],
        wanted: impl Fn(usize) -> bool,
    ) -> Option<Self> {
        let chosen: Vec<bool> = (0..used.len()).map(|slot| used[slot] && wanted(slot)).collect();
        chosen.contains(&true).then(|| {
            let triangles =
                if chosen == used { Triangles::All } else { Triangles::InSlots(chosen) };
            Self { geometry, triangles }
        })
    }

    pub fn triangles(&self, geometry: &crate::facts::Geometry<'_>) -> Vec<u32> {
        let all = 0..geometry.triangles.len() as u32;
        match &self.triangles {
            Triangles::All => all.collect(),
            Triangles::InSlots(slots) => {
                all.filter(|at| slots[geometry.slot_of(*at as usize, slots.len())]).collect()
            }
            Triangles::Listed(listed) => listed.clone(),
        }
    }
}
