//! Hanging dummies, and the physics benchmark's scene.

use std::ops::Range;

use glam::Vec3;
use runtime::sim::{Command, EntityId, Event, JointKind};
use schemas::dummy::{HEAD, PARTS, PELVIS};
use testbed::pile_up::{self, PileUp};
use testbed::{Builder, Game};

use crate::{AHEAD, most};

/// How far a joint's two anchors are apart, in metres.
fn gape(game: &Game, joint: &JointKind) -> f32 {
    let parent = joint.parent.map_or(joint.joint.local_anchor1(), |at| {
        game.state.bodies[at].pose() * joint.joint.local_anchor1()
    });
    parent.distance(game.state.bodies[joint.child].pose() * joint.joint.local_anchor2())
}

/// How far past its limits any joint of the dummy is turned, in degrees.
fn strain(game: &Game, first: usize) -> f32 {
    let joints = PARTS.iter().enumerate().filter_map(|(at, part)| Some((at, part.joint?)));
    most(joints.flat_map(|(at, joint)| {
        let turn = game.state.bodies[first + joint.parent].rotation.inverse()
            * game.state.bodies[first + at].rotation;
        let angles = turn.xyz().to_array().map(|part| 2.0 * (part / turn.w).atan().to_degrees());
        angles
            .into_iter()
            .zip(joint.limits)
            .map(|(angle, [least, most])| (least - angle).max(angle - most))
    }))
}

#[test]
fn a_dummy_hangs_by_the_top_of_its_head_swings_when_walked_into_and_settles() {
    let mut game = Game::new(Builder::flat().dummy([0.1, 3.0, 2.0]));
    game.wait(10.0);
    assert!(game.all_asleep() && game.state.bodies.len() == 12);
    assert!(game.state.bodies[HEAD].position.distance(Vec3::new(0.1, 3.0, 2.0 - 0.145)) < 0.01);
    let rest = game.state.bodies[PELVIS].position;
    assert!(rest.distance(Vec3::new(0.1, 3.0, 0.19) + PARTS[PELVIS].centre()) < 0.03, "{rest}");

    let look = |game: &Game| {
        [
            game.state.bodies[PELVIS].position.distance(rest),
            strain(game, 0),
            most(game.map.joints.iter().map(|joint| gape(game, joint))),
        ]
    };
    let mut seen = game.watch(AHEAD, 2.5, look);
    game.state.players.clear();
    seen.extend(game.watch(Command::default(), 20.0, look));
    let [swing, strain, gape] = [0, 1, 2].map(|at| most(seen.iter().map(|each| each[at])));
    assert!(swing > 0.2 && strain < 10.0 && gape < 0.03, "{swing} m, {strain}°, {gape} m");
    assert!(game.all_asleep() && game.state.bodies[PELVIS].position.distance(rest) < 0.05);
}

#[test]
fn the_benchmarks_scene_does_the_work_that_it_claims() {
    let PileUp { map, cars, dummies } = pile_up::scene();
    assert_eq!((map.bodies.len(), map.joints.len()), (116, 104));
    let mut game = Game::on(map);
    let look = |game: &Game| {
        let lowest = |(kind, body): (&runtime::sim::BodyKind, &runtime::sim::BodyState)| {
            -kind.shape.compute_aabb(&body.pose()).mins.z
        };
        let hinges = game
            .map
            .joints
            .iter()
            .filter(|joint| cars.iter().any(|car| car.contains(&joint.child)));
        let sunk = most(game.map.bodies.iter().zip(&game.state.bodies).map(lowest));
        (
            [
                sunk,
                most(dummies.iter().map(|dummy| strain(game, dummy.start))),
                most(hinges.map(|joint| gape(game, joint))),
            ],
            game.state.hash(),
        )
    };
    let seen = game.watch(Command::default(), 10.0, look);
    let [sunk, strain, gape] = [0, 1, 2].map(|at| most(seen.iter().map(|(each, _)| each[at])));
    assert!(
        sunk < 0.03 && strain < 15.0 && gape < 0.02,
        "{sunk} m deep, {strain}° past a limit, {gape} m off a hinge"
    );
    assert!(game.state.bodies.iter().all(|body| body.position.length() < 15.0));

    let meets_a_dummy = |own: &Range<usize>| {
        let other = |body: u16| {
            !own.contains(&body.into()) && dummies.iter().any(|dummy| dummy.contains(&body.into()))
        };
        game.events.iter().any(|event| match *event {
            Event::Contact { between: [EntityId::Body(a), EntityId::Body(b)], .. } => {
                own.contains(&a.into()) && other(b) || own.contains(&b.into()) && other(a)
            }
            _ => false,
        })
    };
    assert!(cars.iter().chain(&dummies).all(meets_a_dummy));

    let again =
        Game::on(pile_up::scene().map).watch(Command::default(), 10.0, |game| game.state.hash());
    assert!(seen.iter().map(|(_, hash)| hash).eq(&again));
}
