//! The phase that applies what the others queued.

use super::{Tick, health};
use crate::sim::{Blow, BodyState, Change, CollisionWorld, Deferred, EntityId, Motion};

/// In order, but removals last. A change that names something that is gone does nothing.
pub fn apply(tick: &mut Tick<'_>) {
    launch(tick);
    let mut queue = std::mem::take(&mut tick.log.deferred);
    queue.sort_by_key(|each| matches!(each, Deferred::Change(Change::Remove(_))));
    for deferred in queue {
        match deferred {
            Deferred::Blow(blow) => health::strike(tick, &blow),
            Deferred::Change(change) => apply_one(tick, change),
        }
    }
}

fn apply_one(tick: &mut Tick<'_>, change: Change) {
    match change {
        Change::Hurt { victim, amount, by } => {
            health::strike(tick, &Blow::plain(victim, amount, by))
        }
        Change::Heal { player, amount } => health::heal(tick, player, amount),
        Change::Push { body, impulse, at } => {
            if let Some(state) = tick.state.bodies.get_mut(usize::from(body)) {
                state.push(&tick.map.bodies[usize::from(body)], impulse, at);
            }
        }
        Change::Teleport { player, to, yaw } => {
            let collision = CollisionWorld { map: tick.map, cells: &tick.state.cells };
            if let Some(player) = tick.state.players.get_mut(&player)
                && player.is_alive()
            {
                *player = player.teleported(collision, to, yaw);
            }
        }
        Change::Remove(EntityId::Player(id)) => {
            tick.state.players.remove(&id);
            tick.state.scores.remove(&id);
            tick.extras.remove(&id);
            tick.common.roster.remove(&id);
            tick.projectiles.retain(|projectile| projectile.owner != id);
        }
        Change::Remove(EntityId::Body(id)) => {
            if let Some(body) = tick.state.bodies.get_mut(usize::from(id)) {
                *body = BodyState::at(body.pose(), Motion::Gone);
            }
        }
        Change::Remove(EntityId::Map) => {}
    }
}

/// Of two pads, the one that throws higher wins.
fn launch(tick: &mut Tick<'_>) {
    let mut launches = std::mem::take(&mut tick.log.launches);
    launches.sort_by_key(|(_, way)| [way.z, way.x, way.y].map(|part| (part * 1000.0) as i32));
    for (id, velocity) in launches {
        if let Some(player) = tick.state.players.get_mut(&id).filter(|each| each.is_alive()) {
            player.launch(velocity);
            tick.extras.entry(id).or_default().is_thrown = true;
        }
    }
}
