//! The walls, doors, shafts and pits that a maze is made of. Places are in the maze's own frame.

use glam::{Affine3A, Vec2, Vec3};
use schemas::Bounds;
use schemas::logic::{Mover, Role, Sense};
use schemas::sections::Actuator;
use schemas::world::Marker;

use super::{ROOM, STOREY};
use crate::{Builder, sliding};

const SLAB: f32 = 0.2;
const WALL: f32 = 0.2;

/// A hole in a wall.
#[derive(Clone, Copy, Default)]
pub struct Passage {
    pub width: f32,
    /// Of its sill and its lintel.
    pub heights: [f32; 2],
    /// From the wall's middle.
    pub aside: f32,
}

impl Passage {
    pub const DOORWAY: Self = Self { width: 1.6, heights: [0.0, 2.4], aside: 0.0 };
}

#[derive(Clone, Copy)]
pub enum Shaft {
    Stairs,
    Ladder,
    /// It rises while somebody stands on it.
    Lift,
    /// It rises at the press of a switch beside it.
    CalledLift,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Pit {
    Bare,
    /// A jump gets out of it.
    Shallow,
    Ladder,
    Lava,
    Teleport,
    Pad,
}

pub struct Site {
    pub world: Builder,
    frame: Affine3A,
}

impl Site {
    pub fn new(frame: Affine3A) -> Self {
        Self { world: Builder::default().spawns(&[]), frame }
    }

    pub fn in_world(&self, place: Vec3) -> Vec3 {
        self.frame.transform_point3(place)
    }

    fn build(&mut self, change: impl FnOnce(Builder) -> Builder) {
        self.world = change(std::mem::take(&mut self.world));
    }

    /// The transform of the cube from -1 to 1 to the box between two corners.
    fn boxed(&self, from: Vec3, to: Vec3) -> Affine3A {
        let bounds = Bounds::of([from, to]);
        self.frame
            * Affine3A::from_translation(bounds.centre())
            * Affine3A::from_scale(bounds.size() / 2.0)
    }

    fn block(&mut self, from: Vec3, to: Vec3) {
        let cube = self.boxed(from, to);
        if (to - from).abs().min_element() > 1e-3 {
            self.build(|world| world.cube(cube));
        }
    }

    fn node(&mut self, name: &str, role: Role, inputs: &[u16]) -> u16 {
        self.build(|world| world.node(role, inputs).named(name));
        self.world.last_node()
    }

    fn sensor(
        &mut self,
        name: &str,
        sense: Sense,
        [from, to]: [Vec3; 2],
        mover: Option<u16>,
    ) -> u16 {
        self.node(
            name,
            Role::Sense { sense, volume: self.boxed(from, to).to_cols_array(), mover },
            &[],
        )
    }

    pub fn spawn(&mut self, name: &str, feet: Vec3) {
        let position = self.in_world(feet).into();
        self.world.setup.spawns.push(Marker { name: name.into(), position, yaw: 0.0 });
    }

    pub fn pickup(&mut self, name: &str, floor: Vec3) {
        let position = self.in_world(floor + Vec3::Z * 0.5).into();
        self.build(|world| world.pickup(name, position));
    }

    /// A button on the wall behind it.
    pub fn switch(&mut self, name: &str, floor: Vec3, facing: Vec3) -> u16 {
        let middle = floor + Vec3::Z * 1.3 - facing * 0.03;
        self.sensor(name, Sense::Used, [middle - 0.12, middle + 0.12], None)
    }

    pub fn zone(&mut self, name: &str, floor: Vec3, half: f32) -> u16 {
        let corner = Vec3::new(half, half, 0.0);
        self.sensor(
            name,
            Sense::Occupied,
            [floor - corner + Vec3::Z * 0.2, floor + corner + Vec3::Z * 1.5],
            None,
        )
    }

    /// A leaf that slides into the wall.
    pub fn door(&mut self, sill: Vec3, through: Vec3, switches: &[u16], wait: f32) {
        let along = through.cross(Vec3::Z);
        let half = along * 0.8 + through * 0.05;
        self.mover([sill - half, sill + half + Vec3::Z * 2.4], along * 1.6, [0.6, wait], switches);
    }

    fn mover(&mut self, [from, to]: [Vec3; 2], by: Vec3, seconds: [f32; 2], inputs: &[u16]) {
        let [ticks, wait] = seconds.map(|seconds| (seconds * 60.0) as u32);
        let path = Mover { wait, ..sliding(self.frame.transform_vector3(by), ticks) };
        let cube = self.boxed(from, to);
        self.build(|world| world.moving_cube(cube, path, inputs));
    }

    /// With half the size of a hole in its middle.
    pub fn floor(&mut self, middle: Vec3, hole: Option<Vec2>) {
        let hole = hole.unwrap_or_default();
        let half = ROOM / 2.0;
        let parts = [
            [-half, -half, -hole.x, half],
            [hole.x, -half, half, half],
            [-hole.x, -half, hole.x, -hole.y],
            [-hole.x, hole.y, hole.x, half],
        ];
        for [x, y, to_x, to_y] in parts {
            self.block(middle + Vec3::new(x, y, -SLAB), middle + Vec3::new(to_x, to_y, 0.0));
        }
    }

