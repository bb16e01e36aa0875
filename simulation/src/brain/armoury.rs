//! Which weapon suits a fight, and where to aim it.

use glam::Vec3;
use schemas::player::RADIUS;

use super::Figure;
use crate::sim::inventory::Inventory;
use crate::sim::{DT, Footing};
use crate::tuning::Weapon;

/// Another weapon must be so many times as good to be worth the change.
const WORTH_A_CHANGE: f32 = 1.25;
/// A target gets out of the way of a projectile in about this many seconds.
const DODGING: f32 = 0.8;
/// No hand pulls a trigger faster than once in so many seconds.
const QUICKEST_FINGER: f32 = 0.35;

/// The weapon to change to for a target at that distance, if there is a better one.
pub fn better(weapons: &[Weapon], inventory: &Inventory, distance: f32) -> Option<usize> {
    let held = inventory.held(weapons);
    let worth = |slot: usize| {
        damage_a_second(&weapons[slot], distance) * if slot == held { WORTH_A_CHANGE } else { 1.0 }
    };
    let loaded = (0..weapons.len()).filter(|slot| inventory.can_fire(weapons, *slot));
    let best = loaded.max_by(|a, b| worth(*a).total_cmp(&worth(*b)))?;
    (worth(best) > worth(held)).then_some(best)
}

fn damage_a_second(weapon: &Weapon, distance: f32) -> f32 {
    if distance > weapon.reach {
        return 0.0;
    }
    let scatter = distance * libm::tanf(weapon.spread);
    let on_target = libm::powf(RADIUS / scatter.max(RADIUS), 1.5);
    let flight = if weapon.is_hit_scan() { 0.0 } else { distance / weapon.speed };
    let in_time = 1.0 / (1.0 + (flight / DODGING) * (flight / DODGING));
    let is_reckless = distance < weapon.splash_radius && weapon.self_damage > 0.0;
    let damage = f32::from(weapon.damage.max(weapon.splash_damage)) * f32::from(weapon.pellets);
    let reload = f32::from(weapon.reload_ticks) * DT;
    let interval = if weapon.is_automatic { reload } else { reload.max(QUICKEST_FINGER) };
    damage * on_target * in_time / interval * if is_reckless { 0.1 } else { 1.0 }
}

/// Where to aim from `eye`: ahead of a target that a projectile takes time to reach, and at its feet
/// if the splash would then do the work.
pub fn aiming_point(weapon: &Weapon, eye: Vec3, target: &Figure) -> Vec3 {
    if weapon.is_hit_scan() {
        return target.chest();
    }
    let splashes = weapon.splash_radius > 1.0
        && target.footing == Footing::Ground
        && target.feet.z < eye.z - 0.5;
    let point = if splashes { target.feet + Vec3::Z * 0.2 } else { target.chest() };
    let flight = point.distance(eye) / weapon.speed;
    point + (target.velocity.with_z(0.0) + Vec3::Z * weapon.gravity * flight / 2.0) * flight
}
