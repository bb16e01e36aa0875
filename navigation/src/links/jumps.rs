//! Guesses at the drops, jumps and climbs out of water that may lead from one rim to another.

use glam::{Vec2, Vec3};
use schemas::navigation::{Link, Move, Polygon};
use schemas::player::{EYE_HEIGHT, RADIUS, STEP_HEIGHT};
use simulation::sim::player::{HIGHEST_BANK, LEDGE, Movement};

use crate::assembly::Rim;
use crate::level::agree;
use crate::trial::{FAR, Trial, attempt};

/// The speed of stepping off a ledge, in metres a second.
const STEPPING: f32 = 2.5;
/// How much higher than its feet get a player can land, by catching the edge. In metres.
const CATCH: f32 = RADIUS * (1.0 - LEDGE);
/// How much further than between two rims a player can get, from brink to brink.
const BRINKS: f32 = 1.0;
/// The furthest jump that needs no run-up, in metres.
const STANDING_JUMP: f32 = 1.3;
/// The longest jump onto a slope, in metres.
const SLOPE_HOP: f32 = 3.0;
/// A jump is aimed this far into its landing, if there is ground there.
const ONTO: f32 = 0.3;

/// The most that a jump can rise, in metres.
pub fn highest(movement: &Movement) -> f32 {
    movement.jump_height + CATCH
}

/// The seconds that a jump takes to come down to `rise` over its start, or to get to its top.
fn air_time(movement: &Movement, rise: f32) -> f32 {
    let fall = |metres: f32| (2.0 * metres.max(0.0) / movement.gravity).sqrt();
    fall(movement.jump_height) + fall(movement.jump_height - rise)
}

/// How hard it would be to get from one rim to the other, unless that is out of the question.
pub fn effort(trial: Trial<'_>, from: &Rim, to: &Rim) -> Option<f32> {
    let movement = &trial.level.tuning.movement;
    let off = to.feet - from.feet;
    let distance = off.truncate().length();
    let way = off.truncate() / distance.max(0.01);
    if way.dot(from.outward) < 0.3 || way.dot(to.outward) > 0.3 && off.z > -STEP_HEIGHT {
        return None;
    }
    // A slope is got down by sliding, and onto by a short hop at most.
    if !to.is_sheer && (distance > SLOPE_HOP || off.z < -STEP_HEIGHT && !from.is_sheer) {
        return None;
    }
    let is_in_range = match trial.assembly.view().polygon(from.polygon).is(Polygon::SWIM) {
        true => distance < 1.6 && (0.0..EYE_HEIGHT + HIGHEST_BANK).contains(&off.z),
        false => {
            off.z <= highest(movement) + 0.05
                && distance <= movement.sprint_speed * air_time(movement, off.z - CATCH) + BRINKS
        }
    };
    let gates = |rim: &Rim| &trial.assembly.terrain_of(rim.polygon).gates;
    (is_in_range && agree(gates(from), gates(to))).then(|| distance + off.z.max(-0.3 * off.z))
}

pub fn step_off(rim: &Rim) -> Link {
    attempt(rim.polygon, rim.feet, Move::Drop, rim.feet + rim.outward.extend(0.0) * FAR, STEPPING)
}

/// As far out as a player can get.
pub fn leap(trial: Trial<'_>, rim: &Rim) -> Link {
    let aim = rim.feet + rim.outward.extend(0.0) * FAR;
    running_jump(trial, rim, aim, trial.level.tuning.movement.sprint_speed, 0.0)
}

