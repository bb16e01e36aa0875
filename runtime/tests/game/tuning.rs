//! The tuning, and actuators that are stored in a section.

use navigation::playtest::{Start, time_to};
use schemas::Archive;
use schemas::logic::{Node, Role};
use schemas::navigation::Subject;
use schemas::sections::{Actuator, Actuators, Sections};
use simulation::game::{GameState, spawning};
use simulation::sim::{Buttons, Command, Event, Map, PlayerInput, Scratch, State};
use simulation::tuning::Tuning;
use testbed::{Builder, Game, Party};

use crate::{assert_near, most, navigated, pressing};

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
    spawning::join(tuning, map, &mut state, 0, 0);
    spawning::join_at(tuning, map, &mut state, 1, glam::vec3(0.0, 5.0, 1.7), 0.0);
    state
}

#[test]
fn the_phases_play_by_the_tuning_that_they_are_given() {
    let mut tuning = Tuning::default();
    tuning.movement.walk_speed = 2.0;
    tuning.health.full = 50;
    tuning.health.respawn_ticks = 10;
    tuning.weapons[0].damage = 25;
    tuning.weapons[0].reload_ticks = 5;
    let mut world = Builder::flat();
    world.tuning = tuning.clone();
    let map = world.map();
    let mut state = two_players(&map, &tuning);
    let mut game = GameState::new(&map);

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

    let mut state = two_players(&map, &Tuning::default());
    play(&map, &mut GameState::new(&map), &mut state, Command::default(), 5);
    // 300 newton seconds on 30 kg.
    assert!((state.bodies[0].velocity.z - 10.0).abs() < 0.01);
}

#[test]
fn a_jump_is_as_high_as_the_tuning_says_under_any_gravity() {
    for (height, gravity) in [(0.5, 16.0), (2.5, 16.0), (2.5, 5.0), (1.0, 40.0)] {
        let mut world = Builder::flat();
        world.tuning.movement.jump_height = height;
        world.tuning.movement.gravity = gravity;
        let mut game = Game::new(world);
        game.wait(0.2);
        game.step(pressing(Buttons::JUMP));
        let heights = game.watch(Command::default(), 2.0, |game| game.me().feet.z);
        assert_near(most(heights), height, 0.08);
    }
}

#[test]
fn a_wait_longer_than_a_players_own_field_holds_is_kept_whole() {
    let mut world = Builder::flat();
    world.tuning.health.respawn_ticks = 600;
    let mut party = Party::new(world, 1);
    party.kill(0, None);
    party.run(9.9);
    assert!(!party.player(0).is_alive());
    party.run(0.2);
    assert!(party.player(0).is_alive());
}

#[test]
fn navigation_follows_the_height_of_a_jump() {
    for (height, is_reached) in [(1.1, false), (2.4, true), (0.0, false)] {
        let ledge =
            Builder::default().terrain(8, 2.0, |_| 0.0).block([2.0, 2.0, 0.0], [6.0, 6.0, 2.0]);
        let mut world = ledge.pickup("Prize", [4.0, 4.0, 2.7]);
        world.tuning.movement.jump_height = height;
        let (map, nav) = navigated(world);
        assert_eq!(nav.archive().flaws().is_empty(), is_reached, "{height}");
        let goals = &nav.view().ways.goals;
        let prize = goals.iter().position(|it| it.what == Subject::Pickup(0)).unwrap();
        assert_eq!(time_to(&Start::new(&map, &nav), 0, prize as u32).is_some(), is_reached);
    }
}
