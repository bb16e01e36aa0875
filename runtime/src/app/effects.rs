//! Cosmetic effects that are never simulated: figures, the weapon, impact marks and footsteps.

use std::collections::{BTreeMap, VecDeque};

use glam::{Affine3A, Quat, Vec3, vec3};

use schemas::rig::stock::STRIDE;

use super::audio::{Sound, Steps};
use super::figures::Figures;
use crate::client::{Animated, InterpolatedState};
use crate::net::records::Notice;
use crate::render::{Frame, MUZZLE, Motion, Prop};
use crate::sim::{Actor, EntityId, Footing, Map, PlayerId};

/// How long a muzzle flash lasts, in seconds.
const FLASH: f32 = 0.05;
/// How long an impact's sparks last, in seconds.
const SPARKS: f32 = 0.3;
/// How long the hit marker shows, in seconds.
const HIT_MARKER: f32 = 0.25;
const MOST_MARKS: usize = 96;
/// The weapon is drawn small and near, inside the player's capsule, so it never enters a wall.
const WEAPON_SCALE: f32 = 0.3;
const WEAPON_PLACE: Vec3 = vec3(0.2, 0.33, -0.24);
/// A figure nearer than this, in metres, is hidden. It would fill the view, as when two players
/// spawn together.
const TOO_NEAR: f32 = 0.45;

struct Impact {
    at: Vec3,
    normal: Vec3,
    seconds: f32,
    on_map: bool,
}

#[derive(Default)]
struct Walker {
    steps: Steps,
    fired: Option<f32>,
}

#[derive(Default)]
pub struct Effects {
    /// The sounds waiting to be played, each with its position and loudness.
    pub sounds: Vec<(Sound, Vec3, f32)>,
    seconds: f32,
    /// By player. The key `None` is the local player.
    walkers: BTreeMap<Option<PlayerId>, Walker>,
    figures: Figures,
    impacts: VecDeque<Impact>,
    hit: Option<f32>,
    reload_in: u8,
}

impl Effects {
    pub fn shows_hit(&self) -> bool {
        self.hit.is_some_and(|at| self.seconds - at < HIT_MARKER)
    }

    pub fn forget_marks(&mut self) {
        self.impacts.clear();
    }

    pub fn notice(&mut self, notice: &Notice, own: PlayerId, map: &Map, shown: &InterpolatedState) {
        // Only static geometry gets impact marks: one on a door would stay behind in the air.
        let is_fixed = |at: Vec3, normal: Vec3| {
            map.world.collision.ray(at + normal * 0.02, -normal, 0.04).is_some()
        };
        match *notice {
            Notice::Shot { shooter, target, at, normal, .. } => {
                if let Some(other) = shown.others.iter().find(|other| other.id == shooter) {
                    self.fire(Some(shooter), other.appearance.feet + Vec3::Z);
                }
                if shooter == own && matches!(target, Some(EntityId::Player(_))) {
                    self.hit = Some(self.seconds);
                    self.sounds.push((Sound::Hit, shown.own.eye(), 1.0));
                }
                if let Some(target) = target {
                    self.impacts.truncate(MOST_MARKS);
                    self.impacts.push_front(Impact {
                        at,
                        normal,
                        seconds: self.seconds,
                        on_map: target == EntityId::Map && is_fixed(at, normal),
                    });
                    self.sounds.push((Sound::Ricochet, at, 1.0));
                }
            }
            Notice::Knock { at, speed } => {
                self.sounds.push((Sound::Knock, at, (speed / 6.0).clamp(0.0, 1.0)))
            }
            _ => {}
        }
    }

