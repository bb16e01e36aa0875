//! The character controller: a kinematic capsule, outside the rigid bodies' solver.

#[doc(hidden)]
pub mod ladder;
mod pushing;
mod riding;
mod spine;
mod surroundings;
mod swim;
mod walk;
mod wire_fields;

use glam::{Vec2, Vec3};
use schemas::player::{BROW, CROUCHED_HEIGHT, FASTEST_LAUNCH, HEIGHT, RADIUS, STEP_HEIGHT};

use super::{
    BodyState, Buttons, CollisionWorld, Command, DT, EntityId, Event, Map, PlayerId, angle, radians,
};
use crate::replication;
#[doc(hidden)]
pub use riding::{mover_below, ride};
#[doc(hidden)]
pub use schemas::tuning::Movement;
use surroundings::Surroundings;
pub use surroundings::clearance;
#[doc(hidden)]
pub use surroundings::{LEDGE, SKIN, walls};
#[doc(hidden)]
pub use swim::{DEEP, FLOATING, HIGHEST_BANK};

pub use crate::compat::{
    CROUCH_SPEED, FULL_AIR, FULL_HEALTH, GROUND_ACCELERATION, JUMP_HEIGHT, RELOAD_TICKS,
    RESPAWN_TICKS, SAFE_FALL, SPRINT_SPEED, WALK_SPEED,
};

/// The pitch limit in a command's units, just short of straight up or down.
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
    /// The fall so far: the drop from the highest point since it last stood or swam, in metres.
    pub fallen: f32,
    pub health: u8,
    /// Ticks of air that have been used. Past [`FULL_AIR`] the player is drowning.
    pub breathless: u16,
    /// Ticks until it respawns.
    pub respawn_in: u8,
    /// Ticks until it can fire again.
    pub reload_in: u8,
    /// Ticks left of climbing out of water onto a bank.
    pub climb_for: u8,
    /// Counts respawns and teleports, so that nothing is interpolated or rewound across one.
    pub life: u8,
}

/// An impulse on a body, from a player walking into it.
pub(crate) struct Push {
    pub body: usize,
    pub impulse: Vec3,
    pub at: Vec3,
}

/// The inputs and outputs of one player's move.
pub(crate) struct PlayerMove<'a> {
    pub id: PlayerId,
    pub tuning: &'a Movement,
    pub collision: CollisionWorld<'a>,
    pub bodies: &'a [BodyState],
    /// Whether the player is in the air from a jump pad's throw.
    pub is_thrown: &'a mut bool,
    pub events: &'a mut Vec<Event>,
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

    /// Its yaw and its pitch, in radians.
    pub(crate) fn view(&self) -> Vec2 {
        Vec2::new(radians(self.yaw), radians(self.pitch as u16))
    }

    /// The command that gives it that yaw and pitch, in radians, and does nothing else.
    #[doc(hidden)]
    pub fn command_to_face(&self, view: Vec2) -> Command {
        let yaw = angle(view.x).wrapping_sub(self.yaw_offset);
        Command { yaw, pitch: angle(view.y) as i16, ..Command::default() }
    }

    /// How fast a full stick takes it over the ground, in metres a second.
    pub(crate) fn full_speed(&self, tuning: &Movement, sprints: bool) -> f32 {
        match sprints {
            _ if self.crouched => tuning.crouch_speed,
            true => tuning.sprint_speed,
            false => tuning.walk_speed,
        }
    }

    /// Takes the command's view angles.
    pub(crate) fn turn(&mut self, command: &Command) {
        self.yaw = command.yaw.wrapping_add(self.yaw_offset);
        self.pitch = command.pitch.clamp(-MOST_PITCH, MOST_PITCH);
    }

    /// The player at rest at the free position nearest to `feet`. It keeps its health, and starts a
    /// new `life`.
    pub(crate) fn teleported(&self, collision: CollisionWorld<'_>, feet: Vec3, yaw: f32) -> Self {
        let yaw = angle(yaw);
        let commanded = self.yaw.wrapping_sub(self.yaw_offset);
        Self {
            feet: surroundings::free_place(collision, feet, HEIGHT),
            yaw,
            pitch: self.pitch,
            yaw_offset: yaw.wrapping_sub(commanded),
            health: self.health,
            life: self.life.wrapping_add(1),
            ..Self::default()
        }
    }

    /// Gives the player a jump pad's velocity in place of its own.
    pub(crate) fn launch(&mut self, velocity: Vec3) {
        *self = Self { velocity, footing: Footing::Air, fallen: 0.0, climb_for: 0, ..*self };
    }

    /// Adds a blow's push to its velocity. One that is not mostly level takes it off the ground.
    pub(crate) fn knock(&mut self, push: Vec3) {
        let lifts = self.footing == Footing::Ground && push.z > 0.25 * push.length();
        if lifts {
            self.footing = Footing::Air;
        }
        let push = if self.footing == Footing::Ground { push.with_z(0.0) } else { push };
        self.velocity = (self.velocity + push).clamp_length_max(FASTEST_LAUNCH);
    }

    /// The player, moved from the map `old` to a new bake of it, and lifted out of a floor that has
    /// risen a little. `None` if its position is now inside something.
    pub(crate) fn carried_over(&self, old: &Map, collision: CollisionWorld<'_>) -> Option<Self> {
        // A room whose faces point outward counts as enclosing its players in both maps.
        let [was_inside, is_inside] =
            [old, collision.map].map(|map| map.world.collision.encloses(self.eye()));
        let free = surroundings::free_place(collision, self.feet, self.height());
        let fits = free.distance(self.feet) < 2.0 * RADIUS && (was_inside || !is_inside);
        fits.then_some(Self { feet: free, fallen: 0.0, ..*self })
    }

    /// Encodes the whole state, losslessly.
    pub fn to_words(&self) -> [i32; Self::WORDS] {
        replication::encode(self)
    }

    /// Decodes a player, or returns `None` if no tick could have produced that state.
    pub fn from_words(words: [i32; Self::WORDS]) -> Option<Self> {
        let mut player = Self::default();
        (replication::decode(&mut player, &words) && player.is_sane()).then_some(player)
    }

    fn is_sane(&self) -> bool {
        self.feet.length() < 1e7 && self.velocity.length() < 1e3 && self.fallen.is_finite()
    }
}

