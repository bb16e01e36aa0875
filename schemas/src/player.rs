//! A player's size, in metres. The bake checks spawns with it, and the game moves it.

pub const RADIUS: f32 = 0.35;
pub const HEIGHT: f32 = 1.8;
pub const CROUCHED_HEIGHT: f32 = 1.1;
/// From the top of the head down to the eye.
pub const BROW: f32 = 0.15;
pub const EYE_HEIGHT: f32 = HEIGHT - BROW;
/// The highest ledge that is walked onto without a jump.
pub const STEP_HEIGHT: f32 = 0.45;
/// The minimum Z of a walkable surface's normal: a slope of 45°, with a margin for rounding.
pub const WALKABLE: f32 = 0.705;
/// What a jump pad's impulse is divided by, in kilograms.
#[doc(hidden)]
pub const MASS: f32 = 60.0;
/// The most speed that a jump pad gives, in metres a second.
#[doc(hidden)]
pub const FASTEST_LAUNCH: f32 = 55.0;
