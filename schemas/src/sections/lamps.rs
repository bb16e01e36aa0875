//! The section that refines a render file's suns and lamps.

use glam::Vec3;

use super::{Section, Sections};
use crate::archive::Fault;
use crate::check::{self, Checked};
use crate::lighting::Lamp;

/// What the root's lights leave out, in their order. A light that is not listed has the defaults.
/// A level with this section has soft shadows, and a shadow for every lamp.
#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, Default)]
pub struct LightDetails {
    pub suns: Vec<Influence>,
    pub lamps: Vec<LampDetail>,
}

/// A light's multipliers, beside the two of its `Glow`.
#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Copy, Debug, PartialEq)]
pub struct Influence {
    /// For light that passes through a surface.
    pub transmission: f32,
    /// For light that fog scatters.
    pub volume: f32,
}

#[derive(
    rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Copy, Debug, Default, PartialEq,
)]
pub struct LampDetail {
    pub influence: Influence,
    pub shape: LampShape,
    /// Two vectors in world space, whose meaning depends on the shape.
    pub axes: [[f32; 3]; 2],
}

impl LampDetail {
    /// How far the lamp's surface reaches from its middle, along its longer axis.
    pub fn radius(&self, lamp: &Lamp) -> f32 {
        let [across, up] = self.axes.map(|axis| Vec3::from(axis).length());
        if self.shape.is_area() { across.max(up) } else { lamp.radius }
    }
}

#[derive(
    rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Copy, Debug, Default, PartialEq, Eq,
)]
pub enum LampShape {
    /// A point light or a round spot, as the root describes it.
    #[default]
    Sphere = 0,
    /// A spot that is scaled unevenly. A direction's dot products with the two axes and with the
    /// lamp's direction give the direction that is tested against its round cone.
    SqueezedCone = 1,
    /// An area light, whose axes lead from its centre to its edges. It has no cone or radius.
    Rectangle = 2,
    /// As `Rectangle`.
    Ellipse = 3,
}

impl Default for Influence {
    fn default() -> Self {
        Self { transmission: 1.0, volume: 1.0 }
    }
}

impl LampShape {
    /// The cone that holds all that is in front of a lamp. A program that knows no area lights
    /// draws one as such a spot.
    pub const HEMISPHERE: [f32; 2] = [1.0, 0.0];

    pub fn is_area(self) -> bool {
        matches!(self, Self::Rectangle | Self::Ellipse)
    }
}

impl LampDetail {
    /// The least area of the parallelogram that an area light's axes span, in square metres.
    const LEAST_SPAN: f32 = 1e-9;
    /// The most that an axis may measure along X, Y or Z.
    pub(crate) const LONGEST_AXIS: f32 = 1e5;

    /// Whether a shader can work with its axes.
    pub(crate) fn has_sound_axes(&self) -> bool {
        let [across, up] = self.axes.map(Vec3::from);
        self.axes.as_flattened().iter().all(|part| part.abs() <= Self::LONGEST_AXIS)
            && (!self.shape.is_area() || across.cross(up).length() >= Self::LEAST_SPAN)
    }
}

impl ArchivedLightDetails {
    pub fn unpack(&self) -> LightDetails {
        check::unpack(self)
    }
}

impl Section for LightDetails {
    const TAG: [u8; 4] = *b"lite";

    fn check(details: &ArchivedLightDetails) -> Checked {
        let LightDetails { suns, lamps } = details.unpack();
        for influence in suns.iter().chain(lamps.iter().map(|lamp| &lamp.influence)) {
            check::finite(&[influence.transmission, influence.volume], "a light")?;
        }
        check::require(lamps.iter().all(LampDetail::has_sound_axes), "a lamp's shape is not valid")
    }
}

/// Those of a level that is about to be written.
#[derive(Default)]
pub struct LampSections {
    pub details: LightDetails,
}

impl LampSections {
    pub fn add_to(&self, sections: &mut Sections) -> Result<(), Fault> {
        sections.add(&self.details)
    }
}

pub(super) fn check(file: &[u8]) -> Checked {
    super::check_one::<LightDetails>(file)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Archive;
    use crate::render::Render;

    #[test]
    fn an_area_light_must_be_finite_and_have_an_area() {
        let accepted = |up: [f32; 3], volume: f32| {
            let influence = Influence { transmission: 1.0, volume };
            let axes = [[1.0, 0.0, 0.0], up];
            let lamps = vec![LampDetail { influence, shape: LampShape::Ellipse, axes }];
            let mut sections = Sections::default();
            sections.add(&LightDetails { suns: Vec::new(), lamps }).unwrap();
            Archive::with_sections(&Render::default(), &sections).is_ok()
        };
        assert!(accepted([0.0, 1.0, 0.0], 1.0));
        assert!(!accepted([2.0, 0.0, 0.0], 1.0));
        assert!(!accepted([0.0, f32::NAN, 0.0], 1.0));
        assert!(!accepted([0.0, 1.0, 0.0], f32::INFINITY));
    }
}
