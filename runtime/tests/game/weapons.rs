//! Pellets, projectiles, rounds and pickups.

use glam::Vec3;
use runtime::sim::{Buttons, Command, angle};
use schemas::sections::Mode;
use schemas::tuning::Weapon;
use simulation::game::News;
use simulation::game::arms::pellets;
use testbed::arena::wanderer;
use testbed::lan::{self, FAR, Lan};
use testbed::{Builder, Party, wooden_crate};

use crate::{AHEAD, NONE, alone, assert_near, corrections, most, navigated, pressing};

const RIFLE: usize = 0;
const SHOTGUN: usize = 1;
const LAUNCHER: usize = 2;

fn aimed(degrees_up: f32, buttons: Buttons) -> Command {
    Command { pitch: angle(degrees_up.to_radians()) as i16, ..pressing(buttons) }
}

/// Player 0 is at the origin with that weapon ready, and player 1 is at `other`.
fn range(world: Builder, weapon: usize, other: [f32; 3]) -> Party {
    let mut party = Party::new(world, 2);
    party.put(1, other);
    party.hold(0, pressing(NONE.choosing(weapon)), 0.3);
    party
}

fn fire_once(party: &mut Party, degrees_up: f32) {
    party.hold(0, aimed(degrees_up, Buttons::FIRE), 1.0 / 60.0);
}

fn rounds(party: &Party, weapon: usize) -> Option<u16> {
    party.game.extras(0).inventory.rounds(&party.game.tuning().weapons, weapon)
}

#[test]
fn pellets_fill_their_cone_and_differ_from_shot_to_shot() {
    let shotgun = Weapon::shotgun();
    for seed in 0..50 {
        let ways = pellets(&shotgun, 0, 0, seed);
        let widest = most(ways.iter().map(|way| way.angle_between(Vec3::Y).to_degrees()));
        assert!(ways.len() == 9 && (3.7..4.01).contains(&widest), "{widest}");
        assert_ne!(ways, pellets(&shotgun, 0, 0, seed + 1));
    }
}

#[test]
fn all_pellets_hit_from_near_and_few_from_far() {
    for (distance, healths) in [(1.5, 10..=10), (25.0, 60..=100), (55.0, 100..=100)] {
        let ground = Builder::default().terrain(60, 2.0, |_| 0.0);
        let mut party = range(ground.armed(), SHOTGUN, [0.0, distance, 0.0]);
        fire_once(&mut party, -(0.5 / distance).atan().to_degrees());
        assert!(healths.contains(&party.player(1).health), "{}", party.player(1).health);
    }
}

#[test]
fn a_rocket_takes_its_time_and_hurts_what_it_hits_once() {
    let mut party = range(Builder::flat().armed(), LAUNCHER, [0.0, 25.0, 0.0]);
    fire_once(&mut party, -1.0);
    assert_near(party.until(2.0, |it| it.player(1).health < 100).unwrap(), 1.0, 0.05);
    party.run(0.1);
    assert_eq!((party.player(1).health, party.game.projectiles.len()), (10, 0));
    assert!(party.player(1).feet.y > 25.3, "it is knocked back");
}

#[test]
fn a_splash_falls_evenly_with_distance_and_a_wall_stops_it() {
    let target = |world: Builder| world.block([-0.5, 10.05, 0.0], [0.5, 11.0, 3.0]).armed();
    let screen = Builder::flat().block([1.0, 8.0, 0.0], [1.2, 12.0, 3.0]);
    // The burst is at y = 10, and the capsule's radius is 0.35 m: 70 * (1 - 2 / 4) is 35.
    for (world, x, health) in
        [(Builder::flat(), 2.35, 65), (Builder::flat(), 4.4, 100), (screen, 2.35, 100)]
    {
        let mut party = range(target(world), LAUNCHER, [x, 10.0, 0.0]);
        fire_once(&mut party, -3.0);
        party.run(0.6);
        assert_eq!(party.player(1).health, health);
    }
}

#[test]
fn a_projectile_with_gravity_lands_where_its_parabola_does() {
    let mut world = Builder::flat().armed();
    world.tuning.weapons[LAUNCHER].gravity = 10.0;
    let mut party = range(world, LAUNCHER, [20.0, 0.0, 0.0]);
    let eye = party.player(0).eye().z;
    fire_once(&mut party, 0.0);
    party.run(1.0);
    let Some(News::Burst { at, .. }) = party.news.last() else { panic!("{:?}", party.news) };
    assert_near(at[1], 25.0 * (2.0 * eye / 10.0).sqrt(), 0.05);
}

