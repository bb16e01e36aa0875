//! Walking, jumping and falling, and the collide-and-slide that every movement mode shares.

use glam::{Vec2, Vec3};
use schemas::player::{STEP_HEIGHT, WALKABLE};

use super::surroundings::{SKIN, Surroundings, SweepHit};
use super::{Footing, Movement, Player, stick};
use crate::sim::{Buttons, Command, DT, radians};

/// Terminal velocity, in metres a second.
const FASTEST_FALL: f32 = 55.0;
/// The most surfaces that one move may slide along.
const MOST_TURNS: usize = 5;

/// Walks, jumps or falls for one tick, and returns the wish velocity.
pub fn walk(
    tuning: &Movement,
    player: &mut Player,
    command: &Command,
    around: &Surroundings<'_>,
    is_thrown: bool,
) -> Vec3 {
    let speed = player.full_speed(tuning, command.buttons.has(Buttons::SPRINT));
    let wish = Vec2::from_angle(radians(player.yaw)).rotate(stick(command)) * speed;
    let grounded = player.footing == Footing::Ground;
    // With no keys held, a jump keeps its speed.
    if grounded || wish != Vec2::ZERO {
        let acceleration =
            if grounded { tuning.ground_acceleration } else { tuning.air_acceleration };
        let velocity = player.velocity.truncate();
        // Whoever goes along with a pad's throw is not slowed to a walk.
        let along = if is_thrown { velocity.dot(wish.normalize_or_zero()) } else { 0.0 };
        let target = if along > speed { wish.normalize() * along } else { wish };
        player.velocity =
            velocity.move_towards(target, acceleration * DT).extend(player.velocity.z);
    }
    if grounded && command.buttons.has(Buttons::JUMP) {
        player.velocity.z = (2.0 * tuning.gravity * tuning.jump_height).sqrt();
        fall(tuning, player, around);
    } else if grounded {
        stride(player, around);
    } else {
        fall(tuning, player, around);
    }
    wish.extend(0.0)
}

fn fall(tuning: &Movement, player: &mut Player, around: &Surroundings<'_>) {
    // Half of gravity before the move and half after gives the exact parabola.
    let pull = |velocity: Vec3| {
        velocity.with_z((velocity.z - tuning.gravity * DT / 2.0).max(-FASTEST_FALL))
    };
    let start = player.feet;
    let velocity = pull(player.velocity);
    let slid = slide(around, start, velocity, Mode::Falling);
    // A player wedged between two steep faces counts as grounded, so that it can jump out.
    let wedged = slid.turns > 1 && velocity.z < 0.0 && slid.feet.distance(start) < 1e-4;
    (player.feet, player.velocity, player.footing) = match slid.landed || wedged {
        true => (slid.feet, slid.velocity.with_z(0.0), Footing::Ground),
        false => (slid.feet, pull(slid.velocity), Footing::Air),
    };
}

/// Moves along the ground, or up a step if that gets further, and then snaps to the ground.
fn stride(player: &mut Player, around: &Surroundings<'_>) {
    let start = player.feet;
    let velocity = player.velocity.with_z(0.0);
    let ground = |feet: Vec3, depth: f32| {
        let stop = around.sweep(feet, Vec3::NEG_Z * depth, true).filter(|stop| stop.holds)?;
        Some((feet - Vec3::Z * depth * stop.share, stop.touch.point.z))
    };
    let mut slid = slide(around, start, velocity, Mode::Walking);
    if slid.turns > 0 {
        let floor = ground(start, 4.0 * SKIN).map_or(start.z, |(_, height)| height);
        let lift = STEP_HEIGHT
            * around.sweep(start, Vec3::Z * STEP_HEIGHT, true).map_or(1.0, |stop| stop.share);
        let over = slide(around, start + Vec3::Z * lift, velocity, Mode::Walking);
        let gain = |feet: Vec3| (feet - start).dot(velocity);
        let landing = ground(over.feet, over.feet.z - start.z + 4.0 * SKIN)
            .filter(|(_, height)| height - floor <= STEP_HEIGHT + SKIN);
        if let Some((feet, _)) = landing.filter(|_| gain(over.feet) > gain(slid.feet) + 1e-5) {
            slid = SlideResult { feet, ..over };
        }
    }
    let footed = ground(slid.feet, STEP_HEIGHT);
    player.feet = footed.map_or(slid.feet, |(feet, _)| feet);
    player.velocity = slid.velocity.with_z(0.0);
    player.footing = if footed.is_some() { Footing::Ground } else { Footing::Air };
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// Walkable slopes lift the player without slowing it, and steeper ones act as walls.
    Walking,
    /// The player lands on the first surface that supports it.
    Falling,
    Free,
    /// The player is being shoved by a body, and collides only with the map.
    ThroughBodies,
}

