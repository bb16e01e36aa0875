//! What came of stepping one group through a tick.

use glam::Vec3;

use super::BodyState;
use crate::sim::{EntityId, Event};

/// The cosine between two pushes below which they oppose each other.
const OPPOSED: f32 = -0.05;

#[derive(Default)]
pub struct Outcome {
    pub bodies: Vec<BodyState>,
    pub impacts: Vec<Impact>,
    /// Whether a body was pressed too far into something.
    pub is_squeezed: bool,
    /// Whether a body went into the scenery between two looks at it.
    pub has_sunk: bool,
    /// The movers in motion that came near.
    pub met_movers: Vec<usize>,
    /// Those of them that passed over a body's centre.
    pub overrunning_movers: Vec<usize>,
    /// Where scenery pushed on a body, if any mover came near.
    pub pushes: Vec<SceneryPush>,
    /// The map's joints that have broken.
    pub broken: Vec<usize>,
}

pub struct Impact {
    pub between: [EntityId; 2],
    pub at: Vec3,
    /// The closing speed, in metres a second.
    pub speed: f32,
}

pub struct SceneryPush {
    /// `None` for scenery that stands still.
    pub mover: Option<usize>,
    pub way: Vec3,
}

impl Outcome {
    /// Whether any mover did work on the bodies.
    pub fn is_driven(&self) -> bool {
        !self.overrunning_movers.is_empty() || self.pushes.iter().any(|push| push.mover.is_some())
    }

    /// The movers that squeeze a body against other scenery. A load that is only carried, or only
    /// pushed along, stops none.
    pub fn blocked_movers(&self) -> Vec<usize> {
        let mut blocked = self.overrunning_movers.clone();
        for push in self.pushes.iter().filter(|_| self.is_squeezed) {
            let opposes = |other: &SceneryPush| {
                other.mover != push.mover && other.way.dot(push.way) < OPPOSED
            };
            if let Some(mover) = push.mover
                && !blocked.contains(&mover)
                && self.pushes.iter().any(opposes)
            {
                blocked.push(mover);
            }
        }
        blocked
    }

    /// The hardest impact of each pair.
    pub fn events(&mut self) -> impl Iterator<Item = Event> {
        self.impacts.sort_by(|a, b| a.between.cmp(&b.between).then(b.speed.total_cmp(&a.speed)));
        self.impacts.dedup_by_key(|impact| impact.between);
        self.impacts.drain(..).map(|Impact { between, at, speed }| Event::Contact {
            between,
            at,
            speed,
        })
    }
}
