//! What must hold in any scene of props, stacks, movers and pushes.

use glam::Vec3;
use rapier3d::parry::query::{self, PointQuery};
use rapier3d::prelude::Pose;
use runtime::sim::{BodyState, Command, Map, Scratch};
use schemas::Bounds;
use testbed::Game;
use testbed::random_room::{Room, Solid, push_at};

const TICKS: u64 = 240;
/// Contacts are springs, so a body may end this far into what it rests on, in metres.
const SUNK: f32 = 0.015;

/// In joules, with the floor at zero.
fn energy(map: &Map, bodies: &[BodyState], floor: f32) -> f32 {
    let mut total = 0.0;
    for (body, kind) in bodies.iter().zip(&map.bodies) {
        let axes = body.rotation * kind.mass.principal_inertia_local_frame;
        let spin = axes.inverse() * body.spin;
        let height = body.centre_of_mass(kind).z - floor;
        total += kind.mass.mass() * (9.81 * height + body.velocity.length_squared() / 2.0);
        total += spin.dot(spin * kind.mass.principal_inertia()) / 2.0;
    }
    total
}

fn pose_of(solid: &Solid, game: &Game) -> Pose {
    let collision = game.state.collision_world(&game.map);
    let place = solid.mover.map_or(solid.place, |mover| collision.shift(mover) * solid.place);
    let (_, rotation, translation) = place.to_scale_rotation_translation();
    Pose::from_parts(translation, rotation)
}

fn check_centres(game: &Game, inside: Bounds, solids: &[Solid]) -> Result<(), String> {
    let poses = Vec::from_iter(solids.iter().map(|solid| pose_of(solid, game)));
    for (at, (body, kind)) in game.state.bodies.iter().zip(&game.map.bodies).enumerate() {
        let centre = body.centre_of_mass(kind);
        if !inside.holds(centre) {
            return Err(format!("body {at} is beyond a wall"));
        }
        if solids.iter().zip(&poses).any(|(solid, pose)| solid.shape.contains_point(pose, centre)) {
            return Err(format!("the centre of body {at} is inside a solid"));
        }
    }
    Ok(())
}

fn check_overlaps(game: &Game, inside: Bounds, solids: &[Solid]) -> Result<(), String> {
    for (at, (body, kind)) in game.state.bodies.iter().zip(&game.map.bodies).enumerate() {
        let pose = body.pose() * kind.offset;
        let shape = kind.shape.as_support_map().unwrap();
        let mut depth = 0.0f32;
        for way in Vec3::AXES {
            depth = depth.max((shape.support_point(&pose, way) - inside.high()).dot(way));
            depth = depth.max((inside.low() - shape.support_point(&pose, -way)).dot(way));
        }
        for solid in solids {
            let contact =
                query::contact(&pose, &*kind.shape, &pose_of(solid, game), &solid.shape, 0.0);
            depth = depth.max(contact.unwrap().map_or(0.0, |contact| -contact.dist));
        }
        if depth > SUNK {
            return Err(format!("body {at} ends {depth} m inside the scenery"));
        }
    }
    Ok(())
}

/// Steps once, and then once more from the same state as a snapshot would carry it.
fn step_twice(game: &mut Game) -> Result<(), String> {
    let saved = (game.state.clone(), game.rest.clone());
    game.step(Command::default());
    let first = game.rest.hash(&game.state);
    (game.state, game.rest) = saved;
    game.scratch = Scratch::default();
    for body in &mut game.state.bodies {
        *body = BodyState::from_words(body.to_words()).ok_or("a body cannot be sent")?;
    }
    game.step(Command::default());
    if game.rest.hash(&game.state) == first { Ok(()) } else { Err("a restart differs".into()) }
}

fn play(seed: u64) -> Result<(), String> {
    let Room { world, inside, solids, pushes } = Room::new(seed);
    let mut game = Game::unattended(world);
    let weight: f32 = game.map.bodies.iter().map(|kind| 9.81 * kind.mass.mass()).sum();
    let energy_of = |game: &Game| energy(&game.map, &game.state.bodies, inside.min[2]);
    let shares = |game: &Game| {
        let collision = game.state.collision_world(&game.map);
        Vec::from_iter((0..game.map.owners.len()).map(|mover| collision.share(mover)))
    };
    // The least energy since a push or a mover last gave any.
    let mut least = energy_of(&game);
    for tick in 0..TICKS {
        let at_tick = |why| format!("at tick {tick}, {why}");
        if push_at(tick, &pushes, &mut game) {
            least = energy_of(&game);
        }
        let before = shares(&game);
        if (tick + seed).is_multiple_of(8) {
            step_twice(&mut game).map_err(at_tick)?;
        } else {
            game.step(Command::default());
        }
        check_centres(&game, inside, &solids).map_err(at_tick)?;

        let now = energy_of(&game);
        least = if shares(&game) == before { least.min(now) } else { now };
        // A body that has sunk into a contact rises out of it again.
        if now > least + weight * SUNK {
            return Err(at_tick(format!("the energy has risen from {least} J to {now} J")));
        }
    }
    check_overlaps(&game, inside, &solids)
}

fn play_all(seeds: std::ops::Range<u64>) {
    let faults = seeds.filter_map(|seed| Some(format!("seed {seed}: {}", play(seed).err()?)));
    let faults = Vec::from_iter(faults);
    assert!(faults.is_empty(), "{} rooms went wrong:\n{}", faults.len(), faults.join("\n"));
}

#[test]
fn no_body_enters_the_scenery_or_gains_energy_and_every_restart_is_exact() {
    play_all(0..500);
}

/// A test of its own, so that it runs on another core.
#[test]
fn the_same_holds_in_500_more_rooms() {
    play_all(500..1000);
}
