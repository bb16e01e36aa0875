//! Feeds any bytes to the parsers that we wrote, and on into whatever trusts their verdict.

mod mutation;
mod targets;

pub use mutation::mutate;
pub use targets::{Target, recorded_datagrams};
