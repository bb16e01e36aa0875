//! Sensors. Each is worked out from the state as it is, so nothing can be missed.

use glam::{Affine3A, Vec3};
use rapier3d::parry::query::{self, PointQuery, Ray, RayCast};
use rapier3d::parry::shape::{Capsule, Cuboid, Shape};
use rapier3d::prelude::Pose;
use schemas::logic::Sense;
use schemas::player::RADIUS;

use super::{Cell, bit};
use crate::sim::{Buttons, Event, Map, Motion, PlayerInput, State};

/// In metres: how far a player reaches, and how near a volume's faces count as in it.
const USE_REACH: f32 = 2.5;
const SLACK: f32 = 0.02;

pub fn sense(
    map: &Map,
    state: &State,
    inputs: &[PlayerInput],
    events: &[Event],
    (sense, volume, mover): (Sense, schemas::Transform, Option<u16>),
    before: Cell,
) -> Cell {
    let collision = state.collision_world(map);
    let volume = mover.map_or(Affine3A::IDENTITY, |at| collision.shift(at.into()))
        * Affine3A::from_cols_array(&volume);
    // An axis of no length, as a flat mesh has, takes its direction from the others.
    let [x, y, z] = [volume.x_axis, volume.y_axis, volume.z_axis].map(Vec3::from);
    let across = x.try_normalize().or(y.cross(z).try_normalize()).unwrap_or(Vec3::X);
    let along = y
        .reject_from_normalized(across)
        .try_normalize()
        .or(z.cross(across).try_normalize())
        .unwrap_or(across.any_orthonormal_vector());
    let pose = Pose::from_parts(
        volume.translation.into(),
        glam::Quat::from_rotation_axes(across, along, across.cross(along)),
    );
    let shape = Cuboid::new(Vec3::new(x.length(), y.length(), z.length()) + SLACK);
    let touches = |at: &Pose, other: &dyn Shape| {
        let near = shape.aabb(&pose).intersection(&other.compute_aabb(at)).is_some();
        near && query::distance(&pose, &shape, at, other).is_ok_and(|apart| apart.distance <= 0.0)
    };
    let living = || state.players.iter().filter(|(_, player)| player.is_alive());

    let mut inside = 0;
    let mut on = false;
    let who = match sense {
        Sense::Entered | Sense::Left | Sense::Occupied => {
            let within = living().filter(|(_, each)| {
                touches(
                    &Pose::from_translation(each.feet),
                    &Capsule::new(Vec3::Z * RADIUS, Vec3::Z * (each.height() - RADIUS), RADIUS),
                )
            });
            // A prediction leaves the players that it does not run where the server had them.
            inside = within.fold(before.inside & state.unseen, |inside, (id, _)| inside | bit(*id));
            match sense {
                Sense::Entered => inside & !before.inside,
                Sense::Left => before.inside & !inside,
                _ => inside,
            }
        }
        Sense::Used => {
            let presses = |id| {
                inputs
                    .iter()
                    .any(|input| input.player == id && input.command.buttons.has(Buttons::USE))
            };
            let users = living().filter(|(id, each)| {
                let reached = presses(**id)
                    .then(|| {
                        shape.cast_ray(&pose, &Ray::new(each.eye(), each.look()), USE_REACH, true)
                    })
                    .flatten();
                reached.is_some_and(|distance| {
                    collision.ray(each.eye(), each.look(), distance).is_none()
                })
            });
            // A late command is not a release, or one press would count twice.
            let late = living().filter(|(id, _)| inputs.iter().all(|input| input.player != **id));
            let held = late.fold(state.unseen, |who, (id, _)| who | bit(*id)) & before.who;
            users.fold(held, |who, (id, _)| who | bit(*id))
        }
        Sense::Shot => events.iter().fold(0, |who, event| match *event {
            Event::Hit { shooter, at, .. } => {
                // A volume with nothing solid in it is shot when a shot passes through.
                let eye = state.players[&shooter].eye();
                let hit = shape.contains_point(&pose, at)
                    || shape.intersects_ray(&pose, &Ray::new(eye, at - eye), 1.0);
                who | if hit { bit(shooter) } else { 0 }
            }
            _ => who,
        }),
        Sense::Touched => {
            // `inside` counts the body that touches it from one. A prediction has no far bodies,
            // and leaves that one where the server had it.
            let mut bodies = (1..).zip(state.bodies.iter().zip(&map.bodies));
            let first = bodies.find(|(count, (body, kind))| match body.motion {
                Motion::Gone => state.unseen != 0 && *count == before.inside,
                _ => touches(&(body.pose() * kind.offset), &*kind.shape),
            });
            (inside, on) = first.map_or((0, false), |(count, _)| (count, true));
            0
        }
    };
    Cell { on: on || who != 0, who, inside, ..Cell::default() }
}
