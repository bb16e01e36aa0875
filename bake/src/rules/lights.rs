//! Suns, point lights and spot lights, in EEVEE's units.

use std::f32::consts::PI;

use glam::Vec3;
use schemas::lighting::{Glow, Lamp, Lighting, MAX_LAMPS, MAX_SUNS, Sun};

use super::objects::{Role, is_placed_sanely};
use super::scene::LightSettings;
use super::settings::Reader;
use super::{Fault, Judge, rules};
use crate::facts::Placement;
use crate::finding::Kind;
use crate::level::Level;

rules! {
    LIGHT_NOT_DRAWN = Look "light-not-drawn", "A light is of a kind that the game does not draw",
    "The game draws up to 4 suns and 4096 point and spot lights. It does not draw area lights, or \
     a spot whose cone is squeezed by an uneven scale.";
}

/// A point light's cone: cosines below -1, so that every direction is inside it.
const NO_CONE: [f32; 2] = [-2.0, -3.0];
/// The largest range of a lamp, in metres, for scenes whose light threshold would not limit it.
const FURTHEST: f32 = 2000.0;

pub fn read(
    judge: &mut Judge<'_>,
    placements: &[Vec<Placement>],
    roles: &[Role],
    scene: LightSettings,
    level: &mut Level<'_>,
) {
    let lighting = &mut level.lighting;
    let facts = judge.facts;
    for (part, placements) in facts.parts.iter().zip(placements) {
        let Some(light) =
            facts.objects[part.object].light.filter(|_| part.kind == "LIGHT" && part.shown)
        else {
            continue;
        };
        let light = &facts.lights[light];
        let mut settings = Reader::new(facts, "light", light.block.settings);
        let source =
            Source::read(&mut settings, light.temperature_colour, roles[part.object], scene);
        if source.kind == "AREA" {
            let fault = LIGHT_NOT_DRAWN.fault("is an area light").at(
                "Light Properties > Light",
                "Type",
                "type",
            );
            let fault = fault
                .values("Area", "Sun, Point or Spot")
                .help("Make it a Spot with a wide cone and a radius.");
            judge.report(Kind::Light, &light.block, fault.instead("drew it as a wide spot"));
        }
        settings.finish(judge, |judge| judge.subject(Kind::Light, &light.block));
        for placement in placements.iter().filter(|each| is_placed_sanely(&each.transform)) {
            if let Some(fault) = source.place(placement, lighting) {
                judge.report_object(part.object, fault);
            }
        }
    }
    let brightness = |glow: &Glow| Vec3::from(glow.colour).abs().max_element();
    let order = |a: (&Glow, [f32; 3]), b: (&Glow, [f32; 3])| {
        brightness(b.0)
            .total_cmp(&brightness(a.0))
            .then(a.1.map(f32::to_bits).cmp(&b.1.map(f32::to_bits)))
    };
    lighting.suns.sort_by(|a, b| order((&a.glow, a.toward), (&b.glow, b.toward)));
    lighting.lamps.sort_by(|a, b| order((&a.glow, a.position), (&b.glow, b.position)));
    for (what, found, most) in
        [("suns", lighting.suns.len(), MAX_SUNS), ("lamps", lighting.lamps.len(), MAX_LAMPS)]
    {
        if found > most {
            let fault = LIGHT_NOT_DRAWN
                .fault(format!("has {found} {what}"))
                .values(found, format!("at most {most}"));
            judge.report_scene(
                fault.help("Remove some.").instead(format!("drew the {most} brightest")),
            );
        }
    }
    lighting.suns.truncate(MAX_SUNS);
    lighting.lamps.truncate(MAX_LAMPS);
}

/// A light datablock, before it is placed.
struct Source<'a> {
    kind: &'a str,
    glow: Glow,
    /// A lamp's radius, or half a sun's angle.
    size: f32,
    soft: bool,
    reach: f32,
    cone: [f32; 2],
}

impl<'a> Source<'a> {
    fn read(
        settings: &mut Reader<'a>,
        temperature: [f32; 3],
        role: Role,
        scene: LightSettings,
    ) -> Self {
        let kind = settings.text("type");
        let tint = if settings.flag("use_temperature") { temperature.into() } else { Vec3::ONE };
        let power = Vec3::from(settings.triple("color"))
            * tint
            * settings.number("energy")
            * settings.number("exposure").exp2();
        let radius = settings.number("shadow_soft_size");
        let spread = settings.number("angle") / 2.0;
        let (size, area, to_surface) = match kind {
            "SUN" => (spread, PI * spread.sin().powi(2), 1.0 / PI),
            // An area light emits to one side only, and most strongly along its normal.
            "AREA" => (radius, 0.0, 1.0 / (PI * PI)),
            // Blender uses an area of 4 for a point light of radius zero.
            _ if radius == 0.0 => (radius, 4.0, 1.0 / (4.0 * PI * PI)),
            _ => (radius, 4.0 * PI * radius * radius, 1.0 / (4.0 * PI * PI)),
        };
        let power = if settings.flag("normalize") || area == 0.0 { power } else { power * area };
        let glow = Glow {
            colour: (power * to_surface * scene.intensity)
                .clamp(Vec3::splat(-1e9), Vec3::splat(1e9))
                .into(),
            diffuse: settings.number("diffuse_factor") * f32::from(role.diffuse),
            specular: settings.number("specular_factor") * f32::from(role.glossy),
            shadows: settings.flag("use_shadow") && scene.shadows,
        };
        let felt = power.abs().max_element() / 100.0 * glow.diffuse.max(glow.specular);
        let custom = settings.flag("use_custom_distance");
        let distance = settings.number("cutoff_distance");
        let reach = if custom { distance } else { (felt / scene.threshold.max(1e-16)).sqrt() };
        let edge = (settings.number("spot_size") / 2.0).cos();
        let blend = settings.number("spot_blend");
        let cone = match kind {
            "SPOT" => [edge + ((1.0 - edge) * blend).max(1e-4), edge],
            "AREA" => [1.0, 0.0],
            _ => NO_CONE,
        };
        // The temperature is already part of `tint`.
        settings.ignore(&["temperature"]);
        Self {
            kind,
            glow,
            size,
            soft: settings.flag("use_soft_falloff"),
            reach: reach.min(FURTHEST),
            cone,
        }
    }

    fn place(&self, placement: &Placement, lighting: &mut Lighting) -> Option<Fault> {
        let Self { glow, size, soft, reach, cone, .. } = *self;
        let transform = placement.transform;
        let back = Vec3::from(transform.z_axis).normalize_or(Vec3::Z);
        if glow.colour == [0.0; 3] {
            return None;
        } else if self.kind == "SUN" {
            lighting.suns.push(Sun { glow, toward: back.into(), spread: size });
        } else if reach > 0.0 {
            let position = transform.translation.into();
            let direction = (-back).into();
            lighting.lamps.push(Lamp {
                glow,
                position,
                radius: size,
                soft,
                reach,
                direction,
                cone,
            });
        }
        let scale = Vec3::from(
            [transform.x_axis, transform.y_axis, transform.z_axis].map(|axis| axis.length()),
        );
        (self.kind == "SPOT" && scale.max_element() > 1.01 * scale.min_element()).then(|| {
            let fault = LIGHT_NOT_DRAWN.fault("is a spot light that is scaled unevenly");
            let fault = fault
                .at("Object Properties > Transform", "Scale", "scale")
                .values(scale, "the same along X, Y and Z");
            fault
                .help("Clear its scale, and shape the cone with its Angle.")
                .instead("drew its cone round")
        })
    }
}
