//! Navigation as coloured shapes, which the game and the add-on's overlay both show.

use glam::{Vec2, Vec3};

use super::{GroundView, Link, Move, Polygon, Ways};

/// How far over the floor the ground is drawn, in metres.
const LIFT: f32 = 0.06;
/// The gap round each polygon, in metres.
const SEAM: f32 = 0.012;

const REACHED: [f32; 3] = [0.1, 0.6, 0.2];
const CROUCHED: [f32; 3] = [0.75, 0.7, 0.05];
const WATER: [f32; 3] = [0.05, 0.35, 0.85];
const GATED: [f32; 3] = [0.5, 0.2, 0.8];
const TRAP: [f32; 3] = [0.9, 0.04, 0.04];
const UNREACHED: [f32; 3] = [0.22, 0.22, 0.24];
const JUMP: [f32; 3] = [1.0, 1.0, 1.0];
const DROP: [f32; 3] = [1.0, 0.45, 0.05];
const CLIMB: [f32; 3] = [1.0, 0.9, 0.1];
const TRIGGER: [f32; 3] = [0.1, 0.9, 1.0];

/// Colours are linear.
pub struct Drawing {
    /// Each has its corners anticlockwise.
    pub quads: Vec<([Vec3; 4], [f32; 3])>,
    pub strokes: Vec<Stroke>,
}

pub struct Stroke {
    pub points: Vec<Vec3>,
    pub colour: [f32; 3],
}

impl Drawing {
    /// All of the ground, and the links that a player can get to and survive.
    pub fn of(ground: GroundView<'_>, ways: &Ways) -> Self {
        let quads = ground.polygons.iter().map(|it| (quad(it), colour_of(it, ways))).collect();
        let is_used =
            |link: &&Link| link.to.is_some() && ground.polygon(link.from).is(Polygon::REACHED);
        Self { quads, strokes: ways.links.iter().filter(is_used).map(stroke).collect() }
    }
}

fn quad(polygon: &Polygon) -> [Vec3; 4] {
    let [low, high] = polygon.corners();
    let (low, high) = (low + SEAM, high - SEAM);
    [low, Vec2::new(high.x, low.y), high, Vec2::new(low.x, high.y)]
        .map(|corner| corner.extend(polygon.height_at(corner) + LIFT))
}

fn colour_of(polygon: &Polygon, ways: &Ways) -> [f32; 3] {
    if !polygon.is(Polygon::REACHED) {
        UNREACHED
    } else if polygon.is(Polygon::TRAP) {
        TRAP
    } else if !ways.terrains[polygon.terrain as usize].gates.is_empty() {
        GATED
    } else if polygon.is(Polygon::SWIM) {
        WATER
    } else if polygon.is(Polygon::CROUCH) {
        CROUCHED
    } else {
        REACHED
    }
}

fn stroke(link: &Link) -> Stroke {
    let colour = match link.how {
        Move::Jump { .. } | Move::Squeeze(_) | Move::Scramble | Move::FromProp => JUMP,
        Move::Drop => DROP,
        Move::Bank | Move::Ladder { .. } => CLIMB,
        Move::Trigger { .. } => TRIGGER,
        Move::Ride { .. } => GATED,
    };
    let points = [&link.start].into_iter().chain(&link.trail);
    Stroke { points: points.map(|at| Vec3::from(*at) + Vec3::Z * 2.0 * LIFT).collect(), colour }
}
