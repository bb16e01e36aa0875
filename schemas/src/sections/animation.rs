//! The section of a render file that holds all of its keyframes.

use super::Section;
use crate::check::{self, Checked};
use crate::emitter::{Emission, Emitter};
use crate::motion::{Graph, Keyed};
use crate::{Bounds, Flat, Transform};

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, Default)]
pub struct Animation {
    pub graph: Graph,
    /// The number of frames after which the scene starts again.
    pub frames: u32,
    /// Blender's number for the first of them.
    pub first_frame: i32,
    /// The lowest and the highest corner of where its meshes may ever be.
    pub reach: [[f32; 3]; 2],
    pub lights: Vec<MovingLight>,
    /// What materials read as [`Input::Keyed`](crate::program::Input::Keyed): four channels each.
    pub inputs: Flat<Keyed>,
}

/// A light that moves or changes. The root has it as it starts.
#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug)]
pub struct MovingLight {
    pub emitter: Emitter,
    /// Its index among the root's suns, or among its lamps.
    pub slot: u32,
    /// A [`Carrier`](crate::motion::Carrier).
    pub carrier: u32,
    /// Relative to the carrier.
    pub transform: Transform,
    /// The channels of an [`Emission`].
    pub emission: Keyed,
}

impl ArchivedAnimation {
    pub fn unpack(&self) -> Animation {
        check::unpack(self)
    }

    pub fn lights(&self) -> Vec<MovingLight> {
        check::unpack(&self.lights)
    }

    pub fn reach(&self) -> Bounds {
        let [min, max] = check::unpack(&self.reach);
        Bounds { min, max }
    }
}

impl Section for Animation {
    const TAG: [u8; 4] = *b"anim";
    const VERSION: u32 = 2;

    fn check(animation: &ArchivedAnimation) -> Checked {
        let graph = animation.graph.view();
        graph.check()?;
        check::finite(&[animation.reach()], "the animation's box")?;
        for light in animation.lights.iter() {
            let MovingLight { transform, emission, .. } = check::unpack(light);
            check::finite(&transform, "a light")?;
            graph.tracks.check_channels(emission.channels, Emission::CHANNELS)?;
        }
        animation.inputs.iter().try_for_each(|it| graph.tracks.check_channels(it.channels, 4))
    }
}
