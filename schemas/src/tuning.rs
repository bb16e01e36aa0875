//! The numbers that the game's phases take as data: a world file's section, if `game.toml` or a
//! pickup changes any. The defaults are the reference game's.

use crate::check::{self, Checked};
use crate::player::FASTEST_LAUNCH;
use crate::sections::Section;

/// The most weapons in one level. A command has three bits to choose one with.
pub const MAX_WEAPONS: usize = 7;
pub const MAX_PELLETS: u8 = 32;
pub const MAX_ROUNDS: u16 = 999;
/// The fastest projectile, in metres a second.
pub const FASTEST_PROJECTILE: f32 = 500.0;
/// The widest splash, in metres.
pub const WIDEST_SPLASH: f32 = 20.0;

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, PartialEq)]
pub struct Tuning {
    pub movement: Movement,
    pub health: Health,
    /// The first is the rifle, which characters carry.
    pub weapons: Vec<Weapon>,
    /// What pickups give besides health, in the order of the pickups.
    pub supplies: Vec<Supply>,
    pub characters: Characters,
    /// How near a player's capsule must come to a pickup, in metres.
    pub pickup_reach: f32,
    /// How far a player reaches to use something, in metres.
    pub use_reach: f32,
}

/// Speeds are in metres a second, and accelerations in metres a second squared.
#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, PartialEq)]
pub struct Movement {
    pub walk_speed: f32,
    pub sprint_speed: f32,
    pub crouch_speed: f32,
    pub swim_speed: f32,
    pub swim_sprint_speed: f32,
    /// On a ladder.
    pub climb_speed: f32,
    pub ground_acceleration: f32,
    /// The default is too weak to climb ground steeper than 45°.
    pub air_acceleration: f32,
    /// The player's own gravity, since real gravity makes a jump feel slow.
    pub gravity: f32,
    /// In metres.
    pub jump_height: f32,
    /// In newtons, shared among all the bodies that are pushed at once.
    pub push_strength: f32,
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, PartialEq)]
pub struct Health {
    pub full: u8,
    pub respawn_ticks: u16,
    /// In metres.
    pub safe_fall: f32,
    /// For each metre past the safe fall.
    pub fall_damage: f32,
    /// In ticks.
    pub air: u16,
    /// Ticks of air that come back in each tick at the surface.
    pub breath: u16,
    /// For each second with no air.
    pub drowning_damage: u8,
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, PartialEq)]
pub struct Weapon {
    pub name: String,
    /// Of each pellet, or of a projectile's direct hit.
    pub damage: u8,
    pub reload_ticks: u8,
    /// Whether it goes on firing while the mouse's button is held.
    pub is_automatic: bool,
    pub pellets: u8,
    /// The most that a pellet strays from the aim, in radians.
    pub spread: f32,
    /// In metres.
    pub reach: f32,
    /// Of its projectiles, in metres a second. With 0 it is hit-scan.
    pub speed: f32,
    /// What pulls its projectiles down, in metres a second squared.
    pub gravity: f32,
    /// In metres.
    pub splash_radius: f32,
    /// At the centre. It falls evenly to nothing at the radius.
    pub splash_damage: u8,
    /// The share of its splash's damage that the shooter takes.
    pub self_damage: f32,
    /// The speed that a hit gives a player, in metres a second.
    pub knock_back: f32,
    /// What a hit gives a body, in newton seconds.
    pub impulse: f32,
    /// The most speed that a hit gives a light body, in metres a second.
    pub most_kick: f32,
    /// The rounds that it comes with.
    pub rounds: u16,
    /// The most rounds that a player holds. With 0 it needs none.
    pub most_rounds: u16,
    /// Whether each life starts with it.
    pub is_issued: bool,
    /// Whether each life starts with it in hand, and not with the first that is issued.
    pub is_preferred: bool,
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Copy, Debug, PartialEq)]
pub struct Supply {
    pub pickup: u16,
    /// With none, the rounds go to the weapon that needs them.
    pub weapon: Option<u8>,
    pub rounds: u16,
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, PartialEq)]
pub struct Characters {
    /// How far one sees, in metres.
    pub sight: f32,
    /// The cosine of half of its field of view.
    pub field: f32,
    /// How far it hears, in metres.
    pub hearing: f32,
    /// How near it comes before it shoots, in metres.
    pub range: f32,
    /// How fast it turns, in radians a tick.
    pub turn: f32,
    /// How far off its shots are at most, in radians.
    pub aim_error: f32,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            movement: Movement::DEFAULT,
            health: Health::DEFAULT,
            weapons: vec![Weapon::rifle()],
            supplies: Vec::new(),
            characters: Characters {
                sight: 25.0,
                field: 0.2,
                hearing: 6.0,
                range: 12.0,
                turn: 0.1,
                aim_error: 0.04,
            },
            pickup_reach: 0.7,
            use_reach: 2.5,
        }
    }
}