pub struct SlideResult {
    pub feet: Vec3,
    pub velocity: Vec3,
    /// How many surfaces deflected the move, not counting ground that it walked up.
    pub turns: usize,
    pub landed: bool,
}

/// Collide and slide: moves for one tick, sliding along each surface that is hit.
pub fn slide(around: &Surroundings<'_>, feet: Vec3, velocity: Vec3, mut mode: Mode) -> SlideResult {
    let mut slid = SlideResult { feet, velocity, turns: 0, landed: false };
    let mut travel = velocity * DT;
    let mut walls = [Vec3::ZERO; MOST_TURNS];
    for _ in 0..MOST_TURNS {
        if travel.length_squared() < 1e-12 {
            break;
        }
        let Some(SweepHit { share, touch, holds }) =
            around.sweep(slid.feet, travel, mode != Mode::ThroughBodies)
        else {
            slid.feet += travel;
            break;
        };
        slid.feet += travel * share;
        travel *= 1.0 - share;
        // A tiny push off the surface, so that the next sweep does not hit it again.
        let clear = touch.normal * 2e-4 * travel.length();
        if mode == Mode::Falling && (touch.normal.z >= WALKABLE || holds && slid.velocity.z <= 0.0)
        {
            slid.landed = true;
            slid.velocity.z = 0.0;
            travel.z = 0.0;
            mode = Mode::Walking;
        }
        if mode == Mode::Walking && touch.normal.z >= WALKABLE {
            travel = travel.with_z(-touch.normal.with_z(0.0).dot(travel) / touch.normal.z) + clear;
            continue;
        }
        let normal = if mode == Mode::Walking {
            touch.normal.with_z(0.0).normalize_or(touch.normal)
        } else {
            touch.normal
        };
        walls[slid.turns] = normal;
        slid.turns += 1;
        // Against a body that is moving away, keep the speed that the two have in common.
        let giving = touch.body.map_or(0.0, |at| {
            around.bodies[at].velocity_at(&around.map.bodies[at], touch.point).dot(normal).min(0.0)
        });
        let shared = normal * giving.max(slid.velocity.dot(normal).min(0.0));
        slid.velocity = clip_velocity(slid.velocity, &walls[..slid.turns]) + shared;
        travel = clip_velocity(travel, &walls[..slid.turns]) + normal * clear.length();
    }
    slid
}

/// Clips `motion` so that it enters none of `walls`, which are normals. The last was just hit.
fn clip_velocity(motion: Vec3, walls: &[Vec3]) -> Vec3 {
    let Some((last, earlier)) = walls.split_last() else { return motion };
    let enters =
        |motion: Vec3| earlier.iter().find(|wall| wall.dot(motion) < -1e-3 * motion.length());
    let turned = motion - *last * motion.dot(*last).min(0.0);
    let Some(other) = enters(turned) else { return turned };
    let creased = motion.project_onto_normalized(last.cross(*other).normalize_or(Vec3::Z));
    if enters(creased).is_some() { Vec3::ZERO } else { creased }
}
