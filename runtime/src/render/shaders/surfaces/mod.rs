//! The snippets for how a surface scatters light.

use super::{COMMON, Snippet, snippet};

static LOBES: Snippet = snippet!("lobes.wgsl", [&COMMON]);
pub static LAYERS: Snippet = snippet!("layers.wgsl", [&LOBES]);
pub static DIELECTRIC: Snippet = snippet!("dielectric.wgsl", [&LAYERS]);
pub static TRANSMISSION: Snippet = snippet!("transmission.wgsl", [&LAYERS]);