#[test]
fn even_the_fastest_projectile_keeps_to_its_range() {
    for (reach, is_hit) in [(2.0, false), (6.0, true)] {
        let mut world = Builder::flat().armed();
        world.tuning.weapons[LAUNCHER] =
            Weapon { speed: 500.0, reach, is_issued: true, ..Weapon::launcher() };
        let mut party = range(world, LAUNCHER, [0.0, 5.0, 0.0]);
        fire_once(&mut party, -5.0);
        assert_eq!(party.player(1).health < 100, is_hit);
    }
}

#[test]
fn a_splash_throws_a_crate() {
    let world = Builder::flat().bodies([wooden_crate([1.5, 8.0, 0.4])]).armed();
    let mut party = range(world, LAUNCHER, [20.0, 0.0, 0.0]);
    fire_once(&mut party, -11.5);
    party.run(1.5);
    assert!(party.state.bodies[0].position.x > 3.0);
}

#[test]
fn a_weapon_fires_at_its_rate_until_it_is_empty_and_then_gives_way_to_a_safe_one() {
    let mut party = range(Builder::flat().armed(), SHOTGUN, [20.0, 0.0, 0.0]);
    party.hold(0, aimed(30.0, Buttons::FIRE), 2.0);
    assert_eq!([RIFLE, SHOTGUN].map(|it| rounds(&party, it)), [None, Some(8 - 3)]);
    party.hold(0, aimed(30.0, Buttons::FIRE), 5.0);
    assert_eq!((rounds(&party, SHOTGUN), party.game.weapon_of(0)), (Some(0), RIFLE as u8));
    party.hold(0, pressing(NONE.choosing(SHOTGUN)), 0.1);
    assert_eq!(party.game.weapon_of(0), RIFLE as u8);
}

#[test]
fn pickups_give_a_weapon_and_rounds_up_to_the_most_and_a_death_takes_them() {
    let mut world = Builder::flat().supply([0.0, 3.0, 0.7], Some(LAUNCHER as u8), 5);
    for y in [6.0, 9.0, 12.0] {
        world = world.supply([0.0, y, 0.7], None, 10);
    }
    let mut party = Party::new(world, 1);
    party.hold(0, pressing(NONE.choosing(LAUNCHER)), 0.1);
    assert_eq!(party.game.weapon_of(0), RIFLE as u8);
    party.hold(0, AHEAD, 1.0);
    assert_eq!((party.game.weapon_of(0), rounds(&party, LAUNCHER)), (LAUNCHER as u8, Some(5)));
    party.hold(0, AHEAD, 2.0);
    assert_eq!(rounds(&party, LAUNCHER), Some(20));
    party.kill(0, None);
    party.run(3.1);
    assert_eq!((party.game.weapon_of(0), rounds(&party, LAUNCHER)), (RIFLE as u8, Some(0)));
}

#[test]
fn a_rocket_jump_is_predicted_and_never_corrected() {
    let mut lan = alone(Builder::flat().supply([0.0, 2.0, 0.7], Some(LAUNCHER as u8), 5));
    lan.hold(0, AHEAD);
    lan.run(1.0);
    lan.hold(0, aimed(-89.0, Buttons(Buttons::FIRE.0 | Buttons::JUMP.0)));
    lan.run(0.1);
    lan.hold(0, Command::default());
    assert_eq!(lan.player(0).health, 100, "the server has not heard of it yet");
    let news = Vec::from_iter(std::iter::from_fn(|| lan.seats[0].client.poll_news()));
    assert!(news.iter().any(|news| matches!(news, News::Burst { .. })));
    let heights = (0..180).map(|_| {
        lan.tick();
        lan.player(0).feet.z
    });
    assert!(most(heights) > 3.0);
    assert!(lan.player(0).health < 80);
    let mut later = std::iter::from_fn(|| lan.seats[0].client.poll_news());
    assert!(!later.any(|news| matches!(news, News::Burst { .. })), "it is shown once");
    assert_eq!(corrections(&lan), 0);
}

