//! Shots: a ray from the eye, against players, bodies and the map.

use glam::Vec3;
use rapier3d::parry::query::{Ray, RayCast};
use rapier3d::parry::shape::Capsule;
use schemas::player::RADIUS;

use super::event::Log;
use super::{Change, EntityId, Event, Map, Motion, PlayerId, PlayerInput, State};

/// In metres.
const REACH: f32 = 600.0;
const DAMAGE: u8 = 20;
/// In newton seconds, and the most speed that it gives a light body, in metres a second.
const IMPULSE: f32 = 40.0;
const MOST_KICK: f32 = 4.0;

/// A living player's capsule.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Target {
    pub player: PlayerId,
    pub feet: Vec3,
    pub height: f32,
}

pub(super) fn fire(map: &Map, state: &State, input: &PlayerInput, log: &mut Log) {
    let shooter = &state.players[&input.player];
    let ray = Ray::new(shooter.eye(), shooter.look());
    let mut nearest = (REACH, None, -ray.dir);
    if let Some(hit) = state.collision_world(map).ray(ray.origin, ray.dir, REACH) {
        nearest =
            (hit.distance, Some(EntityId::Map), hit.normal * -hit.normal.dot(ray.dir).signum());
    }
    for (at, (kind, body)) in map
        .bodies
        .iter()
        .zip(&state.bodies)
        .enumerate()
        .filter(|(_, (_, body))| body.motion != Motion::Gone)
    {
        if let Some(hit) =
            kind.shape.cast_ray_and_get_normal(&(body.pose() * kind.offset), &ray, nearest.0, true)
        {
            nearest = (hit.time_of_impact, Some(EntityId::Body(at as u16)), hit.normal);
        }
    }
    let living = state.players.iter().filter(|(_, player)| player.is_alive());
    let standing = || {
        living
            .map(|(id, player)| Target { player: *id, feet: player.feet, height: player.height() })
            .collect()
    };
    for Target { player, feet, height } in input.targets.clone().unwrap_or_else(standing) {
        let capsule =
            Capsule::new(feet + Vec3::Z * RADIUS, feet + Vec3::Z * (height - RADIUS), RADIUS);
        if let Some(hit) = capsule
            .cast_local_ray_and_get_normal(&ray, nearest.0, true)
            .filter(|_| player != input.player)
        {
            nearest = (hit.time_of_impact, Some(EntityId::Player(player)), hit.normal);
        }
    }
    let (distance, target, normal) = nearest;
    let at = ray.point_at(distance);
    log.events.push(Event::Hit { shooter: input.player, target, at, normal });
    log.changes.extend(match target {
        Some(EntityId::Player(victim)) => {
            Some(Change::Hurt { victim, amount: DAMAGE, by: EntityId::Player(input.player) })
        }
        Some(EntityId::Body(body)) => {
            let impulse =
                ray.dir * IMPULSE.min(MOST_KICK * map.bodies[usize::from(body)].mass.mass());
            Some(Change::Push { body, impulse, at })
        }
        _ => None,
    });
}
