//! Suns, and point, spot and area lights, in EEVEE's units.

use std::f32::consts::PI;

use glam::{Affine3A, Vec3};
use schemas::emitter::{Emission, Emitter, EmitterKind, Light, bounded};
use schemas::lighting::{Glow, Lamp, MAX_LAMPS, MAX_SUNS, Sun};
use schemas::sections::{Influence, LampDetail, LampShape, MovingLight};
use schemas::{Bounds, LARGEST};

use super::motion::{Anchor, Carriers};
use super::objects::{Role, is_placed_sanely};
use super::scene::LightSettings;
use super::settings::Reader;
use super::{Fault, Judge, rules};
use crate::facts::{Facts, Placement, Value};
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

/// A light as the game starts, and how it goes on if it moves or changes.
type Found<T, D> = (T, D, Option<MovingLight>);

/// `scene` has what the scene sets for all of its lights.
pub fn read(
    judge: &mut Judge<'_>,
    placements: &[Vec<Placement>],
    (roles, scene): (&[Role], LightSettings),
    carriers: &mut Carriers<'_>,
    level: &mut Level<'_>,
) {
    let mut suns: Vec<Found<Sun, Influence>> = Vec::new();
    let mut lamps: Vec<Found<Lamp, LampDetail>> = Vec::new();
    // The World's own suns. Light that passes through a surface comes from the World as reflected.
    for sun in level.lighting.suns.drain(..) {
        suns.push((sun, Influence { transmission: sun.glow.specular, volume: 1.0 }, None));
    }
    let facts = judge.facts;
    for (part, placements) in facts.parts.iter().zip(placements) {
        let Some(at) =
            facts.objects[part.object].light.filter(|_| part.kind == "LIGHT" && part.shown)
        else {
            continue;
        };
        let light = &facts.lights[at];
        let role = roles[part.object];
        let mut settings = Reader::new(facts, "light", light.block.settings);
        let (emitter, emission) = source(&mut settings, light.temperature_colour, role, scene);
        settings.finish(judge, |judge| judge.subject(Kind::Light, &light.block));
        let first = lamps.len();
        for placement in placements.iter().filter(|each| is_placed_sanely(&each.transform)) {
            let is_keyed = facts.supplement.motion.lights.contains_key(&at);
            let (now, moving) = if is_keyed || carriers.of(placement).anchor != Anchor::Fixed {
                let (start, moving) =
                    moving(facts, at, (emitter, role, scene), placement, carriers);
                (start, Some(moving))
            } else {
                (emitter.place(&emission, &placement.transform), None)
            };
            match now {
                Some(Light::Sun(sun, influence)) => suns.push((sun, influence, moving)),
                Some(Light::Lamp(lamp, detail)) => lamps.push((lamp, detail, moving)),
                None => {}
            }
        }
        if let Some(fault) = lamps[first..].iter().find_map(too_wide) {
            judge.report(Kind::Light, &light.block, fault);
        }
    }
    let brightness = |glow: &Glow| Vec3::from(glow.colour).abs().max_element();
    let order = |a: (&Glow, [f32; 3]), b: (&Glow, [f32; 3])| {
        brightness(b.0)
            .total_cmp(&brightness(a.0))
            .then(a.1.map(f32::to_bits).cmp(&b.1.map(f32::to_bits)))
    };
    suns.sort_by(|(a, ..), (b, ..)| order((&a.glow, a.toward), (&b.glow, b.toward)));
    lamps.sort_by(|(a, ..), (b, ..)| order((&a.glow, a.position), (&b.glow, b.position)));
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
    let moving = &mut level.animation.lights;
    (level.lighting.suns, details.suns) = kept(suns, MAX_SUNS, moving);
    (level.lighting.lamps, details.lamps) = kept(lamps, MAX_LAMPS, moving);
}

/// The first `most`. Those of them that move are added to `moving`.
fn kept<T, D>(
    found: Vec<Found<T, D>>,
    most: usize,
    moving: &mut Vec<MovingLight>,
) -> (Vec<T>, Vec<D>) {
    let keep = |((light, detail, moves), slot): (Found<T, D>, u32)| {
        moving.extend(moves.map(|it| MovingLight { slot, ..it }));
        (light, detail)
    };
    found.into_iter().take(most).zip(0..).map(keep).unzip()
}

