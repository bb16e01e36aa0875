//! What moves in a frame, beyond what the released [`Frame`](super::Frame) has a field for.

use glam::Affine3A;
use schemas::motion::{Carrier, Clocks};

use super::frame::Figure;
use super::gear::Gear;

#[derive(Clone, Default)]
pub struct Motion {
    /// The time of the level's keyframes, since the game started.
    pub seconds: f64,
    /// Each mover's progress.
    pub shares: Vec<f32>,
    /// By character. One that has no rig of the level's own has no bones.
    pub characters: Vec<Option<RigPose>>,
    /// Those that are drawn with the model's rig.
    pub figures: Vec<RigPose>,
    /// By team, the figures that are drawn in its colour.
    pub teams: [Squad; 2],
    pub gear: Vec<(Gear, Affine3A)>,
}

#[derive(Clone, Default)]
pub struct Squad {
    pub figures: Vec<Figure>,
    pub rigged: Vec<RigPose>,
}

#[derive(Clone)]
pub struct RigPose {
    pub feet: Affine3A,
    pub bones: Vec<Affine3A>,
}

/// Where each carrier but a node is.
#[derive(Clone, Copy)]
pub struct Carriers<'a> {
    pub motion: &'a Motion,
    /// Those of the frame.
    pub simulated: &'a [Option<Affine3A>],
    /// For a model: the figure that it is drawn as.
    pub figure: Option<&'a RigPose>,
}

impl Clocks for Carriers<'_> {
    fn seconds(&self) -> f64 {
        self.motion.seconds
    }

    fn share(&self, mover: u32) -> f32 {
        self.motion.shares.get(mover as usize).copied().unwrap_or(0.0)
    }

    #[inline]
    fn carrier(&self, carrier: Carrier) -> Option<Affine3A> {
        match carrier {
            Carrier::Fixed => Some(Affine3A::IDENTITY),
            Carrier::Simulated(at) => *self.simulated.get(at as usize)?,
            Carrier::Bone { character, bone } => {
                let own = || self.motion.characters.get(character as usize)?.as_ref();
                let rig = self.figure.or_else(own)?;
                if bone == Carrier::FEET {
                    Some(rig.feet)
                } else {
                    rig.bones.get(bone as usize).copied()
                }
            }
            Carrier::Node(_) | Carrier::Deformed(_) => None,
        }
    }
}
