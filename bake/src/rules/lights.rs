//! Suns, and point, spot and area lights, in EEVEE's units.

use std::f32::consts::PI;

use glam::{Affine3A, Vec2, Vec3};
use schemas::LARGEST;
use schemas::lighting::{Glow, Lamp, MAX_LAMPS, MAX_SUNS, Sun};
use schemas::sections::{Influence, LampDetail, LampShape};

use super::objects::{Role, is_placed_sanely};
use super::scene::LightSettings;
use super::settings::Reader;
use super::{Fault, Judge, rules};
use crate::facts::Placement;
use crate::finding::Kind;
use crate::level::Level;

rules! {
    LIGHT_NOT_DRAWN = Look "light-not-drawn", "A scene has more lights than the game draws",
    "The game draws up to 4 suns, counting that of a World which is over its Sun Threshold, and \
     up to 4096 point, spot and area lights in all.";
    LIGHT_WIDE = Advice "light-wide", "A lamp that casts shadows is several metres wide",
    "The game sees a lamp's shadows from its middle, and blurs them by its size. With a Radius over \
     3 m, or an area light's Size over 6 m, things tend to stand inside the lamp or close under it, \
     and their shadows then differ from EEVEE's.";
}

/// The largest radius of a lamp that casts shadows with no finding, in metres.
const WIDEST: f32 = 3.0;
/// A point light's cone: cosines below -1, so that every direction is inside it.
const NO_CONE: [f32; 2] = [-2.0, -3.0];
/// The largest range of a lamp, in metres, for scenes whose light threshold would not limit it.
const FURTHEST: f32 = 2000.0;
/// EEVEE draws no area light whose two sizes multiply to less than this, in square metres.
const LEAST_AREA: f32 = 4e-5;
/// A thinner area light is widened to this, in metres, so that the shader can tell its edges apart.
const THINNEST: f32 = 0.002;
/// A spot whose scale is even to within this share has a round cone.
const EVEN_ENOUGH: f32 = 1e-3;

/// The lights that have been placed.
#[derive(Default)]
struct Found {
    suns: Vec<(Sun, Influence)>,
    lamps: Vec<(Lamp, LampDetail)>,
}

pub fn read(
    judge: &mut Judge<'_>,
    placements: &[Vec<Placement>],
    roles: &[Role],
    scene: LightSettings,
    level: &mut Level<'_>,
) {
    let mut found = Found::default();
    // The World's own suns. Light that passes through a surface comes from the World as reflected.
    for sun in level.lighting.suns.drain(..) {
        found.suns.push((sun, Influence { transmission: sun.glow.specular, volume: 1.0 }));
    }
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
        settings.finish(judge, |judge| judge.subject(Kind::Light, &light.block));
        let first = found.lamps.len();
        for placement in placements.iter().filter(|each| is_placed_sanely(&each.transform)) {
            source.place(&placement.transform, &mut found);
        }
        if let Some(fault) = found.lamps[first..].iter().find_map(too_wide) {
            judge.report(Kind::Light, &light.block, fault);
        }
    }
    let Found { mut suns, mut lamps } = found;
    let brightness = |glow: &Glow| Vec3::from(glow.colour).abs().max_element();
    let order = |a: (&Glow, [f32; 3]), b: (&Glow, [f32; 3])| {
        brightness(b.0)
            .total_cmp(&brightness(a.0))
            .then(a.1.map(f32::to_bits).cmp(&b.1.map(f32::to_bits)))
    };
    suns.sort_by(|(a, _), (b, _)| order((&a.glow, a.toward), (&b.glow, b.toward)));
    lamps.sort_by(|(a, _), (b, _)| order((&a.glow, a.position), (&b.glow, b.position)));
    for (what, found, most) in [("suns", suns.len(), MAX_SUNS), ("lamps", lamps.len(), MAX_LAMPS)] {
        if found > most {
            let fault = LIGHT_NOT_DRAWN
                .fault(format!("has {found} {what}"))
                .values(found, format!("at most {most}"));
            judge.report_scene(
                fault.help("Remove some.").instead(format!("drew the {most} brightest")),
            );
        }
    }
    let details = &mut level.lamp_sections.details;
    (level.lighting.suns, details.suns) = suns.into_iter().take(MAX_SUNS).unzip();
    (level.lighting.lamps, details.lamps) = lamps.into_iter().take(MAX_LAMPS).unzip();
}

fn too_wide((lamp, detail): &(Lamp, LampDetail)) -> Option<Fault> {
    let (setting, path, factor) = match detail.shape.is_area() {
        true => ("Size", "size", 2.0),
        false => ("Radius", "shadow_soft_size", 1.0),
    };
    let radius = detail.radius(lamp);
    let found = format!("{:.1} m", factor * radius);
    (lamp.glow.shadows && radius > WIDEST).then(|| {
        LIGHT_WIDE
            .fault(format!("casts shadows, and has a {setting} of {found}"))
            .at("Light Properties > Light", setting, path)
            .values(&found, format!("at most {} m", factor * WIDEST))
            .help(format!(
                "For Blender to show what the game draws, lower its {setting} or turn Shadow off."
            ))
            .instead("drew its shadows from its middle")
    })
}

