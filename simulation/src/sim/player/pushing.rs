//! Players and bodies: a player pushes what it walks into, and gives way to what moves into it.

use glam::Vec3;
use schemas::player::{RADIUS, WALKABLE};

use super::surroundings::{SKIN, Surroundings};
use super::walk::{Mode, slide};
use super::{Player, PlayerMove, Push};
use crate::sim::{DT, EntityId, Event};

/// The largest gap across which a player pushes a body, in metres.
const REACH: f32 = 0.03;
/// The furthest that a body shoves a player in one tick, in metres.
const MOST_SHOVE: f32 = 0.3;

/// Depenetrates the player from a body: upward if it is underfoot, and otherwise horizontally.
pub fn yield_to_bodies(player: &mut Player, around: &Surroundings<'_>) {
    let overlapping =
        around.body_touches(player.feet, 0.0).filter_map(|touch| Some((touch.body?, touch)));
    let Some((body, touch)) = overlapping.min_by(|a, b| a.1.gap.total_cmp(&b.1.gap)) else {
        return;
    };
    let off_centre = (player.feet - around.bodies[body].position).with_z(0.0).normalize_or(Vec3::X);
    let way = match touch.normal.z {
        WALKABLE.. => Vec3::Z,
        ..-0.95 => off_centre,
        _ => touch.normal.with_z(0.0).normalize_or(off_centre),
    };
    let distance = ((SKIN - touch.gap) / way.dot(touch.normal).max(0.05)).min(MOST_SHOVE);
    player.feet = slide(around, player.feet, way * distance / DT, Mode::ThroughBodies).feet;
}

/// Accelerates each body that blocks the wish velocity `wish` toward that velocity.
pub fn push_bodies(
    step: &mut PlayerMove<'_>,
    player: &Player,
    around: &Surroundings<'_>,
    wish: Vec3,
) {
    let in_the_way = around
        .body_touches(player.feet, REACH)
        .filter(|touch| touch.normal.z < WALKABLE)
        .filter_map(|touch| {
            let body = touch.body?;
            let way = -touch.normal.with_z(0.0).try_normalize()?;
            let kind = &around.map.bodies[body];
            let state = &step.bodies[body];
            // Push level with the centre of mass if the player reaches it, so that a crate slides
            // instead of tipping.
            let centre = state.centre_of_mass(kind);
            let at = touch
                .point
                .with_z(centre.z.clamp(player.feet.z, player.feet.z + around.height - RADIUS));
            let lever = (at - centre).cross(way);
            let lightness = kind.mass.inv_mass + lever.dot(state.spin_from(kind, lever));
            let lacking = (wish - state.velocity_at(kind, at)).dot(way);
            (wish.dot(way) > 0.0 && lacking > 0.0)
                .then_some((Push { body, impulse: way * lacking / lightness, at }, lacking))
        });
    let pushes: Vec<_> = in_the_way.collect();
    let share = (step.tuning.push_strength * DT
        / pushes.iter().map(|(push, _)| push.impulse.length()).sum::<f32>())
    .min(1.0);
    for (push, speed) in pushes {
        let between = [EntityId::Player(step.id), EntityId::Body(push.body as u16)];
        step.events.push(Event::Contact { between, at: push.at, speed });
        step.pushes.push(Push { impulse: push.impulse * share, ..push });
    }
}
