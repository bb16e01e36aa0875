//! The sections of world files.

use super::Section;
use crate::check::{self, Checked};
use crate::logic::Role;
use crate::player::FASTEST_LAUNCH;

/// What an actuator does when its input rises. It is the superset of version 1's [`Role`]s that
/// only queue a change or an event. A new kind goes last, since its place is its tag on disk.
#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, PartialEq)]
pub enum Actuator {
    Hurt {
        health: u8,
    },
    Heal {
        health: u8,
    },
    Teleport {
        position: [f32; 3],
        yaw: f32,
    },
    Push {
        body: u16,
        impulse: [f32; 3],
    },
    Message {
        text: String,
    },
    /// It only counts how often its input comes on, for a Speaker to hear.
    Sound,
    /// A jump pad, which gives the players who set it off this velocity.
    Launch {
        velocity: [f32; 3],
    },
}

// Stored files rely on its size, so a kind with over 16 bytes of fields keeps them in a `Box`.
const _: () = assert!(size_of::<ArchivedActuator>() == 20 && align_of::<ArchivedActuator>() == 4);

impl Actuator {
    pub fn from_role(role: &Role) -> Option<Self> {
        match *role {
            Role::Hurt { health } => Some(Self::Hurt { health }),
            Role::Heal { health } => Some(Self::Heal { health }),
            Role::Teleport { position, yaw } => Some(Self::Teleport { position, yaw }),
            Role::Push { body, impulse } => Some(Self::Push { body, impulse }),
            Role::Message { ref text } => Some(Self::Message { text: text.clone() }),
            _ => None,
        }
    }

    /// `None` for a kind that version 1 lacks, which goes into [`Actuators`] instead.
    pub fn to_role(&self) -> Option<Role> {
        match *self {
            Self::Hurt { health } => Some(Role::Hurt { health }),
            Self::Heal { health } => Some(Role::Heal { health }),
            Self::Teleport { position, yaw } => Some(Role::Teleport { position, yaw }),
            Self::Push { body, impulse } => Some(Role::Push { body, impulse }),
            Self::Message { ref text } => Some(Role::Message { text: text.clone() }),
            Self::Sound | Self::Launch { .. } => None,
        }
    }

    fn check(&self) -> Checked {
        match self {
            Self::Teleport { position, yaw } => {
                check::finite(&[*position, [*yaw; 3]], "a teleport")
            }
            Self::Push { impulse, .. } => check::finite(impulse, "a push"),
            Self::Launch { velocity } => {
                let speed = glam::Vec3::from(*velocity).length();
                check::require(speed <= 1.01 * FASTEST_LAUNCH, "a jump pad is too strong")
            }
            Self::Hurt { .. } | Self::Heal { .. } | Self::Message { .. } | Self::Sound => Ok(()),
        }
    }
}

/// Actuators that no [`Role`] can hold, each with the index of its node. The root has
/// [`Role::Or`] there, which does nothing.
#[derive(rkyv::Archive, rkyv::Serialize, Clone, Debug, Default)]
pub struct Actuators(pub Vec<(u16, Actuator)>);

impl ArchivedActuators {
    pub fn unpack(&self) -> Vec<(u16, Actuator)> {
        check::unpack(&self.0)
    }
}

impl Section for Actuators {
    const TAG: [u8; 4] = *b"acts";

    fn version(&self) -> u32 {
        let has_pad = self.0.iter().any(|(_, each)| matches!(each, Actuator::Launch { .. }));
        if has_pad { 2 } else { 1 }
    }

    fn check(actuators: &ArchivedActuators) -> Checked {
        actuators.unpack().iter().try_for_each(|(_, actuator)| actuator.check())
    }
}
