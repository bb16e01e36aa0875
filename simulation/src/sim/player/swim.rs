//! Swimming, floating, and climbing out onto a bank.

use glam::Vec3;
use schemas::player::EYE_HEIGHT;

use super::surroundings::Surroundings;
use super::walk::{Mode, slide};
use super::{Footing, Movement, Player, look, stick};
use crate::sim::{Buttons, Command, DT, Map, radians};

/// The depth from which a player swims, in metres.
pub const DEEP: f32 = 1.3;
/// How fast a swimmer sinks with neither jump nor crouch held, in metres a second.
const SINKING: f32 = 0.35;
/// The upward speed of climbing out, in metres a second.
const CLIMBING: f32 = 3.5;
/// The forward speed of climbing out, in metres a second.
const ONTO_BANK: f32 = 2.5;
/// A swimmer's base acceleration, in metres a second squared.
const ACCELERATION: f32 = 6.0;
/// Acceleration that is added for each metre a second of difference from the wish velocity.
const DRAG: f32 = 4.0;
/// How far above the water a floating player's eye is, in metres.
pub const FLOATING: f32 = 0.12;
/// The highest bank that can be climbed, in metres above the water.
pub const HIGHEST_BANK: f32 = 1.0;
/// How far ahead of a swimmer a bank is looked for, in metres.
pub const BANK_REACH: f32 = 1.5;

/// The height of the surface, if the player is in water deep enough to swim in.
pub fn surface(map: &Map, player: &Player) -> Option<f32> {
    map.water_at(player.feet + Vec3::Z * DEEP).map(|at| map.setup.water[at].bounds.max[2])
}

/// Swims for one tick, and returns the wish velocity.
pub fn swim(
    tuning: &Movement,
    player: &mut Player,
    command: &Command,
    around: &Surroundings<'_>,
    surface: f32,
) -> Vec3 {
    let buttons = command.buttons;
    let stick = stick(command);
    let level = look(radians(player.yaw), 0.0);
    let rises = buttons.has(Buttons::JUMP);
    let vertical = f32::from(rises) - f32::from(buttons.has(Buttons::CROUCH));
    let stroke = player.look() * stick.y + level.cross(Vec3::Z) * stick.x;
    let stroke = if rises { stroke.with_z(stroke.z.max(0.0)) } else { stroke };
    let speed =
        if buttons.has(Buttons::SPRINT) { tuning.swim_sprint_speed } else { tuning.swim_speed };
    let mut wish = stroke.with_z((stroke.z + vertical).clamp(-1.0, 1.0)) * speed;
    if vertical == 0.0 {
        wish.z -= SINKING;
    }
    // Ease up to the floating height, and no higher.
    let below_floating = surface + FLOATING - EYE_HEIGHT - player.feet.z;
    wish.z = wish.z.min(below_floating * 5.0);
    player.velocity = player
        .velocity
        .move_towards(wish, (ACCELERATION + DRAG * player.velocity.distance(wish)) * DT);
    player.velocity.z = player.velocity.z.min((below_floating / DT).max(0.0));

    let slid = slide(around, player.feet, player.velocity, Mode::Free);
    player.feet = slid.feet;
    player.velocity = slid.velocity;
    player.footing = Footing::Swimming;
    if rises && stick.y > 0.0 && slid.turns > 0 && below_floating < 0.3 {
        let rise = bank(player.feet, level, around, surface).map_or(0.0, |top| top - player.feet.z);
        player.climb_for = libm::ceilf(rise / CLIMBING / DT) as u8;
    }
    wish
}

/// The height of ground ahead that can be climbed onto.
fn bank(feet: Vec3, ahead: Vec3, around: &Surroundings<'_>, surface: f32) -> Option<f32> {
    let lift = Vec3::Z * (surface + HIGHEST_BANK + 0.05 - feet.z);
    let free = |from: Vec3, travel: Vec3| {
        from + travel * around.sweep(from, travel, true).map_or(1.0, |stop| stop.share)
    };
    // From a little way out, or grazing the bank's edge could stop it.
    let above = free(feet - ahead * 0.02, lift);
    [0.5, 1.0, BANK_REACH].into_iter().find_map(|distance| {
        let stop = around
            .sweep(free(above, ahead * distance), Vec3::Z * (feet.z - above.z), true)
            .filter(|stop| stop.holds)?;
        let top = stop.touch.point.z;
        (top > surface - DEEP && top <= surface + HIGHEST_BANK + 0.01).then_some(top)
    })
}

/// One tick of climbing out: up the bank, and at the end over its edge.
pub fn climb(player: &mut Player, around: &Surroundings<'_>) {
    let onward = look(radians(player.yaw), 0.0) * ONTO_BANK;
    let risen = slide(around, player.feet, Vec3::Z * CLIMBING, Mode::Free).feet;
    player.feet = slide(around, risen, onward, Mode::Walking).feet;
    player.climb_for -= 1;
    player.velocity = onward;
    player.footing = Footing::Air;
}
