//! What a brain knows and does, as a bot and as a guard.

use std::f32::consts::PI;
use std::sync::Arc;

use glam::{Vec3, vec3};
use runtime::server::Level;
use schemas::Bounds;
use schemas::logic::{Action, Character, Pose, Row, Sense};
use schemas::sections::Patrol;
use schemas::world::Marker;
use simulation::brain::{Brain, Destination, Progress, Skill};
use simulation::game::{GameState, spawning};
use simulation::sim::{
    Buttons, Command, Event, FIRST_CHARACTER, Map, Player, PlayerInput, Scratch, State,
};
use testbed::lan::{Lan, PERFECT};
use testbed::{Builder, cube, cube_of, heading, motion, sliding};

use crate::navigated;

/// Player 0 has the brain, and player 1 is told what to do.
struct Match {
    map: Arc<Map>,
    game: GameState,
    state: State,
    brain: Brain,
    events: Vec<Event>,
}

impl Match {
    fn new(world: Builder, skill: Skill) -> Self {
        let (map, nav) = navigated(world);
        let mut game = GameState::new(&map);
        game.set_navigation(Some(nav));
        let state = spawning::start(game.tuning(), &map);
        Self { map, game, state, brain: Brain::new(0, skill, 1), events: Vec::new() }
    }

    fn with(mut self, id: u8, feet: Vec3) -> Self {
        let collision = self.state.collision_world(&self.map);
        let player =
            spawning::new_life(self.game.tuning(), collision, &Player::default(), feet, 0.0);
        self.state.players.insert(id, player);
        self
    }

    fn feet(&self, id: u8) -> Vec3 {
        self.state.players[&id].feet
    }

    fn tick(&mut self, other: Command) {
        let scene = self.game.scene(&self.map, &self.state);
        let situation = self.game.situation(&self.map, &self.state, &scene);
        let own = self.state.players.get(&0).map(|own| self.brain.think(&situation, own));
        let inputs = [(0, own.unwrap_or_default()), (1, other)]
            .map(|(player, command)| PlayerInput { player, command, targets: None });
        self.events.extend(self.game.tick(
            &self.map,
            &mut self.state,
            &inputs,
            &[],
            &mut Scratch::default(),
        ));
    }

    /// The seconds until it is so.
    fn until(&mut self, most: f32, other: Command, is_so: impl Fn(&Self) -> bool) -> Option<f32> {
        (0..(most * 60.0) as u32)
            .find(|_| {
                self.tick(other);
                is_so(self)
            })
            .map(|ticks| ticks as f32 / 60.0)
    }

    fn shots(&self) -> impl Iterator<Item = bool> {
        self.events.iter().filter_map(|event| match event {
            Event::Hit { target, .. } => {
                Some(matches!(target, Some(simulation::sim::EntityId::Player(_))))
            }
            _ => None,
        })
    }
}

const IDLE: Command = Command { yaw: 0, pitch: 0, forward: 0, right: 0, buttons: Buttons(0) };

fn yard() -> Builder {
    Builder::default().block([-20.0, -20.0, -1.0], [20.0, 20.0, 0.0])
}

fn standing_still(world: Builder, skill: Skill, other: Vec3) -> Match {
    let mut game = Match::new(world, skill).with(0, Vec3::ZERO).with(1, other);
    game.brain.order(Some(Destination::Place(Vec3::ZERO)));
    game
}

