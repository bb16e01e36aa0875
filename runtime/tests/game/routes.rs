//! What the bake calls reachable or a trap, just either side of what a player can do.

use std::f32::consts::PI;

use glam::{Affine3A, Vec3, vec3};
use navigation::playtest::{Start, time_to};
use schemas::logic::{Role, Sense};
use schemas::navigation::{Flaw, Navigation, Subject};
use schemas::sections::Actuator;
use schemas::{Archive, Bounds};
use testbed::motion::Action;
use testbed::{Builder, cube, cube_of, sliding, swinging};

use crate::ladders::cliff;
use crate::navigated;

/// Ground 24 m across.
fn yard() -> Builder {
    Builder::default().block([-12.0, -12.0, -1.0], [12.0, 12.0, 0.0])
}

/// The spawn's bank, and another that is `gap` further along Y, over the void.
pub fn chasm(gap: f32) -> Builder {
    Builder::default()
        .block([-4.0, -4.0, -1.0], [4.0, 4.0, 0.0])
        .block([-4.0, 4.0 + gap, -1.0], [4.0, 12.0 + gap, 0.0])
        .pickup("Prize", [0.0, 10.0 + gap, 0.5])
}

pub fn ledge(height: f32) -> Builder {
    yard().block([-4.0, 4.0, 0.0], [4.0, 12.0, height]).pickup("Prize", [0.0, 9.0, height + 0.5])
}

/// A high wall across the yard at y = 4, with a hole from the floor up.
pub fn wall(width: f32, height: f32) -> Builder {
    let (left, right) = (0.13 - width / 2.0, 0.13 + width / 2.0);
    yard()
        .block([-12.0, 4.0, 0.0], [left, 4.3, 6.0])
        .block([right, 4.0, 0.0], [12.0, 4.3, 6.0])
        .block([left, 4.0, height], [right, 4.3, 6.0])
        .pickup("Prize", [0.0, 9.0, 0.5])
}

/// That wall with a door, which the nodes `inputs` open.
fn door(logic: impl FnOnce(Builder) -> Builder, inputs: &[u16]) -> Builder {
    let path = schemas::logic::Mover { wait: 300, ..sliding(Vec3::Z * 3.0, 30) };
    logic(wall(2.0, 2.5)).moving_cube(cube_of([-0.9, 4.1, 0.0], [1.15, 4.2, 2.5]), path, inputs)
}

pub fn button(world: Builder, sense: Sense, [x, y, z]: [f32; 3]) -> Builder {
    world.sensor(sense, [x - 0.1, y - 0.1, z - 0.1], [x + 0.1, y + 0.1, z + 0.1])
}

fn flaws(world: Builder) -> Vec<Flaw> {
    navigated(world).1.archive().flaws()
}

/// The bake finds no flaw, and a bot gets from the first spawn to the first pickup.
#[track_caller]
fn assert_reached(world: Builder) {
    let (map, nav) = navigated(world);
    assert_eq!(nav.archive().flaws(), []);
    let goal = nav.view().ways.goals.iter().position(|goal| goal.what == Subject::Pickup(0));
    assert!(time_to(&Start::new(&map, &nav), 0, goal.unwrap() as u32).is_some(), "the bot failed");
}

#[track_caller]
fn assert_unreachable(world: Builder, subjects: &[Subject]) {
    let named =
        |flaw: &Flaw| if let Flaw::Unreachable { what, .. } = flaw { Some(*what) } else { None };
    assert_eq!(
        Vec::from_iter(flaws(world).iter().map(named)),
        Vec::from_iter(subjects.iter().copied().map(Some))
    );
}

const PRIZE: &[Subject] = &[Subject::Pickup(0)];

#[test]
fn a_ledge_is_reached_up_to_a_jump_and_a_catch_of_its_edge() {
    // 1.1 m, and 0.3 m of the capsule's round foot.
    for height in [0.4, 1.0, 1.3] {
        assert_reached(ledge(height));
    }
    assert_unreachable(ledge(1.5), PRIZE);
}

#[test]
fn a_gap_is_crossed_up_to_a_sprinting_jump() {
    // 7.5 m/s for 0.74 s is 5.6 m, and the capsule overhangs each edge by up to 0.35 m.
    for gap in [1.5, 3.5, 5.8] {
        assert_reached(chasm(gap));
    }
    assert_unreachable(chasm(6.8), PRIZE);
}