    /// Moves on by `elapsed` seconds, and adds what is to be seen to `frame`.
    pub fn advance(
        &mut self,
        elapsed: f32,
        map: &Map,
        (shown, animated): (&InterpolatedState, &Animated),
        (frame, motion): (&mut Frame, &mut Motion),
    ) {
        self.seconds += elapsed;
        let own = &shown.own;
        if own.reload_in > std::mem::replace(&mut self.reload_in, own.reload_in) {
            self.fire(None, own.eye());
        }
        self.footsteps(None, map, (own.feet, own.footing), own.velocity.length() * elapsed);
        if own.is_alive() {
            let walker = &self.walkers[&None];
            let kick = walker.fired.map_or(0.0, |at| (-(self.seconds - at) * 16.0).exp());
            let bob = 0.006 * (walker.steps.since_last / STRIDE * std::f32::consts::TAU).sin();
            // A camera looks along its -Z, and the weapon points along its +Y.
            let view = Affine3A::from_scale_rotation_translation(
                Vec3::splat(WEAPON_SCALE),
                frame.camera.rotation * Quat::from_rotation_x(-90f32.to_radians()),
                frame.camera.eye,
            );
            self.arm(
                None,
                view * Affine3A::from_rotation_translation(
                    Quat::from_rotation_x(0.12 * kick),
                    WEAPON_PLACE + vec3(0.0, -0.05 * kick, bob),
                ),
                frame,
            );
        }
        // A dead character is drawn as its ragdoll instead.
        for other in shown
            .others
            .iter()
            .filter(|each| each.appearance.alive || Actor::of(each.id).is_player())
        {
            let id = Some(other.id);
            let seen = other.appearance;
            let metres = other.velocity.length() * elapsed;
            let fired = self.footsteps(id, map, (seen.feet, seen.footing), metres).fired;
            let mut posture = animated.postures.get(&other.id).copied();
            if let Some(posture) = &mut posture {
                posture.gait.fired = fired.map(|at| self.seconds - at);
            }
            let time = (&shown.movers[..], animated.ticks as u64);
            let drawn = self.figures.pose(map, other, posture.as_ref(), elapsed, time);
            if seen.feet.distance(own.feet) > TOO_NEAR {
                drawn.body.add_to(map, other.id, frame, motion);
                if let Some(weapon) = drawn.weapon {
                    self.arm(id, weapon, frame);
                }
            }
        }
        for Impact { at, normal, seconds, on_map } in &self.impacts {
            let on =
                Affine3A::from_rotation_translation(Quat::from_rotation_arc(Vec3::Z, *normal), *at);
            let age = self.seconds - seconds;
            if *on_map {
                frame.props.push((Prop::ImpactMark, on));
            }
            let flown = |spark: u8| {
                on.transform_point3(
                    glam::Vec2::from_angle(f32::from(spark) * 2.4 + at.x * 50.0).extend(1.6) * age,
                ) - Vec3::Z * 4.0 * age * age
            };
            let sparks = (0..6).filter(|_| age < SPARKS).map(|spark| {
                Affine3A::from_scale_rotation_translation(
                    Vec3::splat(1.0 - age / SPARKS),
                    Quat::IDENTITY,
                    flown(spark),
                )
            });
            frame.props.extend(sparks.map(|spark| (Prop::Spark, spark)));
        }
    }

    fn fire(&mut self, who: Option<PlayerId>, at: Vec3) {
        self.walkers.entry(who).or_default().fired = Some(self.seconds);
        self.sounds.push((Sound::Shot, at, 1.0));
    }

    fn arm(&self, who: Option<PlayerId>, pose: Affine3A, frame: &mut Frame) {
        let flashes = self.walkers[&who].fired.is_some_and(|at| self.seconds - at < FLASH);
        frame.props.push((Prop::Weapon, pose));
        if flashes {
            frame.props.push((Prop::Flash, pose * Affine3A::from_translation(MUZZLE)));
        }
    }

    fn footsteps(
        &mut self,
        who: Option<PlayerId>,
        map: &Map,
        (feet, footing): (Vec3, Footing),
        metres: f32,
    ) -> &mut Walker {
        let walker = self.walkers.entry(who).or_default();
        self.sounds.extend(walker.steps.advance(map, feet, footing, metres));
        walker
    }
}
