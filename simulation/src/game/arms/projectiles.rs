//! Projectiles, which fly on a parabola and burst on what they meet.

use glam::Vec3;
use rapier3d::parry::query::Ray;
use schemas::player::RADIUS;
use schemas::tuning::FASTEST_PROJECTILE;

use super::{Path, Shot, hit_scan};
use crate::game::{News, Tick};
use crate::replication::{Codec, Replicated};
use crate::sim::posture::Posture;
use crate::sim::trace::{self, Trace};
use crate::sim::{Blow, Change, DT, EntityId, Motion, PlayerId, TICKS_PER_SECOND};
use crate::tuning::Weapon;

/// The most that one player has in the air. A new one ends the oldest.
const MOST_EACH: usize = 32;
const LONGEST_FLIGHT: u16 = 10 * TICKS_PER_SECOND as u16;
/// A burst lies this far off the surface, so that the surface does not hide it. In metres.
const STAND_OFF: f32 = 0.05;
/// No part of a player is further than this from its feet, in metres.
const TALLEST: f32 = 4.0;

/// Its place follows from its age, so it is sent only once.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Projectile {
    pub owner: PlayerId,
    /// It tells one owner's apart.
    pub serial: u8,
    pub weapon: u8,
    pub origin: Vec3,
    /// As it started, in metres a second.
    pub velocity: Vec3,
    /// In ticks.
    pub age: u16,
}

impl Replicated for Projectile {
    fn fields(&mut self, codec: &mut impl Codec) {
        codec.exact(&mut self.owner);
        codec.exact(&mut self.serial);
        codec.exact(&mut self.weapon);
        codec.vector(&mut self.origin);
        codec.vector(&mut self.velocity);
        codec.exact(&mut self.age);
    }
}

impl Projectile {
    /// Where it is at an age in ticks.
    pub fn place(&self, weapon: &Weapon, age: f32) -> Vec3 {
        let seconds = age * DT;
        self.origin + (self.velocity - Vec3::Z * weapon.gravity * seconds / 2.0) * seconds
    }

    /// Whether a tick could have made it.
    pub(in crate::game) fn is_sane(&self, weapons: &[Weapon]) -> bool {
        usize::from(self.weapon) < weapons.len()
            && self.origin.length() < 1e7
            && self.velocity.length() < 2.0 * FASTEST_PROJECTILE
            && self.age <= LONGEST_FLIGHT
    }
}

pub(super) fn launch(tick: &mut Tick<'_>, shot: &Shot<'_>, ways: &[Vec3]) {
    let owner = shot.input.player;
    let speed = tick.rules.tuning.weapons[usize::from(shot.weapon)].speed;
    let origin = tick.state.players[&owner].eye();
    for way in ways {
        let count = &mut tick.extras.entry(owner).or_default().launched;
        *count = count.wrapping_add(1);
        let serial = *count;
        let is_ousted = |it: &Projectile| usize::from(serial.wrapping_sub(it.serial)) >= MOST_EACH;
        tick.projectiles.retain(|it| it.owner != owner || !is_ousted(it));
        let velocity = *way * speed;
        tick.projectiles.push(Projectile {
            owner,
            serial,
            weapon: shot.weapon,
            origin,
            velocity,
            age: 0,
        });
    }
    // The order in which a snapshot has them.
    tick.projectiles.sort_by_key(|it| (it.owner, it.serial));
}

pub fn step(tick: &mut Tick<'_>) {
    let mut projectiles = std::mem::take(tick.projectiles);
    projectiles.retain_mut(|projectile| fly(tick, projectile));
    *tick.projectiles = projectiles;
}

