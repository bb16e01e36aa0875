//! All that a brain is given in a tick. What it may know of the others is chosen in `perception`.

use glam::{Affine3A, Vec3};
use schemas::Bounds;
use schemas::sections::Team;

use crate::nav::Nav;
use crate::sim::{BodyKind, CollisionWorld, Footing, Map, Motion, PlayerId, State};
use crate::tuning::Tuning;

#[derive(Clone, Copy)]
pub struct Situation<'a> {
    /// With the logic's whole state.
    pub collision: CollisionWorld<'a>,
    /// With none, a brain goes in straight lines.
    pub nav: Option<Nav<'a>>,
    pub tuning: &'a Tuning,
    pub scene: &'a Scene,
}

/// What moves. It is the same for every brain of a server.
#[derive(Clone, Default)]
pub struct Scene {
    /// The players and characters that are alive.
    pub figures: Vec<Figure>,
    pub props: Vec<Prop>,
    /// Who has just fired.
    pub shooters: Vec<PlayerId>,
    /// Whether each pickup is away.
    pub taken: Vec<bool>,
}

#[derive(Clone, Copy, Debug)]
pub struct Figure {
    pub id: PlayerId,
    pub feet: Vec3,
    pub height: f32,
    pub velocity: Vec3,
    pub footing: Footing,
    pub life: u8,
    pub team: Option<Team>,
}

/// A rigid body, as a box that is turned as it is.
#[derive(Clone, Copy)]
pub struct Prop {
    /// Round that box.
    pub bounds: Bounds,
    pub half_axes: [Vec3; 3],
}

impl Prop {
    pub fn new(kind: &BodyKind, pose: &Affine3A) -> Self {
        let half = kind.bounds.size() / 2.0;
        let half_axes = [0, 1, 2].map(|at| Vec3::from(pose.matrix3.col(at)) * half[at]);
        Self { bounds: kind.bounds.transformed(pose), half_axes }
    }

    pub(super) fn upright(bounds: Bounds) -> Self {
        Self { bounds, half_axes: Vec3::AXES.map(|axis| axis * bounds.size() / 2.0) }
    }
}

impl Figure {
    pub fn chest(&self) -> Vec3 {
        self.feet + Vec3::Z * 0.65 * self.height
    }
}

impl Scene {
    pub fn of(
        map: &Map,
        state: &State,
        shooters: &[PlayerId],
        team_of: impl Fn(PlayerId) -> Option<Team>,
    ) -> Self {
        let figures = state.living().map(|(id, player)| Figure {
            id,
            feet: player.feet,
            height: player.height(),
            velocity: player.velocity,
            footing: player.footing,
            life: player.life,
            team: team_of(id),
        });
        let bodies = state.bodies.iter().zip(&map.bodies);
        let bodies = bodies.filter(|(body, _)| body.motion != Motion::Gone);
        Self {
            figures: figures.collect(),
            props: bodies.map(|(body, kind)| Prop::new(kind, &body.affine())).collect(),
            shooters: shooters.to_vec(),
            taken: map.pickups_taken(&state.cells).collect(),
        }
    }
}
