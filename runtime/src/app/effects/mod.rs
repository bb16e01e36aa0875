//! Cosmetic effects that are never simulated: figures, the weapons in their hands, shots and steps.

mod particles;

use std::collections::BTreeMap;

use glam::{Affine3A, Quat, Vec3, vec3};
use particles::Particles;
use schemas::rig::stock::STRIDE;

use super::audio::{Sound, Source, Steps};
use super::figures::Figures;
use super::moment::Moment;
use super::outfit::Outfit;
use crate::client::Other;
use crate::game::{News, arms};
use crate::net::records::Notice;
use crate::render::{Frame, Gear, Motion, Prop};
use crate::sim::inventory::SWITCH_TICKS;
use crate::sim::{Actor, CollisionWorld, Footing, Map, PlayerId};

/// How long a muzzle flash lasts, in seconds.
const FLASH: f32 = 0.05;
/// The weapon is drawn small and near, inside the player's capsule, so it never enters a wall.
const WEAPON_SCALE: f32 = 0.3;
const WEAPON_PLACE: Vec3 = vec3(0.2, 0.33, -0.24);
/// A figure nearer than this, in metres, is hidden. It would fill the view, as when two players
/// spawn together.
const TOO_NEAR: f32 = 0.45;
/// From the top of a head up to its team's badge, in metres.
const BADGE_HEIGHT: f32 = 0.35;

#[derive(Default)]
struct Walker {
    steps: Steps,
    fired: Option<f32>,
}

#[derive(Default)]
pub struct Effects {
    /// The sounds waiting to be played, each with its position and loudness.
    pub sounds: Vec<(Source, Vec3, f32)>,
    seconds: f32,
    walkers: BTreeMap<PlayerId, Walker>,
    figures: Figures,
    particles: Particles,
    reload_in: u8,
}

impl Effects {
    pub fn forget_marks(&mut self) {
        self.particles.clear();
    }

    pub fn notice(&mut self, notice: &Notice, moment: &Moment<'_>, outfit: &Outfit) {
        match *notice {
            Notice::Shot { shooter, target, at, normal, .. } => {
                let (slot, weapon) = moment.held_by(shooter);
                if let Some(other) = moment.shown.others.iter().find(|other| other.id == shooter) {
                    self.fire(
                        shooter,
                        outfit.fire_sound(slot, weapon),
                        other.appearance.feet + Vec3::Z,
                    );
                }
                // A splash comes as news of its own.
                if target.is_some() && weapon.splash_radius == 0.0 {
                    self.particles.add(moment.map, (at, normal), 0.0, self.seconds);
                    self.sounds.push((outfit.impact_sound(slot, weapon), at, 1.0));
                }
            }
            Notice::Knock { at, speed } => {
                self.sounds.push((Source::Own(Sound::Knock), at, (speed / 6.0).clamp(0.0, 1.0)))
            }
            _ => {}
        }
    }

    pub fn news(&mut self, news: &News, moment: &Moment<'_>, outfit: &Outfit) {
        match *news {
            News::Fired { shooter, weapon: slot, eye, yaw, pitch, seed } => {
                let (slot, weapon) = moment.weapon(slot);
                let eye = Vec3::from(eye);
                if shooter != moment.id {
                    self.fire(shooter, outfit.fire_sound(slot, weapon), eye);
                }
                if !weapon.is_hit_scan() || weapon.splash_radius > 0.0 {
                    return;
                }
                let collision = CollisionWorld { map: moment.map, cells: &moment.animated.cells };
                let hits = arms::pellets(weapon, yaw, pitch, seed).into_iter().filter_map(|way| {
                    let hit = collision.ray(eye, way, weapon.reach)?;
                    Some((eye + way * hit.distance, hit.normal * -hit.normal.dot(way).signum()))
                });
                for (at, hit) in hits.enumerate() {
                    self.particles.add(moment.map, hit, 0.0, self.seconds);
                    if at == 0 {
                        self.sounds.push((outfit.impact_sound(slot, weapon), hit.0, 1.0));
                    }
                }
            }
            News::Burst { weapon: slot, at, normal, .. } => {
                let (slot, weapon) = moment.weapon(slot);
                let hit = (at.into(), normal.into());
                self.particles.add(moment.map, hit, weapon.splash_radius, self.seconds);
                let loudness = 1.0 + weapon.splash_radius / 2.0;
                self.sounds.push((outfit.impact_sound(slot, weapon), hit.0, loudness.min(3.0)));
            }
            _ => {}
        }
    }

