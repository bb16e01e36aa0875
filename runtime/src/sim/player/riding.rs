//! Players and movers: a player is carried by what it stands on, and pushed by what meets it.

use glam::Vec3;
use schemas::player::{CROUCHED_HEIGHT, STEP_HEIGHT};

use super::surroundings::{SKIN, Surroundings};
use super::walk::{Mode, slide};
use super::{Footing, Player};
use crate::sim::{CollisionWorld, DT};

/// Depenetration attempts before a player counts as crushed.
const MOST_PUSHES: usize = 4;

/// Where the player is once `mover` has gone from `old` to `new`, or none if it would be crushed.
pub fn ride(
    player: &Player,
    old: CollisionWorld<'_>,
    new: CollisionWorld<'_>,
    mover: usize,
) -> Option<Vec3> {
    let carried =
        (new.shift(mover) * old.shift(mover).inverse()).transform_point3(player.feet) - player.feet;
    let around = |collision| {
        Surroundings::new(collision, &[], player.feet, player.height(), carried.length())
    };
    let fixed = around(CollisionWorld::fixed(old.map));
    let after = around(new);
    let moved = |feet: Vec3, by: Vec3| slide(&fixed, feet, by / DT, Mode::Free).feet;

    let stands_on_it = || {
        around(old)
            .touches(player.feet, 4.0 * SKIN)
            .any(|touch| touch.mover == Some(mover) && touch.normal.z > 0.3)
    };
    let mut feet = if player.footing == Footing::Ground && stands_on_it() {
        moved(player.feet, carried)
    } else {
        player.feet
    };
    for _ in 0..MOST_PUSHES {
        let overlapping = after
            .touches(feet, SKIN / 2.0)
            .filter(|touch| touch.mover == Some(mover) || touch.mover.is_some() && touch.gap < 0.0);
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
