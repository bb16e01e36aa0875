//! What a tick reports beyond the released [`Event`](crate::sim::Event), whose variants are frozen.

use serde::{Deserialize, Serialize};

use crate::sim::PlayerId;

/// A `weapon` is an index into the tuning's weapons.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum News {
    /// A shot of pellets or projectiles. Whoever hears of it can work out where they go.
    Fired {
        shooter: PlayerId,
        weapon: u8,
        eye: [f32; 3],
        yaw: u16,
        pitch: i16,
        seed: u16,
    },
    /// A splash, or the end of the projectile with that serial.
    Burst {
        owner: PlayerId,
        serial: Option<u8>,
        weapon: u8,
        at: [f32; 3],
        normal: [f32; 3],
    },
    Hurt {
        victim: PlayerId,
        by: Option<PlayerId>,
        amount: u8,
        from: Option<[f32; 3]>,
    },
    Killed {
        victim: PlayerId,
        by: Option<PlayerId>,
        weapon: Option<u8>,
    },
    Took {
        player: PlayerId,
        pickup: u16,
    },
    /// A script's words, for everyone.
    Announced(String),
    /// An event of the system with this index.
    Emitted {
        system: u8,
        bytes: Vec<u8>,
    },
    /// A script or a system has been stopped, and this says which and why.
    Stopped(String),
    MatchEnded,
    TeamChat {
        speaker: PlayerId,
        text: String,
    },
}

impl News {
    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_allocvec(self).expect("it is plain data")
    }

    /// `None` if no tick could have reported it.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let news = postcard::from_bytes(bytes).ok()?;
        let places: &[[f32; 3]] = match &news {
            Self::Fired { eye, .. } => &[*eye],
            Self::Burst { at, normal, .. } => &[*at, *normal],
            Self::Hurt { from, .. } => from.as_slice(),
            _ => &[],
        };
        let is_sane = places.as_flattened().iter().all(|part| part.abs() < 1e7);
        is_sane.then_some(news)
    }
}
