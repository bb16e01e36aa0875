//! Builds the frames that show a map, from the poses of what moves in it.

use glam::{Affine3A, Mat3, Quat, Vec3};
use schemas::Bounds;
use schemas::dummy::PARTS;
use schemas::sections::Entities;

use super::figures;
use super::unattended::Unattended;
use crate::client::InterpolatedState;
use crate::game::systems::Display;
use crate::net::records::BodyPose;
use crate::render::{Camera, Figure, Frame, Gear, Motion, Underwater};
use crate::sim::{Actor, Map, PlayerId};

/// How far a pickup rises and sinks, in metres.
const BOB: f32 = 0.08;

fn affine(pose: &BodyPose) -> Affine3A {
    Affine3A::from_rotation_translation(pose.rotation, pose.position)
}

/// The parts of each dummy and fallen character, with the id of one who looks like it.
fn ragdolls(map: &Map, bodies: &[BodyPose]) -> impl Iterator<Item = (PlayerId, Figure)> {
    let first = map.setup.bodies.len();
    let all = bodies[first..].as_chunks::<{ PARTS.len() }>().0.iter().enumerate();
    all.filter(|(_, parts)| !parts[0].gone).map(move |(at, parts)| {
        let character = map.ragdolls.iter().position(|it| it.start == first + at * PARTS.len());
        (character.map_or(0, |at| Actor::Character(at).id()), parts.each_ref().map(affine))
    })
}

/// What goes with a [`frame`] at that time, with the movers at that progress.
pub(super) fn motion(map: &Map, bodies: &[BodyPose], shares: Vec<f32>, seconds: f64) -> Motion {
    let mut motion = Motion { seconds, shares, ..Motion::default() };
    for (id, parts) in ragdolls(map, bodies) {
        match map.rig_of(id) {
            Some(rig) => figures::add_rig(map, (id, None), figures::limp(rig, &parts), &mut motion),
            None => figures::carry(id, figures::feet_of(&parts, &PARTS), &mut motion),
        }
    }
    motion
}

/// A frame of the map, with bodies and dummies posed by `bodies`, and all else at rest.
pub fn frame(map: &Map, camera: Camera, bodies: &[BodyPose]) -> Frame {
    let props = &bodies[..map.setup.bodies.len()];
    let at_rest =
        vec![
            Some(Affine3A::IDENTITY);
            map.setup.logic.movers.len() + map.setup.logic.pickups.len() + entity_carriers(map)
        ];
    let surface =
        |volume: usize| Underwater { volume, surface: map.setup.water[volume].bounds.max[2] };
    Frame {
        camera,
        carriers: props
            .iter()
            .map(|pose| (!pose.gone).then(|| affine(pose)))
            .chain(at_rest)
            .collect(),
        figures: ragdolls(map, bodies)
            .filter(|(id, _)| map.rig_of(*id).is_none())
            .map(|(_, parts)| parts)
            .collect(),
        underwater: map.water_at(camera.eye).map(surface),
        ..Frame::default()
    }
}

/// How many carriers follow the pickups'.
fn entity_carriers(map: &Map) -> usize {
    let entities = map.world.section::<Entities>().into_iter().flat_map(|all| all.0.iter());
    let carriers = entities.filter_map(|entity| entity.carrier.as_ref());
    carriers.map(|carrier| usize::from(carrier.to_native()) + 1).max().unwrap_or(0)
}

/// Adds what the game's systems place in the level.
pub(super) fn dress(map: &Map, display: &Display, frame: &mut Frame, motion: &mut Motion) {
    let logic = &map.setup.logic;
    let first = map.setup.bodies.len() + logic.movers.len() + logic.pickups.len();
    for (carrier, pose) in &display.placements {
        frame.carriers[first + usize::from(*carrier)] = pose.filter(Affine3A::is_finite);
    }
    motion.gear.extend(display.flags.iter().map(|(team, pose)| (Gear::Flag(*team), *pose)));
    for (cube, team) in &display.zones {
        let bounds = Bounds::around(Vec3::ZERO, Vec3::ONE).transformed(cube);
        let depth = bounds.size().z / 2.0;
        let ground = map.world.collision.ray(bounds.centre(), Vec3::NEG_Z, depth);
        let height = bounds.centre().z - ground.map_or(depth, |hit| hit.distance);
        let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0)]
            .map(|(x, y)| cube.transform_point3(Vec3::new(x, y, 0.0)).with_z(height + 0.02));
        for side in corners.windows(2).filter(|side| side[0] != side[1]) {
            let along = side[1] - side[0];
            let across = along.normalize().cross(Vec3::Z);
            let pose =
                Affine3A::from_mat3_translation(Mat3::from_cols(across, along, Vec3::Z), side[0]);
            motion.gear.push((Gear::Edge(*team), pose));
        }
    }
}

/// A player's eye position and view direction at the first spawn.
pub fn first_view(map: &Map) -> (Vec3, Vec3) {
    let spawn = &map.setup.spawns[0];
    (
        Vec3::from(spawn.position) + Vec3::Z * schemas::player::EYE_HEIGHT,
        crate::sim::player::look(spawn.yaw, 0.0),
    )
}

/// A frame of the map in its initial state.
pub fn still(map: &Map, camera: Camera) -> Frame {
    Unattended::new(map).frame(camera).0
}

pub(super) fn place_movers(map: &Map, shares: &[f32], frame: &mut Frame) {
    let carriers = frame.carriers.iter_mut().skip(map.setup.bodies.len());
    for ((mover, share), carrier) in map.setup.logic.movers.iter().zip(shares).zip(carriers) {
        *carrier = Some(mover.shift(*share));
    }
}

/// Puts the movers where `shown` has them, and makes the pickups bob and turn.
pub fn animate(map: &Map, shown: &InterpolatedState, frame: &mut Frame) {
    let logic = &map.setup.logic;
    let seconds = frame.seconds;
    place_movers(map, &shown.movers, frame);
    let pickups = logic.pickups.iter().zip(&shown.taken).map(|(pickup, taken)| {
        let centre = Vec3::from(pickup.position);
        let turn = Quat::from_rotation_z(seconds);
        (!taken).then(|| {
            Affine3A::from_rotation_translation(
                turn,
                centre - turn * centre + Vec3::Z * BOB * (2.0 * seconds).sin(),
            )
        })
    });
    for (carrier, pose) in
        frame.carriers.iter_mut().skip(map.setup.bodies.len() + logic.movers.len()).zip(pickups)
    {
        *carrier = pose;
    }
}
