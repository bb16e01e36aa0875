//! Joins each floor to those that a step leads to. Where that is in doubt, the game's own movement
//! decides.

use schemas::navigation::{CELL, Polygon, SIDES};
use schemas::player::{CROUCHED_HEIGHT, HEIGHT, STEP_HEIGHT};
use schemas::sets::components;
use simulation::game::Solo;
use simulation::nav::Steering;
use simulation::sim::{Buttons, Footing, Player};

use super::floors::{Field, Floor, NONE};
use super::{Inputs, cell_of, column_of, is_own};
use crate::level::{Level, agree};

/// The most that a slope which can be walked rises in a cell, in metres.
const SLOPE: f32 = CELL + 0.02;
/// No step is higher, even on steep stairs whose treads the grid misses.
const HIGHEST: f32 = 2.0 * STEP_HEIGHT;
/// The most ticks that a step takes.
const TICKS: u32 = 16;
/// A patch of steep ground with fewer cells than this is a crumb.
const CRUMB: u32 = 24;

pub fn join(level: &Level<'_>, inputs: &Inputs<'_>, field: &mut Field) {
    let mut doubtful = Vec::new();
    for (from, side, to) in pairs(field) {
        let (a, b) = (&field.floors[from], &field.floors[to]);
        let is_near = if a.is(Polygon::SWIM) && b.is(Polygon::SWIM) {
            a.room[0].max(b.room[0]) + HEIGHT - CROUCHED_HEIGHT <= a.room[1].min(b.room[1]) + SLOPE
        } else {
            (a.height - b.height).abs() <= HIGHEST
                && (a.ground - b.ground).abs() <= HIGHEST
                && a.height.max(b.height) <= a.room[1].min(b.room[1]) + SLOPE
        };
        if is_near && agree(&field.terrain_of(a).gates, &field.terrain_of(b).gates) {
            connect(field, (from, side, to), true);
            doubtful.push((from, side, to));
        }
    }
    doubtful.retain(|step| is_doubtful(field, *step));
    for (from, side, to) in doubtful {
        if !can_walk(level, inputs, field, [from, to]) {
            connect(field, (from, side, to), false);
        }
    }
    // Twice, since an overhang may be two cells wide.
    for _ in 0..2 {
        drop_overhangs(field);
    }
    drop_crumbs(field);
}

/// Each two floors in neighbouring columns, once.
fn pairs(field: &Field) -> Vec<(usize, usize, usize)> {
    let mut pairs = Vec::with_capacity(2 * field.floors.len());
    for (from, floor) in field.floors.iter().enumerate() {
        for side in [0, 1] {
            if let Some(column) = column_of(cell_of(floor.column) + SIDES[side]) {
                pairs.extend(field.column(column).map(|to| (from, side, to)));
            }
        }
    }
    pairs
}

fn connect(field: &mut Field, (from, side, to): (usize, usize, usize), is_open: bool) {
    for (floor, side, other) in [(from, side, to), (to, (side + 2) % 4, from)] {
        let [old, new] = if is_open { [NONE, other as u32] } else { [other as u32, NONE] };
        if let Some(slot) = field.floors[floor].next[side].iter_mut().find(|slot| **slot == old) {
            *slot = new;
        }
    }
}

/// A step that is high, or that passes between two obstacles.
fn is_doubtful(field: &Field, (from, side, to): (usize, usize, usize)) -> bool {
    let [a, b] = [&field.floors[from], &field.floors[to]];
    let is_pinched = |floor: &Floor| {
        let is_shut = |turn: usize| floor.neighbours((side + turn) % 4).next().is_none();
        is_shut(1) && is_shut(3)
    };
    let is_high = (a.ground - b.ground).abs() > SLOPE;
    let swims = a.is(Polygon::SWIM) && b.is(Polygon::SWIM);
    !swims
        && (is_high || (is_own(a.column) || is_own(b.column)) && (is_pinched(a) || is_pinched(b)))
}

/// From the lower of them to the higher.
fn can_walk(level: &Level<'_>, inputs: &Inputs<'_>, field: &Field, ends: [usize; 2]) -> bool {
    let mut ends = ends.map(|at| &field.floors[at]);
    ends.sort_by(|a, b| a.height.total_cmp(&b.height));
    let [from, to] = ends.map(|floor| inputs.centre(floor.column).extend(floor.height + 0.002));
    let gates = ends.map(|floor| &field.terrain_of(floor).gates[..]).concat();
    let cells = if inputs.platforms.is_empty() { Vec::new() } else { level.posed(&gates) };
    let crouched = ends.iter().any(|floor| floor.is(Polygon::CROUCH));
    let velocity = (to - from).truncate() / CELL * level.tuning.movement.walk_speed;
    let player = Player {
        feet: from,
        velocity: velocity.extend(0.0),
        footing: Footing::Ground,
        crouched,
        ..Player::default()
    };
    let mut solo = Solo::new(&level.tuning, level.world(&cells), player);
    let mut still = 0;
    for _ in 0..TICKS {
        let before = solo.player.feet;
        solo.step(Steering::at(velocity).holding(Buttons::CROUCH, crouched));
        let off = to - solo.player.feet;
        if off.truncate().dot(velocity) <= 0.04 * velocity.length() {
            return off.z.abs() < SLOPE && solo.player.footing != Footing::Air;
        }
        still = if before.distance(solo.player.feet) < 0.002 { still + 1 } else { 0 };
        if still == 2 {
            break;
        }
    }
    false
}

/// Drops the floors that hang on an edge over a drop, and keeps those that lead down a step.
fn drop_overhangs(field: &mut Field) {
    let leads_nowhere = |floor: &Floor| {
        let Some(away) = floor.overhang.filter(|_| !floor.is_dropped) else { return false };
        let side = (0..4)
            .max_by(|a, b| SIDES[*a].as_vec2().dot(away).total_cmp(&SIDES[*b].as_vec2().dot(away)));
        let side = side.unwrap_or_default();
        column_of(cell_of(floor.column) + SIDES[side]).is_some()
            && floor.neighbours(side).next().is_none()
    };
    let dropped =
        Vec::from_iter((0..field.floors.len()).filter(|at| leads_nowhere(&field.floors[*at])));
    drop_all(field, dropped);
}

/// Drops the specks of ground that a cliff has wherever it is a little less steep. Nobody goes there
/// on purpose, and each would cost many trials.
fn drop_crumbs(field: &mut Field) {
    let floors = &field.floors;
    if !floors.iter().any(|floor| floor.is_steep) {
        return;
    }
    let steps = floors.iter().zip(0..).flat_map(|(floor, at)| {
        floor.neighbours(0).chain(floor.neighbours(1)).map(move |next| (at, next as u32))
    });
    let patches = components(floors.len(), steps);
    let mut weights = vec![0; floors.len()];
    for (floor, patch) in floors.iter().zip(&patches) {
        let goes_on = SIDES.iter().any(|side| column_of(cell_of(floor.column) + *side).is_none());
        weights[*patch as usize] +=
            if floor.is_steep && floor.terrain == 0 && !goes_on { 1 } else { CRUMB };
    }
    drop_all(
        field,
        Vec::from_iter((0..patches.len()).filter(|at| weights[patches[*at] as usize] < CRUMB)),
    );
}

fn drop_all(field: &mut Field, dropped: Vec<usize>) {
    for from in dropped {
        field.floors[from].is_dropped = true;
        for side in 0..4 {
            for to in field.floors[from].neighbours(side) {
                connect(field, (from, side, to), false);
            }
        }
    }
}