    /// Moves on by `elapsed` seconds, and adds what is to be seen to `frame`.
    pub fn advance(
        &mut self,
        elapsed: f32,
        (moment, outfit): (&Moment<'_>, &Outfit),
        (frame, motion): (&mut Frame, &mut Motion),
    ) {
        self.seconds += elapsed;
        let own = &moment.shown.own;
        if own.reload_in > std::mem::replace(&mut self.reload_in, own.reload_in) {
            let (slot, weapon) = moment.held_by(moment.id);
            self.fire(moment.id, outfit.fire_sound(slot, weapon), own.eye());
        }
        let metres = own.velocity.length() * elapsed;
        self.footsteps(moment.id, moment.map, (own.feet, own.footing), metres);
        if own.is_alive() {
            let pose = self.own_weapon_pose(moment, frame);
            self.arm(moment.id, pose, (moment, outfit), (frame, motion));
        }
        // A dead character is drawn as its ragdoll instead.
        let is_drawn = |other: &&Other| other.appearance.alive || Actor::of(other.id).is_player();
        for other in moment.shown.others.iter().filter(is_drawn) {
            self.draw_other(other, elapsed, (moment, outfit), (frame, motion));
        }
        for flight in &moment.animated.flights {
            let (_, weapon) = moment.weapon(flight.weapon);
            particles::draw_flight(
                (flight, weapon),
                flight.owner == moment.id,
                &frame.camera,
                motion,
            );
        }
        self.particles.draw(self.seconds, (frame, motion));
    }

    /// It kicks with a shot, bobs with the steps, and comes up from below when it is chosen.
    fn own_weapon_pose(&self, moment: &Moment<'_>, frame: &Frame) -> Affine3A {
        let walker = &self.walkers[&moment.id];
        let kick = walker.fired.map_or(0.0, |at| (-(self.seconds - at) * 16.0).exp());
        let bob = 0.006 * (walker.steps.since_last / STRIDE * std::f32::consts::TAU).sin();
        let lowered = f32::from(moment.extras.inventory.ready_in) / f32::from(SWITCH_TICKS);
        // A camera looks along its -Z, and the weapon points along its +Y.
        let view = Affine3A::from_scale_rotation_translation(
            Vec3::splat(WEAPON_SCALE),
            frame.camera.rotation * Quat::from_rotation_x(-90f32.to_radians()),
            frame.camera.eye,
        );
        view * Affine3A::from_rotation_translation(
            Quat::from_rotation_x(0.12 * kick - 0.8 * lowered),
            WEAPON_PLACE + vec3(0.0, -0.05 * kick, bob - 0.1 * lowered),
        )
    }

    fn draw_other(
        &mut self,
        other: &Other,
        elapsed: f32,
        (moment, outfit): (&Moment<'_>, &Outfit),
        (frame, motion): (&mut Frame, &mut Motion),
    ) {
        let Moment { map, shown, animated, .. } = moment;
        let seen = other.appearance;
        let metres = other.velocity.length() * elapsed;
        let fired = self.footsteps(other.id, map, (seen.feet, seen.footing), metres).fired;
        let mut posture = animated.postures.get(&other.id).copied();
        if let Some(posture) = &mut posture {
            posture.gait.fired = fired.map(|at| self.seconds - at);
        }
        let time = (&shown.movers[..], animated.ticks as u64);
        let drawn = self.figures.pose(map, other, posture.as_ref(), elapsed, time);
        if seen.feet.distance(shown.own.feet) <= TOO_NEAR {
            return;
        }
        let team = moment.game.team_of(other.id);
        drawn.body.add_to(map, (other.id, team), frame, motion);
        if let Some(team) = team.filter(|_| seen.alive) {
            let over = seen.feet + Vec3::Z * (seen.height() + BADGE_HEIGHT);
            motion.gear.push((Gear::Badge(team), Affine3A::from_translation(over)));
        }
        if let Some(weapon) = drawn.weapon {
            self.arm(other.id, weapon, (moment, outfit), (frame, motion));
        }
    }

    fn fire(&mut self, who: PlayerId, sound: Source, at: Vec3) {
        self.walkers.entry(who).or_default().fired = Some(self.seconds);
        self.sounds.push((sound, at, 1.0));
    }

    fn arm(
        &self,
        who: PlayerId,
        pose: Affine3A,
        (moment, outfit): (&Moment<'_>, &Outfit),
        (frame, motion): (&mut Frame, &mut Motion),
    ) {
        let muzzle = outfit.hold(moment.held_by(who), pose, (frame, motion));
        if self.walkers[&who].fired.is_some_and(|at| self.seconds - at < FLASH) {
            frame.props.push((Prop::Flash, pose * Affine3A::from_translation(muzzle)));
        }
    }

    fn footsteps(
        &mut self,
        who: PlayerId,
        map: &Map,
        (feet, footing): (Vec3, Footing),
        metres: f32,
    ) -> &mut Walker {
        let walker = self.walkers.entry(who).or_default();
        let steps = walker.steps.advance(map, feet, footing, metres);
        self.sounds
            .extend(steps.into_iter().map(|(it, at, loudness)| (Source::Own(it), at, loudness)));
        walker
    }
}
