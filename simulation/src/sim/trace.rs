//! Casting a ray against the map, the bodies and the players.

use glam::Vec3;
use rapier3d::parry::query::{Ray, RayCast};
use rapier3d::parry::shape::Capsule;
use schemas::player::RADIUS;

use super::posture::Posture;
use super::{EntityId, Map, Motion, Player, PlayerId, State};

/// A living player's capsule.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Target {
    pub player: PlayerId,
    pub feet: Vec3,
    pub height: f32,
}

/// Where a ray ended.
pub struct Trace {
    /// `None` if the ray hit nothing within its range.
    pub entity: Option<EntityId>,
    pub distance: f32,
    pub normal: Vec3,
}

/// Every living player and character, where it now stands.
pub fn targets(state: &State) -> Vec<Target> {
    let target = |(player, each): (PlayerId, &Player)| Target {
        player,
        feet: each.feet,
        height: each.height(),
    };
    state.living().map(target).collect()
}

/// The nearest hit among the map, the bodies and `targets`, within `reach` metres. A target
/// that has a rig is hit in its posture.
pub fn cast(
    map: &Map,
    state: &State,
    ray: &Ray,
    reach: f32,
    targets: impl Iterator<Item = (Target, Posture)>,
) -> Trace {
    let mut nearest = Trace { entity: None, distance: reach, normal: -ray.dir };
    if let Some(hit) = state.collision_world(map).ray(ray.origin, ray.dir, reach) {
        let normal = hit.normal * -hit.normal.dot(ray.dir).signum();
        nearest = Trace { entity: Some(EntityId::Map), distance: hit.distance, normal };
    }
    for (at, (kind, body)) in map.bodies.iter().zip(&state.bodies).enumerate() {
        if body.motion == Motion::Gone {
            continue;
        }
        let pose = body.pose() * kind.offset;
        if let Some(hit) = kind.shape.cast_ray_and_get_normal(&pose, ray, nearest.distance, true) {
            let entity = Some(EntityId::Body(at as u16));
            nearest = Trace { entity, distance: hit.time_of_impact, normal: hit.normal };
        }
    }
    for (Target { player, feet, height }, posture) in targets {
        let capsules = match map.rig_of(player) {
            Some(rig) => posture.capsules_near(rig, feet, ray),
            None => {
                let [low, high] = [RADIUS, height - RADIUS].map(|up| feet + Vec3::Z * up);
                vec![Capsule::new(low, high, RADIUS)]
            }
        };
        for capsule in capsules {
            if let Some(hit) = capsule.cast_local_ray_and_get_normal(ray, nearest.distance, true) {
                let entity = Some(EntityId::Player(player));
                nearest = Trace { entity, distance: hit.time_of_impact, normal: hit.normal };
            }
        }
    }
    nearest
}
