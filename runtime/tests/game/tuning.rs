//! The tuning, and actuators that are stored in a section.

use schemas::Archive;
use schemas::logic::{Node, Role};
use schemas::sections::{Actuator, Actuators, Sections};
use simulation::game::{GameState, spawning};
use simulation::sim::{Buttons, Command, Event, Map, PlayerInput, Scratch, State};
use simulation::tuning::Tuning;
use testbed::Builder;

/// Player 0 holds `command`, and player 1 stands where it is put.
fn play(
    map: &Map,
    game: &mut GameState,
    state: &mut State,
    command: Command,
    ticks: u32,
) -> Vec<Event> {
    let inputs = [
        PlayerInput { player: 0, command, targets: None },
        PlayerInput { player: 1, ..Default::default() },
    ];
    (0..ticks).flat_map(|_| game.tick(map, state, &inputs, &[], &mut Scratch::default())).collect()
}

fn two_players(map: &Map, tuning: &Tuning) -> State {
    let mut state = spawning::start(tuning, map);
    spawning::join(tuning, map, &mut state, 0);
    spawning::join_at(tuning, map, &mut state, 1, glam::vec3(0.0, 5.0, 1.7), 0.0);
    state
}

#[test]
fn the_phases_play_by_the_tuning_that_they_are_given() {
    let map = Map::new(Builder::flat().archive());
    let mut tuning = Tuning::DEFAULT;
    tuning.movement.walk_speed = 2.0;
    tuning.health.full = 50;
    tuning.health.respawn_ticks = 10;
    tuning.weapon.damage = 25;
    tuning.weapon.reload_ticks = 5;
    let mut state = two_players(&map, &tuning);
    let mut game = GameState::tuned(&map, tuning);

    let firing = Command { buttons: Buttons::FIRE, ..Command::default() };
    play(&map, &mut game, &mut state, firing, 5);
    assert_eq!(state.players[&1].health, 25);
    play(&map, &mut game, &mut state, firing, 1);
    assert_eq!(state.scores[&0].kills, 1);

    let walking = Command { forward: 127, ..Command::default() };
    let events = play(&map, &mut game, &mut state, walking, 10);
    assert_eq!(events.last(), Some(&Event::Respawn { player: 1 }));
    assert_eq!(state.players[&1].health, 50);
    assert_eq!(state.players[&0].velocity.y, 2.0);
}

#[test]
fn an_actuator_in_the_worlds_section_plays_in_place_of_its_nodes_role() {
    let mut world = Builder::flat().bodies([testbed::ball([3.0, 0.0, 0.2])]);
    let node = |role, inputs: &[u16]| Node { name: String::new(), inputs: inputs.into(), role };
    world.setup.logic.nodes =
        vec![node(Role::Timer { ticks: 5 }, &[]), node(Role::Or, &[0]), node(Role::Or, &[0])];
    let upward = |body| Actuator::Push { body, impulse: [0.0, 0.0, 300.0] };
    let mut sections = Sections::default();
    // One that names a node or a body that the world lacks does nothing.
    sections.add(&Actuators(vec![(1, upward(0)), (2, upward(9)), (9, upward(0))])).unwrap();
    let map = Map::new(Archive::with_sections(&world.root(), &sections).unwrap());

    let mut state = two_players(&map, &Tuning::DEFAULT);
    play(&map, &mut GameState::new(&map), &mut state, Command::default(), 5);
    // 300 newton seconds on 30 kg.
    assert!((state.bodies[0].velocity.z - 10.0).abs() < 0.01);
}
