//! The scenery near a group of bodies, for one slice of a tick.

use glam::{Affine3A, Quat, Vec3};
use rapier3d::prelude::*;
use schemas::Bounds;
use schemas::collision::Triangle;
use schemas::sections::Surface;

use super::hooks::TRIANGLES;
use super::island::Island;
use super::solve::Slice;
use super::{edges, thinning};
use crate::sim::moving_parts::MovingParts;
use crate::sim::{DT, moment};

/// Positions are relative to the group's origin, where floats are most precise.
#[derive(Default)]
pub struct Nearby {
    /// A point and the normal of a plane that stands in for all of the triangles.
    pub plane: Option<(Vec3, Vec3)>,
    /// As the slice starts.
    pub triangles: Vec<Triangle>,
    /// For each triangle that is in motion, an index into `motions`.
    carriers: Vec<Option<usize>>,
    pub motions: Vec<MoverMotion>,
    /// That of each triangle.
    pub surfaces: Vec<Surface>,
    /// The indices of the triangles that the solver is given.
    solid: Vec<usize>,
}

#[derive(Clone)]
pub struct MoverMotion {
    pub mover: usize,
    /// From where a point of it is as the slice starts, to where it is at the end.
    pub step: Affine3A,
    /// How far its fastest point goes in the whole tick, in metres.
    pub travel: f32,
}

impl Nearby {
    /// `sweeps` are the spaces that the bodies may pass through, and `centres` where they are.
    pub fn gather(
        parts: &MovingParts<'_>,
        slice: &Slice,
        origin: Vec3,
        sweeps: &[Bounds],
        centres: &[Vec3],
    ) -> Self {
        let mut nearby = Self::default();
        let all = sweeps.iter().fold(Bounds::EMPTY, |all, each| all.join(*each));
        let region = Bounds::new(all.low() + origin, all.high() + origin);
        let collision = &parts.map.world.collision;
        let surfaces = parts.map.world.physics().map_or(&[][..], |physics| &physics.surfaces);
        let surface = |mesh: u32| surfaces.get(mesh as usize).copied().unwrap_or(Surface::MAP);
        collision.meshes_and_triangles_in(region, |mesh, triangle| {
            nearby.add(triangle, (None, surface(mesh)), origin, sweeps);
        });
        for part in parts.near(region).into_iter().filter(|part| parts.is_solid(part.mover)) {
            let from = parts.shift(part.mover, slice.start);
            let mut carrier = None;
            if parts.is_moving(part.mover) {
                let step = parts.shift(part.mover, slice.start + slice.length) * from.inverse();
                let translation = (step.transform_point3(origin) - origin).into();
                let step = Affine3A { translation, ..step };
                carrier = Some(nearby.motions.len());
                nearby.motions.push(MoverMotion { mover: part.mover, step, travel: part.travel });
            }
            let transform = from * part.rest;
            part.mesh.triangles_in(&transform, &transform.inverse(), region, &mut |triangle| {
                nearby.add(triangle, (carrier, surface(part.mesh_index)), origin, sweeps);
            });
        }
        let is_plain = nearby.surfaces.iter().all(|surface| *surface == Surface::MAP);
        if is_plain && nearby.carriers.iter().all(Option::is_none) {
            nearby.plane = edges::one_plane(&nearby.triangles, sweeps, centres);
        }
        if nearby.plane.is_some() {
            nearby.triangles.clear();
        }
        nearby.solid = thinning::choose(&nearby.triangles, origin, sweeps);
        nearby
    }

    fn add(
        &mut self,
        triangle: Triangle,
        (carrier, surface): (Option<usize>, Surface),
        origin: Vec3,
        sweeps: &[Bounds],
    ) {
        let triangle = Triangle {
            corners: triangle.corners.map(|corner| corner - origin),
            wings: triangle.wings.map(|wing| Some(wing? - origin)),
        };
        let bounds = Bounds::of(triangle.corners);
        let normal = triangle.normal();
        let crosses = |sweep: &Bounds| {
            (sweep.centre() - triangle.corners[0]).dot(normal).abs()
                <= normal.abs().dot(sweep.size() / 2.0)
        };
        if normal != Vec3::ZERO
            && sweeps.iter().any(|sweep| sweep.touches(bounds) && crosses(sweep))
        {
            self.triangles.push(triangle);
            self.carriers.push(carrier);
            self.surfaces.push(surface);
        }
    }

    /// Only what one of an island's bodies collides with, unless that is all of it.
    pub fn met_by(&self, island: &Island<'_>, body: usize) -> Option<Self> {
        let is_met = |at: &usize| island.collides_with(body, &self.surfaces[*at]);
        let all = 0..self.triangles.len();
        if all.clone().all(|at| is_met(&at)) {
            return None;
        }
        let mut met = Self { motions: self.motions.clone(), ..Self::default() };
        for at in all.filter(is_met) {
            met.triangles.push(self.triangles[at]);
            met.carriers.push(self.carriers[at]);
            met.surfaces.push(self.surfaces[at]);
        }
        Some(met)
    }

    pub fn motion_of(&self, triangle: usize) -> Option<&MoverMotion> {
        Some(&self.motions[(*self.carriers.get(triangle)?)?])
    }

    /// Adds it to a rapier world, with a kinematic body for each mover that is in motion.
    pub fn insert(&self, slice: &Slice, bodies: &mut RigidBodySet, colliders: &mut ColliderSet) {
        if let Some((point, normal)) = self.plane {
            // The plane's point nearest to the bodies, for precision.
            let plane = ColliderBuilder::new(SharedShape::halfspace(normal))
                .translation(point.project_onto_normalized(normal));
            colliders
                .insert(plane.friction(Surface::MAP.friction).density(0.0).user_data(TRIANGLES));
            return;
        }
        let insert =
            |motion: &MoverMotion| bodies.insert(kinematic(motion.mover, &motion.step, slice));
        let handles = Vec::from_iter(self.motions.iter().map(insert));
        for &at in &self.solid {
            let [a, b, c] = self.triangles[at].corners;
            // Relative to its first corner, since a contact far from a shape's origin loses precision.
            let collider = ColliderBuilder::triangle(Vec3::ZERO, b - a, c - a)
                .translation(a)
                .friction(self.surfaces[at].friction)
                .restitution(self.surfaces[at].restitution)
                .density(0.0)
                .active_hooks(ActiveHooks::MODIFY_SOLVER_CONTACTS)
                .user_data(TRIANGLES + at as u128);
            match self.carriers[at] {
                Some(carrier) => colliders.insert_with_parent(collider, handles[carrier], bodies),
                None => colliders.insert(collider),
            };
        }
    }
}

/// A body at the origin that takes a carrier's `step` within the slice.
pub fn kinematic(carrier: usize, step: &Affine3A, slice: &Slice) -> RigidBodyBuilder {
    let seconds = slice.length * DT;
    let turn = match moment::is_keyed(carrier) {
        // It may also grow or shrink.
        true => step.to_scale_rotation_translation().1.normalize(),
        false => Quat::from_mat3a(&step.matrix3),
    };
    RigidBodyBuilder::kinematic_velocity_based()
        .linvel(Vec3::from(step.translation) / seconds)
        .angvel(turn.to_scaled_axis() / seconds)
        .allow_fast_rotation(true)
}
