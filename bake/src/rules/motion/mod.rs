//! Keyframed motion: what each placement goes along with, and the tracks that move it.

mod export;
mod plan;
pub mod series;
mod skins;
pub mod unstored;

use std::collections::HashMap;

use export::Export;
use glam::Affine3A;
pub use plan::{Anchor, Hung};
use plan::{Clock, Plan};
use schemas::Bounds;
use schemas::logic::Role;
use schemas::motion::{Keyed, Node, Pose};
use schemas::sections::RidingSensor;
use series::Timeline;
use skins::Skins;
pub use skins::{Skinned, heaviest, weights_of};

use super::logic::Wiring;
use super::physics::Bodies;
use super::rig::Cast;
use super::{Judge, limits};
use crate::facts::motion::SeriesId;
use crate::facts::{Facts, Placement};
use crate::level::Level;

/// The most objects and bones that move, counting each instance.
const MAX_NODES: usize = 100_000;

/// Says what each placement hangs from, and gathers the two files' graphs as it is asked to.
pub struct Carriers<'a> {
    facts: &'a Facts,
    plan: Plan<'a>,
    cast: &'a Cast,
    drawn: Export,
    solid: Export,
    skins: Skins,
    /// Of all that is drawn on a node.
    reach: Bounds,
    /// Whether anything is drawn on a character.
    is_any_worn: bool,
}

impl<'a> Carriers<'a> {
    pub fn new<'j: 'a>(
        judge: &mut Judge<'j>,
        bodies: &'a Bodies,
        wiring: &'a Wiring,
        cast: &'a Cast,
    ) -> Self {
        let facts = judge.facts;
        let plan = Plan::new(judge, bodies, wiring, cast);
        limits::report_limit(judge, "objects and bones that move", plan.nodes.len(), MAX_NODES);
        limits::report_limit(judge, "animated parents in a row", plan.depth(), Node::MAX_DEPTH);
        let rate = Timeline::of(facts).rate;
        let movers = bodies.all.len();
        Self {
            facts,
            plan,
            cast,
            drawn: Export::new(rate, movers, movers + wiring.logic.movers.len()),
            solid: Export::new(rate, 0, 0),
            skins: Skins::default(),
            reach: Bounds::EMPTY,
            is_any_worn: false,
        }
    }

    pub fn is_too_large(&self) -> bool {
        self.plan.nodes.len() > MAX_NODES || self.plan.depth() > Node::MAX_DEPTH
    }

    pub fn of(&self, placement: &Placement) -> Hung {
        self.plan.of_placement(placement)
    }

    /// That of one of the facts' nodes.
    pub fn of_node(&self, node: usize) -> Hung {
        self.plan.hung[node]
    }

    /// The number of a carrier in the render file, for something with these bounds on it.
    pub fn drawn(&mut self, anchor: Anchor, bounds: Bounds) -> u32 {
        if matches!(anchor, Anchor::Node(_)) && !bounds.is_empty() {
            self.reach = self.reach.join(self.plan.reach(anchor, bounds).unwrap_or(Bounds::EMPTY));
        }
        self.is_any_worn |= matches!(anchor, Anchor::Bone { .. });
        self.drawn.carrier(&self.plan, anchor)
    }

    /// The number of a carrier in the world file. `None` if what is on it does not collide.
    pub fn solid(&mut self, anchor: Anchor) -> Option<u32> {
        let is_solid = matches!(self.plan.root(anchor), Anchor::Fixed | Anchor::Mover(_));
        is_solid.then(|| self.solid.carrier(&self.plan, anchor))
    }

    /// All that something with these bounds on a solid carrier ever passes through.
    pub fn reach(&self, anchor: Anchor, bounds: Bounds) -> Bounds {
        self.plan.reach(anchor, bounds).unwrap_or(bounds)
    }

    /// As the game starts.
    pub fn start(&self, anchor: Anchor) -> Pose {
        self.plan.start(anchor)
    }

    /// Stores numbers that follow from some series, for the object of a placement. `row` is given a
    /// way to read each series on one frame.
    pub fn keyed(
        &mut self,
        placement: Option<&Placement>,
        series: &[SeriesId],
        row: impl FnMut(&dyn Fn(SeriesId) -> &'a [f32]) -> Vec<f32>,
    ) -> Keyed {
        let node = placement.and_then(|each| self.plan.node_of(each));
        let clock: Clock = self.plan.clock(node, series);
        let sampled = Timeline::of(self.facts).derived(series, clock.frames, row);
        Keyed { channels: self.drawn.graph.tracks.add(&sampled), clock: clock.number }
    }

    /// Puts each sensor on what it rides on.
    pub fn carry_sensors(&mut self, sensors: &HashMap<u16, Placement>, level: &mut Level<'_>) {
        for (at, node) in level.setup.logic.nodes.iter_mut().enumerate() {
            let Role::Sense { volume, mover, .. } = &mut node.role else { continue };
            let Some(placement) = sensors.get(&(at as u16)) else { continue };
            let Hung { anchor, transform } = self.of(placement);
            // The volume is the placement's transform, times that of its box.
            let own = placement.transform.inverse() * Affine3A::from_cols_array(volume);
            match anchor {
                Anchor::Mover(at) => *mover = Some(at as u16),
                Anchor::Node(_)
                    if own.is_finite()
                        && let Some(carrier) = self.solid(anchor) =>
                {
                    let volume = (transform * own).to_cols_array();
                    level.kinematics.sensors.append(&[RidingSensor {
                        node: at as u32,
                        carrier,
                        volume,
                    }]);
                }
                _ => {}
            }
        }
    }

    pub fn finish(mut self, level: &mut Level<'_>) {
        let timeline = Timeline::of(self.facts);
        for socket in &self.facts.supplement.motion.sockets {
            let keyed = self.keyed(None, &[socket.value], |read| match *read(socket.value) {
                [number] => vec![number; 4],
                [x, y] => vec![x, y, 0.0, 1.0],
                [x, y, z] => vec![x, y, z, 1.0],
                ref four => four.to_vec(),
            });
            level.animation.inputs.append(&[keyed]);
        }
        level.animation.graph = self.drawn.graph;
        level.animation.frames = timeline.frames;
        level.animation.first_frame = timeline.first;
        level.animation.reach = [self.reach.min, self.reach.max];
        level.art.deformations = self.skins.all;
        level.art.deformed_extent = Some(self.skins.extent).filter(|it| !it.is_empty());
        level.kinematics.graph = self.solid.graph;
        level.is_any_worn = self.is_any_worn;
        level.rigs = self.cast.section();
    }
}
