//! Hit-scan: rays from the eye, which hurt players and push bodies at once.

use std::collections::BTreeMap;

use glam::Vec3;
use rapier3d::parry::query::Ray;

use super::{Path, Shot, projectiles};
use crate::game::Tick;
use crate::sim::posture::Posture;
use crate::sim::{Blow, Change, EntityId, Event, PlayerId, trace};
use crate::tuning::Weapon;

/// Whether a shot is one ray, whose result is an [`Event::Hit`].
pub fn is_single(weapon: &Weapon) -> bool {
    weapon.is_hit_scan() && weapon.pellets == 1
}

pub fn fire(
    tick: &mut Tick<'_>,
    shot: &Shot<'_>,
    ways: &[Vec3],
    seen: &BTreeMap<[PlayerId; 2], Posture>,
) {
    let shooter = shot.input.player;
    let weapon = &tick.rules.tuning.weapons[usize::from(shot.weapon)];
    let eye = tick.state.players[&shooter].eye();
    let targets = shot.input.targets.clone().unwrap_or_else(|| trace::targets(tick.state));
    let others = targets.into_iter().filter(|target| tick.can_hit(shooter, target.player));
    let others = Vec::from_iter(others.map(|target| {
        let now = || Some(Posture::of(tick.state.players.get(&target.player)?, tick.state.tick));
        (target, seen.get(&[shooter, target.player]).copied().or_else(now).unwrap_or_default())
    }));

    // All the pellets that hit one player are one blow.
    let mut blows: BTreeMap<PlayerId, Blow> = BTreeMap::new();
    for way in ways {
        let ray = Ray::new(eye, *way);
        let hit = trace::cast(tick.map, tick.state, &ray, weapon.reach, others.iter().copied());
        let at = ray.point_at(hit.distance);
        tick.paths.push(Path { shooter, from: eye, to: at });
        if is_single(weapon) {
            tick.log.events.push(Event::Hit {
                shooter,
                target: hit.entity,
                at,
                normal: hit.normal,
            });
        }
        if hit.entity.is_some() && weapon.splash_radius > 0.0 {
            projectiles::burst(tick, (shooter, shot.weapon, None), &hit, at);
        }
        match hit.entity {
            Some(EntityId::Player(victim)) => {
                let first = Blow::by_weapon(victim, shooter, shot.weapon, eye);
                let blow = blows.entry(victim).or_insert(first);
                blow.amount = blow.amount.saturating_add(weapon.damage);
                blow.push += *way * weapon.knock_back;
            }
            Some(EntityId::Body(body)) => {
                tick.log.defer(Change::Push { body, impulse: *way * kick(tick, weapon, body), at });
            }
            Some(EntityId::Map) | None => {}
        }
    }
    for blow in blows.into_values() {
        tick.log.defer(blow);
    }
}

/// What a hit gives a body, in newton seconds.
pub fn kick(tick: &Tick<'_>, weapon: &Weapon, body: u16) -> f32 {
    weapon.impulse.min(weapon.most_kick * tick.map.bodies[usize::from(body)].mass.mass())
}
