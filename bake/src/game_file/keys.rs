//! The numbers that `game.toml` can set, each with its range. The manual's tables are tested against
//! these.

use schemas::player::FASTEST_LAUNCH;
use schemas::tuning::{FASTEST_PROJECTILE, MAX_PELLETS, MAX_ROUNDS, Tuning, WIDEST_SPLASH, Weapon};

use super::values::{Entry, Reader};

const TICKS_PER_SECOND: f32 = simulation::sim::TICKS_PER_SECOND as f32;

pub struct Key<T: 'static> {
    pub name: &'static str,
    pub range: [f32; 2],
    pub is_whole: bool,
    set: fn(&mut T, f32),
}

const fn decimal<T>(name: &'static str, range: [f32; 2], set: fn(&mut T, f32)) -> Key<T> {
    Key { name, range, is_whole: false, set }
}

const fn whole<T>(name: &'static str, range: [f32; 2], set: fn(&mut T, f32)) -> Key<T> {
    Key { name, range, is_whole: true, set }
}

const SPEED: [f32; 2] = [0.5, 30.0];
const DAMAGE: [f32; 2] = [0.0, u8::MAX as f32];
const ROUNDS: [f32; 2] = [0.0, MAX_ROUNDS as f32];

pub const PLAYER: &[Key<Tuning>] = &[
    decimal("walk_speed", SPEED, |it, speed| it.movement.walk_speed = speed),
    decimal("sprint_speed", SPEED, |it, speed| it.movement.sprint_speed = speed),
    decimal("crouch_speed", SPEED, |it, speed| it.movement.crouch_speed = speed),
    decimal("swim_speed", SPEED, |it, speed| it.movement.swim_speed = speed),
    decimal("swim_sprint_speed", SPEED, |it, speed| it.movement.swim_sprint_speed = speed),
    decimal("climb_speed", [0.5, 10.0], |it, speed| it.movement.climb_speed = speed),
    decimal("acceleration", [5.0, 500.0], |it, rate| it.movement.ground_acceleration = rate),
    decimal("air_acceleration", [0.0, 100.0], |it, rate| it.movement.air_acceleration = rate),
    decimal("jump_height", [0.0, 5.0], |it, metres| it.movement.jump_height = metres),
    decimal("gravity", [2.0, 50.0], |it, rate| it.movement.gravity = rate),
    whole("health", [1.0, DAMAGE[1]], |it, health| it.health.full = health as u8),
    decimal("respawn_seconds", [0.0, 120.0], |it, seconds| {
        it.health.respawn_ticks = ((seconds * TICKS_PER_SECOND).round() as u16).max(1)
    }),
    decimal("safe_fall", [0.0, 1000.0], |it, metres| it.health.safe_fall = metres),
    decimal("fall_damage", DAMAGE, |it, damage| it.health.fall_damage = damage),
];

pub const WEAPON: &[Key<Weapon>] = &[
    whole("damage", DAMAGE, |it, damage| it.damage = damage as u8),
    decimal("rate", [0.25, TICKS_PER_SECOND], |it, rate| {
        it.reload_ticks = (TICKS_PER_SECOND / rate).round() as u8
    }),
    whole("pellets", [1.0, MAX_PELLETS as f32], |it, count| it.pellets = count as u8),
    decimal("spread", [0.0, 45.0], |it, degrees| it.spread = degrees.to_radians()),
    decimal("range", [0.5, 2000.0], |it, metres| it.reach = metres),
    decimal("speed", [0.0, FASTEST_PROJECTILE], |it, speed| it.speed = speed),
    decimal("gravity", [0.0, 50.0], |it, rate| it.gravity = rate),
    decimal("splash_radius", [0.0, WIDEST_SPLASH], |it, metres| it.splash_radius = metres),
    whole("splash_damage", DAMAGE, |it, damage| it.splash_damage = damage as u8),
    decimal("self_damage", [0.0, 1.0], |it, share| it.self_damage = share),
    decimal("knock_back", [0.0, FASTEST_LAUNCH], |it, speed| it.knock_back = speed),
    decimal("impulse", [0.0, 10_000.0], |it, impulse| it.impulse = impulse),
    whole("ammo", ROUNDS, |it, rounds| it.rounds = rounds as u16),
    whole("max_ammo", ROUNDS, |it, rounds| it.most_rounds = rounds as u16),
];

impl<T> Key<T> {
    pub fn read(&self, reader: &mut Reader<'_>, entry: &Entry<'_>, target: &mut T) {
        let [least, most] = self.range;
        let fits = |it: &f32| (least..=most).contains(it) && (!self.is_whole || it.fract() == 0.0);
        let kind = if self.is_whole { "a whole number" } else { "a number" };
        let number = entry.as_number().map(|number| number as f32).filter(fits);
        if let Some(number) =
            number.or_else(|| reader.refuse(entry, &format!("{kind} from {least} to {most}")))
        {
            // Adding zero takes the sign off a zero.
            (self.set)(target, number + 0.0);
        }
    }
}
