//! The snippets for suns, lamps and their shadows. `Lights::declarations` switches their parts.

use super::{COMMON, FRAME, Snippet, snippet};

static LAMP: Snippet = snippet!("lamp.wgsl", [&COMMON]);
static WIDE: Snippet = snippet!("wide.wgsl", [&COMMON, &FRAME]);
static AREA: Snippet = snippet!("area.wgsl", [&WIDE]);
static SOURCE: Snippet = snippet!("source.wgsl", [&LAMP, &WIDE, &AREA]);
static PENUMBRA: Snippet = snippet!("penumbra.wgsl", [&LAMP, &FRAME]);
static RAYS: Snippet = snippet!("rays.wgsl", [&PENUMBRA]);
pub static SHADOW: Snippet = snippet!("shadow.wgsl", [&PENUMBRA, &RAYS]);
pub static DIRECT: Snippet = snippet!("direct.wgsl", [&LAMP, &SOURCE, &SHADOW]);
