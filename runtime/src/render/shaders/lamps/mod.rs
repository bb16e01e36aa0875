//! The snippets for suns, lamps and their shadows.

use super::{COMMON, FRAME, Snippet, snippet};

static WIDE: Snippet = snippet!("wide.wgsl", [&COMMON, &FRAME]);
static SOURCE: Snippet = snippet!("source.wgsl", [&WIDE]);
static SHADOW: Snippet = snippet!("shadow.wgsl", [&COMMON, &FRAME]);
pub static DIRECT: Snippet = snippet!("direct.wgsl", [&SOURCE, &SHADOW]);
