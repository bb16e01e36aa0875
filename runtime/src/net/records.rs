//! What the records of a [`Snapshot`](super::view::View) mean.
//!
//! What a client predicts is exact. What it only draws is quantised, and the server rewinds shots
//! against those same quantised values.

use std::ops::RangeInclusive;

use glam::{IVec3, Quat, Vec3};
use schemas::Hash;
use schemas::player::{CROUCHED_HEIGHT, HEIGHT};

use super::snapshot::{Key, MOST_WORDS, Record};
use super::{MAX_CHAT, MAX_NAME, tidy};
use crate::sim::{BodyState, EntityId, Footing, Motion, Player, PlayerId};

/// A key's upper half. The lower is a body, a player or a count.
#[derive(Clone, Copy)]
pub enum Kind {
    /// [`Status`], then the client's own player, then [`LevelId`].
    Own,
    /// A [`BodyState`] within the client's reach: one that sleeps, or one that it asked for.
    Exact,
    /// A cell of the level's logic. One with none is all zeros.
    Cell,
    /// The [`check`] of any other body within its reach.
    Check,
    /// An [`Appearance`].
    Other,
    /// A [`BodyPose`]. A body with none is where it started.
    Pose,
    Standing,
    /// A [`Notice`] that stays until it is acknowledged.
    Notice,
    /// A [`Notice`] of this tick alone, which may be lost.
    Effect,
}

/// Who speaks a message actuator's text.
pub const NARRATOR: PlayerId = PlayerId::MAX;

pub const STATUS: Key = 0;
pub const OWN_PLAYER: Key = 1;
pub const LEVEL: Key = 2;

impl Kind {
    pub fn key(self, id: u16) -> Key {
        (self as Key) << 16 | Key::from(id)
    }

    pub fn keys(self) -> RangeInclusive<Key> {
        self.key(0)..=self.key(u16::MAX)
    }
}

/// Steps to a metre, and to a quaternion's one.
const PLACE_STEPS: f32 = 256.0;
const TURN_STEPS: f32 = 2048.0;
/// Low bits that an angle loses.
const ANGLE_SHIFT: u32 = 6;

fn quantised(point: Vec3) -> [i32; 3] {
    (point * PLACE_STEPS).round().as_ivec3().into()
}

fn place(words: [i32; 3]) -> Vec3 {
    IVec3::from(words).as_vec3() / PLACE_STEPS
}

fn with_text(words: &[i32], text: &str) -> Record {
    let packed = text
        .as_bytes()
        .chunks(4)
        .map(|bytes| bytes.iter().rev().fold(0, |word, byte| word << 8 | i32::from(*byte)));
    Record::new(&Vec::from_iter(words.iter().copied().chain(packed)))
}

fn text_from(record: &Record, first: usize, most: usize) -> String {
    let bytes: Vec<u8> = (first..MOST_WORDS).flat_map(|at| record.word(at).to_le_bytes()).collect();
    tidy(&String::from_utf8_lossy(&bytes), most)
}

/// Six bits of a body's hash. A wrong prediction that passes it by chance fails the next tick's.
pub fn check(body: &BodyState) -> i32 {
    let mixed = body
        .to_words()
        .into_iter()
        .fold(0u32, |hash, word| (hash.rotate_left(13) ^ word as u32).wrapping_mul(0x9e37_79b9));
    (mixed >> 26) as i32
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Status {
    /// The number of the next command that the server will run.
    pub next_command: u16,
    /// How many were waiting as this tick began.
    pub waiting: u8,
    /// Counts the ticks on which there was none.
    pub starved: u16,
    /// The number of the last chat line taken.
    pub heard: u8,
    pub next_spawn: u32,
}

impl Status {
    pub fn record(&self) -> Record {
        Record::new(&[
            self.next_command.into(),
            self.waiting.into(),
            self.starved.into(),
            self.heard.into(),
            self.next_spawn as i32,
        ])
    }

    pub fn read(record: &Record) -> Self {
        let [next_command, waiting, starved, heard, next_spawn] = record.words();
        Self {
            next_command: next_command as u16,
            waiting: waiting as u8,
            starved: starved as u16,
            heard: heard as u8,
            next_spawn: next_spawn as u32,
        }
    }
}

/// The archives that a server is playing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LevelId {
    pub world: Hash,
    pub render: Hash,
}

