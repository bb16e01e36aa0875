//! What a level does: sensors, controllers and actuators, movers, pickups and characters.

use glam::{Affine3A, Quat, Vec3};

use crate::Transform;
use crate::check::{self, Checked};
use crate::world::Marker;

/// The most logic nodes in a level, and also the most pickups.
pub const MAX_NODES: usize = 1024;
pub const MAX_CHARACTERS: usize = 64;
/// The longest message or guide's answer, in bytes of UTF-8.
pub const MAX_TEXT: usize = 160;
/// The longest duration, in ticks: an hour.
pub const MAX_TICKS: u32 = 216_000;

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, Default, PartialEq)]
pub struct Logic {
    /// In evaluation order: each node follows its inputs, except a delay, which may close a loop.
    pub nodes: Vec<Node>,
    pub movers: Vec<Mover>,
    pub pickups: Vec<Pickup>,
    pub characters: Vec<Character>,
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, PartialEq)]
pub struct Node {
    pub name: String,
    pub inputs: Vec<u16>,
    pub role: Role,
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, PartialEq)]
pub enum Role {
    /// A sensor. `volume` maps the cube from -1 to 1 into the world, and may ride on a mover.
    Sense {
        sense: Sense,
        volume: Transform,
        mover: Option<u16>,
    },
    Timer {
        ticks: u32,
    },
    And,
    Or,
    Not,
    Once,
    Delay {
        ticks: u32,
    },
    Count {
        pulses: u32,
    },
    Move {
        mover: u16,
    },
    Hurt {
        health: u8,
    },
    Heal {
        health: u8,
    },
    Teleport {
        position: [f32; 3],
        yaw: f32,
    },
    Push {
        body: u16,
        impulse: [f32; 3],
    },
    Message {
        text: String,
    },
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Copy, Debug, PartialEq)]
pub enum Sense {
    Entered,
    Left,
    Occupied,
    Used,
    Shot,
    Touched,
}

/// A door or a lift.
#[derive(
    rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, serde::Serialize, Clone, Debug, PartialEq,
)]
pub struct Mover {
    pub name: String,
    /// The position at rest, and at the end of its travel.
    pub positions: [[f32; 3]; 2],
    /// The rotation at rest, and at the end of its travel, as unit quaternions.
    pub rotations: [[f32; 4]; 2],
    /// How long the travel takes, in ticks.
    pub ticks: u32,
    /// How long it waits at the end once its input is off, in ticks.
    pub wait: u32,
}

#[derive(
    rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, serde::Serialize, Clone, Debug, PartialEq,
)]
pub struct Pickup {
    pub name: String,
    pub position: [f32; 3],
    pub health: u8,
    /// The respawn delay, in ticks.
    pub ticks: u32,
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, PartialEq)]
pub struct Character {
    pub home: Marker,
    /// The far end of its patrol.
    pub post: [f32; 3],
    /// Its state machine. It starts in the first state.
    pub states: Vec<Row>,
    /// The state that it enters when it is killed. With `None`, it cannot be killed.
    pub falls_to: Option<u16>,
    /// Its dialogue: keywords in lower case, and the answer to them.
    pub lines: Vec<(Vec<String>, String)>,
}

/// One state of a character.
#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, PartialEq)]
pub struct Row {
    pub name: String,
    pub ticks: u32,
    pub pose: Pose,
    pub action: Action,
    /// The state to enter when `ticks` have passed.
    pub next: u16,
    /// The state to enter when the action succeeds.
    pub other: Option<u16>,
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Copy, Debug, PartialEq)]
pub enum Pose {
    Stand,
    Walk,
    Run,
    Crouch,
    Limp,
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Copy, Debug, PartialEq)]
pub enum Action {
    None,
    Patrol,
    Face,
    Chase,
    Shoot,
    Listen,
    Answer,
    Fall,
    Return,
}

impl Mover {
    /// The transform from the rest pose to the pose after `share` (0 to 1) of the travel time. It
    /// eases in and out.
    pub fn shift(&self, share: f32) -> Affine3A {
        if share <= 0.0 {
            return Affine3A::IDENTITY;
        }
        let [from, to] = self.positions.map(Vec3::from);
        let [rest, end] = self.rotations.map(Quat::from_array);
        let eased = share * share * (3.0 - 2.0 * share);
        let turn = rest.slerp(end, eased).normalize() * rest.inverse();
        Affine3A::from_rotation_translation(turn, from.lerp(to, eased) - turn * from)
    }
}

impl Logic {
    pub(crate) fn check(&self, bodies: usize) -> Checked {
        let few = self.nodes.len().max(self.pickups.len()) <= MAX_NODES
            && self.characters.len() <= MAX_CHARACTERS;
        check::require(few, "it has too much logic")?;
        let lasts = |ticks: u32| {
            check::require((1..=MAX_TICKS).contains(&ticks), "a duration is out of range")
        };
        let mover = |at: &u16| check::below([(*at).into()], self.movers.len(), "mover");
        for Node { inputs, role, .. } in &self.nodes {
            check::below(inputs.iter().map(|at| (*at).into()), self.nodes.len(), "input")?;
            match role {
                Role::Sense { volume, mover: on, .. } => {
                    check::finite(volume, "a volume").and(on.iter().try_for_each(mover))
                }
                Role::Timer { ticks } | Role::Delay { ticks } => lasts(*ticks),
                Role::Move { mover: at } => mover(at),
                Role::Teleport { position, yaw } => {
                    check::finite(&[*position, [*yaw; 3]], "a teleport")
                }
                Role::Push { body, impulse } => check::finite(impulse, "a push").and(check::below(
                    [(*body).into()],
                    bodies,
                    "body",
                )),
                _ => Ok(()),
            }?;
        }
        for Mover { positions, rotations, ticks, wait, .. } in &self.movers {
            check::finite(positions, "a mover").and(lasts(*ticks)).and(lasts(*wait))?;
            rotations.iter().try_for_each(|each| check::unit(*each, "a mover's rotation"))?;
        }
        for Pickup { position, ticks, .. } in &self.pickups {
            check::finite(position, "a pickup").and(lasts(*ticks))?;
        }
        for Character { home, post, states, falls_to, .. } in &self.characters {
            check::finite(&[home.position, *post, [home.yaw; 3]], "a character")?;
            let named = states
                .iter()
                .flat_map(|row| row.other.into_iter().chain([row.next]))
                .chain(*falls_to)
                .chain([0]);
            check::below(named.map(u32::from), states.len(), "state")?;
            states.iter().try_for_each(|row| lasts(row.ticks))?;
        }
        Ok(())
    }
}
