//! How each weapon looks and sounds: as `game.toml` says, or else as the built-in one most like it.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use schemas::Archive;
use schemas::render::Render;
use schemas::sections::{self, Presentation};

use super::audio::{Sound, Source};
use crate::render::{Frame, Gear, MUZZLE, Motion, Prop};
use crate::tuning::Weapon;

#[derive(Default)]
pub struct Outfit {
    pub title: Option<String>,
    weapons: Vec<Own>,
}

/// What a project has given one weapon.
#[derive(Default)]
struct Own {
    /// That of its model.
    muzzle: Option<Vec3>,
    fire: Option<Arc<sections::Sound>>,
    impact: Option<Arc<sections::Sound>>,
}

impl Outfit {
    pub fn of(level: &Archive<Render>) -> Self {
        let Presentation { title, weapons, .. } = level.unpacked().unwrap_or_default();
        let weapons = weapons.into_iter().map(|look| Own {
            muzzle: look.model.map(|model| model.muzzle.into()),
            fire: look.fire_sound.map(Arc::new),
            impact: look.impact_sound.map(Arc::new),
        });
        Self {
            title: title.map(|it| crate::net::tidy(&it, sections::MAX_TITLE)),
            weapons: weapons.collect(),
        }
    }

    fn own(&self, slot: u8) -> Option<&Own> {
        self.weapons.get(usize::from(slot))
    }

    /// Draws a weapon that is held at `pose`, and returns where its barrel ends.
    pub fn hold(
        &self,
        (slot, weapon): (u8, &Weapon),
        pose: Affine3A,
        (frame, motion): (&mut Frame, &mut Motion),
    ) -> Vec3 {
        let (gear, muzzle) = match self.own(slot).and_then(|own| own.muzzle) {
            Some(muzzle) => (Gear::Model(slot), muzzle),
            None if !weapon.is_hit_scan() => (Gear::Launcher, Gear::LAUNCHER_MUZZLE),
            None if weapon.pellets > 1 => (Gear::Shotgun, Gear::SHOTGUN_MUZZLE),
            None => {
                frame.props.push((Prop::Weapon, pose));
                return MUZZLE;
            }
        };
        motion.gear.push((gear, pose));
        muzzle
    }

    pub fn fire_sound(&self, slot: u8, weapon: &Weapon) -> Source {
        let built_in = match weapon {
            _ if !weapon.is_hit_scan() => Sound::Launch,
            _ if weapon.pellets > 1 => Sound::Blast,
            _ => Sound::Shot,
        };
        self.own(slot).and_then(|own| own.fire.clone()).map_or(Source::Own(built_in), Source::Clip)
    }

    pub fn impact_sound(&self, slot: u8, weapon: &Weapon) -> Source {
        let built_in = if weapon.splash_radius > 0.0 { Sound::Explosion } else { Sound::Ricochet };
        self.own(slot)
            .and_then(|own| own.impact.clone())
            .map_or(Source::Own(built_in), Source::Clip)
    }
}
