//! How fast and how strong a player is.

/// In metres a second.
pub const WALK_SPEED: f32 = 4.5;
/// In metres a second.
pub const SPRINT_SPEED: f32 = 7.5;
/// In metres a second.
pub const CROUCH_SPEED: f32 = 2.2;
/// In metres a second squared.
pub const GROUND_ACCELERATION: f32 = 45.0;
/// In metres.
pub const JUMP_HEIGHT: f32 = 1.1;

/// Speeds are in metres a second, and accelerations in metres a second squared.
#[derive(Clone, Debug)]
pub struct Movement {
    pub walk_speed: f32,
    pub sprint_speed: f32,
    pub crouch_speed: f32,
    pub swim_speed: f32,
    pub swim_sprint_speed: f32,
    /// On a ladder.
    pub climb_speed: f32,
    pub ground_acceleration: f32,
    /// The default is too weak to climb ground steeper than 45°.
    pub air_acceleration: f32,
    /// The player's own gravity, since real gravity makes a jump feel slow.
    pub gravity: f32,
    /// In metres.
    pub jump_height: f32,
    /// In newtons, shared among all the bodies that are pushed at once.
    pub push_strength: f32,
}

impl Movement {
    pub const DEFAULT: Self = Self {
        walk_speed: WALK_SPEED,
        sprint_speed: SPRINT_SPEED,
        crouch_speed: CROUCH_SPEED,
        swim_speed: 2.8,
        swim_sprint_speed: 4.2,
        climb_speed: 3.0,
        ground_acceleration: GROUND_ACCELERATION,
        air_acceleration: 9.0,
        gravity: 16.0,
        jump_height: JUMP_HEIGHT,
        push_strength: 500.0,
    };
}
