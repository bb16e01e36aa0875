//! Which of its stations a door, a lift or an animated mesh is at.

use glam::Affine3A;
use schemas::navigation::{Platform, Station};

use crate::sim::{CollisionWorld, furthest_move};

/// A platform that is this near to a station is at it, in metres. It is less than a step.
const AT_STATION: f32 = 0.3;

/// Where a platform is, unless it is hidden.
pub fn pose_of(platform: &Platform, collision: CollisionWorld<'_>) -> Option<Affine3A> {
    collision.moment().solid_shift(platform.carrier as usize)
}

/// The station that a platform is nearest to, and whether it is there.
pub fn station_of(platform: &Platform, collision: CollisionWorld<'_>) -> (usize, bool) {
    let now = pose_of(platform, collision);
    let distance = |station: &Station| match (now, &station.pose) {
        (Some(now), Some(then)) => {
            furthest_move(platform.bounds, &now, &Affine3A::from_cols_array(then))
        }
        (None, None) => 0.0,
        _ => f32::MAX,
    };
    let distances = platform.stations.iter().map(distance).enumerate();
    let (at, distance) = distances.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((0, 0.0));
    (at, distance <= AT_STATION)
}
