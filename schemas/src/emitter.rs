//! A light before it is placed. The bake places those that stand still, and the game the rest.

use std::f32::consts::PI;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec3};

use crate::LARGEST;
use crate::lighting::{Glow, Lamp, Sun};
use crate::sections::{Influence, LampDetail, LampShape};

/// EEVEE draws no area light whose two sizes multiply to less than this, in square metres.
const LEAST_AREA: f32 = 4e-5;
/// A thinner area light is widened to this, in metres, so that the shader can tell its edges apart.
const THINNEST: f32 = 0.002;
/// A spot whose scale is even to within this share has a round cone.
const EVEN_ENOUGH: f32 = 1e-3;

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Copy, Debug, PartialEq)]
pub enum EmitterKind {
    Sun,
    Point,
    Spot,
    /// With its outline.
    Area(LampShape),
}

/// What cannot be animated.
#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Copy, Debug, PartialEq)]
pub struct Emitter {
    pub kind: EmitterKind,
    pub shadows: bool,
    pub normalize: bool,
    pub soft: bool,
}

/// What can be animated.
#[derive(Pod, Zeroable, Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Emission {
    /// An area light's is before Normalize, which depends on each placement's scale.
    pub colour: [f32; 3],
    pub diffuse: f32,
    pub specular: f32,
    pub transmission: f32,
    pub volume: f32,
    /// A lamp's radius, or half a sun's angle.
    pub size: f32,
    pub reach: f32,
    pub cone: [f32; 2],
    /// An area light's size along X and Y.
    pub sides: [f32; 2],
}

#[derive(Clone, Copy)]
pub enum Light {
    Sun(Sun, Influence),
    Lamp(Lamp, LampDetail),
}

impl Emission {
    pub const CHANNELS: usize = size_of::<Self>() / 4;
}

impl Emitter {
    /// `None` for a light that lights nothing.
    pub fn place(&self, emission: &Emission, transform: &Affine3A) -> Option<Light> {
        let Emission { colour, diffuse, specular, transmission, volume, size, reach, cone, .. } =
            *emission;
        let mut glow = Glow { colour, diffuse, specular, shadows: self.shadows };
        let influence = Influence { transmission, volume };
        let back = Vec3::from(transform.z_axis).normalize_or(Vec3::Z);
        let (shape, axes) = match self.kind {
            _ if colour == [0.0; 3] => return None,
            EmitterKind::Sun => {
                return Some(Light::Sun(
                    Sun { glow, toward: back.into(), spread: size },
                    influence,
                ));
            }
            EmitterKind::Area(shape) => {
                let (axes, gain) = self.panel(emission.sides, transform)?;
                glow.colour = bounded(Vec3::from(colour) * gain);
                (shape, axes)
            }
            EmitterKind::Spot => cone_shape(transform),
            EmitterKind::Point => (LampShape::Sphere, [Vec3::ZERO; 2]),
        };
        let detail = LampDetail { influence, shape, axes: axes.map(Vec3::into) };
        let position = transform.translation.into();
        let direction = (-back).into();
        let lamp = Lamp { glow, position, radius: size, soft: self.soft, reach, direction, cone };
        // A light that is scaled flat lights nothing.
        (reach > 0.0 && detail.has_sound_axes()).then_some(Light::Lamp(lamp, detail))
    }

    /// An area light's half axes and what its colour is multiplied by, unless it is too small to shine.
    fn panel(&self, sides: [f32; 2], transform: &Affine3A) -> Option<([Vec3; 2], f32)> {
        let edges = [transform.x_axis * sides[0], transform.y_axis * sides[1]];
        let area = edges[0].length() * edges[1].length();
        if area < LEAST_AREA || transform.z_axis.length() == 0.0 {
            return None;
        }
        let half = |edge| Vec3::clamp_length(edge, THINNEST, LampDetail::LONGEST_AXIS) / 2.0;
        let is_round = self.kind == EmitterKind::Area(LampShape::Ellipse);
        let filled = if is_round { PI / 4.0 } else { 1.0 };
        // EEVEE spreads the power over `area`, of which a sheared light has only a part.
        let sheared = edges[0].cross(edges[1]).length() / area;
        let gain = if self.normalize { sheared } else { sheared * area * filled };
        Some((edges.map(Vec3::from).map(half), gain))
    }
}

/// A colour within what an archive may hold.
pub fn bounded(colour: Vec3) -> [f32; 3] {
    colour.clamp(Vec3::splat(-LARGEST), Vec3::splat(LARGEST)).into()
}

/// How a spot's scale shapes its cone.
fn cone_shape(transform: &Affine3A) -> (LampShape, [Vec3; 2]) {
    let [x, y, z] = [transform.x_axis, transform.y_axis, transform.z_axis].map(Vec3::from);
    let axes = [x, y].map(|axis| axis * z.length() / axis.length_squared());
    let is_even = |axis: &Vec3| (axis.length() - 1.0).abs() < EVEN_ENOUGH;
    if axes.iter().all(is_even) && axes[0].dot(axes[1]).abs() < EVEN_ENOUGH {
        (LampShape::Sphere, [Vec3::ZERO; 2])
    } else {
        (LampShape::SqueezedCone, axes)
    }
}
