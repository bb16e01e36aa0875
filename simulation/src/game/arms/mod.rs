//! Weapons: what a player carries, pulling the trigger, and what then flies.

mod hit_scan;
pub(super) mod projectiles;

use std::collections::BTreeMap;
use std::f32::consts::TAU;

use glam::Vec3;
pub use projectiles::Projectile;

use super::{News, Tick};
use crate::sim::player::look;
use crate::sim::posture::Posture;
use crate::sim::{Buttons, Command, Player, PlayerId, PlayerInput, radians};
use crate::tuning::Weapon;

/// The turn from one pellet of a pattern to the next, which spreads any number evenly. In radians.
const GOLDEN_ANGLE: f32 = 2.399_963;

/// One pull of a trigger.
pub(super) struct Shot<'a> {
    pub input: &'a PlayerInput,
    /// An index into the tuning's weapons.
    pub weapon: u8,
    pub seed: u16,
}

/// A stretch that a shot has passed through in this tick.
pub(super) struct Path {
    pub shooter: PlayerId,
    pub from: Vec3,
    pub to: Vec3,
}

/// Whether the command may fire if the player runs it in the next tick.
pub fn will_fire(player: &Player, command: &Command) -> bool {
    command.buttons.has(Buttons::FIRE) && player.reload_in <= 1
}

/// Steps the reload, and returns whether the player fires. `weapon` is one that is ready.
pub(super) fn pull_trigger(
    weapon: Option<&Weapon>,
    player: &mut Player,
    command: &Command,
) -> bool {
    let fired = weapon.filter(|_| will_fire(player, command));
    player.reload_in = fired.map_or(player.reload_in.saturating_sub(1), |it| it.reload_ticks);
    fired.is_some()
}

/// The direction of each pellet, for a view in a command's units.
pub fn pellets(weapon: &Weapon, yaw: u16, pitch: i16, seed: u16) -> Vec<Vec3> {
    let ahead = look(radians(yaw), radians(pitch as u16));
    if weapon.spread == 0.0 {
        return vec![ahead; weapon.pellets.into()];
    }
    let right = look(radians(yaw) - TAU / 4.0, 0.0);
    let up = right.cross(ahead);
    let mut random = fastrand::Rng::with_seed(seed.into());
    let first_turn = random.f32() * TAU;
    let pellet = |at: u8| {
        // Each has a ring of the same area, so that no shot is all luck.
        let share = (f32::from(at) + random.f32()) / f32::from(weapon.pellets);
        let (sin, cos) = libm::sincosf(first_turn + f32::from(at) * GOLDEN_ANGLE);
        (ahead + (right * cos + up * sin) * libm::tanf(weapon.spread) * share.sqrt()).normalize()
    };
    (0..weapon.pellets).map(pellet).collect()
}

/// Fires each shot, once everybody has moved.
pub(super) fn fire(
    tick: &mut Tick<'_>,
    shots: &[Shot<'_>],
    seen: &BTreeMap<[PlayerId; 2], Posture>,
) {
    for shot @ &Shot { input, weapon: slot, seed } in shots {
        let shooter = input.player;
        let weapon = &tick.rules.tuning.weapons[usize::from(slot)];
        let player = tick.state.players[&shooter];
        let ways = pellets(weapon, player.yaw, player.pitch, seed);
        if !hit_scan::is_single(weapon) {
            let Player { yaw, pitch, .. } = player;
            let eye = player.eye().into();
            tick.news.push(News::Fired { shooter, weapon: slot, eye, yaw, pitch, seed });
        }
        if weapon.is_hit_scan() {
            hit_scan::fire(tick, shot, &ways, seen);
        } else {
            projectiles::launch(tick, shot, &ways);
        }
    }
}
