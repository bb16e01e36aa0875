//! The bake orders nodes, bodies and movers by their names. Play must not depend on that order.

use fastrand::Rng;
use glam::Vec3;
use runtime::sim::{Command, Map};
use schemas::Archive;
use schemas::logic::{Node, Role};
use schemas::world::World;
use testbed::arena::{arena, wanderer};
use testbed::random_room::Room;
use testbed::{Builder, Game};

/// A random order for `count` things, as the old index at each new place.
fn shuffled(random: &mut Rng, count: usize) -> Vec<usize> {
    let mut order = Vec::from_iter(0..count);
    random.shuffle(&mut order);
    order
}

fn place_of(order: &[usize], old: impl Into<usize> + Copy) -> u16 {
    order.iter().position(|each| *each == old.into()).unwrap() as u16
}

/// Any order that a bake may write: each node follows its inputs, unless it is a delay.
fn node_order(random: &mut Rng, nodes: &[Node]) -> Vec<usize> {
    let mut waiting = shuffled(random, nodes.len());
    let mut order = Vec::new();
    while let Some(next) = waiting.iter().position(|at| {
        matches!(nodes[*at].role, Role::Delay { .. })
            || nodes[*at].inputs.iter().all(|input| order.contains(&usize::from(*input)))
    }) {
        order.push(waiting.remove(next));
    }
    order
}

/// The same level under other names.
struct Renamed {
    game: Game,
    nodes: Vec<usize>,
    bodies: Vec<usize>,
}

impl Renamed {
    fn new(mut world: World, seed: u64) -> Self {
        let random = &mut Rng::with_seed(seed);
        let old = world.setup.clone();
        let nodes = node_order(random, &old.logic.nodes);
        let bodies = shuffled(random, old.bodies.len());
        let movers = shuffled(random, old.logic.movers.len());
        world.setup.bodies = bodies.iter().map(|at| old.bodies[*at].clone()).collect();
        let logic = &mut world.setup.logic;
        logic.movers = movers.iter().map(|at| old.logic.movers[*at].clone()).collect();
        logic.nodes = nodes.iter().map(|at| old.logic.nodes[*at].clone()).collect();
        random.shuffle(&mut logic.characters);
        for node in &mut logic.nodes {
            for input in &mut node.inputs {
                *input = place_of(&nodes, *input);
            }
            match &mut node.role {
                Role::Move { mover } | Role::Sense { mover: Some(mover), .. } => {
                    *mover = place_of(&movers, *mover);
                }
                Role::Push { body, .. } => *body = place_of(&bodies, *body),
                _ => {}
            }
        }
        let mut moving = world.collision.moving.to_vec();
        for mesh in &mut moving {
            mesh.mover = place_of(&movers, mesh.mover as usize).into();
        }
        moving.sort_by_key(|mesh| mesh.mover);
        world.collision.moving = moving.into();
        Self { game: Game::on(Map::new(Archive::new(&world).unwrap())), nodes, bodies }
    }

    /// The player, the signals and the bodies, in the order of the first names.
    fn outcome(&self) -> impl PartialEq + std::fmt::Debug {
        let state = &self.game.state;
        let cell = |old| state.cells[usize::from(place_of(&self.nodes, old))];
        let body = |old| state.bodies[usize::from(place_of(&self.bodies, old))];
        let signals = (0..self.nodes.len()).map(cell).map(|cell| (cell.on, cell.counts));
        (*self.game.me(), Vec::from_iter(signals), Vec::from_iter((0..self.bodies.len()).map(body)))
    }
}

fn assert_plays_alike(world: Builder, seed: u64, ticks: u32) {
    let world = world.root();
    let mut both = [1, 2].map(|at| Renamed::new(world.clone(), 2 * seed + at));
    let mut commands = wanderer(seed);
    for tick in 0..ticks {
        let command = commands();
        for each in &mut both {
            each.game.step(command);
        }
        assert_eq!(both[0].outcome(), both[1].outcome(), "seed {seed}, tick {tick}");
    }
}

#[test]
fn a_chain_of_delays_takes_the_sum_of_their_times_in_any_order() {
    for seed in 0..50 {
        let random = &mut Rng::with_seed(seed);
        let mut world = Builder::flat().node(Role::Timer { ticks: 200 }, &[]);
        let mut wanted = 200;
        let last = random.u16(1..8);
        for input in 0..last {
            let ticks = random.u32(0..20);
            world = world.node(if ticks == 0 { Role::Or } else { Role::Delay { ticks } }, &[input]);
            wanted += ticks as usize;
        }
        let Renamed { mut game, nodes, .. } = Renamed::new(world.root(), seed);
        let end = usize::from(place_of(&nodes, last));
        let signal = game.watch(Command::default(), 6.0, |game| game.state.cells[end].on);
        let on = (1..).zip(signal).filter(|(_, on)| *on).map(|(tick, _)| tick);
        assert_eq!(Vec::from_iter(on), [wanted], "seed {seed}");
    }
}

#[test]
fn rooms_of_props_and_movers_play_to_the_same_bits_under_any_names() {
    for seed in 0..40 {
        let Room { world, inside, .. } = Room::new(seed);
        let corner = inside.low() + Vec3::new(2.0, 2.0, 0.0);
        assert_plays_alike(world.spawns(&[(corner.into(), 0.0)]), seed, 200);
    }
}

#[test]
fn logic_and_characters_play_to_the_same_bits_under_any_names() {
    for seed in 0..6 {
        // Two teleports act on the player in one tick, and so do a heal and the arena's hurt.
        let world = arena();
        let timer = world.setup.logic.nodes.len() as u16;
        let world = world
            .node(Role::Timer { ticks: 300 }, &[])
            .node(Role::Teleport { position: [1.0, 2.0, 0.0], yaw: 0.0 }, &[0])
            .node(Role::Teleport { position: [2.0, 0.0, 0.0], yaw: 0.0 }, &[0])
            .node(Role::Heal { health: 40 }, &[2, timer]);
        assert_plays_alike(world, seed, 2000);
    }
}