/// Returns whether it is still in the air.
fn fly(tick: &mut Tick<'_>, projectile: &mut Projectile) -> bool {
    let Projectile { owner, serial, weapon: slot, .. } = *projectile;
    let weapon = &tick.rules.tuning.weapons[usize::from(slot)];
    let from = projectile.place(weapon, projectile.age.into());
    let reach_left = weapon.reach - f32::from(projectile.age) * DT * weapon.speed;
    projectile.age += 1;
    let (way, length) =
        (projectile.place(weapon, projectile.age.into()) - from).normalize_and_length();
    let length = length * (reach_left / (DT * weapon.speed)).clamp(0.0, 1.0);

    let near = trace::targets(tick.state).into_iter().filter(|target| {
        target.feet.distance(from) < length + TALLEST && tick.can_hit(owner, target.player)
    });
    let posed = near.map(|it| (it, Posture::of(&tick.state.players[&it.player], tick.state.tick)));
    let hit = trace::cast(tick.map, tick.state, &Ray::new(from, way), length, posed);
    let at = from + way * hit.distance;
    tick.paths.push(Path { shooter: owner, from, to: at });
    match hit.entity {
        None => {
            let flown = f32::from(projectile.age) * DT * weapon.speed;
            return flown < weapon.reach && projectile.age < LONGEST_FLIGHT;
        }
        Some(EntityId::Player(victim)) => tick.log.defer(Blow {
            amount: weapon.damage,
            push: way * weapon.knock_back,
            ..Blow::by_weapon(victim, owner, slot, projectile.origin)
        }),
        Some(EntityId::Body(body)) => {
            let impulse = way * hit_scan::kick(tick, weapon, body);
            tick.log.defer(Change::Push { body, impulse, at });
        }
        Some(EntityId::Map) => {}
    }
    burst(tick, (owner, slot, Some(serial)), &hit, at);
    false
}

/// Splashes all that is in the open round `at`, but for what was hit directly.
pub(super) fn burst(
    tick: &mut Tick<'_>,
    (owner, slot, serial): (PlayerId, u8, Option<u8>),
    hit: &Trace,
    at: Vec3,
) {
    let weapon = &tick.rules.tuning.weapons[usize::from(slot)];
    let centre = at + hit.normal * STAND_OFF;
    let normal = hit.normal.into();
    tick.news.push(News::Burst { owner, serial, weapon: slot, at: at.into(), normal });
    if weapon.splash_radius == 0.0 {
        return;
    }
    let collision = tick.state.collision_world(tick.map);
    let is_open =
        |point: Vec3| point == centre || collision.ray(centre, point - centre, 1.0).is_none();
    let share_at = |distance: f32| 1.0 - distance.max(0.0) / weapon.splash_radius;

    for (victim, player) in tick.state.living() {
        let height =
            centre.z.clamp(player.feet.z + RADIUS, player.feet.z + player.height() - RADIUS);
        let nearest = player.feet.with_z(height);
        let share = share_at(nearest.distance(centre) - RADIUS);
        let is_spared = hit.entity == Some(EntityId::Player(victim))
            || victim != owner && !tick.can_hit(owner, victim);
        if is_spared || share <= 0.0 || ![nearest, player.eye()].into_iter().any(is_open) {
            continue;
        }
        let own_share = if victim == owner { weapon.self_damage } else { 1.0 };
        let middle = player.feet + Vec3::Z * player.height() / 2.0;
        tick.log.defer(Blow {
            amount: libm::roundf(f32::from(weapon.splash_damage) * share * own_share) as u8,
            push: (middle - centre).normalize_or(Vec3::Z) * weapon.knock_back * share,
            ..Blow::by_weapon(victim, owner, slot, centre)
        });
    }
    for ((state, kind), body) in tick.state.bodies.iter().zip(&tick.map.bodies).zip(0..) {
        let middle = state.centre_of_mass(kind);
        let share = share_at(middle.distance(centre));
        let is_spared = state.motion == Motion::Gone || hit.entity == Some(EntityId::Body(body));
        if !is_spared && share > 0.0 && is_open(middle) {
            let way = (middle - centre).normalize_or(Vec3::Z);
            let impulse = way * hit_scan::kick(tick, weapon, body) * share;
            tick.log.defer(Change::Push { body, impulse, at: middle });
        }
    }
}