#[test]
fn a_hole_is_passed_down_to_the_players_own_size() {
    assert_reached(wall(0.74, 2.0));
    assert_reached(wall(1.5, 1.14));
    assert_unreachable(wall(0.68, 2.0), PRIZE);
    assert_unreachable(wall(1.5, 1.08), PRIZE);
}

#[test]
fn a_narrow_passage_is_followed_round_a_corner() {
    // 0.76 m wide, and between the grid's lines.
    let world = yard()
        .block([-12.0, 2.0, 0.0], [-0.26, 8.0, 6.0])
        .block([0.5, 2.0, 0.0], [12.0, 4.74, 6.0])
        .block([-0.26, 5.5, 0.0], [4.74, 8.0, 6.0])
        .block([5.5, 4.74, 0.0], [12.0, 8.0, 6.0])
        .pickup("Prize", [0.0, 10.5, 0.5]);
    assert_reached(world);
}

#[test]
fn a_slope_is_climbed_up_to_45_degrees() {
    let hill = |degrees: f32| {
        let height = move |y: f32| ((y - 4.0).max(0.0) * degrees.to_radians().tan()).min(6.0);
        Builder::default().terrain(24, 1.0, |at| height(at.y)).pickup("Prize", [0.0, 11.5, 6.5])
    };
    assert_reached(hill(44.0));
    assert_unreachable(hill(56.4), PRIZE);
}

#[test]
fn small_posts_are_stepping_stones() {
    let mut world = chasm(18.0);
    for y in [7.5, 11.2, 14.9, 18.6] {
        world = world.block([-0.5, y - 0.5, -1.0], [0.5, y + 0.5, 0.0]);
    }
    assert_reached(world);
}

#[test]
fn a_ladder_a_pad_and_a_teleport_each_lead_up_a_cliff() {
    assert_reached(cliff(4.0).pickup("Prize", [0.0, 9.0, 4.5]));
    let with = |actuator| {
        ledge(4.0)
            .sensor(Sense::Entered, [-1.0, 1.0, 0.0], [1.0, 2.0, 0.5])
            .actuator(actuator, &[0])
    };
    assert_reached(with(Actuator::Launch { velocity: [0.0, 0.0, 12.0] }));
    assert_reached(with(Actuator::Teleport { position: [0.0, 6.0, 4.0], yaw: 0.0 }));
    assert_unreachable(with(Actuator::Launch { velocity: [0.0, 0.0, 9.0] }), PRIZE);
}

/// A solid one against a wall at that Y, from the ground up.
fn ladder_at(world: Builder, y: f32, height: f32) -> Builder {
    let ladder = cube_of([-0.35, y - 0.1, 0.0], [0.35, y, height]);
    world.cube(ladder).ladder(ladder)
}

#[test]
fn ladders_lead_over_a_thin_wall() {
    for thickness in [0.05, 0.2, 0.6] {
        let fence = || {
            let world = yard().block([-12.0, 4.0, 0.0], [12.0, 4.0 + thickness, 3.0]);
            ladder_at(world, 4.0, 3.0).pickup("Prize", [0.0, 9.0, 0.5])
        };
        assert_reached(ladder_at(fence(), 4.1 + thickness, 3.0));
        let flaws = flaws(fence());
        assert!(matches!(flaws[..], [Flaw::Trap { .. }]), "no way back: {thickness} {flaws:?}");
    }
}

#[test]
fn a_ladder_leads_over_a_parapet() {
    for (thickness, height) in [(0.3, 0.6), (0.2, 1.0), (0.1, 1.2), (0.5, 1.0)] {
        let roof = ledge(5.0).block([-4.0, 4.0, 5.0], [4.0, 4.0 + thickness, 5.0 + height]);
        assert_reached(ladder_at(roof, 4.0, 5.0 + height));
    }
}

#[test]
fn a_ladder_leads_into_a_vent() {
    for height in [1.3, 1.6] {
        for top in [4.0, 4.8] {
            let duct = ledge(4.0)
                .block([-4.0, 4.0, 4.0], [-0.6, 12.0, 9.0])
                .block([0.6, 4.0, 4.0], [4.0, 12.0, 9.0])
                .block([-0.6, 4.0, 4.0 + height], [0.6, 12.0, 9.0]);
            let ladder = cube_of([-0.35, 3.9, 0.0], [0.35, 4.0, top]);
            assert_reached(duct.ladder(ladder));
        }
    }
}

