//! Decides what plays each track: the timeline, an actuator, or nothing.

use schemas::motion::SCENE_CLOCK;

use super::Plan;
use crate::facts::motion::SeriesId;
use crate::rules::motion::series::Frames;

/// What plays a track.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Clock {
    /// As in [`Keyed::clock`](schemas::motion::Keyed::clock).
    pub number: u32,
    pub frames: Frames,
}

pub const LOOPED: Clock = Clock { number: SCENE_CLOCK, frames: Frames::Looped };
const STOPPED: Clock = Clock { frames: Frames::First, ..LOOPED };

impl Plan<'_> {
    /// What plays some series of one of the facts' nodes, or of a material.
    pub fn clock(&self, node: Option<usize>, series: &[SeriesId]) -> Clock {
        let nodes = &self.motion.nodes;
        let by_play = |object: usize| {
            let instances = self.played.get(&object)?;
            let instancer = node.map(|at| nodes[at].instancer);
            let is_near = |(at, _): &&(usize, usize)| Some(nodes[*at].instancer) == instancer;
            let own = instances.iter().find(|(at, _)| Some(*at) == node);
            let (_, mover) = own.or(instances.iter().find(is_near)).or(instances.first())?;
            let frames = Frames::Action(*self.motion.actions.get(&object)?);
            Some(Clock { number: *mover as u32, frames })
        };
        let changing = series.iter().filter(|each| self.timeline.changes(**each));
        let sources = Vec::from_iter(changing.flat_map(|at| &self.motion.series[*at].sources));
        let is_preview =
            |source: &&Option<usize>| source.is_some_and(|it| self.wiring.moved.contains(&it));
        let own = node.and_then(|at| nodes[at].object);
        match sources[..] {
            [] => LOOPED,
            _ if let Some(clock) =
                own.filter(|it| sources.contains(&&Some(*it))).and_then(by_play) =>
            {
                clock
            }
            _ if let Some(clock) = node.and_then(|at| self.played_with(at)) => clock,
            // It follows a mover's preview.
            _ if node.is_some() && sources.iter().all(|it| is_preview(it) && **it != own) => {
                STOPPED
            }
            [Some(first), ..] if sources.iter().all(|it| **it == Some(*first)) => {
                by_play(*first).unwrap_or(LOOPED)
            }
            _ => LOOPED,
        }
    }

    /// The clock of what one of the facts' nodes is played along with: its rig, or all of something
    /// above it.
    fn played_with(&self, node: usize) -> Option<Clock> {
        let nodes = &self.motion.nodes;
        let clock_of = |at: usize| {
            let mover = *self.wiring.played.get(&nodes[at].placement?)?;
            let frames = Frames::Action(*self.motion.actions.get(&nodes[at].object?)?);
            Some(Clock { number: mover as u32, frames })
        };
        let is_whole =
            |at: &usize| nodes[*at].object.is_some_and(|it| self.motion.played_whole.contains(&it));
        let above = std::iter::successors(nodes[node].parent, |at| nodes[*at].parent);
        let rig = nodes[node].armature.filter(|at| nodes[node].parent == Some(*at));
        rig.into_iter().chain(above.filter(is_whole)).find_map(clock_of)
    }
}