    pub fn wall(&mut self, foot: Vec3, through: Vec3, passage: Option<Passage>) {
        let Passage { width, heights: [sill, lintel], aside } = passage.unwrap_or_default();
        let (left, right) = (aside - width / 2.0, aside + width / 2.0);
        let half = (ROOM + WALL) / 2.0;
        let parts = [
            [-half, 0.0, left, STOREY],
            [right, 0.0, half, STOREY],
            [left, 0.0, right, sill],
            [left, lintel, right, STOREY],
        ];
        for [from, low, to, high] in parts {
            let corner = |along: f32, side: f32, up: f32| {
                foot + through.cross(Vec3::Z) * along + through * side * WALL / 2.0 + Vec3::Z * up
            };
            self.block(corner(from, -1.0, low), corner(to, 1.0, high));
        }
    }

    /// From the middle of a room up into the one above.
    pub fn shaft(&mut self, middle: Vec3, shaft: Shaft) {
        let hole = match shaft {
            Shaft::Stairs => Vec2::new(1.7, 0.7),
            _ => Vec2::ONE,
        };
        self.floor(middle + Vec3::Z * STOREY, Some(hole));
        let deck = [middle - Vec3::new(0.97, 0.97, 0.0), middle + Vec3::new(0.97, 0.97, 0.15)];
        let rise = Vec3::Z * (STOREY - 0.15);
        match shaft {
            Shaft::Stairs => {
                for step in 0..10 {
                    let from = middle + Vec3::new(-1.7 + 0.34 * step as f32, -0.7, 0.0);
                    self.block(
                        from,
                        middle + Vec3::new(1.7, 0.7, STOREY * (step + 1) as f32 / 10.0),
                    );
                }
            }
            Shaft::Ladder => self.ladder(middle + Vec3::Y * 0.95, STOREY + 0.8),
            Shaft::Lift => {
                let mover = Some(self.world.setup.logic.movers.len() as u16);
                let over = [middle + Vec3::new(-0.3, -0.3, 0.2), middle + Vec3::new(0.3, 0.3, 1.0)];
                let rider = self.sensor("Rider", Sense::Occupied, over, mover);
                self.mover(deck, rise, [2.5, 1.0], &[rider]);
            }
            Shaft::CalledLift => {
                let call = self.switch("Call", middle + Vec3::new(1.3, 1.3, 0.0), Vec3::X);
                self.mover(deck, rise, [2.5, 2.0], &[call]);
            }
        }
    }

    /// Rails and rungs, which face -Y and +Y.
    fn ladder(&mut self, foot: Vec3, height: f32) {
        for x in [-0.35, 0.29] {
            self.block(foot + Vec3::new(x, -0.03, 0.0), foot + Vec3::new(x + 0.06, 0.03, height));
        }
        for rung in (1..).map(|at| 0.3 * at as f32).take_while(|z| *z < height - 0.8) {
            self.block(
                foot + Vec3::new(-0.3, -0.02, rung),
                foot + Vec3::new(0.3, 0.02, rung + 0.04),
            );
        }
        let cube =
            self.boxed(foot - Vec3::new(0.35, 0.03, 0.0), foot + Vec3::new(0.35, 0.03, height));
        self.build(|world| world.ladder(cube));
    }

    /// In the middle of a room. Returns the middle of its floor.
    pub fn pit(&mut self, name: &str, middle: Vec3, pit: Pit) -> Vec3 {
        let half = 1.3;
        let floor = middle - Vec3::Z * if pit == Pit::Shallow { 1.25 } else { 2.4 };
        self.floor(middle, Some(Vec2::splat(half)));
        let outer = half + WALL;
        self.block(floor - Vec3::new(outer, outer, SLAB), floor + Vec3::new(outer, outer, 0.0));
        for way in [Vec3::X, Vec3::Y, Vec3::NEG_X, Vec3::NEG_Y] {
            let along = way.cross(Vec3::Z) * outer;
            self.block(floor + way * half - along, middle + way * outer + along);
        }
        let corner = [floor + Vec3::new(0.9, 0.9, 0.0), floor + Vec3::new(1.3, 1.3, 0.3)];
        let start = self.in_world(Vec3::ZERO).into();
        match pit {
            Pit::Bare | Pit::Shallow => {}
            Pit::Ladder => self.ladder(floor + Vec3::Y * (half - 0.05), 3.2),
            Pit::Lava => {
                let lava = self.sensor(name, Sense::Occupied, corner, None);
                self.node("", Role::Hurt { health: 10 }, &[lava]);
            }
            Pit::Teleport => {
                let gate = self.sensor(name, Sense::Entered, corner, None);
                self.node("", Role::Teleport { position: start, yaw: 0.0 }, &[gate]);
            }
            Pit::Pad => {
                let pad = self.sensor(name, Sense::Entered, corner, None);
                self.build(|world| {
                    world.actuator(Actuator::Launch { velocity: [0.0, 0.0, 10.0] }, &[pad])
                });
            }
        }
        floor
    }
}
