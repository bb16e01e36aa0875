//! A plain description of one frame: all that the renderer is told.

use glam::{Affine3A, Mat3, Quat, Vec2, Vec3};
use schemas::dummy::PARTS;

use super::props::Prop;

/// The pose of each of a dummy's parts.
pub type Figure = [Affine3A; PARTS.len()];

#[derive(Clone, Debug, Default)]
pub struct Frame {
    pub camera: Camera,
    pub shading: Shading,
    /// The time, which animates the water's ripples.
    pub seconds: f32,
    /// The pose of each carrier: a body, mover or pickup that instances follow. `None` hides them.
    pub carriers: Vec<Option<Affine3A>>,
    pub figures: Vec<Figure>,
    pub props: Vec<(Prop, Affine3A)>,
    pub underwater: Option<Underwater>,
    /// Drawn last, in order.
    pub overlay: Vec<OverlayItem>,
}

#[derive(Clone, Copy, Debug)]
pub struct Camera {
    pub eye: Vec3,
    /// It looks along its own -Z with +Y up, as Blender's does.
    pub rotation: Quat,
    /// Vertical, in radians.
    pub fov: f32,
}

impl Default for Camera {
    fn default() -> Self {
        Self::facing(Vec3::ZERO, Vec3::Y, 1.2)
    }
}

impl Camera {
    /// A camera with no roll. Looking straight down, +Y is at the top, as in Blender's top view.
    pub fn facing(eye: Vec3, forward: Vec3, fov: f32) -> Self {
        let back = -forward.normalize_or(Vec3::Y);
        let right = Vec3::Z.cross(back).normalize_or(Vec3::X);
        Self {
            eye,
            rotation: Quat::from_mat3(&Mat3::from_cols(right, back.cross(right), back)),
            fov,
        }
    }

    pub fn forward(&self) -> Vec3 {
        self.rotation * Vec3::NEG_Z
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Shading {
    #[default]
    Lit,
    /// Base colour alone: no light, fog or view transform.
    Albedo,
}

#[derive(Clone, Copy, Debug)]
pub struct Underwater {
    /// Which of the world's volumes holds the eye.
    pub volume: usize,
    /// The height of its surface.
    pub surface: f32,
}

/// A 2D element over the picture. Positions are in pixels from the top left, and colours are sRGB
/// with alpha.
#[derive(Clone, Debug, PartialEq)]
pub enum OverlayItem {
    Box {
        min: Vec2,
        max: Vec2,
        radius: f32,
        colour: [f32; 4],
    },
    /// Text that wraps within `min` and `max`. `anchor` aligns it in that box, from 0 to 1.
    Text {
        min: Vec2,
        max: Vec2,
        anchor: Vec2,
        size: f32,
        colour: [f32; 4],
        text: String,
    },
}
