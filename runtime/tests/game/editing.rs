//! A game that goes on while Live edits its level.

use std::time::Duration;

use glam::Vec3;
use runtime::sim::{Command, Motion, Score};
use schemas::Bounds;
use schemas::world::Body;
use testbed::lan::{self, Lan, PERFECT};
use testbed::{Builder, arena, sliding, wooden_crate};

use crate::{AHEAD, assert_near};

/// What an edit may change.
#[derive(Clone, Copy)]
struct Yard {
    rock: f32,
    table: f32,
    spare_crate: f32,
    door_travel: f32,
    has_new_crate: bool,
}

const YARD: Yard =
    Yard { rock: 20.0, table: 10.0, spare_crate: -10.0, door_travel: 3.0, has_new_crate: false };

fn named(name: &str, at: [f32; 3]) -> Body {
    Body { name: name.into(), ..wooden_crate(at) }
}

/// A crate in front of the spawn, one on a table, a spare one, and a door that a timer opens for good.
fn level(yard: Yard) -> runtime::server::Level {
    let crates = [
        named("Pushed", [0.0, 2.0, 0.4]),
        named("On the table", [10.0, 0.0, 1.4]),
        named("Spare", [yard.spare_crate, 0.0, 0.4]),
    ];
    let new = yard.has_new_crate.then(|| named("New", [-20.0, 0.0, 0.4]));
    let door = Bounds { min: [-2.0, 20.0, 0.0], max: [2.0, 20.2, 3.0] };
    let world = Builder::flat()
        .block([yard.rock, 20.0, 0.0], [yard.rock + 1.0, 21.0, 1.0])
        .block([yard.table - 1.0, -1.0, 0.0], [yard.table + 1.0, 1.0, 1.0])
        .bodies(new.into_iter().chain(crates))
        .driven(door, sliding(Vec3::Z * yard.door_travel, 120), testbed::ALWAYS);
    lan::level(world)
}

/// The crate has been pushed away and sleeps, the door is open, and the player has a score.
fn played() -> Lan {
    let mut lan = Lan::new(level(YARD), 8);
    lan.join(PERFECT);
    lan.run(0.5);
    lan.hold(0, AHEAD);
    lan.run(2.0);
    lan.hold(0, Command::default());
    lan.run(4.0);
    lan.server.state.scores.insert(0, Score { kills: 3, deaths: 1 });
    assert!(place_of(&lan, "Pushed").y > 3.0);
    lan
}

fn edit(lan: &mut Lan, yard: Yard) {
    let level = level(yard);
    lan.server.edit_level(level.clone());
    lan.tick();
    lan.seats[0].client.change_map(level.map);
    lan.tick();
}

fn place_of(lan: &Lan, name: &str) -> Vec3 {
    let at = lan.server.level().map.setup.bodies.iter().position(|it| it.name == name);
    lan.server.state.bodies[at.unwrap()].position
}

fn door_height(lan: &Lan) -> f32 {
    lan.server.state.collision_world(&lan.server.level().map).shift(0).translation.z
}

#[test]
fn props_doors_and_scores_go_on_through_an_edit_of_something_else() {
    let mut lan = played();
    let before = lan.server.state.bodies.clone();
    edit(&mut lan, Yard { rock: 25.0, ..YARD });
    assert_eq!(lan.server.state.bodies, before);
    assert!(before.iter().all(|body| body.motion == Motion::Asleep));
    assert_eq!((door_height(&lan), lan.server.state.scores[&0].kills), (3.0, 3));

    edit(&mut lan, Yard { has_new_crate: true, ..YARD });
    assert_eq!(place_of(&lan, "Pushed"), before[0].position);
}

#[test]
fn a_bake_with_live_off_starts_props_and_doors_again() {
    let mut lan = played();
    lan.server.change_level(level(Yard { rock: 25.0, ..YARD }));
    assert_eq!((place_of(&lan, "Pushed").y, door_height(&lan)), (2.0, 0.0));
}

#[test]
fn what_an_edit_touches_starts_again_where_the_level_has_it() {
    let mut lan = played();
    let pushed = place_of(&lan, "Pushed");
    edit(&mut lan, Yard { spare_crate: -12.0, door_travel: 4.0, ..YARD });
    assert_eq!((place_of(&lan, "Spare").x, place_of(&lan, "Pushed")), (-12.0, pushed));
    assert!(door_height(&lan) < 0.1);
}

#[test]
fn a_sleeping_prop_falls_when_its_table_is_dragged_away() {
    let mut lan = played();
    edit(&mut lan, Yard { table: 15.0, ..YARD });
    lan.run(1.5);
    assert_near(place_of(&lan, "On the table").z, 0.4, 0.02);
}

#[test]
fn no_frame_of_a_drag_shows_a_prop_back_at_its_start() {
    let mut lan = played();
    let pushed = place_of(&lan, "Pushed");
    for step in 1..20 {
        let level = level(Yard { rock: 20.0 + step as f32, ..YARD });
        lan.server.edit_level(level.clone());
        for tick in 0..3 {
            lan.tick();
            let client = &mut lan.seats[0].client;
            if tick == 1 {
                client.change_map(level.map.clone());
            }
            let shown = client.interpolated_state(lan.now + Duration::from_millis(1)).unwrap();
            assert_near(shown.bodies[0].position.distance(pushed), 0.0, 0.01);
        }
    }
}

#[test]
fn a_game_of_logic_and_characters_is_the_same_after_an_edit_far_from_it() {
    let with_rock =
        |x: f32| lan::level(arena::arena().block([x, -5.0, 40.0], [x + 1.0, -4.0, 41.0]));
    let mut lan = Lan::new(with_rock(0.0), 8);
    let mut wander = arena::wanderer(1);
    lan.join(PERFECT).control = Box::new(move |_| wander());
    for step in 1..=10 {
        lan.run(1.5);
        // Any new bake forgives a fall, since the ground may have moved.
        lan.server.state.players.values_mut().for_each(|player| player.fallen = 0.0);
        let before = lan.server.game.hash(&lan.server.state);
        let level = with_rock(0.25 * step as f32);
        lan.server.edit_level(level.clone());
        lan.seats[0].client.change_map(level.map);
        assert_eq!(lan.server.game.hash(&lan.server.state), before, "at edit {step}");
    }
}
