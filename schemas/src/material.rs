//! A material: a few shading inputs, each the result of a short straight-line program.
//!
//! The bake reduces a node tree to these steps, and the renderer turns them into a shader.
//! Every value is four floats. A number has the same value in all four.

use crate::check::{self, Checked};

pub const MAX_STEPS: usize = 256;
pub const MAX_SAMPLERS: usize = 10;
/// Vertex attributes beyond the render UV map.
pub const MAX_EXTRAS: usize = 4;

/// The result of the step at this index, which is always an earlier one.
pub type Value = u16;

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Copy, Debug, PartialEq)]
pub enum Step {
    Constant([f32; 4]),
    /// The render UV map.
    Uv,
    /// One of the vertex's extra attributes.
    Extra(u8),
    /// The world-space position of the point being shaded.
    Position,
    /// The surface's smooth normal, in world space.
    Normal,
    /// A texture lookup: the sampler's index, and a value whose first two floats are the UV.
    Sample(u8, Value),
    Arithmetic(Operator, Value, Value),
    /// Linear interpolation from the first value to the second, with the third as the factor.
    Mix(Value, Value, Value),
    /// One float of a value, as a number.
    Channel(Value, u8),
    /// Three numbers as a vector or a colour.
    Combine(Value, Value, Value),
    /// Decodes a tangent-space normal map to a world-space normal. The inputs are the colour, the
    /// strength and the UVs.
    NormalMap(Value, Value, Value),
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    /// Division by zero gives zero.
    Divide,
    /// Zero where it is not defined: a fractional power of a negative number, or a negative
    /// power of zero.
    Power,
    Minimum,
    Maximum,
    /// One if the first input is less than the second, and otherwise zero.
    Less,
    /// The dot product of the first three floats.
    Dot,
}

impl Step {
    pub fn inputs(&mut self) -> Vec<&mut Value> {
        match self {
            Self::Constant(_) | Self::Uv | Self::Extra(_) | Self::Position | Self::Normal => vec![],
            Self::Sample(_, a) | Self::Channel(a, _) => vec![a],
            Self::Arithmetic(_, a, b) => vec![a, b],
            Self::Mix(a, b, c) | Self::Combine(a, b, c) | Self::NormalMap(a, b, c) => vec![a, b, c],
        }
    }
}

/// The steps whose results are the shading inputs. Colours are scene-linear.
#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Copy, Debug, PartialEq)]
pub struct Surface {
    pub base_colour: Value,
    pub alpha: Value,
    pub metallic: Value,
    pub roughness: Value,
    pub ior: Value,
    /// Blender's Specular IOR Level. Zero leaves a purely diffuse surface.
    pub specular: Value,
    pub emission: Value,
    pub normal: Value,
}

impl Surface {
    pub fn values(&mut self) -> [&mut Value; 8] {
        let Self { base_colour, alpha, metallic, roughness, ior, specular, emission, normal } =
            self;
        [base_colour, alpha, metallic, roughness, ior, specular, emission, normal]
    }
}

#[derive(
    rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Copy, Debug, PartialEq, Eq, Hash,
)]
pub enum Extension {
    Repeat,
    Extend,
    /// Transparent black outside the image.
    Clip,
    Mirror,
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Copy, Debug, PartialEq)]
pub struct Sampler {
    pub texture: u32,
    /// Nearest-texel filtering (Blender's Closest) instead of linear.
    pub closest: bool,
    pub extension: Extension,
}

/// How a material uses its alpha. The variants are in draw order.
#[derive(
    rkyv::Archive,
    rkyv::Serialize,
    rkyv::Deserialize,
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
)]
pub enum Coverage {
    Opaque,
    /// Alpha-tested: drawn where alpha is at least a half.
    CutOut,
    Blended,
    /// Blended, with ripples.
    Water,
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, PartialEq)]
pub struct Material {
    pub name: String,
    pub steps: Vec<Step>,
    pub surface: Surface,
    pub samplers: Vec<Sampler>,
    /// How many extra attributes its meshes carry.
    pub extras: u8,
    pub coverage: Coverage,
    pub backface_culling: bool,
    /// Whether shadow passes cull back faces, so that only faces toward a light cast shadows.
    pub shadow_culling: bool,
    /// Whether shadows take alpha into account, so that light passes where it is low.
    pub transparent_shadow: bool,
}

impl Material {
    /// An opaque material of one colour, otherwise as Blender makes a new one.
    pub fn plain(name: &str, [red, green, blue]: [f32; 3]) -> Self {
        let number = |number| Step::Constant([number; 4]);
        let colour = Step::Constant([red, green, blue, 1.0]);
        Self {
            name: name.to_owned(),
            steps: vec![colour, number(0.0), number(0.5), number(1.0), number(1.5), Step::Normal],
            surface: Surface {
                base_colour: 0,
                alpha: 3,
                metallic: 1,
                roughness: 2,
                ior: 4,
                specular: 2,
                emission: 1,
                normal: 5,
            },
            samplers: Vec::new(),
            extras: 0,
            coverage: Coverage::Opaque,
            backface_culling: false,
            shadow_culling: false,
            transparent_shadow: true,
        }
    }

    pub(crate) fn check(&self, textures: usize) -> Checked {
        let fits = self.steps.len() <= MAX_STEPS
            && self.samplers.len() <= MAX_SAMPLERS
            && usize::from(self.extras) <= MAX_EXTRAS;
        check::require(fits, "a material is too large")?;
        check::below(self.samplers.iter().map(|sampler| sampler.texture), textures, "texture")?;
        let before = |values: &[&mut Value], end| {
            check::below(values.iter().map(|value| u32::from(**value)), end, "material step")
        };
        for (at, mut step) in self.steps.iter().copied().enumerate() {
            match step {
                Step::Constant(value) => check::finite(&value, "a material"),
                Step::Extra(extra) => check::below([extra.into()], self.extras.into(), "attribute"),
                Step::Sample(at, _) => check::below([at.into()], self.samplers.len(), "sampler"),
                Step::Channel(_, channel) => check::below([channel.into()], 4, "channel"),
                _ => Ok(()),
            }?;
            before(&step.inputs(), at)?;
        }
        before(&{ self.surface }.values(), self.steps.len())
    }
}