impl Movement {
    pub const DEFAULT: Self = Self {
        walk_speed: 4.5,
        sprint_speed: 7.5,
        crouch_speed: 2.2,
        swim_speed: 2.8,
        swim_sprint_speed: 4.2,
        climb_speed: 3.0,
        ground_acceleration: 45.0,
        air_acceleration: 9.0,
        gravity: 16.0,
        jump_height: 1.1,
        push_strength: 500.0,
    };
}

impl Health {
    pub const DEFAULT: Self = Self {
        full: 100,
        respawn_ticks: 180,
        safe_fall: 3.0,
        fall_damage: 5.0,
        air: 1800,
        breath: 6,
        drowning_damage: 10,
    };
}

impl Weapon {
    pub const RIFLE_RELOAD_TICKS: u8 = 12;

    pub fn built_in() -> [Self; 3] {
        [Self::rifle(), Self::shotgun(), Self::launcher()]
    }

    pub fn rifle() -> Self {
        Self {
            name: "rifle".into(),
            damage: 20,
            reload_ticks: Self::RIFLE_RELOAD_TICKS,
            is_automatic: false,
            pellets: 1,
            spread: 0.0,
            reach: 600.0,
            speed: 0.0,
            gravity: 0.0,
            splash_radius: 0.0,
            splash_damage: 0,
            self_damage: 0.5,
            knock_back: 0.0,
            impulse: 40.0,
            most_kick: 4.0,
            rounds: 0,
            most_rounds: 0,
            is_issued: true,
            is_preferred: false,
        }
    }

    pub fn shotgun() -> Self {
        Self {
            name: "shotgun".into(),
            damage: 10,
            reload_ticks: 48,
            pellets: 9,
            spread: 4f32.to_radians(),
            reach: 50.0,
            knock_back: 0.3,
            impulse: 15.0,
            rounds: 8,
            most_rounds: 32,
            is_issued: false,
            ..Self::rifle()
        }
    }

    pub fn launcher() -> Self {
        Self {
            name: "launcher".into(),
            damage: 90,
            reload_ticks: 60,
            reach: 200.0,
            speed: 25.0,
            splash_radius: 4.0,
            splash_damage: 70,
            knock_back: 9.0,
            impulse: 400.0,
            most_kick: 9.0,
            rounds: 5,
            most_rounds: 20,
            is_issued: false,
            ..Self::rifle()
        }
    }

    pub fn is_hit_scan(&self) -> bool {
        self.speed == 0.0
    }

    pub fn needs_rounds(&self) -> bool {
        self.most_rounds > 0
    }

    fn check(&self) -> Checked {
        let is_sane = (1..=MAX_PELLETS).contains(&self.pellets)
            && self.reload_ticks > 0
            && self.rounds.max(self.most_rounds) <= MAX_ROUNDS
            && are_within(&[self.spread, self.self_damage], 0.0, 1.0)
            && are_within(&[self.speed, self.gravity], 0.0, FASTEST_PROJECTILE)
            && are_within(&[self.splash_radius], 0.0, WIDEST_SPLASH)
            && are_within(&[self.knock_back, self.most_kick], 0.0, FASTEST_LAUNCH)
            && are_within(&[self.reach, self.impulse], 0.0, 1e5);
        check::require(is_sane, "a weapon is out of range")
    }
}

impl Tuning {
    pub fn supply_of(&self, pickup: usize) -> Option<&Supply> {
        self.supplies.iter().find(|supply| usize::from(supply.pickup) == pickup)
    }
}

fn are_within(numbers: &[f32], least: f32, most: f32) -> bool {
    numbers.iter().all(|number| (least..=most).contains(number))
}

impl Section for Tuning {
    const TAG: [u8; 4] = *b"tune";
    const VERSION: u32 = 2;

    fn check(archived: &ArchivedTuning) -> Checked {
        let Self { movement, health, weapons, supplies, characters, pickup_reach, use_reach } =
            check::unpack(archived);
        let speeds = [
            movement.walk_speed,
            movement.sprint_speed,
            movement.crouch_speed,
            movement.swim_speed,
            movement.swim_sprint_speed,
            movement.climb_speed,
        ];
        let Characters { sight, field, hearing, range, turn, aim_error } = characters;
        let is_sane = are_within(&speeds, 0.1, FASTEST_LAUNCH)
            && are_within(&[movement.ground_acceleration, movement.gravity], 1.0, 1e3)
            && are_within(&[movement.jump_height, pickup_reach, use_reach], 0.0, 10.0)
            && are_within(&[movement.air_acceleration, movement.push_strength], 0.0, 1e4)
            && are_within(&[health.safe_fall, health.fall_damage], 0.0, 1e4)
            && are_within(&[sight, field, hearing, range, turn, aim_error], 0.0, 1e3)
            && health.full > 0
            && health.respawn_ticks > 0
            && health.air > 0;
        check::require(is_sane, "its tuning is out of range")?;
        let is_armed = weapons.len() <= MAX_WEAPONS && weapons.iter().any(|it| it.is_issued);
        check::require(is_armed, "it has too many weapons, or none to start with")?;
        weapons.iter().try_for_each(Weapon::check)?;
        let supplied = supplies.iter().filter_map(|supply| supply.weapon.map(u32::from));
        check::below(supplied, weapons.len(), "weapon")
    }
}
