//! Keyframed motion: numbers that change with time, and the transforms that they make.
//!
//! The bake, the tick and the renderer all evaluate it with this code, which is exact on every
//! machine.

mod carrier;
mod graph;
mod start;
mod tracks;

pub use carrier::Carrier;
pub use graph::{ArchivedGraph, Clocks, Graph, GraphView, Keyed, Node, Pose, SCENE_CLOCK};
pub use start::AtStart;
pub use tracks::{ArchivedTracks, Channels, Sampled, Time, Tracks, TracksView};