#[test]
fn what_hangs_beside_a_ladder_is_touched_from_it() {
    let tower = || ladder_at(yard().block([-4.0, 4.0, 0.0], [4.0, 12.0, 20.0]), 4.0, 8.0);
    assert_reached(tower().pickup("Prize", [0.6, 3.6, 6.0]));
    assert_eq!(flaws(button(tower(), Sense::Used, [1.0, 3.9, 6.5])), []);
    assert_unreachable(tower().pickup("Prize", [0.6, 3.6, 13.0]), PRIZE);
    assert_unreachable(button(tower(), Sense::Used, [1.0, 4.4, 6.5]), &[Subject::Sensor(0)]);
}

#[test]
fn a_pickup_in_the_air_is_reached_by_a_jump_or_in_passing() {
    // The top of the head gets to 2.9 m, and a pickup is taken from 1.05 m.
    assert_reached(yard().pickup("Prize", [3.0, 3.0, 3.8]));
    assert_unreachable(yard().pickup("Prize", [3.0, 3.0, 4.1]), PRIZE);
    let mut over_the_void = chasm(5.0);
    over_the_void.setup.logic.pickups[0].position = [0.0, 6.5, 1.5];
    assert_reached(over_the_void);
}

#[test]
fn water_is_swum_dived_in_and_climbed_out_of() {
    let pool = |bank: f32| {
        Builder::default()
            .block([-4.0, -4.0, -4.0], [4.0, 2.0, 0.0])
            .block([-4.0, 2.0, -5.0], [4.0, 12.0, -4.0])
            .block([-4.0, 12.0, -4.0], [4.0, 18.0, bank])
            .water([-4.0, 2.0, -4.0], [4.0, 12.0, -0.3])
    };
    assert_reached(pool(0.5).pickup("Prize", [0.0, 16.0, 1.0]));
    assert_reached(pool(0.5).pickup("Prize", [0.0, 7.0, -3.7]));
    // Under a wall that dips into it.
    assert_reached(
        pool(0.0).block([-4.0, 6.0, -1.5], [4.0, 8.0, 6.0]).pickup("Prize", [0.0, 16.0, 0.5]),
    );
    // A bank is climbed up to 1 m over the water.
    assert_unreachable(pool(1.0).pickup("Prize", [0.0, 16.0, 1.5]), PRIZE);
}

#[test]
fn a_door_is_opened_by_whatever_logic_a_player_can_satisfy() {
    let near = [5.0, 3.9, 1.3];
    assert_reached(door(|it| button(it, Sense::Used, near), &[0]));
    assert_reached(door(|it| button(it, Sense::Shot, [5.0, 3.9, 5.5]), &[0]));
    assert_reached(door(|it| it.node(Role::Timer { ticks: 400 }, &[]), &[0]));
    assert_reached(door(
        |it| button(it, Sense::Used, near).node(Role::Delay { ticks: 90 }, &[0]),
        &[1],
    ));
    assert_reached(door(
        |it| button(it, Sense::Used, near).node(Role::Count { pulses: 3 }, &[0]),
        &[1],
    ));
    let both = |it| {
        let latched = |it: Builder, at| {
            let it = button(it, Sense::Used, at);
            let sensor = it.last_node();
            it.node(Role::Count { pulses: 1 }, &[sensor])
        };
        latched(latched(it, near), [-9.0, -9.0, 1.3]).node(Role::And, &[1, 3])
    };
    assert_reached(door(both, &[4]));
}

#[test]
fn a_room_with_its_switch_outside_is_no_trap_but_is_marked_for_bots_to_shun() {
    let is_shut_in = |world| {
        let (_, nav) = navigated(world);
        let behind = nav.view().polygon_near(Vec3::Y * 9.0).unwrap();
        nav.view().ground.polygon(behind).is(schemas::navigation::Polygon::SHUT_IN)
    };
    let outside = |it| button(it, Sense::Used, [5.0, 3.9, 1.3]);
    assert!(is_shut_in(door(outside, &[0])));
    assert!(!is_shut_in(door(|it| button(outside(it), Sense::Used, [5.0, 4.4, 1.3]), &[0, 1])));
}