/// A light datablock, before it is placed.
struct Source<'a> {
    kind: &'a str,
    /// An area light's colour is before Normalize, which depends on each placement's scale.
    glow: Glow,
    influence: Influence,
    normalize: bool,
    /// A lamp's radius, or half a sun's angle.
    size: f32,
    soft: bool,
    reach: f32,
    cone: [f32; 2],
    /// An area light's outline.
    shape: LampShape,
    /// An area light's size along X and Y.
    sides: Vec2,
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
            "AREA" => (radius, 1.0, 1.0 / (PI * PI)),
            // Blender uses an area of 4 for a point light of radius zero.
            _ if radius == 0.0 => (radius, 4.0, 1.0 / (4.0 * PI * PI)),
            _ => (radius, 4.0 * PI * radius * radius, 1.0 / (4.0 * PI * PI)),
        };
        let normalize = settings.flag("normalize");
        let gain = if normalize || area == 0.0 { 1.0 } else { area };
        let glow = Glow {
            colour: bounded(power * gain * to_surface * scene.intensity),
            diffuse: factor(settings, "diffuse_factor", role.diffuse),
            specular: factor(settings, "specular_factor", role.glossy),
            shadows: settings.flag("use_shadow") && scene.shadows,
        };
        let influence = Influence {
            transmission: factor(settings, "transmission_factor", role.transmission),
            volume: factor(settings, "volume_factor", role.volume),
        };
        // Neither Normalize nor the other two factors change how far EEVEE lets it reach.
        let factor = glow.diffuse.max(glow.specular);
        // A lamp that lights only the fog still needs a range.
        let factor = if factor > 0.0 { factor } else { influence.volume };
        let felt = power.abs().max_element() / 100.0 * factor;
        let custom = settings.flag("use_custom_distance");
        let distance = settings.number("cutoff_distance");
        let reach = if custom { distance } else { (felt / scene.threshold.max(1e-16)).sqrt() };
        let edge = (settings.number("spot_size") / 2.0).cos();
        let blend = settings.number("spot_blend");
        let cone = match kind {
            "SPOT" => [edge + ((1.0 - edge) * blend).max(1e-4), edge],
            "AREA" => LampShape::HEMISPHERE,
            _ => NO_CONE,
        };
        let sides = Vec2::new(settings.number("size"), settings.number("size_y"));
        let (shape, sides) = match settings.text("shape") {
            "RECTANGLE" => (LampShape::Rectangle, sides),
            "DISK" => (LampShape::Ellipse, Vec2::splat(sides.x)),
            "ELLIPSE" => (LampShape::Ellipse, sides),
            _ => (LampShape::Rectangle, Vec2::splat(sides.x)),
        };
        // The temperature is already part of `tint`.
        settings.ignore(&["temperature"]);
        Self {
            kind,
            glow,
            influence,
            normalize,
            size,
            soft: settings.flag("use_soft_falloff"),
            reach: reach.min(FURTHEST),
            cone,
            shape,
            sides,
        }
    }

    fn place(&self, transform: &Affine3A, found: &mut Found) {
        let Self { mut glow, influence, size, soft, reach, cone, .. } = *self;
        let back = Vec3::from(transform.z_axis).normalize_or(Vec3::Z);
        if glow.colour == [0.0; 3] {
            return;
        }
        if self.kind == "SUN" {
            return found.suns.push((Sun { glow, toward: back.into(), spread: size }, influence));
        }
        let (shape, axes) = match self.kind {
            "AREA" => {
                let Some((axes, gain)) = self.panel(transform) else { return };
                glow.colour = bounded(Vec3::from(glow.colour) * gain);
                (self.shape, axes)
            }
            "SPOT" => cone_shape(transform),
            _ => (LampShape::Sphere, [Vec3::ZERO; 2]),
        };
        let detail = LampDetail { influence, shape, axes: axes.map(Vec3::into) };
        // A light that is scaled flat lights nothing.
        if reach > 0.0 && detail.has_sound_axes() {
            let position = transform.translation.into();
            let direction = (-back).into();
            let lamp = Lamp { glow, position, radius: size, soft, reach, direction, cone };
            found.lamps.push((lamp, detail));
        }
    }

    /// An area light's half axes and what its colour is multiplied by, unless it is too small to shine.
    fn panel(&self, transform: &Affine3A) -> Option<([Vec3; 2], f32)> {
        let edges = [transform.x_axis * self.sides.x, transform.y_axis * self.sides.y];
        let area = edges[0].length() * edges[1].length();
        if area < LEAST_AREA || transform.z_axis.length() == 0.0 {
            return None;
        }
        let half = |edge| Vec3::clamp_length(edge, THINNEST, LampDetail::LONGEST_AXIS) / 2.0;
        let filled = if self.shape == LampShape::Ellipse { PI / 4.0 } else { 1.0 };
        // EEVEE spreads the power over `area`, of which a sheared light has only a part.
        let sheared = edges[0].cross(edges[1]).length() / area;
        let gain = if self.normalize { sheared } else { sheared * area * filled };
        Some((edges.map(Vec3::from).map(half), gain))
    }
}

/// One of a light's Influence factors, which its object's Ray Visibility can switch off.
fn factor(settings: &mut Reader<'_>, path: &str, is_visible: bool) -> f32 {
    settings.number(path).min(LARGEST) * f32::from(is_visible)
}

fn bounded(colour: Vec3) -> [f32; 3] {
    colour.clamp(Vec3::splat(-LARGEST), Vec3::splat(LARGEST)).into()
}

/// How a spot's scale shapes its cone.
fn cone_shape(transform: &Affine3A) -> (LampShape, [Vec3; 2]) {
    let [x, y, z] = [transform.x_axis, transform.y_axis, transform.z_axis].map(Vec3::from);
    let axes = [x, y].map(|axis| axis * z.length() / axis.length_squared());
    let is_even = |axis: &Vec3| (axis.length() - 1.0).abs() < EVEN_ENOUGH;
    if axes.iter().all(is_even) && axes[0].dot(axes[1]).abs() < EVEN_ENOUGH {
        (LampShape::Sphere, [Vec3::ZERO; 2])
    } else {
        (LampShape::SqueezedCone, axes)
    }
}
