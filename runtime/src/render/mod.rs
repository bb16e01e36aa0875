//! Draws a [`Frame`] with wgpu, into a window or with none.
//!
//! Each frame culls once for the camera and once for each shadow map, draws the shadow maps, the
//! scene in linear light, and then the view transform and the overlay.

mod art;
mod bloom;
mod bounced;
mod clusters;
mod collision_view;
mod cull;
mod display;
mod environment;
mod frame;
mod gear;
mod gpu;
mod gui;
mod impostors;
mod lamps;
mod layouts;
mod lights;
mod materials;
mod mesh_builder;
mod motion;
mod navigation_view;
mod occlusion;
mod offscreen;
mod overlay;
mod peeling;
mod planes;
mod props;
mod quality;
mod receivers;
mod reflectance;
mod refraction;
mod renderer;
mod scattering;
mod scene;
mod shaders;
mod shadows;
mod tables;
#[cfg(test)]
mod tests;
mod text;
mod views;

pub(crate) use bounced::BouncedLight;
pub use collision_view::collision_view;
pub(crate) use collision_view::whole_collision_view;
pub use frame::{Camera, Figure, Frame, OverlayItem, Shading, Underwater};
pub(crate) use gear::Gear;
pub use gpu::Gpu;
pub(crate) use gpu::OUT_OF_MEMORY;
pub(crate) use gui::{GuiPainter, GuiPicture};
pub(crate) use motion::{Carriers, Motion, RigPose};
pub use props::{MUZZLE, Prop};
pub use quality::Quality;
pub use renderer::{FrameStats, Renderer};
pub(crate) use scene::Scene;
pub(crate) use text::font_for;

#[allow(deprecated)]
pub use crate::compat::{Mark, Work};