/// One placement of a light that moves or changes, and what it starts as. It keeps its place among
/// the level's lights even while it is dark.
fn moving(
    facts: &Facts,
    light: usize,
    (emitter, role, scene): (Emitter, Role, LightSettings),
    placement: &Placement,
    carriers: &mut Carriers<'_>,
) -> (Option<Light>, MovingLight) {
    let keys = facts.supplement.motion.lights.get(&light).into_iter().flatten();
    let series = Vec::from_iter(keys.clone().map(|(_, series)| *series));
    let mut settings = facts.settings[facts.lights[light].block.settings].clone();
    let mut temperature = facts.lights[light].temperature_colour;
    let mut first = None;
    let keyed = carriers.keyed(Some(placement), &series, |read| {
        for (path, series) in keys.clone() {
            let setting = settings.iter_mut().find(|setting| setting.path == *path);
            match (setting, read(*series)) {
                (None, &[red, green, blue]) => temperature = [red, green, blue],
                (Some(setting), &[number]) => match setting.value {
                    Value::Flag(_) => setting.value = (number > 0.5).into(),
                    Value::Text(_) => {}
                    _ => setting.value = f64::from(number).into(),
                },
                (Some(setting), numbers) => {
                    setting.value =
                        Value::List(numbers.iter().map(|it| f64::from(*it).into()).collect());
                }
                (None, _) => {}
            }
        }
        let (_, emission) = source(&mut Reader::over("light", &settings), temperature, role, scene);
        first.get_or_insert(emission);
        bytemuck::cast::<_, [f32; Emission::CHANNELS]>(emission).into()
    });
    let emission = first.expect("a track has a first frame");

    let hung = carriers.of(placement);
    let start = carriers.start(hung.anchor);
    let transform = start.transform * hung.transform;
    let dark = || {
        let lit = Emission { colour: [1.0; 3], reach: 1.0, sides: [1.0; 2], ..emission };
        let mut light =
            emitter.place(&lit, &Affine3A::from_translation(transform.translation.into()))?;
        let (Light::Sun(Sun { glow, .. }, _) | Light::Lamp(Lamp { glow, .. }, _)) = &mut light;
        glow.colour = [0.0; 3];
        Some(light)
    };
    let now = emitter.place(&emission, &transform).filter(|_| start.is_shown).or_else(dark);
    let carrier = carriers.drawn(hung.anchor, Bounds::EMPTY);
    (
        now,
        MovingLight {
            emitter,
            slot: 0,
            carrier,
            transform: hung.transform.to_cols_array(),
            emission: keyed,
        },
    )
}

fn too_wide((lamp, detail, _): &Found<Lamp, LampDetail>) -> Option<Fault> {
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
fn source(
    settings: &mut Reader<'_>,
    temperature: [f32; 3],
    role: Role,
    scene: LightSettings,
) -> (Emitter, Emission) {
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
    let colour = bounded(power * gain * to_surface * scene.intensity);
    let diffuse = factor(settings, "diffuse_factor", role.diffuse);
    let specular = factor(settings, "specular_factor", role.glossy);
    let transmission = factor(settings, "transmission_factor", role.transmission);
    let volume = factor(settings, "volume_factor", role.volume);
    // Neither Normalize nor the other two factors change how far EEVEE lets it reach.
    let factor = diffuse.max(specular);
    // A lamp that lights only the fog still needs a range.
    let factor = if factor > 0.0 { factor } else { volume };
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
    let sides = [settings.number("size"), settings.number("size_y")];
    let (shape, sides) = match settings.text("shape") {
        "RECTANGLE" => (LampShape::Rectangle, sides),
        "DISK" => (LampShape::Ellipse, [sides[0]; 2]),
        "ELLIPSE" => (LampShape::Ellipse, sides),
        _ => (LampShape::Rectangle, [sides[0]; 2]),
    };
    // The temperature is already part of `tint`.
    settings.ignore(&["temperature"]);
    let kind = match kind {
        "SUN" => EmitterKind::Sun,
        "AREA" => EmitterKind::Area(shape),
        "SPOT" => EmitterKind::Spot,
        _ => EmitterKind::Point,
    };
    let shadows = settings.flag("use_shadow") && scene.shadows;
    let emitter = Emitter { kind, shadows, normalize, soft: settings.flag("use_soft_falloff") };
    let reach = reach.min(FURTHEST);
    (
        emitter,
        Emission { colour, diffuse, specular, transmission, volume, size, reach, cone, sides },
    )
}

/// One of a light's Influence factors, which its object's Ray Visibility can switch off.
fn factor(settings: &mut Reader<'_>, path: &str, is_visible: bool) -> f32 {
    settings.number(path).min(LARGEST) * f32::from(is_visible)
}