#[test]
fn a_room_whose_door_shuts_for_good_is_a_trap() {
    let is_trap = |world| matches!(flaws(world)[..], [Flaw::Trap { .. }]);
    let mat = |it: Builder| it.sensor(Sense::Entered, [-1.0, 2.0, 0.0], [1.0, 6.0, 2.0]);
    let once = |it| mat(it).node(Role::Once, &[0]);
    assert!(is_trap(door(once, &[1])));
    let slams = |it: Builder| {
        let inside = it.sensor(Sense::Entered, [-1.0, 7.0, 0.0], [1.0, 8.0, 2.0]);
        inside.node(Role::Count { pulses: 1 }, &[0]).node(Role::Not, &[1])
    };
    assert!(is_trap(door(slams, &[2])));

    assert_eq!(flaws(door(|it| once(it).node(Role::Count { pulses: 1 }, &[1]), &[2])), []);
    let mut stays_open = door(once, &[1]);
    stays_open.setup.logic.movers[0].wait = 3600 * 60;
    assert_eq!(flaws(stays_open), []);
}

#[test]
fn a_door_whose_switch_is_behind_it_or_too_high_stays_shut() {
    for place in [[5.0, 4.4, 1.3], [5.0, 3.9, 5.6]] {
        let world = door(|it| button(it, Sense::Used, place), &[0]);
        assert_unreachable(world, &[Subject::Pickup(0), Subject::Sensor(0)]);
    }
}

#[test]
fn a_bridge_a_ferry_and_a_trapdoor_are_routes() {
    let span = Bounds { min: [-1.0, 4.0, -0.2], max: [1.0, 14.0, 0.0] };
    let mut drawn = swinging(Vec3::new(0.0, 14.0, 0.0), glam::Quat::from_rotation_x(-1.4), 60);
    drawn.wait = 1;
    let latched =
        button(chasm(10.0), Sense::Used, [2.0, 0.0, 1.3]).node(Role::Count { pulses: 1 }, &[0]);
    assert_reached(latched.node(Role::Not, &[1]).follower(span, drawn, 2));

    let raft = Bounds { min: [-1.5, 4.05, -0.2], max: [1.5, 7.0, 0.0] };
    let crossing = schemas::logic::Mover { wait: 120, ..sliding(Vec3::Y * 16.95, 300) };
    assert_reached(chasm(20.0).driven(raft, crossing, Role::Timer { ticks: 900 }));

    let cellar = Builder::default()
        .block([-6.0, -6.0, -0.2], [6.0, 2.0, 0.0])
        .block([-6.0, 4.0, -0.2], [6.0, 6.0, 0.0])
        .block([-6.0, -6.0, -3.2], [6.0, 6.0, -3.0])
        .water([4.0, -6.0, -3.0], [6.0, -4.0, -1.9])
        .pickup("Prize", [0.0, -4.0, -2.7]);
    let hatch = Bounds { min: [-6.0, 2.0, -0.2], max: [6.0, 4.0, 0.0] };
    let opens = schemas::logic::Mover { wait: 300, ..sliding(Vec3::Y * 2.0, 30) };
    assert_reached(button(cellar, Sense::Used, [3.0, 0.0, 1.3]).follower(hatch, opens, 0));
}

#[test]
fn a_bot_waits_for_a_slow_drawbridge_to_come_all_the_way_down() {
    for (hinge, angle) in [(4.0, -PI / 2.0), (12.0, PI / 2.0)] {
        let raised = Bounds { min: [-1.0, hinge - 0.1, 0.0], max: [1.0, hinge + 0.1, 8.0] };
        let mut lowered = swinging(Vec3::Y * hinge, glam::Quat::from_rotation_x(angle), 180);
        lowered.wait = 600;
        assert_reached(
            button(chasm(8.0), Sense::Used, [2.0, 2.0, 1.3]).follower(raised, lowered, 0),
        );
    }
}

#[test]
fn finely_modelled_planks_that_sway_are_a_bridge_and_a_fine_door_is_a_door() {
    let mut bridge = chasm(12.0);
    for at in 0..30 {
        let y = 4.0 + 0.4 * at as f32;
        let sway = Action::sliding(2.0, |time| Vec3::Z * 0.02 * (time * PI + y).sin());
        let plank = Bounds { min: [-0.4, y, -0.1], max: [0.4, y + 0.38, 0.0] };
        bridge = bridge.keyed(plank, &sway).subdivided(2);
    }
    assert_reached(bridge);

    let door = |switch| {
        let leaf = Bounds { min: [-0.3, 4.1, 0.0], max: [0.55, 4.15, 2.1] };
        let path = schemas::logic::Mover { wait: 300, ..sliding(Vec3::Z * 2.1, 30) };
        button(wall(0.85, 2.1), Sense::Used, switch).follower(leaf, path, 0).subdivided(4)
    };
    assert_reached(door([5.0, 3.9, 1.3]));
    assert_unreachable(door([5.0, 4.4, 1.3]), &[Subject::Pickup(0), Subject::Sensor(0)]);
}

