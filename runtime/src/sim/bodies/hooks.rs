//! The hook in which we correct the contacts that rapier has found with a triangle.

use glam::Vec3;
use rapier3d::prelude::*;
use schemas::collision::Triangle;

use super::edges::{self, Touch, Verdict};

/// A collider's `user_data` is its body's index in the group, or this plus its triangle's index.
pub const TRIANGLES: u128 = 1 << 32;

pub struct Hooks<'a> {
    /// Each body's centre of mass.
    pub centres: &'a [Vec3],
    pub triangles: &'a [Triangle],
}

pub fn member(collider: &Collider) -> Option<usize> {
    (collider.user_data < TRIANGLES).then_some(collider.user_data as usize)
}

impl PhysicsHooks for Hooks<'_> {
    fn modify_solver_contacts(&self, context: &mut ContactModificationContext<'_>) {
        let first = &context.colliders[context.collider1];
        let second = &context.colliders[context.collider2];
        let map_is_first = member(first).is_none();
        let (triangle, body) = if map_is_first { (first, second) } else { (second, first) };
        let own = &self.triangles[(triangle.user_data - TRIANGLES) as usize];
        let (Some(at), Some(shape)) = (member(body), body.shape().as_support_map()) else { return };
        let Some(manifold) = context.rigid_mut() else { return };
        let Some(deepest) =
            manifold.solver_contacts.iter().min_by(|a, b| a.dist.total_cmp(&b.dist)).copied()
        else {
            return;
        };
        let centre = self.centres[at];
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
        match edges::judge(own, self.triangles, &touch) {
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
                    flattened(*contact, on_body).map(|flat| *contact = flat).is_some()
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
