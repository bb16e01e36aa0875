//! Marks, sparks, explosions, and projectiles with their trails.

use std::collections::VecDeque;

use glam::{Affine3A, Quat, Vec2, Vec3};

use crate::client::Flight;
use crate::render::{Camera, Frame, Gear, Motion, Prop};
use crate::sim::Map;
use crate::tuning::Weapon;

/// How long an impact's sparks last, in seconds.
const SPARKS: f32 = 0.3;
/// How long an explosion lasts, in seconds.
const EXPLOSION: f32 = 0.7;
const MOST_IMPACTS: usize = 96;
/// The turn from one particle to the next, which spreads any number evenly. In radians.
const SCATTER: f32 = 2.4;
/// The metres between the puffs of a rocket's trail, and how many there are.
const TRAIL: (f32, u8) = (0.45, 14);
/// The player's own projectile starts at the eye. It is drawn from the weapon, for so many metres.
const FROM_THE_WEAPON: f32 = 6.0;
/// Nothing is drawn nearer to the eye than this, in metres.
const IN_THE_FACE: f32 = 0.7;

struct Impact {
    /// Its +Z is the surface's normal.
    pose: Affine3A,
    /// Of its explosion, or 0.
    radius: f32,
    seconds: f32,
    leaves_a_mark: bool,
}

#[derive(Default)]
pub struct Particles(VecDeque<Impact>);

fn sized(size: f32, at: Vec3) -> Affine3A {
    Affine3A::from_scale_rotation_translation(Vec3::splat(size), Quat::IDENTITY, at)
}

impl Particles {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn add(&mut self, map: &Map, (at, normal): (Vec3, Vec3), radius: f32, seconds: f32) {
        let normal = normal.normalize_or(Vec3::Z);
        // Only static geometry gets marks: one on a door would stay behind in the air.
        let leaves_a_mark = map.world.collision.ray(at + normal * 0.02, -normal, 0.04).is_some();
        let pose =
            Affine3A::from_rotation_translation(Quat::from_rotation_arc(Vec3::Z, normal), at);
        self.0.truncate(MOST_IMPACTS);
        self.0.push_front(Impact { pose, radius, seconds, leaves_a_mark });
    }

    pub fn draw(&self, seconds: f32, (frame, motion): (&mut Frame, &mut Motion)) {
        for impact in &self.0 {
            let age = seconds - impact.seconds;
            if impact.leaves_a_mark {
                let width = 1.0 + 2.0 * impact.radius;
                let scale = Affine3A::from_scale(Vec3::new(width, width, 1.0));
                frame.props.push((Prop::ImpactMark, impact.pose * scale));
            }
            if impact.radius == 0.0 && age < SPARKS {
                let sparks =
                    (0..6).map(|at| impact.flown(at, 1.6, age) - Vec3::Z * 4.0 * age * age);
                frame.props.extend(sparks.map(|at| (Prop::Spark, sized(1.0 - age / SPARKS, at))));
            } else if impact.radius > 0.0 && age < EXPLOSION {
                impact.explode(age / EXPLOSION, frame, motion);
            }
        }
    }
}

impl Impact {
    /// Where a particle is that has gone `distance` along the surface, and `rise` times that off it.
    fn flown(&self, particle: u8, rise: f32, distance: f32) -> Vec3 {
        let turn = f32::from(particle) * SCATTER + self.pose.translation.x * 50.0;
        self.pose.transform_point3(Vec2::from_angle(turn).extend(rise) * distance)
    }

    /// Flames swell and die, and smoke rises out of them. `share` is of its whole time.
    fn explode(&self, share: f32, frame: &mut Frame, motion: &mut Motion) {
        let spread = self.radius * (1.0 - (1.0 - share).powi(4));
        let swell = |share: f32| (std::f32::consts::PI * share.clamp(0.0, 1.0).sqrt()).sin();
        for at in 0..14u8 {
            let (rise, reach) = (f32::from(at % 4) * 0.45, 0.08 + f32::from(at % 5) * 0.04);
            let place = self.flown(at, rise, spread * reach);
            let flame = self.radius * 0.12 * swell(share * (1.6 + f32::from(at % 3) * 0.4));
            let smoke = self.radius * 0.07 * swell((share - 0.25) / 0.75);
            for (gear, size, place) in
                [(Gear::Fireball, flame, place), (Gear::Smoke, smoke, place + Vec3::Z * share)]
            {
                if size > 0.01 && place.distance(frame.camera.eye) > size + IN_THE_FACE {
                    motion.gear.push((gear, sized(size, place)));
                }
            }
            let spark = self.flown(at + 14, rise + 0.2, spread * 0.6) - Vec3::Z * share * share;
            frame.props.push((Prop::Spark, sized(3.0 * (1.0 - share), spark)));
        }
    }
}

pub fn draw_flight(
    (flight, weapon): (&Flight, &Weapon),
    is_own: bool,
    camera: &Camera,
    motion: &mut Motion,
) {
    let place = |flown: f32| {
        let off = if is_own { (1.0 - flown / FROM_THE_WEAPON).max(0.0) } else { 0.0 };
        flight.position - flight.way * (flight.flown - flown)
            + camera.rotation * Vec3::new(0.2, -0.2, 0.0) * off
    };
    let is_clear = |point: &Vec3| point.distance(camera.eye) > IN_THE_FACE;
    let is_rocket = weapon.splash_radius > 0.0;
    if let Some(nose) = Some(place(flight.flown)).filter(is_clear) {
        let pose =
            Affine3A::from_rotation_translation(Quat::from_rotation_arc(Vec3::Y, flight.way), nose);
        motion.gear.push((if is_rocket { Gear::Rocket } else { Gear::Bolt }, pose));
    }
    // The puffs stand still at even steps along its way, and shrink as it leaves them behind.
    let (step, count) = TRAIL;
    for behind in (1..count).filter(|_| is_rocket) {
        let flown = ((flight.flown / step).floor() - f32::from(behind)) * step;
        let size = 0.09 * (1.0 - (flight.flown - flown) / (step * f32::from(count)));
        if let Some(puff) = Some(place(flown)).filter(|it| flown > 1.5 && is_clear(it)) {
            motion.gear.push((Gear::Smoke, sized(size, puff)));
        }
    }
}
