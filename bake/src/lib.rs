//! Turns Blender scenes into archives, or says exactly what to change.
//!
//! ```text
//! .blend -> blender -> facts -> rules -> level -> stages -> archives
//! ```
//!
//! [`job`] runs those in order. The `bake` command and the Python module are thin shells over it.

pub mod blender;
mod cache;
mod encoders;
pub mod facts;
pub mod finding;
mod fingerprint;
pub mod fix;
mod game_file;
pub mod import;
pub mod inputs;
pub mod inspect;
pub mod job;
mod level;
mod origins;
mod paths;
#[doc(hidden)]
pub mod playtest;
pub mod progress;
pub mod project;
#[cfg(feature = "python")]
mod python;
pub mod rules;
mod spelling;
mod stages;
mod stamp;
mod texture_source;
mod trial;
mod value;
mod version;

/// Changes whenever the code that bakes does.
const FINGERPRINT: &str = env!("BAKE_FINGERPRINT");