#[test]
fn it_knows_of_nobody_behind_a_wall_or_its_back_until_they_make_a_noise() {
    let walled = || yard().block([-15.0, 4.0, 0.0], [15.0, 4.3, 4.0]);
    let knows = |world, place: Vec3, command: Command| {
        standing_still(world, Skill::Hard, place)
            .until(1.0, command, |it| it.brain.contact(1).is_some())
            .is_some()
    };
    let [ahead, behind] = [Vec3::Y * 8.0, Vec3::NEG_Y * 8.0];
    assert!(knows(yard(), ahead, IDLE));
    assert!(!knows(yard(), behind, IDLE));
    assert!(!knows(walled(), ahead, IDLE));
    assert!(!knows(walled(), ahead, heading(90.0, Buttons::CROUCH)));
    assert!(knows(walled(), ahead, heading(90.0, Buttons::default())));
    assert!(!knows(walled(), Vec3::Y * 19.0, heading(90.0, Buttons::default())));
    assert!(knows(walled(), Vec3::Y * 19.0, Command { buttons: Buttons::FIRE, ..IDLE }));
}

#[test]
fn more_skill_reacts_sooner_and_hits_more_but_never_at_once_or_always() {
    let [easy, normal, hard] = [Skill::Easy, Skill::Normal, Skill::Hard].map(|skill| {
        let mut game = standing_still(yard(), skill, Vec3::Y * 18.0);
        let reaction = game.until(3.0, IDLE, |it| it.shots().count() > 0).unwrap();
        for tick in 0..3600 {
            game.state.players.get_mut(&1).unwrap().health = 100;
            game.tick(heading(if tick / 50 % 2 == 0 { 90.0 } else { -90.0 }, Buttons::default()));
        }
        (reaction, game.shots().filter(|hit| *hit).count() as f32 / game.shots().count() as f32)
    });
    assert!(
        0.19 < hard.0 && hard.0 < normal.0 && normal.0 < easy.0,
        "{easy:?} {normal:?} {hard:?}"
    );
    assert!(
        0.0 < easy.1 && easy.1 < normal.1 && normal.1 < hard.1 && hard.1 < 0.95,
        "{easy:?} {normal:?} {hard:?}"
    );
}

#[test]
fn it_fetches_health_when_it_is_hurt() {
    let world = yard().block([-15.0, 4.0, 0.0], [15.0, 4.3, 4.0]).pickup("Health", [0.0, 8.0, 0.5]);
    let mut game = standing_still(world, Skill::Normal, vec3(0.0, -15.0, 0.0));
    assert_eq!(game.until(2.0, IDLE, |it| it.feet(0).length() > 0.5), None);
    game.state.players.get_mut(&0).unwrap().health = 30;
    game.state.players.remove(&1);
    assert!(game.until(8.0, IDLE, |it| it.state.players[&0].health == 80).is_some());
}

#[test]
fn it_steers_round_a_prop_and_a_player_and_pushes_a_prop_that_fills_a_doorway() {
    let heavy = [-1.0, 0.0, 1.0].map(|x| cube(1.0, 500.0, vec3(x, 5.0, 0.5)));
    let mut game =
        Match::new(yard().bodies(heavy), Skill::Normal).with(0, Vec3::ZERO).with(1, Vec3::Y * 11.0);
    game.brain.fights = false;
    game.brain.order(Some(Destination::Place(Vec3::Y * 15.0)));
    let is_too_near = |it: &Match| it.feet(0).distance(it.feet(1)) < 0.5 || it.feet(0).z > 0.1;
    let arrives = |it: &Match| it.brain.progress() == Progress::Arrived;
    assert!(game.until(3.0, IDLE, |it| is_too_near(it) || arrives(it)).is_some() && arrives(&game));
    assert!(
        !game.events.iter().any(|it| matches!(it, Event::Contact { speed, .. } if *speed > 1.0))
    );

    let doorway =
        yard().block([-20.0, 4.0, 0.0], [-0.6, 4.3, 4.0]).block([0.6, 4.0, 0.0], [20.0, 4.3, 4.0]);
    let mut game =
        Match::new(doorway.bodies([cube(1.0, 15.0, vec3(0.0, 4.15, 0.5))]), Skill::Normal)
            .with(0, Vec3::ZERO);
    game.brain.order(Some(Destination::Place(Vec3::Y * 15.0)));
    assert!(game.until(6.0, IDLE, arrives).is_some());
}

