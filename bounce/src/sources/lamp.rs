//! Suns and lamps. The game draws their light itself, so the bake needs it for the bounce, and to
//! add what Cycles has and the game lacks: what lies past a lamp's range, and what comes through glass.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};
use schemas::lighting::{self, Glow};
use schemas::sections::{LampDetail, LampShape};

use super::{Receiver, Sample};
use crate::random::Spiral;
use crate::scene::Ray;

/// How far before a lamp a shadow ray ends, in metres. One may lie in the plane of a ceiling.
const CLEARANCE: f32 = 2e-3;

pub struct Lamp {
    lamp: lighting::Lamp,
    detail: LampDetail,
    colour: Vec3,
    area: f32,
    through_glass: f32,
}

pub struct Sun {
    toward: Vec3,
    /// The sine of its angular radius.
    spread: f32,
    glow: Glow,
    pub through_glass: f32,
}

/// The share of a light that Cycles lets through glass. It finds that light only by bouncing, and
/// clamps what it finds. `form_factor` is the light's own, where it has that colour.
fn through_glass(glow: &Glow, form_factor: f32, clamp: f32) -> f32 {
    /// The clamp is on the light that leaves a surface, which is taken to reflect this much.
    const TYPICAL_ALBEDO: f32 = 0.5;
    let mean = Vec3::from(glow.colour).abs().element_sum() / 3.0;
    (clamp * form_factor / (TYPICAL_ALBEDO * mean).max(f32::MIN_POSITIVE)).min(1.0)
}

impl Lamp {
    pub fn new(lamp: lighting::Lamp, detail: LampDetail, clamp: f32) -> Self {
        let span = Vec3::from(detail.axes[0]).cross(detail.axes[1].into()).length();
        let area = match detail.shape {
            LampShape::Rectangle => 4.0 * span,
            LampShape::Ellipse => PI * span,
            _ => PI * lamp.radius * lamp.radius,
        };
        let colour = Vec3::from(lamp.glow.colour) * lamp.glow.diffuse;
        Self {
            lamp,
            detail,
            colour,
            area,
            through_glass: through_glass(&lamp.glow, area / PI, clamp),
        }
    }

    pub fn position(&self) -> Vec3 {
        self.lamp.position.into()
    }

    pub fn radius(&self) -> f32 {
        self.detail.radius(&self.lamp)
    }

    /// Its brightest channel from a metre away.
    pub fn power(&self) -> f32 {
        self.colour.abs().max_element()
    }

    /// The share of its light that goes along `way`.
    pub fn beam(&self, way: Vec3) -> f32 {
        let [across, up] = self.detail.axes.map(Vec3::from);
        let cosine = way.dot(self.lamp.direction.into());
        let cosine = match self.detail.shape {
            LampShape::Rectangle | LampShape::Ellipse => return cosine.max(0.0),
            LampShape::Sphere => cosine,
            LampShape::SqueezedCone => {
                Vec3::new(way.dot(across), way.dot(up), cosine).normalize().z
            }
        };
        let [inner, outer] = self.lamp.cone;
        let share = ((cosine - outer) / (inner - outer)).clamp(0.0, 1.0);
        share * share * (3.0 - 2.0 * share)
    }

    pub fn sample(&self, receiver: Receiver, square: Vec2) -> Sample {
        let disc = Vec2::from_angle(TAU * square.y) * square.x.sqrt();
        let offset = self.position() - receiver.position;
        let [across, up] = self.detail.axes.map(Vec3::from);
        let radius = self.lamp.radius;
        let (aside, squared) = match self.detail.shape {
            LampShape::Rectangle => {
                (across * (2.0 * square.x - 1.0) + up * (2.0 * square.y - 1.0), None)
            }
            LampShape::Ellipse => (across * disc.x + up * disc.y, None),
            _ => {
                let (across, up) = offset.normalize_or(Vec3::Z).any_orthonormal_pair();
                let softness = if self.lamp.soft { radius * radius } else { 0.0 };
                let squared = (offset.length_squared() + softness).max(radius * radius);
                ((across * disc.x + up * disc.y) * radius, Some(squared))
            }
        };
        let ray = Ray::between(receiver.position, self.position() + aside, CLEARANCE);
        // The point stands for a part of the lamp, which is never infinitely near.
        let squared = squared.unwrap_or((offset + aside).length_squared() + self.area / 50.0);
        let light = self.colour * self.beam(-ray.direction) * receiver.facing(ray.direction)
            / squared.max(1e-4);
        let out = offset.length_squared() / self.lamp.reach.powi(2);
        let in_range = (1.0 - out * out).max(0.0).powi(2);
        let (has_shadows, through_glass) = (self.lamp.glow.shadows, self.through_glass);
        Sample { ray, way: ray.direction, light, drawn: in_range, through_glass, has_shadows }
    }
}

impl Sun {
    pub fn new(sun: &lighting::Sun, clamp: f32) -> Self {
        let spread = libm::sinf(sun.spread);
        let through_glass = through_glass(&sun.glow, spread * spread, clamp);
        Self { toward: sun.toward.into(), spread, glow: sun.glow, through_glass }
    }

    pub fn sample(&self, receiver: Receiver, spiral: Spiral, number: usize) -> Sample {
        let disc = spiral.in_disc(number) * self.spread;
        let (across, up) = self.toward.any_orthonormal_pair();
        let ahead = (1.0 - disc.length_squared()).max(0.0).sqrt();
        let way = across * disc.x + up * disc.y + self.toward * ahead;
        Sample {
            ray: Ray::endless(receiver.position, way),
            way,
            light: Vec3::from(self.glow.colour) * self.glow.diffuse * receiver.facing(way),
            drawn: 1.0,
            through_glass: self.through_glass,
            has_shadows: self.glow.shadows,
        }
    }
}
