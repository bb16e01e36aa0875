//! The World's light as EEVEE keeps it: a sun, spherical harmonics, and a blurred reflection. The
//! constants are fitted to its pictures.

use std::f32::consts::FRAC_PI_2;

use glam::{DVec3, Vec3};
use schemas::LARGEST;
use schemas::lighting::{Glow, Lighting, Sun};
use schemas::sections::WorldLight;

use super::panorama::{Blur, Panorama};
use crate::rules::scene::LightSettings;
use crate::rules::settings::Reader;

/// Stands for a limit that is switched off.
const UNLIMITED: f32 = LARGEST;
/// Deringing: how far the light on a surface may stray from its mean, as a share of that.
const MOST_CONTRAST: f32 = 0.866;
/// How much more the harmonics of the World's radiance slope than those of a diffuse surface's.
const RADIANCE_SLOPE: f32 = 1.5;
/// The blur in each of the reflection's last mips: about 6.5°, 17° and 33° wide.
const BLURS: [Blur; 3] = [
    Blur { linear: 78.0, quadratic: 190.0 },
    Blur { linear: 9.9, quadratic: 7.3 },
    Blur { linear: 2.8, quadratic: 0.72 },
];
/// Light that comes evenly from all sides has no direction, and rounding in EEVEE points its sun up
/// from below. This does the same.
const EVEN_SUN: Vec3 = Vec3::new(0.0, 0.0, -1e-4);
/// With bounced light, a sun is what is this many times the World's mean, and at least this bright.
const SUN_CONTRAST: f32 = 4.0;
const DIMMEST_SUN: f32 = 10.0;

/// What EEVEE does about a bright World.
pub struct Limits {
    /// What is over this becomes a sun.
    pub threshold: f32,
    /// The clamp for Indirect Light.
    ceiling: f32,
    /// The sun's angular radius, in radians.
    spread: f32,
    shadows: bool,
    intensity: f32,
}

impl Limits {
    pub fn read(world: &mut Reader<'_>, scene: LightSettings) -> Self {
        let limit = |given: f32| if given > 0.0 { given.max(1e-9) } else { UNLIMITED };
        Self {
            threshold: limit(world.number("sun_threshold")),
            ceiling: limit(scene.indirect_clamp),
            spread: (world.number("sun_angle") / 2.0).clamp(0.0, FRAC_PI_2),
            shadows: world.flag("use_sun_shadow") && scene.shadows,
            intensity: scene.intensity,
        }
    }

    /// Cycles has no threshold. A sun is still taken out of a World of that `mean` colour, since only
    /// a sun casts sharp shadows.
    pub fn follow_cycles(&mut self, mean: Vec3) {
        self.threshold = (SUN_CONTRAST * mean.max_element()).max(DIMMEST_SUN);
        self.shadows = true;
    }

    /// Whether they leave a World of one colour as it is.
    pub fn allow(&self, colour: Vec3) -> bool {
        colour.max_element() <= self.threshold.min(self.ceiling)
    }

    /// Takes what is over the threshold out of `picture`, and gathers it into one sun.
    fn extract_sun(&self, picture: &mut Panorama, [diffuse, specular]: [f32; 2]) -> Option<Sun> {
        let mut excess = DVec3::ZERO;
        let mut toward = DVec3::ZERO;
        picture.for_each(|way, share, colour| {
            if colour.max_element() > self.threshold {
                let over = (colour - dimmed(colour, self.threshold)) * share;
                excess += over.as_dvec3();
                toward += ((way + EVEN_SUN) * over.length()).as_dvec3();
            }
        });
        dim(picture, self.threshold);
        // A sphere has 4π steradians, and a diffuse surface shows its irradiance over π.
        let colour =
            (4.0 * excess.as_vec3() * self.intensity).clamp(Vec3::ZERO, Vec3::splat(LARGEST));
        let glow = Glow { colour: colour.into(), diffuse, specular, shadows: self.shadows };
        let toward = toward.normalize_or(DVec3::NEG_Z).as_vec3().into();
        (colour != Vec3::ZERO).then_some(Sun { glow, toward, spread: self.spread })
    }
}

