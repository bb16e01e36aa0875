//! Where movers and animated meshes are at one time.
//!
//! Both are named by the number of their [`Carrier`]. That of a mover is its index.

use glam::Affine3A;
use schemas::motion::{Carrier, Clocks, GraphView, SCENE_CLOCK};

use super::{Map, TICKS_PER_SECOND};

/// What makes a carrier move: a mover's index, or this for the scene's timeline.
pub const TIMELINE: usize = SCENE_CLOCK as usize;
/// A mesh whose volume is scaled by less than this does not collide.
const FLATTEST: f32 = 1e-9;

#[derive(Clone, Copy)]
pub struct Moment<'a, S> {
    pub map: &'a Map,
    /// Since the game started.
    pub ticks: f64,
    /// Gives each mover's progress.
    pub shares: S,
}

impl<S: Fn(usize) -> f32> Clocks for Moment<'_, S> {
    fn seconds(&self) -> f64 {
        self.ticks / f64::from(TICKS_PER_SECOND)
    }

    fn share(&self, mover: u32) -> f32 {
        if (mover as usize) < self.map.owners.len() { (self.shares)(mover as usize) } else { 0.0 }
    }

    fn carrier(&self, carrier: Carrier) -> Option<Affine3A> {
        let Carrier::Simulated(mover) = carrier else { return None };
        Some(self.map.setup.logic.movers.get(mover as usize)?.shift(self.share(mover)))
    }
}

impl<S: Fn(usize) -> f32> Moment<'_, S> {
    /// A carrier's transform. A mover's is from its rest pose.
    pub fn shift(&self, carrier: usize) -> Affine3A {
        let pose = self.map.graph().pose((carrier as u32).into(), self);
        pose.map_or(Affine3A::IDENTITY, |pose| pose.transform)
    }

    /// The same, unless it is hidden or flat.
    pub fn solid_shift(&self, carrier: usize) -> Option<Affine3A> {
        let shift = self.map.graph().pose((carrier as u32).into(), self)?.if_shown()?;
        (shift.matrix3.determinant().abs() > FLATTEST).then_some(shift)
    }
}

/// Whether a carrier is an animated one, and no mover.
pub fn is_keyed(carrier: usize) -> bool {
    matches!(Carrier::from(carrier as u32), Carrier::Node(_))
}

impl Map {
    #[doc(hidden)]
    pub fn graph(&self) -> GraphView<'_> {
        self.world.kinematics().map_or_else(GraphView::default, |it| it.graph.view())
    }

    /// The movers that move a carrier, and [`TIMELINE`] if that does. One may come twice.
    #[doc(hidden)]
    pub fn drivers(&self, carrier: usize) -> Vec<usize> {
        let mut drivers = Vec::new();
        let mut hung_from = vec![carrier as u32];
        for node in self.graph().chain((carrier as u32).into()) {
            hung_from.extend([node.parent, node.follows]);
            if !node.own.channels.is_constant() {
                drivers.push(node.own.clock as usize);
            }
        }
        drivers.extend(hung_from.into_iter().map(|each| each as usize));
        drivers.retain(|driver| *driver == TIMELINE || *driver < self.owners.len());
        drivers
    }
}
