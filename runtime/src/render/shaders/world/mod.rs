//! The snippets for the World. `Environment::declarations` switches their parts.

use super::{FRAME, Snippet, lamps, snippet};

static UNIFORMS: Snippet = snippet!("uniforms.wgsl", [&FRAME]);
static FOG: Snippet = snippet!("fog.wgsl", [&UNIFORMS]);
static WORLD: Snippet = snippet!("world.wgsl", [&FOG]);
pub static BOUNCED: Snippet = snippet!("bounced.wgsl", [&WORLD]);
pub static SKY: Snippet = snippet!("sky.wgsl", [&WORLD]);
pub static SCATTERING: Snippet = snippet!("scattering.wgsl", [&UNIFORMS, &lamps::SHADOW]);
