//! A player's input for one tick. Every field is an integer, so no value is invalid.

use std::f32::consts::TAU;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Command {
    /// A whole turn is 65536. The game adds `Player::yaw_offset`, so that a respawned player faces
    /// the way that the spawn does.
    pub yaw: u16,
    /// In the same units as `yaw`, upward from the horizontal.
    pub pitch: i16,
    /// The movement axes, on which full speed is 127.
    pub forward: i8,
    pub right: i8,
    pub buttons: Buttons,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Buttons(pub u8);

impl Buttons {
    pub const JUMP: Self = Self(1);
    pub const CROUCH: Self = Self(2);
    pub const SPRINT: Self = Self(4);
    pub const FIRE: Self = Self(8);
    pub const USE: Self = Self(16);

    /// The three highest bits choose a weapon, counted from 1.
    const WEAPON_SHIFT: u32 = 5;

    /// Also chooses the weapon with this index, which is below 7.
    #[doc(hidden)]
    pub fn choosing(self, weapon: usize) -> Self {
        Self(self.0 & ((1 << Self::WEAPON_SHIFT) - 1) | (weapon as u8 + 1) << Self::WEAPON_SHIFT)
    }

    #[doc(hidden)]
    pub fn chosen_weapon(self) -> Option<usize> {
        usize::from(self.0 >> Self::WEAPON_SHIFT).checked_sub(1)
    }

    pub fn has(self, button: Self) -> bool {
        self.0 & button.0 != 0
    }

    pub fn with(self, button: Self, held: bool) -> Self {
        Self(if held { self.0 | button.0 } else { self.0 & !button.0 })
    }
}

/// Radians as a command's angle.
pub fn angle(radians: f32) -> u16 {
    libm::roundf(radians / TAU * 65536.0) as i64 as u16
}

/// A command's angle as radians, from -π to π.
pub fn radians(angle: u16) -> f32 {
    f32::from(angle as i16) * (TAU / 65536.0)
}
