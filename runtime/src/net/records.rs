//! What the records of a [`Snapshot`](super::snapshot::Snapshot) mean.
//!
//! What a client predicts is exact. What it only draws is quantised, and the server rewinds shots
//! against those same quantised values.

use std::ops::RangeInclusive;

use glam::{Quat, Vec3, Vec4};
use schemas::Hash;
use schemas::player::{CROUCHED_HEIGHT, HEIGHT};

use super::snapshot::{Key, Record};
use super::{MAX_CHAT, MAX_NAME, tidy};
use crate::replication::{self, Codec, Replicated, Word};
use crate::sim::{BodyState, EntityId, Footing, Motion, Player, PlayerId};

/// A key's upper 16 bits. The lower 16 are a body's or a player's id, or an index.
#[derive(Clone, Copy)]
pub enum Kind {
    /// [`Status`], then the client's own player, then [`LevelId`], and then the match, the teams, the
    /// systems, the scripts and the projectiles.
    Own,
    /// A [`BodyState`] within the client's reach: one that sleeps, or one that it asked for.
    Exact,
    /// A cell of the level's logic. A cell with no record is all zeros.
    Cell,
    /// The [`check`] of any other body within the client's reach.
    Check,
    /// Another player's [`Appearance`].
    Other,
    /// A [`BodyPose`]. A body with no record is where it started.
    Pose,
    Standing,
    /// A reliable [`Notice`], which is resent until it is acknowledged.
    Notice,
    /// An unreliable [`Notice`], which is sent on one tick only.
    Effect,
}

/// The speaker id for a message actuator's text.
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

/// Quantisation steps per metre.
const PLACE_STEPS: f32 = 256.0;
/// Quantisation steps per unit of a quaternion's component.
const TURN_STEPS: f32 = 2048.0;
/// The low bits that quantisation drops from an angle.
const ANGLE_SHIFT: u32 = 6;

/// A 6-bit hash of a body. A misprediction that matches by chance fails on the next tick.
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
    /// How many commands were queued as this tick began.
    pub waiting: u8,
    /// Counts the ticks on which the queue was empty.
    pub starved: u16,
    /// The number of the last chat line that the server received.
    pub heard: u8,
    pub next_spawn: u32,
}

impl Replicated for Status {
    fn fields(&mut self, codec: &mut impl Codec) {
        codec.exact(&mut self.next_command);
        codec.exact(&mut self.waiting);
        codec.exact(&mut self.starved);
        codec.exact(&mut self.heard);
        codec.exact(&mut self.next_spawn);
    }
}

impl Status {
    pub fn record(&self) -> Record {
        Record::of(self)
    }

    pub fn read(record: &Record) -> Self {
        replication::decoded(record.as_slice())
    }
}

/// The archives that a server is playing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LevelId {
    pub world: Hash,
    pub render: Hash,
}

impl Replicated for LevelId {
    fn fields(&mut self, codec: &mut impl Codec) {
        for hash in [&mut self.world, &mut self.render] {
            let mut words: [i32; 8] = bytemuck::cast(*hash.as_bytes());
            for word in &mut words {
                codec.word(word);
            }
            *hash = Hash::from_bytes(bytemuck::cast(words));
        }
    }
}

impl LevelId {
    pub fn record(&self) -> Record {
        Record::of(self)
    }

    pub fn read(record: &Record) -> Self {
        let mut level = Self { world: [0; 32].into(), render: [0; 32].into() };
        replication::decode(&mut level, record.as_slice());
        level
    }

    /// A message that tells a player who lacks these archives what to copy.
    pub fn files(&self, map: &str) -> String {
        let [world, render] = [(self.world, "hbw"), (self.render, "hbs")]
            .map(|(hash, extension)| schemas::manifest::FileName::new(map, hash, extension));
        format!("Copy the host's whole baked folder, which has {world} and {render}")
    }
}

/// The state that is needed to draw another player.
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

impl Replicated for Appearance {
    fn fields(&mut self, codec: &mut impl Codec) {
        codec.quantised(self.feet.as_mut(), PLACE_STEPS);
        let yaw = |word: i32| u16::from_word(word << ANGLE_SHIFT);
        codec.mapped(&mut self.yaw, |yaw| (yaw >> ANGLE_SHIFT).into(), yaw);
        let pitch = |word: i32| i16::from_word(word << ANGLE_SHIFT);
        codec.mapped(&mut self.pitch, |pitch| (pitch >> ANGLE_SHIFT).into(), pitch);
        let mut grounded = self.footing == Footing::Ground;
        let mut swimming = self.footing == Footing::Swimming;
        codec.flags([&mut self.alive, &mut self.crouched, &mut grounded, &mut swimming]);
        self.footing = match (grounded, swimming) {
            (true, false) => Footing::Ground,
            (false, true) => Footing::Swimming,
            _ => Footing::Air,
        };
        codec.exact(&mut self.life);
    }
}

impl Appearance {
    fn of(player: &Player) -> Self {
        let Player { feet, yaw, pitch, footing, crouched, life, .. } = *player;
        Self { feet, yaw, pitch, footing, crouched, alive: player.is_alive(), life }
    }