/// A player at rest on the ground within a step of `feet`, or afloat there, if it has room.
pub(crate) fn at_rest(collision: CollisionWorld<'_>, feet: Vec3) -> Option<Player> {
    let player = Player { feet, footing: Footing::Swimming, ..Player::default() };
    if swim::surface(collision.map, &player).is_some() {
        return Some(player);
    }
    let around = Surroundings::new(collision, &[], feet, CROUCHED_HEIGHT, STEP_HEIGHT);
    let mut starts = [0.3, 0.02].map(|rise| feet + Vec3::Z * rise).into_iter();
    let start = starts.find(|start| around.touches(*start, 0.0).next().is_none())?;
    let fall = Vec3::NEG_Z * (start.z - feet.z + STEP_HEIGHT);
    let feet = start + fall * around.sweep(start, fall, false).filter(|stop| stop.holds)?.share;
    let crouched = !around.has_headroom(feet, HEIGHT);
    Some(Player { feet, footing: Footing::Ground, crouched, ..player })
}

/// The view direction for angles in radians. Yaw turns anticlockwise from +Y.
pub fn look(yaw: f32, pitch: f32) -> Vec3 {
    let (sin_yaw, cos_yaw) = libm::sincosf(yaw);
    let (sin_pitch, cos_pitch) = libm::sincosf(pitch);
    Vec3::new(-sin_yaw * cos_pitch, cos_yaw * cos_pitch, sin_pitch)
}

/// The yaw and the pitch that look along `way`.
pub fn bearing(way: Vec3) -> Vec2 {
    Vec2::new(libm::atan2f(-way.x, way.y), libm::atan2f(way.z, way.truncate().length()))
}

/// The shortest turn from one yaw and pitch to another.
#[doc(hidden)]
pub fn turn_between(from: Vec2, to: Vec2) -> Vec2 {
    (to - from).map(|off| radians(angle(off)))
}

/// The movement input, with x to the right and y forward, clamped to length 1.
fn stick(command: &Command) -> Vec2 {
    (Vec2::new(command.right.into(), command.forward.into()) / 127.0).clamp_length_max(1.0)
}

impl PlayerMove<'_> {
    /// Moves the player by one tick. If it lands anywhere but in deep water, returns how far it
    /// fell, in metres.
    pub fn run(&mut self, player: &mut Player, command: &Command) -> Option<f32> {
        let map = self.collision.map;
        let surface = swim::surface(map, player);
        let reach = if surface.is_some() { swim::BANK_REACH } else { 0.0 }
            + (player.velocity.length() + 2.0) * DT;
        let (feet, height) = (player.feet, player.height());
        let mut around = match self.bodies.is_empty() && surface.is_none() && player.climb_for == 0
        {
            true => Surroundings::without_bodies(self.collision, feet, height, reach),
            false => Surroundings::new(self.collision, self.bodies, feet, height, reach),
        };
        pushing::yield_to_bodies(player, &around);
        let crouches = command.buttons.has(Buttons::CROUCH) && surface.is_none();
        player.crouched = crouches || player.crouched && !around.has_headroom(player.feet, HEIGHT);
        around.height = player.height();

        let before = *player;
        let grip = ladder::grip(map, player, command, surface.is_some());
        // Whoever climbs pushes no bodies.
        let wish = match surface {
            _ if player.climb_for > 0 => {
                swim::climb(player, &around);
                Vec3::ZERO
            }
            _ if let Some(grip) = &grip => {
                grip.climb(self.tuning, player, command, &around);
                Vec3::ZERO
            }
            Some(surface) => swim::swim(self.tuning, player, command, &around, surface),
            None => walk::walk(self.tuning, player, command, &around, *self.is_thrown),
        };
        pushing::push_bodies(self, player, &around, wish);
        *self.is_thrown &= player.footing == Footing::Air && grip.is_none();
        if grip.is_some() {
            return None;
        }

        let drop = before.feet.z - player.feet.z;
        player.fallen =
            if player.footing == Footing::Air { (before.fallen + drop).max(0.0) } else { 0.0 };
        if before.footing != Footing::Air || player.footing != Footing::Ground {
            return None;
        }
        let between = [EntityId::Map, EntityId::Player(self.id)];
        self.events.push(Event::Contact { between, at: player.feet, speed: -before.velocity.z });
        swim::surface(map, player).is_none().then_some(before.fallen + drop.max(0.0))
    }
}
