//! Where a level's instances are as the game starts.

use glam::Affine3A;

use super::{Carrier, Clocks, GraphView};
use crate::Archive;
use crate::render::{Instance, Render};
use crate::sections::{Animation, Deformations, Deformed};

#[derive(Clone, Copy)]
pub struct AtStart<'a> {
    pub graph: GraphView<'a>,
    pub deformed: &'a [Deformed],
    /// The pose of each.
    pub bodies: &'a [Affine3A],
}

impl Clocks for AtStart<'_> {
    fn seconds(&self) -> f64 {
        0.0
    }

    fn share(&self, _: u32) -> f32 {
        0.0
    }

    fn carrier(&self, carrier: Carrier) -> Option<Affine3A> {
        let Carrier::Simulated(at) = carrier else { return None };
        Some(self.bodies.get(at as usize).copied().unwrap_or_default())
    }
}

impl<'a> AtStart<'a> {
    pub fn of(level: &'a Archive<Render>, bodies: &'a [Affine3A]) -> Self {
        Self {
            graph: level.section::<Animation>().map(|it| it.graph.view()).unwrap_or_default(),
            deformed: level.section::<Deformations>().map_or(&[], |it| &it.placed),
            bodies,
        }
    }

    /// Its world transform. `None` if it is hidden then, or is part of a character.
    pub fn place(&self, instance: &Instance) -> Option<Affine3A> {
        let carrier = match instance.carrier.into() {
            Carrier::Fixed => return Some(instance.affine()),
            Carrier::Deformed(at) => self.deformed.get(at as usize)?.carrier.into(),
            other => other,
        };
        Some(self.graph.pose(carrier, self)?.if_shown()? * instance.affine())
    }
}
