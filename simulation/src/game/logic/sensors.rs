//! Sensors. Each is worked out from the state as it is, so nothing can be missed.

use std::cell::OnceCell;

use glam::{Affine3A, Quat, Vec3};
use rapier3d::parry::query::{self, PointQuery, Ray, RayCast};
use rapier3d::parry::shape::{Capsule, Cuboid, Shape};
use rapier3d::prelude::Pose;
use schemas::Bounds;
use schemas::logic::Sense;
use schemas::player::RADIUS;

use crate::game::Tick;
use crate::game::arms::Path;
use crate::replication::{Codec, Replicated};
use crate::sim::box_tree::BoxTree;
use crate::sim::{Buttons, Cell, CollisionWorld, Motion, PlayerInput, State, player_bit};

/// How far outside a volume still counts as in it, in metres.
const MARGIN: f32 = 0.02;

#[derive(Clone, Default)]
pub struct Timer {
    /// Ticks since its last pulse.
    elapsed: u32,
}

impl Replicated for Timer {
    fn fields(&mut self, codec: &mut impl Codec) {
        codec.exact(&mut self.elapsed);
    }
}

impl Timer {
    /// Returns whether it pulses.
    pub fn step(&mut self, period: u32) -> bool {
        self.elapsed = self.elapsed.wrapping_add(1) % period;
        self.elapsed == 0
    }
}

/// What a `touched` sensor keeps in `Cell::inside`, where the others keep a set of players.
#[derive(Clone, Copy, PartialEq)]
struct TouchingBody(Option<usize>);

impl TouchingBody {
    fn of(cell: &Cell) -> Self {
        Self(cell.inside.checked_sub(1).map(|index| index as usize))
    }

    fn cell(self) -> Cell {
        let inside = self.0.map_or(0, |index| index as u64 + 1);
        Cell { on: self.0.is_some(), inside, ..Cell::default() }
    }
}

/// The state of a sensor that has a volume.
#[derive(Clone, Default)]
struct Worked {
    by_character: bool,
}

impl Replicated for Worked {
    fn fields(&mut self, codec: &mut impl Codec) {
        codec.exact(&mut self.by_character);
    }
}

/// Turns a sensor on that a character works on its way. A prediction, which runs no characters,
/// leaves that as the server had it.
pub(super) fn work(cell: &mut Cell, is_worked: bool, state: &State, before: &Cell) {
    if is_worked || state.unseen != 0 && before.load::<Worked>().by_character {
        cell.on = true;
        cell.store(&Worked { by_character: true });
    }
}

/// A sensor's box, where it is in this tick.
#[derive(Clone, Debug)]
pub struct Volume {
    pose: Pose,
    shape: Cuboid,
}

impl Volume {
    /// That of a node, if it is a sensor that has one.
    pub fn of(collision: CollisionWorld<'_>, node: usize) -> Option<Self> {
        let (cube, carrier) = collision.map.volume_of(node)?;
        let shift = carrier.map_or(Affine3A::IDENTITY, |at| collision.shift(at));
        Some(Self::new(shift * Affine3A::from_cols_array(cube)))
    }

    /// `cube` takes the cube from -1 to 1 to the box.
    pub fn new(cube: Affine3A) -> Self {
        // An axis of no length, as a flat mesh has, takes its direction from the others.
        let [x, y, z] = [cube.x_axis, cube.y_axis, cube.z_axis].map(Vec3::from);
        let across = x.try_normalize().or(y.cross(z).try_normalize()).unwrap_or(Vec3::X);
        let along = y
            .reject_from_normalized(across)
            .try_normalize()
            .or(z.cross(across).try_normalize())
            .unwrap_or(across.any_orthonormal_vector());
        let rotation = Quat::from_rotation_axes(across, along, across.cross(along));
        Self {
            pose: Pose::from_parts(cube.translation.into(), rotation),
            shape: Cuboid::new(Vec3::new(x.length(), y.length(), z.length()) + MARGIN),
        }
    }

    pub fn bounds(&self) -> Bounds {
        let bounds = self.shape.aabb(&self.pose);
        Bounds::new(bounds.mins, bounds.maxs)
    }

    /// Its point that is nearest to `point`.
    pub fn nearest(&self, point: Vec3) -> Vec3 {
        let half = self.shape.half_extents;
        self.pose * self.pose.inverse_transform_point(point).clamp(-half, half)
    }

    /// From the axis of a player's capsule. It is exact for a box that stands upright.
    pub fn distance_to_spine(&self, feet: Vec3, height: f32) -> f32 {
        let [low, high] = [feet.z + RADIUS, feet.z + height - RADIUS];
        let level = self.nearest(feet.with_z(low.midpoint(high))).z;
        let point = feet.with_z(level.clamp(low, high));
        point.distance(self.nearest(point))
    }