/// The colour, scaled so that its brightest channel is `limit`.
fn dimmed(colour: Vec3, limit: f32) -> Vec3 {
    colour * (limit / colour.max_element())
}

fn dim(picture: &mut Panorama, limit: f32) {
    for colour in picture.texels.iter_mut().filter(|colour| colour.max_element() > limit) {
        *colour = dimmed(*colour, limit);
    }
}

/// The light on a white diffuse surface, as a linear function of its normal.
#[derive(Clone, Copy)]
pub struct Harmonics {
    pub mean: Vec3,
    /// The colour that is added along X, Y and Z.
    slopes: [Vec3; 3],
}

impl Harmonics {
    pub fn of(picture: &Panorama) -> Self {
        let mut sum = Self { mean: Vec3::ZERO, slopes: [Vec3::ZERO; 3] };
        picture.halved().halved().halved().for_each(|way, share, colour| {
            sum.mean += colour * share;
            for (slope, cosine) in sum.slopes.iter_mut().zip(way.to_array()) {
                *slope += colour * (2.0 * cosine * share);
            }
        });
        sum
    }

    /// The two ambient colours that come nearest.
    pub fn above_and_below(&self) -> [[f32; 3]; 2] {
        let slope = self.slopes[2].clamp(-self.mean, self.mean);
        [self.mean + slope, self.mean - slope].map(Vec3::into)
    }

    /// The length of each channel's slope.
    fn steepness(&self) -> Vec3 {
        self.slopes.iter().map(|slope| slope * slope).sum::<Vec3>().map(f32::sqrt)
    }

    /// Flattens all three channels alike, until none of them would go dark on the far side.
    fn deringed(self) -> Self {
        let room = MOST_CONTRAST * self.mean / self.steepness();
        // A black channel's room is not a number, which `min` passes over.
        let share = room.to_array().into_iter().fold(1.0, f32::min);
        Self { slopes: self.slopes.map(|slope| slope * share), ..self }
    }

    fn clamped(self, ceiling: f32) -> Self {
        let peak = (self.mean + RADIANCE_SLOPE * self.steepness()).max_element();
        let share = (ceiling / peak).min(1.0);
        Self { mean: self.mean * share, slopes: self.slopes.map(|slope| slope * share) }
    }
}

/// Gives `lighting` the World's suns and its nearest two ambient colours, and returns the rest of
/// its light, which is all that it leaves in `diffuse`. `glossy` is what reflections show, if that may differ from what lights the level.
pub fn split(
    diffuse: &mut Panorama,
    glossy: Option<Panorama>,
    limits: &Limits,
    lighting: &mut Lighting,
) -> WorldLight {
    let mut glossy = glossy.filter(|glossy| glossy != diffuse);
    lighting.suns.extend(limits.extract_sun(diffuse, [1.0, f32::from(glossy.is_none())]));
    if let Some(glossy) = &mut glossy {
        lighting.suns.extend(limits.extract_sun(glossy, [0.0, 1.0]));
    }
    let harmonics = Harmonics::of(diffuse).deringed().clamped(limits.ceiling);
    [lighting.sky_ambient, lighting.ground_ambient] = harmonics.above_and_below();
    let Harmonics { mean, slopes: [x, y, z] } = harmonics;
    WorldLight {
        harmonics: [x, y, z, mean].map(Vec3::into),
        reflection: prefiltered(glossy.unwrap_or_else(|| diffuse.clone()), limits.ceiling),
    }
}

fn prefiltered(mut picture: Panorama, ceiling: f32) -> Vec<u32> {
    dim(&mut picture, ceiling);
    let mut mip = picture;
    let mut texels = Vec::new();
    for _ in BLURS.len()..WorldLight::MIPS as usize {
        texels.extend(mip.sky().texels);
        mip = mip.halved();
    }
    for blur in BLURS {
        texels.extend(mip.blurred(blur).sky().texels);
        mip = mip.halved();
    }
    texels
}