#[test]
fn a_crate_that_can_be_pushed_is_a_step_and_one_that_cannot_is_not() {
    assert_eq!(flaws(ledge(2.0).bodies([cube(1.0, 20.0, Vec3::new(-8.0, -8.0, 0.5))])), []);
    assert_unreachable(ledge(2.0).bodies([cube(1.0, 900.0, Vec3::new(-8.0, -8.0, 0.5))]), PRIZE);
    assert_unreachable(ledge(2.7).bodies([cube(1.0, 20.0, Vec3::new(-8.0, -8.0, 0.5))]), PRIZE);
}

/// A platform with a pit in it, whose floor is from (-2, 4) to (2, 8).
fn pit(depth: f32) -> Builder {
    Builder::default()
        .block([-12.0, -12.0, -30.0], [12.0, 4.0, 0.0])
        .block([-12.0, 8.0, -30.0], [12.0, 12.0, 0.0])
        .block([-12.0, 4.0, -30.0], [-2.0, 8.0, 0.0])
        .block([2.0, 4.0, -30.0], [12.0, 8.0, 0.0])
        .block([-2.0, 4.0, -30.0], [2.0, 8.0, -depth])
}

#[test]
fn a_pit_is_a_trap_unless_a_player_can_leave_it_or_die_in_it() {
    let [Flaw::Trap { position, area, .. }] = flaws(pit(2.0))[..] else { panic!("no one trap") };
    assert!(Vec3::from(position).distance(Vec3::new(0.0, 6.0, -2.0)) < 0.3);
    assert!((area - 3.3 * 3.3).abs() < 1.5);
    // A fall of 10 m hurts, and one of 23 m kills.
    assert_eq!(flaws(pit(10.0)).len(), 1);
    let lava = pit(2.0)
        .sensor(Sense::Occupied, [1.0, 7.0, -2.0], [2.0, 8.0, -1.0])
        .node(Role::Hurt { health: 5 }, &[0]);
    let flooded = pit(4.0).water([-2.0, 4.0, -4.0], [2.0, 8.0, -2.0]);
    let with_a_crate = pit(2.0).bodies([cube(1.0, 20.0, Vec3::new(0.0, 6.0, -1.5))]);
    for (at, world) in [pit(1.3), pit(25.0), lava, flooded, with_a_crate].into_iter().enumerate() {
        assert_eq!(flaws(world), [], "{at}");
    }
}

#[test]
fn a_ditch_or_a_funnel_with_no_floor_is_a_trap_unless_it_leads_out() {
    // From x = 3 to 7. Its ends slope over `end` metres.
    let ditch = |depth: f32, length: f32, end: f32| {
        let half = length / 2.0;
        let rim =
            [[3.0, -half], [7.0, -half], [7.0, half], [3.0, half]].map(|[x, y]| vec3(x, y, 0.0));
        let keel = [end - half, half - end].map(|y| vec3(5.0, y, -depth));
        let faces = vec![[0, 1, 4], [1, 2, 5], [1, 5, 4], [2, 3, 5], [3, 0, 4], [3, 4, 5]];
        Builder::default()
            .block([-12.0, -12.0, -9.0], [3.0, 12.0, 0.0])
            .block([7.0, -12.0, -9.0], [12.0, 12.0, 0.0])
            .block([3.0, -12.0, -9.0], [7.0, -half, 0.0])
            .block([3.0, half, -9.0], [7.0, 12.0, 0.0])
            .mesh(([&rim[..], &keel].concat(), faces), [Affine3A::IDENTITY])
    };
    for (depth, length) in [(3.0, 4.01), (5.0, 4.01), (3.0, 12.0), (5.0, 20.0)] {
        let flaws = flaws(ditch(depth, length, 2.0));
        let [Flaw::Trap { position: [x, y, z], .. }] = flaws[..] else {
            panic!("{depth} {length}: {flaws:?}")
        };
        assert!((x - 5.0).abs() < 0.3 && y.abs() < length / 2.0 && z < 1.0 - depth);
    }
    let lava = ditch(3.0, 12.0, 2.0)
        .sensor(Sense::Occupied, [4.0, 3.0, -3.0], [6.0, 4.0, -2.0])
        .node(Role::Hurt { health: 5 }, &[0]);
    let flooded = ditch(3.0, 12.0, 2.0).water([3.0, -6.0, -3.0], [7.0, 6.0, -1.4]);
    let ramped = ditch(3.0, 20.0, 8.0);
    for (at, world) in [ditch(1.5, 12.0, 2.0), ramped, lava, flooded].into_iter().enumerate() {
        assert_eq!(flaws(world), [], "{at}");
    }
}

