//! The slow, pure functions whose results are cached: each builds one texture, mesh or collision
//! mesh from its arguments alone. None of them imports another.

pub mod collision;
pub mod mesh;
pub mod texture;