#[test]
fn an_animated_figure_is_no_ground_and_is_steered_round() {
    // Six limbs, of 192 triangles each, that fill a box 1 m wide about (0, 5).
    let mut world = yard();
    for at in 0..6 {
        let z = 0.3 * at as f32;
        let sway = motion::Action::sliding(2.0, |time| Vec3::X * 0.05 * (time * PI + z).sin());
        let limb = Bounds { min: [-0.5, 4.8, z], max: [0.5, 5.2, z + 0.3] };
        world = world.keyed(limb, &sway).subdivided(2);
    }
    let mut game = Match::new(world, Skill::Normal).with(0, Vec3::ZERO);
    let scene = game.game.scene(&game.map, &game.state);
    let nav = game.game.situation(&game.map, &game.state, &scene).nav.unwrap();
    assert!(nav.ways.platforms.is_empty());
    game.brain.order(Some(Destination::Place(Vec3::Y * 10.0)));
    // A sprint of 10 m takes 1.4 s.
    assert!(game.until(1.8, IDLE, |it| it.brain.progress() == Progress::Arrived).is_some());
}

#[test]
fn with_nothing_to_do_it_walks_a_small_rock_from_end_to_end_and_stays_on_it() {
    let rock = Builder::default()
        .block([-1.2, -0.3, -1.0], [1.2, 0.3, 0.0])
        .block([-20.0, -20.0, -41.0], [20.0, 20.0, -40.0]);
    let mut game = Match::new(rock, Skill::Normal).with(0, Vec3::ZERO);
    // It has arrived 0.4 m short of a place near the end.
    for side in [1.0, -1.0].repeat(5) {
        assert!(game.until(4.0, IDLE, |it| it.feet(0).x * side > 0.5).is_some());
        assert!(game.feet(0).z > -0.4);
    }
    assert!(!game.events.iter().any(|it| matches!(it, Event::Death { .. })));
}

#[test]
fn it_notices_that_a_doorway_is_jammed_and_takes_another() {
    let world = yard()
        .block([-20.0, 4.0, 0.0], [-0.6, 4.3, 4.0])
        .block([0.6, 4.0, 0.0], [10.0, 4.3, 4.0])
        .block([12.0, 4.0, 0.0], [20.0, 4.3, 4.0])
        .bodies([cube(2.0, 5000.0, vec3(0.0, 5.35, 1.0))]);
    let mut game = Match::new(world, Skill::Normal).with(0, Vec3::ZERO);
    game.brain.order(Some(Destination::Place(Vec3::Y * 15.0)));
    assert!(game.until(20.0, IDLE, |it| it.brain.progress() == Progress::Arrived).is_some());
}

/// A guard that patrols to `post`, and chases whom it sees.
fn guarded(mut world: Builder, post: [f32; 3]) -> Builder {
    let row = |pose, action, other| Row {
        name: String::new(),
        ticks: 1200,
        pose,
        action,
        next: 0,
        other,
    };
    world.setup.logic.characters.push(Character {
        home: Marker { name: "Guard".into(), position: [0.0; 3], yaw: 0.0 },
        post,
        states: vec![row(Pose::Walk, Action::Patrol, Some(1)), row(Pose::Run, Action::Chase, None)],
        falls_to: None,
        lines: Vec::new(),
    });
    world
}