/// What to try, in order. Nothing, if the way is plainly shut.
pub fn between(trial: Trial<'_>, from: &Rim, to: &Rim) -> Vec<Link> {
    let Trial { level, assembly } = trial;
    let movement = &level.tuning.movement;
    let ground = assembly.view();
    let off = to.feet - from.feet;
    let (distance, way) = (off.truncate().length(), off.truncate().normalize_or_zero());
    let gates = [from, to].map(|rim| &assembly.terrain_of(rim.polygon).gates[..]).concat();
    let cells = level.posed_near(from.feet, &gates);
    // Up to that height, across, and down.
    let is_clear = |height: f32| {
        let [start, end] = [from, to].map(|rim| rim.feet + Vec3::Z * 0.5);
        let corners = [start, start.with_z(height), end.with_z(height), end];
        corners
            .windows(2)
            .all(|pair| level.world(&cells).ray(pair[0], pair[1] - pair[0], 1.0).is_none())
    };
    let low = from.feet.z.max(to.feet.z) + 0.6;
    let is_clear_low = is_clear(low);
    if !is_clear_low && !is_clear(low.max(from.feet.z + movement.jump_height + 0.4)) {
        return Vec::new();
    }

    let aim = on_ground(trial, to, way * ONTO).map_or(to.feet, |(_, feet)| feet);
    let simple = |how, speed| attempt(from.polygon, from.feet, how, aim, speed);
    if ground.polygon(from.polygon).is(Polygon::SWIM) {
        return vec![simple(Move::Bank, movement.walk_speed)];
    }
    let mut attempts = Vec::new();
    if is_clear_low && off.z.abs() <= STEP_HEIGHT + 0.3 * distance && !from.is_ledge && !to.is_ledge
    {
        attempts.push(simple(Move::Squeeze(vec![to.feet.into()]), movement.walk_speed));
    }
    let falling = distance / (2.0 * -off.z / movement.gravity).max(1e-6).sqrt();
    if from.is_ledge && off.z < -STEP_HEIGHT && falling < movement.walk_speed {
        attempts.push(simple(Move::Drop, (1.2 * falling).max(STEPPING)));
    }
    attempts.extend(jumps_to(trial, from, aim));
    let crouches = ground.polygon(to.polygon).is(Polygon::CROUCH);
    attempts.into_iter().map(|link| Link { crouches, ..link }).collect()
}

/// The jumps that may come down at `aim`, the surest first.
pub fn jumps_to(trial: Trial<'_>, from: &Rim, aim: Vec3) -> Vec<Link> {
    let movement = &trial.level.tuning.movement;
    let off = aim - from.feet;
    let distance = off.truncate().length();
    if distance <= STANDING_JUMP {
        let how = Move::Jump { takeoff: from.feet.into() };
        return vec![attempt(from.polygon, from.feet, how, aim, movement.walk_speed)];
    }
    let speed = 1.1 * distance / air_time(movement, off.z);
    // One at the limit is also tried from further out on the brink.
    let delays: &[f32] =
        if speed > movement.sprint_speed && from.is_ledge { &[0.0, 0.12, 0.24] } else { &[0.0] };
    let speed = speed.clamp(STEPPING, movement.sprint_speed);
    delays.iter().map(|delay| running_jump(trial, from, aim, speed, *delay)).collect()
}

/// With as much of a run-up as it needs and has. It takes off `delay` metres past the rim.
fn running_jump(trial: Trial<'_>, from: &Rim, aim: Vec3, speed: f32, delay: f32) -> Link {
    let way = (aim - from.feet).truncate().normalize_or_zero();
    let needed = speed * speed / (2.0 * trial.level.tuning.movement.ground_acceleration) + 0.15;
    let starts =
        [1.0, 0.6, 0.3].into_iter().find_map(|share| on_ground(trial, from, -way * needed * share));
    let (polygon, start) = starts.unwrap_or((from.polygon, from.feet));
    let takeoff = from.feet + way.extend(0.0) * delay;
    attempt(polygon, start, Move::Jump { takeoff: takeoff.into() }, aim, speed)
}

/// The polygon and the place at an offset from a rim, if that is the same kind of ground.
fn on_ground(trial: Trial<'_>, rim: &Rim, offset: Vec2) -> Option<(u32, Vec3)> {
    let ground = trial.assembly.view();
    let point = rim.feet + offset.extend(0.0);
    let terrain = ground.polygon(rim.polygon).terrain;
    let slope = 0.2 + offset.length() / 2.0;
    let polygon = ground.locate(point, [0.0, slope, slope], |it| it.terrain == terrain)?;
    Some((polygon, ground.polygon(polygon).nearest(point.truncate())))
}
