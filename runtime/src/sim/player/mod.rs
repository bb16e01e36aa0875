//! A player: a capsule that moves by its own rules, outside the rigid bodies' solver.

mod pushing;
mod riding;
mod surroundings;
mod swim;
mod walk;

use glam::{Vec2, Vec3};
use schemas::player::{BROW, CROUCHED_HEIGHT, HEIGHT, RADIUS};

use super::event::Log;
use super::{
    BodyState, Buttons, Change, CollisionWorld, Command, DT, EntityId, Event, Map, PlayerId,
    TICKS_PER_SECOND, angle, radians,
};
use crate::replication::{self, Codec, Replicated, Word};
pub(super) use riding::ride;
use surroundings::Surroundings;
pub use surroundings::clearance;
pub use walk::{CROUCH_SPEED, GROUND_ACCELERATION, JUMP_HEIGHT, SPRINT_SPEED, WALK_SPEED};

pub const FULL_HEALTH: u8 = 100;
/// These are in ticks.
pub const FULL_AIR: u16 = 30 * TICKS_PER_SECOND as u16;
pub const RESPAWN_TICKS: u8 = 3 * TICKS_PER_SECOND as u8;
pub const RELOAD_TICKS: u8 = 12;
/// Ticks of air that come back in each tick at the surface.
const BREATH: u16 = 6;
const DROWNING_DAMAGE: u8 = 10;
/// In metres, and health for each metre past that.
pub const SAFE_FALL: f32 = 3.0;
const FALL_DAMAGE: f32 = 5.0;
/// Just short of straight up or down.
pub const MOST_PITCH: i16 = 16_300;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Footing {
    #[default]
    Air,
    Ground,
    Swimming,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Player {
    pub feet: Vec3,
    pub velocity: Vec3,
    /// In a command's units, with `yaw_offset` added.
    pub yaw: u16,
    pub pitch: i16,
    pub yaw_offset: u16,
    pub footing: Footing,
    pub crouched: bool,
    /// How far it has dropped since it last rose, stood or swam, in metres.
    pub fallen: f32,
    pub health: u8,
    /// Ticks of air that have been used. Past [`FULL_AIR`] it is drowning.
    pub breathless: u16,
    /// Ticks until it comes back, can fire again, or has climbed out onto a bank.
    pub respawn_in: u8,
    pub reload_in: u8,
    pub climb_for: u8,
    /// Counts its respawns, so that nothing is drawn or rewound across one.
    pub life: u8,
}

/// An impulse on a body, from a player walking into it.
pub(super) struct Push {
    pub body: usize,
    pub impulse: Vec3,
    pub at: Vec3,
}

/// What one player's step reads and adds to.
pub(super) struct PlayerMove<'a> {
    pub id: PlayerId,
    pub map: &'a Map,
    pub cells: &'a [super::logic::Cell],
    pub bodies: &'a [BodyState],
    pub log: &'a mut Log,
    pub pushes: &'a mut Vec<Push>,
}

impl Player {
    pub const WORDS: usize = 18;

    pub fn is_alive(&self) -> bool {
        self.health > 0
    }

    pub fn height(&self) -> f32 {
        if self.crouched { CROUCHED_HEIGHT } else { HEIGHT }
    }

    pub fn eye(&self) -> Vec3 {
        self.feet + Vec3::Z * (self.height() - BROW)
    }

    pub fn look(&self) -> Vec3 {
        look(radians(self.yaw), radians(self.pitch as u16))
    }

    /// The same player in a new life, at the spawn with this number, counted round and round.
    pub fn spawned(&self, collision: CollisionWorld<'_>, spawn: u32) -> Self {
        let spawns = &collision.map.setup.spawns;
        let marker = &spawns[spawn as usize % spawns.len()];
        self.placed(collision, marker.position.into(), marker.yaw)
    }

    /// The same player in a new life, as near to `feet` as there is room.
    pub fn placed(&self, collision: CollisionWorld<'_>, feet: Vec3, yaw: f32) -> Self {
        let yaw = angle(yaw);
        let commanded = self.yaw.wrapping_sub(self.yaw_offset);
        let feet = surroundings::free_place(collision, feet, HEIGHT);
        Self {
            feet,
            yaw,
            pitch: self.pitch,
            yaw_offset: yaw.wrapping_sub(commanded),
            health: FULL_HEALTH,
            life: self.life.wrapping_add(1),
            ..Self::default()
        }
    }

    /// Keeps its place if that is free. If not, it steps up out of a floor that has risen a
    /// little, and otherwise goes back to the first spawn.
    pub fn settle(&mut self, old: &Map, collision: CollisionWorld<'_>) {
        // A room whose faces point outward encloses its players in both.
        let [was_inside, is_inside] =
            [old, collision.map].map(|map| map.world.collision.encloses(self.eye()));
        let free = surroundings::free_place(collision, self.feet, self.height());
        *self = match free.distance(self.feet) < 2.0 * RADIUS && (was_inside || !is_inside) {
            true => Self { feet: free, fallen: 0.0, ..*self },
            false => self.spawned(collision, 0),
        };
    }

    /// Returns whether this killed it.
    pub(super) fn hurt(&mut self, amount: u8) -> bool {
        let killed = self.is_alive() && amount >= self.health;
        self.health = self.health.saturating_sub(amount);
        if killed {
            self.respawn_in = RESPAWN_TICKS;
        }
        killed
    }

    /// The whole player, exactly.
    pub fn to_words(&self) -> [i32; Self::WORDS] {
        replication::encode(self)
    }

    /// `None` unless it is a state that a tick could have made.
    pub fn from_words(words: [i32; Self::WORDS]) -> Option<Self> {
        let mut player = Self::default();
        (replication::decode(&mut player, &words) && player.is_sane()).then_some(player)
    }

