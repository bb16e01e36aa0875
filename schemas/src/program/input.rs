//! What a program reads from the point that is shaded, its mesh, its instance, the view and images.

use glam::{Affine3A, Vec3};

use super::{Program, Value};
use crate::check::{self, Checked};
use crate::material::Step;

/// How many values a material may read of each instance. Each takes one vertex attribute.
pub const MAX_INSTANCE_VALUES: usize = 5;

/// Positions and directions are in world space, unless a variant says otherwise.
#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, PartialEq)]
pub enum Input {
    /// The render UV map.
    Uv,
    /// One of the vertex's extra attributes.
    Extra(u8),
    /// The position of the point being shaded.
    Position,
    /// The surface's smooth normal, on the side that is seen.
    Normal,
    /// A lookup through the material's sampler of that index, at its input's first two floats.
    Sample(u8),
    /// Decodes a tangent-space normal map with each face's own tangents, as version 1 did. The
    /// inputs are the colour, the strength and the UVs.
    FaceNormalMap,

    /// The point's position in its mesh's own space, before any displacement.
    ObjectPosition,
    /// As `Normal`, before it is brought back to unit length.
    InterpolatedNormal,
    /// The face's own normal, on the side that is seen.
    TrueNormal,
    /// The tangent that the vertices hold, with the bitangent's sign as its fourth float.
    Tangent,
    /// 1 on a face that is seen from behind, and otherwise 0.
    Backfacing,
    /// The position of the instance's origin.
    Origin,
    /// One of the instance's [values](crate::sections::InstanceValues).
    Instance(u8),
    /// The unit vector from the point toward the view.
    Incoming,
    /// The point's place in the picture, from 0 to 1.
    Window,
    /// 1 while shadows are drawn, and otherwise 0.
    IsShadow,
    /// Converts its input.
    ToWorld(Space, Quantity),
    FromWorld(Space, Quantity),
    /// The fraction of light that a dielectric reflects toward the view. The inputs are a normal
    /// and the index of refraction.
    Fresnel,

    /// As `Sample`, with more work than a sampler does by itself.
    Lookup(Lookup),
    /// How many texels of that sampler's image a change of UVs spans. Only heights are asked this.
    Texels(u8),
    /// The UVs of its input.
    Project(Projection),
    /// The UVs on the faces of a box that lie across that axis. The inputs are a position and an
    /// object-space normal.
    BoxFace(u8),
    /// How much of each axis's face shows. The inputs are the blend and an object-space normal.
    BoxShares,

    /// As `FaceNormalMap`, with the tangents that the vertices hold. Only version 1's programs
    /// read its UVs.
    NormalMap,
    /// As `NormalMap`. The colour and the strength are followed by a normal, a tangent and the
    /// bitangent's sign.
    NormalMapAlong,
    /// Its first input as it is a little way off on the screen. The second is how many pixels.
    Shifted(ScreenAxis),
    /// Tilts a normal. The other inputs are how many metres the surface rises over one pixel along
    /// each [`ScreenAxis`], and a strength.
    Bump,
    /// For each float of its input, the sum of the squares of its changes over one pixel along each
    /// [`ScreenAxis`]. It is 0 where there are no pixels.
    Footprint,
    /// One of the level's [animated inputs](crate::sections::Animation::inputs). Its own input is
    /// its value on the first frame, for whatever does not follow the time.
    Keyed(u32),
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Copy, Debug, PartialEq)]
pub enum Space {
    Object,
    /// X is to the right, Y up and Z ahead.
    Camera,
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Copy, Debug, PartialEq)]
pub enum Quantity {
    Point,
    Vector,
    /// It comes out with unit length.
    Normal,
    /// As a normal, but it keeps the length that the transform gives it.
    Gradient,
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Copy, Debug, PartialEq)]
pub struct Lookup {
    pub sampler: u8,
    pub cubic: bool,
    /// The projection that its UVs come from, whose seam must not show.
    pub projection: Option<Projection>,
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Copy, Debug, PartialEq)]
pub enum Projection {
    /// Of a position, about the centre of the unit cube.
    Sphere,
    Tube,
    /// Of a direction, equirectangular.
    Panorama,
    MirrorBall,
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Copy, Debug, PartialEq)]
pub enum ScreenAxis {
    Across,
    Up,
}

/// What a value varies with. Each may also vary with those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Varies {
    Never,
    /// Where on its mesh the point is, alike for every instance.
    Mesh,
    Normal,
    /// Where the point is, which instance it is on, or where it is seen from.
    Position,
    /// Anything that an impostor cannot know.
    Otherwise,
}

impl Quantity {
    pub fn transformed(self, value: Vec3, by: &Affine3A) -> Vec3 {
        let gradient = || by.matrix3.inverse().transpose() * value;
        match self {
            Self::Point => by.transform_point3(value),
            Self::Vector => by.transform_vector3(value),
            Self::Normal => gradient().normalize_or_zero(),
            Self::Gradient => gradient(),
        }
    }
}