#[test]
fn pellets_hit_a_runner_where_the_shooter_saw_it() {
    let world = Builder::flat()
        .spawns(&[([0.0; 3], 0.0), ([-8.0, 4.0, 0.0], -std::f32::consts::FRAC_PI_2)]);
    let mut lan = Lan::new(lan::level(world.armed().mode(Mode::Deathmatch)), 8);
    for _ in 0..2 {
        lan.join(FAR);
        lan.run(1.0);
    }
    lan.hold(0, aimed(-7.0, NONE.choosing(SHOTGUN)));
    lan.hold(1, Command { buttons: Buttons::SPRINT, ..AHEAD });
    while lan.seats[0].client.interpolated_state(lan.now).unwrap().others[0].appearance.feet.x
        < -0.15
    {
        lan.tick();
    }
    assert!(lan.player(1).feet.x > 0.8, "it has passed");
    lan.hold(0, aimed(-7.0, Buttons::FIRE));
    lan.run(0.5);
    assert!(lan.player(1).health <= 60, "{}", lan.player(1).health);
}

fn armoury() -> Builder {
    let world =
        Builder::default().terrain(8, 2.0, |_| 0.0).block([-8.0, 7.0, 0.0], [8.0, 8.0, 4.0]);
    let mut world = world.bodies([wooden_crate([1.0, 3.0, 0.4])]).armed();
    let grenades = Weapon {
        name: "grenades".into(),
        pellets: 3,
        spread: 0.2,
        gravity: 9.0,
        ..Weapon::launcher()
    };
    let beam = Weapon {
        name: "beam".into(),
        splash_radius: 2.0,
        splash_damage: 10,
        reload_ticks: 3,
        ..Weapon::rifle()
    };
    world.tuning.weapons.extend([grenades, beam].map(|it| Weapon { is_issued: true, ..it }));
    world.supply([0.0, 1.0, 0.7], None, 10).mode(Mode::Deathmatch)
}

fn trigger_happy(seed: u64) -> impl FnMut() -> Command {
    let mut wander = wanderer(seed);
    let mut ticks = 0;
    move || {
        ticks += 1;
        let command = wander();
        let buttons = Buttons(command.buttons.0 | Buttons::FIRE.0).choosing(ticks / 150 % 5);
        Command { buttons, pitch: command.pitch - 4000, ..command }
    }
}

#[test]
fn every_kind_of_weapon_restarts_from_every_tick() {
    let mut party = Party::new(armoury(), 3);
    let mut players = [1, 2, 3].map(trigger_happy);
    party.assert_restarts(25.0, |party| {
        party.commands = (0..).zip(players.iter_mut().map(|it| it())).collect()
    });
    for slot in 2..5 {
        assert!(
            party.news.iter().any(|it| matches!(it, News::Burst { weapon, .. } if *weapon == slot))
        );
    }
    assert!(party.news.iter().any(|news| matches!(news, News::Killed { weapon: Some(_), .. })));
}

#[test]
fn a_player_alone_is_never_corrected_with_any_kind_of_weapon() {
    for seed in 0..4 {
        let mut lan = alone(armoury());
        let mut command = trigger_happy(seed);
        lan.seats[0].control = Box::new(move |_| command());
        let mut is_hurt = false;
        for _ in 0..30 {
            lan.run(1.0);
            is_hurt |= lan.player(0).health < 100;
        }
        assert!(is_hurt);
        assert_eq!(corrections(&lan), 0, "seed {seed}");
    }
}

#[test]
fn bots_fetch_weapons_and_kill_with_each() {
    let ground =
        Builder::default().terrain(14, 2.0, |_| 0.0).block([-1.0, -4.0, 0.0], [1.0, 4.0, 3.0]);
    let corners = [[-10.0, -10.0, 0.0], [10.0, 10.0, 0.0], [-10.0, 10.0, 0.0], [10.0, -10.0, 0.0]];
    let world = ground.spawns(&corners.map(|at| (at, 0.0))).mode(Mode::Deathmatch);
    let world = world.supply([-6.0, 0.0, 0.7], Some(1), 8).supply([6.0, 0.0, 0.7], Some(2), 5);
    let mut party = Party::of_bots(navigated(world.ruled(|rules| rules.score_limit = 0)), 3, 1);
    party.run(240.0);
    let kills = |slot: u8| {
        let is_with_it = |it: &&News| matches!(it, News::Killed { weapon, by, victim } if *weapon == Some(slot) && *by != Some(*victim));
        party.news.iter().filter(is_with_it).count()
    };
    assert!([0, 1, 2].map(kills).iter().all(|count| *count > 0), "{:?}", [0, 1, 2].map(kills));
}