    fn is_sane(&self) -> bool {
        self.feet.length() < 1e7 && self.velocity.length() < 1e3 && self.fallen.is_finite()
    }
}

/// What changes most often comes first, which keeps a delta's mask short.
impl Replicated for Player {
    fn fields(&mut self, codec: &mut impl Codec) {
        codec.vector(&mut self.feet);
        codec.exact(&mut self.velocity.x);
        codec.exact(&mut self.velocity.y);
        codec.exact(&mut self.yaw);
        codec.exact(&mut self.pitch);
        codec.exact(&mut self.velocity.z);
        codec.exact(&mut self.fallen);
        codec.exact(&mut self.footing);
        codec.exact(&mut self.crouched);
        codec.exact(&mut self.reload_in);
        codec.exact(&mut self.health);
        codec.exact(&mut self.breathless);
        codec.exact(&mut self.respawn_in);
        codec.exact(&mut self.climb_for);
        codec.exact(&mut self.life);
        codec.exact(&mut self.yaw_offset);
    }
}

impl Word for Footing {
    fn to_word(self) -> i32 {
        self as i32
    }

    fn from_word(word: i32) -> Option<Self> {
        [Self::Air, Self::Ground, Self::Swimming].get(word as usize).copied()
    }
}

/// Yaw turns anticlockwise from +Y.
pub fn look(yaw: f32, pitch: f32) -> Vec3 {
    let (sin_yaw, cos_yaw) = libm::sincosf(yaw);
    let (sin_pitch, cos_pitch) = libm::sincosf(pitch);
    Vec3::new(-sin_yaw * cos_pitch, cos_yaw * cos_pitch, sin_pitch)
}

/// The yaw and the pitch that look along `way`.
pub fn bearing(way: Vec3) -> Vec2 {
    Vec2::new(libm::atan2f(-way.x, way.y), libm::atan2f(way.z, way.truncate().length()))
}

/// The stick, with x to the right and y forward, and no longer than one.
fn stick(command: &Command) -> Vec2 {
    (Vec2::new(command.right.into(), command.forward.into()) / 127.0).clamp_length_max(1.0)
}

impl<'a> PlayerMove<'a> {
    fn collision_world(&self) -> CollisionWorld<'a> {
        CollisionWorld { map: self.map, cells: self.cells }
    }

    /// Steps the player, and returns whether it fires.
    pub fn run(&mut self, player: &mut Player, command: &Command, next_spawn: &mut u32) -> bool {
        player.yaw = command.yaw.wrapping_add(player.yaw_offset);
        player.pitch = command.pitch.clamp(-MOST_PITCH, MOST_PITCH);
        if !player.is_alive() {
            player.respawn_in = player.respawn_in.saturating_sub(1);
            if player.respawn_in == 0 {
                *next_spawn = next_spawn.wrapping_add(1);
                *player = player.spawned(self.collision_world(), *next_spawn);
                self.log.events.push(Event::Respawn { player: self.id });
            }
            return false;
        }
        self.travel(player, command);
        self.breathe(player);
        if player.feet.z + HEIGHT < self.map.setup.bounds.min[2]
            && player.footing != Footing::Swimming
        {
            self.hurt(FULL_HEALTH);
        }
        player.reload_in = player.reload_in.saturating_sub(1);
        let fires = command.buttons.has(Buttons::FIRE) && player.reload_in == 0;
        if fires {
            player.reload_in = RELOAD_TICKS;
        }
        fires
    }

    fn travel(&mut self, player: &mut Player, command: &Command) {
        let surface = swim::surface(self.map, player);
        let reach = if surface.is_some() { swim::BANK_REACH } else { 0.0 }
            + (player.velocity.length() + 2.0) * DT;
        let mut around = Surroundings::new(
            self.collision_world(),
            self.bodies,
            player.feet,
            player.height(),
            reach,
        );
        pushing::yield_to_bodies(player, &around);
        let crouches = command.buttons.has(Buttons::CROUCH) && surface.is_none();
        player.crouched = crouches || player.crouched && !around.has_headroom(player.feet, HEIGHT);
        around.height = player.height();

        let before = *player;
        let wish = match surface {
            _ if player.climb_for > 0 => swim::climb(player, &around),
            Some(surface) => swim::swim(player, command, &around, surface),
            None => walk::walk(player, command, &around),
        };
        pushing::push_bodies(self, player, &around, wish);

        let drop = before.feet.z - player.feet.z;
        let fallen = before.fallen + drop.max(0.0);
        player.fallen =
            if player.footing == Footing::Air { (before.fallen + drop).max(0.0) } else { 0.0 };
        if before.footing == Footing::Air && player.footing == Footing::Ground {
            let between = [EntityId::Map, EntityId::Player(self.id)];
            let speed = -before.velocity.z;
            self.log.events.push(Event::Contact { between, at: player.feet, speed });
            if swim::surface(self.map, player).is_none() {
                self.hurt(libm::roundf((fallen - SAFE_FALL) * FALL_DAMAGE) as u8);
            }
        }
    }

    fn breathe(&mut self, player: &mut Player) {
        if self.map.water_at(player.eye()).is_none() {
            player.breathless = player.breathless.min(FULL_AIR).saturating_sub(BREATH);
            return;
        }
        player.breathless = player.breathless.saturating_add(1);
        if player
            .breathless
            .checked_sub(FULL_AIR)
            .is_some_and(|past| u32::from(past).is_multiple_of(TICKS_PER_SECOND))
        {
            self.hurt(DROWNING_DAMAGE);
        }
    }

    fn hurt(&mut self, amount: u8) {
        self.log.changes.extend((amount > 0).then_some(Change::Hurt {
            victim: self.id,
            amount,
            by: EntityId::Map,
        }));
    }
}