#[test]
fn a_guard_patrols_through_a_door_and_up_a_ladder_and_back() {
    let ladder = cube_of([-0.35, 11.9, 0.0], [0.35, 12.0, 3.0]);
    let world = yard()
        .block([-20.0, 4.0, 0.0], [4.0, 4.3, 6.0])
        .block([6.0, 4.0, 0.0], [20.0, 4.3, 6.0])
        .sensor(Sense::Occupied, [3.0, 2.0, 0.0], [7.0, 6.0, 2.0])
        .moving_cube(cube_of([4.0, 4.1, 0.0], [6.0, 4.2, 6.0]), sliding(Vec3::X * 2.0, 30), &[0])
        .block([-5.0, 12.0, 0.0], [5.0, 20.0, 3.0])
        .cube(ladder)
        .ladder(ladder);
    let mut game = Match::new(guarded(world, [0.0, 16.0, 3.0]), Skill::Normal);
    for end in [vec3(0.0, 16.0, 3.0), Vec3::ZERO, vec3(0.0, 16.0, 3.0)] {
        assert!(
            game.until(25.0, IDLE, |it| it.feet(FIRST_CHARACTER).distance(end) < 0.5).is_some(),
            "{end}"
        );
    }
}

#[test]
fn a_guard_follows_its_curve_back_and_forth_or_round_and_round() {
    let points = vec![[0.0; 3], [8.0, 0.0, 0.0], [8.0, 8.0, 0.0], [0.0, 8.0, 0.0]];
    for (is_loop, order) in [(false, [1, 2, 3, 2, 1]), (true, [1, 2, 3, 0, 1])] {
        let mut world = guarded(yard(), [0.0, 8.0, 0.0]);
        world.patrols.push(Patrol { character: 0, points: points.clone(), is_loop });
        let mut game = Match::new(world, Skill::Normal);
        for next in order {
            // 8 m at 1.77 m/s.
            assert!(
                game.until(5.0, IDLE, |it| it.feet(FIRST_CHARACTER).distance(points[next].into())
                    < 0.6)
                    .is_some()
            );
        }
    }
}

#[test]
fn a_guard_chases_round_corners_but_not_to_where_it_cannot_know() {
    // The player runs off behind a block, and round its far corner.
    let world = || guarded(yard().block([2.0, -20.0, 0.0], [8.0, 10.0, 4.0]), [0.0; 3]);
    let mut game = Match::new(world(), Skill::Normal).with(1, Vec3::Y * 12.0);
    game.until(0.3, IDLE, |_| false);
    game.until(2.2, heading(-90.0, Buttons::default()), |_| false);
    game.until(2.0, heading(180.0, Buttons::default()), |_| false);
    assert!(
        game.until(6.0, IDLE, |it| it.feet(FIRST_CHARACTER).distance(it.feet(1)) < 1.0).is_some()
    );

    let mut game = Match::new(world(), Skill::Normal).with(1, Vec3::Y * 12.0);
    game.until(0.3, IDLE, |_| false);
    game.state.players.get_mut(&1).unwrap().feet = vec3(12.0, -15.0, 0.0);
    assert_eq!(game.until(15.0, IDLE, |it| it.feet(FIRST_CHARACTER).x > 2.0), None);
    assert!(game.feet(FIRST_CHARACTER).y > 5.0 || game.state.minds[0].state == 0);
}

#[test]
fn the_servers_bots_fight_and_give_way_to_people_and_come_back() {
    let (map, nav) = navigated(yard());
    let mut lan = Lan::new(Level { name: "test".into(), map, render: [7; 32].into() }, 4);
    lan.server.set_navigation(Some(nav));
    lan.server.set_bots(3, Skill::Hard);
    let names =
        |lan: &Lan| Vec::from_iter(lan.seats[0].client.standings().into_values().map(|it| it.name));
    lan.join(PERFECT);
    lan.run(20.0);
    assert_eq!(names(&lan), ["Bot 1", "Bot 2", "Bot 3", "Player 4"]);
    assert!(lan.seats[0].client.standings().values().any(|it| it.kills > 0));
    lan.join(PERFECT);
    lan.run(1.0);
    assert_eq!(names(&lan), ["Bot 1", "Bot 2", "Player 3", "Player 4"]);
    lan.seats[1].client.leave();
    lan.run(1.0);
    assert_eq!(names(&lan), ["Bot 1", "Bot 2", "Bot 3", "Player 4"]);
}
