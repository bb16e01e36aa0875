//! The hooks in which we choose which pairs collide, and correct the contacts that rapier has found
//! with a triangle.

use glam::Vec3;
use rapier3d::prelude::*;

use super::edges::{self, Touch, Verdict};
use super::island::Island;
use super::nearby::Nearby;

/// A collider's `user_data` is its body's index in the group, or this plus its triangle's index.
pub const TRIANGLES: u128 = 1 << 32;

pub struct Hooks<'a> {
    /// Each body's centre of mass.
    pub centres: &'a [Vec3],
    pub island: &'a Island<'a>,
    pub nearby: &'a Nearby,
}

pub fn member(collider: &Collider) -> Option<usize> {
    (collider.user_data < TRIANGLES).then_some(collider.user_data as usize)
}

impl PhysicsHooks for Hooks<'_> {
    fn filter_contact_pair(&self, context: &PairFilterContext<'_>) -> Option<SolverFlags> {
        let mut pair = [context.collider1, context.collider2].map(|at| &context.colliders[at]);
        pair.sort_by_key(|collider| collider.user_data);
        let collides = match pair.map(member) {
            [Some(a), Some(b)] => self.island.collections[a] & self.island.collections[b] != 0,
            [Some(at), None] => {
                let surface = self.nearby.surfaces.get((pair[1].user_data - TRIANGLES) as usize);
                surface.is_none_or(|surface| self.island.collides_with(at, surface))
            }
            _ => false,
        };
        collides.then(SolverFlags::default)
    }

    fn modify_solver_contacts(&self, context: &mut ContactModificationContext<'_>) {
        let first = &context.colliders[context.collider1];
        let second = &context.colliders[context.collider2];
        let map_is_first = member(first).is_none();
        let (triangle, body) = if map_is_first { (first, second) } else { (second, first) };
        let own = &self.nearby.triangles[(triangle.user_data - TRIANGLES) as usize];
        let (Some(at), Some(shape)) = (member(body), body.shape().as_support_map()) else { return };
        let Some(manifold) = context.rigid_mut() else { return };
        let Some(deepest) =
            manifold.solver_contacts.iter().min_by(|a, b| a.dist.total_cmp(&b.dist)).copied()
        else {
            return;
        };
        let centre = match self.island.kinds[at].shape.as_compound() {
            Some(_) => *body.position() * body.shape().mass_properties(1.0).local_com,
            None => self.centres[at],
        };
        let face = own.normal() * own.normal().dot(centre - own.corners[0]).signum();
        let touch = Touch {
            point: if map_is_first { deepest.anchor1 } else { deepest.anchor2 },
            normal: if map_is_first { *manifold.normal } else { -*manifold.normal },
            gap: deepest.dist,
            face,
            centre,
            lowest: shape.support_point(body.position(), -face),
            thickness: body.shape().ccd_thickness(),
        };
        match edges::judge(own, &self.nearby.triangles, &touch) {
            Verdict::Real => {}
            Verdict::Ghost => manifold.solver_contacts.clear(),
            Verdict::Face => {
                *manifold.normal = if map_is_first { face } else { -face };
                let flattened = |mut contact: SolverContact, on_body: Vec3| {
                    contact.dist = (on_body - own.corners[0]).dot(face);
                    let on_map = on_body - face * contact.dist;
                    [contact.anchor1, contact.anchor2] =
                        if map_is_first { [on_map, on_body] } else { [on_body, on_map] };
                    edges::is_on(own, on_map).then_some(contact)
                };
                let contacts = &mut *manifold.solver_contacts;
                contacts.retain_mut(|contact| {
                    let on_body = if map_is_first { contact.anchor2 } else { contact.anchor1 };
                    let Some(flat) = flattened(*contact, on_body) else { return false };
                    *contact = flat;
                    true
                });
                // Points that were found along another normal may lack the lowest.
                if let Some(lowest) = flattened(deepest, touch.lowest)
                    && lowest.dist > -touch.thickness
                    && contacts.iter().all(|contact| contact.dist > lowest.dist + edges::CLOSE)
                {
                    contacts.retain(|contact| contact.contact_id != lowest.contact_id);
                    contacts.push(lowest);
                }
            }
        }
    }
}