    /// Whether a player's capsule touches it.
    #[doc(hidden)]
    pub fn touches_player(&self, feet: Vec3, height: f32) -> bool {
        self.distance_to_spine(feet, height) <= RADIUS
    }

    /// Where a look along `way`, of unit length, meets it within `reach` with nothing in between.
    pub fn seen(
        &self,
        collision: CollisionWorld<'_>,
        eye: Vec3,
        way: Vec3,
        reach: f32,
    ) -> Option<Vec3> {
        let distance = self.shape.cast_ray(&self.pose, &Ray::new(eye, way), reach, true)?;
        collision.ray(eye, way, distance).is_none().then(|| eye + way * distance.max(0.01))
    }

    /// The sensor's new cell. `bodies` is shared by the tick's sensors, and built if one needs it.
    pub(super) fn sense(
        &self,
        (node, sense): (usize, Sense),
        tick: &Tick<'_>,
        inputs: &[PlayerInput],
        bodies: &OnceCell<BoxTree>,
        before: &Cell,
    ) -> Cell {
        let set_off = |who: u64, inside| Cell { on: who != 0, who, inside, ..Cell::default() };
        let served = tick.served_by(node);
        match sense {
            Sense::Entered => {
                let inside = self.occupants(tick.state, before) & served;
                set_off(inside & !before.inside, inside)
            }
            Sense::Left => {
                let inside = self.occupants(tick.state, before) & served;
                set_off(before.inside & !inside, inside)
            }
            Sense::Occupied => {
                let inside = self.occupants(tick.state, before) & served;
                set_off(inside, inside)
            }
            Sense::Used => set_off(self.users(tick, inputs, before) & served, 0),
            Sense::Shot => set_off(self.shooters(tick) & served, 0),
            Sense::Touched => {
                let bodies =
                    bodies.get_or_init(|| BoxTree::of_bodies(tick.map, &tick.state.bodies));
                self.touching_body(tick, bodies, TouchingBody::of(before)).cell()
            }
        }
    }

    fn touches(&self, pose: &Pose, other: &dyn Shape) -> bool {
        let is_near = self.shape.aabb(&self.pose).intersection(&other.compute_aabb(pose)).is_some();
        is_near
            && query::distance(&self.pose, &self.shape, pose, other)
                .is_ok_and(|apart| apart.distance <= 0.0)
    }

    /// The set of players in it.
    fn occupants(&self, state: &State, before: &Cell) -> u64 {
        // A prediction leaves the players that it does not run where the server had them.
        let mut inside = before.inside & state.unseen;
        for (id, player) in state.living() {
            let top = Vec3::Z * (player.height() - RADIUS);
            let capsule = Capsule::new(Vec3::Z * RADIUS, top, RADIUS);
            if self.touches(&Pose::from_translation(player.feet), &capsule) {
                inside |= player_bit(id);
            }
        }
        inside
    }

    /// The set of players who look at it and hold the use key.
    fn users(&self, tick: &Tick<'_>, inputs: &[PlayerInput], before: &Cell) -> u64 {
        let collision = tick.state.collision_world(tick.map);
        let mut users = before.who & tick.state.unseen;
        for (id, player) in tick.state.living() {
            let mut own = inputs.iter().filter(|input| input.player == id).peekable();
            if own.peek().is_none() {
                // A late command is not a release, or one press would count twice.
                users |= before.who & player_bit(id);
            } else if own.any(|input| input.command.buttons.has(Buttons::USE))
                && self
                    .seen(collision, player.eye(), player.look(), tick.rules.tuning.use_reach)
                    .is_some()
            {
                users |= player_bit(id);
            }
        }
        users
    }

    /// The set of players whose shots of this tick ended in it, or passed through it.
    fn shooters(&self, tick: &Tick<'_>) -> u64 {
        let mut shooters = 0;
        for &Path { shooter, from, to } in &tick.paths {
            if self.shape.contains_point(&self.pose, to)
                || self.shape.intersects_ray(&self.pose, &Ray::new(from, to - from), 1.0)
            {
                shooters |= player_bit(shooter);
            }
        }
        shooters
    }

    /// The first body that touches it.
    fn touching_body(
        &self,
        tick: &Tick<'_>,
        bodies: &BoxTree,
        before: TouchingBody,
    ) -> TouchingBody {
        let state = &*tick.state;
        // A prediction has no far bodies, and leaves this one where the server had it.
        let is_gone =
            |at: &usize| state.bodies.get(*at).is_some_and(|body| body.motion == Motion::Gone);
        let mut first = before.0.filter(|at| state.unseen != 0 && is_gone(at));
        bodies.touching(self.bounds(), |at| {
            let kind = &tick.map.bodies[at];
            if first.is_none_or(|first| at < first)
                && self.touches(&(state.bodies[at].pose() * kind.offset), &*kind.shape)
            {
                first = Some(at);
            }
        });
        TouchingBody(first)
    }
}
