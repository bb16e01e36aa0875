//! What a bake writes and the game reads: the archives and the manifest that names them.
//!
//! This is the only code that writes, opens and checks them. Coordinates are Blender's throughout:
//! metres, Z up. `docs/formats.md` describes the bytes.

#[cfg(target_endian = "big")]
compile_error!("archives are read in place, and they are little-endian");

pub mod archive;
mod arena;
mod assemble;
pub mod bounds;
pub mod bvh;
mod check;
pub mod collision;
mod compat;
#[doc(hidden)]
pub mod delta;
pub mod dummy;
#[doc(hidden)]
pub mod emitter;
pub mod flat;
pub mod folder;
pub mod hierarchy;
#[doc(hidden)]
pub mod light;
pub mod lighting;
#[doc(hidden)]
pub mod live;
pub mod logic;
pub mod manifest;
pub mod material;
pub mod model;
#[doc(hidden)]
pub mod motion;
#[doc(hidden)]
pub mod navigation;
pub mod player;
#[doc(hidden)]
pub mod products;
#[doc(hidden)]
pub mod program;
pub mod render;
#[doc(hidden)]
pub mod rgb9e5;
#[doc(hidden)]
pub mod rig;
#[doc(hidden)]
pub mod sections;
#[doc(hidden)]
pub mod sets;
pub mod text;
#[doc(hidden)]
pub mod tuning;
pub mod world;

pub use archive::{Archive, ArchiveError, Hash};
pub use bounds::Bounds;
#[doc(hidden)]
pub use check::LARGEST;
pub use flat::Flat;
pub use folder::{Folder, FolderError};
pub use manifest::Manifest;

/// An affine transform, as its three axes and then its translation.
pub type Transform = [f32; 12];
