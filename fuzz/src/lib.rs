//! Feeds any bytes to the parsers that we wrote, and on into whatever trusts their verdict.

mod delta;
mod files;
mod framing;
mod joining;
mod mutation;
mod targets;

pub use mutation::mutate;
pub use targets::Target;