impl LevelId {
    pub fn record(&self) -> Record {
        Record::new(&bytemuck::cast::<_, [i32; 16]>([
            *self.world.as_bytes(),
            *self.render.as_bytes(),
        ]))
    }

    pub fn read(record: &Record) -> Self {
        let [world, render] =
            bytemuck::cast::<_, [[u8; 32]; 2]>(record.words::<16>()).map(Hash::from);
        Self { world, render }
    }

    /// Tells a player who lacks them what to copy.
    pub fn files(&self, map: &str) -> String {
        let [world, render] = [(self.world, "hbw"), (self.render, "hbs")]
            .map(|(hash, extension)| schemas::manifest::FileName::new(map, hash, extension));
        format!("Copy the host's whole baked folder, which has {world} and {render}")
    }
}

/// Another player.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Appearance {
    pub feet: Vec3,
    pub yaw: u16,
    pub pitch: i16,
    pub footing: Footing,
    pub crouched: bool,
    pub alive: bool,
    pub life: u8,
}

impl Appearance {
    pub fn record(player: &Player) -> Record {
        let [x, y, z] = quantised(player.feet);
        let flags = (player.footing as i32) << 2
            | i32::from(player.crouched) << 1
            | i32::from(player.is_alive());
        Record::new(&[
            x,
            y,
            z,
            (player.yaw >> ANGLE_SHIFT).into(),
            (player.pitch >> ANGLE_SHIFT).into(),
            flags,
            player.life.into(),
        ])
    }

    pub fn read(record: &Record) -> Self {
        let [x, y, z, yaw, pitch, flags, life] = record.words();
        let footing = [Footing::Air, Footing::Ground, Footing::Swimming, Footing::Air]
            [(flags >> 2 & 3) as usize];
        let yaw = (yaw << ANGLE_SHIFT) as u16;
        let pitch = (pitch << ANGLE_SHIFT) as i16;
        Self {
            feet: place([x, y, z]),
            yaw,
            pitch,
            footing,
            crouched: flags & 2 != 0,
            alive: flags & 1 != 0,
            life: life as u8,
        }
    }

    /// `share` of the way to `next`, as it is both drawn and shot at. A respawn is a jump.
    pub fn toward(self, next: Self, share: f32) -> Self {
        if self.life != next.life {
            return self;
        }
        let turn = |from: u16, to: u16| {
            from.wrapping_add_signed(
                (f32::from(to.wrapping_sub(from) as i16) * share.min(1.0)) as i16,
            )
        };
        let pitch = turn(self.pitch as u16, next.pitch as u16) as i16;
        Self {
            feet: self.feet.lerp(next.feet, share),
            yaw: turn(self.yaw, next.yaw),
            pitch,
            ..self
        }
    }

    pub fn height(&self) -> f32 {
        if self.crouched { CROUCHED_HEIGHT } else { HEIGHT }
    }
}

/// Where a body was at some tick. Not every body fits in every snapshot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BodyPose {
    pub position: Vec3,
    pub rotation: Quat,
    pub gone: bool,
}

impl BodyPose {
    pub const WORDS: usize = 8;

    pub fn quantise(body: &BodyState) -> [i32; Self::WORDS] {
        let [x, y, z] = quantised(body.position);
        let [i, j, k, w] = body.rotation.to_array().map(|part| (part * TURN_STEPS).round() as i32);
        [x, y, z, i, j, k, w, (body.motion == Motion::Gone).into()]
    }

    pub fn record([x, y, z, i, j, k, w, gone]: [i32; Self::WORDS], tick: u64) -> Record {
        Record::new(&[x, y, z, i, j, k, w, gone, tick as i32])
    }