impl Input {
    pub fn input_count(&self) -> usize {
        match self {
            Self::Uv | Self::Extra(_) | Self::Position | Self::Normal | Self::ObjectPosition => 0,
            Self::InterpolatedNormal | Self::TrueNormal | Self::Tangent | Self::Backfacing => 0,
            Self::Origin | Self::Instance(_) | Self::Incoming | Self::Window | Self::IsShadow => 0,
            Self::Sample(_) | Self::Lookup(_) | Self::Texels(_) | Self::Project(_) => 1,
            Self::ToWorld(..) | Self::FromWorld(..) | Self::Footprint | Self::Keyed(_) => 1,
            Self::Fresnel | Self::BoxFace(_) | Self::BoxShares | Self::Shifted(_) => 2,
            Self::FaceNormalMap | Self::NormalMap | Self::Bump => 3,
            Self::NormalMapAlong => 5,
        }
    }

    pub fn cost(&self) -> u32 {
        match self {
            Self::Uv | Self::Extra(_) | Self::Position | Self::ObjectPosition | Self::Tangent => 0,
            Self::Backfacing | Self::Origin | Self::Instance(_) | Self::IsShadow => 0,
            Self::Keyed(_) => 0,
            Self::InterpolatedNormal | Self::Texels(_) | Self::Footprint => 5,
            Self::Normal | Self::Incoming | Self::BoxFace(_) | Self::Shifted(_) => 6,
            Self::Lookup(Lookup { cubic: true, .. }) => 130,
            Self::Sample(_) | Self::Window | Self::ToWorld(..) | Self::FromWorld(..) => 20,
            Self::Lookup(_) | Self::TrueNormal | Self::Fresnel => 30,
            Self::NormalMap | Self::NormalMapAlong => 35,
            Self::Project(_) | Self::BoxShares | Self::Bump => 55,
            Self::FaceNormalMap => 70,
        }
    }

    /// What it varies with, beyond its inputs.
    pub fn varies(&self) -> Varies {
        match self {
            Self::Sample(_) | Self::Lookup(_) | Self::Texels(_) | Self::Project(_) => Varies::Never,
            Self::BoxFace(_) | Self::BoxShares | Self::Shifted(_) => Varies::Never,
            Self::Uv | Self::Extra(_) | Self::ObjectPosition | Self::Backfacing => Varies::Mesh,
            Self::Normal | Self::FaceNormalMap | Self::NormalMap => Varies::Normal,
            Self::InterpolatedNormal | Self::NormalMapAlong | Self::Bump => Varies::Normal,
            Self::Position | Self::Origin | Self::Instance(_) => Varies::Position,
            Self::Incoming | Self::Window => Varies::Position,
            Self::ToWorld(Space::Camera, _) | Self::FromWorld(Space::Camera, _) => Varies::Position,
            Self::ToWorld(..) | Self::FromWorld(..) => Varies::Otherwise,
            // Fresnel depends on which side of a leaf is seen.
            Self::Fresnel | Self::TrueNormal | Self::Tangent | Self::IsShadow => Varies::Otherwise,
            Self::Footprint | Self::Keyed(_) => Varies::Otherwise,
        }
    }

    /// Whether it gives a shading normal, which an impostor has a picture of.
    pub fn bends_normal(&self) -> bool {
        matches!(self, Self::FaceNormalMap | Self::NormalMap | Self::NormalMapAlong | Self::Bump)
    }

    /// Whether it is only ever 0 or 1.
    pub fn is_flag(&self) -> bool {
        matches!(self, Self::Backfacing | Self::IsShadow)
    }

    pub fn reads_tangent(&self) -> bool {
        matches!(self, Self::Tangent | Self::NormalMap)
    }

    /// The index of the material's sampler that it reads.
    pub fn sampler_mut(&mut self) -> Option<&mut u8> {
        match self {
            Self::Sample(at) | Self::Lookup(Lookup { sampler: at, .. }) | Self::Texels(at) => {
                Some(at)
            }
            _ => None,
        }
    }

    /// The index of the extra attribute that it reads.
    pub fn extra_mut(&mut self) -> Option<&mut u8> {
        match self {
            Self::Extra(at) => Some(at),
            _ => None,
        }
    }

    /// The index of the instance's value that it reads.
    pub fn instance_value_mut(&mut self) -> Option<&mut u8> {
        match self {
            Self::Instance(at) => Some(at),
            _ => None,
        }
    }

    /// The step that version 1's programs draw in its place, if one comes near.
    pub fn nearest_step(&self, inputs: &[Value]) -> Option<Step> {
        Some(match self {
            Self::Uv => Step::Uv,
            Self::Extra(at) => Step::Extra(*at),
            Self::Position | Self::ObjectPosition => Step::Position,
            Self::Normal | Self::TrueNormal => Step::Normal,
            Self::Sample(at) | Self::Lookup(Lookup { sampler: at, .. }) => {
                Step::Sample(*at, inputs[0])
            }
            Self::FaceNormalMap | Self::NormalMap => {
                Step::NormalMap(inputs[0], inputs[1], inputs[2])
            }
            Self::Backfacing | Self::IsShadow => Step::Constant([0.0; 4]),
            _ => return None,
        })
    }

    pub(super) fn check(&self) -> Checked {
        match *self {
            Self::Instance(at) => check::below([at.into()], MAX_INSTANCE_VALUES, "instance value"),
            Self::BoxFace(axis) => check::below([axis.into()], 3, "axis"),
            _ => Ok(()),
        }
    }
}

impl Program {
    /// How many values each instance must have.
    pub fn instance_value_count(&self) -> usize {
        let count = |input: &Input| match input {
            Input::Instance(at) => usize::from(*at) + 1,
            _ => 0,
        };
        self.inputs().map(count).max().unwrap_or(0)
    }
}