    /// The player as others are shown it, quantised.
    pub(crate) fn as_sent(player: &Player) -> Self {
        replication::round_trip(Self::of(player))
    }

    pub fn record(player: &Player) -> Record {
        Record::of(&Self::of(player))
    }

    pub fn read(record: &Record) -> Self {
        let mut appearance = Self::of(&Player::default());
        replication::decode(&mut appearance, record.as_slice());
        appearance
    }

    /// Interpolates toward `next` by `share`, for both drawing and lag compensation. It does not
    /// interpolate across a respawn.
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

impl Replicated for BodyPose {
    fn fields(&mut self, codec: &mut impl Codec) {
        codec.quantised(self.position.as_mut(), PLACE_STEPS);
        let mut rotation = self.rotation.to_array();
        codec.quantised(&mut rotation, TURN_STEPS);
        self.rotation = Quat::from_array(rotation);
        codec.exact(&mut self.gone);
    }
}

impl BodyPose {
    pub const WORDS: usize = 8;

    pub fn quantise(body: &BodyState) -> [i32; Self::WORDS] {
        replication::encode(&Self::of(body))
    }

    /// The tick follows the pose, so that poses can be compared without it.
    pub fn record(pose: [i32; Self::WORDS], tick: u64) -> Record {
        Record::new(&Self::stamped(pose, tick))
    }

    /// The words of that record.
    pub(crate) fn stamped(pose: [i32; Self::WORDS], tick: u64) -> [i32; Self::WORDS + 1] {
        let mut words = [tick as i32; Self::WORDS + 1];
        words[..Self::WORDS].copy_from_slice(&pose);
        words
    }

    /// The pose, and the low bits of its tick.
    pub fn read(record: &Record) -> (Self, u32) {
        let mut pose = Self { position: Vec3::ZERO, rotation: Quat::IDENTITY, gone: false };
        replication::decode(&mut pose, record.as_slice());
        pose.rotation = Quat::from_vec4(Vec4::from(pose.rotation).normalize_or(Vec4::W));
        (pose, record.word(Self::WORDS) as u32)
    }

    pub fn of(body: &BodyState) -> Self {
        Self { position: body.position, rotation: body.rotation, gone: body.motion == Motion::Gone }
    }

    /// Interpolates toward `next`, with the rotation along the shorter arc.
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

impl Replicated for Standing {
    fn fields(&mut self, codec: &mut impl Codec) {
        codec.exact(&mut self.kills);
        codec.exact(&mut self.deaths);
        codec.text(&mut self.name);
    }
}

impl Standing {
    pub fn record(&self) -> Record {
        Record::of(self)
    }

    pub fn read(record: &Record) -> Self {
        let standing: Self = replication::decoded(record.as_slice());
        Self { name: tidy(&standing.name, MAX_NAME), ..standing }
    }
}

/// A game event, as it is sent to clients.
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

/// The first word says which kind it is.
impl Replicated for Notice {
    fn fields(&mut self, codec: &mut impl Codec) {
        match self {
            Self::Shot { shooter, command, target, at, normal } => {
                codec.tag(0);
                codec.exact(shooter);
                codec.exact(command);
                codec.exact(target);
                codec.quantised(at.as_mut(), PLACE_STEPS);
                codec.quantised(normal.as_mut(), PLACE_STEPS);
            }
            Self::Death { victim, by } => {
                codec.tag(1);
                codec.exact(victim);
                codec.mapped(by, |by| Some(by).to_word(), |word| Option::from_word(word)?);
            }
            Self::Knock { at, speed } => {
                codec.tag(2);
                codec.mapped(speed, |speed| (speed * 4.0) as i32, |word| Some(word as f32 / 4.0));
                // Two words are unused.
                codec.word(&mut 0);
                codec.word(&mut 0);
                codec.quantised(at.as_mut(), PLACE_STEPS);
            }
            Self::Chat { speaker, nearby, text } => {
                codec.tag(3);
                codec.exact(speaker);
                codec.exact(nearby);
                codec.text(text);
            }
        }
    }
}

impl Notice {
    pub fn record(&self) -> Record {
        Record::of(self)
    }

    pub fn read(record: &Record) -> Option<Self> {
        let kinds = [
            Self::Shot { shooter: 0, command: 0, target: None, at: Vec3::ZERO, normal: Vec3::Z },
            Self::Death { victim: 0, by: EntityId::Map },
            Self::Knock { at: Vec3::ZERO, speed: 0.0 },
            Self::Chat { speaker: 0, nearby: false, text: String::new() },
        ];
        let mut notice = kinds.into_iter().find_map(|mut kind| {
            replication::decode(&mut kind, record.as_slice()).then_some(kind)
        })?;
        match &mut notice {
            Self::Shot { normal, .. } => *normal = normal.normalize_or(Vec3::Z),
            Self::Chat { text, .. } => *text = tidy(text, MAX_CHAT),
            _ => {}
        }
        Some(notice)
    }
}