    /// The pose, and the low bits of its tick.
    pub fn read(record: &Record) -> (Self, u32) {
        let [x, y, z, i, j, k, w, gone, tick] = record.words();
        let rotation =
            Quat::from_vec4(glam::IVec4::new(i, j, k, w).as_vec4().normalize_or(glam::Vec4::W));
        (Self { position: place([x, y, z]), rotation, gone: gone != 0 }, tick as u32)
    }

    pub fn of(body: &BodyState) -> Self {
        Self { position: body.position, rotation: body.rotation, gone: body.motion == Motion::Gone }
    }

    /// Along the shorter arc.
    pub fn toward(self, next: Self, share: f32) -> Self {
        Self {
            position: self.position.lerp(next.position, share),
            rotation: self.rotation.lerp(next.rotation, share),
            ..self
        }
    }
}

/// A row of the scoreboard.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Standing {
    pub name: String,
    pub kills: i32,
    pub deaths: i32,
}

impl Standing {
    pub fn record(&self) -> Record {
        with_text(&[self.kills, self.deaths], &self.name)
    }

    pub fn read(record: &Record) -> Self {
        Self { name: text_from(record, 2, MAX_NAME), kills: record.word(0), deaths: record.word(1) }
    }
}

/// Something that happened.
#[derive(Clone, Debug, PartialEq)]
pub enum Notice {
    /// `command` is the number of the shooter's command that fired.
    Shot {
        shooter: PlayerId,
        command: u16,
        target: Option<EntityId>,
        at: Vec3,
        normal: Vec3,
    },
    Death {
        victim: PlayerId,
        by: EntityId,
    },
    Knock {
        at: Vec3,
        speed: f32,
    },
    /// From a player or a character, or from [`NARRATOR`].
    Chat {
        speaker: PlayerId,
        nearby: bool,
        text: String,
    },
}

fn entity_word(thing: Option<EntityId>) -> i32 {
    match thing {
        None => 0,
        Some(EntityId::Map) => 1,
        Some(EntityId::Player(id)) => 2 + i32::from(id),
        Some(EntityId::Body(id)) => -1 - i32::from(id),
    }
}

fn entity_from(word: i32) -> Option<EntityId> {
    match word {
        0 => None,
        1 => Some(EntityId::Map),
        2.. => Some(EntityId::Player((word - 2) as PlayerId)),
        _ => Some(EntityId::Body(!word as u16)),
    }
}

impl Notice {
    pub fn record(&self) -> Record {
        match *self {
            Self::Shot { shooter, command, target, at, normal } => {
                let head = [0, shooter.into(), command.into(), entity_word(target)];
                Record::new(&[&head[..], &quantised(at), &quantised(normal)].concat())
            }
            Self::Death { victim, by } => Record::new(&[1, victim.into(), entity_word(Some(by))]),
            Self::Knock { at, speed } => {
                Record::new(&[&[2, (speed * 4.0) as i32, 0, 0][..], &quantised(at)].concat())
            }
            Self::Chat { speaker, nearby, ref text } => {
                with_text(&[3, speaker.into(), nearby.into()], text)
            }
        }
    }

    pub fn read(record: &Record) -> Option<Self> {
        let [kind, a, b, c, x, y, z, i, j, k] = record.words();
        let at = place([x, y, z]);
        let normal = place([i, j, k]).normalize_or(Vec3::Z);
        Some(match kind {
            0 => Self::Shot {
                shooter: a as PlayerId,
                command: b as u16,
                target: entity_from(c),
                at,
                normal,
            },
            1 => Self::Death { victim: a as PlayerId, by: entity_from(b)? },
            2 => Self::Knock { at, speed: a as f32 / 4.0 },
            3 => Self::Chat {
                speaker: a as PlayerId,
                nearby: b != 0,
                text: text_from(record, 3, MAX_CHAT),
            },
            _ => return None,
        })
    }
}