#[test]
fn a_spawn_room_may_lead_only_out_but_not_nowhere() {
    let balcony = |spawns: &[([f32; 3], f32)]| {
        yard().block([8.0, 8.0, 0.0], [12.0, 12.0, 2.5]).spawns(spawns)
    };
    let (above, below) = (([10.0, 10.0, 2.5], 0.0), ([0.0; 3], 0.0));
    assert_eq!(flaws(balcony(&[below, above])), []);
    assert_eq!(flaws(balcony(&[above]).pickup("Prize", [0.0, 0.0, 0.5])), []);
    let mut sealed = wall(0.0, 0.0).spawns(&[below, ([0.0, 9.0, 0.0], 0.0)]);
    sealed.setup.logic.pickups.clear();
    assert_unreachable(sealed, &[Subject::Spawn(1)]);
}

#[test]
fn a_kill_volume_or_a_safety_net_that_nobody_reaches_is_no_flaw() {
    let below = || yard().sensor(Sense::Entered, [-50.0, -50.0, -9.0], [50.0, 50.0, -8.0]);
    assert_eq!(flaws(below().node(Role::Hurt { health: 100 }, &[0])), []);
    assert_eq!(flaws(below().node(Role::Teleport { position: [0.0; 3], yaw: 0.0 }, &[0])), []);
    assert_unreachable(
        below().node(Role::Message { text: "Hello".into() }, &[0]),
        &[Subject::Sensor(0)],
    );
}

#[test]
fn a_moved_wall_rebuilds_a_few_tiles_and_gives_what_a_cold_build_does() {
    let world = |x: f32| {
        Builder::slope(5.0)
            .block([x, 10.0, 0.0], [x + 0.3, 14.0, 2.0])
            .block([-20.0, -20.0, -3.0], [-18.0, -18.0, -0.6])
            .map()
    };
    let build = |x, memory| navigation::build(&world(x), memory, &|_| true).unwrap();
    let first = build(4.0, Default::default());
    assert_eq!((first.tiles, first.new_tiles), (121, 121));
    let moved = build(5.0, first.memory);
    assert_eq!(moved.new_tiles, 1);
    let hash = |navigation: &Navigation| Archive::new(navigation).unwrap().hash();
    assert_eq!(hash(&moved.navigation), hash(&build(5.0, Default::default()).navigation));
}

#[test]
fn a_vast_plane_is_covered_only_round_what_is_on_it_and_has_no_flaw() {
    let plane = Builder::default().plane(Vec3::ZERO, Vec3::X * 5e4, Vec3::Y * 5e4);
    let built = navigation::build(
        &plane.pickup("Prize", [9000.0, 0.0, 0.5]).map(),
        Default::default(),
        &|_| true,
    )
    .unwrap();
    assert!(built.tiles < 10_000 && built.new_tiles < 400);
    assert_eq!(built.navigation.flaws, []);
}

#[test]
fn an_escalator_is_a_route_and_its_overlapping_steps_get_few_links() {
    let escalator = || {
        (0..20).fold(ledge(4.0), |world, at| {
            let share = |time: f32| (time / 10.0 + at as f32 / 20.0).fract();
            let rise = Action::sliding(10.0, |time| vec3(0.0, 10.0, 4.0) * share(time));
            world.keyed(Bounds { min: [-0.6, -6.4, -0.3], max: [0.6, -5.9, 0.0] }, &rise)
        })
    };
    assert_reached(escalator());
    // Were each pair of its pieces tried, there would be tens of thousands.
    assert!(navigated(escalator()).1.view().ways.links.len() < 1000);
}
