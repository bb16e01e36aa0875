//! A small walled yard with every kind of sensor, controller, actuator and character in it.

use glam::{Affine3A, Quat, Vec3};
use runtime::sim::{Buttons, Command};
use schemas::Bounds;
use schemas::logic::{Action, Character, Node, Pickup, Pose, Role, Row, Sense};
use schemas::world::Marker;

use crate::{Builder, ball, wooden_crate};

pub fn arena() -> Builder {
    let lift = Bounds { min: [2.0, -6.0, -0.1], max: [6.0, -2.0, 0.1] };
    let over_lift = Bounds { min: [2.0, -6.0, 0.0], max: [6.0, -2.0, 1.0] };
    let mut world = Builder::default()
        .terrain(6, 2.0, |_| 0.0)
        .block([-6.0, 5.9, 0.0], [6.0, 6.0, 3.0])
        .mover(lift, Vec3::Z * 5.0, over_lift)
        .water([-6.0, -6.0, 0.0], [-3.0, -3.0, 3.0])
        .bodies([wooden_crate([0.0, 3.0, 0.4]), ball([4.0, -4.0, 0.4]), ball([1.0, 1.0, 0.2])])
        .spawns(&[([0.0, 0.0, 0.0], 0.0), ([-2.0, 2.0, 0.0], 2.0), ([3.0, 0.0, 0.0], 4.0)]);
    let logic = &mut world.setup.logic;
    wire(&mut logic.nodes);
    let position = [-1.0, 0.0, 0.7];
    logic.pickups.push(Pickup { name: String::new(), position, health: 25, ticks: 200 });
    logic.characters = vec![guard(), guide()];
    world
}

/// The commands of a player who runs about at random, pressing every button.
pub fn wanderer(seed: u64) -> impl FnMut() -> Command {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut command = Command::default();
    move || {
        if random.u8(..25) == 0 {
            command = Command {
                yaw: random.u16(..),
                pitch: random.i16(-2000..1000),
                forward: random.i8(0..),
                right: random.i8(-60..60),
                buttons: Buttons(random.u8(..32)),
            };
        }
        command
    }
}

fn wire(nodes: &mut Vec<Node>) {
    let mut add = |role: Role, inputs: &[u16]| {
        nodes.push(Node { name: String::new(), inputs: inputs.to_vec(), role });
        nodes.len() as u16 - 1
    };
    let entered = add(sensor(Sense::Entered, [-3.0, 3.0, 1.0], None), &[]);
    let left = add(sensor(Sense::Left, [3.0, 3.0, 1.0], None), &[]);
    let occupied = add(sensor(Sense::Occupied, [0.0, -3.0, 1.0], None), &[]);
    let used = add(sensor(Sense::Used, [0.0, 4.0, 1.0], None), &[]);
    let shot = add(sensor(Sense::Shot, [4.0, -4.0, 1.0], Some(0)), &[]);
    let touched = add(sensor(Sense::Touched, [0.0, 5.0, 1.0], None), &[]);
    let timer = add(Role::Timer { ticks: 170 }, &[]);

    let both = add(Role::And, &[occupied, timer]);
    let either = add(Role::Or, &[used, shot]);
    let empty = add(Role::Not, &[occupied]);
    let once = add(Role::Once, &[touched]);
    let later = add(Role::Delay { ticks: 40 }, &[left, used]);
    let thrice = add(Role::Count { pulses: 3 }, &[entered]);

    add(Role::Hurt { health: 30 }, &[occupied]);
    add(Role::Heal { health: 10 }, &[either]);
    add(Role::Teleport { position: [-4.5, -4.5, 0.0], yaw: 1.0 }, &[later]);
    add(Role::Push { body: 0, impulse: [0.0, 60.0, 20.0] }, &[timer]);
    add(Role::Message { text: "To you".into() }, &[both, entered]);
    add(Role::Message { text: "To all".into() }, &[once, thrice, empty]);
}

/// A sensor whose volume is a 3 m cube.
fn sensor(sense: Sense, centre: [f32; 3], mover: Option<u16>) -> Role {
    let volume =
        Affine3A::from_scale_rotation_translation(Vec3::splat(1.5), Quat::IDENTITY, centre.into());
    Role::Sense { sense, volume: volume.to_cols_array(), mover }
}

fn row(ticks: u32, pose: Pose, action: Action, next: u16, other: Option<u16>) -> Row {
    Row { name: String::new(), ticks, pose, action, next, other }
}

pub(crate) fn guard() -> Character {
    Character {
        home: Marker { name: "Guard".into(), position: [-4.0, 4.0, 0.0], yaw: 0.0 },
        post: [4.0, 4.0, 0.0],
        states: vec![
            row(600, Pose::Walk, Action::Patrol, 0, Some(1)),
            row(30, Pose::Crouch, Action::Face, 2, None),
            row(360, Pose::Run, Action::Chase, 0, Some(3)),
            row(48, Pose::Stand, Action::Shoot, 2, None),
            row(120, Pose::Limp, Action::Fall, 5, None),
            row(6, Pose::Stand, Action::Return, 0, None),
        ],
        falls_to: Some(4),
        lines: Vec::new(),
    }
}

/// It stands within hearing of the origin.
pub fn guide() -> Character {
    let position = [1.0, -1.0, 0.0];
    Character {
        home: Marker { name: "Guide".into(), position, yaw: 0.0 },
        post: position,
        states: vec![
            row(600, Pose::Stand, Action::Listen, 0, Some(1)),
            row(30, Pose::Stand, Action::Answer, 0, None),
        ],
        falls_to: None,
        lines: vec![(vec!["lift".into()], "In the corner.".into())],
    }
}
