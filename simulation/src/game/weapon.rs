//! The weapon: a hit-scan ray from the eye, which hurts players and pushes bodies.

use std::collections::BTreeMap;

use rapier3d::parry::query::Ray;

use super::Tick;
use crate::sim::posture::Posture;
use crate::sim::{Buttons, Change, Command, EntityId, Event, Player, PlayerId, PlayerInput, trace};
use crate::tuning::Weapon;

/// Whether the command fires if the player runs it in the next tick.
pub fn will_fire(player: &Player, command: &Command) -> bool {
    command.buttons.has(Buttons::FIRE) && player.reload_in <= 1
}

/// Steps the reload, and returns whether the player fires.
pub fn pull_trigger(weapon: &Weapon, player: &mut Player, command: &Command) -> bool {
    let fires = will_fire(player, command);
    player.reload_in = player.reload_in.saturating_sub(1);
    if fires {
        player.reload_in = weapon.reload_ticks;
    }
    fires
}

/// Traces each shot, once everybody has moved.
pub(super) fn fire(
    tick: &mut Tick<'_>,
    shooters: &[&PlayerInput],
    seen: &BTreeMap<[PlayerId; 2], Posture>,
) {
    let weapon = &tick.rules.tuning.weapon;
    for input in shooters {
        let shooter = input.player;
        let player = &tick.state.players[&shooter];
        let ray = Ray::new(player.eye(), player.look());
        let targets = input.targets.clone().unwrap_or_else(|| trace::targets(tick.state));
        let others = targets.into_iter().filter(|target| target.player != shooter);
        let others = others.map(|target| {
            let now =
                || Some(Posture::of(tick.state.players.get(&target.player)?, tick.state.tick));
            (target, seen.get(&[shooter, target.player]).copied().or_else(now).unwrap_or_default())
        });
        let hit = trace::cast(tick.map, tick.state, &ray, weapon.reach, others);

        let at = ray.point_at(hit.distance);
        tick.log.events.push(Event::Hit { shooter, target: hit.entity, at, normal: hit.normal });
        match hit.entity {
            Some(EntityId::Player(victim)) => {
                let by = EntityId::Player(shooter);
                tick.log.changes.push(Change::Hurt { victim, amount: weapon.damage, by });
            }
            Some(EntityId::Body(body)) => {
                let mass = tick.map.bodies[usize::from(body)].mass.mass();
                let impulse = ray.dir * weapon.impulse.min(weapon.most_kick * mass);
                tick.log.changes.push(Change::Push { body, impulse, at });
            }
            Some(EntityId::Map) | None => {}
        }
    }
}
