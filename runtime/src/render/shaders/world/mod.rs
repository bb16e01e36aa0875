//! The snippets for the World.

use super::{FRAME, Snippet, snippet};

pub static WORLD: Snippet = snippet!("world.wgsl", [&FRAME]);
pub static SKY: Snippet = snippet!("sky.wgsl", [&WORLD]);
