//! Players and movers: a player is carried by what it stands on, and pushed by what meets it.

use glam::Vec3;
use schemas::player::{CROUCHED_HEIGHT, STEP_HEIGHT};

use super::surroundings::{Contact, SKIN, Surroundings};
use super::walk::{Mode, slide};
use super::{Footing, Player};
use crate::sim::{CollisionWorld, DT};

/// Depenetration attempts before a player counts as crushed.
const MOST_PUSHES: usize = 4;

/// Where the player is once `carriers` have gone from `old` to `new`, or none if it would be crushed.
pub fn ride(
    player: &Player,
    old: CollisionWorld<'_>,
    new: CollisionWorld<'_>,
    carriers: &[usize],
) -> Option<Vec3> {
    let carried_by = |carrier: usize| {
        let [from, to] = [old, new].map(CollisionWorld::moment);
        // What jumps leaves its riders behind.
        let shifts = from.solid_shift(carrier).zip(to.solid_shift(carrier));
        let shifts =
            shifts.filter(|_| !old.map.graph().jumps((carrier as u32).into(), [&from, &to]));
        shifts.map_or(Vec3::ZERO, |(from, to)| {
            (to * from.inverse()).transform_point3(player.feet) - player.feet
        })
    };
    let reach = carriers.iter().fold(0.0, |most: f32, each| most.max(carried_by(*each).length()));
    let around = |collision| Surroundings::new(collision, &[], player.feet, player.height(), reach);
    let fixed = around(CollisionWorld::fixed(old.map));
    let after = around(new);
    let moved = |feet: Vec3, by: Vec3| slide(&fixed, feet, by / DT, Mode::Free).feet;
    let own = |touch: &Contact| touch.mover.filter(|carrier| carriers.contains(carrier));

    let underfoot = || {
        let before = around(old);
        let mut below = before.touches(player.feet, 4.0 * SKIN).filter(|it| it.normal.z > 0.3);
        below.find_map(|touch| own(&touch))
    };
    let mut feet = match (player.footing == Footing::Ground).then(underfoot).flatten() {
        Some(carrier) => moved(player.feet, carried_by(carrier)),
        None => player.feet,
    };
    for _ in 0..MOST_PUSHES {
        let overlapping = after
            .touches(feet, SKIN / 2.0)
            .filter(|touch| own(touch).is_some() || touch.mover.is_some() && touch.gap < 0.0);
        let Some(touch) = overlapping.min_by(|a, b| a.gap.total_cmp(&b.gap)) else {
            return Some(feet);
        };
        feet = moved(feet, touch.normal * (SKIN - touch.gap));
    }
    None
}

/// The mover that a player at `feet` would land on within `depth` metres, and how far below it is.
pub fn mover_below(collision: CollisionWorld<'_>, feet: Vec3, depth: f32) -> Option<(usize, f32)> {
    // From a little higher, since the feet and the mover may both have been rounded.
    let start = feet + Vec3::Z * STEP_HEIGHT;
    let fall = depth + STEP_HEIGHT;
    let around = Surroundings::new(collision, &[], start, CROUCHED_HEIGHT, fall);
    let stop = around.sweep(start, Vec3::NEG_Z * fall, false)?;
    Some((stop.touch.mover?, fall * stop.share - STEP_HEIGHT))
}
